"""Translate a text with full evidence, and offer the explanation as text, a page, a picture or data."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from xindaya.core.errors import InputError, UsageError
from xindaya.core.evidence import FULL
from xindaya.core.types import AttentionMap, Translation
from xindaya.explain.blocks import Block
from xindaya.explain.comparing import Comparison, compare_translations
from xindaya.explain.outline import outline
from xindaya.explain.page import as_page
from xindaya.explain.pairing import pair_sentences
from xindaya.explain.phrases import features_of
from xindaya.explain.picture import as_picture
from xindaya.explain.terminal import as_text
from xindaya.explain.traces import Trace, traces_of
from xindaya.explain.wording import Wording
from xindaya.formats.jsonl import json_line
from xindaya.formats.outputs import open_output
from xindaya.pipeline.job import TranslateOptions
from xindaya.pipeline.translator import Translator
from xindaya.text.detection import detect_language
from xindaya.text.words import width

MAX_LENGTH = 2000
"""The longest text in characters, where a Han character counts as three. One to compare may have double."""
_CANDIDATES = 4
_SUFFIXES = (".html", ".htm", ".svg", ".json", ".txt")


@dataclass(frozen=True)
class Explanation:
    """The evidence for why a model translated `text` as it did."""

    text: str
    translation: Translation
    _model: str = field(repr=False)
    _sides: dict[str, str] = field(repr=False)
    _others: Sequence[Translation] = field(repr=False)
    _comparisons: Sequence[Comparison] = field(repr=False)

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, language: str = "en", *, width: int = 100) -> str:
        """Return plain text for a terminal of `width` columns. `language` is that of its own words."""
        return as_text(*self._content(language), width)

    def to_html(self, language: str = "en") -> str:
        """Return a whole page, which needs no other file. `language` is that of its own words: en or zh."""
        return as_page(*self._content(language), self._sides, language)

    def to_svg(self, language: str = "en") -> str:
        """Return one SVG picture, without the details that the page folds away."""
        return as_picture(*self._content(language))

    def to_dict(self) -> dict[str, Any]:
        """Return the evidence as the data that `--json` prints."""
        return {
            "source": self.text,
            "from": self._sides["source"] or None,
            "to": self._sides["target"],
            "model": self._model or None,
            **replace(self.translation, steps=(), attention=(), alternatives=()).to_dict(),
            "alternatives": [{"text": one.text, "score": one.score} for one in self._others],
            "terms": [asdict(step) for step in self.translation.steps if step.kind == "term"],
            "sentences": list(map(_trace_dict, traces_of(self.text, self.translation))),
            "comparisons": list(map(_comparison_dict, self._comparisons)),
        }

    def save(self, path: str | os.PathLike[str], language: str = "en", *, overwrite: bool = False) -> None:
        """Write the explanation to a file, in the form that its suffix names: .html, .svg, .json or .txt."""
        suffix = check_name(Path(path))
        write = {".svg": self.to_svg, ".txt": self.to_text}.get(suffix, self.to_html)
        content = json_line(self.to_dict()) + "\n" if suffix == ".json" else write(language)
        with open_output(path, overwrite=overwrite) as file:
            file.write(content.encode(errors="replace"))

    def _content(self, language: str) -> tuple[str, str, Iterator[Block]]:
        say, pair = Wording(language), " → ".join(side or "?" for side in self._sides.values())
        blocks = outline(traces_of(self.text, self.translation), self._others, self._comparisons, say)
        return say("title"), " · ".join(filter(None, [self._model, pair])), blocks


def explain_translation(
    translator: Translator, text: str, *, compare: str | None = None, **options: Unpack[TranslateOptions]
) -> Explanation:
    """Translate a text just as `translator.translate(text, **options)` does, and explain the result.

    With `compare`, a translation of your own, the explanation also says why the model did not write that.
    """
    check_texts(text, compare)
    full: TranslateOptions = {**options, "evidence": FULL}
    translation = translator.translate(text, **full)
    listed, traces = translation, traces_of(text, translation)
    # A longer list can widen the search and change its best, so it is a second call. A large language
    # model has no search, and each further candidate would cost a whole reply.
    if all(trace.family != "llm" for trace in traces):
        listed = translator.translate(text, **{**options, "evidence": False, "n_best": _CANDIDATES})  # type: ignore[arg-type]
    others = [
        one
        for one in sorted((listed, *listed.alternatives), key=lambda one: -one.score)
        if one.text != translation.text and one.matches == translation.matches
    ]
    pairs = () if compare is None else pair_sentences(traces, compare, translator.target)
    comparisons = [compare_translations(group, yours, translator, full) for group, yours in pairs]
    sides = {"source": translator.source or detect_language(text) or "", "target": translator.target}
    return Explanation(text, translation, translator.name or "", sides, others, comparisons)


def check_texts(text: str, compare: str | None) -> None:
    """Refuse a text to explain, or a translation to compare, that is empty, too long or not a string."""
    _check_text(text, "text to explain", MAX_LENGTH)
    if compare is not None:
        _check_text(compare, "translation to compare", 2 * MAX_LENGTH)


def _check_text(text: str, name: str, most: int) -> None:
    if not isinstance(text, str):
        raise UsageError(f"The {name} must be a string, not {type(text).__name__}.")
    if len(text) > most or width(text) > most:
        raise InputError(
            f"The {name} is too long: the limit is {most:,} characters, or {most // 3:,} in Chinese. "
            "Give a few sentences at a time."
        )
    if not text.strip():
        raise UsageError(f"The {name} is empty. Give a sentence.")


def check_name(path: Path) -> str:
    """Return an output's suffix in lower case, or refuse one that names no form of explanation."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{path} must end in .html, .svg, .json or .txt, which chooses its form.")
    return path.suffix.lower()


def _trace_dict(trace: Trace) -> dict[str, Any]:
    features = features_of(trace.steps) if trace.family == "statistical" else {}
    # A phrase's children only repeat its scores beside the weights, which are given once.
    steps = [replace(step, children=()) for step in trace.steps] if features else trace.steps
    return {
        "family": trace.family,
        "source": trace.source,
        "target": trace.target,
        "score": trace.score,
        "features": {name: one._asdict() | {"share": one.share} for name, one in features.items()},
        "input": list(map(asdict, trace.read)),
        "steps": list(map(asdict, steps)),
        "attention": list(map(_attention_dict, trace.maps)),
    }


def _attention_dict(one: AttentionMap) -> dict[str, Any]:
    weights = [[round(weight, 3) for weight in row] for row in one.weights]
    return {"label": one.label, "rows": one.rows, "columns": one.columns, "weights": weights}


def _comparison_dict(comparison: Comparison) -> dict[str, Any]:
    source, own, yours, verdict, missing, scored, _ = comparison
    sides = {"model": {"text": own}, "yours": {"text": yours}}
    for side, trace in zip(sides.values(), scored or (), strict=False):
        side |= _trace_dict(replace(trace, maps=()))
    return {"source": source, "verdict": verdict, "missing": list(missing), **sides}
