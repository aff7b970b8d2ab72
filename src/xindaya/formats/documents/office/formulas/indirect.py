"""Narrow down which cells INDIRECT may refer to."""

import re

from xindaya.formats.documents.office.formulas.areas import ALL_COLUMNS, ALL_ROWS, Area
from xindaya.formats.documents.office.formulas.flows import NO_TEXT, Flow, upstream
from xindaya.formats.documents.office.formulas.names import Names
from xindaya.formats.documents.office.formulas.references import Site, written_areas
from xindaya.formats.documents.office.formulas.syntax import Call, Expression, Reference, joined_pieces, parse

_HOLE = "\0"
"""Stands for a piece of the address that is not a literal."""
_COLUMNS_KNOWN = re.compile(r"(?i)\$?([A-Z]{1,3})\$?[0-9\0]+(?::\$?([A-Z]{1,3})\$?[0-9\0]+)?")
_ARGUMENTS_BEFORE_SHEET = 4
"""Of ADDRESS."""


def indirect(address: Expression, flow: Flow, names: Names, site: Site) -> Flow:
    """Return the flow of the cells. `flow` is that of the `address`, which is None if it is in R1C1 style."""
    # The text is not moved as the formula is copied.
    site = Site(Area.of_cell(site.area.sheet, 1, 1))
    pieces = joined_pieces(address)
    if isinstance(address, Call) and address.name == "ADDRESS":
        if len(address.arguments) > _ARGUMENTS_BEFORE_SHEET:
            return names.everything
        sheets = names.sheets_of(None, site)
        return names.flow(Area(sheet, ALL_ROWS, ALL_COLUMNS).part(None, None) for sheet in sheets)
    if address is None:
        return names.everything
    if len(pieces) > 1:
        return _of_template("".join(one if isinstance(one, str) else _HOLE for one in pieces), names, site)
    if isinstance(address, str):
        return _of_text(address, names, site)
    return Flow(lambda: _of_texts(flow, names, site))


def _of_text(text: str, names: Names, site: Site) -> Flow:
    if isinstance(reference := parse(text), Reference):
        return names.resolve(reference, site)
    # INDIRECT takes some sheets' names without the quotes that a formula needs. Any other text is an error.
    return _of_template(text, names, site) if "!" in text else NO_TEXT


def _of_texts(flow: Flow, names: Names, site: Site) -> list[Flow]:
    sources = upstream([flow])
    if any(one.is_computed for one in sources):
        return [names.everything]
    return [_of_text(text, names, site) for text in {one.text for one in sources if one.text}]


def _of_template(template: str, names: Names, site: Site) -> Flow:
    """Such as `'□'!B2` or `Prices!A2:C□`."""
    prefix, has_sheet, address = template.rpartition("!")
    sheets = names.sheets_of(prefix.strip("'") if has_sheet else None, site)
    if _HOLE not in address and (areas := written_areas(address, 0)):
        return names.flow(areas[0]._replace(sheet=sheet) for sheet in sheets)
    if columns := _COLUMNS_KNOWN.fullmatch(address):
        (area,) = written_areas(f"{columns[1]}:{columns[2] or columns[1]}", 0)
        found = names.flow(area._replace(sheet=sheet, rows=ALL_ROWS.nth(None)) for sheet in sheets)
        # "Q"&A1 may spell a name too.
        return found if has_sheet or columns[2] else Flow([found, *names.starting_with(columns[1])])
    return names.everything
