"""BLAS has one thread inside `limit_blas_threads`, and the caller's own setting outside it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest import mock

import pytest
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before the tests set a limit.
from threadpoolctl import threadpool_info, threadpool_limits

from memcap._utils import blas_limit
from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.threads import parallel_map
from memcap.potts import random_patterns, separate

TIMEOUT_SECONDS = 60


class ThreadLocalLibrary(threading.local):
    """A mock of a BLAS library whose thread count is thread-local."""

    num_threads = 8

    def __init__(self, internal_api, threading_layer):
        self.internal_api = internal_api
        self.threading_layer = threading_layer
        self.history = []

    def set_num_threads(self, count):
        self.num_threads = count
        self.history.append(count)


@pytest.fixture(params=[("mkl", "intel"), ("openblas", "openmp")], ids=["mkl", "openblas"])
def thread_local_library(request):
    library = ThreadLocalLibrary(*request.param)
    blas_limit._find_blas_libraries.cache_clear()
    with mock.patch.object(blas_limit, "ThreadpoolController") as controller:
        controller().select().lib_controllers = [library]
        yield library
    blas_limit._find_blas_libraries.cache_clear()


@pytest.fixture
def two_blas_threads():
    with threadpool_limits(2, "blas"):
        if get_blas_thread_counts() != {2}:
            pytest.skip("this BLAS cannot be set to two threads")
        yield


def get_blas_thread_counts():
    return {entry["num_threads"] for entry in threadpool_info() if entry["user_api"] == "blas"}


def observe_overlapping_limits(get_count, set_count=lambda count: None):
    """Return two threads' counts inside and after their limits. The first to enter exits first."""
    first_entered, second_entered, first_exited = (threading.Event() for _ in range(3))

    def observe_first():
        set_count(3)
        with limit_blas_threads():
            first_entered.set()
            assert second_entered.wait(TIMEOUT_SECONDS)
            inside = get_count()
        after = get_count()
        first_exited.set()
        return inside, after

    def observe_second():
        set_count(5)
        assert first_entered.wait(TIMEOUT_SECONDS)
        with limit_blas_threads():
            second_entered.set()
            assert first_exited.wait(TIMEOUT_SECONDS)
            inside = get_count()
        return inside, get_count()

    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(observe_first), pool.submit(observe_second)]
        return [future.result() for future in futures]


@pytest.mark.usefixtures("two_blas_threads")
def test_limit_blas_threads_holds_until_the_last_overlapping_context_exits():
    counts_inside = [inside for inside, _ in observe_overlapping_limits(get_blas_thread_counts)]
    assert counts_inside == [{1}, {1}]
    assert get_blas_thread_counts() == {2}


def test_limit_blas_threads_restores_each_threads_own_limit(thread_local_library):
    library = thread_local_library
    counts = observe_overlapping_limits(lambda: library.num_threads, library.set_num_threads)
    assert counts == [(1, 3), (1, 5)]


def test_limit_blas_threads_restores_the_limit_after_nesting_and_an_error(thread_local_library):
    with pytest.raises(KeyError), limit_blas_threads(), limit_blas_threads():
        raise KeyError
    assert thread_local_library.history == [1, 1, 1, 8]


@pytest.mark.usefixtures("two_blas_threads")
def test_limit_blas_threads_lets_any_thread_set_a_limit_afterwards():
    def enter_and_exit():
        with limit_blas_threads():
            pass

    def get_counts_under_own_limit():
        with threadpool_limits(1, "blas"):
            return get_blas_thread_counts()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(enter_and_exit).result()
        assert get_counts_under_own_limit() == {1}
        enter_and_exit()
        assert pool.submit(get_counts_under_own_limit).result() == {1}
    assert get_blas_thread_counts() == {2}


@pytest.mark.parametrize(("context", "expected"), [(limit_blas_threads, 1), (nullcontext, 8)])
def test_parallel_map_workers_inherit_the_limit(
    monkeypatch, thread_local_library, context, expected
):
    monkeypatch.setattr("memcap._utils.threads.get_thread_count", lambda: 2)
    with context():
        assert thread_local_library.num_threads == expected
        assert set(parallel_map(lambda _: thread_local_library.num_threads, range(8))) == {expected}
    assert thread_local_library.num_threads == 8


def test_separate_limits_blas_and_restores_the_limit(thread_local_library):
    separate(*random_patterns(20, 10, 2, 2, rng=0), q=2, q_out=2)
    assert thread_local_library.history[0] == 1
    assert thread_local_library.history[-1] == 8
