"""A bilingual word list, counted from links."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.links import Links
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


def entries(bitext: Bitext, links: Links, min_links: int) -> Iterator[LexiconEntry]:
    """The source words with most links come first, each with its likeliest translation first."""
    pairs, width = links.pair_numbers(), len(bitext.target.vocabulary)
    source, target = (
        side.sentences.words[side.sentences.starts[pairs] + links.positions[:, column] + 1]
        for column, side in enumerate(bitext)
    )
    keys, counts = np.unique(source.astype(np.int64) * width + target, return_counts=True)
    rows, columns = np.divmod(keys, width)
    row_totals, column_totals = np.bincount(source)[rows], np.bincount(target)[columns]
    order = np.lexsort((-counts, rows, -row_totals))
    order = order[counts[order] >= min_links]
    fields = (rows, columns, counts, counts / row_totals, counts / column_totals)
    for row, column, *figures in zip(*(field[order].tolist() for field in fields), strict=True):
        yield LexiconEntry(
            bitext.source.vocabulary.words[row], bitext.target.vocabulary.words[column], *figures
        )
