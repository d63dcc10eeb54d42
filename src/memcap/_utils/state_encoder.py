"""Match a column's values to the states seen in training, whichever type a parser gave them."""

from collections import defaultdict
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from memcap._utils.categories import MAX_SCALE_STEPS, MAX_STATE_CODE, encode_categories
from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import IntArray

# From here on, a double cannot tell neighbouring integers apart.
_MAX_EXACT_INTEGER = 2**53
_BOOLEANS = {"true": 1, "false": 0}


class StateEncoder:
    """The states of one column, in the order of scikit-learn's OneHotEncoder.

    pandas infers each column's type from one file alone, so the text "01" of one file is the
    integer 1 of another. Two texts match only if they are equal. A value of another type also
    matches any state that parses to the same number, at the lower precision of the two.
    """

    def __init__(self, column_name: str) -> None:
        self.column_name = column_name
        self._numbers: dict[str, Any] = {}
        self._text_states: set[str] = set()
        self._states_by_hash: dict[float, list[str]] = defaultdict(list)

    def fit_transform(self, values: Any) -> IntArray:
        """Record the states of `values`, and return the index of each value's state."""
        codes, names = encode_categories(values, self._register_states)
        self.states = sorted(names, key=lambda name: not name and name not in self._text_states)
        if not self._text_states:
            self.states.sort(key=lambda name: self._numbers.get(name, np.inf))
        self._indices = {state: index for index, state in enumerate(self.states)}
        return self._look_up_indices(names)[codes]

    def transform(self, values: Any) -> IntArray:
        """Return the index of each value's state, or `len(states)` if it matches none."""
        codes, names = encode_categories(
            values, lambda distinct: list(map(self._find_matching_state, distinct))
        )
        return self._look_up_indices(names)[codes]

    def is_continuous(self, row_count: int) -> bool:
        """Return True if over `MAX_SCALE_STEPS` states are numbers, other than integer codes."""
        numbers = list(self._numbers.values())
        if len(numbers) <= max(MAX_SCALE_STEPS, 0.75 * len(self.states)):
            return False
        max_code = max(MAX_STATE_CODE, min(len(numbers), row_count / 2))
        return not all(0 <= number <= max_code and number % 1 == 0 for number in numbers)

    def _look_up_indices(self, names: list[str]) -> IntArray:
        return np.array([self._indices.get(name, len(self.states)) for name in names], np.int64)

    def _register_states(self, values: Any) -> list[str]:
        """Return the state of each distinct value. pandas may parse only part of a long column."""
        texts = [self._register_state(value) for value in values if isinstance(value, str)]
        self._indices = dict.fromkeys(texts, 0)
        names = []
        for value in values:
            name = self._find_matching_state(value) if texts else ""
            names.append(name if texts and name in self._indices else self._register_state(value))
        return names

    def _register_state(self, value: Any) -> str:
        name = _format_value(value)
        number = _parse_number(value)
        if isinstance(value, str):
            self._text_states.add(name)
        if number is not None and name not in self._numbers:
            self._numbers[name] = number
            self._states_by_hash[_hash_number(number)].append(name)
        return name

    def _find_matching_state(self, value: Any) -> str:
        name = _format_value(value)
        is_text = isinstance(value, str)
        number = _parse_number(value)
        is_rounded = isinstance(value, np.float32) or isinstance(number, np.float64)
        is_exact = is_text or not (is_rounded or name in self._text_states)
        if number is None or (is_exact and name in self._indices):
            return name
        matches = [
            state
            for state in self._states_by_hash.get(_hash_number(number), [])
            if self._numbers[state] == number and not (is_text and state in self._text_states)
        ]
        if len(matches) > 1:
            raise InputError(
                f"in column {self.column_name}, the value {value} could be the state "
                f"{matches[0]!r} or {matches[1]!r}; read that column with dtype=str"
            )
        return matches[0] if matches else name


def _format_value(value: Any) -> str:
    """Return the text of `value`, which is the same for 2, 2.0 and "2"."""
    if isinstance(value, Real | np.bool_):
        value = value.item() if isinstance(value, np.generic) else value
        return str(int(value) if value % 1 == 0 else value)
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value)


def _parse_number(value: Any) -> Any:
    """Return `value` as a number, parsing it if it is text, or None.

    A number that may have been rounded is a NumPy scalar, which rounds any Python number that it
    is compared with to its own precision.
    """
    if isinstance(value, np.float32):
        return value
    name = _format_value(value)
    try:
        number = _BOOLEANS[name.lower()] if name.lower() in _BOOLEANS else float(name)
    except ValueError:
        return None
    if abs(number) >= _MAX_EXACT_INTEGER:
        is_integer = not isinstance(value, float) and name.lstrip("-").isdecimal()
        return int(name) if is_integer else np.float64(number)
    is_single = number % 1 != 0 and float(np.float32(number)) == number
    return np.float32(number) if is_single else number


def _hash_number(number: Any) -> float:
    """Return a value that is equal for numbers that are equal in single precision."""
    return float(np.float32(number)) if abs(number) < 1e38 else np.inf
