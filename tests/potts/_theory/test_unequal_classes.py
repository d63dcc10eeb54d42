"""`capacity_with_shares`, against its bounds, its limits, a reference solver, and simulation."""

import itertools

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.stats import norm

from memcap._utils.exceptions import InputError
from memcap.potts import (
    ConvergenceError,
    capacity_with_shares,
    exact_capacity,
    longest_separable_prefix,
)
from memcap.potts._theory import unequal_classes
from memcap.stats import mean

THRESHOLDS = np.linspace(-7, 7, 14_001)
SECOND_TAIL_MOMENTS = (1 + THRESHOLDS**2) * norm.cdf(THRESHOLDS) + THRESHOLDS * norm.pdf(THRESHOLDS)


def compute_reference_two_class_capacity(first, second):
    """Return the capacity of two classes, as a load of all the patterns."""
    return 1 / np.min(first * SECOND_TAIL_MOMENTS[::-1] + second * SECOND_TAIL_MOMENTS)


def compute_reference_bounds(shares):
    """Return the lower and upper bounds from every split and every pair of three classes."""
    pairs = [compute_reference_two_class_capacity(*np.delete(shares, k)) for k in range(3)]
    splits = [
        min(compute_reference_two_class_capacity(shares[k], 1 - shares[k]), pairs[k])
        for k in range(3)
    ]
    return max(splits), min(pairs)


def solve_reference_three_class_capacity(shares):
    """Solve the cavity equations by least squares, trying all four active sets on a square grid."""
    grid = np.linspace(-6, 6, 81)
    u = np.array(list(itertools.product(grid, grid)))
    weights = norm.pdf(u).prod(axis=1)
    weights /= weights.sum()

    def compute_residuals(unknowns):
        x, y, b_1, b_2, shear, log_ratio, load = unknowns
        a = np.array([[0, 0], [1, 0], [x, y]])
        b = np.array([0, b_1, b_2])
        factor = np.array([[1, shear], [0, np.exp(log_ratio)]])
        susceptibility = factor @ factor.T
        first, second_moment, response = np.zeros(2), np.zeros((2, 2)), np.zeros((2, 2))
        for label, prior in enumerate(shares):
            constraints = np.delete(a[label] - a, label, axis=0)
            margins = u @ constraints.T + np.delete(b[label] - b, label)
            candidates = [0 * u, -margins @ np.linalg.inv(constraints).T]
            for margin, constraint in zip(margins.T, constraints, strict=True):
                candidates.append(
                    -np.outer(margin, susceptibility @ constraint)
                    / (constraint @ susceptibility @ constraint)
                )
            candidates = np.array(candidates)
            costs = ((candidates @ np.linalg.inv(factor).T) ** 2).sum(axis=2)
            costs[(margins + candidates @ constraints.T < -1e-9).any(axis=2)] = np.inf
            r = candidates[costs.argmin(axis=0), range(len(u))]
            weighted = prior * weights * r.T
            first += weighted.sum(axis=1)
            second_moment += weighted @ r
            response -= weighted @ u
        matrices = [load * second_moment - np.eye(2), load * response - np.eye(2)]
        return np.concatenate([load * first, *map(np.ravel, matrices)])

    result = least_squares(compute_residuals, [0.5, 0.87, 0, 0, 0, 0, 2.4], max_nfev=25)
    assert np.abs(result.fun).max() < 1e-3
    return result.x[-1]


