"""Make an engine use the user's terms, with the least harm to the sentences around them.

Forcing a term hides the word from the model, which then cannot choose the article or the order that suits it.
So each sentence is first translated freely, and only the terms that this gets wrong are forced. Placeholders
harm a sentence most, so where they are needed there is a second candidate: the free translation, with each
missed term injected in place of the words that are linked to it.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import regex

from xindaya.core.errors import InputError
from xindaya.core.languages import base
from xindaya.core.types import Constraint, Link, Segment, Span, Step, Translation
from xindaya.pipeline.context import terms_of
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.mt.linking import with_sure_links
from xindaya.pipeline.mt.placeholders import dropped_fault, likely_position
from xindaya.qa.registry import penalty
from xindaya.resources.required_terms import english_plural, required_form, required_places
from xindaya.text.edits import Edit, Rewrite, blanked
from xindaya.text.sandhi import sandhi_edits
from xindaya.text.words import CJK, INSIDE_WORD, LETTER, width

_Places = dict[Constraint, Span]
"""Where each term's translation stands in a translated text."""

_SCORED_AT_ONCE = 8
# An article or a preposition is often linked to its noun.
_SMALL_WORD = regex.compile(r"\p{Cased}\p{Ll}{0,2}")
_PLURAL_ENDING = regex.compile(r"e?s\b")
_GAP_IN_CHINESE = regex.compile(f"(?<=[{CJK}]) (?=[{CJK}])")


