"""Apply `fit`, `fields` and `separate` to a `PatternSet`."""

import numpy as np

from memcap._utils.exceptions import ConvergenceError, TooLargeError
from memcap._utils.type_aliases import FloatArray
from memcap.potts import Fit, Separation, fields, fit, separate
from memcap.potts.patterns import PatternSet

# Well above the numerical error of `fit`, and too small to change any other decision.
_TIE_BREAK_OFFSET = 1e-5


def fit_patterns(patterns: PatternSet, ridge: float = 1.0) -> Fit:
    """Return the result of `fit` on `patterns`."""
    return fit(patterns.inputs, patterns.labels, q=patterns.q, q_out=patterns.q_out, ridge=ridge)


def try_separate(patterns: PatternSet) -> Separation | None:
    """Return the result of `separate`, or None if the margin is too thin or the set too large."""
    try:
        return separate(
            patterns.inputs, patterns.labels, q=patterns.q, q_out=patterns.q_out, thresholds=True
        )
    except (ConvergenceError, TooLargeError):
        return None


def compute_scores(model: Fit, patterns: PatternSet) -> FloatArray:
    """Return the fields minus the thresholds, with shape (p, q_out)."""
    return fields(model.couplings, patterns.inputs) - model.thresholds


def add_tie_breaking_offsets(model: Fit) -> Fit:
    """Offset the thresholds so that the lowest of any tied classes wins, despite rounding."""
    offsets = _TIE_BREAK_OFFSET * np.arange(len(model.thresholds))
    return Fit(model.couplings, model.thresholds + offsets)


def find_majority_class(patterns: PatternSet) -> int:
    """Return the most frequent label."""
    return int(np.bincount(patterns.labels).argmax())
