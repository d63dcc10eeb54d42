"""Test whether the labels depend on the sites, by permuting the labels.

For independent rows, the statistic is the minimum cost of `fit`, and the test is exact.

For groups of dependent rows, each group takes the labels of another, in random order, and repeats
or truncates them to its own size. That preserves the dependence within groups. The test is exact if
labels are constant within groups, or if groups are equal in size and their rows exchangeable.

Otherwise, as with unequal groups or a drift between a patient's visits, permuting changes the scale
of the cost. So for groups the statistic is studentised, which keeps the test approximately valid.
Let S_g be the covariance of the one-hot inputs and labels over the rows of group g, about means in
which every group has equal weight. It is the group's score: up to sign, the gradient of its mean
cost at zero couplings. The statistic is

    -|sum S_g|^2 / sum |S_g|^2.

That is about -1 if the scores are independent noise, and lower if the groups agree on a direction.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.potts.patterns import PatternSet
from memcap.reports.fitting import compute_scores, fit_patterns, try_separate
from memcap.reports.groups import MIN_GROUP_COUNT, count_groups

# Statistics this close count as equal. It is far above the numerical error of a fit's cost.
_COST_TOLERANCE = 1e-7
# The customary significance levels.
_STRONG_LEVEL = 0.01
_WEAK_LEVEL = 0.05
# A solve costs about the cube of its unknowns, plus 50 per cell. This budget is about a second.
_SEPARATION_WORK_BUDGET = 2e9
_WORK_PER_CELL = 50
# A sum of squared scores below this is rounding error.
_MIN_SUM_OF_SQUARES = 1e-10


class Dependence(Enum):
    """The conclusion of a permutation test about whether the labels depend on the sites."""

    STRONG = auto()
    WEAK = auto()
    NOT_FOUND = auto()
    # No permutation matched the labels, but there were too few to reach `_STRONG_LEVEL`.
    AT_MIN_P_VALUE = auto()
    TOO_FEW_SHUFFLES = auto()
    TOO_FEW_GROUPS = auto()


class PermutationTest(NamedTuple):
    """The result of `run_permutation_test`.

    Attributes
    ----------
    cost : float
        The statistic of the true labels. Lower values mean a stronger dependence.
    shuffled_costs : array of shape (shuffles,)
        The statistic of each permutation.
    group_count : int or None
        The number of groups that were permuted, or None if single rows were.
    """

    cost: float
    shuffled_costs: FloatArray
    group_count: int | None = None

    @property
    def shuffle_count(self) -> int:
        return len(self.shuffled_costs)

    @property
    def extreme_count(self) -> int:
        """The number of permutations whose statistic is at least as low as the true labels'."""
        return int(np.count_nonzero(self.shuffled_costs <= self.cost + _COST_TOLERANCE))

    @property
    def p_value(self) -> float | None:
        """None below `MIN_GROUP_COUNT`. For exactness, the true labels count as a permutation."""
        if self.group_count and self.group_count < MIN_GROUP_COUNT:
            return None
        return (1 + self.extreme_count) / (1 + self.shuffle_count)

    @property
    def conclusion(self) -> Dependence:
        if self.p_value is None:
            return Dependence.TOO_FEW_GROUPS
        if self.p_value <= _STRONG_LEVEL:
            return Dependence.STRONG
        if self.extreme_count == 0:
            return Dependence.AT_MIN_P_VALUE
        if self.p_value <= _WEAK_LEVEL:
            return Dependence.WEAK
        if 1 / (1 + self.shuffle_count) > _WEAK_LEVEL:
            return Dependence.TOO_FEW_SHUFFLES
        return Dependence.NOT_FOUND


def run_permutation_test(
    patterns: PatternSet, groups: IntArray, shuffles: int, seed: int
) -> PermutationTest:
    """Compare the labels with `shuffles` permutations of them between `groups`."""
    group_count = None
    compute_statistic: Callable[[PatternSet], float] = _compute_min_training_loss
    if count_groups(groups) < len(groups):
        group_count = count_groups(groups)
        compute_statistic = _make_score_test_statistic(patterns.inputs, groups)

    def compute_permuted_statistic(index: int) -> float:
        return compute_statistic(_permute_labels(patterns, groups, seed, index))

    statistics = parallel_map(compute_permuted_statistic, range(shuffles), "Shuffling")
    return PermutationTest(compute_statistic(patterns), np.fromiter(statistics, float), group_count)


