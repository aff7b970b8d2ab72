"""Let elements move from one package into another, with the parts and the addresses that they refer to.

Before anything moves, each id is replaced with a token that says where it came from. Afterwards the tokens
that have ended up in the target are resolved, so only what is used is copied.
"""

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import count
from urllib.parse import quote

from lxml import etree

from xindaya.formats.documents.office.ooxml.elements import new
from xindaya.formats.documents.office.ooxml.fingerprints import is_reference
from xindaya.formats.documents.office.ooxml.package import OfficeDocument, listing_name
from xindaya.formats.xml import Element, children

_CONTENT_TYPES = "[Content_Types].xml"
_NO_RELATIONSHIPS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_TOKEN = "\ue000"


class Importer:
    """The mover of a fresh rendering's elements into a target. `parts` has the target's twin of each part."""

    def __init__(self, target: OfficeDocument, fresh: OfficeDocument, parts: Mapping[str, str]) -> None:
        self.target, self.fresh, self.parts = target, fresh, dict(parts)
        self._reachable = _reachable(target)
        self._origins: list[tuple[OfficeDocument, str, str]] = []
        self._used: dict[str, set[str]] = defaultdict(set)
        """The ids that each of the target's parts had in its elements."""
        self._used_in_fresh: dict[str, set[str]] = defaultdict(set)
        self._copies: dict[str, str] = {}
        """The fresh part of which each new part is a copy."""
        self._pictures = {
            target.archive.checksum(name): name for name in self._reachable if "/media/" in name
        }
        self.waiting = deque((part.name, part.root) for part in target.open_parts())
        """The elements that may hold tokens, each with its part."""
        for document in (target, fresh):
            for part in document.open_parts():
                for element, attribute, key in _references(part.root):
                    element.set(attribute, f"{_TOKEN}{len(self._origins)}")
                    self._origins.append((document, part.name, key))
                    (self._used if document is target else self._used_in_fresh)[part.name].add(key)

    def finish(self) -> None:
        """Resolve the tokens, and remove the parts that nothing refers to any longer."""
        while self.waiting:
            self.resolve(*self.waiting.popleft())
        for part, keys in self._used.items():
            listing = self.target.listing(part)
            for key in keys - {key for *_, key in _references(self.target.part(part).root)}:
                if key in listing and (parent := listing[key].getparent()) is not None:
                    parent.remove(listing[key])
            self.target.forget_listings(part)
        for name in (self._reachable | self._copies.keys()) - _reachable(self.target):
            self.target.remove_part(name)
            for override in self._content_types(self.target, "Override", "PartName", f"/{name}"):
                self.target.part(_CONTENT_TYPES).root.remove(override)

    def resolve(self, part: str, root: Element) -> None:
        """Give real ids to an element of one of the target's parts, and to all within it."""
        for element, attribute, token in _references(root):
            if token.startswith(_TOKEN):
                document, origin, key = self._origins[int(token[1:])]
                is_at_home = origin == (part if document is self.target else self._copies.get(part))
                element.set(attribute, key if is_at_home else self.relate(part, document, origin, key))

    def origin_of(self, element: Element) -> str | None:
        """Return the part that an element referred to before it moved."""
        for *_, token in _references(element):
            document, origin, key = self._origins[int(token[1:])]
            return found.target if (found := document.relationships(origin).get(key)) else None
        return None

    def declare_namespaces(self, part: str, origin: str) -> None:
        """Declare a fresh part's prefixes in one of the target's, since attributes name them as text."""
        root, guest = self.target.part(part).root, self.fresh.part(origin).root
        if missing := {key: uri for key, uri in guest.nsmap.items() if key and key not in root.nsmap}:
            prefixes = {key for one in root.iter("*") for key in one.nsmap if key} | missing.keys()
            etree.cleanup_namespaces(root, top_nsmap=missing, keep_ns_prefixes=sorted(prefixes))

    def relate(self, part: str, document: OfficeDocument, origin: str, key: str) -> str:
        """Give one of the target's parts a relationship that another part has, and return its id."""
        if (listed := document.listing(origin).get(key)) is None:
            return ""
        copy, own = self._retargeted(listed, part, document, origin), self.target.listing(part)
        for found, one in own.items():
            if all(one.get(name) == copy.get(name) for name in ("Type", "Target")):
                return found
        copy.set("Id", found := next(name for at in count(len(own) + 1) if (name := f"rId{at}") not in own))
        self._add(part, copy)
        return found

    def relate_all(self, part: str, origin: str, kind: str) -> None:
        """Replace a part's relationships of one kind with those of a fresh part."""
        listing = self.target.listing(part)
        for key in (key for key, one in self.target.relationships(part).items() if key and one.kind == kind):
            self.target.part(self.target.member(listing_name(part))).root.remove(listing[key])
        self.target.forget_listings(part)
        for key in (key for key, one in self.fresh.relationships(origin).items() if key and one.kind == kind):
            self.relate(part, self.fresh, origin, key)

    def _retargeted(self, listed: Element, part: str, document: OfficeDocument, origin: str) -> Element:
        copy = deepcopy(listed)
        if internal := document.relationships(origin).get(listed.get("Id")):
            name = internal.target if document is self.target else self._imported(internal.target)
            copy.set("Target", quote(posixpath.relpath(f"/{name}", f"/{posixpath.dirname(part)}"), safe="/%"))
        return copy

    def _add(self, part: str, listed: Element) -> None:
        if not self.target.has_part(name := listing_name(part)):
            self.target.add_part(name, etree.fromstring(_NO_RELATIONSHIPS))
        self.target.part(self.target.member(name)).root.append(listed)
        self.target.forget_listings(part)

    def _imported(self, origin: str) -> str:
        """Return the name in the target of a fresh part, which is copied if the target has no twin of it."""
        if origin in self.parts or origin not in self.fresh.archive.names:
            return self.parts.get(origin, origin)
        same = self._pictures.get(self.fresh.archive.checksum(origin))
        if same and self.target.archive.unpacked(same) == self.fresh.archive.unpacked(origin):
            return self.parts.setdefault(origin, same)
        stem, suffix = posixpath.splitext(origin)
        numbered = (f"{re.sub(r'[0-9]+$', '', stem)}{number}{suffix}" for number in count(1))
        name = next(one for one in numbered if not self.target.has_part(one))
        self.parts[origin] = name = name if self.target.has_part(origin) else origin
        self._copies[name] = origin
        if self.fresh.is_open(origin):
            self.target.add_part(name, root := self.fresh.part(origin).root)
            self._used[name] = self._used_in_fresh[origin]
            self.waiting.append((name, root))
        else:
            self.target.add_part(name, self.fresh.archive.unpacked(origin))
        self._declare_type(origin, name)
        for listed in self.fresh.listing(origin).values():
            self._add(name, self._retargeted(listed, name, self.fresh, origin))
        return name

    def _declare_type(self, origin: str, name: str) -> None:
        declared = self._content_types(self.fresh, "Override", "PartName", f"/{origin}")
        declared += self._content_types(self.fresh, "Default", "Extension", origin.rpartition(".")[2])
        if declared and self.target.has_part(_CONTENT_TYPES):
            types = self.target.part(_CONTENT_TYPES).root
            types.append(override := new(types, "Override"))
            override.attrib.update(
                {"PartName": f"/{name}", "ContentType": declared[0].get("ContentType", "")}
            )

    @staticmethod
    def _content_types(document: OfficeDocument, tag: str, attribute: str, value: str) -> list[Element]:
        types = document.part(_CONTENT_TYPES).root if document.has_part(_CONTENT_TYPES) else None
        return [one for one in children(types, tag) if one.get(attribute, "").lower() == value.lower()]


def _references(root: Element) -> Iterator[tuple[Element, str, str]]:
    for element in root.iter("*"):
        yield from (
            (element, str(name), str(key)) for name, key in element.items() if is_reference(name) and key
        )


def _reachable(document: OfficeDocument) -> set[str]:
    found, waiting = set[str](), [""]
    while waiting:
        names = {one.target for one in document.relationships(waiting.pop()).values()}
        waiting += (names := {one for one in names - found if document.has_part(one)})
        found |= names
    return found
