"""Runs the named benchmarks, or all that measure speed, each in a process of its own."""

import os
import subprocess
import sys

SPEED = [
    "page",
    "controls",
    "estimates",
    "smoothing",
    "figures",
    "gating",
    "counts",
    "study",
    "plate",
    "compensation",
    "reading",
    "startup",
    "mode_search",
    "load",
    "heavy_load",
    "memory",
]

# One thread, as in the server, so that a ratio does not depend on who uses the other cores.
environment = os.environ | dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
failed = False
for name in sys.argv[1:] or SPEED:
    print(f"\n## {name}", flush=True)
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=environment).returncode != 0
sys.exit(failed)
