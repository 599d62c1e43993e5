"""The demo itself, which demo.py runs in a Python that has bpy: OUT_FOLDER [MOCAP_FOLDER]."""

import sys
import traceback
from itertools import product
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from provision import leave, say

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.mannequin_mesh import add_mannequin
from motion_graphs.cli import preview, scenery
from motion_graphs.core.base.errors import MotionGraphsError
from motion_graphs.core.base.skeleton import at_height

_FPS = 30
PICTURE = 1600, 900
_WALL, _WOOD, _CHINA = (0.62, 0.66, 0.72, 1), (0.16, 0.25, 0.36, 1), (0.9, 0.08, 0.05, 1)
# Boxes in metres, each as its middle and its size. A chair's origin is under its seat.
_DOORWAY = [((0, y, 1.1), (0.12, 0.7, 2.2)) for y in (-0.95, 0.95)] + [
    ((0, 0, 2.1), (0.12, 1.2, 0.2))
]
_TABLE: list[Any] = [((0, 0, 0.83), (1.3, 0.8, 0.05))]
_TABLE += [((x, y, 0.4), (0.06, 0.06, 0.8)) for x in (-0.58, 0.58) for y in (-0.33, 0.33)]
_CHAIR: list[Any] = [((0, 0, 0.43), (0.46, 0.44, 0.04)), ((0, 0.24, 0.7), (0.46, 0.04, 0.5))]
_CHAIR += [((x, y, 0.2), (0.04, 0.04, 0.42)) for x in (-0.2, 0.2) for y in (-0.19, 0.22)]
_CUP = [((-0.05, 0, 0), (0.08, 0.08, 0.12))]  # its origin is the grip
_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def _add(name: str, x: float, y: float, degrees: float = 0, mesh: Any = None) -> Any:
    thing = scenery.link_object(bpy.context.scene, mesh, name)
    thing.location.xy, thing.rotation_euler.z = (x, y), np.radians(degrees)
    return thing


def _boxes(boxes: list[Any], colour: tuple[float, ...]) -> Any:
    corners = np.array(list(product((-0.5, 0.5), repeat=3)))[np.array(_FACES)]
    return scenery.mesh_of(np.concatenate([corners * size + at for at, size in boxes]), colour)


def _direct(armature: Any) -> tuple[api.Report, Any]:
    """Builds the set and bakes the shot. Returns its report, and the cup."""
    room = bpy.data.collections.new("Room")
    chair = _add("Chair", 4.4, 0.3, -60, _boxes(_CHAIR, _WOOD))
    door = _add("Doorway", -2, 0, 0, _boxes(_DOORWAY, _WALL))
    for piece in door, chair, _add("Table", 1.7, 1.35, 0, _boxes(_TABLE, _WOOD)):
        room.objects.link(piece)
    cup = _add("Cup", 1.85, 1.02, 0, _boxes(_CUP, _CHINA))
    cup.location.z = 0.915
    armature.location.x, armature.rotation_euler.z = -3.4, np.radians(90)

    table = _add("At the Table", 1.7, 0.5, 180)
    api.add_waypoint(armature, table, wait=2, face=True)
    api.add_waypoint(armature, chair, sit=True, wait=3)
    api.add_waypoint(armature, _add("Away", 1.2, -2.6))
    walk = api.follow_route(armature, obstacles=room, start_still=True, stop=True)
    arrives = walk.arrivals[0].take_frame
    api.add_look(armature, cup, arrives - 90, arrives - 30)
    api.add_reach(armature, cup, arrives + _FPS, carry=True)
    return api.rebake(armature), cup


def _render(scene: Any, armature: Any, cup: Any, report: api.Report, file: Path) -> None:
    """The character at several moments at once."""
    takes, seated = (own.take_frame + _FPS for own in report.arrivals[:2])
    for frame in 1, takes * 2 // 5, takes, seated, report.frames:
        shown = [*armature.children, *([cup] if frame >= takes else [])]
        preview.add_frozen_pose(scene, shown, frame, np.zeros(3))
    for own in cup, *armature.children:
        own.hide_render = True
    scene.render.filepath = str(file)
    bpy.ops.render.render(write_still=True)


def make_shot(out: Path, mocap: Path | None) -> None:
    """In the current scene, with the add-on registered. Writes demo.blend and demo.png."""
    scene: Any = bpy.context.scene
    scene.render.fps = _FPS
    armature: Any
    if mocap:
        say(f"Importing {mocap}")
        imported = api.import_clips(str(mocap))
        for warning in imported.warnings:
            print(warning)
        armature = imported.armature
        add_mannequin(armature, storage.load_library(armature))
        sample = api.load_sample()
        api.retarget_clips(armature, sample, "sit")  # in case nobody sits in these captures
        bpy.data.batch_remove([sample, *sample.children])
    else:
        say("Making the synthetic sample library")
        armature = api.load_sample()

    say("Building the graph")
    api.build_graph(armature)
    say("Baking the shot")
    report, cup = _direct(armature)
    summary = f"{report.seconds:.1f} s, foot slide {100 * report.foot_slide:.1f} cm/s"
    print(summary, *report.warnings, sep="\n")

    say("Rendering")
    out.mkdir(parents=True, exist_ok=True)
    scene.frame_end = scene.frame_start + report.frames - 1
    corners = np.array([-3.5 + 0.5j, 4.6 + 0.5j, 1.2 - 2.6j])
    preview.add_studio(scene, PICTURE, yaw=0.3, elevation=18)
    scenery.link_object(scene, preview.floor_mesh(corners, at_height(corners), 2))
    seen = np.vstack([at_height(corners), at_height(corners, 2.1)])
    scene.camera.location = preview.viewpoint(scene, seen)
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"), compress=True)
    _render(scene, armature, cup, report, out / "demo.png")
    say(f"Open {out / 'demo.blend'} and press Play, or look at {out / 'demo.png'}")


def main(out: str, mocap: str = "") -> int:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    motion_graphs.register()
    try:
        make_shot(Path(out), Path(mocap) if mocap else None)
    except MotionGraphsError as error:
        print(error, file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()  # Python's own exit could hang before the status is given
        return 1
    return 0


if __name__ == "__main__":
    leave(main(*sys.argv[1:]))
