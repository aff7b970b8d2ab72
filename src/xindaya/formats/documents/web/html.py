"""A page or a fragment of HTML or XHTML. Whatever is not translated keeps its bytes."""

import re
from collections.abc import Iterator, Sequence

from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.web.html_parts import Reader
from xindaya.formats.documents.web.html_tokens import TEMPLATE, Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Tree
from xindaya.formats.documents.web.html_writing import Writer, changes, direction
from xindaya.formats.encoding import declared_in_markup
from xindaya.text.edits import Edit, Rewrite

_HEAD_BYTES = 4096
_CHARSET = re.compile(r"""((?:charset|encoding)\s*=\s*["']?\s*)([\w.:-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_XHTML = re.compile(r"""xmlns\s*=\s*["']http://www\.w3\.org/1999/xhtml""")


class Html(Document):
    def __init__(self, request: Request, member: str | None = None) -> None:
        """`member` is its name within a book."""
        super().__init__(request)
        text = request.text(declared_in_markup(request.data))
        # XML is UTF-8 unless it says otherwise.
        self._needs_charset = not (
            member or request.name.lower().endswith(".xhtml") or _XML_DECLARATION.match(text)
        )
        self._is_xml = not self._needs_charset or bool(_XHTML.search(text, 0, _HEAD_BYTES))
        tokens = list(tokenize(text, is_xml=self._is_xml))
        reader = Reader(lambda line: f"{member}, line {line}" if member else f"line {line}")
        self._is_page = any(token.name in ("!doctype", "html", "head", "meta", "body") for token in tokens)
        self._is_page |= bool(_XML_DECLARATION.match(text))
        self._parts = reader.parts(Tree(request.name).add(tokens).root())
        self.passages = reader.passages

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        assert self.request.target
        writer = Writer(
            changes(self.passages, translations), source, self.request.target, self.request.bilingual
        )
        text = writer.text(self._parts)
        if self._is_page:
            text = Rewrite(text, self._declarations(text, self.request.target)).text
        return self.request.encoded(text)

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
        values = {}
        if tag.name == "html":
            present = [name for name in ("lang", "xml:lang") if tag.get(name) is not None]
            values = dict.fromkeys(present or ["lang", "xml:lang"][: 1 + self._is_xml], target)
        elif (tag.get("http-equiv") or "").lower() == "content-language":
            values["content"] = target
        if tag.name in ("html", "body") and not self.request.bilingual:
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
