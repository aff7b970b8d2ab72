"""Put a sentence's constraints into an engine's output, each exactly once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Fault, Link, Span, Translation
from xindaya.pipeline.mt.masking import Masked
from xindaya.pipeline.mt.placeholders import Located
from xindaya.qa.checks import number_fault as changed_number  # MOVED
from xindaya.qa.draft import Draft
from xindaya.qa.draft import locate_constraints as located  # MOVED
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.words import LETTER, WORD, words

__all__ = ["Draft", "changed_number", "located"]  # MOVED
_BY_TARGET = attrgetter("target")


def without_engine(masked: Masked) -> Translation:
    """For a sentence that has nothing to translate."""
    source = masked.source
    result = Rewrite(source, map(Edit, masked.kept, masked.required))
    links = (Link(span, result.forward(span)) for span in sorted([*masked.kept, *words(masked.visible)]))
    unread = sum(len(LETTER.findall(span.of(source))) for span in masked.unreadable)
    # A name is carried over quietly; a sentence in another script deserves a word.
    is_name = unread < 4 or (source.istitle() and len(source.split()) <= 4)
    message = "The model cannot read this script, so the text is unchanged. Check the source language."
    return Translation(
        result.text,
        links=tuple(link for link in links if link.target.start < link.target.end),
        warnings=() if is_name else (Fault("untranslated", message, Span(0, len(source))),),
    )


def restore(masked: Masked, output: Translation, target_language: str) -> Draft:
    if not masked.kept and masked.rewrite.text == masked.source:
        # Most sentences: nothing was hidden or converted, so no span moves.
        linked = (link for link in dict.fromkeys(output.links) if link.target.start < link.target.end)
        return Draft(replace(output, links=tuple(sorted(linked, key=_BY_TARGET)), alternatives=()), [], [])
    found, spare = masked.stand_ins.locate(output.text) if masked.stand_ins else _locate(masked, output.text)
    lost = [index for index in range(len(masked.kept)) if index not in found]
    faults = tuple(_faults(masked, lost, doubled=bool(spare)))
    # An item that is doubled or garbled often stands where a lost one should.
    found.update(zip(lost, spare, strict=False))
    occupied, spare = [*found.values(), *spare], spare[len(lost) :]
    space = "" if is_unspaced(target_language) else " "
    shown = list(map(masked.rewrite.forward, masked.kept))
    edits = [
        Edit(found[index], required)
        if index in found
        else _insertion(
            required, likely_position(masked.rewrite.text, shown[index], output, occupied), output.text, space
        )
        for index, required in enumerate(masked.required)
    ]
    edits = _unpadded(edits, masked.paddings, output.text)
    result = Rewrite(output.text, [*edits, *(_removal(span, edits, output.text) for span in spare)])
    placed = [
        Span(0, len(required)).shifted(span.start + edit.replacement.find(required))
        for span, edit, required in zip(result.replacements, edits, masked.required, strict=False)
    ]
    moved = output.moved(result.text, masked.rewrite.backward, result.forward)
    links = [
        link
        for link in moved.links
        if not any(map(link.source.overlaps, masked.kept)) and not any(map(link.target.overlaps, placed))
    ]
    links += (link for link in map(Link, masked.kept, placed) if link.target.start < link.target.end)
    links.sort(key=_BY_TARGET)
    # A number is hidden from the engine, but never from the checks.
    items = [index for index, span in enumerate(masked.kept) if span not in masked.hidden_numbers]
    return Draft(
        replace(moved, links=tuple(links), warnings=moved.warnings + faults),
        [masked.kept[index] for index in items],
        [placed[index] for index in items],
    )


def _locate(masked: Masked, text: str) -> Located:
    """For an engine that was given the constraints themselves."""

    def take(required: str) -> Span | None:
        nonlocal text
        if (start := text.find(required)) < 0:
            return None
        span = Span(start, start + len(required))
        text = blanked(text, [span], "\0")
        return span

    longest_first = sorted(enumerate(masked.required), key=lambda item: -len(item[1]))
    found = {index: span for index, required in longest_first if (span := take(required))}
    spare = []
    for constraint, required in zip(masked.constraints, masked.required, strict=True):
        # A term's translation may well be an ordinary word of the sentence too. A placeholder is not.
        while constraint.target is None and required not in masked.visible and (span := take(required)):
            spare.append(span)
    return Located(found, spare)


def dropped(required: str, source: Span) -> Fault:
    return Fault(
        "constraint", f"The model dropped {required[:60]!r}. It was put back; check its place.", source
    )


def _faults(masked: Masked, lost: Sequence[int], *, doubled: bool) -> Iterator[Fault]:
    for index in lost:
        yield dropped(masked.required[index], masked.kept[index])
        # Whatever the model wrote in place of a hidden number is still there, so nothing was gained.
        if masked.kept[index] in masked.hidden_numbers:
            yield changed_number(masked.source, masked.kept[index])
    if doubled and not lost:
        message = "The model repeated a protected item. The repeat was removed."
        yield Fault("constraint", message, Span(0, len(masked.source)))


def likely_position(shown: str, span: Span, output: Translation, occupied: Sequence[Span]) -> int:
    """After the translation of the word before the item; with no links, at the same share of the text."""
    if not shown[: span.start].strip():
        return 0
    if not shown[span.end :].strip():
        return len(output.text)
    linked = (link for link in output.links if WORD.search(link.target.of(output.text)))
    if earlier := [link for link in linked if link.source.end <= span.start]:
        at = max(earlier, key=lambda link: (link.source.end, link.target.end)).target.end
    else:
        share = span.start / (len(shown) - (span.end - span.start)) * len(output.text)
        at = min((word.end for word in words(output.text)), key=lambda end: abs(end - share), default=0)
    return next((item.end for item in occupied if item.start < at < item.end), at)


def _insertion(required: str, at: int, text: str, space: str) -> Edit:
    if at == 0 or text[at - 1] == " ":
        return Edit(Span(at, at), required + (space if at < len(text) else ""))
    return Edit(Span(at, at), space + required)


def _removal(span: Span, edits: Sequence[Edit], text: str) -> Edit:
    """With the space before it, which would otherwise be doubled, unless another edit has that."""
    wider = Span(span.start - 1, span.end)
    is_free = text[wider.start : span.start] == " " and not any(edit.span.end == span.start for edit in edits)
    return Edit(wider if is_free and not text[span.end : span.end + 1].isalnum() else span, "")


def _unpadded(edits: Sequence[Edit], paddings: Sequence[tuple[str, str]], text: str) -> list[Edit]:
    """Take back the spaces that were added around stand-ins."""
    insertions = {edit.span.start for edit in edits if edit.span.start == edit.span.end}
    spaces = (
        {at for at, character in enumerate(text) if character == " "} if any(map(any, paddings)) else set()
    )
    result = []
    for ((start, end), replacement), (before, after) in zip(edits, paddings, strict=True):
        if before and start - 1 in spaces and start not in insertions:
            start -= 1
        if after and end in spaces and end not in insertions:
            end += 1
        spaces -= {start, end - 1}
        result.append(Edit(Span(start, end), replacement))
    return result
