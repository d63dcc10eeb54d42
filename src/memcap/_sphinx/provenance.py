"""The repository, commit and package versions from which the book is built."""

import json
import os
import platform
import re
import subprocess
from importlib.metadata import distribution, version

from memcap._cli.chapters import find_source_directory
from memcap.book.text import format_markdown_table

_LISTED_PACKAGES = (
    "memcap",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "matplotlib",
    "plotly",
    "jupyter-book",
    "jupytext",
    "papermill",
)


def _run_git(*arguments: str) -> str:
    """Return git's output, or "" if git is missing or the sources are not a clone."""
    if not (find_source_directory() / ".git").exists():
        return ""
    try:
        command = ["git", "-C", str(find_source_directory()), *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""


def _read_install_origin() -> tuple[str, str]:
    """Return the URL and commit that pip recorded, if it installed memcap from git."""
    record = json.loads(distribution("memcap").read_text("direct_url.json") or "{}")
    return record.get("url", ""), record.get("vcs_info", {}).get("commit_id", "")


def get_commit_hash() -> str:
    """Return the commit of the sources, or "" if it is unknown."""
    return _run_git("rev-parse", "--verify", "--quiet", "HEAD") or _read_install_origin()[1]


def find_github_repository() -> str:
    """Return `owner/name` if the sources are known to be on GitHub, or else ""."""
    url = (
        os.environ.get("MEMCAP_REPOSITORY")
        or _run_git("remote", "get-url", "origin")
        or _read_install_origin()[0]
    )
    # Such as https://github.com/owner/name or git@github.com:owner/name.git.
    match = re.search(r"(?:^|[/@])github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", url)
    return match[1] if match else ""


def format_launch_links(docname: str) -> str:
    """Return Markdown links to a chapter on Binder and Colab, or "" for an unknown repository."""
    repository = find_github_repository()
    if not repository:
        return ""
    revision = get_commit_hash() or "HEAD"
    path = f"{docname}.ipynb"
    binder = f"https://mybinder.org/v2/gh/{repository}/{revision}?labpath={path}"
    colab = f"https://colab.research.google.com/github/{repository}/blob/{revision}/{path}"
    # Colab has the plotting libraries, and the extra [book] would replace its kernel.
    install = f"%pip install git+https://github.com/{repository}@{revision}"
    return f"Open this on [Binder]({binder}) or [Colab]({colab}). On Colab, first run `{install}`."


def format_versions_table() -> str:
    """Return a Markdown table of the commit and the installed versions."""
    commit = get_commit_hash()
    suffix = ", with local changes" if _run_git("status", "--porcelain") else ""
    rows = [
        ("commit", f"`{commit[:12]}`{suffix}" if commit else "not recorded"),
        ("Python", platform.python_version()),
        *((name, version(name)) for name in _LISTED_PACKAGES),
    ]
    return format_markdown_table(["This build", "Version"], rows)
