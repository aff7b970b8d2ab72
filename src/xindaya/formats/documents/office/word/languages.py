"""Set language, font and direction in Word, which keeps Latin, East Asian and complex scripts apart."""

from collections.abc import Container

from xindaya.formats.documents.office.ooxml.elements import ensure, remove
from xindaya.formats.documents.office.ooxml.languages import Locale
from xindaya.formats.documents.office.ooxml.package import OfficeDocument
from xindaya.formats.documents.office.ooxml.runs import symbol_font
from xindaya.formats.documents.office.word.styles import attribute, is_on, set_attribute
from xindaya.formats.xml import Element, children, find

# The order of the schema's CT_PPr and EG_RPrBase, from the first that is ever added here.
PARAGRAPH_ORDER = (
    "pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs suppressAutoHyphens "
    "kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd snapToGrid "
    "spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment "
    "textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange"
).split()
RUN_ORDER = (
    "rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid "
    "vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign "
    "rtl cs em lang eastAsianLayout specVanish oMath rPrChange"
).split()


def ensure_in_paragraph(properties: Element, name: str) -> Element:
    """Return a child of a `pPr`, adding it at its place in the schema's order if there is none."""
    return ensure(properties, name, PARAGRAPH_ORDER[PARAGRAPH_ORDER.index(name) :])


def ensure_in_run(properties: Element, name: str) -> Element:
    """Return a child of an `rPr`, adding it at its place in the schema's order if there is none."""
    return ensure(properties, name, RUN_ORDER[RUN_ORDER.index(name) :])


def _set_language(element: Element, locale: Locale) -> None:
    set_attribute(element, "eastAsia" if locale.font else "bidi" if locale.is_complex else "val", locale.tag)


def mark_run(run: Element, locale: Locale, *, names_language: bool = False) -> None:
    """Give a translated run the font hint and the script that its language needs, and optionally the tag."""
    properties = ensure(run, "rPr")
    remove(properties, "rtl", "cs")
    # The hint gives quotation marks and dashes the East Asian font, and with it their full width.
    if locale.font:
        set_attribute(ensure_in_run(properties, "rFonts"), "hint", "eastAsia")
    elif (fonts := find(properties, "rFonts")) is not None:
        set_attribute(fonts, "hint", None)
    if locale.is_complex:
        ensure_in_run(properties, "rtl" if locale.is_right_to_left else "cs")
        for name in ("b", "i", "sz"):
            if (latin := find(properties, name)) is not None:
                set_attribute(ensure_in_run(properties, f"{name}Cs"), "val", attribute(latin))
    if names_language:
        _set_language(ensure_in_run(properties, "lang"), locale)
    if not len(properties):
        run.remove(properties)


def mark_direction(paragraph: Element, locale: Locale) -> None:
    """Give a paragraph the direction in which its language is written."""
    if locale.is_right_to_left != is_on(find(paragraph, "pPr", "bidi")):
        direction = ensure_in_paragraph(ensure(paragraph, "pPr"), "bidi")
        set_attribute(direction, "val", None if locale.is_right_to_left else "0")


def _default(styles: Element, name: str) -> Element:
    return ensure_in_run(ensure(ensure(ensure(styles, "docDefaults"), "rPrDefault"), "rPr"), name)


def set_languages(document: OfficeDocument, roots: list[Element], kept: Container[Element | None]) -> None:
    """Tag the default style and all tagged runs with the target language.

    `kept` has the properties of the runs that stay in their own language.
    """
    if (styles := document.root_of("styles")) is not None:
        _default(styles, "lang")
    for root in roots:
        for language in root.iter("{*}lang"):
            if language.getparent() not in kept:
                _set_language(language, document.locale)


def set_fonts(document: OfficeDocument, roots: list[Element], kept: Container[Element | None]) -> None:
    """Replace each East Asian font that the table of fonts does not show to have the target's characters."""
    font, styles, table = document.locale.font, document.root_of("styles"), document.root_of("fontTable")
    assert font
    suitable = (one for one in children(table, "font") if attribute(find(one, "charset")) == font.charset)
    able = {attribute(one, "name") for one in suitable}
    named = [] if styles is None else [_default(styles, "rFonts")]
    named += (
        fonts
        for root in roots
        for fonts in root.iter("{*}rFonts")
        if attribute(fonts, "eastAsia") or attribute(fonts, "eastAsiaTheme")
        if fonts.getparent() not in kept and not symbol_font(attribute(fonts, "eastAsia"))
    )
    for fonts in named:
        if attribute(fonts, "eastAsia") not in able:
            set_attribute(fonts, "eastAsia", font.name)
        set_attribute(fonts, "eastAsiaTheme", None)
