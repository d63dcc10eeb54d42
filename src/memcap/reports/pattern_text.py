"""Format a `PatternAnalysis` as plain-text sentences. The conclusions are drawn there, not here."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from memcap._utils.formatting import counted, format_row_numbers, format_truncated_list
from memcap.potts import exact_capacity
from memcap.reports.groups import MIN_GROUP_COUNT, count_groups, group_by_name
from memcap.reports.pattern_analysis import Inference, PatternAnalysis
from memcap.reports.permutation_test import Dependence, PermutationTest

if TYPE_CHECKING:
    from memcap.files import PatternFile

_AS_OBSERVATIONS = "If equal rows are separate observations"
_AS_COPIES = "If equal rows are copies of one"
_AMBIGUOUS = "That depends on why some rows are equal."

# For each conclusion, the short answer to "Could chance have done it?", and the finding.
_DEPENDENCE_TEXTS = {
    Dependence.STRONG: ("Hardly", "the labels depend on the sites"),
    Dependence.WEAK: ("Possibly", "there is weak evidence that the labels depend on the sites"),
    Dependence.NOT_FOUND: ("Yes", "nothing was found that shuffled labels do not also show"),
    Dependence.AT_MIN_P_VALUE: ("Not in this run", "more shuffles are needed for a smaller p"),
    Dependence.TOO_FEW_SHUFFLES: ("Undecided", "there were too few shuffles to tell"),
    Dependence.TOO_FEW_GROUPS: ("Undecided", "there are too few groups to tell"),
}
# Classes count as balanced if the largest is at most this many times the smallest.
_MAX_BALANCED_RATIO = 1.25


def answers(data: PatternFile, evidence: PatternAnalysis) -> list[str]:
    """Return one paragraph for each of the four questions."""
    assumptions = _describe_independence_assumption(data, evidence)
    return [
        f"Can it be stored? {_describe_separability(evidence)}",
        f"Could chance have done it? {_describe_label_input_dependence(evidence)} {assumptions}",
        f"Does it predict? {_describe_held_out_accuracy(evidence)} {assumptions}",
        f"What did it use? {_describe_important_sites(data, evidence)} {assumptions}",
    ]


def _describe_independence_assumption(data: PatternFile, analysis: PatternAnalysis) -> str:
    """State which rows `analysis` took to be independent. It may have ignored `data.names`."""
    rows = "unequal rows" if analysis.has_equal_rows else "the rows"
    text = f"This assumes that {rows} are independent."
    if analysis.is_grouped_by_name:
        groups = counted(analysis.as_observations.group_count, "group")
        text = f"This assumes that {rows} with different names are independent ({groups})."
    elif count_groups(group_by_name(data.names)) < len(data.names):
        text = f"This assumes that {rows} are independent, even those that share a name."
    if data.columns.get("binned") and (
        analysis.has_equal_rows or analysis.has_inputs_shared_across_groups
    ):
        stage = "after" if analysis.unbinned_conflict_count is None else "before"
        text += f" Rows are compared {stage} binning."
    return text


def _describe_separability(analysis: PatternAnalysis) -> str:
    result = analysis.separability
    row_count = analysis.row_count
    if result.separable:
        return (
            f"Yes. The set is separable: some couplings give all {row_count:,} rows their own "
            "labels."
        )
    status = "No. The set is not separable."
    if result.separable is None:
        status = "The solver could not decide: the margin is too thin, or the table too large."
    error_count = len(result.misclassified)
    return (
        f"{status} The best couplings found miss {error_count:,} of {row_count:,} rows, "
        f"and store the other {row_count - error_count:,}."
    )


def _describe_label_input_dependence(analysis: PatternAnalysis) -> str:
    test = analysis.chance
    copies_test = analysis.distinct_chance
    answer, finding = _DEPENDENCE_TEXTS[test.conclusion]
    if test.conclusion != copies_test.conclusion:
        _, copies_finding = _DEPENDENCE_TEXTS[copies_test.conclusion]
        sample = counted(analysis.distinct_row_count, "row")
        if copies_test.group_count:
            sample = counted(copies_test.group_count, "group")
        return (
            f"{_AMBIGUOUS} {_AS_OBSERVATIONS}, {finding}. {_describe_p_value(test)} "
            f"{_AS_COPIES}, which leaves {sample}, {copies_finding}. "
            f"{_describe_p_value(copies_test)}"
        )
    text = f"{answer}: {finding}. {_describe_p_value(test)}"
    if analysis.has_equal_rows and copies_test.p_value:
        text += f" With equal rows as copies, p = {copies_test.p_value:.2g}."
    return text


def _describe_p_value(test: PermutationTest) -> str:
    if test.p_value is None:
        return f"The test takes at least {MIN_GROUP_COUNT} groups."
    outcome = "fitted as well as"
    if test.group_count:
        outcome = "between groups showed as strong a dependence as"
    return (
        f"{test.extreme_count:,} of {counted(test.shuffle_count, 'shuffle')} {outcome} your "
        f"labels (p = {test.p_value:.2g})."
    )


def _describe_held_out_accuracy(analysis: PatternAnalysis) -> str:
    observations = analysis.as_observations
    copies = analysis.as_copies
    unit = "group" if analysis.is_grouped_by_name else "row"
    if observations.validation is None:
        return f"With {counted(observations.group_count, unit)}, too few can be held out to tell."
    accuracy, baseline, _ = observations.validation
    on_rows = f"On held-out rows it is right {accuracy:%} of the time."
    on_baseline = f"The majority-class baseline is {baseline:.1%}."
    answer = "Yes." if observations.predicts else "Not clearly better than the baseline."
    if not analysis.has_inputs_shared_across_groups:
        return f"{answer} {on_rows} {on_baseline}"

    if copies.validation is None:
        on_unseen = (
            f"Joining rows with the same input leaves {counted(copies.group_count, 'group')}, "
            "too few to try it on unseen inputs."
        )
    else:
        on_unseen = (
            f"On inputs unseen in training it is right {copies.validation.accuracy:%} of the time."
        )
    if not analysis.is_prediction_sensitive_to_duplicates:
        return f"{answer} {on_rows} {on_unseen} {on_baseline}"
    return (
        f"{_AMBIGUOUS} {_AS_OBSERVATIONS}, {_format_baseline_comparison(observations)}. {on_rows} "
        f"{_AS_COPIES}, {_format_baseline_comparison(copies)}. {on_unseen} {on_baseline}"
    )


def _format_baseline_comparison(inference: Inference) -> str:
    if inference.validation is None:
        return "that cannot be determined"
    if inference.predicts:
        return "it predicts"
    return "it is not clearly better than the baseline"


def _describe_important_sites(data: PatternFile, analysis: PatternAnalysis) -> str:
    if analysis.as_observations.validation is None:
        return f"There are too few {'groups' if analysis.is_grouped_by_name else 'rows'} to tell."
    noun = "position" if "sequence" in data.columns else "site"
    confirmed = analysis.as_copies.important_sites
    candidates = analysis.as_observations.important_sites
    used = [data.sites[site] for site in confirmed]
    ambiguous = [data.sites[site] for site in candidates if site not in confirmed]

    if used:
        pronoun = "it" if len(used) == 1 else "any one of them"
        text = (
            f"{counted(len(used), noun)} of {len(data.sites):,}: {format_truncated_list(used)}. "
            f"Held-out rows are clearly predicted worse without {pronoun}."
        )
    elif ambiguous:
        text = _AMBIGUOUS
    else:
        text = f"Nothing that can be singled out: no one {noun} is clearly needed."
    if ambiguous:
        verb = "also needs" if used else "needs"
        text += (
            f" {_AS_OBSERVATIONS}, it {verb} {counted(len(ambiguous), noun)}: "
            f"{format_truncated_list(ambiguous)}. {_AS_COPIES}, that is not shown."
        )
    return text


def prediction_details(evidence: PatternAnalysis) -> list[str]:
    """Describe the gain over the majority-class baseline, on which the answer rests."""
    on_rows = evidence.as_observations.validation
    on_unseen = evidence.as_copies.validation
    if on_rows is None:
        return [f"It takes at least {MIN_GROUP_COUNT} independent rows or groups."]
    sentences = [f"On held-out rows, the accuracy less the baseline is {on_rows.gain:%}."]
    if on_unseen is None:
        sentences.append(f"To hold out whole inputs takes at least {MIN_GROUP_COUNT} groups.")
    elif evidence.has_inputs_shared_across_groups:
        sentences.append(f"On unseen inputs it is {on_unseen.gain:%}.")
    return sentences


def storage_details(evidence: PatternAnalysis) -> list[str]:
    """Describe the load, any obstruction to separability, and the separability of shuffles."""
    result = evidence.separability
    sentences = [_describe_load(evidence)]
    if result.conflicts:
        sentences.append(_describe_conflicts(evidence))
    elif result.witness:
        sentences.append(
            f"No two rows conflict, but a witness of {len(result.witness):,} rows cannot be stored "
            "together. That proves the verdict. It does not show that those rows are at fault, "
            "since others may make a witness too."
        )
    if evidence.are_shuffles_separable:
        sentences.append(_describe_separable_shuffles(evidence))
    return sentences


def _describe_load(analysis: PatternAnalysis) -> str:
    if analysis.rank == 0:
        return "Every row has the same input."
    directions = counted(analysis.rank, "independent direction")
    load = f"{analysis.row_count / analysis.rank:,.2f}"
    if not analysis.is_rank_exact:
        directions = f"at most {directions}"
        load = f"at least {load}"
    text = f"The inputs vary in {directions}, so the load is {load} rows for each."
    sizes = analysis.class_sizes
    if sizes.max() <= _MAX_BALANCED_RATIO * sizes.min():
        capacity = exact_capacity(len(sizes))
        text += f" Large random tables with equal classes fit up to {capacity:.2f}."
    return text


def _describe_conflicts(analysis: PatternAnalysis) -> str:
    result = analysis.separability
    conflict_count = result.conflicting_row_count
    text = (
        f"{conflict_count:,} of {analysis.row_count:,} rows are in conflict: they form "
        f"{counted(len(result.conflicts), 'group')} with the same input but different labels."
    )
    unbinned_count = analysis.unbinned_conflict_count
    if unbinned_count == 0:
        text += " The binning causes these conflicts: the sites before binning have none."
    elif unbinned_count is not None and unbinned_count < conflict_count:
        text += f" The binning causes some: before it, {unbinned_count:,} rows were in conflict."

    remainder_count = analysis.row_count - conflict_count
    if remainder_count == 0:
        return f"{text} Without them, no row is left."
    outcomes = {True: "can be stored", False: "still cannot be stored", None: "are undecided"}
    outcome = outcomes[result.is_remainder_separable]
    text += f" Without them, the other {counted(remainder_count, 'row')} {outcome}."
    if result.are_all_errors_due_to_conflicts:
        text += (
            " The conflicts are the only obstacle: they force every miss, so no couplings can miss "
            "fewer rows."
        )
    return text


def _describe_separable_shuffles(analysis: PatternAnalysis) -> str:
    outcomes = analysis.are_shuffles_separable
    scope = "between names" if analysis.is_grouped_by_name else "over all the rows"
    text = (
        f"With the labels shuffled {scope}, {sum(outcomes):,} of "
        f"{counted(len(outcomes), 'set')} can be stored."
    )
    if analysis.is_separability_trivial:
        text += " So storing a table like this is easy, and proves nothing by itself."
    return text


def what_was_read(data: PatternFile, distinct: int) -> list[str]:
    """Describe the rows and columns that were used and omitted, given the `distinct` inputs."""
    row_count, n = data.inputs.shape
    columns = data.columns
    sites = format_truncated_list(data.sites)
    if "sequence" in columns:
        sites = f"the letters of {columns['sequence'][0]}"
    sizes = np.bincount(data.labels)
    classes = [f"{name} ({size:,})" for name, size in zip(data.classes, sizes, strict=True)]
    stage = " after binning" if columns.get("binned") else ""
    sentences = [
        f"The cells come from {data.origin}.",
        f"There are {row_count:,} rows, with {counted(distinct, 'distinct input')}{stage}.",
        f"The column of labels is {columns['label'][0]}.",
        f"It has {len(classes):,} classes: {format_truncated_list(classes)}.",
        f"The input is {counted(n, 'site')}: {sites}.",
    ]
    column_lists = {
        "Binned columns:": columns.get("binned"),
        "The rows are named by the column:": columns.get("name"),
        "Columns not used:": columns["unused"] + columns.get("row name", []),
    }
    for prefix, names in column_lists.items():
        if names:
            sentences.append(f"{prefix} {format_truncated_list(names)}.")
    if data.skipped:
        rows = format_row_numbers(data.skipped)
        sentences.append(f"Left out as a title, as a comment or by skip_rows: {rows}.")
    if data.unlabelled:
        sentences.append(f"Left out for want of a label: {format_row_numbers(data.unlabelled)}.")
    empty_count = _count_empty_cells(data)
    if empty_count:
        sentences.append(
            f"The sites have {counted(empty_count, 'empty cell')}. Empty is a state of its own."
        )
    return sentences


def _count_empty_cells(data: PatternFile) -> int:
    count = 0
    for column, states in zip(data.inputs.T, data.states, strict=True):
        if "" in states:
            count += int(np.count_nonzero(column == states.index("")))
    return count
