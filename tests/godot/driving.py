"""Runs the player in a headless Godot. Places are as in Blender: Z up, with the front at -Y."""

import base64
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).resolve().parents[2] / "engines" / "godot"


@dataclass(frozen=True)
class Order:
    seconds: float
    velocity: complex = 0j
    tags: str = ""
    jump: float = 0.0  # m/s upward, for a body


@dataclass(frozen=True)
class Drive:
    errors: list  # from opening each file
    log: str
    names: list
    parents: list
    fps: int
    motion: np.ndarray  # (frames, bones, 3)
    starts: np.ndarray  # each order's first frame
    footfalls: np.ndarray  # (footfalls, 4) the frame, the leg, and x and y
    clips: list  # as Godot's own AnimationPlayer shows them
    spent: np.ndarray  # (frames, 2) microseconds in the player, and then in that one

    def velocity(self, bone, seconds):
        """Over the ground, across so long around each frame."""
        half = round(seconds * self.fps / 2)
        places = np.pad(self.motion[:, bone] @ [1, 1j, 0], half, "edge")
        return (places[2 * half :] - places[: -2 * half]) * self.fps / (2 * half)


def run_godot(godot, *arguments, project=PROJECT):
    """Gives its output. Godot goes on after an error in a script, and exits with 0."""
    command = [godot, "--headless", "--path", project, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    log = done.stdout + done.stderr
    assert "SCRIPT ERROR" not in log, log[:3000]
    return log


def drive(godot, files, orders=(), fps=60, clips=False, wall=0.0, slope=0.0):
    """Opens the files in turn. With a `wall` so far ahead, a CharacterBody3D carries the player."""
    frames = [round(order.seconds * fps) for order in orders]
    job = {"files": list(map(str, files)), "fps": fps, "clips": clips}
    job |= {"wall": wall, "slope": slope}
    job["orders"] = [
        {"frames": count, "x": own.velocity.real, "y": own.velocity.imag, "tags": own.tags}
        | {"jump": own.jump}
        for count, own in zip(frames, orders, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "job"), Path(__file__).with_name("drive.gd")
        file.write_text(json.dumps(job))
        log = run_godot(godot, "--fixed-fps", 60, "--quit-after", 9999, "-s", script, "--", file)
        result, heads = json.loads(file.read_text()), np.fromfile(f"{file}.bones", "<f4")
    heads = heads.reshape(-1, len(result["names"]) or 1, 3)[..., [0, 2, 1]] * [1, -1, 1]
    motion, *played = np.split(heads, np.cumsum([sum(frames), *result["clips"]]))[:-1]
    return Drive(
        *(result["errors"], log, result["names"], result["parents"], fps, motion),
        starts=np.cumsum([0, *frames[:-1]]),
        footfalls=np.reshape(result["footfalls"], (-1, 4)),
        clips=played,
        spent=np.reshape(result.get("spent", []), (-1, 2)),
    )


def random_orders(seconds, seed=0, speeds=(0, 1.3, 3)):
    """A new direction and speed every 0.2 to 4 s."""
    random, orders = np.random.default_rng(seed), []
    while sum(order.seconds for order in orders) < seconds:
        way = np.exp(2j * np.pi * random.random())
        orders.append(Order(random.uniform(0.2, 4), complex(way * random.choice(speeds))))
    return orders


def dead_ends(graph):
    """Entries of the tables that run off the end of a clip before the next choice point."""
    points, first = (np.array(graph["choices"][key]) for key in ("frame", "first"))
    firsts, land = (
        [clip["first"] for clip in graph["clips"]],
        np.array(graph["transitions"]["land"]),
    )
    clip_of, count = np.r_[np.searchsorted(firsts, points, "right"), -1], 0
    for table in graph["tables"]:
        options = np.frombuffer(base64.b64decode(table["options"]), "u1").reshape(len(points), -1)
        landing = land.take(first[:, None] + options - 1, mode="clip")
        at = np.where(options, landing, points[:, None])
        following = np.searchsorted(points, at + (options == 0))
        count += np.count_nonzero(clip_of[following] != np.searchsorted(firsts, at, "right"))
    return count
