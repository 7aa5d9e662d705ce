import numpy as np
import pytest

from flowviz import Channel, Sample
from flowviz.analysis.modes import search_modes
from flowviz.analysis.phenotypes import phenotype
from flowviz.analysis.settings import ModeSearch
from flowviz.cytometry.simulated import simulated_sample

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


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("instrument", [digital, spectral, log_amplified, mass, transformed])
def test_a_marker_on_every_cell_is_plus_and_one_on_none_is_minus(instrument, seed):
    rng = np.random.default_rng(seed)
    stained = {"CD3": rng.random(N) < 0.75, "CD19": np.zeros(N, bool), "CD45": np.ones(N, bool)}
    columns, kinds = zip(*(instrument(rng, cells) for cells in stained.values()), strict=True)
    channels = [
        Channel(i, label=marker, **{**kind, "name": kind["name"].format(i + 1)})
        for i, (marker, kind) in enumerate(zip(stained, kinds, strict=True))
    ]
    summary = search_modes(
        Sample.from_array(np.column_stack(columns), channels=channels), ModeSearch()
    ).summary
    assert [summary.phenotype(i) for i in (0, 1)] == ["CD3+ CD19− CD45+", "CD3− CD19− CD45+"]
    assert summary.modes[0].brightness[1] < 0.3 < summary.modes[0].brightness[2]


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
