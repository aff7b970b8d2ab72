"""The hubs' addresses, and what the environment says about reaching them: token, proxy and time-outs."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx2

from xindaya.core.errors import UsageError

HUGGING_FACE, MODELSCOPE = "https://huggingface.co", "https://modelscope.cn"
MIRROR = "The mirror in HF_ENDPOINT"
TIMEOUT_VARIABLE = "XINDAYA_HUB_TIMEOUT"
_LONGEST_TIMEOUT = 86_400.0


@dataclass(frozen=True)
class Hub:
    """A server of model repositories."""

    name: str
    """What a message calls it."""
    endpoint: str
    file_path: str
    """The path of a file, with places for its repository, revision and name."""
    token: str = field(default="", repr=False)

    def url_of(self, repository: str, revision: str | None, name: str) -> str:
        """Return the address of a repository's file."""
        return self.endpoint + self.file_path.format(
            repository=quote(repository), revision=quote(revision or "main", safe=""), name=quote(name)
        )


def hugging_face() -> Hub:
    """Return Hugging Face, or the mirror that HF_ENDPOINT names."""
    endpoint = _endpoint("HF_ENDPOINT") or HUGGING_FACE
    is_mirror = endpoint != HUGGING_FACE
    # A mirror is a stranger, so the token that `hf auth login` stored is not for it.
    token = _variable("HF_TOKEN") or ("" if is_mirror else _stored_token())
    if not re.fullmatch("[!-~]*", token):
        raise UsageError("HF_TOKEN must be ASCII letters, digits and punctuation, with no spaces.")
    name = MIRROR if is_mirror else "Hugging Face"
    return Hub(name, endpoint, "/{repository}/resolve/{revision}/{name}", token)


def modelscope() -> Hub | None:
    """Return ModelScope, or None if the user has chosen a hub with HF_ENDPOINT."""
    if _variable("HF_ENDPOINT"):
        return None
    # Its own client reads both, and the second is the older.
    endpoint = _endpoint("MODELSCOPE_ENDPOINT") or _endpoint("MODELSCOPE_DOMAIN") or MODELSCOPE
    # Its commits are not Hugging Face's, so only a hash can pin a file there.
    return Hub("ModelScope", endpoint, "/models/{repository}/resolve/master/{name}")


def offline_variable() -> str | None:
    """Return the name of the variable that forbids downloads, if one does."""
    names = ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE")
    name = next(filter(_variable, names), names[0])
    return name if _variable(name).lower() in ("1", "on", "yes", "true") else None


def proxy_for(url: httpx2.URL) -> httpx2.URL | None:
    """Return the proxy that the environment or the system's settings give for an address."""
    proxies = getproxies()
    proxy = (proxies.get(url.scheme) or proxies.get("all") or "").strip()
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    # GNOME calls a SOCKS5 proxy socks://, and Python on Windows socks4://. The proxy always looks the name
    # up, since a blocked name's local answer is false.
    proxy = re.sub(r"(?i)^socks\w*://", "socks5h://", proxy if "://" in proxy else f"http://{proxy}")
    if parsed := _parsed(proxy, "http", "https", "socks5h"):
        return parsed
    raise UsageError(
        f"The proxy in {url.scheme.upper()}_PROXY or ALL_PROXY is not understood. "
        "Give it as http://HOST:PORT or socks5://HOST:PORT."
    )


def seconds_to_answer() -> float:
    """Return how long a host may take to show that it is there."""
    return _seconds(TIMEOUT_VARIABLE, 5.0)


def seconds_to_begin() -> float:
    """Return how long a host that is there may take to begin a file, which a mirror may have to fetch."""
    return _seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30.0)


def _variable(name: str) -> str:
    # `set NAME="value"` on Windows keeps the quotes.
    return os.environ.get(name, "").strip().strip("\"'")


def _endpoint(variable: str) -> str | None:
    if not (value := _variable(variable)):
        return None
    endpoint = (value if "://" in value else f"https://{value}").rstrip("/")
    if not _parsed(endpoint, "http", "https"):
        raise UsageError(f"{variable} is not a web address. Give it as https://HOST, or unset it.")
    return endpoint


def _parsed(address: str, *schemes: str) -> httpx2.URL | None:
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(address)
        if url.scheme in schemes and url.host and "%20" not in url.host and 0 <= (url.port or 0) < 1 << 16:
            return url
    return None


def _stored_token() -> str:
    if _variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").lower() in ("1", "on", "yes", "true"):
        return ""
    folder = _variable("HF_HOME") or Path(_variable("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    with suppress(OSError, ValueError, RuntimeError):
        return (
            Path(_variable("HF_TOKEN_PATH") or Path(folder, "token")).expanduser().read_text("utf-8").strip()
        )
    return ""


def _seconds(variable: str, default: float) -> float:
    with suppress(ValueError):
        if (seconds := float(_variable(variable) or default)) > 0:
            return min(seconds, _LONGEST_TIMEOUT)
    raise UsageError(f"{variable} must be a number of seconds, above 0.")
