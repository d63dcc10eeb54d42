"""The parameters that all readers share, and the error that tells a user how to set them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from memcap._utils.exceptions import InputError
from memcap._utils.validation import validate_choice

# Keeps a message readable. Any further rows are named on the next run.
_MAX_SUGGESTED_RANGES = 100


class FileError(InputError):
    """A file cannot be read as requested. The one-line message gives the location and the fix."""


class AmbiguousNumberError(FileError):
    """A number is ambiguous, which no other choice of separator may resolve."""


@dataclass(frozen=True)
class ReadOptions:
    """The parameters of those names. Messages call two of them by the names in the last fields."""

    separator: str = "auto"
    encoding: str = "auto"
    decimal: str = "auto"
    sheet: str = ""
    skip_rows: Any = ""
    skip_parameter: str = "skip_rows"
    sheet_parameter: str = "sheet"

    def __post_init__(self) -> None:
        validate_choice("decimal", self.decimal, ("auto", "point", "comma"))

    @cached_property
    def _parsed_skip_rows(self) -> list[str]:
        is_list = isinstance(self.skip_rows, Collection) and not isinstance(self.skip_rows, str)
        text = ",".join(map(str, self.skip_rows if is_list else [self.skip_rows or ""]))
        items = [item.strip() for item in text.lower().split(",") if item.strip()]
        if not all(re.fullmatch(r"none|[1-9]\d*( *- *\d+)?", item) for item in items):
            raise FileError(
                f"{self.skip_parameter} must be none, or row numbers from 1 such as 2-3,454, "
                f"not {text!r}"
            )
        return items

    @property
    def are_row_checks_disabled(self) -> bool:
        """True if `skip_rows` includes "none", which declares all other rows to be data."""
        return "none" in self._parsed_skip_rows

    def select_skipped_rows(self, last_row: int) -> set[int]:
        """Return the row numbers in `skip_rows`, for a file that ends at `last_row`."""
        numbers: set[int] = set()
        for item in set(self._parsed_skip_rows) - {"none"}:
            first, last = (int(end) for end in (item.split("-") * 2)[:2])
            if first > min(last, last_row):
                raise FileError(f"{self.skip_parameter} has {item}, but the rows are 1-{last_row}")
            numbers.update(range(first, min(last, last_row) + 1))
        return numbers

    def suggest_skipping(self, row_numbers: Collection[int], *, may_be_data: bool = False) -> str:
        """Return a hint that adds `row_numbers` to the current `skip_rows`."""
        ranges = []
        for _, run in groupby(enumerate(sorted(row_numbers)), lambda pair: pair[1] - pair[0]):
            first, *others = (number for _, number in run)
            ranges.append(f"{first}-{others[-1]}" if others else str(first))
        value = ",".join(self._parsed_skip_rows + ranges[:_MAX_SUGGESTED_RANGES])
        pronoun = "it" if len(row_numbers) == 1 else "them"
        advice = f"set {self.skip_parameter} to {value} to leave {pronoun} out"
        if may_be_data:
            value = ",".join([*self._parsed_skip_rows, "none"])
            advice += f", or to {value} to keep every further row as data"
        return advice
