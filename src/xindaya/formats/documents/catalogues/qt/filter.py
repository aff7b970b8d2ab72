"""The filter for Qt Linguist's catalogues."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import regex

from xindaya.core.languages import base, find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.ampersands import Label
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.catalogues.message_syntax import BOUNDARY
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.qt.entries import QtEntries
from xindaya.formats.documents.catalogues.qt.numerus import numerus_rule
from xindaya.formats.documents.catalogues.qt.xml import VARIANT_SEPARATOR
from xindaya.formats.documents.codes import Code, Token, with_codes
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected

# A plural has one source for all counts, so English writes `%n file(s)` and `%n entry(ies)`.
_OPTIONAL_PLURAL = re.compile(r"(?<=[A-Za-z])(?:(?<![aeiou])(y)\((?:ie)?s\)|\((e?s)\))")
# Designer wraps a rich text in a whole page, of which only the body is shown.
_OPENING = re.compile(r"(?is)(?:\s*+(?:<head>.{0,5000}?</head>|<(?:!DOCTYPE|html|head|body|qt)\b[^<>]*+>))*+")
_CLOSING = regex.compile(r"(?ir)(?:</(?:body|html|qt)>\s*+)*+")
# Unlike printf's, these take no letter after them: `%1s` is a number of seconds.
_PLACEHOLDER = re.compile(r"%L?(?:\d\d?|n)")


class Qt(EntryCatalogue[QtEntries]):
    """The filter for a `.ts` file. Messages with no translation get one, which is marked unfinished."""

    def read(self, request: DocumentInput) -> QtEntries:
        entries = QtEntries(request)
        own = find_language(entries.language or "")
        source = find_language(entries.source_language or "") or request.source or "en"
        is_of_source = request.target and own and base(own) == base(source) != base(request.target)
        if is_of_source and not all(entry.is_empty for entry in entries.entries.values()):
            # An English program has an English catalogue for its plurals. Those are no translations to keep.
            return QtEntries(replace(request, data=entries.extracted(entries.entries)))
        return entries

    def unit_key(self, key: str) -> str:
        return key

    def numbering(self, language: str) -> str:
        return numerus_rule(self._language or language)

    @property
    def _language(self) -> str | None:
        """The language that the file is to have, in Qt's spelling."""
        own = self.catalogue.language
        return self.target_tag(own, "_") if self.request.target else own

    def message(self, key: str, form: str, text: str) -> Message:
        text = Label.of(text).text
        if self.request.target and form == "one":
            text = _OPTIONAL_PLURAL.sub(lambda found: found[1] or "", text)
        elif self.request.target and form == "other":
            text = _OPTIONAL_PLURAL.sub(lambda found: found[2] or "ies", text)
        return Message(
            _tokens(text), self.catalogue.place(key), self.request.target, "", language=self.source
        )

    def translation(self, key: str, source: str, message: Message) -> str:
        return Label.of(source).restored(message.text) if message.is_changed else source

    def written(self, changes: Mapping[str, Entry]) -> bytes:
        return self.catalogue.relabelled(self.catalogue, changes, self._language)


def _tokens(text: str) -> Iterator[Token]:
    """Split a text into what is shown, its placeholders, and the codes around each length variant."""
    for number, variant in enumerate(text.split(VARIANT_SEPARATOR)):
        opening = _OPENING.match(variant)
        closing = opening and _CLOSING.match(variant, opening.end())
        assert opening and closing
        if hidden := VARIANT_SEPARATOR * bool(number) + opening[0]:
            yield StandaloneCode(Code(hidden), BOUNDARY, keeps_order=True)
        yield from _with_placeholders(variant[opening.end() : closing.start()])
        if closing[0]:
            yield StandaloneCode(Code(closing[0]), BOUNDARY, keeps_order=True)


def _with_placeholders(text: str) -> list[Token]:
    """Make a code of each placeholder, unless it is a part of a tag or an address."""
    wholes = [span for span in find_protected(text) if text[span.start] != "%"] if "%" in text else []
    return with_codes(text, (one.span() for one in _PLACEHOLDER.finditer(blanked(text, wholes))))
