"""Read LaTeX's spellings of characters, and write characters so that TeX takes none of them for syntax."""

import re
import unicodedata

import regex

_ACCENTS = dict(
    zip(
        "`'^\"~=.uvHckrdb",
        "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0328\u030a\u0323\u0331",
        strict=True,
    )
)
_LETTERS = dict(zip("ss ae AE oe OE aa AA o O l L i j".split(), "ßæÆœŒåÅøØłŁıȷ", strict=True))
_NAMED = {
    **_LETTERS,
    **dict.fromkeys(["ldots", "dots", "textellipsis"], "…"),
    **dict.fromkeys(["copyright", "textcopyright"], "©"),
    **dict.fromkeys(["pounds", "textsterling"], "£"),
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textasciigrave": "`",
    "textunderscore": "_",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textendash": "–",
    "textemdash": "—",
    "textquotedblleft": "“",
    "textquotedblright": "”",
    "textquoteleft": "‘",
    "textquoteright": "’",
    "textregistered": "®",
    "texttrademark": "™",
    "textdegree": "°",
    "texteuro": "€",
    "S": "§",
    "slash": "/",
    "relax": "",
}
NO_BREAK_SPACE, _THIN_SPACE = "\xa0", "\u202f"
# The last three only adjust spacing and hyphenation, for words that a translation does not have.
_SYMBOLS = {**{sign: sign for sign in "%&$#_{}"}, ",": _THIN_SPACE, "@": "", "/": "", "-": ""}

_BASE = r"[A-Za-z]|\\[ij](?![A-Za-z])[ \t]*+"
_SPELLING = (
    rf"\\(?P<accent>[`'^\"~=.]|[uvHckrdb](?![A-Za-z]))[ \t]*+(?:(?P<base>{_BASE})|\{{(?P<base>{_BASE}|)\}})"
    rf"|\\(?P<letter>{'|'.join(_LETTERS)})(?![A-Za-z])[ \t]*+"
    rf"|\\(?P<name>{'|'.join(_NAMED)})(?![A-Za-z])|\\(?P<symbol>[%&$#_{{}},@/-])"
)
SPELLING = regex.compile(rf"{_SPELLING}|\{{(?:{_SPELLING}|(?P<bracket>[\[\]])|)\}}")
"""One character as a command, such as `\\'e` or `{\\ss}`. An empty group is one too, of no character."""

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "!`": "¡", "?`": "¿", "`": "‘"}
_LIGATURE = re.compile("|".join(map(re.escape, _LIGATURES)))
_SINGLE_QUOTATION = re.compile(r"(‘[^‘']*+)'(?!\w)")

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "%&$#_{}"},
    # TeX's first font encoding has other signs in the places of < > and |.
    **{
        sign: f"\\{name}{{}}"
        for name, sign in _NAMED.items()
        if name.startswith("text") and sign in "\\~^`<>|"
    },
    NO_BREAK_SPACE: "~",
    _THIN_SPACE: "\\,",
}
_WIDE_ESCAPES = str.maketrans(_ESCAPES)
_NARROW_ESCAPES = str.maketrans(
    _ESCAPES | {"—": "---", "–": "--", "“": "``", "”": "''", "‘": "`", "’": "'", "…": "\\ldots{}"}
)
_BREAK = re.compile(r"[\t\r\n\v\f\x85\u2028\u2029]+")
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[—–])"(?=\w)')
_WOULD_JOIN = re.compile(r"(?<=[-–—])(?=[-–—])|(?<=['’”])(?=['’”])|(?<=[‘“!?])(?=[‘“])")
_WOULD_JOIN_WIDE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")


def spelt_character(spelling: "regex.Match[str]") -> str:
    """Return the character of a match of `SPELLING`."""
    if accent := spelling["accent"]:
        letter = spelling["base"].strip("\\ \t")
        return unicodedata.normalize("NFC", letter + _ACCENTS[accent]) if letter else accent
    if name := spelling["letter"] or spelling["name"]:
        return _NAMED[name]
    return _SYMBOLS.get(spelling["symbol"]) or spelling["bracket"] or ""


def without_ligatures(text: str) -> str:
    """Turn TeX's quotation marks and dashes, such as `---`, into the characters that it sets for them."""
    text = _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
    return _SINGLE_QUOTATION.sub(r"\1’", text) if "‘" in text else text


def escaped(text: str, *, is_wide: bool) -> str:
    """Write characters for TeX.

    Chinese and Japanese (`is_wide`) keep their quotation marks and dashes. Other languages get TeX's own
    spellings, since a document that can set Chinese would set those characters in full width.
    """
    # A straight quotation mark is set as a closing one, and some of babel's languages make it a command.
    text = _OPENING_QUOTE.sub("“", _BREAK.sub(" ", text)).replace('"', "”")
    pieces = (_WOULD_JOIN_WIDE if is_wide else _WOULD_JOIN).split(text)
    return "{}".join(piece.translate(_WIDE_ESCAPES if is_wide else _NARROW_ESCAPES) for piece in pieces)
