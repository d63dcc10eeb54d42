"""Limit BLAS to one thread while memcap uses it, so that its rounding is reproducible.

Most builds of OpenBLAS have one thread count for the whole process. The first thread to enter
`limit_blas_threads` lowers it, and the last to exit restores it. MKL, and OpenBLAS on OpenMP, have
a thread-local count. Apple's Accelerate has none.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import LibController, ThreadpoolController

_lock = threading.Lock()
# The number of active `limit_blas_threads` contexts in all threads.
_active_context_count = 0
# The process-wide thread counts from before the first of them.
_saved_global_counts: dict[LibController, int] = {}


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread in this context. Contexts may nest, and overlap between threads."""
    global _active_context_count, _saved_global_counts
    with _lock:
        if _active_context_count == 0:
            _saved_global_counts = _set_blas_thread_counts_to_one(thread_local=False)
        _active_context_count += 1
    saved_local_counts = _set_blas_thread_counts_to_one(thread_local=True)
    try:
        yield
    finally:
        _set_thread_counts(saved_local_counts)
        with _lock:
            _active_context_count -= 1
            if _active_context_count == 0:
                _set_thread_counts(_saved_global_counts)


def inherit_blas_limit() -> None:
    """Apply any active limit to a new worker thread, which inherits no thread-local count."""
    if _active_context_count:
        _set_blas_thread_counts_to_one(thread_local=True)


def _set_blas_thread_counts_to_one(*, thread_local: bool) -> dict[LibController, int]:
    """Limit the thread-local or the process-wide libraries, and return their previous counts."""
    counts = {library: library.num_threads for library in _find_blas_libraries(thread_local)}
    _set_thread_counts(dict.fromkeys(counts, 1))
    return counts


def _set_thread_counts(counts: dict[LibController, int]) -> None:
    for library, count in counts.items():
        _allow_any_thread_to_set_blas_limit(library)  # Otherwise this setting might be ignored.
        library.set_num_threads(count)
        _allow_any_thread_to_set_blas_limit(
            library
        )  # Otherwise the caller's next setting might be.


def _allow_any_thread_to_set_blas_limit(library: LibController) -> None:
    """Let any thread set the count. From threadpoolctl 3.8, only the first to set OpenBLAS may."""
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread(force=True)


@cache
def _find_blas_libraries(thread_local: bool) -> list[LibController]:
    import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be found.

    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    return [library for library in libraries if _has_thread_local_count(library) == thread_local]


def _has_thread_local_count(library: LibController) -> bool:
    if library.internal_api == "openblas":
        return bool(library.threading_layer == "openmp")
    # threadpoolctl sets MKL's thread-local count from 3.7 on, and its global count before that.
    return bool(library.internal_api == "mkl")
