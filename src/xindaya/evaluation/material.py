"""The texts behind a report's scores, which its page quotes and checks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import UsageError
from xindaya.core.types import Fault
from xindaya.corpus.parallel import FilePath
from xindaya.formats.outputs import reserved
from xindaya.formats.plain import File
from xindaya.resources.glossary import Glossary
from xindaya.text.detection import detect_language

_LINES_SAMPLED = 50


class Row(NamedTuple):
    """One sentence of the test set. The last three have an item for each system."""

    line: int
    source: str | None
    reference: str
    translations: Sequence[str]
    chrf: Sequence[float]
    faults: Sequence[Sequence[Fault]]


@dataclass(frozen=True, kw_only=True)
class Material:
    sources: Sequence[str] | None
    source_language: str | None
    references: Sequence[Sequence[str]]
    translations: Sequence[Sequence[str]]
    chrf: Sequence[Sequence[float]]
    faults: Sequence[Sequence[Sequence[Fault]]] | None = None
    """What each model warned of as it ran."""
    glossary: Glossary | None
    seed: int
    files: Sequence[Path] = ()
    """The inputs, which the page may not replace."""

    def rows(self) -> Iterator[Row]:
        for index, reference in enumerate(self.references[0]):
            yield Row(
                index + 1,
                self.sources[index] if self.sources else None,
                reference,
                [texts[index] for texts in self.translations],
                [scores[index] for scores in self.chrf],
                [faults[index] for faults in self.faults] if self.faults else [()] * len(self.translations),
            )


def language_of(sources: Sequence[str]) -> str | None:
    return detect_language("\n".join(sources[:_LINES_SAMPLED]))


def reserved_page(
    path: FilePath | None, inputs: Iterable[File], overwrite: bool
) -> AbstractContextManager[None]:
    """Check the page's name and place, if one is asked for, for a block that ends by writing it."""
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm") and not Path(path).is_dir():
        raise UsageError(f"The report is a web page, so its name must end in .html, and {path} does not.")
    return reserved([path], inputs, overwrite=overwrite)
