"""Prove that an exact Farkas certificate lies near one found in floating point.

Let A hold the constraints that have weight, as rows of small integers, and let r = A^T weights. A
correction of norm |r| / sigma cancels r, where sigma is the smallest non-zero singular value of A.
If every weight is larger than that, an exact certificate exists. So we need r exactly and a
lower bound on sigma, which comes in one of two ways:

- If Cholesky's method completes on A^T A less a shift that exceeds its rounding errors, those
  columns are independent by that margin (Rump's test). Any others must be exact sums of
  multiples of them.
- The squares of the singular values multiply to an integer, so none can be arbitrarily small.
  That bound always holds, but it is thousands of bits below the truth.

Then r is driven below the bound by iterative refinement in integers, as in Wan's method. Doubles
hold those integers exactly. Rounding in the solves can only make the proof fail.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from memcap._utils.duplicates import is_first_occurrence
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap._utils.validation import MAX_MEMORY_BYTES
from memcap.potts._solver.alphabets import build_dummy_coding, build_effect_coding
from memcap.potts._solver.cholesky import factorize_skipping_dependent, solve_lower
from memcap.potts._solver.constraints import Constraints, expand_class_differences
from memcap.potts._solver.hessian import Hessian, estimate_hessian_bytes
from memcap.potts._solver.pattern_set import PatternSet

# The largest relative error of one operation, and the bits of an integer that a double holds with
# one to spare.
_UNIT_ROUNDOFF = 2.0**-53
_EXACT_BITS = 52
# Weights below these fractions of the largest are treated as noise, one level after another. The
# noise is rounding times the size of the couplings that the other constraints needed.
NOISE_LEVELS = (1e-10, 1e-6, 1e-3)
# Columns that repeat or sum to others depend on them with small denominators, which divide this.
_DENOMINATOR = 60

# Applies an approximate inverse of A^T A to a vector of the shape of w.
_ApproximateSolve = Callable[[FloatArray], FloatArray]


def prove_certificate(patterns: PatternSet, weights: FloatArray) -> FloatArray | None:
    """Return weights within rounding of an exact certificate, or None if the proof fails.

    `weights` is a candidate for the first p patterns. It and the result have shape (q_out, p).
    """
    previous_count = None
    for level in NOISE_LEVELS:
        is_kept = weights > level * weights.max()
        constraint_count = np.count_nonzero(is_kept)
        if constraint_count == previous_count:
            continue  # The previous level kept the same constraints.
        previous_count = constraint_count

        # Only the patterns and the classes that these constraints involve take part.
        rows = np.flatnonzero(is_kept.any(axis=0))
        is_class_used = is_kept.any(axis=1)
        is_class_used[patterns.labels[rows]] = True
        support = np.ix_(is_class_used, rows)
        constraints = _build_integer_constraints(patterns.take(rows), is_class_used)
        refined = _prove_certificate_on_support(constraints, (weights * is_kept)[support])
        if refined is not None:
            certificate = np.zeros(weights.shape)
            certificate[support] = refined
            return certificate
    return None


def _build_integer_constraints(patterns: PatternSet, is_class_used: BoolArray) -> Constraints:
    """Return the constraints in coordinates in which every entry of A is -1, 0 or 1."""
    alphabets = patterns.alphabets
    # As in `FeatureMap`, a state that never occurs acts as a threshold.
    has_constant = patterns.has_thresholds or bool((alphabets.sizes < patterns.q).any())
    coding = build_dummy_coding if has_constant else build_effect_coding
    design = alphabets.build_design_matrix(patterns.inputs, coding, add_constant=has_constant)

    # Duplicate sites are redundant, and are the most common cause of dependence.
    signs = np.vstack([design > 0, design < 0])
    is_new_column = is_first_occurrence(np.packbits(signs.T, axis=1))
    if not is_new_column.all():
        design = design.compress(is_new_column, axis=1)

    new_indices = np.cumsum(is_class_used) - 1
    class_count = int(is_class_used.sum())
    return Constraints(design, np.ones(design.shape[1]), new_indices[patterns.labels], class_count)


def _prove_certificate_on_support(
    constraints: Constraints, weights: FloatArray
) -> FloatArray | None:
    """Return the refined `weights`, trying the two bounds on sigma in turn, or None."""
    active = weights > 0
    constraint_count = int(active.sum())
    unknown_count = constraints.unknown_count
    # The first bound must check each dependent column. If most are, the second is the cheaper.
    has_enough_rows = unknown_count <= 3 * constraint_count
    if has_enough_rows and estimate_hessian_bytes(unknown_count) < MAX_MEMORY_BYTES:
        sigma, solve = _bound_min_singular_value(constraints, active)
        if sigma > 0:
            refined = _refine_certificate(constraints, weights, solve, np.log2(sigma))
            if refined is not None:
                return refined

    # The sum of the squared singular values is that of the entries of A. It is at most this, since
    # a constraint holds its pattern's row of the design matrix at most twice.
    nonzero_counts = np.count_nonzero(constraints.design, axis=1)
    squared_norm = 2.0 * float(nonzero_counts @ active.sum(axis=0))
    # By the inequality of the means, k others multiply to at most (squared_norm / k)^k. That grows
    # with k as far as squared_norm / e. With sigma^2, their product is at least 1.
    other_count = max(min(constraint_count - 1, unknown_count - 1, squared_norm / np.e), 1)
    log2_sigma = -other_count / 2 * np.log2(squared_norm / other_count)
    # A few roundings of the trace keep the Hessian's factor from failing.
    min_ridge = 4 * _UNIT_ROUNDOFF * squared_norm
    solve = partial(Hessian(constraints).solve, active, ridge=min_ridge)
    try:
        return _refine_certificate(constraints, weights, solve, log2_sigma)
    except np.linalg.LinAlgError:
        return None


def _bound_min_singular_value(
    constraints: Constraints, active: BoolArray
) -> tuple[float, _ApproximateSolve]:
    """Return a lower bound on sigma by Rump's test, or 0, and an approximate inverse of A^T A."""
    matrix = constraints.build_gram(active, ridge=0)
    # A computed factor is exact for a matrix within (unknowns + 1) roundings of the trace (Demmel).
    # Three more cover the shift and this sum.
    error = (len(matrix) + 4) * _UNIT_ROUNDOFF * matrix.trace()
    # If the factorisation completes despite this shift, no eigenvalue was below 0.5 error.
    # The bound uses a little less.
    matrix[np.diag_indices_from(matrix)] -= 1.5 * error
    sigma = (0.4 * error) ** 0.5
    dependent = factorize_skipping_dependent(matrix)
    lower = matrix

    def solve_normal_equations(vector: FloatArray) -> FloatArray:
        relative = solve_lower(lower, solve_lower(lower, vector[1:].ravel()), transpose=True)
        return expand_class_differences(relative, constraints.class_count)

    if dependent.size and not _are_exactly_dependent(constraints, active, lower, dependent):
        return 0, solve_normal_equations
    return sigma, solve_normal_equations


