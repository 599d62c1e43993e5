import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_graphs.core.base.errors import FileError
from motion_graphs.core.formats import limits, text
from motion_graphs.core.formats.bvh import read_bvh
from motion_graphs.core.formats.files import read_captures
from tests.core.capture_helpers import NAMES, PLACE, TURN, bvh_text, heads, plain_bvh_heads, small

FIRST_ROW = 24  # its line


def with_row(content, frames, change):
    lines = content.split("\n")
    for frame in frames:
        lines[FIRST_ROW - 1 + frame] = change(lines[FIRST_ROW - 1 + frame])
    return "\n".join(lines)


def first_value(word):
    return lambda row: f"{word} {row.partition(' ')[2]}"


def parse(content):
    return read_bvh(text.Text("walk.bvh", content), "walk")


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "walk.BVH"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return read_captures(path)

    return read


CLEAN = heads(parse(small()).captures[0])


@given(st.integers(0, 2**32), st.integers(1, 12), st.integers(1, 4))
def test_a_written_clip_reads_back_the_same(seed, joints, frames):
    random = np.random.default_rng(seed)
    parents, open_joints = [-1], [0]
    for joint in range(1, joints):
        open_joints = [*open_joints[: random.integers(len(open_joints)) + 1], joint]
        parents.append(open_joints[-2])
    channels = [list(random.permutation(PLACE + TURN)[: random.integers(7)]) for _ in parents]
    channels[0] = list(random.permutation(PLACE + TURN))
    rows = random.uniform(-400, 400, (frames, sum(map(len, channels))))
    names = [f"joint {joint}" for joint in range(joints)]
    content = bvh_text(names, parents, random.uniform(-50, 50, (joints, 3)), channels, rows)

    (capture,) = parse(content).captures
    assert list(capture.skeleton.names) == names
    assert list(capture.skeleton.parents) == parents
    expected = [plain_bvh_heads(content, frame) for frame in range(frames)]
    np.testing.assert_allclose(heads(capture), expected, atol=0.01)


FORMS = {
    "crlf": lambda s: s.replace("\n", "\r\n"),
    "cr": lambda s: s.replace("\n", "\r"),
    "blank lines": lambda s: "\n" + s.replace("\n", "\n \n"),
    "tabs": lambda s: s.replace(" ", "\t"),
    "no final newline": str.rstrip,
    "brace on the same line": lambda s: s.replace("\n{", " {"),
    "brace against the name": lambda s: s.replace("\n{", "{"),
    "blocks on one line": lambda s: s.replace("{\n", "{ ").replace("\n}", " }"),
    "lower-case keywords": lambda s: re.sub(r"[A-Z]{4,}|[XYZ]|Frame", lambda m: m[0].lower(), s),
    "decimal commas": lambda s: s.replace(".", ","),
    "commas between": lambda s: re.sub(r"(\.\d+) ", r"\1,", s),
    "joined numbers": lambda s: re.sub(r"(\d) -", r"\1-", s),
    "exponents": lambda s: re.sub(r"\d+\.\d{4}\b", lambda m: f"{float(m[0]) * 10:.3f}e-1", s),
    "wrapped rows": lambda s: re.sub(r"(?m)^((?:[-.\d]+ ){7})", "\\1\n", s),
    "comments": lambda s: "# by hand\n" + s.replace("MOTION", "// now\nMOTION") + "# end\n",
    "named end site": lambda s: s.replace("End Site", "End Site Ankle_end"),
    "no frame count": lambda s: s.replace("Frames: 40\n", ""),
    "old end mark": lambda s: s + "\x1a\0\0",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert FORMS[form](small()) != small()
    reading = read(FORMS[form](small()))
    (capture,) = reading.captures
    assert (capture.name, capture.skeleton.names, reading.notices) == ("walk", NAMES, ())
    np.testing.assert_allclose(heads(capture), CLEAN, atol=1e-4)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8-sig", ("Таз", "膝", "Ankle")),
        ("utf-16", ("Hüfte", "膝", "Ankle")),
        ("utf-16-le", ("Hüfte", "膝", "Ankle")),
        ("utf-16-be", ("Hüfte", "膝", "Ankle")),
        ("latin-1", ("Hüfte", "épaule", "Fuß")),
        ("shift_jis", ("センター", "左ひざ", "左足首")),
        ("ascii", ("Bip01 L Thigh", "End", "MOTION")),
        ("ascii", ("rig:Root#1", "End Site", "a{b}")),
    ],
)
def test_names_are_kept_whole(read, encoding, names):
    assert read(small(names), encoding).captures[0].skeleton.names == names


