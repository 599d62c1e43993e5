"""The shared audition: 23 ordinary shots, held to the limits of real capture, over five seeds."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np

from benchmarks.measuring import SHARED, print_table

SEEDS = range(5)
MIXAMO, UNREAL = "mixamo-sample-rig.glb", "unreal-sample-rig.glb"
RUNS = [(name, "") for name in ("cmu16", "accad", "bandai", "bandai1", "sample")]
RUNS += [("cmu16", MIXAMO), ("accad", UNREAL)]
# Each has a process of its own, as the audition expects an empty scene.
ONE_RUN = """
import json, os, sys, warnings
warnings.simplefilter("ignore")
sys.path.insert(0, sys.argv[1])
from audition import audition
print("\\n" + json.dumps(audition(sys.argv[2], int(sys.argv[3]), file=sys.argv[4])), flush=True)
os._exit(0)
"""


def row(name: str, rig: str) -> list[str]:
    folder = name if name == "sample" else str(SHARED / "mocap" / name)
    file = str(SHARED / "rigs" / rig) if rig else ""
    clean, sways, failed = [], [], Counter[str]()
    for seed in SEEDS:
        command = [sys.executable, "-c", ONE_RUN, str(SHARED), folder, str(seed), file]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        faults, sway = json.loads(printed.splitlines()[-1])
        clean.append(sum(not found for found in faults.values()))
        sways.append(sway)
        failed.update(f"{shot}: {x.split()[0]}" for shot, found in faults.items() for x in found)
    listed = "; ".join(f"{fault} ({count})" for fault, count in failed.most_common())
    return [name, rig or "its own", f"{np.mean(clean):.1f}", f"{np.median(sways):.2f}", listed]


def main() -> None:
    head = "library", "skeleton", "clean, of 23", "sway, over the clips'", "faults (seeds)"
    print_table(head, *(row(*run) for run in RUNS))
