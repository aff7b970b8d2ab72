"""List the units of an XLIFF file, and give each of their sentences a key that every language shares."""

from collections.abc import Iterator
from typing import NamedTuple

from xindaya.formats.documents.catalogues.xliff_segments import (
    PLURALS,
    Sentence,
    plural_units,
    sentences_of,
    without_form,
)
from xindaya.formats.unit_keys import unused_key
from xindaya.formats.xml import Element

UNIT_TAGS = ("{*}trans-unit", "{*}unit", "{*}group")
"""The tags of what may be a unit."""


class Unit(NamedTuple):
    """A <trans-unit>, a <unit>, or a group of gettext plurals, which is one message."""

    element: Element
    sentences: dict[str, list[Sentence]]
    """The sentence of each of its entries by key, or for a plural one for each form."""
    is_translatable: bool
    is_plural: bool = False


def file_name(file: Element) -> str:
    """Return what tells a <file> from the others."""
    return file.get("original") or file.get("id") or ""


def has_several_files(root: Element) -> bool:
    """Tell whether keys must name their files. A lone file's name often has its language in it."""
    return len(root.findall("{*}file")) > 1


def read_units(root: Element, names_files: bool) -> dict[str, Unit]:
    """Return the units in order, each by its id, after its file's name if `names_files`."""
    units: dict[str, Unit] = {}
    for file in root.iterchildren("{*}file"):
        prefix = f"{file_name(file)}|" if names_files else ""
        for element, is_translatable in _units_in(file, file.get("translate") != "no"):
            if is_plural := element.tag.endswith("group"):
                forms = plural_units(element)
                key = unused_key(prefix + without_form(forms[0].get("id", "")), units)
                sentences = {key: [sentences_of(form)[0] for form in forms]}
                is_translatable &= forms[0].get("translate") != "no"
            else:
                key = unused_key(prefix + element.get("id", ""), units)
                sentences = keyed_sentences(element, key)
            units[key] = Unit(element, sentences, is_translatable, is_plural)
    return units


def _units_in(parent: Element, is_translatable: bool) -> Iterator[tuple[Element, bool]]:
    for child in parent.iterchildren(*UNIT_TAGS, "{*}body", "{*}bin-unit"):
        own = is_translatable if (value := child.get("translate")) is None else value != "no"
        if child.tag.endswith("unit") and not child.tag.endswith("bin-unit"):
            if child.get("restype") != "x-gettext-domain-header":
                yield child, own
        elif child.get("restype") == PLURALS and len(plural_units(child)) > 1:
            yield child, own
        else:
            yield from _units_in(child, own)


def keyed_sentences(unit: Element, key: str) -> dict[str, list[Sentence]]:
    """Return a unit's sentences by key: its own key, and then the id of any mark or segment."""
    if unit.tag.endswith("trans-unit"):
        sentences = sentences_of(unit)
        if len(sentences) == 1 and sentences[0].mark is None:
            return {key: sentences}
        names = [one.mark or str(number) for number, one in enumerate(sentences, 1)]
    else:
        sentences = [one for segment in unit.iterchildren("{*}segment") for one in sentences_of(segment)]
        names = [one.segment.get("id") or (str(at + 1) if at else "") for at, one in enumerate(sentences)]
    found: dict[str, list[Sentence]] = {}
    for name, sentence in zip(names, sentences, strict=True):
        found[unused_key(f"{key}|{name}" if name else key, found)] = [sentence]
    return found
