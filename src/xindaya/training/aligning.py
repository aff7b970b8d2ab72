"""Align documents with their translations. It is here since it may need the embedder of `models`."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from xindaya.align.sentences.alignment import Bead, SentenceAlignment, beads_of
from xindaya.align.sentences.catalogues import beads_by_key, with_omissions
from xindaya.align.sentences.documents import SplitText, TextSource, read_text
from xindaya.align.sentences.folders import is_copy, pair_files
from xindaya.align.sentences.gale_church import gale_church
from xindaya.align.sentences.lexical import lexical
from xindaya.align.sentences.options import Method
from xindaya.compute.chunks import Runner
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, parse_language, tags_as_given
from xindaya.core.progress import log, track

if TYPE_CHECKING:
    from xindaya.models.embedder import Embedder

_FILES_DETECTED = 5
_LONGEST_NAME = 3
"""The most words in a name. A name or a number is rightly the same in a translation."""


def align_sentences(
    original: TextSource,
    translation: TextSource,
    *,
    source: str | None = None,
    target: str | None = None,
    presplit: bool = False,
    method: Method = "lexical",
    encoding: str | None = None,
    threads: int | None = None,
) -> SentenceAlignment:
    """Pair the sentences of a text with those of its translation.

    Each side is a file, of plain text or any document, or a list of sentences. With `presplit`, each line of
    a file is one sentence. A language that is not given is detected. Two catalogues, such as JSON or PO
    files, are paired by their keys. Of two folders, the files are paired by name, and one that cannot be read
    stops no other.
    """
    if method not in get_args(Method):
        raise UsageError(f"Unknown method {method!r}. Choose among {', '.join(get_args(Method))}.")
    aligner, tags = _Aligner(method, threads), tags_as_given(source, target)
    files = [Path(side) for side in (original, translation) if isinstance(side, str | os.PathLike)]
    read = partial(read_text, presplit=presplit, encoding=encoding)
    if folders := [path for path in files if path.is_dir()]:
        if len(folders) == 1:
            raise UsageError(f"{folders[0]} is a folder, and the other side is not. Give two of a kind.")
        alignment = _align_folders(folders[0], folders[1], tags, aligner, partial(read, in_folder=True))
    else:
        source, target = _languages(tags)
        one, other = read(original, source), read(translation, target)
        alignment = SentenceAlignment(aligner.beads(one, other), one.language, other.language, tags, files)
    unchanged = (bead.source for bead in alignment.beads if bead.source == bead.target)
    if copies := sum(len(text.split()) > _LONGEST_NAME for text in unchanged):
        log.warning(
            "Pairs with the same words on both sides: %s. A memory would leave them untranslated; "
            "xindaya corpus clean removes them.",
            f"{copies:,}",
        )
    return alignment


def _languages(tags: Tags) -> list[str | None]:
    return [parse_language(tag) if tag else None for tag in tags]


class _Aligner:
    """Aligns texts by one method, and loads the embedder only if a text needs it."""

    def __init__(self, method: Method, threads: int | None) -> None:
        self._method, self._threads, self._runner = method, threads, Runner(threads)

    @cached_property
    def _embedder(self) -> "Embedder":
        from xindaya.models.embedder import load_embedder

        return load_embedder(self._threads)

    def beads(self, one: SplitText, other: SplitText, file: str = "") -> list[Bead]:
        """Align two texts. In a folder, each warning starts with their `file`."""
        place = f"{file}: " if file else ""
        if one.keys and other.keys:
            if (beads := beads_by_key(one, other, self._by_content)) is not None:
                return beads
            fault = f"{place}The two catalogues have no key in common"
            if one.format == other.format:
                log.warning("%s, so nothing is paired. Check the two files.", fault)
                return with_omissions([], one, other)
            # Two formats may name their messages in different ways.
            log.warning("%s, so their messages must be in the same order.", fault)
        beads = self._by_content(one, other)
        pairs = sum(bool(bead.source and bead.target) for bead in beads)
        if 3 * pairs < min(len(one.filled()), len(other.filled())):
            log.warning(
                "%sFew sentences are paired. Check that the texts translate each other, in the same order.",
                place,
            )
        return beads

    def _by_content(self, source: SplitText, target: SplitText) -> list[Bead]:
        one, other = source.without_blanks(), target.without_blanks()
        if not one.sentences or not other.sentences:
            found = None
        elif self._method == "gale-church":
            found = gale_church(one, other, self._runner)
        else:
            found = lexical(
                one, other, self._runner, self._embedder if self._method == "embeddings" else None
            )
        return beads_of(source, target, found)


def _align_folders(
    original: Path,
    translation: Path,
    tags: Tags,
    aligner: _Aligner,
    read: Callable[[Path, str | None], SplitText],
) -> SentenceAlignment:
    found = pair_files(original, translation, tags)
    pairs = {name: (original / name, translation / other) for name, other in found.pairs}
    files: list[Path] = [*found.unpaired, *(path for pair in pairs.values() for path in pair)]
    copies = [pairs.pop(name) for name, pair in list(pairs.items()) if is_copy(*pair)]
    for path in found.unpaired:
        log.warning("Unpaired, %s: no file in the other language has its name.", path)
    for path, copy in copies:
        log.warning("Unpaired, %s: %s is a copy, and no translation.", path, copy)
    if not pairs:
        raise InputError(
            f"No file of {original} has a translation in {translation}. Give the two the same name, which "
            "may add its language, as in guide_en.docx and guide_zh.docx."
        )
    source, target = (
        language or _detected([pair[side] for pair in pairs.values()], read)
        for side, language in enumerate(_languages(found.tags))
    )
    beads: list[Bead] = []
    failures = {}
    with track("Aligning", len(pairs), "files") as advance:
        for name, (one, other) in pairs.items():
            try:
                own = aligner.beads(read(one, source), read(other, target), name)
                beads += (replace(bead, file=name) for bead in own)
            except InputError as error:
                failures[name] = str(error)
                log.error("Not aligned, %s: %s", name, error)
            advance(1)
    if len(failures) == len(pairs):
        raise InputError(
            f"No pair of files in {original} and {translation} could be read. Repair them first."
        )
    log.info("Pairs of files aligned: %s.", f"{len(pairs) - len(failures):,}")
    unpaired = tuple(map(str, [*found.unpaired, *(path for path, _ in copies)]))
    return SentenceAlignment(beads, source, target, found.tags, files, unpaired=unpaired, failures=failures)


def _detected(files: Sequence[Path], read: Callable[[Path, str | None], SplitText]) -> str | None:
    """Return the language of most of the text in the first few files. One short file may mislead."""
    lengths = Counter[str]()
    for file in files[:_FILES_DETECTED]:
        with suppress(InputError):
            if (text := read(file, None)).language:
                lengths[text.language] += sum(map(len, text.sentences))
    return max(lengths, key=lengths.__getitem__, default=None)
