"""Apple's `.strings` files of `"key" = "value";`, read by the rules of Core Foundation."""

import re

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.apple.filter import AppleCatalogue, refuse_compiled
from xindaya.formats.documents.catalogues.apple.variables import syntax_of
from xindaya.formats.documents.catalogues.entries import SINGLE, Entry
from xindaya.formats.documents.catalogues.flat_entries import FlatEntries
from xindaya.formats.encoding import choose_encoding, encode_like, whole_characters

_GAP = r"(?:[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/)*+"
_STRING = r"""(?>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|(?!/[/*])[A-Za-z0-9_$/:.-]++)"""
_TAIL = r"(?:(?:[ \t]*+(?://[^\r\n]*+|/\*(?:(?!\*/)[^\r\n])*+\*/))*+[ \t]*+(?:\r\n?|\n|\Z))?"
_PAIR = re.compile(
    rf"{_GAP}(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;(?P<tail>{_TAIL})", re.DOTALL
)
_START_OF_PAIR = re.compile(
    rf"{_GAP}(?:(?P<key>{_STRING})(?:{_GAP}={_GAP}(?P<value>{_STRING})?)?)?", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:[Uu](?P<hex>[0-9A-Fa-f]{1,4})|(?P<octal>[0-7]{1,3})|(?P<sign>.))", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = {character: f"\\{letter}" for letter, character in _CONTROLS.items()} | {'"': '\\"', "\\": "\\\\"}
_SPECIAL = re.compile(r'["\\\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufeff]')
# What Xcode and genstrings write where the programmer gave none.
_NO_COMMENT = "No comment provided by engineer."


class StringsEntries(FlatEntries):
    """The entries of a `.strings` file. One in UTF-16 stays so, as older tools need."""

    comment = re.compile(r"//+([^\r\n]*)|/\*(.*?)\*/", re.DOTALL)
    disabled = re.compile(rf"{_STRING}\s*+=\s*+{_STRING}\s*+;", re.DOTALL)
    separator = " = "

    def __init__(self, request: DocumentInput) -> None:
        refuse_compiled(request, b"bplist", b"<?xml")
        super().__init__(request, request.text())
        at = 0
        while pair := _PAIR.match(self.text, at):
            key, at = _unquoted(pair["key"]), pair.end()
            texts = {SINGLE: _unquoted(pair["value"]) if pair["value"] else key}
            self.add(key, pair, Entry(texts, pair.start("key"), syntax=syntax_of(texts)))
        self._require_end(at)

    def _require_end(self, at: int) -> None:
        found = _START_OF_PAIR.match(self.text, at)
        assert found
        if found["key"] is None and found.end() == len(self.text):
            return
        rest = self.text[found.end() :]
        if found["value"]:
            cause = 'a semicolon is missing, or a quotation mark in the text is not written as \\"'
        elif rest.startswith(('"', "'", "/*")) and (not found["key"] or found.end() > found.end("key")):
            cause = "a quotation or a comment is never closed"
        else:
            cause = 'this is not of the form "key" = "value";'
        raise InputError(f"{self.request.name}, {self.lines.place(found.end())}: {cause}. Repair it there.")

    def note(self, key: str) -> str:
        return super().note(key).replace(_NO_COMMENT, "").strip("* ")

    def escaped(self, text: str, source: FlatEntries) -> str:
        return '"' + _SPECIAL.sub(lambda one: _ESCAPES.get(one[0], f"\\U{ord(one[0]):04X}"), text) + '"'

    def encoded(self, text: str) -> bytes:
        request = self.request
        # UTF-16 has a NUL beside each sign.
        if b"\0" in request.data:
            encoding = choose_encoding(request.data, request.name, request.encoding).encoding
            if encoding.startswith("utf-16"):
                return encode_like(request.data, text, encoding)
        return request.encoded(text)


class Strings(AppleCatalogue[StringsEntries]):
    """The filter for a `.strings` file."""

    def read(self, request: DocumentInput) -> StringsEntries:
        entries = StringsEntries(request)
        self.notices += entries.duplicates()
        return entries


def _unquoted(string: str) -> str:
    text = string[1:-1] if string[0] in "\"'" else string
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return whole_characters(_ESCAPE.sub(_unescaped, text)) if "\\" in text else text


def _unescaped(escape: re.Match[str]) -> str:
    if escape["sign"]:
        return _CONTROLS.get(escape["sign"], escape["sign"])
    return chr(int(escape["hex"], 16) if escape["hex"] else int(escape["octal"], 8))
