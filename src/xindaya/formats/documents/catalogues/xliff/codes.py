"""Read the inline elements of XLIFF 1.2 and 2.0 as codes."""

import re
from collections.abc import Iterator
from itertools import count

from xindaya.formats.documents.catalogues.xliff.locked_content import PREFIX
from xindaya.formats.documents.catalogues.xml_codes import text_of, tokens_of
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.xliff import BREAKS, inherited
from xindaya.formats.xml import XML_SPACE, Element, local_name

# For each code that comes in pairs: its kind, and the attributes that may name its pair.
_STARTS = {"bpt": ("pt", "rid id"), "bx": ("x", "rid id"), "sc": ("c", "id"), "sm": ("m", "id")}
_ENDS = {"ept": ("pt", "rid id"), "ex": ("x", "rid id"), "ec": ("c", "startRef"), "em": ("m", "startRef")}
# Angular writes each HTML tag as an <x>: START_BOLD_TEXT, START_LINK_1, CLOSE_LINK.
_ANGULAR = re.compile(r"(?:(?P<start>START)|CLOSE)_(?P<name>\w+?)(?:_\d+)?")
_WRAP = re.compile(r"[ \t\r\n]+")
_INDENT = re.compile(r"\n[ \t]")
_LONGEST_SHOWN = 60


def xliff_tokens(element: Element) -> Iterator[Token]:
    """Yield the text and the codes of a source or a target.

    Lines that are indented to suit the XML are one line, unless xml:space says otherwise.
    """
    reflow = _is_indented(element)
    numbers = count(1)
    locked: set[str | None] = set()
    for token in tokens_of(element, lambda child: _standalone(child, numbers)):
        if isinstance(token, str):
            text = _WRAP.sub(" ", token) if reflow else token
            yield StandaloneCode(Code(text), _shown(text, numbers)) if locked and text.strip() else text
            continue
        code = token.markup
        assert not isinstance(code.raw, str)
        if code.opens and code.raw.get("translate") == "no":
            locked.add(code.opens)
        locked.discard(code.closes)
        yield token


def _is_indented(element: Element) -> bool:
    return bool(_INDENT.search(text_of(element))) and inherited(element, XML_SPACE) != "preserve"


def tagged_text(element: Element) -> str:
    """Return the text of a source or a target, with each inline code as a tag that has only its id."""
    text = _tagged(element) if len(element) else element.text or ""
    return _WRAP.sub(" ", text).strip() if "\n" in text and _is_indented(element) else text


def _tagged(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        name = local_name(child) if isinstance(child.tag, str) else None
        # Each copy of Trados's locked content has an id of its own.
        label = "locked" if name and child.get("xid", "").startswith(PREFIX) else name and child.get("id")
        attribute = f' id="{label}"' if label else ""
        if name == "mrk":
            pieces.append("" if child.get("mtype") == "x-sdl-deleted" else _tagged(child))
        elif name in ("g", "pc"):
            pieces.append(f"<{name}{attribute}>{_tagged(child)}</{name}>")
        elif name and name not in ("sm", "em"):
            pieces.append(f"<{name}{attribute}/>")
        pieces.append(child.tail or "")
    return "".join(pieces)


def _standalone(element: Element, numbers: Iterator[int]) -> StandaloneCode[Code] | None:
    """Return the code for an element that is kept whole, or None if its content is to be translated."""
    name = local_name(element)
    if name in ("g", "pc", "mrk"):
        is_locked = element.get("translate") == "no" or element.get("mtype") == "protected"
        if element.get("mtype") in ("x-sdl-deleted", "x-sdl-location"):
            return StandaloneCode(Code(element))
        if is_locked or (len(element) == 0 and not element.text):
            return StandaloneCode(Code(element), _shown(text_of(element), numbers))
        return None
    if name in _STARTS or name in _ENDS:
        kind, attributes = _STARTS.get(name) or _ENDS[name]
        pair = f"{kind} {next(filter(None, map(element.get, attributes.split())), '')}"
        code = Code(element, opens=pair) if name in _STARTS else Code(element, closes=pair)
        return StandaloneCode(code, keeps_order=True)
    if name not in ("x", "ph"):
        return StandaloneCode(Code(element), keeps_order=name == "it")
    if tag := _ANGULAR.fullmatch(element.get("id", "")):
        code = Code(element, opens=tag["name"]) if tag["start"] else Code(element, closes=tag["name"])
        return StandaloneCode(code, keeps_order=True)
    is_break = (element.get("ctype") or element.get("subType")) in BREAKS
    keeps_order = element.get("canReorder", "yes") != "yes"
    return StandaloneCode(Code(element), "\n" if is_break else _shown("", numbers), keeps_order)


def _shown(text: str, numbers: Iterator[int]) -> str:
    """Return what an engine sees of a code: its own text if that is short, or else the next `{n}`."""
    text = " ".join(text.split())
    return text if 0 < len(text) <= _LONGEST_SHOWN else f"{{{next(numbers)}}}"
