"""Work out which nodes of a YAML translation change when some of its entries are set or removed."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.formats.documents.catalogues.entries import SINGLE, Forms
from xindaya.formats.documents.catalogues.yaml.copies import YamlCopies, message_node
from xindaya.formats.documents.catalogues.yaml.editor import NewNode, YamlEditor
from xindaya.formats.documents.catalogues.yaml.messages import YamlMessages
from xindaya.formats.documents.catalogues.yaml.nodes import Node, with_ancestors
from xindaya.formats.documents.line_ends import LineNumbers
from xindaya.text.plural_rules import CATEGORIES


class _Addition(NamedTuple):
    """A member of the source that is to be copied."""

    source: Node
    parent: Node | None
    after: Node | None = None
    replaces: Node | None = None


class YamlMerge:
    """The changes to one translation. `language` is its key at the top, in case it has none yet."""

    def __init__(self, target: YamlMessages, source: YamlMessages, language: str | None = None) -> None:
        self._target, self._source, self._language = target, source, language
        self.editor = YamlEditor(target.file, source.file)
        self._leaving: set[Node] = set()
        self._added: dict[str, Forms] = {}

    def remove(self, key: str, *, keeps_comments: bool = False) -> None:
        """Remove an entry, if the translation has it."""
        if message := self._target.found.get(key):
            self.editor.noted.update(message.node.descendants() if keeps_comments else ())
            self._leaving.update([message.whole] if message.whole else message.forms.values())
            self._leaving.update(self._target.shadowed.get(key, ()))

    def set(self, key: str, texts: Forms) -> None:
        """Give an entry its texts, and add it if the translation lacks it."""
        own, texts = self._target.found.get(key), texts or {SINGLE: ""}
        if not own:
            self._added[key] = texts
        elif own.node.kind == "scalar" and SINGLE in texts:
            self._set_text(own.node, texts[SINGLE])
        elif own.node.kind == "scalar" or (SINGLE in texts and len(own.node.children) == len(own.forms)):
            self._replace(own.node, message_node(self._target, own, texts))
        else:
            self._set_forms(own.node, own.forms, texts)

    def _set_text(self, node: Node, text: str) -> None:
        if text != node.value:
            self.editor.texts[node] = text

    def _replace(self, node: Node, new: NewNode) -> None:
        anchor = node.anchor if node.kind != "alias" else None
        self.editor.replaced[node] = new._replace(key=self._target.key_of(node), anchor=anchor or new.anchor)

    def _set_forms(self, mapping: Node, own: Mapping[str, Node], texts: Forms) -> None:
        texts = {form or "other": text for form, text in texts.items()}
        members = {one.name: one for one in mapping.children}
        self._leaving.update(node for form, node in own.items() if form not in texts)
        first = next((at for at, one in enumerate(mapping.children) if one.name in CATEGORIES), 0)
        after = mapping.children[first - 1] if first else None
        style = next((one.style for one in reversed(list(own.values()))), "")
        for form, text in texts.items():
            if form in own:
                self._set_text(own[form], text)
            elif form not in members:
                self.editor.added.setdefault(mapping, []).append(
                    (after, NewNode(form, value=text, style=style))
                )
            elif members[form].kind != "alias":
                self._replace(members[form], NewNode(value=text, style=style))
            after = members.get(form, after)

    def result(self, *, kept: Collection[Node] = (), blanked: Collection[Node] = ()) -> str:
        """Return the new text. Members in `kept` stay, and those in `blanked` lose only their values."""
        copies = YamlCopies(self._source, self._added, self._language) if self._added else None
        additions = list(self._documents(copies)) if copies else []
        editor, places = self.editor, [one.replaces or one.parent for each in additions for one in each]
        extended = {one.parent for each in additions for one in each if not one.replaces}
        staying = with_ancestors([*editor.added, *editor.replaced, *kept, *filter(None, places)])
        gone = self._prune(staying, extended, blanked) if self._leaving else set()
        for number, each in enumerate(additions):
            assert copies
            nodes = (
                node for one in self._target.file.documents[number : number + 1] for node in one.descendants()
            )
            anchored = [one for one in nodes if one.anchor and one.kind != "alias" and one not in gone]
            copies.anchors = {one.anchor or "": one.value_start for one in reversed(anchored)}
            for addition in each:
                self._add(addition, copies)
        return editor.result()

    def _documents(self, copies: YamlCopies) -> Iterator[list[_Addition]]:
        """Yield the additions to each document, up to the last that has any."""
        sources, documents = self._source.file.documents, self._target.file.documents
        last = max(number for number, one in enumerate(sources) if one in copies.needed)
        for number, node in enumerate(sources[: last + 1]):
            if number >= len(documents):
                yield [_Addition(node, None)]
                continue
            own = documents[number]
            root, own_root = self._source.roots.get(node), self._target.roots.get(own)
            if own.children and bool(root) != bool(own_root):
                node, own = root or node, own_root or own
            yield list(self._missing(node, own, copies))

    def _missing(self, node: Node, own: Node, copies: YamlCopies) -> Iterator[_Addition]:
        """Yield what a member of the translation lacks of its source's."""
        if own.kind == node.kind and own.children and own not in self._leaving:
            if node in copies.texts:
                self._set_forms(own, {}, copies.texts[node][1])
            yield from self._missing_members(node, own, copies)
        elif node in copies.needed and own.kind != "alias":
            if own.kind != node.kind and self._has_value(own):
                place = LineNumbers(self._target.file.text).place(own.start)
                raise InputError(
                    f"{self._target.name}, {place}: this is a {own.kind}, where {self._source.name} has a "
                    f"{node.kind}. Give it the same shape, or remove it."
                )
            yield _Addition(node, own.parent, replaces=own)

    def _has_value(self, node: Node) -> bool:
        if node in self._leaving or node.is_null:
            return False
        return node.kind == "scalar" or any(map(self._has_value, node.children))

    def _missing_members(self, node: Node, own: Node, copies: YamlCopies) -> Iterator[_Addition]:
        # An alias is no entry, so it is added whenever some entry is.
        wanted = [one for one in node.children if one in copies.needed or one in copies.aliased]
        if wanted and self._source.is_array(node):
            # An item is known by its index, so none before a new one may be missing.
            wanted = list(node.children[: int(wanted[-1].name) + 1])
        members = {self._target.name_of(one): one for one in own.children}
        after, chosen = None, set(wanted)
        for child in node.children if wanted else ():
            if found := members.get(self._source.name_of(child)):
                after = found
                yield from self._missing(child, found, copies) if child in chosen else ()
            elif child in chosen:
                yield _Addition(child, own, after)

    def _add(self, addition: _Addition, copies: YamlCopies) -> None:
        node, parent, after, own = addition
        position = own.start if own else after.end if after else parent.value_start if parent else 0
        new = copies.copy(node, position)
        if own and new:
            if own.anchor and new.anchor:
                del copies.anchors[new.anchor]
            self._replace(own, new)
        elif parent is None:
            self.editor.appended.append(new or NewNode(kind="mapping"))
        elif new or self._target.is_array(parent):
            self.editor.added.setdefault(parent, []).append((after, new or NewNode()))

    def _prune(
        self, staying: Collection[Node], extended: Collection[Node | None], blanked: Collection[Node]
    ) -> Collection[Node]:
        """Remove what is leaving, the aliases to it, and the parents that this empties. Return all those."""
        gone: set[Node] = set()
        affected = with_ancestors([*self._leaving, *self._target.file.aliases])

        def visit(node: Node) -> None:
            if node in self._leaving or node.original in gone:
                gone.update(one for one in node.descendants() if one not in staying)
                return
            for child in filter(affected.__contains__, node.children):
                visit(child)
            leaving = [one for one in node.children if one in gone]
            if (
                not leaving
                or node in staying
                or any(one not in gone and not one.is_null for one in node.children)
            ):
                self._take_out(node, leaving, node in extended, blanked)
            elif node.parent and self._target.name_of(node) is not None:
                gone.update([node, *node.children])
            else:
                gone.update(node.children)
                self._replace(node, NewNode(kind=node.kind))

        for document in self._target.file.documents:
            visit(document)
        return gone

    def _take_out(
        self, parent: Node, leaving: list[Node], is_extended: bool, blanked: Collection[Node]
    ) -> None:
        """Remove members. An item of an array only loses its value, unless no later one stays."""
        tail = set(leaving)
        if leaving and self._target.is_array(parent):
            others = [int(one.name) for one in parent.children if one not in tail]
            tail = set() if is_extended else set(parent.children[max(others, default=-1) + 1 :])
        for node in leaving:
            if node in tail and node not in blanked:
                self.editor.removed.add(node)
            else:
                self.editor.replaced[node] = NewNode(self._target.key_of(node))
