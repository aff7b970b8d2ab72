"""Run the work of requests on threads: a bounded amount, which can be cancelled, and stays out of the log."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

from starlette.requests import Request

from xindaya.core.progress import log
from xindaya.server.limits import LIMITS
from xindaya.server.replies import Refusal

Result = TypeVar("Result")

_SHORT_CHARACTERS = 2_000
# Enough to fill the batches. More would only keep the event loop from the interpreter.
_SHORT_THREADS, _LONG_THREADS = 32, 4
_MOST_NOTICES = 100
MOST_FINDINGS = 1000
_LONGEST_SENTENCE = 300
_current: ContextVar["Ticket | None"] = ContextVar("ticket", default=None)


class Ticket:
    """The work of one request, or of one document."""

    def __init__(self, *, is_long: bool) -> None:
        self.is_long, self.cancelled = is_long, threading.Event()
        self.sentences = 0
        """How many the engine has translated so far."""
        self.notices: list[str] = []
        """The warnings that the library logged meanwhile. They quote the user's text."""
        self.finding_sentences: list[str] = []
        """The source sentence of each of a document's first findings, in their order."""
        self._lock = threading.Lock()

    @property
    def is_cancelled(self) -> bool:
        return self.cancelled.is_set()

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        if self.is_cancelled:
            raise Refusal(503, "The work was cancelled, or the server is stopping. Try again.")

    def count(self, sentences: int) -> None:
        with self._lock:
            self.sentences += sentences

    def run(self, work: Callable[["Ticket"], Result]) -> Result:
        self.check()
        token = _current.set(self)
        try:
            return work(self)
        finally:
            _current.reset(token)


def _is_for_the_log(record: logging.LogRecord) -> bool:
    ticket = _current.get()
    if ticket is None:
        return True
    if hasattr(record, "finding"):
        # A summary has the finding itself, but not its sentence.
        if len(ticket.finding_sentences) < MOST_FINDINGS:
            sentence = getattr(record, "sentence", "")
            is_long = len(sentence) > _LONGEST_SENTENCE
            ticket.finding_sentences.append(f"{sentence[:_LONGEST_SENTENCE]}…" if is_long else sentence)
    elif record.levelno >= logging.WARNING and len(ticket.notices) < _MOST_NOTICES:
        ticket.notices.append(record.getMessage())
    return False


class Workers:
    """Its methods are for the event loop's thread alone, so its counts need no lock."""

    def __init__(self) -> None:
        log.addFilter(_is_for_the_log)
        self._short, self._long = ThreadPoolExecutor(_SHORT_THREADS), ThreadPoolExecutor(_LONG_THREADS)
        self._sizes: dict[Ticket, int] = {}

    async def run(self, request: Request, characters: int, work: Callable[[Ticket], Result]) -> Result:
        """The request's body has been read, so the next that it receives is that its caller has left."""
        is_long = characters > _SHORT_CHARACTERS
        if not self._has_room(characters, is_long):
            raise Refusal(
                429, "Slowdown: the queue is full. Try again in a moment, with fewer requests at once."
            )
        ticket = Ticket(is_long=is_long)
        self._sizes[ticket] = characters
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: ticket.cancel())
        try:
            return await asyncio.wrap_future(
                (self._long if is_long else self._short).submit(ticket.run, work)
            )
        finally:
            leaving.cancel()
            del self._sizes[ticket]

    def _has_room(self, characters: int, is_long: bool) -> bool:
        """Long work never takes all the places, and the first is let in whatever its size."""
        long = [size for ticket, size in self._sizes.items() if ticket.is_long]
        if len(self._sizes) >= LIMITS.queued_requests // (2 if is_long else 1):
            return False
        return not (is_long and long) or sum(long) + characters <= LIMITS.queued_characters

    def stop(self) -> None:
        for ticket in self._sizes:
            ticket.cancel()
