"""Say why a request failed, whether that may pass, and what the user can do."""

import re
import socket
import ssl
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import StrEnum, auto

import httpx2

from xindaya.core.errors import ModelError, UnreachableError, chain_of
from xindaya.models.download.hubs import MIRROR, TIMEOUT_VARIABLE

AGAIN = "Check the connection and run the command again."
LATER = "Run the command again later."
_PROXY = "Start the proxy, or correct HTTPS_PROXY and ALL_PROXY."
_PORTAL = "If the network has a sign-in page, open it in a browser."
_OTHER_ROUTE = (
    "If the hub is blocked here, set HF_ENDPOINT to a mirror such as https://hf-mirror.com, "
    "or HTTPS_PROXY to a proxy."
)
_OTHER_MIRROR = (
    "If that fails, name another mirror in HF_ENDPOINT, unset it to use Hugging Face and ModelScope, "
    "or set HTTPS_PROXY to a proxy."
)


class DownloadError(UnreachableError):
    """A download has failed for a reason that may pass, and so is no reason to choose another model."""


class Cause(StrEnum):
    """Why a download failed."""

    UNREACHABLE = auto()
    """The host has never answered: DNS, a refusal, a reset or a time-out."""
    PROXY = auto()
    INTERCEPTED = auto()
    """Something else answered in the hub's place, with a page or a certificate of its own."""
    BROKEN = auto()
    """The line broke."""
    STALLED = auto()
    """The host is there, but has stopped sending."""
    FAILING = auto()
    """The server reports an error of its own."""
    BUSY = auto()
    """The server asks for fewer requests."""
    DAMAGED = auto()
    """The file has the wrong size or hash."""
    TOKEN = auto()
    DISK = auto()
    OFFLINE = auto()
    MISSING = auto()
    REFUSED = auto()


_BLOCKED = {Cause.UNREACHABLE, Cause.PROXY, Cause.INTERCEPTED}
_OF_THE_WHOLE_HUB = _BLOCKED | {Cause.BROKEN, Cause.STALLED, Cause.FAILING, Cause.BUSY}


@dataclass(eq=False)
class Fault(Exception):
    """One failure, from which an error's message is made."""

    cause: Cause
    text: str
    """A clause that says what happened."""
    remedy: str = AGAIN
    wait: float | None = None
    """The seconds for which the server asks to be left alone."""
    is_partway: bool = False
    """Whether the hub had just sent a part of the file, and so has it and can be reached."""

    @property
    def lasts(self) -> bool:
        """Whether another try would fail too, while another model might not."""
        return self.cause in (Cause.MISSING, Cause.REFUSED) and not self.is_partway

    @property
    def is_outage(self) -> bool:
        """Whether any other request to the hub would fail too, for now."""
        return self.cause in _OF_THE_WHOLE_HUB and not self.is_partway

    def error(self, last_resort: str = "") -> DownloadError:
        """Return the error for a fault that is no hub's."""
        error = DownloadError(f"{self.text}. {self.remedy} {last_resort}".strip())
        error.__cause__ = self
        return error


def error_for(failures: Sequence[tuple[str, Fault]], last_resort: str = "") -> ModelError:
    """Return one error for the faults of the named hubs. It lasts only if each of them does."""
    passing = [fault for _, fault in failures if not fault.lasts]
    telling = passing or [fault for _, fault in failures]
    sentences = [f"{hub} failed: {fault.text}." for hub, fault in failures]
    sentences += [fault.remedy for fault in telling]
    if any(fault.is_outage for fault in passing):
        sentences.append(_OTHER_MIRROR if failures[0][0] == MIRROR else _OTHER_ROUTE)
    message = " ".join(dict.fromkeys([*sentences, last_resort] if passing else sentences)).strip()
    error = DownloadError(message) if passing else ModelError(message)
    error.__cause__ = telling[0]
    return error


def cause_of(error: BaseException) -> Cause | None:
    """Return why a download failed, from its error or one that was raised from that. Else return None."""
    return next((link.cause for link in chain_of(error) if isinstance(link, Fault)), None)


def is_blocked(error: BaseException) -> bool:
    """Return whether a download failed because the hub cannot be reached from this network."""
    return cause_of(error) in _BLOCKED


def place_of(url: httpx2.URL, proxy: httpx2.URL | None = None) -> str:
    """Return an address as a message shows it: with no password, and no path, which may hold a signature."""
    return url.netloc.decode() + (f" (through the proxy {place_of(proxy)})" if proxy else "")


def no_answer(place: str, seconds: float) -> Fault:
    """Return the fault of a host that gives no sign of being there."""
    remedy = f"{AGAIN} On a slow line, allow more seconds in {TIMEOUT_VARIABLE}."
    return Fault(Cause.UNREACHABLE, f"{place} timed out, with no answer in {seconds:g} s", remedy)


