import numpy as np
import pytest
from pydantic import TypeAdapter

from flowviz import FlowvizError, NamedMatrix, Sample, compensate, compensation_state, read_spillover
from flowviz.analysis.projection import project
from flowviz.analysis.settings import AxisSettings, Plane
from flowviz.analysis.tables import statistics
from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle

DETECTORS = ("B1-A", "B2-A", "B3-A")
MATRIX = NamedMatrix(DETECTORS, ((1, 0.5, 0.1), (0, 1, 0.4)), ("FITC", "PE"))
SAMPLE = Sample.from_array([[7, 100, 250, 90], [8, 0, 10, 4]], ["FSC-A", *DETECTORS])
AMOUNTS = [[100, 200], [0, 10]]


@pytest.mark.parametrize("seed", range(5))
def test_unmixing_solves_the_normal_equations(seed):
    rng = np.random.default_rng(seed)
    n_dyes, n_detectors = rng.integers(1, 20), rng.integers(20, 65)
    spectra, events = rng.random((n_dyes, n_detectors)) ** 4, rng.lognormal(6, 2, (9000, n_detectors + 1))
    detectors, dyes = rng.permutation(n_detectors) + 1, [f"Dye {n}" for n in range(n_dyes)]
    sample = Sample.from_array(events).with_spillover(Spillover(detectors, spectra, dyes))
    naive = np.linalg.solve(spectra @ spectra.T, spectra @ events[:, detectors].T).T
    np.testing.assert_allclose(sample.columns(dyes), naive, atol=1e-6)
    np.testing.assert_allclose(sample.quick_columns(dyes, slice(None)), naive, rtol=1e-3, atol=1)
    np.testing.assert_array_equal(sample.values(dyes[-1], rows=[8500]), sample.columns(dyes)[[8500], -1])
    np.testing.assert_array_equal(sample.columns(range(n_detectors + 1)), events)


def test_dyes_are_channels_that_come_and_go_with_their_matrix():
    unmixed = compensate(SAMPLE, MATRIX)
    assert [channel.name for channel in unmixed.channels] == ["FSC-A", *DETECTORS, "FITC", "PE"]
    assert unmixed.events is SAMPLE.events
    assert compensate(unmixed, MATRIX).channels == unmixed.channels
    assert compensate(unmixed, "none").channels == SAMPLE.channels
    assert NamedMatrix.of(unmixed.spillover, unmixed) == MATRIX
    gates = GateSet((Gate("pe", "", None, Rectangle((Dimension("PE", MATRIX),), ((50, None),))),))
    assert gates.masks(SAMPLE)["pe"].tolist() == [True, False]
    assert compensation_state(SAMPLE, MATRIX).label == "unmixed, own matrix"
    assert not compensation_state(SAMPLE, MATRIX, SAMPLE.channels[1:3]).applied


def test_dyes_are_plotted_and_summarised_under_a_planes_matrix():
    plane = Plane(x=AxisSettings(channel="FITC"), y=AxisSettings(channel="PE"), matrix=MATRIX)
    projection = project(SAMPLE, plane)
    assert [axis.title for axis in projection.axes] == ["FITC", "PE"]
    assert projection.compensation == "unmixed, own matrix"
    summaries = statistics(SAMPLE, plane)[0].rows[0].summaries
    assert [summary.median for summary in summaries[-2:]] == pytest.approx([50, 105])


def test_a_dye_named_after_its_detector_stays_apart_from_it():
    unmixed = compensate(SAMPLE, NamedMatrix(DETECTORS, MATRIX.rows, DETECTORS[:2]))
    np.testing.assert_allclose(unmixed.columns(["B2-A", "Comp-B2-A"])[0], [250, 200])


def test_a_matrix_stored_without_dyes_still_parses():
    stored = '{"detectors": ["A", "B"], "rows": [[1, 0.2], [0, 1]]}'
    assert TypeAdapter(NamedMatrix).validate_json(stored) == NamedMatrix(("A", "B"), ((1, 0.2), (0, 1)))


@pytest.mark.parametrize(
    "content",
    [
        ",B1-A,B2-A,B3-A\nFITC,1,0.5,0.1\nPE,0,1,0.4\n",
        "Spectra;;;\n\nDye;b3-a;B1-A;B2-A\nFITC;10,0;100,0;50,0\nPE;40,0;0,0;100,0\n;;;\n",
        ",Dye,B1-A,B2-A,B3-A\n0,FITC,1,0.5,0.1\n1,PE,0,1,0.4\n",
        ",B1-A,B2-A,B3-A\nPE,0,1,0.4\nFITC,1,0.5,0.1\n",
        "Detector,FITC,PE\nB1-A,1,0\nB2-A,0.5,1\nB3-A,0.1,0.4\n",
        ",B1-A,B2-A,B3-A,R1-A\nFITC,1,0.5,0.1,0\nPE,0,1,0.4,0\n",
    ],
)
def test_spectra_load_from_csv(content):
    unmixed = SAMPLE.with_spillover(read_spillover(content, SAMPLE))
    np.testing.assert_allclose(unmixed.columns(["FITC", "PE"]), AMOUNTS, atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("FITC,1,0.5,0.1\nPE,1,0.5,0.1", "singular"),
        ("PE,1,0.5,0.1\nPE,0,1,0.4", "name of its own"),
        ("FITC,50000,25000,5000\nPE,0,8000,3200", "peaks at 50000"),
    ],
)
def test_unusable_spectra_are_refused(rows, cause):
    with pytest.raises(FlowvizError, match=cause):
        read_spillover(f",B1-A,B2-A,B3-A\n{rows}", SAMPLE)
