"""Find the sentences of an XLIFF file and their translations, and make the elements for new ones."""

import re
from collections import Counter
from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from xindaya.core.errors import InputError
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.xml_codes import empty_copy, insert_after, remove, text_of
from xindaya.formats.documents.catalogues.xml_spans import XmlFile
from xindaya.formats.xliff import UNTRANSLATED, inherited, segment_marks
from xindaya.formats.xliff_states import clear_state, is_locked, set_state, tool_state, trados_definitions
from xindaya.formats.xml import XML_LANG, XML_SPACE, Element, find, local_name

PLURALS = "x-gettext-plurals"
"""The `restype` of a group that has a unit for each form of a gettext plural."""


class Sentence(NamedTuple):
    """The elements that hold one sentence and its translation."""

    segment: Element
    """The <trans-unit>, or in version 2 the <segment>."""
    source: Element
    target: Element | None
    """What holds the translation, even if that is empty or a stand-in."""
    is_translated: bool
    is_locked: bool
    definition: Element | None = None
    """What Trados records about it."""

    @property
    def mark(self) -> str | None:
        """The `mid` of its mark, or None if it is a whole segment."""
        return self.source.get("mid", "") if self.source.tag.endswith("mrk") else None


def open_xliff(request: DocumentInput) -> XmlFile:
    """Parse a file, and refuse any other kind of XML."""
    file = XmlFile(request)
    if (name := local_name(file.root)) != "xliff":
        raise InputError(f"{request.name}: this is <{name}>, not <xliff>. Correct the file's suffix.")
    return file


def is_version_2(root: Element) -> bool:
    """Tell whether a file has units of segments, and not <trans-unit>s."""
    return root.get("version", "").startswith("2")


def language_attribute(root: Element) -> tuple[list[Element], str]:
    """Return the elements that name the target language, and their attribute for it."""
    return ([root], "trgLang") if is_version_2(root) else (root.findall("{*}file"), "target-language")


def sentences_of(segment: Element) -> list[Sentence]:
    """List a segment's sentences. XLIFF 1.2 may mark several in <seg-source> and <target>."""
    source = segmented = target = None
    for child in segment:
        name = str(child.tag).rpartition("}")[2]
        if name == "source":
            source = child
        elif name == "target":
            target = child
        elif name == "seg-source":
            segmented = child
    if source is None:
        return []
    has_text = target is not None and target.get("state") not in UNTRANSLATED and is_filled(target)
    if has_text and target is not None and segment.get("state") == "initial":
        has_text = text_of(target) != text_of(source)
    if segmented is None:
        return [_sentence(segment, source, target, has_text, None)]
    sources, targets, definitions = (
        segment_marks(segmented),
        segment_marks(target),
        trados_definitions(segment),
    )
    if not sources or (has_text and not (targets and targets.keys() <= sources.keys())):
        whole = _sentence(segment, source, target, has_text, None)
        return [
            whole._replace(
                is_locked=whole.is_locked or any(is_locked(segment, one) for one in definitions.values())
            )
        ]
    return [
        _sentence(
            segment, mark, own, has_text and own is not None and is_filled(own), definitions.get(str(name))
        )
        for name, mark in sources.items()
        for own in [targets.get(name)]
    ]


def _sentence(
    segment: Element, source: Element, target: Element | None, has_text: bool, definition: Element | None
) -> Sentence:
    state = tool_state(segment, definition)
    if state == State.NEW and has_text and target is not None:
        # The tool has copied the source, for the translator to type over.
        has_text = text_of(target) != text_of(source)
    # A translator who merges two sentences confirms the second as empty.
    is_left_empty = not has_text and state in CONFIRMED
    return Sentence(
        segment, source, target, has_text, is_left_empty or is_locked(segment, definition), definition
    )


def is_filled(element: Element) -> bool:
    """Tell whether a target has any text or inline code."""
    if len(element) == 0:
        return bool(element.text and not element.text.isspace())
    # What lies between the sentences is there from the start.
    marks = list(segment_marks(element).values())
    return any(map(_has_content, marks or [element]))


def _has_content(element: Element) -> bool:
    codes = (code for code in element.iterchildren("*") if code.get("mtype") != "x-sdl-location")
    return bool(text_of(element).strip()) or next(codes, None) is not None


