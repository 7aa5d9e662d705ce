import numpy as np
import pytest

from flowviz import FlowvizError, Sample, compensate, compensation_state
from flowviz.cytometry.compensation import Spillover
from flowviz.io import read
from flowviz.io.fcs_spillover import parse_matrix
from tests.fcs_writer import write_fcs

SPILL = "2,FL1-A,FL2-A,1,0.2,0.05,1"
RECORDED = [[7, 105, 120]]


@pytest.fixture
def opened(tmp_path):
    def write_and_read(keywords, data=RECORDED, **options):
        return read(
            write_fcs(tmp_path / "t.fcs", data, ["FSC-A", "FL1-A", "FL2-A"], None, keywords, **options)
        )

    return write_and_read


@pytest.mark.parametrize(
    "keywords",
    [
        {"$SPILLOVER": SPILL},
        {"spill": SPILL, "APPLY COMPENSATION": "TRUE"},
        {"SPILL": SPILL, "transformation": "custom"},
        {"$SPILLOVER": "2,2,3,1,0.2,0.05,1"},
        {"$SPILLOVER": "2, FL2-A, FL1-A, 100, 5, 20, 100,"},
        {"$SPILLOVER": "junk", "SPILL": SPILL},
        {"$SPILLOVER": "2,B 530,30,FL2-A,1,0.2,0.05,1", "$P2N": "B 530,30"},
        {"$SPILLOVER": SPILL, "$P1N": "*FSC-A"},
        {"$SPILLOVER": SPILL, "$DFC2TO3": "20", "$P2TYPE": "Raw_Fluorescence"},
    ],
)
def test_the_files_matrix_is_applied(opened, keywords):
    sample = opened(keywords)
    np.testing.assert_allclose(sample.columns(range(3)), [[7, 100, 100]])
    assert (sample.compensation_note, sample.already_compensated) == ("", False)


@pytest.mark.parametrize("opening", ["", "/"])
def test_a_matrix_in_supplemental_text(opened, opening):
    assert opened({}, supplement=f"{opening}$SPILLOVER/{SPILL}/".encode()).values(1) == pytest.approx([100])


@pytest.mark.parametrize(
    ("keywords", "reason", "already_compensated"),
    [
        ({}, "no spillover matrix", False),
        ({"$SPILLOVER": "2,FL1-A,FL2-A"}, "no spillover matrix", False),
        ({"$SPILLOVER": "2,2,3,,,,"}, "no spillover matrix", False),
        (
            {"$SPILLOVER": "2,FL1-A,FL2-A,1,0,1e-06,1", "$P2TYPE": "Raw_Fluorescence"},
            "raw spectral.*identity",
            False,
        ),
        ({"SPILL": "2,A,B,1,0,0,1"}, "identity", False),
        ({"SPILL": "2,FL1-A,FL2-A,1,1,1,1"}, "singular", False),
        ({"SPILL": "2,FL1-A,FL9-A,1,0.2,0.05,1"}, "'FL9-A'", False),
        ({"SPILL": "2,FL1-A,FL2-A,1,0.2,0.05"}, "malformed", False),
        ({"SPILL": "2,2,3,1,0.2,0.05"}, "malformed", False),
        ({"SPILL": "-2,FL1-A,FL2-A,1,0.2,0.05,1"}, "malformed", False),
        ({"SPILL": "99999999999,1"}, "malformed", False),
        ({"$COMP": "2,1,0.2,0.05,1"}, "old-style", False),
        ({"SPILL": SPILL, "$P2N": "Comp-FL1-A", "$P3N": "Comp-FL2-A"}, "already compensated", True),
        ({"SPILL": "2,2,3,1,0.2,0.05,1", "$P2N": "<FL1-A>", "$P3N": "<FL2-A>"}, "already compensated", True),
        ({"$SPILLOVER": "junk", "$P2TYPE": "Unmixed_Fluorescence"}, "unmixed.*not applied", True),
        ({"ANALOG_COMP": "2,1.0,-0.9,-26.1,1.0"}, "hardware", True),
    ],
)
def test_otherwise_the_values_are_left_alone_and_the_note_says_why(
    opened, keywords, reason, already_compensated
):
    sample = opened(keywords)
    assert sample.columns(range(3)).tolist() == RECORDED
    assert all(part in sample.compensation_note for part in reason.split(".*"))
    assert (sample.spillover, sample.already_compensated) == (None, already_compensated)


@pytest.mark.parametrize("mark", [{"$DFC2TO3": "20.0"}, {"APPLY COMPENSATION": "TRUE", "$P2E": "4,0"}])
def test_fcs_2_exports_hold_compensated_values(opened, mark):
    sample = opened({"SPILL": SPILL} | mark, version="2.0", datatype="I")
    assert (sample.spillover, sample.already_compensated) == (None, True)


def test_values_that_r_has_transformed_are_not_compensated(opened):
    sample = opened({"SPILL": SPILL, "transformation": "custom"}, data=[[50_000, 2.5, 4]])
    assert sample.values(1).tolist() == [2.5]
    assert "transformed" in sample.compensation_note


def test_a_correction_after_unmixing_is_applied_and_can_be_turned_off(opened):
    sample = opened({"$SPILLOVER": SPILL, "$P2TYPE": "Unmixed_Fluorescence"})
    np.testing.assert_allclose(sample.columns(range(3)), [[7, 100, 100]])
    assert compensate(sample, "none").columns(range(3)).tolist() == RECORDED
    assert compensation_state(sample, "none").label == "unmixed in the file"


@pytest.mark.parametrize("style", ["{:g}", "{:.4f}"])
@pytest.mark.parametrize("seed", range(10))
def test_decimal_commas_give_the_same_matrix(seed, style):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 30)
    matrix = rng.uniform(-0.05, 1.3, (size, size)).round(4) * (rng.random((size, size)) < 0.6) + 0.0
    np.fill_diagonal(matrix, 1)
    text = ",".join([str(size), *(f"D{n}" for n in range(size)), *map(style.format, matrix.ravel())])
    np.testing.assert_array_equal(parse_matrix(text.replace(".", ","), [])[1], matrix)


def test_decimal_commas_with_an_entry_missing_are_refused():
    with pytest.raises(FlowvizError, match="malformed"):
        parse_matrix("3,A,B,C,1,0,25,0,04,0,02,1,0,15,0,01,1", [])


@pytest.mark.parametrize(
    ("shown", "label"),
    [((2, 3), "compensated in the file"), ((0, 3), "partly compensated"), ((0, 1), "uncompensated")],
)
def test_twins_are_captioned_by_the_channels_on_show(shown, label):
    sample = Sample.from_array([[1, 2, 3, 4]], ["A", "B", "FJComp-A", "FJComp-B"])
    assert compensation_state(sample, "file", [sample.channels[at] for at in shown]).label == label


def test_a_matrix_for_the_raw_twins_is_not_claimed_for_the_compensated_ones():
    matrix = Spillover((0, 1), [[1, 0.2], [0, 1]])
    sample = Sample.from_array([[1, 2, 3, 4]], ["A", "B", "FJComp-A", "FJComp-B"], spillover=matrix)
    assert compensation_state(sample, "file", sample.channels[:2]).label == "compensated"
    assert compensation_state(sample, "file", sample.channels[2:]).label == "compensated in the file"
