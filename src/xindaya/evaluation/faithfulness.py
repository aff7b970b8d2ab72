"""信: checks of what a translation lost of its source. None looks at the reference."""

from collections.abc import Sequence
from functools import lru_cache

from xindaya.core.types import Fault
from xindaya.evaluation.consensus import FEWEST_SYSTEMS, dissents
from xindaya.evaluation.coverage import coverage, is_covered_pair
from xindaya.evaluation.findings import Check, Finding, one_by_one
from xindaya.evaluation.material import Material, Row
from xindaya.qa.checks import Checker
from xindaya.resources.glossary import Glossary
from xindaya.resources.required_terms import required_places
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import width

_WORDS_NAMED = 12


def faithfulness_checks(material: Material, target: str) -> list[Check]:
    """Those that the material allows."""
    checks = []
    if source := material.source_language:
        own = _AgainstSource(source, target, material.glossary or Glossary())
        meaning = "Numbers that the translation has in no form. Converted units count as lost."
        checks.append(Check("Lost numbers", meaning, one_by_one(own.numbers)))
        if material.glossary is not None:
            meaning = "Glossary terms whose translation is missing. Another case or an inflection will do."
            checks.append(Check("Lost terms", meaning, one_by_one(own.terms), "{count:,.0f} of {out_of:,}"))
        meaning = (
            "Translations that are far too short, or short with a long run of the source unaccounted for."
        )
        checks.append(Check("Lost clauses", meaning, own.clauses))
        if is_covered_pair(source, target):
            meaning = (
                "Source words for which the translation has none of CC-CEDICT's senses. "
                "A free translation has many, and one made with that dictionary few."
            )
            checks.append(Check("Unmatched words", meaning, one_by_one(own.unmatched), "{ratio:.1%}"))
    if len(material.translations) >= FEWEST_SYSTEMS:
        meaning = (
            "Words in a sentence that differ from another system's, on average. "
            "The odd one out is often wrong, but it may be the only one that is right."
        )
        checks.append(Check("Dissent", meaning, lambda row: _dissent(row, target), "{ratio:.1f}"))
    return checks


class _AgainstSource:
    def __init__(self, source: str, target: str, glossary: Glossary) -> None:
        self._source, self._target, self._glossary = source, target, glossary
        # Several checks ask about each translation of a sentence in turn.
        self._coverage = lru_cache(maxsize=100)(coverage)
        self._faults = lru_cache(maxsize=100)(self._find_faults)

    def numbers(self, row: Row, text: str) -> Finding:
        spans = [fault.source for fault in self._faults(row.source, text) if fault.kind == "number"]
        return Finding(len(spans), in_source=spans, gravity=len(spans))

    def terms(self, row: Row, text: str) -> Finding:
        source = row.source or ""
        terms = self._glossary.find(source, self._source, find_protected(source))
        written = {
            one.required(source): len(required_places(one, source, text, self._target)) for one in terms
        }
        lost = []
        for term in terms:
            written[term.required(source)] -= 1
            if written[term.required(source)] < 0:
                lost.append(term)
        note = _listed("Wanted", [term.required(source) for term in lost])
        return Finding(len(lost), len(terms), [term.span for term in lost], note=note, gravity=len(lost))

    def clauses(self, row: Row) -> list[Finding]:
        """A model's own links show losses that its text alone does not."""
        findings = []
        for text, warnings in zip((*row.translations, row.reference), (*row.faults, ()), strict=True):
            faults = [*self._faults(row.source, text), *warnings]
            spans = [fault.source for fault in faults if fault.kind == "omission"]
            lost = max((width(span.of(row.source or "")) for span in spans), default=0)
            findings.append(Finding(bool(spans), in_source=spans, gravity=lost))
        return findings

    def unmatched(self, row: Row, text: str) -> Finding:
        links, missed = self._coverage(_visible(row.source or ""), _visible(text), self._source)
        return Finding(len(missed), len(links) + len(missed), missed, gravity=len(missed) - len(links))

    def _find_faults(self, source: str, text: str) -> list[Fault]:
        source, text = _visible(source), _visible(text)
        if not source.strip():
            return []
        has_dictionary = is_covered_pair(self._source, self._target)
        links = self._coverage(source, text, self._source).links if has_dictionary else []
        return list(Checker(self._source, self._target).text_faults(source, text, links))


def _visible(text: str) -> str:
    return blanked(text, find_protected(text))


def _dissent(row: Row, language: str) -> list[Finding]:
    found = dissents(row.translations, language)
    usual = sum(one.distance for one in found) / len(found)
    return [
        Finding(distance, 1, (), own, _listed("Most others have", lacking), gravity=distance - usual)
        for distance, own, lacking in found
    ]


def _listed(label: str, words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return (
        f"{label}: {', '.join(distinct[:_WORDS_NAMED])}{'…' * (len(distinct) > _WORDS_NAMED)}"
        if words
        else ""
    )
