"""Decide which columns can be sites as they are, which must be binned, and which cannot be."""

from collections import Counter

import numpy as np

from memcap._utils.formatting import counted
from memcap.files._columns import SMALL_SAMPLE, Column, count_columns_by_symbol
from memcap.files._grid import find_mode, format_cell_location
from memcap.files._options import FileError, ReadOptions
from memcap.files._table import Table


def select_binned_columns(
    table: Table, sites: list[Column], label: Column, bins: str
) -> list[Column]:
    """Return the columns to bin, or raise one FileError that names all the offending columns."""
    continuous = [site for site in sites if site.is_continuous() and not site.is_serial_number()]
    binned = [] if bins == "no" else continuous
    column_counts = count_columns_by_symbol(sites if len(label.codes) < SMALL_SAMPLE else [])
    candidates = sorted(set(sites) - set(binned), key=lambda site: site.index)
    identifiers = [site for site in candidates if _is_identifier(site, column_counts)]
    problems = []
    if identifiers:
        problems.append(_describe_identifiers(table, identifiers))
    description = f"{label} has {len(label.filled):,} classes in {len(label.codes):,} rows"
    if bins == "ask" and binned:
        verb = "looks like a measurement" if len(binned) == 1 else "look like measurements"
        problems.append(
            f"{', '.join(map(str, binned))} {verb}, but states have no order; set bins to 5 or "
            "another number of levels, or to no for codes, or use ignore_columns or name_column"
        )
    if bins != "no" and label.is_continuous(is_label=True):
        binned.append(label)
        if bins == "ask":
            advice = "set bins to 5 or another number of levels, or to no if each value is a class"
            problems.append(f"{description}, and looks like a measurement; {advice}")
    elif bins == "ask" and label.is_nearly_unique() and len(label.filled) >= SMALL_SAMPLE:
        advice = "set bins to no if each value is a class, or else choose another label_column"
        problems.append(f"{description}, so it names the rows; {advice}")
    if problems:
        raise FileError(". Also, ".join(problems))
    return binned


def _is_identifier(column: Column, column_counts: Counter[str]) -> bool:
    """Return True if `column` has nearly unique values, so that it could store any labels."""
    if not column.is_nearly_unique():
        return False
    # In a short table letters often all differ, but then other sites share them.
    shared_count = sum(column_counts[symbol] > 1 for symbol in column.filled)
    return 2 * shared_count < len(column.filled) or column.is_continuous()


def _describe_identifiers(table: Table, identifiers: list[Column]) -> str:
    first, *others = identifiers
    problem = (
        f"column {first.index + 1} has {len(first.filled):,} values in {len(first.codes):,} rows"
    )
    problem += f", so {first.title[:40]!r} cannot be a site"
    problem += f", nor can {', '.join(map(str, others))}" if others else ""
    indices = {column.index for column in identifiers}
    settings = []
    if "name_column" not in table.roles.values():
        name = max(identifiers, key=lambda column: len(column.filled)).index
        indices.remove(name)
        settings.append(f"set name_column to {table.format_reference(name)}")
    if indices:
        settings.append(table.suggest_ignoring(indices))
    return f"{problem}; {' and '.join(settings)} (a sequence needs sequence_column)"


def split_sequences(column: Column, options: ReadOptions) -> list[Column]:
    """Return one site for each position in the sequences."""
    sequences = np.array(["".join(symbol.split()) for symbol in column.symbols], object)
    lengths = np.array([len(sequence) for sequence in sequences])[column.codes]
    length = find_mode(lengths[lengths > 0]) or 1
    if rows := column.row_numbers[lengths != length].tolist():
        letters = counted(lengths[lengths != length][0], "letter")
        problem = f"{format_cell_location(rows[0], column.index)} has {letters}, not {length}"
        raise FileError(f"{problem}; {options.suggest_skipping(rows)}")
    by_position = np.array([list(sequence) for sequence in sequences], object)[column.codes].T
    return [
        Column(column.index, str(position), letters, column.row_numbers)
        for position, letters in enumerate(by_position, 1)
    ]
