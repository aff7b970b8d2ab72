"""Take a text apart into sentences, and put their translations back in their places."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Constraint, Link, Segment, Span, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.plurals import as_branch, find_kept
from xindaya.pipeline.tags.projection import with_marks
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import Edit, Rewrite, blanked, overlapping
from xindaya.text.labels import find_labels
from xindaya.text.protected import is_code, without_escapes
from xindaya.text.sentences import split_lines, split_sentences, split_to_fit
from xindaya.text.syntax import BULLET, EMOJI, ESCAPED_SPACE, TAG_NAME
from xindaya.text.words import CJK, WIDE_PUNCTUATION, trimmed

# What stands at the edge of a sentence and is no part of it stays where it is, unseen by the engine.
_LEADING = regex.compile(rf"(?:{EMOJI}|{ESCAPED_SPACE}|{BULLET}|\s)++")
_TRAILING = regex.compile(rf"(?r)(?:{EMOJI}|{ESCAPED_SPACE}|::|\s)+")
# A written-out \n ends a sentence, unless it only wraps one.
_ESCAPED_BREAK = regex.compile(r"\\t|(?:\\[nrt])++(?! ?\p{Ll})|(?<=[.!?:] ?)\\[nr]")
_WRAPPED = regex.compile(rf"(?:<(?!\d)(?>{TAG_NAME})[^<>]*>)++([^<>]+)(?:</[^<>]+>)+")
_ENDS_WIDE = regex.compile(rf"(?r)[{CJK}{WIDE_PUNCTUATION}][”’…]*")
_ADDED_STOP = regex.compile(r"(?r)(?:(?<=\p{L})[.:]|[。：])\Z")
_UNFINISHED = regex.compile(r"[\p{L}\p{N},;:，；：、]")


@dataclass(frozen=True)
class Layout:
    segment: Segment
    spans: Sequence[Span]
    sentences: Sequence[Segment]
    has_branches: bool = False
    """It holds an ICU message, whose syntax lies between its sentences."""

    @classmethod
    def cut(cls, segment: Segment, spans: Sequence[Span]) -> "Layout":
        """No span may divide a constraint."""
        starts = [constraint.span.start for constraint in segment.constraints]
        sentences = []
        for span in spans:
            inside = segment.constraints[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
            moved = tuple(Constraint(c.span.shifted(-span.start), c.target) for c in inside)
            sentences.append(Segment(span.of(segment.text), moved))
        return cls(segment, spans, sentences)

    def cut_at(self, spans: Sequence[Span]) -> "Layout":
        """A sentence that stays whole keeps its context."""
        known, new = dict(zip(self.spans, self.sentences, strict=True)), Layout.cut(self.segment, spans)
        return replace(self, spans=spans, sentences=list(map(known.get, spans, new.sentences)))

    @property
    def text(self) -> str:
        return self.segment.text


def take_apart(segment: Segment, job: Job) -> Layout:
    text = segment.text
    # Cuts are made at white space, so a constraint must not end in any.
    given = [_without_edge_space(constraint, text) for constraint in segment.constraints]
    given = [constraint for constraint in given if constraint.span.start < constraint.span.end]
    if job.options.raw:
        segment = replace(segment, constraints=_with_terms(text, given, [], job))
        return Layout.cut(segment, split_lines(text, constraint_spans(segment)))
    taken = [constraint.span for constraint in given]
    found, syntax = find_kept(blanked(text, taken, "\n"))
    found = [span for span in found if not overlapping(taken, span)]
    labels = []
    if job.options.tokenized:
        found = without_escapes(found, text)
    else:
        labels = _labels(text, sorted([*taken, *syntax]), found, job.target)
    label_spans = [label.span for label in labels]
    found = [span for span in found if not overlapping(label_spans, span)]
    given += labels
    segment = replace(segment, constraints=_with_terms(blanked(text, syntax, "\n"), given, found, job))
    if job.options.tokenized:
        spans = split_lines(blanked(text, syntax, "\n"), constraint_spans(segment))
    else:
        breaks = {span for span in found if _ESCAPED_BREAK.match(text, span.start)}
        breaks.update(label_spans)
        unbroken = [span for span in constraint_spans(segment) if span not in breaks]
        spans = split_sentences(blanked(text, [*breaks, *syntax], "\n"), job.source, unbroken)
        spans = sorted([*spans, *label_spans])
    whole = Layout.cut(segment, spans)
    pieces = [
        piece.shifted(span.start)
        for span, sentence in zip(whole.spans, whole.sentences, strict=True)
        for piece in _pieces(sentence, job)
    ]
    segment = _with_codes(segment, pieces, set(map(Constraint, found)))
    return replace(Layout.cut(segment, pieces), has_branches=bool(syntax))


def _labels(text: str, taken: Sequence[Span], found: Sequence[Span], target: str) -> list[Constraint]:
    """Find the labels of list items, but for those in a constraint or in a longer protected item."""
    return [
        label
        for label in find_labels(text, target)
        if not overlapping(taken, label.span)
        and all(found[at].within(label.span) == found[at] for at in overlapping(found, label.span))
    ]


def _with_codes(segment: Segment, pieces: Sequence[Span], protected: set[Constraint]) -> Segment:
    """Protect each piece that is a code as a whole, unless a term or the caller has a say in it."""
    codes = [piece for piece in pieces if is_code(piece.of(segment.text))]
    if not codes:
        return segment
    others = [one.span for one in segment.constraints if one not in protected]
    codes = [code for code in codes if not overlapping(others, code)]
    outside = (one for one in segment.constraints if not overlapping(codes, one.span))
    return replace(segment, constraints=(*outside, *map(Constraint, codes)))


def _with_terms(
    text: str, given: Sequence[Constraint], protected: Sequence[Span], job: Job
) -> tuple[Constraint, ...]:
    """A term may hold something protected, as `Node.js` does, but is never a part of it."""
    if job.glossary is None:
        return (*given, *map(Constraint, protected))
    terms = job.glossary.find(blanked(text, (one.span for one in given), "\n"), job.source, protected)
    terms = [
        term
        if term.target == term.span.of(text)
        else replace(term, target=in_script_of(term.required(text), job.target))
        for term in terms
    ]
    spans = [term.span for term in terms]
    return (*given, *terms, *(Constraint(span) for span in protected if not overlapping(spans, span)))


def constraint_spans(segment: Segment) -> list[Span]:
    return [constraint.span for constraint in segment.constraints]


def _without_edge_space(constraint: Constraint, text: str) -> Constraint:
    return replace(constraint, span=trimmed(text, constraint.span))


def _pieces(sentence: Segment, job: Job) -> Iterator[Span]:
    text, whole = sentence.text, constraint_spans(sentence)
    # In an ICU branch, `#` is the count and no heading's mark.
    counts = [span for span in whole if span.of(text) == "#"]
    leading, trailing = _LEADING.match(blanked(text, counts, "X")), _TRAILING.match(text)
    start = leading.end() if leading else 0
    end = max(start, trailing.start() if trailing else len(text))
    if wrapped := _WRAPPED.fullmatch(text, start, end):
        start, end = wrapped.span(1)
    if job.options.tokenized or any(span.start < cut < span.end for span in whole for cut in (start, end)):
        start, end = 0, len(text)
    for edge, next_edge in pairwise((0, start, end, len(text))):
        part = trimmed(text, Span(edge, next_edge))
        if part.start < part.end:
            inside = [span.shifted(-part.start) for span in whole if span.overlaps(part)]
            for piece in split_to_fit(part.of(text), job.engine.info.max_length, inside):
                yield piece.shifted(part.start)


def put_together(layout: Layout, translations: Sequence[Translation], job: Job) -> Translation:
    """The best translation of the whole, with the next best combinations as its alternatives."""
    if list(layout.spans) == [Span(0, len(layout.text))] and not layout.segment.marks:
        return translations[0]
    choices = [(translation, *translation.alternatives) for translation in translations]
    best, *others = (
        _join(layout, [options[picks.get(index, 0)] for index, options in enumerate(choices)], job)
        for picks in _best_combinations(choices, job.options.n_best)
    )
    return replace(best, alternatives=tuple(others))


def _best_combinations(choices: Sequence[Sequence[Translation]], count: int) -> list[dict[int, int]]:
    """Each is a table from a sentence to the rank chosen for it, where that is not its first."""
    best: list[tuple[float, dict[int, int]]] = [(0.0, {})]
    for index, (first, *others) in enumerate(choices):
        varied = [
            (loss + max(first.score - other.score, 0.0), {**picks, index: rank})
            for loss, picks in best
            for rank, other in enumerate(others, 1)
        ]
        best = heapq.nsmallest(count, best + varied, key=lambda combination: combination[0])
    return [picks for _, picks in best]


def _join(layout: Layout, translations: Sequence[Translation], job: Job) -> Translation:
    translations = [
        _without_stop(translation) if _is_fragment(layout, span) and not translation.matches else translation
        for span, translation in zip(layout.spans, translations, strict=True)
    ]
    texts = [translation.text for translation in translations]
    if layout.has_branches:
        texts = list(map(as_branch, layout.sentences, translations))
    spacing: list[Edit] = []
    for index, (left, right) in enumerate(pairwise(layout.spans)):
        gap = Span(left.end, right.start)
        if layout.has_branches and is_unspaced(job.source) and not is_unspaced(job.target):
            spacing += _around_choices(gap, layout.text, texts[index], texts[index + 1])
        if job.options.tokenized or gap.of(layout.text).strip(" \u3000") or texts[index + 1] == "::":
            continue
        is_piece = _UNFINISHED.match(layout.text, left.end - 1) and layout.text[right.start].isalnum()
        is_label = constraint_spans(layout.sentences[index]) == [left.shifted(-left.start)]
        if is_piece and not is_label and not translations[index].matches:
            # The engine took a piece of a sentence for a whole one.
            texts[index] = regex.sub(r"(?<=[\p{L}\p{N}])([.。])$", _as_comma, texts[index])
        if is_unspaced(job.target):
            if _ENDS_WIDE.match(texts[index]):
                spacing.append(Edit(gap, ""))
        elif is_unspaced(job.source) and layout.text[left.end - 1] != ">" and layout.text[right.start] != "<":
            spacing.append(Edit(gap, " "))
    joined = Rewrite(layout.text, [*map(Edit, layout.spans, texts), *spacing])
    parts = [
        _shifted(translation, source.start, target.start)
        for translation, source, target in zip(translations, layout.spans, joined.replacements, strict=False)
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
    return with_marks(layout.segment, whole, list(map(Link, layout.spans, joined.replacements)))


def _around_choices(gap: Span, source: str, before: str, after: str) -> Iterator[Edit]:
    """Set a choice inside a branch apart from the words beside it: `他有{n, …}` is `He has {n, …}`."""
    syntax = gap.of(source)
    if syntax.startswith("{") and before[-1:].isalnum():
        yield Edit(Span(gap.start, gap.start + 1), " {")
    if syntax.endswith("}") and after[:1].isalnum():
        yield Edit(Span(gap.end - 1, gap.end), "} ")


def _is_fragment(layout: Layout, span: Span) -> bool:
    """Tell whether words end at syntax, as a link's title does, and not at a mark of their own."""
    is_branch = layout.has_branches and layout.text[span.end : span.end + 1] in ("}", "]", "`", " ")
    return layout.text[span.end - 1].isalpha() and (is_branch or layout.text.startswith("::", span.end))


def _without_stop(translation: Translation) -> Translation:
    """Drop the mark with which an engine ended a fragment. The stop of German's "3." stays."""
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
