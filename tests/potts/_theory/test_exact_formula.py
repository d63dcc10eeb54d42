import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from memcap.potts import exact_capacity, published_capacity
from memcap.potts._theory import exact_formula

KAPPAS = [0, 0.3, 1, 2.5, 5]


def test_exact_capacity_matches_closed_forms():
    four_outputs = 3 / (5 / 4 - 3 * np.arcsin(1 / 3) / (2 * np.pi))
    np.testing.assert_allclose(exact_capacity([2, 3, 4]), [2, 12 / 5, four_outputs], rtol=1e-11)


@pytest.mark.parametrize("kappa", [*KAPPAS, 100])
def test_exact_capacity_of_two_outputs_matches_gardner(kappa):
    k = kappa / np.sqrt(2)
    assert 1 / exact_capacity(2, kappa) == pytest.approx(
        (1 + k**2) * norm.cdf(k) + k * norm.pdf(k), rel=1e-9
    )


@pytest.mark.parametrize("kappa", KAPPAS)
def test_exact_capacity_of_three_outputs_matches_planar_integral(kappa):
    # The violations are a + b and a - b. Both rivals count if a > 3b, and one if a > -b.
    def integrate_given_b(b):
        density = norm(kappa, 1.5**0.5).pdf
        one_active = quad(lambda a: density(a) * (a + b) ** 2 / 2, -b, 3 * b)[0]
        both_active = quad(lambda a: density(a) * (2 * b**2 + 2 * a**2 / 3), 3 * b, 30)[0]
        return 2 * norm.pdf(b, scale=0.5**0.5) * (one_active + both_active)

    nodes, weights = np.polynomial.legendre.leggauss(40)
    mean_square = 3 * weights @ [integrate_given_b(3 + 3 * node) for node in nodes]
    assert exact_capacity(3, kappa) == pytest.approx(2 / mean_square, rel=1e-8)


@pytest.mark.parametrize(
    ("q_out", "kappa"), [(5, 0), (10, 1), (100, 5), (10**4, 0), (10**6, 0), (10**6, 5)]
)
def test_exact_capacity_matches_monte_carlo(q_out, kappa):
    # Only the strongest rivals matter, and they can be drawn in order without drawing the rest.
    rng = np.random.default_rng(q_out)
    sample_count = 40_000
    drawn_rival_count = min(q_out - 1, 120)
    steps = rng.exponential(size=(sample_count, drawn_rival_count)) / (
        q_out - 1 - np.arange(drawn_rival_count)
    )
    rivals = norm.isf(-np.expm1(-steps.cumsum(axis=1))) + kappa
    label = rng.normal(size=(sample_count, 1))
    level = (np.hstack([label, rivals]).cumsum(axis=1) / np.arange(1, drawn_rival_count + 2)).max(
        axis=1, keepdims=True
    )
    assert drawn_rival_count == q_out - 1 or np.all(rivals[:, -1:] < level)
    cost = (level - label)[:, 0] ** 2 + (np.maximum(rivals - level, 0) ** 2).sum(axis=1)
    assert (
        abs(cost.mean() - (q_out - 1) / exact_capacity(q_out, kappa))
        < 5 * cost.std() / sample_count**0.5
    )


def test_exact_capacity_is_unchanged_by_finer_quadrature(monkeypatch):
    q_outs = np.array([2, 3, 7, 30, 1000, 10**6, 10**12])[:, None]
    coarse = exact_capacity(q_outs, KAPPAS)
    finer_settings = {"_LEVEL_COUNT": 301, "_LOG_NEGLIGIBLE_PROBABILITY": -40, "_MAX_FREQUENCY": 10}
    for name, value in finer_settings.items():
        monkeypatch.setattr(exact_formula, name, value)
    np.testing.assert_allclose(exact_capacity(q_outs, KAPPAS), coarse, rtol=1e-10)


def test_exact_capacity_exceeds_published_capacity():
    q_outs = np.array([3, 4, 10, 1000, np.inf])[:, None]
    assert np.all(exact_capacity(q_outs, KAPPAS) > published_capacity(q_outs, KAPPAS))
