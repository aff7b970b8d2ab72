"""The labels of Qt and .NET, where `&` marks the access key and `&&` is an ampersand."""

from typing import NamedTuple

import regex

from xindaya.formats.documents.catalogues.access_keys import find_key, with_key
from xindaya.text.edits import blanked
from xindaya.text.protected import TAG, find_protected

_KEY = regex.compile(r"&&(*SKIP)(*FAIL)|&(?!#?\w{1,30};)[\p{L}\p{N}]")
_IN_BRACKETS = regex.compile(r" ?[(（]([&_][A-Za-z0-9])[)）]")
# R&D, AT&T and Copy&Paste. O&K is a button.
_CONJUNCTION = regex.compile(r"\b(?!O&K\b)\p{Lu}{1,2}&\p{Lu}\b|\p{Ll}&\p{Lu}\p{Ll}")
_ADDRESS = regex.compile(r"[:/?=]")
_LONE = regex.compile(r"(?<!&)&(?![&\p{L}\p{N}#])")


class Label(NamedTuple):
    """A text as an engine is to see it, and what its translation must get back."""

    text: str
    key: str = ""
    """Its access key: a sign and a letter."""
    is_doubled: bool = False
    """Whether a lone `&` would vanish from it."""

    @classmethod
    def of(cls, text: str, *, has_underscores: bool = False) -> "Label":
        """Read a text. With `has_underscores`, the access key may also be WPF's, as in `_Open`."""
        if "&" not in text and not (has_underscores and "_" in text):
            return cls(text)
        is_doubled, key = "&&" in text and not TAG.search(text), ""
        if (found := _IN_BRACKETS.search(text)) and (has_underscores or found[1][0] == "&"):
            text, key = text[: found.start()] + text[found.end() :], found[1]
        elif (at := _key_index(text, has_underscores)) is not None:
            text, key = text[:at] + text[at + 1 :], text[at : at + 2]
        # Without an access key it may be no label, and `a && b` code.
        is_doubled = is_doubled and (bool(key) or "&&" in blanked(text, find_protected(text)))
        return cls(text.replace("&&", "&") if is_doubled else text, key, is_doubled or key.startswith("&"))

    def restored(self, translation: str) -> str:
        """Put the access key into the label's translation, and double its ampersands."""
        translation = _LONE.sub("&&", translation) if self.is_doubled else translation
        has_key = self.key.startswith("&") and _key_index(translation, False) is not None
        return with_key(translation, self.key) if self.key and not has_key else translation


def _key_index(text: str, has_underscores: bool) -> int | None:
    """Return where a text's one access key is. An `&` in an address or between words is none."""
    addresses = [span for span in find_protected(text) if _ADDRESS.search(span.of(text))]
    visible = _CONJUNCTION.sub(lambda found: " " * len(found[0]), blanked(text, addresses))
    keys = [found.start() for found in _KEY.finditer(visible)]
    if len(keys) == 1:
        return keys[0]
    return find_key(text, {"_"}) if has_underscores else None
