"""Clogs and bubbles: what is flagged, the gate that leaves them out, and time in seconds."""

from dataclasses import replace

import numpy as np
import pytest

import flowviz
from benchmarks.runs import SETUPS, Setup, simulate
from flowviz.analysis.axes import as_typed, resolve_axis, with_typed
from flowviz.analysis.run_traces import run_traces
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.runs.steadiness import flagged_in
from flowviz.cytometry.runs.steady_gate import steady_shape
from flowviz.cytometry.sample import Sample
from flowviz.experiment import runs
from flowviz.io.gatingml import read_gates, write_gates


def held_by(shape, sample):
    return GateSet((Gate("g", "g", None, shape),)).masks(sample)["g"]


@pytest.mark.parametrize("name", SETUPS)
def test_a_fault_is_flagged_and_a_clean_run_is_not(name):
    sample, during = simulate(SETUPS[name], seed=500)
    flagged = flagged_in(sample, flowviz.check_run(sample))
    assert flagged[during].mean() >= 0.95
    assert flagged[~during].mean() < 0.04
    assert flowviz.check_run(simulate(SETUPS[name], 500, faulty=False)[0]).stretches == ()


@pytest.mark.parametrize("setup", [Setup(), Setup(tick=1.0), Setup(shuffled=True), Setup(lasts=20, rate=0.3)])
def test_the_gate_holds_exactly_the_unflagged_events_even_through_gating_ml(setup):
    sample, _ = simulate(setup, seed=1)
    run = flowviz.check_run(sample)
    gates = GateSet((Gate("g", "g", None, steady_shape(sample, run)),))
    for each in (gates, read_gates(write_gates(gates, sample))):
        assert (each.masks(sample)["g"] == ~flagged_in(sample, run)).all()
    assert run.flagged_events == flagged_in(sample, run).sum() > 0


def test_a_clock_that_wraps_is_gated_only_where_its_laps_are_counted():
    plain, _ = simulate(Setup(tick=0.001), seed=2)
    laps, ticks = np.divmod(plain.values("Time"), 16_384)
    columns = np.column_stack([plain.values("FSC-A"), ticks, laps])
    counted = replace(Sample.from_array(columns, ["FSC-A", "Time", "Time MSW"]), keywords=plain.keywords)
    run = flowviz.check_run(counted)
    assert run.stretches == flowviz.check_run(plain).stretches != ()
    assert (held_by(steady_shape(counted, run), counted) == ~flagged_in(counted, run)).all()
    with pytest.raises(flowviz.FlowvizError, match="starts again"):
        steady_shape(Sample.from_array(columns[:, :2], ["FSC-A", "Time"]), run)


@pytest.mark.parametrize(
    ("times", "why"),
    [
        (np.zeros(1000), "does not record"),
        (np.full(1000, np.nan), "does not record"),
        (np.arange(50.0), "300 events"),
        (np.arange(1000) // 500, "too seldom"),
    ],
)
def test_a_run_that_cannot_be_judged_says_why_and_is_still_traced(times, why):
    sample = Sample.from_array(np.column_stack([np.arange(len(times)) + 1e3, times]), ["FSC-A", "Time"])
    assert why in flowviz.check_run(sample).not_judged
    assert len(run_traces(sample).edges) >= 2


def test_one_gate_is_right_for_each_tube_and_changes_no_count_unasked():
    clogged, other = (simulate(setup, seed)[0] for seed, setup in enumerate([Setup(), Setup(tick=0.002)]))
    timeless = Sample.from_array(clogged.columns(range(4)), ["FSC-A", "SSC-A", "FITC-A", "PE-A"])
    samples = [clogged, other, simulate(Setup(), 3, faulty=False)[0], timeless]
    experiment = flowviz.open_experiment([replace(each, name=f"{n}.fcs") for n, each in enumerate(samples)])
    experiment.load_gates(GateSet((Gate("a", "Any", None, Rectangle((Dimension("PE-A"),), ((0, None),))),)))
    kept = [each.n_events - flowviz.check_run(each).flagged_events for each in samples]

    def counts(population):
        return experiment.counts().query("population == @population")["count"].tolist()

    assert runs.check_runs(experiment.roster, seconds=0) == 3
    assert sum("Possible clog" in " ".join(each) for each in experiment.flags().values()) == 2
    assert experiment.unsteady_stretches()[["sample", "kind"]].values.tolist() == [
        ["0.fcs", "clog"],
        ["1.fcs", "clog"],
    ]
    experiment.gate_steady_flow()
    assert (counts("Steady flow"), counts("Any")) == (kept, [30_000] * 4)
    experiment.gate_steady_flow(above_gates=True)
    assert counts("Steady flow/Any") == kept != [30_000] * 4


def test_traces_are_the_rate_and_the_median_of_each_bin():
    sample, _ = simulate(Setup(events=5000), seed=4)
    traces, seconds = run_traces(sample), sample.values("Time") * 0.01
    first = (seconds >= traces.edges[0]) & (seconds < traces.edges[1])
    assert traces.rates[0] == pytest.approx(first.sum() / (traces.edges[1] - traces.edges[0]))
    median = np.quantile(sample.values("FSC-A")[first], 0.5, method="higher")
    assert traces.axes[0].scale.inverse(traces.quartiles[0, 1, 0]) == pytest.approx(median)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_time_is_labelled_and_typed_in_seconds_where_the_file_gives_a_step(scale):
    sample, _ = simulate(Setup(events=1000), seed=5)
    settings = with_typed(sample, AxisSettings(channel="Time", scale=scale), "high", 100)
    axis = resolve_axis(sample, settings, "file")
    assert (axis.title, settings.high, as_typed(sample, settings, "high")) == ("Time (s)", 10_000, 100)
    assert axis.ticks.labels[-1] in ("100", "10²")
    assert axis.scale.inverse(axis.ticks.major[-1]) == pytest.approx(10_000)
    assert resolve_axis(replace(sample, keywords={}), settings, "file").title == "Time"
