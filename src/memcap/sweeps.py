"""Repeat a seeded experiment over many settings, on any number of cores or on a cluster."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.progress import track_progress
from memcap._utils.threads import get_thread_count
from memcap._utils.type_aliases import Seed
from memcap._utils.validation import reject_masked_values, validate_integer


def sweep(
    experiment: Callable[..., Any], settings: Iterable[Any], repeats: int, *, rng: Seed
) -> list[list[Any]]:
    """Call `experiment(setting, rng)` `repeats` times for each setting.

    Each call gets its own generator, which depends only on `rng` and the call's indices in the
    sweep. So the results are the same wherever they are computed. They run in one process for each
    core, unless `joblib.parallel_config` says otherwise: `n_jobs=1` runs them serially, and
    `backend="dask"` sends them to the current Dask client.

    Returns
    -------
    list of lists
        `results[i][k]` is repeat k of setting i.

    Examples
    --------
    >>> import numpy as np
    >>> from memcap.sweeps import sweep
    >>> rolls = sweep(lambda sides, rng: rng.integers(sides), [2, 6], repeats=100, rng=0)
    >>> np.max(rolls, axis=1).tolist()
    [1, 5]
    """
    settings = list(settings)
    reject_masked_values("settings", settings)
    repeats = validate_integer("repeats", repeats, 1)
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()
    backend, job_count = get_active_backend()
    job_count = job_count or get_thread_count()
    calls = (
        delayed(_run_experiment)(
            experiment, setting, [*entropy, index, repeat], is_serial=job_count == 1
        )
        for index, setting in enumerate(settings)
        for repeat in range(repeats)
    )
    return_as = "generator" if backend.supports_return_generator else "list"
    with warnings.catch_warnings():
        # joblib mistakes numba's compiler for a leak, and restarts the worker. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while")
        results = Parallel(job_count, return_as=return_as)(calls)
        flat_results = list(track_progress(results, len(settings) * repeats, "Sweeping"))
    return [flat_results[start : start + repeats] for start in range(0, len(flat_results), repeats)]


def _run_experiment(
    experiment: Callable[..., Any], setting: Any, seed: list[int], is_serial: bool
) -> Any:
    """Call `experiment` with BLAS on one thread, and numba too unless `is_serial`."""
    thread_count = numba.get_num_threads()
    if not is_serial:
        numba.set_num_threads(1)  # The other workers use the other cores.
    try:
        with limit_blas_threads():
            return experiment(setting, np.random.default_rng(seed))
    finally:
        numba.set_num_threads(thread_count)
