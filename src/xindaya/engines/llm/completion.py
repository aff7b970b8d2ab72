"""What is asked of a language model, what it answers, and the interface of whatever runs it.

A `Backend` is the only part that differs between a model on a server and a GGUF file in this process.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

LOST_CHARACTER = "\ufffd"
"""The character that stands for bytes of a reply that are no character."""
SEEDS = 1 << 31
"""How many seeds a backend sends. llama.cpp reads one as 32 bits, and takes the highest for "random"."""


class Message(NamedTuple):
    """One turn of a chat, in the OpenAI protocol's own fields."""

    role: str
    content: str


Prompt = tuple[Message, ...] | str
"""The turns of a chat, or the text that a base model is to continue."""


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How each token is chosen. A setting of None is not applied, and temperature 0 is greedy search."""

    temperature: float = 0
    top_p: float | None = None
    top_k: int | None = None
    repetition_penalty: float | None = None


@dataclass(frozen=True, kw_only=True)
class CompletionRequest:
    """One prompt, with the settings for its reply."""

    prompt: Prompt
    max_tokens: int | None
    """None leaves the limit to the model's context window."""
    prefix_length: int = 0
    """How many characters of a base model's prompt are the same for every sentence, and worth caching."""
    sampling: Sampling = Sampling()
    seed: int = 0
    stop: tuple[str, ...] = ()
    """Texts that end the reply, and are left out of it."""
    with_probabilities: bool = False
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Parts of the prompt that a hosted model takes as fields of the request, such as Qwen-MT's languages."""


class Token(NamedTuple):
    """One or more tokens of a reply that spell whole characters."""

    text: str
    log_probability: float
    """The natural logarithm of the model's own probability, before any sampling setting."""
    runners_up: tuple["Token", ...] = ()


class Reply(NamedTuple):
    """The model's answer, with what is known about how it ended."""

    content: str
    is_cut_off: bool = False
    is_refusal: bool = False
    has_reasoning: bool = False
    """Whether there was reasoning in a field of its own, apart from the content."""
    is_too_long: bool = False
    """Whether the prompt did not fit the model's context window, so that there is no content."""
    rejection: str = ""
    """Why a server would not take this prompt, though it takes others, worded as the start of a warning."""
    tokens: tuple[Token, ...] = ()
    """The tokens whose texts make up the content, if they were asked for and the backend can give them."""


class Backend(Protocol):
    """Runs a language model. It must be safe across threads, and stop when `core.threads.STOP` is set."""

    def complete(self, requests: Sequence[CompletionRequest]) -> list[Reply]:
        """Return a reply for each request, in order."""
