"""Write the JSON of a chat request in the fields that one server takes, as learnt from its errors.

No list of servers would stay true for long. So the first request has each setting in every common spelling.
Most servers ignore the fields that they do not know, and the others name them in an error.
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from xindaya.core.errors import UsageError
from xindaya.engines.llm.completion import SEEDS, CompletionRequest, Message
from xindaya.engines.llm.remote.errors import ServerError

EXTRA_VARIABLE = "XINDAYA_LLM_EXTRA_BODY"
SYSTEM_ROLE = "system message"
"""Stands among the names of fields, since a server may refuse it as it does them."""

# These are in the order in which to give them up, if an error does not say which one it means.
_NO_THINKING: dict[str, Any] = {
    "reasoning_effort": "none",  # OpenAI, Gemini, Ollama
    "thinking": {"type": "disabled"},  # DeepSeek, Zhipu, Moonshot
    "chat_template_kwargs": {"enable_thinking": False},  # llama.cpp, vLLM, SGLang, Transformers
    "enable_thinking": False,  # DashScope
}
_EFFORTS = ("none", "minimal", "low")
_LIMITS = ("max_tokens", "max_completion_tokens")
# The token that was written, and three runners-up.
_TOP_TOKENS = 4

_THINKING = re.compile(r"think|reasoning|思考", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"(?:unknown|unrecogni[sz]ed|unexpected) (?:name|field|key|param|request)|extra (?:inputs|fields)",
    re.IGNORECASE,
)
_SUGGESTION = re.compile(r"did you mean.*", re.IGNORECASE)
_RANGE = re.compile(
    r"(?:too large|range|at most|less than|between|exceed|maximum|<=|范围)(.{0,120})", re.IGNORECASE
)


def read_extra_fields() -> dict[str, Any]:
    """Return the fields that the user wants in every request, from the environment."""
    try:
        extra = json.loads(os.environ.get(EXTRA_VARIABLE, "").strip() or "{}")
    except (ValueError, RecursionError):
        extra = None
    if not isinstance(extra, dict):
        raise UsageError(
            f'{EXTRA_VARIABLE} must be a JSON object, such as {{"temperature": 0.3}}. '
            "Check that your shell keeps its double quotes."
        )
    if fixed := [name for name in ("model", "messages", "stream") if name in extra]:
        raise UsageError(f"{EXTRA_VARIABLE} cannot set {fixed[0]}, which Xindaya needs. Leave it out.")
    return extra


@dataclass(frozen=True)
class RequestFields:
    """What is known of the fields that a server takes. Learning something gives a new one."""

    extra: Mapping[str, Any] = field(default_factory=dict)
    """The user's own fields, which are never given up. A value of None leaves a field out."""
    refused: frozenset[str] = frozenset()
    effort: str = _EFFORTS[0]
    """The least reasoning effort that the server has not refused."""
    most_tokens: int | None = None
    """The highest limit on a reply's length that the server takes, if it has said."""

    def body(self, model: str, request: CompletionRequest) -> dict[str, Any]:
        """Return the JSON of a request."""
        messages = messages_of(request)
        if SYSTEM_ROLE in self.refused and messages[0].role == "system":
            system, first, *others = messages
            messages = Message(first.role, f"{system.content}\n\n{first.content}"), *others
        body = {"model": model, "messages": [message._asdict() for message in messages], "stream": False}
        body |= {**self._settings(request), **request.fields}
        for name, value in self.extra.items():
            ours = body.get(name)
            body[name] = ours | value if isinstance(ours, dict) and isinstance(value, dict) else value
        return {name: value for name, value in body.items() if value is not None}

    def optional(self, request: CompletionRequest) -> list[str]:
        """Return the names of what a request has and could do without, the most dispensable first."""
        has_system = SYSTEM_ROLE not in self.refused and messages_of(request)[0].role == "system"
        return [*self._settings(request), *[SYSTEM_ROLE] * has_system]

    def without(self, *names: str) -> Self:
        """Return these fields without some more of them."""
        return replace(self, refused=self.refused.union(names))

    def only(self, names: Iterable[str], request: CompletionRequest) -> Self:
        """Return these fields with nothing optional in a request but `names`."""
        return self.without(*{*self.optional(request), "max_completion_tokens"}.difference(names))

    def adapted(self, error: ServerError, request: CompletionRequest) -> Self | None:
        """Return the fields to try after an error, or None if it blames none that could be changed."""
        optional, words = self.optional(request), _SUGGESTION.sub("", error.words)
        named = [name for name in optional if re.search(rf"(?ia)\b{name}\b", words)]
        if named and _UNKNOWN.search(words):
            return self.without(*named)
        if SYSTEM_ROLE in optional and error.is_about_system_role:
            return self.without(SYSTEM_ROLE)
        if not named and _THINKING.search(words):
            named = [name for name in optional if name in _NO_THINKING]
        if not named:
            return None
        # Where an error names two fields, it is often only the pair that is refused.
        name = named[0]
        if name == "reasoning_effort" and (effort := self._next_effort(words)):
            return replace(self, effort=effort)
        if name in _LIMITS and (most := _highest_allowed(words, self._settings(request)[name])):
            return replace(self, most_tokens=most)
        return self.without(name)

    def changes_since(self, earlier: Self) -> list[str]:
        """Return what has been learnt, in sentences for the user."""
        new = self.refused - earlier.refused
        is_renamed = "max_tokens" in new and "max_completion_tokens" not in new
        left_out = ", ".join(sorted(new - {SYSTEM_ROLE, *["max_tokens"] * is_renamed}))
        has_new_effort = self.effort != earlier.effort and "reasoning_effort" not in new
        sentences = {
            f"Requests leave out what its server refuses: {left_out}.": left_out,
            "It takes max_completion_tokens in place of max_tokens.": is_renamed,
            f"Replies are limited to {self.most_tokens} tokens.": self.most_tokens != earlier.most_tokens,
            f"Its lowest reasoning_effort is {self.effort}.": has_new_effort,
            "It takes no system message, so the instructions go in the user's.": SYSTEM_ROLE in new,
            "A translation may differ from run to run.": new & {"temperature", "seed"},
        }
        return [sentence for sentence, applies in sentences.items() if applies]

    def has_lost_a_setting(self, earlier: Self) -> bool:
        """Return whether what has been learnt matters to the user, as one spelling of several does not."""
        return bool(self.refused - earlier.refused - {*_NO_THINKING, "repeat_penalty"})

    def _settings(self, request: CompletionRequest) -> dict[str, Any]:
        """Return the optional fields that the server has not refused and the user has not set."""
        sampling, limit = request.sampling, request.max_tokens
        settings: dict[str, Any] = {}
        # A user who sets one spelling of a setting would not want another to contradict it.
        if not self._is_set_by_user(*_NO_THINKING):
            settings |= _NO_THINKING | {"reasoning_effort": self.effort}
        if request.with_probabilities and "logprobs" not in self.refused:
            settings |= {"top_logprobs": _TOP_TOKENS, "logprobs": True}
        if not self._is_set_by_user("repeat_penalty", "repetition_penalty"):
            # The first is llama.cpp's name.
            settings |= dict.fromkeys(("repeat_penalty", "repetition_penalty"), sampling.repetition_penalty)
        settings |= {
            "top_k": sampling.top_k,
            "top_p": sampling.top_p,
            "stop": list(request.stop) or None,
            "seed": request.seed % SEEDS,
            "temperature": sampling.temperature,
        }
        if limit and not self._is_set_by_user(*_LIMITS):
            name = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
            settings[name] = min(limit, self.most_tokens or limit)
        left_out = self.refused.union(self.extra)
        return {name: value for name, value in settings.items() if value is not None and name not in left_out}

    def _is_set_by_user(self, *names: str) -> bool:
        return any(self.extra.get(name) is not None for name in names)

    def _next_effort(self, words: str) -> str | None:
        """Return the next higher effort that an error offers, for a model that cannot stop reasoning."""
        higher = _EFFORTS[_EFFORTS.index(self.effort) + 1 :]
        return next((effort for effort in higher if re.search(rf"(?a)\b{effort}\b", words)), None)


def messages_of(request: CompletionRequest) -> tuple[Message, ...]:
    """Return a request's prompt as a chat, in which plain text is the user's turn."""
    return (Message("user", request.prompt),) if isinstance(request.prompt, str) else request.prompt


def _highest_allowed(words: str, sent: int) -> int | None:
    """Return the top of the range that an error gives for the limit on a reply's length."""
    found = _RANGE.search(words)
    numbers = map(int, re.findall(r"\b[0-9]{3,7}\b", found[1], re.ASCII)) if found else ()
    return max((number for number in numbers if 0 < number < sent), default=None)
