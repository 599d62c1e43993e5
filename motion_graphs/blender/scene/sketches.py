"""The strokes of Grease Pencil objects, hair curves and annotations, as points in the world."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ..data.storage import column
from . import scenes


def annotation_strokes(annotation: Any) -> list[Floats]:
    return [
        _points(stroke.points)
        for layer in annotation.layers
        if not layer.annotation_hide and not layer.is_ruler
        for stroke in _shown_strokes(layer)
        if getattr(stroke, "display_mode", "3DSPACE") == "3DSPACE"
    ]


def old_pencil_strokes(pencil: Any) -> list[Floats]:
    """Of a Grease Pencil object in Blender 4.2."""
    strokes = []
    for layer in pencil.data.layers:
        matrix = np.array(pencil.matrix_world @ layer.matrix_layer)
        for stroke in () if layer.hide else _shown_strokes(layer):
            points = transformed(_points(stroke.points), matrix)
            strokes.append(np.r_[points, points[:1]] if stroke.use_cyclic else points)
    return strokes


def evaluated_strokes(sketch: Object) -> list[Floats]:
    """Of hair curves or newer Grease Pencil, whose splines only geometry nodes can evaluate."""
    tree: Any = bpy.data.node_groups.new("Strokes", "GeometryNodeTree")
    mesh = bpy.data.meshes.new("Strokes")
    reader: Any = bpy.data.objects.new("Strokes", mesh)
    try:
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        source = tree.nodes.new("GeometryNodeObjectInfo")
        source.transform_space, source.inputs["Object"].default_value = "RELATIVE", sketch
        steps = ["GeometryNodeRealizeInstances", "GeometryNodeCurveToMesh", "NodeGroupOutput"]
        if sketch.type == "GREASEPENCIL":
            steps.insert(0, "GeometryNodeGreasePencilToCurves")
        output = source.outputs["Geometry"]
        for layer in getattr(sketch.data, "layers", ()):
            output = _without(tree, output, layer) if _is_hidden(layer) else output
        for node in map(tree.nodes.new, steps):
            tree.links.new(output, node.inputs[0])
            output = node.outputs[0] if node.outputs else None
        reader.modifiers.new("Strokes", "NODES").node_group = tree
        return chains(reader)
    finally:
        bpy.data.batch_remove([reader, mesh, tree])


def _is_hidden(layer: Any) -> bool:
    return layer is not None and (layer.hide or _is_hidden(getattr(layer, "parent_group", None)))


def _without(tree: Any, geometry: Any, layer: Any) -> Any:
    """Blender 4.3 passes hidden layers on."""
    chosen = tree.nodes.new("GeometryNodeInputNamedLayerSelection")
    chosen.inputs["Name"].default_value = layer.name
    delete = tree.nodes.new("GeometryNodeDeleteGeometry")
    delete.domain = "LAYER"
    tree.links.new(geometry, delete.inputs["Geometry"])
    tree.links.new(chosen.outputs[0], delete.inputs["Selection"])
    return delete.outputs[0]


def chains(temporary: Any) -> list[Floats]:
    """The runs of edges of an object that is in no scene yet. A closed one repeats its first."""
    scenes.current().collection.objects.link(temporary)
    return edge_runs(temporary.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh())


def edge_runs(mesh: Any) -> list[Floats]:
    if mesh is None or not mesh.edges:
        return []
    points = _points(mesh.vertices)
    edges = column(mesh.edges, "vertices", np.int32, 2)
    runs = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[np.r_[run[0, 0], run[:, 1]]] for run in runs]


def transformed(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _shown_strokes(layer: Any) -> Any:
    """The strokes of the drawing at the current frame, or of the first drawing if none is yet."""
    frames = sorted(layer.frames, key=lambda frame: frame.frame_number)
    held = [frame for frame in frames if frame.frame_number <= scenes.current().frame_current]
    return (held or frames[:1])[-1].strokes if frames else ()


def _points(items: Any) -> Floats:
    return column(items, "co", np.float32, 3).astype(float)
