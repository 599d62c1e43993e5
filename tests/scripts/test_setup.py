"""The zip that users install, and checks that cannot pass without testing."""

import subprocess
import sys
import tomllib
import zipfile

import check
import provision
import pytest
from build import build


def test_the_zip_is_laid_out_as_blender_wants(tmp_path):
    wheel = tmp_path / "fast-1-py3-none-win_amd64.whl"
    wheel.touch()
    file = build(tmp_path, [wheel])
    with zipfile.ZipFile(file) as archive:
        names = set(archive.namelist())
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    package = provision.ROOT / "motion_graphs"
    sources = {source.relative_to(package).as_posix() for source in package.rglob("*.py")}
    assert names == sources | {"blender_manifest.toml", "LICENSE", f"wheels/{wheel.name}"}
    assert manifest["wheels"] == [f"./wheels/{wheel.name}"]
    assert "platforms" not in manifest, "it would be refused on any other"
    assert file.name == f"motion_graphs-{manifest['version']}.zip"


@pytest.mark.parametrize(
    ("body", "may_skip", "fault"),
    [
        ("def test_a(): pass", False, ""),
        ("def test_a(): pass\ndef test_b(): pytest.skip()", True, ""),
        ("def test_a(): pass\ndef test_b(): pytest.skip()", False, "1 skipped"),
        ("def test_a(): pytest.skip()", True, "no test ran"),
        ("def test_a(): pass\ndef test_b(): raise ValueError", True, "1 failed"),
        ("def test_a(): pass\ndef test_b(no_such_fixture): pass", True, "1 failed"),
        ("def test_a(): os._exit(0)", True, "no test ran"),
    ],
)
def test_an_exit_status_of_zero_is_not_enough(tmp_path, body, may_skip, fault):
    (tmp_path / "test_it.py").write_text(f"import os, pytest\n{body}\n")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--junitxml=out.xml"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    found = check.fault(0, check.count_tests(tmp_path / "out.xml"), may_skip)
    assert found.split(",")[0] == fault


def test_a_worker_that_exits_with_zero_fails_a_parallel_run(tmp_path):
    (tmp_path / "test_one.py").write_text("def test_a(): pass\n")
    (tmp_path / "test_two.py").write_text("import os\ndef test_b(): os._exit(0)\n")
    options = ["--disable-plugin-autoload", "-p", "xdist", "--junitxml=out.xml", *check.IN_PARALLEL]
    subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True)
    assert check.fault(0, check.count_tests(tmp_path / "out.xml"), True).endswith(" failed")


def test_a_python_with_no_bpy_is_passed_over_or_explained(tmp_path):
    too_old = [sys.executable, "-c", "print('3.9')"]
    absent = [str(tmp_path / "python3.11")]
    fitting = [sys.executable, "-c", "print('3.13')"]
    assert provision.find_python([too_old, absent, fitting]) == fitting
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or 3\.13"):
        provision.find_python([too_old, absent])


def test_the_demo_names_a_missing_folder(tmp_path):
    command = [sys.executable, provision.SCRIPTS / "demo.py", tmp_path / "nowhere"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert f"no folder {tmp_path / 'nowhere'}" in result.stderr
