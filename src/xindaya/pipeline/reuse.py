"""Turn a pair of the memory into a sentence's translation, with its warnings."""

from dataclasses import replace

from xindaya.core.evidence import FULL, with_sentence_step
from xindaya.core.types import Fault, Match, Segment, Span, Step, Translation
from xindaya.core.units import CONFIRMED, UNCONFIRMED, State
from xindaya.formats.review import MemoryPair, parse_warnings
from xindaya.pipeline.context import terms_of
from xindaya.pipeline.job import Job
from xindaya.pipeline.segmentation.split import split
from xindaya.resources.memory import EXACT
from xindaya.resources.required_terms import required_places
from xindaya.text.chinese import in_script_of


def reused(sentence: Segment, pair: MemoryPair, job: Job) -> Translation:
    """Return an exact match as a translation. Machine output comes back as that, with the warnings it had."""
    match = Match(EXACT, Span(0, len(sentence.text)), pair.source, pair.target)
    if pair.metadata.state in CONFIRMED:
        return as_translation(sentence, match, job)
    text, stored = _fitted(pair.target, sentence, job), pair.metadata.warnings
    if stored is None or pair.metadata.state != State.MACHINE:
        checker = replace(job.checker, subject="The unconfirmed translation")
        warnings = checker.check(sentence, text, terms_of(sentence))
    else:
        # The review knows more than a check can find again, but not where in the sentence each fault lies.
        checked = job.checker.check(sentence, text, terms_of(sentence)) if stored else []
        places = {fault.message: fault.source for fault in checked}
        found = (one for one in parse_warnings(stored) if one[0] != "markup")
        warnings = [Fault(kind, message, places.get(message, match.source)) for kind, message in found]
    result = Translation(text, warnings=tuple(warnings), matches=(replace(match, percent=UNCONFIRMED),))
    return with_sentence_step(result, sentence.text, "other") if job.options.evidence == FULL else result


def as_translation(sentence: Segment, match: Match, job: Job) -> Translation:
    """Return a person's match as a translation. It is checked as a model's is, but never changed."""
    text, source = _fitted(match.past_target, sentence, job), Span(0, len(sentence.text))
    step = Step("memory", source, Span(0, len(text)), match.past_source, {"percent": match.percent})
    checker = replace(job.checker, subject="The past translation")
    # A fuzzy match is offered as the translation of another sentence, so its differences are no faults.
    check = checker.check if match.percent == EXACT else checker.missing_constraints
    return Translation(
        text,
        warnings=tuple(check(sentence, text, terms_of(sentence))),
        steps=(step,) if job.options.evidence else (),
        matches=(replace(match, source=source),),
    )


def lacks_terms(sentence: Segment, text: str, job: Job) -> bool:
    """Tell whether a translation lacks a glossary term of its source, even one inside an ICU message."""
    if not job.glossary:
        return False
    kept = tuple(one for one in sentence.constraints if one.target is None)
    terms = (one for one in split(Segment(sentence.text, kept), job).segment.constraints if one.target)
    return not all(required_places(term, sentence.text, text, job.target) for term in terms)


def _fitted(text: str, sentence: Segment, job: Job) -> str:
    """Return a memory's text in the target's script, and on one line if its sentence is."""
    text = in_script_of(text, job.target)
    return text if "\n" in sentence.text else " ".join(filter(None, text.replace("\r", "\n").split("\n")))
