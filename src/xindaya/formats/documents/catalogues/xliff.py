"""The filter for XLIFF 1.2 and 2.0."""

import re
from collections import Counter
from copy import deepcopy
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue, gettext_categories, gettext_forms
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.xliff_codes import xliff_tokens
from xindaya.formats.documents.catalogues.xliff_limits import length_warnings
from xindaya.formats.documents.catalogues.xml_codes import fill, insert_after, text_of
from xindaya.formats.xliff import UNTRANSLATED, inherited, is_translatable, key_of, note_of, segment_marks
from xindaya.formats.xml import XML_LANG, XML_SPACE, Element, find, line_of, local_name, parse_xml, xml_bytes
from xindaya.text.plural_rules import plural_rule


class _SentenceElements(NamedTuple):
    """The elements that hold one sentence and its translation."""

    source: Element
    target: Element | None
    """The translation, or None if the sentence still needs one."""


class Xliff(Catalogue):
    """The filter for an XLIFF file. Segments that lack a target get one, marked for review."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._root = parse_xml(request.data, request.name, request.encoding)
        if (name := local_name(self._root)) != "xliff":
            raise InputError(f"{request.name}: this is <{name}>, not <xliff>. Correct the file's suffix.")
        self._is_2 = self._root.get("version", "").startswith("2")
        self._attribute = "trgLang" if self._is_2 else "target-language"
        self._untranslated: list[tuple[Element, Message]] = []
        self._filled: dict[Element, None] = {}
        self._forms: dict[Element, Message] = {}
        """The plural form that each unit of a plural group is to hold, by the unit's <source>."""
        if request.target:
            for group in self._root.findall(".//{*}group[@restype='x-gettext-plurals']"):
                self._set_plural_forms(group, request.target)
        elements = self._root.iter("{*}segment" if self._is_2 else "{*}trans-unit")
        segments = [one for one in elements if is_translatable(one) and find(one, "source") is not None]
        done = [(one, target) for one in segments for _, target in _sentences_of(one) if target is not None]
        if request.target is None and done:
            self.source = _language([one for one, _ in done], self._attribute)
            for segment, target in done:
                self._add(self._message(target), segment, target)
            return
        self.source = _language(segments, "srcLang" if self._is_2 else "source-language")
        self.already_translated = len(done)
        for named in dict.fromkeys(inherited(one, self._attribute) for one, _ in done):
            self.warn_if_mixed(named)
        for segment in segments:
            for source, target in _add_targets(segment):
                message = self._forms.get(source) or self._message(source)
                self._untranslated.append((target, self._add(message, segment, source)))
                self._filled[segment] = None

    def _add(self, message: Message, segment: Element, sentence: Element) -> Message:
        key = key_of(segment, sentence.get("mid", ""))
        return self.add(message, *_identity(segment, sentence), key, note_of(segment))

    def _message(self, element: Element) -> Message:
        place, language = f"line {line_of(element)}", self.request.source or self.source
        is_rigid = any(code.get("canReorder", "yes") != "yes" for code in element.iter("{*}pc", "{*}sc"))
        tokens = xliff_tokens(element)
        return Message(tokens, place, self.request.target, language=language, is_rigid=is_rigid)

    def _set_plural_forms(self, group: Element, target: str) -> None:
        """Give a group of gettext plurals one unit for each form of the target.

        The plural's unit stays even in Chinese, since it holds the msgid_plural.
        """
        units = [unit for unit in group.findall("{*}trans-unit") if find(unit, "source") is not None]
        sentences = [sentence for unit in units for sentence in _sentences_of(unit)]
        is_begun = any(sentence.target is not None for sentence in sentences)
        if len(units) < 2 or is_begun or any(map(_is_locked, units)) or not is_translatable(units[0]):
            return
        rule, sources = plural_rule(target), [sentence.source for sentence in sentences[:2]]
        while len(units) < rule.forms:
            units.append(deepcopy(units[-1]))
            units[-1].set("id", re.sub(r"\[\d+\]\Z", "", units[-1].get("id", "")) + f"[{len(units) - 1}]")
            insert_after(units[-2], units[-1])
        for unit in units[rule.forms :]:
            unit.set("translate", "no")
        forms = gettext_forms(self._message(sources[0]), self._message(sources[1]), rule.field)
        for unit, (_, message) in zip(units, forms, strict=False):
            self._forms[_sentences_of(unit)[0].source] = message
            if unit.get("translate") == "no":
                del unit.attrib["translate"]

    def translated_bytes(self) -> bytes:
        for holder in [self._root] if self._is_2 else self._root.findall("{*}file"):
            holder.set(self._attribute, self.target_tag(holder.get(self._attribute)))
        for target, message in self._untranslated:
            fill(target, message.content)
            if self._is_2:
                _rename_copies(target)
        for segment in self._filled:
            target = self._labelled_target(segment)
            if self._is_2:
                # The next state, "reviewed", is a person's to give.
                segment.attrib.update({"state": "translated", "subState": "xindaya:needs-review"})
            else:
                target.set("state", "needs-review-translation")
                target.set("state-qualifier", "mt-suggestion")
                if segment.get("approved") == "yes":
                    segment.set("approved", "no")
        # What lies between the sentences of a unit may hold half of a pair of codes.
        for unit in dict.fromkeys(segment.getparent() for segment in self._filled if self._is_2):
            assert unit is not None
            for between in unit.findall("{*}ignorable"):
                if find(between, "target") is None and (source := find(between, "source")) is not None:
                    _copy_as_target(source)
                    self._labelled_target(between)
        self.notices += length_warnings(self._filled)
        return xml_bytes(self._root) + b"\n"

    def _labelled_target(self, segment: Element) -> Element:
        target = find(segment, "target")
        assert target is not None
        if inherited(target, XML_LANG):
            target.set(XML_LANG, inherited(target, self._attribute) or "")
        return target


