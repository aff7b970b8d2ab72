"""Scan a LaTeX file once, to find where each group, formula, environment and verbatim text ends."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from xindaya.core.types import Span
from xindaya.formats.documents.latex.commands import Body
from xindaya.formats.documents.latex.definitions import Definitions
from xindaya.text.edits import blanked

LINE_END = r"(?:\r\n?+|\n)"
BEGIN_DOCUMENT = re.compile(r"\\begin\s*+\{document\}")
BLANK_LINE = re.compile(rf"{LINE_END}[ \t]*+[\r\n]")

_TOKEN = (
    rf"(?P<comment>%[^\r\n]*+)|(?P<blank>{LINE_END}(?=[ \t]*+[\r\n]))"
    r"|\\(?P<edge>begin|end)\s*+\{(?P<environment>[^{}\\]{1,60})\}|\\(?P<name>[A-Za-z]++|.)|[{}\[\]$SIGNS]"
)
_BRACED = r"\{(?:[^{}\r\n]|\{[^{}\r\n]{0,500}+\}){0,2000}+\}"
_DELIMITED = r"(?P<sign>[^\sA-Za-z{}*])[^\r\n]{0,2000}?(?P=sign)"
_OPTIONS = r"\[(?:[^\[\]{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,2000}+\}|\[[^\[\]]{0,100}+\]){0,2000}+\]"
_INLINE_CODE = {
    "verb": re.compile(r"\*?(?P<sign>[^\sA-Za-z}*])[^\r\n]{0,2000}?(?P=sign)"),
    "Verb": re.compile(rf"\*?(?:{_OPTIONS})?+(?:{_BRACED}|{_DELIMITED})"),
    "lstinline": re.compile(rf"(?:{_OPTIONS})?+(?:{_BRACED}|{_DELIMITED})"),
    "mintinline": re.compile(rf"(?:{_OPTIONS})?+\{{[\w+#-]{{1,40}}\}}(?:{_BRACED}|{_DELIMITED})"),
}
_INLINE_CODE["mint"] = _INLINE_CODE["mintinline"]
_ADDRESSES = frozenset(["url", "href", "path", "nolinkurl"])
_ADDRESS = re.compile(rf"[ \t]*+({_BRACED})")
_LISTING_OPTIONS = re.compile(rf"[ \t]*+{_OPTIONS}")
# What lies between these is for TeX alone.
_REGIONS = {
    "makeatletter": "makeatother",
    "ExplSyntaxOn": "ExplSyntaxOff",
    "csname": "endcsname",
    "(": ")",
}
_REGION_ENDS = frozenset(_REGIONS.values())
# Physicists' usual short names for equations, whose definitions may be in another file.
_USUAL_MATH_STARTS = frozenset("be beq bea beqa beqn ba".split())
_USUAL_MATH_ENDS = frozenset("ee eeq eea eeqa eeqn ea".split())
_CONDITION = re.compile(r"if(?!f$|thenelse|toggle|bool|def$|str)")


@dataclass
class _Group:
    """What has been opened, and not yet closed, directly within one pair of braces."""

    start: int
    brackets: list[int] = field(default_factory=list)
    dollars: str = ""
    dollar_start: int = 0
    opened: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The starts of environments and the like, by the name that closes them."""


