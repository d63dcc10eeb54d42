"""Read a weight matrix or a bias, from NumPy's formats or from a table."""

from __future__ import annotations

import io
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse, load_npz

from memcap._utils.formatting import counted, format_row_numbers, format_truncated_list
from memcap.files._block import Block, argsort_neuron_numbers, locate_numeric_block
from memcap.files._grid import Grid, format_cell_location
from memcap.files._numbers import is_index_sequence
from memcap.files._options import FileError, ReadOptions
from memcap.files._source import parse_with_unique_dialect, prefix_errors_with_path, read_bytes
from memcap.hopfield.validation import validate_bias, validate_square, validate_symmetric

Callback = Callable[[str], Any]
_NUMPY_SUFFIXES = (".npy", ".npz")


def _discard_message(sentence: str) -> None:
    """Do nothing. This is the default callback for `tell`."""


@dataclass(frozen=True)
class NetworkFile:
    """The result of `read_network`.

    Attributes
    ----------
    matrix : array of shape (n, n)
    bias : array of shape (n,)
        In the order of the matrix. It is zero if no file was given.
    names : list of str
        The names of the neurons, or an empty list if the matrix has none.
    notes : list of str
        Sentences that say what was left out, and how the bias was matched.
    """

    matrix: NDArray[Any]
    bias: NDArray[Any]
    names: list[str]
    notes: list[str]


def read_network(
    path: str | Path,
    bias: str | Path | None = None,
    *,
    separator: str = "auto",
    encoding: str = "auto",
    decimal: str = "auto",
    sheet: str = "",
    skip_rows: str = "",
    bias_sheet: str = "",
    skip_bias_rows: str = "",
) -> NetworkFile:
    """Read a matrix and its bias. If both files name the neurons, they are matched by name.

    :ref:`The manual <file-options>` describes the parameters. A `FileError` says which one to set.

    Examples
    --------
    >>> from pathlib import Path
    >>> from memcap.files import read_network
    >>> _ = Path("weights.csv").write_text(";a;b\\na;0;-0,5\\nb;-0,5;0\\n")
    >>> _ = Path("bias.csv").write_text("b,0.5\\na,-2\\n")
    >>> network = read_network("weights.csv", "bias.csv")
    >>> network.matrix.tolist(), network.names, network.bias.tolist()
    ([[0.0, -0.5], [-0.5, 0.0]], ['a', 'b'], [-2.0, 0.5])
    """
    notes: list[str] = []
    options = ReadOptions(separator, encoding, decimal, sheet, skip_rows)
    matrix, names = _load_matrix(path, options, notes.append)
    vector = np.zeros(len(matrix), np.int64)
    if bias is not None:
        options = replace(options, sheet=bias_sheet, sheet_parameter="bias_sheet")
        options = replace(options, skip_rows=skip_bias_rows, skip_parameter="skip_bias_rows")
        vector = _read_bias_file(bias, len(matrix), names, options, notes.append)
    return NetworkFile(matrix, vector, names, notes)


def read_matrix(
    path: str | Path,
    *,
    tell: Callback = _discard_message,
    separator: str = "auto",
    encoding: str = "auto",
    **options: str,
) -> NDArray[Any]:
    """Read a symmetric matrix with a zero diagonal from .npy, .npz, a text table or a workbook.

    A title, comments, and names for the rows and columns are left out. `tell`, such as `print`, is
    called with a sentence that says so. The `options` are `decimal`, `sheet` and `skip_rows`.
    """
    return _load_matrix(path, ReadOptions(separator, encoding, **options), tell)[0]


def read_bias(
    path: str | Path,
    n: int,
    *,
    tell: Callback = _discard_message,
    separator: str = "auto",
    encoding: str = "auto",
    **options: str,
) -> NDArray[Any]:
    """Read one number for each of n neurons, as a row or a column, like `read_matrix`.

    It does not know the matrix, so it cannot match names. `read_network` does.
    """
    return _read_bias_file(path, n, [], ReadOptions(separator, encoding, **options), tell)


