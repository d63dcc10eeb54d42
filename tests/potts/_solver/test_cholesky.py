import numpy as np
import pytest

from memcap._utils.blas_limit import limit_blas_threads
from memcap.potts._solver import cholesky


@pytest.fixture(params=["lapack", "tiled"])
def factorize_definite(request, monkeypatch):
    if request.param == "tiled":
        monkeypatch.setattr(cholesky, "_MAX_LAPACK_ORDER", 0)
    return cholesky.factorize_definite


def draw_gram_matrix(order):
    rows = np.random.default_rng(order).normal(size=(2 * order, order))
    return rows.T @ rows


@pytest.mark.parametrize("order", [1, 256, 600])
def test_factorize_definite_overwrites_the_matrix_with_its_factor(factorize_definite, order):
    gram = draw_gram_matrix(order)
    matrix = np.tril(gram)
    factorize_definite(matrix)
    np.testing.assert_allclose(matrix, np.linalg.cholesky(gram), atol=1e-10)


def test_factorize_definite_raises_for_an_indefinite_matrix(factorize_definite):
    with pytest.raises(np.linalg.LinAlgError):
        factorize_definite(np.array([[1.0, 0], [2, 1]]))


def test_factorize_definite_is_independent_of_the_thread_count(
    factorize_definite, run_serial_and_parallel
):
    gram = draw_gram_matrix(900)

    def compute_factor():
        matrix = np.tril(gram)
        with limit_blas_threads():
            factorize_definite(matrix)
        return matrix

    np.testing.assert_array_equal(*run_serial_and_parallel(compute_factor))


def test_factorize_skipping_dependent_returns_the_dependent_columns():
    rows = np.random.default_rng(0).normal(size=(700, 300))
    rows[:, [7, 280]] = rows[:, [2, 5]] - rows[:, [3, 270]]
    factor = rows.T @ rows - 1e-6 * np.eye(300)
    kept = np.ix_(*[np.delete(np.arange(300), [7, 280])] * 2)
    expected = np.linalg.cholesky(factor[kept])
    assert cholesky.factorize_skipping_dependent(factor).tolist() == [7, 280]
    np.testing.assert_allclose(np.tril(factor)[kept], expected, atol=1e-9)
