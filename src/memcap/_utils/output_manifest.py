"""Replace a job's output files as one transaction, and never overwrite an untracked file.

The output directory holds a manifest, `.memcap.json`: for each job, the SHA-256 of each file that
it wrote. The commands use it, and so does a report that runs in Jupyter.
"""

import hashlib
import json
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_MANIFEST_NAME = ".memcap.json"

# For each relative path, its valid digests. There are two only while the file is being replaced.
Digests = dict[str, list[str]]


@contextmanager
def stage_outputs(
    output_directory: Path, job: str, expected_names: Iterable[str]
) -> Iterator[Path]:
    """Yield an empty directory, whose files replace the job's previous outputs on success.

    The previous outputs and `expected_names` are checked first, so that a conflict is reported
    before the work.
    """
    tracked = _read_manifest(output_directory).get(job, {})
    _check_overwrite_conflicts(output_directory, [*expected_names, *tracked], tracked)
    output_directory.mkdir(parents=True, exist_ok=True)
    work_directory = output_directory / f".memcap-{job}"
    try:
        lock = FileLock(f"{work_directory}.lock").acquire(blocking=False)
    except Timeout:
        raise BlockingIOError(f"another memcap is writing {job} to {output_directory}") from None
    with lock:
        shutil.rmtree(work_directory, ignore_errors=True)
        staging_directory = work_directory / "staging"
        staging_directory.mkdir(parents=True)
        try:
            yield staging_directory
            with FileLock(output_directory / ".memcap.lock"), _ignore_interrupts():
                _commit_outputs(staging_directory, output_directory, job)
        finally:
            shutil.rmtree(work_directory, ignore_errors=True)


def _commit_outputs(staging_directory: Path, output_directory: Path, job: str) -> None:
    """Move the staged files into `output_directory`. If any step fails, undo the earlier steps."""
    manifest = _read_manifest(output_directory)
    tracked = manifest.get(job, {})
    staged = _hash_directory(staging_directory)
    _check_overwrite_conflicts(output_directory, staged, tracked)
    unstaged = tracked.keys() - staged.keys()
    stale = [name for name in unstaged if _is_tracked(output_directory, name, tracked)]
    both_versions = tracked | {name: tracked.get(name, []) + staged[name] for name in staged}
    work_directory = staging_directory.parent

    def write_manifest(contents: dict[str, Digests]) -> None:
        temporary_file = work_directory / _MANIFEST_NAME
        with _add_path_to_os_errors(output_directory / _MANIFEST_NAME):
            temporary_file.write_text(json.dumps(contents, indent=0), "utf-8")
            temporary_file.replace(output_directory / _MANIFEST_NAME)

    with ExitStack() as rollback:
        # If the process is killed from here on, both versions of each file are tracked.
        write_manifest(manifest | {job: both_versions})
        rollback.callback(write_manifest, manifest)
        for index, name in enumerate([*stale, *staged]):
            path = output_directory / name
            with _add_path_to_os_errors(path):
                if path.exists():
                    _move_with_rollback(path, work_directory / f"backup-{index}", rollback)
                if name in staged:
                    _move_with_rollback(staging_directory / name, path, rollback)
        write_manifest(manifest | {job: staged})
        rollback.pop_all()


def _move_with_rollback(source: Path, destination: Path, rollback: ExitStack) -> None:
    """Move a file, creating its parent directories, and push the inverse steps on `rollback`."""
    for parent in reversed(destination.parents):
        if not parent.exists():
            parent.mkdir()
            rollback.callback(parent.rmdir)
    source.replace(destination)
    rollback.callback(destination.replace, source)


@contextmanager
def _add_path_to_os_errors(path: Path) -> Iterator[None]:
    """Re-raise an OSError with a message that names `path` and not a temporary file."""
    try:
        yield
    except OSError as error:
        raise type(error)(
            f"cannot replace {path}: {error.strerror or error}; close any program that has it "
            "open, or choose another --out. The previous output is unchanged"
        ) from error


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Ignore SIGINT and SIGTERM, so that neither can interrupt a commit or its rollback."""
    with ExitStack() as restore:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.signal(signal_number, signal.SIG_IGN)
            restore.callback(signal.signal, signal_number, handler)
        yield


def _read_manifest(output_directory: Path) -> dict[str, Digests]:
    path = output_directory / _MANIFEST_NAME
    try:
        jobs = json.loads(path.read_text("utf-8")) if path.exists() else {}
        manifest = {}
        for job, files in jobs.items():
            manifest[job] = {name: list(digests) for name, digests in files.items()}
        return manifest
    except (ValueError, AttributeError, TypeError):
        message = f"{path} is corrupt; move the directory away, or choose another --out"
        raise OSError(message) from None


def _hash_directory(directory: Path) -> Digests:
    """Return the digest of each file under `directory`, keyed by its relative path."""
    files = (path for path in sorted(directory.rglob("*")) if path.is_file())
    return {path.relative_to(directory).as_posix(): [_hash_file(path)] for path in files}


def _hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _check_overwrite_conflicts(
    output_directory: Path, names: Iterable[str], tracked: Digests
) -> None:
    """Raise an OSError if writing any of `names` would overwrite an untracked or edited file."""
    for name in names:
        path = output_directory / name
        is_untracked = os.path.lexists(path) and not _is_tracked(output_directory, name, tracked)
        if is_untracked and not _is_jupyter_book_output(output_directory, path):
            cause = "has been edited" if name in tracked else "was not written by memcap"
            raise FileExistsError(f"{path} {cause}; move it away, or choose another --out")
        for parent in path.parents:
            if parent.is_file():
                raise NotADirectoryError(f"{parent} is not a directory; choose another --out")


def _is_tracked(output_directory: Path, name: str, tracked: Digests) -> bool:
    """Return True if `name` is a regular file whose digest is in `tracked`."""
    path = output_directory / name
    return path.is_file() and not path.is_symlink() and _hash_file(path) in tracked.get(name, [])


def _is_jupyter_book_output(output_directory: Path, path: Path) -> bool:
    """Return True if `jupyter-book build`, which touches `.buildinfo` last, wrote `path`."""
    stamp = output_directory / "html" / ".buildinfo"
    has_plain_build = (output_directory / ".doctrees").exists() and stamp.exists()
    if not (has_plain_build and stamp.parent in path.parents):
        return False
    # A file that is moved in keeps its mtime, but not its ctime.
    status = path.lstat()
    return max(status.st_mtime, status.st_ctime) <= stamp.stat().st_mtime
