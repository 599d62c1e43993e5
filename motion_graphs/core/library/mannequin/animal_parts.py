"""A plain body for an animal. Sizes are in hip heights."""

from itertools import pairwise

import numpy as np

from ...base import quat
from ...base.arrays import Floats
from ...base.skeleton import rest_heads
from ..foot_shape import UP
from ..library_model import Library
from ..retarget.animal_figure import way_out
from ..retarget.body_parts import Parts
from ..sampling import girdles
from ..survey import lineage
from .shapes import LathedPiece, Outline, SkinnedMesh, ball, join, turned

_BACK = np.array([0.0, 1.0, 0.0])
_TRUNK: Outline = ((0, 0.08, 0.08), (0.12, 0.19, 0.17), (0.38, 0.15, 0.15), (0.72, 0.2, 0.25),
                   (0.92, 0.17, 0.22), (1, 0.08, 0.1))  # fmt: skip
_NECK = ((0, 0.13, 0.15), (0.5, 0.1, 0.115), (1, 0.085, 0.095))
_HEAD = ((0, 0.07, 0.07), (0.25, 0.125, 0.125), (0.55, 0.08, 0.08), (1, 0.045, 0.045))
_TAIL = ((0, 0.04, 0.04), (0.4, 0.035, 0.035), (1, 0.012, 0.012))
_PAW = ((0, 0.035, 0.025), (0.6, 0.055, 0.038), (1, 0.04, 0.022))
_LEG = 0.095, 0.05, 0.036, 0.034  # radii at the top, the knee, any hock, and the ankle
_OVERHANG, _HANGS, _HEAD_LENGTH, _TOES = 0.16, 0.07, 0.45, 0.06


def animal_mesh(library: Library, parts: Parts) -> SkinnedMesh:
    body, skeleton, size = library.body, library.skeleton, library.body.hip_height
    heads, pieces = rest_heads(skeleton), []

    def piece(start: Floats, end: Floats, outline: Outline, joints: list[int]) -> None:
        """Each ring goes with the bones beside it."""
        along = quat.normalize(end - start)
        rings = turned(start, end, UP if abs(along[2]) < 0.8 else _BACK, outline, size)
        stations = np.maximum.accumulate(heads[joints] @ along)
        middles = (stations + np.r_[stations[1:], max(stations[-1], end @ along)]) / 2
        weights = np.zeros((len(rings), len(heads)))
        for joint, own in zip(joints, np.eye(len(joints)), strict=True):
            weights[:, joint] = np.interp(rings.mean(axis=1) @ along, middles, own)
        pieces.append(LathedPiece(rings, weights))

    def between(first: int, last: int) -> list[int]:
        return [
            first,
            *(
                j
                for j in lineage(skeleton.parents, last)
                if j not in lineage(skeleton.parents, first)
            ),
        ]

    hind, fore = girdles(body, heads) - _HANGS * size * UP
    chest, beyond = parts.get("chest", body.hips), _OVERHANG * size * _BACK
    piece(hind + beyond, fore - beyond, _TRUNK, between(body.hips, chest))
    if "head" in parts:
        head = parts["head"]
        nose = heads[way_out(skeleton, head)[-1]] - heads[head]
        ahead = (
            quat.normalize(nose * [0, 1, 1] if nose[1] < -_TOES * size else -_BACK)
            * _HEAD_LENGTH
            * size
        )
        piece(fore + beyond / 2, heads[head] + ahead / 5, _NECK, between(chest, head))
        piece(heads[head] - ahead / 8, heads[head] + ahead, _HEAD, [head])
    for joint, following in pairwise(
        tail := way_out(skeleton, parts["tail"]) if "tail" in parts else []
    ):
        shares = (tail.index(joint) + np.arange(2)) / len(tail)
        thick, thin = np.interp(shares, *np.array(_TAIL).T[:2])
        piece(heads[joint], heads[following], ((-0.25, thick, thick), (1.1, thin, thin)), [joint])
    for leg in body.legs:
        joints = leg.long_bones
        radii = [*_LEG[: len(joints) - 1], _LEG[-1]]
        for (joint, following), (thick, thin) in zip(
            pairwise(joints), pairwise(radii), strict=True
        ):
            piece(
                heads[joint],
                heads[following],
                ((0, 0.75 * thick, thick), (1, 0.8 * thin, thin)),
                [joint],
            )
        for joint, radius in zip(joints[1:], radii[1:], strict=True):
            rings = ball(heads[joint], radius * size)
            pieces.append(LathedPiece(rings, np.eye(len(heads))[[joint] * len(rings)], True))
        pad = heads[leg.ankle] + leg.ball
        pad[2] = _PAW[1][2] * size * 0.8
        piece(
            heads[leg.ankle], pad, ((0, _LEG[-1], _LEG[-1]), (1, _LEG[-1], _LEG[-1])), [leg.ankle]
        )
        piece(pad + _TOES * size * _BACK, pad - _TOES * size * _BACK, _PAW, [leg.ankle])
    return join(pieces)
