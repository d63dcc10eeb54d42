"""Separate a table's preamble and header from its data, and resolve the roles of its columns."""

from itertools import islice, takewhile
from typing import NamedTuple

import pandas as pd

from memcap._utils.formatting import format_truncated_list
from memcap.files._grid import MERGED, Cells, Grid, Rows, build_frame, find_mode, get_row_width
from memcap.files._numbers import is_number
from memcap.files._options import FileError, ReadOptions

# The name of a parameter, such as "label_column", and the title or number that it was given.
Reference = tuple[str, str]
# The header is looked for among this many rows after the titles and comments.
_MAX_PREAMBLE_ROWS = 50


class Table(NamedTuple):
    """The data as a DataFrame, indexed by row number, with what is known about its columns."""

    frame: pd.DataFrame
    titles: list[str]  # Empty if there is no header.
    roles: dict[int, str]  # The parameter that refers to a column, by column index.
    grid: Grid
    skipped: list[int]

    def format_reference(self, index: int) -> str:
        """Return the title of column `index` if it is unique and alphanumeric, or its number."""
        title = self.titles[index] if self.titles else ""
        return title if title.isalnum() and self.titles.count(title) == 1 else str(index + 1)

    def suggest_ignoring(self, indices: set[int]) -> str:
        """Return a hint that adds the column `indices` to the current `ignore_columns`."""
        ignored = {index for index, role in self.roles.items() if role == "ignore_columns"}
        references = map(self.format_reference, sorted(ignored | indices))
        return f"set ignore_columns to {','.join(references)}"


def parse_table(
    grid: Grid, references: list[Reference], header: str, options: ReadOptions
) -> Table:
    """Split `grid` into its header and its data, and find the columns in `references`."""
    if 2 * len(grid.comments) > len(grid.rows) and max(grid.rows) in grid.comments:
        grid = grid._replace(comments=set())  # The # is part of the data, as in colour codes.
    rows = dict(grid.rows)
    for row in grid.comments:
        del rows[row]
    length = find_mode(map(len, rows.values()))
    if length < 2:
        problem = "it has only one column; if it has a delimiter, set separator to that character"
        raise FileError(problem if length else "it has no rows of data")
    for first_row in islice(rows, _MAX_PREAMBLE_ROWS):
        if not _is_title_row(rows[first_row], rows, length):
            break
    header_row = _find_header(grid, first_row, references, header, length)
    rows = _select_data_rows(grid, first_row, header_row, length)

    titles = _parse_column_titles(grid.rows[header_row], length) if header_row else ()
    width = get_row_width(titles)
    if width < length:
        length = find_mode(map(len, rows.values()))
        width = max(
            width, *(get_row_width(cells) for cells in rows.values() if len(cells) == length)
        )
    # R gives its row names no title. It quotes the header, or else separates it with whitespace.
    is_like_r = len(titles) == width - 1 > 0 and (grid.is_quoted or grid.separator.isspace())
    if is_like_r and len({cells[0] for cells in rows.values()}) == len(rows):
        titles = ("", *titles)
    roles = resolve_column_roles(references, titles[:width], width)
    if 0 < len(titles) < width:
        raise FileError(
            f"the header in row {header_row} has {len(titles)} cells, but the rows have {width}; "
            f"give the columns by number, and {options.suggest_skipping([header_row])}"
        )
    skipped = [row for row in grid.list_omitted_rows(rows) if row != header_row]
    return Table(build_frame(rows, width, options), list(titles[:width]), roles, grid, skipped)


def _select_data_rows(grid: Grid, first_row: int, header_row: int, length: int) -> Rows:
    """Drop the header, what is above it, titles, and comments that do not fill `length` cells."""
    rows = dict(grid.rows)
    for row in grid.comments:
        cells = rows[row]
        is_prose = row < first_row and grid.separator.join(cells).startswith("# ")
        if is_prose or len(cells) != length or get_row_width(cells) == 1:
            del rows[row]
    for row in list(takewhile(lambda row: row <= header_row or row < first_row, rows)):
        if row <= header_row or row not in grid.comments:
            del rows[row]
    if not rows:
        raise FileError("it has no rows of data")
    return rows


