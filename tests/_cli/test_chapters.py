import tomllib
from pathlib import Path

import pytest

from memcap._cli import chapters, commands
from memcap._utils.exceptions import InputError


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    """Make the package appear to be installed from a wheel, and run outside any clone."""
    directory = tmp_path / "lib" / "site-packages"
    monkeypatch.setattr(chapters, "__file__", str(directory / "memcap" / "_cli" / "chapters.py"))
    monkeypatch.chdir(tmp_path)
    return directory


def test_read_chapter_lists_the_chapters_for_an_unknown_name(cli):
    assert cli.expect_failure("run", "tony").endswith("no chapter 'tony'; the chapters are tiny")


@pytest.mark.usefixtures("site_packages")
def test_installed_package_refreshes_a_clone_and_never_itself(repository_root, monkeypatch):
    with pytest.raises(InputError, match="run it inside one"):
        commands.refresh_stored_outputs([])
    monkeypatch.chdir(repository_root / "book")
    assert chapters.find_checkout() == chapters.find_source_directory() == repository_root


def test_find_source_directory_matches_the_layout_of_the_wheel(repository_root, site_packages):
    project = tomllib.loads((repository_root / "pyproject.toml").read_text("utf-8"))
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    source_directory = chapters.find_source_directory().relative_to(site_packages)
    for name in ("_config.yml", "_toc.yml", "book", "notebooks"):
        assert Path(included[name]) == source_directory / name
