"""Send JSON to one address and read the reply, with retries.

`http.client` reads no proxy variable and follows no redirect, so a text goes only where the user said.
"""

import http.client
import json
import math
import os
import re
import socket
import ssl
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event, Thread
from typing import Any, NamedTuple

from xindaya.core.errors import UnreachableError, UsageError
from xindaya.core.progress import log
from xindaya.core.threads import STOP, Stopped
from xindaya.engines.llm.remote.errors import ServerError, read_error
from xindaya.engines.llm.remote.names import KEY_VARIABLE, Address

TIMEOUT_VARIABLE = "XINDAYA_LLM_TIMEOUT"
PAUSES = (1.0, 2.0, 4.0, 8.0)
"""The seconds to wait before each retry, unless the server asks for another pause."""
_TIMEOUT, _TIMEOUT_TO_CONNECT, _LONGEST_PAUSE, _GLANCE = 300.0, 10.0, 60.0, 0.1
_MAX_TIMEOUTS = 3
_MAX_BYTES = 1 << 24


class Rejected(UnreachableError):
    """A request that the server will not take, however often it is sent."""

    def __init__(self, address: Address, reason: str, error: ServerError) -> None:
        super().__init__(
            f"The server at {address} answered {reason}. Check `endpoint=` and the server's log."
        )
        self.reason, self.error = reason, error


class _Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def error(self) -> ServerError:
        return read_error(self.status, _parsed(self.body))


class Transport:
    """An HTTP client for one server, which takes its key and its time-out from the environment."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._key, self._timeout = _read_key(), _read_timeout()
        self._tls = ssl.create_default_context() if address.is_secure else None
        self._has_answered = False

    def ask(self, path: str, request: dict[str, Any] | None = None) -> Any:
        """POST a request, or with none GET, and return the JSON of the reply, or None if it is not JSON."""
        stop = STOP.get() or Event()
        pauses, timeouts = iter(PAUSES), 0
        while True:
            asked, remedy = None, "See the server's log, or try fewer `threads=`."
            try:
                response = self._exchange(path, request, stop)
            except (OSError, http.client.HTTPException) as error:
                if not self._has_answered:
                    raise UnreachableError(
                        f"Cannot reach {self.address}: {self._cause(error)}. "
                        "Start the server, or check `endpoint=`."
                    ) from None
                trouble = f"failed: {self._cause(error)}"
                if isinstance(error, TimeoutError):
                    timeouts += 1
                    remedy = f"Try fewer `threads=`, or more seconds in the variable {TIMEOUT_VARIABLE}."
            else:
                self._has_answered = True
                if not _may_pass(response):
                    return self._content(response)
                trouble, asked = f"answered {self._reason(response.error)}", _retry_after(response)
            pause = next(pauses, None)
            if asked is not None and asked > _LONGEST_PAUSE:
                pause, remedy = None, f"It asks you to try again in {math.ceil(asked):,} seconds."
            if pause is None or timeouts == _MAX_TIMEOUTS:
                raise UnreachableError(f"The server at {self.address} {trouble}. {remedy}")
            log.info("The server %s. Trying again.", trouble)
            if stop.wait(pause if asked is None else asked):
                raise Stopped

    def rejected(self, error: ServerError) -> Rejected:
        """Return the exception for a server's error."""
        return Rejected(self.address, self._reason(error), error)

    def quoted(self, text: str) -> str:
        """Return the server's words made fit for a message: short, printable, and without the API key."""
        text = text.replace(self._key, "[key]") if self._key else text
        return "".join(filter(str.isprintable, " ".join(text.split())))[:300].rstrip(".")

    def _exchange(self, path: str, request: dict[str, Any] | None, stop: Event) -> _Response:
        """Make one request on a thread that can be abandoned, as nothing portable wakes a blocked socket."""
        host, port, patience = self.address.host, self.address.port, min(self._timeout, _TIMEOUT_TO_CONNECT)
        connection = (
            http.client.HTTPSConnection(host, port, timeout=patience, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(host, port, timeout=patience)
        )
        headers = {"Content-Type": "application/json", "User-Agent": "xindaya"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        timeout = self._timeout if request else patience
        result: Future[_Response] = Future()

        def exchange() -> None:
            try:
                body = json.dumps(request).encode() if request else None
                connection.request("POST" if body else "GET", self.address.path + path, body, headers)
                connection.sock.settimeout(timeout)
                with connection.getresponse() as response:
                    content = response.read(_MAX_BYTES)
                    if response.length:
                        raise http.client.HTTPException("the reply broke off")
                    result.set_result(_Response(response.status, response.headers, content))
            except Exception as error:
                result.set_exception(error)
            finally:
                connection.close()

        deadline = time.monotonic() + timeout
        Thread(target=exchange, daemon=True).start()
        try:
            while not wait([result], _GLANCE).done:
                if stop.is_set():
                    raise Stopped
                if time.monotonic() > deadline:
                    raise TimeoutError
            return result.result()
        finally:
            # A server stops writing for a client that has hung up.
            if not result.done() and (open_socket := connection.sock):
                with suppress(OSError):
                    open_socket.shutdown(socket.SHUT_RDWR)

    def _content(self, response: _Response) -> Any:
        if response.status < 300:
            return _parsed(response.body)
        if response.status < 400:
            place = self.quoted(response.headers.get("Location", "another address"))
            raise UnreachableError(
                f"The server at {self.address} redirects to {place}. Nothing was sent there. "
                "If you trust it, give it as `endpoint=`."
            )
        if response.status in (401, 403) and not response.error.is_about_request:
            # Its own words are left out, since they may hold a part of the key.
            wish = "refuses the key in" if self._key else "wants a key. Put it in"
            raise UnreachableError(f"The server at {self.address} {wish} the variable {KEY_VARIABLE}.")
        raise self.rejected(response.error)

    def _reason(self, error: ServerError) -> str:
        said = self.quoted(error.message or error.codes)
        return f"{error.status} ({said or http.client.responses.get(error.status, 'no reason')})"

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return "the request timed out"
        return self.quoted(getattr(error, "strerror", None) or str(error) or type(error).__name__)


def _may_pass(response: _Response) -> bool:
    """Return whether a response is a fault that the same request may not meet again."""
    is_server_fault = response.status >= 500 and response.status != 501
    return response.status in (408, 429) or (is_server_fault and not response.error.is_about_request)


def _parsed(body: bytes) -> Any:
    try:
        # A reply that is cut off may end inside a character. The engine warns if a translation has one.
        return json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _retry_after(response: _Response) -> float | None:
    """Return the seconds to wait by the Retry-After header, which is a number or a date."""
    value = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def _read_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise UsageError(f"{KEY_VARIABLE} must be ASCII letters, digits and punctuation, with no spaces.")
    return key


def _read_timeout() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(TIMEOUT_VARIABLE) or _TIMEOUT)) <= 86_400:
            return seconds
    raise UsageError(f"{TIMEOUT_VARIABLE} must be a number of seconds, above 0 and up to 86400.")
