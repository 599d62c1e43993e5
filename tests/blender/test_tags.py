import bpy
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.features.clips import tagging
from tests.blender.helpers import add_curve, ops


def test_a_users_tag_chooses_the_motion_with_no_rebuild(actor, tmp_path):
    ops.tag_clip(clip="walk slow", tags="Tired")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "tags.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tags.blend"))
    actor = bpy.context.active_object
    assert not storage.is_out_of_date(actor.data.motion_graphs)
    assert {"tired", "walk", "run", "wave"} <= set(tagging.known(actor))
    line = add_curve([(0, 0), (0, -5)])
    assert {p.clip for p in api.follow_path(actor, line, tags="tired").pieces} == {"walk slow"}
    api.tag_clip(actor, "walk slow", "")
    with pytest.raises(api.RequestError, match=r'nknown tag "tired".*walk.*wave'):
        api.follow_path(actor, line, tags="tired")


def test_a_tagged_range_can_be_ruled_out(armature):
    line = add_curve([(0, 0), (0, -5)])
    used = api.follow_path(armature, line).pieces[0]
    api.tag_clip(armature, used.clip, "wrong", used.first, used.first + 10)
    api.tag_clip(armature, used.clip, "stumble", used.first, used.first + 10)
    assert [own.tags for own in armature.data.motion_graphs.clips[used.clip].ranges] == ["stumble"]
    pieces = api.follow_path(armature, line, tags="-stumble").pieces
    assert not [p for p in pieces if p.clip == used.clip and p.first <= used.first + 5 <= p.last]


def test_a_range_is_tagged_at_the_playhead(armature):
    ops.preview_clip(index=0)
    item, scene = armature.data.motion_graphs.clips[0], bpy.context.scene
    scene.frame_set(11)
    ops.add_tag_range()
    scene.frame_set(31)
    ops.edit_tag_range(index=0, end="last")
    step = item.fps / 30
    assert (item.ranges[0].first, item.ranges[0].last) == (10 * step, 30 * step)
    ops.edit_tag_range(index=0)
    assert not item.ranges


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("hop", "x"), 'no clip named "hop"'),
        (("walk", "-x"), "cannot begin"),
        (("walk", "x", 20, 10), "not a range"),
        (("walk", "x", 0, 10_000), "not a range"),
    ],
)
def test_a_bad_tag_is_refused(armature, arguments, cause):
    known = tagging.known(armature)
    with pytest.raises(api.LibraryError, match=cause):
        api.tag_clip(armature, *arguments)
    assert tagging.known(armature) == known
