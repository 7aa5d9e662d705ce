import fcsparser
import numpy as np
import pandas as pd
import pytest

from flowviz.cytometry.channel import names_time
from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import read
from tests.fcs_writer import spillover_keyword, write_fcs
from tests.samples import NAMES, SPILL, t_cell_events

MATRIX = [[1, 0.2], [0.05, 1]]


def random_sample(seed, n_events=20_000):
    rng = np.random.default_rng(seed)
    data = rng.normal(1000, 3000, (n_events, 7)).astype(np.float32)
    matrix = np.where(np.eye(5), 1, rng.uniform(0, 0.3, (5, 5)) * (rng.random((5, 5)) < 0.6))
    return data, Sample.from_array(data, spillover=Spillover(rng.permutation(7)[:5], matrix))


@pytest.mark.parametrize("seed", range(5))
def test_compensation_solves_the_spillover_equations(seed):
    data, sample = random_sample(seed)
    expected, positions = data.astype(float), list(sample.spillover.channels)
    expected[:, positions] = np.linalg.solve(sample.spillover.matrix.T, expected[:, positions].T).T
    np.testing.assert_allclose(sample.columns(range(7)), expected, rtol=0, atol=1e-9)
    np.testing.assert_array_equal(sample.columns(range(7), compensated=False), data)


@pytest.mark.parametrize(
    "rows",
    [slice(3, 17_001), slice(None, None, 7), slice(None, None, -1), slice(5, 5), [9, -1, 9], [], "mask"],
)
def test_a_value_is_the_same_to_the_bit_however_it_is_read(rows):
    data, sample = random_sample(0)
    rows = data[:, 0] > 0 if rows == "mask" else rows
    everything = sample.columns(range(7))
    for position in range(7):
        np.testing.assert_array_equal(sample.values(position, rows=rows), everything[rows, position])


@pytest.mark.parametrize("rows", [[20_000], [0.5], [True, False], 3])
def test_rows_outside_the_sample_are_refused(rows):
    with pytest.raises(FlowvizError, match="20,000 events"):
        random_sample(0)[1].values(0, rows=rows)


def test_nan_spoils_only_the_channels_that_it_spills_into():
    matrix = [[1, 1.7, 0.3], [0, 1, 0], [0.4, 2.1, 1]]  # the second dye spills nowhere
    sample = Sample.from_array([[1, np.nan, 3], [1, np.inf, 3]], spillover=Spillover((0, 1, 2), matrix))
    assert np.isfinite(sample.columns(range(3))).tolist() == [[True, False, True]] * 2


def test_channels_are_found_by_position_then_name_then_label():
    sample = Sample.from_array(np.ones((1, 4)), ["FL1", "fl1", "FL3", "FL4"], labels=["CD4", "FL3", "X", "X"])
    keys = [np.int64(3), "FL1", "fl1", "FL3", "cd4", " fl4 "]
    assert [sample.channel(key).index for key in keys] == [3, 0, 1, 2, 0, 3]
    with pytest.raises(FlowvizError, match=r"several channels.*'FL3'.*'FL4'"):
        sample.channel("X")
    for key in ("CD8", "", 4, -1, None):
        with pytest.raises(FlowvizError, match=r"no channel.*'FL1' \(CD4\)"):
            sample.channel(key)


def test_a_sample_does_not_change_with_its_source_or_its_results():
    data = np.ones((3, 2))
    sample = Sample.from_array(data)
    data[:] = 2
    sample.values(0)[:] = 3
    assert sample.values(0).tolist() == [1, 1, 1]


def test_a_lone_event_has_the_value_that_it_has_among_others():
    data = np.random.default_rng(0).normal(0, 1000, (50, 30))
    sample = Sample.from_array(data, spillover=Spillover(range(30), np.eye(30) * 0.99 + 0.01))
    assert [sample.values(3, rows=[row])[0] for row in range(50)] == sample.values(3).tolist()


def test_fcsparsers_output_keeps_names_and_labels(tmp_path):
    path = write_fcs(tmp_path / "tube.fcs", [[1, 2], [3, 4]], ["FSC-A", "PE-A"], ["", "CD4"])
    sample = Sample.from_array(fcsparser.parse(str(path)))
    assert sample.channel("CD4").name == "PE-A"
    assert sample.values("CD4").tolist() == [2, 4]


def test_a_data_frame_gives_its_numeric_columns():
    frame = pd.DataFrame({"CD4": [1.5, 2], "tube": ["a", "b"], "Time": pd.array([1, None], dtype="Int64")})
    for given in (frame, ({"$TOT": 2}, frame)):
        sample = Sample.from_array(given)
        assert [(c.name, c.is_time) for c in sample.channels] == [("CD4", False), ("Time", True)]
        np.testing.assert_array_equal(sample.columns([0, 1]), [[1.5, 1], [2, np.nan]])


@pytest.mark.parametrize(
    ("data", "names"),
    [([["a"]], None), ([[1j]], None), ([[1, 2], [3]], None), (np.ones((2, 2, 2)), None), ([[1, 2]], ["a"])],
)
def test_data_that_is_not_a_table_of_numbers_is_refused(data, names):
    with pytest.raises(FlowvizError, match="The data"):
        Sample.from_array(data, names)


def test_another_matrix_replaces_the_first_and_shares_the_events():
    first = Sample.from_array([[105, 120]], spillover=Spillover((0, 1), [[1, 0.5], [0, 1]]))
    second = first.with_spillover(Spillover((0, 1), MATRIX))
    assert second.events is first.events
    assert second.compensation_note == ""
    np.testing.assert_allclose(second.columns([0, 1]), [[100, 100]])
    for none, note in [(None, "switched off"), (Spillover((0, 1), np.eye(2)), "identity")]:
        assert second.with_spillover(none).spillover is None
        assert note in second.with_spillover(none).compensation_note


def test_compensated_channels_are_never_compensated_again():
    exported = Sample.from_array([[1, 2]], ["Comp-A", "Comp-B"])
    both = Sample.from_array([[1, 2, 3, 4]], ["Comp-A", "Comp-B", "A", "B"])
    assert exported.already_compensated
    assert not both.already_compensated
    assert both.with_spillover(Spillover((2, 3), MATRIX)).columns([0, 1]).tolist() == [[1, 2]]
    for sample in (exported, both):
        with pytest.raises(FlowvizError, match="already compensated"):
            sample.with_spillover(Spillover((0, 1), MATRIX))


def test_time_is_told_from_names_that_contain_the_word():
    assert all(map(names_time, ["Time", "TIME2", "Time MSW", "HDR-T"]))
    assert not any(map(names_time, ["Lifetime", "Timer-A", "Time of flight"]))


@pytest.mark.parametrize("big_endian", [False, True])
def test_quick_columns_match_the_exact_ones_and_keep_missing_values_apart(tmp_path, big_endian):
    events = t_cell_events(500)
    events[7, 0] = np.nan
    keywords = {"$SPILLOVER": spillover_keyword(NAMES[2:], SPILL)}
    sample = read(write_fcs(tmp_path / "tube.fcs", events, NAMES, keywords=keywords, big_endian=big_endian))
    for keys in ([3], [2, 3], [0, 3], [3, 1, 0]):
        for rows in (slice(0, 100), slice(100, None), np.array([400, 3])):
            expected = sample.columns(keys, rows=rows)
            np.testing.assert_allclose(sample.quick_columns(keys, rows), expected, rtol=1e-6, atol=0.01)
