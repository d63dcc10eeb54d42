import os
import warnings

import numpy as np
import pytest
from joblib import parallel_config

from memcap._utils.exceptions import InputError
from memcap._utils.threads import get_thread_count
from memcap.potts import longest_separable_prefix, random_patterns
from memcap.sweeps import sweep


def run_sweep():
    """Return the thresholds, and the ids of the processes that computed them."""

    def measure_threshold(n, rng):
        inputs, labels = random_patterns(5 * n, n, 2, 3, rng=rng)
        return longest_separable_prefix(inputs, labels, q=2, q_out=3), os.getpid()

    results = np.array(sweep(measure_threshold, [10, 30], repeats=12, rng=0))
    return results[..., 0].tolist(), set(results[..., 1].flat)


@pytest.fixture(scope="module")
def serial_thresholds():
    with parallel_config(n_jobs=1):
        thresholds, process_ids = run_sweep()
    assert process_ids == {os.getpid()}
    assert len(set(thresholds[1])) > 3
    return thresholds


def test_sweep_in_two_processes_matches_serial_results(serial_thresholds):
    with parallel_config(n_jobs=2):
        thresholds, process_ids = run_sweep()
    assert thresholds == serial_thresholds
    assert os.getpid() not in process_ids


def test_sweep_on_dask_cluster_matches_serial_results(serial_thresholds):
    distributed = pytest.importorskip("distributed")
    loopback_options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": None,
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback_options) as cluster,
        distributed.Client(cluster) as client,
        parallel_config(backend="dask"),
    ):
        thresholds, process_ids = run_sweep()
        assert process_ids <= set(client.run(os.getpid).values())
    assert thresholds == serial_thresholds


def draw_number_and_thread_count(setting, rng):
    return rng.random(), get_thread_count()


def test_sweep_gives_each_call_a_distinct_stream_determined_by_rng():
    def collect_draws(rng):
        with parallel_config(n_jobs=1):
            return (
                np.array(sweep(draw_number_and_thread_count, "aa", 3, rng=rng))[..., 0]
                .ravel()
                .tolist()
            )

    generator = np.random.default_rng(0)
    assert collect_draws(0) == collect_draws(generator)
    assert len({*collect_draws(0), *collect_draws(1), *collect_draws(generator)}) == 18


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_sweep_limits_each_worker_to_one_thread(backend):
    with parallel_config(backend, n_jobs=2), warnings.catch_warnings(action="ignore"):
        assert {
            thread_count
            for _, thread_count in sweep(draw_number_and_thread_count, [0], 4, rng=0)[0]
        } == {1}


def test_sweep_respects_cpu_quota(monkeypatch):
    monkeypatch.setattr("memcap._utils.threads._get_cpu_quota", lambda: 1)
    assert sweep(lambda *_: os.getpid(), [0], 3, rng=0) == [[os.getpid()] * 3]


def test_sweep_groups_results_by_setting():
    with parallel_config(n_jobs=1):
        assert sweep(lambda setting, _: setting, iter("ab"), 3, rng=0) == [["a"] * 3, ["b"] * 3]


@pytest.mark.parametrize(
    ("settings", "repeats", "message"),
    [([1], 0, "repeats must be at least 1"), (np.ma.masked_equal([1, 2], 2), 1, "masked")],
)
def test_sweep_rejects_invalid_arguments(settings, repeats, message):
    with pytest.raises(InputError, match=message):
        sweep(draw_number_and_thread_count, settings, repeats, rng=0)
