"""What instruments do to FCS files, reproduced with the test writer."""

import gc
import os
import sys
import time
import tracemalloc
import weakref

import numpy as np
import psutil
import pytest

from flowviz.errors import FlowvizError
from flowviz.io import DatasetInfo, datasets, limits, read, read_all
from flowviz.io.mapping import release_pages
from tests.fcs_writer import fcs_bytes, spillover_keyword, write_fcs
from tests.reference import DATA as REFERENCE
from tests.reference import needs_reference_data

NAMES = ["FSC-A", "FL1-A", "FL2-A"]
DATA = np.random.default_rng(0).integers(0, 250, (40, 3))
SPILL = spillover_keyword(NAMES[1:], [[1, 0.2], [0.05, 1]])


@pytest.fixture
def opened(tmp_path):
    def write_and_read(keywords=None, *, data=DATA, names=NAMES, **options):
        return read(
            write_fcs(tmp_path / "stored", data, names, keywords=keywords, **options), name="tube.fcs"
        )

    return write_and_read


def everything(sample):
    return sample.columns(range(len(sample.channels)), compensated=False)


SAME_VALUES = {
    "big-endian": {"big_endian": True},
    "doubles": {"datatype": "D", "big_endian": True},
    "FCS 2.0": {"version": "2.0", "datatype": "I", "keywords": {"$BYTEORD": "1,2", "$TOT": None}},
    "FCS 3.2 mixed types": {"version": "3.2", "datatype": "FID", "keywords": {"$MODE": None}},
    "mixed widths": {"datatype": "I", "bits": [8, 32, 16]},
    "odd widths": {"datatype": "I", "bits": [24, 40, 64]},
    "odd widths, big-endian": {"datatype": "I", "bits": [24, 56, 8], "big_endian": True},
    "end one past the last byte": {"header_offsets": lambda a, b: (a, b + 1)},
    "header start wrong": {"header_offsets": lambda a, b: (a - 30, b)},
    "header zero": {"header_offsets": lambda a, b: (0, 0)},
    "header blank": {"header_offsets": lambda a, b: ("", "")},
    "header clamped": {"header_offsets": lambda a, b: (99_999_999, 99_999_999)},
    "TEXT offsets stale": {"text_offsets": lambda a, b: (a + 8, b + 8)},
    "both ends wrong": {"header_offsets": lambda a, b: (a, 0), "text_offsets": lambda a, b: (a, a)},
    "no $BEGINDATA": {"keywords": {"$BEGINDATA": None, "$ENDDATA": None, "$NEXTDATA": None}},
    "empty values": {"keywords": {"$BEGINSTEXT": "", "$ENDSTEXT": "", "$P1E": "", "$COM": ""}},
    "no last delimiter": {"edit_text": lambda text: text[:-1]},
    "padding after TEXT": {"edit_text": lambda text: text + "  \0\0"},
    "form feed delimiter": {"delimiter": "\f"},
    "line feed delimiter": {"delimiter": "\n"},
    "lower case": {"edit_text": str.lower},
    "padded keywords": {"edit_text": lambda text: text.replace("$", "  $")},
    "numbers as floats": {"datatype": "I", "keywords": {"$P1R": "1024.0", "$TOT": " 40 ", "$P2R": "1e3"}},
    "gain zero or junk": {"keywords": {"$P1G": "0", "$P2G": "n/a", "$P3G": "-1"}},
    "$PnE on floats": {"keywords": {"$P2E": "1,0"}},
    "gain on time": {"keywords": {"$P1N": "Time", "$P1G": "0.01", "$P2TYPE": "Time", "$P2G": "2"}},
    "channels from 0": {
        "edit_text": lambda t: t.replace("$P1", "$P0").replace("$P2", "$P1").replace("$P3", "$P2")
    },
    "zip as supplement": {"supplement": b"PK\x03\x04/$TOT/1/\xff"},
    "$NEXTDATA leads nowhere": {"keywords": {"$NEXTDATA": 70}},
}


