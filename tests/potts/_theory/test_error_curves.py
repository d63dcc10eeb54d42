"""`training_error` and `teacher_error`, against reference solvers, limits and simulation."""

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, ndtr, ndtri, softmax
from scipy.stats import norm, qmc

from memcap._utils.exceptions import InputError
from memcap.potts import (
    ConvergenceError,
    exact_capacity,
    fields,
    fit,
    max_stability,
    random_patterns,
    teacher_error,
    training_error,
)
from memcap.potts._theory import error_curves
from memcap.stats import mean

ACCURACY = 0.003  # The documented accuracy.
for_each_curve = pytest.mark.parametrize("compute_error", [training_error, teacher_error])


def generate_normals(point_count, dimension_count):
    return ndtri(qmc.Sobol(dimension_count, rng=1).random(point_count))


def integrate_two_class_training_error(field_scale):
    """Return the load and the error of two classes, by integrating over the trained margin h."""
    h = np.sinh(np.linspace(-1, 1, 200_000) * np.arcsinh(10 * field_scale + 10))

    def compute_averages(susceptibility):
        r = susceptibility * expit(-h) / field_scale
        u = h / field_scale - r
        weights = norm.pdf(u) * np.gradient(u)
        return weights @ r**2, weights @ (r * h), weights @ (h < 0)

    second_moment, _, error_rate = compute_averages(
        brentq(lambda x: compute_averages(x)[1], field_scale / 100, 12 * field_scale)
    )
    return 1 / second_moment, error_rate


def solve_reference_training_error(susceptibility, q_out):
    """Return the load and the error, by gradient descent on the step and by counting errors."""
    u = generate_normals(2**13, q_out)

    def compute_step_and_fields(field_scale):
        r = 0 * u
        for _ in range(25):
            negative_gradient = np.eye(q_out)[0] - softmax(field_scale * u + r, axis=1)
            r += (susceptibility * negative_gradient - r) / (1 + susceptibility / 4)
        return r, field_scale * u + r

    field_scale = brentq(
        lambda field_scale: np.sum(np.multiply(*compute_step_and_fields(field_scale))),
        0.2,
        4,
        xtol=1e-3,
    )
    r, h = compute_step_and_fields(field_scale)
    return (q_out - 1) * field_scale**2 / (r**2).sum(axis=1).mean(), np.mean(h.argmax(axis=1) > 0)


def solve_reference_teacher_error(kappa, q_out):
    """Return the load and the error, maximising over the overlap and bisecting the level."""
    v, u = np.hsplit(generate_normals(2**14, 2 * q_out), 2)
    v = -np.sort(-v, axis=1)

    def compute_load(overlap):
        h = overlap * v + np.sqrt(1 - overlap**2) * u
        level = h[:, 0].copy()
        for step in 8 * 0.5 ** np.arange(14):
            violations = np.maximum(h[:, 1:] + kappa - (level + step)[:, None], 0)
            level += step * (violations.sum(axis=1) > level + step - h[:, 0])
        violations = np.maximum(h[:, 1:] + kappa - level[:, None], 0)
        squares = (level - h[:, 0]) ** 2 + (violations**2).sum(axis=1)
        return (q_out - 1) * (1 - overlap**2) / squares.mean()

    overlap = minimize_scalar(lambda x: -compute_load(x), bounds=(0, 1), options={"xatol": 3e-4}).x
    teacher, noise = np.hsplit(generate_normals(2**18, 2 * q_out), 2)
    student = overlap * teacher + np.sqrt(1 - overlap**2) * noise
    return compute_load(overlap), np.mean(student.argmax(axis=1) != teacher.argmax(axis=1))


@pytest.mark.parametrize("field_scale", [0.05, 1, 7, 50, 2000])
def test_training_error_of_two_classes_matches_direct_integration(field_scale):
    load, error_rate = integrate_two_class_training_error(field_scale)
    assert training_error(load, 2) == pytest.approx(error_rate, abs=ACCURACY)


@pytest.mark.parametrize(("susceptibility", "q_out"), [(0.5, 3), (3, 4), (2, 10)])
def test_training_error_matches_reference_solver(susceptibility, q_out):
    load, error_rate = solve_reference_training_error(susceptibility, q_out)
    assert training_error(load, q_out) == pytest.approx(error_rate, abs=ACCURACY)


@pytest.mark.parametrize(("kappa", "q_out"), [(0.2, 2), (1, 3), (0.5, 10)])
def test_teacher_error_matches_reference_solver(kappa, q_out):
    load, error_rate = solve_reference_teacher_error(kappa, q_out)
    assert teacher_error(load, q_out) == pytest.approx(error_rate, abs=ACCURACY)


@pytest.mark.parametrize("q_out", range(2, 11))
def test_error_curves_are_monotonic_between_their_limits(q_out):
    chance_error = 1 - 1 / q_out
    capacity = exact_capacity(q_out)
    assert training_error([0, capacity, np.inf], q_out).tolist() == [0, 0, chance_error]
    assert teacher_error([0, np.inf], q_out).tolist() == [chance_error, 0]
    grid = np.geomspace(1e-12, 1e12, 500)
    assert np.all(np.diff(training_error(capacity * (1 + grid), q_out)) > 0)
    assert np.all(np.diff(teacher_error(grid, q_out)) < 0)


