"""Filter a corpus: remove the pairs that would harm a model, and say why."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, describe
from xindaya.core.progress import log
from xindaya.corpus.corpus import Corpus, CorpusSource, as_corpus
from xindaya.corpus.deduplication import deduplication_key, is_blank, pair_digest
from xindaya.corpus.direction import Located
from xindaya.corpus.formats import FOREIGN_SUFFIXES, FORMATS_BY_SUFFIX
from xindaya.corpus.settings import MAX_RATIO, REASONS, Format
from xindaya.corpus.spool import Spool
from xindaya.corpus.writing import CorpusWriter, Destination, headings, plan_output, tracked
from xindaya.corpus.wrong_language import LanguageCheck
from xindaya.formats.outputs import Outputs, check_apart
from xindaya.formats.plain import File, name_of, suffix_of
from xindaya.formats.tables import write_report
from xindaya.text.detection import detect_language
from xindaya.text.words import width

# Added to both lengths, since the ratio of short texts says little: "OK", "Einverstanden".
_SLACK = 10
_PAIRS_DETECTED = 200
_SHORTEST_DETECTED = 30
_FEWEST_VOTES = 5


@dataclass(frozen=True, kw_only=True)
class CleaningReport:
    """The numbers of pairs that `clean_corpus` read, kept and rejected."""

    pairs: int
    kept: int
    rejected: Mapping[str, int]
    """The count for each reason. A pair has only the first that applies."""

    def to_dict(self) -> dict[str, Any]:
        """Return the form that `--json` prints."""
        return asdict(self)


def clean_corpus(
    corpus: Corpus | CorpusSource,
    output: Destination,
    *,
    rejected: File | None = None,
    keep: Collection[str] = (),
    max_ratio: float = MAX_RATIO,
    format: Format | None = None,
    join_lines: bool = False,
    overwrite: bool = False,
) -> CleaningReport:
    """Write the sound pairs, unchanged and in order. `keep` names reasons that are not to reject a pair.

    `rejected` gets a table of the others, each with its reason, file and line.
    """
    corpus = as_corpus(corpus)
    if unknown := sorted(set([keep] if isinstance(keep, str) else keep) - set(REASONS)):
        raise UsageError(f"Unknown reason {unknown[0]!r}. Choose among {', '.join(REASONS)}.")
    if not max_ratio >= 1:
        raise UsageError(f"The greatest length ratio must be at least 1, not {max_ratio}.")
    rejected_format = _table_format(rejected) if rejected else ""
    plan = plan_output(output, format, corpus.source, corpus.target)
    check_apart([*plan.files, *([rejected] if rejected else [])], corpus.files)
    counts = dict.fromkeys(REASONS, 0)
    with Outputs(overwrite=overwrite) as files, tempfile.TemporaryFile() as temporary:
        writer = CorpusWriter(plan, files, corpus.tags, join_lines=join_lines)
        rejected_stream = files.open(rejected) if rejected else None
        set_aside = Spool(temporary)
        pairs = tracked(corpus.located(), "Cleaning")
        head = list(islice(pairs, _PAIRS_DETECTED))
        source = target = None
        if "language" not in keep:
            source = corpus.source or _usual_language([pair[0] for pair in head], "source")
            target = corpus.target or _usual_language([pair[1] for pair in head], "target")
        pair_filter = CorpusFilter(source, target, keep, max_ratio)

        def sound() -> Iterator[Located]:
            for pair in chain(head, pairs):
                if (reason := pair_filter.fault(pair[0], pair[1])) is None:
                    yield pair
                    continue
                counts[reason] += 1
                if rejected_stream:
                    set_aside.append((*pair[:2], reason, *pair[2:]))

        kept = writer.write(sound())
        if rejected_stream:
            header = [*headings(corpus.source, corpus.target), "reason", "file", "line"]
            write_report(rejected_stream, rejected_format, set_aside, header)
    if counts["language"] > kept:
        log.warning(
            "Most pairs seem to be in another language. Check `source=` and `target=`, and their order."
        )
    return CleaningReport(pairs=kept + sum(counts.values()), kept=kept, rejected=counts)


def _table_format(file: File) -> str:
    format = FORMATS_BY_SUFFIX.get(suffix_of(file), "tsv")
    if format in ("tmx", "xliff", "po") or suffix_of(file) in FOREIGN_SUFFIXES:
        raise UsageError(
            f"{name_of(file)} cannot be the table of rejected pairs. Use .tsv, .csv, .xlsx or .jsonl."
        )
    return format


class CorpusFilter:
    """A corpus filter, which remembers the pairs that it passed so as to reject their duplicates."""

    def __init__(
        self,
        source: str | None,
        target: str | None,
        keep: Collection[str],
        max_ratio: float,
        *,
        quick: bool = False,
    ) -> None:
        self._checks = [
            LanguageCheck(language, quick=quick) if language else None for language in (source, target)
        ]
        self._keep, self._max_ratio = keep, max_ratio
        self._passed = set[int]()

    def fault(self, source: str, target: str) -> str | None:
        """Return the first of `REASONS` that rejects a pair, or None if it is sound."""
        is_empty, digest = is_blank(source) or is_blank(target), pair_digest(source, target)
        if is_empty and "empty" not in self._keep:
            return "empty"
        if digest in self._passed:
            return "duplicate"
        if not is_empty and (fault := self._fault_in_text(source, target)):
            return fault
        if "duplicate" not in self._keep:
            self._passed.add(digest)
        return None

    def _fault_in_text(self, source: str, target: str) -> str | None:
        bare = deduplication_key(source), deduplication_key(target)
        if bare[0] == bare[1]:
            return None if "copy" in self._keep else "copy"
        shorter, longer = sorted(map(width, bare))
        if longer + _SLACK > self._max_ratio * (shorter + _SLACK) and "ratio" not in self._keep:
            return "ratio"
        for check, text, other in zip(self._checks, (source, target), (target, source), strict=True):
            if check and check.is_wrong(text, other):
                return "language"
        return None


def _usual_language(texts: list[str], side: str) -> str | None:
    """Return the language that most of the longer texts are detected as, if there is a clear one."""
    votes = Counter(base(detect_language(text) or "") for text in texts if width(text) >= _SHORTEST_DETECTED)
    for language, count in votes.most_common(1):
        if language and count >= max(_FEWEST_VOTES, 0.6 * votes.total()):
            log.info("The %s seems to be %s. If it is not, give `%s=`.", side, describe(language), side)
            return language
    if texts:
        log.warning("The language of the %s is not checked, since it is not known. Give `%s=`.", side, side)
    return None
