import csv

import numpy as np
import pytest

import flowviz
from flowviz.analysis.populations import path_name
from flowviz.analysis.saved import load_analysis
from flowviz.cli import main
from tests.version_1 import RELEASED, unpack


def counted(folder, name, samples, *flags):
    """Each sample's counts, by population id."""
    files = [folder / "data/workspaces/local/samples" / key / "events" for key in samples]
    outputs = ["-o", folder / "map.svg", "--statistics", folder / "counts.csv", "--rule", "area"]
    main(["plot", *map(str, [*files, "--analysis", folder / name, *outputs, *flags])])
    gates = load_analysis((folder / name).read_bytes()).view.plane.selection.gates
    ids = {path_name(gates, each.id): each.id for each in gates.populations} | {"All events": ""}
    rows = list(csv.DictReader((folder / "counts.csv").read_text(encoding="utf-8-sig").splitlines()))
    pairs = [(ids[row["Population"]], int(row["Count"])) for row in rows]
    return {key: dict(pairs[n * len(ids) :][: len(ids)]) for n, key in enumerate(samples)}


@pytest.mark.parametrize("name", ["plain.json", "edited-matrix.json", "uncompensated.json"])
def test_a_version_1_analysis_gives_the_released_counts_on_every_sample(tmp_path, name):
    released = RELEASED["analyses"][name]["counts"]
    assert counted(unpack(tmp_path), name, list(released)) == released


def test_saved_gates_follow_the_flags_compensation(tmp_path):
    [(sample, released), _] = RELEASED["analyses"]["plain.json"]["counts"].items()
    raw = counted(unpack(tmp_path), "plain.json", [sample], "--uncompensated")[sample]
    cells, quadrants = load_analysis((tmp_path / "plain.json").read_bytes()).view.plane.selection.gates.gates
    dividers = zip(quadrants.shape.dimensions, quadrants.shape.dividers, strict=True)
    low, high = np.transpose(
        [*cells.shape.limits, *((d.transform.inverse(at), np.inf) for d, (at,) in dividers)]
    )
    events = flowviz.read(tmp_path / "data/workspaces/local/samples" / sample / "events")
    values = events.columns(events.channels, compensated=False)
    assert raw["gate2_11"] == ((low <= values) & (values < high)).all(axis=1).sum() > released["gate2_11"]
