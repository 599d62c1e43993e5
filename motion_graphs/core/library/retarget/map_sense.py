"""Whether a bone map makes a standing figure of the rest pose."""

import numpy as np

from ...base import quat
from ...base.notices import UNMET, Notice
from ...base.skeleton import Skeleton, rest_heads, subtree
from ..survey import lineage
from .animal_figure import on_four_legs
from .body_parts import LEG, SIDES, Parts
from .figure import leg_length, upright

BELOW_THE_FEET = 0.5  # leg lengths: a hem, a sword or a control is less far below the ankles
HANGING = 0.3  # the least downward share of a thigh or a shin: a hind leg zigzags this much
UPRIGHT_BACK = 0.5  # the cosine of the most that the back leans


def map_notices(skeleton: Skeleton, parts: Parts, rig: str) -> tuple[Notice, ...]:
    """Up is taken from the mapped legs, so the rig may lie any way in its own space."""
    heads = quat.rotate(upright(skeleton, parts), rest_heads(skeleton))
    names, leg = skeleton.names, leg_length(skeleton, parts)
    legs = np.array([[parts[f"{side}_{part}"] for part in LEG] for side in SIDES])
    feet = " and ".join(f'"{names[foot]}"' for foot in legs[:, -1])
    start = f'With {feet} as its feet, "{rig}" does not stand at rest'

    others = skeleton.parents >= 0
    others[lineage(skeleton.parents, parts["hips"])] = False
    for foot in legs[:, -1]:
        others &= ~subtree(skeleton.parents, foot)
    depths = np.where(others, heads[legs[:, -1], 2].max() - heads[:, 2], 0)
    if quat.normalize(np.diff(heads[legs], axis=1))[..., 2].max() > -HANGING:
        cause = "its legs do not both reach down"
    elif depths.max() > BELOW_THE_FEET * leg:
        cause = f'they are not its lowest part, as "{names[depths.argmax()]}" is far below them'
    else:
        top = parts.get("head", parts.get("chest"))
        if (
            top is None
            or on_four_legs(skeleton, parts)
            or quat.normalize(heads[top] - heads[parts["hips"]])[2] > UPRIGHT_BACK
        ):
            return ()
        text = f'{start}: its body is not upright, up to "{names[top]}". Check its Bone Map'
        return (Notice("bone_map", text),)
    return (Notice("bone_map", f"{start}: {cause}. Correct its Bone Map", UNMET),)
