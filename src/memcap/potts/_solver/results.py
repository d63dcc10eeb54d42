"""The two results of solving the inequalities A w > 0."""

from typing import NamedTuple

from memcap._utils.type_aliases import FloatArray


class Feasible(NamedTuple):
    """A solution `w`, of shape (class_count, feature_count), with every margin positive."""

    w: FloatArray


class Infeasible(NamedTuple):
    """A Farkas certificate that there is no solution.

    Attributes
    ----------
    certificate : (class_count, p)
        Non-negative weights y on the constraints, not all zero, with A^T y = 0 up to rounding.
    warm_start : (class_count, feature_count)
        The w at which the descent stopped, from which to solve a related problem.
    """

    certificate: FloatArray
    warm_start: FloatArray
