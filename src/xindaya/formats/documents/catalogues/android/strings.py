"""Read and write the text of one Android string by the rules of its compiler, aapt2."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from xindaya.formats.documents.catalogues.message_syntax import is_unnumbered
from xindaya.formats.documents.catalogues.xml_codes import fill, text_of, tokens_of
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.encoding import whole_characters
from xindaya.formats.xml import Element, local_name

_REFERENCE = re.compile(r"\s*(?:@(?:null|empty|[+*]?[\w.:]+/[\w.]+)|\?[\w.:/]+)\s*", re.ASCII)
_PIECE = re.compile(
    r'\\u(?P<code>[0-9A-Fa-f]{4})|\\(?P<escape>.?)|(?P<space>\s+)|"|[^\\"\s]+(?: [^\\"\s]+)*+',
    re.ASCII | re.DOTALL,
)
_SIGN = re.compile(r'[\\"\t\n\r%@?]')
_SPECIAL = re.compile(r"""[\\'"\x00-\x1f\ufffe\uffff]|[^\S \xa0]|(?<= ) """)
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", "'": "\\'", '"': '\\"'}


def is_reference(element: Element) -> bool:
    """Tell whether a string only names another resource."""
    text = element.text or ""
    return ("@" in text or "?" in text) and bool(_REFERENCE.fullmatch(text_of(element)))


def is_literal(text: str) -> bool:
    """Tell whether a program gets a text as it stands, with no escape, reference or placeholder in it."""
    return not _SIGN.search(text) and "  " not in text and text == text.strip(" ")


def string_tokens(element: Element) -> Iterator[Token]:
    """Yield a string's text and its codes. An <xliff:g> is one code."""
    return _unescaped(tokens_of(element, _placeholder))


def string_text(element: Element) -> str:
    """Return what a program gets, with styles as tags. An <xliff:g> leaves only its content."""
    if len(element) == 0:
        text = element.text or ""
        return text if is_literal(text) else "".join(map(str, _unescaped([text])))
    return "".join(map(_shown, _unescaped(tokens_of(element, lambda _: None))))


def _shown(token: Token) -> str:
    if isinstance(token, str):
        return token
    element = token.markup.raw
    if isinstance(element, str) or not isinstance(element.tag, str) or local_name(element) == "g":
        return ""
    if len(element) == 0 and not element.text:
        return "" if token.markup.closes else f"<{local_name(element)}/>"
    attributes = "".join(f' {name!s}="{value!s}"' for name, value in element.items())
    return f"</{local_name(element)}>" if token.markup.closes else f"<{local_name(element)}{attributes}>"


def _placeholder(element: Element) -> StandaloneCode[Code] | None:
    """Return the code for an <xliff:g>, whose content is not to be translated."""
    if local_name(element) != "g":
        return None
    text = " ".join(text_of(element).split())
    return StandaloneCode(Code(element), text, is_unnumbered(text))


def _unescaped(tokens: Iterable[Token]) -> Iterator[Token]:
    """Resolve backslash escapes and double quotes, as aapt2 does.

    Outside the quotes, a run of white space is one space, and there is none at either end.
    """
    tokens, is_quoted = list(tokens), False
    for index, token in enumerate(tokens):
        if isinstance(token, StandaloneCode):
            is_quoted &= not (token.markup.opens or token.markup.closes)
            yield token
            continue
        token = token.lstrip(" \t\r\n") if index == 0 else token
        pieces = []
        for piece in _PIECE.finditer(token.rstrip(" \t\r\n") if index == len(tokens) - 1 else token):
            if piece[0] == '"':
                is_quoted = not is_quoted
            elif piece["code"]:
                pieces.append(chr(int(piece["code"], 16)))
            elif piece["escape"] is not None:
                pieces.append({"n": "\n", "t": "\t"}.get(piece["escape"], piece["escape"]))
            else:
                pieces.append(" " if piece["space"] and not is_quoted else piece[0])
        yield whole_characters("".join(pieces))


def is_cdata(element: Element) -> bool:
    """Tell whether a string is written as CDATA."""
    return len(element) == 0 and b"<![CDATA[" in etree.tostring(element, with_tail=False)


def write_string(element: Element, items: Sequence[str | Code], *, as_cdata: bool) -> None:
    """Replace a string's content with some text, which is escaped here, and elements."""
    content = [_SPECIAL.sub(_escape, item) if isinstance(item, str) else item for item in items]
    if content and isinstance(content[0], str):
        content[0] = re.sub(r"\A[@?]", r"\\\g<0>", re.sub(r"\A ", _escape, content[0]))
    if content and isinstance(content[-1], str):
        content[-1] = re.sub(r" \Z", _escape, content[-1])
    fill(element, content)
    if as_cdata and element.text and "]]>" not in element.text:
        element.text = etree.CDATA(element.text)


def mark_unformatted(element: Element) -> None:
    """Mark a string that has no placeholders, if aapt2 would take its "10% of 20% off" for two."""
    if element.tag == "string" and text_of(element).count("%") > 1:
        element.set("formatted", "false")


def _escape(character: re.Match[str]) -> str:
    return _ESCAPES.get(character[0], f"\\u{ord(character[0]):04x}")