def _are_exactly_dependent(
    constraints: Constraints, active: BoolArray, lower: FloatArray, dependent: IntArray
) -> bool:
    """Return True if each skipped column of A is an exact combination of the other columns.

    Parameters
    ----------
    active : (class_count, p)
        The mask of the rows of A.
    lower, dependent : (unknown_count, unknown_count), (k,)
        The factor from `factorize_skipping_dependent`, and the columns that it skipped.
    """
    # Such a column's row of the factor is L^T times its coefficients on the earlier columns.
    is_earlier = np.arange(len(lower)) < dependent[:, None]
    rows = lower[dependent] * is_earlier
    rows[:, dependent] = 0
    multiples = solve_lower(lower, _DENOMINATOR * rows, transpose=True)
    null_vectors = np.rint(multiples)
    if not np.abs(multiples - null_vectors).max() < 0.4:
        return False  # They are far from integers, so the exact test is unnecessary.
    null_vectors[:, dependent] = -_DENOMINATOR * np.eye(len(dependent))
    return _are_null_vectors(constraints, active, null_vectors)


def _are_null_vectors(constraints: Constraints, active: BoolArray, vectors: FloatArray) -> bool:
    """Return True if A v is exactly zero for each row v of integer relative unknowns."""
    if not np.abs(vectors).sum(axis=1).max() < 2**_EXACT_BITS:
        return False
    design = np.ascontiguousarray(constraints.design.T, float)
    fields = np.zeros((constraints.class_count, len(vectors), len(constraints.labels)))
    for s, class_weights in enumerate(np.hsplit(vectors, constraints.class_count - 1), start=1):
        fields[s] = csr_array(class_weights) @ design
    other_classes, patterns = np.nonzero(active)
    labels = constraints.labels[patterns]
    return bool((fields[other_classes, :, patterns] == fields[labels, :, patterns]).all())


def _refine_certificate(
    constraints: Constraints,
    initial_weights: FloatArray,
    solve: _ApproximateSolve,
    log2_sigma: float,
) -> FloatArray | None:
    """Correct the weights until the remaining error is below the smallest, or return None.

    Each step finds the next bits of the correction, scales them up to integers, and takes their
    effect off the residual exactly. So the true residual is `residual` / 2^`shift`.
    """
    active = initial_weights > 0
    # No sum of weights of this many bits can be rounded, even if each counts twice.
    bits = _EXACT_BITS - 1 - int(np.count_nonzero(active)).bit_length()
    weights = np.rint(initial_weights * (2.0**bits / initial_weights.max()))
    residual = constraints.rmatvec(weights)
    shift = 0
    # The exact weights have ever more bits, and `weights` rounds them. This covers 2^9 roundings of
    # the largest, and the corrections shrink so fast that far fewer steps than that matter.
    rounding_bound = 2.0**9 * _UNIT_ROUNDOFF * 2.0**bits

    while True:
        min_weight = weights[active].min() - rounding_bound
        if not min_weight > 0:
            return None
        residual_norm = float(np.linalg.norm(residual[1:]))
        if residual_norm == 0:
            return weights
        # The test is 2 |r| / sigma < min_weight, in logarithms, where the 2 covers the rounding
        # of the test itself. One step is always taken, so that the weights are good to rounding.
        if shift > 0 and np.log2(2 * residual_norm / min_weight) - shift < log2_sigma:
            return weights

        correction = constraints.matvec(solve(residual)) * active
        max_correction = np.abs(correction).max()
        if not 0 < max_correction < 2.0 ** (bits - 4):
            return None  # The step gained less than four bits, so it has stalled.
        _, exponent = np.frexp(max_correction)
        gained_bits = bits - int(exponent)
        correction = np.rint(np.ldexp(correction, gained_bits))  # ldexp(x, k) is x * 2^k.
        residual = np.ldexp(residual, gained_bits) - constraints.rmatvec(correction)
        shift += gained_bits
        if not np.abs(residual).max() < 2**_EXACT_BITS:
            return None
        weights -= np.ldexp(correction, -shift)
