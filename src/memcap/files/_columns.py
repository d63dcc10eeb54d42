"""One column of a table: whether it is categorical, and how it becomes states."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from memcap._utils.categories import MAX_SCALE_STEPS, MAX_STATE_CODE, encode_categories
from memcap._utils.type_aliases import IntArray
from memcap.files._grid import describe_cell
from memcap.files._numbers import is_number, parse_numbers
from memcap.files._options import FileError

# A number as it may be displayed: 1,234.5, 1e-3, $5, 12%, (7) or 42 mm.
_QUANTITY = re.compile(
    r"(?P<sign>[+−-]?)(?P<prefix>\(?[$€£]?)(?P<digits>[.,]?\d[\d.,'\s]*?(?:e[+-]?\d+)?)"
    r"(?P<suffix>[%)€-]?|\s[^\s\d]{1,3})",
    re.IGNORECASE,
)
# Labels up to this are taken for codes, as in the usual collections of faces or species.
_MAX_CLASS_CODE = 50
# In fewer rows than this, a category may well occur only once. In under five, all of them may.
SMALL_SAMPLE = 20
_MIN_IDENTIFIER_ROWS = 5
# A measurement of eight digits or more seldom has the same length in every row.
_MIN_LONG_KEY = 10**7
# A double holds this many digits, so longer numbers that differ may compare as equal.
_EXACT_DIGITS = 15


class Column:
    """A factorized column: `symbols[codes[k]]` is the text in row `row_numbers[k]`."""

    def __init__(self, index: int, title: str, values: Any, row_numbers: IntArray) -> None:
        self.index = index
        self.title = title
        self.row_numbers = row_numbers
        self.codes, self.symbols = encode_categories(values, _format_values_as_text)
        self.counts = np.bincount(self.codes)
        self.filled = self.symbols[1:] if self.symbols[:1] == [""] else self.symbols

    def __str__(self) -> str:
        number = f"column {self.index + 1}"
        return number if self.title == number else f"{number} ({self.title[:40]})"

    def get_cell(self, row_index: int) -> str:
        return self.symbols[self.codes[row_index]]

    def find_rows(self, symbol: str) -> list[int]:
        """Return the numbers of the rows that hold `symbol`."""
        code = self.symbols.index(symbol) if symbol in self.symbols else -1
        return list(self.row_numbers[self.codes == code].tolist())

    @cached_property
    def quantity_matches(self) -> dict[str, re.Match[str]]:
        return {symbol: match for symbol in self.filled if (match := _QUANTITY.fullmatch(symbol))}

    @cached_property
    def integers(self) -> list[int]:
        """The distinct numbers if all are non-negative integers, or else an empty list."""
        # pandas writes 12.0 in a column that has gaps.
        numbers = [symbol.removesuffix(".0") for symbol in self.quantity_matches]
        are_integers = all(
            number.isdecimal() and len(number) <= _EXACT_DIGITS for number in numbers
        )
        return list(map(int, numbers)) if are_integers else []

    def is_word_among_numbers(self, symbol: str) -> bool:
        return not _QUANTITY.fullmatch(symbol) and 2 * len(self.quantity_matches) > len(self.filled)

    def is_nearly_unique(self) -> bool:
        filled_count = self.counts[len(self.symbols) - len(self.filled) :].sum()
        row_count = filled_count if filled_count >= SMALL_SAMPLE else len(self.codes)
        return bool(row_count >= _MIN_IDENTIFIER_ROWS and len(self.filled) > 0.9 * row_count)

    def is_continuous(self, *, is_label: bool = False) -> bool:
        """Return True if there are many distinct values, mostly numeric, that are not codes."""
        has_many = len(self.filled) > MAX_SCALE_STEPS or self.is_nearly_unique()
        if not has_many or len(self.quantity_matches) <= 0.75 * len(self.filled):
            return False
        if not self.integers:
            return True
        has_small_classes = len(self.codes) < SMALL_SAMPLE * len(self.filled)
        if is_label:
            return max(self.integers) > _MAX_CLASS_CODE and has_small_classes
        return max(self.integers) > MAX_STATE_CODE

    def is_serial_number(self) -> bool:
        """Return True if the integers are nearly unique, and are consecutive or identifiers.

        Identifiers have equally many digits, and are either long or sorted in the first column.
        """
        if not (self.is_nearly_unique() and self.integers):
            return False
        low, high = min(self.integers), max(self.integers)
        steps = np.diff(self.codes)
        is_sorted = self.index == 0 and not (steps.min() < 0 < steps.max())
        is_key = len(str(low)) == len(str(high)) and (is_sorted or low >= _MIN_LONG_KEY)
        return is_key or high - low < min(len(self.codes), 1.02 * len(self.integers))

    def bin_numbers(self, bins: int, decimal: str, separator: str) -> tuple[IntArray, list[str]]:
        """Return the codes and states of `bins` quantile bins, after any non-numeric states."""
        symbols = list(self.quantity_matches)
        matches = self.quantity_matches.values()
        units = [(match["prefix"], match["suffix"]) for match in matches]

        def describe_cell_at(index: int) -> str:
            return describe_cell(self.find_rows(symbols[index])[0], self.index, symbols[index])

        if len(set(units)) > 1:
            index = next(index for index, unit in enumerate(units) if unit != units[0])
            raise FileError(f"{describe_cell_at(index)}, in other units than {symbols[0]!r}")
        cells = [match["sign"] + match["digits"].replace(" ", "") for match in matches]
        if decimal == "auto" and all(cell.count(".") == 1 for cell in cells):
            separator = ""  # Whatever the points mark, the numbers are then in the same order.
        numbers = parse_numbers(cells, decimal, separator, describe_cell_at).astype(float)
        is_numeric = np.array([symbol in self.quantity_matches for symbol in self.symbols])
        # Equal numbers stay together, in the bin of their mean rank.
        number_codes, distinct = pd.factorize(numbers, sort=True)
        counts = np.bincount(number_codes, self.counts[is_numeric])
        bin_codes, _ = pd.factorize(bins * (counts.cumsum() - counts / 2) // counts.sum())

        states = [symbol for symbol in self.symbols if symbol not in self.quantity_matches]
        new_codes = np.cumsum(~is_numeric) - 1
        new_codes[is_numeric] = len(states) + bin_codes[number_codes]
        for members in np.split(distinct, np.flatnonzero(np.diff(bin_codes)) + 1):
            ends = dict.fromkeys(f"{end:z.15g}".join(units[0]) for end in members[[0, -1]])
            states.append(" to ".join(ends))
        return new_codes[self.codes], states

    def merge_spellings(self, spellings: str) -> tuple[IntArray, list[str]]:
        """Return the codes and states. With "merge", a state keeps its first spelling."""
        keys = [_normalize_spelling(symbol) for symbol in self.symbols]
        if spellings == "keep" or len(set(keys)) == len(keys):
            return self.codes, self.symbols
        first_spellings: dict[str, str] = {}
        for code in pd.unique(self.codes):
            symbol = self.symbols[code]
            first = first_spellings.setdefault(keys[code], symbol)
            if first != symbol and spellings == "ask":
                raise FileError(
                    f"in {self}, row {self.find_rows(symbol)[0]} has {symbol!r} where row "
                    f"{self.find_rows(first)[0]} has {first!r}; set spellings to merge if they "
                    "mean the same, or to keep if not"
                )
        merged = [first_spellings[key] for key in keys]
        return encode_categories(self.codes, lambda codes: [merged[code] for code in codes])


def count_columns_by_symbol(columns: list[Column]) -> Counter[str]:
    return Counter(symbol for column in columns for symbol in column.filled)


def _format_values_as_text(values: Any) -> list[str]:
    values = values if values.dtype == object else values.astype(str)
    return [str(value).strip() for value in values.tolist()]


@lru_cache(4096)
def _normalize_spelling(symbol: str) -> str:
    """Remove differences of Unicode form, letter case, spacing, full stop and number format."""
    text = unicodedata.normalize("NFKC", symbol).replace("−", "-")
    text = text.removesuffix(".") or text
    if is_number(text) and len(text) <= _EXACT_DIGITS:
        with suppress(ValueError):  # With a comma or thousands marks, it stays text.
            return f"{float(text):z}"
    return " ".join(text.casefold().split())
