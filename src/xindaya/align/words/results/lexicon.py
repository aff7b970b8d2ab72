"""A bilingual word list, counted from links."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.links import Decoded
from xindaya.compute.blocks import map_lazily
from xindaya.compute.cooccurrences import Cooccurrences
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import Sentences
from xindaya.core.errors import UsageError
from xindaya.formats.plain import File, name_of, suffix_of


class LexiconEntry(NamedTuple):
    """A source word, a target word, how often they are linked, and that count's share for each."""

    source: str
    target: str
    links: int
    target_given_source: float
    """This entry's share of the source word's links."""
    source_given_target: float


def check_table_name(file: File) -> None:
    """Raise UsageError if a file's suffix names a format that a lexicon is not written in."""
    if suffix_of(file) in (".json", ".xls", ".ods", ".tmx", ".tbx", ".xml", ".html"):
        raise UsageError(
            f"{name_of(file)}: a lexicon is written as .tsv, .csv, .xlsx or .jsonl. Use one of those."
        )


def entries(bitext: Bitext, links: Sequence[Handle[Decoded]], min_links: int) -> Iterator[LexiconEntry]:
    """Yield the lexicon: the most often linked source words first, each with its best translation first."""
    linked = Cooccurrences.total(block() for block in map_lazily(_count_links, *bitext.columns, links))
    rows, columns, counts = linked.rows(), linked.columns(), linked.counts
    row_totals, column_totals = np.bincount(rows, counts)[rows], np.bincount(columns, counts)[columns]
    order = np.lexsort((-counts, rows, -row_totals))
    order = order[counts[order] >= min_links]
    fields = (rows, columns, counts, counts / row_totals, counts / column_totals)
    source, target = bitext.vocabularies
    for row, column, *figures in zip(*(field[order].tolist() for field in fields), strict=True):
        yield LexiconEntry(source.words[row], target.words[column], *figures)


def _count_links(source: Sentences, target: Sentences, decoded: Decoded) -> Cooccurrences:
    ones, others = decoded.links.places(source, target)
    return Cooccurrences.of(source.words[ones], target.words[others])
