"""The filter for XLIFF 1.2 and 2.0, and for the XLIFF of Trados and memoQ."""

from xindaya.core.languages import find_language
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue, gettext_categories, gettext_forms
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.xliff.codes import xliff_tokens
from xindaya.formats.documents.catalogues.xliff.limits import length_warnings
from xindaya.formats.documents.catalogues.xliff.locked_content import copy_locked_content
from xindaya.formats.documents.catalogues.xliff.segments import (
    PLURALS,
    Sentence,
    copy_ignorables,
    finish,
    fit_plural_units,
    is_version_2,
    language_attribute,
    open_xliff,
    plural_units,
    sentences_of,
    with_targets,
    without_form,
)
from xindaya.formats.documents.catalogues.xliff.units import has_several_files, read_units
from xindaya.formats.documents.catalogues.xml_codes import fill
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor
from xindaya.formats.xliff import inherited, is_translatable, key_of, note_of
from xindaya.formats.xml import Element, line_of, local_name
from xindaya.text.plural_rules import plural_rule


class Xliff(Catalogue):
    """The filter for an XLIFF file. Segments that lack a target get one, marked for review."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._editor = XmlEditor(open_xliff(request))
        self._root = root = self._editor.root
        self._is_2, (_, attribute) = is_version_2(root), language_attribute(root)
        self._untranslated: list[tuple[Sentence, Message]] = []
        self._forms: dict[Element, Message] = {}
        """The plural form that each unit of a plural group is to hold, by the unit's <source>."""
        if request.target:
            for group in root.findall(f".//{{*}}group[@restype='{PLURALS}']"):
                self._set_plural_forms(group, request.target)
        units = read_units(root, has_several_files(root)).values()
        self._keys = {one.source: key for unit in units for key, own in unit.sentences.items() for one in own}
        elements = filter(is_translatable, root.iter("{*}segment" if self._is_2 else "{*}trans-unit"))
        segments = {segment: sentences for segment in elements if (sentences := sentences_of(segment))}
        done = [one for sentences in segments.values() for one in sentences if one.is_translated]
        if request.target is None and done:
            self.source = _language([one.segment for one in done], attribute)
            for one in done:
                assert one.target is not None
                self._add(self._message(one.target), one, one.target)
            return
        self.source = _language(list(segments), "srcLang" if self._is_2 else "source-language")
        self.already_translated = len(done)
        for named in dict.fromkeys(inherited(one.segment, attribute) for one in done):
            self.warn_if_mixed(named)
        for sentences in segments.values():
            for one in filter(_is_wanted, with_targets(sentences) if any(map(_is_wanted, sentences)) else ()):
                message = self._forms.get(one.source) or self._message(one.source)
                self._untranslated.append((one, self._add(message, one, one.source)))

    def _add(self, message: Message, sentence: Sentence, element: Element) -> Message:
        segment = sentence.segment
        self.entry_keys[message] = self._keys.get(sentence.source, "")
        key = key_of(segment, element.get("mid", ""))
        return self.add(message, *_identity(segment, element), key, note_of(segment))

    def _message(self, element: Element) -> Message:
        place, language = f"line {line_of(element)}", self.request.source or self.source
        is_rigid = any(code.get("canReorder", "yes") != "yes" for code in element.iter("{*}pc", "{*}sc"))
        tokens = xliff_tokens(element)
        return Message(tokens, place, self.request.target, language=language, is_rigid=is_rigid)

    def _set_plural_forms(self, group: Element, target: str) -> None:
        """Give a group of gettext plurals a unit and a message for each form of the target."""
        units = plural_units(group)
        sentences = [sentence for unit in units for sentence in sentences_of(unit)]
        if len(units) < 2 or not all(map(_is_wanted, sentences)) or not is_translatable(units[0]):
            return
        rule = plural_rule(target)
        forms = gettext_forms(
            self._message(sentences[0].source), self._message(sentences[1].source), rule.field
        )
        for unit, (_, message) in zip(fit_plural_units(group, rule.forms), forms, strict=True):
            self._forms[sentences_of(unit)[0].source] = message

    def translated_bytes(self) -> bytes:
        holders, attribute = language_attribute(self._root)
        for holder in holders:
            holder.set(attribute, self.target_tag(holder.get(attribute)))
        for sentence, message in self._untranslated:
            assert sentence.target is not None
            fill(sentence.target, message.content)
            finish(sentence, State.MACHINE)
        filled = dict.fromkeys(sentence.segment for sentence, _ in self._untranslated)
        for unit in dict.fromkeys(unit for segment in filled for unit in segment.iterancestors("{*}unit")):
            copy_ignorables(unit)
        copy_locked_content(self._root, filled)
        self.notices += length_warnings(filled)
        return self._editor.file.encoded(self._editor.text(), as_utf8=True)


def _is_wanted(sentence: Sentence) -> bool:
    return not sentence.is_translated and not sentence.is_locked


def _identity(segment: Element, sentence: Element) -> tuple[tuple[str, ...], str | None]:
    """Return the name by which a sentence is aligned, and its category if it is one of gettext's plurals."""
    parent, file = segment.getparent(), next(segment.iterancestors("{*}file"), segment)
    assert parent is not None
    unit = parent if local_name(segment) == "segment" else segment
    number = str(len(list(segment.itersiblings("{*}segment", preceding=True)))) if unit is parent else ""
    name = unit.get("resname") or unit.get("name") or unit.get("id", "")
    key = (file.get("original") or file.get("id", ""), name, sentence.get("mid") or number)
    if parent.get("restype") != PLURALS:
        return key, None
    units = parent.findall("{*}trans-unit")
    language = find_language(inherited(segment, "target-language") or "")
    is_target = "target" in (local_name(sentence), *map(local_name, sentence.iterancestors()))
    rule = plural_rule(language if language and is_target else "en")
    form = gettext_categories(rule.field, len(units))[units.index(segment)]
    return (key[0], without_form(name), key[2]), form


def _language(segments: list[Element], attribute: str) -> str | None:
    """Return the language that an attribute gives the segments, or None if their files disagree."""
    languages = {find_language(inherited(segment, attribute) or "") for segment in segments}
    return languages.pop() if len(languages) == 1 else None
