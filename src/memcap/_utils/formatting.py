"""Format counts and lists for error messages and reports."""

from collections.abc import Sequence
from typing import Any


def counted(number: int, noun: str) -> str:
    """Format `number` with `noun` in the singular or plural: "1 row", or "1,200 rows"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def format_truncated_list(items: Sequence[Any], max_count: int = 30) -> str:
    """Join the first `max_count` items with commas, and count the omitted ones."""
    joined = ", ".join(str(item) for item in items[:max_count])
    if len(items) > max_count:
        return f"{joined} and {len(items) - max_count:,} more"
    return joined


def format_row_numbers(numbers: Sequence[int]) -> str:
    """Return "row 24" or "rows 1, 2", which cannot be mistaken for a row count."""
    noun = "row" if len(numbers) == 1 else "rows"
    return f"{noun} {format_truncated_list(numbers)}"
