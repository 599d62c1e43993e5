"""What godot_demo.py runs in a Python that has bpy: GODOT_PROJECT."""

import sys
import traceback
from pathlib import Path

import bpy
from provision import leave, say

import motion_graphs
from motion_graphs import api


def fill_demo(project: Path) -> None:
    """In the current scene, with the add-on registered."""
    say("Building the graph of the synthetic sample library")
    armature, file = api.load_sample(), project / "demo" / "graph.glb"
    api.build_graph(armature)
    say(f"Exporting it to {file}")
    api.export_graph(armature, file)
    # The player reads the file itself, so Godot's editor must not convert it.
    Path(f"{file}.import").write_text('[remap]\n\nimporter="keep"\n')
    say(f"Play it with Godot 4: godot --path {project}")


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    motion_graphs.register()
    try:
        fill_demo(Path(sys.argv[1]))
    except Exception:
        traceback.print_exc()  # Python's own exit could hang before the status is given
        leave(1)
    leave(0)
