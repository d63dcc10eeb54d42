import errno
import hashlib
import json
import os
import re
import signal
from pathlib import Path

import pytest

from memcap._utils.output_manifest import stage_outputs

OLD_FILES = {"a.csv": "old a", "stale.csv": "stale", "z.html": "old z"}
NEW_FILES = {"a.csv": "new a", "deep/er/added.csv": "added", "z.html": "new z"}


def write_outputs(output_directory, files, job="report"):
    with stage_outputs(output_directory, job, []) as staging_directory:
        for name, text in files.items():
            (staging_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / name).write_text(text)


def read_tree(directory):
    """Return the text of each file, and None for each subdirectory. Lock files are omitted."""
    return {
        path.relative_to(directory).as_posix(): path.read_text() if path.is_file() else None
        for path in directory.rglob("*")
        if path.suffix != ".lock"
    }


def read_outputs(directory):
    return {name: text for name, text in read_tree(directory).items() if text and name[0] != "."}


def patch_replace(monkeypatch, callback):
    """Call `callback(source, destination)` before each `Path.replace`."""
    original_replace = Path.replace

    def replace(source, destination):
        callback(source, destination)
        return original_replace(source, destination)

    monkeypatch.setattr(Path, "replace", replace)


def test_stage_outputs_replaces_and_deletes_only_the_jobs_own_files(tmp_path):
    write_outputs(tmp_path, OLD_FILES)
    write_outputs(tmp_path, {"other.csv": "other"}, job="other")
    (tmp_path / "notes.txt").write_text("notes")
    write_outputs(tmp_path, NEW_FILES)
    assert read_outputs(tmp_path) == NEW_FILES | {"other.csv": "other", "notes.txt": "notes"}
    manifest = json.loads((tmp_path / ".memcap.json").read_text())
    assert set(manifest["other"]) == {"other.csv"}
    assert manifest["report"] == {
        name: [hashlib.sha256(text.encode()).hexdigest()] for name, text in NEW_FILES.items()
    }


@pytest.mark.parametrize("name", [*OLD_FILES | NEW_FILES, ".memcap.json"])
def test_stage_outputs_rolls_back_and_names_a_file_that_is_open(tmp_path, monkeypatch, name):
    def deny_access(*paths):
        if tmp_path / name in paths:
            raise PermissionError(errno.EACCES, "in use by another process")

    write_outputs(tmp_path, OLD_FILES)
    expected = read_tree(tmp_path)
    with monkeypatch.context() as patch:
        patch_replace(patch, deny_access)
        with pytest.raises(PermissionError, match=re.escape(f"{tmp_path / name}: in use by")):
            write_outputs(tmp_path, NEW_FILES)
    assert read_tree(tmp_path) == expected
    write_outputs(tmp_path, NEW_FILES)
    assert read_outputs(tmp_path) == NEW_FILES


# Two writes of the manifest, three backups and three new files.
@pytest.mark.parametrize("failing_step", range(8))
def test_stage_outputs_rolls_back_a_failure_at_any_step(tmp_path, monkeypatch, failing_step):
    steps = iter(range(100))

    def fail_once(*_):
        if next(steps) == failing_step:
            raise OSError(errno.ENOSPC, "disk full")

    write_outputs(tmp_path, OLD_FILES)
    expected = read_tree(tmp_path)
    patch_replace(monkeypatch, fail_once)
    with pytest.raises(OSError, match="disk full"):
        write_outputs(tmp_path, NEW_FILES)
    assert read_tree(tmp_path) == expected


def test_stage_outputs_tracks_every_file_at_every_step_in_case_of_a_crash(tmp_path, monkeypatch):
    is_tracked = []

    def record_tracking(*_):
        tracked = json.loads((tmp_path / ".memcap.json").read_text())["report"]
        for name, text in read_outputs(tmp_path).items():
            is_tracked.append(hashlib.sha256(text.encode()).hexdigest() in tracked.get(name, []))

    write_outputs(tmp_path, OLD_FILES)
    patch_replace(monkeypatch, record_tracking)
    write_outputs(tmp_path, NEW_FILES)
    assert set(is_tracked) == {True}


def test_stage_outputs_ignores_sigint_only_while_committing(tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    patch_replace(monkeypatch, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    write_outputs(tmp_path, NEW_FILES)
    assert read_outputs(tmp_path) == NEW_FILES
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.csv", "a.csv has been edited"),
        ("stale.csv", "stale.csv has been edited"),
        ("deep/er/added.csv", "added.csv was not written by memcap"),
        ("deep", "deep is not a directory"),
        (".memcap.json", "json is corrupt"),
    ],
)
def test_stage_outputs_raises_instead_of_overwriting_a_users_file(tmp_path, name, message):
    write_outputs(tmp_path, OLD_FILES)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("[1")
    expected = read_tree(tmp_path)
    with pytest.raises(OSError, match=message):
        write_outputs(tmp_path, NEW_FILES)
    assert read_tree(tmp_path) == expected


def test_stage_outputs_keeps_a_stale_file_that_is_edited_during_the_run(tmp_path):
    write_outputs(tmp_path, OLD_FILES)
    with stage_outputs(tmp_path, "report", []):
        (tmp_path / "stale.csv").write_text("my edit")
    assert read_outputs(tmp_path) == {"stale.csv": "my edit"}


def test_stage_outputs_raises_for_a_symbolic_link_even_with_tracked_content(tmp_path):
    write_outputs(tmp_path, OLD_FILES)
    (tmp_path / "a.csv").rename(tmp_path / "mine.csv")
    (tmp_path / "a.csv").symlink_to("mine.csv")
    with pytest.raises(FileExistsError, match=r"a\.csv has been edited"):
        write_outputs(tmp_path, NEW_FILES)
