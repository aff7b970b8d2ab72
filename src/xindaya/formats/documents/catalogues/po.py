"""The filter for gettext catalogues."""

import io
import re
from collections.abc import Sequence
from copy import copy

import polib

from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.access_keys import find_key, key_signs, with_key
from xindaya.formats.documents.catalogues.catalogue import Catalogue, gettext_categories, gettext_forms
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.po_lines import PoLines
from xindaya.formats.po import UTF8_HEADER, declared_charset, form_count, forms_by_count, po_note, read_po
from xindaya.formats.unit_keys import po_key
from xindaya.text.plural_rules import plural_rule

_TAKES_NUMBERS = re.compile(r"(?:c|objc|java-printf|javascript|php|perl|awk|tcl|ruby)-format")
_PRINTF = re.compile(rf"{_TAKES_NUMBERS.pattern}|(?:python|lua|elisp|boost|go)-format")
# GNOME and KDE want the translators' names here.
_CREDITS = frozenset({"translator-credits", "translator_credits", "Your names", "Your emails"})


class Po(Catalogue):
    """The filter for a PO or POT file.

    Empty entries get a fuzzy translation, and the header follows the target.
    """

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        text = request.text(declared_charset(request.data))
        stream = io.BytesIO(text.encode())
        stream.name = request.name
        self._header, numbered = read_po(stream, "utf-8")
        entries = list(numbered)
        done = [(line, entry) for line, entry in entries if any(_values(entry))]
        self._lines = PoLines(text)
        self._key_signs = key_signs(entry.msgid for _, entry in entries)
        self._untranslated: list[tuple[int, polib.POEntry, list[tuple[str, Message]]]] = []
        if request.target is None and done:
            self.source = find_language(self._header.get("Language", ""))
            for line, entry in done:
                self._read_translation(line, entry)
            return
        self.source = find_language(self._header.get("X-Source-Language", ""))
        self.already_translated = len(done)
        if done:
            self.warn_if_mixed(self._header.get("Language"))
        self._plural_forms = self._choose_plural_forms([entry for _, entry in done])
        for line, entry in entries:
            if not any(_values(entry)) and entry.msgid not in _CREDITS:
                self._untranslated.append((line, entry, self._read_source(line, entry)))

    def _add(self, message: Message, entry: polib.POEntry, form: int | None, category: str | None) -> Message:
        # A fuzzy translation is not aligned by its name, since it may translate an older msgid.
        name = () if entry.fuzzy and any(_values(entry)) else (entry.msgctxt or "", entry.msgid)
        return self.add(message, name, category, po_key(entry.msgctxt, entry.msgid, form), po_note(entry))

    def _read_translation(self, line: int, entry: polib.POEntry) -> None:
        if not entry.msgid_plural:
            self._add(self._message(entry.msgstr, line, entry), entry, None, None)
            return
        values = [value for _, value in sorted(entry.msgstr_plural.items())]
        messages = {value: self._message(value, line, entry) for value in values}
        categories = gettext_categories(self._header.get("Plural-Forms", ""), len(values))
        for form, category in enumerate(categories):
            known = len(self.fragments)
            self._add(copy(messages[values[form]]), entry, form, category)
            if values[form] in values[:form]:
                # A reader of the catalogue sees a text that several forms share only once.
                del self.fragments[known:]

    def _read_source(self, line: int, entry: polib.POEntry) -> list[tuple[str, Message]]:
        """Add a message for each msgstr that an entry needs, and return each with its source text."""
        singular = self._message(entry.msgid, line, entry)
        if not entry.msgid_plural:
            return [(entry.msgid, self._add(singular, entry, None, None))]
        forms = gettext_forms(singular, self._message(entry.msgid_plural, line, entry), self._plural_forms)
        names = gettext_categories(self._plural_forms, len(forms))
        return [
            (entry.msgid_plural if is_plural else entry.msgid, self._add(message, entry, form, names[form]))
            for form, (is_plural, message) in enumerate(forms)
        ]

    def _choose_plural_forms(self, done: Sequence[polib.POEntry]) -> str:
        """Return the Plural-Forms field to write.

        The file's own stays if it is for this language, or if its translations would fit no other.
        """
        rule, own = plural_rule(self.request.target or "en"), self._header.get("Plural-Forms", "")
        language = self._header.get("Language")
        counts = {len(entry.msgstr_plural) for entry in done if entry.msgid_plural}
        is_valid = max(forms_by_count(own), default=form_count(own)) < form_count(own)
        if is_valid and (counts - {rule.forms} or (done and self.is_target(language))):
            return own
        return rule.field

    def _message(self, text: str, line: int, entry: polib.POEntry) -> Message:
        if (at := find_key(text, self._key_signs)) is not None:
            text = text[:at] + text[at + 1 :]
        doubled = _doubled_sign(entry.flags)
        can_number = any(map(_TAKES_NUMBERS.fullmatch, entry.flags))
        return Message([text], f"line {line}", self.request.target, doubled, can_number=can_number)

    def _msgstr(self, source: str, message: Message) -> str:
        if not message.is_changed:
            return source
        # Gettext refuses a translation that begins or ends with a newline when its source does not.
        text = message.text if source.startswith("\n") else message.text.lstrip("\n")
        text = text if source.endswith("\n") else text.rstrip("\n")
        at = find_key(source, self._key_signs)
        return text if at is None else with_key(text, source[at : at + 2])

    def translated_bytes(self) -> bytes:
        for line, entry, sources in self._untranslated:
            has_words = any(message.fragments for _, message in sources)
            texts = [self._msgstr(text, message) if has_words else "" for text, message in sources]
            keywords = [f"msgstr[{n}]" for n in range(len(texts))] if entry.msgid_plural else ["msgstr"]
            place = self._lines.entry_at(line)
            self._lines.set_values(place, dict(zip(keywords, texts, strict=True)))
            if has_words and not entry.fuzzy:
                self._lines.set_fuzzy(place, True)
        language = self.target_tag(self._header.get("Language"), "_")
        self._lines.set_header({"Language": language, **UTF8_HEADER, "Plural-Forms": self._plural_forms})
        return self._lines.text().encode()


def _values(entry: polib.POEntry) -> list[str]:
    return [entry.msgstr, *entry.msgstr_plural.values()]


def _doubled_sign(flags: Sequence[str]) -> str | None:
    if any(map(_PRINTF.fullmatch, flags)):
        return "%"
    if "java-format" in flags:
        return "'"
    return "" if any(flag.endswith("-format") for flag in flags) else None