def with_targets(sentences: list[Sentence]) -> list[Sentence]:
    """Give each sentence of a segment an element for its translation. One that it has keeps its content."""
    segment, target = sentences[0].segment, find(sentences[0].segment, "target")
    if sentences[0].mark is None:
        return [sentences[0]._replace(target=_new_target(sentences[0].source) if target is None else target)]
    if any(one.target is None for one in sentences):
        segmented = find(segment, "seg-source")
        assert segmented is not None
        if target is None:
            target = _new_target(segmented)
        copy = deepcopy(segmented)
        target.text, target[:] = copy.text, list(copy)
        for one, mark in zip(sentences, segment_marks(target).values(), strict=True):
            mark.text = None if one.target is None else one.target.text
            mark[:] = [] if one.target is None else list(one.target)
        sentences = [
            one._replace(target=mark)
            for one, mark in zip(sentences, segment_marks(target).values(), strict=True)
        ]
    return sentences


def _new_target(source: Element) -> Element:
    """Add an empty <target> after a source, with its `xml:lang` and `xml:space`."""
    segment = source.getparent()
    assert segment is not None
    attributes = {name: value for name in (XML_LANG, XML_SPACE) if (value := source.get(name))}
    target = source.makeelement(source.tag.removesuffix(local_name(source)) + "target", attributes)
    segmented = find(segment, "seg-source")
    insert_after(source if segmented is None else segmented, target)
    return target


def finish(sentence: Sentence, state: State) -> None:
    """Give a sentence that was just written its state and its language."""
    segment, target = sentence.segment, find(sentence.segment, "target")
    assert target is not None
    set_state(segment, target, sentence.definition, state)
    _label(target)
    if local_name(segment) == "segment":
        _rename_copies(target)


def copy_ignorables(unit: Element) -> None:
    """Copy to the target what lies between the sentences of a unit. It may hold half of a pair of codes."""
    for between in unit.iterchildren("{*}ignorable"):
        if find(between, "target") is None and (source := find(between, "source")) is not None:
            target, copy = _new_target(source), deepcopy(source)
            target.text, target[:] = copy.text, list(copy)
            _label(target)


def _label(target: Element) -> None:
    if inherited(target, XML_LANG):
        target.set(XML_LANG, inherited(target, "trgLang") or inherited(target, "target-language") or "")


def _rename_copies(target: Element) -> None:
    """Give an id of its own to each code that a new plural branch repeats, as XLIFF 2 requires."""
    seen: Counter[str] = Counter()
    for code in target.iterfind(".//*[@id]"):
        name = code.get("id", "")
        seen[name] += 1
        if seen[name] > 1:
            code.set("id", f"{name}-{seen[name]}")
            if local_name(code) != "mrk" and not (code.get("dataRef") or code.get("dataRefStart")):
                code.set("copyOf", name)


def plural_units(group: Element) -> list[Element]:
    """List the units of a group of gettext plurals: the singular, the plural, and any copies of that."""
    return [unit for unit in group.iterchildren("{*}trans-unit") if find(unit, "source") is not None]


def without_form(name: str) -> str:
    """Return the id of a plural's unit without the `[1]` that numbers its form."""
    return re.sub(r"\[\d+\]\Z", "", name)


def fit_plural_units(group: Element, count: int) -> list[Element]:
    """Give a group of gettext plurals a unit for each of `count` forms, and return those.

    The plural's unit stays even in Chinese, since it holds the msgid_plural.
    """
    units = plural_units(group)
    while len(units) < count:
        units.append(deepcopy(units[-1]))
        units[-1].set("id", f"{without_form(units[-1].get('id', ''))}[{len(units) - 1}]")
        insert_after(units[-2], units[-1])
    for index, unit in enumerate(units):
        if index >= count:
            unit.set("translate", "no")
        elif unit.get("translate") == "no":
            del unit.attrib["translate"]
    return units[:count]


def clear_targets(unit: Element) -> None:
    """Take the translations out of a unit or a group, with their states. Locked ones stay."""
    for segment in list(unit.iter("{*}trans-unit", "{*}segment", "{*}ignorable")):
        sentences = sentences_of(segment)
        for sentence in (one for one in sentences if not one.is_locked):
            clear_state(segment, sentence.definition)
            if sentence.target is not None:
                sentence.target.text, sentence.target[:] = None, []
        if (target := find(segment, "target")) is not None and not any(one.is_locked for one in sentences):
            remove(target)


def joined(unit: Element, side: str) -> Element:
    """Return a copy of the whole `source` or `target` of a unit that is split into sentences."""
    whole = empty_copy(unit)
    whole.set(XML_SPACE, "preserve")
    for part in (
        [unit] if local_name(unit) == "trans-unit" else unit.iterchildren("{*}segment", "{*}ignorable")
    ):
        holder = find(part, side)
        if holder is None and local_name(part) == "ignorable":
            holder = find(part, "source")
        if holder is not None:
            whole.append(copy := deepcopy(holder))
            copy.tail = None
    for wrapper in [*whole, *segment_marks(whole).values()]:
        wrapper.tag = "wrapper"
    etree.strip_tags(whole, "wrapper")
    return whole