@pytest.mark.parametrize("load", [1e3, 1e8])
def test_training_error_at_high_load_matches_least_squares(load):
    advantage = ndtr(1 / np.sqrt(load - 1)) - 0.5
    assert 0.5 - training_error(load, 2) == pytest.approx(advantage, rel=0.01)


@pytest.mark.parametrize("load", [1e-4, 1e-10])
def test_teacher_error_at_low_load_matches_hebb_rule(load):
    overlap = np.sqrt(2 * load / np.pi)
    assert 0.5 - teacher_error(load, 2) == pytest.approx(np.arcsin(overlap) / np.pi, rel=0.01)


def test_training_error_matches_simulation_of_fit():
    rng = np.random.default_rng(0)
    error_rates = []
    for _ in range(40):
        inputs, labels = random_patterns(600, 100, 2, 4, rng=rng)
        result = fit(inputs, labels, q=2, q_out=4, ridge=1e-4)
        predictions = (fields(result.couplings, inputs) - result.thresholds).argmax(axis=1)
        error_rates.append(np.mean(predictions != labels))
    assert mean(error_rates).within(training_error(600 / 101, 4), 0.012)


def test_teacher_error_matches_simulation_of_max_stability():
    rng = np.random.default_rng(0)
    error_rates = []
    for _ in range(60):
        inputs = rng.integers(2, size=(2300, 100))
        labels = fields(rng.normal(size=(100, 4, 2)), inputs).argmax(axis=1)
        student = max_stability(inputs[:300], labels[:300], q=2, q_out=4).couplings
        error_rates.append(np.mean(fields(student, inputs[300:]).argmax(axis=1) != labels[300:]))
    assert mean(error_rates).within(teacher_error(3, 4), 0.012)


@for_each_curve
def test_error_curves_broadcast_their_arguments(compute_error):
    result = compute_error([[3], [5], [9]], [2, 3])
    assert result.shape == (3, 2)
    assert result[1, 1] == compute_error(5, 3)
    assert isinstance(compute_error(5, 3), float)
    assert compute_error([], 3).shape == (0,)


@for_each_curve
@pytest.mark.parametrize(
    ("load", "q_out", "message"),
    [
        (-1, 3, "load must be at least 0, not -1"),
        ([1, np.nan], 3, "load must be at least 0, not nan"),
        (1, 1, "from 2 to 10, not 1"),
        (1, [3, 11], "from 2 to 10, not 11"),
        (1, 2.5, "an integer"),
        (np.ma.masked_equal([3, 4], 4), 3, "load has masked"),
        (3, np.ma.masked_equal([3, 4], 4), "q_out has masked"),
    ],
)
def test_error_curves_reject_invalid_arguments(compute_error, load, q_out, message):
    with pytest.raises(InputError, match=message):
        compute_error(load, q_out)


@pytest.mark.parametrize(
    "build_curve",
    [error_curves._build_training_error_interpolator, error_curves._build_teacher_curve],
)
def test_curve_builders_raise_at_iteration_limit(build_curve, monkeypatch):
    monkeypatch.setattr(error_curves, "_MAX_SECANT_ITERATIONS", 1)
    with pytest.raises(ConvergenceError, match="did not converge"):
        build_curve.__wrapped__(3)


@pytest.mark.parametrize("field_scale", [50, 2000, 50_000])
def test_training_error_near_capacity_has_small_relative_error(field_scale):
    # The absolute accuracy says little here, where the error itself is small.
    load, error_rate = integrate_two_class_training_error(field_scale)
    assert training_error(load, 2) == pytest.approx(error_rate, rel=0.02)


@pytest.mark.parametrize(("q_out", "exponent"), [(2, 1 / 4), (3, 1 / 3)])
def test_training_error_vanishes_at_capacity_as_a_power_law(q_out, exponent):
    excess_loads = np.array([1e-12, 1e-11])
    errors = training_error(exact_capacity(q_out) * (1 + excess_loads), q_out)
    assert np.log10(errors[1] / errors[0]) == pytest.approx(exponent, rel=0.01)


@pytest.mark.parametrize("q_out", [2, 3])
def test_teacher_error_at_high_load_is_inversely_proportional_to_load(q_out):
    loads = np.array([1e3, 1e6])
    products = loads * teacher_error(loads, q_out)
    assert products[0] == pytest.approx(products[1], rel=0.01)


@pytest.mark.parametrize("alignment", [0.01, 1, 30])
def test_disagreement_probability_of_two_classes_is_angle_over_pi(alignment):
    probability = error_curves._compute_disagreement_probability(alignment, 2)
    assert probability == pytest.approx(np.arctan(1 / alignment) / np.pi, rel=1e-6)


def test_error_probability_matches_closed_forms():
    shifts = np.array([0, 0.5, 3])
    two_classes = error_curves._compute_argmax_error_probability(shifts, 2)
    assert two_classes == pytest.approx(ndtr(-shifts / np.sqrt(2)), rel=1e-8)
    assert error_curves._compute_argmax_error_probability(shifts, 7)[0] == pytest.approx(6 / 7)
