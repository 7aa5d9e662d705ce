import csv

import pytest

from flowviz.cli import main
from tests.samples import write_t_cells


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_the_table_is_printed_and_saved(tmp_path, capsys):
    tube, saved = write_t_cells(tmp_path / "tube.fcs"), tmp_path / "modes.csv"
    assert main(["modes", str(tube), "--channels", "cd8", "FITC-A", "--steps", "-o", str(saved)]) == 0
    printed, rows = capsys.readouterr().out, read_csv(saved)
    assert printed.startswith("tube.fcs: 3 modes among 6,000 events in 2 channels")
    assert [row["Phenotype"] for row in rows] == ["CD8− CD4+", "CD8+ CD4−", "CD8− CD4−", ""]
    assert sum(int(row["Events"]) for row in rows) == 6000
    assert f"{int(rows[0]['Events']):,}" in next(line for line in printed.splitlines() if "CD8− CD4+" in line)
    assert ["2", "3", "25"] in [line.split()[:3] for line in printed.splitlines()]


def test_one_bad_file_does_not_lose_the_others(tmp_path, capsys):
    (tmp_path / "bad.fcs").write_bytes(b"FCS3.1")
    write_t_cells(tmp_path / "a.fcs")
    write_t_cells(tmp_path / "b.fcs", labels=["", "", "=CMD()", "CD8\x1b[2J"])
    files = [str(tmp_path / name) for name in ("a.fcs", "bad.fcs", "b.fcs")]
    assert main(["modes", *files, "-o", str(tmp_path / "modes.csv")]) == 1
    printed, rows = capsys.readouterr(), read_csv(tmp_path / "modes.csv")
    assert "bad.fcs" in printed.err
    assert "\x1b" not in printed.out
    assert [row["Sample"] for row in rows] == ["a.fcs"] * 4 + ["b.fcs"] * 4
    assert rows[4]["Median CD4"] == ""
    assert not any(row["Phenotype"].startswith("=") for row in rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--channels", "CD99"], "no channel 'CD99'"),
        (["--top", "0"], "top bins is 0"),
        (["-o", "tube.csv"], "one of the inputs"),
        (["-o", "other.fcs"], "must end in .csv"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_overwritten(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tube.csv").write_text(content := "CD4,CD8\n1,2\n3,5\n4,4\n")
    assert main(["modes", "tube.csv", *options]) == 1
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]
