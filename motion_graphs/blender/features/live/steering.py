"""Live control: the controller poses the character frame by frame, and may record a take."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.report import Report
from ....core.search.repertoire import repertoire_of
from ...bake import shots, takes
from ...bake.chase import controller_for
from ...bake.read_environment import ShotSet
from ...data import changes, home, storage
from ...data.graph_edits import edited_graph
from ...data.shot_options import STEER, Options, Shot, check
from ...scene import root_motion, scenes
from ...scene.performer import performer_of


class LiveControl:
    """Runs from the scene's current frame. It holds the rig, which must not be edited meanwhile."""

    def __init__(self, armature: Object, options: Options | None = None) -> None:
        """`options` has the ground, the obstacles and the clearance."""
        graph = edited_graph(armature)
        self._performer = performer = performer_of(armature)
        self._shot = Shot(STEER, options or Options())
        check(self._shot, performer.character)
        shot_set = ShotSet(performer, self._shot)
        with shot_set.naming_obstacles():
            self._controller = controller_for(performer, graph, shot_set.environment())
        self._first, self.frames, self._tags = scenes.current().frame_current, 0, set[str]()
        self.floor = float(performer.to_world.shift[2])

        character: Any = performer.character
        self._transform, self._undo = character.matrix_basis.copy(), ExitStack()
        self._pose = storage.column(character.pose.bones, "matrix_basis", np.float32, 16)
        if root_motion.is_carried(character):
            home.go(character)
        if animation := character.animation_data:
            scenes.restore_later(self._undo, animation, "action", "action_slot", "use_nla")
            animation.action, animation.use_nla = None, False
        scenes.set_for_now(self._undo, character.data, "pose_position", "POSE")

    @property
    def place(self) -> complex:
        """In the world."""
        return self._controller.place * self._performer.size

    def check(self, tags: str) -> None:
        """Refuses tags for which the library has no motion to steer with."""
        controller = self._controller
        repertoire_of(controller.library, controller.graph).travel(tags, may_stand=True)

    def advance(self, count: int, aim: complex | Object, speed: float, tags: str) -> None:
        """Goes on for some frames: in a direction (0 stops), or after an object. Speed is m/s."""
        performer, controller = self._performer, self._controller
        takes.check_frames(self._first, self.frames + count)
        for _ in range(count):
            if isinstance(aim, Object):
                pose = controller.chase(performer.place_of(aim), speed / performer.scale, tags)
            else:
                pose = controller.step(aim, speed / performer.scale, tags)
            self.frames += 1
        self._tags.add(tags)
        performer.pose(pose)
        scenes.current().frame_set(self._first + self.frames - 1)

    def end(self) -> None:
        """Puts the rig and the playhead back as they were."""
        character: Any = self._performer.character
        with changes.baking():
            if character.matrix_basis != self._transform:
                character.matrix_basis = self._transform
            character.pose.bones.foreach_set("matrix_basis", self._pose.ravel())
            self._undo.close()
            character.update_tag()
            scenes.current().frame_set(self._first)

    def keep(self) -> Report:
        """Ends, and makes a polished take of it all."""
        self.end()
        take = self._controller.record(self._performer.transfer)
        # A range that is redone later keeps to the tags, if they were the same throughout.
        tags = min(self._tags) if len(self._tags) == 1 else ""
        shot = replace(self._shot, options=replace(self._shot.options, tags=tags))
        return shots.keep(self._performer, shot, take, self._first)
