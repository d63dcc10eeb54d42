"""Stowe's experiment: draw matrices, count their memories, keep the best."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import IntArray, Seed
from memcap._utils.validation import validate_integer
from memcap.hopfield._engines.meet_in_the_middle import MAX_MITM_SIZE
from memcap.hopfield.counting import (
    RULES,
    count_memories_by_counting_rule,
    get_matrix_count_per_task,
)
from memcap.hopfield.ensemble import random_matrices


@dataclass(frozen=True)
class Sample:
    """The memory counts of a sample of matrices, under one counting rule.

    Attributes
    ----------
    histogram : array
        `histogram[k]` matrices hold k memories.
    best_matrix : array of shape (n, n)
        The first matrix drawn that has the maximum count.
    """

    histogram: IntArray
    best_matrix: NDArray[Any]

    @property
    def best(self) -> int:
        """The largest count."""
        return len(self.histogram) - 1

    @property
    def mean(self) -> float:
        """The mean count."""
        return float(np.average(np.arange(self.best + 1), weights=self.histogram))

    @property
    def standard_error(self) -> float:
        """The standard error of the mean count."""
        sample_size = float(self.histogram.sum())
        if sample_size < 2:
            return np.nan
        deviations = np.arange(self.best + 1) - self.mean
        variance = deviations**2 @ self.histogram / (sample_size - 1)
        return float(np.sqrt(variance / sample_size))


def sample_memories(
    count: int, n: int, weight: int = 1, *, rng: Seed, allow_zero: bool = False
) -> dict[str, Sample]:
    """Draw `count` matrices and count their memories, in constant memory and on every core.

    The arguments are those of `random_matrices`, with n up to 52. The result has one `Sample` for
    each rule of `count_memories`, and does not depend on the number of threads.

    Examples
    --------
    >>> from memcap.hopfield import sample_memories
    >>> sample = sample_memories(1000, 4, rng=0)["pairs"]
    >>> sample.best, int(sample.histogram.sum())
    (3, 1000)
    """
    count = validate_integer("count", count, 1)
    # Any larger matrix of this ensemble is dense, and could not be enumerated.
    n = validate_integer("n", n, 1, MAX_MITM_SIZE)
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()
    chunk_size = get_matrix_count_per_task(n)

    def sample_memory_count_chunk(offset: int) -> dict[str, Sample]:
        # Each chunk has its own random stream, so it does not matter which thread draws it.
        seed = np.random.SeedSequence(entropy, spawn_key=(offset // chunk_size,))
        matrix_count = min(chunk_size, count - offset)
        chunk = random_matrices(matrix_count, n, weight, rng=seed, allow_zero=allow_zero)
        return {
            rule: Sample(np.bincount(counts), chunk[counts.argmax()].copy())
            for rule, counts in count_memories_by_counting_rule(chunk).items()
        }

    chunks = iter(
        parallel_map(sample_memory_count_chunk, range(0, count, chunk_size), "Sampling matrices")
    )
    samples = next(chunks)
    for later in chunks:
        samples = {rule: _merge_samples(samples[rule], later[rule]) for rule in RULES}
    return samples


def _merge_samples(earlier: Sample, later: Sample) -> Sample:
    """Add two histograms, and keep the earlier best matrix unless the later has more."""
    best_sample = later if later.best > earlier.best else earlier
    histogram = np.zeros(best_sample.best + 1, np.int64)
    histogram[: earlier.best + 1] += earlier.histogram
    histogram[: later.best + 1] += later.histogram
    return Sample(histogram, best_sample.best_matrix)
