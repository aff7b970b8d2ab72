"""达: checks of how a translation reads."""

from collections import Counter
from itertools import pairwise

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Span
from xindaya.evaluation.findings import Check, Finding, one_by_one
from xindaya.evaluation.material import Material, Row
from xindaya.pipeline.mt.loops import new_loop
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import CJK_CHARACTER, WORD, words

_FEWEST_FOR_PAIRS = 100
"""With fewer sentences, nearly every pair of words is new."""


def fluency_checks(material: Material, target: str) -> list[Check]:
    # A Chinese or Japanese character counts as a word, so a phrase needs more of them.
    size = 5 if is_unspaced(target) else 3
    checks = [
        Check(
            "Loops",
            "Sentences in which a word or phrase goes round and round, and the original does not.",
            one_by_one(_loop),
        ),
        Check(
            "Repeated phrases",
            f"Runs of {size} {'characters' if is_unspaced(target) else 'words'} that were already used in "
            "their sentence. Good text has some too.",
            one_by_one(lambda row, text: _repeats(row, text, size)),
            "{ratio:.2%}",
        ),
    ]
    if material.sources:
        known = {word for lines in material.references for line in lines for word in _lowered(line)}
        meaning = "Words copied from the source that no reference has. Capitalised words are taken for names."
        checks.append(
            Check(
                "Untranslated words",
                meaning,
                lambda row: [_copies(row, text, known) for text in row.translations],
            )
        )
    if len(distinct := set(material.references[0])) >= _FEWEST_FOR_PAIRS:
        seen = Counter(pair for line in distinct for pair in set(pairwise(_lowered(line))))
        meaning = (
            "Pairs of neighbouring words that no other sentence's reference has. "
            "Scrambled text has more than the reference, and bland text fewer."
        )
        find = one_by_one(lambda row, text: _unfamiliar(row, text, seen))
        checks.append(Check("Unfamiliar word pairs", meaning, find, "{ratio:.1%}"))
    return checks


def _lowered(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def _loop(row: Row, text: str) -> Finding:
    loop = new_loop(row.source or row.reference, text)
    return Finding(1, in_target=[loop.rest], gravity=loop.times) if loop else Finding()


def _repeats(row: Row, text: str, size: int) -> Finding:
    again, runs = _repeated_runs(text, size)
    excess = len(again) - len(_repeated_runs(row.reference, size)[0]) if again else 0
    return Finding(len(again), runs, in_target=again, gravity=excess)


def _repeated_runs(text: str, size: int) -> tuple[list[Span], int]:
    """And how many runs there are in all."""
    spans, lowered = words(text), _lowered(text)
    starts, again, seen = range(len(spans) - size + 1), [], set()
    for start in starts:
        if (run := tuple(lowered[start : start + size])) in seen:
            again.append(Span(spans[start].start, spans[start + size - 1].end))
        seen.add(run)
    return again, len(starts)


def _copies(row: Row, text: str, known: set[str]) -> Finding:
    foreign = {
        word for word in WORD.findall(row.source or "") if word.lower() not in known and _is_common(word)
    }
    copied = [span for span in words(blanked(text, find_protected(text))) if span.of(text) in foreign]
    return Finding(len(copied), in_target=copied, gravity=len(copied))


def _is_common(word: str) -> bool:
    return (
        not word[0].isupper()
        and not any(map(str.isdigit, word))
        and (len(word) > 1 or bool(CJK_CHARACTER.match(word)))
    )


def _unfamiliar(row: Row, text: str, seen: Counter[tuple[str, str]]) -> Finding:
    """The sentence's own reference is held out, or this would only be BLEU again."""
    own, pairs = set(pairwise(_lowered(row.reference))), list(pairwise(_lowered(text)))
    return Finding(sum(seen[pair] == (pair in own) for pair in pairs), len(pairs))
