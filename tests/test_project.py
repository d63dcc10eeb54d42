import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name


@pytest.fixture
def project(repository_root):
    return tomllib.loads((repository_root / "pyproject.toml").read_text("utf-8"))


def parse_requirements(project, *groups):
    lines = project["project"]["dependencies"] + project["project"]["optional-dependencies"]["book"]
    for group in groups:
        lines += project["dependency-groups"][group]
    return set(map(Requirement, lines))


def test_conda_environment_matches_pyproject(repository_root, project):
    *conda, pip = yaml.safe_load((repository_root / "environment.yml").read_text("utf-8"))[
        "dependencies"
    ]
    lines = [line.replace("matplotlib-base", "matplotlib") for line in conda + pip["pip"]]
    assert lines[0].removeprefix("python=") in SpecifierSet(project["project"]["requires-python"])
    assert (lines[1], lines[-1]) == ("pip", "-e .")
    assert set(map(Requirement, lines[2:-1])) == parse_requirements(project, "dev")


def test_lock_file_matches_pyproject_and_names_only_pypi(repository_root, project):
    text = (repository_root / "uv.lock").read_text("utf-8")
    (metadata,) = (p["metadata"] for p in tomllib.loads(text)["package"] if p["name"] == "memcap")
    locked = {
        Requirement(entry["name"] + entry.get("specifier", ""))
        for entry in metadata["requires-dist"] + metadata["requires-dev"]["dev"]
    }
    assert parse_requirements(project, "dev") <= locked
    hosts = set(re.findall(r'(?:url|registry|path) = "(?:https://)?([^/"]*)', text))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}


def list_loaded_modules(*imports):
    """Return the contents of `sys.modules` after `imports` are imported in a new process."""
    code = f"import sys, {', '.join(imports)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def list_imported_names(path):
    """Return the absolute name of everything that a source file imports, at any depth."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def test_book_does_not_import_pandas():
    assert "pandas" not in list_loaded_modules("memcap.book")


def test_library_loads_no_jupyter_or_matplotlib():
    names = ["potts", "hopfield", "stats", "sweeps", "estimator", "files", "reports"]
    loaded = list_loaded_modules(*(f"memcap.{name}" for name in names))
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "IPython", "nbformat", "memcap.book"}


@pytest.mark.parametrize(
    ("importers", "forbidden"),
    [
        (r"_utils/", r"memcap(?!\._utils)"),
        (r"potts/_solver/", r"memcap(?!\._utils|\.potts\._solver)"),
        (r"potts/_theory/", r"memcap(?!\._utils|\.potts\._theory)"),
        (r"hopfield/_engines/", r"memcap(?!\._utils|\.hopfield\._engines)"),
        (r"potts/|hopfield/", r"memcap\.(estimator|files|reports)"),
        (r"(?!potts/)", r"memcap\.potts\._"),
        (r"(?!hopfield/)", r"memcap\.hopfield\._"),
        (r"(?!book/|_cli/|_sphinx/)", r"memcap\.book|IPython|matplotlib"),
        (r"(?!_cli/|_sphinx/|__main__)", r"memcap\._cli"),
        (r"(?!_sphinx/)", r"memcap\._sphinx"),
    ],
)
def test_imports_follow_the_layers(repository_root, importers, forbidden):
    package = repository_root / "src" / "memcap"
    paths = [path.relative_to(package).as_posix() for path in package.rglob("*.py")]
    imports = [
        (path, name)
        for path in paths
        if re.match(importers, path)
        for name in list_imported_names(package / path)
    ]
    assert imports
    assert not [(path, name) for path, name in imports if re.match(forbidden, name)]


def test_every_imported_package_is_a_declared_dependency(repository_root, project):
    declared = {canonicalize_name(requirement.name) for requirement in parse_requirements(project)}
    paths = [
        *(repository_root / "src").rglob("*.py"),
        *(repository_root / "notebooks").glob("*.py"),
    ]
    imported = {name.partition(".")[0] for path in paths for name in list_imported_names(path)}
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"memcap"}:
        assert declared & set(map(canonicalize_name, providers[module])), module


def test_threadpoolctl_is_required_with_a_thread_local_limit_for_mkl(project):
    """Version 3.6 sets MKL's global count, so overlapping limits would not be restored."""
    (requirement,) = (r for r in parse_requirements(project) if r.name == "threadpoolctl")
    assert "3.6.0" not in requirement.specifier
