"""Join the translations of a text's sentences, with the spacing and punctuation that the target needs."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import regex

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Link, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.messages import as_branch
from xindaya.pipeline.segmentation.split import Segmentation, constraint_spans
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.words import CJK, WIDE_PUNCTUATION

_ENDS_WIDE = regex.compile(rf"(?r)[{CJK}{WIDE_PUNCTUATION}][”’…]*")
_ADDED_STOP = regex.compile(r"(?r)(?:(?<=\p{L})[.:]|[。：])\Z")
_UNFINISHED = regex.compile(r"[\p{L}\p{N},;:，；：、]")


class Joined(NamedTuple):
    """The translation of a whole text, before its inline tags are placed."""

    translation: Translation
    sentences: Sequence[Sequence[Link]]
    """Each sentence's span on both sides: first for the translation, and then for each alternative."""

    @property
    def sentence_spans(self) -> Sequence[Link]:
        """Each sentence's span in the source and in the best translation."""
        return self.sentences[0]


def join(segmentation: Segmentation, translations: Sequence[Translation], job: Job) -> Joined:
    """Join one translation of each sentence. The next best combinations become the alternatives."""
    whole = Span(0, len(segmentation.text))
    if list(segmentation.spans) == [whole] and not segmentation.segment.marks:
        ranked = translations[0], *translations[0].alternatives
        return Joined(ranked[0], [[Link(whole, Span(0, len(one.text)))] for one in ranked])
    choices = [(translation, *translation.alternatives) for translation in translations]
    joined = [
        _join(segmentation, [options[picks.get(index, 0)] for index, options in enumerate(choices)], job)
        for picks in _best_combinations(choices, job.options.n_best)
    ]
    best, *others = (translation for translation, _ in joined)
    return Joined(
        replace(best, alternatives=tuple(others)) if others else best, [links for _, links in joined]
    )


def _best_combinations(choices: Sequence[Sequence[Translation]], count: int) -> list[dict[int, int]]:
    """Find the best ways to pick one choice for each sentence.

    Each way maps a sentence's index to the rank that is picked for it, where that is not the first.
    """
    best: list[tuple[float, dict[int, int]]] = [(0.0, {})]
    for index, (first, *others) in enumerate(choices):
        varied = [
            (loss + max(first.score - other.score, 0.0), {**picks, index: rank})
            for loss, picks in best
            for rank, other in enumerate(others, 1)
        ]
        best = heapq.nsmallest(count, best + varied, key=lambda combination: combination[0])
    return [picks for _, picks in best]


def _join(
    segmentation: Segmentation, translations: Sequence[Translation], job: Job
) -> tuple[Translation, list[Link]]:
    translations = [
        _without_stop(translation)
        if _ends_at_syntax(segmentation, span) and not translation.matches
        else translation
        for span, translation in zip(segmentation.spans, translations, strict=True)
    ]
    texts = [translation.text for translation in translations]
    if segmentation.has_branches:
        texts = list(map(as_branch, segmentation.sentences, translations))
    spacing: list[Edit] = []
    for index, (left, right) in enumerate(pairwise(segmentation.spans)):
        gap = Span(left.end, right.start)
        if segmentation.has_branches and is_unspaced(job.source) and not is_unspaced(job.target):
            spacing += _around_choices(gap, segmentation.text, texts[index], texts[index + 1])
        if job.options.tokenized or gap.of(segmentation.text).strip(" \u3000") or texts[index + 1] == "::":
            continue
        is_piece = (
            _UNFINISHED.match(segmentation.text, left.end - 1) and segmentation.text[right.start].isalnum()
        )
        is_label = constraint_spans(segmentation.sentences[index]) == [left.shifted(-left.start)]
        if is_piece and not is_label and not translations[index].matches:
            # The engine took a piece of a sentence for a whole one.
            texts[index] = regex.sub(r"(?<=[\p{L}\p{N}])([.。])$", _as_comma, texts[index])
        if is_unspaced(job.target):
            if _ENDS_WIDE.match(texts[index]):
                spacing.append(Edit(gap, ""))
        elif (
            is_unspaced(job.source)
            and segmentation.text[left.end - 1] != ">"
            and segmentation.text[right.start] != "<"
        ):
            spacing.append(Edit(gap, " "))
    joined = Rewrite(segmentation.text, [*map(Edit, segmentation.spans, texts), *spacing])
    parts = [
        _shifted(translation, source.start, target.start)
        for translation, source, target in zip(
            translations, segmentation.spans, joined.replacements, strict=False
        )
    ]
    whole = Translation(
        joined.text,
        score=sum((part.score for part in parts), 0.0),
        links=tuple(link for part in parts for link in part.links),
        warnings=tuple(fault for part in parts for fault in part.warnings),
        steps=tuple(step for part in parts for step in part.steps),
        attention=tuple(attention for part in parts for attention in part.attention),
        matches=tuple(match for part in parts for match in part.matches),
    )
    return whole, list(map(Link, segmentation.spans, joined.replacements))


def _around_choices(gap: Span, source: str, before: str, after: str) -> Iterator[Edit]:
    """Set a choice inside a branch apart from the words beside it: `他有{n, …}` is `He has {n, …}`."""
    syntax = gap.of(source)
    if syntax.startswith("{") and before[-1:].isalnum():
        yield Edit(Span(gap.start, gap.start + 1), " {")
    if syntax.endswith("}") and after[:1].isalnum():
        yield Edit(Span(gap.end - 1, gap.end), "} ")


def _ends_at_syntax(segmentation: Segmentation, span: Span) -> bool:
    """Tell whether words end at syntax, as a link's title does, and not at a mark of their own."""
    is_branch = segmentation.has_branches and segmentation.text[span.end : span.end + 1] in (
        "}",
        "]",
        "`",
        " ",
    )
    return segmentation.text[span.end - 1].isalpha() and (
        is_branch or segmentation.text.startswith("::", span.end)
    )


def _without_stop(translation: Translation) -> Translation:
    """Drop the mark with which an engine ended a part of a sentence. The stop of German's "3." stays."""
    stop = _ADDED_STOP.search(translation.text)
    if not stop:
        return translation
    cut = Rewrite(translation.text, [Edit(Span(*stop.span()), "")])
    return translation.moved(cut.text, lambda span: span, cut.forward)


def _as_comma(stop: "regex.Match[str]") -> str:
    return "," if stop[1] == "." else "，"


def _shifted(translation: Translation, source: int, target: int) -> Translation:
    return translation.moved(
        translation.text, lambda span: span.shifted(source), lambda span: span.shifted(target)
    )
