"""Parse numbers with either decimal mark, and with or without thousands marks."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from memcap.files._options import AmbiguousNumberError, FileError

_NUMBER = re.compile(r"[+−-]?([.,]?\d[\d.,'\xa0\u202f]*(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
# 1,250 or 1.250 is about one in some countries, and over a thousand in others.
_MAY_BE_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}(,\d{3})+|[+−-]?[1-9]\d{0,2}(\.\d{3})+")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_index_sequence(cells: Sequence[str]) -> bool:
    """Return True if `cells` are 0, 1, 2, ... as in pandas, or 1, 2, 3, ... as in R."""
    start = 0 if cells and cells[0] == "0" else 1
    return bool(cells) and all(cell == str(index) for index, cell in enumerate(cells, start))


def parse_numbers(
    cells: list[str], decimal: str, separator: str, describe_cell_at: Callable[[int], str]
) -> NDArray[Any]:
    """Convert `cells` to integers if all are integers, and otherwise to floats.

    `decimal` is used only if the decimal mark is ambiguous. An error about `cells[index]` begins
    with `describe_cell_at(index)`.
    """
    text = "".join(cells)
    decimal_mark = "."
    # Spreadsheets write semicolons or tabs where the decimal mark may be a comma.
    may_use_comma = separator in (";", "\t") or (separator and decimal == "comma")
    for mark in ".," if may_use_comma or "," in text else "":
        marked = (cell for cell in cells if mark in cell)
        evidence = next((cell for cell in marked if not _MAY_BE_THOUSANDS.fullmatch(cell)), "")
        if mark in text and not evidence:
            if decimal == "auto":
                index = next(index for index, cell in enumerate(cells) if mark in cell)
                question = (
                    "does its mark stand for thousands? If so, set decimal to {}, and if not, to {}"
                )
                answers = ("point", "comma") if mark == "," else ("comma", "point")
                raise AmbiguousNumberError(
                    f"{describe_cell_at(index)}; {question.format(*answers)}"
                )
            decimal_mark = "." if decimal == "point" else ","
            break
        if evidence.rfind(",") > evidence.rfind("."):
            decimal_mark = ","

    if "," in text or "'" in text or decimal_mark == "," or not text.isascii():
        cells = [_normalize_number_separators(cell, decimal_mark) for cell in cells]
        text = "".join(cells)
    try:
        numbers = np.array(cells, object).astype(float)
    except ValueError:
        is_valid = pd.notna(pd.to_numeric(np.array(cells, object), errors="coerce"))
        index = int(is_valid.argmin())
        raise FileError(f"{describe_cell_at(index)}, where a number is expected") from None
    if not np.isfinite(numbers).all():
        raise FileError(
            f"numbers must be finite, but {describe_cell_at(int(np.isfinite(numbers).argmin()))}"
        )
    if re.search("[.eE]", text):
        return numbers
    integers = [int(cell) for cell in cells]  # Python's integers keep every digit.
    return np.array(integers, np.int64 if max(map(abs, integers)) < 2**63 else object)


def _normalize_number_separators(cell: str, decimal_mark: str) -> str:
    """Rewrite `cell` as Python reads it. A misplaced thousands mark is left as a comma."""
    cell = re.sub(r"['\xa0\u202f](?=\d{3})", "", cell)  # These can only mark thousands.
    if decimal_mark == ",":
        cell = cell.translate(str.maketrans(".,", ",."))
    if _MAY_BE_THOUSANDS.fullmatch(cell.partition(".")[0]):
        cell = cell.replace(",", "")
    return cell.replace("−", "-")
