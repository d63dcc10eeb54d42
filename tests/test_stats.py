import numpy as np
import pytest
from scipy.stats import binom, norm

from memcap._utils.exceptions import InputError
from memcap.stats import (
    Estimate,
    all_of,
    estimate_proportion,
    line_fit,
    mean,
    mean_and_error,
    only_if,
    plus_minus,
    pooled,
    share,
    share_bounds,
    spread,
    stacked,
)


def test_standard_errors_match_hand_calculation():
    assert mean_and_error([1, 2, 3, 6]) == pytest.approx((3, (14 / 3 / 4) ** 0.5))
    assert mean([[0, 2], [1, 1]]).error.tolist() == [1, 0]
    assert share([True] * 6).error == pytest.approx((0.8 * 0.2 / 10) ** 0.5)
    difference = (Estimate(5, 3) - Estimate(1, 4, 9)) / -2
    assert (difference.value, difference.error, difference.freedom) == (-2, 2.5, 9)
    assert Estimate(4, 0.1).inverse() == Estimate(0.25, 0.1 / 16)
    with pytest.raises(ValueError, match="at least 2"):
        mean([1])


def test_stacked_and_pooled_match_hand_calculation():
    pair = stacked([Estimate(1.0, 3.0, 9), Estimate(5.0, 4.0)])
    assert (pair.value.tolist(), pair.error.tolist(), pair.freedom) == ([1, 5], [3, 4], 9)
    assert pooled(pair) == Estimate(3, 2.5, pytest.approx(9 * 25**2 / (9**2 + 16**2)))
    assert pooled(Estimate(np.zeros(4), np.ones(4), 9)) == Estimate(0, 0.5, 36)


def test_spread_error_matches_sampling_distribution():
    result = spread(np.random.default_rng(0).normal(scale=3, size=(4000, 50)))
    assert np.mean(result.value**2) == pytest.approx(9, rel=0.012)
    assert result.error.mean() == pytest.approx(result.value.std(), rel=0.04)


def test_line_fit_errors_match_sampling_distribution():
    rng, x, errors = np.random.default_rng(0), np.array([1, 2, 4, 8]), np.array([1, 2, 1, 3])
    fits = [line_fit(x, Estimate(rng.normal(5 - 2 * x, errors), errors)) for _ in range(3000)]
    for true_value, estimates in zip((5, -2), zip(*fits, strict=True), strict=True):
        scores = [(result.value - true_value) / result.error for result in estimates]
        assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.06)


@pytest.mark.parametrize(
    ("estimate", "outcome"),
    [
        (Estimate(0.6, 0.1), True),
        (Estimate(0.8, 0.1), None),
        (Estimate(0, 0.4), None),
        (Estimate(-1.4, 0.1), False),
        (Estimate(0.6, 0.1, freedom=4), None),
        (Estimate(0, 0, freedom=3), None),
        (Estimate(np.array([0, 1.4]), np.array([9, 0.1])), False),
    ],
)
def test_within_is_undecided_without_enough_power(estimate, outcome):
    assert estimate.within(0, 1) is outcome


def test_share_of_few_trials_is_undecided():
    assert share([True] * 4).above(0.01) is None
    assert share([True] * 10).above(0.7) is None  # 0.7**10 is 3%.


def test_array_minus_estimate_is_array_of_estimates():
    assert list(1 + (np.array([1, 2]) - Estimate(2, 0.5))) == [Estimate(0, 0.5), Estimate(1, 0.5)]


def test_all_of_and_only_if_follow_three_valued_logic():
    assert [all_of(True, None), all_of(None, False), all_of(True, True)] == [None, False, True]
    assert [only_if(False, True), only_if(True, False)] == [None, False]


def test_line_fit_matches_weighted_least_squares():
    x = np.array([1, 2, 4, 8])
    y = Estimate(np.array([3, 1, 4, -9]), np.array([0.1, 2, 0.5, 3]), freedom=7)
    coefficients, covariance = np.polyfit(x, y.value, 1, w=1 / y.error, cov="unscaled")
    intercept, slope = line_fit(x, y)
    assert [slope.value, intercept.value] == pytest.approx(coefficients)
    assert [slope.error, intercept.error] == pytest.approx(np.sqrt(np.diag(covariance)))
    assert intercept.freedom == slope.freedom == 7


def test_line_fit_passes_through_exact_value():
    intercept, _ = line_fit([0, 1, 2], Estimate(np.array([5, 0, 9]), np.array([0, 1, 1])))
    assert (intercept.value, intercept.error) == pytest.approx((5, 0), abs=1e-9)


def test_spread_and_share_match_hand_calculation_along_first_axis():
    deviation = spread([[1], [3], [5]], axis=0)[0]
    assert deviation == Estimate(2, 1, freedom=2)
    proportion = share([[1, 0], [0, 0], [1, 0], [1, 0]], axis=0)[0]
    assert (proportion.value, proportion.freedom) == (0.75, 3)
    assert proportion.error == pytest.approx((5 / 8 * 3 / 8 / 8) ** 0.5)


