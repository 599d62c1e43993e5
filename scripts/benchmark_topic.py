"""Runs one module of benchmarks/, in a Python that has bpy."""

import importlib
import sys
import traceback

from provision import leave

if __name__ == "__main__":
    print(f"\n## {sys.argv[1]}\n", flush=True)
    try:
        importlib.import_module(f"benchmarks.{sys.argv[1]}").main()
    except Exception:
        traceback.print_exc()
        leave(1)
    leave(0)
