"""A book of one small chapter, on which the tests run the `memcap` command."""

import shutil
import signal
import subprocess
import sys

import pytest

from memcap._cli import chapters
from memcap._cli.main import main

CHAPTER = """# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Tiny
#
# **Answer.** Yes.

# %% tags=["parameters"]
size = 2
text = "plain"
ranges = {"size": (-1, 9)}

# %%
import fcntl, os, pathlib, subprocess, time
if pathlib.Path("block").exists():
    fcntl.flock(lock := open("lock", "w"), fcntl.LOCK_EX)
    subprocess.Popen("sleep 60; touch orphan", shell=True, stdin=lock)
    pathlib.Path("blocked").touch()
    time.sleep(100)
if size < 0:
    os.kill(os.getpid(), 9)
quotient = 4 // size

# %% tags=["setup"]
from memcap.book import Claims, mark_rerun, say
mark_rerun(globals(), size=2, text="plain")

# %%
say(f"{text} {quotient}")
Claims("A third paper").test(
    "even", where="here", statement="It is even.", paper="2", ours=str(size), criterion="even",
    holds=size % 2 == 0, expect="reproduced",
)
"""


class CliRunner:
    """Runs `memcap` in a temporary working directory, with the book's sources under it."""

    def __init__(self, repository_root, directory, monkeypatch, capsys):
        self.monkeypatch = monkeypatch
        self.capsys = capsys
        self.directory = directory
        self.source_directory = sources = directory / "sources"
        (sources / "notebooks").mkdir(parents=True)
        shutil.copytree(repository_root / "book" / "_static", sources / "book" / "_static")
        shutil.copy(repository_root / "book" / "references.bib", sources / "book")
        shutil.copy(repository_root / "_config.yml", sources)
        (sources / "book" / "home.md").write_text("# Home\n\n{{ verdicts }}\n")
        (sources / "_toc.yml").write_text(
            "format: jb-book\nroot: book/home\nparts:\n- chapters:\n  - file: notebooks/tiny\n"
        )
        self.script_path = sources / "notebooks" / "tiny.py"
        self.script_path.write_text(CHAPTER)
        monkeypatch.chdir(directory)
        monkeypatch.setattr(chapters, "find_checkout", lambda: sources)

    def edit_chapter(self, old, new):
        """Write the original chapter, with `old` replaced by `new`."""
        assert old in CHAPTER
        self.script_path.write_text(CHAPTER.replace(old, new))

    def start_subprocess(self, *arguments):
        """Start the command in a new process, which takes a second or two."""
        code = (
            "import pathlib, memcap._cli.main, memcap._cli.chapters as chapters\n"
            f"chapters.find_checkout = lambda: pathlib.Path({str(self.source_directory)!r})\n"
            "memcap._cli.main.main()"
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", code, *arguments], **pipes)

    def run_main(self, *arguments):
        """Run the command in this process, and return its captured `out` and `err`."""
        self.monkeypatch.setattr(sys, "argv", ["memcap", *arguments])
        main()
        return self.capsys.readouterr()

    def expect_success(self, *arguments):
        """Run the command, assert that stderr is empty, and return stdout."""
        stdout, stderr = self.run_main(*arguments)
        assert stderr == ""
        return stdout

    def expect_failure(self, *arguments):
        """Run the command, assert that it exits with a message, and return the message."""
        with pytest.raises(SystemExit) as exit_info:
            self.run_main(*arguments)
        return exit_info.value.code

    def read_files(self, subdirectory):
        paths = (self.directory / subdirectory).rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def cli(repository_root, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # The command would replace pytest's.
    return CliRunner(repository_root, tmp_path / "my {odd} directory", monkeypatch, capsys)
