"""Quasi-Monte Carlo points, which give Gaussian averages more accurately than random points."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from memcap._utils.type_aliases import FloatArray

_TINY = 1e-100  # Keeps a quantile, or a quotient, finite.
_TAIL_SCALE = 2.0  # Moves the largest of 2,048 normals from 3.5 to 7.


@cache
def generate_sobol_points(point_count: int, dimension_count: int) -> FloatArray:
    """Return a fixed Sobol set in the unit cube, of shape (dimension_count, point_count)."""
    from scipy.stats import qmc  # It takes longer to import than the rest of the package.

    points = qmc.Sobol(dimension_count, rng=0).random(point_count).T
    centred = (np.floor(points * point_count) + 0.5) / point_count
    # A finite set misses the far tails. Rescale it, so that its normals have unit variance.
    normals = ndtri(centred)
    return ndtr(normals / normals.std(axis=1, keepdims=True))


def oversample_tails(uniforms: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return `uniforms` with more points in the tails of each row, and the importance weights."""
    normals = ndtri(uniforms)
    scaled_normals = _TAIL_SCALE * normals
    weights = np.exp((normals**2 - scaled_normals**2).sum(axis=0) / 2)
    return ndtr(scaled_normals), weights / weights.sum()


def transform_to_descending_normals(uniforms: FloatArray) -> FloatArray:
    """Return the order statistics of independent normals, in descending order along axis 0.

    Both shapes are (normal_count, point_count). Only the largest few normals affect an argmax, and
    this order gives them the leading Sobol coordinates, which are the most uniform.
    """
    # The largest of k uniforms is one uniform to the power 1/k, and the rest are uniform below it.
    remaining_counts = np.arange(len(uniforms), 0, -1)[:, None]
    return ndtri(np.cumprod(uniforms ** (1 / remaining_counts), axis=0))


def sample_polyhedral_normals(
    face_normals: FloatArray, offsets: FloatArray, uniforms: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return weighted standard normals u inside each region `face_normals @ u + offsets >= 0`.

    This is Genz's separation of variables. Every point is inside, however improbable the region.

    Parameters
    ----------
    face_normals : array of shape (region_count, m, m)
        The inward normal of each face, as a row.
    offsets : array of shape (region_count, m)
        The constant term of each face.
    uniforms : array of shape (m, point_count)
        Points in the unit cube.

    Returns
    -------
    u : array of shape (region_count, m, point_count)
    weights : array of shape (region_count, point_count)
        Each row sums to the probability of its region.
    """
    norms = np.linalg.norm(face_normals, axis=2)
    face_normals = face_normals / norms[..., None]
    offsets = offsets / norms

    # Take the most restrictive faces first. Rounding keeps the order stable between iterations.
    order = np.argsort(np.ceil(np.minimum(offsets, 0)), axis=1, kind="stable")
    face_normals = np.take_along_axis(face_normals, order[..., None], axis=1)
    offsets = np.take_along_axis(offsets, order, axis=1)

    # In the rotated coordinates y, face i involves only y[0] to y[i], and bounds y[i] from below.
    rotation, upper = np.linalg.qr(face_normals.mT)
    signs = np.where(np.diagonal(upper, axis1=1, axis2=2) < 0, -1, 1)
    rotation = rotation * signs[:, None, :]
    lower = upper.mT * signs[:, None, :]

    m, point_count = uniforms.shape
    y = np.zeros((len(face_normals), m, point_count))
    weights = np.full((len(face_normals), point_count), 1 / point_count)
    for i in range(m):
        partial_sum = offsets[:, i, None] + (lower[:, i, None] @ y)[:, 0]
        probability = ndtr(partial_sum / (lower[:, i, i, None] + _TINY))
        y[:, i] = -ndtri(np.maximum(probability * uniforms[i], _TINY))
        weights *= probability
    return rotation @ y, weights
