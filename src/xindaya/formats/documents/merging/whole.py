"""Merge a file whose format has no tree of blocks. Only one side may have changed more than the text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from xindaya.core.types import Mark, Span, Translation
from xindaya.formats.documents.base import Document
from xindaya.formats.documents.merging.codes import code_names
from xindaya.formats.documents.merging.layout import short_hash
from xindaya.formats.documents.merging.paragraphs import MergeConflictError, Merged, Paragraph, Recorded
from xindaya.formats.documents.registry import parse_document


def whole_layout(source: Document, fresh: Document) -> str:
    """Return the hashes of all but the text of a source, and of its translation before any edit."""
    return f"{_skeleton_hash(source)}.{_skeleton_hash(fresh)}"


def merge_whole(
    format: str,
    source: Document,
    target: Document,
    paragraphs: Sequence[Paragraph],
    recorded: Sequence[Recorded],
    layout: str,
    fresh: Merged,
) -> Merged:
    """Write the new text into the target if it can take it, or else return the `fresh` rendering.

    It raises MergeConflictError if that would lose more of the target than its text.
    """
    new, separator, rest = fresh.layout.partition("#")
    (old_source, _, unedited), (new_source, _, written) = (one.partition(".") for one in (layout or new, new))
    is_unedited = (own := _skeleton_hash(target)) in (unedited, written)
    if old_source == new_source and (translations := _with_own_codes(source, target, paragraphs, recorded)):
        data = target.request.data
        if any(one.text != old.segment.text for one, old in zip(translations, target.fragments, strict=True)):
            data = target.write(translations, target.request.source)
            own = _skeleton_hash(parse_document(replace(target.request, data=data, encoding=None), format))
        return fresh._replace(
            data=data, layout=f"{new_source}.{own if is_unedited else unedited}{separator}{rest}"
        )
    is_paired = {index for one in recorded for index in one.targets} == set(range(target.size))
    if is_unedited and is_paired and all(one.translation.text for one in paragraphs):
        return fresh
    cause = "more than its text was edited, and more than the text of its source has changed"
    raise MergeConflictError(target.request.name, "whole file", cause)


def _skeleton_hash(document: Document) -> str:
    return short_hash(document.skeleton(), 8)


def _with_own_codes(
    source: Document, target: Document, paragraphs: Sequence[Paragraph], recorded: Sequence[Recorded]
) -> list[Translation] | None:
    """Return the new text of each of the target's fragments, with marks for the codes that it has.

    Return None if a paragraph is new or has gone, or if one that changes has other codes than its source.
    """
    if [one.recorded for one in paragraphs] != list(range(len(recorded))):
        return None
    translations = [Translation(one.segment.text, marks=one.segment.marks) for one in target.fragments]
    sharers: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(recorded):
        sharers[row.targets[0] if row.targets else -1 - index].append(index)
    for group in sharers.values():
        index, targets = group[0], sorted({one for row in group for one in recorded[row].targets})
        old = "".join(target.fragments[one].segment.text for one in targets)
        new = "".join(paragraphs[one].translation.text for one in group)
        is_restyled = any(kept.is_restyled for one in group for kept in paragraphs[one].kept)
        if "".join(old.split()) == "".join(new.split()) and not is_restyled:
            continue
        if len(targets) != 1 or len(group) != 1:
            return None
        translation = paragraphs[index].translation
        spans: dict[str, list[Span]] = defaultdict(list)
        names = code_names(source, index)
        for mark in sorted(translation.marks, key=lambda mark: mark.span):
            spans[names[int(mark.label)]].append(mark.span)
        own = code_names(target, targets[0])
        if Counter(own) != Counter({name: len(found) for name, found in spans.items()}):
            return None
        marks = (Mark(spans[name].pop(0), str(label)) for label, name in enumerate(own))
        translations[targets[0]] = Translation(translation.text, marks=tuple(marks))
    return translations
