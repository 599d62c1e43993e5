"""Sway, variety, the plain gait and a speed's stride: what a viewer would see along the way."""

from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.signals import smooth
from motion_graphs.core.base.skeleton import Poses, to_world
from motion_graphs.core.library.sample import sample_library
from motion_graphs.core.library.sample.footsteps import Step
from motion_graphs.core.library.sample.sample_clips import WALK
from motion_graphs.core.library.sample.sample_poses import perform
from motion_graphs.core.library.sampling import facing, upper_body
from tests.core.take_helpers import CIRCLE, FPS, built, captures, graph_of, take_of
from tests.core.test_real_takes import real

LINE = np.linspace(0, 20, 50) + 0j
SLALOM = LINE + 1j * np.sin(LINE.real)


def library(shared, name):
    return real(shared / "mocap" / name)[0]


def steps(take):
    return sum(map(len, take.report.footfalls))


def repeated(heads, rig):
    """The share of seconds in which the upper body is within 5 mm of an earlier one."""
    upper = heads[:, upper_body(rig)] - heads[:, [rig.body.hips]]
    flat = (upper @ [1, 1j, 0]) / facing(rig.body, heads)[:, None]
    seen = np.stack([flat.real, flat.imag, upper[..., 2]], axis=-1)
    again = np.zeros(len(heads) - FPS + 1, bool)
    for lag in range(FPS // 2, len(heads) - FPS):
        squared = ((seen[lag:] - seen[:-lag]) ** 2).sum(axis=-1).mean(axis=-1)
        again[lag:] |= np.convolve(squared, np.ones(FPS) / FPS, "valid") < 0.005**2
    return again.mean()


def test_the_hips_sway_along_a_path_as_they_did_in_the_capture():
    source = built("walk")
    own = to_world(source[0].skeleton.parents, source[0].clips[0].poses).heads[:, 0, 0]
    aside = take_of(source, path=LINE).motion.hips.imag
    assert aside[FPS:-FPS].std() > 0.85 * own.std()
    assert np.abs(smooth(aside, 0.6 * FPS))[FPS:-FPS].max() < 0.01


def test_strides_that_are_played_again_differ():
    take = take_of(built("walk"), path=LINE)
    raw = take_of(built("walk"), path=LINE, polish=False)
    assert repeated(raw.motion.heads, raw.motion.rig) > 0.3
    assert repeated(take.motion.heads, take.motion.rig) < 0.1


def test_the_samples_own_strides_differ():
    sample = sample_library()
    heads = to_world(sample.skeleton.parents, sample.clips[0].poses).heads
    assert repeated(heads, sample) == 0


def test_a_long_walk_uses_much_of_the_capture(shared):
    pieces = take_of(library(shared, "accad"), path=LINE).report.pieces
    played = [(p.clip, p.mirrored, f) for p in pieces for f in range(p.first, p.last)]
    assert len(set(played)) > 0.75 * len(played)
    assert len(pieces) < 12


def sideways(capture):
    """With the body turned from its travel."""
    rotations = capture.poses.rotations.copy()
    rotations[:, 0] = quat.multiply(quat.about_axis(2, np.radians(28)), rotations[:, 0])
    return replace(capture, poses=Poses(rotations, capture.poses.offsets))


def limping(capture):
    turns = [0] * 4 + [14] * 8 + [0] * 4
    uneven = [Step(0.8, 0.64), Step(0.5, 0.42)] * 8
    own = [replace(step, turn=turn) for step, turn in zip(uneven, turns, strict=True)]
    return replace(capture, poses=perform(own))


@pytest.mark.parametrize("manner", [sideways, limping])
def test_the_plain_walk_is_used_though_another_fits_the_curve_better(manner):
    plain = replace(captures()["walk"], name="01", poses=perform([WALK] * 12))
    other = replace(manner(captures()["walk curve left"]), name="02")
    take = take_of(graph_of([plain, other]), path=2.8 * CIRCLE)
    assert {piece.clip for piece in take.report.pieces} == {"01"}


def test_of_several_styles_the_normal_one_is_the_default_and_a_tag_gives_another(shared):
    for tags, name in ("", "walk_normal"), ("tired", "tired"):
        pieces = take_of(library(shared, "bandai1"), path=SLALOM, tags=tags).report.pieces
        assert all(name in piece.clip for piece in pieces)


@pytest.mark.parametrize("name", ["accad", "bandai1"])
def test_a_jog_has_a_joggers_pace(shared, name):
    take = take_of(library(shared, name), path=LINE, tags="jog")
    assert take.report.met
    assert 2.3 < 20 / take.report.seconds < 3.3


def test_a_speed_changes_both_the_length_and_the_rate_of_steps(shared):
    source = library(shared, "accad")
    slow, usual, brisk = (take_of(source, path=LINE / 2, speed=s) for s in (0.5, 1.2, 1.8))
    for take, speed in (slow, 0.5), (brisk, 1.8):
        assert take.report.met
        assert 10 / take.report.seconds == pytest.approx(speed, rel=0.03)
        assert np.abs(np.diff(take.motion.feet @ [1, 1j, 0], axis=0)).min(axis=(1, 2)).mean() < 2e-4
        assert all("Walk" in piece.clip for piece in take.report.pieces)
    assert 0.75 * steps(slow) > steps(usual) > 1.1 * steps(brisk)
    slow, usual, brisk = (steps(take) / take.report.seconds for take in (slow, usual, brisk))
    assert 1.2 * slow < usual < brisk / 1.1


def test_a_swinging_foot_goes_round_the_other_leg(shared):
    """This actor's ankles all but touch, and a slow walk lifts the foot less."""
    feet = take_of(library(shared, "bandai1"), path=LINE / 4, speed=0.6).motion.feet
    assert quat.length(feet[:, 0, :, None] - feet[:, 1, None]).min() > 0.05


def test_a_walk_that_is_pieced_from_scraps_says_so(shared):
    notices = take_of(library(shared, "cmu14"), path=LINE / 4).report.notices
    assert "no_plain_walk" in {notice.code for notice in notices}
    assert not take_of(library(shared, "accad"), path=LINE / 4).report.notices
