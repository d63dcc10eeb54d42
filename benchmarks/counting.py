"""`count_memories` against a blocked float32 BLAS product over half the states, at one thread."""

import numba
import numpy as np
from threadpoolctl import threadpool_limits
from timing import measure_best_time, print_header, print_row

from memcap.hopfield import count_memories, random_matrices


def enumerate_half_states(n):
    return (1 - 2 * (np.arange(2 ** (n - 1)) >> np.arange(n)[:, None] & 1)).astype(np.float32)


def count_pairs_with_blas(matrices, block_size):
    """Count by a matrix product, with the cheapest rule and no validation."""
    matrix_count, n, _ = matrices.shape
    states = enumerate_half_states(n)
    pairs = np.empty(matrix_count, np.int64)
    for start in range(0, matrix_count, block_size):
        rows = matrices[start : start + block_size].astype(np.float32).reshape(-1, n)
        fields = (rows @ states).reshape(-1, *states.shape)
        fields *= states
        pairs[start : start + block_size] = (fields.min(axis=1) > 0).sum(axis=1)
    return pairs


def count_pairs_with_signed_blas(matrices, block_size):
    """Count with the states premultiplied by x_i, so that the product gives x_i h_i directly."""
    matrix_count, n, _ = matrices.shape
    states = enumerate_half_states(n)
    signed_states = states[:, None, :] * states
    pairs = np.empty(matrix_count, np.int64)
    for start in range(0, matrix_count, block_size):
        rows = matrices[start : start + block_size].astype(np.float32).transpose(1, 0, 2)
        pairs[start : start + block_size] = ((rows @ signed_states).min(axis=0) > 0).sum(axis=1)
    return pairs


def measure_peer_time(peer, matrices, expected):
    """Return the seconds that `peer` takes at its best block size, and check its counts."""
    block_size = min(
        2 ** np.arange(1, 10), key=lambda size: measure_best_time(peer, matrices[:2048], size)[0]
    )
    seconds, pairs = measure_best_time(peer, matrices, block_size, repeats=3)
    np.testing.assert_array_equal(pairs, expected)
    return seconds


def main():
    numba.set_num_threads(1)
    print_header("n", "weight", "input", "ns a matrix", "vs BLAS", "vs folded BLAS", "ns to draw")
    cases = [(8, 1, None), (10, 1, None), (12, 1, None), (14, 1, None)]
    for n, weight, dtype in [*cases, (10, 1000, None), (10, 5, np.int64)]:
        matrix_count = min(50_000, 2**26 >> n)
        sampling_seconds, matrices = measure_best_time(
            random_matrices, matrix_count, n, weight, rng=n + weight
        )
        matrices = matrices.astype(dtype or matrices.dtype)
        memcap_seconds, pairs = measure_best_time(
            count_memories, matrices, rule="pairs", repeats=15
        )
        ratios = [
            measure_peer_time(peer, matrices, pairs) / memcap_seconds
            for peer in (count_pairs_with_blas, count_pairs_with_signed_blas)
        ]
        memcap_ns, sampling_ns = (
            f"{seconds / matrix_count * 1e9:,.0f}" for seconds in (memcap_seconds, sampling_seconds)
        )
        print_row(n, weight, matrices.dtype, memcap_ns, *(f"{r:.0f}" for r in ratios), sampling_ns)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
