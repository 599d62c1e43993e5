"""A take from a library onto a character, and the character's own poses back."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import spans
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_local, to_world
from ..library.retarget.figure import Figure
from ..library.retarget.posing import repose
from ..library.sampling import facing, foot_points, free_parents
from .footing import ground_under, guess_stances, planted, sole_heights, stand
from .handoff import ease_from, ease_into

SAME_POSE = 1e-5  # hip heights: rounding, and far less than a frame of any motion
LAP_SECONDS = 2.0  # of a loop is planted on each side of the lap that is kept


class Transfer:
    """Remembers what it has read, so that those frames of a take come back as they were."""

    def __init__(self, source: Figure, target: Figure, twist: bool = True) -> None:
        self.source, self.target, self.twist = source, target, twist
        self._read: list[tuple[WorldPoses, WorldPoses]] = []

    def back(self, own: WorldPoses) -> WorldPoses:
        """The target's poses, on the source."""
        found = repose(self.target, self.source, own, twist=False)
        soles = sole_heights(self.target, own)
        stand(self.source, found, soles, np.minimum(soles, 0))
        self._read.append((found[np.arange(len(found))], own))
        return found

    def forth(
        self, motion: WorldPoses, fps: float, stances: Flags | None = None, polish: bool = True
    ) -> WorldPoses:
        stances = guess_stances(self.source, motion, fps) if stances is None else stances
        world = repose(self.source, self.target, motion, self.twist)
        soles = sole_heights(self.source, motion)
        stand(self.target, world, soles, ground_under(soles, stances))
        own = self._put_back(motion, world)
        if polish and len(motion) > 2 and not own.any() and self._is_loop(motion):
            return self._planted_loop(motion, world, stances, soles, fps)
        exact, parents = world[np.arange(len(world))], free_parents(self.target.library)
        for first, stop in zip(*spans(~own), strict=True):
            held = bool(first > 0), bool(stop < len(own))
            rows = np.arange(first - held[0], stop + held[1])
            part = world[rows]
            if any(held):
                part = repose(self.source, self.target, motion[rows], self.twist)
                stand(self.target, part, soles[rows], ground_under(soles, stances)[rows])
                poses = to_local(parents, part)
                # The take already has the hand-off's velocity: one frame gives the pose to meet.
                if held[0]:
                    poses = ease_from(
                        poses, _carried(to_local(parents, exact[rows[:1]]), poses[:2]), fps
                    )
                if held[1]:
                    goal = _carried(to_local(parents, exact[rows[-1:]]), poses[::-1][:2])
                    poses = ease_into(poses, goal[::-1], fps)
                part = to_world(parents, poses)
            if polish and len(rows) > 2:
                part = planted(self.target, part, stances[rows[:-1]], soles[rows], fps, held)
            inner = slice(held[0], len(rows) - held[1])
            world.rotations[first:stop] = part.rotations[inner]
            world.heads[first:stop] = part.heads[inner]
        return world

    def _shapes(self, motion: WorldPoses) -> Floats:
        """(frames, values) that stay the same when a pose is moved over the floor."""
        body = self.source.library.body
        heads = motion.heads[:, body.travels]
        around = from_above(heads - motion.heads[:, [body.hips]])
        around = around * facing(body, motion.heads).conj()[:, None]
        return at_height(around, heads[..., 2]).reshape(len(heads), -1) / body.hip_height

    def _put_back(self, motion: WorldPoses, world: WorldPoses) -> Flags:
        """Puts the target's own poses on the frames that were read from it, and flags those."""
        if not self._read:
            return np.zeros(len(motion), bool)
        read, own = (_joined([pair[side] for pair in self._read]) for side in range(2))
        rows, found = _look_up(self._shapes(motion), self._shapes(read))
        rows, body, travels = (
            rows[found],
            self.source.library.body,
            self.target.library.body.travels,
        )
        turn = facing(body, motion.heads[found]) / facing(body, read.heads[rows])
        yaw = quat.about_axis(2, np.angle(turn))[:, None]
        there, here = read.heads[rows][:, [body.hips]], motion.heads[found][:, [body.hips]]
        moved = np.ix_(found, travels)
        world.heads[moved] = here + quat.rotate(yaw, own.heads[rows][:, travels] - there)
        world.rotations[moved] = quat.multiply(yaw, own.rotations[rows][:, travels])
        return found

    def _is_loop(self, motion: WorldPoses) -> bool:
        first, last = self._shapes(motion[np.array([0, -1])])
        return bool(np.abs(first - last).max() < 100 * SAME_POSE)

    def _planted_loop(
        self, motion: WorldPoses, world: WorldPoses, stances: Flags, soles: Floats, fps: float
    ) -> WorldPoses:
        """Plants several laps in a row, and keeps one. A loop on the spot walks while it is."""
        body, count, margin = self.target.library.body, len(world) - 1, round(LAP_SECONDS * fps)
        steps = np.diff(from_above(foot_points(self.source.library.body, motion)), axis=0)
        belt = steps[stances].mean() if stances.any() else 0j
        frames = np.arange(-margin, count + margin + 1)
        laps, rows = np.divmod(frames, count)
        ends = motion.heads[[0, -1]]
        hips = at_height(from_above(ends[:, self.source.library.body.hips]))
        start, end = facing(self.source.library.body, ends)
        turn = quat.about_axis(2, np.angle(end / start))
        long = world[rows]
        for lap in range(1, np.abs(laps).max() + 1):
            for chosen, by, (a, b) in (
                (laps >= lap, turn, hips),
                (laps <= -lap, quat.inverse(turn), hips[::-1]),
            ):
                moved = np.ix_(chosen, body.travels)
                long.heads[moved] = b + quat.rotate(by, long.heads[moved] - a)
                long.rotations[moved] = quat.multiply(by, long.rotations[moved])
        drift = at_height(belt * frames)[:, None]
        long.heads[:, body.travels] -= drift
        long = planted(self.target, long, stances[rows[:-1]], soles[rows], fps)
        long.heads[:, body.travels] += drift
        return long[margin : margin + count + 1]


def _carried(pose: Poses, moving: Poses) -> Poses:
    """Two frames that end on the pose, and go on as the two of `moving` do."""
    undo = quat.multiply(moving.rotations[0], quat.inverse(moving.rotations[1]))
    rotations = np.concatenate([quat.multiply(undo, pose.rotations), pose.rotations])
    step = moving.offsets[1] - moving.offsets[0]
    return Poses(rotations, np.concatenate([pose.offsets - step, pose.offsets]))


def _joined(parts: list[WorldPoses]) -> WorldPoses:
    rotations = np.concatenate([part.rotations for part in parts])
    return WorldPoses(rotations, np.concatenate([part.heads for part in parts]))


def _look_up(wanted: Floats, known: Floats) -> tuple[Ints, Flags]:
    """For each wanted row, the known row that may equal it, and whether it does."""
    mixture = np.random.default_rng(0).normal(size=known.shape[1])
    order = np.argsort(known @ mixture)
    keys = (known @ mixture)[order]
    rows = order[np.searchsorted((keys[1:] + keys[:-1]) / 2, wanted @ mixture)]
    return rows, np.abs(wanted - known[rows]).max(axis=1) < SAME_POSE
