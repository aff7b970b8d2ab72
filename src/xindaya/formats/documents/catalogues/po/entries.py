"""Read and change the entries of a gettext catalogue by key."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from xindaya.core.languages import find_language
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry, Forms
from xindaya.formats.documents.catalogues.po.file import (
    ACCESS_KEY_FIELD,
    CREDITS,
    PoText,
    flag_lines,
    original_texts,
    value_lines,
    with_fuzzy,
)
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.po import UTF8_HEADER, declared_charset, form_count, forms_by_count
from xindaya.formats.po_syntax import PoEntry, obsolete_entries, quoted
from xindaya.formats.unit_keys import po_key
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.plural_forms import example_among
from xindaya.text.plural_rules import plural_rule

_FUZZY_STATES = (State.MACHINE, State.NEEDS_REVIEW)
_SIGNS = ("#.", "#:", "#,", "#|", "#~")
"""What begins each kind of comment that is not a translator's."""
_MANY = 5


class PoEntries(Entries):
    """The entries of a PO or POT file. A key is the msgctxt and the msgid, and plural forms are numbered."""

    is_bilingual = True

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._file = file = PoText(request)
        self.language = file.fields.get("Language") or None
        self.source_language = file.fields.get("X-Source-Language") or None
        self.numbering = file.fields.get("Plural-Forms", "")
        self._is_monolingual = self._has_source_in_msgstrs()
        """Whether this is a source in its own language, whose msgids may be only keys."""
        self.entries = {key: _entry(entry, self._is_monolingual) for key, entry in file.entries.items()}

    def _has_source_in_msgstrs(self) -> bool:
        request, file = self.request, self._file
        if not request.target or request.source == request.target:
            return False
        is_own = find_language(self.language) == request.source if self.language else file.has_keys_for_msgids
        return is_own and any(
            original_texts(one, is_monolingual=True) != (one.msgid, one.msgid_plural)
            for one in file.entries.values()
        )

    def align_with(self, source: Entries) -> None:
        assert isinstance(source, PoEntries)
        for key, entry in self.entries.items() if source._is_monolingual else ():
            if key not in source.entries or source.entries[key].source != entry.source:
                self.entries[key] = entry._replace(source=None)

    def place(self, key: str) -> str:
        return self._file.place(self._file.entries[key])

    def note(self, key: str) -> str:
        return self._file.entries[key].note

    def plural_forms(self, key: str) -> Collection[str] | None:
        count = form_count(self._file.plural_forms or "")
        return list(map(str, range(count))) if count and self._file.entries[key].msgid_plural else None

    def extracted(self, keys: Collection[str]) -> bytes:
        file, wanted = self._file, set(keys)
        # The other entries would have shown which signs mark access keys.
        signs = {ACCESS_KEY_FIELD: "".join(sorted(file.key_signs))} if wanted and file.key_signs else {}
        # The filter translates the msgstrs of a file whose two languages are the same.
        names = ("Language", "X-Source-Language") if self._is_monolingual else ()
        languages = dict.fromkeys(names, self.language or self.request.source or "")
        blocks = [self._header_alone({**UTF8_HEADER, **signs, **languages}).rstrip()]
        for key, entry in file.entries.items():
            if key in wanted:
                texts = {"0": "", "1": ""} if entry.msgid_plural else {SINGLE: ""}
                if self._is_monolingual:
                    texts = dict(zip(texts, original_texts(entry, is_monolingual=True), strict=False))
                blocks.append(file.newline.join(_new_lines(file, entry, texts, is_fuzzy=False)))
        return ((2 * file.newline).join(blocks) + file.newline).encode()

    def _header_alone(self, changes: Mapping[str, str]) -> str:
        """Return a file that has only this one's header, with some fields set."""
        header = self._file.header
        text = self._file.text[header.start : header.end] + self._file.newline if header else ""
        alone = PoText(DocumentInput(self.request.name, text.encode(), "utf-8"))
        return Rewrite(alone.text, alone.set_header(changes)).text

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, PoEntries)
        if not self._file.text.strip():
            tag = (self.request.tag or self._language).replace("-", "_")
            fields = {"Language": tag, **UTF8_HEADER, "Plural-Forms": plural_rule(self._language).field}
            start = replace(self.request, data=source._header_alone(fields).encode(), encoding="utf-8")
            return PoEntries(start).updated(source, changes)
        edits = [*self._changed(source._file, changes), *self._added(source, changes)]
        if not edits:
            return self.request.data
        has_plural = any(entry and SINGLE not in entry.texts for entry in changes.values())
        fields = {"Plural-Forms": self._rule} if has_plural and not self._file.plural_forms else {}
        return self._encoded(edits, fields)

    @property
    def _language(self) -> str:
        request = self.request
        return request.target or find_language(self.language or "") or request.source or "en"

    @cached_property
    def _rule(self) -> str:
        return self._file.plural_forms or plural_rule(self._language).field

    def _encoded(self, edits: list[Edit], fields: Mapping[str, str]) -> bytes:
        """Write the file in its own charset, or in UTF-8 if that cannot hold the new text."""
        file, charset = self._file, declared_charset(self.request.data) or "ascii"
        text = Rewrite(file.text, [*(file.set_header(fields) if fields else ()), *edits]).text
        if charset.lower() in ("utf-8", "utf8"):
            return self.request.encoded(text)
        with suppress(LookupError, ValueError):
            if file.text.encode(charset) == self.request.data:
                return text.encode(charset)
        return self.request.encoded(
            Rewrite(file.text, [*file.set_header({**UTF8_HEADER, **fields}), *edits]).text
        )

    def _changed(self, source: PoText, changes: Mapping[str, Entry | None]) -> Iterator[Edit]:
        """Yield the edits that set or remove the entries that this file has."""
        file = self._file
        for key, entry in changes.items():
            if not (old := file.entries.get(key)):
                continue
            if entry is None:
                yield self._removed(old)
                continue
            model = source.entries.get(key, old)
            texts, flags = self._fitted(entry, model), old.flags
            if is_new := texts != self.entries[key].texts:
                yield file.set_values(old, texts)
                # The flags of the source tell msgfmt how to check the text.
                flags = list(
                    dict.fromkeys(
                        [*(flag for flag in flags if not _is_format(flag)), *with_fuzzy(model.flags, False)]
                    )
                )
                flags = old.flags if set(flags) == set(old.flags) else flags
            if model.msgid_plural != old.msgid_plural:
                yield file.replaced(old.keys_start, old.keys_end, source.keys_of(model))
            is_fuzzy = _is_fuzzy(entry)
            is_stale = is_new or (old.fuzzy and not is_fuzzy)
            yield from file.set_flags(old, with_fuzzy(flags, is_fuzzy), drops_previous=is_stale)

    def _removed(self, entry: PoEntry) -> Edit:
        """Remove an entry. One with a translator's comments stays with them, as an obsolete entry."""
        file = self._file
        if not (comments := _translator_comments(entry)):
            return file.replaced(entry.after_previous, entry.end, [])
        lines = [*file.keys_of(entry), *value_lines(_entry(entry).texts)]
        obsolete = [*comments, *flag_lines(entry.flags), *(f"#~ {line}" for line in lines)]
        return file.replaced(entry.start, entry.end, obsolete)

    def _added(self, source: "PoEntries", changes: Mapping[str, Entry | None]) -> Iterator[Edit]:
        file, gap = self._file, 2 * self._file.newline
        known = {key: entry for key, entry in changes.items() if key in source.entries or key in self.entries}
        for anchor, keys in insertions(self.entries, source.entries, known).items():
            blocks = []
            for key in keys:
                entry, model = changes[key], source._file.entries[key]
                assert entry
                texts, comments = self._fitted(entry, model), []
                # Gettext refuses an entry beside its obsolete twin, so a person's words move to the new one.
                if twin := self._obsolete.get(key):
                    yield file.replaced(twin.after_previous, twin.end, [])
                    earlier = [
                        text for text in _entry(twin).texts.values() if text and text not in texts.values()
                    ]
                    comments = [
                        *_translator_comments(twin),
                        *(f"# Earlier: {quoted(text)}" for text in earlier),
                    ]
                lines = _new_lines(source._file, model, texts, is_fuzzy=_is_fuzzy(entry))
                blocks.append(file.newline.join([*comments, *lines]))
            if after := file.header if anchor is None else file.entries[anchor]:
                yield file.replaced(after.end, after.end, [gap + gap.join(blocks)])
            else:
                yield file.replaced(0, 0, [gap.join(blocks) + gap])

    @cached_property
    def _obsolete(self) -> dict[str, PoEntry]:
        return {
            po_key(one.msgctxt, one.msgid): one for one in obsolete_entries(self._file.text, self._file.all)
        }

    @cached_property
    def _own_plurals(self) -> set[tuple[str, ...]]:
        return {tuple(entry.texts.values()) for entry in self.entries.values() if SINGLE not in entry.texts}

    def _fitted(self, entry: Entry, model: PoEntry) -> Forms:
        """Give an entry the forms of this file's Plural-Forms. The filter's drafts have those of CLDR."""
        texts = list(entry.texts.values()) or [""]
        if not model.msgid_plural:
            return {SINGLE: texts[0]}
        own, usual = forms_by_count(self._rule), plural_rule(self._language)
        is_ours = entry.state in CONFIRMED or tuple(texts) in self._own_plurals
        if len(texts) == form_count(self._rule) and (is_ours or len(texts) != usual.forms):
            return {str(form): text for form, text in enumerate(texts)}
        fitted = {}
        for form in range(form_count(self._rule)):
            counts = [count for count, taken in enumerate(own) if taken == form]
            # French has 0 and 1 in one form, and English does not.
            example = example_among([1] if 1 in counts and _MANY not in counts else counts)
            index = forms_by_count(usual.field)[_MANY if example is None else example]
            fitted[str(form)] = texts[min(index, len(texts) - 1)]
        return fitted


