"""A text that holds HTML or XML, as an Item. Markup keeps its bytes, and need not be well formed."""

import html
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from xindaya.core.types import Translation
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment
from xindaya.formats.documents.registry import open_document
from xindaya.formats.documents.web.html_tokens import Kind, tokenize
from xindaya.server.orders import Item

_IGNORED = ' translate="no" data-xindaya-ignored=""'
_XML = re.compile(
    r"""<!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z) | <[?!][^<>]*+>
    | <(?P<end>/?)(?P<name>[^\W\d][\w.:-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+>
    | (?P<entity>&\#?\w{1,32};)""",
    re.DOTALL | re.VERBOSE,
)
_OWN_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos);")


def html_item(text: str, target: str, ignored: Collection[str] = (), source: str | None = None) -> Item:
    """`source` is the language that the client gave. Text that is marked as another stays as it is."""
    names = {name.lower() for name in ignored}
    if names:
        text = "".join(
            f"{one.source[: 1 + len(one.name)]}{_IGNORED}{one.source[1 + len(one.name) :]}"
            if one.kind is Kind.START and one.name in names
            else one.source
            for one in tokenize(text)
        )
    document = open_document(io.BytesIO(text.encode()), "html", "utf-8", target, source=source)

    def write(translations: Sequence[Translation], source: str | None) -> Translation:
        return Translation(document.write(translations, source).decode().replace(_IGNORED, ""))

    return Item([fragment.segment for fragment in document.fragments], write)


class XmlRules(NamedTuple):
    """Names of elements, with DeepL's meanings."""

    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    detects_outline: bool = True
    """Elements with no text between them are then apart, as paragraphs are."""


def xml_item(text: str, rules: XmlRules) -> Item:
    parts = list(_parts(paired(_tokens(text, rules)), rules))
    fragments = [part for part in parts if isinstance(part, TextFragment) and part.has_words]

    def write(translations: Sequence[Translation], source: str | None) -> Translation:
        done = {id(one): one.translated(new) for one, new in zip(fragments, translations, strict=True)}
        pieces = (
            piece
            for part in parts
            for piece in (
                flattened(done.get(id(part), part.nodes)) if isinstance(part, TextFragment) else [part]
            )
        )
        return Translation(
            "".join(html.escape(one, quote=False) if isinstance(one, str) else str(one.raw) for one in pieces)
        )

    return Item([fragment.segment for fragment in fragments], write)


def _tokens(text: str, rules: XmlRules) -> Iterator[Token]:
    at, numbers = 0, count(1)
    while found := _XML.search(text, at):
        yield text[at : found.start()]
        at, name = found.end(), found["name"]
        is_start = bool(name) and not found["end"] and not found[0].endswith("/>")
        is_empty = is_start and text.startswith(f"</{name}>", at)
        if is_empty or (is_start and name in rules.ignored):
            at, is_start = _end_of_element(text, name, at), False
        raw = text[found.start() : at]
        if found["entity"] and (_OWN_ENTITY.fullmatch(raw) or (raw[1] == "#" and _is_printable(raw))):
            yield html.unescape(raw)
        elif is_start or found["end"]:
            yield StandaloneCode(
                Code(raw, opens=name) if is_start else Code(raw, closes=name), keeps_order=True
            )
        elif name == "br" or name in rules.splitting:
            yield StandaloneCode(Code(raw), "\n")
        else:
            # An empty or ignored element mostly stands for a word. A comment stands for nothing.
            yield StandaloneCode(Code(raw), f"{{{next(numbers)}}}" if name or raw.startswith("<![") else "")
    yield text[at:]


def _is_printable(reference: str) -> bool:
    return len(character := html.unescape(reference)) == 1 and character.isprintable()


def _end_of_element(text: str, name: str, at: int) -> int:
    depth = 1
    for found in _XML.finditer(text, at):
        if found["name"] == name and not found[0].endswith("/>"):
            depth += -1 if found["end"] else 1
            if not depth:
                return found.end()
    return len(text)


def _parts(nodes: Sequence[Node[Code]], rules: XmlRules) -> Iterator[Code | TextFragment[Code]]:
    is_outline = rules.detects_outline and not any(isinstance(node, str) and node.strip() for node in nodes)
    run: list[Node[Code]] = []
    for node in nodes:
        if isinstance(node, PairedCode) and (
            _splits(node, rules) or (is_outline and node.markup.opens not in rules.non_splitting)
        ):
            assert node.markup.end
            yield from (
                TextFragment(run, "text"),
                node.markup,
                *_parts(node.children, rules),
                node.markup.end,
            )
            run = []
        else:
            run.append(node)
    yield TextFragment(run, "text")


def _splits(node: Node[Code], rules: XmlRules) -> bool:
    if not rules.splitting or not isinstance(node, PairedCode):
        return False
    return node.markup.opens in rules.splitting or any(_splits(child, rules) for child in node.children)
