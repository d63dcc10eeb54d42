"""Convert patterns to the solver's constraints, and its unknowns back to couplings."""

import numpy as np

from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import check_memory_limit
from memcap.potts._solver.alphabets import build_helmert_coding
from memcap.potts._solver.constraints import Constraints
from memcap.potts._solver.hessian import estimate_hessian_bytes
from memcap.potts._solver.pattern_set import PatternSet


class FeatureMap:
    """Orthonormal coordinates for those couplings in the gauge (8) that affect the patterns.

    They are the contrasts among the states that occur at each site, and then one constant. That is
    the threshold if there is one. If not, states that never occur can supply it: a site may raise
    all the states that do occur, and keep its sum zero by lowering the others.
    """

    def __init__(self, patterns: PatternSet) -> None:
        self._patterns = patterns
        self._alphabets = patterns.alphabets
        sizes = self._alphabets.sizes
        # In the gauge, a state's one-hot vector has the squared norm 1 - 1/q. The contrasts hold
        # 1 - 1/size of that. The rest is the same for every pattern, and this is its sum.
        self._absent_squared_norm = float(np.sum(1 / sizes - 1 / patterns.q))
        if patterns.has_thresholds:
            # Any norm would do. That of a typical contrast keeps the problem well scaled. A site
            # with one state has no contrast, and counts as a binary one.
            self._constant_squared_norm = float(np.mean(1 / np.maximum(sizes, 2)))
        else:
            self._constant_squared_norm = self._absent_squared_norm

    def build_constraints(self) -> Constraints:
        """Return the constraints of all the patterns, each of unit norm."""
        patterns = self._patterns
        _check_solver_memory(len(patterns), self._alphabets.dimension + 1, patterns.q_out)
        has_constant = self._constant_squared_norm > 0
        design = self._alphabets.build_design_matrix(
            patterns.inputs, build_helmert_coding, add_constant=has_constant
        )

        squared_scales = []
        for size, sites in self._alphabets.group_sites_by_size():
            k = np.arange(1, size)
            squared_scales.append(np.tile(1 / (k * (k + 1)), len(sites)))
        if has_constant:
            squared_scales.append(np.array([self._constant_squared_norm]))
        # Every pattern's features have this squared norm, and a constraint holds them twice.
        pattern_squared_norm = np.sum(1 - 1 / self._alphabets.sizes) + self._constant_squared_norm
        scales = np.sqrt(np.concatenate(squared_scales) / (2 * pattern_squared_norm))
        return Constraints(design, scales, patterns.labels, patterns.q_out)

    def to_couplings(self, w: FloatArray, scales: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the couplings and thresholds of `w`, for constraints with the given `scales`."""
        q, q_out = self._patterns.q, self._patterns.q_out
        alphabets = self._alphabets
        design_weights = (w - w.mean(axis=0)) * scales

        # What state s of site j adds to each field. By eq. (19) it is q times the coupling.
        contributions = np.zeros((len(alphabets.sizes), q, q_out))
        start = 0
        for size, sites in alphabets.group_sites_by_size():
            stop = start + len(sites) * (size - 1)
            by_contrast = design_weights[:, start:stop].T.reshape(len(sites), size - 1, q_out)
            by_rank = build_helmert_coding(size) @ by_contrast
            contributions[sites[:, None], alphabets.states[sites, :size]] = by_rank
            start = stop
        constant_fields = design_weights[:, start:].sum(axis=1)  # Zero if there is no such column.

        thresholds = np.zeros(q_out)
        if self._patterns.has_thresholds:
            thresholds = -constant_fields
        elif self._absent_squared_norm:
            contributions += (
                self._compute_couplings_for_constant_field()[:, :, None] * constant_fields
            )
        return contributions.swapaxes(1, 2) / q, thresholds

    def _compute_couplings_for_constant_field(self) -> FloatArray:
        """Return the minimum-norm (n, q) contributions in the gauge that make every field 1."""
        counts = self._alphabets.counts
        q = self._patterns.q
        contributions = np.full((len(counts), q), -1 / q)
        contributions[:, : counts.shape[1]] += (counts > 0) / self._alphabets.sizes[:, None]
        return contributions / self._absent_squared_norm


def _check_solver_memory(p: int, feature_count: int, class_count: int) -> None:
    """Raise TooLargeError if a solve of this size would exceed the memory limit."""
    hessian_bytes = estimate_hessian_bytes(min(p, feature_count) * (class_count - 1))
    # The int8 design matrix, with its copies. If it is wide, also its basis in doubles.
    design_bytes = (26 if p < feature_count else 6) * p * feature_count
    # Ten vectors of doubles for the descent.
    vector_bytes = 80 * class_count * (p + feature_count)
    unknown_count = feature_count * (class_count - 1)
    description = f"{p:,} patterns with {unknown_count:,} unknowns"
    check_memory_limit(description, hessian_bytes + design_bytes + vector_bytes)
