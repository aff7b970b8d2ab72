"""Read and write Excel's two kinds of formatted text: the string of a cell or a note, and a header."""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import groupby
from typing import Any

from xindaya.formats.documents.inline import StandaloneCode, TextFragment, plain_text
from xindaya.formats.documents.office.ooxml import runs as formatting
from xindaya.formats.documents.office.ooxml.elements import canonical, new, new_text, remove
from xindaya.formats.documents.office.ooxml.package import Nodes, OfficeDocument, Writer
from xindaya.formats.documents.office.ooxml.runs import Run, RunFormat, symbol_font
from xindaya.formats.xlsx import MAX_CELL_LENGTH, escape_cell, excel_length, unescape_cell
from xindaya.formats.xml import Element, children, find, get, local_name

_MAX_HEADER_LENGTH = 255
"""The most characters that a header or a footer may have, with its codes."""

_HEADER_CODE = re.compile(r'(?s)(&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d{1,3}|[PN](?:[+-]\d+)?|.))')
_UNSEEN = ("charset", "family", "scheme")
_SECTIONS = ("&L", "&C", "&R")
_VALUES = "PNDTFAZ"
"""The codes for a page's number, the date and the like. The others set the font or place a picture."""


def _texts(string: Element) -> list[Element]:
    return string.findall("{*}t") + string.findall("{*}r/{*}t")


def _run(text: Element) -> Run:
    properties = find(text.getparent(), "rPr")
    look = frozenset(canonical(one) for one in children(properties) if local_name(one) not in _UNSEEN)
    is_raised = get(find(properties, "vertAlign"), "val") == "superscript"
    font = symbol_font(get(find(properties, "rFont"), "val"))
    format = RunFormat(look, properties, is_raised=is_raised, symbol_font=font)
    return Run(unescape_cell(text.text or ""), format)


def string_text(string: Element) -> str:
    """Return the text of a string element, without its phonetic guides."""
    return "".join(unescape_cell(one.text or "") for one in _texts(string))


def set_string(string: Element, runs: list[Run]) -> None:
    """Replace the runs of a string element. Its phonetic guides go, since they point into the old text."""
    remove(string, "t", "r", "rPh", "phoneticPr")
    for format, group in groupby(runs or [Run("", RunFormat())], lambda run: run.format):
        text = new_text(string, escape_cell("".join(run.text for run in group)))
        string.append(new(string, "r", [deepcopy(format.properties), text]))
    if len(string) == 1 and len(string[0]) == 1:
        string.replace(string[0], string[0][0])


def read_string(
    document: OfficeDocument, string: Element, place: str, receive: Callable[[list[Run]], object]
) -> tuple[TextFragment[Any], Writer]:
    """Return the fragment of a cell's or a note's text, and a writer that gives `receive` the new runs."""
    original = list(map(_run, _texts(string)))
    # Excel starts a note with its author's name and a colon, in a run of their own.
    is_signed = local_name(string) == "text" and len(original) > 1 and original[0].text.rstrip().endswith(":")
    signature, content = original[:is_signed], original[is_signed:]
    pieces = formatting.protect(content)
    base = formatting.base_format(pieces)

    def write(nodes: Nodes) -> None:
        runs = [piece for piece in formatting.to_runs(nodes, base) if isinstance(piece, Run)]
        runs = [*original, Run("\n", base), *runs] if document.request.bilingual else signature + runs
        text = "".join(run.text for run in runs)
        if text.strip() and _fits(text, MAX_CELL_LENGTH, document, place):
            receive(runs)

    return TextFragment(formatting.to_nodes(pieces, base), place), write


def _fits(text: str, limit: int, document: OfficeDocument, place: str) -> bool:
    if excel_length(text) > limit:
        document.notices.append((place, f"Left untranslated, since Excel allows {limit:,} characters there."))
    return excel_length(text) <= limit


def add_header(document: OfficeDocument, header: Element, place: str) -> None:
    """Add a page's header or footer. Its left, centre and right sections are fragments of their own."""
    sections: list[Nodes] = [[]]
    for index, token in enumerate(_HEADER_CODE.split(unescape_cell(header.text or ""))):
        if token in _SECTIONS:
            sections.append([])
        if index % 2 == 0 or token == "&&":
            sections[-1].append("&" if index % 2 else token)
        elif token[1] in _VALUES:
            sections[-1].append(StandaloneCode(token, f"{{{token[1]}}}"))
        else:
            sections[-1].append(StandaloneCode(token, keeps_order=True))

    def write(index: int, nodes: Nodes) -> None:
        if document.request.bilingual:
            nodes = [*sections[index], "\n", *(one for one in nodes if plain_text([one]))]
        text = "".join(map(_header_text, [*sections[:index], nodes, *sections[index + 1 :]]))
        if _fits(text, _MAX_HEADER_LENGTH, document, place):
            sections[index], header.text = nodes, escape_cell(text)

    for index, section in enumerate(sections):
        document.add(TextFragment(section, place), partial(write, index), is_copy=True)


def _header_text(nodes: Nodes) -> str:
    text, last_code = "", ""
    for node in nodes:
        if not isinstance(node, str):
            text, last_code = text + node.markup, node.markup
        elif node:
            # Digits straight after a size or a page's number would be read as part of its code.
            joins = last_code and _HEADER_CODE.split(last_code + node[:2])[1] != last_code
            text, last_code = text + (" " if joins else "") + node.replace("&", "&&"), ""
    return text
