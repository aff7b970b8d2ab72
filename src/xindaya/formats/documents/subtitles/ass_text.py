"""Read the text of an ASS event as characters and codes, and write characters so that they stay text."""

import re
from collections.abc import Iterator

from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.xml import ILLEGAL_CHARACTER

DRAWING = re.compile(r"\\p0*[1-9]")
"""The tag after which an event's text is the commands of a drawing."""

_NO_BREAK_SPACE = "\xa0"
_CODE = re.compile(
    r"(?P<line_break>\\[Nn])|(?P<padding>(?:^|(?<=\\N)|(?<=\}))(?:\\h)++|(?<!\\h)(?:\\h)++(?=$|\\N))"
    r"|(?P<brace>\\[{}])|(?P<block>\{[^{}]*+\})"
)
_END_OF_DRAWING = re.compile(r"\\p0+(?![\d.])[^{}]*+\}")
_LOOK = re.compile(r"(?P<switch>[ibus])(?P<on>\d*)|(?P<name>[1-4]?c|fs|fn)(?P<value>(?<=fn).*|[&H\d].*|)")
# Renderers agree on no escape, so a sign that would begin a code is written in full width.
_SIGN = re.compile(r"[{}]|\\(?=[Nnh{}\xa0]|\s*\Z)")
_FULL_WIDTH = {"{": "｛", "}": "｝", "\\": "＼"}


def read_text(text: str, *, keeps_lines: bool) -> Iterator[Token]:
    """Yield the characters and codes of a text. A line break is a code if it `keeps_lines`, or else LF."""
    at, last_opened = 0, None
    while found := _CODE.search(text, at):
        yield from _characters(text[at : found.start()])
        at = found.end()
        if found["line_break"]:
            yield StandaloneCode(Code(found[0]), "\n") if keeps_lines else "\n"
            continue
        if DRAWING.search(found[0]):
            end = _END_OF_DRAWING.search(text, at)
            at = end.end() if end else len(text)
        code = _block(text[found.start() : at], last_opened)
        last_opened = code.opens or last_opened
        yield StandaloneCode(code, keeps_order=True)
    yield from _characters(text[at:])


def _characters(text: str) -> list[str]:
    return [text.replace("\\h", _NO_BREAK_SPACE)] if text else []


def _block(raw: str, last_opened: str | None) -> Code:
    """Make the code of an override block. One that only changes the look of words pairs with its undoing."""
    if raw == r"{\r}":
        return Code(raw, closes=last_opened)
    tags = raw[2:-1].split("\\") if raw.startswith("{\\") else []
    looks = [look for tag in tags if (look := _LOOK.fullmatch(tag))]
    if not looks or len(looks) < len(tags):
        return Code(raw)
    name = " ".join(sorted((look["switch"] or look["name"]).removeprefix("1") for look in looks))
    if any((look["on"] or "").strip("0") for look in looks):
        return Code(raw, opens=name)
    # A colour or a font is undone by naming none, or by naming the old one again.
    return Code(raw, opens=name if all(look["value"] for look in looks) else None, closes=name)


def escape_text(text: str) -> str:
    """Write characters as the text of an event."""
    text = _SIGN.sub(lambda sign: _FULL_WIDTH[sign[0]], ILLEGAL_CHARACTER.sub(" ", text))
    return text.replace(_NO_BREAK_SPACE, "\\h")
