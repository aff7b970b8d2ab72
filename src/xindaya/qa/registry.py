"""The registry of checks: every kind of warning, how serious it is, and how a retry may mend it.

A warning is a `Fault` (a QA issue, in XLIFF's terms), and its `kind` is a key of `CHECKS`. To add a kind,
register it here and in the table of docs/faithfulness.md, or of docs/checking.md if only `check` gives it.
"""

from typing import Literal, NamedTuple

from xindaya.core.types import Translation


class Check(NamedTuple):
    """One kind of warning, with what the product does about it."""

    description: str
    severity: Literal["error", "warning"] = "warning"
    """An error can break a program or a page. A warning is for a person to judge."""
    penalty: int = 1
    """What each such fault costs a candidate in reranking."""
    remedy: Literal["placeholders", "clauses"] | None = None
    """What to try if a retry with more candidates fails: other placeholders, or one clause at a time."""
    avoid: str | None = None
    """What a retry asks the engine to steer away from, in `Options.avoid`."""
    is_about_length: bool = False
    """Whether cutting a loop out of a translation can cause or cure it."""


CHECKS = {
    "constraint": Check("A placeholder or a term is missing or repeated.", "error", 2, "placeholders"),
    "order": Check("Unnumbered placeholders changed places, or tags no longer nest.", "error"),
    "language": Check("The translation is in another language.", penalty=9, remedy="clauses"),
    "loop": Check("A phrase repeats.", penalty=4, remedy="clauses", avoid="loop", is_about_length=True),
    "omission": Check("Text is lost.", penalty=4, remedy="clauses", avoid="omission", is_about_length=True),
    "length": Check("The text runs on.", penalty=3, remedy="clauses", avoid="loop", is_about_length=True),
    "untranslated": Check("Source text was copied.", penalty=3, remedy="placeholders", avoid="untranslated"),
    "number": Check("A number was changed or lost.", penalty=3, remedy="placeholders"),
    "markup": Check("A tag or a placeholder may be misplaced, lost or repeated, but nothing breaks."),
    "document": Check("A rule or a limit of the file's format affected a text."),
    "unknown": Check("The model could not write a character."),
    "unreachable": Check("The model has no way to write a translation that it was asked to score."),
    # A finished file shows these, so only `check` gives them.
    "placeholder": Check("A placeholder is lost, added, misspelt or of another type.", "error"),
    "tag": Check("A tag is lost, unknown, unclosed or crossed.", "error"),
    "plural": Check("A plural form is missing, empty, misnamed or beyond the file's rule.", "error"),
    "syntax": Check("The file or the message does not parse.", "error"),
    "agreement": Check("Some counts get a wording that may not fit them, or a form is never used."),
    "term": Check("The translation lacks a glossary term."),
    "missing": Check("A unit or a file has no translation."),
    "extra": Check("The translation has a key or a paragraph that its source lacks."),
    "inconsistent": Check("One source is translated in two ways."),
    "limit": Check("The translation is longer than its file or its note allows."),
    "punctuation": Check("Chinese text has a half-width mark, or a mark without its partner."),
}
_UNREGISTERED = Check("A warning of a user's own engine.")


def check_for(kind: str) -> Check:
    """Return the check for a kind of warning. A user's own engine may give kinds that are not registered."""
    return CHECKS.get(kind, _UNREGISTERED)


def penalty(translation: Translation) -> int:
    """Return the total penalty of a translation's warnings. Reranking prefers the lowest."""
    return sum(check_for(fault.kind).penalty for fault in translation.warnings)
