"""Align a document and its translation by sentence. It is here since it may need the embedder of `models`."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from xindaya.align.sentences.alignment import Bead, SentenceAlignment, beads_of
from xindaya.align.sentences.catalogues import beads_by_key, with_omissions
from xindaya.align.sentences.documents import SplitText, TextSource, read_text
from xindaya.align.sentences.gale_church import gale_church
from xindaya.align.sentences.lexical import lexical
from xindaya.align.sentences.options import Method
from xindaya.compute.chunks import Runner
from xindaya.core.errors import UsageError
from xindaya.core.languages import parse_language, tags_as_given
from xindaya.core.progress import log

if TYPE_CHECKING:
    from xindaya.models.embedder import Embedder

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
    files, are paired by their keys.
    """
    if method not in get_args(Method):
        raise UsageError(f"Unknown method {method!r}. Choose among {', '.join(get_args(Method))}.")
    runner, tags = Runner(threads), tags_as_given(source, target)
    source, target = (parse_language(language) if language else None for language in (source, target))

    @cache
    def embedder() -> "Embedder":
        from xindaya.models.embedder import load_embedder

        return load_embedder(threads)

    def by_content(source: SplitText, target: SplitText) -> list[Bead]:
        one, other = source.without_blanks(), target.without_blanks()
        if not one.sentences or not other.sentences:
            found = None
        elif method == "gale-church":
            found = gale_church(one, other, runner)
        else:
            found = lexical(one, other, runner, embedder() if method == "embeddings" else None)
        return beads_of(source, target, found)

    one = read_text(original, source, presplit, encoding)
    other = read_text(translation, target, presplit, encoding)
    beads = _by_key(one, other, by_content) if one.keys and other.keys else None
    if beads is None:
        beads = by_content(one, other)
        pairs = sum(bool(bead.source and bead.target) for bead in beads)
        if 3 * pairs < min(len(one.filled()), len(other.filled())):
            log.warning(
                "Few sentences are paired. Check that the texts translate each other, in the same order."
            )
    unchanged = (bead.source for bead in beads if bead.source == bead.target)
    if copies := sum(len(text.split()) > _LONGEST_NAME for text in unchanged):
        log.warning(
            "Pairs with the same words on both sides: %s. A memory would leave them untranslated; "
            "xindaya corpus clean removes them.",
            f"{copies:,}",
        )
    files = [Path(side) for side in (original, translation) if isinstance(side, str | os.PathLike)]
    return SentenceAlignment(beads, one.language, other.language, tags, files)


def _by_key(
    one: SplitText, other: SplitText, by_content: Callable[[SplitText, SplitText], list[Bead]]
) -> list[Bead] | None:
    """Pair two catalogues by key. Return None for two formats that name their messages in different ways."""
    if (beads := beads_by_key(one, other, by_content)) is not None:
        return beads
    if one.format == other.format:
        log.warning("The two catalogues have no key in common, so nothing is paired. Check the two files.")
        return with_omissions([], one, other)
    log.warning("The two catalogues have no key in common, so their messages must be in the same order.")
    return None