class SentenceTerms:
    """One sentence's terms through its attempts: which are still free, and the translations so far."""

    best: Translation
    """The best translation that has every term. It is set once `accept` returns True."""

    def __init__(self, sentence: Segment, job: Job) -> None:
        self.sentence, self._job = sentence, job
        # A sentence was cut to fit with its terms masked, and may not fit with them shown.
        longest = 0 if job.options.raw else job.engine.info.max_length
        self._terms = terms_of(sentence) if sentence.constraints and width(sentence.text) <= longest else []
        self._free, self._is_first_attempt = self._terms, True
        self.injected: Translation | None = None
        """The free translation with the missed terms injected, where the engine needs placeholders."""

    @property
    def segment(self) -> Segment:
        """The sentence for the next attempt, in which the free terms are not constraints."""
        return replace(self.sentence, constraints=self._forced(self._free)) if self._free else self.sentence

    def accept(self, output: Translation) -> bool:
        """Take a translation of `segment` and return True if it has every term. Otherwise force more."""
        if not self._terms:
            self.best = output
            return True
        output = self._linked(output)
        found = self._find(self._free, output)
        if len(found) == len(self._free):
            best, *others = (
                self._fitted(places, one)
                for one in (output, *output.alternatives)
                if len(places := self._find(self._free, one)) == len(self._free)
            )
            distinct = {other.text: other for other in others if other.text != best.text}
            self.best = replace(best, alternatives=tuple(distinct.values()))
            return True
        if self._is_first_attempt:
            self._inflect_missed(found, output)
            if output.links and not self._job.engine.info.obeys_constraints:
                self.injected = self._inject(found, output)
        # Forcing one term can make the model change another. Then all are forced.
        self._free, self._is_first_attempt = list(found) if self._is_first_attempt else [], False
        return False

    def code_switched(self) -> Rewrite:
        """Return the source with its terms' translations in it, each set off from any letter beside it."""
        text, edits = self.sentence.text, []
        for term in self._terms:
            before, after = (" " * text[at : at + 1].isalnum() for at in (term.span.start - 1, term.span.end))
            edits.append(Edit(term.span, before + term.required(text) + after))
        return Rewrite(text, edits)

    def code_switched_segment(self) -> Segment:
        """Return the code-switched source, with the constraints that are not terms."""
        rewrite = self.code_switched()
        others = (replace(one, span=rewrite.forward(one.span)) for one in self._forced(self._terms))
        return Segment(rewrite.text, tuple(others))

    def from_code_switched(self, output: Translation) -> Translation:
        """Turn a translation of the code-switched source into a candidate for the real one."""
        moved = self._linked(output.moved(output.text, self.code_switched().backward, lambda span: span))
        return self._inject(self._find(self._terms, moved), moved)

    def _linked(self, output: Translation) -> Translation:
        """Give the output of an engine that does not align the links that are sure enough to edit by."""
        return (
            output if self._job.engine.info.aligns else with_sure_links(self.sentence.text, output, self._job)
        )

    def _forced(self, free: Sequence[Constraint]) -> tuple[Constraint, ...]:
        return tuple(one for one in self.sentence.constraints if one not in free)

    def _forced_places(self, free: Sequence[Constraint], output: Translation) -> set[Span]:
        forced = [one.span for one in self._forced(free)]
        return {link.target for link in output.links if any(map(link.source.overlaps, forced))}

    def _find(self, free: Sequence[Constraint], output: Translation) -> _Places:
        """Find where the model wrote each free term's translation of its own accord, and for that term."""
        source, found = self.sentence.text, {}
        text = blanked(output.text, self._forced_places(free, output), "\n")
        for term in sorted(free, key=lambda term: -len(term.required(source))):
            linked = [link.target for link in output.links if link.source.overlaps(term.span)]
            places = required_places(term, source, text, self._job.target)
            own = [place for place in places if any(map(place.overlaps, linked))]
            # The aligner cannot know the user's own word for a term, so its links only choose among places.
            if usable := own if self._job.engine.info.aligns else own or places:
                found[term], text = usable[0], blanked(text, usable[:1], "\n")
        return found

    def _inflect_missed(self, found: _Places, output: Translation) -> None:
        """Require each missed term in the plural if the model's own word for it is one: "three packages"."""
        constraints = []
        for one in self.sentence.constraints:
            is_missed = one in self._terms and one not in found
            if is_missed and (place := _linked_words(one, output, list(found.values()))):
                form = required_form(one, self.sentence.text, place.of(output.text), self._job.target)
                one = replace(one, target=form)
            constraints.append(one)
        self.sentence = replace(self.sentence, constraints=tuple(constraints))
        self._terms = terms_of(self.sentence)

    def _inject(self, found: _Places, output: Translation) -> Translation:
        """Write each term that was not `found` in place of its linked words, and check the result."""
        places, forced, faults = dict(found), self._forced_places(self._terms, output), list(output.warnings)
        for term in (term for term in self._terms if term not in found):
            taken = [*forced, *places.values()]
            if not (place := _linked_words(term, output, taken)):
                at = likely_position(self.sentence.text, term.span, output, taken)
                place = Span(at, at)
                faults.append(dropped_fault(term.required(self.sentence.text), term.span))
            places[term] = place
        fitted = self._fitted(places, replace(output, warnings=tuple(faults)))
        return self._job.checker.rechecked(self.sentence, fitted)

    def _fitted(self, found: _Places, output: Translation) -> Translation:
        """Spell each term as the user does, make the text around it suit it, and link it exactly."""
        source, job = self.sentence.text, self._job
        targets = {link.source: link.target for link in output.links}
        forced = {term: targets[term.span] for term in self._terms if term.span in targets}
        places = {term: span for term, span in forced.items() if span.of(output.text) == term.target} | found
        spellings = [_spelling(term, source, output.text, place, job) for term, place in places.items()]
        for at, (term, place) in enumerate(places.items()):
            # A model may write a placeholder in the plural: X1s.
            ending = base(job.target) == "en" and _PLURAL_ENDING.match(output.text, place.end)
            if ending and term not in found and not INSIDE_WORD.match(source, term.span.end):
                places[term], spellings[at] = Span(place.start, ending.end()), english_plural(spellings[at])
        rewrite = Rewrite(output.text, map(Edit, places.values(), spellings))
        exact = list(map(Link, (term.span for term in places), rewrite.replacements))
        moved = output.moved(rewrite.text, lambda span: span, rewrite.forward)
        rewrite = Rewrite(
            moved.text, () if job.options.tokenized else _edge_edits(exact, source, moved.text, job)
        )
        moved = moved.moved(rewrite.text, lambda span: span, rewrite.forward)
        exact = [Link(link.source, rewrite.forward(link.target)) for link in exact]
        others = [link for link in moved.links if not any(link.target.overlaps(one.target) for one in exact)]
        links = tuple(sorted([*others, *exact], key=lambda link: link.target))
        steps = (Step("term", *link, link.source.of(source)) for link in exact if job.options.evidence)
        return replace(moved, links=links, steps=(*moved.steps, *steps))


