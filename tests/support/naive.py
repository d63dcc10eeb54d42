"""Reference implementations, under the names of the functions that they check."""

import itertools

import numpy as np
from scipy.optimize import linprog, lsq_linear
from scipy.special import log_softmax, softmax


def is_stable(states, fields, ties):
    agreement = states * fields
    is_stable_at_tie = {"plus": states > 0, "weak": True, "strict": False}[ties]
    return (agreement > 0) | ((agreement == 0) & is_stable_at_tie)


def fixed_points(matrix, bias=0, ties="plus"):
    """Test every state, in Python integers, which never overflow."""
    states = np.array(list(itertools.product([-1, 1], repeat=len(matrix))), dtype=object)
    matrix, bias = (np.array(np.asarray(a).tolist(), dtype=object) for a in (matrix, bias))
    return states[is_stable(states, states @ matrix.T + bias, ties).all(axis=1)].tolist()


def count_memories(matrix):
    fixed = set(map(tuple, fixed_points(matrix)))
    inverses = {tuple(-spin for spin in state) for state in fixed}
    return {
        "all": len(fixed),
        "distinct": len(fixed | inverses) // 2,
        "pairs": len(fixed & inverses) // 2,
    }


def fields(couplings, inputs):
    spins = couplings.shape[2] * np.eye(couplings.shape[2])[inputs] - 1
    return np.einsum("jos,mjs->mo", couplings, spins)


def learn(inputs, labels, q_out, codes, pattern_order):
    """Run the perceptron rule. Return the couplings of eq. (1), and the number of updates."""
    weights = np.zeros((inputs.shape[1], q_out, codes.shape[1]), int)
    update_count = 0
    for pattern in pattern_order:
        code, label = codes[inputs[pattern]], labels[pattern]
        field = np.einsum("jok,jk->o", weights, code)
        for rival in range(q_out):
            if rival != label and field[rival] >= field[label]:
                weights[:, label] += code
                weights[:, rival] -= code
                update_count += 1
    return weights @ codes.T, update_count


def build_constraint_tensor(inputs, labels, q, q_out, thresholds=False):
    """Return the coefficients of h_label - h_s, of shape (p, q_out, unknown_count)."""
    features = (q * np.eye(q)[inputs] - 1).reshape(len(inputs), -1)
    if thresholds:
        features = np.hstack([features, -np.ones((len(inputs), 1))])
    classes = np.eye(q_out)[labels, None] - np.eye(q_out)
    return np.einsum("msk,mi->mski", classes, features).reshape(len(inputs), q_out, -1)


def build_constraint_matrix(inputs, labels, q, q_out, thresholds=False):
    return build_constraint_tensor(inputs, labels, q, q_out, thresholds)[
        np.arange(q_out) != labels[:, None]
    ]


def is_separable(*problem):
    """Decide feasibility by linear programming, with HiGHS."""
    rows = build_constraint_matrix(*problem)
    m, d = rows.shape
    # Maximise the margin t over couplings in a box. This always has an optimum.
    system, bounds = np.hstack([-rows, np.ones((m, 1))]), [(-1, 1)] * d + [(0, None)]
    result = linprog(-np.eye(d + 1)[-1], system, np.zeros(m), bounds=bounds)
    assert result.success, result.message
    return bool(result.x[-1] > 1e-7)


def max_stability(inputs, labels, q, q_out, thresholds=False):
    """The margin is the distance from the origin to the convex hull of the constraints.

    Free thresholds allow only the weights that cancel on them, which a heavy penalty imposes.
    """
    rows = build_constraint_matrix(inputs, labels, q, q_out, thresholds).reshape(
        -1, q_out, inputs.shape[1] * q + thresholds
    )
    if thresholds:
        rows[..., -1] *= 1e5
    rows = rows.reshape(len(rows), -1)
    system = np.vstack([rows.T, np.ones(len(rows))])
    weights = lsq_linear(system, np.eye(len(system))[-1], (0, np.inf), "bvls", tol=1e-14).x
    return np.linalg.norm(rows.T @ weights) / weights.sum() * np.sqrt((q_out - 1) / q)


def compute_softmax_loss(couplings, thresholds, inputs, labels, ridge):
    """Return the loss that `fit` minimises."""
    log_probabilities = log_softmax(fields(couplings, inputs) - thresholds, axis=1)
    penalty = ridge / 2 * np.sum((couplings.shape[2] * couplings) ** 2)
    return penalty - log_probabilities[np.arange(len(labels)), labels].sum()


def fit_probabilities(inputs, labels, q, q_out, ridge):
    """Return the probabilities at the minimum loss, by Newton's method on one-hot inputs."""
    codes = np.column_stack([np.eye(q)[inputs].reshape(len(inputs), -1), np.ones(len(inputs))])
    present = np.unique(labels)
    targets = labels[:, None] == present
    ridges = np.append(np.full(codes.shape[1] - 1, ridge), 0)[:, None]

    def compute_loss(w):
        return np.sum(ridges * w**2) / 2 - log_softmax(codes @ w, axis=1)[targets].sum()

    w = np.zeros((codes.shape[1], len(present)))
    for _ in range(200):
        fitted = softmax(codes @ w, axis=1)
        gradient = codes.T @ (fitted - targets) + ridges * w
        curvatures = fitted[:, :, None] * (np.eye(len(present)) - fitted[:, None, :])
        hessian = np.tensordot(codes, curvatures[:, :, None] * codes[:, None, :, None], (0, 0))
        # The last term only pins the sum of the biases, which changes no probability.
        hessian = hessian.reshape(w.size, -1) + np.diag(np.repeat(ridges + 1e-12, len(present)))
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(w.shape)
        if np.sum(step * gradient) < 1e-15:
            break
        while compute_loss(w - step) > compute_loss(w) + 1e-11:
            step /= 2
        w -= step
    probabilities = np.zeros((len(labels), q_out))
    probabilities[:, present] = fitted
    return probabilities
