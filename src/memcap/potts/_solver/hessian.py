"""Solve Newton's equations while the set of active constraints changes.

One Cholesky factor L serves for many steps. Let the rows of U be the few constraints that have
entered or left since it was computed, let the diagonal matrix S hold +1 or -1 to say which, and let
V = U L^-T. The Hessian is now L L^T + U^T S U, and by Woodbury's identity its inverse is

    L^-T [I - V^T (S + V V^T)^-1 V] L^-1.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap.potts._solver.cholesky import factorize_definite, solve_lower
from memcap.potts._solver.constraints import Constraints, expand_class_differences

# Above this ratio of changed constraints to unknowns, a new factor costs less than the update.
_MAX_UPDATE_RANK_RATIO = 0.3
_NO_SLOT = -1


def estimate_hessian_bytes(unknown_count: int) -> int:
    """Return the bytes of a factor in doubles, plus 1.5 times as many to build and update it."""
    return 20 * unknown_count**2


class Hessian:
    """A^T A + ridge over the active constraints, for any prefix of one pattern set.

    Nothing is computed before the first solve, since gradient steps often make one unnecessary.
    """

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints
        self._factor: _UpdatableFactor | None = None
        self._basis: FloatArray | None = None

    def solve(self, active: BoolArray, vector: FloatArray, ridge: float) -> FloatArray:
        """Return the inverse Hessian times `vector`.

        Parameters
        ----------
        active : (class_count, prefix length)
            The mask of active constraints.
        vector : (class_count, feature_count)
            Its rows sum to zero.
        """
        constraints = self._constraints
        p, feature_count = constraints.design.shape
        if p < feature_count:
            # The patterns span the smaller space, so change to an orthonormal basis of that. The
            # new design matrix is square, so this happens once.
            self._basis, coordinates = np.linalg.qr((constraints.design * constraints.scales).T)
            self._constraints = replace(constraints, design=coordinates.T.copy(), scales=np.ones(p))
        if self._basis is None:
            return self._solve_with_factor(active, vector, ridge)
        projection = vector @ self._basis
        complement = vector - projection @ self._basis.T  # There the Hessian is the ridge alone.
        solution = self._solve_with_factor(active, projection, ridge)
        return solution @ self._basis.T + complement / ridge

    def _solve_with_factor(
        self, active_in_prefix: BoolArray, vector: FloatArray, ridge: float
    ) -> FloatArray:
        class_count, p = active_in_prefix.shape
        active = np.zeros((class_count, len(self._constraints.labels)), bool)
        active[:, :p] = active_in_prefix
        if (
            self._factor is None
            or self._factor.ridge != ridge
            or not self._factor.try_update(active)
        ):
            self._factor = None  # Free its memory first.
            self._factor = _UpdatableFactor(self._constraints, active, ridge)

        # Solve in the relative unknowns, and then let the rows sum to zero again.
        w = expand_class_differences(self._factor.solve(vector[1:].ravel()), class_count)
        return w - w.sum(axis=0) / class_count


class _UpdatableFactor:
    """L for one set of active constraints, and a low-rank update to another set."""

    def __init__(self, constraints: Constraints, active: BoolArray, ridge: float) -> None:
        self.ridge = ridge
        self._constraints = constraints
        self._was_active = active
        self._lower = constraints.build_gram(active, ridge)
        factorize_definite(self._lower)

        # A constraint that changes gets a *slot*, which is its row of V. It keeps it if it changes
        # back, since it is likely to change again.
        max_slot_count = int(_MAX_UPDATE_RANK_RATIO * constraints.unknown_count)
        self._slots = np.full(active.size, _NO_SLOT)
        self._slot_count = 0
        self._v = np.empty((max_slot_count, constraints.unknown_count))
        self._v_products = np.empty((max_slot_count, max_slot_count))
        self._changed_indices: IntArray = np.empty(0, np.int64)

    def try_update(self, active: BoolArray) -> bool:
        """Update to the mask `active`, or return False if too many of its entries differ."""
        self._changed_indices = np.flatnonzero(active != self._was_active)
        new_indices = self._changed_indices[self._slots[self._changed_indices] == _NO_SLOT]
        start = self._slot_count
        stop = start + len(new_indices)
        if stop > len(self._v):
            return False
        if new_indices.size:
            self._slots[new_indices] = np.arange(start, stop)
            self._slot_count = stop
            self._v[start:stop] = solve_lower(
                self._lower, self._constraints.build_rows(new_indices)
            )
            products = self._v[start:stop] @ self._v[:stop].T
            self._v_products[start:stop, :stop] = products
            self._v_products[:stop, start:stop] = products.T
        return True

    def solve(self, vector: FloatArray) -> FloatArray:
        """Return the inverse Hessian times `vector`, by the module docstring's formula."""
        vector = solve_lower(self._lower, vector)
        if self._changed_indices.size:
            slots = self._slots[self._changed_indices]
            v = self._v[: self._slot_count]
            signs = np.where(self._was_active.take(self._changed_indices), -1, 1)
            capacitance = self._v_products[slots][:, slots] + np.diag(signs)  # S + V V^T
            # If rounding makes that singular, LAPACK's own routine raises no error. The direction
            # is then a poor one, which is harmless, since the line search never increases f.
            _, _, solution, _ = lapack.dgesv(capacitance, (v @ vector)[slots])
            weights = np.zeros(len(v))
            weights[slots] = solution
            vector -= weights @ v
        return solve_lower(self._lower, vector, transpose=True)
