"""The Potts perceptron of Nadal and Rau (1991). Equation numbers are theirs.

States and labels count from 0. Couplings are indexed as `couplings[j, s_out, s]`. The
paper's :math:`N`, :math:`Q` and :math:`Q'` are `n`, `q` and `q_out`. Couplings are *in the gauge*
if they sum to zero over the input states, eq. (8), and over the output states, eq. (9).
"""

from memcap._utils.exceptions import ConvergenceError, TooLargeError
from memcap.potts._solver.certificates import Separation
from memcap.potts._theory.error_curves import teacher_error, training_error
from memcap.potts._theory.exact_formula import exact_capacity
from memcap.potts._theory.published_formula import published_capacity
from memcap.potts._theory.unequal_classes import capacity_with_shares
from memcap.potts.attractor_network import find_storable_prefix_lengths
from memcap.potts.local_fields import fields
from memcap.potts.logistic import Fit, fit
from memcap.potts.patterns import input_rank, noisy_copies, random_patterns
from memcap.potts.perceptron_rule import Learning, learn
from memcap.potts.separability import (
    NotSeparableError,
    Stability,
    longest_separable_prefix,
    max_stability,
    separate,
)
from memcap.potts.witnesses import conflicting_duplicates, small_witness

__all__ = [
    "ConvergenceError",
    "Fit",
    "Learning",
    "NotSeparableError",
    "Separation",
    "Stability",
    "TooLargeError",
    "capacity_with_shares",
    "conflicting_duplicates",
    "exact_capacity",
    "fields",
    "find_storable_prefix_lengths",
    "fit",
    "input_rank",
    "learn",
    "longest_separable_prefix",
    "max_stability",
    "noisy_copies",
    "published_capacity",
    "random_patterns",
    "separate",
    "small_witness",
    "teacher_error",
    "training_error",
]
