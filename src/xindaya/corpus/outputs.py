"""The planning of a corpus's outputs."""

from xindaya.corpus.writing import format_of, plan_output  # MOVED

__all__ = ["format_of", "plan_output"]
