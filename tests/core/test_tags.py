from dataclasses import replace

import pytest

from motion_graphs.core.graph.graph_model import Gait
from motion_graphs.core.library.library_model import TagRange
from motion_graphs.core.request import Waypoint
from motion_graphs.core.search.tags import Tagging, name_tags
from tests.core.take_helpers import built, captures, graph_of, take_of


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("Male1_C03_Run", {"male"}),
        ("Male1_B19_WalkToPickUpBox", {"male", "pick", "up", "box"}),
        ("dataset-2_wave-right-hand_001", {"dataset", "wave", "right", "hand"}),
        ("16_35", set()),
        ("歩く", {"歩く"}),
    ],
)
def test_a_name_gives_its_words_but_not_its_gaits(name, tags):
    assert name_tags(name) == tags


def renamed(**names):
    return graph_of([replace(captures()[old], name=new) for new, old in names.items()])


def clips_used(take):
    return {piece.clip for piece in take.report.pieces}


def test_a_measured_gait_overrides_the_name():
    source = renamed(Run="walk", Walk="jog")
    assert clips_used(take_of(source, tags="jog")) == {"Walk"}
    assert clips_used(take_of(source)) == {"Run"}


def test_props_stay_out_unless_named():
    source = renamed(Plain="walk slow", WalkWithBox="walk")
    assert clips_used(take_of(source, speed=1.2)) == {"Plain"}
    assert clips_used(take_of(source, tags="walk box")) == {"WalkWithBox"}


def test_left_is_right_in_the_mirror():
    take = take_of(built("walk", "walk curve left"), tags="curve right", seconds=3)
    assert {(piece.clip, piece.mirrored) for piece in take.report.pieces} == {
        ("walk curve left", True)
    }


def test_the_user_overrules_the_measure():
    library, graph = built("walk", "walk brisk", mirror=False)
    brisk = replace(library.clips[1], tags=(TagRange("run", 30, 89),))
    tagging = Tagging(replace(library, clips=(library.clips[0], brisk)), graph)
    assert tagging.frames("run").sum() == 60
    assert not (tagging.gaits[tagging.frames("run")] & Gait.WALK).any()


def test_a_gesture_is_played_whole_and_never_mirrored():
    take = take_of(waypoints=(Waypoint("a", -4j, perform="wave"), Waypoint("b", -8j)))
    piece = max((p for p in take.report.pieces if p.clip == "wave"), key=lambda p: p.last - p.first)
    assert not piece.mirrored
    assert piece.last - piece.first > 0.8 * len(captures()["wave"].poses)
