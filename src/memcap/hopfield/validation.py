"""Validate a caller's weight matrices, bias and states."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.exceptions import InputError, TooLargeError
from memcap._utils.type_aliases import BoolArray, IntArray
from memcap._utils.validation import validate_array

# A dense matrix of this size takes 800 MB. The kernels store a neuron index in 14 bits.
MAX_NEURONS = 10_000
# After a correlation or a matrix product, T_ij and T_ji differ by a few machine epsilons, relative
# to the largest entry of the row.
_MAX_ASYMMETRY_EPSILONS = 8
# After an inversion they differ by about 1e-14 of the largest entry of the matrix, or more if the
# matrix was ill-conditioned.
_MAX_INVERSION_ASYMMETRY = 1e-11


def validate_square(matrices: ArrayLike, dimensions: int | None = None) -> NDArray[Any]:
    """Return square matrices as a dense real array.

    `dimensions` is 2 for one matrix, 3 for a stack, or None for any number of leading axes.
    """
    if _is_sparse(matrices):
        _check_shape(np.shape(matrices), dimensions)
        matrices = cast(Any, matrices).toarray()
    array = _convert_to_real_array("matrices" if dimensions == 3 else "matrix", matrices)
    _check_shape(array.shape, dimensions)
    return array


def validate_bias(bias: ArrayLike | None, n: int) -> NDArray[Any]:
    """Return `bias` as n finite numbers. None gives zeros, and a scalar is broadcast."""
    if bias is None:
        return np.zeros(n, np.int64)
    array = _convert_to_real_array("bias", bias)
    if array.shape not in ((), (n,)):
        raise InputError(f"bias must be a scalar or have shape ({n},), not {array.shape}")
    array = np.broadcast_to(array, n)
    check_finite("bias", array)
    return array


def validate_spins(name: str, states: ArrayLike, n: int | None = None) -> NDArray[Any]:
    """Return `states` as an array of ±1, whose last axis has length `n` if that is given."""
    array = validate_array(name, states)
    is_invalid = np.abs(array) != 1
    if is_invalid.any():
        raise InputError(f"{name} must contain only +1 and -1, not {array[is_invalid][0]}")
    if n is not None and array.shape[-1:] != (n,):
        raise InputError(f"{name} must have shape (..., {n}), not {array.shape}")
    return array


def check_finite(name: str, array: NDArray[Any]) -> None:
    """Raise an InputError that names the first NaN or infinite entry of `array`, if any."""
    if not _is_finite(array):
        index = _find_first_index(~np.isfinite(array))
        raise InputError(f"{name} must be finite, but {name}{index} = {array[tuple(index)]}")


def validate_symmetric(
    matrices: NDArray[Any],
    first_index: int = 0,
    format_index: Callable[[int, int], str] | None = None,
) -> NDArray[Any]:
    """Return `matrices`, symmetrised if their asymmetry is only rounding error.

    Otherwise raise an InputError that names the first non-finite, diagonal or asymmetric entry.

    Parameters
    ----------
    matrices : (n, n) or (count, n, n)
    first_index
        The index of `matrices[0]` in the caller's stack, if this is a slice of it.
    format_index
        Names entry (i, j) in a message, for example by its row and column in a file.
    """

    def format_matrix_entry(index: list[int]) -> str:
        i, j = index[-2:]
        if format_index:
            name = format_index(i, j)
        elif len(index) == 3:
            name = f"matrices[{first_index + index[0]}, {i}, {j}]"
        else:
            name = f"matrix[{i}, {j}]"
        return f"{name} = {matrices[tuple(index)]}"

    if not _is_finite(matrices):
        index = _find_first_index(~np.isfinite(matrices))
        raise InputError(f"weights must be finite, but {format_matrix_entry(index)}")

    diagonals = np.diagonal(matrices, axis1=-2, axis2=-1)
    if diagonals.any():
        *stack_index, i = _find_first_index(diagonals != 0)
        raise InputError(
            f"the diagonal must be zero, but {format_matrix_entry([*stack_index, i, i])}"
        )

    is_asymmetric = matrices != matrices.swapaxes(-1, -2)
    if not is_asymmetric.any():
        return matrices
    if matrices.dtype.kind == "f":
        halves = matrices / 2  # Their sums and differences cannot overflow.
        transposed_halves = halves.swapaxes(-1, -2)
        is_asymmetric = np.abs(halves - transposed_halves) > _compute_symmetry_tolerance(halves)
        if not is_asymmetric.any():
            return halves + transposed_halves
    *stack_index, i, j = _find_first_index(is_asymmetric)
    entry = format_matrix_entry([*stack_index, i, j])
    transposed_entry = format_matrix_entry([*stack_index, j, i])
    raise InputError(f"a matrix must be symmetric, but {entry} and {transposed_entry}")


def convert_to_csr(matrix: ArrayLike) -> tuple[IntArray, IntArray, NDArray[Any]]:
    """Validate one matrix, and return the `row_starts`, `neighbours` and weights of a `Network`.

    A sparse matrix is made dense only if `validate_symmetric` must symmetrise or reject it.
    """
    if _is_sparse(matrix):
        _check_shape(np.shape(matrix), 2)
        square = cast(Any, matrix).tocsr(copy=True)
        square.sum_duplicates()
        square.eliminate_zeros()
        row_starts = square.indptr.astype(np.int64)
        columns = square.indices.astype(np.int64)
        weights = _convert_to_real_array("matrix", square.data)
        is_symmetric = (square != square.T).nnz == 0
    else:
        square = validate_square(matrix, 2)
        n = len(square)
        flat_indices = np.flatnonzero(square != 0)  # Entry (i, j) has flat index i n + j.
        rows = flat_indices // n
        columns = flat_indices - n * rows
        row_starts = np.searchsorted(rows, np.arange(n + 1))
        weights = square.take(flat_indices)
        is_symmetric = (weights == square[columns, rows]).all()

    if is_symmetric and _is_finite(weights) and not square.diagonal().any():
        return row_starts, columns, weights
    return convert_to_csr(validate_symmetric(validate_square(square, 2)))


def convert_to_python_integers(array: NDArray[Any]) -> NDArray[Any]:
    """Return an integer-valued array as an object array of `int`, which cannot overflow."""
    return np.vectorize(int, otypes=[object])(array)


def _compute_symmetry_tolerance(matrices: NDArray[Any]) -> NDArray[Any]:
    """Return, for each row i, the largest |T_ij - T_ji| that rounding error can explain."""
    # The epsilon of float16 is so large that it would accept a really asymmetric matrix.
    epsilon = np.clip(np.finfo(matrices.dtype).eps, 2.0**-52, 2.0**-23, dtype=float)
    row_maxima = np.abs(matrices).max(axis=-1, keepdims=True).astype(float)
    maxima = row_maxima.max(axis=-2, keepdims=True)
    return np.maximum(
        _MAX_ASYMMETRY_EPSILONS * epsilon * row_maxima, _MAX_INVERSION_ASYMMETRY * maxima
    )


def _check_shape(shape: tuple[int, ...], dimensions: int | None) -> None:
    if len(shape) != (dimensions or max(len(shape), 2)):
        expected = "(count, n, n); pass one matrix as [matrix]" if dimensions == 3 else "(n, n)"
        raise InputError(f"got an array of shape {shape}, but the shape must be {expected}")
    row_count, column_count = shape[-2:]
    if row_count != column_count:
        raise InputError(f"a matrix must be square, but the shape is {shape}")
    if not 1 <= row_count <= MAX_NEURONS:
        error_type = TooLargeError if row_count else InputError
        raise error_type(f"n = {row_count:,} is outside the limit of 1 to {MAX_NEURONS:,} neurons")


def _convert_to_real_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """Convert `values` to a real array, keeping integers of any size exact."""
    array = validate_array(name, values)
    # NumPy stores integers of more than 64 bits as objects. It rounds a list of integers to floats
    # if some need uint64 and others int64.
    is_list = isinstance(values, list | tuple)
    if array.dtype == object or (is_list and array.dtype == float and np.any(array >= 2**63)):
        objects = np.array(values, object)
        if all(isinstance(entry, int | np.integer) for entry in objects.flat):
            return convert_to_python_integers(objects)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must contain real numbers, not dtype {array.dtype}")
    return array


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _is_finite(array: NDArray[Any]) -> bool:
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())


def _find_first_index(mask: BoolArray) -> list[int]:
    """Return the index of the first True entry of `mask`."""
    return list(np.argwhere(mask)[0].tolist())
