"""Make the keys by which duplicates are found, and texts are kept from being in two sets."""

import hashlib
import unicodedata

import regex

from xindaya.text.words import width

_NOT_IN_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_ASCII_NOT_IN_A_WORD = bytes(code for code in range(128) if not chr(code).isalnum())
# A cut at an abbreviation does no harm, since the same sentence is cut there wherever it stands.
_SENTENCE_END = regex.compile(r"""[.!?؟।]["'”’»)]*\s+(?=\S)|[。！？]""")
# In Latin letters. "Thank you." recurs in any text, and gives nothing away.
_SHORTEST_SENTENCE = 20
_INVISIBLE = regex.compile(r"[\s\p{Cf}\p{Cc}]*")


def is_blank(text: str) -> bool:
    """Tell whether a text has nothing but white space and invisible characters."""
    return not text[:1].isalnum() and bool(_INVISIBLE.fullmatch(text))


def deduplication_key(text: str) -> str:
    """Return a text's deduplication key: itself without case, spacing or punctuation.

    A text that is only punctuation keeps that.
    """
    if text.isascii():
        bare = text.encode().lower().translate(None, _ASCII_NOT_IN_A_WORD).decode()
    else:
        bare = _NOT_IN_A_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())
    return bare or "".join(text.split())


def sentence_keys(text: str) -> list[str]:
    """Return the deduplication keys of a paragraph's longer sentences. A single sentence has none."""
    sentences = _SENTENCE_END.split(text.rstrip().rstrip("。！？"))
    if len(sentences) < 2:
        return []
    return [bare for bare in map(deduplication_key, sentences) if width(bare) >= _SHORTEST_SENTENCE]


def digest(text: str, seed: int = 0) -> int:
    """Hash a text to 64 bits. Among ten million texts, two collide about once in 400,000 corpora."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest())


def pair_digest(source: str, target: str) -> int:
    """Hash a pair, without regard to white space or to how accents are encoded."""
    return digest(unicodedata.normalize("NFC", f"{' '.join(source.split())}\t{' '.join(target.split())}"))
