"""The apostrophes of Java's MessageFormat, where one alone starts a quotation and two print as one."""

import re

from xindaya.core.types import Span
from xindaya.formats.documents.codes import Token, with_codes
from xindaya.text.edits import Edit, Rewrite, blanked, gaps
from xindaya.text.icu import find_choices, placeholders_of, syntax_of

SYNTAX = "java-format"
ARGUMENT = re.compile(r"\{(?<![$#{]\{)\d{1,2}\s*+[,}]")
"""The start of an argument. Spring's `${0}` and a template's `{{0}}` are none."""

_QUOTATION = re.compile(r"''|('[{}](?:[^']|''){0,500}+')")
_DOUBLED = re.compile(r"(?<=[^\W\d])(?:''){1,2}(?=[^\W\d])")
# ChoiceFormat takes these for its own, and a branch with an argument is then read a second time.
_ACTIVE_IN_CHOICE = re.compile(r"(?<![^\W\d])''(?!')|(?<=\0)''|(['<≤#])")
_HARMLESS = {"'": "’", "<": "＜", "≤": "≦", "#": "＃"}


def has_lone_apostrophe(text: str) -> bool:
    """Tell whether a text has an apostrophe that is neither doubled nor quotes a brace."""
    return "'" in text and "'" in _QUOTATION.sub("", blanked(text, [one.span for one in find_choices(text)]))


def shows_doubling(text: str) -> bool:
    """Tell whether a text doubles its apostrophes, as `don''t` does."""
    return "''" in text and bool(_DOUBLED.search(text)) and not has_lone_apostrophe(text)


def pattern_tokens(text: str) -> list[Token]:
    """Make a code of each quotation, such as `'{0}'`, and give the words of a choice plain apostrophes."""
    choices = [choice.span for choice in find_choices(text)]
    tokens = with_codes(text, (one.span() for one in _QUOTATION.finditer(blanked(text, choices)) if one[1]))
    return [_with_plain_choices(token) if isinstance(token, str) and choices else token for token in tokens]


def _with_plain_choices(text: str) -> str:
    edits = (Edit(one.span, _DOUBLED.sub("’", one.span.of(text))) for one in find_choices(text))
    return Rewrite(text, edits).text


def with_safe_choices(text: str) -> str:
    """Replace each sign in the words of a choice that Java would act on with one that looks like it."""
    choices = find_choices(text)
    outside = gaps([choice.span for choice in choices], len(text))
    words = blanked(blanked(text, [*outside, *syntax_of(choices)]), placeholders_of(choices), "\0")
    signs = (found for found in _ACTIVE_IN_CHOICE.finditer(words) if found[1])
    return Rewrite(text, (Edit(Span(*found.span()), _HARMLESS[found[1]]) for found in signs)).text
