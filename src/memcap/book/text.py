"""Computed prose and tables, so that no result is typed into a chapter."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from memcap._utils.validation import reject_masked_values
from memcap.stats import ZERO_TOLERANCE, mean

# From this magnitude, four significant digits would need an exponent.
_MIN_FIVE_DIGIT_VALUE = 1e4
_SHORT_TABLE_ROW_COUNT = 10
# A word or number, such as $1,000-$2,000, or else any one character but a space.
_TOKEN = re.compile(r"[\w$\\]+(?:[-.,:][\w$\\]+)*|[^ ]")
# Any character but a letter, a digit or a space is markup in some context.
_MARKUP_CHARACTER = re.compile(r"[\W_]")


def say(markdown: str) -> None:
    """Show a paragraph of Markdown."""
    display({"text/markdown": markdown}, raw=True)


def format_markdown_table(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    column_names = list(header)
    delimiter_row = ["---"] * len(column_names)
    lines = []
    for cells in [column_names, delimiter_row, *rows]:
        joined = " | ".join(str(cell) for cell in cells)
        lines.append(f"| {joined} |")
    return "\n".join(lines)


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]] | None = None) -> None:
    """Show a table whose cells are Markdown or numbers. Give its rows, or a dict of its columns."""
    if rows is None:
        columns = dict(header).values()
        rows = zip(*columns, strict=True)
    formatted_rows = [[_format_value(value) for value in row] for row in rows]
    say(format_markdown_table(header, formatted_rows))


def values(named: dict[str, Any]) -> None:
    """Print each name and its value, rounded so that it is the same on every machine."""
    lines = [f"{name}: {_format_value(value)}" for name, value in named.items()]
    print("\n".join(lines))


def _format_value(value: Any) -> str:
    """Format a scalar or a sequence, with floats rounded to four significant digits."""
    reject_masked_values("a value", value)
    if isinstance(value, list | np.ndarray):
        return ", ".join(_format_value(entry) for entry in value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if abs(value) < ZERO_TOLERANCE:
        return "0"
    if _MIN_FIVE_DIGIT_VALUE <= abs(value) < np.inf:
        return f"{value:,.0f}"
    digits = f"{abs(value):.4g}".replace("inf", "∞")
    return f"−{digits}" if value < 0 else digits


def as_text(value: Any) -> str:
    """Escape a user's text for Markdown, so that nothing in it acts as markup or mathematics.

    A word that contains a dollar sign or a backslash is shown in the code font.
    """
    return _TOKEN.sub(_escape_markdown_token, _replace_unprintable(value))


def _escape_markdown_token(match: re.Match[str]) -> str:
    token = match[0]
    # JupyterLab runs MathJax on the rendered HTML, where entities are already decoded. It skips
    # code elements, and a code span, unlike inline HTML, works in every Markdown renderer.
    if "$" in token or "\\" in token:
        return f"`{token}`"
    return _MARKUP_CHARACTER.sub(lambda character: f"&#{ord(character[0])};", token)


def _replace_unprintable(value: Any) -> str:
    """Return `value` as a string, with a space for each unprintable character."""
    reject_masked_values("a value", value)
    return "".join(character if character.isprintable() else " " for character in str(value))


def finding(text: str, *, lead: str = "") -> None:
    """Show plain text, which may begin with a bold `lead`. `memcap run` also prints it."""
    markdown = as_text(text.removeprefix(lead))
    if lead:
        markdown = f"**{as_text(lead)}**{markdown}"
    display({"text/markdown": markdown}, raw=True, metadata={"finding": _replace_unprintable(text)})


def short_table(title: str, rows: list[Any], total: int | None = None) -> None:
    """Show the header and first rows of a table of plain text, and the total row count."""
    shown_rows = rows[: 1 + _SHORT_TABLE_ROW_COUNT]
    header, *body = ([as_text(cell) for cell in row] for row in shown_rows)
    if total is None:
        total = len(rows) - 1
    if total > len(body):
        title = f"{title}: the first {len(body)} of {total:,}"
    say(f"*{title}.*")
    nonempty_columns = [k for k in range(len(header)) if any(row[k] for row in body)]
    cells = [[row[k] for k in nonempty_columns] for row in body]
    table([header[k] for k in nonempty_columns], cells)


def quote(**texts: str) -> None:
    """Record results as text. A page in `book/` quotes one as `{{ name }}`.

    A test requires every number typed in an Answer or in the README to be part of such a text.
    """
    display({"application/vnd.memcap.quotes+json": texts}, raw=True, metadata={"quotes": texts})


def percent(samples: ArrayLike) -> str:
    """Format the mean of independent proportions as a percentage, with its standard error."""
    return format(mean(samples), "%")


def rounding_error(error: float) -> str:
    """Format a difference, without the floating-point error that varies between machines."""
    reject_masked_values("error", error)
    if abs(error) < ZERO_TOLERANCE:
        return "less than $10^{-9}$"
    return f"{abs(error):.2g}"
