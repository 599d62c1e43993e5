"""The demo itself, which demo.py runs in a Python that has bpy: OUT_FOLDER [MOCAP_FOLDER]."""

import sys
import traceback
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
from motion_graphs.cli.outputs import BakedTake
from motion_graphs.core.base.errors import MotionGraphsError
from motion_graphs.core.base.skeleton import at_height, from_above

_FPS = 30
_HEIGHT = 2.0  # metres above the path that the camera takes in
# In metres: a path that winds toward the camera, which looks along +Y.
_PATH = ((-7.5, 3.4), (-5.5, 0.2), (-2.6, -0.3), (-0.2, 2.0), (2.6, 2.0), (4.0, -0.6), (6.0, -2.2))


def _add_path(scene: Any) -> Any:
    curve: Any = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("BEZIER").bezier_points
    points.add(len(_PATH) - 1)
    for point, place in zip(points, _PATH, strict=True):
        point.co = (*place, 0)
        point.handle_left_type = point.handle_right_type = "AUTO"
    return scenery.link_object(scene, curve)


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
    else:
        say("Making the synthetic sample library")
        armature = api.load_sample()

    say("Building the graph")
    api.build_graph(armature)
    say("Baking a walk along the curve")
    curve = _add_path(scene)
    report = api.follow_path(armature, curve)
    assert report.path_error is not None
    print(
        f"{report.seconds:.1f} s, {report.transitions} transitions, "
        f"{100 * report.path_error[0]:.1f} cm from the curve on average, "
        f"foot slide {100 * report.foot_slide:.1f} cm/s",
        *report.warnings,
        sep="\n",
    )

    say("Rendering")
    out.mkdir(parents=True, exist_ok=True)
    path = from_above(np.array([vertex.co for vertex in curve.to_mesh().vertices]))
    scene.frame_end = scene.frame_start + report.frames - 1
    preview.add_studio(scene, (1920, 1080), yaw=0, elevation=20)
    scenery.link_object(scene, preview.floor_mesh(path, at_height(path), _HEIGHT))
    scene.camera.location = preview.viewpoint(
        scene, np.vstack([at_height(path), at_height(path, _HEIGHT)])
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"), compress=True)
    action = armature.animation_data.action
    take = BakedTake(armature, list(armature.children), action, scenery.of(armature, action))
    preview.render(take, out / "demo.png", lambda share, stage: None)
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
