"""The proximal step r of a pattern's cavity fields, for each cost."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.special import wrightomega

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.type_aliases import FloatArray, IntArray

_MAX_NEWTON_ITERATIONS = 50
_NEWTON_TOLERANCE = 1e-11  # On the sum of the probabilities.


def compute_softmax_proximal_step(fields: FloatArray, susceptibility: float) -> FloatArray:
    """Return the step that minimises -ln softmax(fields + step)[0] + |step|^2 / (2 susceptibility).

    `fields` and the result have the shape (class_count, point_count). The label is class 0.
    """
    # With P the softmax probabilities, the step is susceptibility * (one-hot label - P). So
    # w = susceptibility * P satisfies w + ln w = shifted_fields - level, which Wright's omega
    # function solves. Newton's method finds the level at which P sums to one.
    label_shift = np.zeros((len(fields), 1))
    label_shift[0] = susceptibility
    shifted_fields = fields + label_shift
    # Start where the largest P is one. The sum is convex in the level, so Newton never overshoots.
    level = shifted_fields.max(axis=0) - susceptibility - np.log(susceptibility)
    for _ in range(_MAX_NEWTON_ITERATIONS):
        scaled_probabilities = wrightomega(shifted_fields - level)
        residual = scaled_probabilities.sum(axis=0) - susceptibility
        if np.all(residual < _NEWTON_TOLERANCE * susceptibility):
            return label_shift - scaled_probabilities
        level += residual / (scaled_probabilities / (1 + scaled_probabilities)).sum(axis=0)
    raise ConvergenceError(
        f"the softmax step did not converge in {_MAX_NEWTON_ITERATIONS} iterations"
    )


def compute_margin_projection_step(fields: FloatArray, margin: float) -> FloatArray:
    """Return the minimum-norm step after which field 0 exceeds every other field by `margin`.

    `fields` and the result have the shape (class_count, point_count).
    """
    rivals = fields[1:] + margin
    sorted_fields = np.vstack([fields[0], -np.sort(-rivals, axis=0)])
    # The step raises field 0 to `level`, and clips the rivals at `level`. See chapter 7.
    running_means = sorted_fields.cumsum(axis=0) / np.arange(1, len(fields) + 1)[:, None]
    level = running_means.max(axis=0)
    return np.vstack([level - fields[0], np.minimum(level - rivals, 0)])


class PiecewiseLinearStep(NamedTuple):
    """A step that is affine in u on each of several polyhedral regions, with m = class_count - 1.

    A pattern of class `labels[k]` with `face_normals[k] @ u + offsets[k] >= 0` takes the step
    `jacobians[k] @ u + intercepts[k]`. Outside every region of its class, the step is zero.
    """

    labels: IntArray  # (region_count,)
    face_normals: FloatArray  # (region_count, m, m)
    offsets: FloatArray  # (region_count, m)
    jacobians: FloatArray  # (region_count, m, m)
    intercepts: FloatArray  # (region_count, m)


def compute_min_norm_step_by_region(
    a: FloatArray, b: FloatArray, metric: FloatArray
) -> PiecewiseLinearStep:
    """Return the minimum-norm step r after which the label's field in a @ (u + r) + b is largest.

    There is a region for each label and each non-empty set of active constraints.

    Parameters
    ----------
    a : array of shape (class_count, m)
        The matrix A of the cavity fields.
    b : array of shape (class_count,)
        The mean of each field.
    metric : array of shape (m, m)
        The inverse susceptibility, which defines the norm: r @ metric @ r is minimised.
    """
    class_count, m = a.shape
    active_sets = list(itertools.product([False, True], repeat=m))[1:]
    labels = np.repeat(np.arange(class_count), len(active_sets))
    is_active = np.tile(active_sets, (class_count, 1))[:, None, :]  # (region_count, 1, rivals)
    rivals = (labels[:, None] + np.arange(1, class_count)) % class_count  # (region_count, rivals)

    # The label's margins are constraints @ u + constraint_offsets, scaled to unit variance.
    constraints = a[labels, None] - a[rivals]
    norms = np.linalg.norm(constraints, axis=2)
    constraints = constraints / norms[..., None]
    constraint_offsets = (b[labels, None] - b[rivals]) / norms

    # An active constraint has an unknown Lagrange multiplier, and an inactive one an unknown slack.
    # These m unknowns are affine in u, and the region is where none is negative (the Kuhn-Tucker
    # conditions). Column k of `unit_steps` is the step for a unit multiplier of constraint k.
    unit_steps = np.linalg.solve(metric, constraints.mT) * is_active
    unknowns_to_margins = np.eye(m) * ~is_active - constraints @ unit_steps
    face_normals = np.linalg.solve(unknowns_to_margins, constraints)
    offsets = np.linalg.solve(unknowns_to_margins, constraint_offsets[..., None])
    return PiecewiseLinearStep(
        labels,
        face_normals,
        offsets[..., 0],
        unit_steps @ face_normals,
        (unit_steps @ offsets)[..., 0],
    )
