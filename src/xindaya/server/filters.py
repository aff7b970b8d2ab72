"""Filters for the texts of a request: plain, hard-wrapped, HTML, and XML as DeepL reads it.

Markup keeps its bytes, and need not be well formed.
"""

import html
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from xindaya.core.types import Segment, Translation
from xindaya.core.units import TextUnit, TranslatedUnit, Window
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.codes import Code, Token, flattened, paired
from xindaya.formats.documents.filter import Filter
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment
from xindaya.formats.documents.web.html import Html
from xindaya.text.wrapping import unwrap

_XML = re.compile(
    r"""<!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z) | <[?!][^<>]*+>
    | <(?P<end>/?)(?P<name>[^\W\d][\w.:-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+>
    | (?P<entity>&\#?\w{1,32};)""",
    re.DOTALL | re.VERBOSE,
)
_OWN_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos);")


class TextFilter(Filter):
    """A plain text as one unit, whose line breaks the pipeline keeps."""

    size = 1

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def extract(self) -> Iterator[Window]:
        yield Window([TextUnit(Segment(self.text))], 1)

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        return (result.translation.text.encode() for result in chain.from_iterable(results))


class WrappedTextFilter(TextFilter):
    """A plain text whose hard-wrapped paragraphs are each joined into one line."""

    def __init__(self, text: str) -> None:
        self._joining = unwrap(text)
        super().__init__(self._joining.text)

    def with_original_spans(self, translation: Translation) -> Translation:
        """Return a translation with its source spans moved back to the text as it came."""
        moved = translation.moved(translation.text, self._joining.backward, lambda span: span)
        return replace(moved, alternatives=tuple(map(self.with_original_spans, translation.alternatives)))


def html_filter(text: str, source: str | None, target: str, ignored: Collection[str] = ()) -> Filter:
    """Return the filter for a page or a fragment of HTML.

    The `ignored` elements stay as they are, and so does text marked as a language other than `source`.
    """
    names = frozenset(map(str.lower, ignored))
    return Html(DocumentInput("The input", text.encode(), "utf-8", target, source=source, ignored_tags=names))


class XmlRules(NamedTuple):
    """The names of the elements in DeepL's `ignore_tags`, `splitting_tags` and `non_splitting_tags`."""

    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    detects_outline: bool = True
    """Whether elements with no text between them are separate units, as paragraphs are."""


class XmlFilter(Filter):
    """A fragment of any XML. The caller's rules say which elements end a unit. Others are inline tags."""

    def __init__(self, text: str, rules: XmlRules) -> None:
        super().__init__()
        self._parts = list(_parts(paired(_tokens(text, rules)), rules))
        self._fragments = [part for part in self._parts if isinstance(part, TextFragment) and part.has_words]

    @property
    def size(self) -> int:
        return len(self._fragments)

    def extract(self) -> Iterator[Window]:
        yield Window([TextUnit(fragment.segment) for fragment in self._fragments], self.size)

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        translations = (result.translation for result in chain.from_iterable(results))
        done = {id(one): one.translated(new) for one, new in zip(self._fragments, translations, strict=True)}
        pieces = chain.from_iterable(
            flattened(done.get(id(part), part.nodes)) if isinstance(part, TextFragment) else [part]
            for part in self._parts
        )
        texts = (html.escape(one, quote=False) if isinstance(one, str) else str(one.raw) for one in pieces)
        yield "".join(texts).encode()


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
            code = Code(raw, opens=name) if is_start else Code(raw, closes=name)
            yield StandaloneCode(code, keeps_order=True)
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
    """Yield the runs of text and inline tags, and between them the tags that end a unit."""
    is_outline = rules.detects_outline and not any(isinstance(node, str) and node.strip() for node in nodes)
    run: list[Node[Code]] = []
    for node in nodes:
        if isinstance(node, PairedCode) and (
            _splits(node, rules) or (is_outline and node.markup.opens not in rules.non_splitting)
        ):
            assert node.markup.end
            yield TextFragment(run, "text")
            yield from (node.markup, *_parts(node.children, rules), node.markup.end)
            run = []
        else:
            run.append(node)
    yield TextFragment(run, "text")


def _splits(node: Node[Code], rules: XmlRules) -> bool:
    if not rules.splitting or not isinstance(node, PairedCode):
        return False
    return node.markup.opens in rules.splitting or any(_splits(child, rules) for child in node.children)
