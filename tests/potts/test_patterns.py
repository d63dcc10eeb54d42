from functools import partial

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

from memcap._utils.exceptions import InputError
from memcap.potts import input_rank, noisy_copies
from memcap.potts.patterns import validate_pattern_set
from tests.support.potts import build_chain, mask_first_entry
from tests.support.strategies import any_sets


@given(any_sets)
def test_input_rank_matches_the_rank_of_the_one_hot_matrix(problem):
    inputs, _, q, _ = problem
    one_hot = np.eye(q)[inputs].reshape(len(inputs), -1)
    assert input_rank(inputs, q=q) == np.linalg.matrix_rank(one_hot - one_hot[0])


@pytest.mark.parametrize("n", [35, 100, 300])
def test_input_rank_of_an_ill_conditioned_chain_is_exact(n):
    inputs, _ = build_chain(n)
    assert input_rank(inputs, q=2) == n
    assert input_rank(np.hstack([inputs, inputs[:, ::2]]), q=2) == n
    assert input_rank(inputs[:-1], q=2) == n - 1


def test_input_rank_includes_every_block_of_rows(monkeypatch):
    monkeypatch.setattr("memcap.potts.patterns._ROWS_PER_BLOCK", 4)
    assert input_rank(build_chain(10)[0], q=2) == 10


def test_noisy_copies_follows_equation_11():
    noisy = noisy_copies(np.full(90_000, 2), 0.2, q=4, rng=0)
    assert chisquare(np.bincount(noisy), [18_000, 18_000, 36_000, 18_000]).pvalue > 1e-6


@pytest.mark.parametrize(
    ("function", "name"),
    [(input_rank, "inputs"), (partial(noisy_copies, overlap=1, rng=0), "patterns")],
)
def test_each_function_raises_for_a_masked_array_or_masked_rows(function, name):
    masked = mask_first_entry([[0, 1], [1, 0]])
    for values in (masked, list(masked)):
        with pytest.raises(InputError, match=f"{name} has masked entries"):
            function(values, q=2)


@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        ([[0, 3]], [0], r"inputs\[0, 1\] = 3"),
        ([[0, -1]], [0], r"inputs\[0, 1\] = -1"),
        ([[0, 0.5]], [0], r"inputs\[0, 1\] = 0.5"),
        ([[0, 1]], [2], r"labels\[0\] = 2"),
        ([[0, 1]], [0, 1], "1 rows of inputs"),
        ([0, 1], [0, 1], r"shape \(p, n\)"),
    ],
)
def test_validate_pattern_set_names_the_invalid_value(inputs, labels, message):
    with pytest.raises(InputError, match=message):
        validate_pattern_set(inputs, labels, q=3, q_out=2)
