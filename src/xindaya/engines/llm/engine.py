"""The engine that asks a chat model, with one request for each sentence and candidate.

The pipeline retries.
"""

from collections.abc import Sequence
from dataclasses import replace

import regex

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import UsageError
from xindaya.core.evidence import FULL, with_sentence_step
from xindaya.core.languages import base, closest
from xindaya.core.progress import log
from xindaya.core.types import Fault, Segment, Span, Step, Translation
from xindaya.engines.llm.chat import LOST_CHARACTER, Chat, Message, Reply
from xindaya.engines.llm.names import PREFIX, parse_endpoint
from xindaya.engines.llm.prompt import prompt, untagged
from xindaya.engines.llm.response_parsing import extract_translation, has_reasoning, is_closed, is_refusal
from xindaya.engines.llm.transport import Rejected
from xindaya.qa.language import other_language
from xindaya.text.words import width

# A server does not tell which languages its model knows. These are offered, and any that the user names.
_LANGUAGES = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it "
    "ja ka kk km kn ko ky la lo lt lv mk ml mn mr ms mt my ne nl no pa pl ps pt ro ru si sk sl sq sr sv sw "
    "ta te th tr ug uk ur uz vi zh zu"
).split()
_REQUESTS_AT_ONCE = 4
_LONGEST_SENTENCE = 1000
_TEMPERATURE = 0.7
# A reply may have a token for each character of the source, and some for its tags and a greeting.
_SPARE_TOKENS, _TOKENS_TO_REASON, _ROOM_ON_RETRY = 64, 4096, 4
_TOO_LONG = regex.compile(r"(?i)context[ _](?:size|length|window)|max_(?:completion_)?tokens")


class LLMEngine:
    """A chat model as an Engine. It reads context, and has no scores, beam or word alignment."""

    def __init__(self, model: str, endpoint: str, languages: Sequence[str], threads: int | None) -> None:
        """Connect to `model`, which is `llm:NAME`. `languages` are those that the user named."""
        name = model[len(PREFIX) :].strip()
        self._chat = Chat(parse_endpoint(endpoint), name)
        # The pipeline converts Chinese, and so makes sure of its script.
        named = [tag for tag in languages if base(tag) != "zh" or not closest(tag, ["zh"])]
        offered = tuple(dict.fromkeys([*_LANGUAGES, *named]))
        self.info = EngineInfo(
            name=PREFIX + name,
            sources=offered,
            targets=offered,
            max_length=_LONGEST_SENTENCE,
            batch_length=1,
            concurrency=threads or _REQUESTS_AT_ONCE,
            reads_context=True,
            aligns=False,
        )
        self._reasons = self._has_told_of_beam = False

    def translate(self, segments: Sequence[Segment], options: Options) -> list[Translation]:
        if (options.beam or 1) > 1 and not self._has_told_of_beam:
            self._has_told_of_beam = True
            log.warning("%s has no beam, so `beam=` does not change it.", self.info.name)
        return [self._translate(segment, options) for segment in segments]

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        raise UsageError(
            f"{self.info.name} cannot score a given translation: the chat protocol cannot ask for that."
        )

    def _translate(self, segment: Segment, options: Options) -> Translation:
        if "untranslated" in options.avoid:
            # A model may have translated, or taken offence at, what was only there to help it.
            segment = _alone(segment)
        candidates = [self._candidate(segment, options, rank) for rank in range(options.n_best)]
        usable = [one for one in candidates if all(fault.kind != "untranslated" for fault in one.warnings)]
        best, *others = usable or candidates[:1]
        return replace(best, alternatives=tuple(others))

    def _candidate(self, segment: Segment, options: Options, rank: int) -> Translation:
        messages, reply = self._ask(segment, options, rank)
        whole, marked = Span(0, len(segment.text)), segment.context.marked if segment.context else ()
        found = extract_translation(reply.content, segment.text, options.target)
        is_damaged = LOST_CHARACTER in found and LOST_CHARACTER not in segment.text
        result = untagged(found.replace(LOST_CHARACTER, "") if is_damaged else found, segment.text, marked)
        if is_damaged:
            fault = Fault("unknown", "The model's reply had a broken character, which is left out.", whole)
            result = replace(result, warnings=(*result.warnings, fault))
        if failure := _failure(reply, result.text, segment.text, options):
            fault = Fault("untranslated", f"{failure}, so the text is unchanged.", whole)
            result = Translation(segment.text, warnings=(fault,))
        if options.evidence:
            said = (*messages, Message("reply", reply.content))
            steps = (Step(role, whole, Span(0, len(result.text)), content) for role, content in said)
            result = replace(result, steps=tuple(steps))
        return with_sentence_step(result, segment.text, "llm") if options.evidence == FULL else result

    def _ask(self, segment: Segment, options: Options, rank: int) -> tuple[list[Message], Reply]:
        """Return the prompt and the reply for one candidate.

        The first is greedy, and the others are sampled.
        """

        def complete(messages: list[Message], max_tokens: int | None) -> tuple[list[Message], Reply]:
            temperature, seed = _TEMPERATURE if rank else 0, options.seed + rank
            return messages, self._chat.complete(messages, max_tokens, temperature, seed)

        tags = 10 * len(segment.context.marked) if segment.context else 0
        tokens = (width(segment.text) + tags + _SPARE_TOKENS) * (_ROOM_ON_RETRY if options.avoid else 1)
        had_room = self._reasons
        try:
            messages, reply = complete(prompt(segment, options), tokens + _TOKENS_TO_REASON * had_room)
            if not had_room and (reply.has_reasoning or has_reasoning(reply.content)):
                self._reasons = True
                if reply.is_cut_off:
                    return complete(messages, tokens + _TOKENS_TO_REASON)
            return messages, reply
        except Rejected as error:
            if not _TOO_LONG.search(error.reason):
                raise
        # The model's window is small, and is itself a limit to the reply.
        return complete(prompt(_alone(segment), options), None)


def _alone(segment: Segment) -> Segment:
    """Return the segment without the earlier sentences and the fuzzy matches of its context."""
    return replace(segment, context=segment.context and replace(segment.context, before=(), matches=()))


def _failure(reply: Reply, text: str, source: str, options: Options) -> str | None:
    """Return why a reply is no translation, as the start of a message, or None if it is one."""
    # What is cut off may be reasoning whose end never came.
    if reply.is_cut_off and not is_closed(reply.content):
        return "The model's reply was cut off"
    if reply.is_refusal or (not is_closed(reply.content) and is_refusal(text, source)):
        return "The model refused"
    if not text:
        return "The model's reply was empty"
    if text != source and (language := other_language(text, source, options.target)):
        return f"The model replied in {language}"
    return None
