"""The entries of a file that is a list of keys and values between comments, which are edited in place."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entries, Entry, general_form
from xindaya.formats.documents.catalogues.own_notes import own_notes
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.line_ends import LINE_END, LineNumbers, line_end
from xindaya.text.edits import Edit, Rewrite

Pair = re.Match[str]
"""A key with its value. The match starts where the pair before it ended, and has these groups.

- `key`, after any comments and white space.
- `value`, which takes no part in the match if the key stands alone.
- `tail`, the rest of its line: a comment and the line end, where it has them.
"""

_BLANK_LINE = re.compile(r"(?>\r\n?|\n)[^\S\r\n]*+(?:\r\n?|\n)")
_REST_OF_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)")
_HEADER = re.compile(r"(?i)copyright|©|\blicen[cs]ed\b|SPDX-|\bcreated by\b|\bgenerated\b")


class _Layout(NamedTuple):
    """Where the lines of a pair begin. Its comment lies between `comment` and `line`."""

    blank: int
    """The start of the blank lines above the comment."""
    comment: int
    line: int


class _Block(NamedTuple):
    """The text of a new pair: the blank line above it, its comment, and its own lines."""

    blank: str
    comment: str
    lines: str


class FlatEntries(Entries):
    """The base of such formats, which give their grammar. Of two pairs with one key, the later counts."""

    comment: ClassVar[re.Pattern[str]]
    """Matches one comment, whose words are the last group that takes part."""
    disabled: ClassVar[re.Pattern[str]]
    """Matches the words of a comment that is a pair, and so describes no other."""
    separator: ClassVar[str]
    """What joins a value to a key that stood alone."""

    def __init__(self, request: DocumentInput, text: str) -> None:
        super().__init__(request)
        self.text = text
        self._pairs: dict[str, Pair] = {}
        self._overridden: dict[str, list[tuple[Pair, Entry]]] = {}

    @abstractmethod
    def escaped(self, text: str, source: "FlatEntries") -> str:
        """Return a text as a value of this file, which translates `source`."""

    @abstractmethod
    def encoded(self, text: str) -> bytes:
        """Return a new version of this file's text as bytes."""

    def add(self, key: str, pair: Pair, entry: Entry) -> None:
        """Add the next pair of the file. The entry's position is that of the key."""
        if key in self._pairs:
            self._overridden.setdefault(key, []).append((self._pairs.pop(key), self.entries.pop(key)))
        self._pairs[key], self.entries[key] = pair, entry

    @cached_property
    def lines(self) -> LineNumbers:
        """The file's lines."""
        return LineNumbers(self.text)

    def place(self, key: str) -> str:
        return self.lines.place(self.entries[key].position)

    def note(self, key: str) -> str:
        """Return the comments just above an entry and at the end of its line."""
        pair = self._pairs[key]
        comments = self.comment.finditer(self._comment_of(pair) + pair["tail"])
        return " ".join(word for one in comments for word in _words(one).split())

    def duplicates(self) -> Iterator[tuple[str, str]]:
        """Yield a place and a warning for each text that a later one with the same key hides."""
        for key, earlier in self._overridden.items():
            for _, entry in earlier:
                if entry.texts != self.entries[key].texts:
                    cause = f"Its key comes again on {self.place(key)}, so this text is never shown."
                    yield self.lines.place(entry.position), f"{cause} It stays as it is."

    def extracted(self, keys: Collection[str]) -> bytes:
        wanted, end = set(keys), line_end(self.text)
        pairs = (pair for key, pair in self._pairs.items() if key in wanted)
        blocks = (self.text[self._layout(pair).comment : pair.end()] for pair in pairs)
        return self.encoded(end.join(block + _missing_end(block, end) for block in blocks))

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, FlatEntries)
        edits: list[Edit] = []
        removed: dict[int, Pair] = {}
        for key, entry in changes.items():
            if key not in self._pairs:
                continue
            copies = [*self._overridden.get(key, ()), (self._pairs[key], self.entries[key])]
            if entry is None:
                removed |= {pair.start(): pair for pair, _ in copies}
            elif (texts := self.entries[key].texts) != entry.texts:
                alike = (pair for pair, own in copies if own.texts == texts)
                edits += (
                    self._value_edit(pair, self.escaped(general_form(entry.texts), source)) for pair in alike
                )
        following = dict(pairwise([None, *self._pairs]))
        added = insertions(self.entries, source.entries, changes)
        noted = {self._pairs[key].start() for key in own_notes(self, source, changes)}
        removals = [self._removing(pair, keeps_comments=at in noted) for at, pair in removed.items()]
        for anchor, keys in added.items():
            values = {
                key: self.escaped(general_form(entry.texts), source)
                for key in keys
                if (entry := changes[key])
            }
            edits.append(self._insertion(source, values, anchor, following.get(anchor), removed))
        return self.encoded(Rewrite(self.text, [*edits, *removals]).text)

    def _layout(self, pair: Pair) -> _Layout:
        gap = self.text[pair.start() : pair.start("key")]
        comments, at = list(self.comment.finditer(gap)), len(gap)
        while comments and not _BLANK_LINE.search(gap, comments[-1].end(), at):
            if self.disabled.fullmatch(_words(comments[-1]).strip()):
                break
            at = comments.pop().start()
        first, line = _line_start(gap, at), _line_start(gap, len(gap))
        if not pair.start() and not comments and _HEADER.search(gap, first):
            return _Layout(line, line, line)
        above = _REST_OF_LINE.match(gap, comments[-1].end(), first) if comments else None
        blank = above.end() if above else first if comments else 0
        return _Layout(*(pair.start() + one for one in (blank, first, line)))

    def _comment_of(self, pair: Pair) -> str:
        layout = self._layout(pair)
        return self.text[layout.comment : layout.line]

    def _value_edit(self, pair: Pair, value: str) -> Edit:
        if pair["value"] is None:
            return Edit(Span(pair.end("key"), pair.end("key")), self.separator + value)
        return Edit(Span(*pair.span("value")), value)

    def _heads_others(self, pair: Pair) -> bool:
        """Tell whether the next line is a pair too, so that the comment above may be about them all."""
        following = self._by_start.get(pair.end())
        return following is not None and self._layout(following).line == following.start()

    @cached_property
    def _by_start(self) -> dict[int, Pair]:
        return {pair.start(): pair for pair in self._pairs.values()}

    def _removal(self, pair: Pair) -> Span:
        """Return a pair's lines, with the comment and blank lines above if those are its own."""
        layout = self._layout(pair)
        start = layout.line if self._heads_others(pair) else layout.blank
        shares_line = start and self.text[start - 1] not in "\r\n"
        return Span(start, pair.start("tail") if shares_line else pair.end())

    def _removing(self, pair: Pair, *, keeps_comments: bool) -> Edit:
        """Remove a pair. Comments that stay get a blank line below, so that they describe no other."""
        span, end = self._removal(pair), line_end(self.text)
        if not keeps_comments:
            return Edit(span, "")
        above = self.text[span.start : self._layout(pair).line]
        kept = above + self.text[pair.start("tail") : span.end].lstrip()
        is_followed = self.text[span.end : span.end + 1].strip() and not self._heads_others(pair)
        return Edit(span, kept + end * bool(kept and is_followed))

    def _insertion(
        self,
        source: "FlatEntries",
        values: Mapping[str, str],
        anchor: str | None,
        following: str | None,
        removed: Mapping[int, Pair],
    ) -> Edit:
        """Add pairs between two keys, laid out as they are in the source."""
        end = line_end(self.text if "\n" in self.text or "\r" in self.text else source.text)
        blocks = [source._block(key, value) for key, value in values.items()]
        after = self._pairs[following] if following is not None else None
        own = self._comment_of(after).split() if after else None
        if after and own and own == blocks[0].comment.split() and self._heads_others(after):
            # The comment heads a group, which the first new pair now leads.
            at, blocks[0] = self._layout(after).line, _Block("", "", blocks[0].lines)
        elif anchor is not None:
            at = self._pairs[anchor].end()
        elif after:
            # It goes below the file's header, and above the first pair's own comment.
            at = self._removal(after).start if after.start() in removed else self._layout(after).blank
            if not at and source._is_spaced(following):
                blocks.append(_Block(end, "", ""))
        else:
            at = len(self.text)
        if not at:
            blocks[0] = blocks[0]._replace(blank="")
        text = LINE_END.sub(end, "".join(map("".join, blocks)))
        before = self.text[self._pairs[anchor].start() if anchor is not None else 0 : at]
        return Edit(Span(at, at), _missing_end(before, end) * bool(before) + text)

    def _is_spaced(self, key: str | None) -> bool:
        """Tell whether a key has a blank line above it and its comment."""
        layout = self._layout(self._pairs[key]) if key in self._pairs else None
        return layout is not None and layout.blank < layout.comment

    def _block(self, key: str, value: str) -> _Block:
        """Return the text of a pair with another value."""
        pair = self._pairs[key]
        layout, (span, value) = self._layout(pair), self._value_edit(pair, value)
        lines = self.text[layout.line : span.start] + value + self.text[span.end : pair.end()]
        ending = "" if lines.endswith(("\r", "\n")) else "\n"
        return _Block("\n" * self._is_spaced(key), self.text[layout.comment : layout.line], lines + ending)


def _words(comment: re.Match[str]) -> str:
    return comment[comment.lastindex or 0]


def _line_start(text: str, at: int) -> int:
    """Return the start of the indent before a position."""
    return len(text[:at].rstrip(" \t\f"))


def _missing_end(text: str, end: str) -> str:
    """Return what a text needs so that a new line can follow. A last backslash would join the two."""
    return end * (not text.endswith(("\r", "\n"))) + end * text.rstrip().endswith("\\")
