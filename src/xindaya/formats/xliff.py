"""Read XLIFF 1.x and 2.x, and write a corpus or a review as XLIFF 1.2, which more tools open."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO

from xindaya.core.types import Link, Span
from xindaya.core.units import CONFIRMED, State
from xindaya.formats import xml
from xindaya.formats.plain import File, name_of, write_lines
from xindaya.formats.review import STATES, Metadata, ReviewRow, has_checksum, row_metadata
from xindaya.formats.xliff_states import state_name, state_of, trados_definitions
from xindaya.formats.xml import BREAK, XML_LANG, Element, TranslationUnit, Variant

# These hold the original's own markup, or nothing. <g>, <pc> and <mrk> hold text.
_CODES = frozenset({"bpt", "ept", "it", "ph", "x", "bx", "ex", "sc", "ec"})
BREAKS = frozenset({"lb", "pb", "x-lb", "x-br", "x-tab", "xlf:lb", "xlf:pb"})
UNTRANSLATED = frozenset(name for name, state in STATES.items() if state == State.NEW)
"""The states in which a target is only a stand-in, most often a copy of the source."""

_MSGCTXT = ("x-gettext-msgctxt", "x-po-msgctxt")
_STATE_ATTRIBUTES = {
    State.NEW: 'state="needs-review-translation"',
    State.MACHINE: 'state="needs-review-translation" state-qualifier="mt-suggestion"',
    State.NEEDS_REVIEW: 'state="needs-review-translation" state-qualifier="leveraged-mt"',
    State.TRANSLATED: 'state="translated" state-qualifier="exact-match"',
    State.APPROVED: 'state="signed-off" state-qualifier="exact-match"',
}


def read_xliff(
    file: File, encoding: str | None = None, *, with_metadata: bool = False
) -> Iterator[TranslationUnit]:
    """Yield each segment that is meant for translation. Suggestions (alt-trans, matches) are left out.

    The rows of a review always come with their metadata, and other segments only if asked.
    """
    name = name_of(file)
    for unit in xml.read_elements(file, "xliff", ("trans-unit", "unit"), encoding):
        source_language = inherited(unit, "source-language") or inherited(unit, "srcLang")
        target_language = inherited(unit, "target-language") or inherited(unit, "trgLang")
        for segment in unit.iterchildren("{*}segment") if xml.local_name(unit) == "unit" else [unit]:
            source, target = xml.find(segment, "source"), xml.find(segment, "target")
            if source is None or not is_translatable(segment):
                continue
            languages = (
                source_language or source.get(XML_LANG),
                target_language or (None if target is None else target.get(XML_LANG)),
            )
            for *texts, metadata in _sentences(unit, segment, name, with_metadata):
                yield TranslationUnit(xml.line_of(segment), list(map(Variant, languages, texts)), metadata)


def inherited(element: Element, attribute: str) -> str | None:
    """Return an attribute of an element, or else of its nearest ancestor that has it."""
    holder: Element | None = element
    while holder is not None and holder.get(attribute) is None:
        holder = holder.getparent()
    return None if holder is None else holder.get(attribute)


def is_translatable(segment: Element) -> bool:
    """Tell whether a <trans-unit> or a <segment> is meant for translation, and is no PO file's header."""
    return segment.get("restype") != "x-gettext-domain-header" and inherited(segment, "translate") != "no"


