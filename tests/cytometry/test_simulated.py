import numpy as np
import pytest

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.projection import project
from flowviz.cytometry.simulated import EXPERIMENTS, simulated_sample
from flowviz.cytometry.simulated.cytometer import acquire, true_populations

OPENS_ON = {
    "spleen": ("IgM", "IgD", "logicle", 3),
    "monument": ("CD69", "CD25", "logicle", 2),
    "t-cells": ("CD4", "CD8", "logicle", 4),
    "karyotype": ("Chromomycin A3", "Hoechst 33258", "linear", 20),
    "blood": ("CD4", "CD8", "logicle", 4),
    "lineages": ("CD3", "CD19", "logicle", 3),
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_sample_opens_on_its_own_pair_with_its_populations_apart(name):
    sample = simulated_sample(name)
    x, y, scale, fewest = OPENS_ON[name]
    projection = project(sample, default_plane(sample))
    assert [(axis.channel.label, axis.scale.name) for axis in projection.axes] == [(x, scale), (y, scale)]
    assert sum(pile.count for pile in projection.piles) < 0.001 * sample.n_events
    assert len(peaks_on(sample, default_plane(sample))) >= fewest


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_sample_is_labelled_and_the_same_every_time(name):
    sample = simulated_sample(name)
    assert sample.simulated
    assert sample.name.endswith("(simulated)")
    assert np.array_equal(sample.values(0), acquire(EXPERIMENTS[name]).values(0))


def test_spillover_is_recorded_and_compensation_leaves_noise_around_zero():
    sample, helpers = simulated_sample("t-cells"), true_populations(EXPERIMENTS["t-cells"]) == 0
    assert np.median(sample.values("CD8", compensated=False)[helpers]) > 1000
    assert np.median(sample.values("CD8")[helpers]) < 100
    assert np.mean(sample.values("CD8")[helpers] < 0) > 0.1


def test_the_blood_panel_has_twelve_markers():
    assert sum(bool(channel.label) for channel in simulated_sample("blood").channels) == 12
