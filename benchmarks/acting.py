"""Cues and key poses, on a skinned character."""

import time
from typing import Any

import bpy
import numpy as np

from benchmarks.measuring import FPS, SHARED, Bench, print_table, ruler
from motion_graphs import api

BONE = "mixamorig:{}".format
LEFT_OUT = 4  # one clip in so many is left out of the graph, to take poses from
LONGEST = 5  # seconds of each


class Stage:
    """A library with the Mixamo character, and its clips as they play on that."""

    def __init__(self, name: str) -> None:
        self.bench = Bench(name)
        self.armature, before = self.bench.armature, set(bpy.data.objects)
        bpy.ops.import_scene.gltf(filepath=str(SHARED / "rigs" / "mixamo-sample-rig.glb"))
        self.hero: Any = next(o for o in set(bpy.data.objects) - before if o.type == "ARMATURE")
        api.set_character(self.armature, self.hero)
        api.random_walk(self.armature, seconds=60, polish=False)
        self.clips = [ruler.sample(self.hero)]
        self.body = ruler.find_body(*ruler.skeleton(self.hero), self.clips[0])

    def mark(self, *location: float) -> Any:
        mark = self.bench.empty(0j)
        mark.location = location
        return mark

    def matrix(self, bone: str, frame: int) -> Any:
        self.bench.scene.frame_set(frame)
        return np.array(self.hero.matrix_world @ self.hero.pose.bones[BONE(bone)].matrix)

    def row(self, name: str, report: api.Report, result: str) -> list[str]:
        motion = ruler.sample(self.hero)
        pop = ruler.pop(motion, self.clips, self.body, FPS, least_pace=1.0)
        api.clear_cues(self.armature)
        slide = ruler.foot_slide(motion, self.body, FPS)
        return [name, result, "yes" if report.met else "no", f"{slide:.2f}", f"{pop:.2f}"]


def reach(stage: Stage, height: float) -> list[str]:
    armature, cup = stage.armature, stage.mark(-0.15, -2.5, height)
    api.clear_route(armature)
    api.add_waypoint(armature, stage.mark(0, -2, 0), seconds=3, wait=2, face=True)
    api.add_waypoint(armature, stage.mark(3, -2.5, 0))
    api.add_reach(armature, cup, 120, carry=True)
    report = api.follow_route(armature, start_still=True)
    palm = (stage.matrix("RightHand", 120) + stage.matrix("RightHandMiddle1", 120))[:3, 3] / 2
    grips = []
    for frame in range(120, report.frames):
        hand = stage.matrix("RightHand", frame)
        grips.append((np.linalg.inv(hand) @ np.array(cup.matrix_world))[:3, 3])
    slip = np.ptp(grips, axis=0).max() * np.linalg.norm(hand[:3, 0])
    miss = np.linalg.norm(palm - (-0.15, -2.5, height))
    result = f"palm {100 * miss:.1f} cm; slip {100 * slip:.2f} cm"
    return stage.row(f"reach and carry, at {height} m", report, result)


def look(stage: Stage) -> list[str]:
    target, end = stage.mark(3, -4, 1.2), stage.mark(0, -10, 0)
    api.reach_target(stage.armature, end)
    feet = ruler.sample(stage.hero)[:, stage.body.feet]
    api.add_look(stage.armature, target, 30, 130)
    report = api.rebake(stage.armature)
    rest = np.array(stage.hero.matrix_world @ stage.hero.data.bones[BONE("Head")].matrix_local)
    angles = []
    for head in (stage.matrix("Head", frame) for frame in range(30, 131)):
        line = np.array(target.location) - head[:3, 3]
        faces = head[:3, :3] @ np.linalg.inv(rest[:3, :3]) @ [0, -1, 0]
        angles.append(np.arctan2(np.linalg.norm(np.cross(faces, line)), faces @ line))
    moved = np.abs(ruler.sample(stage.hero)[:, stage.body.feet] - feet).max()
    result = f"{np.degrees(max(angles)):.1f}°; the feet move {100 * moved:.2f} cm"
    return stage.row("look, in passing", report, result)


