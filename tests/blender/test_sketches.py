import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import references
from motion_graphs.blender.scene import curves
from tests.blender.helpers import add_object, hips_track, ops, state


def stroke(start, end, count=12):
    return np.linspace(complex(start), complex(end), count)


def fill_old(data, strokes):
    layer = data.layers.new("Layer")
    frame = layer.frames.new(1)
    for line in strokes:
        new = frame.strokes.new()
        if hasattr(new, "display_mode"):
            new.display_mode = "3DSPACE"
        new.points.add(len(line))
        for point, place in zip(new.points, line, strict=True):
            point.co = place.real, place.imag, 0
    return data


def annotation(strokes):
    return fill_old(references.annotations().new("Sketch"), strokes)


def pencil(strokes):
    if bpy.app.version < (4, 3):
        return add_object("Sketch", fill_old(bpy.data.grease_pencils.new("Sketch"), strokes))
    data = getattr(bpy.data, "grease_pencils_v3", bpy.data.grease_pencils).new("Sketch")
    drawing = data.layers.new("Layer").frames.new(1).drawing
    drawing.add_strokes([len(line) for line in strokes])
    return add_object("Sketch", place_points(data, drawing, strokes))


def hair(strokes):
    data = bpy.data.hair_curves.new("Sketch")
    data.add_curves([len(line) for line in strokes])
    return add_object("Sketch", place_points(data, data, strokes))


def place_points(data, geometry, strokes):
    flat = [value for place in np.concatenate(strokes) for value in (place.real, place.imag, 0)]
    geometry.attributes["position"].data.foreach_set("vector", flat)
    return data


# From 4.3 on, only a mouse can draw an annotation: tests/gui/sketch_scenario.py does.
SKETCHES = [pencil, hair, annotation] if bpy.app.version < (4, 3) else [pencil, hair]


@pytest.mark.parametrize("make", SKETCHES)
def test_strokes_are_joined_however_they_were_drawn(empty, make):
    overlapping, backwards, doodle = stroke(-2.6j, -6j), stroke(3 - 6j, 0.2 - 6j), stroke(9, 10)
    sketch = make([stroke(0, -3j), doodle, backwards, overlapping])
    before = state(), len(bpy.data.meshes), len(bpy.data.node_groups)
    line, warnings = curves.ground_line(sketch)
    assert (line[0], line[-1]) == pytest.approx((0, 3 - 6j), abs=1e-5)
    assert np.abs(np.diff(line)).sum() == pytest.approx(9, abs=0.01)
    assert "2 separate lines" in warnings[0]
    assert (state(), len(bpy.data.meshes), len(bpy.data.node_groups)) == before


@pytest.mark.parametrize("make", SKETCHES)
def test_a_sketch_is_walked_by_name(armature, make):
    make([stroke(1, 1 - 4j)])
    ops.follow_path(curve="Sketch")
    assert np.abs(hips_track(armature)[[0, -1]] - [1, 1 - 4j]).max() < 0.03


@pytest.mark.parametrize("make", [pencil, hair])
def test_a_hidden_sketch_counts_where_it_stands(armature, make):
    sketch = make([stroke(0, -2j)])
    sketch.location, sketch.scale, sketch.hide_viewport = (5, 0, 3), (2, 2, 2), True
    api.follow_path(armature, sketch)
    assert np.abs(hips_track(armature)[[0, -1]] - [5, 5 - 4j]).max() < 0.03


def test_a_pencil_layer_may_be_moved_or_hidden(empty):
    sketch = pencil([stroke(0, -2j)])
    layer = sketch.data.layers[0]
    setattr(layer, "translation" if hasattr(layer, "translation") else "location", (3, 0, 0))
    bpy.context.view_layer.update()
    assert curves.ground_line(sketch)[0][0] == pytest.approx(3)
    layer.hide = True
    with pytest.raises(api.RequestError, match="no length"):
        curves.ground_line(sketch)


def test_a_ring_drawn_past_its_start_closes_for_a_loop(empty):
    ring = hair([3 * np.exp(1j * np.linspace(0, 2 * np.pi + 0.2, 60))])
    line = curves.ground_line(ring, closing=True)[0]
    assert line[0] == line[-1]
    assert np.abs(np.diff(line)).sum() == pytest.approx(6 * np.pi, abs=0.05)


def test_tolerance_follows_a_shaky_line_in_spirit(armature):
    along = np.linspace(0, 6, 80)
    shaky = hair([0.12 * np.sin(2 * np.pi * along / 0.75) - 1j * along])
    report = api.follow_path(armature, shaky, 0.3)
    assert report.met
    assert np.abs(hips_track(armature).real).max() < 0.1
    with pytest.raises(api.RequestError, match="tolerance"):
        api.follow_path(armature, shaky, -1)


def test_an_empty_or_deleted_annotation_is_refused(armature):
    blank = references.annotations().new("Blank")
    with pytest.raises(api.RequestError, match=r'"Blank" has no length'):
        api.follow_path(armature, blank)
    references.annotations().remove(blank)
    with pytest.raises(api.RequestError, match="deleted"):
        api.follow_path(armature, blank)
