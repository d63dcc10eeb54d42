"""Read labelled patterns from a table."""

from __future__ import annotations

import csv
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from memcap._utils.validation import validate_choice
from memcap.files import _non_data_rows, _sites
from memcap.files._columns import Column
from memcap.files._grid import Grid
from memcap.files._options import FileError, ReadOptions
from memcap.files._source import parse_with_unique_dialect, prefix_errors_with_path, read_bytes
from memcap.files._table import Reference, Table, parse_table, resolve_column_roles

# More bins than this are no easier to learn from than the numbers themselves.
_MAX_BINS = 1000


@dataclass(frozen=True)
class PatternFile:
    """The result of `read_patterns`. Rows are numbered as in the file, from 1.

    The states are numbered afresh in each file, so couplings fitted to one file do not apply to the
    `inputs` of another. To predict new rows, use :class:`memcap.estimator.PottsPerceptron`.

    Attributes
    ----------
    inputs : array of shape (p, n)
        For `separate`. `inputs[k, j]` indexes `states[j]`.
    labels : array of shape (p,)
        For `separate`. `labels[k]` indexes `classes`.
    sites : list of str
        The name of each site.
    states : list of lists of str
        The symbols that occur at each site. An empty cell is the state `""`.
    classes : list of str
        The labels that occur.
    rows : list of int
        The row that each pattern came from.
    names : list of str
        The name of each pattern, if a column holds names.
    skipped : list of int
        The rows left out as a title or a comment, or by `skip_rows`.
    unlabelled : list of int
        The rows left out because their label is empty.
    columns : dict
        The names of the columns in each role: "label", "name", "sequence", "unused" and "binned".
    origin : str
        How the cells were found, such as "UTF-8 text, with commas between cells".
    unbinned : array of shape (p, n + 1), or None
        If columns were binned, the category codes of the sites and the label before binning.
    """

    inputs: NDArray[np.int64]
    labels: NDArray[np.int64]
    sites: list[str]
    states: list[list[str]]
    classes: list[str]
    rows: list[int]
    names: list[str]
    skipped: list[int]
    unlabelled: list[int]
    columns: dict[str, list[str]]
    origin: str = "a table"
    unbinned: NDArray[np.int64] | None = None

    @property
    def alphabet(self) -> list[str]:
        """The symbols that occur at any site."""
        return sorted(set().union(*self.states))

    @property
    def sizes(self) -> dict[str, int]:
        """`q` and `q_out`, as keyword arguments."""
        max_state_count = max(len(states) for states in self.states)
        return {"q": max(2, max_state_count), "q_out": len(self.classes)}


def read_patterns(
    path: str | Path | pd.DataFrame,
    label_column: str | int,
    name_column: str | int = "",
    sequence_column: str | int = "",
    spellings: str = "ask",
    header: str | int = "auto",
    separator: str = "auto",
    bins: str | int = "ask",
    ignore_columns: str | int | Sequence[str | int] = "",
    skip_rows: str | int | Sequence[int] = "",
    encoding: str = "auto",
    decimal: str = "auto",
    sheet: str = "",
) -> PatternFile:
    """Read one pattern from each row of a text table, a workbook or a pandas DataFrame.

    :ref:`The manual <patterns>` describes the parameters. A `FileError` says which one to set.

    Examples
    --------
    >>> from pathlib import Path
    >>> from memcap.files import read_patterns
    >>> _ = Path("dna.csv").write_text("kind;dna\\nN;ACG\\nNA;TCA\\n")
    >>> data = read_patterns("dna.csv", "kind", sequence_column="dna")
    >>> data.classes, data.inputs.tolist()
    (['N', 'NA'], [[0, 0, 1], [1, 0, 0]])
    """
    header = str(header).lower()
    bins = str(bins).lower()
    with prefix_errors_with_path("the DataFrame" if isinstance(path, pd.DataFrame) else path):
        options = ReadOptions(separator, encoding, decimal, sheet, skip_rows)
        validate_choice("spellings", spellings, ("ask", "merge", "keep"))
        if header not in ("auto", "yes", "no") and not header.isdecimal():
            raise FileError(f"header must be auto, yes, no or a row number, not {header!r}")
        if bins not in ("ask", "no") and not (bins.isdecimal() and 2 <= int(bins) <= _MAX_BINS):
            raise FileError(f"bins must be ask, no or from 2 to {_MAX_BINS:,}, not {bins!r}")
        references = _parse_column_arguments(
            label_column, name_column, sequence_column, ignore_columns
        )
        if isinstance(path, pd.DataFrame):
            table = _convert_dataframe_to_table(path, references, options)
        else:
            parse = partial(parse_table, references=references, header=header, options=options)
            has_names = not all(text.isdecimal() for _, text in references)
            table = parse_with_unique_dialect(
                *read_bytes(path), options, parse, accept_first=has_names
            )
        data = _encode_table(table, header, bins, spellings, options)
    if isinstance(path, pd.DataFrame):
        data.columns["unused"] += [f"{name} (the index)" for name in path.index.names if name]
    return data


