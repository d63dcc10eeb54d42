"""Sheets, merged cells, formulas and size limits."""

import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from memcap.files import FileError, read_matrix, read_network, read_patterns
from tests.support.file_samples import follow_advice


def write_workbook(directory, rows, merged=(), edits=(), cells=None):
    """`edits` are replacements in its XML, which imitate what other programs write."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for reference, value in (cells or {}).items():
        book.active[reference] = value
    for reference in merged:
        book.active.merge_cells(reference)
    book.create_sheet("Notes").append(["Counted in May"])
    book.save(directory / "plain.xlsx")
    path = directory / "data.xlsx"
    with zipfile.ZipFile(directory / "plain.xlsx") as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode().replace(" />", "/>").replace("<v></v>", "<v/>")
            for before, after in edits:
                xml = xml.replace(before, after)
            target.writestr(name, xml)
    return path


def write_open_document(directory, rows):
    body = "".join(f"<table:table-row>{''.join(cells)}</table:table-row>" for cells in rows)
    with zipfile.ZipFile(directory / "m.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="T">{body}</table:table>')
    return directory / "m.ods"


@pytest.mark.parametrize(("state", "expected"), [("hidden", {}), ("visible", {"sheet": "first"})])
def test_sheet_is_needed_only_among_visible_tables(tmp_path, state, expected):
    path = tmp_path / "m.xlsx"
    with pd.ExcelWriter(path) as book:
        for name, weight in (("first", 7), ("second", 8)):
            table = pd.DataFrame([["Title", None], [0, weight], [weight, 0]])
            table.to_excel(book, sheet_name=name, header=False, index=False, startcol=1)
        book.sheets["second"].sheet_state = state
    matrix, settings = follow_advice(read_matrix, path)
    assert (settings, matrix.tolist()) == (expected, [[0, 7], [7, 0]])
    assert read_matrix(path, sheet="second")[0, 1] == 8


def test_matrix_and_bias_may_share_a_workbook(tmp_path):
    path = tmp_path / "m.xlsx"
    with pd.ExcelWriter(path) as book:
        for name, rows in (("bias", [[5], [6]]), ("weights", [[0, 1], [1, 0]])):
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    network, settings = follow_advice(read_network, path, path)
    assert (settings, network.bias.tolist()) == ({"bias_sheet": "bias"}, [5, 6])
    with pytest.raises(FileError, match="sheet must be one of 'bias', 'weights', not 'Weights'"):
        read_matrix(path, sheet="Weights")


def test_error_cell_is_named(tmp_path):
    path = write_workbook(tmp_path, [[0, 1, "#DIV/0!"], [1, 0, "#DIV/0!"], ["#DIV/0!"] * 3])
    with pytest.raises(FileError, match="row 1, column 3 holds '#DIV/0!'"):
        read_matrix(path)


def test_cell_merged_downwards_fills_its_rows_and_sideways_stops(tmp_path):
    rows = [["Trial"], ["plot", "crop", "y"], ["n", "oat", 0], [None, "rye", 1], ["s", "oat", 1]]
    data = read_patterns(write_workbook(tmp_path, rows, ["A1:C1", "A3:A4"]), "y")
    assert (data.states[0], data.inputs[:, 0].tolist()) == (["n", "s"], [0, 0, 1])
    path = write_workbook(tmp_path, rows, ["A5:B5"])
    with pytest.raises(FileError, match="row 5, column 2 is merged"):
        read_patterns(path, "y", skip_rows="none")
    data, settings = follow_advice(read_patterns, path, "y")
    assert (settings, data.rows) == ({"skip_rows": "5"}, [3, 4])


def test_uncomputed_formula_is_not_taken_for_empty_or_zero(tmp_path):
    rows = [["a", "b", "y"], [0, "=A2", "p"], [1, "=A3", "q"]]
    zeros = ("<v/>", "<v>0</v>")
    for edits in ([], [zeros]):
        path = write_workbook(tmp_path, rows, edits=edits)
        with pytest.raises(FileError, match="row 2, column 2 holds a formula that was never"):
            read_patterns(path, "b")
        data, settings = follow_advice(read_patterns, path, "y")
        assert (settings, data.sites) == ({"ignore_columns": "b"}, ["a"])

    computed = ('fullCalcOnLoad="1"', "")
    path = write_workbook(tmp_path, rows, edits=[zeros, computed])
    assert read_patterns(path, "y").states[1] == ["0"]
    empty_text = ('<c r="B2"><f>A2</f><v>0</v>', '<c r="B2" t="str"><f>""</f><v></v>')
    path = write_workbook(tmp_path, rows, edits=[zeros, computed, empty_text])
    assert read_patterns(path, "y").states[1] == ["", "0"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("<table:covered-table-cell/>", "is merged"),
        ('<table:table-cell table:formula="of:=1"/>', "holds a formula that was never"),
    ],
)
def test_open_document_names_a_cell_without_a_value(tmp_path, cell, message):
    zero, one = (f'<table:table-cell office:value-type="float" office:value="{x}"/>' for x in "01")
    rows = [[zero, one, one], [one, zero, one], [one, one, zero]]
    assert read_matrix(write_open_document(tmp_path, rows)).sum() == 6
    rows[1][2] = cell
    with pytest.raises(FileError, match=f"row 2, column 3 {message}"):
        read_matrix(write_open_document(tmp_path, rows))


@pytest.mark.parametrize(
    ("reference", "expected_settings"),
    [("A9", {}), ("B1048576", {"skip_rows": "1048576"}), ("XFD900", {"skip_rows": "900"})],
)
def test_outlying_cell_stops_before_parsing(tmp_path, reference, expected_settings):
    rows = [list("abcdey"), [0, 0, 0, 0, 0, "p"], [1, 1, 1, 1, 1, "q"]]
    path = write_workbook(tmp_path, rows, cells={reference: "stray"})
    data, settings = follow_advice(read_patterns, path, "y")
    assert (settings, data.rows) == (expected_settings, [2, 3])


def test_workbook_past_the_unzipped_limit_is_refused(tmp_path):
    path = write_workbook(tmp_path, [[0, 1], [1, 0]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet3.xml", bytes(101 * 2**20))
    with pytest.raises(FileError, match="limit of 100 MiB"):
        read_matrix(path)


def test_missing_library_is_named(tmp_path, monkeypatch):
    path = write_workbook(tmp_path, [[0, 1], [1, 0]])
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(FileError, match=r"pip install python-calamine$"):
        read_matrix(path)
