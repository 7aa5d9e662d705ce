import json

import numpy as np
import pytest

import flowviz.io
from flowviz.cytometry import quantiles, statistics
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import Summary, population_statistics, summarise
from tests.cytometry.gates.examples import every_kind, simulated
from tests.reference import DATA, needs_reference_data


@pytest.mark.parametrize("compensation", ["file", "none"])
def test_the_table_agrees_with_numpy(compensation, monkeypatch):
    monkeypatch.setattr(statistics, "VALUES_AT_ONCE", 15_000)  # three channels, then the fourth
    sample, gates = simulated(5000), every_kind().remove("edge_cross").remove("child")
    masks = {None: np.ones(5000, bool), **gates.masks(sample)}
    table = population_statistics(sample, gates, compensation=compensation)
    assert [row.id for row in table.rows] == list(masks)
    for row in table.rows:
        assert (row.count, row.percent_of_total) == (
            masks[row.id].sum(),
            pytest.approx(masks[row.id].mean() * 100),
        )
        for channel, summary in zip(table.channels, row.summaries, strict=True):
            values = sample.values(channel, compensation == "file")[masks[row.id]]
            low, median, high = np.percentile(values, [15.87, 50, 84.13])
            assert summary.median == pytest.approx(median)
            assert summary.robust_cv == (pytest.approx(50 * (high - low) / abs(median)) if median else None)


def test_the_robust_cv_of_a_normal_is_its_cv():
    assert summarise(np.random.default_rng(0).normal(200, 10, 200_000)).robust_cv == pytest.approx(
        5, rel=0.01
    )


def test_what_is_undefined_is_none():
    assert summarise([np.nan, np.inf, 4, -np.inf]) == Summary(1, 4, None)
    assert summarise([-1, 0, 1]) == Summary(3, 0, None)
    assert summarise([np.nan]) == summarise([]) == Summary(0, None, None)


def test_shares_down_to_empty_populations():
    steps = [("a", None, 2), ("b", "a", 3), ("c", "b", 9), ("d", "c", 0)]
    gates = GateSet(tuple(Gate(k, k, p, Rectangle((Dimension(0),), ((low, None),))) for k, p, low in steps))
    rows = population_statistics(Sample.from_array([0, 1, 2, 3]), gates, channels=()).rows
    shares = [(row.count, row.percent_of_parent, row.percent_of_total) for row in rows]
    assert shares == [(4, None, 100), (2, 50, 50), (1, 50, 25), (0, 0, 0), (0, None, 0)]
    empty = population_statistics(Sample.from_array([]), gates).rows[1]
    assert (empty.percent_of_total, empty.summaries) == (None, (Summary(0, None, None),))


@needs_reference_data
def test_the_reference_workflows_medians():
    workflow = json.loads((DATA / "workflow.json").read_text(encoding="utf-8"))
    axes = [axis for step in workflow["gates"] for axis in step["dims"]]
    limits = tuple(
        tuple(axis.get(f"{end}_compensated", axis[end]) for end in ("min", "max")) for axis in axes
    )
    cd3 = Gate("cd3", "CD3+", None, Rectangle(tuple(Dimension(axis["channel"]) for axis in axes), limits))
    channels = [workflow["quadrant"]["x_CD4"], workflow["quadrant"]["y_CD8"]]
    row = population_statistics(flowviz.io.read(DATA / workflow["file"]), GateSet((cd3,)), channels).rows[1]
    assert [each.median for each in row.summaries] == pytest.approx(workflow["median_compensated_xy_in_CD3"])


@pytest.mark.parametrize("seed", range(12))
def test_quantiles_are_numpys(seed, monkeypatch):
    monkeypatch.setattr(quantiles, "FEW_VALUES", 3)
    rng = np.random.default_rng(seed)
    values = rng.normal(size=[1, 2, 5, 5000][seed % 4]).round(seed % 3)  # with ties
    shares = [0, 0.1587, 0.5, 0.8413, *rng.random(3), 1]
    assert quantiles.quantiles(values.copy(), shares) == pytest.approx(np.quantile(values, shares))
    rows = rng.normal(size=(3, 50))
    assert quantiles.quantiles(rows.copy(), 0.3) == pytest.approx(np.quantile(rows, 0.3, axis=1))
