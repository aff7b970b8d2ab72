"""Read and change the entries of a JSON or ARB catalogue by key."""

from collections.abc import Collection, Mapping
from functools import cached_property

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.json_layout import JsonLayout
from xindaya.formats.documents.catalogues.json_merge import merged
from xindaya.formats.documents.catalogues.json_plurals import may_be_plural
from xindaya.formats.documents.catalogues.json_tree import JsonEditor, JsonTree
from xindaya.formats.documents.catalogues.splicing import LineNumbers
from xindaya.text.plural_rules import ordinal_rule, plural_rule

_MOST_FIELDS = 8
"""No record has so many fields beside its message."""


class JsonEntries(Entries):
    """The entries of a JSON file. A key is the path, and a plural's is that without the form's suffix.

    Of two members with one key, the last counts, as it does in programs.
    """

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        text = request.text()
        self._is_blank = not text.strip()
        self._tree = JsonTree("{}" if self._is_blank else text, request.name)
        self._read(JsonLayout(self._tree, request.source))

    def _read(self, layout: JsonLayout) -> None:
        self._layout = layout
        self.language = layout.locale.text if layout.locale else None
        if layout.top.parent:
            self.language = str(layout.top.name)
        language = self.request.source or self.language
        self.numbering = plural_rule(language).field if language else ""
        self.entries = {}
        for key, message in layout.by_key.items():
            if message.plural:
                texts = {form: string.text or "" for form, string in message.strings.items()}
                self.entries[key] = Entry(texts, min(string.start for string in message.strings.values()))
            else:
                string = message.strings[SINGLE]
                self.entries[key] = Entry({SINGLE: string.text or ""}, string.start)

    def align_with(self, source: Entries) -> None:
        assert isinstance(source, JsonEntries)
        is_aligned = source is self or self._layout.source is source._layout
        if not is_aligned and not self._layout.reads_as(source._layout):
            self._read(JsonLayout(self._tree, self.request.source, source._layout))

    @cached_property
    def _lines(self) -> LineNumbers:
        return LineNumbers(self._tree.text)

    def place(self, key: str) -> str:
        return self._lines.place(self.entries[key].position)

    def note(self, key: str) -> str:
        return self._layout.note(self._layout.by_key[key])

    def plural_forms(self, key: str) -> Collection[str] | None:
        group, language = self._layout.by_key[key].plural, self.request.source or self.language
        if not (group and language):
            return None
        if group.prefix is None:
            count = plural_rule(language).forms
            return ["one", "other"] if count == 2 else list(map(str, range(count)))
        return ordinal_rule(language).categories if group.is_ordinal else None

    def extracted(self, keys: Collection[str]) -> bytes:
        layout, editor = self._layout, JsonEditor(self._tree)
        kept = {layout.locale}
        for message in (layout.by_key[key] for key in keys):
            strings = [*message.strings.values(), layout.annotation(message)]
            kept.update([message.holder] if layout.record_key else strings)
        holders = {layout.top}
        for value in kept:
            while value and value is not layout.top and (value := value.parent) and value not in holders:
                holders.add(value)
        for holder in holders - kept:
            left_out = [one for one in holder.members if one not in kept and one not in holders]
            # What stays as null keeps the indexes, and shows that its neighbours are no plural and no record.
            if not keys or (layout.record_key and all("id" in one.strings() for one in holder.members)):
                stand_ins = []
            elif self._tree.bracket(holder) == "[":
                stand_ins = left_out
            elif layout.record_key:
                stand_ins = []
            elif any(may_be_plural(str(one.name)) for one in holder.members if one in kept):
                stand_ins = left_out
            else:
                stand_ins = left_out[:_MOST_FIELDS]
            for one in stand_ins:
                editor.set_raw(one, "null")
            removed = set(left_out) - set(stand_ins)
            editor.set_members(holder, [one for one in holder.members if one not in removed])
        return editor.text().encode()

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, JsonEntries)
        if not changes and not self._is_blank:
            return self.request.data
        self.align_with(source)
        layout, tag = self._layout, self.request.tag or self.request.source or self.request.target or ""
        if not self._tree.root.members:
            start = _empty_like(source._layout, tag, self._tree.text if not self._is_blank else None)
            layout = JsonLayout(JsonTree(start, self.request.name), self.request.source, source._layout)
        return self.request.encoded(merged(layout, source._layout, changes, tag))


def _empty_like(source: JsonLayout, tag: str, own: str | None) -> str:
    """Return a translation with no messages. Its `own` text stays if that has the shape of its source's."""
    tree = source.tree
    if own and own.lstrip()[0] == tree.bracket(tree.root) and not source.top.parent:
        return own
    editor = JsonEditor(tree)
    editor.set_raw(source.top, "[]" if tree.bracket(source.top) == "[" else "{}")
    if source.top.parent:
        editor.rename(source.top, tag.replace("-", "_") if "_" in str(source.top.name) else tag)
    return editor.text()
