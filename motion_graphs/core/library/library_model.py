"""What a library holds."""

from dataclasses import dataclass

from ..base.arrays import Flags, Floats, Ints, Quats
from ..base.skeleton import Poses, Skeleton


@dataclass(frozen=True, eq=False)
class Limb:
    """One leg's joints. Twist joints may lie between them.

    In an animal, the knee is a stifle or an elbow, the ankle is where the paw begins, and the ball
    is the point of the paw that it stands on.
    """

    thigh: int
    knee: int
    ankle: int
    toe: int  # the joint at the ball of the foot, or the ankle again where there is none
    ball: Floats  # (3,) the ball of the foot from the ankle, in the ankle's frame
    hinge: Floats  # (3,) in the frame of the knee's parent: a positive turn about it bends the knee
    # (points, 3) the outline of the foot's skin from the ankle, and of the toes' from the toe.
    sole: Floats | None = None
    toe_sole: Floats | None = None
    hock: int = -1  # where an animal's third long bone begins, between the knee and the ankle
    socket: int = -1  # an animal's shoulder blade, or half of its pelvis, which carries the thigh

    @property
    def long_bones(self) -> list[int]:
        """The joints at their ends."""
        return [joint for joint in (self.thigh, self.knee, self.hock, self.ankle) if joint >= 0]


@dataclass(frozen=True, eq=False)
class Body:
    """Which joint is what, found from structure and motion."""

    hips: int  # the last joint that both legs hang from, or both hind legs
    legs: tuple[Limb, ...]  # left and right; then, in an animal, fore left and fore right
    hip_height: float  # metres from the floor, standing: the scale of every other length
    travels: Flags  # (joints,) goes along with the hips, unlike a dummy root or an idle helper
    twins: Ints  # (joints,) the same joint on the other side; itself on the centre line
    # (joints, 4) a joint's mirrored world rotation is its twin's, reflected in X, times this.
    mirror_fix: Quats

    @property
    def four_legged(self) -> bool:
        return len(self.legs) == 4


@dataclass(frozen=True)
class TagRange:
    """The user's own tags on a clip."""

    words: str
    first: int = 0  # frames of the clip, both included
    last: int = -1  # -1: to the end


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    fps: float
    poses: Poses  # float32, levelled: the floor is at height 0
    key: int = 0  # unique in its library and never reused, so it outlasts a rename
    enabled: bool = True
    first: int = 0  # the trim: frames of `poses`, both included
    last: int = -1  # -1: to the end
    tags: tuple[TagRange, ...] = ()  # read at each bake: a change needs no rebuild
    captured: int = 0  # how many frames the source has, if it is a loop that `poses` repeats
    drift: complex = 0j  # m/s over the ground, added to a clip that was made on the spot


@dataclass(frozen=True, eq=False)
class Library:
    skeleton: Skeleton
    body: Body
    clips: tuple[Clip, ...]
    weights: Floats  # (joints,) how much each counts when two moments are compared
    # (joints, 4) the skeleton's rest pose, as world rotations of the source files' joints.
    # It lets later files join a library whose rest pose was stood upright.
    source_rest: Quats
