"""A character's cues, in the core's terms. It changes nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Flags, Floats, Ints
from ...core.base.capacity import MOST_GROUND_VERTICES
from ...core.base.errors import RequestError
from ...core.base.notices import UNMET, Notice
from ...core.base.skeleton import WorldPoses
from ...core.cues import Cues, Gesture, KeyPose, Look, Prop, Reach, StepOn
from ..data import cue_properties
from ..data.character_properties import settings
from ..data.cue_properties import GESTURE, LOOK, POSE, REACH, SIDES, STEP, CueOptions
from ..scene import actions, carrying, playback, scenes
from ..scene.influences import may_move
from ..scene.meshes import Faces, faces_of
from ..scene.performer import Performer
from ..scene.rays import Rays
from ..scene.set_objects import furniture_near
from ..scene.sketches import transformed

NEVER = cue_properties.FURTHEST_FRAME  # the last frame of a carry that has none
RIDES = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS")  # constraints that act as a parent does
HAIR = 0.005  # metres above a point from which a ray sets out, as the point may lie on a surface


def cues_for(
    performer: Performer, origin: int, begins_late: bool = False, ends_early: bool = False
) -> Cues | None:
    """`origin` is the scene's frame where the new motion begins. The rest are as in `Cues`."""
    labelled = cue_properties.checked(performer.character)
    if not labelled:
        return None
    targets = list(dict.fromkeys(cue.target for _, cue in labelled if cue.target))
    carried = {cue.target for _, cue in labelled if cue.carry}
    props: dict[Object, Prop] = {}
    with carrying.put_back(performer.character):
        scenes.evaluate(*targets)
        for own in sorted(targets, key=lambda own: len(_above(own))):
            above = (other for other in _above(own) if other in carried)
            parent = next((props[other] for other in above if other in props), None)
            places = _places(performer, own, origin)
            props[own] = Prop(own.name, places, _foot(own) / performer.size, parent)
    poses = _poses(performer, [(name, cue) for name, cue in labelled if cue.kind == POSE], origin)

    def each(kind: str, make: Callable[[str, Any], Any]) -> tuple[Any, ...]:
        return tuple(make(name, cue) for name, cue in labelled if cue.kind == kind)

    def span(cue: CueOptions) -> tuple[int, int | None]:
        return cue.first - origin, None if cue.last is None else cue.last - origin

    def step(name: str, cue: Any) -> StepOn:
        place = props[cue.target].places(np.zeros(1, int))[0]
        return StepOn(name, complex(*place[:2]), float(place[2]), SIDES.index(cue.foot))

    objects = {prop: own for own, prop in props.items()}
    return Cues(
        performer.figure,
        origin,
        each(LOOK, lambda name, cue: Look(name, *span(cue), props[cue.target])),
        each(REACH, lambda n, c: Reach(n, *span(c), props[c.target], SIDES.index(c.hand), c.carry)),
        each(GESTURE, lambda name, cue: Gesture(name, *span(cue), cue.clip, cue.part)),
        each(STEP, step),
        tuple(sorted(poses, key=lambda pose: pose.frame)),
        partial(_surface_under, performer, objects),
        partial(_in_the_way, performer, objects, carried, origin),
        begins_late,
        ends_early,
    )


def in_place_notices(performer: Performer, cues: Cues | None) -> list[Notice]:
    aimed: tuple[Any, ...] = (*cues.looks, *cues.reaches, *cues.steps, *cues.poses) if cues else ()
    if not aimed or settings(performer.character).travel != "NONE":
        return []
    text = f"{aimed[0].name}, is met only if the take travels: under Output, choose what carries it"
    return [Notice("cue_in_place", text, UNMET)]


def record_carries(
    performer: Performer, take: Any, cues: Cues | None, first: int, kept: bool
) -> None:
    """Stores what the take carries. Its motion is new from `first`, and may be `kept` before."""
    wanted = [
        (cue.target, performer.hand_bone(cue.hand.lower()), cue.first, cue.last)
        for _, cue in (cue_properties.checked(performer.character) if cues else ())
        if cue.carry and (kept or first <= cue.first)
    ]
    stored = take.motion_graphs_carries
    for own in stored if kept else ():
        if own.first < first and all((own.prop, own.first) != carry[::2] for carry in wanted):
            wanted.append((own.prop, own.bone, own.first, min(own.last, first)))
    stored.clear()
    for prop, bone, begins, ends in wanted:
        new = stored.add()
        new.prop, new.bone, new.first, new.last = (
            prop,
            bone,
            begins,
            NEVER if ends is None else ends,
        )


