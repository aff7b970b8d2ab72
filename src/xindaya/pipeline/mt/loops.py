"""MOVED to xindaya.qa.repetition."""

from xindaya.qa.repetition import find_loop as new_loop

__all__ = ["new_loop"]
