"""Read a user's patterns and matrices. Workbooks need the extra `memcap[book]`."""

from memcap.files._options import FileError
from memcap.files.matrices import NetworkFile, read_bias, read_matrix, read_network
from memcap.files.patterns import PatternFile, read_patterns

__all__ = [
    "FileError",
    "NetworkFile",
    "PatternFile",
    "read_bias",
    "read_matrix",
    "read_network",
    "read_patterns",
]
