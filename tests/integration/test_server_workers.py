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


def test_many_callers_get_the_bytes_of_one_thread_and_workers_end_with_a_killed_server():

    translator = xindaya.load(MODEL, source="en", target="es", threads=1)
    asked = [(text, {"cat": "felino"} if number % 4 else None) for number, text in enumerate(TEXTS)]
    expected = [translator.translate(text, glossary=terms).to_dict() for text, terms in asked]
    with serving("--model", MODEL, "--threads", 2) as server, ThreadPoolExecutor(16) as callers:
        process = psutil.Process(server.process.pid)

        def translate(text, terms):
            fields = {"text": text, "from": "en", "to": "es", "glossary": terms}
            reply = requests.post(f"{server.url}/api/translate", json=fields).json()
            return {name: value for name, value in reply.items() if name not in ("from", "to", "model")}

        def workers_after_a_crowd():
            assert list(callers.map(translate, *zip(*asked, strict=True))) == expected
            return process.children()

        first, *_ = until(workers_after_a_crowd)
        until(lambda: workers_after_a_crowd() and first.status() == psutil.STATUS_SLEEPING)
        first.kill()
        workers = workers_after_a_crowd()
        assert len(workers) <= 2
        process.kill()
        until(lambda: all(map(has_ended, workers)))


def test_one_thread_starts_no_worker():
    with serving("--model", MODEL, "--threads", 1) as server, ThreadPoolExecutor(16) as callers:
        forms = [{"q": text, "source": "en", "target": "es"} for text in TEXTS]
        assert all(
            reply.ok for reply in callers.map(partial(requests.post, f"{server.url}/translate"), forms)
        )
        assert not psutil.Process(server.process.pid).children()
