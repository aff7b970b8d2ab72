"""Find the messages among a YAML file's nodes, as Rails, Symfony, Hugo and go-i18n lay them out."""

import re
from collections.abc import Collection, Mapping
from itertools import chain
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import base, find_code
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE
from xindaya.formats.documents.catalogues.plurals import COUNT_PLACEHOLDER
from xindaya.formats.documents.catalogues.yaml.nodes import Node, YamlText
from xindaya.formats.documents.catalogues.yaml.scalars import inline_scalar, is_string
from xindaya.formats.documents.line_ends import LineNumbers
from xindaya.text.plural_rules import CATEGORIES, plural_rule

METADATA = frozenset({"id", "description", "hash", "leftDelim", "rightDelim", "leftdelim", "rightdelim"})
"""What go-i18n keeps beside a message's forms."""
_LONGEST_PREFIX = 5000
_CATEGORIES = frozenset(CATEGORIES)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_](?:[A-Za-z]{4}|[A-Za-z]{2}|\d{3})){0,2}")


class MessageNodes(NamedTuple):
    """Where one message is in a file."""

    node: Node
    """Its string, or the mapping of its plural forms."""
    forms: Mapping[str, Node]
    whole: Node | None
    """The member that holds nothing else, or None if other messages stand among its forms."""


def _is_code(name: str) -> bool:
    return bool(_LANGUAGE.fullmatch(name) and find_code(name.replace("_", "-")))


def _is_language(name: str) -> bool:
    """Tell whether a key is surely a language's code. Most words of three letters are one, such as `app`."""
    return len(name) != 3 and _is_code(name)


def _language_root(document: Node, request: DocumentInput) -> Node | None:
    """Return the key at the top that is the file's language, as `en:` is in Rails.

    Only other languages, and blocks with anchors, may stand beside it.
    """
    members = [node for node in document.children if not node.anchor or _is_language(node.name)]
    fits = _is_language if members[1:] else _is_code
    if not all((one.kind == "mapping" or one.is_null) and fits(one.name) for one in members):
        return None
    codes = {one: one.name.replace("_", "-") for one in members}
    in_name, source = set(re.split(r"[./\\]", request.name.replace("_", "-"))), request.source
    # The surest sign comes first. The last allows for a translation that is a copy, and still says `en`.
    candidates = chain(
        (one for one, code in codes.items() if find_code(code) == source),
        (one for one, code in codes.items() if code in in_name),
        (one for one, code in codes.items() if source and base(find_code(code) or "") == base(source)),
        (
            one
            for one, code in codes.items()
            if code == "en" or "-" in code or (len(code) == 2 and not source)
        ),
    )
    return next(candidates, None)


def _record_ids(node: Node) -> dict[Node, str]:
    """Return the `id` of each item, if a document is go-i18n's list of messages."""
    if node.parent or node.kind != "sequence":
        return {}
    ids = {}
    for item in node.children:
        fields = {field.name: field for field in item.children}
        if "id" not in fields or not fields.keys() <= {*METADATA, *CATEGORIES, "translation"}:
            return {}
        ids[item] = fields["id"].value
    return ids


