"""Work that is spread over processes comes back whole, and leaves nothing behind."""

import tempfile
from contextlib import closing

import pytest

from motion_graphs.core.base.errors import FileError
from motion_graphs.core.base.packing import pack, unpack
from motion_graphs.core.base.pool import Pool
from motion_graphs.core.formats.files import read_all
from motion_graphs.core.jobs.worker import Imported, ImportJob, Worker, watched_by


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
