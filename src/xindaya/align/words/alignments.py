"""A corpus with its links: to read, write, score and turn into a lexicon."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, overload

from xindaya.align.words import gold as scoring
from xindaya.align.words.alignment import Alignment, giza_lines, words_line
from xindaya.align.words.lexicon import LexiconEntry, check_table_name, entries
from xindaya.align.words.links import Decoded
from xindaya.align.words.options import DRAWN_PAIRS, Format, check_first, check_format, format_of
from xindaya.align.words.text import Block, Splitter, Text
from xindaya.compute.scratch import Kept
from xindaya.core.errors import InputError, UsageError
from xindaya.core.progress import log, track
from xindaya.formats.jsonl import json_line
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import File, write_lines
from xindaya.formats.tables import write_table

if TYPE_CHECKING:
    from xindaya.align.words.aligner import Aligner

NOTHING_TO_LEARN = (
    "No pair has words on both sides, within the limit, so nothing was learnt. Check the corpus."
)


class Alignments(Sequence[Alignment]):
    """One Alignment for each pair that was given, in order."""

    def __init__(
        self, text: Text, links: list[Kept[Decoded]], direction: str, aligner: Aligner | None
    ) -> None:
        self._text, self._direction, self._aligner = text, direction, aligner
        self._links = links
        self._open: tuple[int, Block, Decoded] | None = None

    @property
    def aligner(self) -> Aligner:
        """What found these links."""
        if self._aligner is None:
            raise InputError(NOTHING_TO_LEARN)
        return self._aligner

    @property
    def direction(self) -> str:
        return self._direction

    def __len__(self) -> int:
        return len(self._text)

    def __repr__(self) -> str:
        return f"<Alignments of {len(self):,} pairs>"

    @overload
    def __getitem__(self, index: int) -> Alignment: ...

    @overload
    def __getitem__(self, index: slice) -> list[Alignment]: ...

    def __getitem__(self, index: int | slice) -> Alignment | list[Alignment]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        wanted, number = divmod(range(len(self))[index], self._text.block_size)
        opened = self._open
        if not opened or opened[0] != wanted:
            opened = self._open = wanted, self._text.blocks[wanted](), self._links[wanted]()
        _, block, (links, scores) = opened
        source, target = block.sources[number], block.targets[number]
        score = math.nan if scores is None else float(scores[number])
        return Alignment(
            source=source,
            target=target,
            source_spans=tuple(self._text.source.spans(source)),
            target_spans=tuple(self._text.target.spans(target)),
            links=tuple(links.of_pair(number)),
            log_probability=None if math.isnan(score) else score,
        )

    def write(
        self, output: File, *, format: Format | None = None, first: int | None = None, overwrite: bool = False
    ) -> None:
        """To a path, atomically, or to a binary stream. A drawing has only the `first` pairs.

        With no format, a path's suffix tells it, or else it is Pharaoh's.
        """
        format = format or format_of(output)
        check_format(format, self._direction)
        check_first(first, format)
        _require_file(output)
        with open_output(output, overwrite=overwrite) as stream:
            if format == "pharaoh":
                stream.writelines(block().links.pharaoh() for block in self._links)
            elif format in ("svg", "html"):
                from xindaya.align.words.drawing import as_html, as_svg

                draw = as_svg if format == "svg" else as_html
                stream.write(draw(self[: first or DRAWN_PAIRS], len(self)).encode())
            else:
                write_lines(stream, self._lines(format))

    def _lines(self, format: Format) -> Iterator[str]:
        with track("Writing", len(self), "pairs") as advance:
            for number, alignment in enumerate(self, 1):
                if format == "giza":
                    yield giza_lines(alignment, number, self._direction == "forward")
                else:
                    yield words_line(alignment) if format == "words" else json_line(alignment.to_dict())
                advance(1)

    def score(self, gold: File, *, encoding: str | None = None) -> scoring.AlignmentScore:
        """Against a file of reference links for the first pairs."""
        _require_file(gold)
        return score_against(self, scoring.read_gold(gold, encoding))

    def lexicon(self, *, min_links: int = 1) -> list[LexiconEntry]:
        return list(entries(self._text.bitext, self._links, min_links))

    def write_lexicon(self, output: File, *, min_links: int = 1, overwrite: bool = False) -> None:
        """CSV, XLSX or JSON Lines by the suffix, and otherwise TSV."""
        _require_file(output)
        check_table_name(output)
        rows = (
            (source, target, links, float(f"{forward:.4g}"), float(f"{reverse:.4g}"))
            for source, target, links, forward, reverse in entries(self._text.bitext, self._links, min_links)
        )
        write_table(output, rows, LexiconEntry._fields, overwrite=overwrite)


def _require_file(file: object) -> None:
    if isinstance(file, io.TextIOBase) or not (
        isinstance(file, str | os.PathLike) or hasattr(file, "closed")
    ):
        raise UsageError("Give a path, or a binary stream such as sys.stdout.buffer.")


def score_against(alignments: Alignments, gold: scoring.Gold) -> scoring.AlignmentScore:
    first = alignments[: len(gold.pairs)]
    lengths = [(len(pair.source_spans), len(pair.target_spans)) for pair in first]
    scoring.check_fit(gold, len(alignments), lengths)
    by_spaces = Splitter(None, tokenized=True, lowercase=False).spans
    if lengths != [(len(by_spaces(pair.source)), len(by_spaces(pair.target))) for pair in first]:
        log.warning(
            "The text was tokenised anew. If %s counts words between spaces, give --tokenized.", gold.name
        )
    return scoring.score(gold, (pair.links for pair in first))