def _entry(entry: PoEntry, is_monolingual: bool = False) -> Entry:
    msgid, forms = entry.msgid, entry.msgstr_plural
    if not (is_monolingual or forms or entry.msgid_plural or "#," in entry.comments):
        # Most entries are this simple, and a NamedTuple's own constructor would double their cost.
        marked = State.TRANSLATED if entry.msgstr else None
        fields = (
            {SINGLE: entry.msgstr},
            entry.keys_start,
            {SINGLE: msgid},
            marked,
            None,
            msgid in CREDITS,
            "",
            None,
        )
        return tuple.__new__(Entry, fields)
    one, other = original_texts(entry, is_monolingual=True) if is_monolingual else (msgid, entry.msgid_plural)
    source = {"one": one, "other": other} if other else {SINGLE: one}
    texts = {str(form): forms[form] for form in sorted(forms)} if forms else {SINGLE: entry.msgstr}
    flags, syntax, state = entry.flags if "#," in entry.comments else (), "", None
    if entry.msgstr or any(forms.values()):
        state = State.NEEDS_REVIEW if "fuzzy" in flags else State.TRANSLATED
    if flags:
        syntax = next((flag for flag in flags if _is_format(flag) and not flag.startswith("no-")), "")
    return Entry(texts, entry.keys_start, source, state, None, msgid in CREDITS, syntax)


def _is_format(flag: str) -> bool:
    return flag.endswith("-format")


def _is_fuzzy(entry: Entry) -> bool:
    return entry.state in _FUZZY_STATES and not entry.is_empty


def _translator_comments(entry: PoEntry) -> list[str]:
    lines = [line for line in entry.comment_lines("#") if not line.startswith(_SIGNS)]
    return lines if any(line != "#" for line in lines) else []


def _new_lines(source: PoText, entry: PoEntry, texts: Forms, *, is_fuzzy: bool) -> list[str]:
    """Spell an entry of a source with its references, flags and developer's comments, and a translation."""
    flags = flag_lines(with_fuzzy(entry.flags, is_fuzzy))
    return [*entry.comment_lines("#.", "#:"), *flags, *source.keys_of(entry), *value_lines(texts)]
