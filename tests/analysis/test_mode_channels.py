import numpy as np

from flowviz import Sample
from flowviz.analysis.mode_channels import marker_names, stained_channels


def panel(*titles, change=lambda values: None):
    names, labels = zip(*(title.partition("=")[::2] for title in titles), strict=True)
    values = np.random.default_rng(0).normal(50, 100, (2000, len(titles)))
    change(values)
    return Sample.from_array(values, names, labels=labels)


def names(sample):
    return [channel.name for channel in stained_channels(sample)]


def test_each_detector_is_taken_once():
    assert names(panel("Time", "FSC-A", "FITC-H", "FITC-A", "FITC-W", "PE-H")) == ["FITC-A", "PE-H"]
    assert names(panel("FITC-A", "PE-A", "Comp-FITC-A", "Comp-PE-A")) == ["Comp-FITC-A", "Comp-PE-A"]
    assert names(panel("FL2-A", "FL2-H=CD8")) == ["FL2-H"]


def test_empty_and_constant_channels_are_left_out():
    def spoil(values):
        values[:, 1], values[:, 2], values[:10, 0] = 7, np.nan, np.nan

    assert names(panel("FITC-A", "PE-A", "APC-A", "BV421-A=EMPTY", change=spoil)) == ["FITC-A"]


def test_an_unnamed_detector_among_named_ones_counts_only_if_cells_shine_in_it():
    def shine(values):
        values[:600, 3] += 20_000

    sample = panel("PE-A=CD19", "APC-A=CD3", "BV421-A=CD4", "FITC-A", "BV605-A", change=shine)
    assert marker_names(stained_channels(sample)) == ("CD3", "CD4", "CD19", "FITC-A")


def test_two_channels_of_one_marker_are_told_apart():
    sample = panel("FITC-A=CD3", "PE-A=CD3", "FL5", "FL5")
    assert marker_names(sample.channels) == ("CD3 FITC-A", "CD3 PE-A", "FL5 (3)", "FL5 (4)")


def test_a_tables_headings_are_markers_whether_or_not_cells_shine_in_them():
    assert names(panel("CD3", "CD4", "CD8", "CD19", "IgM", "BV605-A")) == ["CD3", "CD4", "CD8", "CD19", "IgM"]