def _above(own: Object) -> list[Object]:
    """What it goes along with, the nearest first."""
    found: list[Any] = [own]
    for rider in found:
        links = [link.target for link in rider.constraints if link.type in RIDES and link.enabled]
        found += [other for other in (*links, rider.parent) if other and other not in found]
    return found[1:]


def _places(performer: Performer, target: Object, origin: int) -> Callable[[Ints], Floats]:
    if not may_move(target):
        place = performer.to_library(np.array(target.matrix_world.translation))
        return lambda frames: np.tile(place, (len(frames), 1))
    known: dict[int, Floats] = {}

    def places(frames: Ints) -> Floats:
        if new := sorted(set(frames.tolist()) - known.keys()):
            with carrying.put_back(performer.character):
                shown = playback.transforms(target, [origin + frame for frame in new])
            known.update(zip(new, performer.to_library(shown[:, 0, :3, 3]), strict=True))
        found = np.array([known[frame] for frame in frames.tolist()]).reshape(-1, 3)
        if not np.isfinite(found).all():
            raise RequestError(f'The transform of "{target.name}" is not a number: reset it')
        return found

    return places


def _foot(prop: Any) -> float:
    """From its lowest point, or its children's, up to its origin."""
    parts = [own for own in (prop, *prop.children_recursive) if own.type == "MESH"]
    boxes = [transformed(np.array(own.bound_box), np.array(own.matrix_world)) for own in parts]
    height = prop.matrix_world.translation.z
    return float(height - min((box[:, 2].min() for box in boxes), default=height))


def _poses(performer: Performer, cues: list[tuple[str, CueOptions]], origin: int) -> list[KeyPose]:
    by_action: dict[Any, list[tuple[str, int]]] = {}
    for name, cue in cues:
        by_action.setdefault(cue.action, []).append((name, cue.frame))
    poses = []
    for action, own in by_action.items():
        read = _read(performer, action, own[0][0], [frame for _, frame in own])
        poses += [
            KeyPose(f"{name} on frame {frame}", frame - origin, read[row : row + 1])
            for row, (name, frame) in enumerate(own)
        ]
    return poses


def _read(performer: Performer, action: Action, name: str, frames: list[int]) -> WorldPoses:
    if not actions.fits(performer.character, action):
        raise RequestError(
            f'{name}, does not move the bones of "{performer.character.name}": choose an action'
            " that you keyed on it"
        )
    return performer.read_action(action, frames)


def _surface_under(
    performer: Performer, objects: dict[Prop, Object], points: Floats, prop: Prop
) -> Floats:
    world = performer.to_world(points + np.array([0, 0, HAIR]))
    near = furniture_near(world, performer.character, objects[prop])
    faces = faces_of(near, f'What "{prop.name}" is put down on', MOST_GROUND_VERTICES)
    if not len(faces.corners):
        return np.full(len(points), np.nan)
    rays = Rays(replace(faces, points=performer.to_library(faces.points)))
    far, upward = rays.cast(performer.to_library(world), np.tile([0, 0, -1.0], (len(points), 1)))
    return np.where(np.isfinite(far) & (np.abs(upward) > 0.9), points[:, 2] + HAIR - far, np.nan)


def _in_the_way(
    performer: Performer,
    objects: dict[Prop, Object],
    carried: set[Any],
    origin: int,
    lines: Floats,
    prop: Prop,
    frame: int,
) -> tuple[str, Flags]:
    world, along = performer.to_world(lines), lines[:, 1] - lines[:, 0]
    low, high = world.min(axis=(0, 1)), world.max(axis=(0, 1))
    name, crossed = "", np.zeros(len(lines), bool)
    for own in furniture_near(np.array([low, high]), performer.character, objects[prop]):
        if carried & {own, *_above(own)}:
            continue
        try:
            faces = faces_of([own], own.name, MOST_GROUND_VERTICES)
        except RequestError:  # scenery that is too heavy to test is no reason to refuse a reach
            continue
        if may_move(own):  # such as a door, which may be open by then
            then = playback.transforms(own, [origin + frame])[0, 0]
            moved = transformed(faces.points, then @ np.linalg.pinv(np.array(own.matrix_world)))
            faces = replace(faces, points=moved)
        sides = np.c_[faces.points < low, faces.points > high]
        near = faces.corners[~sides[faces.corners].all(axis=1).any(axis=1)]
        if len(near):
            rays = Rays(Faces(performer.to_library(faces.points), near))
            hits = rays.cast(lines[:, 0], quat.normalize(along))[0] < quat.length(along)
            name, crossed = own.name if hits.sum() > crossed.sum() else name, crossed | hits
    return name, crossed