@pytest.mark.parametrize("content", ["№5", "x,y\n0,0\n1\u200b,2\n"])
def test_a_short_utf_8_file_is_not_taken_for_another_encoding(tmp_path, content):
    path = tmp_path / "short.txt"
    path.write_text(content, "utf-8")
    assert text.read_text(path, path.name).content == content.replace("\u200b", "")


@pytest.mark.parametrize("count", [3, 41, 1_000_000_000])
def test_a_wrong_frame_count_only_warns(read, count):
    reading = read(small().replace("Frames: 40", f"Frames: {count}"))
    assert len(reading.captures[0].poses) == 40
    assert f"says {count} frames" in reading.notices[0].text


def test_a_cut_last_row_is_left_out(read):
    reading = read(small()[:-30])
    np.testing.assert_allclose(heads(reading.captures[0]), CLEAN[:-1], atol=1e-4)
    assert f"line {FIRST_ROW + 39}: the last frame is cut short" in reading.notices[0].text


@pytest.mark.parametrize("lost", ["nan", "-1.#IND00", "1.#QNAN", "-nan(ind)", "inf", "3.4e38"])
def test_lost_frames_are_left_out_and_the_rest_keep_their_time(read, lost):
    reading = read(with_row(small(), [0, 10, 11], first_value(lost)))
    np.testing.assert_allclose(heads(reading.captures[0]), CLEAN[1:], atol=0.02)
    assert f"line {FIRST_ROW}: left out 3 of 40 frames" in reading.notices[0].text


def test_a_long_gap_parts_the_clip(read):
    before, after = read(with_row(small(), range(12, 28), first_value("nan"))).captures
    assert (before.name, after.name) == ("walk_part1", "walk_part2")
    np.testing.assert_allclose(heads(after), CLEAN[28:], atol=1e-4)


def test_each_root_is_a_capture():
    offsets, rows = [(0, 0, 0), (0, 1, 0)] * 2, [[1, 2, 3, 4, 5, 6]]
    content = bvh_text("AaBb", [-1, 0, -1, 2], offsets, [PLACE, [], PLACE, []], rows)
    first, second = parse(content).captures
    assert (first.name, second.name) == ("walk_A", "walk_B")
    assert heads(second).tolist() == [[[4, 5, 6], [4, 6, 6]]]


def test_position_channels_of_zeros_do_not_fold_the_body():
    content = bvh_text("Aa", [-1, 0], [(0, 5, 0), (0, 1, 0)], [PLACE, PLACE], [[0] * 6])
    assert heads(parse(content).captures[0]).tolist() == [[[0, 0, 0], [0, 1, 0]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", ": the file is empty"),
        (b"\x89PNG\r\n\0\1" + bytes(range(99)), ", line 2: binary data"),
        ("<html>", ', line 1: "<html>" where a BVH file has "HIERARCHY"'),
        (small()[:104], ", line 5: CHANNELS promises 6"),
        (small().split("MOTION")[0], ', line 21: the file ends where a BVH file has "MOTION"'),
        (small().replace("}\nMOTION", "MOTION"), ', line 20: "MOTION" .* closes "Hips"'),
        (small().replace("1.5000 -4.0000", "1.5"), ", line 8: OFFSET needs 3 numbers"),
        (small().replace("0.033333", "0"), ", line 23: a Frame Time of 0 s"),
        (small(frames=0), ", line 23: no frames follow"),
        (with_row(small(), [5], first_value("")), ", line 29: 11 values where .* 12 channels"),
        (with_row(small(), [5], first_value("oops")), ', line 29: "oops" is not a number'),
        (with_row(small(), range(40), first_value("nan")), ", line 24: every frame"),
        ("ROOT a\n{\n" + "JOINT b\n{\n" * 5000, ", line 401: .* deeper than the limit"),
        ("ROOT a\n{\n" + "JOINT b { }\n" * 5000, ", line 2002: more joints than the limit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_fault_names_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(FileError, match="^walk.BVH" + message):
        read(content)


def test_limits_on_size(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 39)
    with pytest.raises(FileError, match="40 frames, where the limit"):
        read(small())
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 100)
    with pytest.raises(FileError, match="MB, where the limit"):
        read(small())


def test_real_files_match_an_independent_reader(shared):
    mocap = shared / "mocap"
    files = [*mocap.glob("dialects/*.bvh"), *mocap.glob("[ab]*/*[Ww]alk_*001.bvh")]
    assert len(files) > 14
    for file in [*files, mocap / "quirks/clean.bvh"]:
        found = heads(read_captures(file).captures[0])
        for frame in 0, len(found) // 2:
            expected = plain_bvh_heads(file.read_text(), frame)
            tenth_of_a_mm = np.ptp(expected, axis=0).max() / 18_000
            np.testing.assert_allclose(
                found[frame], expected, atol=tenth_of_a_mm, err_msg=file.name
            )
