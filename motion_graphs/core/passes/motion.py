"""The one type that every pass takes and gives."""

from dataclasses import dataclass, replace

from ..base.arrays import Flags, Floats, Ground
from ..base.skeleton import WorldPoses, from_above
from ..environment.level import Level
from ..library.library_model import Library
from ..library.sampling import facing, foot_points


@dataclass(frozen=True, eq=False)
class Motion(WorldPoses):
    """Poses, and what is known about them. Indexing gives the poses alone."""

    rig: Library  # for its skeleton and body: the library's, until it is retargeted
    floor: Floats  # (side, 2) how high the ankle and the ball of a flat foot are
    fps: float
    stances: Flags  # (frames - 1, side, 2) the heel, or the ball, stays put until the next frame
    held: tuple[int, int] = (0, 0)  # frames of the rig's own animation at the start and the end
    lap: slice | None = None  # while a loop is laid out several times, the lap to keep
    treadmill: complex = 0j  # metres a frame that were taken out of a loop on the spot
    level: Level | None = None  # the ground under the hips; none on a level floor

    def posed(self, poses: WorldPoses) -> "Motion":
        return replace(self, rotations=poses.rotations, heads=poses.heads)

    @property
    def hips(self) -> Ground:
        return from_above(self.heads[:, self.rig.body.hips])

    @property
    def feet(self) -> Floats:
        """(frames, side, 2, 3) each foot's ankle, then its ball."""
        return foot_points(self.rig.body, self)

    @property
    def lead(self) -> Floats:
        """How far the left ankle is ahead of the right."""
        body = self.rig.body
        left, right = (from_above(self.heads[:, leg.ankle]) for leg in body.legs[:2])
        return ((left - right) * facing(body, self.heads).conj()).real
