"""Tell which YAML scalars are strings, and write a string so that every parser reads it back.

Parsers disagree about what has no quotes: PyYAML and Ruby's Psych follow YAML 1.1, where `no` is false, and
Psych adds symbols and `1,000`. So a text is written without quotes only if all of them take it for a string.
"""

import re

from xindaya.formats.documents.catalogues.yaml.nodes import Node

_STRING_TAGS = (None, "!", "tag:yaml.org,2002:str")
# Numbers in any base, dates and times, and the words and signs that have a meaning.
_OTHER_TYPE = re.compile(
    r"[-+]?(?:0[xX][\da-fA-F_,]++|0[oObB][\d_,]++|[.\d][\d_.,:]*+(?:[eE][-+]?\d++)?|\.(?i:inf|nan))|~|=|<<|"
    r"|-?\d{4}-\d\d?-\d\d?(?:[Tt\s][-+\d:.\s]++Z?)?"
    r"|(?i:null|true|false|yes|no|on|off)|:[^\s:]++"
)
_ANSWERS = frozenset({"Yes", "No", "On", "Off"})
# YAML 1.1 takes U+0085, U+2028 and U+2029 for line ends.
_UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_UNPRINTABLE}]")
_NEEDS_QUOTES = re.compile(
    rf"""\A(?:[-?:,\[\]{{}}#&*!|>'"%@`\s]|\.\.\.|[yYnN]\Z)|[\s:]\Z|:\s|\s#|[\t\n{_UNPRINTABLE}]"""
)
_FLOW_SIGN = re.compile(r"[,\[\]{}:?]")
_ESCAPED = re.compile(rf'["\\\t\n{_UNPRINTABLE}]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_FOLDED_BREAK = re.compile(r"(?m)^([^ \t\n].*+)(?=\n++[^ \t\n])")
_FOLD = re.compile(r"(?<=\S) (?=\S)")
_WIDTH = 80
_LARGEST_INDICATOR = 9


def is_string(node: Node, *, is_rails: bool) -> bool:
    """Tell whether a node is a string. Outside Rails, `Yes` and `Off` with a capital are, as in YAML 1.2."""
    if node.kind != "scalar" or node.tag not in _STRING_TAGS:
        return False
    if node.style or node.tag == _STRING_TAGS[-1] or not has_other_type(node.value):
        return True
    return not is_rails and node.value in _ANSWERS


def has_other_type(plain: str) -> bool:
    """Tell whether some parser takes a scalar with no quotes for a number, a date or another non-string."""
    return bool(_OTHER_TYPE.fullmatch(plain))


def needs_quotes(text: str) -> bool:
    """Tell whether some parser would misread a string that has no quotes, outside brackets and braces."""
    return bool(_NEEDS_QUOTES.search(text)) or has_other_type(text)


def inline_scalar(text: str, style: str, *, is_in_flow: bool) -> str:
    """Write a string on one line: in `style` if that can hold it, and otherwise in double quotes."""
    if not (style or needs_quotes(text) or (is_in_flow and _FLOW_SIGN.search(text))):
        return text
    if style == "'" and "\n" not in text and not _NEEDS_ESCAPE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return f'"{_ESCAPED.sub(_escape, text)}"'


def _escape(found: re.Match[str]) -> str:
    # libyaml refuses the escape of half a surrogate pair.
    return _ESCAPES.get(found[0]) or f"\\u{0xFFFD if 0xD800 <= ord(found[0]) < 0xE000 else ord(found[0]):04X}"


def block_scalar(
    text: str, style: str, column: int, step: int, *, may_keep: bool = False
) -> list[str] | None:
    """Return the header and the lines of a `|` or `>` scalar, or None if such a scalar cannot hold the text.

    Its lines are `step` spaces to the right of `column`, where its key is. `may_keep` allows the header `|+`,
    which is safe only where no blank line follows.
    """
    body = text.rstrip("\n")
    ends = len(text) - len(body)
    needs_indicator = body.lstrip("\n").startswith((" ", "\t"))
    if _NEEDS_ESCAPE.search(text) or not body.rpartition("\n")[2].strip():
        return None
    if (ends > 1 and not may_keep) or (needs_indicator and step > _LARGEST_INDICATOR):
        return None
    header = style + str(step) * needs_indicator + ("-" if not ends else "+" * may_keep)
    lines = body.split("\n")
    if style == ">":
        # One line end between two lines of a folded scalar is a space, so a real one takes a blank line.
        lines = _FOLDED_BREAK.sub("\\1\n", body).split("\n")
        lines = [part for line in lines for part in _wrapped(line, max(_WIDTH - column - step, _WIDTH // 2))]
    return [header, *(line and " " * (column + step) + line for line in lines), *[""] * (ends - 1)]


def _wrapped(line: str, width: int) -> list[str]:
    """Break a line of a folded scalar at single spaces. One that is indented is never folded."""
    if line.startswith((" ", "\t")):
        return [line]
    lines: list[str] = []
    for word in _FOLD.split(line):
        if lines and len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
