"""Faults that show without a reference: loops, lost clauses, invented text and changed numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from xindaya.core.languages import base, english_name, script
from xindaya.core.types import Fault, Link, Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.leftovers import untranslated_words
from xindaya.pipeline.mt.loops import new_loop
from xindaya.pipeline.mt.unmasking import Draft, changed_number, located
from xindaya.text.detection import classifier
from xindaya.text.edits import blanked
from xindaya.text.numbers.comparing import lost_numbers
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.syntax import TAG_START, UNNUMBERED
from xindaya.text.words import WORD, width, words

# The usual width of a text beside its English translation, where that is far from 1.
_RELATIVE_WIDTH = {
    "de": 1.17,
    "fr": 1.18,
    "es": 1.18,
    "it": 1.17,
    "ro": 1.12,
    "zh": 0.88,
    "ar": 0.88,
    "he": 0.78,
}
_SHORTEST_CLAUSE = 24
# These are filled in by position, so a program that gets them in another order breaks.
_POSITIONAL = regex.compile(UNNUMBERED)
_SCALE_WORD = regex.compile(r" ?(?:[十百千]?[万萬亿億]+(?![一能])|(?:[mb]|tr)illion\b)")
_NAME = regex.compile(r"(?<=\S )\p{Lu}\S*(?: \p{Lu}\S*)+")
_TAG = regex.compile(TAG_START)
_LEAST_MARGIN = 8.0
"""In nats, by which the classifier must prefer another of a model's languages."""


def find_faults(source: str, draft: Draft, job: Job) -> Iterator[Fault]:
    """Check a sentence's translation, whose constraints are in place."""
    if message := _disorder(source, draft):
        yield Fault("order", message, Span(0, len(source)))
    visible, target = blanked(source, draft.source_kept), draft.visible
    links = draft.translation.links if job.engine.info.aligns else ()
    yield from text_faults(visible, target, links, job.source, job.target)
    yield from _changed_scales(source, draft, job)
    if (other := _other_language(target, job)) and not _is_copy(visible, target):
        yield Fault("language", f"The model wrote {english_name(other)}.", Span(0, len(source)))


