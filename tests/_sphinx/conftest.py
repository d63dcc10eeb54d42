import os

import pytest
from filelock import FileLock

from memcap._cli.commands import build_site


@pytest.fixture(scope="session")
def site(repository_root, tmp_path_factory):
    """The site, built from the stored outputs. The workers of pytest-xdist share one build."""
    shared_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared_directory = shared_directory.parent
    site_directory = shared_directory / "a site"
    with FileLock(shared_directory / "site.lock"):
        if not site_directory.exists():
            build_site(repository_root, site_directory)
    return site_directory
