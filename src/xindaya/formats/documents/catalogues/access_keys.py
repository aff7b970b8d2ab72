"""Access keys, which mark the underlined letter of a menu item or a button: GTK's `_Open`, Qt's `E&xit`."""

from collections.abc import Iterable

import regex

from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected

_IN_USE = regex.compile(r"([_&])\p{Lu}\p{Ll}+\b(?!;)")
# Within a word in lower case, an underscore is more often part of a name.
_KEY = regex.compile(
    r"(?<=(?:^|\s)(?:\p{Lu}\p{Ll}*)?)[_&](?=\p{L}++(?![\w;]))|(?<=\p{Ll})&(?=\p{Ll}++(?![;=]))"
)
_LONGEST_LABEL = 80
_END = regex.compile(r"(?r)[\s.…:：。]*+")


def key_signs(texts: Iterable[str]) -> set[str]:
    """Return the access-key signs that a catalogue uses, as shown by labels that begin with one."""
    return {found[1] for text in texts if (found := _IN_USE.match(text))}


def find_key(text: str, signs: set[str]) -> int | None:
    """Return the index of a label's access-key sign, or None if it has none of `signs`."""
    found = _KEY.search(text) if len(text) <= _LONGEST_LABEL else None
    return found.start() if found and found[0] in signs and text.count(found[0]) == 1 else None


def with_key(text: str, key: str) -> str:
    """Put an access key, which is a sign and its letter, into a translation.

    A text that lacks the letter gets it in brackets, as in 打开(_O).
    """
    sign, letter = key[0], key[1]
    # A reviewer may have chosen one already.
    if find_key(text, {sign}) is not None or regex.search(rf"[(（]{sign}\w[)）]", text):
        return text
    visible = blanked(text, find_protected(text))
    for pattern in (rf"\b{letter}", letter, r"^\W*\K\p{Latin}(?=[\p{Latin}\P{L}]*$)"):
        if found := regex.search(pattern, visible, regex.IGNORECASE):
            return f"{text[: found.start()]}{sign}{text[found.start() :]}"
    end = _END.match(text)
    assert end
    return f"{text[: end.start()]}({key.upper()}){end[0]}"
