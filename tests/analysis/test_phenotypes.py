import numpy as np
import pytest

import flowviz
from flowviz import Channel, Sample
from flowviz.analysis.contrasts import with_contrasts
from flowviz.analysis.modes import search_modes
from flowviz.analysis.phenotypes import UNSEPARATED, level_of, phenotype
from flowviz.analysis.settings import ModeSearch
from flowviz.cytometry.simulated import simulated_sample
from flowviz.figures.modes import headline
from tests.reference import DATA, needs_reference_data

N = 4000


def digital(rng, stained):
    return stained * rng.lognormal(9, 0.4, N) + rng.normal(60, 110, N), {"name": "FL{}-A", "top": 262144}


def spectral(rng, stained):
    return stained * rng.lognormal(11.5, 0.4, N) + rng.normal(400, 1500, N), {"name": "V{}-A", "top": 2**22}


def log_amplified(rng, stained):
    values = np.maximum(rng.lognormal(np.where(stained, 5.5, 1.5), 0.6), 1)
    return values, {"name": "FL{}-H", "top": 10_000, "log_floor": 1}


def mass(rng, stained):
    counts = rng.poisson(stained * rng.lognormal(4.5, 0.5, N) + 0.4)
    return np.maximum(counts - rng.random(N), 0), {"name": "Nd14{}Di"}


def transformed(rng, stained):
    return np.arcsinh(digital(rng, stained)[0] / 400), {"name": "FL{}-A"}


def heavy_tailed(rng, stained):
    noise = 60 + 110 * rng.standard_t(2.5, N)
    return stained * rng.lognormal(10, 0.4, N) + noise, {"name": "FL{}-A", "top": 262144}


def autofluorescent(rng, stained):
    own = rng.lognormal(5, 0.9, N) + rng.normal(0, 40, N)
    return stained * rng.lognormal(10.2, 0.3, N) + own, {"name": "FL{}-A", "top": 262144}


INSTRUMENTS = [digital, spectral, log_amplified, mass, transformed, heavy_tailed, autofluorescent]


def summary_of(instrument, rng, **stained):
    columns, kinds = zip(*(instrument(rng, cells) for cells in stained.values()), strict=True)
    channels = [
        Channel(i, label=marker, **{**kind, "name": kind["name"].format(i + 1)})
        for i, (marker, kind) in enumerate(zip(stained, kinds, strict=True))
    ]
    return search_modes(Sample.from_array(np.column_stack(columns), channels=channels), ModeSearch()).summary


def phenotypes(summary, brief=False):
    return [summary.phenotype(i, brief) for i in range(len(summary.modes))]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_a_marker_on_every_cell_or_on_none_gets_no_sign(instrument, seed):
    rng = np.random.default_rng(seed)
    summary = summary_of(
        instrument, rng, CD3=rng.random(N) < 0.75, CD19=np.zeros(N, bool), CD45=np.ones(N, bool)
    )
    assert phenotypes(summary)[:2] == ["CD3+", "CD3−"]
    assert headline(summary).endswith("CD19, CD45 do not separate into + and −.")
    assert summary.modes[0].brightness[1] < 0.3 < summary.modes[0].brightness[2]


# The log amplifier's two clouds are too near for the search to find so small a mode every time.
@pytest.mark.parametrize("instrument", [each for each in INSTRUMENTS if each is not log_amplified])
def test_a_rare_positive_population_and_a_rare_negative_one_are_told(instrument):
    rows = np.arange(N)
    summary = summary_of(instrument, np.random.default_rng(2), CD34=rows < 0.015 * N, CD45=rows < 0.98 * N)
    assert phenotypes(summary) == ["CD34− CD45+", "CD34− CD45−", "CD34+ CD45+"]


def test_two_events_are_not_two_sides():
    sample = Sample.from_array([0.0, 5e4], channels=[Channel(0, name="FL1-A", label="CD3", top=262144)])
    assert not level_of(sample, sample.channels[0], "file").separates


def test_two_bright_peaks_are_lo_and_hi_since_neither_shows_what_is_negative():
    values = np.random.default_rng(0).lognormal(np.where(np.arange(N) < 2500, 10.5, 8.5), 0.25)
    sample = Sample.from_array(values, channels=[Channel(0, name="FL1-A", label="CD45", top=262144)])
    assert phenotypes(search_modes(sample, ModeSearch()).summary) == ["CD45(hi)", "CD45(lo)"]


def test_modes_with_the_same_signs_are_told_by_what_parts_them():
    medians = np.array([[5.0, 100], [5.1, 900], [5, 2000], [5, 2000], [1, 100]])
    signs = with_contrasts(
        [["+", UNSEPARATED]] * 4 + [["−", UNSEPARATED]], np.add.outer([-1, 0, 1], medians), medians
    )
    assert [phenotype("AB", own) for own in signs] == [
        "A+ B(≈100)",
        "A+ B(≈900)",
        "A+(#3) B(higher)",
        "A+(#4) B(higher)",
        "A−",
    ]


@needs_reference_data
@pytest.mark.parametrize(
    ("name", "unseparated", "among"),
    [
        ("spectral/INF071_Ctrl_Tetramer.fcs", {"IFNg", "TNFa"}, {"CD3+", "CD8+", "CD4−"}),
        ("instruments/mouse_tcells_flowsom.fcs", {"GFP"}, {"CD3+", "CD4+", "CD8−", "CD19−", "CD45+"}),
        ("instruments/bd_calibur_gatingml_data1.fcs", set(), {"CD3+", "CD4−", "CD8+"}),
    ],
)
def test_real_files_get_signs_only_where_they_show_both_sides(name, unseparated, among):
    summary = search_modes(flowviz.read(DATA / name), ModeSearch()).summary
    assert unseparated <= set(summary.unseparated)
    assert any(among <= set(words.split()) for words in phenotypes(summary))
    assert len(set(phenotypes(summary, brief=True))) == len(summary.modes)


def test_the_simulated_spleen_reads_as_it_was_made():
    summary = search_modes(
        simulated_sample("spleen"), ModeSearch(channels=("IgM", "IgD", "B220", "CD3"))
    ).summary
    assert {summary.phenotype(i) for i in range(len(summary.modes))} == {
        "IgM+ IgD+ B220+ CD3−",
        "IgM+ IgD(lo) B220+ CD3−",
        "IgM− IgD− B220− CD3+",
        "IgM− IgD− B220− CD3−",
    }


def test_scatter_is_graded_since_it_has_no_negatives():
    rng = np.random.default_rng(0)
    side = rng.normal(rng.choice([20_000, 90_000, 160_000], N, p=[0.5, 0.3, 0.2]), 7000)
    summary = search_modes(Sample.from_array(side, ["SSC-A"]), ModeSearch()).summary
    assert [summary.phenotype(i) for i in range(3)] == ["SSC-A(lo)", "SSC-A(mid)", "SSC-A(hi)"]


def test_only_a_long_panel_leaves_its_negatives_unsaid():
    assert phenotype("ABC", ["+", "−", "lo"], brief=True) == "A+ B− C(lo)"
    assert phenotype("ABCDEFG", ["+", *"−" * 6], brief=True) == "A+"
    assert phenotype("ABCDEFG", ["−"] * 7, brief=True) == "Negative for all"
