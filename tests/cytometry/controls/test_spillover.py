"""A matrix from controls, against the matrix that the controls were simulated with."""

from dataclasses import replace

import numpy as np
import pytest

import flowviz
from flowviz import ControlChoices, FlowvizError, compute_spillover
from flowviz.cli import main
from flowviz.cytometry.controls import checks
from flowviz.cytometry.controls.names import detector_named, dye_names, names_control
from flowviz.cytometry.simulated.controls import simulate_controls
from flowviz.experiment.controls import controls_under
from flowviz.io.matrix import matrix_csv, read_matrix
from tests.fcs_writer import write_fcs
from tests.reference import DATA, needs_reference_data

NAMES = ["FITC-A", "PE-A", "PerCP-A", "APC-A"]
ROW = np.array([0.04, 1, 0.3, 0.01])
GLOW = np.array([120, 80, 50, 15])
SPECTRAL_GLOW = np.exp(-np.arange(32) / 9)


def tube(share=0.3, median=8000, width=0.6, glow=1.0, row=ROW, n=20_000, seed=0, name="Tube", top=262143):
    """Cells with no scatter. The stained ones are `glow` times as autofluorescent as the rest."""
    rng = np.random.default_rng(seed)
    stained = rng.random(n) < share
    light = np.outer(np.where(stained, glow, 1) * rng.lognormal(0, 0.35, n), GLOW[: len(row)])
    light += np.outer(stained * median * rng.lognormal(0, width, n), row)
    values = np.minimum(rng.normal(light, np.sqrt(2 * light + 30**2)), top)
    return flowviz.Sample.from_array(values, NAMES[: len(row)], name=name)


@pytest.mark.parametrize(
    ("seed", "unstained", "log"), [(11, True, False), (12, False, False), (13, True, True)]
)
def test_no_coefficient_of_troublesome_cell_controls_is_off_by_half_a_percent(seed, unstained, log):
    controls = simulate_controls(seed, log_amplified=log)
    found = compute_spillover(list(controls.stained.values()), controls.unstained if unstained else None)
    frame = found.to_frame()
    assert list(frame.index) == list(frame.columns) == list(controls.stained)
    assert np.abs(frame.to_numpy() - controls.matrix).max() < 0.005


@pytest.mark.parametrize("unstained", [None, tube(share=0, seed=1)], ids=["alone", "with unstained"])
@pytest.mark.parametrize(
    "trait",
    [
        {"glow": 8},
        {"glow": 0.3, "median": 2000, "width": 1},
        {"glow": 5, "median": 3000, "share": 0.1},
        {"median": 200_000},
        {"median": 500, "width": 0.3},
        {"share": 0.003},
        {"share": 0.8},
        {"width": 0.03},
        {"row": ROW[:2]},
    ],
    ids=str,
)
def test_a_row_is_true_without_the_help_of_scatter(trait, unstained):
    row = trait.get("row", ROW)
    found = compute_spillover({"PE-A": tube(**trait)}, unstained).to_frame()
    assert found.loc["PE-A"].to_numpy() == pytest.approx(row, abs=0.005)


def test_a_wholly_stained_tube_needs_the_unstained_one_and_says_so():
    beads = tube(share=1, width=0.1)
    with pytest.warns(UserWarning, match="add an unstained tube"):
        alone = compute_spillover({"PE-A": beads})
    assert alone.to_frame().isna().all(axis=None)
    with pytest.raises(FlowvizError, match="gives no row"):
        flowviz.compensate(beads, alone.matrix)
    assert compute_spillover([beads], tube(share=0)).to_frame().loc["PE-A"].to_numpy() == pytest.approx(
        ROW, abs=1e-3
    )


@pytest.mark.parametrize(
    ("control", "key", "reason"),
    [
        (tube(share=0), "PE-A", "No stain stands out"),
        (tube(median=5e6, width=0.1), "PE-A", "off scale"),
        (tube(n=30), "PE-A", "only 30 events"),
        (tube(median=80_000), "FITC-A", "detector"),
        (tube().saved_compensated("So the file says."), "PE-A", "saved compensated"),
    ],
)
def test_an_unsound_control_is_flagged_and_spoils_no_other(control, key, reason):
    sound = tube(row=np.array([0, 0, 0.05, 1]), name="Sound")
    with pytest.warns(UserWarning, match=reason):
        found = compute_spillover({key: control, "APC-A": sound})
    assert found.to_frame().loc[key].isna().all()
    assert found.to_frame().loc["APC-A", "PerCP-A"] == pytest.approx(0.05, abs=0.002)
    assert len(found.flags) == 1