@pytest.mark.parametrize("options", SAME_VALUES.values(), ids=SAME_VALUES)
def test_quirks_leave_the_values_alone(opened, options):
    np.testing.assert_array_equal(everything(opened(**options)), DATA)


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("CD14/CD19", "utf-8"), ("/a/", "utf-8"), ("IFN-γ à", "utf-8"), ("1 µm", "latin-1"), ("", "utf-8")],
)
def test_labels_survive(opened, label, encoding):
    sample = opened({"$COM": "", "$P2S": label, "$CYT": "X", "$P3S": label}, encoding=encoding)
    assert [channel.label for channel in sample.channels] == ["", label, label]
    assert (sample.instrument, sample.keywords["$COM"]) == ("X", "")


def test_bits_above_the_range_are_masked(opened):
    sample = opened({"$P1R": 1024, "$P2R": 1000, "$P3R": 1025}, data=DATA + 0xF800, datatype="I")
    np.testing.assert_array_equal(everything(sample), DATA)


@pytest.mark.parametrize(("amplifier", "floor"), [("4,0", 1), (" 4.0,0.1", 0.1), ("4,0,0,1", 0.1)])
def test_log_amplifiers_and_gain(opened, amplifier, floor):
    sample = opened({"$P1G": "2.5", "$P1R": 1000, "$P2E": amplifier, "$P2R": 256, "$P2G": 7}, datatype="I")
    np.testing.assert_array_equal(sample.values(0), DATA[:, 0] / 2.5)
    np.testing.assert_allclose(sample.values(1), floor * 10 ** (DATA[:, 1] / 64), rtol=1e-14)
    assert [(c.top, c.log_floor) for c in sample.channels[:2]] == [(400, None), (floor * 1e4, floor)]


def test_floats_that_hold_logarithms_are_told_by_their_values(opened):
    sample = opened({"$P2E": "4,1", "$P3E": "4,1"}, data=DATA / [1, 1, 64])
    assert [(c.stored_as_log, c.top) for c in sample.channels[1:]] == [(False, 262144), (True, 4)]


def test_scale_hints_and_details(opened):
    sample = opened({"$P1D": "Linear,0,9", "P2DISPLAY": "LOG", "$BEGINDATETIME": "2020-02-03T10:00:00Z"})
    assert [channel.preferred_scale for channel in sample.channels] == ["linear", "log", None]
    assert (sample.name, sample.date) == ("tube.fcs", "2020-02-03")


@pytest.mark.parametrize("data", [DATA[:0], DATA[:1], [[np.nan, np.inf, 1]]])
def test_few_or_odd_events(opened, data):
    sample = opened({"$SPILLOVER": SPILL}, data=data)
    np.testing.assert_array_equal(everything(sample), data)
    assert len(sample.values(1)) == len(data)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"$MODE": "U"}, "histograms"),
        ({"$DATATYPE": "A"}, "ASCII"),
        ({"$DATATYPE": "I", "$P2B": 10}, "10 bits"),
        ({"$P2B": 16}, r"\$P2B"),
        ({"$BYTEORD": "3,4,1,2"}, "mixed order"),
        ({"$PAR": 4}, r"\$P4B"),
        ({"$TOT": 41}, "truncated"),
        ({"$TOT": "many"}, r"\$TOT"),
        ({"$TOT": limits.MAX_EVENTS + 1}, "limit is 100,000,000"),
        ({"$PAR": limits.MAX_CHANNELS + 1}, "limit is 1,000"),
    ],
)
def test_refusals_name_the_file_and_the_cause_but_not_the_path(opened, keywords, cause):
    with pytest.raises(FlowvizError, match=rf"^Cannot open tube\.fcs\. .*{cause}") as refusal:
        opened(keywords)
    assert "stored" not in str(refusal.value)


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(FlowvizError, match=r"^Cannot open tube\. No such file[^/\\]*$"):
        read(tmp_path / "stored", name="tube")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(FlowvizError, match="bytes, and the limit is 100"):
        read(write_fcs(tmp_path / "stored", DATA, NAMES))


