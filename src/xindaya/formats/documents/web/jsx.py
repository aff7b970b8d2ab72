"""Read the JavaScript in MDX: imports and exports, JSX's tags, and expressions. None of it is ever run."""

import re
from collections.abc import Iterator
from functools import lru_cache

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from xindaya.formats.documents.web.html_tokens import Attribute, Kind, Token

MDX = "mdx"
"""A key of the environment, set for a file of MDX."""

_NAME = r"[^\W\d][\w$.-]*+(?::(?!/)[\w$.-]++)?"
_TAG_START = re.compile(rf"<(?P<slash>/\s*)?(?:(?P<name>{_NAME})|(?=>))")
_ATTRIBUTE = re.compile(rf"""\s*+(?:(?P<name>{_NAME})(?:\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+')?)?|(?=\{{))""")
_TAG_END = re.compile(r"\s*+(/\s*+)?>")
# Docusaurus takes these out before MDX sees them.
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
# An apostrophe after a letter is in JSX's text, and so are the slashes of an address.
_IN_CODE = re.compile(
    r"""[{}]|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
    r"|/\*(?:(?!/\*).)*?\*/|(?<![^\s{])//[^\n]*|[()\[\]]|\n[ \t]*(?=\n)|\\.",
    re.DOTALL,
)
_ESM = re.compile(r"(?:import|export) ")
_SPACE = re.compile(r"""\{\s*(["'`]) \1\s*\}""")
_ONLY_COMMENT = re.compile(r"\{\s*(?:/\*.*\*/\s*)?\}", re.DOTALL)
_SPACES = re.compile(r"[ \t]*")
# The children of these components are code, keys, formulas or the names of files.
_CODE_COMPONENT = re.compile(
    r"(?:Inline)?Code(?:Block)?|Pre|Kbd|Key|FileTree|Mermaid|(?:Inline|Block)?Math|Te[xX]"
)


class Source:
    """A text in which tags and expressions are found. Each brace is matched once, even if it never closes."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._ends: dict[int, int | None] = {}

    def expression_end(self, start: int) -> int | None:
        """Return where the expression that starts at a brace ends."""
        if start not in self._ends:
            opened: list[int] = []
            for found in _IN_CODE.finditer(self.text, start):
                if found[0] == "{":
                    if self._ends.get(found.start(), 0) is None:
                        break
                    opened.append(found.start())
                elif found[0] == "}":
                    self._ends[opened.pop()] = found.end()
                    if not opened:
                        break
            self._ends |= dict.fromkeys(opened)
        return self._ends[start]

    def token(self, start: int, line: int = 1) -> Token | None:
        """Return the tag, the expression or the comment that starts at an offset, if one does."""
        if self.text.startswith("{", start):
            source = self.text[start : self.expression_end(start) or start]
            if _SPACE.fullmatch(source):
                return Token(Kind.TEXT, source, line, " ")
            if _ONLY_COMMENT.fullmatch(source):
                return Token(Kind.SILENT, source, line)
            return (
                Token(Kind.WORD, source, line, source if re.fullmatch(r"\{[\w.]+\}", source) else "{0}")
                if source
                else None
            )
        if comment := _COMMENT.match(self.text, start):
            return Token(Kind.SILENT, comment[0], line)
        return self._tag(opening, line) if (opening := _TAG_START.match(self.text, start)) else None

    def _tag(self, opening: re.Match[str], line: int) -> Token | None:
        start, at, attributes = opening.start(), opening.end(), []
        name = opening["name"] or "Fragment"
        while found := _ATTRIBUTE.match(self.text, at):
            if value := found["value"]:
                own = found["name"].lower().replace("classname", "class")
                attributes.append(Attribute(own, value[1:-1], value[0], at - start, found.end() - start))
            at = found.end()
            if self.text.startswith("{", at) and not (at := self.expression_end(at) or 0):
                return None
        if not (end := _TAG_END.match(self.text, at)):
            return None
        if _CODE_COMPONENT.fullmatch(name):
            name, attributes = "code", []
        elif not name.islower():
            # A component's `lang` is more often a programming language.
            attributes = [one for one in attributes if one.name != "lang"]
        kind, source = Kind.END if opening["slash"] else Kind.START, self.text[start : end.end()]
        return Token(kind, source, line, name=name, attributes=tuple(attributes), is_empty=bool(end[1]))

    def tokens(self, start: int, line: int = 1) -> Iterator[Token]:
        """Yield the tags and expressions that follow each other from an offset, and the spaces after each."""
        while token := self.token(start, line):
            line += token.source.count("\n")
            space = next(_SPACES.finditer(self.text, start + len(token.source)))
            yield from (token, Token(Kind.TEXT, space[0], line, space[0]))
            start = space.end()


_source = lru_cache(maxsize=2)(Source)


def esm(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pass over imports and exports, which run to the first blank line outside their brackets."""
    if state.level or state.sCount[line] or not _ESM.match(state.src, state.bMarks[line]):
        return False
    depth, stop = 0, len(state.src)
    for found in _IN_CODE.finditer(state.src, state.bMarks[line]):
        depth += (found[0] in "{([") - (found[0] in "})]")
        if found[0][0] == "\n" and depth <= 0:
            stop = found.start()
            break
    state.line = min(end, line + state.src.count("\n", state.bMarks[line], stop) + 1)
    return True


def flow(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read lines that have only tags and expressions. What follows them is Markdown, at any indent."""
    start = state.bMarks[line] + state.tShift[line]
    content = "".join(token.source for token in _source(state.src).tokens(start))
    after = line + content.count("\n") + 1
    if not content or after > end or start + len(content) < state.eMarks[after - 1]:
        return False
    if not silent:
        token = state.push("jsx", "", 0)
        token.map, token.content, state.line = [line, after], content.rstrip(), after
    return True


def paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a paragraph. Unlike in CommonMark, a line that is far indented may end it."""
    rules, outer, state.parentType = state.md.block.ruler.getRules("paragraph"), state.parentType, "paragraph"
    after = line + 1
    while after < state.lineMax and not state.isEmpty(after):
        # A negative indent marks a lazy line of a quotation, which has been checked.
        if state.sCount[after] >= 0 and any(rule(state, after, state.lineMax, True) for rule in rules):
            break
        after += 1
    state.push("paragraph_open", "p", 1).map = [line, after]
    token = state.push("inline", "", 0)
    token.content, token.map = state.getLines(line, after, state.blkIndent, False).strip(), [line, after]
    state.push("paragraph_close", "p", -1)
    state.line, state.parentType = after, outer
    return True


def list_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a list, whose items may be at any indent."""
    outer, state.listIndent = state.listIndent, -1
    is_list = rules_block.list_block(state, line, end, silent)
    state.listIndent = outer
    return is_list


def inline(state: StateInline, silent: bool) -> bool:
    """Read a tag or an expression within a paragraph."""
    token = _source(state.src).token(state.pos) if state.src[state.pos] in "<{" else None
    if not token or state.pos + len(token.source) > state.posMax:
        return False
    if not silent:
        state.push("jsx", "", 0).meta["token"] = token
    state.pos += len(token.source)
    return True
