"""`fit` against the fastest of scikit-learn's solvers on sparse one-hot inputs, at one thread.

Each solver gets the loosest tolerance at which its probabilities agree with ours to 1e-5. Give
the path of UCI's `splice.data` as an argument, to add that table.
"""

import sys
import warnings
from collections import defaultdict

import numba
import numpy as np
import tables
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import measure_best_time, print_header, print_ratio_summary, print_row

from memcap.potts import fields, fit

# sag and saga were ten or more times slower than these on every table.
SOLVERS = ("newton-cg", "lbfgs", "newton-cholesky")


def find_fastest_peer(design, labels, probabilities):
    """Return the seconds and the name of the fastest solver that reproduces `probabilities`."""
    best = np.inf, "none agrees"
    for solver in SOLVERS:
        if solver == "newton-cholesky" and design.shape[1] * probabilities.shape[1] > 2500:
            continue
        for tolerance in 10.0 ** -np.arange(5, 12):
            inverse_ridge = 2 if probabilities.shape[1] == 2 else 1
            model = LogisticRegression(
                C=inverse_ridge, solver=solver, tol=tolerance, max_iter=10**4
            )
            seconds, _ = measure_best_time(model.fit, design, labels, repeats=1)
            if seconds > 1.5 * best[0]:
                break
            if np.abs(model.predict_proba(design) - probabilities).max() < 1e-5:
                if seconds < 0.3:
                    repeat_seconds, _ = measure_best_time(model.fit, design, labels, repeats=3)
                    seconds = min(seconds, repeat_seconds)
                best = min(best, (seconds, solver))
                break
    return best


def main(paths):
    ratios = defaultdict(list)
    print_header("family", "table", "rows × sites", "memcap, ms", "peer, ms", "ratio")
    user_tables = [
        ("real", "splice junctions", *tables.read_splice_junctions(path)) for path in paths
    ]
    fit([[0], [1]], [0, 1], q=2, q_out=2)  # Compile before timing.
    for family, name, inputs, labels in [*user_tables, *tables.generate_tables(seed=1)]:
        memcap_seconds, result = measure_best_time(
            fit, inputs, labels, q=inputs.max() + 1, q_out=labels.max() + 1
        )
        probabilities = softmax(fields(result.couplings, inputs) - result.thresholds, axis=1)
        seconds, solver = find_fastest_peer(tables.encode_one_hot(inputs), labels, probabilities)
        assert seconds < np.inf, name
        ratios[family].append(seconds / memcap_seconds)
        size = "{:,} × {}".format(*inputs.shape)
        times = f"{1e3 * memcap_seconds:,.1f}", f"{1e3 * seconds:,.0f} ({solver})"
        print_row(family, name, size, *times, f"{seconds / memcap_seconds:.1f}")
    print_ratio_summary(ratios)


if __name__ == "__main__":
    numba.set_num_threads(1)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:])
