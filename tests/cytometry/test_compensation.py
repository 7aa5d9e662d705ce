import numpy as np
import pytest

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import Spillover, name_before_compensation
from flowviz.errors import FlowvizError

MATRIX = [[1, 0.2], [0.05, 1]]


def channels(*names):
    return [Channel(index, *name.split("=")) for index, name in enumerate(names)]


def test_equal_matrices_are_one_cache_key():
    first, second = Spillover((1, 2), [[1, 0.2], [0.0, 1]]), Spillover([1, 2], [[1, 0.2], [-0.0, 1]])
    assert len({first, second}) == 1
    assert first != Spillover((2, 1), first.matrix)
    assert first != Spillover((1, 2), MATRIX)


def test_the_matrix_cannot_be_changed_afterwards():
    given = np.array(MATRIX)
    spillover = Spillover((0, 1), given)
    given[0, 1] = 9
    assert spillover.matrix[0, 1] == 0.2
    with pytest.raises(ValueError, match="read-only"):
        spillover.matrix[0, 1] = 9


@pytest.mark.parametrize(
    ("positions", "matrix", "cause"),
    [
        ((0, 1), [[1, 1], [1, 1]], "singular"),
        ((0, 1), [[1, 1], [1, 1 + 1e-12]], "singular"),
        ((0, 1), [[0, 0], [0, 0]], "singular"),
        ((0, 1), [[1, np.nan], [0, 1]], "row 1, column 2"),
        ((0, 1), [[1, "x"], [0, 1]], "a number in every cell"),
        ((0, 1), [[1, 0], [0]], "equal length"),
        ((0, 1, 2), MATRIX, "3 × 3"),
        ((1, 1), MATRIX, "distinct"),
        ((-1, 1), MATRIX, "distinct"),
        ((), [], "distinct"),
    ],
)
def test_an_unusable_matrix_is_refused(positions, matrix, cause):
    with pytest.raises(FlowvizError, match=cause):
        Spillover(positions, matrix)


@pytest.mark.parametrize(
    "names",
    [
        ["PE-Cy5/5-A", "530/30-A"],
        ["PE.Cy5.5.A", "X530.30.A"],
        ["pe-cy5_5-a", "530_30-A"],
        ["PE-Cy5/5-A :: CD4", "530/30-A :: CD8"],
        ["CD4", "CD8"],
        ["3", "2"],
    ],
)
def test_names_are_matched_however_they_were_respelled(names):
    sample = channels("FSC-A", "530/30-A=CD8", "PE-Cy5/5-A=CD4")
    assert Spillover.from_names(names, MATRIX, sample) == Spillover((2, 1), MATRIX)


def test_an_absent_detector_matters_only_if_it_exchanges_spill():
    matrix = np.array([[1, 0, 0.2], [0, 1, 0], [0.05, 0, 1]])
    assert Spillover.from_names("ABC", matrix, channels("A", "C")) == Spillover((0, 1), MATRIX)
    matrix[1, 0] = 0.1
    with pytest.raises(FlowvizError, match="no single channel called 'B'"):
        Spillover.from_names("ABC", matrix, channels("A", "C"))


def test_a_repeated_name_is_matched_in_order_or_not_at_all():
    assert Spillover.from_names("AA", MATRIX, channels("B", "A", "A")).channels == (1, 2)
    with pytest.raises(FlowvizError, match="'A'"):
        Spillover.from_names("AB", MATRIX, channels("B", "A", "A"))


def test_a_starred_channel_is_not_taken_for_its_recorded_twin():
    assert Spillover.from_names(["a", "b"], MATRIX, channels("*A", "A", "*B", "B")).channels == (1, 3)


def test_a_matrix_moves_to_another_sample_by_name():
    moved = Spillover((0, 1), MATRIX).transfer(channels("A", "B"), channels("FSC", "B", "A"))
    assert moved == Spillover((2, 1), MATRIX)


@pytest.mark.parametrize("name", ["Comp-PE-A", "FJComp-PE-A", "<PE-A>", "*PE-A"])
def test_marks_of_compensation(name):
    assert name_before_compensation(name) == "PE-A"


@pytest.mark.parametrize("name", ["PE-A", "Computed Time", "Complement C3", "Comp.1"])
def test_names_that_only_resemble_a_mark(name):
    assert name_before_compensation(name) is None
