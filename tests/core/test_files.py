import pytest

from motion_graphs.core.base.errors import FileError
from motion_graphs.core.formats.files import read_captures
from tests.core.capture_helpers import small


def test_a_folder_gives_its_good_files_in_natural_order_and_lists_the_bad(tmp_path):
    (tmp_path / "walks").mkdir()
    for name in "run10.bvh", "Run2.BVH", "walks/a.bvh":
        (tmp_path / name).write_text(small())
    for name in "walks/bad.bvh", "._run10.bvh", "notes.txt":
        (tmp_path / name).write_text("hello")
    reading = read_captures(tmp_path)
    assert [capture.name for capture in reading.captures] == ["Run2", "run10", "a"]
    (warning,) = (notice.text for notice in reading.notices)
    assert warning.startswith("Skipped walks/bad.bvh, line 1:")


@pytest.mark.parametrize(
    ("files", "chosen", "message"),
    [
        ([], "", "no BVH, AMC, FBX or glTF file"),
        ([], "gone.bvh", "no such file"),
        (["a.txt"], "a.txt", "not a BVH, AMC, FBX or glTF file"),
        (["a.asf"], "a.asf", "only a skeleton"),
        (["a.amc"], "a.amc", "its skeleton is missing"),
        ([f"{n}.bvh" for n in range(5)], "", "no file could be read.*0.bvh, line 1.*And 2 more"),
    ],
)
def test_nothing_to_read_is_an_error(tmp_path, files, chosen, message):
    for name in files:
        (tmp_path / name).write_text("hello")
    with pytest.raises(FileError, match=message):
        read_captures(tmp_path / chosen)


def test_too_much_for_one_import_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr("motion_graphs.core.formats.files.MAX_IMPORT_BYTES", 2 << 20)
    for name in "abc":
        (tmp_path / f"{name}.bvh").write_bytes(bytes(1 << 20))
    with pytest.raises(FileError, match="3 MB, where the limit for one import is 2 MB"):
        read_captures(tmp_path)
