"""Execute chapters concurrently under papermill, in kernels that can be killed immediately."""

import importlib
import logging
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from papermill.exceptions import PapermillExecutionError, strip_color
from tqdm import tqdm

from memcap._cli.chapters import read_chapter
from memcap._cli.normalization import normalize_notebook
from memcap._cli.notebook_metadata import get_tags
from memcap._cli.parameters import read_parameters
from memcap._utils.exceptions import InputError
from memcap._utils.jit import COMPILATION_MARKER_VARIABLE, COMPILATION_NOTICE
from memcap._utils.progress import NO_PROGRESS_VARIABLE
from memcap._utils.threads import get_thread_count
from memcap.book.claims import ENFORCE_VARIABLE

# The longest chapter takes about a quarter of the book's time, so more would not finish sooner.
_MAX_KERNEL_COUNT = 4
# Short enough for the status line to look live.
_POLL_INTERVAL_SECONDS = 0.2


class ChapterError(RuntimeError):
    """A chapter raised an exception other than InputError, or its kernel died."""

    def __init__(self, location: str, cause: str, traceback: str = "") -> None:
        versions = ", ".join(f"{name} {version(name)}" for name in ("memcap", "numpy", "numba"))
        system = f"Python {platform.python_version()}, {platform.platform()}"
        footer = f"If you report this, include the text above. Versions: {versions}, {system}"
        super().__init__("\n".join(filter(None, [f"{location}: {cause}", traceback, footer])))


class _ChapterExecution:
    """One chapter's run. A thread blocks in `run`, while another may poll it or `cancel` it."""

    def __init__(
        self, name: str, notebook: Any, parameters: dict[str, Any], environment: dict[str, str]
    ) -> None:
        self.name = name
        self.notebook = notebook
        self.parameters = parameters
        uses_defaults = parameters.items() <= read_parameters(notebook).items()
        enforcement = {ENFORCE_VARIABLE: "1" if uses_defaults else ""}
        self.environment = os.environ | enforcement | environment
        self.kernel_process: Any = None
        self.cell_number = 0
        self.is_cancelled = False

    def format_location(self) -> str:
        """Return the chapter's name and the number of the current cell."""
        return f"{self.name}, cell {max(self.cell_number, 1)}"

    def run(self) -> tuple[Any, float]:
        """Return the executed notebook, and the elapsed time in seconds."""
        start_time = time.perf_counter()
        try:
            notebook = self._execute_with_retry()
        except PapermillExecutionError as error:
            if error.ename in _list_input_error_class_names():
                raise InputError(error.evalue) from None
            cause = " ".join(f"{error.ename}: {error.evalue}".split())
            traceback = strip_color("\n".join(error.traceback))
            raise ChapterError(self.format_location(), cause, traceback) from None
        except RuntimeError as error:
            raise ChapterError(self.format_location(), str(error)) from error
        normalize_notebook(notebook)
        return notebook, time.perf_counter() - start_time

    def cancel(self) -> None:
        """Kill the kernel and its children, now or as soon as it has started."""
        self.is_cancelled = True
        if self.kernel_process is None:
            return
        if os.name == "posix":  # The workers of a sweep are in the kernel's process group.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.kernel_process.pid, signal.SIGTERM)
        self.kernel_process.kill()

    def _execute_with_retry(self) -> Any:
        try:
            return self._execute_in_new_kernel()
        except RuntimeError:
            if self.cell_number or self.is_cancelled:
                raise
            # A kernel dies at startup if another process binds a port that was chosen for it.
            return self._execute_in_new_kernel()

    def _execute_in_new_kernel(self) -> Any:
        execution = self

        class KernelManager(AsyncKernelManager):
            """Exposes the kernel's process. papermill accepts a class, and not an instance."""

            def __init__(self, **options: Any) -> None:
                # With no kernelspec directories, "python3" can only be this interpreter.
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

            async def start_kernel(self: Any, **options: Any) -> None:  # type: ignore[override]
                streams = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
                await super().start_kernel(env=execution.environment, **streams, **options)
                execution.kernel_process = self.provisioner.process
                if execution.is_cancelled:
                    execution.cancel()

        def increment_cell_number(cell: Any, cell_index: int) -> None:
            # Skip papermill's cell, so that the others keep their numbers in the chapter.
            if "injected-parameters" not in get_tags(cell):
                self.cell_number += 1

        return papermill.execute_notebook(
            self.notebook,
            None,
            self.parameters,
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=KernelManager,
            shutdown_kernel="immediate",
            on_cell_start=increment_cell_number,
        )


