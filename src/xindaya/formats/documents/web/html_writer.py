"""Write an HTML skeleton, with the translations in its slots."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from xindaya.core.languages import RIGHT_TO_LEFT, base, find_code, script
from xindaya.core.types import Translation
from xindaya.formats.documents.inline import Node, StandaloneCode, TextFragment, plain_text
from xindaya.formats.documents.web.html_skeleton import Guarded, Language, Markup, Once, SkeletonPart, Slot
from xindaya.formats.documents.web.html_tokens import Escape

BESIDE = " / "
"""The separator between an original and its translation, where they must share a line."""

_LINE_END = re.compile(r"[\r\n\t]")

Changes = dict[TextFragment[Markup], list[Node[Markup]]]


def direction(language: str) -> str:
    """Return the value of `dir` for a language: `ltr` or `rtl`."""
    return "rtl" if script(language) in RIGHT_TO_LEFT else "ltr"


def changes(fragments: Sequence[TextFragment[Markup]], translations: Sequence[Translation]) -> Changes:
    """Map each fragment whose text changes to its translated nodes.

    No fragment is left empty, and none gains line ends where it had none.
    """
    result = {}
    for fragment, translation in zip(fragments, translations, strict=True):
        if translation.text != fragment.segment.text:
            text = translation.text if "\n" in fragment.segment.text else _LINE_END.sub(" ", translation.text)
            nodes = fragment.translated(replace(translation, text=text))
            if plain_text(nodes).strip():
                result[fragment] = nodes
    return result


@dataclass(frozen=True)
class SkeletonWriter:
    """A writer that fills each slot of a skeleton with its translation, or with both texts."""

    changes: Changes
    source: str | None
    target: str
    """The tag that labels the output, such as `zh-CN`."""
    bilingual: bool = False
    is_copy: bool = False
    """Whether it writes the second text of a bilingual pair, and so leaves out what must stand only once."""

    def pieces(self, parts: Iterable[SkeletonPart]) -> Iterator[str]:
        """Yield the output for some parts, piece by piece."""
        for part in parts:
            match part:
                case str():
                    yield part
                case Slot():
                    yield from self._slot(part)
                case Once():
                    yield from () if self.is_copy else self.pieces(part.parts)
                case Guarded() if not self.changes:
                    # Writing it twice here too would double the time at each level of nesting.
                    yield from self.pieces(part.parts)
                case Guarded():
                    new, old = (one.text(part.parts) for one in (self, replace(self, changes={})))
                    yield new if new == old else f"{part.before}{new}{part.after}"
                case Language():
                    names_source = base(find_code(part.tag) or "") == base(self.source or "und")
                    changes = self.source and (part.is_outdated or names_source) and not self.bilingual
                    yield self.target if changes else part.tag

    def text(self, parts: Iterable[SkeletonPart]) -> str:
        """Return the output for some parts."""
        return "".join(self.pieces(parts))

    def _slot(self, slot: Slot) -> Iterator[str]:
        nodes = self.changes.get(slot.fragment)
        if nodes is None:
            yield from self.pieces(slot.original)
        elif not self.bilingual:
            yield from self._nodes(nodes, slot.escape)
        else:
            copy = replace(self, bilingual=False, is_copy=True)._nodes(nodes, slot.escape)
            if slot.is_plain:
                yield from (*self.pieces(slot.original), slot.escape(BESIDE), *copy)
            else:
                yield self._one_over_the_other(self.text(slot.original), "".join(copy).strip())

    def _one_over_the_other(self, whole: str, copy: str) -> str:
        """Stack an original and its translation in spans, which are valid wherever text is."""
        before, original, after = whole.partition(whole.strip())
        languages = (self.source or "und", self.target)
        is_mixed = "rtl" in map(direction, languages)
        first, second = (f' lang="{one}"' + f' dir="{direction(one)}"' * is_mixed for one in languages)
        return f"{before}<span{first}>{original}</span><br/><span{second}>{copy}</span>{after}"

    def _nodes(self, nodes: Iterable[Node[Markup]], escape: Escape) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, str):
                yield escape(node)
                continue
            yield from self.pieces(node.markup.start)
            if not isinstance(node, StandaloneCode):
                yield from self._nodes(node.children, escape)
            yield from self.pieces(node.markup.end)
