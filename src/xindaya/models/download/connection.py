"""Ask a hub for an address over plain HTTP: through a proxy, along redirects, and within time limits."""

import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from queue import Empty, Full, Queue
from threading import Event, Thread

import httpx2

from xindaya.core.errors import UsageError
from xindaya.core.threads import STOP, Stopped
from xindaya.core.version import VERSION
from xindaya.models.download import faults, hubs
from xindaya.models.download.faults import Cause, Fault

SECONDS_STALLED = 15.0
"""A file that has begun and then pauses for so long is asked for again, from where it stopped."""
_SECONDS_BETWEEN_CHECKS = 0.05
_MOST_REDIRECTS, _MOST_BLOCKS_QUEUED = 10, 64


class Exchange:
    """One request and its reply, on a thread that can be abandoned.

    Nothing portable interrupts a DNS look-up or a connect, so only in this way do Ctrl-C and a deadline act
    at once.
    """

    response: httpx2.Response
    """The reply's status and headers, once `has_answer` has returned True."""

    def __init__(self, client: httpx2.Client, request: httpx2.Request, proxy: httpx2.URL | None) -> None:
        self.url, self.place, self._proxy = request.url, faults.place_of(request.url, proxy), proxy
        self._queue: Queue[bytes | Exception | None] = Queue(_MOST_BLOCKS_QUEUED)
        self._answered, self._abandoned = Event(), Event()
        self._socket: socket.socket | None = None
        Thread(target=self._run, args=(client, request), daemon=True).start()

    def has_answer(self, seconds: float) -> bool:
        """Wait for the reply's headers, and return whether they have come. A failure raises its Fault."""
        for moment in _moments(seconds):
            if self._answered.wait(moment):
                if not hasattr(self, "response"):
                    self._take(seconds)
                return True
        return False

    def blocks(self) -> Iterator[bytes]:
        """Yield the reply's body as it comes."""
        seconds = hubs.seconds_to_begin()
        while (block := self._take(seconds)) is not None:
            yield block
            seconds = min(seconds, SECONDS_STALLED)

    def close(self) -> None:
        """Hang up, and let the thread end."""
        self._abandoned.set()
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _take(self, seconds: float) -> bytes | None:
        for moment in _moments(seconds):
            with suppress(Empty):
                item = self._queue.get(timeout=moment)
                if isinstance(item, Exception):
                    raise faults.fault_of_error(item, self.url, self._proxy) from item
                return item
        raise Fault(Cause.STALLED, f"{self.place} stalled, and timed out after {seconds:g} s")

    def _run(self, client: httpx2.Client, request: httpx2.Request) -> None:
        try:
            with client, closing(client.send(request, stream=True)) as self.response:
                self._socket = self.response.extensions["network_stream"].get_extra_info("socket")
                self._answered.set()
                for block in self.response.iter_bytes():
                    if not self._put(block):
                        return
            self._put(None)
        # The client lets some errors of its SOCKS and IDNA libraries through as they are.
        except Exception as error:
            self._put(error)
            self._answered.set()

    def _put(self, item: bytes | Exception | None) -> bool:
        while not self._abandoned.is_set():
            with suppress(Full):
                self._queue.put(item, timeout=_SECONDS_BETWEEN_CHECKS)
                return True
        return False


class Connection:
    """The requests to one hub, and to the hosts to which it redirects."""

    def __init__(self, hub: hubs.Hub, *, is_patient: bool = True) -> None:
        self.hub, self._is_patient = hub, is_patient
        self._hosts_heard: set[bytes] = set()

    @property
    def has_answered(self) -> bool:
        """Whether the hub has sent any reply."""
        return bool(self._hosts_heard)

    @contextmanager
    def get(self, address: str, start: int = 0) -> Iterator[Exchange]:
        """Ask for an address from byte `start` on, and give the reply if it is a success or a 416."""
        first = url = httpx2.URL(address)
        # A compressed reply would have ranges and a length that are not the file's.
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        token = {"Authorization": f"Bearer {self.hub.token}"} if self.hub.token else {}
        for _ in range(_MOST_REDIRECTS):
            is_same_server = (url.scheme, url.netloc) == (first.scheme, first.netloc)
            with closing(self._send("GET", url, headers | token if is_same_server else headers)) as exchange:
                self._await(exchange)
                response = exchange.response
                if response.next_request:
                    url = response.next_request.url
                    continue
                if not response.is_success and not (start and response.status_code == 416):
                    # A mirror may pass a request on whole to the hub itself.
                    is_hub = is_same_server or url.path == first.path
                    raise faults.fault_of_status(
                        response.status_code, response.headers, exchange.place, is_hub=is_hub
                    )
                yield exchange
                return
        raise Fault(Cause.INTERCEPTED, f"{faults.place_of(first)} redirects without end")

    def _await(self, exchange: Exchange) -> None:
        """Wait for a reply's headers: briefly if the host may be blocked, and long if it is there."""
        host, brief = exchange.url.netloc, hubs.seconds_to_answer()
        long = hubs.seconds_to_begin() if self._is_patient else brief
        try:
            if host not in self._hosts_heard and not self._is_there(exchange, brief):
                raise faults.no_answer(exchange.place, brief)
            if not exchange.has_answer(long):
                raise Fault(Cause.STALLED, f"{exchange.place} timed out, with no reply in {long:g} s")
        except Fault as fault:
            if fault.cause in (Cause.UNREACHABLE, Cause.PROXY) and host in self._hosts_heard:
                # It could be reached a moment ago, so it is worth waiting for.
                fault.text = Cause.BROKEN
            raise
        self._hosts_heard.add(host)

    def _is_there(self, exchange: Exchange, seconds: float) -> bool:
        """Return whether a host answers in time: this request, or else one for its front page.

        A mirror that must first fetch a file is as silent as a blocked hub, but only about that file.
        """
        if exchange.has_answer(seconds / 3):
            return True
        with closing(self._send("HEAD", exchange.url.join("/"), {})) as probe:
            for moment in _moments(seconds * 2 / 3):
                if exchange.has_answer(moment):
                    return True
                if hasattr(probe, "response"):
                    self._hosts_heard.add(exchange.url.netloc)
                    return True
        return False

    def _send(self, method: str, url: httpx2.URL, headers: Mapping[str, str]) -> Exchange:
        proxy = hubs.proxy_for(url)
        # The deadlines are kept by the caller. This one only ends a thread that was abandoned.
        timeout = hubs.seconds_to_answer() + hubs.seconds_to_begin() + 1
        client = httpx2.Client(
            proxy=proxy,
            verify=self._tls if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            timeout=httpx2.Timeout(timeout, connect=hubs.seconds_to_answer() + 1),
            headers={"User-Agent": f"xindaya/{VERSION}"},
            trust_env=False,
        )
        return Exchange(client, client.build_request(method, url, headers=headers), proxy)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return httpx2.create_ssl_context()
        except OSError as error:
            raise UsageError("SSL_CERT_FILE does not name a file of PEM certificates. Correct it.") from error


def pause(seconds: float) -> None:
    """Sleep, unless the work is stopped."""
    for moment in _moments(seconds):
        time.sleep(moment)


def _moments(seconds: float) -> Iterator[float]:
    """Divide a wait into short ones, and raise Stopped between them if the caller has stopped waiting."""
    stop, deadline = STOP.get(), time.monotonic() + seconds
    while not (stop and stop.is_set()):
        left = max(0.0, deadline - time.monotonic())
        yield min(left, _SECONDS_BETWEEN_CHECKS)
        if left <= _SECONDS_BETWEEN_CHECKS:
            return
    raise Stopped
