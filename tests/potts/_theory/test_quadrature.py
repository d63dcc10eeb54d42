"""The quadrature rules, against random sampling and known moments."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtri
from scipy.stats import multivariate_normal

from memcap.potts._theory.quadrature import (
    generate_sobol_points,
    oversample_tails,
    sample_polyhedral_normals,
    transform_to_descending_normals,
)

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(1, 4))
@settings(max_examples=12)
def test_polyhedral_normals_match_rejection_sampling(seed, m):
    rng = np.random.default_rng(seed)
    face_normals = rng.normal(size=(m, m))
    offsets = rng.normal(size=m)
    (u,), (weights,) = sample_polyhedral_normals(
        face_normals[None], offsets[None], generate_sobol_points(4096, m)
    )
    assert np.all((face_normals @ u + offsets[:, None])[:, weights > 1e-50] > -1e-9)

    samples = rng.normal(size=(m, 400_000))
    inside = samples[:, (face_normals @ samples + offsets[:, None] >= 0).all(axis=0)]
    assert weights.sum() == pytest.approx(inside.shape[1] / 400_000, abs=0.004)
    assert (u * weights) @ u.T == pytest.approx(inside @ inside.T / 400_000, abs=0.012)


def test_polyhedral_normals_keep_relative_accuracy_in_improbable_region():
    face_normals = np.array([[1, 0], [0.8, 0.6]])
    offsets = np.array([-3.0, -4.0])
    _, weights = sample_polyhedral_normals(
        face_normals[None], offsets[None], generate_sobol_points(512, 2)
    )
    probability = multivariate_normal(cov=face_normals @ face_normals.T, abseps=1e-10).cdf(offsets)
    assert weights.sum() == pytest.approx(probability, rel=0.003)


def test_sobol_points_give_normals_with_zero_mean_and_unit_variance():
    normals = ndtri(generate_sobol_points(512, 3))
    assert normals.mean(axis=1) == pytest.approx(0, abs=1e-9)
    assert normals.var(axis=1) == pytest.approx(1, rel=1e-9)


def test_oversample_tails_weights_reproduce_normal_moments():
    uniforms, weights = oversample_tails(generate_sobol_points(2048, 1))
    (normals,) = ndtri(uniforms)
    assert normals.max() > 6.5
    assert [weights @ normals**power for power in (0, 2, 4)] == pytest.approx([1, 1, 3], rel=0.002)


def test_descending_normals_have_the_means_of_order_statistics():
    normals = transform_to_descending_normals(generate_sobol_points(4096, 3))
    expected_maximum = 3 / (2 * np.sqrt(np.pi))
    expected = [expected_maximum, 0, -expected_maximum]
    assert normals.mean(axis=1) == pytest.approx(expected, abs=0.001)
