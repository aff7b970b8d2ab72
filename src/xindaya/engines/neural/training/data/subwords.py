"""Preprocess the training text, and learn a joint byte-pair encoding (Sennrich et al. 2016)."""

import io
import math
import random
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import tee

import sentencepiece

from xindaya.core.engine import PLACEHOLDER
from xindaya.core.types import Span
from xindaya.text.chinese import in_named_script
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.protected import find_protected, without_escapes
from xindaya.text.subwords import WORD_START
from xindaya.text.syntax import Level
from xindaya.text.words import width

Pair = tuple[str, str]
PLACEHOLDERS = [PLACEHOLDER.format(number) for number in range(1, 10)]
DIGITS = "0123456789"
_LINE_BREAKS = str.maketrans("\n\r\t\0", "    ")
_SAMPLED_CHARACTERS, _LONGEST_SAMPLED = 6_000_000, 1000
_MERGES_BY_ROOT_OF_WORDS, _MAX_MERGES, _WORD_WIDTH = 11, 32_000, 5.2
# SentencePiece keeps this character for itself, so it is spelt in bytes.
_RESERVED = "\u2585"
_BYTES, _CONTROLS = 256, 2


def preprocess_pairs(pairs: Iterable[Pair], source: str, target: str, tokenized: bool) -> Iterator[Pair]:
    """Yield the pairs as the pipeline would give them to the engine: normalised, and with placeholders."""

    def spelt(texts: Iterable[str], language: str) -> Iterator[str]:
        if not tokenized:
            texts = (unicodedata.normalize("NFC", text) for text in in_named_script(texts, language))
        return (text.translate(_LINE_BREAKS).strip() for text in texts)

    first, second = tee(pairs)
    sides = spelt((pair[0] for pair in first), source), spelt((pair[1] for pair in second), target)
    return (_mask_shared(*pair, tokenized) for pair in zip(*sides, strict=True))


def _mask_shared(source: str, target: str, tokenized: bool) -> Pair:
    """Replace the protected text that both sides have with placeholders."""
    if not (kept := _protected(source, tokenized)):
        return source, target
    waiting: dict[str, list[Span]] = {}
    for span in reversed(_protected(target, tokenized)):
        waiting.setdefault(span.of(target), []).append(span)
    shared = [(span, waiting[span.of(source)].pop()) for span in kept if waiting.get(span.of(source))]
    return _masked(source, [both[0] for both in shared]), _masked(target, [both[1] for both in shared])


def _protected(text: str, tokenized: bool) -> list[Span]:
    spans = find_protected(text, Level.CORPUS)
    return without_escapes(spans, text) if tokenized else spans


def _masked(text: str, spans: list[Span]) -> str:
    def space_at(index: int) -> str:
        return " " * (0 <= index < len(text) and text[index].isalnum() and width(text[index]) == 1)

    edits = (
        Edit(span, space_at(span.start - 1) + PLACEHOLDER.format(number) + space_at(span.end))
        for number, span in enumerate(spans, 1)
    )
    return Rewrite(text, sorted(edits)).text


def learn_subwords(
    pairs: Iterable[Pair], merges: int | None, tokenized: bool, seed: int
) -> tuple[bytes, int]:
    """Return a SentencePiece model, and its number of merges. Every character of the corpus is a piece."""
    sample, characters, words = _survey(pairs, seed)
    if merges is None:
        merges = min(_MAX_MERGES, int(_MERGES_BY_ROOT_OF_WORDS * math.sqrt(words)))
    required = "".join(sorted(characters.union(PLACEHOLDER.format(DIGITS)) - {" ", WORD_START, _RESERVED}))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        # The trainer wants to have seen each character that it is told to keep.
        sentence_iterator=iter([*sample, *required]),
        model_writer=model,
        model_type="bpe",
        vocab_size=_CONTROLS + _BYTES + len(PLACEHOLDERS) + 1 + len(required) + merges,
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        required_chars=required,
        normalization_rule_name="identity",
        user_defined_symbols=PLACEHOLDERS,
        split_digits=True,
        split_by_unicode_script=not tokenized,
        bos_id=-1,
        eos_id=1,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue(), merges


def _survey(pairs: Iterable[Pair], seed: int) -> tuple[list[str], set[str], float]:
    """Return an even sample of bounded size, every character, and about how many words there are."""
    sample: list[str] = []
    characters, chance, size, total = set[str](), 1.0, 0, 0
    rng = random.Random(seed)
    for pair in pairs:
        for text in pair:
            characters.update(text)
            total += width(text)
            if rng.random() < chance:
                sample.append(text[:_LONGEST_SAMPLED])
                size += len(sample[-1])
        if size > _SAMPLED_CHARACTERS:
            sample, chance = [text for text in sample if rng.random() < 0.5], chance / 2
            size = sum(map(len, sample))
    return sample, characters, total / _WORD_WIDTH
