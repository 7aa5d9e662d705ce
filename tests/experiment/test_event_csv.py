"""Events as CSV give back every value, under headings that a spreadsheet leaves as text."""

import csv

import numpy as np
import pytest

import flowviz
from flowviz.analysis import tables
from flowviz.cli import main
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from tests.samples import write_t_cells


def rows_of(path):
    headings, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    return headings, np.array([[float(cell or "nan") for cell in row] for row in rows])


@pytest.mark.parametrize("gated", [False, True])
def test_every_value_comes_back_exactly(gated, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", 300)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 3)) * 10.0 ** rng.integers(-30, 30, (1000, 3))
    values[:, 0] = np.arange(1000) + 1.7e9 + 1e-3
    values[400:403, 1] = np.nan, np.inf, -np.inf
    experiment = flowviz.open_experiment(flowviz.Sample.from_array(values, ["Order", "=1+1", 'a,"b']))
    middle = Rectangle((Dimension("Order"),), ((1.7e9 + 350, 1.7e9 + 620),))
    experiment.load_gates(GateSet((Gate("middle", "Middle", None, middle),)))
    experiment.export_events(tmp_path / "events.csv", "Middle" if gated else None)
    headings, written = rows_of(tmp_path / "events.csv")
    assert headings == ["Order", "'=1+1", 'a,"b']
    np.testing.assert_array_equal(written, values[350:620] if gated else values)
    assert b"nan" not in (tmp_path / "events.csv").read_bytes().lower()


def test_the_command_writes_compensated_values_that_flowviz_reads_again(tmp_path):
    tube = write_t_cells(tmp_path / "tube.fcs", 500)
    assert main(["export", str(tube), "-o", str(tmp_path / "tube.csv")]) == 0
    sample, again = flowviz.read(tube), flowviz.read(tmp_path / "tube.csv")
    assert sample.spillover
    np.testing.assert_array_equal(rows_of(tmp_path / "tube.csv")[1], sample.columns(sample.channels))
    np.testing.assert_allclose(again.columns(again.channels), sample.columns(sample.channels), rtol=1e-12)
