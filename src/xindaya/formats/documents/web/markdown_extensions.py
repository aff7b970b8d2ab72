"""Block rules for markdown-it that know the syntax of MkDocs, Hugo, Jekyll, Docusaurus, VitePress and Pandoc.

They keep that syntax out of paragraphs. Text within a line of syntax becomes a `label` token.
"""

import re
from collections.abc import Sequence

import regex
from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

from xindaya.formats.documents.web.html_tokens import CODE_BLOCK
from xindaya.formats.documents.web.markdown_tables import BORDER, DrawnTable, read_columns, read_grid
from xindaya.text.syntax import TEMPLATE, TEX

FOOTNOTE = r"\[\^[^\[\]\s]{1,100}\]"
IN_GRID = "in_grid"
"""A key of the environment, set while the cells of a grid table are parsed."""

# A footnote, and MkDocs's admonitions and tabs, hold blocks that are indented by four.
_CONTAINER = re.compile(rf"{FOOTNOTE}:[ \t]*|(?:!!!|\?\?\?\+?) ?[\w\"].*|===[!+]{{0,2}} +\".*")
_DEFINITION = re.compile(r"[:~][ \t]+(?=\S)")
_DIRECTIVE = re.compile(
    r":::.*|///.*|<<< .*|-+8<-+.*|@tab\b.*|\*\[[^\[\]]+\]:.*|\[![a-zA-Z]+[ -][^\[\]]*(?:=|\[).*\]"
    rf"|(?:\{{%[^%]*%\}}|\{{\{{[<%#][^{{}}]*\}}\}}|\{{:[^{{}}]*\}}|\{{ ?[#.][^{{}}]*\}}|\{{!.*!\}}|{BORDER}"
    r"|\[\[?_?(?:TOC|toc)_?\]\]?|\([\w:.-]+\)=|<!-- ?(?:more|truncate) ?-->)\s*"
    r"|import .* from ['\"][^'\"]*['\"];?\s*"
)
_OPTION = re.compile(r":[\w-]+:(?: .*)?")
# The name of the group tells how its text is enclosed.
_TITLE = regex.compile(
    r"""(?:!!!|\?\?\?\+?|===[!+]{0,2})[\w -]*+"(?P<title>.*)"\s*$
      | (?:!!!|\?\?\?\+?)[ ]?[\w-]++[ ]++(?P<title>[^\sa-z].*)
      | :{3,}+[ ]?[\w-]++\[(?P<bracketed>.*)\]
      | (?::::|\{\{[<%]|\{%[ ]include[ ]).*?[ {](?:title|caption|alt|summary)="(?P<quoted>[^"{}]*)"
      | :{3,}+[ ]*+(?:[\w-]++|\{[\w-]++\})[ ]++
        (?![^\s=]*+=|\S*[/.]\w\S*+\s*+$)(?P<title>[^\s{:](?:(?![ ]\{|[ ]:::).)*)
      | /{3,}+[ ]*+[\w-]++(?<!html)[ ]*+\|[ ]*+(?P<title>[^\s\#<^].*)
      | @tab\S*+[ ]++(?P<title>[^\#]*)
      | \*\[[^\[\]]+\]:[ ]*+(?P<title>.*)""",
    regex.VERBOSE,
)
# JSX's expressions, up to six deep.
_BRACES = "(?P<braces>" + r"\{(?:[^{}]|" * 5 + r"\{[^{}]*+\}" + r")*+\}" * 5 + ")"
# Docusaurus and VitePress have components, whose names have a capital. Others mark a tag with `markdown`.
_TAG_AROUND_MARKDOWN = regex.compile(
    rf"""<(?:/?(?P<component>[A-Z][\w.]*[a-z][\w.]*+)|[a-z]++(?=\s[^<>]*?(?<=\s)markdown\b(?!=["']?0)))"""
    rf"""(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^<>"'{{}}])*+>[ \t]*+$""",
    regex.MULTILINE,
)
_CODE_BLOCK = re.compile(CODE_BLOCK, re.DOTALL)
_KEPT_LINES = re.compile(
    rf"(?:{CODE_BLOCK}|(?={{[{{%])(?>{TEMPLATE})|\\?(?P<math>{TEX})"
    rf"(?:[ \t]*(?:\{{[^{{}}\n]*\}}|\([\w:-]+\)|[.,]))?"
    r"|import (?:type )?(?:\w+, )?\{[\w\s,]*\} from [^\n]*"
    r"|export (?:const \w+ =|(?:default )?function \w*\(|default \{)[^\n]*(?:\n(?:\n*[ \t]|[})\]])[^\n]*)*"
    r")[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_MARKDOWN_SIGN = r"(?:\]\(|\]\[|\*\*|`)"
_MARKDOWN_AFTER_TAG = re.compile(
    r"<!--[^<>\n]*-->[ \t]*+[^\s<]"
    r"""|<[a-z]++\s[^<>\n]*?(?<=\s)markdown\b(?!=["']?0)[^<>\n]*+>[ \t]*+[^\s<]"""
    rf"|<(?:b|em|i|small|span|strong|sub|sup)\b[^<>\n]*+>[ \t]*\n(?:[^<\n]|\n(?![ \t]*\n))*?{_MARKDOWN_SIGN}"
)
_MARKDOWN_AFTER_END_TAG = re.compile(r"</\w+>[ \t]*\n[ \t]{0,3}(?:[\[#>]|[-*+] |```|:::|!!!)")
_COLUMN_RULE = re.compile(r"-{2,}(?: +-{2,})+ *")
_BARRED_RULE = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:?)? *")
_MATH_SIGN = re.compile(r"\\[A-Za-z]{2}|[\^_=+<>{}]")
_CITATION = re.compile(r"\\\[[1-9]\d*+(?:[,–-] ?\d++)*+\\\]")
_PLAIN_WORD = regex.compile(r"\p{Han}|\b(?!sin|cos|tan|log|exp)\p{L}{3,}")
_PLAIN_WORDS = regex.compile(r"(?:\b\p{L}{2,},?\s){3}|\p{Han}{2}")
_BETWEEN_BARS = re.compile(r"(?:`[^`]*`|\\.|[^|])+")


