"""Batches shared among requests. Each test holds the engine until the calls that it needs are waiting."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted import ScriptedEngine
from xindaya import Glossary, ModelError, Options, Segment
from xindaya.server import batching
from xindaya.server.batching import BatchedEngine, DynamicBatcher
from xindaya.server.registry import ServedModel
from xindaya.server.replies import HTTPError
from xindaya.server.scheduling import RequestContext


class Scene:
    def __init__(self, **info):
        self.gate, self.pool = threading.Event(), ThreadPoolExecutor(32)
        self.engine = ScriptedEngine(self._script, **info)
        self.batcher = DynamicBatcher(self.engine)

    def _script(self, text, options):
        if text.startswith("held"):
            assert self.gate.wait(30)
        if text == "bad":
            raise ModelError("bad")
        return text.upper()

    def call(self, *texts, context=None, is_long=False, beam=None):
        options, context = (
            Options(source="en", target="de", beam=beam),
            context or RequestContext(is_long=is_long),
        )
        segments = list(map(Segment, texts))
        return [one.text for one in BatchedEngine(self.batcher, context).translate(segments, options)]

    def send(self, *texts, **how):
        """Returns once it is in the engine, or waits for it."""
        before = self._calls()
        future = self.pool.submit(self.call, *texts, **how)
        while self._calls() == before:
            time.sleep(0.001)
        return future

    def _calls(self):
        with self.batcher._lock:
            return len(self.batcher._waiting) + len(self.engine.batches)

    def batches(self):
        self.gate.set()
        self.pool.shutdown()
        return [" ".join(segment.text for segment in batch) for batch in self.engine.batches]


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(batching, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr(batching, "RESERVED_SECONDS", 600)


def test_waiting_calls_with_equal_options_share_a_batch_that_fits():
    scene = Scene(batch_length=4)
    calls = [
        scene.send("held"),
        scene.send("a", "b"),
        scene.send("c", beam=2),
        scene.send("long"),
        scene.send("d"),
    ]
    assert scene.batches() == ["held", "a b d", "c", "long"]
    assert [call.result() for call in calls] == [["HELD"], ["A", "B"], ["C"], ["LONG"], ["D"]]


def test_a_worker_leaves_the_other_its_share():
    scene = Scene(concurrency=2)
    for text in ("held", "held.", *"abcdefgh"):
        scene.send(text)
    assert max(len(batch.split()) for batch in scene.batches()) in (4, 5)


@pytest.mark.parametrize(("patience", "order"), [(600, ["short", "document"]), (0, ["document", "short"])])
def test_short_requests_pass_a_document_until_it_has_waited_enough(monkeypatch, patience, order):
    monkeypatch.setattr(batching, "PATIENCE_SECONDS", patience)
    scene = Scene()
    scene.send("held")
    scene.send("document", is_long=True)
    time.sleep(0.02)
    scene.send("short")
    assert scene.batches()[1:] == order


def test_documents_take_every_worker_only_while_nobody_else_calls():
    idle, used = Scene(concurrency=2), Scene(concurrency=2)
    used.call("short")
    for scene in (idle, used):
        scene.send("held", is_long=True)
        scene.send("held too", is_long=True)
    assert len(idle.engine.batches) == 2
    assert used.call("next") == ["NEXT"]
    assert (idle.batches(), used.batches()) == (["held", "held too"], ["short", "held", "next", "held too"])


def test_a_failure_or_a_cancellation_harms_no_other_call():
    scene, context = Scene(), RequestContext(is_long=False)
    _, left, bad, good = (
        scene.send("held"),
        scene.send("left", context=context),
        scene.send("bad"),
        scene.send("good"),
    )
    context.cancelled.set()
    assert "left" not in " ".join(scene.batches())
    assert (type(left.exception()), type(bad.exception()), good.result()) == (HTTPError, ModelError, ["GOOD"])


def test_whole_requests_are_merged_unless_they_have_a_glossary():
    scene = Scene(obeys_constraints=True, holds_gil=True)
    model, terms = ServedModel(scene.engine.info, "rules", lambda: scene.engine), Glossary({"tea": "chai"})
    scene.batcher = model._open()

    def call(text, glossary=None):
        context = RequestContext(is_long=False)
        return model.translate([Segment(text)], ("en", "de"), {"glossary": glossary}, context)[0].text

    scene.call = call
    asked = [("held", None), ("aa", terms), ("bb", None), ("tea", terms), ("tea", None)]
    calls = [scene.send(text, glossary=glossary) for text, glossary in asked]
    assert scene.batches()[1:] == ["aa tea", "tea bb"]
    assert [call.result() for call in calls] == ["HELD", "AA", "BB", "chai", "TEA"]


def test_every_caller_gets_its_own_translations(monkeypatch):
    monkeypatch.setattr(batching, "PATIENCE_SECONDS", 0.002)
    rng, scene = random.Random(1), Scene(concurrency=3, batch_length=60)
    scene.engine.script = lambda text, options: time.sleep(0.0001) or text.upper()
    asked = [[f"t{call}x{one}" for one in range(rng.randint(1, 4))] for call in range(500)]
    calls = [
        scene.pool.submit(scene.call, *texts, is_long=rng.random() < 0.3, beam=rng.choice([1, 2]))
        for texts in asked
    ]
    assert [call.result(30) for call in calls] == [list(map(str.upper, texts)) for texts in asked]
    assert sorted(scene.engine.seen) == sorted(text for texts in asked for text in texts)
    assert all(len(batch) * max(len(one.text) for one in batch) <= 60 for batch in scene.engine.batches)
    assert not scene.batcher._waiting and not scene.batcher._running