@pytest.mark.parametrize(
    ("estimate", "outcome"),
    [
        (Estimate(3.001, 1), True),
        (Estimate(2.999, 1), None),
        (Estimate(-2.999, 1), None),
        (Estimate(-3.001, 1), False),
        (Estimate(0, 0), False),
        (Estimate(6.63, 1, freedom=4), True),
        (Estimate(6.61, 1, freedom=4), None),
        (Estimate(np.array([3.001, 3.001]), np.ones(2)), True),
        (Estimate(np.array([9, -3.20]), np.ones(2)), None),
        (Estimate(np.array([9, -3.21]), np.ones(2)), False),
    ],
)
def test_above_and_below_switch_at_the_critical_value(estimate, outcome):
    assert (estimate + 2).above(2) is outcome
    assert (2 - estimate).below(2) is outcome


NON_OUTCOMES = [
    *[(False,), np.array([False]), np.array(True), iter([False]), {False}],
    *["False", 1, 0, 0.5, np.nan, np.ma.masked, Estimate(0, 1), [], [[False]], [True, 1]],
]


@pytest.mark.parametrize("value", [*NON_OUTCOMES, [False, False]])
def test_all_of_and_only_if_condition_reject_non_outcomes(value):
    with pytest.raises(InputError, match="outcomes must be True, False or None"):
        all_of(False, value)
    with pytest.raises(InputError, match="condition must be True, False or None"):
        only_if(value, True)


@pytest.mark.parametrize("value", NON_OUTCOMES)
@pytest.mark.parametrize("condition", [True, False])
def test_only_if_rejects_non_outcomes_under_either_condition(condition, value):
    with pytest.raises(InputError, match=r"^outcome "):
        only_if(condition, value)


def test_all_of_and_only_if_accept_numpy_booleans_and_lists_of_readings():
    assert all_of(np.True_, True) is True
    assert all_of(np.False_, None) is False
    assert only_if(np.True_, [np.True_, None]) == [True, None]


PAIR = Estimate(np.array([1.0, 2.0]), np.array([0.1, 0.1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (all_of, "at least one outcome"),
        (lambda: bool(Estimate(1, 1)), "no truth value"),
        (lambda: Estimate(np.array([]), np.array([])), "empty"),
        (lambda: Estimate(1, np.array([])), "empty"),
        (lambda: PAIR[:0], "empty"),
        (lambda: stacked([]), "empty"),
        (lambda: mean(np.empty((0, 9))), "empty"),
        (lambda: Estimate(1, 1).above(np.array([])), "empty"),
        (lambda: Estimate(np.array([1, np.nan]), np.ones(2)), "NaN"),
        (lambda: mean([1, 2, np.nan]), "NaN"),
        (lambda: PAIR.within(np.nan, 1), "NaN"),
        (lambda: Estimate(1, np.nan), "at least 0, not nan"),
        (lambda: Estimate(1, -1), "at least 0, not -1"),
        (lambda: spread([1]), "at least 2 samples, not 1"),
        (lambda: share([]), "at least one trial"),
        (lambda: share([1, 0.5]), "booleans, or 0 and 1, not 0.5"),
        (lambda: share([1, -1]), "not -1"),
        (lambda: share([1, np.nan]), "not nan"),
        (lambda: share([True, None]), "not None"),
        (lambda: share(["no", "no"]), "not 'no'"),
        (lambda: line_fit([3, 3], PAIR), "2 distinct values"),
    ],
)
def test_input_without_a_meaningful_result_raises(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        *[mean, mean_and_error, spread, share, PAIR.above, PAIR.below],
        lambda masked: Estimate(masked, np.ones(2)),
        lambda masked: Estimate(np.ones(2), masked),
        lambda masked: PAIR + masked,
        lambda masked: PAIR * masked,
        lambda masked: PAIR / masked,
        lambda masked: PAIR.within(masked, 1),
        lambda masked: PAIR.within(1, masked),
        lambda masked: mean([masked, masked]),
        lambda masked: line_fit(masked, PAIR),
        lambda masked: share_bounds(masked, 2, 0.1),
        lambda masked: plus_minus(masked[0], 1),
        lambda masked: plus_minus(1, masked[0]),
    ],
)
def test_masked_array_raises(call):
    with pytest.raises(InputError, match="masked"):
        call(np.ma.masked_equal([0, 1], 0))