class YamlMessages:
    """The messages of a file by key. `source` has the keys of its source, which settle any doubt."""

    def __init__(self, file: YamlText, request: DocumentInput, source: Collection[str] = ()) -> None:
        self.file, self.name = file, request.name
        self.found: dict[str, MessageNodes] = {}
        self.roots: dict[Node, Node] = {}
        """The language's key in each document that has one."""
        self.ids: dict[Node, str] = {}
        """The name of each item in a list of messages."""
        self.shadowed: dict[str, list[Node]] = {}
        """The members that a later one with the same key hides from a program."""
        self.aliases: dict[str, Node] = {}
        self.telling: set[Node] = set()
        """The members without which their neighbours would be read differently."""
        self.doubtful: set[str] = set()
        """The keys that would be messages, if the source had them."""
        self._source = source
        self._blank: dict[str, Node] = {}
        self._repeats: dict[str, int] = {}
        for number, document in enumerate(file.documents, 1):
            root, prefix = _language_root(document, request), f"{number}/" * (number > 1)
            self._is_rails = root is not None
            self._language = (root and find_code(root.name.replace("_", "-"))) or request.source
            if root:
                self.roots[document] = root
                self._read(
                    [one for one in document.children if one.anchor and not _is_language(one.name)], prefix
                )
                self._read(root.children, prefix)
            elif ids := _record_ids(document):
                self.ids |= ids
                for item, name in ids.items():
                    self._read_record(item, prefix + name)
            else:
                self._mark_telling(
                    document, {one.name for one in document.children if _is_language(one.name)}
                )
                self._read(document.children, prefix)

    def name_of(self, node: Node) -> str | None:
        """Return what a member is called in every language. The language's own key has no such name."""
        return None if node.parent and self.roots.get(node.parent) is node else self.ids.get(node, node.name)

    def key_of(self, node: Node) -> str:
        """Return a member's key as YAML, on one line."""
        raw = self.file.text[node.key_start : node.key_end]
        is_simple = raw.isprintable() and not raw.startswith(("&", "*"))
        return raw if is_simple else inline_scalar(node.name, '"', is_in_flow=False)

    def is_array(self, node: Node) -> bool:
        """Tell whether a node is a sequence whose items are known only by their indexes."""
        return node.kind == "sequence" and not (node.children and node.children[0] in self.ids)

    def _read(self, members: Collection[Node], prefix: str) -> None:
        for node in members:
            # Every key repeats those above it.
            if len(prefix) > _LONGEST_PREFIX:
                place = LineNumbers(self.file.text).place(node.start)
                raise InputError(
                    f"{self.name}, {place}: the keys above this have over {_LONGEST_PREFIX:,} characters. "
                    "Shorten them."
                )
            key = prefix + node.name
            if node.kind == "scalar":
                if self._is_text(node, key):
                    self._add(key, MessageNodes(node, {SINGLE: node}, node))
                elif node.is_null:
                    self._blank[key] = node
            elif node.kind == "alias":
                self.aliases[key] = node
            elif node.kind == "mapping" and (forms := self._forms(node, key)):
                rest = [one for one in node.children if one.name not in forms and not self._is_metadata(one)]
                self._add(key, MessageNodes(node, forms, None if rest else node))
                self._read(rest, f"{key}.")
            else:
                self._read(node.children, f"{key}.")

    def _read_record(self, item: Node, key: str) -> None:
        node = next((field for field in item.children if field.name == "translation"), item)
        forms = {
            one.name: one for one in node.children if one.name in _CATEGORIES and self._is_text(one, key)
        }
        if forms or self._is_text(node, key):
            self._add(key, MessageNodes(node, forms or {SINGLE: node}, item))

    def _is_text(self, node: Node, key: str) -> bool:
        """Tell whether a node is a string, or was meant for one, as the Spanish `No` with no quotes is."""
        if is_string(node, is_rails=self._is_rails):
            return True
        self.doubtful.add(key)
        return key in self._source and node.kind == "scalar" and not node.tag and not node.is_null

    def _is_metadata(self, node: Node) -> bool:
        return not self._is_rails and node.name in METADATA and node.kind == "scalar"

    def _forms(self, mapping: Node, key: str) -> dict[str, Node]:
        """Return a mapping's plural forms, unless they are such keys as `other` in a list of reasons."""
        forms = {
            one.name: one for one in mapping.children if one.name in _CATEGORIES and self._is_text(one, key)
        }
        if forms:
            self.doubtful.update([key, *(f"{key}.{name}" for name in forms)])
        if not forms or any(f"{key}.{name}" in self._source for name in forms):
            return {}
        if key in self._source:
            return forms
        counted = {name for name, one in forms.items() if COUNT_PLACEHOLDER.search(one.value)}
        if all(one.name in _CATEGORIES or self._is_metadata(one) for one in mapping.children):
            is_plural = bool(counted or forms.keys() & {"few", "many", "other"})
        else:
            has_one_form = bool(self._language) and plural_rule(self._language or "").forms == 1
            is_plural = "other" in counted and (len(forms) > 1 or has_one_form)
        if not is_plural:
            self._mark_telling(mapping, _CATEGORIES | METADATA)
        return forms if is_plural else {}

    def _mark_telling(self, mapping: Node, doubtful: Collection[str]) -> None:
        if doubtful:
            self.telling.update([one for one in mapping.children if one.name not in doubtful][:1])

    def _add(self, key: str, message: MessageNodes) -> None:
        if earlier := self.found.get(key):
            if self._path(earlier.node) != self._path(message.node):
                # The key `a.b`, and `b` under `a`, are two messages.
                self.telling.add(earlier.node)
                key = self._numbered(key)
            elif earlier.whole:
                self.shadowed.setdefault(key, []).append(earlier.whole)
        elif key in self._blank and self._path(self._blank[key]) != self._path(message.node):
            key = self._numbered(key)
        self.found[key] = message

    def _numbered(self, key: str) -> str:
        self._repeats[key] = self._repeats.get(key, 1) + 1
        return f"{key}#{self._repeats[key]}"

    def _path(self, node: Node) -> list[str]:
        return [self.ids.get(one, one.name) for one in (node, *node.ancestors())]
