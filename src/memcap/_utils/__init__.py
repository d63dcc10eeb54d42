"""Helpers that every subpackage may import. They import nothing else from memcap."""
