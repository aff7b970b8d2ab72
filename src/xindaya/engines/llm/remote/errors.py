"""Read a server's error, and tell from its words what was wrong with the request.

Services agree on neither the shape of an error nor its status, so the patterns follow their own texts.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_FILTERED = re.compile(
    r"content[ _-]?(?:filter|policy|management policy|moderation|safety)|ResponsibleAIPolicy"  # Azure
    r"|content exists risk"  # DeepSeek
    r"|data_?inspection_?failed|inappropriate content"  # DashScope
    r"|considered high risk"  # Moonshot, MiMo
    r"|敏感|不安全|内容审核|违规"  # Zhipu and other services in China
    r"|sensitive[ _]?(?:content|information|word)|new_sensitive"  # Doubao, MiniMax
    r"|usage polic|was flagged|prohibited_content",  # OpenAI, OpenRouter, Gemini
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[ _](?:size|length|window)"  # OpenAI, DeepSeek, vLLM, llama.cpp
    r"|range of input length"  # DashScope
    r"|input token count"  # Gemini
    r"|(?:prompt|input|messages?) (?:is |are )?too long|maximum (?:prompt|input|model) length"
    r"|model token limit"  # Moonshot
    r"|prompt ?超长|prompt exceeds max length",  # Zhipu
    re.IGNORECASE,
)
_NO_SYSTEM_ROLE = re.compile(
    r"role must (?:be )?in \[user, assistant\]"  # Qwen-MT
    r"|developer instruction is not enabled"  # Gemma on Google's service
    r"|roles must alternate|only user and assistant roles"  # The chat templates of Gemma and Mistral
    r"|\bsystem\b.{0,40}\b(?:role|message|prompt|instruction)|\broles?\b.{0,60}\bsystem\b",
    re.IGNORECASE | re.ASCII,
)
_OUT_OF_TOKENS = re.compile("output limit was reached")
_TEXT_KEYS = ("error", "message", "msg", "detail", "metadata", "raw", "base_resp", "status_msg")
_DEEPEST = 8


class ServerError(NamedTuple):
    """What a server said against a request."""

    status: int
    message: str
    """The words that are meant for people."""
    codes: str = ""
    """The error's code, its type and the field that it blames, where the server gives them."""

    @property
    def words(self) -> str:
        return f"{self.message} {self.codes}"

    @property
    def is_filtered(self) -> bool:
        """Whether a content filter blocked the prompt or the reply."""
        return self.status == 451 or bool(_FILTERED.search(self.words))

    @property
    def is_too_long(self) -> bool:
        """Whether the request does not fit the model's context window."""
        return self.status == 413 or bool(_TOO_LONG.search(self.words))

    @property
    def is_about_system_role(self) -> bool:
        """Whether the model takes no system message."""
        return bool(_NO_SYSTEM_ROLE.search(self.message))

    @property
    def is_out_of_tokens(self) -> bool:
        """Whether reasoning used up the reply's tokens, which OpenAI may report as an error."""
        return bool(_OUT_OF_TOKENS.search(self.message))

    @property
    def is_about_request(self) -> bool:
        """Whether another request might be taken, as neither the key nor the server is at fault."""
        if self.status in (400, 413, 422, 451):
            return True
        if self.status == 403:
            # OpenRouter filters with this status, and OpenAI refuses probabilities.
            return self.is_filtered or "logprobs" in self.words
        # MiniMax filters with 200 or 500, and llama.cpp reports a chat template's own errors with 500.
        return self.status in (200, 500) and (self.is_filtered or self.is_about_system_role)


def read_error(status: int, body: Any) -> ServerError:
    """Return the error in a reply's JSON, which may be nested, or in a list as Gemini's and FastAPI's are."""
    parts = list(dict.fromkeys(_parts(body, _DEEPEST)))
    message = " ".join(text for text, is_code in parts if not is_code)
    return ServerError(status, message, " ".join(text for text, is_code in parts if is_code))


def _parts(body: Any, depth: int) -> Iterator[tuple[str, bool]]:
    """Yield each text of an error, and whether it is a code. Other keys may hold an echo of the request."""
    if isinstance(body, str):
        yield body, False
    elif isinstance(body, list) and depth:
        for item in body:
            yield from _parts(item, depth - 1)
    elif isinstance(body, dict) and depth:
        if isinstance(place := body.get("loc"), list):
            yield ".".join(str(step) for step in place if isinstance(step, str | int)) + ":", False
        for key in _TEXT_KEYS:
            yield from _parts(body.get(key), depth - 1)
        yield from ((body[key], True) for key in ("code", "type", "param") if isinstance(body.get(key), str))
