"""BLEU, chrF and TER, from sacreBLEU, as statistics that can be summed over any choice of sentences."""

import importlib.util
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from xindaya.core.errors import InputError
from xindaya.core.languages import base

Statistics = NDArray[np.float64]
"""A metric's sufficient statistics, with the shape (sentences, counts)."""

_CHINESE = ("zh", "yue", "lzh", "wuu")
_NO_SPACES = ("ja", "th", "lo", "km", "my", "bo")
# sacreBLEU's own tokeniser for each of these, and the module of the extra that it needs.
_MECAB = {"ja": ("ja-mecab", "ipadic"), "ko": ("ko-mecab", "mecab_ko")}


class _CompiledTer(TER):
    """sacreBLEU's TER, with its search for edits replaced by our compiled one."""

    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[float]:
        # Numba is slow to load, and BLEU and chrF do not need it.
        from xindaya.metrics.ter import count_edits

        references = ref_kwargs["ref_words"]
        fewest = min(count_edits(hypothesis.split(), reference) for reference in references)
        return [fewest, sum(map(len, references)) / len(references)]


class Metric:
    """A sacreBLEU metric that works in two steps, so that any subset of sentences can be scored cheaply."""

    def __init__(self, name: str, metric: Any) -> None:
        self.name, self._metric = name, metric

    def statistics(self, hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Statistics:
        """Return each sentence's sufficient statistics. `references[k][i]` is for sentence i."""
        check_shape(hypotheses, references)
        return np.array(self._metric._extract_corpus_statistics(hypotheses, references), dtype=np.float64)

    def score(self, summed: NDArray[np.float64]) -> float:
        """Return the score for statistics that were summed over some sentences."""
        return float(self._metric._compute_score_from_stats(summed.tolist()).score)

    @property
    def signature(self) -> str:
        """sacreBLEU's record of the settings. It counts the references, so take statistics first."""
        return str(self._metric.get_signature())


def metrics_for(language: str, *, tokenized: bool = False) -> list[Metric]:
    """Return BLEU, chrF and TER, each set up for a target language."""
    language = base(language)
    is_asian = not tokenized and language in (*_CHINESE, "ja")
    return [
        Metric("BLEU", BLEU(tokenize=_bleu_tokenizer(language, tokenized), force=True)),
        Metric("chrF", CHRF()),
        # TER splits Chinese and Japanese into characters only when it also normalises.
        Metric("TER", _CompiledTer(normalized=is_asian, asian_support=is_asian)),
    ]


def bleu_splitter(language: str, *, tokenized: bool = False) -> Callable[[str], list[str]]:
    """Return a function that splits a text into the tokens that BLEU counts."""
    tokenizer = BLEU(tokenize=_bleu_tokenizer(base(language), tokenized)).tokenizer
    return lambda text: str(tokenizer(text)).split()


def _bleu_tokenizer(language: str, tokenized: bool) -> str:
    if tokenized:
        return "none"
    if language in _CHINESE:
        return "zh"
    if language in _MECAB and importlib.util.find_spec(_MECAB[language][1]):
        return _MECAB[language][0]
    return "char" if language in _NO_SPACES else "13a"


def check_shape(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    """Refuse lists that are not parallel: sacreBLEU pairs up anything, and can score nonsense 100."""
    if isinstance(hypotheses, str) or any(isinstance(reference, str) for reference in references):
        raise InputError("Wrong shape: give a list of translations, and a list of lists of references.")
    if not hypotheses or not references:
        raise InputError("There is nothing to score: give at least one translation and one reference.")
    for reference in references:
        if len(reference) != len(hypotheses):
            raise InputError(
                f"Wrong shape: there are {len(hypotheses):,} translations, but a list of {len(reference):,} "
                "references. Give one list for each set of references, not one for each sentence."
            )
