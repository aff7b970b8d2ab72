"""Translate sentences with an engine: the control flow, from the outermost step to the engine's call.

1. `translate_sentences` gets the user's terms into each sentence, forcing only those that the engine misses.
   It then aligns the translations that have no links.
2. `_best_candidates` collects candidates for each sentence, and keeps the one with the lowest penalty.
3. `_candidates` makes a first attempt, and up to two retries where the checks find faults.
4. `_attempt` is one round trip: mask, run the engine in batches, unmask, normalise and check.

Each step works on all the sentences at once, so that the engine gets full batches.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from xindaya.core.engine import Options
from xindaya.core.types import Constraint, Segment, Translation
from xindaya.pipeline.context import with_context_of_whole
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.adequacy import adequate_candidates
from xindaya.pipeline.mt.batching import EngineRequest, Progress, run_batches
from xindaya.pipeline.mt.linking import lacks_links, with_links
from xindaya.pipeline.mt.normalization import capitalized, continuing, normalize_target
from xindaya.pipeline.mt.placeholders import MaskedSentence, unmask, without_engine
from xindaya.pipeline.mt.terminology import SentenceTerms, keep_better
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import Segmentation, constraint_spans
from xindaya.qa.checks import new_faults
from xindaya.qa.draft import Draft
from xindaya.qa.registry import check_for, penalty
from xindaya.qa.repetition import find_loop
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import Edit, blanked, gaps, overlapping
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.numbers.writing import format_number
from xindaya.text.sentences import split_clauses, split_to_fit
from xindaya.text.words import width

_RETRY_CANDIDATES = 4


def translate_sentences(sentences: Sequence[Segment], job: Job, report: Progress = None) -> list[Translation]:
    """Return each sentence's best translation, with its constraints in place and its warnings.

    `report` is told each share of the first attempt as it ends. Retries are few, and are not reported.
    """
    pending = all_terms = [SentenceTerms(sentence, job) for sentence in sentences]
    # Translate with every term free, then with the missed ones forced, and then with all of them forced.
    while pending:
        outputs = _best_candidates([terms.segment for terms in pending], job, report)
        pending = [terms for terms, output in zip(pending, outputs, strict=True) if not terms.accept(output)]
        report = None

    # Forcing harms a sentence, so its free translation competes too, with the terms injected.
    injected = {terms: terms.injected for terms in all_terms if terms.injected}
    keep_better(injected, job)

    # A model that drops a word, and its placeholder too, may still copy the word's translation.
    lacking = [terms for terms in injected if "constraint" in _fault_kinds([terms.best])]
    outputs = _best_candidates([terms.code_switched_segment() for terms in lacking], job)
    copied = {terms: terms.from_code_switched(one) for terms, one in zip(lacking, outputs, strict=True)}
    keep_better(copied, job)

    return [_finished(terms.sentence, terms.best, job) for terms in all_terms]


def _best_candidates(sentences: Sequence[Segment], job: Job, report: Progress = None) -> list[Translation]:
    """Return the best candidate for each sentence, with all of its constraints forced."""
    if not sentences:
        return []
    candidates = _candidates(sentences, job, report)
    if not job.options.raw:
        _retry_by_clauses(sentences, candidates, job)
        candidates = [adequate_candidates(*pair, job) for pair in zip(sentences, candidates, strict=True)]
    if not job.options.is_verbatim:
        for sentence, found in zip(sentences, candidates, strict=True):
            found[:] = (capitalized(sentence, one, job) for one in found)
    return [_rerank(found, job) for found in candidates]


def _candidates(
    sentences: Sequence[Segment], job: Job, report: Progress = None, *, may_retry: bool = True
) -> list[list[Translation]]:
    """Return every candidate for each sentence, checked, with those of earlier attempts first."""
    first = [MaskedSentence(sentence, job) for sentence in sentences]
    candidates = _attempt([(masked, job.options) for masked in first], job, report)
    asked = [[masked.segment.text] * job.options.n_best for masked in first]
    for attempt in (1, 2) if may_retry and not job.options.raw else ():
        faulty = [at for at, found in enumerate(candidates) if _should_retry(first[at], found, job, attempt)]
        retries = []
        for at in faulty:
            masked = _masked_again(sentences[at], first[at], candidates[at], job, attempt)
            retries.append(
                (masked, _retry_options(candidates[at], asked[at].count(masked.segment.text), job))
            )
            asked[at].append(masked.segment.text)
        for at, found in zip(faulty, _attempt(retries, job), strict=True):
            candidates[at] += found
    return candidates


def _attempt(
    attempts: Sequence[tuple[MaskedSentence, Options]], job: Job, report: Progress = None
) -> list[list[Translation]]:
    """Run the engine once on each masked sentence, and return its n-best list, unmasked and checked."""
    requests = [EngineRequest(masked.segment, options) for masked, options in attempts if masked.needs_engine]
    outputs = iter(run_batches(job.engine, requests, report))
    results = []
    for masked, _ in attempts:
        if masked.needs_engine:
            output = next(outputs)
            drafts = (unmask(masked, one, job) for one in (output, *output.alternatives))
            normalized = (normalize_target(masked.source, draft, job) for draft in drafts)
            results.append([_checked(masked.source, draft, job) for draft in normalized])
        else:
            results.append([without_engine(masked)])
    return results


def _checked(source: str, draft: Draft, job: Job) -> Translation:
    """Add the warnings of the QA checks to a draft, and cut the repeats of a loop out of it."""
    if any(fault.kind == "untranslated" for fault in draft.translation.warnings):
        # The engine gave the source back, and knows best why.
        return draft.translation
    faults = list(job.checker.draft_faults(source, draft))
    if (loops := [fault for fault in faults if fault.kind == "loop"]) and not job.options.raw:
        loop = find_loop(blanked(source, draft.in_source), draft.visible)
        assert loop
        free = gaps(sorted(draft.in_target), len(draft.translation.text))
        draft = draft.edited([Edit(span.within(loop.rest), "") for span in free if span.overlaps(loop.rest)])
        # What is left is short because of the loop. But a number may have been cut off with it.
        again = job.checker.draft_faults(source, draft)
        faults = loops + [fault for fault in again if not check_for(fault.kind).is_about_length]
    return replace(draft.translation, warnings=(*new_faults(draft.translation.warnings, faults), *faults))


def _should_retry(first: MaskedSentence, so_far: Sequence[Translation], job: Job, attempt: int) -> bool:
    """Return whether a retry may help. The first is for any fault; the second is for lost or copied text."""
    kinds = _fault_kinds(so_far)
    if not first.placeholders and not job.engine.info.reads_context:
        # Placeholders can make a sentence look like code, and a language model's reply may be no translation
        # at all. From any other engine, a copy is often a foreign quotation.
        kinds.discard("untranslated")
    if job.engine.info.reads_context and attempt > 1:
        # A language model that changed a number even behind a placeholder is seldom worth a third generation.
        kinds.discard("number")
    return any(attempt == 1 or check_for(kind).remedy == "placeholders" for kind in kinds)


def _masked_again(
    sentence: Segment, first: MaskedSentence, so_far: Sequence[Translation], job: Job, attempt: int
) -> MaskedSentence:
    """Mask a sentence for a retry: with the next style of placeholder, and with its changed numbers too."""
    # The model cannot change a number that it never sees. Masking one can disturb another, so those that any
    # candidate lost are masked.
    lost = {fault.source for one in so_far for fault in one.warnings if fault.kind == "number"}
    numbers = [
        Constraint(one.span, in_script_of(format_number(one, first.visible, job.target), job.options.target))
        for one in (find_numbers(first.visible, job.source) if lost else ())
        if one.span in lost and not overlapping(first.spans, one.span)
    ]
    return MaskedSentence(sentence, job, attempt, numbers)


def _retry_options(so_far: Sequence[Translation], answered: int, job: Job) -> Options:
    """Return the options of a retry. The engine has given `answered` candidates for the same text."""
    avoid = frozenset(filter(None, (check_for(kind).avoid for kind in _fault_kinds(so_far))))
    if job.engine.info.reads_context:
        # A beam yields several candidates for the price of one. A language model writes each from the start.
        return replace(job.options, n_best=1, first_rank=answered, avoid=avoid)
    return replace(job.options, n_best=max(job.options.n_best, _RETRY_CANDIDATES), avoid=avoid)


def _retry_by_clauses(sentences: Sequence[Segment], candidates: list[list[Translation]], job: Job) -> None:
    """Add candidates that were translated clause by clause, where that may mend the best one's faults."""
    divided = {
        index: clauses
        for index, found in enumerate(candidates)
        if any(check_for(kind).remedy == "clauses" for kind in _fault_kinds(found))
        if len((clauses := _split_into_clauses(sentences[index])).spans) > 1
    }
    every = [clause for clauses in divided.values() for clause in clauses.sentences]
    # A language model has by now failed twice on the sentence, and each retry of a clause would be slow.
    outputs = iter(_candidates(every, job, may_retry=not job.engine.info.reads_context))
    for index, clauses in divided.items():
        parts = [_rerank(next(outputs), job) for _ in clauses.spans]
        parts[1:] = [continuing(last, part, job) for last, part in pairwise(parts)]
        joined = join(clauses, parts, job).translation
        # A clause is too short to show some faults, such as being a copy.
        candidates[index] += (
            job.checker.rechecked(sentences[index], one) for one in (joined, *joined.alternatives)
        )


