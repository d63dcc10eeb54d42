"""Load a file, tokenize it with each plausible separator, and select the one that validates."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

from memcap._utils.exceptions import InputError
from memcap.files import _text, _workbooks
from memcap.files._decoding import decode_text
from memcap.files._grid import Grid, find_mode
from memcap.files._options import AmbiguousNumberError, FileError, ReadOptions

MAX_FILE_BYTES = 100 * 2**20
Result = TypeVar("Result")


@contextmanager
def prefix_errors_with_path(path: object) -> Iterator[None]:
    if not isinstance(path, str | os.PathLike):
        raise FileError(f"path must be the path of a file, not {type(path).__name__}")
    try:
        yield
    except (InputError, OSError, EOFError, zlib.error, BadZipFile) as error:
        raise FileError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_bytes(path: Any) -> tuple[bytes, str]:
    """Return the file's content, gunzipped, and the suffix that gives its format."""
    name = os.fspath(path).lower()
    opener: Any = gzip.open if name.endswith(".gz") else open
    with opener(os.path.expanduser(path), "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    is_archive = content.startswith(_workbooks.ZIP_SIGNATURE)
    members = ZipFile(io.BytesIO(content)).infolist() if is_archive else []
    if max(len(content), sum(member.file_size for member in members)) > MAX_FILE_BYTES:
        raise FileError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB, unzipped")
    return content, Path(name.removesuffix(".gz")).suffix


def parse_with_unique_dialect(
    content: bytes,
    suffix: str,
    options: ReadOptions,
    parse: Callable[[Grid], Result],
    *,
    allow_single_column: bool = False,
    accept_first: bool = False,
) -> Result:
    """Return `parse(grid)` for the only tokenization on which `parse` raises no InputError.

    Set `accept_first` if `parse` is too strict to pass by chance, as when it finds named columns.
    """
    if suffix in _workbooks.SUFFIXES:
        return parse(_workbooks.read_workbook(content, suffix, options, allow_single_column))
    text, encoding = decode_text(content, options.encoding)
    separators = _text.find_candidate_separators(text, str(options.separator))
    if options.separator == "auto" and (allow_single_column or not separators):
        separators.append(_text.SINGLE_COLUMN)
    grids: list[Grid] = []
    results = {}
    errors = {}
    for separator in separators:
        try:
            grid = _text.tokenize_text(text, separator, encoding, options)
            if not accept_first and any(_is_dialect_redundant(other, grid) for other in grids):
                continue
            grids.append(grid)
            results[separator] = parse(grid)
            if accept_first:
                break
        except AmbiguousNumberError:
            raise
        except InputError as error:
            errors[separator] = error
    # A user who sets `decimal` has said that the commas of a single column are no separators.
    if len(results) == 1 or (_text.SINGLE_COLUMN in results and options.decimal != "auto"):
        return results.popitem()[1]
    if results:
        dialects = " or with ".join(map(_text.describe_separator, results))
        choices = " or ".join(map(_text.suggest_separator, results))
        raise FileError(f"it can be read with {dialects}; {choices}")
    message = str(errors[separators[0]])
    if len(separators) > 1:
        dialect = _text.describe_separator(separators[0])
        message += f". That is with {dialect}; for another, set separator"
    if encoding == "Windows-1252":
        message += ". It was decoded as Windows-1252; for another code page, set encoding"
    raise FileError(message)


def _is_dialect_redundant(likelier: Grid, other: Grid) -> bool:
    """Return True if `other` equals `likelier`, or has one cell where that has a full first row."""
    lengths = [len(cells) for cells in likelier.rows.values()]
    other_lengths = [len(cells) for cells in other.rows.values()]
    is_title = other_lengths[:1] == [1] and max(other_lengths) > 1
    return likelier.rows == other.rows or (is_title and lengths[:1] == [find_mode(lengths)])
