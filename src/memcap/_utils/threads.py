"""Run independent tasks on a thread pool.

Kernels release the GIL. Unlike `prange`, a thread pool is safe when the caller has threads of its
own, and KeyboardInterrupt is handled between tasks.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba

from memcap._utils.blas_limit import inherit_blas_limit
from memcap._utils.progress import track_progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough to keep the threads busy when tasks differ in duration.
_QUEUED_TASKS_PER_THREAD = 4


def get_thread_count() -> int:
    """Return NUMBA_NUM_THREADS or the number of cores, capped by any container CPU quota."""
    return min(int(numba.get_num_threads()), _get_cpu_quota())


@cache
def _get_cpu_quota() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def parallel_map(
    function: Callable[[Task], Result], tasks: Sequence[Task], label: str = ""
) -> Iterable[Result]:
    """Yield `function(task)` for each task in order, buffering only a few results at a time.

    A non-empty `label` enables a progress bar.
    """
    if len(tasks) <= 1:
        return map(function, tasks)
    thread_count = get_thread_count()
    results: Iterable[Result] = map(function, tasks)
    if thread_count > 1:
        results = _map_on_thread_pool(function, tasks, thread_count)
    if label:
        return track_progress(results, len(tasks), label)
    return results


def parallel_for(function: Callable[[Task], None], tasks: Sequence[Task], label: str = "") -> None:
    """Run `parallel_map` to completion, for tasks that each write their own slice of an array."""
    for _ in parallel_map(function, tasks, label):
        pass


def _map_on_thread_pool(
    function: Callable[[Task], Result], tasks: Sequence[Task], thread_count: int
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(thread_count, initializer=_initialize_worker)
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > _QUEUED_TASKS_PER_THREAD * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _initialize_worker() -> None:
    # Every core is in use, so a nested `parallel_map` runs serially.
    numba.set_num_threads(1)
    inherit_blas_limit()
