import numpy as np
import pytest
from defusedxml import ElementTree
from scipy import stats

from flowviz import open_experiment
from flowviz.analysis.settings import Display, FigureChoice
from flowviz.experiment import OneSample
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot, Measure
from flowviz.experiment.edits.gates import reshape_gate
from flowviz.experiment.edits.samples import delete_column, set_conditions
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.suggestions import suggest_condition_plot, suggest_histograms
from flowviz.figures.paper.sheet import render
from flowviz.figures.results import describe_result, sheet_of
from flowviz.figures.screen.results import result_figure
from tests.dosed import EC50, TUBES, above, dosed_experiment, members, percent_positive
from tests.reference import DATA, needs_reference_data

POSITIVE = Measure(statistic="percent", population="cd69")
CURVES = ConditionPlot(measure=POSITIVE, shown_as="doses", x="Dose", split_by="Treatment")
BY_TREATMENT = ConditionPlot(measure=POSITIVE, x="Treatment", only={"Dose": "10"})
STACK = HistogramPlot(
    channel="PE-A", populations=("cd4",), conditions=("Dose",), only={"Donor": "x", "Treatment": "Drug"}
)


@pytest.fixture
def experiment(tmp_path):
    return dosed_experiment(tmp_path)


def percents(rows, column):
    return [percent_positive(f"{row}{column}.fcs") for row in rows]


def test_curves_recover_the_simulated_ec50s_and_give_zero_a_break(experiment):
    described = describe_result(experiment, CURVES.but(colours={"Drug": "#123456"}))
    for name, _, low, high, *_ in described.tables["Fits"][1:]:
        assert low < EC50[name] < high < 1.5 * low
    figure = described.figure
    drug = figure.series[1]  # after the control
    assert (drug.colour, drug.fitted, figure.x.ticks.labels) == (
        "#123456",
        True,
        ("0", "1", "10", "100", "1000"),
    )
    assert list(drug.points[:, 1]) == pytest.approx(
        [p for column in range(1, 8) for p in percents("DEF", column)]
    )
    assert drug.means[0, 0] < figure.axis_break < drug.means[1, 0] == 0
    assert np.isnan(drug.line[2]).all()
    assert drug.means[3, 2:] == pytest.approx(stats.ttest_1samp(percents("DEF", 4), 0).confidence_interval())
    legend = " ".join(described.legend)
    assert "Welch’s t test, with tubes as the replicates and Holm’s correction for 12 comparisons" in legend
    heading, zero, *_ = described.tables["Replicates"]
    assert heading == ["Dose", *["Vehicle"] * 3, *["Drug"] * 3]
    assert zero == pytest.approx([0, *percents("ABCDEF", 1)])


