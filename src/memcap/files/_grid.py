"""The tokenized rows of a text file or a workbook."""

import re
from collections.abc import Iterable
from itertools import chain
from statistics import multimode
from typing import NamedTuple

import numpy as np
import pandas as pd

from memcap._utils.formatting import counted
from memcap.files._options import FileError, ReadOptions

Cells = tuple[str, ...]
# Stripped cells by row number, which counts from 1 as in an editor or a spreadsheet.
Rows = dict[int, Cells]

# In any language: #DIV/0!, #NAME?, #¡VALOR!, #N/A, #N/D, #NV, or LibreOffice's Err:502.
SPREADSHEET_ERROR = re.compile(r"#([^a-z#]+[!?]|[^\W\da-z]/[^\W\da-z]|NV|YOK)|Err:\d{3}")
# Errors that stand in for the cells of a workbook that have no value of their own.
MERGED = "#MERGED!"
UNCOMPUTED = "#UNCOMPUTED!"


class Grid(NamedTuple):
    """One tokenization of a file. `rows` lacks the blank rows, and those that were `skipped`."""

    rows: Rows
    skipped: set[int]
    comments: set[int]  # The rows that begin with an unquoted #.
    origin: str  # For the user, such as "the sheet Data".
    separator: str = ""
    is_quoted: bool = False  # Whether the text begins with a quotation mark.

    def list_omitted_rows(self, used_rows: Rows) -> list[int]:
        return sorted((self.rows.keys() - used_rows.keys()) | self.skipped)


def format_cell_location(row_number: int, column_index: int) -> str:
    return f"row {row_number}, column {column_index + 1}"


def describe_cell(row_number: int, column_index: int, cell: str) -> str:
    descriptions = {
        "": "is empty",
        MERGED: "is merged with another cell",
        UNCOMPUTED: "holds a formula that was never computed",
    }
    description = descriptions.get(cell, f"holds {cell[:40]!r}")
    return f"{format_cell_location(row_number, column_index)} {description}"


def is_comment(first_cell: str) -> bool:
    return first_cell.startswith("#") and not SPREADSHEET_ERROR.match(first_cell)


def get_row_width(cells: Cells) -> int:
    """Return the number of cells, not counting trailing empty ones."""
    width = len(cells)
    while width > 0 and not cells[width - 1]:
        width -= 1
    return width


def find_mode(numbers: Iterable[int]) -> int:
    """Return the most frequent number, or the largest of those that tie."""
    return max(multimode(numbers), default=0)


def build_frame(rows: Rows, width: int, options: ReadOptions) -> pd.DataFrame:
    """Return `rows` as a DataFrame of `width` columns. Any further cells must be empty."""
    if set(map(len, rows.values())) != {width}:
        if options.are_row_checks_disabled:
            rows = {row: cells + ("",) * (width - len(cells)) for row, cells in rows.items()}
        ragged = [row for row, cells in rows.items() if len(cells) < width or any(cells[width:])]
        if ragged:
            cells = rows[ragged[0]]
            problem = f"row {ragged[0]} has {counted(get_row_width(cells), 'column')}, not {width}"
            if len(cells) < width:
                problem = f"{describe_cell(ragged[0], len(cells), '')} or missing"
            are_short = all(len(rows[row]) < width for row in ragged)
            hint = options.suggest_skipping(ragged, may_be_data=are_short)
            raise FileError(f"{problem}; {hint}")
        rows = {row: cells[:width] for row, cells in rows.items()}
    values = np.fromiter(chain.from_iterable(rows.values()), object, len(rows) * width)
    row_numbers = np.fromiter(rows, np.int64, len(rows))
    return pd.DataFrame(values.reshape(-1, width), row_numbers, dtype=object, copy=False)
