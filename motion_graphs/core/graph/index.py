"""Finds the local minima of D without looking at most pairs.

Blocks of frames that look alike form a group. Comparing the library with a group's centre rules out
most frames, and with its blocks' middle frames, more. The rest are compared with every frame of the
group in one matrix product. All of this uses projections, so the minima are approximate.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.products import product
from ..base.signals import direction
from .comparison import Matcher, apart
from .distance import TILE, Clouds, all_distances, as_real, squares, stacked
from .exact_distance import Matches
from .projections import BARRED, Projections, leading
from .selection import BLOCK, WANTED_EXITS, Quotas, lowest

COARSE_AXES = 12, 8  # on the ground and in height: enough to tell what is nowhere near
GROUP = 56  # blocks, on average: fewer make poor matrix products, and more a wide group
ROUNDS = 3  # of k-means
STRIDE = 2  # the first tests look at every second frame
SPREAD = 0.4  # of a group's radius: 1 is the triangle inequality, which many axes make too wide
SLOPE = 1.0  # how much higher D may be at a block's middle than at a minimum in it, RMS
MOST_NEAR = 600  # frames of one kind that pass for one group: this keeps a build's time linear
DOUBT = 0.05  # the share by which a projection's level may be off
SHALLOW = 0.002  # the share of D by which a projection may be off between neighbours
# A group's radius over its centre's size on the ground. In a narrow one, a pair needs no turn of
# its own, and in all but a wide one only a small turn, which a few axes can tell.
NARROW, WIDE, TURNING_AXES = 0.3, 0.7, 12
MARGIN = 3  # frames around a near one: a minimum lies up or down the diagonal, and has neighbours


@dataclass(frozen=True, eq=False)
class Index:
    projections: Projections
    probes: Ints  # the frames that the first tests look at
    coarse: Clouds  # of those
    fits: Ints
    leeway: Floats
    track: Ints
    quotas: Quotas
    half: int

    @classmethod
    def of(cls, matcher: Matcher, quotas: Quotas) -> "Index":
        on_stride = (matcher.before - matcher.half) % STRIDE == 0
        probes = np.flatnonzero(matcher.fits & (on_stride | (matcher.after == matcher.half)))
        coarse = matcher.projections.rough(probes, *COARSE_AXES)
        known = matcher.fits, matcher.leeway, matcher.track
        return cls(matcher.projections, probes, coarse, *known, quotas, matcher.half)

    def frames(self, blocks: Ints) -> tuple[Ints, Ints]:
        """(BLOCK + 2, blocks) each one's frames with one more at both ends; and its middle."""
        frames = np.minimum(blocks + np.arange(-1, BLOCK + 1)[:, None], len(self.fits) - 1)
        own = self.fits[frames] & (self.quotas.block[frames] == blocks)
        return frames, blocks + (own.sum(axis=0) - 1) // 2


@dataclass(frozen=True, eq=False)
class Scan:
    """One task of the pool: some groups of blocks to find matches for."""

    groups: tuple[Ints, ...]  # of blocks
    ceiling: float  # the highest level of interest
    both_ways: bool = False  # also shortlist for the blocks of the targets, which have no scan


@dataclass(frozen=True, eq=False)
class Shortlist:
    pairs: Ints  # (pairs, 2) rough minima that the selection may keep
    levels: Floats
    blocks: Ints
    needed: Floats  # for each of the blocks, the level at which it has WANTED_EXITS


