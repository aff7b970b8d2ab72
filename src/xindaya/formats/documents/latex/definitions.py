"""Learn how to read the commands and environments that a file defines for itself."""

import re
from itertools import islice

import regex

from xindaya.formats.documents.latex.commands import (
    BODIES_BY_NAME,
    COMMANDS,
    ENVIRONMENTS,
    Body,
    Command,
    Environment,
    Role,
)

_LONGEST_BODY, _MOST_USES = 2000, 10
_COMMENT = re.compile(r"(\\.)|%[^\r\n]*+")
_NAME = r"\s*+\{?\s*+\\(?P<name>[A-Za-z]++)\s*+\}?\s*+"
_COUNT = r"(?:\[(?P<count>\d)\]\s*+(?P<default>\[[^\[\]]{0,200}\]\s*+)?)?(?=\{)"
_COMMAND = re.compile(rf"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand)\*?{_NAME}{_COUNT}")
_PLAIN_COMMAND = re.compile(
    r"\\[gex]?def\s*+\\(?P<name>[A-Za-z]++)\s*+(?:#(?P<count>\d))*+(?P<default>)(?=\{)"
)
_BRACED_NAME = r"\*?\s*+(?:\[[^\[\]]{0,200}\])?\{(?P<name>[^{}\\]{1,60})\}"
_ENVIRONMENT = re.compile(rf"\\newenvironment{_BRACED_NAME}\s*+{_COUNT}")
_THEOREM = re.compile(rf"\\(?:newtheorem|declaretheorem|spnewtheorem){_BRACED_NAME}")
_VERBATIM = re.compile(
    rf"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting|excludecomment){_BRACED_NAME}"
)
_SHORT_VERB = re.compile(r"\\(?:(?:Make|Define)ShortVerb\*?|lstMakeShortInline)\s*+\{?\\?([|\"!+@])")
_GROUP = regex.compile(r"(?s)\{((?:[^{}\\]++|\\.|(?R))*+)\}")
_EDGE = re.compile(r"\\(begin|end)\s*+\{([^{}]*+)\}|(?<!\\)\\([\[\]])")
_ENCLOSING = regex.compile(r"(?r)\\([A-Za-z]+)\*?(?:\{[^{}]*\})?\{[^{}]*")
_ONLY_COMMANDS = re.compile(r"(?:\s*+\\(?!xspace)[A-Za-z]++\*?(?:\{[^{}]*+\})*+)++\s*+")
_NOT_TEXT = re.compile(r"\$|\\(?:ensuremath|tt|ttfamily|csname|math[a-z]+)(?![A-Za-z])")


class Definitions:
    """The commands and environments of one file: those that are known, and its own."""

    def __init__(self, text: str) -> None:
        text = _COMMENT.sub(r"\1", text)
        self.commands = dict(COMMANDS)
        self._environments = dict(ENVIRONMENTS)
        self.math_edges: dict[str, bool] = {}
        """The commands that stand for the start (True) or the end of display mathematics, as `\\be` may."""
        self.short_verbs = "".join(sorted(set(_SHORT_VERB.findall(text))))
        """The characters that go around verbatim text with no `\\verb`."""
        self.math_signs = "$#^\\" + "_" * (not re.search(r"[{,]underscore[},]", text))
        """The characters that are an error in prose."""
        for found in _ENVIRONMENT.finditer(text):
            self._learn_environment(found["name"], _body(found))
        self._environments |= {one["name"]: Environment(Body.PROSE, "O") for one in _THEOREM.finditer(text)}
        self._environments |= {
            one["name"]: Environment(Body.VERBATIM, "k") for one in _VERBATIM.finditer(text)
        }
        for found in (*_COMMAND.finditer(text), *_PLAIN_COMMAND.finditer(text)):
            if found["name"] not in COMMANDS:
                self._learn_command(
                    found["name"], int(found["count"] or 0), bool(found["default"]), _body(found)
                )

    def environment(self, name: str) -> Environment:
        """Return how to read an environment. An unknown one is prose, unless its name says otherwise."""
        known = self._environments.get(name) or self._environments.get(name.removesuffix("*"))
        guesses = (body for body, names in BODIES_BY_NAME.items() if names.search(name))
        return known or Environment(next(guesses, Body.PROSE))

    def _learn_environment(self, name: str, opening: str) -> None:
        """Give an environment the body of the last one that it opens."""
        edges = _EDGE.findall(opening)
        if "\\verbatim" in opening:
            self._environments[name] = Environment(Body.VERBATIM)
        elif edges and (edges[-1][0] == "begin" or edges[-1][2] == "["):
            self._environments[name] = Environment(self.environment(edges[-1][1] or "equation").body)
        elif name not in ENVIRONMENTS and "$" not in opening:
            self._environments[name] = Environment(Body.PROSE)

    def _learn_command(self, name: str, count: int, has_default: bool, body: str) -> None:
        edges = _EDGE.findall(body)
        depth = sum(1 if "begin" in edge or "[" in edge else -1 for edge in edges)
        if depth and any(self.environment(edge[1] or "equation").body is Body.MATH for edge in edges):
            self.math_edges[name] = depth > 0
            return
        signature = "".join(self._argument(body, number) for number in range(1, count + 1))
        signature = "o" + signature[1:] if has_default else signature
        used = [self.commands[one] for one in re.findall(r"\\([A-Za-z]+)", body) if one in self.commands]
        roles = {command.role for command in used}
        if edges or Role.BLOCK in roles:
            kinds = [command.kind for command in used if command.kind == "heading"]
            self.commands[name] = Command(Role.BLOCK, signature, *kinds[:1])
        elif signature.strip("om"):
            self.commands[name] = Command(Role.MARK if "\\footnote" in body else Role.PAIRED, signature)
        else:
            # A font or a space has no letters of its own.
            is_mark = roles == {Role.MARK} and _ONLY_COMMANDS.fullmatch(body)
            self.commands[name] = Command(Role.MARK if is_mark else Role.WORD, signature)

    def _argument(self, body: str, number: int) -> str:
        """Return the letter of a signature for an argument, from the commands that it is passed to."""
        uses = [
            _ENCLOSING.match(body, 0, use.start())
            for use in islice(re.finditer(f"#{number}", body), _MOST_USES)
        ]
        known = [self.commands.get(use[1]) if use else None for use in uses]
        letters = {command.signature[-1:] if command else "" for command in known}
        if not uses or "m" in letters or _NOT_TEXT.search(body):
            return "m"
        return "M" if letters == {"M"} and "\\href" not in body else "G"


def _body(definition: re.Match[str]) -> str:
    """Return the text in the braces after a definition's name, or nothing if it is very long."""
    group = _GROUP.match(definition.string[definition.end() : definition.end() + _LONGEST_BODY])
    return group[1] if group else ""
