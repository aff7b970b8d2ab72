"""Read translation memories in TMX 1.1 to 1.4, and write them in 1.4."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, NamedTuple

from xindaya.core.version import VERSION
from xindaya.formats import xml
from xindaya.formats.plain import File, write_lines
from xindaya.formats.review import Metadata
from xindaya.formats.rows import Cell
from xindaya.formats.xml import BREAK, XML_LANG, Element, TranslationUnit, Variant

# These hold the original's own markup. A <sub> in one, such as an image's ALT, is no part of the sentence.
_NATIVE_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_ANY_LANGUAGE = "*all*"
_CONTEXTS = frozenset({"context", "msgctxt", "resname", "id", "key", "note", "comment"})
_BREAKS = frozenset({"lb", "pb", "cb", "x-lb", "x-br", "x-tab", "tab"})


def read_tmx(
    file: File, encoding: str | None = None, *, with_metadata: bool = False
) -> Iterator[TranslationUnit]:
    """Yield each <tu>, with its source first."""
    source = ""
    for element in xml.read_elements(file, "tmx", ("header", "tu"), encoding):
        if xml.local_name(element) == "header":
            source = element.get("srclang", "").lower()
            continue
        variants = [
            # Up to TMX 1.2 the attribute was `lang`.
            Variant(variant.get(XML_LANG) or variant.get("lang"), xml.close_breaks(_text(segment)))
            for variant in element.iterchildren("{*}tuv")
            for segment in variant.iterchildren("{*}seg")
        ]
        own = element.get("srclang", "").lower()
        variants = _source_first(variants, source if own in ("", _ANY_LANGUAGE) else own)
        yield TranslationUnit(xml.line_of(element), variants, _metadata(element) if with_metadata else None)


def _metadata(unit: Element) -> Metadata | None:
    """Return a unit's key, context and file. TMX has no field for them, so a <prop> or a <note> serves."""
    lines = [
        one.text or ""
        for one in unit.iter("{*}prop", "{*}note")
        if xml.local_name(one) == "note" or one.get("type", "").lower().removeprefix("x-") in _CONTEXTS
    ]
    properties = {one.get("type", "").lower(): one.text or "" for one in unit.iterchildren("{*}prop")}
    key, file = unit.get("tuid") or properties.get("x-key", ""), properties.get("x-file", "")
    return Metadata(key, "\n".join(lines), file=file) if key or lines or file else None


def _source_first(variants: list[Variant], source: str) -> list[Variant]:
    source = source.replace("_", "-")

    def distance(variant: Variant) -> tuple[bool, bool]:
        language = (variant.language or "").lower().replace("_", "-")
        return language != source, language.partition("-")[0] != source.partition("-")[0]

    return sorted(variants, key=distance)


def _text(element: Element) -> str:
    if xml.local_name(element) in _NATIVE_CODES:
        return BREAK * (element.get("type") in _BREAKS)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


class MemoryUnit(NamedTuple):
    """A <tu> to write."""

    texts: dict[str, str]
    """The text in each language, the source first."""
    properties: Mapping[str, Cell]
    """Each becomes a <prop>, whose type is its name after `x-`."""


def write_tmx(
    stream: IO[bytes],
    pairs: Iterable[tuple[str, str]],
    source: str,
    target: str,
    columns: Mapping[str, Iterator[Cell]] | None = None,
) -> None:
    """Write pairs as units. Each takes the next value of each of the `columns` as a property."""
    units = (
        MemoryUnit(
            {source: one, target: other}, {name: next(values) for name, values in (columns or {}).items()}
        )
        for one, other in pairs
    )
    write_units(stream, units, source)


def write_units(stream: IO[bytes], units: Iterable[MemoryUnit], source: str) -> None:
    """Write a memory whose units may have any languages."""

    def lines() -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">'
        yield (
            f'<header creationtool="Xindaya" creationtoolversion="{VERSION}" segtype="sentence" '
            f'o-tmf="Xindaya" adminlang="en" srclang="{source}" datatype="plaintext"/>\n<body>'
        )
        for texts, properties in units:
            yield "<tu>"
            for name, value in properties.items():
                yield f'  <prop type="x-{name}">{xml.escape(str(value))}</prop>'
            for language, text in texts.items():
                yield f'  <tuv xml:lang="{language}"><seg>{xml.escape(text)}</seg></tuv>'
            yield "</tu>"
        yield "</body>\n</tmx>"

    write_lines(stream, lines())