def group_blocks(index: Index, blocks: Ints, facing: Floats) -> list[Ints]:
    """Groups the blocks by k-means on their middle frames, all turned to face one way."""
    middles = index.frames(blocks)[1]
    coarse = index.projections.rough(middles, *COARSE_AXES)
    points = np.hstack([as_real(coarse.ground * facing[middles, None].conj()), coarse.heights])
    centres = points[np.random.default_rng(0).permutation(len(points))[::GROUP]]
    for _ in range(ROUNDS):
        parts = np.array_split(points, len(points) * len(centres) // TILE + 1)
        bias = squares(centres) / 2
        nearest = np.hstack([(product(part, centres.T) - bias).argmax(axis=1) for part in parts])
        order = np.argsort(nearest, kind="stable")
        firsts = np.flatnonzero(np.diff(nearest[order], prepend=-1))
        sizes = np.diff(firsts, append=len(order))
        centres = np.add.reduceat(points[order], firsts) / sizes[:, None].astype("f4")
    groups = np.split(blocks[order], firsts[1:])
    return [part for one in groups for part in np.array_split(one, len(one) // (3 * GROUP) + 1)]


def scan(index: Index, task: Scan) -> Shortlist:
    middles = [index.frames(blocks)[1] for blocks in task.groups]
    centres = [
        _centre(index.projections.as_clouds(index.projections.rows(rows))) for rows in middles
    ]
    centre = stacked(centres)
    step = TILE // len(centre)
    tiles = (index.coarse[at : at + step] for at in range(0, len(index.coarse), step))
    away = np.hstack([all_distances(leading(centre, *COARSE_AXES), tile) for tile in tiles])
    found = []
    for number, blocks in enumerate(task.groups):
        near = _near(index, middles[number], centres[number], away[number], task.ceiling)
        minima = _minima(index, blocks, near, centres[number], task.ceiling * (1 + DOUBT))
        found.append(_shortlist(index, blocks, *minima, task.both_ways))
    return stacked(found)


def settle_and_measure(index: Index, pairs: Ints) -> Matches:
    windows = index.projections.windows
    return windows.measure(*windows.settle(pairs).T)


def _centre(members: Clouds) -> Clouds:
    _turn(members.ground, members.ground[0])
    means = (part.mean(axis=0)[None] for part in (members.ground, members.heights, members.centre))
    return Clouds(*means)


def _turn(ground: Floats, onto: Floats) -> None:
    # As reals, since a row of projections need not be a whole number of complex ones long.
    inner = product(ground.view("f4"), as_real(np.stack([onto, -1j * onto])).T)
    ground *= direction(inner.view("c8")).astype("c8")


def _near(index: Index, middles: Ints, centre: Clouds, away: Floats, ceiling: float) -> Ints:
    """The frames that some block of a group may match."""
    own = index.projections.rough(middles, *COARSE_AXES)
    reach = SLOPE * ceiling * index.leeway[middles]
    radius = np.sqrt(np.maximum(all_distances(own, leading(centre, *COARSE_AXES))[:, 0], 0))
    widest = np.maximum(reach + SPREAD * radius, SPREAD * reach + radius).max()
    probes = np.flatnonzero(away <= widest**2)
    parts = np.array_split(probes, len(probes) * len(own) // TILE + 1)
    scale = reach[:, None] ** -2
    nearest = np.hstack([(all_distances(own, index.coarse[p]) * scale).min(axis=0) for p in parts])
    near, nearest = index.probes[probes[nearest <= 1]], nearest[nearest <= 1]
    kinds, keep = index.quotas.kind[near], np.ones(len(near), bool)
    for crowded in np.flatnonzero(np.bincount(kinds) > MOST_NEAR):
        own_kind = np.flatnonzero(kinds == crowded)
        keep[own_kind[np.argpartition(nearest[own_kind], MOST_NEAR)[MOST_NEAR:]]] = False
    return near[keep]


def _minima(
    index: Index, blocks: Ints, near: Ints, centre: Clouds, ceiling: float
) -> tuple[Ints, Ints, Floats, Flags]:
    """The sources, targets and levels of near-minima, and which of them are strict minima."""
    wanted = np.zeros(len(index.fits), bool)
    wanted[np.clip(near[:, None] + np.arange(-MARGIN, MARGIN + 1), 0, len(wanted) - 1)] = True
    columns, rows = np.flatnonzero(wanted), index.frames(blocks)[0].ravel()
    limits = (ceiling * index.leeway[rows[len(blocks) : -len(blocks)], None]) ** 2
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0, "f4"), np.zeros(0, bool))]
    step, compare = 2 * TILE // len(rows), _comparer(index, rows, centre)
    for left in range(0, len(columns) - 2, step):
        tile = compare(columns[left : left + step + 2])
        i, j, squared, sure = _tile_minima(tile, len(blocks), limits)
        found.append((i, j + left, squared, sure))
    i, j, squared, sure = map(np.concatenate, zip(*found, strict=True))
    sources, targets = rows[i], columns[j]
    levels = np.sqrt(np.maximum(squared, 0))
    levels /= np.minimum(index.leeway[sources], index.leeway[targets])
    keep = (levels <= ceiling) & (columns[j + 1] - columns[j - 1] == 2)
    keep &= index.quotas.block[sources] == blocks[i % len(blocks)]
    keep &= apart(index.track, index.half, sources, targets)
    return sources[keep], targets[keep], levels[keep], sure[keep]


def _comparer(index: Index, rows: Ints, centre: Clouds) -> Callable[[Ints], Floats]:
    """A function that gives D for these rows and any columns, by the cheapest sound method."""
    projections, laid = index.projections, _laid_out(index, rows, centre)
    own = projections.as_clouds(laid)
    spread = squares(as_real(own.ground[index.fits[rows]] - centre.ground)).mean()
    width = np.sqrt(spread / max(squares(as_real(centre.ground))[0], 1e-12))
    if width > WIDE:
        barred = np.where(index.fits[rows, None], 0, BARRED).astype("f4")
        return lambda columns: (
            all_distances(own, projections.as_clouds(projections.rows(columns)))
            + barred
            + np.float32(BARRED) * ~index.fits[columns]
        )
    flat = np.hstack([-2 * laid[:, :-2], laid[:, :-3:-1]])
    if width < NARROW:
        return lambda columns: product(flat, _laid_out(index, columns, centre).T)
    # A small turn moves a window along i times itself: that part of a difference does not count.
    turning = 1j * own.ground
    turning /= np.sqrt(squares(as_real(turning)) + 1e-12)[:, None]
    turning = as_real(turning[:, :TURNING_AXES])
    own_gain = np.einsum("ij,ij->i", turning, laid[:, : turning.shape[1]])[:, None]

    def compare(columns: Ints) -> Floats:
        others = _laid_out(index, columns, centre)
        tile = product(flat, others.T)
        gain = product(turning, others[:, : turning.shape[1]].T)
        gain -= own_gain
        tile -= np.square(gain, out=gain)
        return tile

    return compare


def _laid_out(index: Index, frames: Ints, centre: Clouds) -> Floats:
    """The frames' projections, each turned onto the centre.

    Two windows that lie well on one centre lie well on each other, so D is their plain distance.
    """
    rows = index.projections.rows(frames)
    _turn(index.projections.as_clouds(rows).ground, centre.ground[0])
    return rows


def _tile_minima(tile: Floats, blocks: int, limits: Floats) -> tuple[Ints, Ints, Floats, Flags]:
    """Cells under the limits and about as low as any neighbour. A frame is `blocks` rows tall."""
    flat, width = tile.ravel(), tile.shape[1]
    down = blocks * width
    low = tile[blocks:-blocks] <= limits
    low[:, 0] = low[:, -1] = False
    low, first, stop = low.ravel()[1:-1], down + 1, len(flat) - down - 1
    low &= flat[first:stop] < flat[first - 1 : stop - 1]
    low &= flat[first:stop] <= flat[first + 1 : stop + 1]
    at = np.flatnonzero(low) + first
    # D runs in valleys, mostly along the diagonal, where a dip may be too shallow to show.
    here = flat.take(at)
    around = np.minimum(flat.take(at - down - 1), flat.take(at + down + 1))
    keep = np.flatnonzero(here * (1 - SHALLOW) <= around)
    at, here, around = at[keep], here[keep], around[keep]
    for step in (down, -down, down - 1, 1 - down):
        around = np.minimum(around, flat.take(at + step))
    keep = np.flatnonzero(here * (1 - SHALLOW) <= around)
    return *np.divmod(at[keep], width), here[keep], (here <= around)[keep]


def _shortlist(
    index: Index,
    blocks: Ints,
    sources: Ints,
    targets: Ints,
    levels: Floats,
    sure: Flags,
    both_ways: bool,
) -> Shortlist:
    quotas = index.quotas
    at_worst = np.where(sure, levels * (1 + DOUBT), np.inf)
    keep = np.any(quotas.select(sources, targets, at_worst, levels), axis=0)
    # Where D is flat, as in a long stand, nearly everything is nearly a minimum.
    unsure = np.flatnonzero(keep & ~sure)
    keep[unsure] = quotas.select(sources[unsure], targets[unsure], levels[unsure])[0]
    if both_ways:
        keep |= np.any(quotas.select(targets, sources, at_worst, levels), axis=0)
    block = np.searchsorted(blocks, quotas.block[sources[sure]])
    needed = lowest(block, levels[sure], len(blocks), WANTED_EXITS)[-1]
    return Shortlist(np.c_[sources[keep], targets[keep]], levels[keep], blocks, needed)
