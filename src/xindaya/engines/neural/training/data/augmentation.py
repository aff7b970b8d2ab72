"""Data augmentation: random changes to the examples, which are drawn anew in each epoch."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from xindaya.engines.neural.hyperparameters import TrainingConfig
from xindaya.engines.neural.training.data.corpus import EncodedCorpus, Example
from xindaya.engines.neural.training.data.subwords import DIGITS, PLACEHOLDERS
from xindaya.text.subwords import WORD_START
from xindaya.text.words import SPACED_CHARACTER

Word = tuple[int, ...]
HAN_PIECE = regex.compile(rf"{WORD_START}?\p{{Han}}+")
_LATIN_PIECE = regex.compile(rf"{WORD_START}?[A-Za-z]+")
# Shorter words are mostly articles and the like, which both sides have by chance.
_MIN_LETTERS = 4
_COUNTS = (1, 1, 1, 2, 2, 3, 4)
_SHARE_AS_NUMBERS, _SHARE_NOT_FROM_ONE = 0.15, 0.3
# A placeholder takes a word's place, as a name does, or stands before or after it, as a tag does.
_WAYS = ("instead", "instead", "instead", "instead", "before", "after")
_SAMPLED_PAIRS, _MAX_CELLS = 10_000, 3_000_000
_MIN_DICE, _MIN_TIMES, _GREATEST_SHARE = 0.35, 3, 0.05


class Augmenter:
    """Three remedies for overfitting on rare words: swapping copied words, BPE-dropout and concatenation."""

    def __init__(self, corpus: EncodedCorpus, config: TrainingConfig) -> None:
        self._config, self._tokens = config, corpus.tokens
        self._is_latin = [bool(_LATIN_PIECE.fullmatch(token)) for token in corpus.tokens]
        self._characters = {
            corpus.ids[token]: [corpus.ids[character] for character in token]
            for token in corpus.readable
            if len(token) > 1 and HAN_PIECE.fullmatch(token)
        }

    def augment(self, examples: Sequence[Example], rng: random.Random) -> Sequence[Example]:
        """Return the examples, changed at the rates that `swapping`, `splitting` and `joining` give."""
        examples = self._swap_and_split(examples, rng)
        return self._concatenate(list(examples), rng) if self._config.joining else examples

    def _concatenate(self, examples: list[Example], rng: random.Random) -> list[Example]:
        """Join some examples in twos. Trained on short sentences alone, a network cuts long ones short.

        See Nguyen et al. (2021).
        """
        rng.shuffle(examples)
        count = int(self._config.joining * len(examples) / 2)
        joined = examples[2 * count :]
        for one, other in zip(examples[:count], examples[count : 2 * count], strict=True):
            source, target = (np.concatenate([one[side][:-1], other[side]]) for side in (0, 1))
            fits = max(len(source), len(target)) <= self._config.longest_sentence
            joined += [(source, target)] if fits else [one, other]
        return joined

    def _swap_and_split(self, examples: Sequence[Example], rng: random.Random) -> Sequence[Example]:
        if not self._config.swapping and not (self._config.splitting and self._characters):
            return examples
        pairs = [(source.tolist(), target.tolist()) for source, target in examples]
        copied = [self._copied_words(*pair) for pair in pairs]
        others = sorted({word for words in copied for word in words})
        for (source, target), words in zip(pairs, copied, strict=True):
            for word in words:
                if rng.random() < self._config.swapping:
                    other = rng.choice(others)
                    self._replace(source, word, other)
                    self._replace(target, word, other)
        return [
            (np.array(self._split(source, rng), np.int32), np.array(target, np.int32))
            for source, target in pairs
        ]

    def _words(self, ids: list[int]) -> Iterator[tuple[int, Word]]:
        """Yield each word in Latin letters that follows a space, with the index of its first token."""
        for start, token in enumerate(ids):
            if self._tokens[token].startswith(WORD_START):
                end = start + 1
                while self._is_latin[ids[end]] and not self._tokens[ids[end]].startswith(WORD_START):
                    end += 1
                spelt = "".join(self._tokens[one] for one in ids[start:end])
                if len(spelt) > _MIN_LETTERS and _LATIN_PIECE.fullmatch(spelt):
                    yield start, tuple(ids[start:end])

    def _copied_words(self, source: list[int], target: list[int]) -> list[Word]:
        """Return the words on both sides, which are annotations that the translation uses.

        Once they are swapped for others, only copying gets them right.
        """
        shown = {word for _, word in self._words(source)}
        return sorted(shown.intersection(word for _, word in self._words(target))) if shown else []

    def _replace(self, ids: list[int], word: Word, other: Word) -> None:
        for start, found in reversed(list(self._words(ids))):
            if found == word:
                ids[start : start + len(word)] = other

    def _split(self, ids: list[int], rng: random.Random) -> list[int]:
        """Apply BPE-dropout (Provilkov et al. 2020): new words come as characters, so known ones do too."""
        split: list[int] = []
        for token in ids:
            is_split = token in self._characters and rng.random() < self._config.splitting
            split += self._characters[token] if is_split else [token]
        return split


class DiceLexicon:
    """A one-to-one lexicon of the tokens that plainly translate each other, by Dice's coefficient."""

    def __init__(self, corpus: EncodedCorpus) -> None:
        size = len(corpus.tokens)
        counts, cells, total, pairs = np.zeros((2, size)), [], 0, 0
        for example in corpus.sample(_SAMPLED_PAIRS):
            source, target = (np.array(list(set(side.tolist())), np.int64) for side in example)
            counts[0, source] += 1
            counts[1, target] += 1
            cells.append(np.add.outer(source * size, target).ravel())
            total, pairs = total + len(cells[-1]), pairs + 1
            if total > _MAX_CELLS:
                break
        keys, together = np.unique(np.concatenate(cells), return_counts=True)
        sources, targets = np.divmod(keys[together >= _MIN_TIMES], size)
        dice = 2 * together[together >= _MIN_TIMES] / (counts[0, sources] + counts[1, targets])
        # Competitive linking (Melamed 2000): the strongest pairs first, and each token once.
        linked, taken = dict[int, int](), set[int]()
        for index in np.argsort(-dice, kind="stable")[: (dice >= _MIN_DICE).sum()]:
            one, other = int(sources[index]), int(targets[index])
            if one not in linked and other not in taken:
                linked[one] = other
                taken.add(other)
        words = [one for one in linked if corpus.tokens[one][-1].isalpha()]
        # The commonest words are articles and the like, which neither a term nor a placeholder resembles.
        most = max(_GREATEST_SHARE * pairs, np.median(counts[0, words]) if words else 0)
        self._linked = {one: linked[one] for one in words if counts[0, one] <= most}

    def links(self, example: Example) -> list[tuple[int, int]]:
        """Return the source and target index of each linked pair that the example has just once."""
        source, target = (side.tolist() for side in example)
        return [
            (place, target.index(other))
            for place, one in enumerate(source)
            if (other := self._linked.get(one)) and target.count(other) == source.count(one) == 1
        ]


