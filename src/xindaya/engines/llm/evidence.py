"""Turn a prompt and its reply into the steps that explain a translation, with each token's probability."""

import json
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import fmean

from xindaya.core.types import NOWHERE, Span, Step, Translation
from xindaya.engines.llm.completion import CompletionRequest, Message, Reply, Token
from xindaya.engines.llm.response_parsing import answer_start
from xindaya.text.words import trimmed

# A language model does not show which source words a token translates.


def with_messages(
    translation: Translation, source: str, request: CompletionRequest, reply: Reply
) -> Translation:
    """Put a step for each message of the prompt, and one for the raw reply, before a translation's steps."""
    asked = [Message("prompt", request.prompt)] if isinstance(request.prompt, str) else list(request.prompt)
    asked += [Message("fields", json.dumps(request.fields, ensure_ascii=False))] if request.fields else []
    spans = Span(0, len(source)), Span(0, len(translation.text))
    steps = (Step(role, *spans, content) for role, content in (*asked, Message("reply", reply.content)))
    return replace(translation, steps=(*steps, *translation.steps))


def with_tokens(translation: Translation, reply: Reply) -> Translation:
    """Add a step for each token of a translation, and their mean log probability as its score."""
    steps = tuple(_token_steps(reply.tokens, translation.text))
    if not steps:
        return translation
    return replace(translation, steps=steps, score=fmean(step.scores["log_probability"] for step in steps))


def _token_steps(tokens: tuple[Token, ...], text: str) -> Iterator[Step]:
    places = _places("".join(token.text for token in tokens), text)
    end = 0
    for token in tokens:
        start, end = end, end + len(token.text)
        if kept := [places[at] for at in range(start, end) if at in places]:
            span = trimmed(text, Span(kept[0], kept[-1] + 1))
            yield replace(_step(token, span), runners_up=tuple(_step(one, span) for one in token.runners_up))


def _step(token: Token, target: Span) -> Step:
    return Step("token", NOWHERE, target, token.text, {"log_probability": token.log_probability})


def _places(content: str, text: str) -> dict[int, int]:
    """Map the offset of each character of a reply that the translation kept to its offset there."""
    # Reasoning often has a draft of the translation, whose tokens are not the ones that count.
    skipped = answer_start(content)
    matcher = SequenceMatcher(None, content[skipped:], text, autojunk=False)
    return {
        skipped + start + step: new_start + step
        for _, start, end, new_start, new_end in matcher.get_opcodes()
        if end - start == new_end - new_start
        for step in range(end - start)
    }
