"""Dynamic batching: merge what concurrent requests ask of one engine into shared batches.

The batcher has no thread of its own. A call that finds the engine free runs at once, in its caller's thread.
Calls that arrive while it is busy wait, and the first of them, the leader, then runs them as one batch.
A language model's calls take their turns in the same way, but are never merged.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from xindaya.core.engine import Engine, Options
from xindaya.core.types import Segment, Translation
from xindaya.server.scheduling import RequestContext
from xindaya.server.workers import WarmWorkers
from xindaya.text.words import width

PATIENCE_SECONDS = 0.5
"""Short requests that arrive this soon after a batch of long work still go before it."""
RESERVED_SECONDS = 10
"""For this long after a short request, long work leaves one of several slots free for the next."""
# The next batch waits for this share of the last one's time, so that its callers' next requests can join.
_PAUSE_SHARE, _LONGEST_PAUSE = 0.03, 0.1

Work = Callable[[Sequence[Segment]], Sequence[Translation]]


@dataclass(eq=False)
class _Call:
    segments: Sequence[Segment]
    work: Work
    kind: object
    context: RequestContext
    due: float
    longest: int
    woken: threading.Event = field(default_factory=threading.Event)
    pause: float | None = None
    """Set if the call's thread is to lead a batch, after this many seconds."""
    translations: Sequence[Translation] | None = None


class DynamicBatcher:
    """The queue of calls for one engine. As many batches run at once as the engine has threads or workers."""

    def __init__(self, engine: Engine, workers: WarmWorkers | None = None) -> None:
        self.engine, self.workers = engine, workers
        self.info = replace(engine.info, concurrency=workers.count) if workers else engine.info
        self._lock = threading.Lock()
        self._waiting: list[_Call] = []
        self._running: dict[_Call, int] = {}
        """The leader of each running batch, with the number of calls in its batch."""
        self._last_short = -math.inf

    def run(
        self, work: Work, segments: Sequence[Segment], kind: object, context: RequestContext
    ) -> Sequence[Translation]:
        """Return `work(segments)`, perhaps as part of a larger batch.

        Calls of equal `kind` may be given to the `work` of any one of them.
        """
        context.check()
        due = time.monotonic() + PATIENCE_SECONDS * context.is_long
        longest = max((width(one.text) for one in segments), default=0)
        call = _Call(segments, work, kind, context, due, longest)
        with self._lock:
            if not context.is_long:
                self._last_short = due
            self._waiting.append(call)
            self._choose_leaders()
        call.woken.wait()
        if call.pause is not None:
            self._lead(call)
        context.check()
        # If the batch failed, each of its calls goes alone, so that only the one at fault gets the error.
        return work(segments) if call.translations is None else call.translations

    def _choose_leaders(self, pause: float = 0) -> None:
        """Wake a leader for each free slot, earliest deadline first."""
        slots = self.info.concurrency
        while len(self._running) < slots:
            admits_long = sum(call.context.is_long for call in self._running) < slots - self._is_reserved()
            ready = [call for call in self._waiting if admits_long or not call.context.is_long]
            if not ready:
                return
            leader = min(ready, key=lambda call: call.due)
            self._waiting.remove(leader)
            self._running[leader] = 1
            leader.pause = 0 if leader.context.is_long else pause
            leader.woken.set()

    def _is_reserved(self) -> bool:
        return self.info.concurrency > 1 and time.monotonic() - self._last_short < RESERVED_SECONDS

    def _take_batch(self, leader: _Call) -> list[_Call]:
        """Fill a leader's batch, nearest in length first, since a batch is padded to its longest sentence."""
        # A batch that took every waiting call would leave the other slots idle.
        share = (len(self._waiting) + sum(self._running.values())) / self.info.concurrency
        batch, count, longest = [leader], len(leader.segments), leader.longest
        # A language model's words depend on its batch, and a call is long enough to want stopping alone.
        others = [] if self.info.reads_context else self._waiting
        for call in sorted(others, key=lambda call: abs(call.longest - leader.longest)):
            is_alike = call.kind == leader.kind and call.context.is_long == leader.context.is_long
            size = (count + len(call.segments)) * max(longest, call.longest)
            if is_alike and len(batch) < share and size <= self.info.batch_length:
                batch.append(call)
                self._waiting.remove(call)
                count, longest = count + len(call.segments), max(longest, call.longest)
        self._running[leader] = len(batch)
        return batch

    def _lead(self, leader: _Call) -> None:
        if leader.pause:
            time.sleep(leader.pause)
        with self._lock:
            batch, began = self._take_batch(leader), time.monotonic()
            is_alone = len(batch) == len(self._running) == 1 and not self._waiting
            # Long work in this process would keep the GIL from the short requests that are expected.
            is_alone &= not (leader.context.is_long and self._is_reserved())
        wanted = [call for call in batch if not call.context.cancelled.is_set()]
        try:
            segments = [segment for call in wanted for segment in call.segments]
            work = partial(leader.work, segments)
            if self.workers:
                work = partial(self.workers.run, work, is_alone)
            translations, start = work() if segments else [], 0
            for call in wanted:
                call.translations = translations[start : start + len(call.segments)]
                start += len(call.segments)
        except Exception:
            if len(batch) == 1:
                raise
        finally:
            with self._lock:
                for call in wanted:
                    call.context.sentences += len(call.segments)
                del self._running[leader]
                self._choose_leaders(min(_PAUSE_SHARE * (time.monotonic() - began), _LONGEST_PAUSE))
            for call in batch:
                call.woken.set()


class BatchedEngine:
    """The engine as one request sees it: its calls go through the batcher, and end if it is cancelled."""

    def __init__(self, batcher: DynamicBatcher, context: RequestContext) -> None:
        self._batcher, self._context, self.info = batcher, context, batcher.info

    def translate(self, segments: Sequence[Segment], options: Options) -> Sequence[Translation]:
        work = partial(_translate, self._batcher.engine, options)
        # A language model must not outlast its caller, or hold up Ctrl-C.
        with self._context.stoppable():
            return self._batcher.run(work, segments, options, self._context)

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> Sequence[Translation]:
        self._context.check()
        return self._batcher.engine.score(segments, targets, options)


def _translate(engine: Engine, options: Options, segments: Sequence[Segment]) -> Sequence[Translation]:
    # A bound method would take the whole model to a worker. The engine itself is pickled as its spec.
    return engine.translate(segments, options)
