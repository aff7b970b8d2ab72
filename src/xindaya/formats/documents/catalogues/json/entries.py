"""Read and change the entries of a JSON or ARB catalogue by key."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.json.editor import JsonEditor
from xindaya.formats.documents.catalogues.json.layout import JsonLayout, parse_catalogue
from xindaya.formats.documents.catalogues.json.merge import merged
from xindaya.formats.documents.catalogues.json.tree import JsonTree, Name, Run
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.line_ends import LineNumbers
from xindaya.formats.unit_keys import readable
from xindaya.text.plural_rules import ordinal_rule, plural_rule


class JsonEntries(Entries):
    """The entries of a JSON file. A key is the path, and a plural's is that without the form's suffix.

    Of two members with one key, the last counts, as it does in programs.
    """

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        text = request.text()
        self._is_blank = not text.strip()
        self._tree = parse_catalogue("{}" if self._is_blank else text, request.name)
        self._read(JsonLayout(self._tree, request.source))

    def _read(self, layout: JsonLayout) -> None:
        self._layout = layout
        self.language = layout.locale.text if layout.locale else None
        if layout.top.parent:
            self.language = str(layout.top.name)
        language = self.request.source or self.language
        self.numbering = plural_rule(language).field if language else ""
        self.entries = {}
        self._starts: dict[str, int] = {}
        """Where each entry begins, once a place has been asked for."""
        self._in_runs: dict[str, str] = {}
        """The name of each entry that was read as part of a run."""
        for part in layout.parts:
            if part.run:
                keys = _keys(part.path, texts := part.run.texts)
                self._in_runs.update(zip(keys, texts, strict=True))
                self.entries.update(
                    zip(keys, [Entry({SINGLE: text}) for text in texts.values()], strict=True)
                )
            else:
                self.entries[layout.key(part)] = Entry(
                    {form: one.text or "" for form, one in part.strings.items()}
                )

    def _revealed(self, keys: Iterable[str | None], names: Iterable[Name] = ()) -> JsonLayout:
        """Return the layout once some entries, and the members with some names, are in no run."""
        self._tree.reveal({*names, *(self._in_runs[key] for key in keys if key in self._in_runs)})
        return JsonLayout(self._tree, self.request.source, self._layout.source)

    def align_with(self, source: Entries) -> None:
        assert isinstance(source, JsonEntries)
        is_aligned = source is self or self._layout.source is source._layout
        if not is_aligned and not self._layout.reads_as(source._layout):
            self._read(JsonLayout(self._tree, self.request.source, source._layout))

    def _find_starts(self) -> dict[str, int]:
        starts: dict[str, int] = {}
        for part in self._layout.parts:
            if part.run:
                found = self._tree.starts_in(part.run)
                starts.update(zip(_keys(part.path, found), found.values(), strict=True))
            else:
                starts[self._layout.key(part)] = min(one.start for one in part.strings.values())
        return starts

    @cached_property
    def _lines(self) -> LineNumbers:
        return LineNumbers(self._tree.text)

    def place(self, key: str) -> str:
        self._starts = self._starts or self._find_starts()
        return self._lines.place(self._starts[key])

    def note(self, key: str) -> str:
        return self._layout.note(message) if (message := self._layout.by_key.get(key)) else ""

    def plural_forms(self, key: str) -> Collection[str] | None:
        message, language = self._layout.by_key.get(key), self.request.source or self.language
        group = message.plural if message else None
        if not (group and language):
            return None
        if group.prefix is None:
            count = plural_rule(language).forms
            return ["one", "other"] if count == 2 else list(map(str, range(count)))
        return ordinal_rule(language).categories if group.is_ordinal else None

    def extracted(self, keys: Collection[str]) -> bytes:
        layout, editor = self._revealed(keys), JsonEditor(self._tree)
        kept = {layout.locale}
        for message in (layout.by_key[key] for key in keys):
            strings = [*message.strings.values(), layout.annotation(message)]
            kept.update([message.holder] if layout.record_key else strings)
        holders = {layout.top}
        for value in kept:
            while value and value is not layout.top and (value := value.parent) and value not in holders:
                holders.add(value)
        for holder in holders - kept:
            is_list = self._tree.bracket(holder) == "[" and not layout.has_ids
            # A null keeps the indexes, and shows that its neighbours are no plural and no record.
            has_stand_ins = bool(keys) and (is_list or not layout.record_key)
            members = []
            for one in holder.members:
                if one in kept or one in holders:
                    members.append(one)
                elif has_stand_ins:
                    members.append(
                        editor.new(f"~{one.start}" if isinstance(one, Run) else one.name, holder, "null")
                    )
            editor.set_members(holder, members)
        return editor.text().encode()

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, JsonEntries)
        if not changes and not self._is_blank:
            return self.request.data
        self.align_with(source)
        keys = [*changes, *insertions(self.entries, source.entries, changes)]
        model = source._revealed(keys)
        layout = self._revealed(
            keys, (one.name for holder in model.tree.containers() for one in holder.members)
        )
        tag = self.request.tag or self.request.source or self.request.target or ""
        if not self._tree.root.members:
            start = _empty_like(source._layout, tag, self._tree.text if not self._is_blank else None)
            layout = JsonLayout(JsonTree(start, self.request.name), self.request.source, source._layout)
        return self.request.encoded(merged(layout, model, changes, tag))


def _keys(path: Iterable[str], names: Iterable[str]) -> list[str]:
    prefix = "".join(f"{name}." for name in path)
    return [readable(prefix + name) for name in names]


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
