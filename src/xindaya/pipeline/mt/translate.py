"""Translate sentences, check each, and try the faulty ones again in other ways."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import regex

from xindaya.core.engine import Options
from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.pipeline.context import with_context_of_whole
from xindaya.pipeline.job import Job
from xindaya.pipeline.mt.batching import Request, run_batches
from xindaya.pipeline.mt.checks import checked_again, find_faults, others_than
from xindaya.pipeline.mt.loops import new_loop
from xindaya.pipeline.mt.masking import Masked
from xindaya.pipeline.mt.unmasking import Draft, located, restore, without_engine
from xindaya.pipeline.segmentation.join import join
from xindaya.pipeline.segmentation.split import Segmentation, constraint_spans
from xindaya.text.case import upper
from xindaya.text.chinese import in_script_of, punctuation_edits, script_edits
from xindaya.text.edits import Edit, Rewrite, blanked, gaps, overlapping
from xindaya.text.numbers.comparing import idiom_edits
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.numbers.writing import written
from xindaya.text.sentences import split_clauses, split_to_fit
from xindaya.text.words import width

_HARM = {
    "language": 9,
    "loop": 4,
    "omission": 4,
    "length": 3,
    "untranslated": 3,
    "number": 3,
    "constraint": 2,
}
_AVOID = {"loop": "loop", "length": "loop", "omission": "omission", "untranslated": "untranslated"}
_OF_LENGTH = {"loop", "length", "omission"}
_MENDED_BY_CLAUSES = {*_OF_LENGTH, "language"}
_RETRY_CANDIDATES = 4
_FIRST_WORD = regex.compile(r"""[\s"'(¿¡\p{Pi}\p{Pf}„‚–—]*+([\p{L}\p{N}]++)""")


def translate_sentences(
    sentences: Sequence[Segment], job: Job, report: Callable[[float], object]
) -> list[Translation]:
    if not sentences:
        return []
    candidates = _translate_whole(sentences, job, report)
    if not job.options.raw:
        _retry_by_clauses(sentences, candidates, job)
    if not (job.options.raw or job.options.tokenized):
        candidates = [
            [_capitalised(sentence, one, job) for one in found]
            for sentence, found in zip(sentences, candidates, strict=True)
        ]
    return [_best(found, job) for found in candidates]


def _translate_whole(
    sentences: Sequence[Segment], job: Job, report: Callable[[float], object] = lambda share: None
) -> list[list[Translation]]:
    """Every candidate for each sentence, checked, with the earlier attempts first."""
    first = [Masked(sentence, job) for sentence in sentences]
    candidates = _attempt([(masked, job.options) for masked in first], job, report)
    for attempt in () if job.options.raw else (1, 2):
        faulty = [
            index
            for index, found in enumerate(candidates)
            if _is_worth_retrying(found, job, attempt, has_stand_ins=bool(first[index].stand_ins))
        ]
        retries = [
            _retry(sentences[index], first[index], candidates[index], job, attempt) for index in faulty
        ]
        for index, found in zip(faulty, _attempt(retries, job), strict=True):
            candidates[index] += found
    return candidates


def _is_worth_retrying(so_far: Sequence[Translation], job: Job, attempt: int, *, has_stand_ins: bool) -> bool:
    """The first retry has more candidates and other stand-ins. The second only has other stand-ins again."""
    kinds = _kinds(so_far)
    if not has_stand_ins and not (attempt == 1 and job.engine.info.reads_context):
        # Stand-ins can make a sentence look like code, and context can distract from it. Without either, a
        # copy is often a foreign quotation.
        kinds.discard("untranslated")
    return bool(kinds if attempt == 1 else kinds & {"constraint", "number", "untranslated"})


def _retry(
    sentence: Segment, first: Masked, so_far: Sequence[Translation], job: Job, attempt: int
) -> tuple[Masked, Options]:
    # A number that the model never sees is one that it cannot change. Hiding one can disturb another.
    lost = {fault.source for one in so_far for fault in one.warnings if fault.kind == "number"}
    numbers = _as_written(first.visible, lost, job) if lost else []
    numbers = [number for number in numbers if not overlapping(first.kept, number.span)]
    options = replace(
        job.options,
        n_best=max(job.options.n_best, _RETRY_CANDIDATES),
        avoid=frozenset(_AVOID[kind] for kind in _kinds(so_far) & _AVOID.keys()),
    )
    return Masked(sentence, job, attempt, numbers), options


def _as_written(text: str, spans: Container[Span], job: Job) -> list[Constraint]:
    """Require each of these numbers, whole, in the form that the target language gives it."""
    numbers = (number for number in find_numbers(text, job.source) if number.span in spans)
    return [
        Constraint(one.span, in_script_of(written(one, text, job.target), job.options.target))
        for one in numbers
    ]


