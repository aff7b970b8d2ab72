"""Java's properties files, read by the rules of `java.util.Properties.load`."""

import re
from collections.abc import Collection
from functools import cached_property

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues import message_format
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entry
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.catalogues.flat_entries import FlatEntries
from xindaya.formats.documents.catalogues.message_syntax import is_printf
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.property_settings import is_setting
from xindaya.formats.documents.line_ends import line_end
from xindaya.formats.encoding import has_bom, read_by_java, whole_characters

_PRINTF_SYNTAX = "java-printf-format"
_CONTINUATION = r"\\(?:\r\n?|\n)[ \t\f]*+"
_SPACE = rf"(?:[ \t\f]++|{_CONTINUATION})*+"
_PAIR = re.compile(
    rf"(?:[ \t\f\r\n]++|[#!][^\r\n]*+|{_CONTINUATION})*+(?!\Z)"
    rf"(?P<key>(?:[^\\=: \t\f\r\n]++|{_CONTINUATION}|\\.?)*+)"
    rf"(?:(?=[=: \t\f]){_SPACE}[=:]?+{_SPACE}(?P<value>(?:[^\\\r\n]++|{_CONTINUATION}|\\.?)*+))?"
    r"(?P<tail>\r\n?|\n|\Z)"
)
_ESCAPE = re.compile(rf"{_CONTINUATION}|\\(?:u(?P<hex>[0-9A-Fa-f]{{4}})|(?P<sign>.))?")
_ONLY_CODE_POINTS = re.compile(r"(?:\\u[0-9A-Fa-f]{4}|[ -\[\]-~]++)*+")
_CONTROLS = dict(zip("fnrt", "\f\n\r\t", strict=True))
_ESCAPES = {character: f"\\{letter}" for letter, character in _CONTROLS.items()}
_ESCAPES |= {sign: f"\\{sign}" for sign in "\\ =:"}
# At the start of a value, a space would be skipped, and so would a sign that can follow a key.
_SPECIAL = r"\A[ =:]|[\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]"
_ESCAPED_IN_UTF8, _ESCAPED_IN_ASCII = re.compile(_SPECIAL), re.compile(rf"{_SPECIAL}|[^\x00-\x7f]")
_UNENCODABLE = {"ascii": re.compile(r"[^\x00-\x7f]"), "latin-1": re.compile(r"[^\x00-\xff]")}
_ALL_ARE_PATTERNS = "# Every message is a MessageFormat pattern."


class PropertiesEntries(FlatEntries):
    """The entries of a properties file.

    `ResourceBundle` reads UTF-8, or ISO-8859-1 if that fails, and `Properties.load` reads only the second.
    Escapes are right in both, so they are written unless the file's own texts show that it is read as UTF-8.
    """

    comment = re.compile(r"[#!]+([^\r\n]*)")
    disabled = re.compile(r"[A-Za-z][\w.-]*+\s*+=.*")
    separator = "="

    def __init__(self, request: DocumentInput) -> None:
        text, self._encoding = _decoded(request)
        super().__init__(request, text)
        at = 0
        while pair := _PAIR.match(text, at):
            start, at = pair.start("key"), pair.end()
            key, value = self._unescaped(pair["key"], start), self._unescaped(pair["value"] or "", start)
            self.add(key, pair, Entry({SINGLE: value}, start, syntax=_syntax_of(key, value)))

    def _unescaped(self, text: str, position: int) -> str:
        if "\\" not in text:
            return text
        if _ONLY_CODE_POINTS.fullmatch(text):
            # Most of a Chinese file is written so, and this codec reads it many times faster.
            return whole_characters(text.encode().decode("unicode_escape"))

        def character(escape: re.Match[str]) -> str:
            if escape["sign"] == "u":
                raise InputError(
                    f"{self.request.name}, {self.lines.place(position)}: \\u is not followed by four "
                    "hexadecimal digits, so Java cannot load the file. Write a backslash as \\\\."
                )
            sign = escape["sign"] or ""
            return chr(int(escape["hex"], 16)) if escape["hex"] else _CONTROLS.get(sign, sign)

        # A line may be continued in the middle of an escape.
        joined = re.sub(rf"(\\\\)|{_CONTINUATION}", r"\1", text) if "\n" in text or "\r" in text else text
        return whole_characters(_ESCAPE.sub(character, joined))

    @cached_property
    def needs_utf8(self) -> bool:
        """Whether a key or a value has characters in UTF-8, which only some of Java's loaders read right."""
        pairs = () if self._encoding != "utf-8" or self.text.isascii() else self._pairs.values()
        return any(not self.text[pair.start("key") : pair.end()].isascii() for pair in pairs)

    @cached_property
    def formats_all(self) -> bool:
        """Whether messages with no argument double their apostrophes too, as all of Jenkins's must."""
        texts = [entry.texts[SINGLE] for entry in self.entries.values() if not entry.syntax]
        doubling = sum(map(message_format.shows_doubling, texts))
        is_usual = doubling > sum(map(message_format.has_lone_apostrophe, texts))
        return is_usual or self.text.startswith(_ALL_ARE_PATTERNS)

    def extracted(self, keys: Collection[str]) -> bytes:
        data = super().extracted(keys)
        if not (keys and self.formats_all) or has_bom(data):
            return data
        # The entries that show it may not be among these.
        return (_ALL_ARE_PATTERNS + line_end(self.text) * 2).encode() + data

    def escaped(self, text: str, source: FlatEntries) -> str:
        assert isinstance(source, PropertiesEntries)
        follows_source = self._encoding == "utf-8" and source.needs_utf8 and not self._has_escapes
        special = _ESCAPED_IN_UTF8 if self.needs_utf8 or follows_source else _ESCAPED_IN_ASCII
        return special.sub(_escape, text)

    @cached_property
    def _has_escapes(self) -> bool:
        return "\\u" in self.text

    def encoded(self, text: str) -> bytes:
        if self._encoding == "utf-8":
            return self.request.encoded(text)
        return _UNENCODABLE[self._encoding].sub(_escape, text).encode(self._encoding)


