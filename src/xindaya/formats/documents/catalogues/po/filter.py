"""The filter for gettext catalogues."""

import re
from collections.abc import Sequence
from copy import copy

from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.access_keys import find_key, with_key
from xindaya.formats.documents.catalogues.catalogue import Catalogue, gettext_categories, gettext_forms
from xindaya.formats.documents.catalogues.entries import SINGLE
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.po.file import CREDITS, PoText, original_texts, with_fuzzy
from xindaya.formats.po import UTF8_HEADER
from xindaya.formats.po_syntax import PoEntry
from xindaya.formats.unit_keys import po_key
from xindaya.text.edits import Rewrite
from xindaya.text.plural_rules import plural_rule

_TAKES_NUMBERS = re.compile(r"(?:c|objc|java-printf|javascript|php|perl|awk|tcl|ruby)-format")
_PRINTF = re.compile(rf"{_TAKES_NUMBERS.pattern}|(?:python|lua|elisp|boost|go)-format")


class Po(Catalogue):
    """The filter for a PO or POT file.

    Empty entries get a fuzzy translation, and the header follows the target.
    """

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._file = PoText(request)
        self._header, entries = self._file.fields, self._file.entries.values()
        done = [entry for entry in entries if entry.is_translated]
        self._untranslated: list[tuple[PoEntry, list[tuple[str, Message]]]] = []
        if request.target is None and done:
            self.source = find_language(self._header.get("Language", ""))
            for entry in done:
                self._read_translation(entry)
            return
        self.source = find_language(self._header.get("X-Source-Language", ""))
        self._is_monolingual = self._has_source_in_msgstrs()
        done = [] if self._is_monolingual else done
        self.already_translated = len(done)
        if done:
            self.warn_if_mixed(self._header.get("Language"))
        self._plural_forms = self._choose_plural_forms(done)
        for entry in entries:
            if (self._is_monolingual or not entry.is_translated) and entry.msgid not in CREDITS:
                self._untranslated.append((entry, self._read_source(entry)))

    def _has_source_in_msgstrs(self) -> bool:
        """Tell whether the msgstrs are the source. `Language: en` alone is often a leftover."""
        language = find_language(self._header.get("Language", ""))
        if not language or language == self.request.target:
            return False
        return language == self.source or (language == self.request.source and self._file.has_keys_for_msgids)

    def _add(self, message: Message, entry: PoEntry, form: int | None, category: str | None) -> Message:
        # A fuzzy translation is not aligned by its name, since it may translate an older msgid.
        name = () if entry.fuzzy and entry.is_translated else (entry.msgctxt or "", entry.msgid)
        self.entry_keys[message] = po_key(entry.msgctxt, entry.msgid)
        return self.add(message, name, category, po_key(entry.msgctxt, entry.msgid, form), entry.note)

    def _read_translation(self, entry: PoEntry) -> None:
        if not entry.msgid_plural:
            self._add(self._message(entry.msgstr, entry), entry, None, None)
            return
        values = [value for _, value in sorted(entry.msgstr_plural.items())]
        messages = {value: self._message(value, entry) for value in values}
        categories = gettext_categories(self._header.get("Plural-Forms", ""), len(values))
        for form, category in enumerate(categories):
            known = len(self.fragments)
            self._add(copy(messages[values[form]]), entry, form, category)
            if values[form] in values[:form]:
                # A reader of the catalogue sees a text that several forms share only once.
                del self.fragments[known:]

    def _read_source(self, entry: PoEntry) -> list[tuple[str, Message]]:
        """Add a message for each msgstr that an entry needs, and return each with its source text."""
        one, other = original_texts(entry, is_monolingual=self._is_monolingual)
        singular = self._message(one, entry)
        if not entry.msgid_plural:
            return [(one, self._add(singular, entry, None, None))]
        forms = gettext_forms(singular, self._message(other, entry), self._plural_forms)
        names = gettext_categories(self._plural_forms, len(forms))
        return [
            (other if is_plural else one, self._add(message, entry, form, names[form]))
            for form, (is_plural, message) in enumerate(forms)
        ]

    def _choose_plural_forms(self, done: Sequence[PoEntry]) -> str:
        """Return the Plural-Forms field to write.

        The file's own stays if it is for this language, or if its translations would fit no other.
        """
        rule, own = plural_rule(self.request.target or "en"), self._file.plural_forms
        language = self._header.get("Language")
        counts = {len(entry.msgstr_plural) for entry in done if entry.msgid_plural}
        if own and (counts - {rule.forms} or (done and self.is_target(language))):
            return own
        return rule.field

    def _message(self, text: str, entry: PoEntry) -> Message:
        if (at := find_key(text, self._file.key_signs)) is not None:
            text = text[:at] + text[at + 1 :]
        doubled = _doubled_sign(entry.flags)
        can_number = any(map(_TAKES_NUMBERS.fullmatch, entry.flags))
        return Message([text], self._file.place(entry), self.request.target, doubled, can_number=can_number)

    def _msgstr(self, source: str, message: Message) -> str:
        if not message.is_changed:
            return source
        # Gettext refuses a translation that begins or ends with a newline when its source does not.
        text = message.text if source.startswith("\n") else message.text.lstrip("\n")
        text = text if source.endswith("\n") else text.rstrip("\n")
        at = find_key(source, self._file.key_signs)
        return text if at is None else with_key(text, source[at : at + 2])

    def translated_bytes(self) -> bytes:
        file, language = self._file, self.target_tag(self._header.get("Language"), "_")
        edits = list(
            file.set_header({"Language": language, **UTF8_HEADER, "Plural-Forms": self._plural_forms})
        )
        for entry, sources in self._untranslated:
            has_words = any(message.fragments for _, message in sources)
            # With no msgstr a program shows the msgid, which will not do if that is a key.
            is_filled = has_words or sources[0][0] != entry.msgid
            texts = [self._msgstr(text, message) if is_filled else "" for text, message in sources]
            forms = map(str, range(len(texts))) if entry.msgid_plural else [SINGLE]
            edits.append(file.set_values(entry, dict(zip(forms, texts, strict=True))))
            if has_words:
                edits += file.set_flags(entry, with_fuzzy(entry.flags, True))
        return Rewrite(file.text, edits).text.encode()


def _doubled_sign(flags: Sequence[str]) -> str | None:
    if any(map(_PRINTF.fullmatch, flags)):
        return "%"
    if "java-format" in flags:
        return "'"
    return "" if any(flag.endswith("-format") for flag in flags) else None
