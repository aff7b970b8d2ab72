"""Put translations into a LaTeX file, so that no text runs into the command before it."""

import re
from collections.abc import Iterable, Mapping

import regex

from xindaya.core.types import Span
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, map_codes
from xindaya.formats.documents.latex.arguments import LABEL, PROSE_SIGN, is_plainly_prose
from xindaya.formats.documents.latex.characters import escaped
from xindaya.formats.documents.latex.paragraphs import Markup, Paragraph, Tex
from xindaya.text.words import CJK_CHARACTER, WIDE_CHARACTER

_CONTROL_WORD = regex.compile(r"(?r)(?<!\\)(?:\\\\)*\\[A-Za-z]+")
_REST_OF_LINE = re.compile(r"[ \t]*+[\r\n]")
_LAST_INDENT = regex.compile(r"(?r)[\r\n]([ \t]*)")
_BETWEEN_SENTENCES = regex.compile(
    rf"(?<=\p{{Ll}}{{3}}[.!?]) (?=\p{{Lu}})|(?<=[。！？])(?=[^\P{{L}}a-zA-Z])(?={WIDE_CHARACTER})"
)
_LOOK_BACK = 100


class Writer:
    """A writer of translations. `changes` has the new nodes of each paragraph that changes."""

    def __init__(
        self,
        changes: Mapping[Paragraph, list[Node[Markup]]],
        line_end: str,
        *,
        is_wide: bool,
        is_bilingual: bool,
    ) -> None:
        self._changes, self._line_end, self._is_wide, self._is_bilingual = (
            changes,
            line_end,
            is_wide,
            is_bilingual,
        )

    def written(self, file: Tex, span: Span) -> str:
        """Return a span of a file, with the translations of the paragraphs within it."""
        pieces, at = [], span.start
        for paragraph in file.outermost(span):
            pieces += [file.text[at : paragraph.span.start], self.paragraph(paragraph)]
            at = paragraph.span.end
        return "".join([*pieces, file.text[at : span.end]])

    def paragraph(self, paragraph: Paragraph) -> str:
        """Return what replaces a paragraph's span."""
        file, span, setting = paragraph.file, paragraph.span, paragraph.setting
        if (nodes := self._changes.get(paragraph)) is None:
            return self.written(file, span)
        # A paragraph that had several lines gets one for each sentence, which keeps its diffs small.
        indent = _LAST_INDENT.search(file.text, *span)
        line = _Line(self._line_end + indent[1] if indent else "")
        if self._is_bilingual:
            is_block = setting.kind == "paragraph" and not setting.is_argument
            line.add(self.written(file, span) + (self._line_end * 2 if is_block else " / "))
            # The labels, notes and comments are in the original.
            nodes = map_codes(nodes, lambda code: code if code.text else "")
        else:
            before = file.text[max(0, span.start - _LOOK_BACK) : span.start]
            line.follow(before, takes_group=file.text[span.start] != "{")
        self._add(nodes, line, paragraph)
        text = line.text
        if _REST_OF_LINE.match(file.text, span.end):
            # Two line ends would end the paragraph.
            text = text.rstrip(" \t\r\n")
        if setting.is_guessed and not is_plainly_prose(text):
            text = PROSE_SIGN + text
        # In braces, a translation such as "a" is still read as prose.
        return f"{{{text}}}" if setting.needs_braces or LABEL.fullmatch(text) else text

    def _add(self, nodes: Iterable[Node[Markup]], line: "_Line", paragraph: Paragraph) -> None:
        for node in nodes:
            if isinstance(node, str):
                text = escaped(node, is_wide=self._is_wide)
                line.add_text(text.replace("]", "{]}") if paragraph.setting.is_in_brackets else text)
            elif isinstance(node, PairedCode):
                self._add_paired(node, line, paragraph)
            else:
                self._add_standalone(node, line)

    def _add_paired(self, code: PairedCode[Markup], line: "_Line", paragraph: Paragraph) -> None:
        assert code.markup.closing
        opening = self.written(code.markup.file, code.markup.span)
        inner = _Line(line.new_line)
        inner.follow(opening, takes_group=False)
        self._add(code.children, inner, paragraph)
        sign = PROSE_SIGN * (code.markup.is_guessed and not is_plainly_prose(inner.text))
        line.add(opening + sign + inner.text + self.written(code.markup.file, code.markup.closing))

    def _add_standalone(self, code: StandaloneCode[Markup], line: "_Line") -> None:
        markup = code.markup
        raw = self.written(markup.file, markup.span)
        if raw.startswith("%"):
            starts_line = markup.file.text[max(0, markup.span.start - _LOOK_BACK) : markup.span.start].rstrip(
                " \t"
            )
            line.add_comment(raw, had_own_line=starts_line.endswith(("\n", "\r")))
        elif code.text == "\n":
            # LaTeX refuses a break with no line to end.
            line.add(raw if line.has_text else f"\\leavevmode{raw}", is_open_ended=True)
            if _REST_OF_LINE.match(markup.file.text, markup.span.end):
                line.end_line()
        else:
            if markup.before and (line.strip_space() or not (code.text or self._is_wide)):
                line.add(markup.before)
            elif code.text and line.ends_in_chinese:
                line.add(markup.before or " ")
            line.add(raw, is_open_ended=markup.is_open_ended, is_word=bool(code.text))


