"""Dictionary annotation: follow each rare Chinese word of the source with its English senses.

The network learns to copy and inflect the senses where they fit (Dinu et al. 2019; Zhong and Chiang 2022).
The manual and the stored file call an annotation a hint.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from anyascii import anyascii

from xindaya.core.atomic import atomic_file
from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.cedict import english_for
from xindaya.text.chinese import converter
from xindaya.text.chinese_words import chinese_words
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.words import HAN_RUN

ANNOTATIONS_FILE = "hints.json"
# A word that is seen 25 times gains little itself, but gives the examples from which copying is learnt.
_MAX_USES_FOR_A_SENSE, _MAX_USES_FOR_TWO = 25, 3
_LONGEST_HINT, _WORDS_REMEMBERED = 3, 100_000


def has_dictionary(source: str, target: str) -> bool:
    """Return whether there is a dictionary to annotate this language pair with."""
    return (base(source), base(target)) == ("zh", "en")


def learn_annotations(pairs: Callable[[], Iterable[tuple[str, str]]], folder: Path) -> None:
    """Choose each word's annotation from a corpus, and write the choices into `folder`.

    A common word gets none, and a word of middling frequency gets the sense that the corpus uses most. The
    rarest are left to the dictionary's order, so that their annotations are as often wrong as a new word's.
    Memory is bounded, since the segmenter's vocabulary is.
    """
    counts = Counter(word for source, _ in pairs() for word, _ in _words(source))
    annotations = {word: "" for word, count in sorted(counts.items()) if count > _MAX_USES_FOR_TWO}
    uses = {
        word: dict.fromkeys(_senses(word), 0) for word in annotations if counts[word] <= _MAX_USES_FOR_A_SENSE
    }
    for source, target in pairs():
        english = f" {target.lower()}"
        for word, _ in _words(source):
            for sense in uses.get(word, ()):
                uses[word][sense] += f" {sense.lower()}" in english
    annotations |= {
        word: max(used, key=used.__getitem__) for word, used in uses.items() if any(used.values())
    }
    with atomic_file(folder / ANNOTATIONS_FILE) as stream:
        stream.write(json.dumps(annotations, ensure_ascii=False).encode())


def _senses(word: str) -> list[str]:
    return list(map(anyascii, english_for(converter("t2s")(word))))


def _words(text: str) -> Iterator[tuple[str, Span]]:
    for run in HAN_RUN.finditer(text):
        start = run.start()
        for word in chinese_words(run[0]):
            yield word, Span(start, start + len(word))
            start += len(word)


class DictionaryAnnotator:
    """A rewriter of source text that adds senses after rare words, in training and in translating."""

    def __init__(self, folder: Path, can_read: Callable[[str], bool] = lambda character: True) -> None:
        stored = json.loads((folder / ANNOTATIONS_FILE).read_bytes())
        self._learnt = {word: str(sense) for word, sense in dict(stored).items()}
        self._can_read = can_read
        self._annotated = lru_cache(_WORDS_REMEMBERED)(self._with_senses)

    def can_handle(self, character: str) -> bool:
        """Return whether the network can be shown a character.

        Any Han character can: a word with one that the network lacks is shown by its senses alone, or in
        pinyin.
        """
        return bool(HAN_RUN.match(character)) or self._can_read(character)

    def annotate(self, text: str) -> Rewrite:
        """Return the annotated text, as a rewrite that maps its spans back to `text`."""
        edits = []
        for word, span in _words(text):
            if (annotated := self._annotated(word)) != word:
                following = text[span.end : span.end + 1]
                edits.append(Edit(span, annotated + " " * (following.isascii() and following.isalnum())))
        return Rewrite(text, edits)

    def annotate_pairs(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Yield each pair with its source annotated."""
        return ((self.annotate(source).text, target) for source, target in pairs)

    def _with_senses(self, word: str) -> str:
        senses = [self._learnt[word]] if word in self._learnt else _senses(word)
        senses = [
            sense for sense in senses if sense and sense.count(" ") < _LONGEST_HINT and self._reads(sense)
        ][:2]
        if not self._reads(word):
            word, senses = "", senses or [anyascii(word).capitalize() or "?"]
        return word + "/".join(f" {sense}" for sense in senses)

    def _reads(self, text: str) -> bool:
        return all(map(self._can_read, text.replace(" ", "")))