def _parse_column_arguments(label: Any, name: Any, sequence: Any, ignored: Any) -> list[Reference]:
    if label is None or not str(label).strip():
        raise FileError("set label_column to the name or number of the column of labels")
    if isinstance(ignored, str):
        ignored = next(csv.reader([ignored.replace("\n", ",")], skipinitialspace=True))
    given = [("label_column", label), ("name_column", name), ("sequence_column", sequence)]
    given += [("ignore_columns", column) for column in np.atleast_1d(np.array(ignored, object))]
    texts = [(parameter, str(value).strip()) for parameter, value in given if value is not None]
    return [(parameter, unicodedata.normalize("NFC", text)) for parameter, text in texts if text]


def _convert_dataframe_to_table(
    frame: pd.DataFrame, references: list[Reference], options: ReadOptions
) -> Table:
    """Return a user's DataFrame as a Table, with its rows numbered from 1."""
    if frame.columns.nlevels > 1:
        raise FileError(f"its header has {frame.columns.nlevels} levels; use droplevel to keep one")
    titles = tuple(str(title).strip() for title in frame.columns)
    skipped = options.select_skipped_rows(len(frame))
    frame = frame.set_axis(range(1, len(frame) + 1)).drop(list(skipped))
    roles = resolve_column_roles(references, titles, len(titles))
    grid = Grid({}, skipped, set(), "a DataFrame")
    return Table(frame, list(titles), roles, grid, sorted(skipped))


def _build_columns(table: Table, frame: pd.DataFrame) -> list[Column]:
    """Factorize each column of `frame`, under a title that no other column has."""
    title_counts = Counter(table.titles)
    row_numbers = frame.index.to_numpy()
    columns = []
    for index, (_, values) in enumerate(frame.items()):
        title = table.titles[index] if table.titles else ""
        if title and title_counts[title] > 1:
            title = f"{title} (column {index + 1})"
        columns.append(Column(index, title or f"column {index + 1}", values, row_numbers))
    return columns


def _assign_column_roles(
    table: Table, columns: list[Column]
) -> tuple[dict[str, Column], list[Column]]:
    """Return the column in each role of `PatternFile.columns`, and those that hold the input."""
    roles = {role.removesuffix("_column"): columns[index] for index, role in table.roles.items()}
    roles.pop("ignore_columns", None)
    others = [column for column in columns if column.filled and column.index not in table.roles]
    # R and pandas write distinct row names under no title, which pandas reads as "Unnamed: 0".
    is_untitled = table.titles[:1] in ([""], ["Unnamed: 0"]) and columns[0] in others
    if is_untitled and len(columns[0].filled) == len(columns[0].codes):
        roles["row name" if "name" in roles else "name"] = others.pop(0)
    if "sequence" in roles:
        return roles, [roles["sequence"]]
    if not others:
        raise FileError("no column is left to serve as a site")
    return roles, others


def _encode_table(
    table: Table, header: str, bins: str, spellings: str, options: ReadOptions
) -> PatternFile:
    columns = _build_columns(table, table.frame)
    (label_index,) = (index for index, role in table.roles.items() if role == "label_column")
    unlabelled = columns[label_index].find_rows("")
    if len(unlabelled) == len(table.frame):
        raise FileError("it has no rows of data with a label")
    if unlabelled:
        columns = _build_columns(table, table.frame.drop(unlabelled))
    label = columns[label_index]
    roles, sites = _assign_column_roles(table, columns)
    used = {*sites, *roles.values()}
    titles = {role: [column.title] for role, column in roles.items()}
    titles["unused"] = [column.title for column in columns if column not in used]

    if header == "auto" and not table.titles:
        _non_data_rows.reject_possible_header_row(columns)
    _non_data_rows.check_for_non_data_rows(table, columns, [*sites, label], options)
    binned = _sites.select_binned_columns(table, [] if "sequence" in roles else sites, label, bins)
    if binned:
        titles["binned"] = [column.title for column in binned]
    if "sequence" in roles:
        sites = _sites.split_sequences(roles["sequence"], options)

    encoded = []
    binned_set = set(binned)
    for column in [*sites, label]:
        if column not in binned_set:
            encoded.append(column.merge_spellings(spellings))
            continue
        try:
            encoded.append(column.bin_numbers(int(bins), options.decimal, table.grid.separator))
        except FileError as error:
            fix = "set bins to no" if column is label else table.suggest_ignoring({column.index})
            raise FileError(f"{error}; if {column} is not to be binned, {fix}") from None
    labels, classes = encoded.pop()
    if len(classes) < 2:
        raise FileError(f"every row has the label {classes[0]!r}, so there is nothing to separate")
    name = roles.get("name")
    return PatternFile(
        inputs=np.array([codes for codes, _ in encoded]).T,
        labels=labels,
        sites=[site.title for site in sites],
        states=[states for _, states in encoded],
        classes=classes,
        rows=label.row_numbers.tolist(),
        names=[name.symbols[code] for code in name.codes] if name else [""] * len(labels),
        skipped=table.skipped,
        unlabelled=unlabelled,
        columns=titles,
        origin=table.grid.origin,
        unbinned=np.column_stack([column.codes for column in [*sites, label]]) if binned else None,
    )
