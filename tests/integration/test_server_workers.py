"""The server's worker processes: the same answers as without them, whatever happens to one."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest
import requests

import xindaya
from tests.support.paths import FIXTURES
from tests.support.serving import serving
from xindaya.compute.processes import Worker
from xindaya.engines.neural.settings import Hardware
from xindaya.server.offers import open_registry
from xindaya.server.scheduling import RequestContext
from xindaya.server.workers import WarmWorkers

pytestmark = pytest.mark.slow
MODEL = FIXTURES / "rules-v1"
TEXTS = [f"The cat sees {number} dogs." for number in range(64)]


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def other_process(workers):
    """Wait until a worker answers, and return its id. This process answers until then."""
    return until(lambda: {workers.run(os.getpid)} - {os.getpid()}).pop()


def test_a_worker_that_dies_costs_no_answer_and_is_replaced():
    with closing(WarmWorkers(1, lambda: True)) as workers:
        first = other_process(workers)
        with pytest.raises(ValueError, match="tea"):
            workers.run(partial(int, "tea"))
        assert workers.run(os.getpid) == first
        psutil.Process(first).kill()
        assert workers.run(os.getpid) == os.getpid()
        second = psutil.Process(other_process(workers))
        assert second.pid != first
    assert has_ended(second)


def test_a_worker_that_may_have_read_edited_rules_is_never_used():
    others = psutil.Process().children()
    with closing(WarmWorkers(1, lambda: False)) as workers:
        until(lambda: workers.run(os.getpid) != os.getpid() or psutil.Process().children() == others)
        assert workers.run(os.getpid) == os.getpid()


@pytest.mark.parametrize("glossary", [None, xindaya.Glossary({"cat": "felino"})], ids=["whole", "engine"])
def test_workers_give_the_translations_of_one_thread(monkeypatch, glossary):
    translator = xindaya.load(MODEL, source="en", target="es", threads=1)
    expected = [translator.translate(text, glossary=glossary) for text in TEXTS]
    answers, call = [], Worker.call
    monkeypatch.setattr(Worker, "call", lambda *given: answers.append(result := call(*given)) or result)
    with closing(open_registry([MODEL], Hardware(threads=2))) as (model,), ThreadPoolExecutor(16) as callers:

        def translate(text):
            context = RequestContext(is_long=False)
            return model.translate([xindaya.Segment(text)], ("en", "es"), {"glossary": glossary}, context)[0]

        def have_workers_answered():
            assert list(callers.map(translate, TEXTS)) == expected
            return len(answers) > 10

        until(have_workers_answered)


def workers_after_a_crowd(server):
    forms = [{"q": text, "source": "en", "target": "es"} for text in TEXTS]
    with ThreadPoolExecutor(16) as callers:
        replies = callers.map(partial(requests.post, f"{server.url}/translate"), forms)
        assert all(reply.ok for reply in replies)
    return psutil.Process(server.process.pid).children()


def test_workers_end_with_a_server_that_is_killed():
    with serving("--model", MODEL, "--threads", 2) as server:
        until(lambda: len(workers_after_a_crowd(server)) >= 2)
        workers = workers_after_a_crowd(server)
        assert len(workers) == 2
        server.process.kill()
        until(lambda: all(map(has_ended, workers)))


def test_one_thread_starts_no_worker():
    with serving("--model", MODEL, "--threads", 1) as server:
        assert not workers_after_a_crowd(server)
