"""信 (adequacy): measures of what a translation lost of its source. None looks at the reference."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from xindaya.core.types import Fault
from xindaya.evaluation.data import EvaluationData, Row
from xindaya.evaluation.measures import Measure, Measurement, for_each_text
from xindaya.qa.checks import Checker
from xindaya.qa.consensus import FEWEST_SYSTEMS, consensus_distances
from xindaya.qa.coverage import coverage, has_dictionary, lost_terms
from xindaya.resources.glossary import Glossary
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import width

_WORDS_NAMED = 12


def adequacy_measures(data: EvaluationData) -> Iterator[Measure]:
    """Yield the adequacy measures that can run, given the source, the glossary and the number of systems."""
    target = data.target_language
    if source := data.source_language:
        own = _AgainstSource(source, target, data.glossary or Glossary())
        meaning = "Numbers that the translation has in no form. Converted units count as lost."
        yield Measure("Lost numbers", meaning, for_each_text(own.numbers))
        if data.glossary is not None:
            meaning = "Glossary terms whose translation is missing. Another case or an inflection will do."
            yield Measure("Lost terms", meaning, for_each_text(own.terms), "{count:,.0f} of {out_of:,}")
        meaning = (
            "Translations that are far too short, or short with a long run of the source unaccounted for."
        )
        yield Measure("Lost clauses", meaning, own.clauses)
        if has_dictionary(source, target):
            meaning = (
                "Source words for which the translation has none of CC-CEDICT's senses. "
                "A free translation has many, and one made with that dictionary few."
            )
            yield Measure("Unmatched words", meaning, for_each_text(own.unmatched), "{ratio:.1%}")
    if len(data.systems) >= FEWEST_SYSTEMS:
        meaning = (
            "Words in a sentence that differ from another system's, on average. "
            "The odd one out is often wrong, but it may be the only one that is right."
        )
        yield Measure("Consensus distance", meaning, lambda row: _consensus(row, target), "{ratio:.1f}")


class _AgainstSource:
    """The measures that compare a translation with its source."""

    def __init__(self, source: str, target: str, glossary: Glossary) -> None:
        self._source, self._target, self._glossary = source, target, glossary
        # Several measures ask about each translation of a sentence in turn.
        self._coverage = lru_cache(maxsize=100)(coverage)
        self._faults = lru_cache(maxsize=100)(self._find_faults)

    def numbers(self, row: Row, text: str) -> Measurement:
        spans = [fault.source for fault in self._faults(row.source, text) if fault.kind == "number"]
        return Measurement(len(spans), in_source=spans, priority=len(spans))

    def terms(self, row: Row, text: str) -> Measurement:
        source = row.source or ""
        terms = self._glossary.find(source, self._source, find_protected(source))
        lost = lost_terms(terms, source, text, self._target)
        note = _listed("Wanted", [term.required(source) for term in lost])
        return Measurement(len(lost), len(terms), [term.span for term in lost], note=note, priority=len(lost))

    def clauses(self, row: Row) -> Iterator[Measurement]:
        """Count omissions. A model's own warnings count too: its links show losses that its text does not."""
        for text, warnings in zip((*row.translations, row.reference), (*row.faults, ()), strict=True):
            faults = [*self._faults(row.source, text), *warnings]
            spans = [fault.source for fault in faults if fault.kind == "omission"]
            lost = max((width(span.of(row.source or "")) for span in spans), default=0)
            yield Measurement(bool(spans), in_source=spans, priority=lost)

    def unmatched(self, row: Row, text: str) -> Measurement:
        links, missed = self._coverage(_visible(row.source or ""), _visible(text), self._source)
        return Measurement(len(missed), len(links) + len(missed), missed, priority=len(missed) - len(links))

    def _find_faults(self, source: str, text: str) -> list[Fault]:
        source, text = _visible(source), _visible(text)
        if not source.strip():
            return []
        can_link = has_dictionary(self._source, self._target)
        links = self._coverage(source, text, self._source).links if can_link else []
        return list(Checker(self._source, self._target).text_faults(source, text, links))


def _visible(text: str) -> str:
    return blanked(text, find_protected(text))


def _consensus(row: Row, language: str) -> list[Measurement]:
    found = consensus_distances(row.translations, language)
    mean = sum(one.distance for one in found) / len(found)
    return [
        Measurement(distance, 1, (), own, _listed("Most others have", lacking), priority=distance - mean)
        for distance, own, lacking in found
    ]


def _listed(label: str, words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = "…" * (len(distinct) > _WORDS_NAMED)
    return f"{label}: {', '.join(distinct[:_WORDS_NAMED])}{more}" if words else ""