def keep_better(candidates: Mapping[SentenceTerms, Translation], job: Job) -> None:
    """Make each candidate its sentence's `best` if its penalty is lower, or in a tie its model score higher.

    Both are scored as translations of the code-switched source. A term that a wrong link put in the wrong
    place then costs twice: one word is missing, and one is too many. An engine that does not align
    cannot score either, so in a tie its own wording stays.
    """
    winners = [terms for terms, one in candidates.items() if penalty(one) < penalty(terms.best)]
    tied = [
        terms
        for terms, one in candidates.items()
        if job.engine.info.aligns and penalty(one) == penalty(terms.best) and one.text != terms.best.text
    ]
    tied.sort(key=lambda terms: len(terms.sentence.text))
    for start in range(0, len(tied), _SCORED_AT_ONCE):
        batch = tied[start : start + _SCORED_AT_ONCE]
        pairs = [
            (terms.code_switched().text, one.text)
            for terms in batch
            for one in (terms.best, candidates[terms])
        ]
        # If one is too long to score, the forced translations stay: they are the safer ones.
        with suppress(InputError):
            scores = [scored.score for scored in score_pairs(pairs, job)]
            winners += (terms for at, terms in enumerate(batch) if scores[2 * at + 1] > scores[2 * at])
    for terms in winners:
        terms.best = replace(candidates[terms], alternatives=terms.best.alternatives)


def _linked_words(term: Constraint, output: Translation, taken: Sequence[Span]) -> Span | None:
    """Return the longest run of free words that are linked to a term, less the small words at its ends."""
    text = output.text
    linked = sorted({link.target for link in output.links if link.source.overlaps(term.span)})
    runs: list[list[Span]] = []
    for span in linked:
        if LETTER.search(span.of(text)) and not any(map(span.overlaps, taken)):
            is_next = runs and text[runs[-1][-1].end : span.start] in ("", " ", "-")
            runs.append([*runs.pop(), span] if is_next else [span])
    cores = ([span for span in run if not _SMALL_WORD.fullmatch(span.of(text))] or run for run in runs)
    spans = (Span(core[0].start, core[-1].end) for core in cores)
    return max(spans, key=lambda span: span.end - span.start, default=None)


def _spelling(term: Constraint, source: str, text: str, place: Span, job: Job) -> str:
    """Return a term as the user spells it, inflected for its place, and with a capital if it is first."""
    required, before = required_form(term, source, place.of(text), job.target), text[: place.start]
    is_first = not job.options.tokenized and not source[0].islower() and not any(map(str.isalnum, before))
    # iPhone and a term that is not translated keep their small letters.
    if is_first and required.split()[0].islower() and required != term.span.of(source):
        return required[0].upper() + required[1:]
    return required


def _edge_edits(terms: Sequence[Link], source: str, text: str, job: Job) -> set[Edit]:
    """Return edits that space each term as its script does, and make the word before it agree (a, an)."""
    edits = set()
    for term in terms:
        for source_edge, edge in zip(term.source, term.target, strict=True):
            if INSIDE_WORD.match(text, edge) and not INSIDE_WORD.match(source, source_edge):
                edits.add(Edit(Span(edge, edge), " "))
        gaps = (_GAP_IN_CHINESE.match(text, at) for at in (max(term.target.start - 1, 0), term.target.end))
        edits.update(Edit(Span(*gap.span()), "") for gap in gaps if gap)
        before = sandhi_edits(text, term.target.start, term.target.of(text), job.target)
        edits.update(edit for edit in before if not any(edit.span.overlaps(one.target) for one in terms))
    return edits
