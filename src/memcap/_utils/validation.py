"""Argument validation shared by the public functions."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from memcap._utils.exceptions import InputError, TooLargeError

# Half of the memory of an ordinary laptop.
MAX_MEMORY_BYTES = 8 * 2**30


def reject_masked_values(name: str, values: Any) -> None:
    """Raise InputError if `values`, or an item of the list `values`, has masked entries."""
    arrays = values if isinstance(values, list | tuple) else [values]
    if any(map(np.ma.is_masked, arrays)):
        raise InputError(f"{name} has masked entries; fill or remove them first")


def validate_array(name: str, values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Convert `values` like `np.asarray`, but raise where that would discard a mask."""
    reject_masked_values(name, values)
    return np.asarray(values, dtype)


def validate_integer(name: str, value: Any, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int from `minimum` to `maximum`. Errors refer to it as `name`."""
    try:
        integer = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if integer < minimum:
        raise InputError(f"{name} must be at least {minimum}, not {integer}")
    if maximum is not None and integer > maximum:
        raise TooLargeError(f"{name} = {integer:,} exceeds the limit of {maximum:,}")
    return integer


def validate_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Raise an InputError that lists `choices`, unless `value` is one of them."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_memory_limit(description: str, byte_count: float, advice: str = "") -> None:
    """Raise TooLargeError if `byte_count` exceeds `MAX_MEMORY_BYTES`. Call it before allocating."""
    if byte_count <= MAX_MEMORY_BYTES:
        return
    message = (
        f"{description} would need {byte_count / 2**30:,.1f} GiB of memory, "
        f"which exceeds the limit of {MAX_MEMORY_BYTES // 2**30} GiB"
    )
    raise TooLargeError(f"{message}; {advice}" if advice else message)
