"""The sample library moves as an animator expects a person to."""

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import from_above, to_world
from motion_graphs.core.library.game_loops import as_captured
from motion_graphs.core.library.sample import sample_captures, sample_library
from motion_graphs.core.library.sample.sample_skeleton import BALL, HEEL, SKELETON

CLIPS = {capture.name: capture.poses for capture in sample_captures()}
JOINT = {name: joint for joint, name in enumerate(SKELETON.names)}
FPS = 30
TOUCHING = 0.0002  # metres from the floor
every_clip = pytest.mark.parametrize("clip", CLIPS)


def point(clip, joint, offset=(0.0, 0.0, 0.0)):
    world = to_world(SKELETON.parents, CLIPS[clip])
    turn = world.rotations[:, JOINT[joint]]
    return world.heads[:, JOINT[joint]] + quat.rotate(turn, np.array(offset))


def sole(clip, side):
    """(frames, 2, 3): the heel, and the floor under the ball."""
    under_ball = (0, 0, HEEL[2] - BALL[2])
    return np.stack([point(clip, f"foot.{side}", HEEL), point(clip, f"toe.{side}", under_ball)], 1)


def on_floor(clip, side):
    return sole(clip, side)[..., 2] < TOUCHING


def speed(clip):
    return np.abs(np.diff(from_above(point(clip, "hips")))) * FPS


@every_clip
@pytest.mark.parametrize("side", "LR")
def test_a_foot_neither_slides_nor_sinks(clip, side):
    points, touching = sole(clip, side), on_floor(clip, side)
    moves = np.abs(np.diff(from_above(points), axis=0))[touching[1:] & touching[:-1]]
    assert points[..., 2].min() > -0.002
    assert moves.mean() * FPS < 0.005
    assert moves.max() < 0.01


@every_clip
def test_knees_bend_one_way_and_never_lock_or_snap(clip):
    knees = quat.to_rotation_vector(CLIPS[clip].rotations[:, [JOINT["shin.L"], JOINT["shin.R"]]])
    bend = np.degrees(knees[..., 0])
    assert np.abs(knees[..., 1:]).max() < 1e-6
    assert 8 < bend.min() < bend.max() < 110
    assert np.abs(np.diff(bend, 2, axis=0)).max() < 25


@every_clip
def test_legs_pass_each_other(clip):
    for joint in "shin", "foot", "toe":
        assert quat.length(point(clip, f"{joint}.L") - point(clip, f"{joint}.R")).min() > 0.1


def test_a_walk_lands_on_the_heel_and_leaves_from_the_ball():
    touching = on_floor("walk", "L")
    change = np.diff(touching.any(axis=1).astype(int))
    assert {tuple(t) for t in touching[1:][change > 0]} == {(True, False)}
    assert {tuple(t) for t in touching[:-1][change < 0]} == {(False, True)}


def test_a_jog_leaves_the_floor_and_a_walk_does_not():
    def flying(clip):
        return (~on_floor(clip, "L") & ~on_floor(clip, "R")).all(axis=1).mean()

    assert flying("walk") == 0
    assert 0.1 < flying("jog") < 0.4


@pytest.mark.parametrize("clip", ["walk", "jog"])
def test_each_arm_swings_against_its_own_leg(clip):
    hand, knee = (
        (point(clip, joint) - point(clip, "hips"))[:, 1] for joint in ("hand.L", "shin.L")
    )
    assert np.ptp(hand) > 0.12
    assert np.corrcoef(hand, knee)[0, 1] < -0.7


def test_paces_are_human():
    middles = [speed(clip)[len(CLIPS[clip]) // 2] for clip in ("walk slow", "walk", "walk brisk")]
    assert middles == pytest.approx([0.85, 1.3, 1.65], abs=0.1)
    assert speed("jog").mean() == pytest.approx(2.6, abs=0.2)
    assert speed("walk start")[0] < 0.02 < 1.2 < speed("walk start")[-1]
    assert speed("walk stop")[-1] < 0.02 < 1.2 < speed("walk stop")[0]


@pytest.mark.parametrize(
    ("clip", "degrees"),
    [("walk", 0), ("walk turn left", 90), ("jog turn right", -90), ("stand turn left", 90)],
)
def test_a_turn_goes_the_way_its_name_says(clip, degrees):
    left = from_above(point(clip, "thigh.L") - point(clip, "thigh.R"))
    assert np.degrees(np.angle(left[[0, -1]])) == pytest.approx([0, degrees], abs=3)


def test_the_wave_raises_a_hand_and_lowers_it():
    fingers = point("wave", "hand.R", SKELETON.tips[JOINT["hand.R"]])
    raised = fingers[:, 2] > point("wave", "head")[:, 2]
    assert raised.sum() > FPS
    assert np.ptp(fingers[raised, 0]) > 0.2
    assert fingers[[0, -1], 2].max() < 0.9


def test_the_library_keeps_the_figure_as_made():
    library = sample_library()
    assert [clip.name for clip in library.clips] == list(CLIPS)
    assert [SKELETON.names[leg.ankle] for leg in library.body.legs] == ["foot.L", "foot.R"]
    assert library.skeleton.offsets[1:] == pytest.approx(SKELETON.offsets[1:], abs=1e-3)
    for clip in library.clips:
        heights = as_captured(library, clip).offsets[:, 0, 2]
        assert heights == pytest.approx(point(clip.name, "hips")[:, 2], abs=0.02)
