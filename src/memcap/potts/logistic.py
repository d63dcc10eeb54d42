"""Fit couplings by multinomial logistic regression, whether or not the patterns are separable."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import fmin_l_bfgs_b

from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.exceptions import ConvergenceError, InputError
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import check_memory_limit
from memcap.potts._one_hot import OneHotMatrix
from memcap.potts._softmax_loss import SoftmaxLoss
from memcap.potts.patterns import validate_pattern_set

# A class this far below the others has a probability that rounds to zero beside theirs.
_ABSENT_CLASS_THRESHOLD = 40
# In the scaled unknowns, a gradient this small leaves each probability within about 1e-6.
_GRADIENT_TOLERANCE = 3e-6
# The search may end sooner, when rounding hides any further fall in the loss. That leaves a
# gradient of about sqrt(1e-16 loss), so anything above this is a failure.
_MAX_FINAL_GRADIENT = 1e-3
# The slowest case that we know, a tiny ridge near the capacity, takes some thousands.
_MAX_EVALUATIONS = 100_000
# L-BFGS stores ten steps in two vectors each, and SciPy and the loss need as many again.
_WORK_VECTOR_COUNT = 40


@dataclass(frozen=True)
class Fit:
    """The result of `fit`. The probabilities are `softmax(fields(couplings, inputs) - thresholds)`.

    Attributes
    ----------
    couplings : array of shape (n, q_out, q)
        In the gauge (8)-(9). They are zero for a state or a class that never occurs.
    thresholds : array of shape (q_out,)
        Those of the classes that occur sum to zero. Any other is too high to be predicted.
    """

    couplings: FloatArray
    thresholds: FloatArray


def fit(inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int, ridge: float = 1.0) -> Fit:
    r"""Find the couplings under which the probabilistic rule (2) best predicts the labels.

    With :math:`P` the probability that rule (2) gives, at :math:`\beta = 1`, they minimise

    .. math::
        -\sum_\mu \ln P(\text{label of } \mu) + \frac{\text{ridge}}{2} \sum (Q J)^2.

    For three or more classes this is scikit-learn's `LogisticRegression(C=1/ridge)` on one-hot
    inputs, and for two it is that with `C=2/ridge`. The probabilities of the patterns are
    usually within :math:`10^{-6}` of those at the exact minimum, and are tested to :math:`10^{-5}`.
    The result does not depend on the number of threads.

    Parameters
    ----------
    inputs, labels, q, q_out
        As in `separate`.
    ridge : float
        Must be positive, since separable patterns would otherwise have no best couplings.

    Returns
    -------
    Fit

    Raises
    ------
    ConvergenceError
        If the gradient does not vanish, which takes a ridge far below :math:`10^{-8}`.

    Examples
    --------
    Three of four patterns with state 0 have label 0, and the fitted probability is that proportion:

    >>> from memcap.potts import fields, fit
    >>> from scipy.special import softmax
    >>> result = fit([[0], [0], [0], [0], [1]], [0, 0, 0, 1, 1], q=2, q_out=2, ridge=1e-6)
    >>> softmax(fields(result.couplings, [0]) - result.thresholds).round(3).tolist()
    [0.75, 0.25]
    """
    patterns = validate_pattern_set(inputs, labels, q, q_out)
    if not (isinstance(ridge, Real) and 0 < float(ridge) < np.inf):
        raise InputError(f"ridge must be a positive number, not {ridge!r}")
    if not len(patterns):
        raise InputError("inputs has no patterns to fit")
    p, n = patterns.inputs.shape
    alphabets = patterns.alphabets
    values_per_class = n * patterns.q + p + _WORK_VECTOR_COUNT * int(alphabets.sizes.sum())
    check_memory_limit("the fit", 8 * patterns.q_out * values_per_class)

    couplings = np.zeros((n, q_out, q))
    thresholds = np.zeros(q_out)
    is_present = np.bincount(patterns.labels, minlength=q_out) > 0
    present_classes = np.flatnonzero(is_present)
    if len(present_classes) > 1:
        new_indices = np.cumsum(is_present) - 1
        one_hot = OneHotMatrix(patterns.inputs, alphabets)
        with limit_blas_threads():
            loss = SoftmaxLoss(one_hot, new_indices[patterns.labels], float(ridge))
            weights = loss.to_weights(_minimize_loss(loss, float(ridge)))
        couplings[one_hot.sites, present_classes[:, None], one_hot.states] = weights[:, :-1] / q
        thresholds[present_classes] = -weights[:, -1]
    # The fields of the classes that occur sum to zero, so the largest is never negative.
    thresholds[~is_present] = _ABSENT_CLASS_THRESHOLD
    return Fit(couplings, thresholds)


def _minimize_loss(loss: SoftmaxLoss, ridge: float) -> FloatArray:
    """Return the unknowns that minimise `loss`, by L-BFGS."""
    progress = track_progress(itertools.count(), None, "Fitting")

    def evaluate_with_progress(unknowns: FloatArray) -> tuple[float, FloatArray]:
        next(progress)
        return loss(unknowns)

    unknowns, _, info = fmin_l_bfgs_b(
        evaluate_with_progress,
        loss.compute_initial_parameters(),
        # A small ridge leaves the loss flat near its minimum, so the gradient must be smaller.
        pgtol=_GRADIENT_TOLERANCE * min(ridge, 1) ** 0.5,
        factr=1,  # Or end when a step gains less than one rounding of max(loss, 1).
        maxiter=_MAX_EVALUATIONS,
        maxfun=_MAX_EVALUATIONS,
    )
    gradient_norm = np.abs(info["grad"]).max()
    if info["funcalls"] > _MAX_EVALUATIONS or not gradient_norm < _MAX_FINAL_GRADIENT:
        raise ConvergenceError(
            f"the gradient's maximum norm is {gradient_norm:.1g}; try a ridge above {ridge:g}"
        )
    return np.asarray(unknowns)
