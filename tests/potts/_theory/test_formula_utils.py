import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from memcap._utils.exceptions import InputError
from memcap.potts import exact_capacity, published_capacity
from memcap.potts._theory.formula_utils import compute_tail_moments

for_each_formula = pytest.mark.parametrize("capacity", [published_capacity, exact_capacity])


@pytest.mark.parametrize("shift", [-5, -0.3, 0, 2])
def test_tail_moments_match_numerical_integration(shift):
    def evaluate_integrand(x, power):
        return x**power * norm.pdf(x - shift)

    expected = [quad(evaluate_integrand, 0, 20, (power,), epsabs=0)[0] for power in range(3)]
    assert compute_tail_moments(shift) == pytest.approx(expected, rel=1e-8)


@for_each_formula
def test_capacity_broadcasts_its_arguments(capacity):
    table = capacity([[2], [5], [math.inf]], [0, 1])
    assert table.shape == (3, 2)
    assert table[1, 1] == capacity(5, 1)
    assert isinstance(capacity(5, 1), float)
    assert capacity([]).shape == (0,)


@for_each_formula
@pytest.mark.parametrize(
    ("q_out", "kappa", "message"),
    [
        (1, 0, "q_out must be .* not 1"),
        ([3, 2.5], 0, "q_out must be an integer .* not 2.5"),
        (10**12 + 1, 0, "q_out"),
        (np.nan, 0, "q_out"),
        (3, -0.1, "non-convex.* not -0.1"),
        (3, 101, "kappa must be from 0 to 100"),
        (3, np.nan, "kappa"),
        (np.ma.masked_equal([3, 4], 4), 0, "q_out has masked"),
        (3, np.ma.masked_equal([0, 1], 1), "kappa has masked"),
    ],
)
def test_capacity_rejects_invalid_arguments(capacity, q_out, kappa, message):
    with pytest.raises(InputError, match=message):
        capacity(q_out, kappa)
