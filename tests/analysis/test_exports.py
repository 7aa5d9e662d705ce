"""Exported files get the right axes, default channels and phenotypes."""

import re

import numpy as np
import pytest

import flowviz
from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import default_pair
from flowviz.analysis.gate_sketches import Sketch, new_gate
from flowviz.analysis.mode_channels import marker_names, stained_channels
from flowviz.analysis.modes import search_modes
from flowviz.analysis.projection import place
from flowviz.analysis.settings import AxisSettings, ModeSearch, Plane
from flowviz.cytometry.scales import Arcsinh, Linear
from tests.exports import CELL_TYPE, MARKERS, PHENOTYPES, N, fluorescence, ions, on_display, scatter, table
from tests.reference import DATA, needs_reference_data

METALS = dict(zip(MARKERS, (("Er", 170), ("Nd", 145), ("Nd", 146), ("Cd", 112)), strict=True))
BOOKKEEPING = {
    "cluster": CELL_TYPE + 1,
    "condition": np.arange(N) % 2,
    "UMAP_1": CELL_TYPE + np.arange(N) / N,
}


def axis_of(sample, key, **settings):
    return resolve_axis(sample, AxisSettings(channel=key, **settings), "file")


def phenotypes(sample):
    summary = search_modes(sample, ModeSearch()).summary
    return [summary.phenotype(index) for index in range(len(summary.modes))]


def signs_only(phenotype):
    return re.sub(r"\(.*?\)", "", phenotype)


def fault(name):
    return flowviz.read(DATA / "faults" / name)


@pytest.mark.parametrize("length", [256, 1024, 4096])
def test_channel_values_lie_on_their_display_scale(length):
    sizes = {name: (values * length / 262144).round() for name, values in scatter().items()}
    stains = {name: on_display(values, length).round() for name, values in fluorescence().items()}
    sample = table(sizes, stains, BOOKKEEPING)
    axes = [axis_of(sample, name) for name in (*sizes, *stains)]
    assert {(axis.scale, axis.limits) for axis in axes} == {(Linear(), (0, length))}
    assert phenotypes(sample) == PHENOTYPES


def test_negatives_that_a_log_display_piled_on_zero_do_not_make_the_rest_positive():
    stains = {name: (np.log(v.clip(1)) / np.log(262144) * 1024).round() for name, v in fluorescence().items()}
    assert set(map(signs_only, phenotypes(table(stains)))) == set(PHENOTYPES)


def test_a_display_scale_made_in_r_is_not_transformed_again():
    sample = table(scatter(), {name: on_display(values, 4096) for name, values in fluorescence().items()})
    assert axis_of(sample, "CD4").scale == Linear()
    assert axis_of(sample, "FSC-A").limits[1] > 100_000
    assert phenotypes(sample) == PHENOTYPES


@pytest.mark.parametrize(("raw", "cofactor"), [(fluorescence(), 150), (ions(), 5)])
@pytest.mark.parametrize("naming", ["{}_asinh", "asinh({})", "{}_asinh_aligned"])
def test_transformed_columns_beside_raw_ones_count_once(raw, cofactor, naming):
    copies = {naming.format(name): np.arcsinh(values / cofactor) for name, values in raw.items()}
    sample = table(raw, copies, BOOKKEEPING)
    assert axis_of(sample, naming.format("CD4")).scale == Linear() != axis_of(sample, "CD4").scale
    assert default_pair(sample) == (5, 6)
    assert phenotypes(sample) == PHENOTYPES


@pytest.mark.parametrize(
    ("name", "label", "spread"),
    [
        ("{marker}", "{symbol}{mass}", "all"),
        ("{symbol}{mass}Di", "{mass}{symbol}_{marker} (v)", "above zero"),
        ("{marker}_{mass}{symbol}", "", "above zero"),
        ("{marker}({symbol}{mass})Dd", "", "all"),
        ("X{mass}{symbol}_{marker}", "", "none"),
        ("{symbol}{mass}Di___{marker}", "", "above zero"),
        *(("{marker}", "", spread) for spread in ("all", "above zero", "none")),
    ],
)
def test_ion_counts_are_known_wherever_the_metal_is(name, label, spread):
    words = [{"marker": marker, "symbol": s, "mass": m} for marker, (s, m) in METALS.items()]
    counts = {name.format(**each): ions(spread)[each["marker"]] for each in words}
    upkeep = {"DNA1": np.random.default_rng(0).normal(900, 90, N), "Event_length": 20 + np.arange(N) % 9}
    labels = {name.format(**each): label.format(**each) for each in words}
    sample = table(counts, upkeep, BOOKKEEPING, labels=labels)
    assert axis_of(sample, "CD4").scale == Arcsinh(5)
    assert not axis_of(sample, "CD4").title.startswith("Nd145 ")
    assert marker_names(stained_channels(sample)) == MARKERS


