"""A document and its translation to pairs of sentences."""

import os
from pathlib import Path
from typing import get_args

from xindaya.align.sentences.alignment import Bead, SentenceAlignment, beads_of
from xindaya.align.sentences.gale_church import gale_church
from xindaya.align.sentences.lexical import lexical
from xindaya.align.sentences.options import Method
from xindaya.align.sentences.reading import TextSource, read_text
from xindaya.compute.chunks import Runner
from xindaya.core.errors import UsageError
from xindaya.core.languages import parse_language, tags_as_given
from xindaya.core.progress import log

_LONGEST_NAME = 3
"""In words. A name or a number is rightly the same in a translation."""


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
    """Each side is a file, of plain text or any document, or a list of sentences.

    With `presplit`, each line of a file is one sentence. A language that is not given is detected.
    """
    if method not in get_args(Method):
        raise UsageError(f"Unknown method {method!r}. Choose among {', '.join(get_args(Method))}.")
    runner, tags = Runner(threads), tags_as_given(source, target)
    source, target = (parse_language(language) if language else None for language in (source, target))
    texts = (
        read_text(original, source, presplit, encoding),
        read_text(translation, target, presplit, encoding),
    )
    one, other = (text.without_blanks() for text in texts)
    if not one.sentences or not other.sentences:
        found = None
    elif method == "gale-church":
        found = gale_church(one, other, runner)
    elif method == "lexical":
        found = lexical(one, other, runner)
    else:
        from xindaya.models.embedder import load_embedder

        found = lexical(one, other, runner, load_embedder(threads))
    if found and 3 * len(found.spans) < min(len(one.sentences), len(other.sentences)):
        log.warning("Few sentences are paired. Check that the texts translate each other, in the same order.")
    beads = beads_of(*texts, found)
    if copies := sum(map(_is_untranslated, beads)):
        log.warning(
            "Pairs with the same words on both sides: %s. A memory would leave them untranslated; "
            "xindaya corpus clean removes them.",
            f"{copies:,}",
        )
    files = [Path(side) for side in (original, translation) if isinstance(side, str | os.PathLike)]
    return SentenceAlignment(beads, one.language, other.language, tags, files)


def _is_untranslated(bead: Bead) -> bool:
    return bead.source == bead.target and len(bead.source.split()) > _LONGEST_NAME
