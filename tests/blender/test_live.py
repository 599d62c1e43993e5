import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.features.live.steering import Session
from tests.blender.helpers import add_object, heads, hips_track, ops, state


def hare(*keys):
    target = add_object("Hare")
    for frame, x, y in keys:
        target.location = x, y, 0
        target.keyframe_insert("location", frame=frame)
    return target


def test_an_animated_empty_is_chased_to_where_it_stops(actor):
    target = hare((1, 0, -2), (120, 0, -6), (220, 4, -6))
    scene = bpy.context.scene
    scene.frame_end = 330
    scene.frame_set(7)
    ops.chase(target="Hare")
    assert scene.frame_current == 7
    track = hips_track(actor)
    assert len(track) == 330
    assert abs(track[0]) < 0.05
    assert np.abs(track[:120].real).max() < 0.5 < -track[120].imag
    assert abs(track[-1] - (4 - 6j)) < 1.2
    assert takes.read_report(actor.animation_data.action).foot_slide < 0.015
    target.delta_location.x = -2
    api.rebake(actor)
    assert abs(hips_track(actor)[-1] - (2 - 6j)) < 1.2


def test_a_chase_keeps_to_its_tags_and_its_frames(actor):
    api.chase(actor, hare((1, 0, -30)), seconds=4, tags="run", frame_start=50)
    assert actor.animation_data.action.frame_range[:] == (50, 170)
    assert np.abs(np.diff(hips_track(actor)))[-30:].mean() * 30 > 2.2


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"tags": "hop"}, "hop"), ({"frame_start": 900}, "no length")]
)
def test_a_bad_chase_changes_nothing(armature, arguments, cause):
    target = hare((1, 0, -3))
    before = state()
    with pytest.raises(api.RequestError, match=cause):
        api.chase(armature, target, **arguments)
    assert state() == before


def test_what_is_steered_shows_at_once_and_is_kept_as_a_take(actor):
    actor.location, actor.scale = (3, 0, 0), (2, 2, 2)
    bpy.context.scene.frame_set(20)
    session = Session(actor)
    session.advance(60, -1j, 0, "")
    session.advance(90, 1, 0, "run")
    live = complex(*(actor.matrix_world @ actor.pose.bones["hips"].head).xy)
    assert abs(live - session.place) < 0.05
    assert live.real > 9
    report = session.keep()
    assert actor.animation_data.action.frame_range[:] == (20, 169)
    assert abs(hips_track(actor)[-1] - live) < 0.1
    assert report.foot_slide < 0.03
    with pytest.raises(api.RequestError, match="steered live"):
        api.rebake(actor)
    assert api.random_walk(actor, seconds=1, extend=True).frames == 180


def test_a_session_that_is_discarded_leaves_no_trace(actor):
    shown = heads(actor, [5])
    before = state()
    session = Session(actor)
    session.advance(30, 1j, 0, "")
    session.end()
    assert state() == before
    np.testing.assert_allclose(heads(actor, [5]), shown, atol=1e-5)
