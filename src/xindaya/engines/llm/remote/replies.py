"""Read the JSON of a chat completion: its text, how it ended, and its tokens' probabilities."""

import codecs
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from xindaya.engines.llm.completion import LOST_CHARACTER, Reply, Token

# JSON can spell half a surrogate pair, which no file can hold.
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def read_reply(body: Any, stop: Sequence[str] = ()) -> Reply | None:
    """Return the first choice of a chat completion, or None if the JSON is something else.

    The text ends at the first of `stop`, also if the server would not take that field.
    """
    match body:
        case {"choices": []}:
            return Reply("")
        case {"choices": [{"message": dict()} | {"finish_reason": str()} as choice, *_]}:
            pass
        case _:
            return None
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    whole, ending = _text(message.get("content")), str(choice.get("finish_reason"))
    content = whole[: min((whole.index(text) for text in stop if text in whole), default=None)]
    is_cut_off = ending in ("length", "abort", "error", "insufficient_system_resource") and content == whole
    # Gemini adds its reason after a colon, and Zhipu has a word of its own.
    is_filtered = ending.startswith(("content_filter", "sensitive"))
    return Reply(
        content,
        is_cut_off=is_cut_off,
        is_refusal=is_filtered or bool(message.get("refusal")),
        has_reasoning=bool(message.get("reasoning_content") or message.get("reasoning"))
        or _has_hidden_reasoning(body.get("usage"))
        or (ending == "length" and not whole),
        rejection="The server's content filter refused the reply" * is_filtered,
        tokens=_spelling(content, list(_tokens(choice.get("logprobs")))),
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(str(part.get("text", "")) for part in parts)
    return _HALF_A_PAIR.sub(LOST_CHARACTER, content) if isinstance(content, str) else ""


def _has_hidden_reasoning(usage: Any) -> bool:
    """Return whether tokens went into reasoning that is not shown. Gemini counts them only in the total."""
    match usage:
        case {"completion_tokens_details": {"reasoning_tokens": int(count)}} if count:
            return True
        case {"prompt_tokens": int(prompt), "completion_tokens": int(reply), "total_tokens": int(total)}:
            return total > prompt + reply
    return False


def _tokens(logprobs: Any) -> Iterator[Token]:
    """Yield a reply's tokens, with those that share a character joined into one."""
    entries = logprobs.get("content") if isinstance(logprobs, dict) else None
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text, total, count = "", 0.0, 0
    for data, log_probability, entry in _entries(entries):
        text, total, count = text + decoder.decode(data), total + log_probability, count + 1
        if not decoder.getstate()[0]:
            # The rivals of a character's first byte are no rivals of the character.
            rivals = _entries(entry.get("top_logprobs")) if count == 1 else ()
            others = (Token(one.decode(errors="replace"), value) for one, value, _ in rivals if one != data)
            yield Token(text, total, tuple(one for one in others if LOST_CHARACTER not in one.text))
            text, total, count = "", 0.0, 0


def _entries(entries: Any) -> Iterator[tuple[bytes, float, dict[str, Any]]]:
    """Yield the bytes, the log probability and the JSON of each well-formed token in a list."""
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"token": str(text), "logprob": int(value) | float(value)} if math.isfinite(value):
                data = entry.get("bytes")
                has_bytes = isinstance(data, list) and all(byte in range(256) for byte in data)
                yield bytes(map(int, data)) if has_bytes else _text(text).encode(), min(value, 0.0), entry


def _spelling(content: str, tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Return the tokens that spell the content, or none. Servers add those of reasoning and of the end."""
    offset = -"".join(token.text for token in tokens).rfind(content)
    if offset > 0:
        return ()
    inside = []
    for token in tokens:
        if text := content[max(offset, 0) : max(offset + len(token.text), 0)]:
            inside.append(token._replace(text=text))
        offset += len(token.text)
    return tuple(inside)
