import math

import mpmath as mp
import numpy as np
import pytest

from memcap.potts import published_capacity


@mp.workdps(90)
def evaluate_formula_26(k, kappa):
    """Evaluate eq. (26) as written, with enough digits to absorb its cancellation."""

    def evaluate_integrand(y):
        shift = y + kappa
        h0 = mp.ncdf(shift)
        h1 = shift * h0 + mp.npdf(shift)
        h2 = (shift**2 + 1) * h0 + shift * mp.npdf(shift)
        if k == math.inf:
            return mp.npdf(y) * (h2 - h1**2 / h0)
        numerator = (1 - h0) ** k - 1 + k * h0 - h0**2 * k * (k - 1) / 2
        return mp.npdf(y) * (h2 / 2 + (2 * h1**2 - h0 * h2) * numerator / (k * (k - 1) * h0**3))

    nodes, weights = np.polynomial.legendre.leggauss(12)
    panels = np.arange(-10.5, 9)
    return float(
        2
        / sum(
            w * evaluate_integrand(mp.mpf(middle + x / 2))
            for middle in panels
            for x, w in zip(nodes, weights, strict=True)
        )
    )


@pytest.mark.parametrize("k", [2, 3, 7, 40, 1000, 10**6, 10**12, math.inf])
@pytest.mark.parametrize("kappa", [0, 0.7, 5])
def test_published_capacity_matches_high_precision_formula(k, kappa):
    assert published_capacity(k, kappa) == pytest.approx(evaluate_formula_26(k, kappa), rel=1e-10)


def test_published_capacity_matches_closed_forms():
    assert published_capacity(2) == pytest.approx(2, rel=1e-13)
    assert published_capacity(3) == pytest.approx(2 / (1 - 3**0.5 / (4 * np.pi)), rel=1e-13)
