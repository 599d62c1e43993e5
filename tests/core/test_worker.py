"""Work that is spread over processes comes back whole, and leaves nothing behind."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import closing

import pytest

from motion_graphs.core.base.errors import FileError
from motion_graphs.core.base.packing import pack, unpack
from motion_graphs.core.base.pool import Pool
from motion_graphs.core.formats.files import read_all
from motion_graphs.core.jobs.worker import Imported, ImportJob, Worker, watched_by
from tests.conftest import ROOT
from tests.core.process_helpers import ABANDON_A_BUILD, assert_nothing_is_left


@pytest.mark.parametrize("killed", [False, True])
def test_helpers_read_what_one_process_does_even_if_they_die(shared, tmp_path, killed):
    paths = [shared / "mocap" / "bandai", tmp_path / "missing.bvh"]
    with closing(Pool(tmp_path, helpers=1)) as pool:
        if killed:
            pool.helpers[0].kill()
        together = read_all(paths, 120, pool)
        assert killed or pool.helpers[0].poll() is None
    assert pack(together) == pack(read_all(paths, 120))
    assert "missing.bvh" in together.notices[-1].text


def test_a_helper_ends_when_its_leader_is_gone(tmp_path):
    helper = Pool(tmp_path, helpers=1).helpers[0]
    helper.stdin.close()
    assert helper.wait(60) == 0
    helper.stdout.close()


def test_an_import_tells_its_progress_and_clears_up(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    job, seen = ImportJob((str(shared / "mocap" / "bandai"),), 120, None, 0, "AUTO"), []
    with closing(Worker(job)) as worker, watched_by(lambda share, _: seen.append(share)):
        imported = unpack(Imported, worker.result())
    assert imported.results[0].new_clips > 10
    assert seen == sorted(seen) and len(set(seen)) > 2
    assert not list(tmp_path.iterdir())


def test_a_refusal_keeps_its_kind_and_its_words(tmp_path):
    job = ImportJob((str(tmp_path / "été.bvh"),), 120, None, 0, "AUTO")
    with closing(Worker(job)) as worker, pytest.raises(FileError, match=r"été\.bvh: there is no"):
        worker.result()


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_worker_whose_parent_dies_ends_and_clears_up(tmp_path):
    command = [sys.executable, "-c", ABANDON_A_BUILD, tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.split() == ["running", "True"], result.stderr
    assert_nothing_is_left(tmp_path)


def test_a_worker_finds_the_packages_that_its_parent_does(tmp_path):
    """In a Python that has no numpy but by PYTHONPATH."""
    venv.create(tmp_path / "bare", symlinks=os.name != "nt")
    python = shutil.which(
        "python", path=tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin")
    )
    script = (
        "from motion_graphs.core.jobs.worker import ImportJob, Worker;"
        "Worker(ImportJob(('none.bvh',), 120, None, 0, 'AUTO')).result()"
    )
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)}
    result = subprocess.run(
        [python, "-c", script], cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )
    assert "none.bvh: there is no such file" in result.stderr


def test_a_worker_ignores_settings_that_are_meant_for_another_python(tmp_path, monkeypatch):
    """As Blender does."""
    (tmp_path / "numpy.py").write_text("raise ImportError('built for another Python')")
    for name in ("PYTHONPATH", "PYTHONHOME"):
        monkeypatch.setenv(name, str(tmp_path))
    job = ImportJob((str(tmp_path / "none.bvh"),), 120, None, 0, "AUTO")
    with closing(Worker(job)) as worker, pytest.raises(FileError, match="there is no such file"):
        worker.result()
