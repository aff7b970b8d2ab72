"""Merge a new version of a source into the translation that a person has edited."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby
from typing import NoReturn

from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.merging import stored
from xindaya.formats.documents.merging.codes import with_plain_marks
from xindaya.formats.documents.merging.layout import Block, Layout, Nodes, short_hash
from xindaya.formats.documents.merging.matching import Matching
from xindaya.formats.documents.merging.paragraphs import Kept, MergeConflictError, Merged, Paragraph, Recorded
from xindaya.formats.documents.merging.plan import Plan, Side
from xindaya.formats.documents.merging.trees import TreeMerge
from xindaya.formats.documents.merging.whole import merge_whole, whole_layout
from xindaya.formats.documents.registry import is_binary, parse_document
from xindaya.text.edits import blanked
from xindaya.text.sequences import common_items, gaps_between

__all__ = ["Kept", "MergeConflictError", "Merged", "Paragraph", "Recorded", "merge", "open_translation"]

_OVERRULED = "The source has changed here, and so has the translation's layout. The translation's stays."


def open_translation(format: str, source: DocumentInput, target: DocumentInput) -> Document:
    """Parse a translation so that its fragments are those of its source, and can be written again."""
    request = replace(source, name=target.name, data=target.data, encoding=target.encoding)
    return parse_document(replace(request, is_translated=True), format)


def merge(
    format: str,
    source: Document,
    target: Document | None,
    paragraphs: Sequence[Paragraph],
    recorded: Sequence[Recorded],
    layout: str,
    *,
    overwrite: bool = False,
) -> Merged:
    """Return the target with the changes that its source has had since the last merge.

    `paragraphs` has an item for each fragment of `source`, and `recorded` one for each that it had then.
    `layout` is that merge's. It raises MergeConflictError where a person's edit would be lost, unless
    `overwrite` lets the source win.
    """
    # A rendering depends on the translations too, so only the source's own hashes show that it is unchanged.
    own = _source_hashes(format, source)
    old = [*(one.layout for one in recorded), layout]
    is_same = [one.partition("~")[2] for one in old] == own
    if target and is_same and _is_all_kept(paragraphs, recorded):
        return Merged(target.request.data, old[:-1], layout, [])
    recorded = [one._replace(layout=one.layout.partition("~")[0]) for one in recorded]
    result = _merged(format, source, target, paragraphs, recorded, layout.partition("~")[0], overwrite)
    *layouts, rest = map("~".join, zip([*result.layouts, result.layout], own, strict=True))
    return result._replace(layouts=layouts, layout=rest)


def _source_hashes(format: str, source: Document) -> list[str]:
    """Return a hash for each fragment of a source with the blocks before it, and one for the rest."""
    request = source.request
    # The caller's parse may have been written already.
    document = None if is_binary(format) else parse_document(request, format)
    if not document or not (tree := document.layout()):
        return [""] * source.size + [_bytes_hash(request.data)]
    own = _recorded(Side(document, tree), range(source.size), [])
    texts = [*(one.segment.text for one in source.fragments), " ".join(sorted(request.anchors))]
    return [short_hash(one + text) for one, text in zip([*own.layouts, own.layout], texts, strict=True)]


def _is_all_kept(paragraphs: Sequence[Paragraph], recorded: Sequence[Recorded]) -> bool:
    """Tell whether each paragraph has only words that the target has in the same place."""
    if [one.recorded for one in paragraphs] != list(range(len(recorded))):
        return False
    for (translation, _, kept), row in zip(paragraphs, recorded, strict=True):
        spans = (one.span for one in kept if one.fragment in row.targets and not one.is_restyled)
        if any(map(str.isalpha, blanked(translation.text, spans))):
            return False
    return True


def _merged(
    format: str,
    source: Document,
    target: Document | None,
    paragraphs: Sequence[Paragraph],
    recorded: Sequence[Recorded],
    layout: str,
    overwrite: bool,
) -> Merged:
    layout, _, fresh_hash = layout.partition("#")
    translations = [_to_write(source, target, index, one) for index, one in enumerate(paragraphs)]
    data = source.write(translations, source.request.source)
    fresh = open_translation(format, source.request, replace(source.request, data=data, encoding=None))
    tree, notices = fresh.layout(), list(source.notices)
    if tree is None:
        result = Merged(data, [""] * len(paragraphs), whole_layout(source, fresh), notices)
    else:
        side, located = Side(fresh, tree), _located(translations, fresh)
        result = _recorded(side, located, notices)
    if is_binary(format):
        # A hash of all the bytes would conflict in git, as such a file itself does.
        result = result._replace(layout=f"{result.layout}#{_bytes_hash(data)}")
    is_untouched = target and (data == target.request.data or fresh_hash == _bytes_hash(target.request.data))
    if target is None or (is_untouched and all(one.translation.text for one in paragraphs)):
        return result
    # Writing changes the parse, and the caller's must stay as it is.
    target = open_translation(format, source.request, target.request)
    try:
        if tree is None:
            written = [
                one._replace(translation=own) if one.translation.text else one
                for one, own in zip(paragraphs, translations, strict=True)
            ]
            return merge_whole(format, source, target, written, recorded, layout, result)
        is_unrecorded = not layout and not any(one.layout for one in recorded)
        if is_unrecorded:
            # With no record, all in which the target differs from its source is a person's.
            strings = {one.recorded: own for one, own in zip(paragraphs, result.layouts, strict=True)}
            recorded = [one._replace(layout=strings.get(at, "")) for at, one in enumerate(recorded)]
            layout = result.layout.partition("#")[0]
        merging = _Merge(format, target, side, located, paragraphs, recorded, overwrite)
        return result._replace(data=merging.run(layout, is_unrecorded), notices=notices + merging.notices)
    except MergeConflictError:
        if not overwrite:
            raise
        return result


def _to_write(source: Document, target: Document | None, index: int, paragraph: Paragraph) -> Translation:
    """Return the translation for the fresh rendering, which has every paragraph of the source."""
    segment = source.fragments[index].segment
    if not paragraph.translation.text:
        return Translation(segment.text, marks=segment.marks)
    if not target or not (paragraph.kept or paragraph.recorded is not None):
        return paragraph.translation
    translation = with_plain_marks(source, target, index, paragraph)
    worded = {one.label for one in segment.marks if one.span.of(segment.text).strip(" ")}
    # A code that has lost its words was in a sentence that a person removed, or they removed the code.
    wanted = (one for one in translation.marks if one.span.start < one.span.end or one.label not in worded)
    return replace(translation, marks=tuple(wanted))


def _bytes_hash(data: bytes) -> str:
    return blake2b(data, digest_size=6).hexdigest()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _located(translations: Sequence[Translation], fresh: Document) -> list[int | None]:
    """Return the fragment in which each translation was written. One with no words has none."""
    wanted = [_letters(one.text) for one in translations]
    found = [_letters(one.segment.text) for one in fresh.fragments]
    located = dict(pairs := common_items(wanted, found))
    for missing, spare in gaps_between(pairs, (len(wanted), len(found))):
        worded = [at for at in missing if any(map(str.isalpha, wanted[at]))]
        located.update(zip(missing if len(missing) == len(spare) else worded, spare, strict=False))
    return [located.get(at) for at in range(len(wanted))]


def _recorded(fresh: Side, located: Sequence[int | None], notices: list[tuple[str, str]]) -> Merged:
    """Return the fresh rendering, with the strings that make it the base of the next merge."""
    sources: list[int | None] = [None] * len(fresh.document.fragments)
    for index, new in enumerate(located):
        if new is not None:
            sources[new] = index
    bases = [stored.fragment_base("") if new is None else fresh.base(new) for new in located]
    layouts, rest = stored.spelt(fresh.layout.root, sources, bases)
    return Merged(fresh.document.request.data, layouts, rest, notices)


def _remove_new_sections(base: Block, own: Matching) -> None:
    """Take out of a base that was guessed each stretch that the target lacks and that has text.

    The source has gained such a stretch, so its code, pictures and closing lines come with its text.
    """
    for block in base.walk():
        runs = (list(run) for _, run in groupby(block.children, lambda one: one in own.of_base))
        block.children = [one for run in runs if not _is_new_section(run, own) for one in run]


def _is_new_section(run: Sequence[Block], own: Matching) -> bool:
    blocks = [one for block in run for one in block.walk()]
    return any(one.fragments for one in blocks) and own.of_base.keys().isdisjoint(blocks)


class _Merge:
    """One merge of two trees, which answers the questions of the format's writer."""

    def __init__(
        self,
        format: str,
        target: Document,
        fresh: Side,
        located: Sequence[int | None],
        paragraphs: Sequence[Paragraph],
        recorded: Sequence[Recorded],
        overwrite: bool,
    ) -> None:
        self._format, self._request, self._overwrite = format, target.request, overwrite
        layout = target.layout()
        assert layout
        self._target: Layout = layout
        self._fresh, self._recorded = fresh, recorded
        self._plan = Plan(Side(target, layout), fresh, located, paragraphs, recorded)
        self._links = {
            one.recorded: [new]
            for one, new in zip(paragraphs, located, strict=True)
            if one.recorded is not None and new is not None
        }
        self.new_fragments = self._plan.fragments.new
        self.pairs: Mapping[Block, Block] = {}
        self.notices: list[tuple[str, str]] = []

    def run(self, layout: str, is_unrecorded: bool) -> bytes:
        """Return the merged file."""
        base = stored.base_tree([one.layout for one in self._recorded], layout)
        own = Matching(base, self._target.root, self._plan.target_links(), is_target=True)
        if is_unrecorded:
            _remove_new_sections(base, own)
        new = Matching(base, self._fresh.layout.root, self._links, is_target=False)
        trees = TreeMerge(base, own, new, self._plan.fragments)
        self.pairs = trees.pairs
        self._plan.follow(trees.pairs, [*own.bases, *new.bases])
        for place in (*(one.place for one in trees.removed_edits), *self._plan.lost_pictures()):
            self.conflict(place, "this was edited, and the source no longer has it")
        for block in trees.removed_changes:
            self.overruled(block.place)
        data = self._target.write(trees.root, self._fresh.layout, self)
        if data != self._request.data or self._plan.fragments.new:
            self._check(parse_document(replace(self._request, data=data, encoding=None), self._format))
        return data

    def _check(self, result: Document) -> None:
        """Raise MergeConflictError if a text that the result must have is not in it."""
        texts = dict.fromkeys(_letters(one.segment.text) for one in result.fragments)
        whole = "".join(texts)
        for text, place, is_added in self._plan.texts():
            letters = _letters(text)
            if letters in texts or not any(map(str.isalpha, letters)) or letters in whole:
                continue
            if not is_added:
                self.refuse(place, "the layout was edited, and the source's new text has no place in it")
            self.conflict(place, "this was added to something that the source no longer has")

    def target_changes(self) -> Mapping[int, Nodes]:
        return self._plan.target_changes()

    def fresh_nodes(self, index: int) -> Nodes | None:
        return self._plan.fresh_nodes(index)

    def conflict(self, place: str, cause: str) -> None:
        if not self._overwrite:
            self.refuse(place, cause)

    def refuse(self, place: str, cause: str) -> NoReturn:
        raise MergeConflictError(self._request.name, place or "whole file", cause)

    def overruled(self, place: str) -> None:
        if (notice := (place or "whole file", _OVERRULED)) not in self.notices:
            self.notices.append(notice)
