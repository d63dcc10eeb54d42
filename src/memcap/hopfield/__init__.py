"""Symmetric networks of ±1 neurons, as in Stowe (2012)."""

from memcap._utils.exceptions import TooLargeError
from memcap.hopfield.basins import Basins, measure_basins
from memcap.hopfield.count_distribution import matrices_holding, memory_law
from memcap.hopfield.counting import RULES, count_memories
from memcap.hopfield.dynamics import settle
from memcap.hopfield.ensemble import random_matrices
from memcap.hopfield.enumeration import fixed_points, tie_counts
from memcap.hopfield.integer_weights import TIES
from memcap.hopfield.patterns import hebb, is_fixed
from memcap.hopfield.sampling import Sample, sample_memories

__all__ = [
    "RULES",
    "TIES",
    "Basins",
    "Sample",
    "TooLargeError",
    "count_memories",
    "fixed_points",
    "hebb",
    "is_fixed",
    "matrices_holding",
    "measure_basins",
    "memory_law",
    "random_matrices",
    "sample_memories",
    "settle",
    "tie_counts",
]
