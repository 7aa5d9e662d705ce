"""The public reference files, which live beside the checkout and never in it."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

needs_reference_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


def manifest(folder):
    """What each file in `instruments` or `quirks` must give; empty where the data is absent."""
    path = DATA / folder / "manifest.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
