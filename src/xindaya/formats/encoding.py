"""Choose the encoding of a file. This is the one place that does.

The order is the user's choice, the byte order mark, the format's own declaration, and then chardet's guess.
UTF-8 that is not all ASCII beats a declaration, because a file that is saved again keeps its old one.
"""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base, script

BOM = "\ufeff"

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    BOM.encode("gb18030"): "gb18030",
}
_UNICODE = ["ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
# The encodings that may be guessed, by the languages that use them. Of a file's languages, the first here
# decides, as `zh` does in a Chinese and German glossary. English is in no row: every encoding holds it.
_LEGACY = {
    "zh": ["gb18030", "big5hkscs"],
    "ja": ["cp932", "euc_jis_2004", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext"],
    "ko": ["cp949", "iso2022_kr"],
    "bs cs hr hu pl ro sk sl": ["cp1250", "iso8859-2"],
    "be bg mk ru uk": ["cp1251", "koi8-r", "koi8-u", "iso8859-5"],
    "el": ["cp1253", "iso8859-7"],
    "tr": ["cp1254"],
    "he": ["cp1255"],
    "ar fa": ["cp1256", "iso8859-6"],
    "et lt lv": ["cp1257", "iso8859-13"],
    "vi": ["cp1258"],
    "th": ["cp874"],
    "af ca da de es eu fi fr ga gl is it nb nl nn no pt sv": ["cp1252", "iso8859-15"],
}
# Programs write these labels on text in a wider encoding, and browsers read them so.
_WIDER = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "tis-620": "cp874",
}
_GOOD_CHARACTERS_FOR_A_BAD_ONE = 8
_MARKUP_HEAD_BYTES = 1 << 16
_COMMENT_OR_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)
    | (?: \A\s*+<\?xml\s[^<>]*?\bencoding
        | <meta\s(?:(?=[^<>]*?content-type)[^<>]*?|(?:[^<>"']|"[^<>"]*+"|'[^<>']*+')*?)\bcharset
      ) \s*+=\s*+["']?\s*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


class Choice(NamedTuple):
    """The encoding that was chosen for a file."""

    encoding: str
    guessed: bool = False
    """Whether this is a legacy encoding that nothing named."""


def choose_encoding(
    data: bytes,
    name: str,
    given: str | None = None,
    declared: str | None = None,
    languages: Iterable[str] = (),
) -> Choice:
    """Choose the encoding of a file from all of its bytes or, for a stream, from the first of them.

    `languages` are those that it is known to hold, which narrow a guess.
    """
    if given is not None:
        if not (known := _codec(given)):
            raise UsageError(f"Unknown encoding {given!r}. Try utf-8, utf-16, gb18030, big5 or cp1252.")
        return Choice(known)
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return Choice(encoding)

    import chardet

    ranking = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=max(len(data), 1),
        include_encodings=[*_UNICODE, *(name for names in _LEGACY.values() for name in names)],
        no_match_encoding=None,
        compat_names=False,
    )
    found = [one["encoding"] for one in ranking if one["encoding"]]
    if found and found[0].startswith("utf"):
        return Choice(found[0])
    if _is_damaged_utf8(data):
        return Choice("utf-8")
    if legacy := _legacy_codec(declared):
        return Choice(legacy)
    if not found:
        raise InputError(
            f"{name} is binary, or holds control codes. Save it as plain text, or give `encoding=`."
        )
    # chardet believes a `<meta charset>` even where it is only an example in a plain text.
    if data.isascii() and not found[0].startswith("iso2022"):
        return Choice("utf-8")
    usual = _usual_encodings(languages)
    return Choice(next((name for name in found if name in usual), found[0]), guessed=True)


def declared_in_markup(data: bytes) -> str | None:
    """Return the encoding that an XML declaration or an HTML `<meta>` names."""
    found = _COMMENT_OR_DECLARATION.finditer(data, 0, _MARKUP_HEAD_BYTES)
    return next((match[1].decode() for match in found if match[1]), None)


def read_by_java(data: bytes, language: str) -> str | None:
    """Return the encoding in which `ResourceBundle` reads a properties file, unless it must be another."""
    if has_bom(data) or b"\0" in data:
        return None
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # Chinese with no escapes cannot be in ISO-8859-1. Its build converts it from an encoding such as GBK.
    return "latin-1" if script(language) == "Latn" or b"\\u" in data else None


def has_bom(data: bytes) -> bool:
    """Tell whether a file starts with a byte order mark, in any encoding."""
    return data.startswith(tuple(_MARKS))


def encode_like(original: bytes, text: str, encoding: str) -> bytes:
    """Encode the new text of a file, with a byte order mark if the `original` has one."""
    # Some codecs, such as utf-16, write a mark of their own.
    return (BOM * (has_bom(original) and not "".encode(encoding)) + text).encode(encoding)


def whole_characters(text: str) -> str:
    """Join the surrogate pairs that two escapes make of an emoji. Half of a pair becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def guess_notice(name: str, encoding: str) -> str:
    """Return the notice that names a guessed encoding. A wrong guess raises no error."""
    return f"{name} is not UTF-8, and was read as {encoding}. If that is wrong, give `encoding=`."


def undecodable(error: UnicodeError, encoding: str, name: str, lines_read: int = 0) -> InputError:
    """Make the error for bytes that the chosen encoding cannot read."""
    before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    line = lines_read + before.count(b"\n") + 1
    return InputError(
        f"{name}, line {line}: this is not {encoding} text. "
        "Name its encoding with `encoding=` (such as gb18030), or save it as UTF-8."
    )


def _usual_encodings(languages: Iterable[str]) -> list[str]:
    """Return the legacy encodings of some languages. Unaided, chardet takes sparse Han for accents."""
    codes = set(map(base, languages))
    return next((names for row, names in _LEGACY.items() if codes.intersection(row.split())), [])


def _is_damaged_utf8(data: bytes) -> bool:
    """Tell whether only a few bytes are not UTF-8. Any other reading would garble the whole file."""
    if data.isascii():
        return False
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return good > _GOOD_CHARACTERS_FOR_A_BAD_ONE * bad


def _legacy_codec(label: str | None) -> str | None:
    """Return the codec for a declaration, unless it says nothing that chardet has not ruled out."""
    codec = _codec(label.lower().removeprefix("x-")) if label else None
    if not codec or codec.startswith(("utf", "ascii")):
        return None
    return _WIDER.get(codec, codec)


def _codec(label: str) -> str | None:
    """Return Python's name for an encoding of text. Its registry also holds codecs such as base64."""
    try:
        b" ".decode(label, "ignore")
    except (LookupError, ValueError):
        return None
    return codecs.lookup(label).name
