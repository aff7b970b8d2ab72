"""Moved to words.py."""

from xindaya.text.words import lower, upper  # MOVED

__all__ = ["lower", "upper"]  # MOVED
