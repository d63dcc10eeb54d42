"""The statistics that the verdicts rest on.

A test has three outcomes: True, False, or None where the run is too small to tell.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtr, stdtrit

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import reject_masked_values, validate_array

Outcome = bool | None

# The one-sided probability of a normal deviation beyond three standard errors.
_TAIL_PROBABILITY = float(ndtr(-3))
# A standard error from fewer than five samples is itself too uncertain to decide anything.
_MIN_DEGREES_OF_FREEDOM = 4
# SciPy requires finite degrees of freedom. With this many, Student's t is the normal distribution.
_MAX_DEGREES_OF_FREEDOM = 1e9
# A standard error below this is floating-point error, and the value is exact.
_MIN_ERROR = 1e-12
# A value below this is floating-point error, which varies between machines. It is shown as zero.
ZERO_TOLERANCE = 1e-9
# Three decimals would give a smaller value at most one significant digit.
_MIN_FIXED_POINT_VALUE = 0.01
# The groups are the fill with its alignment, the sign, the width, and the format of each number.
_FORMAT_SPEC = re.compile(r"(.?[<>^])?([-+ ]?)([1-9]\d*|)(.*)")


@dataclass(frozen=True)
class Estimate:
    """A simulated number, or an array of them, with its standard error.

    Sums and differences treat their operands as independent. An estimate has no truth value, and
    cannot be empty or hold NaN.

    By default it is formatted by `plus_minus`, and with `%` as a percentage. A format such as `.2f`
    applies to the value and to the error, and a width to the two together.

    Attributes
    ----------
    value : float or array
    error : float or array
        The standard error of each value.
    freedom : float
        The degrees of freedom of Student's t.

    Examples
    --------
    >>> from memcap.stats import Estimate
    >>> load = Estimate(2.397, 0.009)
    >>> load.above(2.32), load.within(2.32, 0.04), load.within(2.4, 0.02)
    (True, False, None)
    >>> f"{load:.2f}".split()
    ['2.40', '±', '0.01']
    """

    value: Any
    error: Any
    freedom: float = math.inf

    # Make NumPy defer `array - estimate` to this class.
    __array_ufunc__ = None

    def __post_init__(self) -> None:
        values = validate_array("value", self.value, float)
        errors = validate_array("error", self.error, float)
        if np.broadcast(values, errors).size == 0:
            raise InputError("an Estimate needs at least one value, but value or error is empty")
        if np.isnan(values).any():
            raise InputError(f"the value of an Estimate must not be NaN, but it is {values}")
        if not (errors >= 0).all():
            raise InputError(f"the error of an Estimate must be at least 0, not {errors}")

    def __bool__(self) -> bool:
        raise InputError("an Estimate has no truth value; call its above, below or within method")

    def __getitem__(self, index: Any) -> Estimate:
        return replace(self, value=self.value[index], error=self.error[index])

    def __iter__(self) -> Iterator[Estimate]:
        return (self[k] for k in range(len(self.value)))

    def __mul__(self, factor: Any) -> Estimate:
        return replace(self, value=self.value * factor, error=self.error * np.abs(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Estimate:
        return self * (1 / divisor)

    def inverse(self) -> Estimate:
        """Return the reciprocal. Its error is first-order, so `error` must be relatively small."""
        return replace(self, value=1 / self.value, error=self.error / self.value**2)

    def __add__(self, other: Any) -> Estimate:
        other = _convert_to_estimate(other)
        value = self.value + other.value
        error = np.hypot(self.error, other.error) * np.ones(np.shape(value))
        return Estimate(value, error, freedom=min(self.freedom, other.freedom))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Estimate:
        return self + -1 * _convert_to_estimate(other)

    def __rsub__(self, other: Any) -> Estimate:
        return -1 * self + other

    def __repr__(self) -> str:
        return format(self)

    def __format__(self, format_spec: str) -> str:
        if np.ndim(self.value):
            elements = ", ".join(format(element, format_spec) for element in self)
            return f"[{elements}]"
        _, alignment, sign, width, number_spec, _ = _FORMAT_SPEC.split(format_spec, maxsplit=1)
        value = float(self.value)
        error = float(self.error)
        if number_spec == "":
            text = plus_minus(value, error)
        elif number_spec == "%":
            text = plus_minus(100 * value, 100 * error, "%")
        else:
            text = f"{value:{number_spec}}\u00a0±\u00a0{error:{number_spec}}".replace("-", "−")
        if sign != "-" and not text.startswith("−"):
            text = sign + text
        return format(text, (alignment or ">") + width)

    def above(self, limit: Any) -> Outcome:
        """Test whether every value exceeds `limit`.

        Return True if all do by three standard errors, False if any is as far below, or else None.
        """
        differences = np.asarray(self.value - validate_array("limit", limit, float))
        if differences.size == 0 or np.isnan(differences).any():
            raise InputError(f"limit must not be empty or NaN, but it is {limit}")
        if self.freedom < _MIN_DEGREES_OF_FREEDOM:
            return None
        if np.all(differences > self._compute_critical_deviation(_TAIL_PROBABILITY)):
            return True
        # Bonferroni correction: any one of the values suffices for False.
        if np.any(
            differences <= -self._compute_critical_deviation(_TAIL_PROBABILITY / differences.size)
        ):
            return False
        return None

    def below(self, limit: Any) -> Outcome:
        """Test whether every value is less than `limit`, with the outcomes of `above`."""
        return (-1 * self).above(-limit)

    def within(self, target: Any, tolerance: Any) -> Outcome:
        """Test for equivalence: return True only if a deviation of `tolerance` is ruled out."""
        return all_of(self.above(target - tolerance), self.below(target + tolerance))

    def _compute_critical_deviation(self, tail_probability: float) -> Any:
        """Return the deviation from the true value that is exceeded with `tail_probability`."""
        freedom = min(self.freedom, _MAX_DEGREES_OF_FREEDOM)
        return -stdtrit(freedom, tail_probability) * self.error


def _convert_to_estimate(value: Any) -> Estimate:
    if isinstance(value, Estimate):
        return value
    return Estimate(validate_array("operand", value), error=0)


def validate_boolean_outcomes(name: str, outcomes: list[Any]) -> set[Outcome]:
    """Return the distinct `outcomes`. Raise InputError unless they are one or more bools or None.

    The truthiness of anything else, such as `[False]` or NaN, would pass for True.
    """
    if not outcomes:
        raise InputError(f"{name} needs at least one outcome, but has none")
    for outcome in outcomes:
        if not isinstance(outcome, bool | np.bool_ | None):
            raise InputError(f"{name} must be True, False or None, not {outcome!r}")
    return set(outcomes)


def all_of(*outcomes: Any) -> Outcome:
    """Return False if any outcome is False, or else None if any is None, or else True.

    Give one or more outcomes as separate arguments: `all_of(*outcomes)`.
    """
    distinct_outcomes = validate_boolean_outcomes("outcomes", list(outcomes))
    if False in distinct_outcomes:
        return False
    if None in distinct_outcomes:
        return None
    return True


def only_if(condition: Any, outcome: Any) -> Any:
    """Return `outcome` if `condition` is True, or else None, as for a run too small to decide.

    `outcome` is True, False or None, or a list with one of those for each reading of a claim.
    """
    validate_boolean_outcomes("condition", [condition])
    validate_boolean_outcomes("outcome", outcome if isinstance(outcome, list) else [outcome])
    return outcome if condition else None


def _validate_standard_error_samples(samples: ArrayLike, axis: int) -> tuple[FloatArray, int]:
    """Return `samples` as floats, and their count along `axis`, which must be at least 2."""
    values = validate_array("samples", samples, float)
    sample_count = values.shape[axis]
    if sample_count < 2:
        raise InputError(f"a standard error needs at least 2 samples, not {sample_count}")
    return values, sample_count


def mean_and_error(samples: ArrayLike, axis: int = -1) -> tuple[Any, Any]:
    """Return the mean of independent samples, and its standard error."""
    values, sample_count = _validate_standard_error_samples(samples, axis)
    return values.mean(axis), values.std(axis, ddof=1) / np.sqrt(sample_count)


def mean(samples: ArrayLike, axis: int = -1) -> Estimate:
    """Estimate the mean of independent samples."""
    value, error = mean_and_error(samples, axis)
    return Estimate(value, error, freedom=np.shape(samples)[axis] - 1)


def spread(samples: ArrayLike, axis: int = -1) -> Estimate:
    """Estimate the standard deviation of independent samples. Its error assumes normality."""
    values, sample_count = _validate_standard_error_samples(samples, axis)
    freedom = sample_count - 1
    value = values.std(axis, ddof=1)
    return Estimate(value, value / np.sqrt(2 * freedom), freedom)


def stacked(estimates: Iterable[Estimate]) -> Estimate:
    """Stack `estimates` along a new first axis. The result has their minimum degrees of freedom."""
    elements = list(estimates)
    values = np.array([element.value for element in elements])
    errors = np.array([element.error for element in elements])
    freedom = min((element.freedom for element in elements), default=math.inf)
    return Estimate(values, errors, freedom)


def pooled(estimates: Estimate) -> Estimate:
    """Return the unweighted mean of an array of independent estimates."""
    variances = np.maximum(estimates.error, _MIN_ERROR) ** 2
    error = np.linalg.norm(estimates.error) / variances.size
    # The Welch-Satterthwaite equation: degrees of freedom add fully only if the errors are equal.
    freedom = estimates.freedom * variances.sum() ** 2 / np.sum(variances**2)
    return Estimate(np.mean(estimates.value), error, freedom)


def share(successes: ArrayLike, axis: int = -1) -> Estimate:
    """Estimate the proportion of independent trials that succeed. Each is a boolean, or 0 or 1.

    The error is Agresti and Coull's, so it does not vanish when all or none succeed. With few
    trials it is slightly too small. Averaged over true proportions, the value deviates by three
    standard errors in 1.2% of runs of 10 trials and 0.7% of runs of 50, against 0.3% for a normal.
    """
    trials = validate_array("successes", successes)
    invalid_trials = trials[(trials != 0) & (trials != 1)]
    if invalid_trials.size:
        raise InputError(
            f"successes must hold booleans, or 0 and 1, not {invalid_trials.item(0)!r}"
        )
    if trials.size == 0:
        raise InputError("successes must contain at least one trial, but is empty")
    return estimate_proportion(np.count_nonzero(trials, axis), trials.shape[axis])


def estimate_proportion(count: Any, trials: int) -> Estimate:
    """Return the estimate that `share` gives for `count` successes in `trials`."""
    # The Agresti-Coull error is the Wald error after adding two successes and two failures.
    adjusted = (count + 2) / (trials + 4)
    error = np.sqrt(adjusted * (1 - adjusted) / (trials + 4))
    return Estimate(count / trials, error, freedom=trials - 1)


def share_bounds(count: Any, trials: int, tail: float) -> tuple[Any, Any]:
    """Return the Clopper-Pearson bounds on a proportion, from `count` successes in `trials`.

    Each bound fails with a probability of at most `tail`, even for the small counts at which a
    standard error misleads.
    """
    # The beta quantile is slow, and a million basins have few distinct counts.
    successes, inverse_indices = np.unique(validate_array("count", count), return_inverse=True)
    failures = trials - successes
    low = np.where(successes > 0, betaincinv(successes, failures + 1, tail), 0)
    high = np.where(failures > 0, betaincinv(successes + 1, failures, 1 - tail), 1)
    return low[inverse_indices], high[inverse_indices]


def line_fit(x: ArrayLike, y: Estimate) -> tuple[Estimate, Estimate]:
    """Return the intercept and the slope of a line, by inverse-variance weighted least squares.

    Parameters
    ----------
    x : array of shape (point_count,)
        The abscissae, of which at least two must differ.
    y : Estimate of shape (point_count,)
        The independent ordinates.
    """
    abscissae = validate_array("x", x, float)
    if len(np.unique(abscissae)) < 2:
        raise InputError(f"x must have at least 2 distinct values, not {abscissae.tolist()}")
    inverse_errors = 1 / np.maximum(y.error, _MIN_ERROR)
    design = np.vander(abscissae, 2, increasing=True)
    # The intercept and the slope are linear in the values, with these two rows of weights.
    weights = np.linalg.pinv(design * inverse_errors[:, None]) * inverse_errors
    values = weights @ y.value
    errors = np.sqrt(weights**2 @ y.error**2)
    intercept, slope = Estimate(values, errors, y.freedom)
    return intercept, slope


def plus_minus(value: float, error: float, unit: str = "") -> str:
    """Format `value` ± `error`, rounded to the first digit of `error` (two if it is a 1)."""
    reject_masked_values("value or error", [value, error])
    if _MIN_ERROR * abs(value) < error < math.inf:
        decimals = max(0, -math.floor(math.log10(error / 2)))
        text = f"{value:z,.{decimals}f}{unit}\u00a0±\u00a0{error:,.{decimals}f}{unit}"
    elif ZERO_TOLERANCE < abs(value) < _MIN_FIXED_POINT_VALUE:
        text = f"{value:.2g}{unit}"
    else:
        text = f"{round(value, 3):z,.10g}{unit}"
    return text.replace("-", "−")
