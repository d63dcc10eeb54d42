"""Compile kernels with numba, and cache them on disk.

Two optimisations recur in hot loops, and neither changes a result:

- numba tests every signed index for being negative, which stops a loop from being vectorised.
  `np.uint64(index)`, or an unsigned array of indices, avoids that test.
- numba counts the references to each array that a kernel is given or slices. A kernel that
  allocates nothing can disable reference counting, with `_nrt=False`.
"""

import hashlib
import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile

from memcap._utils.progress import NO_PROGRESS_VARIABLE, get_progress_stream_options

COMPILATION_NOTICE = "memcap: compiling with numba, which can take a minute; the result is cached"
# The path of a file to create on a cache miss, for a parent process that shows the notice itself.
COMPILATION_MARKER_VARIABLE = "MEMCAP_COMPILATION_MARKER"


def jit_kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Apply `njit` with `nogil`, and cache on disk if a cache directory is writable."""
    if function is None:
        return partial(jit_kernel, **options)
    dispatcher = njit(function, nogil=True, **options)
    with suppress(RuntimeError):  # numba found no writable cache directory.
        dispatcher._cache = _PackageCache(function)
    return dispatcher


class _PackageCache(FunctionCache):
    """numba's cache, invalidated by a change to any source file of the package.

    numba checks only the kernel's own file, though the kernels that it calls are compiled in.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _VerifiedCacheFile(
            self.cache_path, self._impl.filename_base, _hash_package_source()
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        overload = super().load_overload(signature, context)
        if overload is None:
            _announce_compilation()
        return overload

    def save_overload(self, signature: Any, overload: Any) -> None:
        # A full disk or a corrupt index entry only makes the next process compile again.
        with suppress(Exception):
            super().save_overload(signature, overload)


class _VerifiedCacheFile(IndexDataCacheFile):
    """A kernel's index and data files. An entry that fails verification is a cache miss.

    numba writes the index before the data, takes no lock, and reuses the names of data files. So
    after a failed write, a killed process or a race, the index can point at code that was compiled
    from other source or for another signature. Each data file therefore holds its own key, and a
    checksum that also covers the source hash and numba's version.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = self._dump((key, data))
        super().save(key, (self._compute_checksum(payload), payload))

    def load(self, key: Any) -> Any:
        # Unpickling a corrupt file can raise any exception. A missing entry is None: TypeError.
        with suppress(Exception):
            checksum, payload = super().load(key)
            if checksum == self._compute_checksum(payload):
                stored_key, data = pickle.loads(payload)
                return data if stored_key == key else None
        return None

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # The next `save` replaces a corrupt or unreadable index.
            return {}

    def _compute_checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(f"{self._source_stamp} {self._version}".encode() + payload).digest()


@cache
def _hash_package_source() -> str:
    # This variable, which `simd.py` reads, changes the compiled code as an edit would.
    digest = hashlib.sha256(os.environ.get("MEMCAP_VECTOR_BYTES", "").encode())
    for path in sorted(Path(__file__).parents[1].rglob("[!.]*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _announce_compilation() -> None:
    """Print `COMPILATION_NOTICE` once per process, in a terminal or a notebook."""
    if marker_path := os.environ.get(COMPILATION_MARKER_VARIABLE):
        with suppress(OSError):
            Path(marker_path).touch()
    # Each worker process of a sweep would repeat the notice.
    if os.environ.get(NO_PROGRESS_VARIABLE) or multiprocessing.parent_process():
        return
    notebook_stream = get_progress_stream_options().get("file")
    if notebook_stream or (sys.stderr and sys.stderr.isatty()):
        print(COMPILATION_NOTICE, file=notebook_stream or sys.stderr, flush=True)
