"""The averages in the three cavity equations, for any cost and any class priors."""

from typing import NamedTuple

import numpy as np

from memcap._utils.type_aliases import FloatArray


class StepMoments(NamedTuple):
    """At the load alpha, `mean` is zero, and `second_moment` and `response` are both I / alpha."""

    mean: FloatArray  # <r>, of shape (m,)
    second_moment: FloatArray  # <r r^t>, of shape (m, m)
    response: FloatArray  # -<r u^t>, of shape (m, m)


def compute_proximal_step_moments(u: FloatArray, r: FloatArray, weights: FloatArray) -> StepMoments:
    """Return the weighted averages that the cavity equations constrain.

    Parameters
    ----------
    u : array of shape (m, point_count)
        The quadrature points.
    r : array of shape (m, point_count)
        The proximal step at each point.
    weights : array of shape (point_count,)
        The quadrature weights.
    """
    weighted_steps = r * weights
    return StepMoments(weighted_steps.sum(axis=1), weighted_steps @ r.T, -weighted_steps @ u.T)


def compute_equal_class_load(moments: StepMoments) -> float:
    """Return the load that satisfies the second cavity equation, if the moments are isotropic.

    Here r has a row for each class. The rows sum to zero, which removes one dimension.
    """
    dimension_count = len(moments.second_moment) - 1
    return dimension_count / float(np.trace(moments.second_moment))
