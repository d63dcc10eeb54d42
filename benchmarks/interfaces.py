"""Every public function: a first call in a new process, cold and cached, and warm at two sizes."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time

from timing import measure_best_time, print_header, print_row

# Each call is made with k = 1, the usual size, and with k = 10.
CALLS = {
    "potts": {
        "published_capacity(np.arange(2, 100 * k))": "",
        "exact_capacity(np.arange(2, 100 * k))": "",
        "random_patterns(240 * k, 100, 2, 3, rng=0)": "",
        "noisy_copies(x, 0.5, q=2, rng=0)": "240 * k, 100",
        "fields(np.ones((100, 3, 2)), x)": "240 * k, 100",
        "input_rank(x, q=2)": "240 * k, 100 * k",
        "conflicting_duplicates(x, y, q=2, q_out=3)": "240 * k, 100",
        "learn(x, y, q=2, q_out=3, rng=0)": "100 * k, 100 * k",
        "separate(x, y, q=2, q_out=3)": "240 * k, 100 * k",
        "max_stability(x, y, q=2, q_out=3)": "200 * k, 100 * k",
        "longest_separable_prefix(x, y, q=2, q_out=3)": "300 * k, 100 * k",
        "fit(x, y, q=2, q_out=3)": "2400 * k, 100",
        "small_witness(x, y, q=2, q_out=3)": "300 * k, 100",
    },
    "hopfield": {
        "random_matrices(10**5 * k, 10, rng=0)": "",
        "count_memories(T)": "10**5 * k, 10",
        "sample_memories(10**5 * k, 10, rng=0)": "",
        "fixed_points(T[0])": "1, 27 + k",
        "settle(T[0], np.ones((1000 * k, 100)), rng=0)": "1, 100",
        "memory_law(8 if k == 1 else 10)": "",
        "matrices_holding(8 if k == 1 else 10, 35)": "",
    },
    "files": {
        "read_patterns('table.csv', 1)": "np.arange(180_000 * k).reshape(-1, 60) % 7",
        "read_matrix('table.csv')": "1 - np.eye(16 if k == 1 else 50)",
    },
    "sweeps": {"sweep(lambda n, rng: rng.random(n).sum(), [1000], 1000 * k, rng=0)": ""},
}
DATA_SETUP = {
    "potts": "x, y = random_patterns({}, 2, 3, rng=0)",
    "hopfield": "T = random_matrices({}, rng=0)",
    "files": "np.savetxt('table.csv', {}, '%d', ',')",
}


def measure_first_calls(code):
    """Yield the seconds that a new process takes with an empty cache, and then with that cache."""
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            yield time.perf_counter() - start


def main():
    print_header("call", "empty cache, s", "first call, s", "warm, ms", "k = 10, ms")
    for module, calls in CALLS.items():
        for call, sizes in calls.items():
            data = sizes and DATA_SETUP[module].format(sizes)
            setup = f"import numpy as np\nfrom memcap.{module} import *\n{data}"
            warm_times = []
            for k in (1, 10):
                namespace = {"k": k}
                exec(setup, namespace)
                seconds, _ = measure_best_time(eval, call, namespace, repeats=2)
                warm_times.append(f"{1e3 * seconds:,.1f}")
            first_call_seconds = measure_first_calls(f"k = 1\n{setup}\n{call}")
            print_row(
                f"`{call}`", *(f"{seconds:.1f}" for seconds in first_call_seconds), *warm_times
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as working_directory, contextlib.chdir(working_directory):
        main()
