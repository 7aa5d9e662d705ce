import numpy as np
import pytest

import flowviz
from flowviz import FlowvizError
from flowviz.analysis.gating import selected
from flowviz.analysis.mode_records import read_findings, record_findings
from flowviz.analysis.modes import as_channels_are_added, choose, scaled_events, search_modes
from flowviz.analysis.populations import events_on_show, population_name
from flowviz.analysis.projection import place, project
from flowviz.analysis.settings import AxisSettings, ModeSearch, Plane, Selection
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.scales import quick
from flowviz.density.modes import RULES
from tests.reference import DATA, needs_reference_data
from tests.samples import sample_of, view_of, write_t_cells

CD4_GATE = Gate("g", "Helpers", None, Rectangle((Dimension("FITC-A", "file"),), ((1500, 1e9),)))
HELPERS = Selection(gates=GateSet((CD4_GATE,)), population="g")


@pytest.fixture
def tube(tmp_path):
    return flowviz.read(write_t_cells(tmp_path / "tube.fcs"))


def phenotypes(summary, brief=False):
    return [summary.phenotype(index, brief) for index in range(len(summary.modes))]


def test_the_defaults_find_the_populations_and_account_for_every_event(tube):
    found = search_modes(tube, ModeSearch())
    assert phenotypes(found.summary) == ["CD4+ CD8−", "CD4− CD8+", "CD4− CD8−"]
    counts = [mode.count for mode in found.summary.modes]
    assert np.divide(counts, 6000) == pytest.approx([0.5, 0.3, 0.2], abs=0.02)
    assert np.bincount(found.labels + 1).tolist() == [found.summary.background, *counts]
    median = np.median(tube.values("CD4")[found.labels == 0])
    assert found.summary.modes[0].medians[0] == pytest.approx(median, rel=1e-3)


def test_a_wide_panel_makes_each_scales_table_once():
    events = np.random.default_rng(0).normal(size=(40_000, 40)) * np.geomspace(100, 3000, 40)
    wide = flowviz.Sample.from_array(events, [f"FL{i}-A" for i in range(40)])
    before = quick._pieces.cache_info()
    _, axes, _ = scaled_events(wide, ModeSearch(), wide.channels, lambda _: None)
    assert len({axis.scale for axis in axes}) > before.maxsize
    assert quick._pieces.cache_info().misses - before.misses <= len(axes)


@pytest.mark.parametrize("compensation", ["file", "none"])
def test_events_are_searched_where_the_maps_put_them(tube, compensation):
    search = ModeSearch(within=HELPERS, compensation=compensation)
    rows, _, points = scaled_events(tube, search, tube.channels, lambda _: None)
    on_maps = [place(tube, AxisSettings(channel=c.index), compensation).positions for c in tube.channels]
    np.testing.assert_allclose(points, np.column_stack(on_maps)[rows], rtol=0, atol=1e-6)  # float32 sums


def test_the_order_of_the_channels_changes_only_the_words(tube):
    one, other = (
        search_modes(tube, ModeSearch(channels=c)).summary for c in (("CD4", "CD8"), ("CD8", "CD4"))
    )
    assert one.digest == other.digest
    assert other.phenotype(0) == "CD8− CD4+"


def test_a_gate_limits_the_search_and_leaves_its_marker_positive(tube):
    found = search_modes(tube, ModeSearch(within=HELPERS))
    inside = selected(tube, HELPERS)
    assert phenotypes(found.summary) == ["CD4+ CD8−"]
    assert found.summary.n_events == inside.sum()
    assert (found.labels[~inside] == -1).all()


def test_a_chosen_mode_is_the_population_on_show_only_in_its_own_sample(tube, tmp_path):
    found = search_modes(tube, ModeSearch())
    plane = view_of(tube).plane.but(mode=choose(tube, ModeSearch(), found.summary, 1, "Singlets"))
    plane = Plane.model_validate_json(plane.model_dump_json())
    assert population_name(plane) == "Singlets / Mode 2 · CD4− CD8+"
    assert project(tube, plane).n_events == found.summary.modes[1].count
    renamed = flowviz.read(write_t_cells(tmp_path / "copy.fcs"))
    np.testing.assert_array_equal(events_on_show(renamed, plane), found.labels == 1)
    with pytest.raises(FlowvizError, match=r"Mode 2 .* another sample"):
        events_on_show(flowviz.read(write_t_cells(tmp_path / "other.fcs", seed=1)), plane)
    with pytest.raises(FlowvizError, match="now gives other modes"):
        events_on_show(tube, plane.but(mode=plane.mode.but(search=ModeSearch(channels=("CD4",)))))


