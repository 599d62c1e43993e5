"""The player in a headless Godot, on the demo's own graph."""

import json
import shutil

import bpy
import numpy as np
import pytest
from godot_demo_graph import fill_demo

import motion_graphs
from motion_graphs import api
from motion_graphs.core.formats.glb import Glb
from tests.blender.character_helpers import add_character
from tests.blender.helpers import small_library
from tests.godot.driving import PROJECT, Order, drive, random_orders, run_godot

AHEAD = -1j
FILE_NOT_FOUND, FILE_UNRECOGNIZED, FILE_CORRUPT = 7, 15, 16  # Godot's errors


@pytest.fixture(scope="module")
def project(godot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("godot") / "a game"
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns(".godot", "graph.glb*"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    motion_graphs.register()
    fill_demo(folder)
    yield folder
    motion_graphs.unregister()


@pytest.fixture(scope="module")
def graph(project):
    return project / "demo" / "graph.glb"


def feet_of(run):
    """(frames, side, 2, 3) each ankle and ball."""
    named = [
        bone for bone, name in enumerate(run.names) if name.startswith(("foot", "toe", "ball"))
    ]
    named.sort(key=lambda bone: (run.names[bone][-1], bone))
    return run.motion[:, named].reshape(-1, 2, 2, 3)


def slides(run):
    """On each frame, the m/s of the stillest point of either foot."""
    return np.abs(np.diff(feet_of(run) @ [1, 1j, 0], axis=0)).min(axis=(1, 2)) * run.fps


@pytest.mark.parametrize(("speed", "fps"), [(0.6, 144), (1.3, 60), (3.0, 30), (1.3, 8)])
def test_it_keeps_the_pace_and_turns_and_stops_in_time(godot, graph, speed, fps):
    orders = [Order(5, speed * AHEAD), Order(4, speed * AHEAD * 1j), Order(4)]
    run = drive(godot, [graph], orders, fps)
    travel = run.velocity(run.names.index("hips"), 0.5)
    turn, stop = run.starts[1:]
    assert travel[2 * fps : turn - fps].mean() == pytest.approx(orders[0].velocity, rel=0.1)
    turned = travel[turn + round(1.5 * fps) : stop - fps] / orders[1].velocity
    assert np.degrees(np.abs(np.angle(turned))).max() < 15
    assert np.abs(travel[stop + round(1.5 * fps) :]).max() < 0.1


def test_random_steering_neither_sticks_nor_slides_nor_pops(godot, graph):
    orders = random_orders(120, speeds=(0, 1.3))
    run = drive(godot, [graph], orders, clips=True)
    travel = run.velocity(run.names.index("hips"), 0.5)
    held = [(own, at) for own, at in zip(orders, run.starts, strict=True) if own.seconds > 3]
    assert len(held) > 10
    assert max(abs(travel[at + 160] - own.velocity) for own, at in held) < 0.4
    assert slides(run).mean() < 0.02
    assert feet_of(run)[..., 1, 2].min() > feet_of(run)[0, :, 1, 2].min() - 0.015

    def jolts(motion):
        return np.linalg.norm(np.diff(motion, 2, axis=0), axis=-1)

    usual = np.percentile(np.concatenate(list(map(jolts, run.clips))), 99.9, axis=0)
    assert (jolts(run.motion).max(axis=0) / usual).max() < 2.5


def test_footfalls_alternate_where_the_feet_land(godot, graph):
    run = drive(godot, [graph], [Order(2), Order(6, 1.3 * AHEAD)])
    frames, legs = run.footfalls[:, :2].astype(int).T
    assert frames.min() > run.starts[1]
    assert 9 <= len(legs) <= 14
    assert np.all(np.diff(legs) != 0)
    balls = feet_of(run)[frames, legs, 1]
    assert run.footfalls[:, 2:] == pytest.approx(balls[:, :2], abs=0.02)
    assert np.all((balls[:, 0] > 0) == (legs == 0))  # facing -Y, its left is +X


def test_tags_choose_the_motion_and_an_unknown_one_is_told_of(godot, graph):
    orders = [Order(2), Order(8, tags="Wave"), Order(5, 3 * AHEAD, "-run")]
    run = drive(godot, [graph], [*orders, Order(4, 1.3 * AHEAD, "moonwalk")])
    hands = [bone for bone, name in enumerate(run.names) if name.startswith("hand")]
    raised = run.motion[:, hands, 2].max(axis=1) > 1.4
    assert raised[run.starts[1] : run.starts[2]].any()
    assert not raised[: run.starts[1]].any()
    pace = np.abs(run.velocity(run.names.index("hips"), 1))
    assert 1.5 < pace[run.starts[3] - 40] < 2.3
    assert pace[-40] == pytest.approx(1.3, rel=0.15)
    assert run.log.count('no motion with the tags "moonwalk"') == run.log.count("WARNING") == 1


def test_a_body_takes_the_root_motion_and_is_stopped_by_a_wall(godot, graph):
    orders = [Order(1.5, 1.3 * AHEAD), Order(3, 1.3 * AHEAD), Order(3, 1.3 + 0j)]
    free, carried = (drive(godot, [graph], orders, wall=wall) for wall in (0, 3))
    assert carried.motion[:90] == pytest.approx(free.motion[:90], abs=0.002)
    hips = carried.motion[:, carried.names.index("hips")]
    assert -3 < hips[:, 1].min() < -2.4
    assert hips[-1, 0] > 2.5


def test_on_a_slope_the_feet_keep_to_it_and_the_body_stays_upright(godot, graph):
    orders = [Order(1), Order(4, 1.3 * AHEAD), Order(3), Order(5, -1.3 * AHEAD)]
    slope = np.radians(20)
    level, run = (drive(godot, [graph], orders, wall=99, slope=own) for own in (0, slope))
    settled = slice(run.starts[1], None)
    heights = feet_of(run)[settled, :, 1] @ [0, np.sin(slope), np.cos(slope)]
    usual = feet_of(level)[0, :, 1, 2].min()
    assert heights.min() > usual - 0.015
    assert np.percentile(heights.min(axis=1), 95) < usual + 0.05
    assert slides(run)[settled].mean() < 0.02
    head, hips = map(run.names.index, ("head", "hips"))
    spines = [own.motion[:, head] - own.motion[:, hips] for own in (run, level)]
    assert spines[0] == pytest.approx(spines[1], abs=0.02)


def test_no_foot_falls_in_a_jump(godot, graph):
    run = drive(godot, [graph], [Order(2, 1.3 * AHEAD), Order(4, 1.3 * AHEAD, jump=8)], wall=99)
    seconds = (run.footfalls[:, 0] - run.starts[1]) / run.fps
    assert 1.6 < seconds[seconds >= 0].min() < 2.3


def test_a_script_can_change_the_graph_ask_what_it_has_and_copy_the_player(godot, project, graph):
    shutil.copy(graph, project / "scene.glb")
    (project / "scene.glb.import").write_text('[remap]\nimporter="scene"\n')
    script = PROJECT.parents[1] / "tests" / "godot" / "swap_graphs.gd"
    log = run_godot(godot, "--quit-after", 9, "-s", script, project=project)
    told = json.loads(log.partition("told:")[2].splitlines()[0])
    tables = Glb.read(graph.read_bytes()).document["extras"]["motion_graph"]["tables"]
    paces = sorted(own["pace"] for own in tables if own["plain"] and own["pace"])
    assert told["paces"] == pytest.approx(paces)
    assert told["tags"] == sorted({tag for own in tables for tag in own["tags"]})
    assert told["graph"] == "res://demo/graph.glb"
    assert told["skeletons"] == 1
    assert told["reopened"] == FILE_UNRECOGNIZED
    assert "will not find res://scene.glb in an exported game" in log
    assert "will not find res://demo" not in log
    assert "cannot open res://gone.glb, as there is no such file" in log


def test_it_refuses_other_files_and_plays_on(godot, graph, tmp_path):
    plain, newer, thinned = (Glb.read(graph.read_bytes()) for _ in range(3))
    thinned.document["animations"].pop()
    del plain.document["extras"]
    newer.document["extras"]["motion_graph"]["version"] += 1
    files = {
        "it has no motion graph": (plain.packed(), FILE_UNRECOGNIZED),
        "it has format version 2": (newer.packed(), FILE_UNRECOGNIZED),
        "it is not a .glb": (b"", FILE_UNRECOGNIZED),
        "it is cut short": (graph.read_bytes()[:-1000], FILE_CORRUPT),
        "parts of its graph or its clips are gone": (thinned.packed(), FILE_CORRUPT),
        "there is no such file": (None, FILE_NOT_FOUND),
    }
    paths = [tmp_path / f"{number}.glb" for number in range(len(files))]
    for path, (data, _) in zip(paths[:-1], files.values(), strict=False):
        path.write_bytes(data)
    run = drive(godot, [graph, *paths], [Order(3, 1.3 * AHEAD)])
    assert run.errors == [0, *(error for _, error in files.values())]
    for path, cause in zip(paths, files, strict=True):
        assert f"cannot open {path}, as {cause}" in run.log
    assert run.motion[-1, run.names.index("hips"), 1] < -2.5


def test_the_demo_goes_where_the_keys_say(godot, project):
    script = PROJECT.parents[1] / "tests" / "godot" / "press_keys.gd"
    log = run_godot(godot, "--fixed-fps", 60, "--quit-after", 999, "-s", script, project=project)
    assert "ERROR" not in log
    x, y, z = map(float, log.split()[-3:])
    assert x > 5
    assert (y, z) == pytest.approx((0, 0), abs=1.5)


def test_any_rig_starts_at_the_origin_in_metres_with_its_feet_planted(godot, project, tmp_path):
    """In centimetres, Y up, turned, and in the middle of a take that moves its object."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature, hero = small_library(), add_character(y_up=True)
    api.build_graph(armature)
    bpy.context.scene.unit_settings.scale_length = 0.5
    hero.location, hero.rotation_euler.z, hero.scale = (3, 4, 1), 1, [0.02] * 3
    api.set_character(armature, hero)
    api.set_output(armature, travel="OBJECT")
    api.random_walk(armature, seconds=2)
    bpy.context.scene.frame_set(40)
    api.export_graph(armature, tmp_path / "hero.glb")
    run = drive(
        godot, [tmp_path / "hero.glb"], [Order(1), Order(4, 1.3 * AHEAD), Order(3, 1.3 + 0j)]
    )
    hips = run.motion[:, run.names.index("pelvis")]
    assert hips[0] == pytest.approx([0, 0, 0.97], abs=0.08)
    assert hips[run.starts[2], :2] == pytest.approx([0, -4.7], abs=0.6)
    assert feet_of(run)[0, :, 1, 2] == pytest.approx([0.02, 0.02], abs=0.02)
    assert np.all(feet_of(run)[0, :, 1, 1] < feet_of(run)[0, :, 0, 1])  # the toes point ahead
    assert slides(run).mean() < 0.02
    assert np.ptp(run.motion[:, run.names.index("root"), 2]) < 1e-4


def test_a_run_never_captured_slowing_fits_a_small_budget_and_stops_in_time(
    godot, project, shared, tmp_path
):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = api.import_clips(shared / "mocap" / "bandai").armature
    api.build_graph(armature)
    assert "run" in api.export_graph(armature, tmp_path / "graph.glb", budget=1).tags
    orders = [own for n in range(8) for own in (Order(4 + n / 10, 3 * AHEAD), Order(3))]
    run = drive(godot, [tmp_path / "graph.glb"], orders)
    pace = np.abs(run.velocity(run.names.index("Hips"), 0.5))
    assert pace[run.starts[1::2] - 20].min() > 2.5
    assert pace[run.starts[1::2] + 90].max() < 0.15
