"""The filter for JSON messages: nested, Chrome's, FormatJS's and ARB. Only the messages' bytes change."""

from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.entries import SINGLE
from xindaya.formats.documents.catalogues.json.editor import JsonEditor, encoded
from xindaya.formats.documents.catalogues.json.layout import JsonLayout, JsonMessage
from xindaya.formats.documents.catalogues.json.plurals import PluralKeys, TargetKey, set_forms
from xindaya.formats.documents.catalogues.json.tree import JsonTree, Value
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.unit_keys import readable


class Json(Catalogue):
    """The filter for a JSON or ARB file. It edits the text in place, so comments and layout stay."""

    can_be_bilingual = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._tree = JsonTree(request.text(), request.name)
        self._tree.reveal()
        self._layout = layout = JsonLayout(self._tree, request.source)
        self._singles: list[tuple[Value, Message]] = []
        self._plurals: list[tuple[JsonMessage, dict[str, tuple[Value, Message]]]] = []
        """Each plural with its keys in the target, and for each the string that it translates."""
        if layout.locale or layout.top.parent:
            self.source = find_language(str(layout.locale.text if layout.locale else layout.top.name))
        for found in layout.messages:
            if found.plural:
                self._read_plural(found, found.plural)
                continue
            string, key = found.strings[SINGLE], readable(".".join(found.path))
            message = self.add(self._message(string), found.path, None, key, layout.note(found))
            self.entry_keys[message] = key
            self._singles.append((string, message))

    def _message(self, string: Value) -> Message:
        doubled = "$" if self._layout.record_key == "message" else None
        place = f"key {'.'.join(map(str, string.path))}"
        return Message([string.text or ""], place, self.request.target, doubled)

    def _read_plural(self, found: JsonMessage, group: PluralKeys) -> None:
        """Add a message for each of the target's forms."""
        strings = {str(string.name): string for string in found.strings.values()}
        sources = {key: self._message(string) for key, string in strings.items()}
        texts, target = {key: string.text or "" for key, string in strings.items()}, self.request.target
        forms = group.for_target(texts, target) if target else [TargetKey(key, key) for key in strings]
        categories = {key: category for category, key in group.keys.items()}
        parents, note = found.path[:-1] if group.stem else found.path, self._layout.note(found)
        members = {}
        for form in forms:
            message = sources[form.source].for_count(form.example, form.note, is_ordinal=group.is_ordinal)
            category = categories.get(form.name, form.name.removeprefix(group.prefix or ""))
            self.add(message, found.path, category, readable(".".join([*parents, form.name])), note)
            self.entry_keys[message] = self._layout.key(found)
            members[form.name] = (strings[form.source], message)
        self._plurals.append((found, members))

    def translated_bytes(self) -> bytes:
        editor, layout = JsonEditor(self._tree), self._layout
        if layout.locale:
            editor.set_text(layout.locale, self.target_tag(layout.locale.text, "_"))
        if layout.top.parent:
            name = str(layout.top.name)
            editor.rename(layout.top, self.target_tag(name, "_" if "_" in name else "-"))
        for string, message in self._singles:
            if message.is_changed:
                editor.set_text(string, message.text)
        plurals = [
            (found.strings.values(), {name: self._raw(*member) for name, member in members.items()})
            for found, members in self._plurals
        ]
        set_forms(editor, plurals)
        return self.request.encoded(editor.text())

    def _raw(self, source: Value, message: Message) -> str:
        return encoded(message.text) if message.is_changed else self._tree.raw(source)
