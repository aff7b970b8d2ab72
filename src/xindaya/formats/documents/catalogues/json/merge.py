"""Set and remove the messages of a JSON translation, with the structure that they have in its source."""

from collections.abc import Iterator, Mapping
from itertools import compress

from xindaya.formats.documents.catalogues.entries import SINGLE, Entry, Forms, general_form
from xindaya.formats.documents.catalogues.json.editor import JsonEditor, encoded
from xindaya.formats.documents.catalogues.json.layout import LOCALE, JsonLayout, JsonMessage
from xindaya.formats.documents.catalogues.json.plurals import set_forms
from xindaya.formats.documents.catalogues.json.tree import Name, Run, Value


def merged(own: JsonLayout, source: JsonLayout, changes: Mapping[str, Entry | None], tag: str) -> str:
    """Return a translation with some entries set or removed. `tag` labels one that has nothing in it yet."""
    return _Merge(own, source, changes, tag).editor.text()


class _Merge:
    """Changes the messages that the translation has, and then walks the two trees to add the others."""

    def __init__(
        self, own: JsonLayout, source: JsonLayout, changes: Mapping[str, Entry | None], tag: str
    ) -> None:
        self._own, self._source, self._tag = own, source, tag
        self.editor = JsonEditor(own.tree, None if own.top.members else source.tree)
        self._is_new = not own.top.members
        self._added: dict[Value, tuple[JsonMessage, Forms]] = {}
        """The messages to add, by their first string in the source."""
        self._notes: set[Value | None] = set()
        """The source's `@key` members that come with them."""
        self._removed: set[Value] = set()
        self._touched: set[Value] = set()
        """The source's containers that have a changed message below them."""
        self._twins: dict[Value, Value] = {}
        """The translation's last string of each message, by the source's strings."""
        holders = {one.holder for one in source.parts}
        self._holders = {value for holder in holders for value in _with_ancestors(holder)}
        self._change(changes)
        self._gaining = {value for string in self._added for value in _with_ancestors(string)}
        self._shrunk = {value for one in self._removed for value in _with_ancestors(one.parent)}
        self._remove()
        if source.top.members and own.tree.bracket(own.top) == source.tree.bracket(source.top):
            self._merge(source.top, own.top, is_copy=False)

    def _change(self, changes: Mapping[str, Entry | None]) -> None:
        plurals, leaving = [], set()
        for key, entry in changes.items():
            old, model = self._own.by_key.get(key), self._source.by_key.get(key)
            if model:
                self._touched.update(_with_ancestors(model.holder))
            if entry and old and old.strings.keys() == entry.texts.keys():
                for form, string in old.strings.items():
                    self.editor.set_text(string, entry.texts[form])
            elif entry and old and old.plural and SINGLE not in entry.texts:
                forms = {old.plural.key_of(form): encoded(text) for form, text in entry.texts.items()}
                plurals.append((old.strings.values(), forms))
            elif entry and model:
                self._added[_first(model)] = (model, entry.texts)
                self._notes.add(self._source.annotation(model))
                leaving.add(key)
            elif entry is None:
                leaving.add(key)
        set_forms(self.editor, plurals)
        # A key may stand twice in the file.
        for message in self._own.messages if not leaving.isdisjoint(self._own.by_key) else ():
            if (key := self._own.key(message)) in leaving:
                self._removed.update([message.holder] if self._own.record_key else message.strings.values())
                if changes[key] is None and (note := self._own.annotation(message)):
                    self._removed.add(note)
        for key, model in self._source.by_key.items():
            if model.plural and key not in leaving and (twin := self._own.by_key.get(key)):
                self._twins |= dict.fromkeys(model.strings.values(), [*twin.strings.values()][-1])

    def _remove(self) -> None:
        """Remove members, and then the parents that are left with nothing, from the deepest up."""
        editor, gone = self.editor, self._removed
        for parent in sorted(self._shrunk, key=lambda one: -one.opening):
            members = list(editor.members(parent))
            if self._is_list(parent):
                while members and members[-1] in gone:
                    members.pop()
                for one in gone.intersection(members):
                    # The later items keep their indexes.
                    editor.set_raw(one, "null")
            else:
                members = [one for one in members if one not in gone]
            editor.set_members(parent, members)
            if not members and parent is not self._own.top and parent.parent:
                gone.add(parent)

    def _is_list(self, container: Value) -> bool:
        """Tell whether the members of one of the translation's containers are known by their indexes."""
        return self.editor.bracket(container) == "[" and not (
            self._source.has_ids and container is self._own.top
        )

    def _merge(self, model: Value, own: Value, *, is_copy: bool) -> None:
        """Add what a container lacks of its `model` in the source.

        With `is_copy`, all that is no message follows the source, since the items of a list may have shifted.
        """
        editor, is_list = self.editor, self._is_list(own)
        is_changed = model in self._touched or own in self._shrunk
        is_copy = is_copy or (is_list and is_changed and not self._source.record_key)
        members = dict.fromkeys(editor.members(own))
        by_name = {_identity(one, is_list): one for one in members}
        following: dict[Value | None, list[Value]] = {}
        leaving: set[Value | None] = set()
        gaps: list[Value] = []
        anchor = None
        for part in model.members:
            old = by_name.get(_identity(part, is_list))
            new = self._new_members(part, own, old, is_copy=is_copy)
            anchor = twin if (twin := self._twins.get(part)) in members else old or anchor
            if anchor and old and not is_list:
                # ARB's note stays beside its message.
                anchor = by_name.get(f"@{old.name}", anchor)
            if new:
                leaving.update(by_name.get(_identity(one, is_list)) for one in new)
                following.setdefault(anchor, []).extend([*gaps, *new])
                gaps = []
            elif is_list and not old:
                gaps.append(editor.new(part.name, own, "null"))
        if is_copy:
            names = {part.name for part in model.members}
            strays = [one for one in members if one.name not in names]
            is_bare = [not self._has_text(one) for one in strays]
            leaving.update(compress(strays, is_bare) if all(is_bare) or not is_list else ())
        result = following.get(None, [])
        for one in members:
            result += following.get(one, ()) if one in leaving else [one, *following.get(one, ())]
        editor.set_members(own, result)

    def _has_text(self, value: Value) -> bool:
        if value in self._removed:
            return False
        return (
            value.text is not None
            or isinstance(value, Run)
            or any(map(self._has_text, self.editor.members(value)))
        )

    def _new_members(self, part: Value, parent: Value, old: Value | None, *, is_copy: bool) -> list[Value]:
        """Return what a member of the source adds to `parent`, in place of `old` if there is one."""
        source, editor = self._source, self.editor
        if source.record_key:
            string = part.strings().get(source.record_key)
            return [self._copy(part, parent)] if string in self._added else []
        if part in self._added:
            forms = _named_forms(*self._added[part], part.name)
            return [editor.new(name, parent, encoded(text)) for name, text in forms.items()]
        if source.is_metadata(part):
            is_wanted = part in self._notes or (
                self._is_new and str(part.name).startswith(("@@", "@metadata"))
            )
            return [self._copy(part, parent)] if is_wanted and not old else []
        if part in self._holders:
            return self._new_container(part, parent, old, is_copy=is_copy)
        if part.text is not None or isinstance(part, Run):
            return []
        if old and not (is_copy and not self._has_text(old)):
            return []
        is_same = (
            old
            and old not in self._removed
            and _bare(self._own.tree.raw(old)) == _bare(source.tree.raw(part))
        )
        return [] if is_same else [self._copy(part, parent)]

    def _new_container(self, part: Value, parent: Value, old: Value | None, *, is_copy: bool) -> list[Value]:
        editor, bracket = self.editor, self._source.tree.bracket(part)
        if old and editor.bracket(old) == bracket:
            self._merge(part, old, is_copy=is_copy)
            return []
        # The translation has something else here, which only a new message may push out.
        if old and part not in self._gaining:
            return []
        new = editor.new(part.name, parent, "[]" if bracket == "[" else "{}")
        self._merge(part, new, is_copy=is_copy)
        return [new] if editor.members(new) else []

    def _copy(self, part: Value, parent: Value) -> Value:
        """Copy a value of the source, to be laid out as the translation is."""
        editor, tree = self.editor, self._source.tree
        if part in self._added:
            return editor.new(part.name, parent, encoded(general_form(self._added[part][1])))
        if part.name == LOCALE:
            return editor.new(part.name, parent, encoded(self._tag.replace("-", "_")))
        raw = tree.raw(part)
        is_inline = "\n" not in raw and part not in self._touched
        if not part.members or is_inline or any(isinstance(one, Run) for one in part.members):
            return editor.new(part.name, parent, raw)
        new = editor.new(part.name, parent, raw[0] + raw[-1])
        editor.set_members(new, [self._copy(one, new) for one in part.members])
        return new


def _identity(value: Value, is_in_list: bool) -> Name:
    """Return what a member has in common with its twin in another language."""
    if isinstance(value.name, int) and not is_in_list and (name := value.strings().get("id")):
        return name.text or ""
    return value.name


def _named_forms(model: JsonMessage, texts: Forms, name: Name) -> dict[Name, str]:
    """Give each form of a new message the key that it has in the style of its source."""
    if model.plural:
        return {model.plural.key_of(form or "other"): text for form, text in texts.items()}
    if SINGLE in texts or isinstance(name, int):
        return {name: general_form(texts)}
    return {f"{name}_{form}": text for form, text in texts.items()}


def _bare(raw: str) -> str:
    return "".join(raw.split())


def _first(message: JsonMessage) -> Value:
    return min(message.strings.values(), key=lambda string: string.start)


def _with_ancestors(value: Value | None) -> Iterator[Value]:
    while value:
        yield value
        value = value.parent
