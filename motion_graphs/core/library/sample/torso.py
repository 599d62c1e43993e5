"""What the hips, spine, head and arms do while the feet step. Angles are in degrees."""

import numpy as np

from ...base import quat
from ...base.arrays import Floats, Ground, Quats
from ...base.signals import ease
from ...base.skeleton import at_height
from .footsteps import RUN_UP, Course, by_gait
from .sample_skeleton import HIP_HEIGHT, HIP_SOCKET, SIDES

_GRAVITY = 9.81  # m/s²
# Metres under the height of straight legs, and when the extreme comes, in steps after mid-stance.
_STANDING_DROP, _WALKING_DROP = 0.004, 0.003
_VAULT, _VAULT_LAG = 0.038, -0.05
_FLIGHT_DROP, _SINK, _SINK_LAG = 0.03, 0.05, 0.08
_BREATH_SECONDS = 3.6
_WAVES_A_SECOND = 2.0
_ARM_RISES_SECONDS = 0.7
_STILL_SECONDS = 0.7  # of plain standing before and after a wave, for transitions to use


def _turned(*turns: tuple[int, Floats | float]) -> Quats:
    """Turns about the axes 0, 1 or 2, each within the frame that the one before leaves."""
    rotation = quat.IDENTITY
    for axis, degrees in turns:
        rotation = quat.multiply(rotation, quat.about_axis(axis, np.radians(degrees)))
    return rotation


def _by_gait(course: Course, walking: Floats | float, jogging: Floats | float) -> Floats:
    return by_gait(course.jog, (walking, jogging))


def _beat(course: Course, lag: Floats | float = 0.0) -> Floats:
    """1 over the left foot and -1 over the right, or that many steps later."""
    return np.cos(np.pi * (course.progress - lag))


def _bounce(course: Course, lag: float = 0.0) -> Floats:
    """1 over either foot, and 0 between them."""
    return _beat(course, lag) ** 2


def _breath(course: Course) -> Floats:
    return (1 - course.stepping) * np.sin(2 * np.pi * course.seconds / _BREATH_SECONDS)


def _lean(course: Course) -> Ground:
    """Into turns, starts and stops: radians to the left, plus i times radians back."""
    acceleration = np.gradient(np.gradient(course.place, course.seconds), course.seconds)
    # The spline's acceleration has corners, and the ends of a gradient are one-sided.
    kernel = np.hanning(15) / np.hanning(15).sum()
    ahead = np.pad((acceleration * np.exp(-1j * course.heading))[2:-2], 9, "edge")
    return 0.5 * np.convolve(ahead, kernel, "valid") / _GRAVITY


def hips_place(course: Course) -> Floats:
    """(frames, 3): over each foot in turn. A walk vaults over it, and a jog sinks into it."""
    idle = 0.006 * (1 - course.stepping) * np.sin(np.pi * course.seconds / _BREATH_SECONDS)
    swaying = _by_gait(course, 0.04 - 0.02 * np.minimum(course.stride, 1), 0.008)
    aside = course.stepping * swaying * _beat(course, 0.05) + idle
    vault = _VAULT * course.stride**2 * (1 - _bounce(course, _VAULT_LAG))
    walking = _STANDING_DROP + _WALKING_DROP * course.stepping + vault
    drop = _by_gait(course, walking, _FLIGHT_DROP + _SINK * _bounce(course, _SINK_LAG))
    place = course.place + np.exp(1j * course.heading) * (aside - 0.02j * (1 - course.stepping))
    return at_height(place, HIP_HEIGHT - HIP_SOCKET[2] - drop)


def trunk(course: Course) -> dict[str, Quats]:
    """World rotations: the chest turns against the hips, and the head looks steadily ahead."""
    heading, lean, breath = np.degrees(course.heading), _lean(course), _breath(course)
    turning = np.gradient(heading, course.seconds)
    leaning, stooping, looking = course.stepping * course.habits[:, :3].T
    bank = np.degrees(lean.real) + leaning
    stoop = _by_gait(course, 2.5 * course.stride, 8) - np.degrees(lean.imag) + 1.4 * stooping
    nod = course.stride * _by_gait(course, -1.0, 1.6) * (_bounce(course, 0.12) - 0.5)
    twist = course.stride * _beat(course, 0.5)
    tilt = course.stepping * -3.2 * _beat(course, _by_gait(course, -0.18, -0.05))
    hips_twist, chest_twist = _by_gait(course, 5, 2) * twist, _by_gait(course, -4, -7) * twist

    def facing(yaw: Floats, roll: Floats, pitch: Floats) -> Quats:
        return _turned((2, heading), (1, roll), (0, pitch), (2, yaw))

    glance = 0.16 * turning + 4 * looking  # the head leads a turn by this many seconds
    return {
        "hips": facing(hips_twist, bank + tilt, 0.7 * stoop),
        "spine": facing((hips_twist + chest_twist) / 2, bank, stoop + nod / 2 + 0.4 * breath),
        "chest": facing(chest_twist + glance / 3, bank - tilt / 3, stoop + nod - 0.9 * breath),
        "neck": facing(chest_twist / 2 + glance * 2 / 3, bank * 0.7, 5 + stoop + nod),
        "head": facing(chest_twist / 6 + glance, bank * 0.4, 0.4 * stoop + nod / 2 - 0.3 * breath),
    }


def waving(course: Course) -> Floats:
    """How far the arm is raised, from 0 to 1, in a wave that fills the clip."""
    from_ends = np.minimum(course.seconds, course.seconds[-1 - RUN_UP] - course.seconds)
    return ease((from_ends - _STILL_SECONDS) / _ARM_RISES_SECONDS)


def arm(course: Course, side: str, raised: Floats | float = 0.0) -> dict[str, Quats]:
    """Local rotations. It swings against its own leg, and each joint trails the one above."""
    sign, breath = SIDES[side], _breath(course)
    reach, bend = course.stepping * (course.habits[:, 3:5] if sign > 0 else course.habits[:, 5:]).T
    swing = sign * course.stride * (1 + 0.22 * reach)
    upper, fore, hand = (swing * _beat(course, lag) for lag in (0.5, 0.6, 0.75))
    flap, flop = (np.sin(2 * np.pi * _WAVES_A_SECOND * course.seconds - lag) for lag in (0, 0.9))

    def blend(hanging: Floats | float, waved: Floats | float, lead: float = 1.0) -> Floats:
        return hanging + (waved - hanging) * (1 - (1 - np.asarray(raised)) ** lead)

    flap, flop = flap * raised**2, flop * raised**2
    forward = _by_gait(course, 16 * upper - 3 - 2 * course.stride, 23 * upper - 11)
    elbow = _by_gait(course, 13 + 9 * course.stride + 10 * fore + breath, 98 + 9 * fore) + 5 * bend
    rotations = {
        "shoulder": _turned((2, -2.5 * upper), (1, blend(3 - 0.7 * breath, -7))),
        "upper_arm": _turned(
            (0, blend(-forward, 0)),
            (2, blend(0, -28)),
            (1, blend(_by_gait(course, 79, 75), 30 + 3 * flap)),
            (0, blend(_by_gait(course, 10, 7 + 6 * upper), -78)),
        ),
        "forearm": _turned((2, -blend(elbow, 104 + 19 * flap, lead=2))),
        "hand": _turned((2, -blend(4 * hand, 14 * flop)), (1, blend(7, -8))),
    }
    return {name: rotation * (1, 1, sign, sign) for name, rotation in rotations.items()}
