"""Each test runs a copy of `memcap._utils`, with two kernels of its own, in new processes."""

import os
import pty
import shutil
import subprocess
import sys

import nbclient
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from memcap._utils.jit import COMPILATION_NOTICE
from memcap._utils.progress import NO_PROGRESS_VARIABLE

KERNEL_HEADER = "from memcap._utils.jit import jit_kernel\n@jit_kernel\n"
CALLEE = KERNEL_HEADER + "def get_offset(): return 1"
CALLER = f"from memcap.callee import get_offset\n{KERNEL_HEADER}def add(x): return x + get_offset()"
PROGRAM = "from memcap.caller import add\nprint(add({}), add.stats.cache_hits.total())"
# The limit admits an index, and no data file.
LIMIT_FILE_SIZE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
EXIT_BEFORE_DATA = """
import os, numba.core.caching as caching
save_data = caching.IndexDataCacheFile._save_data
caching.IndexDataCacheFile._save_data = (
    lambda self, name, data: os._exit(0) if "add" in name else save_data(self, name, data)
)"""


@pytest.fixture
def package(repository_root, tmp_path, monkeypatch):
    directory = tmp_path / "memcap"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        repository_root / "src" / "memcap" / "_utils", directory / "_utils", ignore=ignored
    )
    (directory / "__init__.py").touch()
    (directory / "callee.py").write_text(CALLEE)
    (directory / "caller.py").write_text(CALLER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    return directory


def run_kernel(argument=0, *, setup="", stderr=None):
    """Return the kernel's result and its number of cache hits, as printed by a new process."""
    command = [sys.executable, "-c", f"{setup}\n{PROGRAM.format(argument)}"]
    return subprocess.check_output(command, stderr=stderr, text=True).strip()


def edit_callee(package):
    (package / "callee.py").write_text(CALLEE.replace("return 1", "return 100"))


def read_terminal_stderr():
    """Run the kernel with a pseudo-terminal as its stderr, and return what it wrote there."""
    controller, terminal = pty.openpty()
    with open(controller, "rb", 0) as reader, open(terminal, "wb", 0) as writer:
        run_kernel(stderr=writer)
        writer.write(b"END")
        text = b""
        while not text.endswith(b"END"):
            text += reader.read(4096)
    return text.decode().removesuffix("END").strip()


def test_jit_kernel_recompiles_after_edit_to_another_file(package):
    assert run_kernel() == "1 0"
    assert run_kernel() == "1 1"
    edit_callee(package)
    assert run_kernel() == "100 0"


@pytest.mark.parametrize(
    ("setup", "expected"),
    [(LIMIT_FILE_SIZE, "100 0"), (EXIT_BEFORE_DATA, "")],
    ids=["write fails", "process exits"],
)
def test_jit_kernel_runs_new_code_if_only_the_index_was_written(package, setup, expected):
    run_kernel()
    (index_path,) = package.rglob("*add*.nbi")
    (data_path,) = package.rglob("*add*.nbc")
    old_index, old_data = index_path.read_bytes(), data_path.read_bytes()
    edit_callee(package)
    assert run_kernel(setup=setup) == expected
    assert index_path.read_bytes() != old_index
    assert data_path.read_bytes() == old_data
    assert run_kernel() == "100 0"
    assert run_kernel() == "100 1"


def test_jit_kernel_ignores_data_that_a_racing_process_wrote_for_another_signature(package):
    """Both processes read an empty index, so both choose the first data file."""
    run_kernel(0)
    (index_path,) = package.rglob("*add*.nbi")
    integer_index = index_path.read_bytes()
    index_path.unlink()
    assert run_kernel(0.5) == "1.5 0"
    index_path.write_bytes(integer_index)
    assert run_kernel(0) == "1 0"


def truncate_file(path):
    os.truncate(path, path.stat().st_size // 2)


def zero_middle_bytes(path):
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 200] = bytes(200)
    path.write_bytes(content)


def make_unreadable(path):
    """Replace `path` with a symbolic link to itself, since root ignores permissions."""
    path.unlink()
    path.symlink_to(path)


@pytest.mark.parametrize("corrupt_file", [truncate_file, zero_middle_bytes, make_unreadable])
def test_jit_kernel_replaces_corrupt_cache_files(package, corrupt_file):
    run_kernel()
    for suffix in ("nbi", "nbc"):
        for path in list(package.rglob(f"*add*.{suffix}")):
            corrupt_file(path)
        assert run_kernel() == "1 0"
    assert run_kernel() == "1 1"


def test_jit_kernel_runs_without_a_cache_directory(package):
    setup = "import numba.core.caching as caching; caching.CacheImpl._locator_classes.clear()"
    assert run_kernel(setup=setup) == "1 0"
    assert not list(package.rglob("*.nbi"))


@pytest.mark.usefixtures("package")
def test_compilation_notice_appears_once_in_a_terminal_and_only_on_a_cache_miss(monkeypatch):
    monkeypatch.delenv(NO_PROGRESS_VARIABLE)
    assert read_terminal_stderr() == COMPILATION_NOTICE
    assert read_terminal_stderr() == ""


@pytest.mark.usefixtures("package")
def test_compilation_notice_is_silenced_by_no_progress_variable_or_redirection(monkeypatch):
    assert read_terminal_stderr() == ""
    monkeypatch.delenv(NO_PROGRESS_VARIABLE)
    assert run_kernel(0.5, stderr=subprocess.STDOUT) == "1.5 0"


@pytest.mark.usefixtures("package")
def test_compilation_notice_goes_to_stdout_in_a_notebook(monkeypatch):
    monkeypatch.delenv(NO_PROGRESS_VARIABLE)
    (cell,) = nbclient.execute(new_notebook(cells=[new_code_cell(PROGRAM.format(0))])).cells
    assert {output.name for output in cell.outputs} == {"stdout"}
    assert "".join(output.text for output in cell.outputs) == f"{COMPILATION_NOTICE}\n1 0\n"