def _list_input_error_class_names() -> list[str]:
    """Return the names of InputError and its subclasses. A kernel reports only a type's name."""
    for package in ("memcap.files", "memcap.potts"):  # These define subclasses.
        importlib.import_module(package)
    error_types = [InputError]
    for error_type in error_types:  # A breadth-first traversal: the list grows.
        error_types.extend(error_type.__subclasses__())
    return [error_type.__name__ for error_type in error_types]


def execute_chapters(
    source_directory: Path,
    parameters_by_chapter: dict[str, dict[str, Any]],
    environment: dict[str, str],
) -> Generator[tuple[str, Any, float], None, None]:
    """Execute chapters concurrently, with the variables of `environment` set in each kernel.

    Yield the name, the executed notebook and the elapsed seconds as each one finishes. The first
    failure cancels the others, and raises InputError for a user's error, or else ChapterError.
    """
    logging.getLogger("papermill").disabled = True
    kernel_count = min(get_thread_count(), _MAX_KERNEL_COUNT, len(parameters_by_chapter))
    with tempfile.TemporaryDirectory() as temporary_directory:
        compilation_marker = Path(temporary_directory, "compiling")
        kernel_environment = {
            # Concurrent chapters divide the cores, so that one setting bounds all the threads.
            "NUMBA_NUM_THREADS": str(get_thread_count() // kernel_count),
            NO_PROGRESS_VARIABLE: "1",
            COMPILATION_MARKER_VARIABLE: str(compilation_marker),
            **environment,
        }
        executions = []
        for name, parameters in parameters_by_chapter.items():
            notebook = read_chapter(source_directory, name)
            executions.append(_ChapterExecution(name, notebook, parameters, kernel_environment))
        yield from _run_chapters_with_status_line(executions, kernel_count, compilation_marker)


def _run_chapters_with_status_line(
    executions: list[_ChapterExecution], kernel_count: int, compilation_marker: Path
) -> Iterator[tuple[str, Any, float]]:
    """Run `executions` on a thread pool. In a terminal, show the time and the current cells."""
    pool = ThreadPoolExecutor(kernel_count)
    pending = {pool.submit(execution.run): execution for execution in executions}
    status_line = tqdm(bar_format="{elapsed} {desc}", leave=False, disable=None)
    is_notice_pending = sys.stderr.isatty() and not os.environ.get(NO_PROGRESS_VARIABLE)

    def format_running_chapter_locations() -> str:
        running = [execution for future, execution in pending.items() if future.running()]
        return "; ".join(execution.format_location() for execution in running)

    try:
        while pending:
            if is_notice_pending and compilation_marker.exists():
                status_line.write(COMPILATION_NOTICE, sys.stderr)
                is_notice_pending = False
            status_line.set_description_str(format_running_chapter_locations())
            for future in wait(pending, _POLL_INTERVAL_SECONDS, FIRST_COMPLETED).done:
                notebook, seconds = future.result()
                status_line.clear()
                yield pending.pop(future).name, notebook, seconds
    except KeyboardInterrupt:
        raise KeyboardInterrupt(format_running_chapter_locations()) from None
    finally:
        status_line.close()
        pool.shutdown(wait=False, cancel_futures=True)
        for execution in pending.values():
            execution.cancel()
        pool.shutdown()