@pytest.mark.parametrize("rule", RULES)
def test_a_record_gives_back_the_findings(tube, rule):
    search, fractions = ModeSearch(rule=rule), []
    read, found = (
        read_findings(record_findings(lambda: tube, search, fractions.append)),
        search_modes(tube, search),
    )
    assert read.summary == found.summary
    np.testing.assert_array_equal(read.labels, found.labels)
    assert 0 <= min(fractions) < 0.5 < max(fractions) <= 1


def test_a_wide_panel_survives_its_record_and_is_added_in_strides():
    sample = sample_of(
        **{f"M{i}": column for i, column in enumerate(np.random.default_rng(0).normal(size=(40, 300)))}
    )
    assert read_findings(record_findings(lambda: sample, ModeSearch(), abs)).summary.bins.total_bins == 5**40
    assert [row.variables for row in as_channels_are_added(sample, ModeSearch())] == [1, 2, *range(3, 40, 5)]


def test_a_rule_that_finds_nothing_leaves_all_in_the_background(tube):
    summary = search_modes(tube, ModeSearch(rule="neighbours", threshold=10**6)).summary
    assert (summary.modes, summary.background) == ((), 6000)


def test_events_that_lack_a_value_are_background_and_counted():
    a, b = np.random.default_rng(0).normal(size=(2, 1000))
    a[:30], b[20:40] = np.nan, np.inf
    found = search_modes(sample_of(A=a, B=b), ModeSearch())
    assert (len(found.summary.modes), found.summary.n_missing) == (1, 40)
    assert (found.labels[:40] == -1).all()


def test_one_event_in_one_channel_is_one_mode():
    summary = search_modes(sample_of(A=[3.0]), ModeSearch(channels=("A",))).summary
    assert [mode.count for mode in summary.modes] == [1]


@pytest.mark.parametrize(
    ("columns", "search", "message"),
    [
        ({"A": []}, ModeSearch(), "holds no events"),
        ({"A": [3.0]}, ModeSearch(), "No stain .* varies"),
        ({"A": [1, 2]}, ModeSearch(channels=()), "No channel is chosen"),
        ({"A": [1, 2], "B": [np.nan] * 2}, ModeSearch(channels=("A", "B")), "Leave out B"),
        ({"FITC-A": [1, 2]}, ModeSearch(within=HELPERS), "population holds no events"),
        ({"A": [1, 2]}, ModeSearch(bins=1), "bins per variable is 1"),
    ],
)
def test_what_cannot_be_searched_is_refused_with_the_cause(columns, search, message):
    with pytest.raises(FlowvizError, match=message):
        search_modes(sample_of(**columns), search)


def reference(name, **options):
    return search_modes(flowviz.read(DATA / "instruments" / name), ModeSearch(**options)).summary


@needs_reference_data
def test_mouse_t_cells_read_as_the_four_populations():
    assert phenotypes(reference("mouse_tcells_flowsom.fcs", channels=("CD3", "CD4", "CD8"))) == [
        "CD3+ CD4+ CD8−",
        "CD3− CD4− CD8−",
        "CD3+ CD4− CD8−",
        "CD3+ CD4− CD8+",
    ]


@needs_reference_data
@pytest.mark.parametrize(
    ("name", "stains", "lineages"),
    [
        (
            "mouse_tcells_flowsom.fcs",
            10,
            ["CD3+ CD4+ CD8− CD19− CD45+", "CD3− CD19+ CD45+", "CD3+ TCRyd+ TCRb−"],
        ),
        (
            "bd_fortessa_human_omip021.fcs",
            14,
            ["CD3+ CD4+ CD8a− CD8b−", "CD3+ CD4− CD8a+ CD8b+", "CD3− CD45RA+"],
        ),
        ("cytof2_panel.fcs", 37, ["CD3+ CD4+ CD8− CD45+", "CD3+ CD4− CD8+ CD45+", "CD3− CD19+ HLADR+"]),
    ],
)
def test_full_panels_show_their_main_lineages(name, stains, lineages):
    summary = reference(name)
    assert len(summary.markers) == stains
    for lineage in lineages:
        assert any(set(lineage.split()) <= set(words.split()) for words in phenotypes(summary)), lineage
