"""The entries of a YAML catalogue, by their keys joined with dots. A key has no language in it."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.own_notes import own_notes
from xindaya.formats.documents.catalogues.plurals import COUNT_PLACEHOLDER
from xindaya.formats.documents.catalogues.yaml.merge import YamlMerge
from xindaya.formats.documents.catalogues.yaml.messages import MessageNodes, YamlMessages
from xindaya.formats.documents.catalogues.yaml.nodes import Node, YamlText
from xindaya.formats.documents.catalogues.yaml.scalars import inline_scalar
from xindaya.formats.documents.catalogues.yaml.settings import is_setting
from xindaya.formats.documents.line_ends import LineNumbers

_GO_ACTION = re.compile(r"\{\{-? *\.")


class YamlEntries(Entries):
    """The strings of a YAML file. A mapping of plural forms is one entry, as is each item of an array."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._file = YamlText(request.text(), request.name)
        self._source: Entries = self
        self._aliases: dict[str, Node] = {}
        """The aliases that stand where the source has entries, by the keys of those."""
        self._read(())

    def _read(self, source: Collection[str]) -> None:
        self._messages = YamlMessages(self._file, self.request, source)
        self.language = next((root.name for root in self._messages.roots.values()), None)
        self.entries = {key: self._entry(key, message) for key, message in self._messages.found.items()}

    def _entry(self, key: str, message: MessageNodes) -> Entry:
        node, is_rails = message.node, self.language is not None
        if node.kind == "scalar":
            texts, text = {SINGLE: node.value}, node.value
        else:
            texts = {form: one.value for form, one in message.forms.items()}
            text = " ".join(texts.values())
        if is_setting(key, text, is_rails=is_rails):
            return Entry(texts, node.start, syntax=SETTING)
        if "{{" in text:
            # Discourse and other programs on Rails also have Handlebars' {{name}}.
            return Entry(texts, node.start, syntax="go-template-format" if _GO_ACTION.search(text) else "")
        return Entry(texts, node.start, syntax="ruby-i18n-format" if is_rails else "")

    def align_with(self, source: Entries) -> None:
        self._source = source
        if any(key in source.entries and key not in self.entries for key in self._messages.doubtful):
            self._read(source.entries)
        aliases = self._messages.aliases
        for key in source.entries.keys() - self.entries.keys() if aliases else ():
            parents = [key[: dot.start()] for dot in re.finditer(r"\.|\Z", key)]
            if alias := next((aliases[one] for one in parents if one in aliases), None):
                self._aliases[key] = alias
        for key, alias in sorted(self._aliases.items(), key=lambda item: (item[1].start, item[0])):
            written = Span(alias.value_start, alias.end).of(self._file.text)
            self.entries[key] = Entry({SINGLE: written}, alias.start, is_locked=True)

    @cached_property
    def _lines(self) -> LineNumbers:
        return LineNumbers(self._file.text)

    def place(self, key: str) -> str:
        return self._lines.place(self.entries[key].position)

    def note(self, key: str) -> str:
        if not (message := self._messages.found.get(key)):
            return ""
        whole = message.whole or message.node
        described = [one.value for one in whole.children if one.name == "description" and message.whole]
        nodes = dict.fromkeys([whole, message.node, *message.forms.values()])
        return "\n".join(dict.fromkeys(filter(None, [*described, *map(self._file.note, nodes)])))

    def plural_forms(self, key: str) -> Collection[str] | None:
        """Hugo and go-i18n put a message with no plural under `other`, and a translation needs only that."""
        texts = (self._source.entries.get(key) or self.entries[key]).texts
        is_lone = texts.keys() <= {"other", SINGLE} and not COUNT_PLACEHOLDER.search("".join(texts.values()))
        return ("other",) if is_lone and "other" in self.entries[key].texts else None

    def extracted(self, keys: Collection[str]) -> bytes:
        merge = YamlMerge(self._messages, self._messages)
        for key in self.entries.keys() - set(keys):
            merge.remove(key)
        return self.request.encoded(merge.result(blanked=self._messages.telling))

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        return self.relabelled(source, changes, None)

    def relabelled(self, source: Entries, changes: Mapping[str, Entry | None], language: str | None) -> bytes:
        """Return what `updated` does, with `language` as the key at the top if the file has such a key."""
        assert isinstance(source, YamlEntries)
        self.align_with(source)
        request = self.request
        own = request.tag or request.target or source.request.tag or source.request.target or request.source
        merge = YamlMerge(self._messages, source._messages, self.language or own)
        notes = own_notes(self, source, changes)
        for key, entry in changes.items():
            if entry is None:
                merge.remove(key, keeps_comments=key in notes)
            elif key not in self._aliases:
                merge.set(key, entry.texts)
        for document, root in self._messages.roots.items():
            if language and language != root.name:
                self._refuse_twice(document, language)
                merge.editor.keys[root] = inline_scalar(language, "", is_in_flow=False)
        return request.encoded(merge.result(kept=[one.original or one for one in self._aliases.values()]))

    def _refuse_twice(self, document: Node, language: str) -> None:
        if other := next((one for one in document.children if one.name == language), None):
            raise InputError(
                f"{self.request.name}, {self._lines.place(other.start)}: it has `{language}` already, beside "
                f"`{self.language}`. Give each language a file of its own."
            )
