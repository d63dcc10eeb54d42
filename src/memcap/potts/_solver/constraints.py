"""The inequalities "h_label - h_other > 0" as A w > 0, where the matrix A is never formed.

Each pattern has a vector x of features. The unknowns w have one row for each class, and the field
of class s is w[s] . x. So each class s other than a pattern's label gives one row of A, whose
product with w is the *margin*

    (w[label] - w[s]) . x.

An array with an entry for each constraint has shape (class_count, p). The entry at a pattern's
own label is not a constraint, and is zero.

Adding one vector to every row of w changes nothing. The descent keeps the sum of the rows at zero.
Where a matrix must be factorised we use the *relative* unknowns w[1:] - w[0], which are fewer.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.threads import parallel_for, parallel_map
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray

# About a millisecond, which amortises the use of a thread. It is fixed, so that sums are taken in
# the same order at any number of threads.
_PRODUCTS_PER_TASK = 2**23
# A task has a cost for each unknown too, which this many patterns amortise.
_MIN_PATTERNS_PER_TASK = 64
# From about a tenth of a second, the blocks of A^T A are distributed among threads.
_MIN_PARALLEL_GRAM_PRODUCTS = 2**32
# Single precision holds every integer below this.
_FLOAT32_INTEGER_LIMIT = 2**24


@dataclass(frozen=True)
class Constraints:
    """The matrix A.

    Attributes
    ----------
    design, scales : (p, feature_count), (feature_count,)
        The features of pattern mu are `design[mu] * scales`. The design matrix is usually int8.
    labels : (p,)
    class_count : int
    precision : type
        The dtype of the sums in `matvec` and `rmatvec`.
    """

    design: NDArray[Any]
    scales: FloatArray
    labels: IntArray
    class_count: int
    precision: type[np.floating[Any]] = np.float64

    @property
    def w_shape(self) -> tuple[int, int]:
        """The shape of w."""
        return self.class_count, len(self.scales)

    @property
    def unknown_count(self) -> int:
        """The number of relative unknowns."""
        return (self.class_count - 1) * len(self.scales)

    def take_prefix(self, p: int) -> "Constraints":
        """Return the constraints of the first `p` patterns."""
        return replace(self, design=self.design[:p], labels=self.labels[:p])

    def get_non_label_mask(self) -> BoolArray:
        """Return a (class_count, p) mask of the constraints, which is False at each label."""
        return np.asarray(np.arange(self.class_count)[:, None] != self.labels)

    def matvec(self, w: FloatArray) -> FloatArray:
        """Return the margins A w, of shape (class_count, p)."""
        margins = np.empty((self.class_count, len(self.labels)))
        kernel = partial(_compute_matvec_slice, *self._kernel_arguments)
        parallel_for(lambda task: kernel(*task, w, margins), self._parallel_task_ranges)
        return margins

    def rmatvec(self, weights: FloatArray) -> FloatArray:
        """Return A^T weights, of the shape of w, for `weights` of shape (class_count, p)."""
        kernel = partial(_compute_rmatvec_slice, *self._kernel_arguments)
        parts = parallel_map(lambda task: kernel(*task, weights), self._parallel_task_ranges)
        return reduce(np.add, parts)

    def build_rows(self, flat_indices: IntArray) -> FloatArray:
        """Return the dense rows of A at `flat_indices` of the mask, in relative unknowns."""
        other_classes, patterns = np.divmod(flat_indices, len(self.labels))
        one_hot = np.eye(self.class_count)[:, 1:]
        signs = one_hot[self.labels[patterns]] - one_hot[other_classes]
        features = self.design[patterns] * self.scales
        rows = signs[:, :, None] * features[:, None, :]
        return rows.reshape(len(flat_indices), self.unknown_count)

    def build_gram(self, active: BoolArray, ridge: float) -> FloatArray:
        """Return the lower triangle of A^T A + ridge for the `active` rows, in relative unknowns.

        A constraint between classes a and b touches only the blocks (a, a), (b, b) and (a, b), and
        adds +-x x^T to each. So one product serves all the constraints between two classes.
        """
        class_count, feature_count = self.w_shape
        active_count = np.count_nonzero(active)
        is_large = active_count * feature_count**2 > _MIN_PARALLEL_GRAM_PRODUCTS
        tasks = self._group_by_class_pair(active)
        if is_large and len(tasks) == 1:
            # Split it for a second core. More parts would each need a block of memory.
            a, b, patterns = tasks[0]
            tasks = [(a, b, half) for half in np.array_split(patterns, 2)]

        # Single precision is twice as fast. The most negative entry has the largest magnitude.
        precision: Any = np.float64
        if self.design.dtype.kind == "i":
            max_entry = max(-int(self.design.min()), 1)
            if active_count * max_entry**2 < _FLOAT32_INTEGER_LIMIT:
                precision = np.float32

        def compute_class_pair_gram(
            task: tuple[int, int, IntArray],
        ) -> tuple[int, int, NDArray[Any]]:
            a, b, patterns = task
            design = self.design[patterns].astype(precision)
            return a, b, design.T @ design

        map_tasks: Any = parallel_map if is_large else map
        gram = np.zeros((class_count - 1, feature_count, class_count - 1, feature_count))
        for a, b, block in map_tasks(compute_class_pair_gram, tasks):
            _add_class_pair_to_gram(gram, block, self.scales, a, b)
        # The ridge is on w with rows that sum to zero. This is its form in relative unknowns.
        diagonal = np.arange(feature_count)
        gram[:, diagonal, :, diagonal] += ridge * (np.eye(class_count - 1) - 1 / class_count)
        return gram.reshape(self.unknown_count, self.unknown_count)

    def _group_by_class_pair(self, active: BoolArray) -> list[tuple[int, int, IntArray]]:
        """Return each pair of classes a > b, and the patterns with an active constraint on it."""
        others, patterns = np.nonzero(active)
        labels = self.labels[patterns]
        pairs = np.maximum(others, labels) * self.class_count + np.minimum(others, labels)
        order = np.argsort(pairs, kind="stable")
        distinct_pairs, starts = np.unique(pairs[order], return_index=True)
        groups = np.split(patterns[order], starts)[1:]
        return [
            (pair // self.class_count, pair % self.class_count, group)
            for pair, group in zip(distinct_pairs.tolist(), groups, strict=True)
        ]

    @cached_property
    def _parallel_task_ranges(self) -> list[tuple[int, int]]:
        """The range of patterns of each task."""
        p = len(self.labels)
        size = max(_MIN_PATTERNS_PER_TASK, _PRODUCTS_PER_TASK // self.unknown_count)
        return [(start, min(start + size, p)) for start in range(0, p, size)]

    @cached_property
    def _kernel_arguments(self) -> tuple[NDArray[Any], NDArray[Any], IntArray]:
        """The first arguments of the kernels, which take their precision from the scales."""
        return self.design, self.scales.astype(self.precision), self.labels


def expand_class_differences(relative: FloatArray, class_count: int) -> FloatArray:
    """Return the w that has the flat unknowns `relative`, and zeros for class 0."""
    w = np.zeros((class_count, len(relative) // (class_count - 1)))
    w[1:] = relative.reshape(class_count - 1, -1)
    return w


@jit_kernel(fastmath=True)
def _compute_matvec_slice(
    design: NDArray[Any],
    scales: NDArray[Any],
    labels: IntArray,
    start: int,
    stop: int,
    w: FloatArray,
    margins: FloatArray,
) -> None:
    """Write A w into the columns of `margins` from `start` up to `stop`.

    Parameters
    ----------
    design, scales, labels
        As in `Constraints`.
    w : (class_count, feature_count)
    margins : (class_count, p)
        The output.
    """
    class_count, feature_count = w.shape
    relative = np.empty(w.shape, scales.dtype)
    for s in range(1, class_count):
        for i in range(feature_count):
            relative[s, i] = (w[s, i] - w[0, i]) * scales[i]

    for pattern in range(np.uint64(start), np.uint64(stop)):
        # First the column gets the fields, less that of class 0.
        margins[0, pattern] = 0
        for s in range(1, class_count):
            field = scales.dtype.type(0)
            for i in range(feature_count):
                field += design[pattern, i] * relative[np.uint64(s), i]
            margins[s, pattern] = field
        label_field = margins[labels[pattern], pattern]
        for s in range(class_count):
            margins[s, pattern] = label_field - margins[s, pattern]


@jit_kernel(fastmath=True)
def _compute_rmatvec_slice(
    design: NDArray[Any],
    scales: NDArray[Any],
    labels: IntArray,
    start: int,
    stop: int,
    weights: FloatArray,
) -> FloatArray:
    """Return A^T weights, over the columns of `weights` from `start` up to `stop`.

    Parameters
    ----------
    design, scales, labels
        As in `Constraints`.
    weights : (class_count, p)
        The weight of each constraint.
    """
    class_count = len(weights)
    feature_count = len(scales)
    sums = np.zeros((class_count, feature_count), scales.dtype)
    for pattern in range(np.uint64(start), np.uint64(stop)):
        # Each constraint adds the pattern to its label's row, and subtracts it from the other's.
        label_weight = 0.0
        for s in range(class_count):
            label_weight += weights[s, pattern]
        for s in range(1, class_count):
            is_label = s == labels[pattern]
            weight = scales.dtype.type(label_weight if is_label else -weights[s, pattern])
            if weight != 0:
                for i in range(feature_count):
                    sums[np.uint64(s), i] += weight * design[pattern, i]

    # The rows sum to zero, which gives that of class 0.
    total = np.zeros(sums.shape)
    for s in range(1, class_count):
        for i in range(feature_count):
            total[s, i] = sums[s, i] * scales[i]
            total[0, i] -= total[s, i]
    return total


@jit_kernel
def _add_class_pair_to_gram(
    gram: FloatArray, products: NDArray[Any], scales: FloatArray, a: int, b: int
) -> None:
    """Add the constraints between the classes a > b to the lower triangle of `gram`.

    Parameters
    ----------
    gram : (class_count - 1, feature_count, class_count - 1, feature_count)
        Class s has the block s - 1, and class 0 has none.
    products : (feature_count, feature_count)
        The sum over those constraints of x x^T, where x is the pattern's row of the design matrix.
    scales : (feature_count,)
        As in `Constraints`.
    """
    feature_count = len(scales)
    for i in range(feature_count):
        for j in range(i + 1):
            gram[a - 1, i, a - 1, j] += products[i, j] * scales[i] * scales[j]
        if b > 0:
            for j in range(i + 1):
                gram[b - 1, i, b - 1, j] += products[i, j] * scales[i] * scales[j]
            for j in range(feature_count):
                gram[a - 1, i, b - 1, j] -= products[i, j] * scales[i] * scales[j]
