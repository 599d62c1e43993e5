"""The largest jobs, each of which fits in about 4 GB; and what to say if the machine has less."""

import errno
import mmap

from .errors import RequestError

LONGEST_TAKE = 3600.0  # seconds
MOST_TAKE_FRAMES = 110_000  # that long at 30 fps
MOST_TAKE_POSES = 8_000_000  # bones times frames: that long on a rig with fingers
LONGEST_WAY = 20_000.0  # metres: an hour's run
MOST_ACTION_FRAMES, MOST_ACTION_POSES = 1_000_000, 8_000_000  # of one that is read as a clip
MOST_MEMBERS = 500
MOST_CROWD_POSES = 8_000_000
MOST_GROUND_VERTICES = 10_000_000
MOST_OBSTACLE_VERTICES = 5_000_000  # all of these are mapped, and of the ground only what is near

NO_MEMORY = "There is not enough memory: close other programs, or ask for less at a time"
NO_ROOM = "There is no room on the disk for temporary files: free some, or set TMPDIR or TEMP"

_HEADROOM = 64 << 20  # bytes, for all the small things that Blender makes on the way
_BYTES_A_POSE = 350  # at least, for one bone on one frame: most of it is Blender's keys


def check_take(seconds: float, fps: float, bones: int) -> None:
    longest = min(LONGEST_TAKE, min(MOST_TAKE_FRAMES, MOST_TAKE_POSES / bones) / fps)
    if round(seconds) > longest:
        raise RequestError(
            f"The take would last {seconds:,.0f} s, where the limit for {bones} bones at"
            f" {fps:.4g} fps is {int(longest):,} s: bake it as several takes"
        )
    require_memory(seconds * fps * bones * _BYTES_A_POSE)


def check_crowd(members: int, seconds: float, fps: float, bones: int) -> None:
    """`seconds` is the length of all their takes together."""
    if members > MOST_MEMBERS:
        raise RequestError(
            f"The crowd would have {members:,} members, where the limit is {MOST_MEMBERS}: bake"
            " its curves as several collections"
        )
    if seconds > (longest := MOST_CROWD_POSES / bones / fps):
        raise RequestError(
            f"The crowd's takes would last {seconds:,.0f} s in all, where the limit for {bones}"
            f" bones at {fps:.4g} fps is {int(longest):,} s: bake its curves as several collections"
        )
    require_memory(seconds * fps * bones * _BYTES_A_POSE)


def require_memory(size: float = 0) -> None:
    """Raises a MemoryError now, if so many bytes cannot be had. Blender would crash for them."""
    try:  # never touched, so it costs nothing
        mmap.mmap(-1, int(size) + _HEADROOM, access=mmap.ACCESS_COPY).close()
    except OSError as error:
        raise MemoryError(NO_MEMORY) from error


def shortage(error: BaseException) -> str:
    """NO_MEMORY or NO_ROOM, if that is what the error means. Else nothing."""
    number = error.errno if isinstance(error, OSError) else 0
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        return NO_MEMORY
    return NO_ROOM if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else ""
