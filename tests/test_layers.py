"""Imports point one way, from Blender's side to the core, and work under any package name."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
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
    outside |= {"charset_normalizer", "scipy_openblas32"}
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


def package_sources():
    """Each file's source, by its path within the package."""
    return {file.relative_to(ROOT / "motion_graphs"): file.read_text("utf-8") for file in SOURCES}


def module_imports(sources):
    """Yields (importer, imported) within the package, as tuples such as ("core", "__init__")."""
    modules = {Path(path).with_suffix("").parts for path in sources}
    for path, source in sources.items():
        own = Path(path).with_suffix("").parts
        for name, relative in imports(source, ".".join(("motion_graphs", *own[:-1]))):
            parts = tuple(name.split(".")[1:])
            # The last part is a module, a folder, or a name within one of those.
            meanings = (parts, (*parts, "__init__"), parts[:-1], (*parts[:-1], "__init__"))
            if relative:
                yield own, next(module for module in meanings if module in modules)


def cycles(sources):
    """A cycle for each folder whose files and subfolders import each other."""
    folders = defaultdict(lambda: defaultdict(set))
    for importer, imported in module_imports(sources):
        for depth, (a, b) in enumerate(zip(importer, imported, strict=False)):
            if a != b:
                folders["/".join(importer[:depth])][a].add(b)
                break
    found = {}
    for folder, graph in folders.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found[folder] = " imports ".join(reversed(error.args[1]))
    return found


def upward_imports(sources):
    """Those under blender/ that reach a later layer, or anything outside it but the core."""
    layers = ["data", "scene", "bake", "features"]
    return [
        (importer, imported)
        for importer, imported in module_imports(sources)
        if importer[0] == "blender" and importer[1] in layers and imported[0] != "core"
        if imported[0] != "blender" or imported[1] not in layers[: layers.index(importer[1]) + 1]
    ]


def repeated_names(sources):
    places = defaultdict(list)
    for path, source in sources.items():
        classes = [n.name for n in ast.walk(ast.parse(source)) if isinstance(n, ast.ClassDef)]
        for name in (Path(path).name, *classes):
            places[name].append(str(path))
    places.pop("__init__.py", None)
    return {name: paths for name, paths in places.items() if len(paths) > 1}


@pytest.mark.parametrize("check", [cycles, upward_imports, repeated_names])
def test_the_package_has_no(check):
    assert not check(package_sources())


@pytest.mark.parametrize(
    ("sources", "folder"),
    [
        ({"a.py": "from . import b", "b.py": "from .a import x"}, ""),
        ({"a.py": "from . import b", "b.py": "def late():\n    from . import a"}, ""),
        ({"a.py": "from . import b", "b.py": "from . import c", "c.py": "from . import a"}, ""),
        ({"__init__.py": "from . import a", "a.py": "from . import name"}, ""),
        (
            {
                "deep/a/one.py": "from ..b import two",
                "deep/a/three.py": "",
                "deep/b/two.py": "",
                "deep/b/four.py": "from ..a.three import x",
            },
            "deep",
        ),
    ],
)
def test_a_cycle_is_noticed_until_one_import_goes(sources, folder):
    assert list(cycles(sources)) == [folder]
    assert not cycles(sources | {next(iter(sources)): ""})


@pytest.mark.parametrize("source", ["from ..bake import shots", "from ... import api"])
def test_an_upward_import_is_noticed(source):
    others = {"api.py": "", "blender/bake/shots.py": "from ..scene import rig"}
    assert upward_imports(others | {"blender/scene/rig.py": source})
    assert not upward_imports(others | {"blender/scene/rig.py": ""})


def test_a_repeated_name_is_noticed():
    assert list(repeated_names({"a/x.py": "", "b/x.py": ""})) == ["x.py"]
    assert list(repeated_names({"a.py": "class X: ...", "b.py": "def f():\n class X: ..."})) == [
        "X"
    ]
    assert not repeated_names({"a/__init__.py": "class X: ...", "b/__init__.py": "class Y: ..."})


def test_importing_the_package_does_not_start_blender():
    code = "import motion_graphs, sys, os; os._exit('bpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
