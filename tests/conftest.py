from pathlib import Path

import numba
import pytest
from hypothesis import settings

from memcap._utils.threads import get_thread_count

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository_root():
    """The root directory of the repository."""
    return Path(__file__).parents[1]


@pytest.fixture
def run_serial_and_parallel():
    """Call a function with one thread and with all of them, and return both results."""
    thread_count = numba.get_num_threads()
    if get_thread_count() < 2:
        pytest.skip("there is only one thread to compare")

    def call_serial_and_parallel(function, *arguments, **keywords):
        numba.set_num_threads(1)
        serial = function(*arguments, **keywords)
        numba.set_num_threads(thread_count)
        return serial, function(*arguments, **keywords)

    yield call_serial_and_parallel
    numba.set_num_threads(thread_count)