def test_a_name_or_a_correction_overrules_the_brightest_detector():
    row = np.array([0, 1, 1.3, 0])
    assert list(compute_spillover([tube(row=row)]).to_frame().index) == ["PerCP-A"]
    assert list(compute_spillover([tube(row=row, name="CD4 PE.fcs")]).to_frame().index) == ["PE-A"]
    chosen = ControlChoices(detector="PE-A", positive_from=12_000, negative_to=100)
    stain = compute_spillover([tube(row=row)], choices={"Tube": chosen}).controls[0].stain
    assert stain.negatives[1].max() <= 100 < 12_000 <= stain.positives[1].min()
    assert stain.spectrum == pytest.approx(row, abs=0.005)


def test_a_wrong_coefficient_is_ranked_first_with_and_without_controls():
    computed = compute_spillover([tube(median=20_000)])
    for wrong, lean in ((0.25, 0.05), (0.34, -0.04)):
        rows = np.eye(4)
        rows[1] = [0.04, 1, wrong, 0.01]
        matrix = flowviz.NamedMatrix(tuple(NAMES), tuple(map(tuple, rows)))
        under = controls_under(computed, matrix)
        on_control = checks.check_on_control(under.stains[1], 1, matrix, under.unmixing, under.detectors)
        on_tube = checks.check_on_tube(flowviz.compensate(tube(median=20_000), matrix).columns(NAMES).T)
        first = max(on_control, key=lambda check: check.severity)
        assert (first.column, first.lean, first.suggested) == pytest.approx((2, lean, 0.3), abs=0.002)
        first = max(on_tube, key=lambda check: check.severity)
        assert (first.row, first.column, first.lean) == pytest.approx((1, 2, lean), abs=0.005)


def test_spreading_is_what_photon_noise_predicts():
    computed = compute_spillover([tube(median=20_000, width=0.05)])
    under = controls_under(computed, computed.matrix)
    spread = checks.spreading(under.stains[1], 1, under.unmixing)
    assert spread[2] == pytest.approx(np.sqrt(2 * (0.3 + 0.3**2)), rel=0.1)


def test_names():
    assert dye_names(["DR_CD4 BUV805 (Beads).fcs", "DR_NKG2D PE (Cells).fcs"]) == ["CD4 BUV805", "NKG2D PE"]
    assert detector_named("Comp_PE-Cy7 Stained Control.fcs", ["PE-A", "PE-Cy7-A"]) == 1
    assert detector_named("Specimen.fcs", ["PE-A"]) is None
    assert all(map(names_control, ["Compensation Controls_PE.fcs", "Unstained.fcs", "single stains"]))
    assert not any(map(names_control, ["Control 1.fcs", "controls", "Compound 3.fcs", "CD3 beads 24h.fcs"]))


def spectral_panel(seed=0):
    rng, at = np.random.default_rng(seed), np.arange(32)
    spectra = np.exp(-0.5 * ((at - np.array([4, 9, 12, 20, 27])[:, None]) / 2.5) ** 2)
    noise = np.where(at % 4 == 1, 400, 30)

    def acquired(dyes, name):
        light = dyes @ spectra + np.outer(rng.lognormal(6.5, 0.5, len(dyes)), SPECTRAL_GLOW)
        values = rng.normal(light, np.sqrt(2 * light + noise**2))
        return flowviz.Sample.from_array(values, [f"V{n + 1}-A" for n in at], name=name)

    amounts = (rng.random((4000, 5)) < 0.4) * rng.lognormal(10, 0.5, (4000, 5))
    controls = [acquired(amounts * own, f"Dye {n}.fcs") for n, own in enumerate(np.eye(5))]
    return [*controls, acquired(0 * amounts, "Unstained.fcs")], acquired(amounts, "All"), amounts, spectra


