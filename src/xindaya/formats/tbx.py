"""Read TBX term bases: version 2, whose root is <martif>, and version 3."""

from collections.abc import Iterator
from typing import NamedTuple

from xindaya.formats.plain import File
from xindaya.formats.xml import XML_LANG, Element, line_of, read_elements

_STATUSES = ("administrativeStatus", "normativeAuthorization")
_PREFERRED, _ADMITTED, _UNWANTED = range(3)


class Concept(NamedTuple):
    """An entry of a term base, which has synonyms in several languages."""

    line: int
    terms: dict[str, list[str]]
    """The terms by language tag, as the file spells it."""
    best: dict[str, str]
    """The term to write in each language that has one that is not deprecated."""


def read_tbx(file: File, encoding: str | None = None) -> Iterator[Concept]:
    """Yield each concept of a term base."""
    for entry in read_elements(file, ("tbx", "martif"), ("conceptEntry", "termEntry"), encoding):
        concept = Concept(line_of(entry), {}, {})
        for section in entry.iterchildren("{*}langSec", "{*}langSet"):
            language = section.get(XML_LANG) or section.get("lang") or ""
            ranked = [(_rank(term), _text(term)) for term in section.iter("{*}term") if _text(term)]
            concept.terms.setdefault(language, []).extend(text for _, text in ranked)
            rank, text = min(ranked, key=lambda one: one[0], default=(_UNWANTED, ""))
            if rank != _UNWANTED:
                concept.best.setdefault(language, text)
        yield concept


def _text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def _rank(term: Element) -> int:
    """Rank a term by its status, which is a <termNote> of that type, or an element of that name."""
    group = term.getparent()
    assert group is not None
    status = " ".join(
        _text(note).lower()
        for note in group.iter("{*}*")
        if note.get("type") in _STATUSES or note.tag.endswith(_STATUSES)
    )
    if any(word in status for word in ("deprecated", "superseded", "notrecommended", "obsolete")):
        return _UNWANTED
    return _PREFERRED if "preferred" in status else _ADMITTED
