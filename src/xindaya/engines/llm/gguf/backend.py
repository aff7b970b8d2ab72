"""Translate with a GGUF file: turn requests into batches for llama.cpp, and its stream into replies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from xindaya.core.engine import Engine, EngineInfo
from xindaya.core.errors import ModelError
from xindaya.engines.llm import families
from xindaya.engines.llm.completion import SEEDS, CompletionRequest, Reply, Token
from xindaya.engines.llm.engine import LONGEST_SENTENCE, LLMEngine
from xindaya.engines.llm.gguf.header import Header, read_header
from xindaya.engines.llm.gguf.llama_cpp import SLOTS, Json, LlamaCpp, PromptTooLong
from xindaya.engines.llm.gguf.memory import require_memory
from xindaya.engines.llm.gguf.trial import try_model

_SLOT_TOKENS = 2048
CONTEXT_TOKENS = SLOTS * _SLOT_TOKENS
"""The tokens that the cache of a loaded model holds, in all its slots together."""

# About 30 sentences of news. Slots stand idle at the end of a batch, and other callers wait for it.
_BATCH_LENGTH = 5000
_RUNNERS_UP = 3
_WORD_JOINER = "\u2060"
_CONTENT = "XindayaContent"


def open_gguf(
    path: Path,
    *,
    name: str,
    family: str | None = None,
    sources: Sequence[str] = (),
    targets: Sequence[str] = (),
    threads: int | None = None,
    device: str = "auto",
) -> Engine:
    """Check and load a GGUF file. What is not given of its family and languages follows from its names."""
    header = read_header(path)
    require_memory(path, header, CONTEXT_TOKENS)
    try_model(header, device)
    names, has_template = (path.name, *header.names), header.chat_template is not None
    chosen = families.family(family) if family else families.detect_family(names, has_template)
    info = EngineInfo(
        name=name,
        sources=tuple(sources or chosen.languages),
        targets=tuple(targets or chosen.languages),
        max_length=LONGEST_SENTENCE,
        batch_length=_BATCH_LENGTH,
        reads_context=True,
        # A base model imitates whatever comes before its sentence, so an unrelated line only misleads it.
        lines_are_context=chosen.name != "base",
        aligns=False,
    )
    return LLMEngine(LocalBackend(header, threads, device), chosen, info)


class LocalBackend:
    """A GGUF model in this process, as a Backend."""

    def __init__(self, header: Header, threads: int | None, device: str) -> None:
        self._path = header.files[0]
        self._model = LlamaCpp(self._path, min(_SLOT_TOKENS, header.context_length), threads, device)
        # Some vocabularies have runs of white space and whole words among these, which are plain text.
        self._special = [text for text in header.special_tokens if text[:1] in ("<", "[") and len(text) > 2]
        self._frames: dict[tuple[str, ...], list[str]] = {}

    def complete(self, requests: Sequence[CompletionRequest]) -> list[Reply]:
        """Return a reply for each request. Those with the same prefix and settings are one batch."""
        texts = [self.prompt_text(request) for request in requests]
        batches: dict[tuple[str, CompletionRequest], list[int]] = {}
        for index, (request, (prefix, _)) in enumerate(zip(requests, texts, strict=True)):
            settings = replace(request, prompt="", prefix_length=0, max_tokens=None)
            batches.setdefault((prefix, settings), []).append(index)
        replies: dict[int, Reply] = {}
        for (prefix, settings), indexes in batches.items():
            prompts = [("".join(texts[at]), requests[at].max_tokens or _SLOT_TOKENS) for at in indexes]
            replies.update(zip(indexes, self._generate(prefix, prompts, settings), strict=True))
        return [replies[index] for index in range(len(requests))]

    def prompt_text(self, request: CompletionRequest) -> tuple[str, str]:
        """Return the text that the model reads: the part that other requests share, and the rest."""
        if isinstance(prompt := request.prompt, str):
            at = request.prefix_length
            return self._as_text(prompt[:at]), self._as_text(prompt[at:])
        frame = self._frame(tuple(message.role for message in prompt))
        parts = [frame[0]]
        for message, after in zip(prompt, frame[1:], strict=True):
            parts += self._as_text(message.content), after
        return "".join(parts[:-2]), "".join(parts[-2:])

    def _as_text(self, text: str) -> str:
        """Break up each special token that a text spells, so that it cannot end a turn or start one."""
        for token in self._special if "<" in text or "[" in text else ():
            text = text.replace(token, token[0] + _WORD_JOINER + token[1:])
        return text

    def _frame(self, roles: tuple[str, ...]) -> list[str]:
        """Return what the file's chat template puts before, between and after messages with these roles.

        llama.cpp takes only one chat in a request, so a batch needs its prompts as text. Its own Jinja
        interpreter, which can reach nothing outside the template, renders each shape of chat once.
        """
        if roles not in self._frames:
            messages = [{"role": role, "content": _CONTENT} for role in roles]
            text = self._model.as_read(
                {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
            )
            # The tokenizer adds its start token again, and SentencePiece a space after each special token.
            added = self._model.as_read({"prompt": _CONTENT}).partition(_CONTENT)[0]
            for token in self._special if added.endswith(" ") else ():
                text = text.replace(f"{token} ", token)
            frame = text.removeprefix(added.rstrip(" ")).split(_CONTENT)
            if len(frame) != len(roles) + 1:
                raise ModelError(
                    f"The chat template of {self._path} drops or repeats a message. Choose another model."
                )
            self._frames[roles] = frame
        return self._frames[roles]

    def _generate(
        self, prefix: str, prompts: Sequence[tuple[str, int]], settings: CompletionRequest
    ) -> list[Reply]:
        """Run one batch of prompts, each with its limit of tokens."""
        streams = [_Stream(limit) for _, limit in prompts]

        def receive(choice: Json) -> bool:
            streams[choice["index"]].add(choice)
            return all(stream.has_ended for stream in streams)

        fields = request_fields(settings) | {"max_tokens": max(limit for _, limit in prompts)}
        try:
            self._model.generate(prefix, [text for text, _ in prompts], fields, receive)
        except PromptTooLong:
            if len(prompts) == 1:
                return [Reply("", is_too_long=True)]
            halves = prompts[: len(prompts) // 2], prompts[len(prompts) // 2 :]
            return [reply for half in halves for reply in self._generate(prefix, half, settings)]
        return [stream.reply() for stream in streams]


def request_fields(request: CompletionRequest) -> Json:
    """Return every sampling setting, since llama.cpp's defaults and a file's own would otherwise apply."""
    sampling = request.sampling
    return {
        # Transformers and vLLM, for which makers give their settings, apply the temperature before top-p.
        "samplers": ["penalties", "top_k", "temperature", "top_p"],
        "top_k": (sampling.top_k or 0) if sampling.temperature else 1,
        "top_p": sampling.top_p or 1,
        "temperature": sampling.temperature,
        "repeat_penalty": sampling.repetition_penalty or 1,
        "mirostat": 0,
        "seed": request.seed % SEEDS,
        "stop": list(request.stop),
        "n_probs": 1 + _RUNNERS_UP if request.with_probabilities else 0,
    }


class _Stream:
    """One reply as it arrives. A batch has one limit of tokens, so each reply's own is applied here."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._pieces: list[str] = []
        self._tokens: list[Token] = []
        self.has_ended = self._is_cut_off = False

    def add(self, choice: Json) -> None:
        if self.has_ended:
            return
        if choice["text"] and len(self._pieces) == self._limit:
            self.has_ended = self._is_cut_off = True
            return
        if choice["text"]:
            self._pieces.append(choice["text"].replace(_WORD_JOINER, ""))
            self._tokens += map(_token, (choice["logprobs"] or {}).get("content", ()))
        self._is_cut_off = choice["finish_reason"] == "length"
        self.has_ended = choice["finish_reason"] is not None

    def reply(self) -> Reply:
        return Reply("".join(self._pieces), is_cut_off=self._is_cut_off, tokens=tuple(self._tokens))


def _token(entry: dict[str, Any]) -> Token:
    others = (one for one in entry["top_logprobs"] if one["id"] != entry["id"])
    runners_up = tuple(Token(one["token"], one["logprob"]) for one in others)[:_RUNNERS_UP]
    return Token(entry["token"].replace(_WORD_JOINER, ""), entry["logprob"], runners_up)
