"""A pytest plugin that sets the environment before a notebook's kernel starts."""

import os
from unittest import mock

import pytest

# A progress bar or the compilation notice would count as a notebook's output.
os.environ["MEMCAP_NO_PROGRESS"] = "1"
# nbval runs the chapters with the book's parameters.
os.environ["MEMCAP_ENFORCE"] = "1"
# The workers of pytest-xdist share the cores, and a BLAS thread that waits for one spins.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Divide the cores among the workers' notebook kernels, unless NUMBA_NUM_THREADS is set."""
    if item.path.suffix != ".ipynb":
        return (yield)
    worker_count = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    thread_count = max(1, os.cpu_count() // worker_count)
    with mock.patch.dict(os.environ):
        os.environ.setdefault("NUMBA_NUM_THREADS", str(thread_count))
        return (yield)


@pytest.fixture(autouse=True)
def isolate_doctest(request):
    """Run each doctest with no globals, in an empty working directory."""
    if isinstance(request.node, pytest.DoctestItem):
        request.node.dtest.globs.clear()
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
