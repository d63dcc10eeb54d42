"""The analysis, text and tables of the two reports on a user's files.

Nothing here draws or displays. `tests/reports/test_error_rates.py` measures how often each
conclusion is false, on tables whose ground truth is known.
"""

from memcap.reports.network_analysis import NetworkAnalysis, examine_network, random_counts
from memcap.reports.network_text import (
    about_basins,
    about_random_matrices,
    lowest_states,
    network_answers,
    network_read,
    why_no_comparison,
)
from memcap.reports.pattern_analysis import PatternAnalysis, examine
from memcap.reports.pattern_text import (
    answers,
    prediction_details,
    storage_details,
    what_was_read,
)
from memcap.reports.tables import network_tables, pattern_tables

__all__ = [
    "NetworkAnalysis",
    "PatternAnalysis",
    "about_basins",
    "about_random_matrices",
    "answers",
    "examine",
    "examine_network",
    "lowest_states",
    "network_answers",
    "network_read",
    "network_tables",
    "pattern_tables",
    "prediction_details",
    "random_counts",
    "storage_details",
    "what_was_read",
    "why_no_comparison",
]