class Properties(EntryCatalogue[PropertiesEntries]):
    """The filter for a properties file. A value that is a setting stays as it is."""

    def read(self, request: DocumentInput) -> PropertiesEntries:
        entries = PropertiesEntries(request)
        self.notices += entries.duplicates()
        return entries

    def message(self, key: str, form: str, text: str) -> Message:
        place, target = self.catalogue.place(key), self.request.target
        if self.catalogue.entries[key].syntax == _PRINTF_SYNTAX:
            # Neither a line break nor the argument before can take a number.
            return Message([text], place, target, "%", can_number="%n" not in text and "%<" not in text)
        if self._is_pattern(key, text) and not message_format.has_lone_apostrophe(text):
            return Message(message_format.pattern_tokens(text), place, target, "'")
        return Message([text], place, target, "")

    def translation(self, key: str, source: str, message: Message) -> str:
        if not message.is_changed:
            return source
        if not self._is_pattern(key, source):
            return message.text
        text = message_format.with_safe_choices(message.text)
        if message_format.has_lone_apostrophe(source) or ("'{" in source and "''" not in source):
            # The program may fill in its arguments without MessageFormat. This is right either way.
            return re.sub(r"(?<=\w)''?(?=\w)", "’", text)
        return text

    def _is_pattern(self, key: str, text: str) -> bool:
        syntax = self.catalogue.entries[key].syntax
        is_shown = not syntax and (self.catalogue.formats_all or message_format.shows_doubling(text))
        return is_shown or syntax == message_format.SYNTAX


def _decoded(request: DocumentInput) -> tuple[str, str]:
    """Return a file's text, and the encoding to write it in. Where Java knows no other, that is ASCII."""
    data = request.data
    if not request.encoding and (encoding := read_by_java(data, request.source or "en")):
        return data.decode(encoding), encoding
    text = request.text()
    if has_bom(data) or text.encode() == data:
        return text, "utf-8"
    return text, "latin-1" if text == data.decode("latin-1") else "ascii"


def _syntax_of(key: str, text: str) -> str:
    if is_setting(key, text):
        return SETTING
    if "{" in text and message_format.ARGUMENT.search(text):
        return message_format.SYNTAX
    return _PRINTF_SYNTAX if "%" in text and is_printf(text.replace("%n", "")) else ""


def _escape(character: re.Match[str]) -> str:
    units = character[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return _ESCAPES.get(character[0]) or "".join(f"\\u{unit}" for unit in units)
