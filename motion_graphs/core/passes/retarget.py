"""The pass that puts the library's motion on the character's skeleton."""

from dataclasses import replace

from .context import TakeContext
from .motion import Motion


def retarget(motion: Motion, context: TakeContext) -> Motion:
    if context.character is None:
        return motion
    target = context.character.target
    moved = motion.posed(context.character.forth(motion))
    return replace(moved, rig=target.library, floor=target.floor)
