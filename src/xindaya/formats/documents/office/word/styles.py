"""Resolve what a Word paragraph or run inherits from its style and its list."""

import re
from collections.abc import Iterator

from xindaya.formats.documents.office.ooxml.elements import qualified
from xindaya.formats.documents.office.ooxml.runs import symbol_font
from xindaya.formats.xml import Element, children, find

# The names that Word, LibreOffice and Pandoc give, and those that people make up.
_CODE_STYLE = re.compile(
    r"(?i)(?:source|inline|html)? ?code ?(?:block|listing|sample|text)?(?: ?char)?|代码块?"
    r"|verbatim(?: ?char)?|source text|macro|preformatted text|teletype"
    r"|html (?:preformatted|keyboard|sample|typewriter)(?: char)?"
)
_HEADING_STYLE = re.compile(r"(?i)heading ?[1-9]|title")
_BODY_LEVEL = "9"
_DEEPEST_STYLE = 20
_LEVELS_SHOWN = 3


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Return an attribute of a Word element. Unlike DrawingML's, these are in the element's namespace."""
    return None if element is None else element.get(qualified(element, name))


def set_attribute(element: Element, name: str, value: str | None) -> None:
    """Set an attribute of a Word element, or remove it if the value is None."""
    if value is None:
        element.attrib.pop(qualified(element, name), "")
    else:
        element.set(qualified(element, name), value)


def is_on(switch: Element | None) -> bool:
    """Tell whether an on/off property, such as `bidi`, is present and not switched off."""
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def _by_id(root: Element | None, name: str, key: str) -> dict[str | None, Element]:
    return {attribute(one, key): one for one in children(root, name)}


class WordStyles:
    """The styles and list definitions of a document, from the roots of their two parts."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._defaults = find(styles, "docDefaults")
        of_paragraphs = (one for one in self._styles.values() if attribute(one, "type") == "paragraph")
        defaults = (one for one in of_paragraphs if attribute(one, "default") in ("1", "true"))
        self._usual = attribute(next(defaults, None), "styleId")
        fonts = () if styles is None else styles.iter("{*}rFonts")
        self._has_symbol_font = any(symbol_font(_western_font(one)) for one in fonts)
        self._lists = _by_id(numbering, "num", "numId")
        self._abstract_lists = _by_id(numbering, "abstractNum", "abstractNumId")
        self._code = {
            name
            for name in self._styles
            if any(_CODE_STYLE.fullmatch(attribute(find(one, "name")) or "") for one in self._lineage(name))
        }

    def _lineage(self, name: str | None) -> Iterator[Element]:
        """Yield a style, and those that it is based on."""
        for _ in range(_DEEPEST_STYLE):
            if name is None or name not in self._styles:
                return
            yield self._styles[name]
            name = attribute(find(self._styles[name], "basedOn"))

    def name(self, key: str | None) -> str:
        """Return a style's name in lower case, or "" for the default style of paragraphs."""
        return (
            ""
            if key == self._usual
            else (attribute(find(self._styles.get(key), "name")) or key or "").lower()
        )

    def list_look(self, key: str | None) -> str:
        """Describe the numbers of a list's first levels, or return "" if there is no such list."""
        abstract = self._abstract_lists.get(attribute(find(self._lists.get(key), "abstractNumId")))
        levels = children(abstract, "lvl")[:_LEVELS_SHOWN]
        return " ".join(attribute(find(one, name)) or "" for one in levels for name in ("numFmt", "lvlText"))

    def is_code(self, reference: Element | None) -> bool:
        """Tell whether a `pStyle` or an `rStyle` names a style for source code, or one based on that."""
        return attribute(reference) in self._code

    def _paragraph_styles(self, paragraph: Element) -> Iterator[Element]:
        return self._lineage(attribute(find(paragraph, "pPr", "pStyle")) or self._usual)

    def inherited(self, paragraph: Element, *path: str) -> Element | None:
        """Return a property of a paragraph, from the paragraph itself, its styles or the defaults."""
        holders = (paragraph, *self._paragraph_styles(paragraph), find(self._defaults, "pPrDefault"))
        return next((found for one in holders if (found := find(one, "pPr", *path)) is not None), None)

    def run_properties(self, own: Element | None, paragraph: Element) -> Iterator[Element | None]:
        """Yield the properties that apply to a run, the strongest first."""
        yield own
        styles = (*self._lineage(attribute(find(own, "rStyle"))), *self._paragraph_styles(paragraph))
        yield from (find(one, "rPr") for one in (*styles, find(self._defaults, "rPrDefault")))

    def symbol_font(self, own: Element | None, paragraph: Element) -> str | None:
        """Return the font of a run with these properties, if it draws pictures for letters."""
        holders = self.run_properties(own, paragraph) if self._has_symbol_font else [own]
        return symbol_font(next(filter(None, (_western_font(find(one, "rFonts")) for one in holders)), None))

    def is_heading(self, paragraph: Element) -> bool:
        """Tell whether a paragraph is a heading, by its outline level or else by the names of its styles."""
        if (level := attribute(self.inherited(paragraph, "outlineLvl"))) is not None:
            return level != _BODY_LEVEL
        own = attribute(find(paragraph, "pPr", "pStyle"))
        names = (attribute(find(style, "name")) for style in self._paragraph_styles(paragraph))
        return any(_HEADING_STYLE.fullmatch(name or "") for name in (own, *names))

    def list_level(self, paragraph: Element) -> Element | None:
        """Return the `lvl` element that defines a paragraph's number or bullet."""
        numbers = self._lists.get(attribute(self.inherited(paragraph, "numPr", "numId")))
        abstract = self._abstract_lists.get(attribute(find(numbers, "abstractNumId")))
        level = attribute(self.inherited(paragraph, "numPr", "ilvl")) or "0"
        override = find(_by_id(numbers, "lvlOverride", "ilvl").get(level), "lvl")
        return _by_id(abstract, "lvl", "ilvl").get(level) if override is None else override


def _western_font(fonts: Element | None) -> str | None:
    return attribute(fonts, "asciiTheme") or attribute(fonts, "ascii") or attribute(fonts, "hAnsi")
