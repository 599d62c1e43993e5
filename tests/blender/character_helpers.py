"""Characters to bake onto."""

import addon_utils
import bpy
import numpy as np

from motion_graphs.blender.data import storage
from motion_graphs.blender.scene import scenes
from tests.blender.helpers import add_object
from tests.core.rig_helpers import rest_pose


def add_character(style="unreal", name="Hero", y_up=False, **shape):
    """With any roll and any tails. If y_up, in centimetres, and stood up by its object."""
    bones, _ = rest_pose(style, **shape)
    character = add_object(name, bpy.data.armatures.new(name))
    scenes.activate(character)
    bpy.ops.object.mode_set(mode="EDIT")
    made, random = character.data.edit_bones, np.random.default_rng(1)
    unit = 100 if y_up else 1
    for bone, (_, (x, y, z)) in bones.items():
        new = made.new(bone)
        new.head = unit * np.array((x, z, -y) if y_up else (x, y, z))
        new.tail = np.array(new.head) + 0.06 * unit * random.normal(size=3)
        new.roll = random.uniform(-3, 3)
    for bone, (parent, _) in bones.items():
        made[bone].parent = made.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    if y_up:
        character.scale, character.rotation_euler.x = [0.01] * 3, np.pi / 2
    return character


def add_rigify(metarig="basic_human"):
    addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{metarig}_metarig_add")()
    source = bpy.context.active_object
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(source)
    return bpy.context.active_object


def matrices(character, names, frames=None):
    """(frames, names, 4, 4) in the world, as Blender plays them."""
    if frames is None:
        first, last = character.animation_data.action.frame_range
        frames = range(round(first), round(last) + 1)
    shown = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame))
        shown.append([character.matrix_world @ character.pose.bones[n].matrix for n in names])
    return np.array(shown)


def points(character, names, frames=None):
    return matrices(character, names, frames)[..., :3, 3]


def lowest_skin(frames):
    """The height of the lowest vertex in the scene, on each frame."""
    lowest = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        meshes = [o for o in bpy.context.evaluated_depsgraph_get().objects if o.type == "MESH"]
        heights = (
            storage.column(o.data.vertices, "co", np.float32, 3) @ o.matrix_world[2][:3]
            + o.matrix_world[2][3]
            for o in meshes
        )
        lowest.append(min(own.min() for own in heights))
    return np.array(lowest)


def slide(feet):
    """The mean speed of the stillest of some points, in m/s at 30 fps."""
    return 30 * np.linalg.norm(np.diff(feet[..., :2], axis=0), axis=-1).min(axis=1).mean()
