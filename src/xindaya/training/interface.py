"""What every trainer is given, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.corpus.corpus import Corpus, CorpusSource, check_direction, read_corpus
from xindaya.corpus.parallel import FilePath
from xindaya.engines.neural.settings import Hardware
from xindaya.formats.plain import read_lines
from xindaya.training import data
from xindaya.training.report import TrainingCandidate

Languages = tuple[str | None, str | None]


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The corpus, the dev set and the options of a training job, opened and checked."""

    pairs: data.Pairs
    dev: list[data.Pair]
    monolingual: Sequence[FilePath]
    source: str
    target: str
    tokenized: bool
    encoding: str | None
    seed: int
    threads: int | None
    cluster: str | None

    @property
    def workers(self) -> int:
        """The number of threads to use."""
        return Hardware(threads=self.threads).workers

    def monolingual_fingerprint(self) -> str:
        """Return a digest of the monolingual text, by which a resumed run knows it."""
        return data.fingerprint(line for file in self.monolingual for line in read_lines(file, self.encoding))


def open_corpora(
    corpus: CorpusSource | Corpus,
    dev: CorpusSource | Corpus | None,
    named: Languages,
    usual: Languages,
    encoding: str | None,
) -> tuple[Corpus, list[data.Pair], str, str]:
    """Return the corpus, still unread; the dev pairs; and the two languages.

    The `usual` languages, which are a base's, serve where none is `named`. The corpus may still say which
    Chinese it is.
    """
    source, target = (
        one or (None if base(other or "") == "zh" else other) for one, other in zip(named, usual, strict=True)
    )

    def opened(one: CorpusSource | Corpus) -> Corpus:
        if not isinstance(one, Corpus):
            return read_corpus(one, source=source, target=target, encoding=encoding)
        check_direction(one, source, target)
        return one

    corpus = opened(corpus)
    source, target = source or corpus.source or usual[0], target or corpus.target or usual[1]
    if not source or not target:
        raise UsageError("The corpus does not name its languages. Give `source=` and `target=`.")
    if source == target:
        raise UsageError(f"Both sides are {source}. Give two languages with `source=` and `target=`.")
    dev_pairs = list(data.read_pairs(opened(dev))) if dev else []
    if dev and not dev_pairs:
        raise InputError("The dev set holds no pairs. Check it, or leave it out.")
    return corpus, dev_pairs, source, target


class Outcome(NamedTuple):
    """A trained model in its work folder, with its translations of the dev set."""

    model: Path
    manifest: Manifest
    pairs: int
    dev: Sequence[data.Pair]
    """The dev pairs: the user's, or those that were held out."""
    translations: Sequence[str]
    """The model's translations of the first dev pairs, as many as there was time for."""
    provenance: Mapping[str, str]
    base_translations: Sequence[str] = ()
    """The base's translations of the same pairs, for a fine-tuned model."""
    engine: str | None = None
    """The engine that `auto` kept."""
    candidates: tuple[TrainingCandidate, ...] = ()


def announce(task: str, inputs: Inputs, pairs: int, dev_pairs: int) -> None:
    """Log what is being trained, and on how much."""
    sizes = f"{pairs:,} pairs, with {dev_pairs:,} others as the dev set"
    log.info("%s, %s to %s, on %s.", task, inputs.source, inputs.target, sizes)


def write_manifest(model: Path, name: str, kind: str, inputs: Inputs, settings: Any) -> Manifest:
    """Write the manifest of a model that was trained from scratch, and return it.

    `settings` is a dataclass.
    """
    manifest = Manifest(
        name=name,
        kind=kind,
        sources=(inputs.source,),
        targets=(inputs.target,),
        licence="that of its corpus",
        settings=asdict(settings),
        provenance={},
    )
    manifest.write(model)
    return manifest
