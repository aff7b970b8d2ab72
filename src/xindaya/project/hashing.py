"""The hashes that the lock file holds in place of text. They are stored, so they must never change."""

import re
import string
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from hashlib import blake2b, sha256

_DIGITS = string.ascii_letters + string.digits
# Each Chinese or Japanese character counts as a word, as it does for a memory's fuzzy matches.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def text_hash(text: str) -> str:
    """Return the hash of a sentence or a message."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()


def forms_hash(forms: Mapping[str, str]) -> str:
    """Return the hash of a message's plural forms, in whatever order. With no plural, it is its text's."""
    if len(forms) == 1 and "" in forms:
        return text_hash(forms[""])
    return text_hash("".join(f"\0{form}\0{text}" for form, text in sorted(forms.items()) if text))


def file_hash(data: bytes | None) -> str:
    """Return the hash of a file, whichever line ends git has given it. A missing file's is empty."""
    return "" if data is None else blake2b(data.replace(b"\r\n", b"\n"), digest_size=6).hexdigest()


def digest(parts: Iterable[object]) -> str:
    """Return a long hash of some bytes, strings and tuples of them. Only the store's cache holds one."""
    found = sha256()
    for part in parts:
        if isinstance(part, tuple):
            part = digest(part)
        data = part if isinstance(part, bytes) else str(part).encode(errors="surrogatepass")
        found.update(b"%d " % len(data))
        found.update(data)
    return found.hexdigest()


def word_hashes(text: str) -> str:
    """Return two characters for each word, by which a source can be compared after its text has gone."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).casefold())
    codes = (zlib.crc32(word.encode(errors="surrogatepass")) for word in words)
    return "".join(_DIGITS[code % len(_DIGITS)] + _DIGITS[(code >> 16) % len(_DIGITS)] for code in codes)


def as_words(hashes: str) -> list[str]:
    """Split the result of `word_hashes` into its words."""
    return [hashes[at : at + 2] for at in range(0, len(hashes), 2)]
