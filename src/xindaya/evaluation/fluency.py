"""达 (fluency): measures of how a translation reads."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from xindaya.core.languages import is_unspaced
from xindaya.evaluation.data import EvaluationData, Row
from xindaya.evaluation.measures import Measure, Measurement, for_each_text
from xindaya.qa.repetition import find_loop, repeated_ngrams
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import CJK_CHARACTER, WORD, words

_FEWEST_FOR_PAIRS = 100
"""With fewer sentences, nearly every pair of words is new."""


def fluency_measures(data: EvaluationData) -> Iterator[Measure]:
    """Yield the fluency measures that can run, given the source and the size of the test set."""
    # A Chinese or Japanese character counts as a word, so a phrase needs more of them.
    size, unit = (5, "characters") if is_unspaced(data.target_language) else (3, "words")
    meaning = "Sentences in which a word or phrase goes round and round, and the original does not."
    yield Measure("Loops", meaning, for_each_text(_loop))
    meaning = f"Runs of {size} {unit} that were already used in their sentence. Good text has some too."
    yield Measure("Repeated phrases", meaning, for_each_text(partial(_repeats, size)), "{ratio:.2%}")
    if data.sources:
        known = {word for lines in data.references for line in lines for word in _lowered(line)}
        meaning = "Words copied from the source that no reference has. Capitalised words are taken for names."
        yield Measure("Untranslated words", meaning, partial(_copies, known))
    if len(distinct := set(data.references[0])) >= _FEWEST_FOR_PAIRS:
        seen = Counter(pair for line in distinct for pair in set(pairwise(_lowered(line))))
        meaning = (
            "Pairs of neighbouring words that no other sentence's reference has. "
            "Scrambled text has more than the reference, and bland text fewer."
        )
        find = for_each_text(partial(_unfamiliar, seen))
        yield Measure("Unfamiliar word pairs", meaning, find, "{ratio:.1%}")


def _lowered(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def _loop(row: Row, text: str) -> Measurement:
    loop = find_loop(row.source or row.reference, text)
    return Measurement(1, in_target=[loop.rest], priority=loop.times) if loop else Measurement()


def _repeats(size: int, row: Row, text: str) -> Measurement:
    again, runs = repeated_ngrams(text, size)
    excess = len(again) - len(repeated_ngrams(row.reference, size)[0]) if again else 0
    return Measurement(len(again), runs, in_target=again, priority=excess)


def _copies(known: set[str], row: Row) -> Iterator[Measurement]:
    """Count the source's common words in each translation, but for those that a reference has."""
    foreign = {one for one in WORD.findall(row.source or "") if one.lower() not in known and _is_common(one)}
    for text in row.translations:
        copied = [span for span in words(blanked(text, find_protected(text))) if span.of(text) in foreign]
        yield Measurement(len(copied), in_target=copied, priority=len(copied))


def _is_common(word: str) -> bool:
    """Return whether a word is not a name, a code or a single letter."""
    is_letter = len(word) == 1 and not CJK_CHARACTER.match(word)
    return not (word[0].isupper() or any(map(str.isdigit, word)) or is_letter)


def _unfamiliar(seen: Counter[tuple[str, str]], row: Row, text: str) -> Measurement:
    """Count the bigrams that no other sentence's reference has. With its own, this would be BLEU again."""
    own, pairs = set(pairwise(_lowered(row.reference))), list(pairwise(_lowered(text)))
    return Measurement(sum(seen[pair] == (pair in own) for pair in pairs), len(pairs))