def segment_marks(element: Element | None) -> dict[str | int, Element]:
    """Return the sentences that XLIFF 1.2 marks in a <seg-source> or a <target>, by their ids."""
    marks = [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid") or index: mark for index, mark in enumerate(marks)}


def key_of(segment: Element, mid: str = "") -> str:
    """Return the key of a <trans-unit> or a <segment>, or of the sentence that is marked `mid` in it.

    It names the file, the unit and any segment: `app.html|greeting`, or `app.html|intro|2`.
    """
    unit, file = _unit_of(segment), next(segment.iterancestors("{*}file"), segment)
    if unit is not segment and not mid:
        before = sum(1 for _ in segment.itersiblings("{*}segment", preceding=True))
        mid = segment.get("id") or (str(before + 1) if before else "")
    return "|".join(filter(None, (file.get("original") or file.get("id"), unit.get("id"), mid)))


def note_of(segment: Element) -> str:
    """Return what the unit of a segment tells a translator: its name, its msgctxt and its notes, by line."""
    unit = _unit_of(segment)
    contexts = (
        one for one in unit.iterfind("{*}context-group/{*}context") if one.get("context-type") in _MSGCTXT
    )
    notes = (one for one in unit.iter("{*}note") if one.get("category") != "location")
    lines = [unit.get("resname") or unit.get("name", ""), *(one.text or "" for one in (*contexts, *notes))]
    return "\n".join(filter(None, map(str.strip, lines)))


def _unit_of(segment: Element) -> Element:
    return next(segment.iterancestors("{*}unit"), segment)


def _sentences(
    unit: Element, segment: Element, name: str, with_metadata: bool
) -> Iterator[tuple[str, str, Metadata | None]]:
    """Yield the source, the target and the metadata of a segment, or of each sentence that it marks."""
    source, target = xml.find(segment, "source"), xml.find(segment, "target")
    if has_checksum(unit.get("id", "")):
        # The row of a review stays whole, even if a CAT tool has marked several sentences in it.
        cells = {note.get("from") or note.get("category", ""): _text(note) for note in unit.iter("{*}note")}
        if "where" in cells:
            # The notes have survived, so a row with none about warnings had none.
            cells.setdefault("warnings", "")
        cells["key"] = unit.get("resname") or unit.get("name", "")
        cells["state"], cells["checksum"] = state_name(segment, target), unit.get("id", "")
        row = row_metadata(plain_text(target), cells, f"{name}, line {xml.line_of(segment)}")
        yield plain_text(source), plain_text(target), row._replace(tags=_paired_tags(source, target))
        return
    if target is None or target.get("state") in UNTRANSLATED:
        target = None
    sources, sentences = segment_marks(xml.find(segment, "seg-source")), [("", source, target)]
    if sources and (targets := segment_marks(target)) and targets.keys() <= sources.keys():
        sentences = [(mark.get("mid", ""), mark, targets.get(mid)) for mid, mark in sources.items()]
    definitions = trados_definitions(segment) if sources else {}
    for mid, source, translation in sentences:
        state = state_of(segment, target, definitions.get(mid))
        # Trados and memoQ copy a source for the translator to type over.
        if state == State.NEW and plain_text(translation) == plain_text(source):
            translation = None
        metadata = _metadata(segment, mid, state) if with_metadata else None
        yield plain_text(source), plain_text(translation), metadata


def _metadata(segment: Element, mid: str, state: State) -> Metadata:
    """Return the metadata of a segment that has no checksum, so that only its state can be believed."""
    key, context = key_of(segment, mid), note_of(segment)
    if state in CONFIRMED:
        return Metadata(key, context, state)
    # Version 1 of our review notes which targets were matches. Any edit to one must still beat that memory.
    was_match = any("from the memory." in _text(note) for note in segment.iterchildren("{*}note"))
    return Metadata(key, context, State.NEEDS_REVIEW, is_human=was_match)


def _paired_tags(source: Element | None, target: Element | None) -> tuple[Link, ...]:
    """Pair the inline tags of a review's source with those that its target still has."""
    sources, targets = _tag_spans(source), _tag_spans(target)
    return tuple(Link(span, targets[name]) for name, span in sources.items() if name in targets)


def _tag_spans(element: Element | None) -> dict[str, Span]:
    """Return the span of each inline tag by its id, counted in the text without the space at its ends."""
    spans: dict[str, Span] = {}
    text = plain_text(element)

    def walk(parent: Element, start: int) -> None:
        at = start + len(parent.text or "")
        for inner in parent:
            end = at + len(plain_text(inner))
            if xml.local_name(inner) != "mrk":
                edges = (min(max(edge, 0), len(text.strip())) for edge in (at, end))
                spans[inner.get("id", "")] = Span(*edges)
            walk(inner, at)
            at = end + len(inner.tail or "")

    if element is not None:
        walk(element, len(text.lstrip()) - len(text))
    return spans


def plain_text(element: Element | None) -> str:
    """Return the text of a source or a target, without its inline codes."""
    return "" if element is None else xml.close_breaks(_text(element))


def _text(element: Element) -> str:
    name = xml.local_name(element)
    if name in _CODES:
        equivalent = element.get("equiv-text") or element.get("equiv") or ""
        return BREAK * (equivalent.isspace() or (element.get("ctype") or element.get("subType")) in BREAKS)
    if name == "cp":
        with suppress(ValueError, OverflowError):
            return chr(int(element.get("hex", ""), 16)).encode().decode()
        return "\ufffd"
    # Trados keeps text that a tracked change removed.
    if element.get("mtype") == "x-sdl-deleted":
        return ""
    return (element.text or "") + "".join(_text(inner) + (inner.tail or "") for inner in element)


def write_xliff(stream: IO[bytes], pairs: Iterable[tuple[str, str]], source: str, target: str) -> None:
    """Write pairs as numbered units."""
    units = (
        f'<trans-unit id="{number}" xml:space="preserve">\n'
        f"  <source>{xml.escape(source_text)}</source>\n  <target>{xml.escape(target_text)}</target>"
        for number, (source_text, target_text) in enumerate(pairs, 1)
    )
    _write(stream, units, "corpus", source, target)


def write_review(stream: IO[bytes], rows: Iterable[ReviewRow], source: str, target: str) -> None:
    """Write a review. The checksum is part of a unit's id, which is the one thing that every tool keeps."""

    def unit(number: int, row: ReviewRow) -> Iterator[str]:
        key = xml.escape(" ".join(row.key.split())).replace('"', "&quot;")
        yield f'<trans-unit id="{number}-{row.checksum}" resname="{key}" xml:space="preserve">'
        tags = sorted(row.tags, key=lambda tag: (tag.source.start, -tag.source.end))
        source_text = _tagged(row.source, [tag.source for tag in tags])
        target_text = _tagged(row.target, [tag.target for tag in tags])
        if source_text is None or target_text is None:
            source_text, target_text = xml.escape(row.source), xml.escape(row.target)
        yield f"  <source>{source_text}</source>"
        yield f"  <target {_STATE_ATTRIBUTES[row.state]}>{target_text}</target>"
        notes = {"context": row.context, "where": row.place, "warnings": row.warnings, "matches": row.matches}
        for name, text in notes.items():
            if text:
                yield f'  <note from="{name}">{xml.escape(text)}</note>'

    units = ("\n".join(unit(number, row)) for number, row in enumerate(rows, 1))
    _write(stream, units, "review", source, target)


def _tagged(text: str, spans: Sequence[Span]) -> str | None:
    """Escape a text, with a <g> around each span. Return None if two spans cross, as elements cannot."""
    pieces, at, ends = [], 0, list[int]()
    numbered = sorted(enumerate(spans, 1), key=lambda one: (one[1].start, -one[1].end))
    for number, (start, end) in [*numbered, (0, Span(len(text), len(text)))]:
        while ends and ends[-1] <= start:
            pieces += [xml.escape(text[at : ends[-1]]), "</g>"]
            at = ends.pop()
        if ends and ends[-1] < end:
            return None
        pieces += [xml.escape(text[at:start]), f'<g id="{number}">' * bool(number)]
        at = start
        ends.append(end)
    return "".join(pieces)


def _write(stream: IO[bytes], units: Iterable[str], original: str, source: str, target: str) -> None:
    def lines() -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        yield '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        languages = f'source-language="{source}" target-language="{target}"'
        yield f'<file original="{original}" datatype="plaintext" {languages}>\n<body>'
        yield from (f"{unit}\n</trans-unit>" for unit in units)
        yield "</body>\n</file>\n</xliff>"

    write_lines(stream, lines())
