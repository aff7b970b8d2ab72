"""The model of a sentence pair: weigh the features, add the model of position, and choose the links."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from xindaya.align.pairs.alignment import PairAlignment
from xindaya.align.pairs.features import DISTANCE, Side, features_of, word_vectors
from xindaya.align.pairs.hmm import Direction, posteriors
from xindaya.align.pairs.words import Word, WordClass, split_words
from xindaya.compute.arrays import Doubles, Longs
from xindaya.core.engine import TokenVectors
from xindaya.core.languages import base
from xindaya.core.types import Link

# A longer source is aligned in blocks, each with the same share of the target and a margin on either side.
_BLOCK, _MARGIN = 200, 60
_POSSIBLE, _LIKELY, _SURE = 0.08, 0.3, 0.5
_EVIDENCE, _RULED_OUT = 1.5, -10.0
# Position alone would link any two texts. It is trusted only where this share of the words have evidence.
_FEWEST_ANCHORS, _SURE_BY_POSITION = 0.25, 0.8
# With no counterpart, these belong to the word after them, and in Chinese to the word before.
_LEANING = (WordClass.DETERMINER, WordClass.AUXILIARY, WordClass.PREPOSITION, WordClass.GENITIVE)
_CONTENT = (
    WordClass.NUMBER,
    WordClass.NAME,
    WordClass.NOUN,
    WordClass.VERB,
    WordClass.MODIFIER,
    WordClass.OTHER,
)


class Weights(NamedTuple):
    """The tuned weights for one kind of language pair."""

    features: dict[str, float]
    classes: Doubles
    """The score of a link by the class of its two words."""
    directions: list[Direction]


def align_sides(source: Side, target: Side) -> PairAlignment:
    """Link the words of a text to those of its translation."""
    links: dict[Link, bool] = {}
    translated = {word.span: 0.0 for word in source.words if word.word_class in _CONTENT}
    for sources, targets in _blocks(source, target):
        probabilities, evidence = _probabilities(sources, targets)
        is_sure = (probabilities >= _SURE) & (evidence >= _EVIDENCE)
        if is_sure.any(1).mean() > _FEWEST_ANCHORS:
            is_sure |= probabilities >= _SURE_BY_POSITION
        for row, column in _decode(probabilities, evidence, sources):
            links[Link(sources.words[row].span, targets.words[column].span)] = is_sure[row, column]
        for word, probability in zip(sources.words, probabilities.max(1).tolist(), strict=True):
            if word.span in translated:
                translated[word.span] = probability
    ordered = sorted(links, key=lambda link: link[::-1])
    return PairAlignment(tuple(ordered), tuple(filter(links.__getitem__, ordered)), tuple(translated.items()))


def side_of(text: str, language: str, token_vectors: TokenVectors | None) -> Side:
    """Split a text into words, and give each its vector if there are any."""
    words = split_words(text, language)
    vectors = word_vectors(words, *token_vectors(text)) if token_vectors and words else None
    return Side(text, base(language), words, vectors)


def weights_name(first: Side, second: Side) -> str:
    """Return the name of the weights for two sides. English, if there is any, must be the second."""
    pair = "zh-en" if (first.language, second.language) == ("zh", "en") else "other"
    return pair if first.vectors is None else f"{pair} with vectors"


def classes_of(words: Sequence[Word]) -> Longs:
    """Return the number of each word's class."""
    return np.array([word.word_class for word in words])


@cache
def _weights(name: str) -> Weights:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())[name]
    directions = [
        Direction(*(np.array(one[field]) for field in Direction._fields)) for one in stored["directions"]
    ]
    return Weights(stored["features"], np.array(stored["classes"]), directions)


def _blocks(source: Side, target: Side) -> Iterator[tuple[Side, Side]]:
    def part(side: Side, start: int, end: int) -> Side:
        vectors = None if side.vectors is None else side.vectors[start:end]
        return side._replace(words=side.words[start:end], vectors=vectors)

    rows, columns = len(source.words), len(target.words)
    count = -(-max(rows, columns) // _BLOCK) if rows and columns else 0
    for number in range(count):
        start, end = (columns * edge // count for edge in (number, number + 1))
        sources = part(source, rows * number // count, rows * (number + 1) // count)
        if sources.words:
            yield sources, part(target, max(start - _MARGIN, 0), end + _MARGIN)


def _probabilities(source: Side, target: Side) -> tuple[Doubles, Doubles]:
    """Return each link's probability, and the score of its words alone. Both are [source, target]."""
    if source.language == "en" != target.language:
        probabilities, evidence = _probabilities(target, source)
        return probabilities.T, evidence.T
    name = weights_name(source, target)
    weights, classes = _weights(name), (classes_of(source.words), classes_of(target.words))
    features = features_of(source, target, use_dictionary=name.startswith("zh-en"))
    prior = weights.classes[np.ix_(*classes)] + weights.features[DISTANCE] * features.pop(DISTANCE)
    evidence = np.sum([weights.features[feature] * values for feature, values in features.items()], axis=0)
    if (names := features.get("pinyin of a name")) is not None:
        # Both halves of "Zhang Wei" belong to 张伟, so neither may stand in for a word that was left out.
        both = (names[:, 1:] > 0) & (names[:, :-1] > 0)
        is_half = np.pad(both, ((0, 0), (0, 1))) | np.pad(both, ((0, 0), (1, 0)))
        evidence = np.where(is_half.any(0) & (names == 0), _RULED_OUT, evidence)
    by_source, by_target = posteriors(prior + evidence, classes, weights.directions)
    return (by_source + by_target) / 2, evidence


def _decode(probabilities: Doubles, evidence: Doubles, source: Side) -> Iterator[tuple[int, int]]:
    """Yield the links, each as the numbers of a source word and a target word.

    Every source word that can be is linked, since any may have a tag. A target word needs better evidence.
    """
    best, highest = probabilities.argmax(1).tolist(), probabilities.max(1).tolist()
    for row in range(len(source.words)):
        head = _head(row, source) if highest[row] < _LIKELY else row
        chosen = head if highest[head] >= _POSSIBLE else row
        if highest[chosen] >= _POSSIBLE:
            yield row, best[chosen]
    for column, row in enumerate(probabilities.argmax(0).tolist()):
        # A stray link would stretch a tag over all the words between.
        is_plausible = abs(best[row] - column) == 1 or evidence[row, column] >= _EVIDENCE
        if probabilities[row, column] >= _LIKELY and best[row] != column and is_plausible:
            yield row, column


def _head(row: int, side: Side) -> int:
    """Return the word that a grammatical word belongs to, such as an article's noun, or else that word."""
    if side.words[row].word_class in _LEANING:
        step = -1 if side.language == "zh" else 1
        for at in (row + step, row + 2 * step):
            if 0 <= at < len(side.words) and side.words[at].word_class not in _LEANING:
                return row if side.words[at].word_class == WordClass.PUNCTUATION else at
    return row
