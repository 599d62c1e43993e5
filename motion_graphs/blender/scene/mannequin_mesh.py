"""A wooden mannequin on a library's armature, so that its motion shows in a render."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...core.library.library_model import Library
from ...core.library.mannequin import mannequin_mesh
from .binding import bind

_WOOD, _DARK_WOOD = (0.72, 0.45, 0.2, 1.0), (0.27, 0.125, 0.05, 1.0)  # linear RGBA
_ROUGHNESS = 0.45  # waxed


def plain_material(name: str, colour: tuple[float, ...], roughness: float = _ROUGHNESS) -> Material:
    """One that looks the same in the viewport, Workbench, EEVEE and Cycles."""
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = colour, roughness
    if material.node_tree is None:
        material.use_nodes = True
    # By type, as Blender may translate a node's name.
    surface = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Base Color"].default_value = colour
    surface.inputs["Alpha"].default_value = colour[3]
    surface.inputs["Roughness"].default_value = roughness
    return material


def add_mannequin(armature: Object, library: Library) -> Object:
    """A child of the armature, in its collections. The selection is left as it is."""
    binding, shape = bind(armature, library.skeleton), mannequin_mesh(library)
    mesh: Any = bpy.data.meshes.new("Mannequin")
    mesh.from_pydata(binding.from_library(shape.vertices).tolist(), [], shape.faces)
    mesh.shade_smooth()
    for name, colour in ("Mannequin wood", _WOOD), ("Mannequin joints", _DARK_WOOD):
        mesh.materials.append(bpy.data.materials.get(name) or plain_material(name, colour))
    mesh.polygons.foreach_set("material_index", shape.on_ball.astype(np.int32))

    mannequin: Any = bpy.data.objects.new("Mannequin", mesh)
    mannequin.parent = armature
    for bone, weights in zip(binding.bones, shape.weights.T, strict=True):
        if weights.any():
            group = mannequin.vertex_groups.new(name=bone.name)
            for weight in np.unique(weights[weights > 0]):
                group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    mannequin.modifiers.new("Armature", "ARMATURE").object = armature
    for collection in armature.users_collection:
        collection.objects.link(mannequin)
    return mannequin
