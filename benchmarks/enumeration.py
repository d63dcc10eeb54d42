"""`fixed_points` against clingo with weight rules, at one thread, with the counts compared.

Give a directory of Biq Mac's `.sparse` files as an argument, to add those.
"""

import itertools
import sys
import time
from collections import defaultdict

import clingo
import networks
import numba
import numpy as np
from timing import measure_best_time, print_header, print_ratio_summary, print_row

from memcap.hopfield import fixed_points, random_matrices

TIMEOUT_SECONDS = 10
# The minimum field of a neuron at +1, and the maximum of one at -1.
FIELD_LIMITS = {"plus": (0, -1), "weak": (0, 0), "strict": (1, -1)}


def count_with_clingo(matrix, bias, ties, *, use_timeout=False):
    """Return clingo's solving time in seconds, and its fixed point count, or None on timeout."""
    min_up_field, max_down_field = FIELD_LIMITS[ties]
    row_norms = np.abs(matrix).sum(axis=1)
    is_flip_symmetric = bias is None and (ties != "plus" or np.all(row_norms % 2))
    bias = 0 * row_norms if bias is None else bias
    control = clingo.Control(["0", "--parallel-mode=1"])
    with control.backend() as program:
        up_atoms = [program.add_atom() for _ in matrix]
        program.add_rule(up_atoms, choice=True)
        if is_flip_symmetric:
            program.add_rule([], [-up_atoms[row_norms.argmax()]])
        for atom, row, row_norm, b in zip(up_atoms, matrix.tolist(), row_norms, bias, strict=True):
            weighted_literals = [
                (x if w > 0 else -x, abs(w)) for x, w in zip(up_atoms, row, strict=True) if w
            ]
            # An atom for "the field is at least this", which one tie rule can use twice.
            at_least_atoms = {
                field: program.add_atom() for field in {min_up_field, max_down_field + 1}
            }
            for field, head in at_least_atoms.items():
                program.add_weight_rule(
                    [head], int(field - b + row_norm + 1) // 2, weighted_literals
                )
            program.add_rule([], [atom, -at_least_atoms[min_up_field]])
            program.add_rule([], [-atom, at_least_atoms[max_down_field + 1]])
    start = time.perf_counter()
    # Asynchronous solving has a small overhead, so a quick run is repeated without the timeout.
    if use_timeout:
        with control.solve(async_=True) as handle:
            if not handle.wait(TIMEOUT_SECONDS):
                return TIMEOUT_SECONDS, None
    else:
        control.solve()
    seconds = time.perf_counter() - start
    model_count = int(control.statistics["summary"]["models"]["enumerated"])
    return seconds, model_count * (1 + is_flip_symmetric)


def compare_with_clingo(instances):
    ratios = defaultdict(list)
    print_header("family", "network", "fixed points", "memcap, ms", "clingo, ms", "ratio")
    for family, name, matrix, bias, ties in instances:
        memcap_seconds, states = measure_best_time(fixed_points, matrix, bias, ties=ties)
        clingo_seconds, count = count_with_clingo(matrix, bias, ties, use_timeout=True)
        if clingo_seconds < 0.5:
            repeat_seconds = [count_with_clingo(matrix, bias, ties)[0] for _ in range(4)]
            clingo_seconds = min(clingo_seconds, *repeat_seconds)
        assert count in (None, len(states)), name
        prefix = "over " * (count is None)
        times = (
            f"{1e3 * memcap_seconds:,.2f}",
            f"{prefix}{1e3 * clingo_seconds:,.2f}",
            f"{prefix}{clingo_seconds / memcap_seconds:,.1f}",
        )
        print_row(family, name, f"{len(states):,}", *times)
        if clingo_seconds > 1e-3:
            ratios[family].append(clingo_seconds / memcap_seconds)
    print_ratio_summary(ratios)


def time_large_dense_networks(max_thread_count):
    print_header("dense random, n", "threads", "±1, s", "Gaussian, s")
    for n, thread_count in [(28, 1), (34, 1), (40, 1), (44, max_thread_count)]:
        numba.set_num_threads(thread_count)
        gaussian = networks.symmetrize(np.random.default_rng(0).normal(size=(n, n)))
        matrices = random_matrices(1, n, rng=0)[0], gaussian
        times = [measure_best_time(fixed_points, matrix, repeats=2)[0] for matrix in matrices]
        print_row(n, thread_count, *(f"{seconds:.3g}" for seconds in times))


def main(directories):
    max_thread_count = numba.get_num_threads()
    fixed_points(random_matrices(1, 24, rng=0)[0])  # Compile before timing.
    numba.set_num_threads(1)
    user_networks = map(networks.read_biq_mac, directories)
    compare_with_clingo(itertools.chain(*user_networks, networks.generate_networks(seed=1)))
    time_large_dense_networks(max_thread_count)


if __name__ == "__main__":
    main(sys.argv[1:])