class Source:
    """The text of a LaTeX file, with the extent of all that it opens and closes."""

    def __init__(self, text: str) -> None:
        self.text, self.definitions = text, Definitions(text)
        self.ends: dict[int, int] = {}
        """The end of what opens at each position. What is never closed has none."""
        self.inline_code: set[int] = set()
        """The start of each `\\verb` and the like."""
        self._hidden: list[Span] = []
        self._groups, self._unclosed = [_Group(-1)], set[str]()
        self._conditions: list[int | None] = []
        """For each open `\\if` within an `\\iffalse`, its start if it is one too."""
        pattern, at = re.compile(_TOKEN.replace("SIGNS", self.definitions.short_verbs), re.DOTALL), 0
        while token := pattern.search(text, at):
            at = self._scan(token) or token.end()

    def code(self) -> str:
        """Return the text with spaces in place of its comments and its verbatim text."""
        return blanked(self.text, self._hidden)

    def _scan(self, token: re.Match[str]) -> int | None:
        """Take note of a token. Return where to go on, if it starts more than itself."""
        group, sign = self._groups[-1], token[0]
        if token["name"]:
            return self._command(token["name"], token)
        if token["edge"]:
            return self._environment(token["environment"].strip(), token)
        if token["comment"]:
            self._hidden.append(Span(*token.span()))
        elif token["blank"]:
            group.dollars, group.brackets = "", []
        elif sign == "{":
            self._groups.append(_Group(token.start()))
        elif sign == "}":
            if len(self._groups) > 1:
                self.ends[self._groups.pop().start] = token.end()
        elif sign == "[":
            group.brackets.append(token.start())
        elif sign == "]":
            self.ends.update(dict.fromkeys(group.brackets, token.end()))
            group.brackets = []
        elif sign == "$":
            return self._dollar(group, token.start())
        elif code := _INLINE_CODE["verb"].match(self.text, token.start()):
            return self._inline_code(token.start(), code.end())
        return None

    def _dollar(self, group: _Group, at: int) -> int:
        signs = "$$" if self.text.startswith("$$", at) and group.dollars != "$" else "$"
        if not group.dollars:
            group.dollars, group.dollar_start = signs, at
        elif signs == group.dollars:
            group.dollars, self.ends[group.dollar_start] = "", at + len(signs)
        return at + len(signs)

    def _inline_code(self, start: int, end: int) -> int:
        self.ends[start] = end
        self.inline_code.add(start)
        self._hidden.append(Span(start, end))
        return end

    def _command(self, name: str, token: re.Match[str]) -> int | None:
        if name in _INLINE_CODE and (code := _INLINE_CODE[name].match(self.text, token.end())):
            return self._inline_code(token.start(), code.end())
        if name in _ADDRESSES and (address := _ADDRESS.match(self.text, token.end())):
            self.ends[address.start(1)] = address.end()
            return address.end()
        if name in ("[", "]") or name in self.definitions.math_edges:
            self._edge("equation", self.definitions.math_edges.get(name, name == "["), token)
        elif name in _REGIONS or name in _REGION_ENDS:
            self._edge(f"\\{_REGIONS.get(name, name)}", name in _REGIONS, token)
        elif name in _USUAL_MATH_STARTS or name in _USUAL_MATH_ENDS:
            if name not in self.definitions.commands and not self._groups[-1].dollars:
                self._edge("\\ee", name in _USUAL_MATH_STARTS, token)
        elif name == "iffalse" or self._conditions:
            self._condition(name, token)
        return None

    def _condition(self, name: str, token: re.Match[str]) -> None:
        """Find the end of what `\\iffalse` leaves out."""
        if _CONDITION.match(name):
            self._conditions.append(token.start() if name == "iffalse" else None)
        elif name in ("else", "fi"):
            if (start := self._conditions[-1]) is not None:
                self.ends.setdefault(start, token.end())
            if name == "fi":
                self._conditions.pop()

    def _environment(self, name: str, token: re.Match[str]) -> int | None:
        body, opens = self.definitions.environment(name).body, token["edge"] == "begin"
        if body is not Body.VERBATIM:
            self._edge("equation" if body is Body.MATH else name, opens, token)
        elif opens and name not in self._unclosed:
            return self._verbatim(name, token)
        return None

    def _verbatim(self, name: str, token: re.Match[str]) -> int | None:
        closing = f"\\end{{{name}}}"
        if (end := self.text.find(closing, token.end())) < 0:
            self._unclosed.add(name)
            return None
        self.ends[token.start()] = end + len(closing)
        self._hidden.append(Span(token.end(), end))
        if options := _LISTING_OPTIONS.match(self.text, token.end(), end):
            # A listing's caption is among its options, so the groups there must be known.
            start = options.start() + options[0].index("[")
            inner = Source(self.text[start : options.end()]).ends
            self.ends.update({start + opening: start + closed for opening, closed in inner.items()})
            self.ends[start] = options.end()
        return end + len(closing)

    def _edge(self, name: str, opens: bool, token: re.Match[str]) -> None:
        starts = self._groups[-1].opened[name]
        if opens:
            starts.append(token.start())
        elif starts:
            self.ends[starts.pop()] = token.end()