def _retry_by_clauses(sentences: Sequence[Segment], candidates: list[list[Translation]], job: Job) -> None:
    layouts = {
        index: layout
        for index, found in enumerate(candidates)
        if _kinds(found) & _MENDED_BY_CLAUSES and len((layout := _clauses(sentences[index])).spans) > 1
    }
    clauses = iter(
        _translate_whole([clause for layout in layouts.values() for clause in layout.sentences], job)
    )
    for index, layout in layouts.items():
        joined = join(layout, [_best(next(clauses), job) for _ in layout.spans], job).translation
        # A clause is too short to show some faults, such as being a copy.
        candidates[index] += [
            checked_again(sentences[index], one, job) for one in (joined, *joined.alternatives)
        ]


def _clauses(sentence: Segment) -> Segmentation:
    spans = split_clauses(sentence.text, constraint_spans(sentence))
    if len(spans) == 1:
        spans = split_to_fit(sentence.text, max(120, width(sentence.text) // 3), constraint_spans(sentence))
    return with_context_of_whole(Segmentation.cut(sentence, spans))


def _attempt(
    attempts: Sequence[tuple[Masked, Options]],
    job: Job,
    report: Callable[[float], object] = lambda share: None,
) -> list[list[Translation]]:
    requests = [Request(masked.segment, options) for masked, options in attempts if masked.needs_engine]
    outputs = iter(run_batches(job.engine, requests, report))
    results = []
    for masked, _ in attempts:
        if masked.needs_engine:
            output = next(outputs)
            drafts = (
                restore(masked, _on_one_line(one), job.target) for one in (output, *output.alternatives)
            )
            results.append([_finished(masked.source, draft, job) for draft in drafts])
        else:
            results.append([without_engine(masked)])
    return results


def _on_one_line(translation: Translation) -> Translation:
    text = translation.text.replace("\n", " ").replace("\r", " ")
    return translation if text == translation.text else replace(translation, text=text)


def _finished(source: str, draft: Draft, job: Job) -> Translation:
    """Give numbers and Chinese their usual forms, check the result, and cut a loop down to one round."""
    visible = blanked(source, draft.source_kept)
    is_verbatim = job.options.raw or job.options.tokenized
    if not is_verbatim and draft.translation.text != source:
        edits = idiom_edits(visible, draft.visible, job.source, job.target)
        draft = draft.edited([Edit(span, in_script_of(text, job.options.target)) for span, text in edits])
    if not is_verbatim or job.target != job.options.target:
        text, kept = draft.translation.text, sorted(draft.target_kept)
        draft = draft.edited(script_edits(text, job.options.target, job.target, kept))
    if not is_verbatim:
        draft = draft.edited(punctuation_edits(draft.translation.text, job.target, sorted(draft.target_kept)))
    if any(fault.kind == "untranslated" for fault in draft.translation.warnings):
        # The engine gave the source back, and knows best why.
        return draft.translation
    faults = list(find_faults(source, draft, job))
    if (loops := [fault for fault in faults if fault.kind == "loop"]) and not job.options.raw:
        loop = new_loop(visible, draft.visible)
        assert loop
        free = gaps(sorted(draft.target_kept), len(draft.translation.text))
        draft = draft.edited([Edit(span.within(loop.rest), "") for span in free if span.overlaps(loop.rest)])
        # What is left is short, and the loop is the cause. But a number may have been cut off with it.
        faults = loops + [one for one in find_faults(source, draft, job) if one.kind not in _OF_LENGTH]
    return replace(draft.translation, warnings=(*others_than(draft.translation.warnings, faults), *faults))


def _capitalised(sentence: Segment, translation: Translation, job: Job) -> Translation:
    """Start a translation with a capital if its source does. Code and names such as iPhone keep theirs."""
    before, after = _FIRST_WORD.match(sentence.text), _FIRST_WORD.match(translation.text)
    if not (before and after and before[1][0].isupper() and after[1].islower() and after[1][0].isalpha()):
        return translation
    first = Span(after.start(1), after.start(1) + 1)
    is_kept = overlapping(constraint_spans(sentence), Span(*before.span(1))) or any(
        map(first.overlaps, located(sentence, translation).target_kept)
    )
    capital = upper(after[1][0], job.target)
    if is_kept or len(capital) > 1 or regex.search(rf"\b{after[1]}\b", sentence.text):
        return translation
    return replace(translation, text=Rewrite(translation.text, [Edit(first, capital)]).text)


def harm(translation: Translation) -> int:
    return sum(_HARM.get(fault.kind, 1) for fault in translation.warnings)


def _kinds(candidates: Sequence[Translation]) -> set[str]:
    """What is wrong with the best so far."""
    return {fault.kind for fault in min(candidates, key=harm).warnings}


def _best(candidates: Sequence[Translation], job: Job) -> Translation:
    if len(candidates) == 1 and not candidates[0].alternatives:
        return candidates[0]
    distinct: dict[str, Translation] = {}
    for candidate in candidates if job.options.raw else sorted(candidates, key=harm):
        distinct.setdefault(candidate.text, candidate)
    best, *others = list(distinct.values())[: job.options.n_best]
    return replace(best, alternatives=tuple(others))
