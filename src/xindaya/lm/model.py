"""Train, save, load and use an n-gram language model."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from io import BufferedIOBase, RawIOBase
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from xindaya.compute.arrays import Doubles, Ints, Longs
from xindaya.compute.blocks import batched
from xindaya.compute.chunks import Runner
from xindaya.compute.sentences import BLANKS, Lines, NumberedText
from xindaya.core.errors import InputError, ModelError, UsageError
from xindaya.core.languages import find_code, parse_language
from xindaya.core.progress import log, track
from xindaya.formats.mapped import is_arrays
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import File, is_compressed, name_of, parted_at_cr, peek, read_blocks, suffix_of
from xindaya.lm import storage
from xindaya.lm.arpa import MOST_ORDER, read_arpa, write_arpa
from xindaya.lm.kneser_ney import FIXED_DISCOUNTS, estimate_for
from xindaya.lm.trie import BEGIN, END, MARKERS, UNKNOWN, Ngrams, delimited

Text = File | Iterable[str]
"""A file with a sentence on each line, or the sentences."""
_SENTENCES_AT_ONCE = 2000
_KENLM_BINARY = b"mmap lm "


@dataclass(frozen=True, kw_only=True)
class Perplexity:
    """How well a language model predicts a text.

    The end of each sentence is predicted too, though it is not counted among the `words`.
    """

    sentences: int
    words: int
    unknown_words: int
    log10_probability: float
    perplexity: float
    perplexity_without_unknown: float

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as the command prints them in JSON."""
        return asdict(self)


class LanguageModel:
    """An n-gram language model with back-off. It is safe across threads.

    Get one from `train_language_model` or `load_language_model`.
    """

    def __init__(self, ngrams: Ngrams, language: str | None) -> None:
        self._ngrams, self._language = ngrams, language

    def __repr__(self) -> str:
        return f"<LanguageModel of order {self.order}, with {sum(self.sizes):,} n-grams>"

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self._ngrams.sizes)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order, from 1 up."""
        return tuple(self._ngrams.sizes)

    @property
    def language(self) -> str | None:
        """The language whose rules tokenise text for this model."""
        return self._language

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The markers `<unk>`, `<s>` and `</s>`, and then the words."""
        return tuple(self._ngrams.words)

    def log10_probability(self, word: str, context: Sequence[str] = ()) -> float:
        """Return log10 P(word | context). `<s>` and `</s>` are a sentence's start and end."""
        if isinstance(context, str):
            raise UsageError("Give the context as a list of words, not as one string.")
        return float(self._ngrams.log_probabilities(self._ngrams.find([*context, word], markers=True))[-1])

    def score(self, sentence: str, *, tokenized: bool = False) -> float:
        """Return the log10 probability of a whole sentence, with its end."""
        return next(self.score_many([sentence], tokenized=tokenized))

    def score_many(
        self, text: Text, *, tokenized: bool = False, encoding: str | None = None
    ) -> Iterator[float]:
        """Yield the log10 probability of each line of a file, or of each of some sentences."""
        for _, scores, starts in self._scored(text, tokenized, encoding):
            yield from np.add.reduceat(scores, starts[:-1]).tolist()

    def perplexity(self, text: Text, *, tokenized: bool = False, encoding: str | None = None) -> Perplexity:
        """Measure the model's perplexity on a text. Blank lines are left out."""
        sentences = words = unknown = 0
        total = of_unknown = 0.0
        for numbers, scores, starts in self._scored(text, tokenized, encoding):
            lengths = np.diff(starts) - 2
            sentences, words = sentences + int(np.count_nonzero(lengths)), words + int(lengths.sum())
            unknown += int(np.count_nonzero(numbers == UNKNOWN))
            total += float(np.add.reduceat(scores, starts[:-1])[lengths > 0].sum())
            of_unknown += float(scores[numbers == UNKNOWN].sum())
        if not sentences:
            raise InputError("The text holds no words, so there is nothing to score.")
        return Perplexity(
            sentences=sentences,
            words=words,
            unknown_words=unknown,
            log10_probability=total,
            perplexity=_power_of_ten(-total / (words + sentences)),
            perplexity_without_unknown=_power_of_ten((of_unknown - total) / (words - unknown + sentences)),
        )

    def save(
        self, path: str | os.PathLike[str], *, threads: int | None = None, overwrite: bool = False
    ) -> None:
        """Write the model: as ARPA if the name is `.arpa` or a compressed file's, else in our format."""
        with open_output(path, overwrite=overwrite) as stream:
            if suffix_of(path) == ".arpa" or is_compressed(path):
                storage.check_whole(self._ngrams)
                write_arpa(self._ngrams, stream, Runner(threads))
            else:
                storage.write_ngrams(self._ngrams, stream, self._language)

    def _scored(
        self, text: Text, tokenized: bool, encoding: str | None
    ) -> Iterator[tuple[Ints, Doubles, Longs]]:
        """Yield for each block its tokens, their log10 probabilities, and where each sentence starts."""
        for block in _blocks(text, self._language, tokenized, encoding):
            vocabulary, (words, starts) = numbered([block])
            numbers = delimited(self._ngrams.find(vocabulary.words)[words], starts)
            yield numbers, self._ngrams.log_probabilities(numbers), starts + np.arange(len(starts))


