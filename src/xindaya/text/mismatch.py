"""Moved to detection.py."""

from xindaya.text.detection import find_mismatch  # MOVED

__all__ = ["find_mismatch"]  # MOVED