def is_math(tex: str) -> bool:
    """Tell TeX from prose in escaped brackets, such as `\\[see above\\]` or the citation `\\[12\\]`."""
    if _CITATION.fullmatch(tex):
        return False
    if tex.lstrip("\\")[0] not in "([" or re.search(r"\\[A-Za-z]{2}", tex):
        return True
    return not (_PLAIN_WORDS if _MATH_SIGN.search(tex) else _PLAIN_WORD).search(tex)


def container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a footnote, an admonition or a tab."""
    if not (match := _CONTAINER.match(_line(state, line))) or state.is_code_block(line):
        return False
    if not silent:
        _add_title(state, line)
        _read_inside(state, "container", line, end, match.end(), state.blkIndent + 4)
    return True


def definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a definition, which starts with a colon under its term."""
    if not (match := _DEFINITION.match(_line(state, line))) or state.is_code_block(line):
        return False
    if not silent:
        indent = state.sCount[line] + min(len(match[0].expandtabs(4)), 4)
        _read_inside(state, "definition", line, end, match.end(), indent)
    return True


def directive(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pass over a line of syntax, but for any title in it."""
    if not _DIRECTIVE.fullmatch(_line(state, line)) or state.is_code_block(line):
        return False
    if not silent:
        _add_title(state, line)
        state.line = line + 1
        has_options = _line(state, line).startswith(":::")
        while has_options and state.line < end and _OPTION.fullmatch(_line(state, state.line)):
            state.line += 1
    return True


def kept_lines(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pass over a formula, a template's code or a script that takes several lines."""
    match = _KEPT_LINES.match(state.src, _start(state, line))
    if not match or state.is_code_block(line) or (match["math"] and not is_math(match["math"])):
        return False
    last = line + match[0].count("\n")
    # On one line, a formula or a variable may be a word of the sentence around it.
    is_display = match[0].lstrip("\\").startswith(("$$", "[", "begin", "export"))
    if last >= end or (last == line and not (match["liquid"] or match["hugo"] or is_display)):
        return False
    if not silent:
        state.line = last + 1
    return True


def tag_around_markdown(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a tag on lines of its own, after which Markdown goes on with no blank line and at any indent."""
    match = _TAG_AROUND_MARKDOWN.match(state.src, _start(state, line))
    if not match or state.is_code_block(line) or (after := line + match[0].count("\n") + 1) > end:
        return False
    if silent:
        return True
    if not match["braces"]:
        _add_html(state, line, after)
    state.line, first = after, state.skipEmptyLines(after)
    opens = not match[0].startswith("</") and not match[0].rstrip().endswith("/>")
    is_indented = first < end and state.sCount[first] > state.sCount[line]
    if opens and is_indented and (match["component"] or first == after):
        _read_blocks(state, "container", first, end, state.sCount[first])
    return True


def html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a block of HTML, but not the Markdown that MkDocs and Jekyll find where CommonMark sees HTML."""
    if _MARKDOWN_AFTER_TAG.match(state.src, _start(state, line)):
        return False
    if not rules_block.html_block(state, line, end, silent):
        return False
    if not silent and state.line > line + 1 and _MARKDOWN_AFTER_END_TAG.match(state.src, _start(state, line)):
        state.line = line + 1
        state.tokens.pop()
        _add_html(state, line, state.line)
    elif not silent:
        # A blank line within a template's code does not end the block.
        stop = state.eMarks[state.line - 1]
        for tag in re.compile(r"\{[{%]").finditer(state.src, _start(state, line), stop):
            if (code := _CODE_BLOCK.match(state.src, tag.start())) and code.end() > stop:
                state.line = min(end, state.line + state.src.count("\n", stop, code.end()))
                state.tokens.pop()
                _add_html(state, line, state.line)
                break
    return True


def grid_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a grid table. One whose borders are out of line is left to `directive` and `barred_lines`."""
    if not re.fullmatch(BORDER, _line(state, line).rstrip()) or state.is_code_block(line):
        return False
    if state.env.get(IN_GRID) or (line and _line(state, line - 1).startswith(("+", "|"))):
        return False
    after = next((one for one in range(line, end) if not _line(state, one).startswith(("+", "|"))), end)
    lines = [_line(state, one).rstrip() for one in range(line, after)]
    if grid := read_grid(lines):
        _add_table(state, line, lines, grid)
    return bool(grid)


def simple_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a table whose columns are marked by runs of hyphens under their headings."""
    if line + 2 >= end or not _COLUMN_RULE.fullmatch(_line(state, line + 1)) or state.isEmpty(line + 2):
        return False
    if line and not state.isEmpty(line - 1):
        return False
    after = _next_blank(state, line, end)
    indent = min(state.sCount[line:after])
    lines = [" " * (state.sCount[one] - indent) + _line(state, one).rstrip() for one in range(line, after)]
    if "\t" in state.src[state.bMarks[line] : state.eMarks[after - 1]] or indent < state.blkIndent:
        return False
    _add_table(state, line, lines, read_columns(lines))
    return True


def barred_lines(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a line of verse that starts with a bar, or a table that is not quite as GitHub wants it."""
    if _line(state, line).startswith("|"):
        after = line + 1
    elif line + 1 < end and "|" in _line(state, line) and _BARRED_RULE.fullmatch(_line(state, line + 1)):
        after = _next_blank(state, line, end)
    else:
        return False
    for one in range(line, after):
        for cell in _BETWEEN_BARS.finditer(_line(state, one)):
            _add_label(state, one, "barred", cell.start(), cell[0])
    state.line = after
    return True


def _next_blank(state: StateBlock, line: int, end: int) -> int:
    return next(filter(state.isEmpty, range(line, end)), end)


def _add_table(state: StateBlock, line: int, lines: Sequence[str], table: DrawnTable) -> None:
    token = state.push("grid", "table", 0)
    state.line = line + len(lines)
    token.map, token.content, token.meta["grid"] = [line, state.line], "\n".join(lines), table


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _line(state: StateBlock, line: int) -> str:
    return state.src[_start(state, line) : state.eMarks[line]]


def _read_inside(state: StateBlock, name: str, line: int, end: int, skipped: int, indent: int) -> None:
    """Read the blocks that start after a marker of `skipped` characters, and go on at `indent`."""
    saved = state.bMarks[line], state.tShift[line], state.sCount[line]
    state.bMarks[line], state.tShift[line], state.sCount[line] = _start(state, line) + skipped, 0, indent
    _read_blocks(state, name, line, end, indent)
    state.bMarks[line], state.tShift[line], state.sCount[line] = saved


def _read_blocks(state: StateBlock, name: str, line: int, end: int, indent: int) -> None:
    saved, state.blkIndent = state.blkIndent, indent
    state.push(f"{name}_open", "div", 1).map = [line, end]
    state.md.block.tokenize(state, line, end)
    state.push(f"{name}_close", "div", -1)
    state.blkIndent = saved


def _add_html(state: StateBlock, line: int, after: int) -> None:
    token = state.push("html_block", "", 0)
    token.map, token.content = [line, after], state.getLines(line, after, state.blkIndent, True)


def _add_title(state: StateBlock, line: int) -> None:
    if (title := _TITLE.match(_line(state, line))) and title.lastgroup:
        _add_label(state, line, title.lastgroup, title.start(title.lastgroup), title[title.lastgroup])


def _add_label(state: StateBlock, line: int, kind: str, offset: int, text: str) -> None:
    start = _start(state, line) + offset + len(text) - len(text.lstrip())
    token = state.push("label", "", 0)
    token.map, token.content, token.info = [line, line + 1], text.strip(), kind
    # Counted from the end, since a long line has many labels and its start takes a search.
    token.meta["from_end"] = state.eMarks[line] - start
