"""What would spoil a take on a character, though it can be baked. Each says how to mend it."""

from typing import Any

from bpy.types import Object

from ...core.base.skeleton import rest_heads
from ...core.library.retarget.sides import swapped_limbs
from . import scenes, space
from .rig_fitting import Fitting

WRONG_UNIT = 20.0  # times the library's size, or its inverse: inches for metres make 39
OFF_THE_FLOOR = 0.01  # library metres


def about_rig(character: Object, fitting: Fitting, placement: space.Similarity) -> list[str]:
    name, warnings = character.name, []
    size = placement.scale * fitting.writer.binding.from_library.scale
    metres = size * scenes.metres_per_unit()
    if not 1 / WRONG_UNIT < metres < WRONG_UNIT:
        warnings.append(
            f'"{name}" is {metres:.3g} times the size of the captured actor, and walks at that'
            f" size: for a person, scale its object by {1 / metres:.3g}, or check the scene's"
            " Unit Scale"
        )
    if fitting.transfer is None:
        return warnings
    shape, parts = fitting.shape, fitting.transfer.target.parts
    if limbs := swapped_limbs(shape.skeleton, parts):
        warnings.append(
            f'The {" and ".join(limbs)} of "{name}" have left and right swapped, which twists'
            " them: correct its Bone Map, or press Find Bones"
        )
    # With its origin on the world's floor, a rig is meant to be put on its feet there.
    lift = shape.body.hip_height - rest_heads(shape.skeleton)[shape.body.hips, 2]
    if min(abs(lift), abs(placement.shift[2]) / size) > OFF_THE_FLOOR:
        warnings.append(
            f'"{name}" walks at the height of its origin, {abs(lift) * metres:.2f} m'
            f" {'above' if lift > 0 else 'below'} its feet at rest: put its origin on the floor"
        )
    return warnings


def about_playing(character: Any) -> list[str]:
    warnings, animation = [], character.animation_data
    for track in animation.nla_tracks if animation and animation.use_nla else ():
        if track.is_solo:
            warnings.append(
                f'The NLA track "{track.name}" of "{character.name}" is solo, which hides the'
                " take: unstar it"
            )
    if held := [c.name for c in character.constraints if c.enabled and c.influence > 0]:
        warnings.append(
            f'The object "{character.name}" has a constraint ({", ".join(held)}): mute it if it'
            " moves the object, or the feet slide"
        )
    return warnings