@pytest.mark.parametrize("minor_prior", [0.5, 0.2, 0.05, 1e-3, 1e-6])
def test_capacity_of_two_classes_matches_grid_search(minor_prior):
    expected = compute_reference_two_class_capacity(1 - minor_prior, minor_prior)
    assert capacity_with_shares([minor_prior, 1 - minor_prior]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("class_count", range(2, 7))
def test_capacity_of_equal_classes_matches_exact_capacity(class_count):
    assert capacity_with_shares([1] * class_count) == pytest.approx(
        exact_capacity(class_count), rel=0.001
    )


def test_capacity_of_three_classes_lies_between_bounds():
    strictly_between = 0
    for counts in itertools.combinations_with_replacement(range(1, 29), 3):
        if sum(counts) == 30:
            lower, upper = compute_reference_bounds(np.array(counts) / 30)
            capacity = capacity_with_shares(counts)
            assert lower * (1 - 1e-6) <= capacity <= upper * (1 + 1e-6), counts
            strictly_between += lower * 1.002 < capacity < upper / 1.002
    assert strictly_between >= 5


@pytest.mark.parametrize("shares", [(0.4, 0.35, 0.25), (0.6, 0.2, 0.2), (28 / 30, 1 / 30, 1 / 30)])
def test_capacity_between_bounds_matches_reference_solver(shares):
    assert capacity_with_shares(shares) == pytest.approx(
        solve_reference_three_class_capacity(shares), rel=0.001
    )


@pytest.mark.parametrize("shares", [(0.385, 0.385, 0.23), (0.54, 0.26, 0.2), (0.8, 0.1, 0.1)])
def test_cavity_solution_without_prior_bounds_lies_between_bounds(shares):
    lower, upper = compute_reference_bounds(np.array(shares))
    result = unequal_classes._solve_cavity_equations(
        np.array(shares), unequal_classes._Bracket(0, 0, np.inf)
    )
    tolerance = unequal_classes._RELATIVE_TOLERANCES[
        3
    ]  # In the band, it stops this near to the lower bound.
    assert lower / (1 + tolerance) < result.estimate < upper
    assert result.estimate == pytest.approx(capacity_with_shares(shares), rel=tolerance)


def test_capacity_of_four_classes_respects_every_subset_and_split():
    for shares in np.random.default_rng(0).dirichlet([3] * 4, size=2):
        capacity = capacity_with_shares(shares)
        for size in (2, 3):
            for group in itertools.combinations(range(4), size):
                group_priors = shares[list(group)]
                upper = capacity_with_shares(group_priors) / group_priors.sum()
                merged = capacity_with_shares([group_priors.sum(), *np.delete(shares, group)])
                assert min(upper, merged) / 1.002 <= capacity <= upper * 1.002


@pytest.mark.parametrize("common", [(1, 1), (5, 3, 3), (1, 1, 1, 1, 1)])
def test_capacity_is_unchanged_by_vanishing_class(common):
    expected = capacity_with_shares(common)
    assert capacity_with_shares([*common, 1e-10]) == pytest.approx(expected, rel=0.001)


def test_capacity_is_invariant_to_order_and_scale():
    expected = capacity_with_shares([0.6, 0.2, 0.2])
    for shares in ([200, 600, 200], np.array([1, 1, 3]) * 5e307, (2e-300, 2e-300, 6e-300)):
        assert capacity_with_shares(shares) == pytest.approx(expected, rel=1e-9)


def test_capacity_matches_simulation_better_than_either_bound():
    shares, n = np.array([0.4, 0.3, 0.3]), 60
    rng = np.random.default_rng(0)
    loads = []
    for _ in range(80):
        inputs = rng.integers(2, size=(5 * n, n))
        labels = rng.choice(3, 5 * n, p=shares)
        prefix_length = longest_separable_prefix(inputs, labels, q=2, q_out=3, thresholds=True)
        loads.append(prefix_length / (n + 1))
    capacity = capacity_with_shares(shares)
    gap = np.abs(np.array(compute_reference_bounds(shares)) - capacity).min()
    assert mean(loads).within(capacity, gap / 2)


def test_capacity_raises_at_iteration_limit(monkeypatch):
    monkeypatch.setattr(unequal_classes, "_MAX_ITERATIONS", 3)
    with pytest.raises(ConvergenceError, match="did not converge in 3 iterations"):
        capacity_with_shares([41, 31, 29])


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ([1], "2 to 6 classes, not 1"),
        ([1] * 7, "2 to 6 classes, not 7"),
        (0.5, "one number for each class"),
        ([[1, 2], [3, 4]], "one number for each class"),
        (["a", "b"], "list of numbers"),
        ([1, [2, 3]], "list of numbers"),
        ([1, 1, 0], "omit a class"),
        ([2, -1], "positive and finite"),
        ([1, np.nan], "positive and finite"),
        ([1, np.inf], "positive and finite"),
        (np.ma.masked_equal([1, 2, 3], 3), "shares has masked"),
        ([1, 1e-13], "at least 10\\^-12"),
    ],
)
def test_capacity_rejects_invalid_shares(shares, message):
    with pytest.raises(InputError, match=message):
        capacity_with_shares(shares)


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ((0.9, 0.05, 0.05), 6.097),
        ((0.5, 0.27, 0.23), 2.544),
        ((0.7, 0.16, 0.14), 3.215),
        ((0.385, 0.385, 0.23), 2.497),
        ((0.4, 0.2, 0.2, 0.2), 2.877),
        ((0.32, 0.32, 0.32, 0.04), 2.4 / 0.96),
    ],
)
def test_capacity_matches_independently_computed_values(shares, expected):
    assert capacity_with_shares(shares) == pytest.approx(expected, rel=0.002)


def test_capacity_of_two_classes_at_minimum_prior_matches_grid_search():
    expected = compute_reference_two_class_capacity(1, 2e-12)
    assert capacity_with_shares([1, 2e-12]) == pytest.approx(expected, rel=1e-5)
