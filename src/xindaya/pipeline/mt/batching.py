"""Send sentences to an engine in batches of like length, several batches at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from threading import Event
from typing import NamedTuple

from xindaya.core.engine import Engine, Options
from xindaya.core.errors import ModelError
from xindaya.core.stopping import STOP
from xindaya.core.types import Segment, Translation
from xindaya.text.words import width


class Request(NamedTuple):
    segment: Segment
    options: Options


def run_batches(
    engine: Engine, requests: Sequence[Request], report: Callable[[float], object] = lambda share: None
) -> list[Translation]:
    """One Translation for each request, in order. `report` is told each share of the work as it ends."""

    def translate(batch: list[Request]) -> Sequence[Translation]:
        translations = engine.translate([request.segment for request in batch], batch[0].options)
        if len(translations) != len(batch):
            raise ModelError(
                f"{engine.info.name} gave {len(translations)} translations for {len(batch)} sentences."
            )
        return translations

    if not requests:
        return []
    distinct = list(dict.fromkeys(requests))
    batches = list(_batches(distinct, engine.info.batch_length))
    total = sum(len(request.segment.text) for request in distinct)
    results: dict[Request, Translation] = {}
    stop = Event()
    pool = ThreadPoolExecutor(engine.info.concurrency, initializer=STOP.set, initargs=(stop,))
    # A thread costs as much as a short sentence does.
    outputs = pool.map(translate, batches) if len(batches) > 1 else map(translate, batches)
    try:
        for batch, translations in zip(batches, outputs, strict=True):
            results.update(zip(batch, translations, strict=True))
            report(sum(len(request.segment.text) for request in batch) / total)
    finally:
        # On Ctrl-C, only the batches that have begun are waited for.
        stop.set()
        pool.shutdown(cancel_futures=True)
    return [results[request] for request in requests]


def _batches(requests: Sequence[Request], batch_length: int) -> Iterator[list[Request]]:
    """Longest first, so that no worker is left alone with a long batch at the end.

    The number of workers plays no part, so it cannot change a translation.
    """
    kinds = {
        options: kind for kind, options in enumerate(dict.fromkeys(request.options for request in requests))
    }
    ordered = sorted(requests, key=lambda request: (kinds[request.options], -width(request.segment.text)))
    for _, alike in groupby(ordered, key=lambda request: request.options):
        batch: list[Request] = []
        for request in alike:
            if batch and (len(batch) + 1) * width(batch[0].segment.text) > batch_length:
                yield batch
                batch = []
            batch.append(request)
        yield batch
