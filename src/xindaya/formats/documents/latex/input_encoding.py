"""Read and change the lines by which a LaTeX file names its own encoding."""

import re

from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite

_MAGIC_ENCODING = r"(?im)^[ \t]*+%+[ \t]*+! ?TEX +encoding *= *([\w-]+)"
_CJK_ENCODING = r"\\begin\{CJK\*?\}\{(\w+)\}"
_INPUT_ENCODING = r"(?m)^[^%\r\n]{0,200}?\\usepackage\[(\w+)\]\{inputenc\}"
_CTEX_ENCODING = r"\\(?:documentclass|usepackage)\[[^\[\]]{0,200}?\b(GBK)\b[^\[\]]{0,200}\]\{ctex"
_ENCODINGS = {
    _INPUT_ENCODING: "utf8",
    _CJK_ENCODING: "UTF8",
    _CTEX_ENCODING: "UTF8",
    _MAGIC_ENCODING: "UTF-8",
}
"""Each way to name a file's encoding, with its spelling of UTF-8."""
_CODECS = {"ansinew": "cp1252", "applemac": "mac-roman", "Bg5": "big5", "GB": "gb2312"}


def declared_encoding(data: bytes) -> str | None:
    """Return the encoding that a file names for itself."""
    text = data.decode("latin-1")
    name = next((found[1] for pattern in _ENCODINGS if (found := re.search(pattern, text))), None)
    return _CODECS.get(name or "", name)


def declared_as_utf8(text: str) -> str:
    """Make a file that names another encoding name UTF-8."""
    found = ((one, name) for pattern, name in _ENCODINGS.items() for one in re.finditer(pattern, text))
    edits = [Edit(Span(*one.span(1)), name) for one, name in found if not one[1].lower().startswith("utf")]
    return Rewrite(text, edits).text
