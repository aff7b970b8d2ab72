"""Parse and check how the user names a chat model, and the address of the server that has it."""

import ipaddress
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeGuard
from urllib.parse import urlsplit

from xindaya.core.errors import UsageError

PREFIX = "llm:"
KEY_VARIABLE = "XINDAYA_LLM_API_KEY"
_EXAMPLE = "such as http://127.0.0.1:8080/v1"
_CHAT_PATH = "/chat/completions"


def is_llm(model: object) -> TypeGuard[str]:
    """Return whether a model's name is of the form `llm:NAME`."""
    return isinstance(model, str) and model.lower().startswith(PREFIX)


def check_endpoint(models: Iterable[object], endpoint: str | None) -> None:
    """Raise a UsageError for an `llm:` model with no endpoint, or an endpoint with no such model."""
    named = next(filter(is_llm, models), None)
    if named and not endpoint:
        raise UsageError(f"{named} needs `endpoint=`, the address of the server that runs it, {_EXAMPLE}.")
    if endpoint and not named:
        raise UsageError('`endpoint=` is for a large language model. Name one with `model="llm:NAME"`.')


def listed_name(wanted: str, listed: Sequence[str]) -> str | None:
    """Return the server's own spelling of a model's name, or None if it lists no such model, or several.

    Ollama adds `:latest`, Gemini puts `models/` first, and llama.cpp names a model after its file.
    """
    if wanted in listed:
        return wanted

    def spellings(name: str) -> set[str]:
        file = re.split(r"[/\\]", name)[-1] if name.endswith(".gguf") else name
        short = name.removesuffix(":latest").removeprefix("models/")
        return {name, short, file, file.removesuffix(".gguf")}

    found = {name for name in listed if wanted.lower() in spellings(name.lower())}
    return found.pop() if len(found) == 1 else None


class Address(NamedTuple):
    """The base URL of an OpenAI-compatible server, in parts."""

    is_secure: bool
    host: str
    port: int
    path: str
    """What comes before `/models` and `/chat/completions`."""

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.is_secure else 'http'}://{host}:{self.port}{self.path}"


def parse_endpoint(endpoint: str) -> Address:
    """Return the address that the user typed, with its defaults.

    No error repeats it: it may hold a password.
    """
    endpoint = endpoint.strip()
    wrong = UsageError(f"The endpoint is no HTTP address. Give one {_EXAMPLE}.")
    try:
        url = urlsplit(endpoint if "://" in endpoint else f"//{endpoint}")
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        raise wrong from None
    if "@" in url.netloc or url.query:
        raise UsageError(f"An endpoint holds no password or query. Put a key in the variable {KEY_VARIABLE}.")
    # A bare number is a forgotten host, which the system would take for an IP address.
    is_host = re.fullmatch(r"[\w.:%-]+", host) and not host.isdigit()
    if url.scheme not in ("", "http", "https") or not is_host or not re.fullmatch("[!-~]*", url.path):
        raise wrong
    is_secure = url.scheme == "https" or (not url.scheme and (port == 443 if port else _is_public_name(host)))
    return Address(is_secure, host, (443 if is_secure else 80) if port is None else port, _base(url.path))


def _is_public_name(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return "." in host
    return False


def _base(path: str) -> str:
    path = path.rstrip("/")
    if path.endswith(_CHAT_PATH) and path != _CHAT_PATH:
        return path.removesuffix(_CHAT_PATH)
    path = path.removesuffix(_CHAT_PATH).removesuffix("/models")
    return path if re.search(r"/v\d", path) else f"{path}/v1"
