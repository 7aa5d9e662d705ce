import numpy as np
import pytest

from flowviz import Sample
from flowviz.analysis.modes import search_modes
from flowviz.analysis.settings import ModeSearch


@pytest.mark.parametrize("decades", [4, 5.4])
def test_negatives_piled_on_channel_zero_do_not_split_populations(decades):
    rng = np.random.default_rng(3)
    stained = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]], [3000, 1800, 1200], axis=0)
    signal = rng.normal(20, 150, stained.shape) + stained * rng.lognormal(9.5, 0.35, stained.shape)
    positions = 1 + np.log10(np.maximum(signal, 1e-9) / 262144) / decades
    sample = Sample.from_array(np.floor(1024 * positions).clip(0, 1023), ["CD3", "CD4", "CD8", "CD19"])

    summary = search_modes(sample, ModeSearch()).summary

    assert [mode.count for mode in summary.modes] == pytest.approx([3000, 1800, 1200], abs=15)
    phenotypes = ["CD3+ CD4+ CD8− CD19−", "CD3+ CD4− CD8+ CD19−", "CD3− CD4− CD8− CD19+"]
    assert [summary.phenotype(index) for index in range(3)] == phenotypes