def chain(**middle):
    return (
        fcs_bytes(DATA, NAMES, chained=True)
        + fcs_bytes(DATA[:30], NAMES, chained=True, **middle)
        + fcs_bytes(DATA[:20, :2], NAMES[:2])
    )


def test_chained_datasets(tmp_path):
    path = tmp_path / "three.lmd"
    path.write_bytes(chain())
    assert datasets(path) == [DatasetInfo(0, 40, 3), DatasetInfo(1, 30, 3), DatasetInfo(2, 20, 2)]
    assert [(sample.dataset, sample.n_events) for sample in read_all(path)] == [(0, 40), (1, 30), (2, 20)]
    np.testing.assert_array_equal(everything(read(path, 2)), DATA[:20, :2])
    for absent in (3, -1):
        with pytest.raises(FlowvizError, match="from 0 to 2"):
            read(path, absent)


def test_datasets_cannot_multiply_a_file_by_sharing_their_events(tmp_path):
    def claim(start):
        offsets = {"header_offsets": lambda *_: (0, 0), "text_offsets": lambda *_: (start, start + 119_999)}
        return fcs_bytes([], NAMES, keywords={"$TOT": 10_000}, chained=True, **offsets)

    step = len(claim(0))
    (tmp_path / "shared").write_bytes(b"".join(claim(step * n) for n in range(9, 0, -1)) + bytes(120_000))
    with pytest.raises(FlowvizError, match="overlap"):
        read_all(tmp_path / "shared")


def test_a_chain_that_loops_ends(tmp_path):
    second = len(fcs_bytes(DATA, NAMES))
    for step in (-second, second, 0):  # back to the first, or to itself counting from the file's start
        (tmp_path / "loop").write_bytes(chain(keywords={"$NEXTDATA": step}))
        assert len(datasets(tmp_path / "loop")) == 2


def test_a_file_cut_in_a_later_dataset_still_offers_the_earlier_ones(tmp_path):
    (tmp_path / "cut").write_bytes(chain()[: len(fcs_bytes(DATA, NAMES)) + 100])
    assert datasets(tmp_path / "cut") == [DatasetInfo(0, 40, 3), DatasetInfo(1, 0, 0)]
    assert read(tmp_path / "cut").n_events == 40
    with pytest.raises(FlowvizError, match="truncated"):
        read(tmp_path / "cut", 1)


@pytest.fixture
def large(tmp_path):
    data = 1000 * np.random.default_rng(1).random((200_000, 30), dtype=np.float32)
    names = [f"FL{n}" for n in range(30)]
    spill = spillover_keyword(names, np.eye(30) * 0.99 + 0.01)
    return data, write_fcs(tmp_path / "large.fcs", data, names, keywords={"$SPILLOVER": spill})


