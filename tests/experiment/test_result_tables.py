import numpy as np
import pytest
from scipy import stats

from flowviz import FlowvizError, open_experiment
from flowviz.cytometry import statistics
from flowviz.experiment import OneSample
from flowviz.experiment.definitions import Measure, TableDefinition
from flowviz.experiment.doses import doses_of, in_order
from flowviz.experiment.edits.gates import reshape_gate
from flowviz.experiment.edits.results import set_definition
from flowviz.experiment.edits.samples import rename_column
from flowviz.experiment.gathering import Gatherer, Unfinished
from flowviz.experiment.result_tables import work_out
from flowviz.experiment.suggestions import suggest_condition_plot, suggest_histograms
from tests.dosed import TUBES, above, dosed_experiment, members, percent_positive
from tests.samples import sample_of

KINDS = ("median", "mean", "geometric_mean", "robust_cv", "percentile")
TABLE = TableDefinition(
    columns=(
        Measure(population="cd69"),
        Measure(statistic="percent", population="cd69", of="cells"),
        *(Measure(statistic=kind, population="cd4", channel="PE-A", percentile=90) for kind in KINDS),
    ),
    intervals=True,
)


@pytest.fixture
def experiment(tmp_path):
    return dosed_experiment(tmp_path)


def test_the_table_and_the_library_equal_numpy_and_scipy(experiment):
    table = experiment.table(TABLE).set_index("Sample")
    library = experiment.statistics("CD69", [90], percent_of="Cells").set_index(["sample", "population"])
    for name in ("A1.fcs", "E4.fcs"):
        cells, cd4, cd69 = members(name)
        values, k = cd4[:, 3], len(cd69)
        low, median, high = np.percentile(values, [15.87, 50, 84.13])
        expected = [
            *(k, stats.chi2.ppf(0.025, 2 * k) / 2, stats.chi2.ppf(0.975, 2 * k + 2) / 2),
            *(100 * np.array([k / len(cells), *stats.binomtest(k, len(cells)).proportion_ci()])),
            *(median, values.mean(), stats.gmean(values[values > 0]), 100 * np.mean(values <= 0)),
            *(50 * (high - low) / abs(median), np.percentile(values, 90)),
        ]
        assert list(table.loc[name].iloc[3:15]) == pytest.approx(expected)
        counted = [
            f"{each}{end}" for each in ("count", "percent_of_ancestor") for end in ("", "_low", "_high")
        ]
        measured = [*KINDS[:3], "percent_not_positive", "robust_cv", "percentile_90"]
        found = [
            *library.loc[name, "Cells/CD4 T/CD69+"][counted],
            *library.loc[name, "Cells/CD4 T"][measured],
        ]
        assert found == pytest.approx(expected)
    assert list(table.columns[6:8]) == ["CD69+: % of Cells", "CD69+: % of Cells, 95 % low"]
    long = experiment.table(TABLE, long=True)
    assert list(long[long.Statistic == "Median CD69 PE-A"].Value) == list(table["CD4 T: Median CD69 PE-A"])
    with pytest.raises(FlowvizError, match="percentile"):
        experiment.statistics("CD69", [101])


def test_intervals_and_geometric_means_at_their_edges():
    assert statistics.percent_interval(0, 10) == pytest.approx((0, 100 * (1 - 0.025**0.1)))
    assert statistics.percent_interval(10, 10) == pytest.approx((100 * 0.025**0.1, 100))
    assert statistics.count_interval(0) == pytest.approx((0, -np.log(0.025)))
    row = open_experiment(sample_of(A=[-1.0, 0], B=[1, 2])).statistics("A").iloc[0]
    assert (np.isnan(row.geometric_mean), row.percent_not_positive, row["median"]) == (True, 100, -0.5)


def test_an_edit_redoes_only_what_it_touched_and_the_row_says_so(experiment, monkeypatch):
    before, summarised, summarise = experiment.table(TABLE), [], statistics.summarise
    monkeypatch.setattr(statistics, "summarise", lambda values: summarised.append(1) or summarise(values))
    experiment.edit(lambda d: reshape_gate(d, "cd69", above("PE-A", 8000)), "Move")
    assert (experiment.table(TABLE)["CD69+: Count"] < before["CD69+: Count"]).all()
    assert not summarised
    experiment.edit(
        lambda d: reshape_gate(d, "cd4", above("FITC-A", 7000), OneSample(sample="A2.fcs")), "Move"
    )
    assert list(experiment.table(TABLE)["Adjusted gates"][:3]) == ["", "CD4 T", ""]
    assert len(summarised) == 1


def test_slices_go_on_from_where_they_stopped(experiment):
    progress = []
    while True:
        try:
            table = work_out(Gatherer(experiment.roster, seconds=-1), TABLE)
            break
        except Unfinished as so_far:
            progress.append((so_far.done, so_far.total))
    assert progress == [(n, 42) for n in range(1, 42)]
    assert [row.readings[0].value for row in table.rows] == [len(members(name)[2]) for name in TUBES]


def test_a_deleted_gate_leaves_a_note_and_the_other_columns(experiment):
    experiment.edit(lambda d: set_definition(d, 0, TABLE).but(gates=d.gates.remove("cd69")), "Delete")
    row = experiment.table().iloc[0]
    assert row["Deleted gate: Count"] is None
    assert row.Note.startswith("Its gate was deleted.")
    assert row["CD4 T: Median CD69 PE-A"] == np.median(members("A1.fcs")[1][:, 3])


def test_suggestions_find_the_design_and_follow_a_renamed_column(experiment):
    assert list(experiment.table()["CD69+: % of CD4 T"]) == pytest.approx(list(map(percent_positive, TUBES)))
    plot, curves = (
        suggest(Gatherer(experiment.roster)) for suggest in (suggest_condition_plot, suggest_histograms)
    )
    assert (plot.shown_as, plot.x, plot.split_by, plot.measure.population) == (
        "doses",
        "Dose",
        "Treatment",
        "cd69",
    )
    assert (curves.channel, curves.populations, curves.pooled) == ("PE-A", ("cd4",), True)
    experiment.edit(
        lambda d: set_definition(set_definition(d, 0, plot), 0, curves.but(only={"Dose": "1"})), "Keep"
    )
    renamed = experiment.edit(lambda d: rename_column(d, "Dose", "nM"), "Rename")
    assert renamed.condition_plots[0].x == "nM"
    assert (renamed.histograms[0].conditions, renamed.histograms[0].only) == (
        ("Treatment", "nM"),
        {"nM": "1"},
    )


def test_with_no_gates_the_stain_that_differs_between_tubes_is_suggested(experiment):
    experiment.undo()
    plot = suggest_condition_plot(Gatherer(experiment.roster))
    assert (plot.shown_as, plot.measure.statistic, plot.measure.channel) == ("plate", "median", "PE-A")


def test_doses_may_have_units():
    doses = doses_of(["1 µM", "10 nM", "Vehicle", "0", "0.1uM", ""])
    assert (doses.amounts, doses.unit) == (
        {"1 µM": 1000, "10 nM": 10, "Vehicle": 0, "0": 0, "0.1uM": 100},
        "nM",
    )
    assert in_order(["1 µM", "", "10 nM"]) == ["10 nM", "1 µM", ""]
    for values in (["1 nM", "2 ng/ml"], ["1", "2 nM"], ["Stim-1", "Stim-2"], ["-1", "1"], ["0"]):
        assert doses_of(values) is None
