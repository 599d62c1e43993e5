"""Renders the picture of docs/animals.md. It installs what it needs."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from provision import ROOT, leave, python_with, run

COPIES = 6


def render() -> None:
    import bpy
    import numpy as np
    from keyed_dog import write_dog
    from mathutils import Vector

    import motion_graphs
    from motion_graphs import api

    motion_graphs.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    data: Any = bpy.data

    def add(name: str, content: Any) -> Any:
        scene.collection.objects.link(added := data.objects.new(name, content))
        return added

    with tempfile.TemporaryDirectory() as folder:
        dog: Any = api.import_clips(write_dog(Path(folder)), metres_per_unit=0.01).armature
    api.build_graph(dog)
    operators: Any = bpy.ops
    operators.motion_graphs.add_mannequin()

    step, top = np.divmod(np.arange(8), 2)
    profile = np.r_[-30, 2.2 + 0.4 * step + 0.12j * (step + top), 30 + 0.48j]
    ground, line = data.meshes.new("Ground"), data.curves.new("Path", "CURVE")
    corners = [(at.real, y, at.imag) for at in profile for y in (-30, 30)]
    ground.from_pydata(
        corners, [], [(n, n + 2, n + 3, n + 1) for n in range(0, len(corners) - 2, 2)]
    )
    places = np.r_[
        2j + 2 * np.exp(1j * np.pi * np.linspace(0.95, 1.5, 40)), np.linspace(0.1, 5, 20)
    ]
    (points := line.splines.new("POLY").points).add(len(places) - 1)
    points.foreach_set(
        "co", np.c_[places.real, places.imag, 0 * places.real, 1 + 0 * places.real].ravel()
    )
    report = api.follow_path(dog, add("Path", line), ground=add("Ground", ground))
    for frame in np.linspace(3, report.frames - 10, COPIES).astype(int).tolist():
        scene.frame_set(frame)
        add(
            "Copy",
            data.meshes.new_from_object(
                dog.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
            ),
        )
    dog.children[0].hide_render = True

    scene.camera, back = add("Camera", data.cameras.new("Camera")), Vector((-0.12, -1, 0.38))
    scene.camera.location, scene.camera.data.lens = Vector((1.6, 0.5, 0.5)) + 13 * back, 60
    scene.camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()
    scene.render.engine, shading = "BLENDER_WORKBENCH", scene.display.shading
    shading.show_shadows, shading.shadow_intensity = True, 0.3
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.7
    scene.render.resolution_x, scene.render.resolution_y = 1200, 400
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(ROOT / "docs" / "images" / "animal.jpg")
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    if sys.argv[1:] != ["--render"]:
        sys.exit(run([python_with("run"), __file__, "--render"]))
    render()
    leave(0)
