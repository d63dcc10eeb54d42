import inspect
import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from memcap._utils.exceptions import InputError
from memcap.potts import (
    TooLargeError,
    fit,
    input_rank,
    learn,
    longest_separable_prefix,
    max_stability,
    random_patterns,
    separate,
)
from tests.support import naive
from tests.support.potts import (
    compute_margins,
    draw_patterns_at_load,
    mask_first_entry,
    separate_and_verify,
)
from tests.support.strategies import any_sets


@settings(max_examples=400)
@given(any_sets, st.booleans())
def test_separate_matches_linear_programming(problem, thresholds):
    assert separate_and_verify(*problem, thresholds) == naive.is_separable(*problem, thresholds)


def test_separate_near_the_capacity_matches_linear_programming():
    outcomes = []
    for seed, (n, q, q_out) in itertools.product(
        range(75), [(20, 2, 2), (12, 2, 3), (5, 4, 3), (6, 3, 5)]
    ):
        problem = draw_patterns_at_load(n, q, q_out, 0.97, seed)
        outcomes.append(separate_and_verify(*problem))
        assert outcomes[-1] == naive.is_separable(*problem)
    assert 0.25 < np.mean(outcomes) < 0.75


def test_memory_limit_counts_only_the_states_that_occur():
    rng = np.random.default_rng(0)
    inputs = np.column_stack([rng.integers(600, size=10_000), rng.integers(2, size=(10_000, 80))])
    labels, sizes = rng.integers(2, size=10_000), {"q": 600, "q_out": 2, "thresholds": True}
    assert not separate(inputs, labels, **sizes).separable
    assert input_rank(inputs, q=10**9) == 599 + 80
    k = longest_separable_prefix(inputs, labels, **sizes)
    assert [separate(inputs[:p], labels[:p], **sizes).separable for p in (k, k + 1)] == [1, 0]
    assert separate(inputs[:300], labels[:300], q=600, q_out=50).couplings.shape == (81, 50, 600)


def test_solver_handles_long_patterns_and_large_alphabets():
    inputs, labels = random_patterns(30, 20_000, 4, 3, rng=0)
    assert max_stability(inputs, labels, q=4, q_out=3).kappa > 50
    problem = *random_patterns(150, 2, 200, 2, rng=0), 200, 2
    assert separate_and_verify(*problem) == naive.is_separable(*problem)


def test_empty_set_is_separable_and_has_no_stability():
    empty = {"inputs": np.zeros((0, 3), int), "labels": [], "q": 2, "q_out": 2}
    assert separate(**empty).separable
    assert longest_separable_prefix(**empty) == 0
    with pytest.raises(InputError, match="no patterns"):
        max_stability(**empty)


@pytest.mark.parametrize(("n", "q", "q_out"), [(9, 2, 2), (7, 3, 4), (5, 5, 3)])
@pytest.mark.parametrize("thresholds", [False, True])
def test_kappa_is_the_minimum_margin_in_the_unit_of_equation_25(n, q, q_out, thresholds):
    inputs, _ = random_patterns(40, n, q, q_out, rng=0)
    teacher = np.random.default_rng(0).normal(size=(n, q_out, q))
    labels = naive.fields(teacher, inputs).argmax(axis=1)
    result = max_stability(inputs, labels, q=q, q_out=q_out, thresholds=thresholds)
    min_margin = compute_margins(result.couplings, result.thresholds, inputs, labels).min()
    assert result.kappa == pytest.approx(min_margin / np.sqrt(n * q * (q - 1)), rel=1e-12)
    assert np.sum(result.couplings**2) == pytest.approx(n * (q - 1) * (q_out - 1), rel=1e-12)


def test_kappa_of_binary_patterns_is_root_two_times_gardners_stability():
    # Two orthogonal patterns of four spins. Their sum has stability 4 / sqrt(8) on each.
    result = max_stability([[1, 1, 1, 1], [1, 1, 0, 0]], [1, 1], q=2, q_out=2)
    assert result.kappa == pytest.approx(np.sqrt(2) * 4 / np.sqrt(8))


@pytest.mark.parametrize("function", [separate, max_stability, longest_separable_prefix])
def test_each_function_raises_for_invalid_input(function):
    with pytest.raises(InputError, match=r"inputs\[0, 1\] = 2"):
        function([[0, 2]], [0], q=2, q_out=2)
    with pytest.raises(InputError, match="labels must have shape"):
        function([[0, 1]], [0, 1], q=2, q_out=2)
    with pytest.raises(TooLargeError, match="GiB of memory"):
        function(*random_patterns(2000, 200, 10, 100, rng=0), q=10, q_out=100)


@pytest.mark.parametrize("function", [separate, max_stability, longest_separable_prefix])
@pytest.mark.parametrize("name", ["inputs", "labels"])
def test_each_function_raises_for_a_masked_array(function, name):
    arrays = {"inputs": [[0], [1]], "labels": [0, 1]}
    arrays[name] = mask_first_entry(arrays[name])
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        function(**arrays, q=2, q_out=2)


@pytest.mark.parametrize("function", [separate, max_stability, longest_separable_prefix])
def test_signature_shows_array_like_unexpanded(function):
    assert inspect.signature(function).parameters["inputs"].annotation == "ArrayLike"


def test_max_stability_is_independent_of_the_thread_count(run_serial_and_parallel):
    inputs, labels, q, q_out = draw_patterns_at_load(400, 2, 3, 0.9, 0)
    serial, parallel = run_serial_and_parallel(max_stability, inputs, labels, q=q, q_out=q_out)
    with threadpool_limits(1):
        one_blas_thread = max_stability(inputs, labels, q=q, q_out=q_out)
    np.testing.assert_array_equal(serial.couplings, parallel.couplings)
    np.testing.assert_array_equal(serial.couplings, one_blas_thread.couplings)


def test_uint8_sizes_give_the_same_result_as_ints():
    inputs, labels = random_patterns(20, 100, 4, 3, rng=0)
    plain, small = {"q": 4, "q_out": 3}, {"q": np.uint8(4), "q_out": np.uint8(3)}
    assert (
        max_stability(inputs, labels, **small).kappa == max_stability(inputs, labels, **plain).kappa
    )
    for function in (separate, fit, partial(learn, rng=0)):
        expected = function(inputs, labels, **plain).couplings
        np.testing.assert_array_equal(function(inputs, labels, **small).couplings, expected)
