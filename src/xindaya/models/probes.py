"""The built-in sentences, with their translations, on which a model is tried as it is installed."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from itertools import permutations
from typing import NamedTuple

from xindaya.core.pairs import HasLanguages, served_pair
from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite


class Probe(NamedTuple):
    """A test sentence, with the spans of its numbered words. A translation has the same numbers."""

    text: str
    words: dict[str, Span]


@cache
def probes() -> Mapping[str, list[Probe]]:
    """Return each language's sentences. Those at the same index translate each other."""
    return {language: list(map(_parse, sentences)) for language, sentences in _table("marked").items()}


def all_sentences(language: str) -> list[str]:
    """Return the texts of a language's probes, and then its short sentences, which have no marked words."""
    return [probe.text for probe in probes()[language]] + _table("short")[language]


def probe_pairs(model: HasLanguages) -> list[tuple[str, str]]:
    """Return the pairs of the probes' languages that a model translates, English and Chinese first."""
    pairs = sorted(permutations(probes(), 2), key=lambda pair: set(pair) != {"en", "zh"})
    return [pair for pair in pairs if served_pair(model, *pair)]


def _table(name: str) -> dict[str, list[str]]:
    text = resources.files(__package__).joinpath("probes.toml").read_text("utf-8")
    return dict(tomllib.loads(text)[name])


def _parse(marked: str) -> Probe:
    words = list(re.finditer(r"\[(\d) (.+?)\]", marked))
    plain = Rewrite(marked, [Edit(Span(*word.span()), word[2]) for word in words])
    return Probe(plain.text, dict(zip((word[1] for word in words), plain.replacements, strict=True)))
