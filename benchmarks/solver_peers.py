"""General solvers on the explicit constraint matrix. Building that matrix is not timed."""

import daqp
import numpy as np
import piqp
from scipy.linalg import helmert
from scipy.optimize import linprog, nnls
from scipy.sparse import block_array, diags_array, hstack


def build_constraint_matrix(inputs, labels, q, q_out):
    """Return one row for each pattern and rival, scaled so that kappa = min(A w) / |w|."""
    p = len(inputs)
    class_vectors = helmert(q_out).T
    features = helmert(q).T[inputs].reshape(p, -1) * np.sqrt(q)
    rivals = (labels[:, None] + np.arange(1, q_out)) % q_out
    differences = class_vectors[labels, None] - class_vectors[rivals]
    rows = np.einsum("prk,pi->prki", differences, features).reshape(p * (q_out - 1), -1)
    return rows * np.sqrt(q_out - 1)


# The next three return couplings w with A w > 0, or None if there are none. With
# `maximize_margin`, w has the maximum margin.


def solve_with_nnls(rows, maximize_margin):
    system = np.vstack([rows.T / np.linalg.norm(rows[0]), np.ones(len(rows))])
    weights, residual = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(rows))
    return rows.T @ weights if residual > 1e-9 else None


def solve_with_daqp(rows, maximize_margin):
    m, d = rows.shape
    unit_rows = rows / np.linalg.norm(rows[0])
    w, _, status, _ = daqp.solve(
        np.eye(d), np.zeros(d), unit_rows, np.full(m, 1e30), np.ones(m), iter_limit=10**6
    )
    return w if status == 1 else None


def solve_with_piqp(rows, maximize_margin):
    m, d = rows.shape
    solver = piqp.DenseSolver()
    objective = np.eye(d, order="F") * maximize_margin
    solver.setup(objective, np.zeros(d), G=np.asfortranarray(rows), h_l=np.ones(m))
    return solver.result.x.copy() if solver.solve() == piqp.PIQP_SOLVED else None


def solve_with_highs(rows, timeout_seconds, method="highs-ipm"):
    m, d = rows.shape
    settings = {
        "bounds": (None, None),
        "method": method,
        "options": {"time_limit": timeout_seconds},
    }
    return linprog(np.zeros(d), -rows, -np.ones(m), **settings)


def build_sparse_constraints(design, labels):
    """Return a table's constraints, over the couplings and thresholds of every class but 0."""
    class_count = labels.max() + 1
    features = hstack([design, np.ones((len(labels), 1))], "csr")
    identity = np.eye(class_count)
    signs = [
        (identity[labels] - identity[(labels + step) % class_count])[:, 1:]
        for step in range(1, class_count)
    ]
    blocks = [[diags_array(sign) @ features for sign in rival_signs.T] for rival_signs in signs]
    rows = block_array(blocks).tocsr()
    rows.eliminate_zeros()
    return rows
