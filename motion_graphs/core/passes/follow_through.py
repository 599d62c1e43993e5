"""An animal's neck, ears and tail take longer over a transition than its legs do.

They go their own ways, so two strides that match may have them far apart.
"""

import numpy as np

from ..base import quat
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, to_local, to_world
from ..library.sampling import facing, free_parents, upper_body
from .context import TakeContext
from .motion import Motion

BLUR, MARGIN = 0.11, 0.15  # seconds; and before and after a blend


def follow_through(motion: Motion, context: TakeContext) -> Motion:
    walk, fps = context.walk, motion.fps
    if not (motion.rig.body.four_legged and context.request.polish and len(walk.cuts)):
        return motion
    begun = np.searchsorted(walk.cuts - walk.joins.half, context.ticks)
    blending = begun > np.searchsorted(walk.cuts + walk.joins.half, context.ticks)
    share = smooth(1.0 * peak(blending, MARGIN * fps), MARGIN * fps / 2)
    # In the world, as a head is held steady over a bounding back; but turning with the body.
    loose, parents = upper_body(motion.rig), free_parents(motion.rig)
    heading = smooth(np.unwrap(np.angle(facing(motion.rig.body, motion.heads))), BLUR * fps, True)
    yaw, rotations = quat.about_axis(2, heading)[:, None], motion.rotations.copy()
    own = quat.unflip(quat.multiply(quat.inverse(yaw), rotations[:, loose]))
    eased = quat.mix(own, quat.normalize(smooth(own, BLUR * fps, True)), share[:, None])
    rotations[:, loose] = quat.multiply(yaw, eased)
    turned = to_local(parents, WorldPoses(rotations, motion.heads))
    local = to_local(parents, motion)
    local.rotations[:] = turned.rotations
    return motion.posed(to_world(parents, local))
