"""A whole PO file, and edits of its entries that leave every other line as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.access_keys import key_signs
from xindaya.formats.documents.line_ends import LineNumbers, line_end
from xindaya.formats.po import declared_charset, form_count, forms_by_count
from xindaya.formats.po_syntax import PoEntry, header_fields, quoted, scan_po, wrapped
from xindaya.formats.unit_keys import po_key, unused_key
from xindaya.text.edits import Edit

ACCESS_KEY_FIELD = "X-Accelerator-Marker"
CREDITS = frozenset({"translator-credits", "translator_credits", "Your names", "Your emails"})
"""The msgids under which GNOME and KDE want the translators' names."""
_KEY = re.compile(r"\w+(?:[._:/-]\w+)+|[a-z]+(?:[A-Z][a-z]*)+", re.ASCII)


class PoText:
    """The text of a PO file, with its header and its entries."""

    def __init__(self, request: DocumentInput) -> None:
        self.text = text = request.text(declared_charset(request.data))
        self.newline = line_end(text)
        self.all = scan_po(text if "\n" in text else text.replace("\r", "\n"), request.name)
        """The entries and the header, in order."""
        self.header = next((entry for entry in self.all if entry.is_header), None)
        self.fields = header_fields(self.header)
        self.entries: dict[str, PoEntry] = {}
        """The entries other than the header, by key."""
        for entry in self.all:
            if entry.msgid or entry.msgctxt is not None:
                self.entries[unused_key(po_key(entry.msgctxt, entry.msgid), self.entries)] = entry

    @cached_property
    def _lines(self) -> LineNumbers:
        return LineNumbers(self.text)

    def place(self, entry: PoEntry) -> str:
        """Return the line on which a person would look for an entry."""
        return self._lines.place(entry.position)

    @cached_property
    def key_signs(self) -> set[str]:
        """The signs that mark access keys, as the header says or the labels show."""
        named = self.fields.get(ACCESS_KEY_FIELD, "")
        return key_signs(entry.msgid for entry in self.all) | set(named)

    @property
    def plural_forms(self) -> str | None:
        """The header's Plural-Forms, unless it is missing, a template's or wrong."""
        own = self.fields.get("Plural-Forms", "")
        return own if max(forms_by_count(own), default=form_count(own)) < form_count(own) else None

    @property
    def has_keys_for_msgids(self) -> bool:
        """Whether most msgids are names such as `menu.open`, and the text is in the msgstrs."""
        filled = [entry for entry in self.entries.values() if entry.is_translated]
        return 2 * sum(bool(_KEY.fullmatch(entry.msgid)) for entry in filled) > len(filled)

    def keys_of(self, entry: PoEntry) -> list[str]:
        """Return the lines of an entry's msgctxt and msgids, as they are wrapped."""
        return _split(self.text[entry.keys_start : entry.keys_end])

    def replaced(self, start: int, end: int, lines: Iterable[str]) -> Edit:
        """Return the edit that puts lines in place of some characters."""
        return Edit(Span(start, end), self.newline.join(lines))

    def set_values(self, entry: PoEntry, texts: Mapping[str, str]) -> Edit:
        """Return the edit that gives an entry other translations, by the forms of an `Entry`."""
        return self.replaced(entry.values_start, entry.end, value_lines(texts))

    def set_flags(self, entry: PoEntry, flags: list[str], *, drops_previous: bool = False) -> Iterator[Edit]:
        """Yield any edit that gives an entry these flags. `drops_previous` removes its `#|` comments."""
        if flags == entry.flags and not (drops_previous and "#|" in entry.comments):
            return
        *lines, indent = self.text[entry.start : entry.keys_start].split(self.newline[-1])
        signs = [line.lstrip()[:2] for line in lines]
        at = next((signs.index(sign) for sign in ("#,", "#|") if sign in signs), len(lines))
        gone = ("#,", "#|") if drops_previous else ("#,",)
        kept = [
            "" if sign in gone else line + self.newline[-1] for sign, line in zip(signs, lines, strict=True)
        ]
        kept[at:at] = [line + self.newline for line in flag_lines(flags)]
        yield Edit(Span(entry.start, entry.keys_start), "".join(kept) + indent)

    def set_header(self, changes: Mapping[str, str]) -> Iterator[Edit]:
        """Yield the edits that set fields of the header and clear its fuzzy flag, or that add one."""
        header = self.header
        old = header.msgstr.split("\n") if header else []
        fields = {field.partition(":")[0].lower(): field for field in old if field}
        fields |= {name.lower(): f"{name}: {value}" for name, value in changes.items()}
        lines = ['msgstr ""', *(quoted(f"{field}\n") for field in fields.values())]
        if header is None:
            yield self.replaced(
                0, 0, ['msgid ""', *lines, "", ""] if self.text.strip() else ['msgid ""', *lines, ""]
            )
            return
        yield from self.set_flags(header, with_fuzzy(header.flags, False))
        if old != [*fields.values(), ""]:
            yield self.replaced(header.values_start, header.end, lines)


def original_texts(entry: PoEntry, *, is_monolingual: bool) -> tuple[str, str]:
    """Return an entry's singular and any plural: its msgids, or its msgstrs in a source's own catalogue."""
    forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
    if not is_monolingual or not all(forms) or entry.fuzzy:
        return entry.msgid, entry.msgid_plural
    return forms[0], forms[-1] if entry.msgid_plural else ""


def with_fuzzy(flags: list[str], is_fuzzy: bool) -> list[str]:
    """Return an entry's flags with `fuzzy`, or without it."""
    if is_fuzzy:
        return flags if "fuzzy" in flags else ["fuzzy", *flags]
    return [flag for flag in flags if flag != "fuzzy"]


def flag_lines(flags: list[str]) -> list[str]:
    """Return the comment that holds some flags, or nothing if there are none."""
    return [", ".join(["#", *flags])] if flags else []


def value_lines(texts: Mapping[str, str]) -> list[str]:
    """Spell an entry's translations, from the text of each of its forms."""
    keywords = {f"msgstr[{form}]" if form else "msgstr": text for form, text in texts.items()}
    return [line for keyword, text in keywords.items() for line in wrapped(keyword, text)]


def _split(text: str) -> list[str]:
    lines = text.split("\n" if "\n" in text else "\r")
    return [line for line in map(str.strip, lines) if line]
