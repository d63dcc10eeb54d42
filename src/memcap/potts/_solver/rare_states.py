"""Two presolve steps for a site with many states, such as a town, most of which are rare.

The rare states account for most of the unknowns, and seldom determine feasibility.
"""

import numpy as np

from memcap.potts._solver.certificates import Separation, compute_row_margins, verify_couplings
from memcap.potts._solver.constraint_generation import (
    get_initial_row_count,
    solve_by_constraint_generation,
)
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.presolve import Reduction, reduce_problem_to_rows

# With fewer states than this at every site, these steps save no time.
_MIN_ALPHABET_SIZE = 64
# Probe the most frequent sixteenth of the states, and then the most frequent quarter. The cost of a
# solve is cubic in the unknowns, so the two probes cost little if they fail.
_ALPHABET_DIVISORS = (16, 4)


def presolve_single_class_states(patterns: PatternSet) -> Reduction:
    """Remove the rows that have a state which occurs with only one label.

    A large enough coupling from that state to its label stores those rows, and affects no other
    row. Bringing that coupling into the gauge (8) requires thresholds.
    """
    sites = np.flatnonzero(patterns.alphabets.sizes >= _MIN_ALPHABET_SIZE)
    if sites.size == 0 or not patterns.has_thresholds:
        return Reduction(patterns)
    states = patterns.inputs[:, sites]
    site_indices = np.arange(len(sites))
    occurs_with_label = np.zeros((len(sites), patterns.q_out, patterns.q), bool)
    occurs_with_label[site_indices, patterns.labels[:, None], states] = True
    is_single_class = occurs_with_label.sum(axis=1) == 1
    is_kept = ~is_single_class[site_indices, states].any(axis=1)
    is_kept[0] = True  # The solver needs at least one row.
    subset, restore_rows = reduce_problem_to_rows(patterns, np.flatnonzero(is_kept))

    def postsolve_removed_rows(result: Separation) -> Separation:
        if result.couplings is None or result.thresholds is None:
            return restore_rows(result)
        # Each single-class state adds enough to its label's field to raise the minimum margin to 1.
        min_margin = compute_row_margins(result.couplings, result.thresholds, patterns).min()
        increments = max(1 - min_margin, 0) * (occurs_with_label & is_single_class[:, None])
        mean_increments = increments.mean(axis=2, keepdims=True)
        couplings = result.couplings.copy()
        couplings[sites] += (increments - mean_increments) / patterns.q
        thresholds = result.thresholds - mean_increments.sum(axis=(0, 2))
        return verify_couplings(couplings, thresholds, patterns)

    return Reduction(subset, postsolve_removed_rows)


def find_witness_among_common_states(patterns: PatternSet) -> Reduction | Separation:
    """Return a witness among rows that have only common states, or else the unchanged problem."""
    alphabets = patterns.alphabets
    max_size = alphabets.sizes.max()
    if max_size < _MIN_ALPHABET_SIZE:
        return Reduction(patterns)
    # The other sites have no state that is too rare for either probe.
    sites = np.flatnonzero(alphabets.sizes > max_size // max(_ALPHABET_DIVISORS))
    max_ranks = alphabets.ranks[sites, patterns.inputs[:, sites]].max(axis=1)
    for divisor in _ALPHABET_DIVISORS:
        common_state_count = max_size // divisor
        rows = np.flatnonzero(max_ranks < common_state_count)
        if rows.size == 0:
            continue
        dimension = np.minimum(alphabets.sizes - 1, common_state_count).sum()
        stride = max(len(rows) // get_initial_row_count(dimension), 1)
        subset, restore_rows = reduce_problem_to_rows(patterns, rows[::stride])
        result = solve_by_constraint_generation(subset)
        if not result.separable:
            return restore_rows(result)
    return Reduction(patterns)
