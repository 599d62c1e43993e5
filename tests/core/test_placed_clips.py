import functools
from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import Poses
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.library.library_model import TagRange
from motion_graphs.core.request import Waypoint
from tests.core.take_helpers import captures, graph_of, hips, jolt, slide, take_of

WALKING = ("walk", "walk start", "walk stop", "stand")
OUT = Waypoint("out", -8j)


def arm_swung(degrees):
    """A stand in which the left arm is raised by so much on each frame."""
    stand = captures()["stand"]
    poses, arm = stand.poses[np.zeros(len(degrees), int)], stand.skeleton.names.index("upper_arm.L")
    swing = quat.about_axis(0, -np.radians(degrees))
    return Poses(_turned(poses.rotations, arm, swing), poses.offsets)


def _turned(rotations, joint, turn):
    rotations[:, joint] = quat.multiply(turn, rotations[:, joint])
    return rotations


@functools.cache
def game_set():
    """Clips cut as a game's are, with no room at their ends for a transition."""
    sit, frames = captures()["sit"], np.arange(31)
    cut = {
        "down": sit.poses[33:90],
        "seated": sit.poses[np.r_[100:130, 130:99:-1]],
        "up": sit.poses[215:280],
        "swing loop": arm_swung(90 + 40 * np.sin(2 * np.pi * frames / 30)),
        "snatch": arm_swung(80 * np.sin(np.pi * np.clip((frames - 8) / 13, 0, 1)) ** 2),
        "twitch": arm_swung(60.0 * (frames == 15)),
    }
    own = [replace(sit, name=name, poses=poses) for name, poses in cut.items()]
    return graph_of([*(captures()[name] for name in WALKING), *own])


def at(perform, **terms):
    return Waypoint("Mark", -4j, perform=perform, **terms)


def played(take):
    """Each piece's clip, and how many frames of the take it has."""
    pieces = take.report.pieces
    frames = np.diff([piece.take_frame for piece in pieces], append=take.report.frames - 1)
    return [(piece.clip, int(count)) for piece, count in zip(pieces, frames, strict=True)]


def test_clips_in_a_row_on_one_mark_play_whole_with_no_steps_between():
    marks = at("down"), at("seated", wait=7), at("up"), OUT
    take = take_of(game_set(), waypoints=marks)
    first, second, third, _ = (arrival.take_frame for arrival in take.report.arrivals)
    names = [name for name, _ in played(take)]
    row = played(take)[names.index("down") : names.index("up") + 1]
    assert (take.report.met, take.report.warnings) == (True, ())
    assert (row[0], row[-1], third - second) == (("down", 56), ("up", 64), 210)
    assert {name for name, _ in row[1:-1]} == {"seated"}
    assert not [f for side in take.report.footfalls for f in side if first + 10 < f < third + 60]
    assert abs(hips(take)[first] + 4j) < 0.03
    assert slide(take) < 0.01
    assert jolt(take.motion.heads) < 0.07


def test_a_time_in_a_row_is_met_by_the_walk_or_by_the_wait_before_it():
    for walk in 0, 4:
        marks = at("down", seconds=walk), at("seated"), at("up", seconds=9), OUT
        report = take_of(game_set(), waypoints=marks).report
        assert report.met
        assert report.arrivals[2].take_frame == pytest.approx(270, abs=1)


def test_a_loop_repeats_for_the_wait_with_no_hitch_and_another_clip_plays_once():
    take = take_of(game_set(), waypoints=(at("swing loop", wait=4), OUT))
    assert sum(frames for name, frames in played(take) if name == "swing loop") == 120
    first = next(p.take_frame for p in take.report.pieces if p.clip == "swing loop")
    hand = take.motion.heads[
        first + 15 : first + 105, take.motion.rig.skeleton.names.index("hand.L")
    ]
    assert np.abs(hand[30:] - hand[:-30]).max() < 0.01
    assert jolt(hand) < 0.025
    take = take_of(game_set(), waypoints=(at("snatch", wait=4), OUT))
    assert [frames for name, frames in played(take) if name == "snatch"] == [30]


def test_a_clip_that_ends_low_is_held_for_the_wait():
    take = take_of(game_set(), waypoints=(at("down", wait=2),), stop=True)
    assert played(take)[-1] == ("down", 56 + 60)
    assert take.motion.heads[-60:, 0, 2].max() < 0.65


@pytest.mark.parametrize("polish", [True, False])
def test_a_poor_join_is_blended_all_the_same_with_a_warning(polish):
    take = take_of(game_set(), waypoints=(at("seated"), OUT), polish=polish)
    poor = [notice for notice in take.report.notices if notice.code == "poor_join"]
    assert [(notice.waypoint, '"seated"' in notice.text) for notice in poor] == [("Mark", True)] * 2
    assert take.report.met or not polish
    assert take.motion.heads[:, 0, 2].min() < 0.65
    assert jolt(take.motion.heads) < 0.07


def clean_share(library, graph, name):
    track = [clip.name for clip in library.clips].index(name)
    return graph.frames.clean[graph.track == track].mean()


def test_fast_is_not_broken():
    assert clean_share(*game_set(), "snatch") == 1
    assert clean_share(*game_set(), "twitch") < 0.9


def tagged(library, name, *tags):
    clips = (replace(clip, tags=tags) if clip.name == name else clip for clip in library.clips)
    return replace(library, clips=tuple(clips))


def test_the_user_overrules_a_glitch_either_way():
    library, graph = game_set()
    notices = take_of((library, graph), waypoints=(at("twitch"),)).report.notices
    assert [notice.code for notice in notices] == ["glitch"]
    trusted = tagged(library, "twitch", TagRange("clean", 14, 16))
    assert not take_of((trusted, graph), waypoints=(at("twitch"),)).report.notices
    assert clean_share(trusted, build_graph(trusted, Settings()), "twitch") == 1
    barred = tagged(library, "walk", TagRange("glitch"))
    assert "walk" in dict(played(take_of((library, graph), seconds=12)))
    assert "walk" not in dict(played(take_of((barred, graph), seconds=12)))
