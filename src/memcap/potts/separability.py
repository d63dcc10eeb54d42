"""Linear separability, maximum stability, and the longest separable prefix of a pattern set."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import check_memory_limit
from memcap.potts._solver.certificates import Separation
from memcap.potts._solver.pipeline import find_max_margin_separation, find_separation
from memcap.potts._solver.prefix_search import find_longest_prefix
from memcap.potts._theory.exact_formula import exact_capacity
from memcap.potts.patterns import PatternSet, validate_pattern_set

_get_capacity = cache(exact_capacity)


def separate(
    inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int, thresholds: bool = False
) -> Separation:
    """Decide whether some couplings give every pattern's label the strictly largest field.

    The result holds a verified certificate: couplings, or a witness of infeasibility. `separable`
    is False only when an exact witness has been proved to exist. The cost depends on the number of
    states that occur at each site, and not on q.

    Parameters
    ----------
    inputs : array of shape (p, n), with values 0..q-1
    labels : array of shape (p,), with values 0..q_out-1
    q : int
        The number of input states.
    q_out : int
        The number of output states.
    thresholds : bool
        Allow each output a threshold, as real data usually need.

    Returns
    -------
    Separation

    Raises
    ------
    ConvergenceError
        If no certificate is found, as when the couplings would span more than about 15 digits,
        or about 8 if there are over 3,000 unknowns.
    TooLargeError
        If the problem needs more than 8 GiB, which is about 20,000 unknowns.
    ValueError
        For invalid input, including an array with masked entries.

    Examples
    --------
    The exclusive-or cannot be stored, and the witness uses all four patterns:

    >>> from memcap.potts import separate
    >>> inputs, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> xor = separate(inputs, labels, q=2, q_out=2, thresholds=True)
    >>> xor.separable, xor.witness.sum(axis=1).tolist()
    (False, [0.25, 0.25, 0.25, 0.25])
    """
    patterns = _validate_problem(inputs, labels, q, q_out, thresholds)
    p, n = patterns.inputs.shape
    if p == 0:
        return Separation(True, np.zeros((n, q_out, q)), np.zeros(q_out))
    with limit_blas_threads():
        return find_separation(patterns)


@dataclass(frozen=True)
class Stability:
    r"""The result of `max_stability`.

    Attributes
    ----------
    kappa : float
        The minimum margin in units of :math:`\sqrt{NQ(Q-1)}`, as in eq. (25):

        .. math::
            \kappa = \min_{\mu,\; s' \ne \text{label}}
            \frac{h^\mu_\text{label} - h^\mu_{s'}}{\sqrt{NQ(Q-1)}},

        where :math:`h^\mu` is `fields(couplings, inputs[mu]) - thresholds`. For :math:`Q = Q' = 2`
        it is :math:`\sqrt{2}` times Gardner's stability.
    couplings : array of shape (n, q_out, q)
        In the gauge (8)-(9), with squares that sum to :math:`N(Q-1)(Q'-1)`.
    thresholds : array of shape (q_out,)
        As in `Separation`.
    """

    kappa: float
    couplings: FloatArray
    thresholds: FloatArray


class NotSeparableError(InputError):
    """No couplings store the patterns. The attribute `witness` proves it, as in `Separation`."""

    witness: FloatArray | None = None


def max_stability(
    inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int, thresholds: bool = False
) -> Stability:
    """Find the couplings that store the patterns with the largest stability kappa.

    The sum of the norms (22) is fixed, and thresholds, if allowed, are free. A dual bound proves
    that kappa is accurate to 9 digits. The arguments and errors are those of `separate`.

    Returns
    -------
    Stability

    Raises
    ------
    NotSeparableError
        If the patterns cannot be stored. It is a subclass of ValueError.

    Examples
    --------
    >>> from memcap.potts import max_stability
    >>> round(max_stability([[0], [1]], [0, 1], q=2, q_out=2).kappa ** 2, 9)
    2.0
    """
    patterns = _validate_problem(inputs, labels, q, q_out, thresholds)
    p, n = patterns.inputs.shape
    q, q_out = patterns.q, patterns.q_out  # As Python's integers, which cannot overflow.
    if p == 0:
        raise InputError("inputs has no patterns, so the stability is unbounded")
    if thresholds and np.all(patterns.labels == patterns.labels[0]):
        raise InputError("labels has one class and thresholds=True, so the stability is unbounded")
    with limit_blas_threads():
        result = find_max_margin_separation(patterns)
    if result.couplings is None or result.thresholds is None:
        error = NotSeparableError("the patterns are not separable, so they have no stability")
        error.witness = result.witness
        raise error

    # The minimum margin is 1. Scale to the norm (22), and express it in the unit of eq. (25).
    squared_norm = n * (q - 1) * (q_out - 1)
    scale = (squared_norm / float(np.sum(result.couplings**2))) ** 0.5
    kappa = scale / (n * q * (q - 1)) ** 0.5
    return Stability(kappa, scale * result.couplings, scale * result.thresholds)


def longest_separable_prefix(
    inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int, thresholds: bool = False
) -> int:
    """Return the largest k for which the first k patterns can be stored.

    Couplings for k patterns and a witness for k + 1 are both verified. The arguments and errors are
    those of `separate`.

    Examples
    --------
    >>> from memcap.potts import longest_separable_prefix
    >>> longest_separable_prefix([[0], [1], [0], [1]], [0, 1, 1, 1], q=2, q_out=2)
    2
    """
    patterns = _validate_problem(inputs, labels, q, q_out, thresholds)
    with limit_blas_threads():
        return find_longest_prefix(patterns, _get_capacity)


def _validate_problem(
    inputs: ArrayLike, labels: ArrayLike, q: int, q_out: int, thresholds: bool
) -> PatternSet:
    """Return the validated patterns, or raise TooLargeError if the result would not fit."""
    patterns = validate_pattern_set(inputs, labels, q, q_out, thresholds)
    p, n = patterns.inputs.shape
    # Verification and postsolve copy the couplings three times and the witness four.
    byte_count = 8 * patterns.q_out * (3 * n * patterns.q + 4 * p)
    check_memory_limit("the couplings and the witness", byte_count)
    return patterns
