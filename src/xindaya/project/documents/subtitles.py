"""Update subtitles, whose sentences are re-segmented over their cues and so do not read back one to one.

A paragraph here is a passage: the cues that sentences run across. A target's cues are grouped into passages
by what the last merge noted of them, or else by time. A passage that has not changed keeps its cues.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.core.units import TextUnit, text_key
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.merging.merge import MergeConflictError, Merged, Paragraph, Recorded
from xindaya.formats.documents.registry import parse_document
from xindaya.formats.documents.subtitles.cues import Subtitles
from xindaya.formats.unit_keys import unused_key
from xindaya.project.documents.cue_blocks import CueBlock, CueFile, Timing, joined_text, pair_by_time
from xindaya.project.documents.parsed import ParsedFile

_TAG = re.compile(r"<[^<>]*>|\{[^{}]*\}|^[-–—♪♫]", re.MULTILINE)
_BETWEEN_FRAGMENTS = "\t"
_TIMING = re.compile(r"(\d+)-(\d+):(\w*)")


class _Layout(NamedTuple):
    """What a merge notes of a passage: hashes of the source's timings and tags, and the target's cues."""

    leads: str
    tags: str
    cues: Sequence[Timing]

    @classmethod
    def parse(cls, text: str) -> "_Layout":
        leads, tags, *_ = *text.split("."), ""
        return cls(
            leads, tags, [Timing(int(start), int(end), own) for start, end, own in _TIMING.findall(text)]
        )

    def __str__(self) -> str:
        return ".".join([self.leads, self.tags, *(f"{start}-{end}:{own}" for start, end, own in self.cues)])


class ParsedSubtitles(ParsedFile):
    """A file of subtitles, with a paragraph for each passage."""

    reads_codes_back = False

    def __init__(
        self, request: DocumentInput, format: str, timings: Sequence[Sequence[Timing]] | None = None
    ) -> None:
        """Parse a source or, given the timings of each passage's cues, a target."""
        document = parse_document(request, format)
        assert isinstance(document, Subtitles)
        self._format, self._document, self._file = format, document, CueFile(document)
        self._fragments: list[list[int]] = []
        self._origins: list[int | None] = []
        """For a target's passages, the index of the timings that each was found by."""
        if timings is None:
            self._fragments, self._passages = self._file.passages()
            units = list(self._source_units())
        else:
            self._passages, self._origins = pair_by_time(self._file.blocks, timings)
            texts = ([self._file.blocks[at] for at in cues] for cues in self._passages)
            units = [TextUnit(Segment(joined_text(own)), "", own[0].place, "cue") for own in texts]
        super().__init__(request, units)

    def _source_units(self) -> Iterator[TextUnit]:
        """Yield each passage as one unit, with a mark on the tab between each two of its fragments."""
        units, seen = list(self._document.units()), set[str]()
        for fragments in self._fragments:
            text, constraints, spans = "", [], []
            for segment in (units[at].source for at in fragments):
                spans += [Span(len(text), len(text) + 1)] * bool(text)
                text += _BETWEEN_FRAGMENTS * bool(text)
                constraints += [replace(one, span=one.span.shifted(len(text))) for one in segment.constraints]
                spans += (mark.span.shifted(len(text)) for mark in segment.marks)
                text += segment.text
            marks = tuple(Mark(span, str(at)) for at, span in enumerate(spans))
            seen.add(key := unused_key(text_key(text), seen))
            yield replace(units[fragments[0]], source=Segment(text, tuple(constraints), marks), key=key)

    def code_names(self, index: int) -> list[str]:
        return ["tag"] * len(self.units[index].source.marks)

    def _blocks(self, passage: int) -> list[CueBlock]:
        return [self._file.blocks[at] for at in self._passages[passage]]

    def counterparts(self, target: Self) -> dict[int, int]:
        return {origin: at for at, origin in enumerate(target._origins) if origin is not None}

    def covered_by(self, target: Self) -> list[int]:
        paired, shown = self.counterparts(target), target._file.time_shown
        lacking = (at for at in range(len(self.units)) if at not in paired)
        return [at for at in lacking if all(2 * shown(one) > one.end - one.start for one in self._blocks(at))]

    def parse_target(self, request: DocumentInput, layouts: Sequence[str]) -> Self:
        own = [[Timing(one.start, one.end, "") for one in self._blocks(at)] for at in range(len(self.units))]
        return type(self)(
            request, self._format, [_Layout.parse(one).cues for one in layouts] if layouts else own
        )

    def merge(
        self,
        target: Self | None,
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
        layout: str,
        *,
        overwrite: bool,
    ) -> Merged:
        translations = [
            one for at, own in enumerate(paragraphs) for one in self._by_fragment(at, own.translation)
        ]
        data = self._document.write(translations, self.request.source)
        document = parse_document(replace(self.request, data=data, encoding="utf-8"), self._format)
        assert isinstance(document, Subtitles)
        fresh = CueFile(document)
        chosen = [[fresh.blocks[at] for at in cues] for cues in self._passages]
        layouts = [
            _Layout(_leads_hash(own), _tags_hash(self._blocks(at)), ()) for at, own in enumerate(chosen)
        ]
        notices = list(self._document.notices)
        if target:
            splicer = _Splicer(target, recorded, overwrite)
            chosen = [splicer.cues(*one) for one in zip(paragraphs, chosen, layouts, strict=True)]
            data, notices = splicer.file(chosen, fresh, layout), notices + splicer.notices
        noted = (
            str(own._replace(cues=[one.timing for one in cues]))
            for own, cues in zip(layouts, chosen, strict=True)
        )
        return Merged(data, list(noted), fresh.frame_hash, notices)

    def _by_fragment(self, passage: int, translation: Translation) -> Iterator[Translation]:
        """Cut a passage's translation at the marks between its fragments."""
        marks, start = list(translation.marks), 0
        for at in self._fragments[passage]:
            count = len(self._document.fragments[at].segment.marks)
            own, between, marks = marks[:count], marks[count : count + 1], marks[count + 1 :]
            end = max(start, between[0].span.start) if between else len(translation.text)
            text = translation.text[start:end].strip()
            start += len(translation.text[start:end]) - len(translation.text[start:end].lstrip())
            spans = (Span(*(min(max(edge - start, 0), len(text)) for edge in mark.span)) for mark in own)
            # An empty translation would leave the source's words, where a person has deleted them.
            yield Translation(
                text or "…", marks=tuple(Mark(span, str(number)) for number, span in enumerate(spans))
            )
            start = end


