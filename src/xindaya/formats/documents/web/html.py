"""A page or a fragment of HTML or XHTML. Whatever is not translated keeps its bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xindaya.core.errors import InputError
from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.web.html_languages import Labels
from xindaya.formats.documents.web.html_parts import Markup, Part, Reader
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Element, Tree
from xindaya.formats.documents.web.html_writing import Writer, changes, direction
from xindaya.formats.documents.web.vertical import becomes_horizontal, horizontal_page
from xindaya.formats.encoding import declared_in_markup
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.syntax import TEMPLATE

MAX_TAGS = 2_000_000
"""Of a page or a whole book. Memory grows with tags more than with bytes."""

_HEAD_BYTES = 4096
_CHARSET = re.compile(r"""((?:charset|encoding)\s*=\s*["']?\s*)([\w.:-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_XHTML = re.compile(r"""xmlns\s*=\s*["']http://www\.w3\.org/1999/xhtml""")


class Html(Document):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        refuse_too_many_tags(request.name, [request.data])
        labels = Labels()
        self._page = Page(request, labels)
        self.notices += labels.settle(request.source, request.target)
        self.fragments = self._page.read()

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        return self._page.write(translations, source)


def refuse_too_many_tags(name: str, files: Iterable[bytes]) -> None:
    """Count the tags of HTML and of templates by their first signs, which is quick."""
    if sum(data.count(b"<") + data.count(b"{") for data in files) > MAX_TAGS:
        raise InputError(f"{name} has over {MAX_TAGS:,} tags. Split it into smaller files.")


class Page:
    """One file of HTML. It is parsed as it is made, and read once the labels of its document are settled."""

    def __init__(self, request: Request, labels: Labels, member: str | None = None) -> None:
        """`member` is its name within a book."""
        self._request, self._member = request, member
        text = request.text(declared_in_markup(request.data))
        self._is_whole = bool(_XML_DECLARATION.match(text))
        # XML is UTF-8 unless it says otherwise.
        self._needs_charset = not (member or request.name.lower().endswith(".xhtml") or self._is_whole)
        self._is_xml = not self._needs_charset or bool(_XHTML.search(text, 0, _HEAD_BYTES))
        self._root = Tree(request.name, labels).add(self._noted(tokenize(text, is_xml=self._is_xml))).root()
        self._is_foreign = False
        self._parts: list[Part] = []
        self.fragments: list[TextFragment[Markup]] = []

    def _noted(self, tokens: Iterator[Token]) -> Iterator[Token]:
        for token in tokens:
            self._is_whole |= token.name in ("!doctype", "html", "head", "meta", "body")
            yield token

    def read(self) -> list[TextFragment[Markup]]:
        member = self._member
        reader = Reader(lambda line: f"{member}, line {line}" if member else f"line {line}")
        tops = (one for one in self._root.children if isinstance(one, Element) and one.start.name == "html")
        self._is_foreign = any(top.context.label.is_foreign for top in tops)
        self._parts, self.fragments = reader.parts(self._root), reader.fragments
        return self.fragments

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        request = self._request
        assert request.target
        tag = request.tag or request.target
        text = Writer(changes(self.fragments, translations), source, tag, request.bilingual).text(self._parts)
        if self._is_whole:
            text = Rewrite(text, self._declarations(text, tag)).text
        if becomes_horizontal(source, request.target) and not self._is_foreign:
            text = horizontal_page(text)
        return request.encoded(text)

    def _declarations(self, text: str, target: str) -> Iterator[Edit]:
        """The page's language, direction and encoding, as they are now."""
        at, head, needs_charset = 0, 0, self._needs_charset and not text.isascii()
        for token in tokenize(text, is_xml=self._is_xml):
            name = token.name if token.kind is not Kind.END else ""
            if charset := _charset(token):
                needs_charset = False
                if charset[2].lower() != "utf-8":
                    yield Edit(Span(at + charset.start(2), at + charset.end(2)), "UTF-8")
            for attribute, value in self._attributes(token, target).items() if name else ():
                if not re.search(TEMPLATE, token.get(attribute) or ""):
                    yield _setting(token, at, attribute, value)
            at += len(token.source)
            if name in ("!doctype", "html", "head"):
                head = at
            elif name == "body":
                break
        if needs_charset and head:
            yield Edit(Span(head, head), '<meta charset="UTF-8"/>')

    def _attributes(self, tag: Token, target: str) -> dict[str, str]:
        values: dict[str, str] = {}
        if self._is_foreign:
            return values
        if tag.name == "html":
            present = [name for name in ("lang", "xml:lang") if tag.get(name) is not None]
            values = dict.fromkeys(present or ["lang", "xml:lang"][: 1 + self._is_xml], target)
        elif (tag.get("http-equiv") or "").lower() == "content-language":
            values["content"] = target
        if tag.name in ("html", "body") and not self._request.bilingual:
            has_direction = (tag.get("dir") or "").lower() in ("ltr", "rtl")
            if has_direction or (tag.name == "html" and direction(target) == "rtl"):
                values["dir"] = direction(target)
        return values


def _setting(tag: Token, at: int, name: str, value: str) -> Edit:
    for one in tag.attributes:
        if one.name == name and (one.value or one.quote):
            end = at + one.end - len(one.quote)
            return Edit(Span(end - len(one.value), end), value)
    end = at + 1 + len(tag.name)
    return Edit(Span(end, end), f' {name}="{value}"')


def _charset(token: Token) -> re.Match[str] | None:
    declares = token.get("charset") or (token.get("http-equiv") or "").lower() == "content-type"
    if (token.name == "meta" and declares) or (not token.name and _XML_DECLARATION.match(token.source)):
        return _CHARSET.search(token.source)
    return None
