"""Read the cells of a workbook."""

import io
import re
import unicodedata
from statistics import median
from typing import Any
from zipfile import ZipFile

from memcap._utils.exceptions import InputError
from memcap._utils.validation import validate_choice
from memcap.files._grid import MERGED, UNCOMPUTED, Grid, is_comment
from memcap.files._options import FileError, ReadOptions

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# How a zip archive begins. `is_zipfile` would also accept an .xls file that embeds one.
ZIP_SIGNATURE = b"PK\x03\x04"
_MAX_ROW_NUMBER = 2**20
# calamine allocates a sheet's whole bounding box. 100 MiB of XML holds fewer cells than this.
_MAX_CELL_COUNT = 5_000_000


def read_workbook(
    content: bytes, suffix: str, options: ReadOptions, allow_single_column: bool
) -> Grid:
    """Read `options.sheet`, or else the only visible sheet that holds a table."""
    skipped = options.select_skipped_rows(_MAX_ROW_NUMBER)
    try:
        if content.startswith(ZIP_SIGNATURE):
            content = _preprocess_workbook_xml(content, skipped, options)
        sheet_name, values = _read_sheet(content, options, suffix != ".ods", allow_single_column)
    except InputError:
        raise
    except ImportError:
        raise FileError("to read a workbook, first run: pip install python-calamine") from None
    except Exception as error:  # The parsers can fail in any way on a damaged file.
        raise FileError(f"it is not a readable workbook ({error})") from None
    rows = {}
    for number, row in enumerate(values, 1):
        cells = tuple(map(_format_value, row))
        filled = [cell for cell in cells if cell not in ("", MERGED)]
        if len(filled) == 1:  # A title is often merged across the table.
            cells = tuple(cell.replace(MERGED, "") for cell in cells)
        if filled:
            rows[number] = cells
    skipped &= rows.keys()
    rows = {number: cells for number, cells in rows.items() if number not in skipped}
    comments = {number for number, cells in rows.items() if is_comment(cells[0])}
    return Grid(rows, skipped, comments, f"the sheet {sheet_name}")


def _preprocess_workbook_xml(content: bytes, skipped: set[int], options: ReadOptions) -> bytes:
    """Bound each sheet's size, and mark the cells that calamine would take for empty or zero."""
    with ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # XlsxWriter stores 0 for each formula, and asks the spreadsheet to compute them on opening.
    zero = "0?" if b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"") else ""
    xlsx_formula = (
        r'<((?:\w+:)?)c (?![^>]*t="str")[^>]*?(r="\w+")[^>]*><\1f\b[^<]*(?:</\1f>)?'
        rf"(?:<\1v ?/>|<\1v>{zero}</\1v>)?</\1c>"
    )
    ods_formula = r"(<table:table-cell)(?![^>]*value)(?=[^>]*table:formula=)"
    ods_text = r'\1 office:value-type="string" office:string-value="{}"'
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            xml = part.decode("latin-1")  # It maps bytes to characters one to one.
            if name.startswith("xl/worksheets/"):
                xml = _enforce_sheet_size_limit(xml, skipped, options)
                xml = re.sub(xlsx_formula, rf'<\1c \2 t="str"><\1v>{UNCOMPUTED}</\1v></\1c>', xml)
            elif name == "content.xml":
                xml = re.sub(ods_formula, ods_text.format(UNCOMPUTED), xml)
                xml = re.sub(r"(<table:covered-table-cell)", ods_text.format(MERGED), xml)
            archive.writestr(name, xml.encode("latin-1"))
    return buffer.getvalue()


def _enforce_sheet_size_limit(xml: str, skipped: set[int], options: ReadOptions) -> str:
    """Remove `skipped` rows until `xml` spans `_MAX_CELL_COUNT` cells, or raise FileError."""
    cells = re.finditer(r'[<:]c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml)
    widths = {}
    for row, letters in {cell[2]: cell[1] for cell in cells}.items():
        widths[int(row)] = sum((ord(letter) - 64) * 26**k for k, letter in enumerate(letters[::-1]))
    while widths and max(widths) * max(widths.values()) > _MAX_CELL_COUNT:
        usual_width = median(widths.values())
        row = max(widths, key=lambda row: max(row, len(widths)) * max(widths[row], usual_width))
        if row not in skipped:
            problem = f"row {row} extends a sheet past the limit of {_MAX_CELL_COUNT:,} cells"
            raise FileError(f"{problem}; {options.suggest_skipping([row])}")
        xml = re.sub(rf'(?s)<(\w+:)?row [^>]*?r="{row}".*?</(\w+:)?row>', "", xml, count=1)
        del widths[row]
    return xml


def _read_sheet(
    content: bytes, options: ReadOptions, has_merged_ranges: bool, allow_single_column: bool
) -> tuple[str, list[list[Any]]]:
    """Return a sheet's name and values. A cell that is merged downwards fills its rows."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [item.name for item in book.sheets_metadata if item.visible == SheetVisibleEnum.Visible]
    if options.sheet:
        validate_choice(options.sheet_parameter, str(options.sheet), book.sheet_names)
        names = [str(options.sheet)]
    sheets = [book.get_sheet_by_name(item, load_merged_cells=has_merged_ranges) for item in names]
    # Beside a table, a sheet of one column holds notes.
    min_width = min(1 if allow_single_column else 2, max(sheet.width for sheet in sheets))
    sheet, *others = [sheet for sheet in sheets if sheet.width >= min_width]
    if others:
        choices = " or ".join(repr(item.name) for item in [sheet, *others])
        raise FileError(f"several sheets have data; set {options.sheet_parameter} to {choices}")
    values: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merged_ranges else []:
        for row in values[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = values[top][left] if column == left else MERGED
    return sheet.name, values


def _format_value(value: Any) -> str:
    if isinstance(value, float):  # A workbook stores 12 as 12.0.
        return str(value).removesuffix(".0")
    text = str(getattr(value, "value", value))  # An error such as #N/A has its text in `value`.
    return unicodedata.normalize("NFC", text).strip()
