"""Installs what it needs, and fills the Godot demo in engines/godot from the sample library."""

import argparse
import sys

from provision import ROOT, SCRIPTS, python_with, run

if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    sys.exit(run([python_with("run"), SCRIPTS / "godot_demo_graph.py", ROOT / "engines" / "godot"]))
