"""Moved to writing.py."""

from xindaya.text.numbers.writing import spelt  # MOVED

__all__ = ["spelt"]  # MOVED
