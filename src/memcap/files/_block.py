"""Locate the block of numbers in a grid, and the names around it."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from memcap.files._grid import (
    SPREADSHEET_ERROR,
    Cells,
    Grid,
    Rows,
    build_frame,
    describe_cell,
    find_mode,
    get_row_width,
)
from memcap.files._numbers import is_index_sequence, is_number, parse_numbers
from memcap.files._options import FileError, ReadOptions

ShapeTest = Callable[[int, int], bool]


class Block(NamedTuple):
    """The cells that hold numbers, labelled by row number and column index, and their names."""

    frame: pd.DataFrame
    column_names: list[str]
    row_names: list[str]
    grid: Grid
    skipped: list[int]

    def convert_to_numbers(self, options: ReadOptions) -> NDArray[Any]:
        """Return the numbers. Each distinct cell is parsed once."""
        codes, cells = pd.factorize(self.frame.to_numpy().ravel())

        def describe_cell_at(index: int) -> str:
            row, column = divmod(int((codes == index).argmax()), self.frame.shape[1])
            return describe_cell(self.frame.index[row], self.frame.columns[column], cells[index])

        numbers = parse_numbers(
            cells.tolist(), options.decimal, self.grid.separator, describe_cell_at
        )
        return numbers[codes].reshape(self.frame.shape)


def locate_numeric_block(
    grid: Grid,
    is_valid_shape: ShapeTest,
    expected: str,
    options: ReadOptions,
    known_names: Collection[str] = (),
) -> Block:
    """Return a block of valid shape, or raise a FileError that begins with what was `expected`."""
    rows = dict(grid.rows)
    for row in grid.comments:
        name, *others = rows[row]
        if name == "#" or not (others and all(map(is_number, others))):  # #1 may name a neuron.
            del rows[row]
    header = _pop_header_rows(rows, is_valid_shape)
    width = find_mode(map(get_row_width, rows.values()))
    if width in (2, 3) and len(rows) > 4 and is_valid_shape(len(rows), len(rows)):
        raise FileError('it looks like an edge list; see "Edge lists" in the manual, book/files.md')
    left = min(cells.index(next(filter(None, cells))) for cells in rows.values())
    frame = build_frame(rows, width, options).iloc[:, left:]

    row_names = []
    # Any integers may name the rows of a matrix, whose symmetry confirms it, or of a bias if they
    # name its neurons, or if the user has skipped its header.
    allow_any_integers = (get_row_width(header) > 1 and frame.shape[1] > 2) or bool(grid.skipped)
    allow_any_integers |= set(frame[left]) == set(known_names)
    if frame.shape[1] > 1 and _has_row_names(frame, header, allow_any_integers, is_valid_shape):
        row_names = frame[left].tolist()
        frame = frame.iloc[:, 1:]
    row_count, column_count = frame.shape
    # Numbers that name the rows and the columns, around an empty corner, have a valid shape too.
    has_corner = frame.iat[0, 0] == "" and not row_names and row_count > 1
    if has_corner or not is_valid_shape(row_count, column_count):
        message = (
            f"{expected}, but from row {frame.index[0]} on it is {row_count} by {column_count}"
        )
        if has_corner:
            message = describe_cell(frame.index[0], left, "")
        if has_corner or is_valid_shape(row_count - 1, column_count):
            row = frame.index[-1 if row_names else 0]
            message += f"; if row {row} is not data, {options.suggest_skipping([row])}"
        elif header and is_valid_shape(row_count, column_count - 1) and frame.iat[0, 0].isdigit():
            hint = options.suggest_skipping(grid.list_omitted_rows(rows))
            message += f"; if the first column holds names, {hint}"
        raise FileError(message)
    titles = list(filter(None, header))
    if row_names and len(titles) == column_count + 1:
        titles = titles[1:]  # The title of the names.
    column_names = titles if len(titles) == column_count else []
    return Block(frame, column_names, row_names, grid, grid.list_omitted_rows(rows))


def _pop_header_rows(rows: Rows, is_valid_shape: ShapeTest) -> Cells:
    """Remove leading non-numeric `rows` and any row of column indices. Return the last one."""
    width = find_mode(
        get_row_width(cells) for cells in rows.values() if any(map(_is_numeric, cells))
    )
    header: Cells = ()
    for row, cells in list(rows.items()):
        filled = tuple(filter(None, cells))
        is_full = get_row_width(cells) == width and 2 * sum(map(_is_numeric, filled)) >= len(filled)
        if is_full or _is_numeric(filled[0]):
            indices = filled if is_number(filled[0]) else filled[1:]
            # A lone 0 could be a value, unless it follows the empty corner that pandas writes.
            is_index = is_index_sequence(indices) and (len(indices) > 1 or cells[:2] == ("", "0"))
            is_header = is_index and is_valid_shape(len(rows) - 1, len(indices))
            return rows.pop(row) if is_header else header
        header = rows.pop(row)
    raise FileError("it has no row of numbers; if its cells are separated, set separator")


def _has_row_names(
    frame: pd.DataFrame, header: Cells, allow_any_integers: bool, is_valid_shape: ShapeTest
) -> bool:
    """Return True if the first column is non-numeric, or only indexes the rows of `frame`."""
    cells = frame.iloc[:, 0].tolist()
    # A cell such as 101;1 is two numbers under the wrong separator.
    first_parts = [re.split("[;\t]", cell)[0] for cell in cells]
    if 2 * sum(bool(part) and not _is_numeric(part) for part in first_parts) > len(cells):
        return True
    are_identifiers = len(set(cells)) == len(cells) and all(map(str.isdecimal, cells))
    if not (are_identifiers and is_valid_shape(len(frame), frame.shape[1] - 1)):
        return False
    if is_index_sequence(cells) or header[:1] == ("",):
        return True
    # A bias might stand before its indices instead of after them.
    is_last_an_index = frame.shape[1] == 2 and argsort_neuron_numbers(frame.iloc[:, 1].tolist())
    return not is_last_an_index and (
        allow_any_integers or argsort_neuron_numbers(cells) is not None
    )


def argsort_neuron_numbers(names: list[str]) -> list[int] | None:
    """If `names` number the neurons from 0 or 1 in any order, return the index of each number."""
    order = sorted(range(len(names)), key=lambda index: (len(names[index]), names[index]))
    return order if is_index_sequence([names[index] for index in order]) else None


def _is_numeric(cell: str) -> bool:
    """Return True if `cell` is a number, or an error such as #DIV/0! that replaces one."""
    return is_number(cell) or SPREADSHEET_ERROR.fullmatch(cell) is not None
