"""The panels' fields, and the strips over the Timeline. tests/gui has them in a real window."""

from collections import Counter
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import shot_properties, storage
from motion_graphs.blender.features.common import Sidebar
from motion_graphs.blender.features.shot import take_strips
from motion_graphs.core.picture import clip_figure
from motion_graphs.core.picture.timeline_strips import (
    ARRIVAL,
    CLIP,
    CUE,
    FIRST,
    LAST,
    WHOLE,
    TimeView,
    grip_at,
    in_lanes,
)
from tests.blender.character_helpers import add_character
from tests.blender.helpers import add_object, keys_of, ops


@pytest.fixture
def route(actor):
    """At 24 fps, from frame 101."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start = 24, 101
    api.add_waypoint(actor, add_object("Door", location=(0, -4, 0)))
    api.add_waypoint(actor, add_object("Desk", location=(2, -8, 0)), wait=1)
    api.follow_route(actor)
    return actor.motion_graphs_route.waypoints


def strips(actor, kind):
    return [own for own in take_strips.strips_of(actor, takes.playing(actor)) if own.kind == kind]


def test_the_panel_takes_frames_and_stores_seconds(actor, route):
    view, new = bpy.context.scene.motion_graphs_view, bpy.context.scene.motion_graphs_bake
    assert (view.timed, view.arrival, view.wait) == (False, strips(actor, ARRIVAL)[1].first, 24)
    view.arrival, view.wait, new.frames = 101 + 180, 13, 100
    assert (route[1].seconds, new.seconds) == pytest.approx((7.5, 100 / 24))
    assert api.follow_route(actor).arrivals[1].take_frame == 180
    assert takes.playing(actor).frame_range[1] == 101 + 180 + 13
    view.timed = False
    assert route[1].seconds == 0


def test_dragging_an_arrival_or_a_wait_retimes_the_same_performance(actor, route):
    (door, desk), clips = strips(actor, ARRIVAL), [own.text for own in strips(actor, CLIP)]
    ops.drag_strip(index=1, grip=FIRST, frames=8)
    ops.drag_strip(index=1, grip=LAST, frames=4)
    frames = [(own.first, own.last) for own in strips(actor, ARRIVAL)]
    assert frames == [(door.first, door.last), (desk.first + 8, desk.last + 12)]
    assert [own.text for own in strips(actor, CLIP)] == clips
    assert strips(actor, CLIP)[-1].last == takes.playing(actor).frame_range[1] == desk.last + 12


def test_dragging_the_end_of_a_walk_to_a_target_sets_its_length(actor):
    frames = api.reach_target(actor, add_object("Door", location=(0, -6, 0)), speed=1.3).frames
    ops.drag_strip(index=0, frames=-7)
    assert takes.read_report(takes.playing(actor)).frames == frames - 7
    assert shot_properties.of_take(takes.playing(actor)).frames == frames - 8


def test_a_refused_drag_changes_nothing(actor, route):
    route[1].seconds = 7
    api.rebake(actor)
    keys = keys_of(takes.playing(actor))
    with pytest.raises(RuntimeError, match="times must rise"):
        ops.drag_strip(index=0, frames=200)
    assert (route[0].seconds, keys_of(takes.playing(actor))) == (0, keys)


def test_a_cue_is_dragged_by_either_end_or_whole_and_the_walk_stays(actor, route):
    clips = strips(actor, CLIP)
    api.add_look(actor, bpy.data.objects["Desk"], 130)
    assert strips(actor, CUE)[0].last == takes.playing(actor).frame_range[1]
    ops.drag_strip(kind=CUE, grip=FIRST, frames=5)
    cue = actor.motion_graphs_cues.cues[0]
    assert (cue.first, cue.ends) == (135, False)
    ops.drag_strip(kind=CUE, grip=LAST, frames=170 - strips(actor, CUE)[0].last)
    ops.drag_strip(kind=CUE, grip=WHOLE, frames=-10)
    assert (cue.first, cue.last, cue.ends) == (125, 160, True)
    assert strips(actor, CLIP) == clips


def test_the_strip_of_a_cue_that_was_not_met_is_red(actor, route):
    api.add_reach(actor, add_object("Moon", location=(0, 0, 9)), 30)
    api.add_gesture(actor, "wave", 100, 120)
    assert [own.faulty for own in strips(actor, CUE)] == [False, False]
    api.rebake(actor)
    assert [own.faulty for own in strips(actor, CUE)] == [True, False]


def test_a_key_pose_has_one_strip_and_a_rebake_keeps_the_way_into_it(actor):
    api.reach_target(actor, add_object("Door", location=(0, -5, 0)), seed=3)
    blocking = takes.playing(actor)
    for frame in (1, 31, 61):
        api.add_pose(actor, blocking, frame)
    pieces = api.follow_route(actor).pieces
    assert [(own.first, own.grips) for own in strips(actor, CUE)] == [(1, ()), (31, ()), (61, ())]
    assert not strips(actor, ARRIVAL)
    assert api.rebake(actor).pieces == pieces


def test_overlapping_cues_get_lanes_and_each_end_its_own_grip(actor, route):
    api.add_look(actor, bpy.data.objects["Desk"], 120, 160)
    api.add_gesture(actor, "wave", 150, 190)
    api.add_reach(actor, bpy.data.objects["Desk"], 200)
    view = TimeView(origin=-400, per_frame=4, width=900, height=200)
    lanes = in_lanes(take_strips.strips_of(actor, takes.playing(actor)), view)

    def held(frame, lane, pixels=0):
        found = grip_at(lanes, view, view.x(frame) + pixels - 1j * (lane + 0.5) * lanes.height)
        return found and (found[0].text, found[1])

    assert held(160, 1) == ("look at Desk", LAST)
    assert held(160, 2) == ("gesture wave", WHOLE)
    assert [held(200, 1, pixels)[1] for pixels in (-3, 4)] == [FIRST, LAST]
    assert held(180, 1) is held(160, 3) is None


def test_the_picker_names_its_clip_and_the_preview_shows_that_motion(actor, route):
    names, view = storage.readable(actor).clips.keys(), bpy.context.scene.motion_graphs_view
    row = next(row for row, name in enumerate(names) if "wave" in name)
    api.add_gesture(actor, "stand", 120)
    view.perform_clip = view.gesture_clip = row
    assert route[1].perform == actor.motion_graphs_cues.cues[0].clip == names[row]
    library = storage.load_library(actor)
    figure = clip_figure.figure_of(library, library.clips[row])
    heights = figure.points[:, figure.bones[:, 1]].imag
    hand = np.ptp(heights, axis=0).argmax()
    assert figure.sides[hand] and not figure.legs[hand]
    assert heights[:, hand].max() > 1.5 > heights[0, hand]


class Fields:
    """A layout with every section open, that notes the label of each field."""

    def __init__(self):
        self.labels = []

    def __getattr__(self, name):
        return MagicMock() if name.startswith("operator") else lambda *_, **__: self

    def panel(self, *_, **__):
        return self, self

    def row(self, heading="", **_):
        self.labels += [heading] * bool(heading)
        return self

    def prop(self, owner, name, *_, text=None, expand=False, **__):
        label = owner.bl_rna.properties[name].name if text is None else text
        self.labels += [label] * bool(label and not expand)

    prop_search = prop


def sidebar_panels():
    found = (getattr(bpy.types, n) for n in dir(bpy.types) if n.startswith("MOTIONGRAPHS_PT_"))
    return [p for p in found if issubclass(p, Sidebar) and p.bl_space_type == "VIEW_3D"]


@pytest.mark.parametrize("shown", ["NEW", "TAKE"])
def test_no_two_fields_share_a_label_and_the_character_comes_before_bake(actor, route, shown):
    scene, layout = bpy.context.scene, Fields()
    api.set_character(actor, hero := add_character())
    api.add_waypoint(actor, route[0].target)
    api.add_reach(actor, route[0].target, 120)
    api.tag_clip(actor, "walk", "tired", 3, 30)
    api.follow_route(actor, seconds=4)
    assert hero.animation_data.action
    scene.motion_graphs_view.settings_of, scene.motion_graphs_live.mode = shown, "CHASE"
    for own in (scene.motion_graphs_bake, scene.motion_graphs_crowd.dials):
        own.timing, own.start = "SECONDS", "FRAME"
    context = MagicMock(scene=scene, region=SimpleNamespace(width=280))
    context.preferences.system.ui_scale = 1
    for panel in sidebar_panels():
        panel.fill(MagicMock(draw_map=lambda *own: panel.draw_map(None, *own)), context, layout)  # noqa: B023
    assert {"Wait", "Frames", "Crowd Frames", "Live Tags", "Hips"} <= set(layout.labels)
    assert [label for label, uses in Counter(layout.labels).items() if uses > 1] == []
    assert bpy.types.MOTIONGRAPHS_PT_character.bl_order < bpy.types.MOTIONGRAPHS_PT_bake.bl_order
