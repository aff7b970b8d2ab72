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
        self.is_connected = self.has_response = False
        request.extensions["trace"] = self._trace
        Thread(target=self._run, args=(client, request), daemon=True).start()

    def has_answer(self, seconds: float) -> bool:
        """Wait for the reply's headers, and return whether they have come. A failure raises its Fault."""
        for moment in _moments(seconds):
            if self._answered.wait(moment):
                if not self.has_response:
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

    def _trace(self, event: str, details: object) -> None:
        self.is_connected |= event.endswith("connect_tcp.complete")

    def _run(self, client: httpx2.Client, request: httpx2.Request) -> None:
        try:
            with client, closing(client.send(request, stream=True)) as self.response:
                self._socket = self.response.extensions["network_stream"].get_extra_info("socket")
                self.has_response = True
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
        self.hub = hub
        self._seconds_to_answer = hubs.seconds_to_answer()
        self._seconds_to_begin = hubs.seconds_to_begin() if is_patient else self._seconds_to_answer
        self._hosts_heard: set[bytes] = set()
        self._hosts_by_ipv4: set[bytes] = set()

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
            with self._answered(url, headers | token if is_same_server else headers) as exchange:
                response = exchange.response
                if response.next_request:
                    url = response.next_request.url
                    continue
                if not response.is_success and not (start and response.status_code == 416):
                    # A mirror may pass a request on whole to the hub itself.
                    is_hub = is_same_server or "X-Error-Code" in response.headers
                    raise faults.fault_of_status(
                        response.status_code, response.headers, exchange.place, is_hub=is_hub
                    )
                yield exchange
                return
        raise Fault(Cause.INTERCEPTED, f"{faults.place_of(first)} redirects without end")

    @contextmanager
    def _answered(self, url: httpx2.URL, headers: Mapping[str, str]) -> Iterator[Exchange]:
        """Make a request, and wait for its reply: briefly, or long if the host is known to be there."""
        host = url.netloc
        exchange = self._send("GET", url, headers, by_ipv4=host in self._hosts_by_ipv4)
        try:
            if host not in self._hosts_heard:
                self._await_sign_of_life(exchange)
                if not exchange.is_connected:
                    # The probe has overtaken it, so the network's IPv6 leads nowhere.
                    exchange.close()
                    self._hosts_by_ipv4.add(host)
                    exchange = self._send("GET", url, headers, by_ipv4=True)
                self._hosts_heard.add(host)
            if not exchange.has_answer(seconds := self._seconds_to_begin):
                raise Fault(Cause.STALLED, f"{exchange.place} timed out, with no reply in {seconds:g} s")
            yield exchange
        except Fault as fault:
            if fault.cause in (Cause.UNREACHABLE, Cause.PROXY) and host in self._hosts_heard:
                # It could be reached a moment ago, so it is worth trying again.
                fault.cause = Cause.BROKEN
            raise
        finally:
            exchange.close()

    def _await_sign_of_life(self, exchange: Exchange) -> None:
        """Raise a Fault unless a host soon answers this request, or else a probe of its front page.

        A mirror that must first fetch a file is as silent as a blocked hub, but only about that file.
        """
        if exchange.has_answer(self._seconds_to_answer / 3):
            return
        with closing(self._send("HEAD", exchange.url.join("/"), {}, by_ipv4=True)) as probe:
            for moment in _moments(self._seconds_to_answer * 2 / 3):
                if exchange.has_answer(moment) or probe.has_response:
                    return
        raise faults.no_answer(exchange.place, self._seconds_to_answer)

    def _send(self, method: str, url: httpx2.URL, headers: Mapping[str, str], *, by_ipv4: bool) -> Exchange:
        proxy = hubs.proxy_for(url)
        transport = httpx2.HTTPTransport(
            # Loading the trusted certificates takes a while, and plain HTTP needs none.
            verify=self._tls if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            proxy=proxy,
            local_address="0.0.0.0" if by_ipv4 else None,
        )
        # The deadlines are kept by the caller. These only end a thread that was abandoned.
        timeout = self._seconds_to_answer + self._seconds_to_begin + 1
        client = httpx2.Client(
            transport=transport,
            timeout=httpx2.Timeout(timeout, connect=self._seconds_to_answer + 1),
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
