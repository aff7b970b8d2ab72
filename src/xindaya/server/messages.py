"""Spell the options that the library's messages name as the fields of the protocol that was called."""

import re
from collections.abc import Mapping

from xindaya.core.options import OPTION, QUOTATION, respell

Spellings = Mapping[str, str]
"""A protocol's field for each keyword of the Python API that it has one for."""

NATIVE = {"source": "from", "target": "to", "model": "model", "glossary": "glossary", "style": "style"}
_LIBRETRANSLATE = {"source": "source", "target": "target", "n_best": "alternatives"}
DEEPL = {"source": "source_lang", "target": "target_lang"}

_SHELL_COMMAND = re.compile(r"`xindaya |\brun: ")
# Quotations and options are matched too, so that a full stop or an "or" inside one divides nothing.
_SKIPPED = f"{OPTION.pattern}|{QUOTATION.pattern}"
_SENTENCE_GAP = re.compile(rf"{_SKIPPED}|(?P<gap>(?<=[.?]) (?=[A-Z`]))")
_ALTERNATIVE_GAP = re.compile(rf"{_SKIPPED}|(?P<gap>[,;] or |; )")


def with_fields(message: str, spellings: Spellings) -> str:
    """Return a message of the library as the caller of a protocol with these fields should read it.

    The first sentence gives the cause, and always stays. A remedy goes if it needs a shell, or an option for
    which the caller's protocol has no field.
    """

    def spell(keyword: str, value: str) -> str:
        field = f"`{spellings.get(keyword, keyword)}`"
        return field if value in ("", "True") else f"{field} as {value}"

    sentences = _split(message, _SENTENCE_GAP)
    kept = (_usable_part(one, spellings, is_cause=number == 0) for number, one in enumerate(sentences))
    return respell(" ".join(filter(None, kept)), spell)


def spellings_at(path: str) -> Spellings:
    """Return the fields of the protocol that a route belongs to."""
    if path.startswith("/api/"):
        return NATIVE
    return DEEPL if path.startswith(("/v2/", "/v3/")) else _LIBRETRANSLATE


def _usable_part(sentence: str, spellings: Spellings, *, is_cause: bool) -> str:
    """Return the sentence without those of its alternatives that the caller cannot follow."""
    alternatives = _split(sentence.removesuffix("."), _ALTERNATIVE_GAP)
    kept = [
        one for one in alternatives if (is_cause and one == alternatives[0]) or _can_follow(one, spellings)
    ]
    if kept == alternatives:
        return sentence
    text = ", or ".join(kept)
    # A cause may begin with a file's name, whose case must stay.
    return text and f"{text if is_cause else text[0].upper() + text[1:]}."


def _can_follow(advice: str, spellings: Spellings) -> bool:
    advice = QUOTATION.sub("", advice)
    keywords = {option["keyword"] for option in OPTION.finditer(advice)}
    return keywords <= spellings.keys() and not _SHELL_COMMAND.search(advice)


def _split(text: str, gap: re.Pattern[str]) -> list[str]:
    bounds = [bound for found in gap.finditer(text) if found["gap"] for bound in found.span()]
    return [text[start:end] for start, end in zip([0, *bounds[1::2]], [*bounds[::2], None], strict=True)]
