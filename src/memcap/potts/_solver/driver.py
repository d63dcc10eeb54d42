"""Decide whether A w > 0 is feasible, by minimising the violations of A w >= 1.

Conjugate gradients come first, and then Newton's method for the piecewise quadratic objective, as
in Han's and Mangasarian's methods for linear inequalities.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import FloatArray
from memcap.potts._solver.active_set import MAX_UNKNOWN_COUNT, solve_by_active_set
from memcap.potts._solver.certificates import (
    Separation,
    verify_couplings,
    verify_inseparability_witness,
)
from memcap.potts._solver.constraints import Constraints
from memcap.potts._solver.descent import Iterate, compute_max_and_sum, generate_iterates
from memcap.potts._solver.features import FeatureMap
from memcap.potts._solver.hessian import Hessian
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.proof import NOISE_LEVELS, prove_certificate
from memcap.potts._solver.results import Feasible, Infeasible

# Violations v are a candidate certificate once |A^T v| / sum(v) is some hundreds of roundings.
_MAX_CERTIFICATE_RESIDUAL = 1e-13
# With every violation below this, each margin exceeds 0.1, which is well clear of rounding.
_MAX_FEASIBLE_VIOLATION = 0.9
# A damping is a ridge in the Hessian alone, and each is tried until it stalls. 1e-10 is below the
# square of a typical margin, so it takes the fewest steps. Where the Hessian is singular it
# amplifies rounding, and the last digits of a certificate need 1e-4, or at worst 1e-2. A thin
# margin needs less than its square, so we try 1e-13, and 1e-12 in case the factorisation fails at
# that. Larger ones follow each of those, to remove the rounding error that it amplified.
_DAMPINGS = (1e-10, 1e-4, 1e-13, 1e-7, 1e-2, 1e-12, 1e-7, 1e-4)
# Random patterns at their capacity take some tens.
_MAX_STEPS_PER_DAMPING = 300
# These halve the time for a separable set with 1,000 unknowns.
_MAX_EXTRA_GRADIENT_BATCHES = 4


def solve_feasibility(patterns: PatternSet) -> Separation:
    """Return verified couplings or a verified witness for all of `patterns`, with no presolve."""
    solver = FeasibilitySolver(patterns)
    return solver.verify_result(solver.solve_prefix(len(patterns)), len(patterns))


def get_gradient_batch_size(constraints: Constraints) -> int:
    """Return the measured number of gradient steps that cost as much as one factorisation."""
    return 10 + constraints.unknown_count // 20


class FeasibilitySolver:
    """Solves prefixes of one pattern set, and reuses the Hessian's factor between them."""

    def __init__(self, patterns: PatternSet) -> None:
        self.patterns = patterns
        self.feature_map = FeatureMap(patterns)
        self.constraints = self.feature_map.build_constraints()
        self._hessian = Hessian(self.constraints)

    def solve_prefix(
        self,
        p: int,
        warm_start: FloatArray | None = None,
        max_batch_size: int | None = None,
        *,
        defer_proof: bool = False,
    ) -> Feasible | Infeasible:
        """Return a solution for the first `p` patterns, or a certificate that there is none.

        Parameters
        ----------
        warm_start : (class_count, feature_count), optional
            The initial w. The default is zero.
        max_batch_size : int, optional
            A limit on each batch of gradient steps. A good warm start needs fewer than usual.
        defer_proof : bool
            Return a well-conditioned certificate without its exact proof. The caller must pass it
            to `prove_certificate_or_solve_again` before relying on it.
        """
        iterate = self._minimize_violations(p, warm_start, max_batch_size)
        if iterate.violations.max() < _MAX_FEASIBLE_VIOLATION:
            return Feasible(iterate.w)
        if defer_proof and _has_well_conditioned_certificate(iterate):
            return Infeasible(iterate.violations, iterate.w)
        return self.prove_certificate_or_solve_again(iterate.violations, iterate.w)

    def prove_certificate_or_solve_again(
        self, weights: FloatArray, w: FloatArray
    ) -> Feasible | Infeasible:
        """Prove a candidate certificate, or else solve its prefix by the active-set method.

        Parameters
        ----------
        weights : (class_count, p)
            The candidate, for the first p patterns.
        w : (class_count, feature_count)
            Where the descent stopped.
        """
        self.release_hessian()
        certificate = prove_certificate(self.patterns, weights)
        if certificate is None:
            result = solve_by_active_set(self.constraints.take_prefix(weights.shape[1]), w)
            if isinstance(result, Feasible):
                return result
            if isinstance(result, Infeasible):
                certificate = prove_certificate(self.patterns, result.certificate)
        if certificate is None:
            limit = "double precision"
            if self.constraints.unknown_count > MAX_UNKNOWN_COUNT:
                limit = f"more than {MAX_UNKNOWN_COUNT:,} unknowns"
            raise ConvergenceError(
                "found neither couplings nor a witness: if these patterns are separable, "
                f"the margin is too thin for {limit}"
            )
        return Infeasible(certificate / certificate.max(), w)

    def verify_result(self, result: Feasible | Infeasible, p: int) -> Separation:
        """Convert a result for the first `p` patterns, or raise ConvergenceError if it is wrong."""
        patterns = self.patterns.take(slice(p))
        if isinstance(result, Infeasible):
            return verify_inseparability_witness(
                result.certificate.T / result.certificate.sum(), patterns
            )
        couplings, thresholds = self.feature_map.to_couplings(result.w, self.constraints.scales)
        return verify_couplings(couplings, thresholds, patterns)

    def release_hessian(self) -> None:
        """Free the Hessian's factor and basis, before others of the same size are allocated."""
        self._hessian = Hessian(self.constraints)

    def _minimize_violations(
        self, p: int, warm_start: FloatArray | None, max_batch_size: int | None
    ) -> Iterate:
        """Return the first iterate that has converged, or else the last one."""
        constraints = self.constraints.take_prefix(p)
        targets = constraints.get_non_label_mask().astype(float)
        w = np.zeros(constraints.w_shape) if warm_start is None else warm_start
        batch_size = get_gradient_batch_size(constraints)
        if max_batch_size:
            batch_size = min(batch_size, max_batch_size)

        # Gradient steps identify most of the active set, and single precision suffices for that.
        iterates = generate_iterates(replace(constraints, precision=np.float32), w, targets)
        iterate = _advance_until_converged(next(iterates), iterates, batch_size)
        # With fewer active constraints than unknowns the problem is probably feasible, and then
        # gradient steps often finish before Newton steps would.
        for _ in range(_MAX_EXTRA_GRADIENT_BATCHES):
            active_count = np.count_nonzero(iterate.violations)
            if active_count > constraints.unknown_count or _has_converged(iterate):
                break
            iterate = _advance_until_converged(iterate, iterates, batch_size)

        # Evaluate the same w in double precision.
        iterate = next(generate_iterates(constraints, iterate.w, targets))
        for damping in _DAMPINGS:
            if _has_converged(iterate):
                break
            preconditioner = partial(self._hessian.solve, ridge=damping)
            iterates = generate_iterates(constraints, iterate.w, targets, 0.0, preconditioner)
            with suppress(np.linalg.LinAlgError):  # The damping was too small to factorise.
                iterate = _advance_until_converged(next(iterates), iterates, _MAX_STEPS_PER_DAMPING)
        return iterate


def _advance_until_converged(
    iterate: Iterate, later_iterates: Iterator[Iterate], max_steps: int
) -> Iterate:
    """Return the first converged iterate, from `iterate` on, or the last within `max_steps`."""
    if _has_converged(iterate):
        return iterate
    for iterate in track_progress(islice(later_iterates, max_steps), None, "Solving"):
        if _has_converged(iterate):
            break
    return iterate


def _has_converged(iterate: Iterate) -> bool:
    """Return True if every margin is positive, or if the violations are a candidate certificate."""
    max_violation, total_violation = compute_max_and_sum(iterate.violations)
    if max_violation < _MAX_FEASIBLE_VIOLATION:
        return True
    return bool(iterate.compute_gradient_norm() <= _MAX_CERTIFICATE_RESIDUAL * total_violation)


def _has_well_conditioned_certificate(iterate: Iterate) -> bool:
    """Return True if the violations have converged, with none near the level of noise.

    They decay gradually to that level if a solution would need very large couplings.
    """
    weights = iterate.violations / iterate.violations.max()
    is_ambiguous = (weights > NOISE_LEVELS[0]) & (weights < NOISE_LEVELS[1])
    return _has_converged(iterate) and not is_ambiguous.any()
