"""Tasks for the tests of jobs. A worker imports them by name, so they cannot live in a test file."""

import os
import time

from flowviz import FlowvizError


def until_released(folder, progress):
    """Leaves a file for each run, then waits half way for the file `release`."""
    (folder / f"run-{os.getpid()}").touch()
    progress(0.5)
    while not (folder / "release").exists():
        time.sleep(0.01)
    return b"done"


def refuse(progress):
    raise FlowvizError("Not like that.")


def die(progress):
    os._exit(9)
