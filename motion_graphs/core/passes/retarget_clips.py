"""One library's clips, on the skeleton of another."""

from dataclasses import replace

import numpy as np

from ..base.skeleton import WorldPoses, to_local, to_world
from ..library.capture import Capture
from ..library.game_loops import as_captured
from ..library.library_model import Clip
from ..library.retarget.figure import Figure, leg_length
from ..library.soles import resized
from .transfer import Transfer


def retarget_clips(source: Figure, target: Figure, clips: list[Clip]) -> list[Capture]:
    """At the target's size. A loop comes as it was made."""
    scale = leg_length(target.skeleton, target.parts) / leg_length(source.skeleton, source.parts)
    transfer, captures = Transfer(_scaled(source, scale), target, twist=False), []
    for clip in clips:
        world = to_world(source.skeleton.parents, as_captured(source.library, clip))
        world = WorldPoses(world.rotations.astype(float), world.heads.astype(float) * scale)
        # A capture's feet are planted in each take that uses it.
        poses = to_local(target.skeleton.parents, transfer.forth(world))
        captures.append(Capture(clip.name, clip.fps, target.skeleton, poses))
    return captures


def _scaled(figure: Figure, scale: float) -> Figure:
    skeleton, body = figure.skeleton, figure.library.body
    legs = tuple(resized(leg, scale) for leg in body.legs)
    library = replace(
        figure.library,
        skeleton=replace(skeleton, offsets=skeleton.offsets * scale, tips=skeleton.tips * scale),
        body=replace(body, legs=legs, hip_height=body.hip_height * scale),
    )
    return replace(figure, library=library, floor=np.multiply(figure.floor, scale))