def _is_filled(element: Element) -> bool:
    return bool(text_of(element).strip()) or any(code.get("mtype") != "seg" for code in element.findall("*"))


def _is_locked(segment: Element, mark: Element | None = None) -> bool:
    """Tell whether a segment is locked, as by memoQ and Phrase, or one of its marks, as by Trados."""
    locks = [str(value) for name, value in segment.items() if str(name).endswith("}locked")]
    # Trados calls the first half of a split segment "1 a", and its mark "1_x0020_a".
    name = None if mark is None else mark.get("mid", "").replace("_x0020_", " ")
    for definition in segment.iterfind("{*}seg-defs/{*}seg"):
        if name in (None, definition.get("id")):
            locks.append(definition.get("locked", ""))
    return any(lock.lower() in ("true", "locked", "yes", "1") for lock in locks)


def _sentences_of(segment: Element) -> list[_SentenceElements]:
    """List a segment's sentences. XLIFF 1.2 may mark several in <seg-source> and <target>."""
    source, target = find(segment, "source"), find(segment, "target")
    assert source is not None
    if target is not None:
        is_copy = segment.get("state") == "initial" and text_of(target) == text_of(source)
        if is_copy or target.get("state") in UNTRANSLATED or not _is_filled(target):
            target = None
    sources, targets = segment_marks(find(segment, "seg-source")), segment_marks(target)
    if not sources or (target is not None and targets.keys() != sources.keys()):
        return [_SentenceElements(source, target)]
    filled = {name: mark for name, mark in targets.items() if _is_filled(mark)}
    return [_SentenceElements(mark, filled.get(name)) for name, mark in sources.items()]


def _add_targets(segment: Element) -> list[tuple[Element, Element]]:
    """Pair each sentence that is neither translated nor locked with an element, made here, for its target."""
    sentences, target = _sentences_of(segment), find(segment, "target")
    is_marked = local_name(sentences[0].source) == "mrk"
    locked = [_is_locked(segment, one.source if is_marked else None) for one in sentences]
    if all(locked):
        return []
    if all(sentence.target is None for sentence in sentences):
        source = find(segment, "seg-source" if is_marked else "source")
        assert source is not None
        old, target = segment_marks(target), _copy_as_target(source)
        for (name, mark), is_left in zip(segment_marks(target).items(), locked, strict=False):
            if is_left:
                mark.text = old[name].text if name in old else None
                mark[:] = list(old.get(name, []))
    assert target is not None
    marks = segment_marks(target)
    holders = [marks[name] for name in segment_marks(find(segment, "seg-source"))] if is_marked else [target]
    return [
        (one.source, holder)
        for one, holder, is_left in zip(sentences, holders, locked, strict=True)
        if one.target is None and not is_left
    ]


def _copy_as_target(source: Element) -> Element:
    """Copy a source into its segment's <target>. An existing target keeps its attributes and its place."""
    segment, target = source.getparent(), deepcopy(source)
    assert segment is not None
    target.tag = source.tag.removesuffix(local_name(source)) + "target"
    for name in set(target.attrib) - {XML_LANG, XML_SPACE}:
        del target.attrib[name]
    if (old := find(segment, "target")) is not None:
        target.attrib.update(dict(old.attrib))
        target.tail = old.tail
        segment.replace(old, target)
    else:
        segmented = find(segment, "seg-source")
        insert_after(source if segmented is None else segmented, target)
    return target


def _identity(segment: Element, sentence: Element) -> tuple[tuple[str, ...], str | None]:
    """Return the name by which a sentence is aligned, and its category if it is one of gettext's plurals."""
    parent, file = segment.getparent(), next(segment.iterancestors("{*}file"), segment)
    assert parent is not None
    unit = parent if local_name(segment) == "segment" else segment
    number = str(len(list(segment.itersiblings("{*}segment", preceding=True)))) if unit is parent else ""
    name = unit.get("resname") or unit.get("name") or unit.get("id", "")
    key = (file.get("original") or file.get("id", ""), name, sentence.get("mid") or number)
    if parent.get("restype") != "x-gettext-plurals":
        return key, None
    units = parent.findall("{*}trans-unit")
    language = find_language(inherited(segment, "target-language") or "")
    is_target = "target" in (local_name(sentence), *map(local_name, sentence.iterancestors()))
    rule = plural_rule(language if language and is_target else "en")
    form = gettext_categories(rule.field, len(units))[units.index(segment)]
    return (key[0], re.sub(r"\[\d+\]\Z", "", name), key[2]), form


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


def _language(segments: list[Element], attribute: str) -> str | None:
    """Return the language that an attribute gives the segments, or None if their files disagree."""
    languages = {find_language(inherited(segment, attribute) or "") for segment in segments}
    return languages.pop() if len(languages) == 1 else None
