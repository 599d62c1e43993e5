"""The OpenBLAS that the zip brings, for a numpy that has none."""

import importlib
import itertools
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
import pytest

BUILD = """
import importlib.util, bpy
from bl_ext.user_default.motion_graphs import api
report = api.build_graph(api.load_sample(), mirror=False)
print("result", bool(importlib.util.find_spec("scipy_openblas32")), report.transitions)
"""


@pytest.fixture
def products(package):
    return importlib.import_module(f"{package}.core.base.products")


def layouts(matrix):
    """The same numbers, lying in memory in each way that numpy allows."""
    wide = np.hstack([matrix, matrix])
    return [
        matrix,
        np.asfortranarray(matrix),
        wide[:, : matrix.shape[1]],
        np.repeat(matrix, 2, axis=1)[:, ::2],
        matrix[::-1].copy()[::-1],
    ]


@pytest.mark.parametrize("kind", ["f4", "c8", "f8"])
@pytest.mark.parametrize("sizes", [(7, 5, 9), (1, 4, 1), (3, 1, 2), (0, 3, 2), (2, 0, 2)])
def test_a_product_is_numpys(products, kind, sizes):
    assert products._routines(), "the wheel is in use"
    random = np.random.default_rng(0)
    a, b = (random.normal(size=(*shape, 2)) @ [1, 1j] for shape in (sizes[:2], sizes[1:]))
    a, b = ((own if kind == "c8" else own.real).astype(kind) for own in (a, b))
    for left, right in itertools.product(layouts(a), layouts(b)):
        found = products.product(left, right)
        assert (found.dtype, found.shape) == (a.dtype, sizes[::2])
        np.testing.assert_allclose(found, a @ b, atol=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_worker_has_it_too(package):
    worker = importlib.import_module(f"{package}.core.jobs.worker")
    model = importlib.import_module(f"{package}.core.graph.graph_model")
    library = importlib.import_module(f"{package}.core.library.sample").sample_library()
    running, maps = worker.Worker(worker.Job(library, model.Settings())), ""
    while "libscipy_openblas.so" not in maps and not running.done:
        with suppress(OSError):  # it has just ended
            maps = Path(f"/proc/{running.process.pid}/maps").read_text()
        time.sleep(0.005)
    running.close()
    assert "libscipy_openblas.so" in maps


def test_it_installs_offline_and_works_where_no_wheel_fits(archive, package, tmp_path):
    """The wheels are renamed, so that all are for other platforms."""
    with zipfile.ZipFile(archive) as whole, zipfile.ZipFile(tmp_path / "a.zip", "w") as foreign:
        for name in whole.namelist():
            content = whole.read(name)
            if name.endswith(".toml"):
                content = content.replace(b".whl", b"_other.whl")
            foreign.writestr(name.replace(".whl", "_other.whl"), content)
    settings = {"BLENDER_USER_RESOURCES": str(tmp_path), "BLENDER_USER_EXTENSIONS": str(tmp_path)}
    for words in (
        ("-c", "extension", "install-file", "-r", "user_default", "-e", tmp_path / "a.zip"),
        ("-b", "--python-exit-code", "1", "--python-expr", BUILD),
    ):
        command = [bpy.app.binary_path, "--offline-mode", *words]
        run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    has_wheel, transitions = run.stdout.split("result ")[1].split()[:2]
    api = importlib.import_module(f"{package}.api")
    expected = api.build_graph(api.load_sample(), mirror=False).transitions
    assert (has_wheel, int(transitions)) == ("False", pytest.approx(expected, rel=0.02))
