"""Letter case by language."""

from xindaya.core.languages import base

DOTTED_I = frozenset(["tr", "az"])
"""In these languages the small I is ı, and the capital i is İ."""


def lower(text: str, language: str | None) -> str:
    if "I" in text and base(language or "") in DOTTED_I:
        text = text.replace("I", "ı")
    # Python would leave the dot of İ as a mark of its own.
    return text.replace("İ", "i").lower()


def upper(text: str, language: str | None) -> str:
    return (text.replace("i", "İ") if base(language or "") in DOTTED_I else text).upper()