def _split_into_clauses(sentence: Segment) -> Segmentation:
    spans = split_clauses(sentence.text, constraint_spans(sentence))
    if len(spans) == 1:
        spans = split_to_fit(sentence.text, max(120, width(sentence.text) // 3), constraint_spans(sentence))
    return with_context_of_whole(Segmentation.cut(sentence, spans))


def _fault_kinds(candidates: Sequence[Translation]) -> set[str]:
    """Return the kinds of fault that the best candidate so far has."""
    return {fault.kind for fault in min(candidates, key=penalty).warnings}


def _rerank(candidates: Sequence[Translation], job: Job) -> Translation:
    """Return the candidate with the lowest penalty, or the earliest in a tie. The rest are alternatives."""
    if len(candidates) == 1 and not candidates[0].alternatives:
        return candidates[0]
    distinct: dict[str, Translation] = {}
    for candidate in candidates if job.options.raw else sorted(candidates, key=penalty):
        distinct.setdefault(candidate.text, candidate)
    best, *others = list(distinct.values())[: job.options.n_best]
    return replace(best, alternatives=tuple(others))


def _finished(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Add the links and the warnings that play no part in reranking, to the alternatives too."""
    ranked = translation, *translation.alternatives
    linked = (with_links(sentence, one, job) if lacks_links(sentence, one, job) else one for one in ranked)
    best, *others = (job.checker.with_untranslated_words(sentence, one) for one in linked)
    return replace(best, alternatives=tuple(others)) if others else best