def _power_of_ten(exponent: float) -> float:
    return math.pow(10, min(exponent, 300))


def train_language_model(
    text: Text,
    *,
    order: int = 5,
    prune: Sequence[int] = (),
    language: str | None = None,
    tokenized: bool = False,
    encoding: str | None = None,
) -> LanguageModel:
    """Train an interpolated modified Kneser-Ney model on a file or on sentences.

    Blank lines are left out. An n-gram that occurs at most `prune[n - 1]` times is dropped, and the last
    threshold serves the higher orders.
    """
    check_order(order, prune)
    language = parse_language(language) if language else None

    def tracked() -> Iterator[list[str]]:
        with track("Reading", None, "lines") as advance:
            for block in _blocks(text, language, tokenized, encoding):
                advance(len(block))
                yield [line for line in block if line and not line.isspace()]

    side = numbered(tracked())
    if len(side.vocabulary) == 1:
        raise InputError("The text holds no words, so there is nothing to learn.")
    ngrams, fixed_orders = estimate_for(side, order, list(prune))
    if fixed_orders:
        log.info(
            "The text is too small or too uniform to give discounts for order %s. Using fixed ones: %s.",
            ", ".join(map(str, fixed_orders)),
            ", ".join(map(str, FIXED_DISCOUNTS[1:])),
        )
    return LanguageModel(ngrams, language)


def check_order(order: int, prune: Sequence[int]) -> None:
    """Raise UsageError unless the order and the pruning thresholds are valid together."""
    if not isinstance(order, Integral) or not 1 <= int(order) <= MOST_ORDER:
        raise UsageError(f"The order must be from 1 to {MOST_ORDER}, not {order!r}.")
    if not isinstance(prune, Sequence) or not all(isinstance(count, Integral) for count in prune):
        raise UsageError("Give the pruning thresholds as a list of whole numbers, such as [0, 0, 1].")
    if len(prune) > order or any(lower > higher for lower, higher in pairwise([0, *prune])):
        raise UsageError(
            f"Give at most {order} pruning thresholds, none below 0 or below the one before, such as 0,0,1."
        )


def load_language_model(
    path: str | os.PathLike[str], *, language: str | None = None, encoding: str | None = None
) -> LanguageModel:
    """Open a model in our own format, which is mapped, or in ARPA. `language` overrules the file's."""
    ngrams, stored = open_ngrams(Path(path), encoding)
    return LanguageModel(ngrams, parse_language(language) if language else find_code(stored or ""))


def open_ngrams(path: Path, encoding: str | None = None) -> tuple[Ngrams, str | None]:
    """Open a model in either format, told by its content. Return its n-grams and any stored language."""
    head, file = peek(path)
    if head.startswith(_KENLM_BINARY):
        raise ModelError(f"{name_of(path)} is a KenLM binary. Give the ARPA file that it was built from.")
    if not is_arrays(head):
        return read_arpa(file, encoding), None
    if is_compressed(path) or not path.is_file():
        raise ModelError(f"{path} cannot be mapped. Decompress it, or save it as a plain file.")
    return storage.map_ngrams(path)


def _blocks(text: Text, language: str | None, tokenized: bool, encoding: str | None) -> Iterator[list[str]]:
    """Yield a text's sentences in blocks, tokenised, with blanks between their words."""
    if not tokenized:
        from xindaya.text.tokens import Tokenizer

        words = Tokenizer(language).words
    for block in _read(text, encoding, language):
        if any("s>" in line for line in block):
            block = list(map(_without_markers, block))
        yield block if tokenized else [" ".join(words(line)) for line in block]


def numbered(blocks: Iterable[list[str]]) -> NumberedText:
    """Number the words of all the blocks together."""
    lines = Lines()
    for block in blocks:
        lines.extend(block)
    return lines.numbered(lines.lengths())


def _read(text: Text, encoding: str | None, language: str | None) -> Iterator[list[str]]:
    if isinstance(text, str | os.PathLike | BufferedIOBase | RawIOBase):
        blocks = read_blocks(text, encoding, languages=[language] if language else [])
        yield from (list(parted_at_cr(block.lines)) for block in blocks)
        return
    for block in batched(text if isinstance(text, Iterable) else [text], _SENTENCES_AT_ONCE):
        if not all(isinstance(sentence, str) for sentence in block):
            raise UsageError("Give a path, a binary stream, or sentences that are each one string.")
        yield block  # type: ignore[misc]


def _without_markers(line: str) -> str:
    """Strip `<s>` and `</s>` from a line that was prepared for another tool."""
    line = line.strip(BLANKS).replace("\t", " ")
    return line.removeprefix(f"{MARKERS[BEGIN]} ").removesuffix(f" {MARKERS[END]}")
