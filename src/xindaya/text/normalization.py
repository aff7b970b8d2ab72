"""Give one spelling to characters that have several, with a way back to the original offsets."""

import re
import unicodedata

import regex

from xindaya.core.errors import UsageError
from xindaya.core.languages import is_unspaced, parse_language
from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite


def _characters(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


# The joiners and variation selectors are not here: Persian, Indic scripts and emoji are spelt with them.
_CONTROLS = ((0x00, 0x08), (0x0E, 0x1B), (0x7F, 0x84), (0x86, 0x9F), (0x202A, 0x202E), (0x2060, 0x206F))
_INVISIBLE = "\u00ad\u061c\u200b\u200e\u200f\ufeff" + "".join(_characters(*ends) for ends in _CONTROLS)
_ODD_SPACES = "\v\f\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + _characters(0x2000, 0x200A)
# Full-width stops, commas and brackets stay, as they are how Chinese and Japanese are written.
_FULL_WIDTH = "".join(c for c in _characters(0xFF01, 0xFF5E) if c not in "，．：；？！（）～")
_HALF_WIDTH_KANA = _characters(0xFF61, 0xFF9F)
# Text that is copied from a PDF often has these in place of the characters that look the same.
_RADICALS = _characters(0x2F00, 0x2FD5)
_LIGATURES = _characters(0xFB00, 0xFB06)
_PLAIN = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys(_ODD_SPACES, " "),
    **dict.fromkeys("\u2010\u2011", "-"),
    **{c: unicodedata.normalize("NFKC", c) for c in _FULL_WIDTH + _HALF_WIDTH_KANA + _LIGATURES + _RADICALS},
}
_STRAIGHT_QUOTES = {**dict.fromkeys("“”„‟", '"'), **dict.fromkeys("‘’‚‛", "'")}
# A character that changes only where the pattern matches at its position.
_IN_CONTEXT = {
    "．": (regex.compile(r"(?<=\d).\d"), "."),
    "\u200b": (regex.compile(r"(?<=[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])."), " "),
    **dict.fromkeys("’´", (regex.compile(r"(?<=\p{Latin}\p{M}?).\p{Latin}"), "'")),
}
# The standard library's engine scans for a plain set of characters several times as fast.
_ODD = re.compile(f"[{re.escape(''.join([*_PLAIN, *_STRAIGHT_QUOTES, *_IN_CONTEXT]))}]")
# Sorting accents takes quadratic time, so take no more than Unicode's stream-safe format allows.
_COMPOSABLE = regex.compile(
    r"(?:\p{Hangul}[\u1160-\u11ff]{0,30}|[^\s\p{GCB=Control}])[\p{GCB=Extend}\p{GCB=SpacingMark}]{0,30}"
)


class Normalized:
    """A normalised `text` that knows where each part of it came from."""

    def __init__(self, folded: Rewrite) -> None:
        self._folded = folded
        self._composed = Rewrite(folded.text, _composition_edits(folded.text))
        self.text = self._composed.text

    def __str__(self) -> str:
        return self.text

    def original(self, span: Span) -> Span:
        """Return the span of the original text that became this span of `text`."""
        return self._folded.backward(self._composed.backward(span))


class Normalizer:
    """The rules that normalise one language, which is a tag or None."""

    def __init__(self, language: str | None) -> None:
        # With no spaces around it, only its shape tells an opening quote from a closing one.
        keeps_quotes = language is not None and is_unspaced(language)
        self._plain = _PLAIN if keeps_quotes else _PLAIN | _STRAIGHT_QUOTES

    def text(self, text: str) -> str:
        """Return the normalised text alone, which is quicker than `with_offsets`."""
        folded = _ODD.sub(self._replacement, _checked(text))
        return Rewrite(folded, edits).text if (edits := _composition_edits(folded)) else folded

    def with_offsets(self, text: str) -> Normalized:
        """Return the normalised text with a map back to the original."""
        edits = (Edit(Span(*odd.span()), self._replacement(odd)) for odd in _ODD.finditer(_checked(text)))
        return Normalized(Rewrite(text, edits))

    def _replacement(self, odd: re.Match[str]) -> str:
        character = odd[0]
        if character in _IN_CONTEXT:
            context, replacement = _IN_CONTEXT[character]
            if context.match(odd.string, odd.start()):
                return replacement
        return self._plain.get(character, character)


def normalize(text: str, language: str | None = None) -> Normalized:
    """Compose accents, drop invisible characters, and make spaces, quotes and full-width letters plain."""
    return Normalizer(None if language is None else parse_language(language)).with_offsets(text)


def _composition_edits(text: str) -> list[Edit]:
    """List the edits to NFC. `edits.composition_edits` is for text that a reader sees, and changes less."""
    if unicodedata.is_normalized("NFC", text):
        return []
    return [
        Edit(Span(*letter.span()), composed)
        for letter in _COMPOSABLE.finditer(text)
        if (composed := unicodedata.normalize("NFC", letter[0])) != letter[0]
    ]


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(f"A text must be a string, not {type(text).__name__}.")
    return text
