"""The two calls of the OpenAI protocol that are needed: the list of models, and a chat completion."""

import re
from collections.abc import Sequence
from typing import Any

from xindaya.core.engine import Engine, EngineInfo
from xindaya.core.errors import ModelError, UnreachableError
from xindaya.core.languages import base, closest
from xindaya.engines.llm.completion import LOST_CHARACTER, CompletionRequest, Message, Reply
from xindaya.engines.llm.engine import LLMEngine
from xindaya.engines.llm.families import detect_family
from xindaya.engines.llm.names import PREFIX, Address, listed_name, parse_endpoint
from xindaya.engines.llm.transport import Rejected, Transport, error_message

# A server does not tell which languages its model knows. These are offered, and any that the user names.
_LANGUAGES = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it "
    "ja ka kk km kn ko ky la lo lt lv mk ml mn mr ms mt my ne nl no pa pl ps pt ro ru si sk sl sq sr sv sw "
    "ta te th tr ug uk ur uz vi zh zu"
).split()
_REQUESTS_AT_ONCE = 4
_LONGEST_SENTENCE = 1000
_TOO_LONG = re.compile(r"(?i)context[ _](?:size|length|window)|max_(?:completion_)?tokens")
# JSON can spell half a surrogate pair, which no file can hold.
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_NAMES_SHOWN = 20
# llama.cpp reads a seed as 32 bits, and takes the highest for "random".
_SEEDS = 1 << 31


def open_server(model: str, endpoint: str, languages: Sequence[str], threads: int | None) -> Engine:
    """Return the engine for `model`, which is `llm:NAME`. `languages` are those that the user named."""
    name = model[len(PREFIX) :].strip()
    # The pipeline converts Chinese, and so makes sure of its script.
    named = [tag for tag in languages if base(tag) != "zh" or not closest(tag, ["zh"])]
    offered = tuple(dict.fromkeys([*_LANGUAGES, *named]))
    info = EngineInfo(
        name=PREFIX + name,
        sources=offered,
        targets=offered,
        max_length=_LONGEST_SENTENCE,
        batch_length=1,
        concurrency=threads or _REQUESTS_AT_ONCE,
        reads_context=True,
        aligns=False,
        version=endpoint,
    )
    backend = ServerBackend(parse_endpoint(endpoint), name)
    return LLMEngine(backend, detect_family(backend.names, has_chat_template=True), info)


class ServerBackend:
    """A model on a server, as a Backend."""

    def __init__(self, address: Address, model: str) -> None:
        self._chat = Chat(address, model)
        self.names = (model, self._chat._model)

    def complete(self, requests: Sequence[CompletionRequest]) -> list[Reply]:
        return [self._complete(request) for request in requests]

    def _complete(self, request: CompletionRequest) -> Reply:
        messages = [Message("user", request.prompt)] if isinstance(request.prompt, str) else request.prompt
        try:
            return self._chat.complete(
                messages, request.max_tokens, request.sampling.temperature, request.seed
            )
        except Rejected as error:
            if not _TOO_LONG.search(error.reason):
                raise
        return Reply("", is_too_long=True)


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