class PlaceholderAugmenter:
    """Augmentation that teaches a network to copy placeholders, whether or not its corpus has any.

    Words that translate each other are replaced by one placeholder, as in Crego et al. (2016), section 3.3.
    """

    def __init__(self, corpus: EncodedCorpus, lexicon: DiceLexicon) -> None:
        self._lexicon, self._tokens = lexicon, corpus.tokens
        self._space = corpus.ids[WORD_START]
        self._placeholders = [corpus.ids[token] for token in PLACEHOLDERS]
        self._digits = [corpus.ids[digit] for digit in DIGITS]
        self._continues_word = [bool(SPACED_CHARACTER.match(token)) for token in corpus.tokens]

    def augment(self, example: Example, rng: random.Random) -> Example:
        """Return the example with up to four placeholders on both sides, unless it has some already."""
        sides: list[list[int]] = [side.tolist() for side in example]
        if not set(sides[0]).isdisjoint(self._placeholders):
            return example
        links = [link for link in self._lexicon.links(example) if all(map(self._is_word, sides, link))]
        chosen = sorted(rng.sample(links, min(len(links), rng.choice(_COUNTS))))
        ways = [rng.choice(_WAYS) for _ in chosen] or ["before"]
        edits = list(zip(chosen or [(0, 0)], ways, self._draw_placeholders(len(ways), rng), strict=True))
        for side, ids in enumerate(sides):
            for link, way, name in sorted(edits, key=lambda edit: -edit[0][side]):
                word = ids[link[side]]
                shown = [self._space] * self._tokens[word].startswith(WORD_START) + name
                ids[link[side] : link[side] + 1] = (
                    shown if way == "instead" else [*shown, word] if way == "before" else [word, *shown]
                )
        return np.array(sides[0], np.int32), np.array(sides[1], np.int32)

    def _is_word(self, ids: list[int], place: int) -> bool:
        return not self._continues_word[ids[place]] and not self._continues_word[ids[place + 1]]

    def _draw_placeholders(self, count: int, rng: random.Random) -> list[list[int]]:
        if rng.random() < _SHARE_AS_NUMBERS:
            return [rng.choices(self._digits, k=3) for _ in range(count)]
        first = rng.randint(0, len(PLACEHOLDERS) - count) if rng.random() < _SHARE_NOT_FROM_ONE else 0
        return [[token] for token in self._placeholders[first : first + count]]