def checked_again(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Add the faults of a translation that was joined or edited after its parts were checked."""
    found = find_faults(sentence.text, located(sentence, translation), job)
    return replace(translation, warnings=(*translation.warnings, *others_than(found, translation.warnings)))


def others_than(faults: Iterable[Fault], known: Iterable[Fault]) -> list[Fault]:
    """Return the faults that `known` does not tell of. Each number counts apart, and any other kind once."""

    def key(fault: Fault) -> tuple[str, Span | None]:
        return fault.kind, fault.source if fault.kind == "number" else None

    keys = set(map(key, known))
    return [fault for fault in faults if key(fault) not in keys]


def with_untranslated_words(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Add a warning for each word that was left in the source's script.

    This comes after the choice among candidates, where it would favour one that drops the word.
    """
    if script(job.source) == script(job.target) or any(
        f.kind == "untranslated" for f in translation.warnings
    ):
        return translation
    draft = located(sentence, translation)
    source, target = blanked(sentence.text, draft.source_kept), draft.visible
    faults = tuple(untranslated_words(source, target, job.source, job.target))
    return replace(translation, warnings=translation.warnings + faults) if faults else translation


def text_faults(
    source: str, target: str, links: Sequence[Link], source_language: str, target_language: str
) -> Iterator[Fault]:
    """The checks that any translation can take, wherever it was made. Protected text is blank in both."""
    whole = Span(0, len(source))
    source_width, target_width = (width(" ".join(text.split())) for text in (source, target))
    source_scale, target_scale = (
        _RELATIVE_WIDTH.get(base(language), 1) for language in (source_language, target_language)
    )
    expected = source_width * target_scale / source_scale
    if loop := new_loop(source, target):
        yield loop.fault(source, target)
    elif target_width > 2.5 * expected + 30:
        yield Fault("length", "The translation is far longer than its source, and may be invented.", whole)
    fullness = target_width / max(expected, 1)
    if lost := _lost_clause(source, links, fullness):
        # A number in words is many times as long as its digits.
        short = _with_short_numbers(source, source_language)
        lost = _lost_clause(short, links, fullness * source_width / max(width(" ".join(short.split())), 1))
    if lost:
        yield Fault("omission", f"This may not have been translated: {_shortened(lost.of(source))!r}.", lost)
    if _is_copy(source, target):
        yield Fault(
            "untranslated", f"The model copied {_shortened(source)!r} instead of translating it.", whole
        )
    for number in lost_numbers(source, target, source_language, target_language):
        yield changed_number(source, number.span)


def _with_short_numbers(text: str, language: str) -> str:
    """Blank all but the start of each number that is written in words."""
    spans = (number.span for number in find_numbers(text, language) if number.is_in_words)
    return blanked(text, (Span(start + 2, end) for start, end in spans if end - start > 3))


def _changed_scales(source: str, draft: Draft, job: Job) -> Iterator[Fault]:
    """Find a placeholder whose scale changed: `{n}万` is not `{n} million`, whatever n will be."""
    for kept, placed in zip(draft.source_kept, draft.target_kept, strict=True):
        if scale := _SCALE_WORD.match(source, kept.end):
            after = draft.translation.text[placed.end :][:20]
            if lost_numbers(f"1{scale[0]}", f"1{after}", job.source, job.target):
                yield changed_number(source, Span(kept.start, scale.end()))


def _other_language(text: str, job: Job) -> str | None:
    """Return the language that a model of several targets has plainly written in place of the target."""
    info, target = job.engine.info, base(job.target)
    # A large language model checks its own replies, and the other engines have one table for each pair.
    if info.obeys_constraints or info.reads_context or len(WORD.findall(text)) < 3:
        return None
    others = {base(one) for one in info.targets if script(one) == script(job.target)} - {target}
    if not others:
        return None
    others.add(base(job.source))
    # Names are in no language.
    scores = dict(classifier().rank(_NAME.sub(" ", text)))
    best = max(others & scores.keys(), key=scores.__getitem__, default=None)
    # A good translation may keep some words of its source.
    margin = _LEAST_MARGIN * (3 if best == base(job.source) else 1)
    return best if best and target in scores and scores[best] - scores[target] > margin else None


def _disorder(source: str, draft: Draft) -> str | None:
    before = [span.of(source) for span in draft.source_kept]
    moves = sorted(range(len(before)), key=draft.target_kept.__getitem__)
    positional = [index for index in moves if _POSITIONAL.search(before[index])]
    if positional != sorted(positional):
        return "Unnumbered placeholders changed their order. Number them, as in %1$s."
    if _is_nested("".join(before)) and not _is_nested("".join(before[index] for index in moves)):
        return "Tags are no longer nested as they were."
    return None


def _is_nested(markup: str) -> bool:
    tags = _TAG.findall(markup)
    closed = {name for slash, name in tags if slash}
    open_tags = []
    for slash, name in tags:
        if not slash and name in closed:
            open_tags.append(name)
        elif slash and (not open_tags or open_tags.pop() != name):
            return False
    return True


def _is_copy(source: str, target: str) -> bool:
    """Names are rightly copied, so only a sentence with some lower-case words can be a copy."""
    wanted, written = (WORD.findall(text) for text in (source, target))
    return wanted == written and sum(word.isalpha() and not word[0].isupper() for word in wanted) >= 3


def _lost_clause(source: str, links: Sequence[Link], fullness: float) -> Span | None:
    """`fullness` is the width of the translation over the width that was expected."""
    total = width(" ".join(source.split()))
    if fullness == 0:
        return Span(0, len(source))
    gap = _widest_unlinked(source, links) if links else Span(0, 0)
    missing = width(" ".join(gap.of(source).split()))
    # Links are noisy and lengths vary, so each must bear the other out.
    if missing >= max(_SHORTEST_CLAUSE, 0.2 * total) and fullness < min(0.85, 1 - 0.5 * missing / total):
        return gap
    # Short sentences vary more.
    is_too_short = fullness < 0.65 - 5 / max(total, 1)
    return Span(0, len(source)) if is_too_short else None


def _widest_unlinked(source: str, links: Sequence[Link]) -> Span:
    """The widest run of words with no link."""
    covered = {at for link in links for at in range(*link.source)}
    widest, start = Span(0, 0), None
    for word in words(source):
        start = None if not covered.isdisjoint(range(*word)) else word.start if start is None else start
        if start is not None and word.end - start > widest.end - widest.start:
            widest = Span(start, word.end)
    return widest


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 70 else f"{text[:40]}…{text[-25:]}"
