"""A model on a server of the OpenAI chat protocol, as a Backend.

An error has one of three causes. A field of the request is given up, for this request and all later ones. A
fault of one prompt, such as words that a filter blocks, costs only that prompt. Anything else ends the work.
Where an error does not say which it is, a harmless prompt in the same fields shows it.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Lock
from typing import Any

from xindaya.core.engine import Engine, EngineInfo
from xindaya.core.errors import ModelError, UnreachableError
from xindaya.core.languages import base, closest
from xindaya.core.progress import log
from xindaya.engines.llm.completion import CompletionRequest, Message, Reply
from xindaya.engines.llm.engine import LONGEST_SENTENCE, LLMEngine
from xindaya.engines.llm.families import detect_family
from xindaya.engines.llm.remote.errors import read_error
from xindaya.engines.llm.remote.names import PREFIX, Address, listed_name, parse_endpoint
from xindaya.engines.llm.remote.replies import read_reply
from xindaya.engines.llm.remote.request_fields import (
    EXTRA_VARIABLE,
    RequestFields,
    messages_of,
    read_extra_fields,
)
from xindaya.engines.llm.remote.transport import Rejected, Transport

_REQUESTS_AT_ONCE = 4
_NAMES_SHOWN = 20
_GREETING = Message("user", "Hello.")
# After so many prompts in a row are blocked, the fault may not be theirs.
_BLOCKED_IN_A_ROW = 6


def open_server(model: str, endpoint: str, languages: Sequence[str], threads: int | None) -> Engine:
    """Return the engine for `model`, which is `llm:NAME`. `languages` are those that the user named."""
    name, extra = model[len(PREFIX) :].strip(), read_extra_fields()
    backend = ServerBackend(parse_endpoint(endpoint), name, extra)
    family = detect_family(backend.names, has_chat_template=True)
    # A server does not tell which languages its model knows, so any that the user names is offered too.
    # The pipeline converts Chinese, and so makes sure of its script.
    named = [tag for tag in languages if base(tag) != "zh" or not closest(tag, ["zh"])]
    offered = tuple(dict.fromkeys([*family.languages, *named]))
    info = EngineInfo(
        name=PREFIX + name,
        sources=offered,
        targets=offered,
        max_length=LONGEST_SENTENCE,
        batch_length=1,
        concurrency=threads or _REQUESTS_AT_ONCE,
        reads_context=True,
        aligns=False,
        version=f"{endpoint} {extra}" if extra else endpoint,
    )
    return LLMEngine(backend, family, info)


class ServerBackend:
    """A connection to one model of a server. Making one checks that the server has that model."""

    def __init__(self, address: Address, model: str, extra: dict[str, Any] | None = None) -> None:
        """Connect to a model. `extra` are the user's own fields for every request."""
        self._transport, self._model = Transport(address), model
        self._fields, self._learning = RequestFields(extra or {}), Lock()
        self._blocked = 0
        self.names = self._find_model()
        """The names that the server has for the model, which may tell its family."""

    def complete(self, requests: Sequence[CompletionRequest]) -> list[Reply]:
        replies: list[Reply] = []
        for request in requests:
            # Another seed would not get a prompt past a filter, and services count such tries against a user.
            blocked = (
                reply
                for earlier, reply in zip(requests, replies, strict=False)
                if reply.rejection and not reply.is_refusal
                if (earlier.prompt, earlier.fields) == (request.prompt, request.fields)
            )
            replies.append(next(blocked, None) or self._complete(request))
        return replies

    def _complete(self, request: CompletionRequest) -> Reply:
        fields = self._fields
        try:
            reply = self._negotiate(request)
        except Rejected as rejected:
            if not rejected.error.is_about_request:
                raise
            self._require_service(request)
            if self._fields != fields:
                return self._complete(request)
            return Reply("", rejection=f"The server refused it with {rejected.reason}")
        self._blocked = self._blocked + 1 if reply.rejection or reply.is_too_long else 0
        if self._blocked >= _BLOCKED_IN_A_ROW:
            self._require_service(replace(request, max_tokens=16))
            self._blocked = 0
        return reply

    def _negotiate(self, request: CompletionRequest) -> Reply:
        """Send a request, and again without each field that the server names in an error.

        A lesson is kept only once it has helped, since an error may just quote a sentence about temperature.
        """
        first = self._fields
        try:
            return self._send(request, first)
        except Rejected as error:
            rejected = error
        # One thread learns for all.
        with self._learning:
            fields = first.adapted(rejected.error, request) if self._fields == first else self._fields
            while fields:
                try:
                    reply = self._send(request, fields)
                except Rejected as error:
                    rejected, fields = error, fields.adapted(error.error, request)
                else:
                    self._adopt(fields)
                    return reply
        raise rejected

    def _require_service(self, request: CompletionRequest) -> None:
        """Raise an UnreachableError unless a harmless prompt is taken, if need be in fewer fields."""
        probe = _harmless(request)
        try:
            reply = self._negotiate(probe)
        except Rejected as rejected:
            if not rejected.error.is_about_request:
                raise
            if self._find_fields(probe):
                return
            cause = f"It answered {rejected.reason}"
        else:
            if not reply.rejection and not reply.is_too_long:
                return
            cause = reply.rejection or "The model's context window is too small"
        extra = f"the variable {EXTRA_VARIABLE}, " * bool(self._fields.extra)
        raise UnreachableError(
            f"The server at {self._transport.address} refuses even a greeting. {cause}. "
            f"Check {extra}your key and account, any `style=`, and the server's log."
        )

    def _find_fields(self, probe: CompletionRequest) -> bool:
        """Find by trial the fields that a server refuses without naming. Return False if it takes nothing."""

        def is_taken(fields: RequestFields) -> bool:
            try:
                return not self._send(probe, fields).rejection
            except Rejected:
                return False

        with self._learning:
            fields, taken = self._fields, list[str]()
            if not is_taken(fields.only(taken, probe)):
                return False
            while untried := [name for name in fields.optional(probe) if name not in taken]:
                if is_taken(fields.only([*taken, untried[-1]], probe)):
                    taken.append(untried[-1])
                else:
                    fields = fields.without(untried[-1])
            self._adopt(fields)
        return True

    def _adopt(self, fields: RequestFields) -> None:
        if changes := fields.changes_since(self._fields):
            level = logging.WARNING if fields.has_lost_a_setting(self._fields) else logging.INFO
            log.log(level, "%s: %s", PREFIX + self._transport.quoted(self._model), " ".join(changes))
        self._fields = fields

    def _send(self, request: CompletionRequest, fields: RequestFields) -> Reply:
        """Make one request. An error that is known to be the prompt's own comes back as a Reply."""
        try:
            return self._post(fields.body(self._model, request), request.stop)
        except Rejected as rejected:
            error = rejected.error
            if error.is_filtered:
                return Reply("", rejection=f"The server's content filter refused it with {rejected.reason}")
            if error.is_too_long and request.max_tokens and "max_tokens" in error.message:
                # vLLM wants room for the longest reply allowed, where the prompt itself may well fit.
                return self._send(replace(request, max_tokens=None), fields)
            if error.is_too_long:
                return Reply("", is_too_long=True)
            if error.is_out_of_tokens:
                return Reply("", is_cut_off=True, has_reasoning=True)
            raise

    def _post(self, request: dict[str, Any], stop: Sequence[str]) -> Reply:
        body = self._transport.ask("/chat/completions", request)
        if reply := read_reply(body, stop):
            return reply
        error = read_error(200, body)
        if error.is_about_request:
            raise self._transport.rejected(error)
        said = self._transport.quoted(error.message)
        raise UnreachableError(
            f"The server at {self._transport.address} gave no chat completion{f' ({said})' * bool(said)}. "
            "Check that `endpoint=` is its OpenAI-compatible address."
        )

    def _find_model(self) -> list[str]:
        """Take the server's spelling of the model's name, and return all of its names there."""
        models = self._list_models()
        listed = list(dict.fromkeys(name for names in models or () for name in names))
        if models and (found := listed_name(self._model, listed)):
            self._model = found
            return next(names for names in models if found in names)
        address = self._transport.address
        # A hosted service may list only some of its models. A local server may answer to any name at all.
        if models is None or address.is_secure:
            try:
                self._require_service(CompletionRequest(prompt=(_GREETING,), max_tokens=1))
                return [self._model]
            except UnreachableError:
                if models is None:
                    raise
        names = [PREFIX + self._transport.quoted(name) for name in listed[:_NAMES_SHOWN]]
        more = f" and {len(listed) - len(names):,} more" if len(listed) > len(names) else ""
        offer = f"It has {', '.join(names)}{more}." if names else "It has none: load one there first."
        raise ModelError(f"The server at {address} has no model {self._model!r}. {offer}")

    def _list_models(self) -> list[list[str]] | None:
        """Return the name and aliases of each of the server's models, or None if it will not list them."""
        try:
            body = self._transport.ask("/models")
        except Rejected:
            return None
        match body:
            case {"data": list() | None as models}:
                return [_names(entry) for entry in models or () if isinstance(entry, dict)]
        return None


def _harmless(request: CompletionRequest) -> CompletionRequest:
    """Return a request with the same settings and instructions, and none of the user's document."""

    def without_lists(fields: Mapping[str, Any]) -> dict[str, Any]:
        # Terms and earlier sentences are lists.
        kept = {name: value for name, value in fields.items() if not isinstance(value, list)}
        return {name: without_lists(one) if isinstance(one, dict) else one for name, one in kept.items()}

    system = (message for message in messages_of(request) if message.role == "system")
    return replace(request, prompt=(*system, _GREETING), fields=without_lists(request.fields))


def _names(entry: dict[str, Any]) -> list[str]:
    aliases = entry.get("aliases")
    names = [entry.get("id"), *(aliases if isinstance(aliases, list) else ())]
    return [name for name in names if isinstance(name, str)]
