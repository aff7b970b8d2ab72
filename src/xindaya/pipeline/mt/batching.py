"""Send sentences to an engine in batches of like length, several batches at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import NamedTuple

from xindaya.core.engine import Engine, Options
from xindaya.core.errors import ModelError
from xindaya.core.threads import STOP
from xindaya.core.types import Segment, Translation
from xindaya.text.words import width

Progress = Callable[[float], object] | None
"""A function that is told each share of some work as it ends."""


class EngineRequest(NamedTuple):
    """A sentence for the engine, with its options. Only sentences with the same options share a batch."""

    segment: Segment
    options: Options


def run_batches(engine: Engine, requests: Sequence[EngineRequest], report: Progress) -> list[Translation]:
    """Return one translation for each request, in order. Requests that are equal are translated once."""

    def translate(batch: list[EngineRequest]) -> Sequence[Translation]:
        translations = engine.translate([request.segment for request in batch], batch[0].options)
        if len(translations) != len(batch):
            name = engine.info.name
            raise ModelError(f"{name} gave {len(translations)} translations for {len(batch)} sentences.")
        return translations

    if not requests:
        return []
    distinct = list(dict.fromkeys(requests))
    batches = list(_batches(distinct, engine.info.batch_length))
    total = sum(len(request.segment.text) for request in distinct)
    results: dict[EngineRequest, Translation] = {}
    stop = Event()
    pool = ThreadPoolExecutor(engine.info.concurrency, initializer=STOP.set, initargs=(stop,))
    # Starting a thread costs as much as translating a short sentence, so a lone batch runs in this one.
    outputs = pool.map(translate, batches) if len(batches) > 1 else map(translate, batches)
    try:
        for batch, translations in zip(batches, outputs, strict=True):
            results.update(zip(batch, translations, strict=True))
            if report:
                report(sum(len(request.segment.text) for request in batch) / total)
    finally:
        # On Ctrl-C, only the batches that have begun are waited for.
        stop.set()
        pool.shutdown(cancel_futures=True)
    return [results[request] for request in requests]


def _batches(requests: Sequence[EngineRequest], batch_length: int) -> Iterator[list[EngineRequest]]:
    """Yield batches, longest sentences first, so that no thread is left alone with a long one at the end.

    The number of threads plays no part, so it cannot change a translation.
    """
    by_options: dict[Options, list[EngineRequest]] = {}
    for request in requests:
        by_options.setdefault(request.options, []).append(request)
    for alike in by_options.values():
        batch: list[EngineRequest] = []
        for request in sorted(alike, key=lambda request: -width(request.segment.text)):
            if batch and (len(batch) + 1) * width(batch[0].segment.text) > batch_length:
                yield batch
                batch = []
            batch.append(request)
        yield batch
