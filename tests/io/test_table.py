import numpy as np
import pandas as pd
import pytest

from flowviz.errors import FlowvizError
from flowviz.io import DatasetInfo, datasets, limits, read, table

CLEAN = "FSC-A,1 µm,CD4\n60274.5,-3.25,12\n1200,0.5,1234.567\n"
VALUES = [[60274.5, -3.25, 12], [1200, 0.5, 1234.567]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def opened(tmp_path):
    def write_and_read(content):
        (tmp_path / "stored").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(tmp_path / "stored", name="events.csv")

    return write_and_read


def everything(sample):
    return sample.columns(range(len(sample.channels)))


def prefixed(*cells):
    return "".join(cell + line for cell, line in zip(cells, CLEAN.splitlines(keepends=True), strict=True))


SAME_TABLE = {
    "clean": CLEAN,
    "no last newline": CLEAN.strip(),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": 'FSC-A,1 µm,CD4\n"60274,5","-3,25",12\n1200,"0,5","1234,567"\n',
    "thousands": 'FSC-A,1 µm,CD4\n"60,274.5",−3.25,12\n"1,200",0.5,"1,234.567"\n',
    "European thousands": "FSC-A;1 µm;CD4\n60.274,5;-3,25;12\n1.200;0,5;1 234,567\n",
    "title": "Spleen, day 3\nEvents,2\n\n" + CLEAN,
    "padded title": "sep=;\nSpleen;;\n;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "text column": prefixed("Tube,", '"a, b",', "c;d,"),
    "empty column": prefixed("Notes,", ",", ","),
    "pandas index": prefixed(",", "0,", "7,"),
    "named index": prefixed("Event #,", "1,", "2,"),
    "R's write.csv": prefixed('"",', '"1",', '"2",'),
    "R's write.table": '"FSC-A" "1 µm" "CD4"\n"1" 60274.5 -3.25 12\n"2" 1200 0.5 1234.567\n',
    "repeated header": CLEAN.replace("1200", "FSC-A,1 µm,CD4\n1200"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_way_of_saving_gives_the_same_sample(opened, content):
    sample = opened(content)
    assert [channel.name for channel in sample.channels] == ["FSC-A", "1 µm", "CD4"]
    assert everything(sample).tolist() == VALUES


@pytest.mark.parametrize("header", ["FSC-A,Comp-PE-A :: CD4,Time", "FSC-A,Comp-PE-A,Time\n,CD4,"])
def test_labels_and_marks_of_compensation(opened, header):
    sample = opened(header + "\n1,2,3\n")
    described = [(c.name, c.label, c.is_time) for c in sample.channels]
    assert described == [("FSC-A", "", False), ("Comp-PE-A", "CD4", False), ("Time", "", True)]
    assert sample.already_compensated


@pytest.mark.parametrize(
    ("content", "names", "values"),
    [
        ("1.5,2\n3,4\n", ["Channel 1", "Channel 2"], [[1.5, 2], [3, 4]]),
        ("0,1\n3.5,4\n", ["0", "1"], [[3.5, 4]]),
        (",0,1\n0,3.5,4\n1,5,6\n", ["0", "1"], [[3.5, 4], [5, 6]]),
        ("FSC,530,585\n1,2,3\n", ["FSC", "530", "585"], [[1, 2, 3]]),
        ("A,A\n1,2\n", ["A", "A"], [[1, 2]]),
        ("FSC-A\n1.5\n2\n", ["FSC-A"], [[1.5], [2]]),
        ("FSC-A\n1,5\n2,25\n", ["FSC-A"], [[1.5], [2.25]]),
        ("A,B\n1,NA\n,2\n3,inf\n", ["A", "B"], [[1, np.nan], [np.nan, 2], [3, np.inf]]),
    ],
)
def test_unusual_shapes(opened, content, names, values):
    sample = opened(content)
    assert [channel.name for channel in sample.channels] == names
    np.testing.assert_array_equal(everything(sample), values)


def test_a_long_table_comes_back_whole(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_CHUNK_CELLS", 30_000)
    frame = pd.DataFrame(np.random.default_rng(0).normal(0, 1e4, (70_000, 4)), columns=list("ABCD"))
    frame.loc[:999, "D"] = np.nan
    np.testing.assert_allclose(everything(opened(frame.to_csv(sep=";", decimal=","))), frame, rtol=1e-12)
    assert datasets(tmp_path / "stored") == [DatasetInfo(0, 70_000, 4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Title\n\nA,B\n1,2\n\n3,4x\n5,6\n", "Line 6 has '4x' under 'B'"),
        ("A,B\n" + "1,2\n" * 400 + "3,4,5\n", "Line 402 has more than the 2 cells"),
        ("A,B\n" + "1,2\n" * 400 + "3,4,5,6\n", "Line 402 has more than the 2 cells"),
        ("A,B\n1,5,2,5\n3,5,4,5\n", "2 names, but line 2 has 4 cells"),
        ("A\tB\n1,234\t5\n", "'1,234' on line 2.*decimals or thousands"),
        ("A;B\n1.234;5\n", "'1.234' on line 2.*decimals or thousands"),
        ("Tube,A,B\nx,1,2\nx,3,4\nTotal,4,6\n", "Line 4 is a summary"),
        ("A,B\n1,2\n3\x004,5\n6,7\n", "line 3 holds a NUL"),
        ("A,B\n" + "1,2\n" * 400 + '"3,4\n', "quote"),
        ("A,B\n1,2\n" + "7" * 600_000, "Line 3 is too long"),
        (",".join("A" * 1001) + "\n" + ",".join("1" * 1001), "limit is 1,000"),
        (",".join("A" * 500) + "\n" + ",".join("1" * 500) + "\n" * 5000, "lines are empty"),
        (b"", "empty"),
        (b"\x1f\x8b\x08", "gzip"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_refusals_name_the_line_and_the_cause(opened, content, cause):
    with pytest.raises(FlowvizError, match=rf"^Cannot open events\.csv\. .*{cause}"):
        opened(content)


def test_too_many_events(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENTS", 1)
    with pytest.raises(FlowvizError, match="2 events, and the limit is 1"):
        opened(CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "hello",
        "12345",
        "\n\n",
        "Dear all,\nthe sorter is booked on 3 May, from 9 to 11.\nBring 2 tubes.\n",
        "Notes\nWe ran 3 tubes today\nWe ran 4 tubes yesterday\n",
        '{"a": [1, 2, 3],\n "b": [4, 5, 6]}\n',
        "<?xml version='1.0'?>\n<gates>\n<gate min='1' />\n</gates>\n",
        "name,role\nA,B\n",
        "Index,A,B\n1,x\n",
        np.random.default_rng(0).bytes(300_000),
        bytes(5000),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_other_files_are_not_taken_for_tables(opened, content):
    with pytest.raises(FlowvizError, match="not an FCS file"):
        opened(content)


@pytest.mark.filterwarnings("error")
def test_a_changed_table_opens_or_is_refused(opened):
    rng, n_opened = np.random.default_rng(3), 0
    forms = [form if isinstance(form, bytes) else form.encode() for form in SAME_TABLE.values()]
    for _ in range(600):
        content = bytearray(forms[rng.integers(len(forms))])
        for at in rng.integers(len(content), size=rng.integers(1, 4)):
            content[at] = rng.choice(list(b'\0\xff\n\r\t",; .1e-x'))
        try:
            n_opened += len(everything(opened(bytes(content)))) > 0
        except FlowvizError:
            continue
    assert 100 < n_opened < 600
