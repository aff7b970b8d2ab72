"""Copy the members of a YAML source that a translation lacks, with new texts in place of its own."""

from collections.abc import Iterable, Mapping

from xindaya.formats.documents.catalogues.entries import SINGLE, Forms
from xindaya.formats.documents.catalogues.yaml.editor import NewNode
from xindaya.formats.documents.catalogues.yaml.messages import MessageNodes, YamlMessages
from xindaya.formats.documents.catalogues.yaml.nodes import Node, with_ancestors
from xindaya.formats.documents.catalogues.yaml.scalars import inline_scalar, is_string


class YamlCopies:
    """The copies for one translation, which gains the texts in `added`, by key.

    What holds no message, such as a number or an alias, is copied as it is. `language` is the translation's
    key at the top.
    """

    def __init__(self, source: YamlMessages, added: Mapping[str, Forms], language: str | None) -> None:
        self._source, self._file, self._language = source, source.file, language
        self.texts = {source.found[key].node: (source.found[key], texts) for key, texts in added.items()}
        """The messages to add and their texts, by their nodes."""
        self.needed = with_ancestors(self.texts)
        """The members that hold any of those."""
        self.aliased = with_ancestors(source.file.aliases)
        """The members that hold an alias."""
        self._holding = with_ancestors(node for one in source.found.values() for node in one.forms.values())
        self.anchors: dict[str, int] = {}
        """Where the translation's document defines each anchor, since an alias may only come after it."""

    def copy(self, node: Node, position: int) -> NewNode | None:
        """Return what the translation is to have of a member, if anything. It goes at `position`."""
        if node in self._holding and node not in self.needed and node not in self.aliased:
            return None
        if node.kind == "alias":
            is_defined = self.anchors.get(node.anchor or "", position + 1) <= position
            new = NewNode(self._source.key_of(node), value=f"*{node.anchor}") if is_defined else None
        elif node in self.texts:
            new = self._message(*self.texts[node], position)
        elif node.kind == "scalar":
            new = self._scalar(node)
        else:
            new = self._collection(node, position)
        # PyYAML refuses an anchor that is defined twice.
        if new and node.anchor and node.kind != "alias" and node.anchor not in self.anchors:
            self.anchors[node.anchor] = position
            new = new._replace(anchor=node.anchor)
        if new and self._language and self._source.name_of(node) is None:
            new = new._replace(key=inline_scalar(self._language, "", is_in_flow=False))
        return new and self._with_comments(new, node)

    def _with_comments(self, new: NewNode, node: Node) -> NewNode:
        file = self._file
        if node.is_in_flow or not node.parent:
            return new
        top = file.comments_start(node)
        if node is node.parent.children[0]:
            next_line = file.rest_of_line(file.rest_of_line(node.end)[2])[0]
            is_spaced = len(node.parent.children) > 1 and not next_line.strip()
        else:
            is_spaced = file.text.count(file.line_end, node.before, top) > 1
        # A comment that opens the file is about the whole of it.
        return new._replace(comments=file.comments(node) if top else (), is_spaced=is_spaced)

    def _scalar(self, node: Node) -> NewNode:
        key = self._source.key_of(node)
        if is_string(node, is_rails=True):
            return NewNode(key, value=node.value, style=node.style)
        properties = self._file.text[node.value_start : self._file.content_start(node)].split()
        is_bare = not node.style and "\n" not in node.value
        value = node.value if is_bare else inline_scalar(node.value, '"', is_in_flow=True)
        return NewNode(key, value=" ".join([*(one for one in properties[:2] if one[0] == "!"), value]))

    def _collection(self, node: Node, position: int) -> NewNode | None:
        root = self._source.roots.get(node)
        copies = [self.copy(one, position) for one in node.children if not root or one is root or one.anchor]
        if node.children and not any(copies):
            return None
        if self._source.is_array(node):
            while copies and not copies[-1]:
                copies.pop()
            copies = [one or NewNode() for one in copies]
        return NewNode(self._source.key_of(node), node.kind, children=_present(copies), is_flow=node.is_flow)

    def _message(self, message: MessageNodes, texts: Forms, position: int) -> NewNode:
        """Return a message with the members that stand beside its forms, such as a description."""
        last = list(message.forms.values())[-1]
        others = [one for one in message.node.children if one.name not in {*message.forms, *texts}]
        if others and SINGLE in texts:
            texts = {"other": texts[SINGLE]}
        new = message_node(self._source, message, texts)
        before = _present(self.copy(one, position) for one in others if one.start < last.start)
        after = _present(self.copy(one, position) for one in others if one.start > last.start)
        return new._replace(children=[*before, *new.children, *after])


def message_node(file: YamlMessages, message: MessageNodes, texts: Forms) -> NewNode:
    """Return a message of a file with other texts, in the style that it has there."""
    key, last = file.key_of(message.node), list(message.forms.values())[-1]
    if SINGLE in texts:
        return NewNode(key, value=texts[SINGLE], style=last.style)
    forms = [
        NewNode(form, value=text, style=message.forms.get(form, last).style) for form, text in texts.items()
    ]
    return NewNode(key, "mapping", children=forms, is_flow=message.node.is_flow)


def _present(nodes: Iterable[NewNode | None]) -> list[NewNode]:
    return [node for node in nodes if node]
