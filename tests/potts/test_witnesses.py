import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcap._utils.exceptions import InputError
from memcap.potts import conflicting_duplicates, small_witness
from tests.support import naive
from tests.support.potts import mask_first_entry
from tests.support.strategies import any_sets


@given(any_sets, st.booleans())
def test_small_witness_is_irreducible(problem, thresholds):
    inputs, labels, q, q_out = problem
    rows = small_witness(inputs, labels, q=q, q_out=q_out, thresholds=thresholds)
    assert bool(rows) != naive.is_separable(*problem, thresholds)
    if conflicting_duplicates(inputs, labels, q=q, q_out=q_out):
        assert len(rows) == 2
    if rows:
        assert not naive.is_separable(inputs[rows], labels[rows], q, q_out, thresholds)
    for k in range(len(rows)):
        kept = np.delete(rows, k)
        assert naive.is_separable(inputs[kept], labels[kept], q, q_out, thresholds)


@given(any_sets)
def test_conflicting_duplicates_matches_reference(problem):
    inputs, labels, q, q_out = problem
    groups = {}
    for row, states in enumerate(inputs):
        groups.setdefault(tuple(states), []).append(row)
    expected = [rows for rows in groups.values() if len(set(labels[rows])) > 1]
    assert conflicting_duplicates(inputs, labels, q=q, q_out=q_out) == expected


@pytest.mark.parametrize("function", [small_witness, conflicting_duplicates])
@pytest.mark.parametrize("name", ["inputs", "labels"])
def test_each_function_raises_for_a_masked_array(function, name):
    arrays = {"inputs": [[0], [1]], "labels": [0, 1]}
    arrays[name] = mask_first_entry(arrays[name])
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        function(**arrays, q=2, q_out=2)