def check_separability_of_permutations(
    patterns: PatternSet, groups: IntArray, shuffles: int, seed: int, unknown_count: int
) -> list[bool]:
    """Return whether each of the first few permutations is separable, omitting undecided ones."""
    work_per_solve = unknown_count**3 + _WORK_PER_CELL * patterns.inputs.size
    solve_count = min(shuffles, int(_SEPARATION_WORK_BUDGET / work_per_solve))

    def is_permutation_separable(index: int) -> bool | None:
        result = try_separate(_permute_labels(patterns, groups, seed, index))
        return None if result is None else result.separable

    outcomes = parallel_map(is_permutation_separable, range(solve_count), "Storing shuffles")
    return [outcome for outcome in outcomes if outcome is not None]


def _permute_labels(patterns: PatternSet, groups: IntArray, seed: int, index: int) -> PatternSet:
    """Give each group the labels of a random group, in random order and cycled to its size."""
    # Each permutation has its own generator, so that threads can run them in any order.
    generator = np.random.default_rng([seed, index])
    if count_groups(groups) == len(groups):
        return replace(patterns, labels=generator.permutation(patterns.labels))
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    source_groups = generator.permutation(len(sizes))[groups]
    # Sort the rows by group, and at random within each.
    shuffled_rows = np.argsort(groups + generator.random(len(groups)))
    # The rows of a group have consecutive ranks.
    ranks = np.argsort(np.argsort(groups, kind="stable"))
    source_rows = shuffled_rows[starts[source_groups] + ranks % sizes[source_groups]]
    return replace(patterns, labels=patterns.labels[source_rows])


def _compute_min_training_loss(patterns: PatternSet) -> float:
    """Return the minimum of the objective of `fit`, per row."""
    model = fit_patterns(patterns)
    row_count = len(patterns)
    # NumPy sums over a short axis several times as fast if it comes first.
    class_scores = np.ascontiguousarray(compute_scores(model, patterns).T)
    log_likelihoods = log_softmax(class_scores, axis=0)[patterns.labels, np.arange(row_count)]
    penalty = np.sum((patterns.q * model.couplings) ** 2) / 2
    return float(penalty - log_likelihoods.sum()) / row_count


def _make_score_test_statistic(inputs: IntArray, groups: IntArray) -> Callable[[PatternSet], float]:
    """Return a function that computes the module's studentised statistic from permuted patterns."""
    from sklearn.preprocessing import OneHotEncoder  # A slow import, which few callers need.

    one_hot = csr_array(OneHotEncoder().fit_transform(inputs))
    weights = 1 / np.bincount(groups)[groups]
    mean_input = weights @ one_hot / count_groups(groups)
    # Multiplying by this matrix averages over the rows of each group.
    averaging = csr_array((weights, (groups, np.arange(len(groups)))))

    def compute_statistic(patterns: PatternSet) -> float:
        squared_sum = 0.0
        sum_of_squares = 0.0
        for label in range(patterns.q_out):
            is_label = patterns.labels == label
            residuals = is_label - np.average(is_label, weights=weights)
            # S_g is products[g] - mean_residuals[g] * mean_input. Expand its square to stay sparse.
            products = (averaging * residuals) @ one_hot
            mean_residuals = averaging @ residuals
            sum_of_squares += np.sum(products.data**2)
            sum_of_squares -= 2 * np.sum(mean_residuals * (products @ mean_input))
            sum_of_squares += np.sum(mean_residuals**2) * np.sum(mean_input**2)
            # The mean residuals sum to zero, so the sum of the S_g needs no centring.
            squared_sum += np.sum(products.sum(axis=0) ** 2)
        if sum_of_squares < _MIN_SUM_OF_SQUARES:
            return 0.0
        return float(-squared_sum / sum_of_squares)

    return compute_statistic
