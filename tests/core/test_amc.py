import re

import numpy as np
import pytest

from motion_graphs.core.base.errors import FileError, LibraryError
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.library.assemble import assemble
from tests.core.capture_helpers import heads, plain_amc_heads, small

ASF = """:version 1.10
:units
  length 0.5
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name femur
    direction 0.6 -0.8 0
    length 7
    axis 10.0 25.0 40.0 XYZ
    dof rx ry rz
    limits (-160 20)
  end
  begin
    name tibia
    direction 0 -1 0
    length 8
    axis 0 0 20.0 XYZ
    dof rx
  end
  begin
    name foot
    direction 0 0 1
    length 2
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root femur
    femur tibia
    tibia foot
  end
"""
AMC = ":FULLY-SPECIFIED\n:DEGREES\n" + "".join(
    f"{n}\nroot {n} 17 -3 5.0 {n}0.0 -8.0\nfemur -20.0 {n}.5 30.0\ntibia {n}5.0\n"
    for n in (1, 2, 3)
)
EXPECTED = [list(plain_amc_heads(ASF, AMC, frame).values()) for frame in range(3)]


def in_radians(content):
    return re.sub(r"\d+\.[05]\b", lambda m: f"{np.radians(float(m[0])):.7f}", content)


@pytest.fixture
def read(tmp_path):
    def read(amc=AMC, asf=ASF, **options):
        (tmp_path / "anna.asf").write_text(asf)
        (tmp_path / "anna_walk.amc").write_text(amc)
        return read_captures(tmp_path / "anna_walk.amc", **options)

    return read


@pytest.mark.parametrize(
    ("amc", "asf"),
    [
        (AMC, ASF),
        (AMC.replace("\n", "\r\n\r\n").replace(" ", "\t"), ASF.replace("\n", "\r")),
        (AMC.replace(".", ","), ASF.replace(".", ",")),
        (AMC.upper().replace("\n2\n", "\n# a note\n2\n"), ASF),
        (re.sub(r"(femur.*\n)(tibia 25.*\n)", r"\2\1", AMC), ASF),
        (AMC, re.sub(r"(direction|position) (.*)", r"\1(\2)", ASF).replace(" r", ", r")),
        (
            re.sub(r"(?<=\d) ", ",", AMC).replace("femur", "femur,"),
            re.sub(r"(?<=\d) ", ",", ASF).replace("root femur", "root (femur)"),
        ),
        (in_radians(AMC).replace("DEGREES", "RADIANS"), ASF),
        (
            in_radians(AMC).replace(":DEGREES\n", ""),
            re.sub("axis.*", lambda m: in_radians(m[0]), ASF).replace("deg", "rad"),
        ),
    ],
    ids=[
        "clean",
        "blanks",
        "commas",
        "capitals",
        "reordered",
        "brackets",
        "lists",
        "radians",
        "radians in the asf",
    ],
)
def test_joints_are_where_the_files_put_them(read, amc, asf):
    reading = read(amc, asf)
    assert reading.notices == ()
    np.testing.assert_allclose(heads(reading.captures[0]), EXPECTED, atol=1e-4)


def test_rate_and_unit(read):
    capture = read().captures[0]
    assert (capture.fps, capture.metres_per_unit) == (120, 0.0508)
    assert read(amc_fps=60).captures[0].fps == 60
    with pytest.raises(FileError, match="frame rate"):
        read(amc_fps=0)


def test_a_rate_that_the_file_states_holds_unless_another_is_asked_for(read):
    stating = ":SAMPLES-PER-SECOND 60\n" + AMC
    assert (read(stating).captures[0].fps, read(stating).notices) == (60, ())
    assert read("#" + stating).captures[0].fps == 120
    overruled = read(stating, amc_fps=100)
    assert overruled.captures[0].fps == 100
    assert "the file says 60" in overruled.notices[0].text
    with pytest.raises(FileError, match="line 1: the frame rate must be 1 to"):
        read(stating.replace("60", "0"))


def test_the_roots_presets_turn_and_shift_the_whole_motion(read):
    asf = ASF.replace("position 0 0 0", "position 1 2 3").replace("  axis XYZ", "  axis YXZ")
    capture = read(asf=asf.replace("orientation 0 0 0", "orientation 90 90 0")).captures[0]
    x, y, z = np.moveaxis(EXPECTED, -1, 0)
    np.testing.assert_allclose(heads(capture), np.stack([z + 1, x + 2, y + 3], -1), atol=1e-4)