def _is_title_row(cells: Cells, rows: Rows, length: int) -> bool:
    """Return True if `cells` has one non-numeric value, which occurs in no row with several."""
    text, *others = filter(None, cells)
    if others or is_number(text) or get_row_width(cells) >= length:
        return False
    return not any(text in other and other.count("") < len(other) - 1 for other in rows.values())


def _parse_column_titles(cells: Cells, length: int) -> Cells:
    """Return a row's cells as titles, without the comment mark that NumPy puts before a header."""
    if cells[0] == "#" and len(cells) == length + 1:
        return cells[1:]
    return (cells[0].removeprefix("# "), *(cell.replace(MERGED, "") for cell in cells[1:]))


def _normalize_title(title: str) -> str:
    return title.removeprefix("# ").casefold()


def _find_header(
    grid: Grid, first_row: int, references: list[Reference], header: str, length: int
) -> int:
    """Return the header's row number, or 0. Above `first_row` are only titles and comments."""
    if header.isdecimal():
        if int(header) > max(grid.rows):
            raise FileError(f"header is {header}, but the last row is {max(grid.rows)}")
        return next(row for row in grid.rows if row >= int(header))
    names = {
        _normalize_title(text) for _, text in references if _is_column_name(text, grid, length)
    }
    if header == "no" or (header == "auto" and not names):
        return 0
    preamble = []
    for row, cells in islice(grid.rows.items(), first_row + _MAX_PREAMBLE_ROWS):
        titles = _parse_column_titles(cells, length)
        is_comment = row in grid.comments
        is_candidate = get_row_width(titles) == length if is_comment else row >= first_row
        if is_candidate:
            has_names = names <= set(map(_normalize_title, titles))
            first_cells = grid.rows[first_row]
            if is_comment and has_names and names <= set(map(_normalize_title, first_cells)):
                if first_cells[1:] == titles[1:]:
                    continue  # The comment only lists the header that follows.
                raise FileError(
                    f"row {row} or row {first_row} could be the header; "
                    f"set header to {row} or {first_row}"
                )
            if has_names:
                break
        if not is_comment:
            preamble.append(cells)
    else:
        return first_row
    # A number is never a title, and nor is a row that is as full as this one.
    widths = [get_row_width(cells) for cells in preamble if len(cells) == length]
    if max(widths, default=0) >= get_row_width(titles) or any(
        map(is_number, map("".join, preamble))
    ):
        raise FileError(
            f"{references[0][1]!r} is not in the header, row {first_row}, but in row {row}; if the "
            f"rows above that are not data, set header to {row}"
        )
    return row


def _is_column_name(text: str, grid: Grid, length: int) -> bool:
    """Return True unless `text` is a column number. 2024 is a name if only one row has it."""
    if not text.isdecimal():
        return True
    return int(text) > length and sum(text in cells for cells in grid.rows.values()) == 1


def resolve_column_roles(references: list[Reference], titles: Cells, width: int) -> dict[int, str]:
    """Match each reference to a title, or else to one in another letter case, or to a number."""
    roles: dict[int, str] = {}
    for parameter, text in references:
        key = _normalize_title(text)
        matches = [k for k, title in enumerate(titles) if _normalize_title(title) == key]
        matches = [k for k in matches if titles[k] == text] or matches
        if not matches and text.isdecimal() and 1 <= int(text) <= width:
            matches = [int(text) - 1]
        if len(matches) > 1:
            numbers = " or ".join(str(index + 1) for index in matches)
            raise FileError(f"several columns are named {text!r}; set {parameter} to {numbers}")
        if not matches:
            known = format_truncated_list([repr(title) for title in titles], 12) or "no names"
            raise FileError(
                f"{parameter} {text!r} is not in the header, which has {known}, and the columns "
                f"are numbered 1 to {width}; if another row is the header, set header to its number"
            )
        if roles.setdefault(matches[0], parameter) != parameter:
            raise FileError(f"{roles[matches[0]]} and {parameter} must be different columns")
    return roles
