"""Moved to inline.py."""

from xindaya.formats.documents.inline import is_ordinal_ending, is_raised_mark  # MOVED

__all__ = ["is_ordinal_ending", "is_raised_mark"]  # MOVED
