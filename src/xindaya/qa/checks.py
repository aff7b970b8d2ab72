"""Find the faults that show without a reference: loops, omissions, invented text and changed numbers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from xindaya.align.pairs.aligner import PairAligner
from xindaya.core.engine import EngineInfo
from xindaya.core.languages import base, script
from xindaya.core.types import Constraint, Fault, Link, Segment, Span, Translation
from xindaya.qa.draft import Draft, locate_constraints
from xindaya.qa.language import suspected_language
from xindaya.qa.omission import find_omission, text_width
from xindaya.qa.repetition import find_loop
from xindaya.qa.tags import is_nested
from xindaya.qa.untranslated import untranslated_words
from xindaya.resources.required_terms import required_places
from xindaya.text.edits import blanked
from xindaya.text.numbers.comparing import lost_numbers, replaced_ones
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.syntax import UNNUMBERED
from xindaya.text.words import WORD

# The usual width of a text relative to its English translation, where that is far from 1.
_RELATIVE_WIDTH = {
    "de": 1.17,
    "fr": 1.18,
    "es": 1.18,
    "it": 1.17,
    "ro": 1.12,
    "zh": 0.88,
    "ar": 0.88,
    "he": 0.78,
}
# Placeholders such as %s are filled in by position, so a program that gets them in another order breaks.
_POSITIONAL = regex.compile(UNNUMBERED)
_SCALE_WORD = regex.compile(r" ?(?:[十百千]?[万萬亿億]+(?![一能])|(?:[mb]|tr)illion\b)")


@dataclass(frozen=True)
class Checker:
    """The checks of one language pair. `Checker("en", "zh").check(sentence, text)` needs nothing else."""

    source_language: str
    target_language: str
    subject: str = "The model"
    """Who or what wrote the translation, as a message's first words."""
    trusts_links: bool = True
    """Whether every translated word has a link, so that a run of words with none suggests an omission."""
    suspected_languages: frozenset[str] = frozenset()
    """The languages that the writer may slip into: a multilingual model's other targets."""
    aligner: PairAligner | None = None
    """Finds the words that a short translation lacks, if it has no links to trust."""

    @classmethod
    def for_engine(cls, info: EngineInfo, aligner: PairAligner) -> "Checker":
        """Return the checker for what an engine writes, between an aligner's languages."""
        source, target = aligner.source_language, aligner.target_language
        # A large language model checks its own replies. Rules and phrase tables serve only one pair.
        targets = () if info.obeys_constraints or info.reads_context else info.targets
        others = {base(one) for one in targets if script(one) == script(target)} - {base(target)}
        return cls(
            source, target, trusts_links=info.aligns, suspected_languages=frozenset(others), aligner=aligner
        )

    def check(self, sentence: Segment, text: str, terms: Collection[Constraint] = ()) -> list[Fault]:
        """Run every check on a finished translation that was made elsewhere, such as a person's.

        `terms` are those of the sentence's constraints that may be inflected.
        """
        missing = Translation(text, warnings=tuple(self.missing_constraints(sentence, text, terms)))
        faults = self.with_untranslated_words(sentence, self.rechecked(sentence, missing)).warnings
        ones = replaced_ones(sentence.text, text, self.source_language, self.target_language)
        return [*faults, *new_faults((number_fault(sentence.text, one.span) for one in ones), faults)]

    def missing_constraints(
        self, sentence: Segment, text: str, terms: Collection[Constraint]
    ) -> Iterator[Fault]:
        """Find the terms and the protected items of a sentence that its translation does not have."""
        for one in sentence.constraints:
            required = one.required(sentence.text)
            if one in terms:
                if self.lacks_term(sentence.text, text, one):
                    yield Fault("constraint", f"{self.subject} lacks the term {required[:60]!r}.", one.span)
            elif one.target is None and required not in text:
                yield Fault("constraint", f"{self.subject} lacks {required[:60]!r}.", one.span)

    def lacks_term(self, source: str, text: str, term: Constraint) -> bool:
        """Tell whether a translation has no form of what a term of its source requires."""
        return not required_places(term, source, text, self.target_language)

    def rechecked(self, sentence: Segment, translation: Translation) -> Translation:
        """Add the faults of a translation that was joined or edited after its parts were checked."""
        found = self.draft_faults(sentence.text, locate_constraints(sentence, translation))
        return replace(
            translation, warnings=(*translation.warnings, *new_faults(found, translation.warnings))
        )

    def with_untranslated_words(self, sentence: Segment, translation: Translation) -> Translation:
        """Add a warning for each word that was left in the source's script.

        Call this only after reranking, where it would favour a candidate that drops the word.
        """
        languages, warnings = (self.source_language, self.target_language), translation.warnings
        if script(languages[0]) == script(languages[1]) or any(
            one.kind == "untranslated" for one in warnings
        ):
            return translation
        draft = locate_constraints(sentence, translation)
        faults = tuple(untranslated_words(blanked(sentence.text, draft.in_source), draft.visible, *languages))
        return replace(translation, warnings=warnings + faults) if faults else translation

    def draft_faults(self, source: str, draft: Draft) -> Iterator[Fault]:
        """Find the faults of a translation whose constraints are in place. Reranking goes by these."""
        languages, whole = (self.source_language, self.target_language), Span(0, len(source))
        if message := _disorder(source, draft):
            yield Fault("order", message, whole)
        visible, target = blanked(source, draft.in_source), draft.visible
        yield from self.text_faults(visible, target, draft.translation.links if self.trusts_links else ())
        for kept, placed in zip(draft.in_source, draft.in_target, strict=True):
            # A placeholder's scale must stay: `{n}万` is not `{n} million`, whatever n will be.
            if scale := _SCALE_WORD.match(source, kept.end):
                after = draft.translation.text[placed.end :][:20]
                if lost_numbers(f"1{scale[0]}", f"1{after}", *languages):
                    yield number_fault(source, Span(kept.start, scale.end()))
        other = suspected_language(target, self.suspected_languages, *languages)
        if other and not _is_copy(visible, target):
            yield Fault("language", f"{self.subject} wrote {other}.", whole)

    def text_faults(self, source: str, target: str, links: Sequence[Link] = ()) -> Iterator[Fault]:
        """Find loops, runaways, omissions, copies and changed numbers. Protected text is blank in both."""
        whole, widths = Span(0, len(source)), (text_width(source), text_width(target))
        if loop := find_loop(source, target):
            phrase = loop.first.of(target)[:60]
            yield Fault("loop", f"{self.subject} repeated {phrase!r} {loop.times} times.", whole)
        elif widths[1] > 2.5 * self._expected(widths[0]) + 30:
            yield Fault(
                "length", "The translation is far longer than its source, and may be invented.", whole
            )
        yield from self.omission_faults(source, target, widths, links)
        if _is_copy(source, target):
            yield self.copy_fault(source)
        yield from self.number_faults(source, target)

    def _expected(self, source_width: int) -> float:
        """Return the usual width of the translation of a source."""
        languages = self.source_language, self.target_language
        source_scale, target_scale = (_RELATIVE_WIDTH.get(base(language), 1) for language in languages)
        return source_width * target_scale / source_scale

    def omission_faults(
        self, source: str, target: str, widths: tuple[int, int], links: Sequence[Link] = ()
    ) -> Iterator[Fault]:
        """Find the part of a source that seems lost. `widths` has the `text_width` of both texts."""
        ratio = widths[1] / max(self._expected(widths[0]), 1)
        if lost := find_omission(source, target, ratio, links, self.aligner):
            # A number in words is many times as long as its digits, so look again with those shortened.
            short = _with_short_numbers(source, self.source_language)
            if short != source:
                lost = find_omission(
                    short, target, ratio * widths[0] / max(text_width(short), 1), links, self.aligner
                )
        if lost:
            yield Fault(
                "omission", f"This may not have been translated: {_excerpt(lost.of(source))!r}.", lost
            )

    def copy_fault(self, source: str) -> Fault:
        """Return the warning that a text was copied from the source."""
        message = f"{self.subject} copied {_excerpt(source)!r} instead of translating it."
        return Fault("untranslated", message, Span(0, len(source)))

    def number_faults(self, source: str, target: str) -> Iterator[Fault]:
        """Find the numbers of a source whose values its translation has in no form."""
        for number in lost_numbers(source, target, self.source_language, self.target_language):
            yield number_fault(source, number.span)


