"""Validate a chapter's parameters, and show a notice if they differ from the book's."""

from __future__ import annotations

from numbers import Integral
from typing import Any

from IPython.display import display

from memcap._utils.exceptions import InputError
from memcap.book.text import as_text


def check_ranges(ranges: dict[str, tuple[Any, Any]], values: dict[str, Any]) -> None:
    """Raise InputError unless each of `values` is within its inclusive range in `ranges`.

    A value must be an integer if its lower bound is one. `seed` is always checked.
    """
    ranges_with_seed = {"seed": (0, 2**63 - 1)} | ranges
    for name, (low, high) in ranges_with_seed.items():
        value = values.get(name, low)
        is_integer = isinstance(low, int)
        allowed_types: Any = Integral if is_integer else (Integral, float)
        if not (isinstance(value, allowed_types) and low <= value <= high):
            type_name = "an integer" if is_integer else "a number"
            raise InputError(f"{name} must be {type_name} from {low:,} to {high:,}, not {value!r}")


def mark_rerun(values: dict[str, Any], /, **in_the_book: Any) -> None:
    """If a parameter differs from the book's, show a notice that the prose is for the book's run.

    Call it in the `setup` cell, with `globals()` and the book's value of each parameter. They are
    repeated there because a user in JupyterLab overwrites those of the `parameters` cell, and the
    kernel has no other record of them.
    """
    changes = []
    for name, default in in_the_book.items():
        if values[name] != default:
            changes.append(f"> - `{name}` is {as_text(values[name])}, not {as_text(default)}")
    if not changes:
        return
    lines = [
        "> **This is not the book's run.** The Answer and the rest of the typed text describe the",
        "> book's run, and may be false of this one. What the code prints, draws and decides is",
        "> for this run, in which:",
        ">",
        *changes,
    ]
    notice = "\n".join(lines)
    display({"text/markdown": notice}, raw=True, metadata={"rerun": notice})
