import zipfile

import numpy as np
import pytest

from flowviz.errors import FlowvizError
from flowviz.io import is_archive, limits, read, read_all, unpack
from tests.fcs_writer import fcs_bytes

TUBE = fcs_bytes([[1, 2], [3, 4]], ["A", "B"])


@pytest.fixture
def zipped(tmp_path):
    def write(members, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "run.zip", "w", method) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "run.zip"

    return write


def test_a_zip_opens_as_its_samples(zipped, tmp_path):
    path = zipped(
        {
            "day 1/": "",
            "day 1/a.fcs": TUBE,
            "day 2/a.fcs": TUBE,
            "../../Data.001": TUBE,
            "day 2\\events.CSV": "A,B\n1,2\n3,4\n",
            "__MACOSX/day 1/._a.fcs": "junk",
            ".DS_Store": "junk",
            "README.txt": "Run on 3 May.",
            "analysis.wsp": "<xml/>",
        }
    )
    expected = ["day 1/a.fcs", "day 2/a.fcs", "Data.001", "events.CSV"]
    unpacked = unpack(path, tmp_path / "out")
    assert is_archive(path)
    assert [name for name, _ in unpacked] == expected
    assert {file for _, file in unpacked} == set((tmp_path / "out").iterdir())
    for samples in (read_all(path), [read(file, name=name) for name, file in unpacked]):
        assert [sample.name for sample in samples] == expected
        assert all(sample.values("B").tolist() == [2, 4] for sample in samples)


def test_a_large_member_outlives_the_zip(zipped):
    data = np.random.default_rng(0).random((300_000, 2), dtype=np.float32)
    path = zipped({"a.fcs": fcs_bytes(data, ["A", "B"])}, zipfile.ZIP_STORED)
    [sample] = read_all(path)
    path.unlink()
    np.testing.assert_array_equal(sample.values("B"), data[:, 1])


def test_a_broken_member_is_named(zipped):
    with pytest.raises(FlowvizError, match=r"run\.zip.*b\.fcs.*truncated"):
        read_all(zipped({"a.fcs": TUBE, "b.fcs": TUBE[:-3]}))


def test_a_workbook_is_not_an_archive(zipped):
    path = zipped({"xl/workbook.xml": "<workbook/>"})
    assert not is_archive(path)
    with pytest.raises(FlowvizError, match="as CSV"):
        read(path)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_ZIP_MEMBERS", "2 files"), ("MAX_ZIP_BYTES", "once unzipped")],
)
def test_caps(zipped, tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(FlowvizError, match=cause):
        unpack(zipped({"a.fcs": TUBE, "b.fcs": TUBE}), tmp_path / "out")


def test_other_refusals(zipped):
    for members, method, cause in [
        ({"bomb.fcs": bytes(65 * 2**20)}, zipfile.ZIP_DEFLATED, "once unzipped"),
        ({f"{n:060000}": "" for n in range(80)}, zipfile.ZIP_STORED, "far more than the limit"),
        ({"a.fcs": TUBE}, zipfile.ZIP_BZIP2, "Deflate"),
        ({"a.fcs": TUBE, "more.zip": ""}, zipfile.ZIP_STORED, "another zip"),
        ({}, zipfile.ZIP_STORED, "holds no FCS"),
    ]:
        with pytest.raises(FlowvizError, match=cause):
            read_all(zipped(members, method))


def test_a_damaged_zip_unpacks_whole_or_leaves_nothing(zipped, tmp_path):
    path = zipped({"a.fcs": TUBE, "b.csv": "A,B\n1,2\n"})
    valid, refused = path.read_bytes(), 0
    for at in range(len(valid)):
        for content in (valid[:at], valid[:at] + bytes([valid[at] ^ 0xFF]) + valid[at + 1 :]):
            path.write_bytes(content)
            try:
                for _, file in unpack(path, tmp_path / "out"):
                    assert file.read_bytes() in (TUBE, b"A,B\n1,2\n")
                    file.unlink()
            except FlowvizError:
                refused += 1
            assert not any((tmp_path / "out").iterdir())
    assert refused > len(valid)
