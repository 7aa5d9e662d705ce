"""Files that keep their matrix after it was applied, and raw files that must not be taken for them."""

import numpy as np
import pytest

import flowviz
from flowviz import NamedMatrix, compensate, compensation_state
from flowviz.cytometry.scales import Logicle
from tests.fcs_writer import spillover_keyword, write_fcs
from tests.reference import DATA, needs_reference_data
from tests.samples import SPILL, t_cell_events

# Stained tubes. An unstained one has too little spill to tell by, or to matter.
RAW_FILES = [
    "activation/Activation_1.fcs",
    *(f"activation/controls/Compensation-{dye}.fcs" for dye in ("7AAD", "APC", "FITC", "PE")),
    "instruments/bd_canto2_diva.fcs",
    "instruments/bd_fortessa_human_omip021.fcs",
    "instruments/bd_lsr2_peacoqc.fcs",
    "instruments/mouse_tcells_flowsom.fcs",
]
LOGICLE = Logicle(262144, 1, 4.5)


def logicle(values):
    return LOGICLE.forward(values) / LOGICLE.forward(np.array([262144.0]))


@pytest.fixture
def saved(tmp_path):
    def write_and_read(values, matrix, **keywords):
        names = [f"FL{n}-A" for n in range(len(matrix))]
        keywords["SPILL"] = spillover_keyword(names, matrix)
        return flowviz.read(write_fcs(tmp_path / "t.fcs", values, names, keywords=keywords))

    return write_and_read


def random_panel(seed):
    """Six populations, each bright in some of 3 to 11 dyes, as raw values with their matrix."""
    rng = np.random.default_rng(seed)
    size = rng.integers(3, 12)
    matrix = np.maximum(np.eye(size), rng.uniform(0, 0.2, (size, size)) ** 2 * 6)
    levels = (rng.random((6, size)) < 0.3) * 10 ** rng.uniform(3.3, 4.5, (6, size))
    light = (levels[rng.integers(6, size=3000)] * rng.lognormal(0, 0.4, (3000, size))) @ matrix
    return light + rng.normal(size=light.shape) * np.sqrt(60**2 + 3 * light), matrix


def check_both_ways(saved, raw, matrix):
    unit = np.eye(len(matrix))
    for strength in (0.7, 1, 1.3, 1.6):
        assert saved(raw, unit + strength * (matrix - unit)).spillover is not None
    for stored in (raw.clip(0).round(), (raw / 256).clip(0).round()):
        assert saved(stored, matrix).spillover is not None
    assert saved(raw, matrix, transformation="custom").spillover is not None
    compensated = raw @ np.linalg.inv(matrix)
    for stored, keywords in [
        (compensated, {}),
        (compensated.clip(0), {}),
        (np.arcsinh(compensated / 150), {}),
        (logicle(compensated), {}),
        (4096 * logicle(compensated).clip(0), {"transformation": "custom"}),
    ]:
        sample = saved(stored, matrix, **keywords)
        assert (sample.spillover, sample.already_compensated) == (None, True)
        np.testing.assert_array_equal(sample.file_matrix.matrix, matrix)


@pytest.mark.parametrize("seed", range(12))
def test_generated_panels_are_compensated_exactly_once(saved, seed):
    check_both_ways(saved, *random_panel(seed))


@needs_reference_data
@pytest.mark.parametrize("name", RAW_FILES)
def test_real_panels_are_compensated_exactly_once(saved, name):
    sample = flowviz.read(DATA / name)
    check_both_ways(saved, sample.columns(sample.spillover.channels, False), sample.spillover.matrix)


@needs_reference_data
def test_no_raw_reference_file_loses_its_matrix():
    folders = ("activation", "flowjo", "instruments", "plate", "quirks", "spectral")
    with_matrix = 0
    for path in (path for folder in folders for path in (DATA / folder).rglob("*.fcs")):
        try:
            sample = flowviz.read(path)
        except flowviz.FlowvizError:
            continue
        assert sample.spillover == sample.file_matrix, path.name
        with_matrix += sample.spillover is not None
    assert with_matrix >= 48


def test_a_matrix_that_was_left_off_can_be_switched_on(saved):
    stored = t_cell_events()[:, 2:] @ np.linalg.inv(SPILL)
    sample = saved(stored, SPILL)
    state = compensation_state(sample)
    assert (state.label, state.applied) == ("compensated in the file", False)
    assert "below zero" in state.reason
    np.testing.assert_allclose(sample.columns([0, 1]), stored, rtol=1e-6)

    matrix = NamedMatrix.of(sample.file_matrix, sample)
    switched = compensate(sample, matrix)
    np.testing.assert_allclose(switched.columns([0, 1]), stored @ np.linalg.inv(SPILL), atol=0.01)
    assert compensation_state(sample, matrix).applied
    assert "on top of" in compensation_state(sample, matrix).reason
    assert compensation_state(switched, "none") == state


def test_transformed_stains_are_recognised_beside_unused_detectors(saved):
    raw, matrix = random_panel(0)
    stored = raw @ np.linalg.inv(matrix)
    stored[:, 2:] = np.arcsinh(stored[:, 2:] / 150)
    assert compensation_state(saved(stored, matrix)).label == "transformed in the file"


def test_a_dim_tube_on_a_short_range_is_not_taken_for_transformed(saved):
    dim = np.random.default_rng(0).normal(0.5, 0.4, (2000, 2))
    assert saved(dim, SPILL, **{"$P1R": 1000, "$P2R": 1000}).spillover is not None


@needs_reference_data
@pytest.mark.parametrize(
    ("name", "label", "reason"),
    [
        ("faults/r_biexp.fcs", "transformed in the file", "already transformed"),
        ("faults/compensated_with_matrix.fcs", "compensated in the file", "below zero"),
        ("faults/near_identity.fcs", "no compensation applied", "identity"),
        ("faults/fjcomp_beside_raw.fcs", "compensated in the file", "raw twins"),
        ("spectral/DR_CD4 BUV805 (Cells).fcs", "no compensation applied", "raw spectral"),
        ("spectral/INF071_Ctrl_Tetramer.fcs", "unmixed in the file", "already unmixed"),
        ("quirks/spillover_mismatch.fcs", "uncompensated, matrix rejected", "does not match"),
    ],
)
def test_these_files_keep_their_stored_values_and_say_why(name, label, reason):
    sample = flowviz.read(DATA / name)
    state = compensation_state(sample)
    assert (state.label, state.applied) == (label, False)
    assert reason in state.reason
    np.testing.assert_array_equal(sample.columns(sample.channels), sample.columns(sample.channels, False))


@needs_reference_data
def test_these_files_are_compensated():
    unmixed = flowviz.read(DATA / "faults/unmixed_with_correction.fcs")
    assert unmixed.values("PE-A") == pytest.approx([0], abs=1e-9)
    own = NamedMatrix(("FITC-A", "PE-A"), ((1, 0.05), (0, 1)))
    assert compensate(unmixed, own).values("PE-A") == pytest.approx([300])
    commas = flowviz.read(DATA / "faults/spill_decimal_comma.fcs")
    assert abs(np.median(commas.values("CD4")[commas.values("CD8") > 3000])) < 20
