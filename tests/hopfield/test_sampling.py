import tracemalloc

import numpy as np

from memcap.hopfield import RULES, sample_memories
from tests.support import naive


def test_sample_memories_keeps_the_same_best_matrix_at_any_thread_count(run_serial_and_parallel):
    serial, parallel = run_serial_and_parallel(sample_memories, 50_001, 7, 2, rng=0)
    for rule in RULES:
        assert serial[rule].histogram.sum() == 50_001
        assert naive.count_memories(serial[rule].best_matrix)[rule] == serial[rule].best
        np.testing.assert_array_equal(serial[rule].histogram, parallel[rule].histogram)
        np.testing.assert_array_equal(serial[rule].best_matrix, parallel[rule].best_matrix)


def test_sample_memories_mean_matches_the_exact_value():
    sample = sample_memories(10**6, 10, rng=0)["pairs"]
    assert abs(sample.mean - 275322712826 / 2**36) < 5 * sample.standard_error < 0.012


def test_sample_memories_peak_memory_is_independent_of_count():
    def measure_peak_bytes(count):
        tracemalloc.start()
        sample_memories(count, 6, rng=0)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    measure_peak_bytes(1)
    assert measure_peak_bytes(2 * 10**7) < 3 * measure_peak_bytes(10**6)