def test_spectral_detectors_give_way_to_the_dyes_unmixed_from_them():
    rng = np.random.default_rng(0)
    detectors = {
        f"V{n} ({400 + 20 * n})-A": fluorescence()["CD3"] + rng.normal(0, 50, N) for n in range(1, 17)
    }
    assert marker_names(stained_channels(table(scatter(), detectors, fluorescence()))) == MARKERS
    assert len(stained_channels(table(scatter(), detectors))) == 16


def test_an_images_intensity_gets_decades_and_a_map_or_a_code_does_not():
    sample = table(fluorescence(), BOOKKEEPING, {"Total Intensity (FITC)": fluorescence()["CD8"]})
    assert axis_of(sample, "Total Intensity (FITC)").scale.name == "logicle"
    assert {axis_of(sample, name).scale for name in BOOKKEEPING} == {Linear()}


@pytest.mark.parametrize(("share", "middle"), [(0.005, 180_000), (0.015, 90_000), (0.04, 230_000)])
def test_a_rare_population_stays_on_a_scatter_axis(share, middle):
    rng = np.random.default_rng(0)
    beads = rng.normal(middle, 0.04 * middle, int(share * 10_000))
    sample = table({"FSC-A": np.concatenate([rng.normal(30_000, 4000, 10_000), beads])})
    assert axis_of(sample, "FSC-A").limits[1] > beads.max()


def test_a_trail_of_aggregates_or_a_saturated_pile_does_not_lengthen_it():
    rng = np.random.default_rng(0)
    trail = np.minimum(40_000 + rng.exponential(150_000, 150), 262_143)
    sample = table({"FSC-A": np.concatenate([rng.normal(30_000, 4000, 10_000), trail])})
    assert axis_of(sample, "FSC-A").limits[1] < 120_000


@pytest.mark.parametrize("scale", [None, "logicle", "arcsinh"])
@pytest.mark.parametrize("last", [0, 2])
def test_an_axis_covers_values_that_lie_below_zero(scale, last):
    values = np.random.default_rng(0).uniform(-500, last, N)
    low, high = axis_of(table({"y": values}), "y", scale=scale).limits
    assert -5000 < low < -490
    assert last - 1 < high < 5000


@pytest.mark.parametrize("start", [1.7e9, 1.7e12])
def test_unix_times_keep_their_detail_and_gates_keep_the_times(start):
    times = start + np.linspace(0, 120, N)
    sample = table({"Time": times}, fluorescence())
    plane = Plane(x=AxisSettings(channel="Time"), y=AxisSettings(channel="CD4"))
    placed = place(sample, plane.x, "file")
    assert placed.axis.title == f"Time − {start:,.0f}"
    assert placed.axis.limits == pytest.approx((start - 6, start + 126), abs=0.01, rel=0)
    np.testing.assert_allclose(placed.positions, times - start, atol=1e-4)
    shape = new_gate(sample, plane, Sketch(tool="range", points=((30, 0), (60, 0)))).shape
    assert (shape.dimensions[0].transform, shape.limits) == (Linear(), ((start + 30, start + 60),))
    quadrants = new_gate(sample, plane, Sketch(tool="quadrant", points=((30, 0.5),))).shape
    assert quadrants.dividers == ((start + 30,), (0.5,))


@needs_reference_data
@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("channel_values.csv", "linear"),
        ("mass_marker_names.fcs", "arcsinh"),
        *((f"{name}.fcs", "logicle") for name in ("stock_labels", "dye_names", "imaging_features")),
        ("fjcomp_beside_raw.fcs", "logicle"),
    ],
)
def test_the_reference_exports_give_their_three_phenotypes(name, scale):
    sample = fault(name)
    assert axis_of(sample, "CD3").scale.name == scale
    assert phenotypes(sample) == PHENOTYPES


@needs_reference_data
def test_the_reference_exports_open_on_the_right_axes():
    for name, pair in (
        ("fjcomp_beside_raw.fcs", ["FJComp-PE-A", "FJComp-PerCP-A"]),
        ("bsc_scatter.fcs", ["FSC-A", "BSC-A"]),
    ):
        sample = fault(name)
        assert [sample.channels[index].name for index in default_pair(sample)] == pair
    for name, keys in (
        ("rare_scatter.fcs", ["FSC-A", "SSC-A"]),
        ("all_negative.csv", ["y_flipped"]),
        ("epoch.csv", ["Time"]),
    ):
        sample = fault(name)
        for key in keys:
            (low, high), values = axis_of(sample, key).limits, sample.values(key)
            assert low <= values.min()
            assert values.max() <= high < low + 1.5 * np.ptp(values)
