"""The steps of `separate` and `max_stability`, in the order in which they run."""

from functools import partial

from memcap.potts._solver.certificates import Separation
from memcap.potts._solver.constraint_generation import solve_by_constraint_generation
from memcap.potts._solver.max_margin import MAX_RELATIVE_GAP, solve_max_margin
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.presolve import (
    PresolveStep,
    merge_absent_classes,
    remove_duplicate_rows,
    solve_with_presolve,
)
from memcap.potts._solver.rare_states import (
    find_witness_among_common_states,
    presolve_single_class_states,
)


def find_separation(patterns: PatternSet) -> Separation:
    """Return couplings that store the patterns, or a witness that none exist."""
    steps: list[PresolveStep] = [
        remove_duplicate_rows,
        merge_absent_classes,
        presolve_single_class_states,
        find_witness_among_common_states,
    ]
    return solve_with_presolve(patterns, steps, solve_by_constraint_generation)


def find_max_margin_separation(patterns: PatternSet) -> Separation:
    """Return the minimum-norm couplings whose margins are all at least 1, or a witness."""
    steps: list[PresolveStep] = [remove_duplicate_rows]
    # Without thresholds, each absent class contributes to the norm, so they cannot be merged.
    if patterns.has_thresholds:
        steps.append(merge_absent_classes)
    # The omitted rows must have the full margin too, well within the documented tolerance.
    min_margin = 1 - MAX_RELATIVE_GAP / 10
    solve = partial(solve_by_constraint_generation, solve=solve_max_margin, min_margin=min_margin)
    return solve_with_presolve(patterns, steps, solve)
