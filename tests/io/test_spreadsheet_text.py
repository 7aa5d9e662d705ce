import csv
import io

import openpyxl
import pytest

from flowviz.io.spreadsheet import clipboard, excel_safe_csv, plain_numbers, xlsx_bytes

CONVERTED = ["1E5", "SEPT2", "MARCH1", "Oct-4", "007", "1/2", "3-4", "12:30", "5%", "TRUE", "2 Dec"]
FORMULAS = ["=1+1", "+CD4", "-ve", "@SUM(A1)"]
PLAIN = ["CD69+", "A1.fcs", "E5", "Marker", "May", "10 nM", "細胞", "#N/A x"]


def test_csv_marks_just_the_text_that_excel_would_change():
    (row,) = csv.reader(
        io.StringIO(excel_safe_csv([[*CONVERTED, *FORMULAS, *PLAIN, -1.5]]).decode("utf-8-sig"))
    )
    assert row == [*(f"'{text}" for text in CONVERTED + FORMULAS), *PLAIN, "-1.5"]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    texts = [*CONVERTED, *FORMULAS, *PLAIN, "#N/A"]
    book = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"Table": [[*texts, 2.5, None, "a\x01b"]]})))
    *cells, number, empty, cleaned = book["Table"][1]
    assert [(c.value, c.data_type, c.number_format) for c in cells] == [(text, "s", "@") for text in texts]
    assert (number.value, empty.value, cleaned.value) == (2.5, None, "a b")


def test_the_clipboard_keeps_cells_apart_and_runs_nothing():
    copied = clipboard([["=1+1", '"=2"', "a\tb\n=3", "<b>", "SEPT2", -2.5, None]])
    assert copied["text/plain"] == "'=1+1\t'\"=2\"\ta b =3\t<b>\tSEPT2\t-2.5\t\n"
    assert "<b>" not in copied["text/html"]
    assert "\\@\"'>SEPT2</td><td>-2.5</td>" in copied["text/html"]


@pytest.mark.parametrize("texts", [["007", "8"], ["1E5", "2E3"], ["1.1", "1.10"], ["1", "a"]])
def test_names_that_look_like_numbers_stay_names(texts):
    assert plain_numbers(texts) == texts


def test_doses_become_numbers():
    assert plain_numbers(["0", "0.50", "", "1e-9"]) == [0, 0.5, None, 1e-9]
