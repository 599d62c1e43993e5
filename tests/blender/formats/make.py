"""Saves N.blend here, for the present format version N. Run it once for each new version.

Use the oldest bpy that is supported, with the project and its scripts on PYTHONPATH.
"""

import os
import tempfile
from pathlib import Path

import bpy
from keyed_dog import write_dog

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import blobs
from tests.blender.character_helpers import add_character
from tests.blender.helpers import add_curve, add_object, small_library

motion_graphs.register()
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
bpy.context.scene.render.fps = 30
library = small_library()
data = library.data.motion_graphs
bpy.data.batch_remove([clip.action for clip in data.clips])  # they are made again when shown
data.clips["walk"].first, data.clips["walk turn left"].enabled = 3, False
api.tag_clip(library, "walk curve left", "tired", 10, 200)
api.build_graph(library)

a, b = api.random_walk(library, seconds=8).pieces[:2]
ends = api.ClipFrame(a.clip, a.last, a.mirrored), api.ClipFrame(b.clip, b.first, b.mirrored)
api.disable_transition(library, *ends)
api.show_graph(library)
wander = library.animation_data.action

hero = add_character()
api.set_character(library, hero)
api.set_output(library, travel="ROOT")
api.add_waypoint(library, add_object("Door", location=(0, -2, 0)), seconds=2, tags="walk")
api.follow_route(library, seed=4)
hero.animation_data.action.name = "To the door"

paths = bpy.data.collections.new("Paths")
paths.objects.link(add_curve([(3, 0), (3, -2)]))
api.bake_crowd(library, paths).members[0].character.name = "Extra"

bpy.data.actions.remove(wander)
api.add_look(library, bpy.data.objects["Door"], 10, 20)

with tempfile.TemporaryDirectory() as folder:
    dog = api.import_clips(write_dog(Path(folder)), metres_per_unit=0.01).armature
dog.name = "Dog"
bpy.data.batch_remove([clip.action for clip in dog.data.motion_graphs.clips])
api.build_graph(dog)
api.reach_target(dog, add_object("Bone", location=(0, -1.5, 0)))

file = Path(__file__).with_name(f"{blobs.FORMAT_VERSION}.blend")
# Unlike a save, this leaves out the interface and the file's own path.
bpy.data.libraries.write(str(file), {bpy.context.scene, paths}, fake_user=True, compress=True)
os._exit(0)