class _Line:
    """The output for one paragraph. `new_line` is a line end with its indent, or empty to write one line."""

    def __init__(self, new_line: str) -> None:
        self.new_line = new_line
        self.has_text = False
        self._pieces: list[str] = []
        self._last = ""
        """The last piece, unless a line has ended since."""
        self._is_word = self._is_comment = False
        self._taken = ""
        """The characters with which an argument of what came last would start."""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def ends_in_chinese(self) -> bool:
        return bool(self._pieces and CJK_CHARACTER.match(self._last[-1:]))

    def follow(self, before: str, *, takes_group: bool) -> None:
        """Start after some text of the file, which may end with a command such as `\\item`."""
        self._last = before
        self._taken = "" if before.endswith(("{", "[")) else "[*" + "{" * takes_group

    def add(self, piece: str, *, is_open_ended: bool = False, is_word: bool = False) -> None:
        """Add LaTeX, with whatever must keep it apart from what came before."""
        if not piece:
            return
        if _CONTROL_WORD.match(self._last):
            if piece[0] == " " or (self._is_word and (piece[0].isalpha() or not piece[0].isascii())):
                self._pieces.append("{}")
            elif piece[0].isalpha() or not piece[0].isascii():
                self._pieces.append(" ")
        words = piece.lstrip(" ")
        if words and words[0] in self._taken:
            piece = f"{piece.removesuffix(words)}\\relax{words}"
        self._pieces.append(piece)
        self._last, self._is_word, self._is_comment = piece, is_word, False
        if words:
            self._taken, self.has_text = "[*{" * is_open_ended, True

    def add_text(self, text: str) -> None:
        """Add escaped text."""
        if self._is_word and not self._is_comment and CJK_CHARACTER.match(text):
            # TeX would neither space Chinese from a command's output, nor break a line between them.
            text = f" {text}"
        if self._is_comment and text.startswith(" "):
            # TeX skips the spaces at the start of a line.
            self._pieces.insert(-1, "{} " if self._is_word else " ")
            text = text.lstrip(" ")
        self.add(_BETWEEN_SENTENCES.sub(self.new_line, text) if self.new_line else text)

    def add_comment(self, comment: str, *, had_own_line: bool) -> None:
        """Add a comment with its line end. It changes nothing of what an argument would start with."""
        if had_own_line and self.strip_space():
            self._pieces.append(self.new_line or " ")
        self._is_word = bool(_CONTROL_WORD.match(self._last))
        self._pieces.append(comment)
        self._last, self._is_comment = "", True

    def end_line(self) -> None:
        """Go on in a new line, if the paragraph has several."""
        self._pieces.append(self.new_line)
        self._last = "" if self.new_line else self._last

    def strip_space(self) -> bool:
        """Remove a space from the end, and return whether there was one."""
        if not self._pieces or not self._last.endswith(" "):
            return False
        self._pieces[-1] = self._last = self._pieces[-1].removesuffix(" ")
        return True
