"""What the released code stored, and the counts that it gave. See version-1/README.md."""

import json
import os
import zipfile
from pathlib import Path

_FOLDER = Path(__file__).with_name("version-1")
RELEASED = json.loads((_FOLDER / "counts.json").read_text(encoding="utf-8"))


def unpack(folder):
    """Put the saved analyses in `folder`, and the data folder in its "data"."""
    with zipfile.ZipFile(_FOLDER / "stored.zip") as stored:
        stored.extractall(folder)
    for minute, view in enumerate(RELEASED["views"]):
        path = folder / "data" / "workspaces" / view["workspace"] / "views" / f"{view['id']}.json"
        os.utime(path, (1_800_000_000 + 60 * minute,) * 2)
    return folder


def counts_of(tube):
    """As `RELEASED` gives them: all events are under ""."""
    keys = [None, *(population.id for population in tube.gates.populations)]
    return {key or "": tube.count(key).events for key in keys}
