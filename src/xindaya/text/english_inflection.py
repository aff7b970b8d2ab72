"""Moved to english_words.py."""

from xindaya.text.english_words import analyses, plural_of, regular_singulars  # MOVED

__all__ = ["analyses", "plural_of", "regular_singulars"]  # MOVED
