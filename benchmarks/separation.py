"""`separate`, with its certificate, against sparse HiGHS on real tables, at one thread.

HiGHS gets the better of its simplex and interior-point methods, and is stopped once it has taken a
hundred times as long as memcap. Give the path of UCI's `splice.data` as an argument, to add it.
"""

import sys
from collections import defaultdict

import numba
import tables
from solver_peers import build_sparse_constraints, solve_with_highs
from threadpoolctl import threadpool_limits
from timing import measure_best_time, print_header, print_ratio_summary, print_row

from memcap.potts import separate

MAX_RATIO = 100


def main(paths):
    ratios = defaultdict(list)
    print_header("family", "table", "separable", "memcap, ms", "HiGHS, ms", "ratio")
    user_tables = [
        ("real", "splice junctions", *tables.read_splice_junctions(path)) for path in paths
    ]
    for family, name, inputs, labels in [*user_tables, *tables.generate_tables(seed=1)]:
        if len(labels) > 2 * 10**5:  # Too long for HiGHS to read.
            continue
        sizes = {"q": inputs.max() + 1, "q_out": labels.max() + 1, "thresholds": True}
        separate(inputs, labels, **sizes)  # Compile before timing.
        memcap_seconds, separation = measure_best_time(separate, inputs, labels, **sizes)
        rows = build_sparse_constraints(tables.encode_one_hot(inputs), labels)
        peer_seconds = MAX_RATIO * memcap_seconds
        for method in ("highs-ipm", "highs-ds"):
            seconds, result = measure_best_time(
                solve_with_highs, rows, peer_seconds, method, repeats=3 if peer_seconds < 0.2 else 1
            )
            if result.status in (0, 2):  # Solved, or shown to be infeasible.
                assert result.success == separation.separable, name
                peer_seconds = min(peer_seconds, seconds)
        ratios[family].append(peer_seconds / memcap_seconds)
        prefix = "over " * (peer_seconds == MAX_RATIO * memcap_seconds)
        times = f"{1e3 * memcap_seconds:,.1f}", f"{prefix}{1e3 * peer_seconds:,.0f}"
        ratio = f"{prefix}{peer_seconds / memcap_seconds:.1f}"
        print_row(family, name, "yes" if separation.separable else "no", *times, ratio)
    print_ratio_summary(ratios)


if __name__ == "__main__":
    numba.set_num_threads(1)
    with threadpool_limits(1):
        main(sys.argv[1:])
