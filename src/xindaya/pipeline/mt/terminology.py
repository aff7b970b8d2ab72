"""Make an engine use the user's terms, with the least harm to the sentences around them.

A constraint hides a word from the model, which then cannot choose the article or the order that suits it. So
each sentence is first translated freely, and only the terms that this gets wrong are forced. Stand-ins harm a
sentence most, so against theirs the model also weighs its free translation with the terms written in.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from xindaya.core.errors import InputError
from xindaya.core.types import Constraint, Segment, Translation
from xindaya.pipeline.context import terms_of
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.checks import checked_again, with_untranslated_words
from xindaya.pipeline.mt.forced_decoding import score_pairs
from xindaya.pipeline.mt.term_injection import fitted, own_places, with_inflected_terms, written_in
from xindaya.pipeline.mt.translate import harm, translate_sentences
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.words import width

_SCORED_AT_ONCE = 8


def translate_with_terms(
    sentences: Sequence[Segment], job: Job, report: Callable[[float], object]
) -> list[Translation]:
    info, sentences = job.engine.info, list(sentences)
    # A sentence was cut to fit with its terms hidden, and may not fit with them shown.
    longest = 0 if job.options.raw else info.max_length
    terms = [
        terms_of(sentence) if sentence.constraints and width(sentence.text) <= longest else []
        for sentence in sentences
    ]
    free = dict(enumerate(terms))
    results: dict[int, Translation] = {}
    rivals: dict[int, Translation] = {}
    for attempt in range(3):
        shown = [_without(sentences[index], own) for index, own in free.items()]
        outputs = translate_sentences(shown, job, report if attempt == 0 else lambda share: None)
        missed = {}
        for (index, own), output in zip(free.items(), outputs, strict=True):
            sentence = sentences[index]
            found = own_places(sentence, own, output, job)
            if len(found) == len(own):
                results[index] = _finished(sentence, terms[index], own, output, job)
                continue
            if attempt == 0:
                sentence = sentences[index] = with_inflected_terms(sentence, own, found, output, job)
                own = terms[index] = terms_of(sentence)
            # Forcing one term can change another. Then all are forced.
            missed[index] = list(found) if attempt == 0 else []
            if attempt == 0 and output.links and info.aligns and not info.obeys_constraints:
                rivals[index] = checked_again(sentence, written_in(sentence, own, found, output, job), job)
        free = missed
    _choose(sentences, results, rivals, job)
    lacking = [
        index for index in rivals if any(fault.kind == "constraint" for fault in results[index].warnings)
    ]
    copied = _with_terms_to_copy([sentences[index] for index in lacking], job)
    _choose(sentences, results, dict(zip(lacking, copied, strict=True)), job)
    return [_with_leftovers(sentence, results[index], job) for index, sentence in enumerate(sentences)]


def _with_leftovers(sentence: Segment, translation: Translation, job: Job) -> Translation:
    best = with_untranslated_words(sentence, translation, job)
    if not translation.alternatives:
        return best
    others = (with_untranslated_words(sentence, other, job) for other in translation.alternatives)
    return replace(best, alternatives=tuple(others))


def _without(sentence: Segment, free: Collection[Constraint]) -> Segment:
    if not free:
        return sentence
    return replace(sentence, constraints=tuple(one for one in sentence.constraints if one not in free))


def _finished(
    sentence: Segment, terms: Sequence[Constraint], free: Sequence[Constraint], output: Translation, job: Job
) -> Translation:
    if not terms:
        return output
    best, *others = (
        fitted(sentence, terms, found, one, job)
        for one in (output, *output.alternatives)
        if len(found := own_places(sentence, free, one, job)) == len(free)
    )
    distinct = {other.text: other for other in others if other.text != best.text}
    return replace(best, alternatives=tuple(distinct.values()))


def _choose(
    sentences: Sequence[Segment], results: dict[int, Translation], rivals: dict[int, Translation], job: Job
) -> None:
    """Each is scored as a translation of the source with the terms' translations in it.

    A term that a wrong link put in the wrong place then costs twice: a word is missing, and one is too many.
    """
    tied = []
    for index, rival in rivals.items():
        if harm(rival) < harm(results[index]):
            results[index] = replace(rival, alternatives=results[index].alternatives)
        elif harm(rival) == harm(results[index]) and rival.text != results[index].text:
            tied.append(index)
    tied.sort(key=lambda index: len(sentences[index].text))
    for start in range(0, len(tied), _SCORED_AT_ONCE):
        batch = tied[start : start + _SCORED_AT_ONCE]
        pairs = [
            (_mixed(sentences[index]).text, one[index].text) for index in batch for one in (results, rivals)
        ]
        try:
            scores = [scored.score for scored in score_pairs(pairs, job)]
        except InputError:
            # One of them is too long to score. The forced translations are the safer ones.
            continue
        for index, own, other in zip(batch, scores[::2], scores[1::2], strict=True):
            if other > own:
                results[index] = replace(rivals[index], alternatives=results[index].alternatives)


def _with_terms_to_copy(sentences: Sequence[Segment], job: Job) -> Iterator[Translation]:
    """A model that drops a word, and its stand-in too, may still copy the word's translation."""
    rewrites = list(map(_mixed, sentences))
    shown = [
        Segment(
            rewrite.text, tuple(replace(one, span=rewrite.forward(one.span)) for one in others.constraints)
        )
        for rewrite, others in zip(rewrites, (_without(one, terms_of(one)) for one in sentences), strict=True)
    ]
    outputs = translate_sentences(shown, job, lambda share: None)
    for sentence, rewrite, output in zip(sentences, rewrites, outputs, strict=True):
        terms, moved = terms_of(sentence), output.moved(output.text, rewrite.backward, lambda span: span)
        found = own_places(sentence, terms, moved, job)
        yield checked_again(sentence, written_in(sentence, terms, found, moved, job), job)


def _mixed(sentence: Segment) -> Rewrite:
    """The source with its terms' translations in it, each set off from any letter that it would touch."""

    def edit(term: Constraint) -> Edit:
        before, after = (
            " " * sentence.text[at : at + 1].isalnum() for at in (term.span.start - 1, term.span.end)
        )
        return Edit(term.span, before + term.required(sentence.text) + after)

    return Rewrite(sentence.text, map(edit, terms_of(sentence)))