def steps(stage: Stage) -> list[str]:
    places = {"Left": (0.3, -4.2), "Right": (-0.2, -8.0)}
    for side, place in places.items():
        api.add_step(stage.armature, stage.mark(*place, 0), side.upper())
    report = api.reach_target(stage.armature, stage.mark(0, -12, 0))
    motion, names = ruler.sample(stage.hero), ruler.skeleton(stage.hero)[0]
    balls = {side: motion[:, names.index(BONE(f"{side}ToeBase")), :2] for side in places}
    # The fifth nearest frame, so that a foot that only swings past does not count.
    miss = max(np.sort(np.linalg.norm(balls[s] - at, axis=1))[4] for s, at in places.items())
    return stage.row("two steps", report, f"{100 * miss:.1f} cm")


def five_cues(stage: Stage, gesture: str) -> list[str]:
    armature, took = stage.armature, []
    api.add_look(armature, stage.mark(3, -6, 1.5), 40, 120)
    api.add_step(armature, stage.mark(0.15, -5, 0))
    api.add_gesture(armature, gesture, 150, 230, "LEFT_ARM")
    api.add_reach(armature, stage.mark(-0.35, -12.7, 1), 300, carry=True)
    api.add_look(armature, stage.mark(-2, -24, 2.5), 400, 480)
    path = stage.bench.curve(np.linspace(0, -25j, 20))
    api.clear_route(armature)
    api.add_waypoint(armature, stage.mark(0, -12.4, 0), seconds=10)
    for _ in range(5):
        started = time.perf_counter()
        report = api.follow_path(armature, path, seconds=20)
        took.append(time.perf_counter() - started)
    result = f"baked {report.seconds / np.median(took):.0f} times faster than it plays"
    return stage.row("20 s, with five cues", report, result)


def key_poses(stage: Stage) -> list[list[str]]:
    """On the library's own skeleton, whose clips are the truth."""
    armature, scene = stage.armature, stage.bench.scene
    api.set_character(armature, None)
    api.clear_route(armature)
    clips = list(armature.data.motion_graphs.clips)[::LEFT_OUT]
    for clip in clips:
        clip.enabled = False
    api.build_graph(armature)
    rows = []
    for clip in clips:
        truth = ruler.sample(armature, clip.action)[: LONGEST * FPS + 1]
        keys, start = np.arange(0, len(truth), FPS), round(clip.action.frame_range[0])
        if len(keys) < 3:
            continue
        api.clear_cues(armature)
        for key in keys:
            api.add_pose(armature, clip.action, start + int(key))
        scene.frame_start = start
        if not api.follow_route(armature).met:
            rows.append((clip.name, np.nan, np.nan, np.nan))
            continue
        truth, take = truth[: keys[-1] + 1], ruler.sample(armature)
        frames = np.arange(len(truth))
        straight = np.apply_along_axis(lambda v: np.interp(frames, keys, v), 0, truth[keys])  # noqa: B023
        errors = [np.linalg.norm(own - truth, axis=-1) for own in (take, straight)]
        rows.append((clip.name, errors[0][keys].max(), errors[0].mean(), errors[1].mean()))
    names, *columns = map(np.array, zip(*rows, strict=True))
    on_keys, ours, theirs = columns
    unmet = ", ".join(names[np.isnan(ours)]) or "none"
    return [
        ["clips left out", f"{len(rows)}; not met: {unmet}"],
        ["the worst joint on a key", f"{100 * np.nanmax(on_keys):.2f} cm"],
        ["mean error, over interpolation's", f"{np.nansum(ours) / np.nansum(theirs):.2f}"],
        ["the median clip's", f"{np.nanmedian(ours / theirs):.2f}"],
    ]


def main() -> None:
    stage = Stage("accad")
    rows = [reach(stage, height) for height in (0.15, 0.8, 1.7)]
    rows += [look(stage), steps(stage), five_cues(stage, "Male1_A3_SwingArms")]
    print_table(["cue", "result", "met", "foot slide, cm/s", "pop"], *rows)
    print()
    print_table(["key poses a second apart", "result"], *key_poses(stage))
