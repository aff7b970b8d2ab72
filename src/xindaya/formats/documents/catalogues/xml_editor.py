"""Change an XML file as a tree, and write it back with the bytes of all that did not change."""

import re
from collections.abc import Container, Mapping
from copy import deepcopy

from lxml import etree

from xindaya.formats.documents.catalogues.xml_spans import XmlFile, with_attributes, with_content
from xindaya.formats.xml import Element, escape, parse_xml

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_TAG = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|(<[^<>]*>)", re.DOTALL)
_DECLARATION = re.compile(r' xmlns(?::([^\s=]+))?="([^"]*)"')


class XmlEditor:
    """A copy of a file's tree, which may be changed in any way.

    `left_alone` has any of the file's elements that will at most be removed. They need not be compared.
    """

    def __init__(self, file: XmlFile, left_alone: Container[Element] = ()) -> None:
        self._left_alone = left_alone
        self.file, self.root = file, deepcopy(file.root)
        self._originals = dict(zip(self.root.iter(), file.root.iter(), strict=True))
        self.copies = {original: copy for copy, original in self._originals.items()}
        """The element to change for each of the file's own."""
        self._declared: dict[str | None, str] = {}

    def declare(self, element: Element, namespaces: Mapping[str | None, str]) -> None:
        """Have the root declare the namespaces of a new element, with their prefixes in `namespaces`."""
        names = [str(name) for one in element.iter("*") for name in (one.tag, *one.keys())]
        used = {name[1:].partition("}")[0] for name in names if name.startswith("{")}
        known = self.root.nsmap
        for prefix, uri in namespaces.items():
            if prefix and uri in used and prefix not in known and uri not in known.values():
                self._declared[prefix] = uri

    def text(self) -> str:
        """Return the changed file."""
        start, _, _, end = self.file.spans(self.file.root)
        return self.file.text[:start] + self._written(self.root) + self.file.text[end:]

    def _written(self, element: Element) -> str:
        file, original = self.file, self._originals.get(element)
        if original is None or element.tag != original.tag:
            return self._new(element)
        is_root = element is self.root
        if not is_root and _serialised(element) == _serialised(original):
            return file.outer(original)
        spans = file.spans(original)
        attributes = _changed_attributes(original, element)
        if is_root:
            attributes |= {f"xmlns:{prefix}": uri for prefix, uri in self._declared.items()}
        tag = with_attributes(file.start_tag(original), attributes)
        return with_content(tag, self._content(element, original), file.text[spans.content_end : spans.end])

    def _content(self, element: Element, original: Element) -> str:
        file = self.file
        if element.text == original.text:
            spans = file.spans(original)
            end = file.spans(original[0]).start if len(original) else spans.content_end
            pieces = [file.text[spans.content_start : end]]
        else:
            pieces = [self._lines(escape(element.text or "") if len(element) else content_xml(element))]
        for run in self._runs(element):
            if (first := self._originals.get(run[0])) is not None and first in self._left_alone:
                pieces.append(file.text[file.spans(first).start : file.spans(self._originals[run[-1]]).end])
            else:
                pieces.append(self._written(run[0]))
            pieces.append(self._tail(run[-1]))
        return "".join(pieces)

    def _runs(self, parent: Element) -> list[list[Element]]:
        """Group the children that were left alone and are still neighbours. Any other is a run of one."""
        runs: list[list[Element]] = []
        last: Element | None = None
        for child in parent:
            original = self._originals.get(child)
            if original not in self._left_alone:
                original = None
            if (
                last is None
                or original is None
                or last.getnext() is not original
                or last.tail != runs[-1][-1].tail
            ):
                runs.append([])
            runs[-1].append(child)
            last = original
        return runs

    def _tail(self, element: Element) -> str:
        file, original = self.file, self._originals.get(element)
        if original is None or element.tail != original.tail:
            return self._lines(escape(element.tail or ""))
        following, parent = original.getnext(), original.getparent()
        assert parent is not None
        end = file.spans(parent).content_end if following is None else file.spans(following).start
        return file.text[file.spans(original).end : end]

    def _new(self, element: Element) -> str:
        """Serialise an element, without declaring again the namespaces that its parent has."""
        parent, xml = element.getparent(), _serialised(element)
        assert parent is not None
        known = {**self._declared, **parent.nsmap}

        def unless_known(found: re.Match[str]) -> str:
            return "" if known.get(found[1]) == found[2] else found[0]

        if isinstance(element.tag, str) and " xmlns" in xml:
            xml = _TAG.sub(lambda tag: _DECLARATION.sub(unless_known, tag[0]) if tag[1] else tag[0], xml)
        return self._lines(xml)

    def _lines(self, text: str) -> str:
        return text.replace("\n", self.file.newline)


def _serialised(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def content_xml(element: Element) -> str:
    """Serialise what an element holds, with no declaration of the namespaces that it has itself."""
    xml = _serialised(element)
    return xml[xml.index(">") + 1 : xml.rindex("<")] if len(element) or element.text else ""


def set_content_xml(element: Element, xml: str, namespaces: Mapping[str | None, str]) -> None:
    """Give an element the content that `content_xml` took from another. `namespaces` has its prefixes."""
    declarations = {f"xmlns:{prefix}" if prefix else "xmlns": uri for prefix, uri in namespaces.items()}
    holder = parse_xml(f"{with_attributes('<x>', declarations)}{xml}</x>".encode(), "A stored translation")
    is_cdata = len(holder) == 0 and xml.startswith("<![CDATA[") and "]]>" not in (holder.text or "")
    element.text = etree.CDATA(holder.text or "") if is_cdata else holder.text
    element[:] = list(holder)


def _changed_attributes(old: Element, new: Element) -> dict[str, str | None]:
    """Return the attributes that differ, by their prefixed names. One that has gone has None."""
    names = [str(name) for name in dict.fromkeys([*old.keys(), *new.keys()])]
    prefixes = {_XML_NAMESPACE: "xml", **{uri: prefix for prefix, uri in new.nsmap.items() if prefix}}
    changed = {}
    for name in (name for name in names if old.get(name) != new.get(name)):
        uri, _, local = name[1:].rpartition("}")
        changed[f"{prefixes[uri]}:{local}" if uri else name] = new.get(name)
    return changed
