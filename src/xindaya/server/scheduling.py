"""Run requests' work on threads, in a bounded queue. Work can be cancelled, and stays out of the log."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from starlette.requests import Request

from xindaya.core.progress import log
from xindaya.core.threads import STOP, Stopped
from xindaya.server.limits import LIMITS
from xindaya.server.replies import HTTPError

Result = TypeVar("Result")

_SHORT_CHARACTERS = 2_000
# Enough to fill the batches. More would only keep the event loop from the interpreter.
_SHORT_THREADS, _LONG_THREADS = 32, 4
_MOST_NOTICES = 100
_current: ContextVar["RequestContext | None"] = ContextVar("request_context", default=None)


@dataclass(eq=False, kw_only=True)
class RequestContext:
    """The state of one request's or one document's work: its priority, its cancellation and its progress."""

    is_long: bool
    """Long work gives way to short requests."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    sentences: int = 0
    """How many sentences the engine has translated so far."""
    notices: list[str] = field(default_factory=list)
    """The warnings that the library logged during the work. They may quote the user's text."""

    def check(self) -> None:
        """Raise an HTTP error if the work has been cancelled."""
        if self.cancelled.is_set():
            raise HTTPError(503, "The work was cancelled, or the server is stopping. Try again.")

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """End the library's long waits in this thread, as `check` does, if the work is cancelled."""
        outer = STOP.set(self.cancelled)
        try:
            yield
        except Stopped:
            self.check()
            raise
        finally:
            STOP.reset(outer)

    def run(self, work: Callable[["RequestContext"], Result]) -> Result:
        """Call `work`, and divert what the library logs in this thread to `notices`."""
        self.check()
        token = _current.set(self)
        try:
            return work(self)
        finally:
            _current.reset(token)


def _is_for_the_log(record: logging.LogRecord) -> bool:
    context = _current.get()
    if context is None:
        return True
    # A document's summary has its findings as values. Only what the readers of files say is kept from here.
    is_notice = record.levelno >= logging.WARNING and not hasattr(record, "finding")
    if is_notice and len(context.notices) < _MOST_NOTICES:
        context.notices.append(record.getMessage())
    return False


class RequestQueue:
    """The requests in progress, with a pool of threads for the short ones and another for the long.

    Only the event loop's thread calls it, so it needs no lock.
    """

    def __init__(self) -> None:
        log.addFilter(_is_for_the_log)
        self._short, self._long = ThreadPoolExecutor(_SHORT_THREADS), ThreadPoolExecutor(_LONG_THREADS)
        self._sizes: dict[RequestContext, int] = {}

    async def run(
        self, request: Request, characters: int, work: Callable[[RequestContext], Result]
    ) -> Result:
        """Run `work` on a thread, or refuse it if the queue is full. It is cancelled if the caller leaves."""
        context = RequestContext(is_long=characters > _SHORT_CHARACTERS)
        if not self._has_room(characters, context.is_long):
            raise HTTPError(
                429, "Slowdown: the queue is full. Try again in a moment, with fewer requests at once."
            )
        self._sizes[context] = characters
        # The body has been read, so the only message left to receive is that the caller has disconnected.
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: context.cancelled.set())
        threads = self._long if context.is_long else self._short
        try:
            return await asyncio.wrap_future(threads.submit(context.run, work))
        finally:
            leaving.cancel()
            del self._sizes[context]

    def _has_room(self, characters: int, is_long: bool) -> bool:
        """Long work may take half of the places. The first long request is let in whatever its size."""
        if len(self._sizes) >= LIMITS.queued_requests // (2 if is_long else 1):
            return False
        long = [size for context, size in self._sizes.items() if context.is_long]
        return not (is_long and long) or sum(long) + characters <= LIMITS.queued_characters

    def stop(self) -> None:
        """Cancel every request in progress."""
        for context in self._sizes:
            context.cancelled.set()
