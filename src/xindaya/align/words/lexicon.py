"""A bilingual word list, counted from links."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.links import Decoded
from xindaya.compute.blocks import lazily
from xindaya.compute.scratch import Kept
from xindaya.compute.sentences import Sentences
from xindaya.compute.tally import Tally
from xindaya.core.errors import UsageError
from xindaya.formats.plain import File, name_of, suffix_of


class LexiconEntry(NamedTuple):
    source: str
    target: str
    links: int
    target_given_source: float
    """This entry's share of the source word's links."""
    source_given_target: float


def check_table_name(file: File) -> None:
    if suffix_of(file) in (".json", ".xls", ".ods", ".tmx", ".tbx", ".xml", ".html"):
        raise UsageError(
            f"{name_of(file)}: a lexicon is written as .tsv, .csv, .xlsx or .jsonl. Use one of those."
        )


def entries(bitext: Bitext, links: Sequence[Kept[Decoded]], min_links: int) -> Iterator[LexiconEntry]:
    """The source words with most links come first, each with its likeliest translation first."""
    tally = Tally.total(block() for block in lazily(_tally, *bitext.columns, links))
    rows, columns, counts = tally.rows(), tally.columns(), tally.counts
    row_totals, column_totals = np.bincount(rows, counts)[rows], np.bincount(columns, counts)[columns]
    order = np.lexsort((-counts, rows, -row_totals))
    order = order[counts[order] >= min_links]
    fields = (rows, columns, counts, counts / row_totals, counts / column_totals)
    for row, column, *figures in zip(*(field[order].tolist() for field in fields), strict=True):
        yield LexiconEntry(
            bitext.source.vocabulary.words[row], bitext.target.vocabulary.words[column], *figures
        )


def _tally(source: Sentences, target: Sentences, decoded: Decoded) -> Tally:
    ones, others = decoded.links.places(source, target)
    return Tally.of(source.words[ones], target.words[others])
