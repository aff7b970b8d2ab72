"""The engine that asks a language model, with one request for each sentence and candidate.

A `Family` words the requests and reads the replies, a `Backend` runs them, and the pipeline retries.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import UsageError
from xindaya.core.evidence import FULL, with_sentence_step
from xindaya.core.progress import log
from xindaya.core.types import Context, Fault, Segment, Span, Translation
from xindaya.engines.llm.completion import LOST_CHARACTER, Backend, CompletionRequest, Reply
from xindaya.engines.llm.evidence import with_messages, with_tokens
from xindaya.engines.llm.families import Family
from xindaya.engines.llm.response_parsing import has_reasoning
from xindaya.qa.language import other_language
from xindaya.qa.repetition import find_loop

LONGEST_SENTENCE = 1000
"""The width above which a sentence reaches a language model in pieces."""
_TOKENS_TO_REASON, _ROOM_ON_RETRY = 4096, 4
_REJECTIONS_KEPT = 1000


@dataclass(frozen=True)
class _Attempt:
    """One try for one candidate of a sentence: what its request is made from."""

    segment: Segment
    rank: int
    has_room_to_reason: bool
    is_unlimited: bool = False


class LLMEngine:
    """A language model as an Engine. It reads context, and has no beam or word alignment."""

    def __init__(self, backend: Backend, family: Family, info: EngineInfo) -> None:
        self._backend, self.family, self.info = backend, family, info
        self._reasons = self._has_told_of_beam = False
        self._rejections: deque[tuple[str, Reply]] = deque(maxlen=_REJECTIONS_KEPT)

    def translate(self, segments: Sequence[Segment], options: Options) -> list[Translation]:
        if (options.beam or 1) > 1 and not self._has_told_of_beam:
            self._has_told_of_beam = True
            log.warning("%s has no beam, so `beam=` does not change it.", self.info.name)
        ranks = range(options.first_rank, options.first_rank + options.n_best)
        attempts = [
            _Attempt(_as_shown(one, options), rank, self._reasons) for one in segments for rank in ranks
        ]
        candidates = iter(self._candidates(attempts, options))
        return [_best([next(candidates) for _ in ranks]) for _ in segments]

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        raise UsageError(f"{self.info.name} cannot score a given translation: it can only write its own.")

    def _candidates(self, attempts: Sequence[_Attempt], options: Options) -> list[Translation]:
        """Send all the attempts together, and then, together again, those that a reply shows how to mend."""
        if not attempts:
            return []
        requests = [self._request(attempt, options) for attempt in attempts]
        sent = list(zip(attempts, requests, self._replies(attempts, requests, options), strict=True))
        follow_ups = {
            index: again
            for index, (attempt, request, reply) in enumerate(sent)
            if (again := self._follow_up(attempt, reply, options))
            and self._request(again, options) != request
        }
        mended = dict(zip(follow_ups, self._candidates(list(follow_ups.values()), options), strict=True))
        return [
            mended[index] if index in mended else self._translation(attempt.segment, request, reply, options)
            for index, (attempt, request, reply) in enumerate(sent)
        ]

    def _replies(
        self, attempts: Sequence[_Attempt], requests: Sequence[CompletionRequest], options: Options
    ) -> list[Reply]:
        """Ask the backend, but retry no sentence that was rejected alone, which may count as abuse."""
        rejected = dict(self._rejections.copy()) if options.avoid else {}
        wanted = [at for at, attempt in enumerate(attempts) if attempt.segment.text not in rejected]
        replies = dict(zip(wanted, self._backend.complete([requests[at] for at in wanted]), strict=True))
        for at, reply in replies.items():
            if (
                reply.rejection
                and not reply.is_refusal
                and (segment := attempts[at].segment) == _alone(segment)
            ):
                self._rejections.append((segment.text, reply))
        return [replies.get(at) or rejected[attempt.segment.text] for at, attempt in enumerate(attempts)]

    def _request(self, attempt: _Attempt, options: Options) -> CompletionRequest:
        request = self.family.request(attempt.segment, options)
        # A reply that was cut off is retried as untranslated. A loop would only use more room to go on.
        room = _ROOM_ON_RETRY if "untranslated" in options.avoid else 1
        max_tokens = room * (request.max_tokens or 0) + _TOKENS_TO_REASON * attempt.has_room_to_reason
        return replace(
            request,
            max_tokens=None if attempt.is_unlimited else max_tokens,
            sampling=self.family.resampling if attempt.rank else request.sampling,
            seed=request.seed + attempt.rank,
        )

    def _follow_up(self, attempt: _Attempt, reply: Reply, options: Options) -> _Attempt | None:
        """Return another attempt that may do better than the one which got this reply, if there is any."""
        if reply.has_reasoning or has_reasoning(reply.content):
            self._reasons = True
            if reply.is_cut_off:
                return replace(attempt, has_room_to_reason=True)
        if reply.is_too_long:
            # The model's window is small, and is itself a limit to the reply.
            return replace(attempt, segment=_alone(attempt.segment), is_unlimited=True)
        if reply.rejection or reply.is_refusal:
            # A sentence that a filter blocks must not cost those that have it as their context.
            return replace(attempt, segment=_alone(attempt.segment))
        if self.family.is_echo(reply.content, attempt.segment, options):
            # Cutting an echo out could lose real text. The pipeline sees to the terms.
            return replace(attempt, segment=replace(attempt.segment, context=None))
        return None

    def _translation(
        self, segment: Segment, request: CompletionRequest, reply: Reply, options: Options
    ) -> Translation:
        """Return the translation in a reply, or else the source with a warning that says why."""
        source, whole = segment.text, Span(0, len(segment.text))
        result = self.family.read(reply.content, segment, options)
        if LOST_CHARACTER in result.text and LOST_CHARACTER not in source:
            result = self.family.read(reply.content.replace(LOST_CHARACTER, ""), segment, options)
            fault = Fault("unknown", "The model's reply had a broken character, which is left out.", whole)
            result = replace(result, warnings=(*result.warnings, fault))
        if failure := self._failure(reply, result.text, segment, options):
            fault = Fault("untranslated", f"{failure}, so the text is unchanged.", whole)
            result = Translation(source, warnings=(fault,))
        elif self.family.is_cut_off(reply):
            # The pipeline cuts the repeats, and gives its own warning in place of this one.
            fault = Fault("loop", "The model repeated itself until its reply was cut off.", whole)
            result = replace(result, warnings=(*result.warnings, fault))
        if options.evidence:
            result = result if failure else with_tokens(result, reply)
            result = with_messages(result, source, request, reply)
        return with_sentence_step(result, source, "llm") if options.evidence == FULL else result

    def _failure(self, reply: Reply, text: str, segment: Segment, options: Options) -> str | None:
        """Return why a reply is no translation, as the start of a message, or None if it is one."""
        source = segment.text
        if reply.rejection:
            return reply.rejection
        if reply.is_too_long:
            return "The sentence does not fit the model's context window"
        # What comes before a loop is often a translation. Anything else may be reasoning that never ended.
        if self.family.is_cut_off(reply) and not find_loop(source, text):
            return "The model's reply was cut off"
        if self.family.is_refusal(reply, text, source):
            return "The model refused"
        if not text:
            return "The model's reply was empty"
        if self.family.is_echo(reply.content, segment, options):
            return "The model copied an example from its prompt"
        if text != source and (language := other_language(text, source, options.target)):
            return f"The model replied in {language}"
        return None


def _as_shown(segment: Segment, options: Options) -> Segment:
    """Return the segment with as much of its context as the model is to see."""
    if options.raw:
        return replace(segment, context=None)
    # On a retry, the model may have translated, or been misled by, what was only there to help it.
    return _alone(segment) if options.avoid else segment


def _alone(segment: Segment) -> Segment:
    """Return the segment with only the terms and the marked words of its context."""
    context = segment.context
    return replace(segment, context=context and Context(terms=context.terms, marked=context.marked))


def _best(candidates: Sequence[Translation]) -> Translation:
    """Return the first candidate that is a translation, with the others that are as its alternatives."""
    usable = [one for one in candidates if all(fault.kind != "untranslated" for fault in one.warnings)]
    best, *others = usable or candidates[:1]
    return replace(best, alternatives=tuple(others))
