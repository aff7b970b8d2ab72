"""Spell the options that the library's messages name as the fields of the protocol that was called."""

import re
from collections.abc import Mapping

from xindaya.core.options import OPTION, QUOTATION, respell

Spellings = Mapping[str, str]
"""A protocol's field for each keyword of the Python API that it has one for."""

NATIVE_FIELDS = {"source": "from", "target": "to"} | {
    same: same for same in ("model", "glossary", "style", "n_best", "bilingual", "compare")
}
_LIBRETRANSLATE_FIELDS = {"source": "source", "target": "target", "n_best": "alternatives"}
DEEPL_FIELDS = {"source": "source_lang", "target": "target_lang"}

_SHELL_COMMAND = re.compile(r"`xindaya |\brun: ")
# Quotations and options are matched too, so that a full stop or an "or" inside one divides nothing.
_SKIPPED = f"{OPTION.pattern}|{QUOTATION.pattern}"
_SENTENCE_GAP = re.compile(rf"{_SKIPPED}|(?P<gap>(?<=[.?]) (?=[A-Z`]))")
_ALTERNATIVE_GAP = re.compile(rf"{_SKIPPED}|(?P<gap>[,;] or |; )")


def with_fields(message: str, fields: Spellings) -> str:
    """Return a message of the library as the caller of a protocol with these fields should read it.

    The first sentence gives the cause, and always stays. A remedy goes if it needs a shell, or an option for
    which the caller's protocol has no field.
    """
    if not OPTION.search(message) and not _SHELL_COMMAND.search(message):
        return message

    def spell(keyword: str, value: str) -> str:
        field = f"`{fields.get(keyword, keyword)}`"
        return field if value in ("", "True") else f"{field} as {value}"

    sentences = _split(message, _SENTENCE_GAP)
    kept = (_usable_part(one, fields, is_cause=number == 0) for number, one in enumerate(sentences))
    return respell(" ".join(filter(None, kept)), spell)


def fields_of(path: str) -> Spellings:
    """Return the fields of the protocol that a route belongs to."""
    if path.startswith("/api/"):
        return NATIVE_FIELDS
    return DEEPL_FIELDS if path.startswith(("/v2/", "/v3/")) else _LIBRETRANSLATE_FIELDS


def _usable_part(sentence: str, fields: Spellings, *, is_cause: bool) -> str:
    """Return the sentence without those of its alternatives that the caller cannot follow."""
    alternatives = _split(sentence.removesuffix("."), _ALTERNATIVE_GAP)
    kept = [
        one for number, one in enumerate(alternatives) if (is_cause and not number) or _can_do(one, fields)
    ]
    if kept == alternatives:
        return sentence
    text = ", or ".join(kept)
    # A cause may begin with a file's name, whose case must stay.
    return text and f"{text if is_cause else text[0].upper() + text[1:]}."


def _can_do(advice: str, fields: Spellings) -> bool:
    advice = QUOTATION.sub("", advice)
    return not _SHELL_COMMAND.search(advice) and all(
        one["keyword"] in fields for one in OPTION.finditer(advice)
    )


def _split(text: str, gap: re.Pattern[str]) -> list[str]:
    bounds = [
        0,
        *(bound for found in gap.finditer(text) if found["gap"] for bound in found.span()),
        len(text),
    ]
    return [text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
