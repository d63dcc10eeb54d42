import fcntl
import importlib
import json
import os
import re
import signal
import sys
import time

from memcap._cli.execution import _list_input_error_class_names
from memcap._utils.exceptions import InputError
from memcap._utils.jit import COMPILATION_NOTICE
from memcap._utils.progress import NO_PROGRESS_VARIABLE

DIVISION = "quotient = 4 // size"


def test_input_error_subclass_prints_only_its_message(cli):
    cli.edit_chapter(DIVISION, "from memcap.files import FileError\nraise FileError('bad\\nrow')")
    assert cli.expect_failure("run", "tiny") == "memcap: bad\nrow"


def test_other_value_error_prints_location_traceback_and_versions(cli):
    cli.edit_chapter(DIVISION, "import json\njson.loads('[')")
    message = cli.expect_failure("run", "tiny")
    assert message.startswith("memcap: tiny, cell 3: JSONDecodeError: Expecting value")
    assert re.search(r"Traceback.*decoder\.py.*Versions: memcap \d", message, re.DOTALL)
    assert "\x1b" not in message


def test_other_error_with_a_one_line_traceback_is_reported_as_a_bug(cli):
    terse_error = "class Terse(Exception):\n    _render_traceback_ = lambda self: ['x']"
    cli.edit_chapter(DIVISION, f"{terse_error}\nraise Terse('x')")
    assert cli.expect_failure("run", "tiny").startswith("memcap: tiny, cell 3: Terse: x")


def test_list_input_error_names_covers_every_subclass_in_the_package(repository_root):
    names = _list_input_error_class_names()
    for path in (repository_root / "src").rglob("*.py"):
        for name in re.findall(r"^class (\w+Error)\(", path.read_text("utf-8"), re.MULTILINE):
            module_name = ".".join(path.relative_to(repository_root / "src").with_suffix("").parts)
            error_type = getattr(importlib.import_module(module_name), name)
            assert (name in names) == issubclass(error_type, InputError), name
    assert "FileError" in names


def test_failure_and_interruption_keep_the_previous_output(cli):
    cli.expect_success("run", "tiny")
    previous_files = cli.read_files("_runs")
    assert "tiny, cell 3: ZeroDivisionError" in cli.expect_failure("run", "tiny", "-p", "size", "0")
    assert re.search("tiny, cell 3: .*died", cli.expect_failure("run", "tiny", "-p", "size", "-1"))

    (cli.directory / "block").touch()
    process = cli.start_subprocess("run", "tiny")
    while not (cli.directory / "blocked").exists() and process.poll() is None:
        time.sleep(0.05)
    assert "another memcap" in cli.expect_failure("run", "tiny")
    process.send_signal(signal.SIGINT)
    assert "interrupted in tiny, cell 3" in process.communicate(timeout=50)[1]
    assert process.returncode == 130
    with (cli.directory / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Blocks until the kernel's child has exited.
    assert not (cli.directory / "orphan").exists()
    assert cli.read_files("_runs") == previous_files


def test_kernel_uses_this_interpreter_and_restarts_if_it_dies_at_startup(cli, monkeypatch):
    kernelspec_path = cli.directory / "kernels" / "python3" / "kernel.json"
    kernelspec_path.parent.mkdir(parents=True)
    kernelspec = {"argv": ["false"], "display_name": "P", "language": "python"}
    kernelspec_path.write_text(json.dumps(kernelspec))
    (cli.directory / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'ipykernel_launcher' in sys.orig_argv and not os.path.exists('tried'):\n"
        "    open('tried', 'w'), os._exit(1)"
    )
    for variable in ("JUPYTER_PATH", "PYTHONPATH"):
        monkeypatch.setenv(variable, str(cli.directory), prepend=os.pathsep)
    assert "even: reproduced" in cli.expect_success("run", "tiny", "-p", "size", "2")
    assert (cli.directory / "tried").exists()
    # The argument equals the default, so this is no rerun.
    assert "not the book's run" not in (cli.directory / "_runs" / "tiny.html").read_text("utf-8")


def test_compilation_notice_reaches_the_terminal_once_and_not_the_notebook(cli, monkeypatch):
    (cli.directory / "kernel.py").write_text(
        "from memcap._utils.jit import jit_kernel\n@jit_kernel\ndef divide(x): return 4 // x"
    )
    cli.edit_chapter(DIVISION, "from kernel import divide\nquotient = divide(size)")
    monkeypatch.delenv(NO_PROGRESS_VARIABLE)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert cli.run_main("run", "tiny").err.count(COMPILATION_NOTICE) == 1
    assert COMPILATION_NOTICE not in (cli.directory / "_runs" / "tiny.ipynb").read_text("utf-8")
    assert COMPILATION_NOTICE not in cli.run_main("run", "tiny").err