def test_compensating_one_channel_does_not_copy_the_file(large):
    data, path = large
    read(path)  # imports are not the file's cost
    tracemalloc.start()
    values = read(path).values(4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.nbytes / 3
    np.testing.assert_allclose(values, data @ np.linalg.inv(np.eye(30) * 0.99 + 0.01)[:, 4], atol=1e-9)


def test_a_dropped_sample_lets_go_of_its_file_without_the_collector(large):
    sample = read(large[1])
    kept = sample.values(0, compensated=False), sample.channels, sample.keywords, sample.spillover
    mapping = weakref.ref(sample.events._data.bytes(0).base)
    gc.disable()
    del sample
    is_released = mapping() is None
    gc.enable()
    assert is_released
    large[1].unlink()
    np.testing.assert_array_equal(kept[0], large[0][:, 0])


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let a mapped file be cut")
def test_a_file_cut_after_opening_gives_a_message(large):
    sample = read(large[1])
    os.truncate(large[1], 1000)
    with pytest.raises(FlowvizError, match="cut short"):
        sample.values(0)


VALID = {
    "floats": fcs_bytes(DATA[:8], NAMES, keywords={"$SPILLOVER": SPILL, "$P2E": "4,0", "$P1G": "1e10"}),
    "integers": fcs_bytes(
        DATA[:8],
        NAMES,
        keywords={"$P2E": "4,0.1", "$P2R": 256, "$P3G": 2},
        datatype="I",
        bits=[8, 24, 64],
        supplement=f"/SPILL/{SPILL}/".encode(),
    ),
    "chain": fcs_bytes(DATA[:2], NAMES, chained=True) + fcs_bytes(DATA[:2], NAMES, datatype="D"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("valid", VALID.values(), ids=VALID)
def test_any_truncation_or_changed_byte_opens_or_is_refused(tmp_path, valid):
    rng = np.random.default_rng(2)
    cut = [valid[:length] for length in range(len(valid))]
    changed = [
        valid[:at] + bytes([byte]) + valid[at + 1 :]
        for at in range(len(valid))
        for byte in (rng.integers(256), rng.choice(list(b"0199/-e., ")))
    ]
    path, n_opened = tmp_path / "fuzzed", 0
    path.write_bytes(b"A,B\n1,2")
    read(path)  # imports are not the files' cost
    tracemalloc.start()
    for content in cut + changed:
        path.write_bytes(content)
        started = time.process_time()
        try:
            for sample in read_all(path):
                sample.columns(range(len(sample.channels)))
                assert len(content) == len(valid) or sample.n_events in (2, 8)
            n_opened += 1
        except FlowvizError:
            pass
        assert time.process_time() - started < 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 2**20
    # A chain opens so long as either of its datasets does, so only damage to its start is refused.
    assert len(valid) / 2 < n_opened < (2.75 if valid is VALID["chain"] else 2) * len(valid)


def test_a_file_opens_if_any_of_its_datasets_does(tmp_path, caplog):
    damaged = fcs_bytes(DATA, NAMES, keywords={"$P1B": 10}, datatype="I", chained=True)
    (path := tmp_path / "run.lmd").write_bytes(damaged + fcs_bytes(DATA[:30], NAMES))
    assert [(sample.dataset, sample.n_events) for sample in (read(path), *read_all(path))] == [(1, 30)] * 2
    assert "dataset 0" in caplog.text
    assert "10 bits" in caplog.text
    path.write_bytes(damaged + fcs_bytes(DATA[:30], NAMES)[:-9])
    for opener in (read, read_all):
        with pytest.raises(FlowvizError, match="10 bits"):
            opener(path)


@needs_reference_data
def test_the_sound_half_of_an_fc500_file_opens():
    path = REFERENCE / "faults" / "fc500.LMD"
    assert [sample.n_events for sample in (read(path), *read_all(path))] == [27072, 27072]


def test_open_samples_hold_no_descriptors(tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("flowviz.io.mapping.SMALLEST_MAP", 1)
    paths = [write_fcs(tmp_path / "t.fcs", DATA, NAMES), tmp_path / "t.csv"]
    paths[1].write_text("A,B\n1,2\n")
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limit[1]))
    try:
        samples = [read(path) for path in paths * 300]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limit)
    paths[0].unlink()
    release_pages()
    assert [sample.values(0)[0] for sample in samples] == [np.float32(DATA[0][0]), 1] * 300


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of pages from files")
def test_reading_a_file_does_not_keep_it_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("flowviz.io.mapping.MOST_RESIDENT", 2 << 20)
    values = np.arange(8_000_000, dtype=np.float32).reshape(-1, 4)
    sample = read(write_fcs(tmp_path / "t.fcs", values, list("ABCD")))
    before = psutil.Process().memory_info().shared
    np.testing.assert_array_equal(sample.values("C"), values[:, 2])
    assert psutil.Process().memory_info().shared - before < values.nbytes / 3
