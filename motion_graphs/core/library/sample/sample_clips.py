"""The sample's clips, step by step. Each has steady gait at its ends, where others can join it."""

from dataclasses import replace

from .footsteps import FULL_STEP, Step
from .sample_poses import FPS

# A step is a whole number of frames, so that the legs' cycle repeats exactly.
STAND = Step(0.0, 18 / FPS)
SLOW = Step(0.54, 19 / FPS)
WALK = Step(FULL_STEP, 16 / FPS)
BRISK = Step(0.76, 14 / FPS)
JOG = Step(0.96, 11 / FPS, jog=1.0)

WAVE = [STAND] * 9

_SETTING_OFF = [Step(0.48, 0.58), Step(0.63, 0.55)]
_HALTING = [Step(0.62, 0.54), Step(0.46, 0.56)]
_BREAKING_INTO_JOG = [Step(0.74, 0.47, 0.15), Step(0.82, 0.41, 0.65), Step(0.9, 0.38, 1.0)]
_JOG_HALTING = [*_BREAKING_INTO_JOG[:0:-1], Step(0.6, 0.45, 0.15), Step(0.4, 0.5)]


def _turning(step: Step, *degrees: float, shorten: float = 1.0) -> list[Step]:
    return [replace(step, length=step.length * shorten, turn=turn) for turn in degrees]


def _between(before: Step, middle: list[Step], after: Step) -> list[Step]:
    """The middle starts on the left foot, which is the inner one in a left turn."""
    return [before] * 4 + middle + [after] * 4


def _left_turns() -> dict[str, list[Step]]:
    easing, jog_easing = Step(0.6, 0.54), replace(JOG, length=0.85)
    about = [replace(easing, turn=15), *_turning(Step(0.34, 0.54), 25, 60, 30, 45)]
    sharply = _turning(JOG, 20, 27, 22, shorten=0.78)
    swerve = [*_turning(jog_easing, 10), *sharply, *_turning(jog_easing, 11)]
    away = [Step(0.2, 0.6, turn=50), Step(0.45, 0.56, turn=25), replace(easing, turn=15)]
    return {
        "walk curve {}": _between(WALK, _turning(WALK, 6, *[12] * 6, 6, shorten=0.97), WALK),
        "walk turn {}": _between(WALK, _turning(WALK, 22, 22, 30, 16, shorten=0.85), WALK),
        "walk turn around {}": _between(WALK, [*about, replace(easing, turn=5)], WALK),
        "jog curve {}": _between(JOG, _turning(JOG, 5, *[10] * 7, 5, shorten=0.98), JOG),
        "jog turn {}": _between(JOG, swerve, JOG),
        "stand turn {}": _between(STAND, _turning(STAND, 50, 15, 25), STAND),
        "walk start turn {}": _between(STAND, away, WALK),
    }


def repertoire() -> dict[str, list[Step]]:
    clips = {
        "walk": [WALK] * 9,
        "walk slow": _between(WALK, [Step(0.61, 0.58), *[SLOW] * 6, Step(0.61, 0.58)], WALK),
        "walk brisk": _between(WALK, [Step(0.72, 0.5), *[BRISK] * 7, Step(0.72, 0.5)], WALK),
        "jog": [JOG] * 11,
        "stand": [STAND] * 13,
        "walk start": _between(STAND, _SETTING_OFF, WALK),
        "walk stop": _between(WALK, _HALTING, STAND),
        "walk to jog": _between(WALK, _BREAKING_INTO_JOG, JOG),
        "jog to walk": _between(JOG, _BREAKING_INTO_JOG[::-1], WALK),
        "jog start": _between(STAND, [Step(0.5, 0.5, 0.1), *_BREAKING_INTO_JOG[1:]], JOG),
        "jog stop": _between(JOG, _JOG_HALTING, STAND),
    }
    for name, steps in _left_turns().items():
        clips[name.format("left")] = steps
        # One more step ahead of it, so that the inner foot leads here too.
        clips[name.format("right")] = [steps[0], *(replace(s, turn=-s.turn) for s in steps)]
    return clips
