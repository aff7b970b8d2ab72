"""Split text into tokens that keep their character offsets, and join tokens into text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, starmap

import regex

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, parse_language
from xindaya.core.types import Span
from xindaya.text.chinese_words import chinese_words
from xindaya.text.detokenizing import Detokenizer
from xindaya.text.normalization import Normalizer
from xindaya.text.token_patterns import token_pattern
from xindaya.text.words import HAN, KANA

_CHINESE = frozenset(["zh", "yue", "wuu"])
# A dictionary of modern Chinese would find the wrong words in Japanese and in Classical Chinese.
_HAN_BY_CHARACTER = frozenset(["ja", "lzh"])
# Only a text with one of these has a grapheme cluster of several characters.
_JOINING = regex.compile(
    r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}\p{GCB=Prepend}\p{GCB=Regional_Indicator}"
    r"\p{GCB=L}\p{GCB=V}\p{GCB=T}]"
)
# A quicker first test: Latin, Chinese and Japanese are mostly written without any.
_UNCOMMON = re.compile("[^\0-\u02ff\u2010-\u2027\u3001-\u3029\u30a0-\u30ffぁ-ゖ\u4e00-\u9fff！-～]")
# \X counts back through a run of flags at each one, which takes quadratic time.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")
_INNER_STOP = re.compile(r"\.\s+\S")
_MOST_CHUNKS_REMEMBERED = 250_000
_LONGEST_CHUNK_REMEMBERED = 40
_MOST_TOKENS_REMEMBERED = 4


class Tokenizer:
    """A tokeniser and detokeniser for one language. It is safe across threads.

    With no language, the script decides: Han characters are Chinese unless the text also has kana.
    """

    def __init__(self, language: str | None = None) -> None:
        self.language = None if language is None else parse_language(language)
        self._base = base(self.language or "")
        self._normalizer = Normalizer(self.language)
        self._detokenizer = Detokenizer(self.language)

    def __repr__(self) -> str:
        return f"Tokenizer({self.language!r})"

    def words(self, text: str) -> list[str]:
        """Return the normalised words and marks of a text. No token is empty or holds white space."""
        return self._split(self._normalizer.text(text))

    def spans(self, text: str) -> list[Span]:
        """Return the span of `text` that each of `words(text)` came from."""
        return self.words_with_spans(text)[1]

    def words_with_spans(self, text: str) -> tuple[list[str], list[Span]]:
        """Return `words(text)` and `spans(text)`, in the time of one."""
        normalized = self._normalizer.with_offsets(text)
        words = self._split(normalized.text)
        spans = _located(words, normalized.text)
        return words, list(spans if normalized.text == text else map(normalized.original, spans))

    def detokenize(self, words: Iterable[str]) -> str:
        """Join words into running text."""
        return self.detokenize_with_spans(words)[0]

    def detokenize_with_spans(self, words: Iterable[str]) -> tuple[str, list[Span]]:
        """Join words into running text, and also return the span of each in it."""
        if isinstance(words, str):
            raise UsageError("Give a list of words, not one string. Split it first.")
        return self._detokenizer.join(list(words))

    def _split(self, text: str) -> list[str]:
        tokens_of = _chunk_tokens(self.language, self._has_chinese(text))
        chunks = text.split()
        if _INNER_STOP.search(text):
            chunks[:-1] = starmap(_with_context, pairwise(chunks))
        return list(chain.from_iterable(map(tokens_of.__getitem__, chunks)))

    def _has_chinese(self, text: str) -> bool:
        if text.isascii() or self._base in _HAN_BY_CHARACTER or not HAN.search(text):
            return False
        return self._base in _CHINESE or not KANA.search(text)


def _with_context(chunk: str, following: str) -> str:
    """Append the class of the next character to a chunk that ends in a full stop.

    Whether the stop belongs to an abbreviation depends on whether a digit, a letter or a mark comes next.
    """
    if chunk[-1] != ".":
        return chunk
    return f"{chunk} {'0' if following[0].isdecimal() else 'a' if following[0].isalpha() else '('}"


class _ChunkTokens(dict[str, Sequence[str]]):
    """A cache of the tokens of each chunk between two spaces. Most chunks recur, so short ones are kept."""

    def __init__(self, language: str | None, is_chinese: bool) -> None:
        self._pattern = token_pattern(language, han_runs=is_chinese)
        self._is_chinese = is_chinese

    def __missing__(self, chunk: str) -> Sequence[str]:
        words = [chunk] if chunk.isascii() and chunk.isalnum() else self._find(chunk)
        if len(words) <= _MOST_TOKENS_REMEMBERED and len(chunk) <= _LONGEST_CHUNK_REMEMBERED:
            if len(self) >= _MOST_CHUNKS_REMEMBERED:
                self.clear()
            self[chunk] = tuple(words)
        return words

    def _find(self, chunk: str) -> list[str]:
        # Releasing the interpreter's lock for each token would take longer than finding it.
        words: list[str] = self._pattern.findall(chunk, concurrent=False)
        if " " in chunk:
            words.pop()  # The context.
        if self._is_chinese:
            parts = (chinese_words(word) if len(word) > 1 and HAN.match(word) else [word] for word in words)
            words = list(chain.from_iterable(parts))
        if len(words) > 1 and _UNCOMMON.search(chunk) and _JOINING.search(chunk):
            words = _with_whole_graphemes(words, chunk)
        return words


_chunk_tokens = lru_cache(maxsize=8)(_ChunkTokens)


def _located(words: Iterable[str], text: str) -> Iterator[Span]:
    """Yield the spans of the words that make up a text, but for its white space."""
    end = 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        yield Span(start, end)


def _with_whole_graphemes(words: list[str], text: str) -> list[str]:
    """Join neighbours that share a grapheme cluster, such as the parts of an emoji."""
    boundaries = {grapheme.start() for grapheme in _GRAPHEME.finditer(text)}
    spans: list[Span] = []
    for start, end in _located(words, text):
        if start not in boundaries and spans and spans[-1].end == start:
            start = spans.pop().start
        spans.append(Span(start, end))
    return [span.of(text) for span in spans]
