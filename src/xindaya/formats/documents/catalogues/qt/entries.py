"""The entries of a Qt Linguist file, `.ts`, which is updated much as `lupdate` does it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.qt.numerus import numerus_rule
from xindaya.formats.documents.catalogues.qt.xml import escaped, text_of, translation_content
from xindaya.formats.documents.catalogues.xml_spans import XmlFile, with_content
from xindaya.formats.documents.line_ends import LINE_END
from xindaya.formats.po import form_count
from xindaya.formats.unit_keys import readable
from xindaya.formats.xml import Element, local_name
from xindaya.text.edits import Edit, Rewrite

# A byte order mark, and the NULs of UTF-16, may come before the first sign.
_STARTS_AS_XML = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(?:<|\Z)")
_RETIRED = ("vanished", "obsolete")
_OF_ONE_LANGUAGE = ("translatorcomment", "oldsource", "oldcomment")
_LONGEST_NAME = 200
_UNTRANSLATED = Entry({})


class QtEntries(Entries):
    """The messages of a Qt catalogue: by `id`, or else by context, source and disambiguating comment.

    One that has vanished from the program is no entry. A plural's forms are numbered from 0.
    """

    is_bilingual = True

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        if not _STARTS_AS_XML.match(request.data):
            raise InputError(
                f"{request.name} is not a Qt Linguist catalogue, which is XML. TypeScript and video have the "
                "suffix .ts too, and are not translated. Move a program's texts into a JSON file."
            )
        self._file = XmlFile(request)
        root = self._file.root
        if (name := local_name(root)) != "TS":
            raise InputError(f"{request.name}: this is <{name}>, not Qt Linguist's <TS>. Correct its suffix.")
        self.language, self.source_language = root.get("language") or None, root.get("sourcelanguage") or None
        self.numbering = numerus_rule(self.language) if self.language else ""
        self._messages: dict[str, Element] = {}
        self._contexts: dict[Element | None, str] = {}
        """The name of each context."""
        self._retired: dict[str, Element] = {}
        self._repeats: dict[str, list[Element]] = {}
        """The later messages of one key, which lrelease ignores."""
        for context in root.iterchildren("context"):
            self._contexts[context] = name = context.findtext("name") or ""
            prefix = f"{readable(name)}|" if name else ""
            for message in context.iterchildren("message"):
                self._read(prefix, message)

    def _read(self, prefix: str, message: Element) -> None:
        source, comment, translation = "", "", None
        for child in message:
            if (tag := child.tag) == "translation":
                translation = child
            elif tag == "source":
                source = text_of(child)
            elif tag == "comment":
                comment = text_of(child)
        attributes = dict(message.items())
        key = readable(name) if (name := attributes.get("id")) else prefix + readable(source)
        key += f"|{readable(comment)}" if comment and not name else ""
        kind = "unfinished" if translation is None else translation.get("type")
        if kind in _RETIRED:
            self._retired[key] = message
        elif key in self._messages:
            self._repeats.setdefault(key, []).append(message)
        elif source or name:
            is_plural = attributes.get("numerus") == "yes"
            texts = {} if translation is None else _texts(translation, is_plural)
            state = State.NEEDS_REVIEW if kind == "unfinished" else State.TRANSLATED
            self._messages[key] = message
            self.entries[key] = Entry(
                texts,
                source={"one": source, "other": source} if is_plural else {SINGLE: source},
                state=state if any(texts.values()) else None,
                syntax="qt-plural-format" if is_plural else "qt-format",
            )

    def place(self, key: str) -> str:
        return self._file.place(self._messages[key])

    def note(self, key: str) -> str:
        message = self._messages[key]
        comments = map(text_of, message.iterchildren("comment", "extracomment", "translatorcomment"))
        return "\n".join(filter(None, [self._contexts[message.getparent()][:_LONGEST_NAME], *comments]))

    def plural_forms(self, key: str) -> Collection[str] | None:
        is_numbered = self.numbering and SINGLE not in self.entries[key].original
        return [str(form) for form in range(form_count(self.numbering))] if is_numbered else None

    def extracted(self, keys: Collection[str]) -> bytes:
        file, kept, edits = self._file, {self._messages[key] for key in keys}, list[Edit]()
        for context in file.root.iterchildren("context"):
            messages = context.findall("message")
            if kept.isdisjoint(messages):
                edits.append(file.remove(context))
                continue
            for message in messages:
                edits += (
                    self._copy_edits(message, _UNTRANSLATED, "")
                    if message in kept
                    else [file.remove(message)]
                )
        return file.edited(edits)

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        return self.relabelled(source, changes, None)

    def relabelled(self, source: Entries, changes: Mapping[str, Entry | None], language: str | None) -> bytes:
        """Return what `updated` does, with `language` as the file's language."""
        assert isinstance(source, QtEntries)
        file, edits = self._file, list[Edit]()
        removed: set[Element] = set()
        added: dict[str, Entry] = {}
        for key, entry in changes.items():
            message = self._messages.get(key, self._retired.get(key))
            if entry and message is not None:
                edits += self._source_edits(message, source.entries.get(key))
                edits += self._translation_edits(message, entry, self.numbering)
            elif entry:
                added[key] = entry
            elif key in self._messages:
                for one in (self._messages[key], *self._repeats.get(key, ())):
                    # A translator's comment is a person's words, which nothing else would keep.
                    if (
                        one.findtext("translatorcomment")
                        and (translation := one.find("translation")) is not None
                    ):
                        edits.append(file.set_attributes(translation, {"type": "vanished"}))
                    else:
                        removed.add(one)
        insertions, growing = self._insertions(source, added) if added else ([], set())
        for context in dict.fromkeys(one.getparent() for one in removed):
            assert context is not None
            messages = context.findall("message")
            is_emptied = context not in growing and removed.issuperset(messages)
            edits += map(file.remove, [context] if is_emptied else removed.intersection(messages))
        if language and language != self.language:
            edits.append(file.set_attributes(file.root, {"language": language}))
        return file.edited([*edits, *insertions])

    def _source_edits(self, message: Element, source: Entry | None) -> Iterator[Edit]:
        """Give a message its source's text and number, which may change while its key does not."""
        if source is None:
            return
        text, is_plural = list(source.original.values())[-1], SINGLE not in source.original
        if (element := message.find("source")) is not None and text_of(element) != text:
            yield self._file.set_content(element, escaped(text, self._file.newline))
        if is_plural != (message.get("numerus") == "yes"):
            yield self._file.set_attributes(message, {"numerus": "yes" if is_plural else None})

    def _translation_edits(self, message: Element, entry: Entry, numbering: str) -> Iterator[Edit]:
        file, element = self._file, message.find("translation")
        is_plural = SINGLE not in entry.texts if entry.texts else message.get("numerus") == "yes"
        texts = list(entry.texts.values()) or [""] * (form_count(numbering) if numbering and is_plural else 1)
        is_finished = any(texts) and (entry.state is None or entry.state in CONFIRMED)
        kind = None if is_finished else "unfinished"
        beside = next(message.iterchildren("*", reversed=True), message) if element is None else element
        xml, has_variants = translation_content(texts, is_plural, file.line_start(beside), file.newline)
        if element is None:
            attributes = ' type="unfinished"' * bool(kind) + ' variants="yes"' * has_variants
            new = with_content(f"<translation{attributes}>", xml)
            yield file.set_content(message, new) if beside is message else file.insert_after(beside, [new])
        elif list(_texts(element, is_plural).values()) == texts and is_plural == (
            message.get("numerus") == "yes"
        ):
            yield file.set_attributes(element, {"type": kind})
        else:
            yield file.set_content(element, xml, {"type": kind, "variants": "yes" if has_variants else None})

    def _copy_edits(self, message: Element, entry: Entry, numbering: str) -> list[Edit]:
        """Return the edits that make a message into one of another language."""
        removals = map(self._file.remove, message.iterchildren(*_OF_ONE_LANGUAGE))
        return [*removals, *self._translation_edits(message, entry, numbering)]

    def _copy(self, message: Element, entry: Entry, target: "QtEntries") -> str:
        start = self._file.spans(message).start
        edits = self._copy_edits(message, entry, target.numbering)
        moved = (Edit(Span(span.start - start, span.end - start), new) for span, new in edits)
        return LINE_END.sub(target._file.newline, Rewrite(self._file.outer(message), moved).text)

    def _insertions(self, source: "QtEntries", added: Mapping[str, Entry]) -> tuple[list[Edit], set[Element]]:
        """Return the edits that add messages in the source's order, and the contexts that gain any."""
        file = self._file
        contexts = {self._contexts[one]: one for one in reversed(file.root.findall("context"))}
        by_context: dict[str, list[str]] = {}
        for key, message in source._messages.items():
            by_context.setdefault(source._contexts[message.getparent()], []).append(key)
        # The XML to add within each element, after one of its children or before them all.
        new: dict[tuple[Element, Element | None], list[str]] = {}
        last_context = None
        for name, keys in by_context.items():
            copies = {
                key: source._copy(source._messages[key], added[key], self) for key in keys if key in added
            }
            if (context := contexts.get(name)) is not None:
                last_context, last = context, None
                for key in keys if copies else ():
                    if key in copies:
                        new.setdefault((context, last), []).append(copies[key])
                    elif (own := self._messages.get(key)) is not None and own.getparent() is context:
                        last = own
            elif copies:
                model = source._messages[next(iter(copies))]
                xml = source._context(model, copies.values(), file.newline)
                new.setdefault((file.root, last_context), []).append(xml)
        edits = [self._inserted(parent, after, xml) for (parent, after), xml in new.items()]
        return edits, {parent for parent, _ in new}

    def _context(self, model: Element, messages: Iterable[str], newline: str) -> str:
        """Return the context of one of this file's messages, with other messages in it."""
        file, context = self._file, model.getparent()
        assert context is not None
        start, _, content_end, end = file.spans(context)
        first, last = context.findall("message")[0], context[-1]
        opening = file.text[start : file.spans(first).start].removesuffix(line := file.line_start(first))
        closing = file.text[file.spans(last).end : content_end] + file.text[content_end:end]
        return LINE_END.sub(newline, opening + "".join(line + one for one in messages) + closing)

    def _inserted(self, parent: Element, after: Element | None, xml: list[str]) -> Edit:
        file = self._file
        if after is not None:
            return file.insert_after(after, xml)
        if (first := next(parent.iterchildren("message", "context"), None)) is not None:
            return file.insert_before(first, xml)
        if len(parent):
            return file.insert_after(parent[-1], xml)
        return file.set_content(parent, "".join(file.newline + one for one in xml) + file.newline)


def _texts(translation: Element, is_plural: bool) -> dict[str, str]:
    if not is_plural:
        return {SINGLE: text_of(translation)}
    return {str(number): text_of(form) for number, form in enumerate(translation.iterchildren("numerusform"))}
