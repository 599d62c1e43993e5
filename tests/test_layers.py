"""Imports point one way, from Blender's side to the core, and work under any package name."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted((ROOT / "motion_graphs").rglob("*.py"))
BUNDLED_WITH_BLENDER = {
    "addon_utils",
    "blf",
    "bmesh",
    "bpy",
    "bpy_extras",
    "gpu",
    "gpu_extras",
    "mathutils",
}
REFUSED_IN_EXTENSIONS = {"threading", "_thread", "pickle", "marshal", "shelve"}


def imports(source, package):
    """Yields each imported name in full, and whether the import was relative."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{module}.{alias.name}", node.level > 0) for alias in node.names)


def forbidden(source, package):
    in_core = f"{package}.".startswith("motion_graphs.core.")
    outside = (set(sys.stdlib_module_names) - REFUSED_IN_EXTENSIONS) | {"numpy"}
    outside.add("charset_normalizer")
    if not in_core:
        outside |= BUNDLED_WITH_BLENDER
    inside = "motion_graphs.core." if in_core else "motion_graphs."
    return [
        name
        for name, relative in imports(source, package)
        if not (name.startswith(inside) if relative else name.split(".")[0] in outside)
    ]


def test_every_import_points_inward():
    found = {
        str(file.relative_to(ROOT)): forbidden(
            file.read_text("utf-8"), ".".join(file.parent.relative_to(ROOT).parts)
        )
        for file in SOURCES
    }
    assert found
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("import bpy", "motion_graphs.core"),
        ("def late():\n    from mathutils import Vector", "motion_graphs.core.graph"),
        ("from ...blender import rig", "motion_graphs.core.graph"),
        ("from .. import api", "motion_graphs.core"),
        ("from motion_graphs.core import quat", "motion_graphs.blender"),
        ("import scipy", "motion_graphs.blender"),
        ("import pickle", "motion_graphs.blender"),
    ],
)
def test_a_wrong_import_is_noticed(source, package):
    assert forbidden(source, package)


def test_importing_the_package_does_not_start_blender():
    code = "import motion_graphs, sys, os; os._exit('bpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
