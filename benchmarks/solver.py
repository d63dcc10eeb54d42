"""The solver against the fastest of DAQP, PIQP, nnls and HiGHS on each instance, at one thread."""

import resource
import time

import numba
import numpy as np
from solver_peers import (
    build_constraint_matrix,
    solve_with_daqp,
    solve_with_highs,
    solve_with_nnls,
    solve_with_piqp,
)
from threadpoolctl import threadpool_limits
from timing import measure_best_time, print_header, print_row

from memcap.potts import (
    exact_capacity,
    longest_separable_prefix,
    max_stability,
    random_patterns,
    separate,
)

PEERS = {"PIQP": solve_with_piqp, "DAQP": solve_with_daqp, "nnls": solve_with_nnls}
SHAPES = [(200, 2, 3), (500, 2, 3), (1000, 2, 2), (100, 3, 6), (250, 5, 3)]


class Instance:
    """Random patterns, and the length of their longest separable prefix."""

    def __init__(self, n, q, q_out):
        self.unknown_count = n * (q - 1) * (q_out - 1)
        self.sizes = {"q": q, "q_out": q_out}
        p = round(1.3 * exact_capacity(q_out) * n * (q - 1))
        self.inputs, self.labels = random_patterns(p, n, q, q_out, rng=[n, q, q_out])
        self.name = f"{self.unknown_count:,} ({n}, {q}, {q_out})"
        self.prefix_seconds, self.threshold = self.time_on_prefix(longest_separable_prefix, p)

    def time_on_prefix(self, function, p, repeats=3):
        return measure_best_time(
            function, self.inputs[:p], self.labels[:p], **self.sizes, repeats=repeats
        )

    def build_constraints(self, p):
        return build_constraint_matrix(self.inputs[:p], self.labels[:p], **self.sizes)


def find_fastest_peer(rows, maximize_margin, is_consistent):
    """Return the seconds and the name of the fastest peer whose solution `is_consistent`."""
    results = {
        name: measure_best_time(peer, rows, maximize_margin, repeats=1)
        for name, peer in PEERS.items()
    }
    times = [(seconds, name) for name, (seconds, w) in results.items() if is_consistent(w)]
    assert times, "no peer agrees"
    if not maximize_margin:
        # HiGHS is far slower on these dense problems, so it gets only the time that it must beat.
        seconds, result = measure_best_time(solve_with_highs, rows, min(times)[0], repeats=1)
        times += [(seconds, "HiGHS")] if result.status in (0, 2) and is_consistent(result.x) else []
    return min(times)


def print_comparison(task, instance, load_ratio, memcap_seconds, peer):
    print_row(
        task,
        instance.name,
        load_ratio,
        f"{memcap_seconds * 1e3:,.1f}",
        f"{peer[0] * 1e3:,.0f} ({peer[1]})",
        f"{peer[0] / memcap_seconds:.1f}",
    )


def compare_separate(instance, load_ratio):
    p = round(load_ratio * instance.threshold)
    memcap_seconds, result = instance.time_on_prefix(separate, p)
    peer = find_fastest_peer(
        instance.build_constraints(p), False, lambda w: (w is not None) == result.separable
    )
    print_comparison("`separate`", instance, load_ratio, memcap_seconds, peer)
    return peer[1]


def compare_stability(instance, load_ratio):
    p = round(load_ratio * instance.threshold)
    memcap_seconds, result = instance.time_on_prefix(max_stability, p)
    rows = instance.build_constraints(p)

    def is_consistent(w):
        return w is not None and abs((rows @ w).min() / np.linalg.norm(w) / result.kappa - 1) < 1e-6

    peer = find_fastest_peer(rows, True, is_consistent)
    print_comparison("`max_stability`", instance, load_ratio, memcap_seconds, peer)


def compare_prefix(instance, peer):
    low = round(0.9 * instance.threshold)
    high = round(1.1 * instance.threshold)
    total_seconds = 0
    while high > low + 1:
        middle = (low + high) // 2
        seconds, w = measure_best_time(
            PEERS[peer], instance.build_constraints(middle), False, repeats=1
        )
        low, high = (low, middle) if w is None else (middle, high)
        total_seconds += seconds
    assert low == instance.threshold
    print_comparison(
        "`longest_separable_prefix`", instance, "", instance.prefix_seconds, (total_seconds, peer)
    )


def time_largest_instances():
    print_header("D = 5,000, all cores", "seconds", "cores in use", "peak memory, GB")
    for load_ratio in (0.97, 1.03):
        inputs, labels = random_patterns(round(load_ratio * 6000), 2500, 2, 3, rng=0)
        start = time.process_time()
        seconds, result = measure_best_time(separate, inputs, labels, q=2, q_out=3, repeats=1)
        core_count = (time.process_time() - start) / seconds
        peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print_row(
            "separable" if result.separable else "not separable",
            f"{seconds:.1f}",
            f"{core_count:.1f}",
            f"{peak_gigabytes:.2f}",
        )


def main():
    Instance(30, 2, 3)  # Compile before timing.
    time_largest_instances()
    numba.set_num_threads(1)
    print_header("job", "D (N, Q, Q')", "p / threshold", "memcap, ms", "peer, ms", "ratio")
    for shape in SHAPES:
        instance = Instance(*shape)
        fastest_peers = [compare_separate(instance, load_ratio) for load_ratio in (0.98, 1.02)]
        if instance.unknown_count == 1000:
            compare_stability(instance, 0.98)
            compare_prefix(instance, fastest_peers[0])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
