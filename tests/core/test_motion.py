from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.base.skeleton import from_above, to_world
from motion_graphs.core.library.sampling import foot_points, play
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request, Waypoint
from motion_graphs.core.retake import range_request
from tests.core.take_helpers import CIRCLE, FPS, built, hips, jolt, slide, take_of

SLALOM = np.linspace(0, 14, 200) + 1j * np.sin(np.linspace(0, 14, 200))


def captured_jolt():
    library = built()[0]
    walks = [clip for clip in library.clips if "jog" not in clip.name]
    return max(jolt(to_world(library.skeleton.parents, clip.poses).heads) for clip in walks)


def test_unpolished_every_frame_outside_a_blend_is_the_captures_own():
    library, _ = source = built(mirror=False)
    take = take_of(source, path=SLALOM, polish=False)
    clips, pieces, half = {clip.key: clip for clip in library.clips}, take.report.pieces, 5
    assert len(pieces) > 2
    assert (take.context.walk.joins.half == half).all()
    for piece in pieces:
        rows = np.arange(half, piece.last - piece.first - half + 1)
        if not len(rows):
            continue
        own = to_world(library.skeleton.parents, play(clips[piece.key], (piece.first + rows) / FPS))
        shown = take.motion.heads[piece.take_frame + rows]
        a, b = (from_above(heads).ravel() for heads in (shown, own.heads))
        a, b = a - a.mean(), b - b.mean()
        np.testing.assert_allclose(a, b * np.exp(1j * np.angle(np.vdot(b, a))), atol=1e-4)
        np.testing.assert_allclose(shown[..., 2], own.heads[..., 2], atol=1e-4)
    assert take.report.miss == pytest.approx(abs(hips(take)[-1] - SLALOM[-1]), abs=0.02)


@pytest.mark.parametrize("polish", [False, True])
def test_neither_blends_nor_polish_add_a_pop(polish):
    assert jolt(take_of(path=SLALOM, polish=polish).motion.heads) < 1.3 * captured_jolt()


@pytest.mark.parametrize("fps", [24, 30, 59.94])
def test_both_feet_stay_put_whenever_they_are_flat(fps):
    library, graph = built()
    take = take_of(path=2 * CIRCLE, fps=fps, seconds=11)
    points = foot_points(library.body, take.motion)
    flat = (points[..., 2] < graph.floor + 0.002).all(axis=2)
    speed = np.abs(np.diff(from_above(points), axis=0)).max(axis=2) * fps
    assert flat.mean(axis=0).min() > 0.2
    assert speed[flat[1:] & flat[:-1]].mean() < 0.015, "neither heel nor ball slides or twists"
    assert (points[..., 2] - graph.floor).min() > -0.01
    assert slide(take) < 0.002


def test_legs_keep_their_length_and_knees_bend_forward():
    library = built()[0]
    motion = take_of(path=SLALOM, seconds=12.5).motion
    for leg in library.body.legs:
        thigh, shin = np.diff(motion.heads[:, [leg.thigh, leg.knee, leg.ankle]], axis=1).swapaxes(
            0, 1
        )
        assert max(np.ptp(quat.length(thigh)), np.ptp(quat.length(shin))) < 1e-4
        hinge = quat.rotate(motion.rotations[:, leg.thigh], leg.hinge)
        assert quat.dot(quat.cross(quat.normalize(thigh), quat.normalize(shin)), hinge).min() > 0.05


def test_the_reported_slide_is_measured():
    raw, polished = (take_of(path=SLALOM, polish=on) for on in (False, True))
    assert raw.report.foot_slide > 0.003 > polished.report.foot_slide


def test_a_straight_walk_needs_polish_to_bend():
    assert take_of(built("walk"), path=2 * CIRCLE).report.met
    with pytest.raises(RequestError, match="turn polish on"):
        take_of(built("walk"), path=2 * CIRCLE, polish=False)


@pytest.mark.parametrize(
    "terms", [{"path": 3 * CIRCLE}, {"seconds": 4}, {"seconds": 4, "tags": "stand"}]
)
def test_a_loop_ends_as_it_begins(terms):
    heads = take_of(loop=True, **terms).motion.heads
    np.testing.assert_allclose(heads[-1], heads[0], atol=1e-5)
    assert jolt(np.concatenate([heads[-3:-1], heads[:3]])) <= jolt(heads) + 1e-3


@pytest.mark.parametrize(("first", "last"), [(0, 80), (60, 170), (150, 10**6)])
def test_a_redone_range_keeps_the_rest_and_the_marks(first, last):
    request = Request(FPS, waypoints=(Waypoint("a", -4j), Waypoint("b", 5 - 6j)))
    old = make_take(*built(), request)
    end = min(last, len(old.motion) - 1)
    part = range_request(request, old.report, built()[0].body, old.motion.__getitem__, first, end)
    new = make_take(*built(), replace(part, seed=5))
    heads = old.motion.heads.copy()
    heads[first : end + 1] = new.motion.heads[: end - first + 1]
    changed = np.abs(heads - old.motion.heads).max(axis=(1, 2)) > 1e-6
    assert changed.any()
    assert not changed[: first + (first > 0)].any()
    assert not changed[last:].any()
    for arrival, waypoint in zip(old.report.arrivals, request.waypoints, strict=True):
        assert (
            abs(from_above(heads[arrival.take_frame, built()[0].body.hips]) - waypoint.place) < 0.03
        )
    assert jolt(heads) < 1.5 * captured_jolt()