class _Splicer:
    """Chooses between a person's cues and fresh ones, passage by passage."""

    def __init__(self, target: ParsedSubtitles, recorded: Sequence[Recorded], overwrite: bool) -> None:
        self._target, self._recorded, self._overwrite = target, recorded, overwrite
        self._unused = set(range(len(recorded)))
        self._sharers = Counter(index for one in recorded for index in one.targets)
        self.notices: list[tuple[str, str]] = []

    def _theirs(self, old: Recorded) -> list[CueBlock]:
        return [block for at in old.targets for block in self._target._blocks(at)]

    def _conflict(self, place: str, cause: str) -> None:
        if not self._overwrite:
            raise MergeConflictError(self._target.request.name, place, cause)

    def cues(self, paragraph: Paragraph, fresh: list[CueBlock], layout: _Layout) -> list[CueBlock]:
        """Return a passage's cues in the new target."""
        text = paragraph.translation.text
        if paragraph.recorded is None:
            return fresh if text else []
        self._unused.discard(paragraph.recorded)
        old = self._recorded[paragraph.recorded]
        theirs, before = self._theirs(old), _Layout.parse(old.layout) if old.layout else layout
        if not theirs or not text:
            return fresh if text else []
        shown = "".join(self._target.text(at) for at in old.targets)
        is_same_text = "".join(text.split()) == "".join(shown.split()) and before.tags == layout.tags
        is_retimed, is_theirs = (
            before.leads != layout.leads,
            _leads_hash(theirs) not in (before.leads, layout.leads),
        )
        if is_retimed and is_theirs:
            self._conflict(theirs[0].place, "its timing was edited, and the source's has changed too")
        elif is_same_text and not is_retimed:
            return theirs
        elif len(theirs) != len(fresh):
            if is_theirs:
                self._conflict(
                    theirs[0].place, "its cues were split or joined, and the source's text has changed"
                )
        elif is_same_text:
            return [new._replace(body=own.body) for own, new in zip(theirs, fresh, strict=True)]
        elif is_theirs:
            return [own._replace(body=new.body) for own, new in zip(theirs, fresh, strict=True)]
        return fresh

    def file(self, passages: Sequence[Sequence[CueBlock]], fresh: CueFile, layout: str) -> bytes:
        """Return the new target, which also has the cues that a person added."""
        target, own = self._target, self._target._file
        for old in (self._recorded[at] for at in sorted(self._unused)):
            if (theirs := self._theirs(old)) and _leads_hash(theirs) != _Layout.parse(old.layout).leads:
                self.notices.append((theirs[0].place, "Its edited timing went with the source's cue."))
        added = (target._blocks(at) for at in range(len(target.units)) if at not in self._sharers)
        is_reframed = layout not in ("", fresh.frame_hash)
        if is_reframed and own.frame_hash not in (layout, fresh.frame_hash):
            self._conflict("its header", "it was edited, and the source's has changed too")
        return own.with_cues([*passages, *added], fresh if is_reframed else own)


def _leads_hash(blocks: Sequence[CueBlock]) -> str:
    return text_key(" ".join(block.unnumbered_lead for block in blocks))[:6]


def _tags_hash(blocks: Sequence[CueBlock]) -> str:
    tags = "".join(tag for block in blocks for tag in _TAG.findall(block.body))
    return text_key(tags)[:4] * bool(tags)
