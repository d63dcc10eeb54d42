"""Timing and Markdown table output for the benchmarks."""

import time
from statistics import geometric_mean

_REPEAT_BUDGET_SECONDS = 2


def measure_best_time(function, *arguments, repeats=5, **keywords):
    """Return the minimum seconds over `repeats` calls, and the result of the last call.

    Repeats stop once they exceed `_REPEAT_BUDGET_SECONDS`, so a slow function runs twice.
    """
    durations = []
    # The first call may include page faults for new memory, so the budget excludes it.
    while len(durations) < repeats and sum(durations[1:]) < _REPEAT_BUDGET_SECONDS:
        result = None  # Free its memory for the next call.
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        durations.append(time.perf_counter() - start)
    return min(durations), result


def print_row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_header(*column_names):
    print()
    print_row(*column_names)
    print_row(*["---"] * len(column_names))


def print_ratio_summary(ratios_by_family):
    """Print the minimum, geometric mean and maximum speed ratio of each family, and of all."""
    print_header("family", "instances", "worst ratio", "geometric mean", "best")
    all_ratios = [ratio for ratios in ratios_by_family.values() for ratio in ratios]
    for family, ratios in (ratios_by_family | {"all": all_ratios}).items():
        summary = min(ratios), geometric_mean(ratios), max(ratios)
        cells = [f"{ratio:,.1f}" if ratio >= 1 else f"{ratio:.2f}" for ratio in summary]
        print_row(family, len(ratios), *cells)
