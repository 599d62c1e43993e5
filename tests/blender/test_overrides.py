"""What the add-on puts on a linked character's override lasts, whatever its own file holds."""

import bpy
import numpy as np
import pytest

from motion_graphs import api
from tests.blender.character_helpers import add_character, points
from tests.blender.helpers import add_object


def own_properties(owner):
    ours = isinstance(owner, bpy.types.PropertyGroup)
    added = (prop for prop in owner.bl_rna.properties if prop.is_runtime)
    return [
        p for p in added if p.identifier != "name" and (ours or "motion_graphs" in p.identifier)
    ]


def change_all(owner):
    """Takes every property off its default, in whatever groups the add-on has."""
    for prop in own_properties(owner):
        name, value = prop.identifier, getattr(owner, prop.identifier)
        if prop.type == "COLLECTION":
            change_all(value.add())
        elif isinstance(value, bpy.types.PropertyGroup):
            change_all(value)
        elif prop.type == "POINTER":
            kind = prop.fixed_type.identifier.lower()
            blocks = getattr(bpy.data, f"{kind}s")
            setattr(owner, name, bpy.data.objects["Door"] if kind == "object" else blocks.new("A"))
        elif prop.type == "ENUM":
            setattr(owner, name, prop.enum_items[-1].identifier)
        elif getattr(prop, "is_array", False):
            value[0] = 1
        else:
            setattr(owner, name, {"STRING": "x", "BOOLEAN": not value}.get(prop.type, 1))


def values(owner):
    def plain(prop, value):
        if prop.type == "COLLECTION":
            return [values(item) for item in value]
        if isinstance(value, bpy.types.PropertyGroup):
            return values(value)
        return value[:] if getattr(prop, "is_array", False) else getattr(value, "name", value)

    return {p.identifier: plain(p, getattr(owner, p.identifier)) for p in own_properties(owner)}


def hero():
    return bpy.data.objects["Hero", None]


def reopen(file):
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    bpy.ops.wm.open_mainfile(filepath=str(file))


def link_hero(folder):
    """From a file that the add-on has stored nothing in."""
    character = add_character()
    for prop in own_properties(character):
        character.property_unset(prop.identifier)
    bpy.data.libraries.write(str(folder / "hero.blend"), {character})
    bpy.data.batch_remove([character, character.data])
    with bpy.data.libraries.load(str(folder / "hero.blend"), link=True) as (_, wanted):
        wanted.objects = ["Hero"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0].override_create(remap_local_usages=True)


@pytest.mark.parametrize("event", ["reopen", "reload", "undo"])
def test_every_property_of_an_override_lasts(empty, tmp_path, event):
    add_object("Door")
    fresh = values(link_hero(tmp_path))
    change_all(hero())
    before = values(hero())
    assert all(before[group] != fresh[group] for group in before)
    bpy.ops.ed.undo_push()
    if event == "reload":
        bpy.context.view_layer.update()
        bpy.data.libraries[0].reload()
    elif event == "undo":
        add_object("Other")
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
    for _ in range(2):
        assert values(hero()) == before
        reopen(tmp_path / "shot.blend")
    hero().motion_graphs_character.neck = "changed"
    hero().motion_graphs_route.waypoints.clear()
    before = values(hero())
    reopen(tmp_path / "shot.blend")
    assert values(hero()) == before


def test_an_override_walks_its_route_after_a_reopening(armature, tmp_path):
    name = armature.name
    api.set_character(armature, link_hero(tmp_path))
    api.set_output(armature, travel="ROOT")
    api.add_waypoint(armature, add_object("Door", location=(0, -3, 0)), seconds=3)
    reopen(tmp_path / "shot.blend")
    assert api.follow_route(bpy.data.objects[name]).frames == 91
    np.testing.assert_allclose(points(hero(), ["root"])[-1, 0], (0, -3, 0), atol=0.08)