def test_channels_apply_in_the_order_of_dof(read):
    asf = ASF.replace("10.0 25.0 40.0", "0 0 0").replace("0.6 -0.8 0", "0 -1 0")
    amc = "1\nfemur 90 90\n"
    for dof, knee in ("rx ry", [-7, 0, 0]), ("ry rx", [0, 0, -7]):
        capture = read(amc, asf.replace("rx ry rz", dof)).captures[0]
        np.testing.assert_allclose(heads(capture)[0, 2], knee, atol=1e-5)


def test_a_bone_that_a_frame_omits_stays_as_it_was(read):
    rotations = read(AMC.replace("tibia 25.0\n", "")).captures[0].poses.rotations
    assert (rotations[1, 2] == rotations[0, 2]).all()


@pytest.mark.parametrize("cut", [5, 8, 11, 20])
def test_a_cut_last_frame_is_left_out(read, cut):
    reading = read(AMC[:-cut])
    np.testing.assert_allclose(heads(reading.captures[0]), EXPECTED[:2], atol=1e-4)
    assert "line 11: the last frame is cut short" in reading.notices[0].text


@pytest.mark.parametrize(
    ("amc", "asf", "message"),
    [
        (AMC.replace("femur", "thigh"), ASF, 'line 5: anna.asf has no bone named "thigh"'),
        (AMC.replace("25.0", "25 1"), ASF, 'line 10: 2 values where "tibia" has 1 channels'),
        (AMC.replace("25.0", "x"), ASF, 'line 10: "x" is not a number'),
        (AMC.replace("\n2\n", "\n"), ASF, 'line 7: "root" twice in one frame'),
        ("HIERARCHY", ASF, "line 1: .* first frame number"),
        (AMC, ASF.replace("length 7", "length"), "anna.asf, line 14: length needs a number"),
        (AMC, ASF.replace("tibia foot", "tibia femur"), "anna.asf, line 36: .* twice"),
        (AMC, ASF.replace("tibia foot", ""), 'anna.asf, line 26: .* not join "foot"'),
    ],
    ids=lambda value: value[-12:],
)
def test_a_fault_names_the_file_the_line_and_the_cause(read, amc, asf, message):
    with pytest.raises(FileError, match=f"^anna_walk.amc.*{message}"):
        read(amc, asf)


def test_an_amc_finds_its_own_skeleton(tmp_path):
    (tmp_path / "takes").mkdir()
    for stem in "1", "12":
        (tmp_path / f"{stem}.ASF").write_text(ASF.replace("length 7", f"length {stem}"))
    files = {"1_2": "", "takes/12_1": "", "named": "#!OML:ASF C:\\a b\\12.asf\n", "lost": ""}
    for name, comment in files.items():
        (tmp_path / f"{name}.amc").write_text(comment + AMC)
    reading = read_captures(tmp_path)
    femurs = {c.name: round(np.linalg.norm(c.skeleton.offsets[2])) for c in reading.captures}
    assert femurs == {"1_2": 1, "12_1": 12, "named": 12}
    assert "lost.amc: 2 ASF files could be its skeleton" in reading.notices[0].text


def test_real_files_match_an_independent_reader(shared):
    folder = shared / "mocap/cmu16"
    capture = read_captures(folder / "16_17.amc").captures[0]
    for frame in 0, 200:
        texts = (folder / "16.asf").read_text(), (folder / "16_17.amc").read_text()
        by_name = plain_amc_heads(*texts, frame)
        miss = heads(capture)[frame] - [by_name[name] for name in capture.skeleton.names]
        assert np.abs(miss).max() * capture.metres_per_unit < 1e-4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("victim", ["a.bvh", "a.amc", "a.asf"])
def test_a_damaged_file_gives_a_clean_error_or_finite_poses(tmp_path, victim):
    files = {"a.bvh": small(frames=3), "a.amc": AMC, "a.asf": ASF}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    random = np.random.default_rng(0)
    scraps = [b"", b"\n", b" ", b"{", b"}", b"#", b"-", b",", b"\0", b"\xff", b"nan", b"9e99", b"0"]
    refused = 0
    for _ in range(300):
        data = bytearray(files[victim].encode())
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(data) + 1)
            data[at : at + random.choice([0, 1, 5, 40, 999])] = scraps[random.integers(len(scraps))]
        (tmp_path / victim).write_bytes(data)
        try:
            captures = read_captures(tmp_path / victim.replace("asf", "amc")).captures
            assert all(len(c.poses) and np.isfinite(heads(c)).all() for c in captures)
            assemble(captures)
        except FileError:
            refused += 1
        except LibraryError:
            pass
    assert 30 < refused < 300
