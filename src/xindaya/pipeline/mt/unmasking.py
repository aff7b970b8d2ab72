"""MOVED to xindaya.qa.checks."""

from xindaya.qa.checks import number_fault as changed_number  # MOVED

__all__ = ["changed_number"]
