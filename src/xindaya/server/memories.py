"""Translation memories, opened at the start for each offered direction that they have."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import permutations

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base
from xindaya.corpus.direction import MissingLanguageError
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.reading import read_corpus
from xindaya.resources.memory import Memory
from xindaya.resources.memory_files import load_memory
from xindaya.server.glossaries import Pair
from xindaya.server.offers import Offers


def open_memories(corpora: Iterable[FilePath], offers: Offers) -> dict[Pair, Memory]:
    offered = dict.fromkeys(map(base, offers.languages()))
    having: dict[Pair, list[FilePath]] = {}
    for corpus in corpora:
        # One that leaves a choice of languages names them.
        with suppress(UsageError):
            if not ((found := read_corpus(corpus)).source and found.target):
                raise InputError(
                    f"{os.fspath(corpus)} does not name both its languages. "
                    "Give it a header such as zh,en, or make it TMX with `xindaya corpus convert`."
                )
        both_ways = permutations([language for language in offered if _has(corpus, language)], 2)
        pairs = [Pair(one, other) for one, other in both_ways if other in map(base, offers.targets(one))]
        if not pairs:
            raise InputError(
                f"No offered model has a pair of languages of {os.fspath(corpus)}. Add `models=`."
            )
        for pair in pairs:
            having.setdefault(pair, []).append(corpus)
    return {pair: load_memory([*own], source=pair.source, target=pair.target) for pair, own in having.items()}


def _has(corpus: FilePath, language: str) -> bool:
    try:
        with suppress(UsageError):
            read_corpus(corpus, source=language)
    except MissingLanguageError:
        return False
    return True