def _load_matrix(path: Any, options: ReadOptions, tell: Callback) -> tuple[NDArray[Any], list[str]]:
    def parse_matrix(grid: Grid) -> tuple[NDArray[Any], Block]:
        block = locate_numeric_block(grid, operator.eq, "a matrix must be square", options)
        rows, columns = block.frame.axes
        titles = [name.casefold() for name in block.column_names]
        # R counts the rows from 1 whatever the columns are called.
        if not is_index_sequence(block.row_names) or set(block.row_names) == set(titles):
            for row, name, title in zip(rows, block.row_names, block.column_names, strict=False):
                if name.casefold() != title.casefold() and name.casefold() in titles:
                    raise FileError(f"row {row} is {name!r}, but its column is headed {title!r}")
        return _validate_matrix(block.convert_to_numbers(options), rows, columns), block

    with prefix_errors_with_path(path):
        content, suffix = read_bytes(path)
        if suffix in _NUMPY_SUFFIXES:
            return _validate_matrix(_load_array(content), range(1, 2**31), range(2**31)), []
        matrix, block = parse_with_unique_dialect(
            content, suffix, options, parse_matrix, accept_first=True
        )
    _report_parsing_assumptions("matrix", block, tell)
    for names in (block.row_names, block.column_names):
        if names and not is_index_sequence(names):
            return matrix, names
    return matrix, []


def _validate_matrix(array: Any, row_numbers: Any, column_indices: Any) -> NDArray[Any]:
    def format_index(i: int, j: int) -> str:
        return format_cell_location(row_numbers[i], column_indices[j])

    return validate_symmetric(validate_square(array, 2), format_index=format_index)


def _read_bias_file(
    path: Any, n: int, names: list[str], options: ReadOptions, tell: Callback
) -> Any:
    """Return the bias in the order of a matrix whose neurons have these `names`, if any."""
    shapes = ((n, 1), (1, n))
    expected = f"a bias for {counted(n, 'neuron')} must be as many numbers, after any names"

    def parse_bias(grid: Grid) -> tuple[NDArray[Any], Block]:
        block = locate_numeric_block(grid, lambda *shape: shape in shapes, expected, options, names)
        return block.convert_to_numbers(options).ravel(), block

    with prefix_errors_with_path(path):
        content, suffix = read_bytes(path)
        if suffix in _NUMPY_SUFFIXES:
            array = _load_array(content)
            array = array.toarray() if issparse(array) else array
            return validate_bias(array.ravel() if array.shape in shapes else array, n)
        vector, block = parse_with_unique_dialect(
            content, suffix, options, parse_bias, allow_single_column=True
        )
        _report_parsing_assumptions("bias", block, tell)
        own_names = block.row_names if len(block.frame) == n else block.column_names
        return vector[_match_bias_to_neuron_names(own_names, names, n, tell)]


def _load_array(content: bytes) -> Any:
    """Return the one array, dense or sparse, in a file that NumPy or SciPy saved."""
    try:
        array = np.load(io.BytesIO(content))
        if not isinstance(array, np.ndarray):
            (array,) = [load_npz(io.BytesIO(content))] if "format" in array else array.values()
        if array.dtype.kind in "biuf":
            return array
    except Exception:  # A damaged file can fail anywhere in NumPy's parser, and in any way.
        pass
    raise FileError("it is not a single array of real numbers saved by NumPy")


def _report_parsing_assumptions(description: str, block: Block, tell: Callback) -> None:
    if "Windows-1252" in block.grid.origin:
        tell(f"The {description} was read as {block.grid.origin}.")
    if block.skipped:
        tell(f"Left out of the {description}: {format_row_numbers(block.skipped)}.")
    if block.row_names:
        tell(f"Column {block.frame.columns[0]} of the {description} was taken for names.")


def _match_bias_to_neuron_names(
    own_names: list[str], names: list[str], n: int, tell: Callback
) -> list[int]:
    """Return, for each neuron of the matrix, the index of its entry in the bias."""
    if not own_names or own_names == names:
        return list(range(n))
    if not names or (is_index_sequence(own_names) and set(own_names) != set(names)):
        order = argsort_neuron_numbers(own_names) or list(range(n))
        method = (
            "by position" if order == sorted(order) else "in the order of the numbers beside it"
        )
        tell(f"The bias was matched to the matrix {method}.")
        return order
    normalize = str if set(own_names) == set(names) else str.casefold
    indices = {normalize(name): index for index, name in enumerate(own_names)}
    if missing := [repr(name) for name in names if normalize(name) not in indices]:
        raise FileError(f"it has no entry named {format_truncated_list(missing, 5)}")
    if len(set(map(normalize, names))) < n:
        raise FileError("the bias cannot be matched by name, since the matrix repeats a name")
    tell("The bias was matched to the matrix by name.")
    return [indices[normalize(name)] for name in names]
