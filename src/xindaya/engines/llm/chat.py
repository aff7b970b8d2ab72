"""The two calls of the OpenAI protocol that are needed: the list of models, and a chat completion."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from xindaya.core.errors import ModelError, UnreachableError
from xindaya.engines.llm.names import PREFIX, Address, listed_name
from xindaya.engines.llm.transport import Rejected, Transport, error_message

LOST_CHARACTER = "\ufffd"
"""The character that stands for bytes of a reply that are no character."""

# JSON can spell half a surrogate pair, which no file can hold.
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_NAMES_SHOWN = 20
# llama.cpp reads a seed as 32 bits, and takes the highest for "random".
_SEEDS = 1 << 31


class Message(NamedTuple):
    """One turn of a chat, in the protocol's own fields."""

    role: str
    content: str


class Reply(NamedTuple):
    """The model's answer, with what the server says about how it ended."""

    content: str
    is_cut_off: bool = False
    is_refusal: bool = False
    has_reasoning: bool = False
    """Whether the server put reasoning in a field of its own, apart from the content."""


class Chat:
    """A connection to one model of a server. Making one checks that the server has that model."""

    def __init__(self, address: Address, model: str) -> None:
        self._transport, self._model = Transport(address), model
        listed = self._list_models()
        if listed is None:
            # With no list, only a request can show that the address and the name are right.
            self.complete([Message("user", "Hello")], max_tokens=1)
        elif found := listed_name(model, listed):
            self._model = found
        else:
            names = [PREFIX + self._transport.quoted(name) for name in listed[:_NAMES_SHOWN]]
            more = f" and {len(listed) - len(names):,} more" if len(listed) > len(names) else ""
            offer = f"It has {', '.join(names)}{more}." if names else "It has none: load one there first."
            raise ModelError(f"The server at {address} has no model {model!r}. {offer}")

    def complete(
        self, messages: Sequence[Message], max_tokens: int | None, temperature: float = 0, seed: int = 0
    ) -> Reply:
        """Send the messages, and return the first choice of the reply."""
        request: dict[str, Any] = {
            "model": self._model,
            "messages": [message._asdict() for message in messages],
            "temperature": temperature,
            "seed": seed % _SEEDS,
            "stream": False,
        }
        request |= {"max_tokens": max_tokens} if max_tokens else {}
        match body := self._transport.ask("/chat/completions", request):
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                return _reply(message, choice.get("finish_reason"))
            case {"choices": []}:
                return Reply("")
        said = self._transport.quoted(error_message(body))
        raise UnreachableError(
            f"The server at {self._transport.address} gave no chat completion{f' ({said})' * bool(said)}. "
            "Check that `endpoint=` is its OpenAI-compatible address."
        )

    def _list_models(self) -> list[str] | None:
        """Return the names and aliases of the server's models, or None if it will not list them."""
        try:
            body = self._transport.ask("/models")
        except Rejected:
            return None
        match body:
            case {"data": list() | None as models}:
                entries = [one for one in models or () if isinstance(one, dict)]
                return list(dict.fromkeys(name for entry in entries for name in _names(entry)))
        return None


def _names(entry: dict[str, Any]) -> list[str]:
    aliases = entry.get("aliases")
    names = [entry.get("id"), *(aliases if isinstance(aliases, list) else ())]
    return [name for name in names if isinstance(name, str)]


def _reply(message: dict[str, Any], finish_reason: object) -> Reply:
    content = message.get("content")
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(str(part.get("text", "")) for part in parts)
    return Reply(
        _HALF_A_PAIR.sub(LOST_CHARACTER, content) if isinstance(content, str) else "",
        is_cut_off=finish_reason in ("length", "abort", "error"),
        is_refusal=finish_reason == "content_filter" or bool(message.get("refusal")),
        has_reasoning=bool(message.get("reasoning_content") or message.get("reasoning")),
    )
