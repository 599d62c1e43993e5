"""The true D of chosen pairs of frames, from each frame's points. No window is ever stored."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from .distance import Clouds, as_real, best_turn, distance
from .graph_model import Transitions

BATCH = 256  # pairs whose windows fit in the cache together
NEIGHBOURS = np.array([(i, j) for i in (0, -1, 1) for j in (0, -1, 1)])
TIE = 2e-7  # of a window's energy: float32 cannot tell a smaller difference in D
MOST_STEPS = 4  # downhill: a minimum that is further off was shortlisted by itself, if it matters


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs of frames, measured in full."""

    source: Ints
    target: Ints
    rms: Floats  # metres
    turn: Ground
    shift: Ground

    def __getitem__(self, chosen: Ints | Flags) -> "Matches":
        rows = np.arange(len(self.source))[chosen]
        return Matches(*(column.take(rows) for column in vars(self).values()))

    def reversed(self) -> "Matches":
        back = self.turn.conj()
        return Matches(self.target, self.source, self.rms, back, -back * self.shift)

    def mirrored(self, originals: int) -> "Matches":
        source, target = (np.stack([self.source, self.target]) + originals) % (2 * originals)
        return Matches(source, target, self.rms, self.turn.conj(), -self.shift.conj())

    def as_transitions(self, levels: Floats, half: int) -> Transitions:
        """Ordinary transitions, which blend over `half` frames to each side."""
        count = len(self.source)
        return Transitions(
            source=self.source.astype("i4"),
            target=self.target.astype("i4"),
            distance=self.rms.astype("f4"),
            level=levels.astype("f4"),
            turn=self.turn.astype("c8"),
            shift=self.shift.astype("c8"),
            half=np.full(count, half, "i2"),
            rates=np.ones((count, 2), "f4"),
            bridge=np.zeros(count, bool),
        )


@dataclass(frozen=True, eq=False)
class Windows:
    """The points of every frame, scaled so that D is a mean square, in m².

    A frame's points are held about their own centre, so float32 is as good far from the origin.
    The centre's own movement is then one more point, which weighs as much as all the others.
    """

    ground: Ground  # (frames, joints + 1) the last is left free for the centre
    heights: Floats  # (frames, joints)
    centre: Ground  # (frames,)
    place: Ground  # (frames,) of the hips
    fits: Flags  # (frames,) a clean window lies around it
    half: int

    @classmethod
    def of(
        cls, points: Floats, weights: Floats, place: Ground, fits: Flags, half: int
    ) -> "Windows":
        shares = (weights / weights.sum()).astype("f4")
        root = np.sqrt(shares / (2 * half + 1))
        ground = np.zeros((len(points), len(weights) + 1), "c8")
        ground.real[:, :-1], ground.imag[:, :-1] = points[..., 0], points[..., 1]
        centre = ground @ np.r_[shares, 0].astype("c8")
        ground -= centre[:, None]
        ground *= np.r_[root, 0].astype("f4")
        heights = points[..., 2] - points[:: len(points) // 1000 + 1, :, 2].mean(axis=0)
        heights *= root
        return cls(ground, heights, centre, place, fits, half)

    def clouds(self, middles: Ints) -> Clouds:
        """The windows around these frames."""
        ground, heights, centre = self._gather(middles, self.half)
        size = 2 * self.half + 1
        ground, heights = (p.reshape(len(p), size * p.shape[2]) for p in (ground, heights))
        return Clouds(ground, heights, centre)

    def _gather(self, middles: Ints, half: int) -> tuple[Ground, Floats, Ground]:
        frames = middles[:, None] + np.arange(-half, half + 1)
        ground, heights, way = (
            part.take(frames, axis=0, mode="clip")
            for part in (self.ground, self.heights, self.centre)
        )
        way -= self.centre[middles, None]
        mean = way[:, half - self.half : half + self.half + 1].mean(axis=1)
        ground[..., -1] = (way - mean[:, None]) * (2 * self.half + 1) ** -0.5
        return ground, heights, self.centre[middles] + mean

    def measure(self, sources: Ints, targets: Ints) -> Matches:
        rms = np.zeros(len(sources), "f4")
        turn, shift = np.zeros((2, len(sources)), "c8")
        for start in range(0, len(sources), BATCH):
            rows = slice(start, start + BATCH)
            i, j = sources[rows], targets[rows]
            a, b = self.clouds(i), self.clouds(j)
            turn[rows] = best_turn(a, b)
            rms[rows] = np.sqrt(distance(a, b, turn[rows]))
            shift[rows] = a.centre - self.place[i] + turn[rows] * (self.place[j] - b.centre)
        return Matches(sources.astype("i4"), targets.astype("i4"), rms, turn, shift)

    def settle(self, pairs: Ints) -> Ints:
        """The local minima of the true D that lie just downhill from these (pairs, 2)."""
        pairs, moving = pairs.copy(), np.arange(len(pairs))
        for _ in range(MOST_STEPS):
            if not len(moving):
                break
            batches = np.split(moving, np.arange(BATCH, len(moving), BATCH))
            best = np.concatenate([self._around(pairs[rows]).argmin(axis=1) for rows in batches])
            pairs[moving] += NEIGHBOURS[best]
            moving = moving[best > 0]
        return np.delete(pairs, moving, axis=0)

    def _around(self, pairs: Ints) -> Floats:
        """(pairs, NEIGHBOURS) of D, the pair's own a hair lower so that a tie stays put.

        A frame's three windows are views of one patch. They are too small for a matrix product.
        """
        size = 2 * self.half + 1

        def windows(patch: Floats) -> Floats:
            """(pairs, 3, numbers in a window)"""
            shape = len(patch), 3, size * patch.shape[2]
            return np.ndarray(shape, patch.dtype, patch, strides=patch.strides)

        def inner(a: Floats, b: Floats) -> Floats:
            return np.einsum("pak,pbk->pab", windows(a), windows(b))

        (ga, ha, _), (gb, hb, _) = (self._gather(side, self.half + 1) for side in pairs.T)
        energies, drifts = [], []
        for ground, heights in (ga, ha), (gb, hb):
            parts = map(windows, (as_real(ground), heights))
            each = sum(np.einsum("pak,pak->pa", part, part) for part in parts)
            # The outer windows' centres lie a little off the middle one's.
            drifts.append(np.einsum("pak->pa", windows(ground[..., -1:].copy())) * size**-0.5)
            energies.append(each - np.abs(drifts[-1]) ** 2)
        ground = inner(as_real(ga), as_real(gb)) + 1j * inner(as_real(ga), as_real(1j * gb))
        ground -= drifts[0][:, :, None] * drifts[1].conj()[:, None]
        energy = energies[0][:, :, None] + energies[1][:, None]
        around = energy - 2 * (np.abs(ground) + inner(ha, hb))
        around[:, 1, 1] -= TIE * energy[:, 1, 1]
        around = around[:, NEIGHBOURS[:, 0] + 1, NEIGHBOURS[:, 1] + 1]
        return np.where(self.fits[pairs[:, None] + NEIGHBOURS].all(axis=2), around, np.inf)