@pytest.mark.parametrize(
    ("estimate", "format_spec", "expected"),
    [
        (Estimate(2.397, 0.009), "", "2.397 ± 0.009"),
        (Estimate(2.397, 0.009), ".2f", "2.40 ± 0.01"),
        (Estimate(2.397, 0.009), ".3g", "2.4 ± 0.009"),
        (Estimate(-2.397, 0.009), ".1e", "−2.4e+00 ± 9.0e−03"),
        (Estimate(0.3571, 0.003), "%", "35.7% ± 0.3%"),
        (Estimate(0.3571, 0.03), ".1%", "35.7% ± 3.0%"),
        (Estimate(12345, 1000), ",.0f", "12,345 ± 1,000"),
        (Estimate(2.397, 0.009), "+.2f", "+2.40 ± 0.01"),
        (Estimate(-2.397, 0.009), "+", "−2.397 ± 0.009"),
        (Estimate(2.397, 0.009), "-.2f", "2.40 ± 0.01"),
        (Estimate(2.397, 0.009), "13.2f", "  2.40 ± 0.01"),
        (Estimate(2.397, 0.009), "<15", "2.397 ± 0.009  "),
        (Estimate(0.3571, 0.003), "-^14%", "-35.7% ± 0.3%-"),
        (PAIR, ".2f", "[1.00 ± 0.10, 2.00 ± 0.10]"),
    ],
)
def test_estimate_follows_standard_format_specs(estimate, format_spec, expected):
    assert format(estimate, format_spec).replace("\u00a0", " ") == expected


def test_estimate_rejects_unknown_format_spec():
    with pytest.raises(ValueError, match="format"):
        format(Estimate(1, 1), "nats")


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (2.39712, 0.009, "2.397 ± 0.009"),
        (2.7441, 0.0199, "2.744 ± 0.020"),
        (2.7441, 0.0201, "2.74 ± 0.02"),
        (-1234.5, 40, "−1,234 ± 40"),
        (-0.001, 0.5, "0.0 ± 0.5"),
        (3, 0, "3"),
        (3.14159, 1e-15, "3.142"),
        (0.00123, 0, "0.0012"),
        (1.5e-8, 0, "1.5e−08"),
        (1e-15, 0, "0"),
    ],
)
def test_plus_minus_rounds_to_leading_digit_of_error(value, error, expected):
    assert plus_minus(value, error).replace("\u00a0", " ") == expected


# The remaining tests measure error rates, on data with known true values.

TAIL = norm.sf(3)


def assert_rate(count, trials, expected):
    """Assert a binomial rate, with a false alarm probability of one in a million."""
    low, high = binom.interval(1 - 1e-6, trials, expected)
    assert low <= count <= high


def get_outcomes_above(limit, estimates):
    return [estimate.above(limit) for estimate in estimates]


@pytest.mark.parametrize("samples", [5, 40])
def test_above_has_nominal_error_rate_at_limit(samples):
    trials = 30_000
    outcomes = get_outcomes_above(0, mean(np.random.default_rng(0).normal(size=(trials, samples))))
    assert_rate(outcomes.count(True), trials, TAIL)
    assert_rate(outcomes.count(False), trials, TAIL)


def test_above_has_nominal_error_rate_for_mean_along_first_axis():
    trials = 30_000
    estimates = mean(np.random.default_rng(0).normal(size=(5, trials)), axis=0)
    assert_rate(get_outcomes_above(0, estimates).count(False), trials, TAIL)


def test_above_has_nominal_familywise_error_rate():
    trials = 20_000
    outcomes = get_outcomes_above(0, mean(np.random.default_rng(0).normal(size=(trials, 12, 8))))
    assert_rate(outcomes.count(False), trials, TAIL)


def test_within_decides_clear_cases():
    estimates = mean(np.random.default_rng(0).normal(size=(2000, 100)))  # The errors are 0.1.
    assert {estimate.within(0, 0.9) for estimate in estimates} == {True}
    assert {estimate.within(1.8, 0.9) for estimate in estimates} == {False}
    assert True not in {estimate.within(0, 0.2) for estimate in estimates}


@pytest.mark.parametrize(
    ("combine", "true_value"),
    [
        (lambda a, b: a + b, 14),
        (lambda a, b: a - 3 * b, -2),
        (lambda a, b: 1 - a / -4, 3.5),
        (lambda a, b: a.inverse(), 0.1),
    ],
)
def test_arithmetic_propagates_standard_errors(combine, true_value):
    rng = np.random.default_rng(0)
    result = combine(mean(rng.normal(10, 2, (5000, 200))), mean(rng.normal(4, 1, (5000, 200))))
    scores = (result.value - true_value) / result.error
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.07)


@pytest.mark.parametrize(("trials", "documented"), [(10, 0.012), (50, 0.007), (2000, 2 * TAIL)])
def test_proportion_has_documented_error_rate(trials, documented):
    counts = np.arange(trials + 1)
    result = estimate_proportion(counts, trials)
    rates = []
    for true_value in np.linspace(0.01, 0.99, 99):
        is_outlier = np.abs(result.value - true_value) > 3 * result.error
        rates.append(binom.pmf(counts, trials, true_value) @ is_outlier)
    assert np.mean(rates) == pytest.approx(documented, abs=0.0005)


@pytest.mark.parametrize("trials", [1, 7, 300])
def test_share_bounds_have_nominal_error_rate(trials):
    counts = np.arange(trials + 1)
    low, high = share_bounds(counts, trials, 0.025)
    true_values = np.linspace(0, 1, 5001)[:, None]
    probabilities = binom.pmf(counts, trials, true_values)
    for is_violated in (low > true_values, high < true_values):
        assert 0.024 < (probabilities * is_violated).sum(axis=1).max() <= 0.025 + 1e-12
