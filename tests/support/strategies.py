"""Hypothesis strategies, whose examples are rich in ties and degenerate cases."""

import numpy as np
from hypothesis import strategies as st

from memcap.potts import random_patterns

seeds = st.integers(0, 2**32)


def symmetrize(entries):
    upper = np.triu(entries, 1)
    return upper + upper.swapaxes(-1, -2)


@st.composite
def integer_matrices(draw, max_neuron_count=8, max_matrix_count=4):
    """Weights include the largest that each SIMD integer width can hold, and one more."""
    n, count = draw(st.integers(1, max_neuron_count)), draw(st.integers(1, max_matrix_count))
    limits = [(2**bits - 1) // max(n - 1, 1) for bits in (7, 15, 31, 63)]
    weight = draw(st.sampled_from([1, 2, 5, *limits, *(min(e + 1, 2**63 - 1) for e in limits)]))
    values = draw(
        st.sampled_from(
            [
                [weight],
                [-weight],
                [0],
                [-weight, weight],
                [-weight, 0, 0, weight],
                [-weight, -1, 1, weight - 1],
            ]
        )
    )
    return symmetrize(np.random.default_rng(draw(seeds)).choice(values, (count, n, n)))


@st.composite
def pattern_sets(draw):
    """Small enough that duplicates, conflicts and unused states or classes are common."""
    n, q, q_out = draw(st.integers(1, 6)), draw(st.integers(2, 4)), draw(st.integers(2, 5))
    p = draw(st.integers(1, 3 * n * (q - 1)))
    return (*random_patterns(p, n, q, q_out, rng=draw(seeds)), q, q_out)


@st.composite
def networks(draw, max_neuron_count=9):
    """A matrix, a bias and a tie rule. The bias often cancels a field exactly."""
    matrix = draw(integer_matrices(max_neuron_count, max_matrix_count=1))[0]
    rng, n = np.random.default_rng(draw(seeds)), len(matrix)
    matrix = matrix * symmetrize(rng.random((n, n)) < draw(st.sampled_from([0.25, 0.5, 1])))
    bias = rng.choice([*matrix.flat, *-matrix.ravel(), 1], n) * draw(st.booleans())
    return matrix, bias, draw(st.sampled_from(["plus", "weak", "strict"]))


def build_torus(rows, columns):
    sites = np.arange(rows * columns).reshape(rows, columns)
    adjacency = np.zeros((sites.size, sites.size), int)
    for axis in (0, 1):
        adjacency[sites.ravel(), np.roll(sites, 1, axis).ravel()] = 1
    return adjacency + adjacency.T


@st.composite
def degenerate_sets(draw):
    """Repeated rows and sites, constant sites, and states and classes that never occur."""
    inputs, labels, q, q_out = draw(pattern_sets())
    rng = np.random.default_rng(draw(seeds))
    rows = rng.integers(len(inputs), size=draw(st.integers(1, 2 * len(inputs))))
    inputs = np.hstack([inputs, 0 * inputs[:, :1]])
    sites = rng.integers(inputs.shape[1], size=draw(st.integers(1, 15)))
    unused_count = draw(st.integers(0, 2))
    return inputs[rows][:, sites], labels[rows], q + unused_count, q_out + unused_count


any_sets = pattern_sets() | degenerate_sets()
