"""The filter for pages and fragments of HTML or XHTML. Whatever is not translated keeps its bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xindaya.core.errors import InputError
from xindaya.core.types import Span, Translation
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.merging.outline import Outline, PageLayout
from xindaya.formats.documents.web.code_names import code_name, outlined
from xindaya.formats.documents.web.html_languages import LangLabels
from xindaya.formats.documents.web.html_skeleton import Markup, SkeletonBuilder, SkeletonPart
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.html_tree import Element, Tree
from xindaya.formats.documents.web.html_writer import SkeletonWriter, changes, direction
from xindaya.formats.documents.web.layout import CHARSET, html_blocks
from xindaya.formats.documents.web.vertical import becomes_horizontal, horizontal_page
from xindaya.formats.encoding import declared_in_markup
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.syntax import TEMPLATE

MAX_TAGS = 2_000_000
"""The limit for a page or a whole book. Memory grows with tags more than with bytes."""

_HEAD_BYTES = 4096
_CHARSET = re.compile(r"""((?:charset|encoding)\s*=\s*["']?\s*)([\w.:-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_XHTML = re.compile(r"""xmlns\s*=\s*["']http://www\.w3\.org/1999/xhtml""")


class Html(Document):
    """A file of HTML that stands alone."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        refuse_too_many_tags(request.name, [request.data])
        labels = LangLabels()
        self._page = Page(request, labels)
        self.notices += labels.settle(*request.languages)
        self.fragments = self._page.read()

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        return self._page.render(translations, source)

    def code_name(self, code: InlineCode) -> str:
        return code_name(code)

    def layout(self) -> PageLayout:
        outline = Outline(self.fragments)
        return PageLayout(
            outline, html_blocks(outline, self._page.outlined(outline)), self.request.data, self._page.encoded
        )


def refuse_too_many_tags(name: str, files: Iterable[bytes]) -> None:
    """Raise InputError for files with over `MAX_TAGS` tags, counted quickly by their `<` and `{`."""
    if sum(data.count(b"<") + data.count(b"{") for data in files) > MAX_TAGS:
        raise InputError(f"{name} has over {MAX_TAGS:,} tags. Split it into smaller files.")


class Page:
    """One file of HTML, alone or as the `member` of a book.

    It is parsed as it is made. Call `read` only after the language labels of its whole document are settled.
    """

    def __init__(self, request: DocumentInput, labels: LangLabels, member: str = "") -> None:
        self._request, self._member = request, member
        text = request.text(declared_in_markup(request.data))
        self._is_whole = bool(_XML_DECLARATION.match(text))
        # XML is UTF-8 unless it says otherwise.
        self._needs_charset = not (member or request.name.lower().endswith(".xhtml") or self._is_whole)
        self._is_xml = not self._needs_charset or bool(_XHTML.search(text, 0, _HEAD_BYTES))
        tokens = self._noted(tokenize(text, is_xml=self._is_xml))
        self._root = Tree(request, labels).add(tokens).root()
        self._is_foreign = False
        self._parts: list[SkeletonPart] = []
        self.fragments: list[TextFragment[Markup]] = []

    def _noted(self, tokens: Iterator[Token]) -> Iterator[Token]:
        """Pass the tokens on, and note whether they make a whole page and not just a fragment of one."""
        for token in tokens:
            self._is_whole |= token.name in ("!doctype", "html", "head", "meta", "body")
            yield token

    def read(self) -> list[TextFragment[Markup]]:
        """Extract the page's fragments, and return them in reading order."""
        builder = SkeletonBuilder(self._member)
        tops = (one for one in self._root.children if isinstance(one, Element) and one.start.name == "html")
        self._is_foreign = any(top.context.label.is_foreign for top in tops)
        self._parts, self.fragments = builder.parts(self._root), builder.fragments
        return self.fragments

    def outlined(self, outline: Outline) -> str:
        """Return the page's text with a gap for each fragment."""
        return outlined(self._parts, outline)

    def encoded(self, text: str) -> bytes:
        """Encode a new version of the page as UTF-8, and declare that."""
        edits = self._declarations(text, None) if self._is_whole else ()
        return self._request.encoded(Rewrite(text, edits).text)

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        """Return the page with its fragments translated, and its language and encoding declared."""
        request = self._request
        assert request.target
        tag = request.tag or request.target
        writer = SkeletonWriter(changes(self.fragments, translations), source, tag, request.bilingual)
        text = writer.text(self._parts)
        if self._is_whole:
            text = Rewrite(text, self._declarations(text, tag)).text
        if becomes_horizontal(source, request.target) and not self._is_foreign:
            text = horizontal_page(text)
        return request.encoded(text)

    def _declarations(self, text: str, target: str | None) -> Iterator[Edit]:
        """Yield the edits that declare the encoding, and the language and direction of any `target`."""
        at, head, needs_charset = 0, 0, self._needs_charset and not text.isascii()
        for token in tokenize(text, is_xml=self._is_xml):
            name = token.name if token.kind is not Kind.END else ""
            if charset := _charset(token):
                needs_charset = False
                if charset[2].lower() != "utf-8":
                    yield Edit(Span(at + charset.start(2), at + charset.end(2)), "UTF-8")
            values = self._attributes(token, target) if name and target and not self._is_foreign else {}
            for attribute, value in values.items():
                if not re.search(TEMPLATE, token.get(attribute) or ""):
                    yield _setting(token, at, attribute, value)
            at += len(token.source)
            if name in ("!doctype", "html", "head"):
                head = at
            elif name == "body":
                break
        if needs_charset and head:
            yield Edit(Span(head, head), CHARSET)

    def _attributes(self, tag: Token, target: str) -> dict[str, str]:
        values: dict[str, str] = {}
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
    """Return the edit that sets an attribute of the tag that starts `at` an offset."""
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
