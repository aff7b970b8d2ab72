"""Check the pairs of a corpus: two texts that match line for line, a TMX file, a table or a review."""

from functools import partial
from pathlib import Path

from xindaya.core.units import State
from xindaya.corpus.corpus import Corpus
from xindaya.corpus.direction import ReadOptions
from xindaya.project.checking.inspection import Inspection, Unit
from xindaya.project.checking.languages import language_of
from xindaya.qa.messages import MessageChecker


def check_corpus(
    inspection: Inspection, files: Path | tuple[Path, Path], source: str | None, target: str | None
) -> None:
    """Check each pair of a bilingual file, or of a source and its translation."""
    name = str(files[1] if isinstance(files, tuple) else files)
    # A memory is read with its keys, and with the rows of a review that nobody has corrected.
    corpus = Corpus(files, ReadOptions(source, target, is_memory=True))
    rows = list(corpus.annotated())
    source = corpus.source or language_of(row[0] for row in rows)
    checker = MessageChecker(source, corpus.target or language_of(row[1] for row in rows))
    measure = "row" if name.lower().endswith((".xlsx", ".xlsm")) else "line"
    inspection.files += 1
    for original, text, _, line, metadata in rows:
        key = metadata.key if metadata else ""
        # A filter numbers the arguments and nests the tags as it writes, which a review does not show.
        is_untouched = metadata and metadata.checksum and metadata.state == State.MACHINE
        unused = "Nobody has edited this row, so check the translated file." if is_untouched else ""
        unit = Unit(name, partial("{} {}".format, measure, line), key, {"": original}, {"": text}, unused)
        if text.strip():
            inspection.check(unit, checker)
        else:
            inspection.add_missing(unit)
