"""List the units of an XLIFF file, and give each of their sentences a key that every language shares."""

from functools import cached_property

from xindaya.formats.documents.catalogues.xliff.segments import (
    PLURALS,
    Sentence,
    plural_units,
    sentences_of,
    without_form,
)
from xindaya.formats.unit_keys import unused_key
from xindaya.formats.xml import Element, local_name

UNIT_TAGS = ("{*}trans-unit", "{*}unit", "{*}group")
"""The tags of what may be a unit."""


class Unit:
    """A <trans-unit>, a <unit>, or a group of gettext plurals, which is one message."""

    def __init__(self, element: Element, key: str, is_translatable: bool, is_plural: bool) -> None:
        self.element, self.key = element, key
        self.is_translatable, self.is_plural = is_translatable, is_plural

    @cached_property
    def sentences(self) -> dict[str, list[Sentence]]:
        """The sentence of each of its entries by key, or for a plural one for each form."""
        if self.is_plural:
            return {self.key: [sentences_of(form)[0] for form in plural_units(self.element)]}
        return keyed_sentences(self.element, self.key)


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
        _read_parts(file, prefix, file.get("translate") != "no", units)
    return units


def _read_parts(parent: Element, prefix: str, is_translatable: bool, units: dict[str, Unit]) -> None:
    for child in parent.iterchildren(*UNIT_TAGS, "{*}body", "{*}bin-unit"):
        attributes, name = dict(child.items()), local_name(child)
        own, kind = (
            attributes.get("translate", "yes" if is_translatable else "no") != "no",
            attributes.get("restype"),
        )
        if name in ("trans-unit", "unit"):
            if kind != "x-gettext-domain-header":
                key = unused_key(f"{prefix}{attributes.get('id', '')!s}", units)
                units[key] = Unit(child, key, own, False)
        elif kind == PLURALS and len(forms := plural_units(child)) > 1:
            key = unused_key(prefix + without_form(forms[0].get("id", "")), units)
            units[key] = Unit(child, key, own and forms[0].get("translate") != "no", True)
        else:
            _read_parts(child, prefix, own, units)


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
