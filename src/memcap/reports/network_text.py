"""Format a `NetworkAnalysis` as plain-text sentences."""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import TYPE_CHECKING

import numpy as np

from memcap._utils.formatting import counted, format_truncated_list
from memcap._utils.type_aliases import IntArray
from memcap.reports.network_analysis import MAX_COMPARABLE_NEURONS, MIN_SAMPLE_SIZE, NetworkAnalysis
from memcap.stats import mean

if TYPE_CHECKING:
    from memcap.files import NetworkFile

# With fewer visits the normal approximation misleads, so bounds replace the standard error.
_MIN_VISITS_FOR_STANDARD_ERROR = 30
# These fit on a line of the page, and in a short table.
_MAX_NEURONS_SHOWN = 60
_MAX_STATES_SHOWN = 10
_TIE_RULE_DEFINITIONS = (
    "A zero field gives +1 with plus, leaves the neuron as it is with weak, and rules the state "
    "out with strict."
)
# The budget that `tie_counts` has for each other rule.
_TIE_COUNT_BUDGET = "about 2 seconds of work on one core, or 512 MiB"


def network_answers(evidence: NetworkAnalysis) -> list[str]:
    """Describe the count, the effect of the tie rule, the lowest energy and the largest basin."""
    count = len(evidence.states)
    pair_count = evidence.pair_count
    predicate = "is a pair" if pair_count == 1 else "are pairs"
    sentences = [
        f"It has {counted(count, 'fixed point')} in all. Counting a state and its inverse once "
        f"gives {count - pair_count:,} distinct, of which {pair_count:,} {predicate} with both "
        "fixed.",
        _describe_tie_rules(evidence),
    ]
    if evidence.basins:
        lower, upper = _format_percent_bounds(*evidence.basins.largest, digits=3)
        sentences.append(
            f"The lowest energy of a fixed point is {evidence.energies.min():z.12g}. The largest "
            f"basin holds between {lower} and {upper} of the states, with 95% confidence."
        )
    return sentences


def _describe_tie_rules(analysis: NetworkAnalysis) -> str:
    if analysis.does_tie_rule_matter is False:
        return "No fixed point has a zero field, so the three rules for ties agree."
    conclusion = "It is not known whether the rule for ties matters"
    if analysis.does_tie_rule_matter:
        conclusion = "A field can be zero, so the rule for ties matters"

    counts = analysis.counts_by_rule.items()
    *others, listing = [f"{count:,} with {rule}" for rule, count in counts if count is not None]
    if others:
        listing = f"{', '.join(others)} and {listing}"
    text = f"{conclusion}: there are {listing}."
    uncounted_rules = [rule for rule, count in counts if count is None]
    if uncounted_rules:
        text += (
            f" With {' or '.join(uncounted_rules)} they were not counted: the list would exceed "
            f"this comparison's budget of {_TIE_COUNT_BUDGET}."
        )
    return f"{text} {_TIE_RULE_DEFINITIONS} This report uses {analysis.ties}."


def _format_percent_bounds(lower: float, upper: float, digits: int) -> tuple[str, str]:
    """Format two proportions as percentages, rounded outwards so that they remain bounds."""
    # Fifteen digits drop the binary representation error, so that 0.1 stays 10%.
    floor = Context(digits, ROUND_FLOOR).create_decimal(f"{100 * lower:.15g}")
    ceiling = Context(digits, ROUND_CEILING).create_decimal(f"{100 * upper:.15g}")
    return f"{float(floor):g}%", f"{float(ceiling):g}%"


def network_read(network: NetworkFile) -> list[str]:
    """Describe the matrix and the bias, followed by the notes on how they were read."""
    n = len(network.matrix)
    sentences = [
        f"The matrix is {n:,} by {n:,}, with entries from {_format_range(network.matrix)}."
    ]
    if network.names:
        names = format_truncated_list(network.names, _MAX_NEURONS_SHOWN)
        sentences.append(f"Its neurons are, in order: {names}.")
    if network.bias.any():
        sentences.append(f"The bias runs from {_format_range(network.bias)}.")
    return sentences + network.notes


def _format_range(values: np.ndarray) -> str:
    return f"{float(values.min()):zg} to {float(values.max()):zg}"


def about_basins(evidence: NetworkAnalysis) -> str:
    """Describe the random starts, and the basin that they show to be largest."""
    basins = evidence.basins
    if basins is None:
        return "There are none, so there are no basins."
    sentences = [f"We followed {basins.starts:,} random states."]
    visit_count = int(basins.visits.sum())
    if visit_count < basins.starts:
        sentences.append(f"Only {visit_count:,} ended in a listed state.")
    fixed_points = counted(len(basins.visits), "fixed point")
    sentences.append(f"They reached {np.count_nonzero(basins.visits):,} of {fixed_points}.")
    sentences.append(f"The basin picked in this way holds {basins.leader:%}.")
    return " ".join(sentences)


def lowest_states(evidence: NetworkAnalysis) -> list[tuple[str, str, str]]:
    """Return a header, and a row for each of the few fixed points of lowest energy."""
    rows = [("energy", "basin", "state")]
    basins = evidence.basins
    if basins is None:
        return rows
    lower_bounds, upper_bounds = basins.bounds
    for k in evidence.energy_order[:_MAX_STATES_SHOWN]:
        basin = f"{basins.shares[k]:%}"
        if basins.visits[k] < _MIN_VISITS_FOR_STANDARD_ERROR:
            basin = " to ".join(_format_percent_bounds(lower_bounds[k], upper_bounds[k], digits=2))
        state = evidence.states[k]
        signs = "".join(np.where(state[:_MAX_NEURONS_SHOWN] > 0, "+", "−"))
        if len(state) > _MAX_NEURONS_SHOWN:
            signs += " and so on"
        rows.append((f"{evidence.energies[k]:z.6g}", basin, signs))
    return rows


def about_random_matrices(evidence: NetworkAnalysis, counts: dict[str, IntArray]) -> list[str]:
    """Compare the number of fixed points with `counts`, the result of `random_counts`."""
    observed = len(evidence.states)
    return [
        f"Of {len(sample):,} random matrices with {ensemble}, {np.sum(sample < observed):,} have "
        f"fewer fixed points and {np.sum(sample > observed):,} have more. "
        f"The mean is {mean(sample)}."
        for ensemble, sample in counts.items()
    ]


def why_no_comparison(network: NetworkFile) -> str:
    """Explain why the result of `random_counts` is empty."""
    if len(network.matrix) > MAX_COMPARABLE_NEURONS:
        return (
            f"No comparison is made: past {MAX_COMPARABLE_NEURONS} neurons, {MIN_SAMPLE_SIZE} "
            "random matrices cannot be listed within the budget of about a second."
        )
    return (
        "The comparison is made only with no bias, and for Stowe's rule for ties, plus, "
        "in which a zero field gives +1."
    )
