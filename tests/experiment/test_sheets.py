import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import flowviz
from flowviz import FlowvizError, open_experiment
from flowviz.experiment.names import ordered_values, short_names, well_of
from tests.fcs_writer import write_fcs
from tests.reference import DATA, needs_reference_data

STEMS = ["Mäuse_B02", "Mäuse_B10", "Mäuse_C01"]
RIGHT = [{"Dose": "0.005", "Stim": "+"}, {"Dose": "2.125", "Stim": "-"}, {"Dose": "5"}]
CLEAN = "file,Dose,Stim\nMäuse_B02.fcs,0.005,+\nMäuse_B10.fcs,2.125,-\nMäuse_C01.fcs,5.0,NA\n"


@pytest.fixture
def experiment(tmp_path):
    for n, stem in enumerate(STEMS):
        events = np.random.default_rng(n).normal(500, 50, (50, 3))
        names = ["PE-Cy7-A", "PE-Cy7-H", "FITC-A"]
        write_fcs(tmp_path / f"{stem}.fcs", events, names, keywords={"$FIL": f"{n + 101}.fcs"})
    return open_experiment(tmp_path)


def conditions(experiment):
    return [entry.conditions for entry in experiment.document.samples]


def workbook(*tabs, merged=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in tabs:
        tab = book.create_sheet()
        for row in rows:
            tab.append(row)
    if merged:
        tab.merge_cells(merged)
    book.save(file)
    return file.getvalue()


ROWS = [["Plate 3"], [], ["Dose", "Tube", "Stim"], [0.005, 101.0, "+"], [2.125, 102, "-"], ["5,0", 103, None]]
SHEETS = {
    "clean": CLEAN.encode(),
    "German Excel": ("Tag 1, Platte 3\nAnna, Labor 2\n\n" + CLEAN.replace(",", ";"))
    .replace("0.005", "0,005")
    .replace("2.125", "2,125")
    .encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n\t\t\r\n").encode("utf-16"),
    "folders": CLEAN.replace("Mäuse", "C:\\data\\MA\u0308USE").replace(".fcs", "").encode(),
    "wells last": b"Date,2024-01-02\nDose,Stim,Position\n5,,c01\n0.005,+,B2\n2.125,-,B10\n",
    "full-width digits": CLEAN.replace("5.0", "\uff15\uff0e\uff10").encode(),
    "row numbers": pd.read_csv(io.StringIO(CLEAN)).to_csv().encode(),
    "workbook": workbook([["Notes"]], ROWS),
    "DataFrame": pd.read_csv(io.StringIO(CLEAN), dtype={"Dose": "float32"}),
    "key in the index": pd.read_csv(io.StringIO(CLEAN), index_col=0),
    "float keys": pd.read_csv(io.StringIO(CLEAN)).assign(file=[101.0, 102.0, 103.0]),
}


@pytest.mark.parametrize("form", SHEETS)
def test_every_form_of_a_sheet_gives_the_same_conditions_in_one_step(experiment, form):
    report = experiment.annotate(SHEETS[form])
    assert conditions(experiment) == RIGHT
    assert (report.unmatched_rows, report.without_row) == ((), ())
    assert experiment.counts()["Dose"].tolist() == [0.005, 2.125, 5.0]
    experiment.undo()
    assert experiment.document.condition_columns == ()


def test_the_report_names_rows_and_samples_that_were_left_over(experiment):
    report = experiment.annotate("Probe,Dose\nMäuse_B03.fcs,1\nMäuse_B02.fcs,2\n".encode())
    assert report.unmatched_rows == ((2, "Mäuse_B03.fcs"),)
    assert report.without_row == ("Mäuse_B10.fcs", "Mäuse_C01.fcs")
    assert "Mäuse_B03.fcs (line 2)" in str(report)
    experiment.annotate(b"well,DOSE\nB10,7\n")
    assert conditions(experiment) == [{"Dose": "2"}, {"Dose": "7"}, {}]


def test_a_merged_cell_belongs_to_all_its_rows(experiment):
    experiment.annotate(workbook([["Well", "Drug"], ["B2", "A"], ["B10"], ["C1", "B"]], merged="B2:B3"))
    assert [each["Drug"] for each in conditions(experiment)] == ["A", "A", "B"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"well,Dose\nB2,1\nB02,2\n", "Lines 2 and 3"),
        (b"well,Dose\nB2,0,5\n", "Line 2 has more cells"),
        (b"well;Dose\nB2;1.250\n", "decimals or thousands"),
        (b"well,Dose,dose\nB2,1,2\n", "Two columns"),
        (b"B2,1\nB10,2\n", "no header"),
        (b"From,To,Dose\nB2,B10,1\nB10,B2,2\n", "Columns 1 and 2"),
        (b"file,Dose\nother.fcs,1\n", "No row"),
        (b"", "No row"),
        (b"PK\x03\x04 cut short", "damaged"),
        (workbook(ROWS, ROWS), "both list"),
        ("absent.csv", "cannot be read"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_ambiguous_sheet_names_the_cause_and_changes_nothing(experiment, content, cause):
    with pytest.raises(FlowvizError, match=cause):
        experiment.annotate(content)
    assert experiment.undo_label is None


def test_a_well_on_two_plates_is_refused():
    samples = [flowviz.Sample.from_array(np.ones((3, 2)), name=f"P{n}_B02.fcs") for n in (1, 2)]
    with pytest.raises(FlowvizError, match="fits several samples"):
        open_experiment(samples).annotate(b"well,Dose\nB2,1\n")


def test_markers_find_their_channels_as_people_and_r_write_them(experiment):
    report = experiment.load_markers(b"Clone;Antigen;Detector\nx;CD4;pe.cy7.a\ny;CD8;FITC\nz;CD3;APC-A\n")
    markers = {line.axis.channel: line.marker for line in experiment.document.panel}
    assert markers == {"PE-Cy7-A": "CD4", "FITC-A": "CD8"}
    assert report.unmatched_rows == ((4, "APC-A"),)


@needs_reference_data
def test_the_real_sheets():
    plate = open_experiment(DATA / "plate")
    assert len(plate.annotate(DATA / "plate/doses.csv").matched) == 21
    doses = pd.read_csv(DATA / "plate/doses.csv", index_col="file")["IP"]
    assert plate.counts().set_index("sample")["IP"].dropna().to_dict() == doses.to_dict()


def test_values_are_ordered_by_size_only_if_all_are_numbers():
    assert ordered_values(["0.5", "", "0.05", "1e-3", "-1", "0.5"]) == ["-1", "1e-3", "0.05", "0.5", ""]
    assert ordered_values(["day 10", "Day 2", "3"]) == ["3", "Day 2", "day 10"]


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["a1.fcs", "a2.fcs"], ["a1.fcs", "a2.fcs"]),
        (["2024 spleen run_WT1_stained.fcs", "2024 spleen run_KO1_stained.fcs"], ["WT1", "KO1"]),
        (["A long titration_0.5.fcs", "A long titration_0.25.fcs"], ["0.5", "0.25"]),
        (
            ["Specimen_001_Tube_001.fcs", "Specimen_001_Tube_002.fcs", "blank.fcs"],
            ["Tube_001", "Tube_002", "blank"],
        ),
        (["One very long name indeed.fcs", "One very long name indeed.lmd"], None),
    ],
)
def test_short_names(names, short):
    assert short_names(names) == (short or names)


def test_short_names_are_never_empty_and_tell_apart_what_the_names_do():
    random = np.random.default_rng(0)
    for _ in range(300):
        words = [random.choice(["a", "b", "_", " ", "1", ".", "-"], random.integers(4)) for _ in range(4)]
        names = [f"{'x' * 20}_{''.join(each)}.fcs" for each in words]
        short = short_names(names)
        assert all(short)
        assert len(set(short)) == len(set(names))


def test_a_well_comes_from_the_keywords_before_the_name():
    assert [well_of("P1_B02_D7.fcs", {}), well_of("B2", {"WELL ID": "C03"}), well_of("CD4", {})] == [
        "B2",
        "C3",
        "",
    ]
