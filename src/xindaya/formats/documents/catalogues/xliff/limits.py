"""Check translations against the limits that an XLIFF file sets on their length."""

import re
from collections.abc import Iterable, Iterator

from xindaya.formats.xliff import inherited
from xindaya.formats.xliff_states import MEMOQ
from xindaya.formats.xml import Element, find, line_of, local_name

_SLR = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
_MEMOQ_LIMIT = f"{MEMOQ}maxlengthchars"
_Warnings = Iterator[tuple[str, str]]
_MAXIMUM = re.compile(r"(?:\d+,)?(\d{1,9})")
_ENCODINGS = {"xliff:utf16": "utf-16-le", "xliff:utf32": "utf-32-le"}
# No count of characters says that a text is too wide in these.
_OTHER_UNITS = frozenset({"cm", "in", "mm", "percent", "pica", "row"})


def has_limits(data: bytes) -> bool:
    """Tell whether a file may set any limit. Looking for one in every segment is slow."""
    return any(name in data for name in (b"maxwidth", b"maxlengthchars", b"sizeRestriction", b"\0"))


def max_characters(segment: Element) -> int | None:
    """Return the most characters that the translation of a unit's only segment may have."""
    is_counted = inherited(segment, "size-unit") not in _OTHER_UNITS
    unit = next(segment.iterancestors("{*}unit"), segment)
    limits = [
        inherited(segment, "maxwidth") if is_counted else None,
        *map(unit.get, (_MEMOQ_LIMIT, f"{_SLR}sizeRestriction")),
    ]
    return min(
        (int(found[1]) for one in limits if one and (found := _MAXIMUM.fullmatch(one.strip()))), default=None
    )


def length_warnings(segments: Iterable[Element]) -> _Warnings:
    """Yield the place and the text of a warning for each limit that these segments' targets break."""
    holders: dict[Element, None] = {}
    for segment in segments:
        if local_name(segment) == "trans-unit":
            yield from _unit_warnings(segment)
        else:
            holders.update(dict.fromkeys([*segment.iterancestors(), *segment.iterfind("{*}target//*")]))
    for holder in holders:
        if size := holder.get(f"{_SLR}sizeRestriction"):
            yield from _excess(holder, len(_translation(holder)), size, "characters")
        if size := holder.get(f"{_SLR}storageRestriction"):
            profiles = (find(file, "profiles") for file in [holder, *holder.iterancestors("{*}file")])
            profile = next((one.get("storageProfile", "") for one in profiles if one is not None), "")
            data = _translation(holder).encode(_ENCODINGS.get(profile, "utf-8"))
            yield from _excess(holder, len(data), size, "bytes")


def _unit_warnings(unit: Element) -> _Warnings:
    """Check XLIFF 1.2's limits. Its default unit is the pixel, and each character takes at least one."""
    text, size_unit = _translation(unit), inherited(unit, "size-unit")
    if width := inherited(unit, "maxwidth"):
        if size_unit == "byte":
            yield from _excess(unit, len(text.encode()), width, "bytes")
        elif size_unit not in _OTHER_UNITS:
            yield from _excess(unit, len(text), width, "characters", "maxwidth")
    if size := unit.get(_MEMOQ_LIMIT):
        yield from _excess(unit, len(text), size, "characters")
    if size := inherited(unit, "maxbytes"):
        yield from _excess(unit, len(text.encode()), size, "bytes", "maxbytes")


def _excess(holder: Element, size: int, limit: str, unit: str, name: str = "limit") -> _Warnings:
    if (found := _MAXIMUM.fullmatch(limit.strip())) and size > int(found[1]):
        warning = f"The translation has {size} {unit}, over its {name} of {found[1]}. Shorten it."
        yield f"line {line_of(holder)}", warning


def _translation(holder: Element) -> str:
    if local_name(holder) in ("pc", "mrk"):
        return _visible(holder)
    parts = holder.iter("{*}trans-unit", "{*}segment", "{*}ignorable")
    return "".join(_visible(target) for part in parts if (target := find(part, "target")) is not None)


def _visible(element: Element) -> str:
    """Return the text without the native codes that XLIFF 1.2 keeps inside its inline elements."""
    shown = set(element.iterchildren("{*}g", "{*}pc", "{*}mrk"))
    pieces = ((_visible(one) if one in shown else "") + (one.tail or "") for one in element)
    return (element.text or "") + "".join(pieces)
