import numpy as np
import pytest

import flowviz
from flowviz.cytometry.channel_kinds import Kind, kind_of
from tests.exports import CELL_TYPE, MARKERS, N, fluorescence, ions, on_display, scatter, table
from tests.fcs_writer import write_fcs
from tests.reference import DATA, manifest, needs_reference_data


def kinds(sample, keys=MARKERS):
    return {kind_of(sample, key).kind for key in keys}


def saved(tmp_path, columns, keywords):
    write_fcs(
        tmp_path / "tube.fcs", np.column_stack(list(columns.values())), list(columns), keywords=keywords
    )
    return flowviz.read(tmp_path / "tube.fcs")


@pytest.mark.parametrize(
    "name",
    [
        "Event_length", "Center", "Residual", "beadDist", "bc_separation_dist", "FSC-W", "FSC.W", "FITC-T",
        "SpectralEventWidth", "Size (FSC)", "Size..FSC.", "Radial Moment (SSC (Imaging))",
        "Total Intensity (FITC*)", "Center of Mass (X) (FSC)", "DeltaTime0", "Delta CoM (FSC/FITC)",
        "Correlation (FSC/FITC)", "LightLoss (Violet)-A", "SaturatedChannels1", "PlateLocationX",
        "AreaSquareMicrons", "CircularityPercent", "AverageNormIntensity", "EntropyCoOccurrence",
        "MajorDiameterMicrons", "UMAP_X", "umap_1", "X_umap2", "tSNE1", "optsne_2", "FItSNE_Y", "PC1",
        "FlowSOM_metacluster", "cluster_id", "Phenograph", "SampleID", "OmiqFileIndex", "Orig_Row_Number",
        "condition",
    ],
)  # fmt: skip
def test_features_maps_and_labels_are_no_stains(name):
    sample = table(fluorescence(), {name: np.random.default_rng(0).normal(500, 90, N)})
    assert kinds(sample, [name]) == {Kind.NOT_A_STAIN}


@pytest.mark.parametrize("name", ["Id2", "IdU", "SSEA-4", "PC5-A", "PC7", "CD45RA", "Ly-6C", "T-bet", "CFSE"])
def test_stains_with_like_names_stay_stains(name):
    assert kinds(table(scatter(), {name: fluorescence()["CD4"]}), [name]) == {Kind.RAW_FLUORESCENCE}


def test_codes_counters_and_scores_are_known_by_their_values():
    rng = np.random.default_rng(0)
    extras = {
        "meta20": CELL_TYPE + 4,
        "stim": rng.integers(0, 2, N),
        "n": np.arange(N),
        "prob": rng.random(N),
    }
    assert kinds(table(fluorescence(), extras), extras) == {Kind.NOT_A_STAIN}
    counts = table(ions("none"), {"k": CELL_TYPE, "pSTAT5": rng.poisson(1.5, N)})
    assert [kind_of(counts, name).kind for name in ("k", "pSTAT5")] == [Kind.NOT_A_STAIN, Kind.ION_COUNTS]


def test_unix_times_are_known_under_any_name():
    assert kinds(table(fluorescence(), {"acquired": 1.7e9 + np.arange(N) / 40}), ["acquired"]) == {Kind.TIME}


def test_a_table_sorted_by_a_stain_keeps_it():
    assert kinds(table(fluorescence(), {"IgM": np.sort(fluorescence()["CD4"])}), ["IgM"]) == {
        Kind.RAW_FLUORESCENCE
    }


def test_a_transformed_copy_is_known_under_any_name():
    raw = fluorescence()
    sample = table(raw, {"helper": np.arcsinh(raw["CD4"] / 500)})
    assert (kind_of(sample, "helper").made_from, kinds(sample)) == (1, {Kind.RAW_FLUORESCENCE})


def test_unstained_clipped_or_rounded_fluorescence_stays_fluorescence():
    rng = np.random.default_rng(0)
    for columns in (
        {marker: rng.normal(50, 80, N) for marker in MARKERS},
        {marker: rng.lognormal(5, 0.4, N).round() for marker in MARKERS} | scatter(),
        {marker: values.clip(0).round() for marker, values in fluorescence().items()},
    ):
        assert kinds(table(columns)) == {Kind.RAW_FLUORESCENCE}


def test_dim_and_spare_masses_do_not_make_counts_look_transformed():
    rng = np.random.default_rng(0)
    dim = {f"{160 + n}Dy_CD{100 + n}": rng.poisson(0.5, N) * rng.random(N) for n in range(5)}
    dim |= {f"Xe{124 + n}Di": rng.poisson(0.2, N) * rng.random(N) for n in range(12)}
    assert kinds(table(ions(), dim), [*MARKERS, *dim]) == {Kind.ION_COUNTS}


def test_the_files_own_keywords_count(tmp_path):
    columns = dict(zip(("a", "b", "c", "d"), fluorescence().values(), strict=True))
    stated = {"$P1TYPE": "Forward_Scatter", "$P2TYPE": "Unmixed Fluorescence", "$P3FEATURE": "MaskSize"}
    sample = saved(tmp_path, columns, stated)
    assert [kind_of(sample, name).kind for name in "abc"] == [
        Kind.FORWARD_SCATTER,
        Kind.COMPENSATED_FLUORESCENCE,
        Kind.NOT_A_STAIN,
    ]
    all_positive = {marker: values + 30 for marker, values in ions().items()}
    assert kinds(saved(tmp_path, all_positive, {"$CYT": "DVSSCIENCES-CYTOF-7.0"})) == {Kind.ION_COUNTS}


def test_channel_values_are_known_in_an_fcs_file_that_keeps_its_old_range(tmp_path):
    columns = {name: (values / 256).round() for name, values in scatter().items()}
    columns |= {name: on_display(values, 1024).round() for name, values in fluorescence().items()}
    sample = saved(tmp_path, columns, {f"$P{n}R": "262144" for n in range(1, 7)})
    assert {kind_of(sample, channel).resolution for channel in sample.channels} == {1024}


@needs_reference_data
def test_instruments_own_files_are_never_taken_for_exports():
    for name in set(manifest("instruments")) - {"cytof2_panel.fcs"}:
        try:
            sample = flowviz.read(DATA / "instruments" / name)
        except flowviz.FlowvizError:
            continue
        linear = [channel for channel in sample.channels if not channel.stored_as_log]
        assert not kinds(sample, linear) & {Kind.TRANSFORMED, Kind.ION_COUNTS}, name
