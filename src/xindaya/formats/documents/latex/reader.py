"""Find the paragraphs of a LaTeX file, with their commands as inline codes.

Each stretch of the file is read into items: text, codes, and the boundaries at which paragraphs end. Braces
with no boundary inside are a paired code. With one, they only hold paragraphs, and stay outside of them.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.formats.documents.inline import PairedCode, StandaloneCode
from xindaya.formats.documents.latex.arguments import (
    LABEL,
    PROSE_SIGN,
    Argument,
    find_arguments,
    guess_signature,
    is_plainly_prose,
    prose_values,
)
from xindaya.formats.documents.latex.characters import (
    NO_BREAK_SPACE,
    SPELLING,
    spelt_character,
    without_ligatures,
)
from xindaya.formats.documents.latex.commands import (
    CAPTION_NAMES,
    MATH_COMMANDS,
    NAMES_DATA,
    NAMES_MARK,
    NAMES_PROSE,
    Body,
    Command,
    Role,
)
from xindaya.formats.documents.latex.paragraphs import (
    BOUNDARY,
    CELL_BOUNDARY,
    Item,
    Markup,
    Paragraph,
    Setting,
    Tex,
    mark,
    nodes_of,
)
from xindaya.formats.documents.latex.primitives import primitive
from xindaya.formats.documents.latex.source import BEGIN_DOCUMENT, BLANK_LINE, LINE_END, Source
from xindaya.formats.documents.line_ends import LineNumbers

_DEEPEST = 40
"""The most groups within each other that are read. Any deeper ones stay as they are."""

_WORD = r"[^\\{}$%&~#^_ \t\r\nSIGNS]++"
_TOKEN = (
    rf"(?P<text>{_WORD}(?:[ \t]++{_WORD})*+)|(?P<space>[ \t\r\n]++|\\[ \t]|\\(?=[\r\n]))"
    rf"|(?P<comment>%[^\r\n]*+(?:{LINE_END}(?![ \t]*+[\r\n])[ \t]*+)?)"
    r"|\\(?P<edge>begin|end)\s*+\{(?P<environment>[^{}\\]{1,60})\}|\\(?P<name>[A-Za-z]++|.)|."
)
_SPACES = re.compile(rf"[ \t]*+(?:{LINE_END}(?![ \t]*+[\r\n])[ \t]*+)?")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:[%\r\n]|\Z)")
_BARE_COMMAND = re.compile(r"\\[A-Za-z]+")
_TYPEWRITER = re.compile(r"\s*+\\(?:tt|ttfamily)(?![A-Za-z])")
_END = re.compile(r"\\end\s*+\{document\}|^[ \t]*+\\endinput\b", re.MULTILINE)
# A formula in its long spelling, or the few Chinese characters that an English sentence quotes.
_INLINE_ENVIRONMENT = re.compile(
    r"\\begin\{math\}.{0,200}?\\end\{math\}|\\begin\{CJK\*?\}[^\n。，]{0,40}?\\end\{CJK\*?\}"
)
_LONGEST_INDENT = 200


@dataclass
class _Stretch:
    """The state of reading the file, or the inside of one group."""

    end: int
    depth: int
    is_prose: bool
    """If not, as in a preamble, only the arguments of commands such as `\\title` are read."""
    items: list[Item] = field(default_factory=list)
    tables: list[bool] = field(default_factory=lambda: [False])
    """For each environment that is open, whether it is a table."""


class Reader:
    """The reader of one file, which finds the paragraphs of `file` as it is made. `name` is for messages."""

    def __init__(self, source: Source, name: str) -> None:
        self._source, self._text, self._name = source, source.text, name
        self._token = re.compile(_TOKEN.replace("SIGNS", source.definitions.short_verbs), re.DOTALL)
        self.lines = LineNumbers(source.text)
        self.file = Tex(source.text)
        self.skipped: list[int] = []
        """The start of each paragraph that stays, since it may be mathematics."""
        code = source.code()
        begin = BEGIN_DOCUMENT.search(code)
        start = begin.start() if begin else len(code) if "\\documentclass" in code else 0
        end = found.start() if (found := _END.search(code, start)) else len(code)
        self._items(Span(0, start), 0, is_prose=False)
        self._read(Span(start, end), 0, Setting())
        self.file.paragraphs.sort(key=lambda paragraph: (paragraph.span.start, -paragraph.span.end))

    def _read(self, span: Span, depth: int, setting: Setting) -> None:
        """Add the paragraphs of a span of prose."""
        items = self._items(span, depth, is_prose=True)
        own, at = setting, 0
        for is_boundary, group in groupby(items, lambda item: item.node is None):
            run = list(group)
            at += len(run)
            if is_boundary:
                own = replace(own, kind="cell" if run[-1] is CELL_BOUNDARY else setting.kind)
                continue
            shown = [index for index, item in enumerate(run) if item.is_shown]
            if not any(item.has_words for item in run):
                continue
            run = run[shown[0] : shown[-1] + 1]
            if LABEL.fullmatch(self._text, run[0].span.start, run[-1].span.end):
                continue
            if any(item.is_stray for item in run):
                self.skipped.append(run[0].span.start)
                continue
            if at < len(items) and items[at] is CELL_BOUNDARY:
                own = replace(own, kind="cell")
            nodes = nodes_of(run)
            self.file.paragraphs.append(
                Paragraph(self.file, Span(run[0].span.start, run[-1].span.end), nodes, own)
            )
            own = replace(own, is_guessed=False)

    def _items(self, span: Span, depth: int, *, is_prose: bool) -> list[Item]:
        stretch, at = _Stretch(span.end, depth + 1, is_prose), span.start
        while depth < _DEEPEST and (token := self._token.match(self._text, at, span.end)):
            at = self._step(token, stretch)
        return stretch.items

    def _step(self, token: re.Match[str], stretch: _Stretch) -> int:
        """Add the items of what starts with a token, and return its end."""
        span, items = Span(*token.span()), stretch.items
        if token["text"]:
            items.append(Item(without_ligatures(token[0]), span))
        elif token["space"]:
            space = "\n" if "\n" in token[0] or "\r" in token[0] else " "
            items.append(BOUNDARY if BLANK_LINE.search(token[0]) else Item(space, span))
        elif token["comment"]:
            items.append(mark(self.file, span))
        elif token["edge"]:
            return self._environment(token, stretch)
        elif token[0][0] in "\\{" and (spelling := SPELLING.match(self._text, span.start, stretch.end)):
            items.append(Item(spelt_character(spelling), Span(*spelling.span())))
            return spelling.end()
        elif (end := self._source.ends.get(span.start, stretch.end + 1)) <= stretch.end:
            self._enclosed(Span(span.start, end), stretch)
            return end
        elif token["name"]:
            return self._command(token["name"], span, stretch)
        else:
            self._sign(token[0], span, stretch)
        return span.end

    def _sign(self, sign: str, span: Span, stretch: _Stretch) -> None:
        if sign == "&":
            stretch.tables[-1] = True
            stretch.items.append(CELL_BOUNDARY)
        elif sign == "~":
            # A tie before a reference goes with that, wherever the translation puts it.
            is_tie = self._text.startswith(("\\", "$"), span.end) and not SPELLING.match(self._text, span.end)
            stretch.items.append(Item(" " if is_tie else NO_BREAK_SPACE, span))
        else:
            is_stray = sign in self._source.definitions.math_signs
            stretch.items.append(BOUNDARY if sign in "{}" else Item(sign, span, is_stray))

    def _enclosed(self, span: Span, stretch: _Stretch) -> None:
        """Add a group, a formula, inline code, or whatever else the scan found the end of."""
        opening = self._text[span.start : span.start + 2]
        if opening[0] == "{":
            self._paired(span, Span(span.start + 1, span.end - 1), stretch)
        elif span.start in self._source.inline_code or opening == "\\(" or (opening[0] == "$" != opening[1]):
            stretch.items.append(self._word(span))
        else:
            stretch.items.append(BOUNDARY)

    def _word(self, span: Span, *, is_open_ended: bool = False) -> Item:
        before = "~" * (self._text[span.start - 1 : span.start] == "~")
        # Whether a name has `{}` after it depends on the word that follows it.
        text = " ".join(span.of(self._text).removesuffix("{}").split())
        return Item(
            StandaloneCode(Markup(self.file, span, before=before, is_open_ended=is_open_ended), text), span
        )

    def _paired(self, span: Span, inside: Span, stretch: _Stretch, *, is_guessed: bool = False) -> None:
        """Add a group or a command, of which the part `inside` is words of the sentence."""
        if _TYPEWRITER.match(self._text, *inside):
            stretch.items.append(self._word(span))
            return
        items = self._items(inside, stretch.depth, is_prose=stretch.is_prose)
        if any(item.node is None for item in items):
            stretch.items += [BOUNDARY, *items, BOUNDARY]
            return
        if not any(item.has_words for item in items) or any(item.is_stray for item in items):
            is_shown = any(item.is_shown for item in items) or not items
            stretch.items.append(self._word(span) if is_shown else mark(self.file, span))
            return
        # The declarations that a group starts with, such as `\bf`, must stay at its start.
        is_group = inside.start == span.start + 1
        first = next(at for at, item in enumerate(items) if not self._is_declaration(item, is_group))
        opening, closing = Span(span.start, items[first].span.start), Span(inside.end, span.end)
        markup = Markup(self.file, opening, closing, is_guessed=is_guessed)
        stretch.items.append(Item(PairedCode(markup, nodes_of(items[first:])), span))

    def _is_declaration(self, item: Item, may_be_unknown: bool) -> bool:
        if not isinstance(item.node, StandaloneCode):
            return item.node in (" ", "\n")
        is_bare = item.node.markup.is_open_ended and _BARE_COMMAND.fullmatch(self._text, *item.span)
        return not item.node.text or bool(may_be_unknown and is_bare)

    def _command(self, name: str, span: Span, stretch: _Stretch) -> int:
        known = self._source.definitions.commands.get(name)
        if found := primitive(self._source, name, span.end, stretch.end, is_known=bool(known)):
            stretch.items.append(
                mark(self.file, Span(span.start, found.end)) if found.is_inline else BOUNDARY
            )
            return found.end
        if name in MATH_COMMANDS and not known:
            stretch.items.append(Item(name, span, is_stray=True))
            return span.end
        command = known or self._guessed(name, span.end, stretch)
        arguments, end = find_arguments(self._source, command.signature, span.end, stretch.end)
        whole, role = Span(span.start, end), command.role
        if name == "renewcommand" and arguments and arguments[0].span.of(self._text)[1:] in CAPTION_NAMES:
            arguments[-1] = arguments[-1]._replace(letter="M")
        prose = [one for one in arguments if self._is_prose(one, stretch)]
        is_apart = not known and self._is_alone_on_its_lines(whole)
        if role is Role.PAIRED and len(prose) == 1 and not is_apart:
            self._paired(whole, prose[0].span, stretch, is_guessed=prose[0].letter == "G")
            return end
        count = len(self.file.paragraphs)
        self._read_arguments(arguments, prose, Setting(command.kind, is_argument=True), stretch)
        is_row_end = name == "\\" and stretch.tables[-1]
        if (
            role is Role.BLOCK
            or is_apart
            or is_row_end
            or (role is not Role.MARK and self.file.paragraphs[count:])
        ):
            stretch.items.append(CELL_BOUNDARY if is_row_end else BOUNDARY)
        elif role in (Role.MARK, Role.LINE_BREAK):
            return self._beside_words(name, role, whole, stretch)
        else:
            stretch.items.append(self._word(whole, is_open_ended=not known))
        return end

    def _beside_words(self, name: str, role: Role, span: Span, stretch: _Stretch) -> int:
        """Add a mark or a line break, and return where the text goes on."""
        items, spaces = stretch.items, _SPACES.match(self._text, span.end, stretch.end)
        assert spaces
        if role is Role.LINE_BREAK:
            items.append(Item(StandaloneCode(Markup(self.file, span, is_open_ended=True), "\n"), span))
            return spaces.end()
        if "cite" in name and items and items[-1].node in (" ", "\n"):
            # The space before a citation is part of it, or the sentence would have one before its stop.
            space = items.pop().span
            before = "~" if space.of(self._text) == "~" else " "
            items.append(
                Item(StandaloneCode(Markup(self.file, span, before=before)), Span(space.start, span.end))
            )
            return span.end
        is_bare = bool(_BARE_COMMAND.fullmatch(self._text, *span))
        items.append(mark(self.file, span, is_declaration=is_bare))
        # TeX skips the spaces after a name, but those of `\quad` stand for the one that it makes.
        return spaces.end() if is_bare and "quad" not in name else span.end

    def _guessed(self, name: str, at: int, stretch: _Stretch) -> Command:
        """Describe a command that is not known, by its name and by what follows it."""
        if not name.isalpha():
            return Command(Role.MARK if name in ";:!" else Role.WORD)
        signature = guess_signature(self._source, at, stretch.end, is_command=True)
        if (is_mark := NAMES_MARK.search(name)) or NAMES_DATA.search(name):
            return Command(Role.MARK if is_mark else Role.WORD, signature.replace("G", "m"))
        if NAMES_PROSE.search(name) and signature.endswith("G"):
            return Command(Role.BLOCK, f"{signature[:-1]}M")
        return Command(Role.PAIRED, signature)

    def _is_prose(self, argument: Argument, stretch: _Stretch) -> bool:
        if argument.letter in "Gg":
            return stretch.is_prose and is_plainly_prose(argument.span.of(self._text))
        return argument.letter in "MOT"

    def _is_alone_on_its_lines(self, span: Span) -> bool:
        before = ("\n" + self._text[max(0, span.start - _LONGEST_INDENT) : span.start]).rstrip(" \t")
        return before.endswith(("\n", "\r")) and bool(_REST_OF_LINE.match(self._text, span.end))

    def _read_arguments(
        self, arguments: list[Argument], prose: list[Argument], setting: Setting, stretch: _Stretch
    ) -> None:
        """Add the paragraphs of arguments that are no part of the sentence around their command."""
        for argument in arguments:
            letter, span = argument
            if argument in prose:
                is_guessed = letter in "Gg" and not self._text.startswith(PROSE_SIGN, span.start)
                own = replace(setting, is_in_brackets=letter in "Og", is_guessed=is_guessed)
                self._read(span, stretch.depth, own)
            elif letter == "N":
                self._items(span, stretch.depth, is_prose=False)
            elif letter in "GgKk":
                for value, has_braces in prose_values(self._source, span):
                    self._read(value, stretch.depth, replace(setting, needs_braces=not has_braces))

    def _environment(self, token: re.Match[str], stretch: _Stretch) -> int:
        if (word := _INLINE_ENVIRONMENT.match(self._text, token.start(), stretch.end)) and not (
            self._is_alone_on_its_lines(span := Span(*word.span()))
        ):
            stretch.items.append(self._word(span))
            return span.end
        stretch.items.append(BOUNDARY)
        if token["edge"] == "end":
            stretch.tables = stretch.tables[:-1] or [False]
            return token.end()
        name = token["environment"].strip()
        body, signature = self._source.definitions.environment(name)
        if signature is None:
            signature = guess_signature(self._source, token.end(), stretch.end, is_command=False)
        arguments, at = find_arguments(self._source, signature, token.end(), stretch.end)
        prose = [one for one in arguments if self._is_prose(one, stretch)]
        self._read_arguments(arguments, prose, Setting("heading", is_argument=True), stretch)
        if body in (Body.PROSE, Body.TABLE):
            stretch.tables.append(body is Body.TABLE)
            stretch.items += [CELL_BOUNDARY] * (body is Body.TABLE)
            return at
        end = min(
            self._source.ends.get(token.start()) or self._unclosed_end(token, body, stretch), stretch.end
        )
        if body is Body.CAPTIONED:
            self._items(Span(at, end), stretch.depth, is_prose=False)
        return end

    def _unclosed_end(self, token: re.Match[str], body: Body, stretch: _Stretch) -> int:
        """Return the end of an environment that has no `\\end`, or raise if TeX could not find one either."""
        if body is Body.MATH or stretch.depth > 1 or not stretch.is_prose:
            # A command that is defined elsewhere may end it, and no formula goes past a blank line.
            blank = BLANK_LINE.search(self._text, token.end(), stretch.end)
            return blank.start() if blank else stretch.end
        name = token["environment"]
        raise InputError(
            f"{self._name}, {self.lines.place(token.start())}: this {name} environment is never closed. "
            f"Add \\end{{{name}}}, or look for an unmatched brace inside it."
        )