@pytest.mark.parametrize(
    ("changes", "reference"),
    [
        ({}, lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
        ({"log_values": True}, lambda a, b: stats.ttest_ind(np.log(a), np.log(b), equal_var=False)),
        ({"test": "paired", "paired_by": "Donor"}, stats.ttest_rel),
        ({"test": "mann-whitney"}, stats.mannwhitneyu),
    ],
)
def test_groups_are_compared_as_scipy_does(experiment, changes, reference):
    described = describe_result(experiment, BY_TREATMENT.but(**changes))
    ((group, control, *_, p, adjusted),) = described.tables["Tests"][1:]
    assert (group, control) == ("Drug", "Vehicle")
    assert p == adjusted == pytest.approx(reference(percents("ABC", 4), percents("DEF", 4)).pvalue)
    assert bool(described.figure.stars) == (p < 0.05)


def test_pairs_follow_the_donor_and_not_the_order_of_the_tubes(experiment):
    experiment.edit(lambda d: set_conditions(d, {"D4.fcs": {"Donor": "y"}, "E4.fcs": {"Donor": "x"}}), "Swap")
    paired = BY_TREATMENT.but(test="paired", paired_by="Donor")
    expected = stats.ttest_rel(percents("ABC", 4), percents("EDF", 4)).pvalue
    assert describe_result(experiment, paired).tables["Tests"][1][-1] == pytest.approx(expected)
    assert "cannot be paired" in " ".join(describe_result(experiment, paired.but(only={})).legend)


def test_the_legend_says_what_the_data_cannot_support(experiment):
    single = describe_result(experiment, BY_TREATMENT.but(only={"Dose": "10", "Donor": "x"}))
    assert "too few tubes to compare groups" in " ".join(single.legend)
    assert "Tests" not in single.tables
    high = tuple(name for name, conditions in TUBES.items() if conditions["Dose"] in ("100", "1000"))
    described = describe_result(experiment, CURVES.but(left_out=high, only={"Treatment": "Drug"}))
    assert described.tables["Fits"][1][1] is None
    assert not described.figure.series[0].fitted
    assert all(words in " ".join(described.legend) for words in ("No EC50: ", "Left out by hand: A6.fcs"))


def test_a_deleted_gate_or_column_gives_a_note(experiment):
    experiment.edit(lambda d: delete_column(d, "Dose"), "Delete")
    for plot in (CURVES, STACK, BY_TREATMENT):
        assert describe_result(experiment, plot).figure.reason.startswith("The condition “Dose” was deleted.")
    experiment.undo()
    experiment.edit(lambda d: d.but(gates=d.gates.remove("cd4")), "Delete")
    for plot in (CURVES, STACK):
        assert describe_result(experiment, plot).figure.reason.startswith("Its gate was deleted.")


def test_histograms_show_each_tubes_own_gate_and_its_cells(experiment):
    experiment.edit(
        lambda d: reshape_gate(d, "cd69", above("PE-A", 8000), OneSample(sample="D7.fcs")), "Move"
    )
    described = describe_result(experiment, STACK.but(height="area"))
    figure, cd69 = described.figure, members("D7.fcs")[1][:, 3]
    assert [curve.label for curve in figure.curves] == ["0", "1", "3", "10", "30", "100", "1000"]
    areas = [curve.heights.sum() for curve in figure.curves]
    assert areas == pytest.approx([areas[0]] * 7, rel=0.01)
    *_, shared, moved = figure.curves
    assert moved.edges > shared.edges
    assert moved.percents == f"{100 * np.mean(cd69 >= 8000):.1f} %"
    beyond = shared.heights[figure.positions > shared.edges[0]].sum() / shared.heights.sum()
    assert 100 * beyond == pytest.approx(percent_positive("D6.fcs"), abs=1)
    assert "The gate CD69+ is adjusted for D7.fcs." in described.legend
    overlaid = describe_result(
        experiment, STACK.but(layout="overlaid", populations=("cd4", "cd69"), pooled=True, conditions=())
    )
    assert [(curve.label, curve.heights.max()) for curve in overlaid.figure.curves] == [
        ("CD4 T", 100),
        ("CD69+", 100),
    ]


def test_the_plate_puts_each_tube_in_its_well(experiment):
    described = describe_result(experiment, CURVES.but(shown_as="plate"))
    assert described.tables["Replicates"][2][:4] == pytest.approx(
        ["B", *(percent_positive(f"B{n}.fcs") for n in (1, 2, 3))]
    )
    wells = {f"{'ABCDEF'[well.row]}{well.column + 1}.fcs": well.colour for well in described.figure.wells}
    assert wells[max(TUBES, key=percent_positive)] == described.figure.ramp[-1]


@pytest.mark.parametrize(
    "plot", [CURVES, BY_TREATMENT, STACK, STACK.but(layout="overlaid"), CURVES.but(shown_as="plate")]
)
def test_users_text_stays_text_on_screen_and_on_paper(experiment, plot):
    name = "<b>$x^2$</b>"
    experiment.edit(lambda d: d.but(gates=d.gates.rename("cd69", name)), "Rename")
    described = describe_result(experiment, plot)
    shown = str(result_figure(described.figure))
    assert "&lt;b&gt;$x^2$" in shown
    assert "<b>" not in shown
    svg = render(
        sheet_of(described.figure, []), FigureChoice(file_format="svg", black_and_white=True), Display()
    )
    assert name in "".join(ElementTree.fromstring(svg).itertext())


@needs_reference_data
def test_the_yeast_plate_needs_no_tuning():
    plate = open_experiment(DATA / "plate")
    plate.annotate(DATA / "plate" / "doses.csv")
    stack = describe_result(plate, suggest_histograms(Gatherer(plate.roster))).figure
    assert (len(stack.curves), stack.x.title) == (24, "FITC-A")
    _, ec50, low, high, *_ = describe_result(plate, suggest_condition_plot(Gatherer(plate.roster))).tables[
        "Fits"
    ][1]
    medians = plate.statistics("FITC-A").dropna(subset="IP").sort_values("IP")
    halfway = np.interp(medians["median"].iloc[[0, -1]].mean(), medians["median"].cummax(), medians.IP)
    assert low < ec50 < high
    assert ec50 == pytest.approx(halfway, rel=0.25)
