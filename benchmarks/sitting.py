"""A Mixamo character sits on a chair from eight directions, and stands up and walks back."""

from typing import Any

import bpy
import numpy as np

from benchmarks.chairs import Chair
from benchmarks.measuring import FPS, SHARED, Bench, print_table, ruler
from benchmarks.sets import MIXAMO_LEGS, add_mixamo
from motion_graphs import api
from motion_graphs.blender.scene.performer import performer_of
from motion_graphs.core.base.arrays import Floats
from motion_graphs.core.base.skeleton import to_world
from motion_graphs.core.library.sampling import play

LIBRARIES = (
    ("cmu16", "mocap/cmu14", (0.42, 0.65)),
    ("accad", "rigs/human-base-animations.glb", (0.42, 0.65)),
)
AWAY, WAIT = 4.0, 3  # metres, and seconds
COLUMNS = {
    "Met": "{:.0f} of 8",
    "Hips off the middle": "{:.1f} cm",
    "Hip joints over the seat": "{:.1f}",
    "to": "{:.1f} cm",
    "Off its facing": "{:.0f}°",
    "Leg bones clear by": "{:.1f} cm",
    "Walked beyond the line": "{:.2f} m",
    "Foot slide": "{:.2f} cm/s",
    "Pop": "{:.2f}",
}
LEAST = [2, 5]  # the columns in which less is worse


def retargeted(armature: Any, character: Any) -> list[Floats]:
    """The library's clips on the character, as the ruler would sample them."""
    performer, names = performer_of(armature), character.pose.bones.keys()
    library, transfer, clips = performer.library, performer.transfer, []
    assert transfer is not None
    joints = [transfer.target.skeleton.names.index(name) for name in names]
    for clip in library.clips:
        poses = play(clip, np.arange(0, (len(clip.poses) - 1) / clip.fps, 1 / FPS))
        heads = transfer.forth(to_world(library.skeleton.parents, poses)).heads
        clips.append(heads[:, joints] * performer.size)
    return clips


def sit(bench: Bench, character: Any, chair: Chair, clips: list[Floats]) -> list[float]:
    seat, names = chair.add(), character.pose.bones.keys()
    api.clear_route(bench.armature)
    api.add_waypoint(bench.armature, seat, sit=True, wait=WAIT)
    api.add_waypoint(bench.armature, bench.empty(0j))
    report = api.follow_route(bench.armature)
    motion, first = ruler.sample(character), report.arrivals[0].take_frame
    bpy.data.objects.remove(seat)

    body = ruler.find_body(*ruler.skeleton(character), motion)
    legs = motion[:, [[names.index(name) for name in leg] for leg in MIXAMO_LEGS]]
    _, over, turn = chair.sat_on(legs[first : first + WAIT * FPS + 1])
    hips = motion[: first + WAIT * FPS + 1, body.hips] @ [1, 1j, 0]
    return [
        report.met,
        100 * np.abs(hips[first:] - chair.place).max(),
        100 * over.min(),
        100 * over.max(),
        turn.max(),
        100 * chair.clear_of(legs).min(),
        np.abs(np.diff(hips[: first + 1])).sum() - AWAY,
        ruler.foot_slide(motion, body, FPS),
        ruler.pop(motion, clips, body, FPS),
    ]


def main() -> None:
    rows = []
    for walks, sits, heights in LIBRARIES:
        bench = Bench(walks)
        api.import_clips(SHARED / sits, armature=bench.armature, retarget=True)
        api.build_graph(bench.armature)
        character = add_mixamo(bench)
        bpy.data.batch_remove(character.children)  # a skin only slows the ruler
        clips = retargeted(bench.armature, character)
        for height in heights:
            chairs = (Chair(-AWAY * 1j, 1j ** (eighth / 2), height) for eighth in range(8))
            each = np.array([sit(bench, character, chair, clips) for chair in chairs])
            worst = each.max(axis=0)
            worst[0], worst[LEAST] = each[:, 0].sum(), each[:, LEAST].min(axis=0)
            name = f"{walks} with {sits.partition('/')[2]}, {height} m"
            rows.append((name, *map(str.format, COLUMNS.values(), worst)))
    print_table(("Library and seat", *COLUMNS), *rows)
