"""Shot files and files of points, as people write and save them."""

import pytest

from motion_graphs.core.base.errors import FileError
from motion_graphs.core.formats.path_points import read_points
from motion_graphs.core.formats.shot_file import read_shots
from motion_graphs.core.formats.shot_orders import MarkSpec, TakeSpec

POINTS = ((0.0, 0.0), (1.5, -2.0), (4.0, 3.25))
SHOTS = """version = 1
[defaults]
speed = 1
tags = "walk"
[[take]]
name = "entrée"
path = "way.csv"
seconds = 4
[[take]]
target = [4, -2]
start-still = true
[[take]]
name = "round"
[[take.route]]
target = "Door"
wait = 2
sit = true
"""


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", "0,0\n1.5,-2\n4,3.25"),
        ("p.csv", "x,y,z\r\n0,0,9\r\n\r\n1.5,-2,9\r\n4,3.25,9\r\n,,\r\n"),
        ("p.csv", "\ufeffThe way in\n\nname;Y;X\na;0;0\nb;\u22122;1,5\nc;3,25;4\n"),
        ("p.csv", "0;0\n1,5;-2\n4;3,25\n"),
        ("p.csv", '"x","y"\n"0","0"\n"1,5","-2"\n"4","3,25"\n'),
        ("p.csv", ",x (cm),y (cm)\n0,0,0\n1,150,-200\n2,400,325\n"),
        ("p.csv", "The way in\n\n0,0\n1.5,-2\n4,3.25"),
        ("p.csv", "0, 0\n1.5, -2\n4, 3.25\n"),
        ("p.TXT", "# a comment\n0 0\n1.5  -2\n4 3.25e0\n"),
        ("p.csv", 'x,y\n0,0\n"1,500",-2\n4,"3,25"\n'),
        ("p.csv", "0;0\n1,500;-2\n4;3,250\n"),
        ("p.csv", "0,0\n1.500,-2\n4,3.250\n"),
        ("p.csv", "0,0,0\n1.5,-2,1\n4,3.25,2\n"),
        ("p.json", '{"units": "cm", "points": [[0, 0], [150, -200], [400, 325]]}'),
        ("p.json", "[[0, 0], [1.5, -2, 7], [4, 3.25]]"),
        ("p.json", '{"points": [{"X": 0, "Y": 0}, {"x": 1.5, "y": -2}, {"y": 3.25, "x": 4}]}'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_points_read_alike(tmp_path, name, text, encoding):
    assert read_points(saved(tmp_path, name, text, encoding)) == POINTS


def test_a_unit_may_have_spaces_round_it(tmp_path):
    text = '{"units": " cm ", "points": [[0, 0], [100, 200]]}'
    assert read_points(saved(tmp_path, "p.json", text, "utf-8")) == ((0, 0), (1, 2))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.csv", "x,y\n0,0\n1,oops\n", 'line 3: "oops" is not a number'),
        ("p.csv", "x,y\n0,0\n1,5,2,5\n", "line 3: 4 values"),
        ("p.csv", "x,y\n0,0\nnan,1\n", "line 3"),
        ("p.csv", "x,y,x\n0,0,1\n", "one x and one y"),
        ("p.csv", "east,north\n0,0\n1,1\n", "head two columns x and y"),
        ("p.csv", "#DIV/0!,0\n1,1\n2,2\n", "line 1"),
        ("p.csv", 'x,y\n0.5,0\n"1,234",1\n', 'line 3: "1,234" could be 1234 or 1.234'),
        ("p.csv", 'x,y\n0.5,0\n"1,5",1\n', "line 3: .* both . and ,"),
        ("p.csv", 'x (mm),y (mm)\n0,0\n"2,500",900\n', 'line 3: "2,500" could be 2500 or 2.5'),
        ("p.csv", "x (mm);y (mm)\n0;0\n2.500;900\n", 'line 3: "2.500" could be'),
        ("p.json", '[[0, 0], ["2,500", 1]]', 'point 2: "2,500" could be'),
        ("p.csv", "x;y\n0;0\n1.250,5;4\n", "line 3: .* no mark between thousands"),
        pytest.param("p.csv", "0,0\n" * 5_000_000, "19 MB, where the limit is 16", id="large"),
        ("p.csv", "1,0,0\n2,3,0\n3,5,2\n", "X or the rows' numbers"),
        ("p.csv", "x,y,z\n0,0.9,0\n3,0.91,0\n5,0.9,2\n", "as if Y were up"),
        ("p.json", '[{"x": 0, "y": 0, "z": 0}, {"x": 1, "y": 0, "z": 4}]', "as if Y were up"),
        ("p.json", '{"units": "feet", "points": [[0, 0], [1, 1]]}', 'units are "feet"'),
        ("p.csv", "1,1\n1,1\n", "two different points"),
        ("p.json", "[[0, 0], [1, NaN]]", "point 2"),
        ("p.json", "[[0, 0], [true, 1]]", "point 2"),
        ("p.json", "[[0, 0],\n[1, 1],]", "line 2: not JSON"),
    ],
)
def test_bad_points_name_their_fault(tmp_path, name, text, cause):
    with pytest.raises(FileError, match=cause):
        read_points(saved(tmp_path, name, text))


def test_a_shot_file_gives_its_takes(tmp_path):
    defaults = {"speed": 1.0, "tags": "walk"}
    assert read_shots(saved(tmp_path, "s.toml", SHOTS.replace("\n", "\r\n"), "utf-8-sig")) == (
        TakeSpec("entrée", tmp_path / "way.csv", options={"tags": "walk", "seconds": 4.0}),
        TakeSpec("take2", target=MarkSpec((4.0, -2.0)), options=defaults | {"start_still": True}),
        TakeSpec("round", route=(MarkSpec("Door", {"wait": 2.0, "sit": True}),), options=defaults),
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "", "begin the file with the line: version = 1"),
        ("version = 1", "version = 2\nfuture = 1", "newer Motion Graphs"),
        ("seconds = 4", "second = 4", 'take 1: unknown key "second"; did you mean seconds'),
        ("seconds = 4", 'seconds = "4"', "seconds must be a number"),
        ("seconds = 4", "seconds = inf", "seconds must be a number"),
        ('target = "Door"', "target = [1, 2]", "a seat has a height and a facing"),
        ("seconds = 4", "seed = 1.5", "seed must be a whole number"),
        ("seconds = 4", "wander = true", "exactly one of"),
        ("seconds = 4", "seconds = ", "line 8"),
        ('"round"', '"ENTRÉE"', "also named"),
        ("[4, -2]", "[4]", "take 2, target"),
        ('target = "Door"', "", "waypoint 1: give its target"),
        ("version = 1", 'version = "1"', "with no quotes"),
        ("seconds = 4", "extend = true", "take 1: each take of a shot file stands alone"),
    ],
)
def test_a_bad_shot_file_names_its_fault(tmp_path, old, new, cause):
    with pytest.raises(FileError, match=cause):
        read_shots(saved(tmp_path, "s.toml", SHOTS.replace(old, new)))
