"""What the commands say about compensation, and batches that must run to their end."""

import csv
import io
import re
import sys

import numpy as np
import pytest

from flowviz.cli import main
from tests.fcs_writer import fcs_bytes, spillover_keyword, write_fcs
from tests.samples import LABELS, NAMES, SPILL, t_cell_events, write_t_cells


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_rejected_matrix_is_stated_everywhere(tmp_path, capsys):
    write_t_cells("a.fcs", 1000, keywords={"$SPILLOVER": "2,FITC-A,PE-A,1,1,1,1"})
    assert main(["plot", "a.fcs", "-o", "a.svg", "--rule", "log", "--statistics", "s.csv"]) == 0
    plotted = capsys.readouterr()
    assert plotted.out == "a.svg\n"
    assert main(["modes", "a.fcs", "-o", "m.csv"]) == 0
    tables = [rows_of(tmp_path / name)[0]["Compensation"] for name in ("s.csv", "m.csv")]
    for said in (plotted.err, capsys.readouterr().out, (tmp_path / "a.svg").read_text("utf-8"), *tables):
        assert "matrix rejected" in said
        assert "singular" in said


def test_a_matrix_is_switched_on_or_given(tmp_path, capsys):
    events = t_cell_events(1000)
    events[:, 2:] = events[:, 2:] @ np.linalg.inv(SPILL)
    write_fcs("a.fcs", events, NAMES, LABELS, {"SPILL": spillover_keyword(NAMES[2:], SPILL)})
    (tmp_path / "m.csv").write_text(",FITC-A,PE-A\nGFP,1,0.2\n")
    medians = []
    for flags, said in [
        ([], "Compensated in the file"),
        (["--matrix", "file"], "with the file’s spillover matrix"),
        (["--matrix", "m.csv", "-x", "GFP", "-y", "SSC-A"], "1 dye"),
    ]:
        assert main(["plot", "a.fcs", "--rule", "log", "--statistics", "s.csv", *flags]) == 0
        assert said in capsys.readouterr().err
        medians.append(rows_of(tmp_path / "s.csv")[0])
    assert float(medians[1]["Median CD8 PE-A"]) < float(medians[0]["Median CD8 PE-A"]) - 100
    assert "Median GFP" in medians[2]


def test_one_unwritable_name_does_not_end_a_batch(tmp_path, capsys):
    for name in "ab":
        write_t_cells(f"{name}.fcs", 500)
    (tmp_path / "a.pdf").mkdir()
    assert main(["plot", "a.fcs", "b.fcs", "--rule", "log", "--statistics", "s.csv"]) == 1
    assert "Cannot write a.pdf" in capsys.readouterr().err
    assert (tmp_path / "b.pdf").stat().st_size
    assert [row["Sample"] for row in rows_of(tmp_path / "s.csv")] == ["a.fcs", "b.fcs"]


def test_output_redirected_to_a_code_page_keeps_every_character(tmp_path, monkeypatch):
    write_t_cells("a.fcs", 2000)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(redirected := io.BytesIO(), "cp1252"))
    assert main(["modes", "a.fcs", "-o", "m.csv"]) == 0
    assert "CD8−" in redirected.getvalue().decode()
    assert rows_of(tmp_path / "m.csv")


def test_the_commands_use_the_first_dataset_that_opens(tmp_path, capsys):
    damaged = fcs_bytes([[1, 2]], ["A", "B"], keywords={"$P1B": 10}, datatype="I", chained=True)
    (tmp_path / "run.lmd").write_bytes(damaged + fcs_bytes(t_cell_events(700), NAMES))
    assert main(["modes", "run.lmd"]) == main(["plot", "run.lmd", "-o", "run.svg", "--rule", "log"]) == 0
    assert "700 events" in capsys.readouterr().out
    assert "700 events" in (tmp_path / "run.svg").read_text("utf-8")


def dim_and_bright():
    """Two tubes of one panel, to which different scales would suit if each were alone."""
    for name, gain in (("dim.fcs", 0.1), ("bright.fcs", 5)):
        events = t_cell_events(2000)
        events[:, 2:] *= gain
        write_fcs(name, events, NAMES, LABELS)
    return ["dim.fcs", "bright.fcs"]


def scales_in(path):
    said = " ".join(re.findall(r">([^<]+)</text>", path.read_text("utf-8")))
    return re.search("Scales: .*?Estimator", said)[0]


def test_the_tubes_of_a_batch_share_their_axes_as_on_the_page(tmp_path):
    files = dim_and_bright()
    for flags, distinct in (([], 1), (["--x-scale", "arcsinh"], 1), (["--own-axes"], 2)):
        assert main(["plot", *files, "--rule", "log", "-o", "m.svg", *flags]) == 0
        assert len({scales_in(tmp_path / f"m-{name}.svg") for name in ("dim", "bright")}) == distinct
    assert main(["plot", "dim.fcs", "--rule", "log", "-o", "alone.svg"]) == 0
    assert scales_in(tmp_path / "alone.svg") == scales_in(tmp_path / "m-dim.svg")


def test_other_processes_draw_the_same_and_a_bad_file_costs_only_itself(tmp_path, capsys):
    (tmp_path / "bad.fcs").write_bytes(b"FCS3.1")
    files = ["bad.fcs", *dim_and_bright()]
    for jobs in "12":
        assert main(["plot", *files, "--rule", "log", "--jobs", jobs, "-o", f"{jobs}.png"]) == 1
        said = capsys.readouterr()
        assert said.out.split() == [f"{jobs}-dim.png", f"{jobs}-bright.png"]
        assert "bad.fcs" in said.err
    for name in ("dim", "bright"):
        assert (tmp_path / f"1-{name}.png").read_bytes() == (tmp_path / f"2-{name}.png").read_bytes()


def test_a_wildcard_gives_wells_in_their_order(capsys):
    for well in ("A10", "A2"):
        write_t_cells(f"{well}.fcs", 300)
    assert main(["plot", "*.fcs", "--rule", "log"]) == 0
    assert capsys.readouterr().out.split() == ["A2.pdf", "A10.pdf"]
