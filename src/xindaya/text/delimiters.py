"""Moved to protected.py."""

from xindaya.text.protected import space_edits  # MOVED

__all__ = ["space_edits"]  # MOVED
