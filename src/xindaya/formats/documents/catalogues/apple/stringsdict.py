"""Apple's `.stringsdict` files: property lists of format strings, each with its variables' plural forms."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import takewhile

from lxml import etree

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.apple.filter import AppleCatalogue, refuse_compiled
from xindaya.formats.documents.catalogues.apple.plist_forms import (
    Item,
    UnpairedError,
    as_plist,
    item_xml,
    items,
    parts_of,
    string_of,
)
from xindaya.formats.documents.catalogues.apple.variables import SPECIFIER, syntax_of, variables_of
from xindaya.formats.documents.catalogues.entries import Entries, Entry, Forms
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.catalogues.xml_spans import XmlFile
from xindaya.formats.xml import Element, escape, line_of
from xindaya.text.edits import Edit
from xindaya.text.plural_rules import CATEGORIES


class StringsdictEntries(Entries):
    """The entries of a `.stringsdict`. Each has its format string and the forms of all of its variables."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        refuse_compiled(request, b"bplist")
        self._file = XmlFile(request)
        root = self._file.root.find("dict") if self._file.root.tag == "plist" else None
        if root is None:
            raise InputError(
                f"{request.name} is no .stringsdict, which is a <plist> with a <dict>. Check its suffix."
            )
        self._root = root
        self._items: dict[str, list[Item]] = {}
        """The items of each key. Of several, the last counts."""
        try:
            for key, item in items(root):
                texts = {form: string_of(one.value) for form, one in parts_of(item).forms.items()}
                self.entries[key] = Entry(texts, line_of(item.key), syntax=syntax_of(texts))
                self._items.setdefault(key, []).append(item)
        except UnpairedError as error:
            place = f"{request.name}, {self._file.place(error.args[0])}"
            raise InputError(
                f"{place}: each <key> must be followed by one value. Repair it there."
            ) from error

    def place(self, key: str) -> str:
        return f"line {self.entries[key].position}"

    def note(self, key: str) -> str:
        item = self._items[key][-1]
        between = takewhile(lambda one: one is not item.value, item.key.itersiblings())
        comments = [*_comments_above(item.key), *between, *item.value.iter(etree.Comment)]
        return " ".join(word for comment in comments for word in (comment.text or "").split())

    def extracted(self, keys: Collection[str]) -> bytes:
        wanted = set(keys)
        return self.updated(self, {key: None for key in self.entries if key not in wanted})

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, StringsdictEntries)
        edits: list[Edit] = []
        for key, entry in changes.items():
            if entry is None:
                edits += (self._removal(item, _comments_above(item.key)) for item in self._items.get(key, ()))
            elif key in self.entries and entry.texts != self.entries[key].texts:
                edits += self._edits(key, entry.texts, source)
        for anchor, keys in insertions(self.entries, source.entries, changes).items():
            new = [self._new(key, entry.texts, source) for key in keys if (entry := changes[key])]
            edits.append(self._insertion(anchor, new, source))
        return self._file.edited(edits)

    def _removal(self, item: Item, comments: list[Element]) -> Edit:
        start = self._file.remove([*comments, item.key][0]).span.start
        return Edit(Span(start, self._file.spans(item.value).end), "")

    def _insertion(self, anchor: str | None, new: list[str], source: "StringsdictEntries") -> Edit:
        file, line = self._file, (self._layout or source._layout or ("\n", ""))[0]
        xml = self._with_line_ends("".join(line + one for one in new))
        if anchor is not None:
            at = file.spans(self._items[anchor][-1].value).end
        elif self._items:
            first = next(iter(self._items.values()))[0]
            at = self._removal(first, _comments_above(first.key)).span.start
        else:
            held = file.inner(self._root)
            ending = held[len(held.rstrip()) :] or file.line_start(self._root)
            return file.set_content(self._root, held.rstrip() + xml + ending)
        return Edit(Span(at, at), xml)

    @cached_property
    def _layout(self) -> tuple[str, str] | None:
        """What stands before a key of the top level, with LF for a line end, and one level's indent."""
        for first, *_ in self._items.values():
            outer = self._file.line_start(first.key)
            inner = self._file.line_start(first.value[0]) if len(first.value) else outer
            return "\n" * bool(outer) + outer.lstrip("\r\n"), inner.removeprefix(outer)
        return None

    def _with_line_ends(self, xml: str) -> str:
        return xml.replace("\r\n", "\n").replace("\n", self._file.newline)

    def _new(
        self, key: str, texts: Forms, source: "StringsdictEntries", *, with_comments: bool = True
    ) -> str:
        line, indent = self._layout or source._layout or ("\n", "\t")
        comments = (
            _comments_above(source._items[key][-1].key) if with_comments and key in source._items else []
        )
        xml = item_xml(key, as_plist(texts, self._types(key, texts, source)), line, indent)
        return line.join([*map(source._file.outer, comments), xml])

    def _edits(self, key: str, texts: Forms, source: "StringsdictEntries") -> Iterator[Edit]:
        """Change an entry's strings where they stand, or write it anew if it needs other variables."""
        file, item, old = self._file, self._items[key][-1], self.entries[key].texts
        variables, before = variables_of(texts), variables_of(old)
        plurals = {f"{path}/{name}" for path in variables.keys() & before.keys() for name in CATEGORIES}
        if not texts.keys() ^ old.keys() <= plurals:
            span = Span(file.spans(item.key).start, file.spans(item.value).end)
            yield Edit(span, self._with_line_ends(self._new(key, texts, source, with_comments=False)))
            return
        parts = parts_of(item)
        for path, type in self._types(key, texts, source).items():
            if path in parts.types and string_of(parts.types[path]) != type:
                yield file.set_content(parts.types[path], escape(type))
        for form, own in parts.forms.items():
            if form not in texts:
                yield self._removal(own, [])
            elif texts[form] != old[form]:
                yield file.set_content(own.value, self._with_line_ends(escape(texts[form])))
        for form in (form for form in texts if form not in old):
            path, _, category = form.rpartition("/")
            later = [f"{path}/{name}" for name in CATEGORIES[CATEGORIES.index(category) :]]
            following = parts.forms[next(one for one in (*later, *before[path]) if one in old)]
            xml = item_xml(category, texts[form], file.line_start(following.value), "")
            yield file.insert_before(following.key, [self._with_line_ends(xml)])

    def _own_types(self, key: str) -> dict[str, str]:
        types = parts_of(self._items[key][-1]).types if key in self._items else {}
        return {path: string_of(element) for path, element in types.items()}

    def _types(self, key: str, texts: Forms, source: "StringsdictEntries") -> dict[str, str]:
        """Return the type of each variable's argument, which forms do not hold.

        It is that of the source's variable of the same name, or else of this file's. A variable that neither
        has takes the type of its own placeholder, or else that of the source's variable in its place.
        """
        in_source = source._own_types(key)
        known, in_order, types = self._own_types(key) | in_source, iter(in_source.values()), {}
        for path, forms in variables_of(texts).items():
            shown = (found["type"] for text in forms.values() for found in SPECIFIER.finditer(text))
            in_place = next(in_order, "d")
            types[path] = known.get(path) or next((one for one in shown if one not in (None, "@")), in_place)
        return types


class Stringsdict(AppleCatalogue[StringsdictEntries]):
    """The filter for a `.stringsdict`. Each variable gets the target's plural forms."""

    def read(self, request: DocumentInput) -> StringsdictEntries:
        return StringsdictEntries(request)


def _comments_above(key: Element) -> list[Element]:
    """List the comments before a key, up to a blank line or one that ends the line of another element."""
    comments: list[Element] = []
    for one in key.itersiblings(preceding=True):
        before = one.getprevious()
        ends_line = before is not None and "\n" not in (before.tail or "")
        if isinstance(one.tag, str) or (one.tail or "").count("\n") > 1 or ends_line:
            break
        comments.append(one)
    return comments[::-1]
