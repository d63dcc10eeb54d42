"""Encode a column of categories as integers, for `memcap.files` and `memcap.estimator`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from memcap._utils.type_aliases import IntArray

# A scale of marks or doses has about this many steps at most, and each can serve as a state.
MAX_SCALE_STEPS = 10
# Integers up to this are taken for codes. They cover amino acids, letters and days of the month.
MAX_STATE_CODE = 31


def encode_categories(
    values: Any, format_values: Callable[[Any], list[str]]
) -> tuple[IntArray, list[str]]:
    """Return the index of each value among the sorted category names, and those names.

    Parameters
    ----------
    values : Series or array of shape (p,)
        Of any dtype. A missing value has the name "".
    format_values : callable
        Maps an array of the distinct values to their names. Equal names make one category.
    """
    if hasattr(values, "array") and isinstance(values.array, pd.arrays.NumpyExtensionArray):
        values = np.asarray(values)  # Spares pandas an Index, and a pass over any strings.
    try:
        codes, distinct_values = pd.factorize(values)
    except TypeError:  # An unhashable value, such as a list.
        codes, distinct_values = pd.factorize(pd.Series(values).map(str, na_action="ignore"))
    names = format_values(distinct_values)
    if codes.min(initial=0) < 0:
        names.append("")  # A missing value has the code -1, which indexes the last name.
    categories = sorted(set(names))
    indices = {name: index for index, name in enumerate(categories)}
    return np.array([indices[name] for name in names], np.int64).take(codes), categories
