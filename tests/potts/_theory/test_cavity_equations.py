"""The cavity equations, against a hand calculation and the exact capacity."""

import numpy as np
import pytest
from scipy.special import ndtri

from memcap.potts import exact_capacity
from memcap.potts._theory import proximal
from memcap.potts._theory.cavity_equations import (
    compute_equal_class_load,
    compute_proximal_step_moments,
)
from memcap.potts._theory.quadrature import (
    generate_sobol_points,
    oversample_tails,
    transform_to_descending_normals,
)


@pytest.mark.parametrize("q_out", [2, 3, 6, 10])
def test_equal_class_load_of_projection_matches_exact_capacity(q_out):
    uniforms = generate_sobol_points(8192, q_out)
    leading, weights = oversample_tails(uniforms[:2])
    rivals = transform_to_descending_normals(np.vstack([leading[1], uniforms[2:]]))
    u = np.vstack([ndtri(leading[0]), rivals])
    result = compute_proximal_step_moments(
        u, proximal.compute_margin_projection_step(u, margin=0), weights
    )
    assert compute_equal_class_load(result) == pytest.approx(exact_capacity(q_out), rel=0.001)
    assert np.trace(result.response) == pytest.approx(np.trace(result.second_moment))


def test_step_moments_match_hand_calculation():
    u = np.array([[1, 2], [3, 5]])
    r = np.array([[4, 0], [-4, 8]])
    moments = compute_proximal_step_moments(u, r, np.array([0.25, 0.75]))
    assert moments.mean.tolist() == [1, 5]
    assert moments.second_moment.tolist() == [[4, -4], [-4, 52]]
    assert moments.response.tolist() == [[-1, -3], [-11, -27]]