def number_fault(source: str, span: Span) -> Fault:
    """Return the warning that the number at `span` was changed or lost."""
    return Fault("number", f"The number {span.of(source)[:60]} was changed or lost.", span)


def new_faults(faults: Iterable[Fault], known: Iterable[Fault]) -> list[Fault]:
    """Return the faults that `known` does not report. Each number counts apart, and any other kind once."""

    def key(fault: Fault) -> tuple[str, Span | None]:
        return fault.kind, fault.source if fault.kind == "number" else None

    keys = set(map(key, known))
    return [fault for fault in faults if key(fault) not in keys]


def _with_short_numbers(text: str, language: str) -> str:
    """Blank all but the start of each number that is written in words."""
    spans = (number.span for number in find_numbers(text, language) if number.is_in_words)
    return blanked(text, (Span(start + 2, end) for start, end in spans if end - start > 3))


def _disorder(source: str, draft: Draft) -> str | None:
    """Return a message if positional placeholders changed their order, or tags no longer nest."""
    before = [span.of(source) for span in draft.in_source]
    moves = sorted(range(len(before)), key=draft.in_target.__getitem__)
    positional = [index for index in moves if _POSITIONAL.search(before[index])]
    if positional != sorted(positional):
        return "Unnumbered placeholders changed their order. Number them, as in %1$s."
    if is_nested("".join(before)) and not is_nested("".join(before[index] for index in moves)):
        return "Tags are no longer nested as they were."
    return None


def _is_copy(source: str, target: str) -> bool:
    """Return whether the target has just the source's words. Names are rightly copied, so do not count."""
    wanted, written = (WORD.findall(text) for text in (source, target))
    return wanted == written and sum(word.isalpha() and not word[0].isupper() for word in wanted) >= 3


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 70 else f"{text[:40]}…{text[-25:]}"