def web_page(place: str) -> Fault:
    """Return the fault of a page that came in place of what was asked for."""
    text = f"{place} sent a web page instead, as a sign-in portal or a filter does"
    return Fault(Cause.INTERCEPTED, text, _PORTAL)


def fault_of_error(error: Exception, url: httpx2.URL, proxy: httpx2.URL | None) -> Fault:
    """Return the fault for an error of the HTTP client."""
    place, chain = place_of(url, proxy), list(chain_of(error))
    said = _printable(getattr(chain[-1], "strerror", None) or str(error) or type(error).__name__)
    for link in chain:
        if isinstance(link, ssl.SSLCertVerificationError):
            reason = _printable(getattr(link, "verify_message", None) or str(link))
            return Fault(
                Cause.INTERCEPTED,
                f"the TLS certificate of {place} is not trusted ({reason})",
                f"{_PORTAL} If it inspects TLS, name its certificate in SSL_CERT_FILE. Check the clock too.",
            )
    if any(isinstance(link, ssl.SSLError) for link in chain) and isinstance(error, httpx2.ConnectError):
        return Fault(Cause.BROKEN, f"the TLS handshake with {place} failed, as when a firewall cuts it")
    if isinstance(error, httpx2.ProxyError) and proxy:
        text = f"the proxy {place_of(proxy)} did not connect to {place_of(url)} ({said})"
        return Fault(Cause.PROXY, text, "Check the proxy's kind, password and rules.")
    if isinstance(error, httpx2.TimeoutException):
        return Fault(Cause.UNREACHABLE, f"the connection to {place} timed out")
    is_reset = any(isinstance(link, ConnectionResetError) for link in chain)
    if is_reset or not isinstance(error, httpx2.ConnectError):
        return Fault(Cause.BROKEN, f"the connection to {place} {'was reset' if is_reset else 'broke off'}")
    if proxy:
        return Fault(Cause.PROXY, f"the proxy {place_of(proxy)} cannot be reached ({said})", _PROXY)
    if any(isinstance(link, socket.gaierror) for link in chain):
        return Fault(Cause.UNREACHABLE, f"the DNS look-up of {url.host} found no address")
    if any(isinstance(link, ConnectionRefusedError) for link in chain):
        return Fault(Cause.UNREACHABLE, f"{place} refused the connection")
    return Fault(Cause.UNREACHABLE, f"{place} cannot be reached ({said})")


def fault_of_status(status: int, headers: httpx2.Headers, place: str, *, is_hub: bool) -> Fault:
    """Return the fault for a reply that is no success, from the hub or from the storage that it named."""
    answered = f"{place} answered {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
    code = headers.get("X-Error-Code", "")
    if status == 429:
        return Fault(Cause.BUSY, f"{answered}, its rate limit", LATER, _asked_wait(headers))
    if status == 407:
        return Fault(Cause.PROXY, answered, "Give the proxy as http://USER:PASSWORD@HOST:PORT.")
    if status == 511:
        return web_page(place)
    if code == "EgressLimitReached":
        return Fault(Cause.BUSY, f"{answered}, its limit on downloads", LATER, _asked_wait(headers) or 3600)
    # Storage refuses a link that has expired, and the hub gives a new one at the next try.
    if status not in (400, 401, 403, 404, 410, 451) or not is_hub:
        return Fault(Cause.FAILING, answered, LATER, _asked_wait(headers) if status == 503 else None)
    if code == "GatedRepo":
        return Fault(
            Cause.REFUSED, "the model is gated", "Accept its terms on Hugging Face, and set HF_TOKEN."
        )
    if headers.get("X-Error-Message", "").startswith("Invalid credentials"):
        return Fault(Cause.TOKEN, f"{place} refuses the token", "Correct HF_TOKEN, or unset it.")
    # Hugging Face answers 401 for a missing repository, so as not to tell it from a private one.
    if status in (401, 404, 410):
        missing = {"RevisionNotFound": "revision", "EntryNotFound": "file"}.get(code, "public model")
        return Fault(Cause.MISSING, f"{place} has no such {missing} (HTTP {status})", "Check its name.")
    remedy = "Try a mirror in HF_ENDPOINT or a proxy in HTTPS_PROXY, or use `xindaya models import`."
    return Fault(Cause.REFUSED, answered, remedy)


def _asked_wait(headers: httpx2.Headers) -> float | None:
    """Return the seconds in Retry-After, or in Hugging Face's `RateLimit: "api";r=0;t=55`."""
    after = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", after, re.ASCII):
        return float(after)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    spent = re.findall(r";\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9})", headers.get("RateLimit", ""))
    return max(map(float, spent), default=None)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:120].rstrip(".")