def test_unmixing_recovers_the_dyes_and_autofluorescence_and_weights_each_help():
    controls, mixed, amounts, spectra = spectral_panel()
    assert np.abs(compute_spillover(controls).to_frame().to_numpy() - spectra).max() < 0.005
    errors = []
    for options in ({}, {"autofluorescence": True}, {"autofluorescence": True, "weighted": True}):
        matrix = compute_spillover(controls, **options).matrix
        unmixed = flowviz.compensate(mixed, matrix).columns([f"Dye {n}" for n in range(5)])
        errors.append(np.sqrt(np.mean((unmixed - amounts)[amounts == 0] ** 2)))
    assert errors[2] < 0.95 * errors[1] < 0.5 * errors[0]
    true = flowviz.NamedMatrix(matrix.detectors, (*map(tuple, spectra), tuple(SPECTRAL_GLOW)), matrix.dyes)
    best = flowviz.compensate(mixed, true).columns(matrix.dyes[:5])
    assert errors[1] < 1.05 * np.sqrt(np.mean((best - amounts)[amounts == 0] ** 2))
    roots = np.sqrt(matrix.weights)
    light = mixed.columns(matrix.detectors)
    naive = np.linalg.lstsq((np.array(matrix.rows) * roots).T, (light * roots).T, rcond=None)[0].T
    for same in (matrix, matrix.without_weights(), read_matrix(matrix_csv(matrix))):
        assert flowviz.compensate(mixed, same).columns(matrix.dyes) == pytest.approx(naive, abs=1e-4)


def test_the_command_writes_the_librarys_matrix_and_stops_at_an_unsound_control(tmp_path, capsys):
    for name, share in (("PE", 0.3), ("Unstained", 0)):
        write_fcs(tmp_path / f"{name}.fcs", tube(share).columns(NAMES), NAMES)
    output = tmp_path / "out" / "matrix.csv"
    output.parent.mkdir()
    assert main(["spillover", str(tmp_path), "-o", str(output)]) == 0
    assert read_matrix(output.read_bytes()) == compute_spillover(tmp_path).matrix
    write_fcs(tmp_path / "failed.fcs", tube(0, seed=3).columns(NAMES), NAMES)
    assert main(["spillover", str(tmp_path)]) == 1
    assert "failed.fcs gives no row" in capsys.readouterr().err
    assert main(["spillover", str(tmp_path), "--skip-unsound", "--detector", "PE.fcs=PE-A"]) == 0
    assert read_matrix(capsys.readouterr().out).rows[1] == pytest.approx(ROW, abs=0.002)


@needs_reference_data
def test_real_cell_controls_find_their_detectors_without_their_names():
    folder = DATA / "activation" / "controls"
    listed = dict(
        line.replace('"', "").split(",") for line in (folder / "detectors.csv").read_text().splitlines()[1:7]
    )
    samples = [replace(flowviz.read(folder / name), name=f"Tube {n}") for n, name in enumerate(listed)]
    found = compute_spillover(samples, folder / "Compensation-Unstained.fcs").to_frame()
    assert list(found.index) == list(listed.values())
    authors = read_matrix((folder / "authors-matrix.csv").read_bytes())
    for bright in ("Alexa Fluor 488-A", "PE-A", "Alexa Fluor 647-A"):
        assert found.loc[bright].to_numpy() == pytest.approx(
            authors.rows[authors.detectors.index(bright)], abs=0.005
        )
    assert abs(found.loc["APC-Cy7-A", "Alexa Fluor 488-A"]) < 0.01  # a far-red dye gives no green light


@needs_reference_data
def test_each_real_spectral_control_is_bright_in_its_own_dye_alone():
    paths = sorted((DATA / "spectral").glob("*Beads*"))
    matrix = compute_spillover(paths).matrix
    assert len(matrix.dyes) == 8
    for own, path in enumerate(paths[1:]):
        dyes = flowviz.compensate(flowviz.read(path), matrix).columns(matrix.dyes)
        bright = np.median(dyes[dyes[:, own] > np.quantile(dyes[:, own], 0.8)], axis=0)
        assert np.abs(np.delete(bright, own)).max() < 0.01 * bright[own]
