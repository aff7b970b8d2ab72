"""The server with a GGUF model in its process."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.engines.llm.gguf.llama_cpp import LlamaCpp
from xindaya.engines.neural.settings import Hardware
from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.offers import open_registry
from xindaya.server.service import Service

PAIR = {"from": "en", "to": "de"}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    file = write_tiny_gguf(tmp_path_factory.mktemp("served") / "tiny.gguf")
    with closing(open_registry([file, "rules"], Hardware(threads=1))) as models:
        yield models


@pytest.fixture
def client(models, home):
    with TestClient(create_app(Service(models, GlossaryStore(home))), "http://127.0.0.1") as client:
        yield client


@pytest.fixture
def llama(monkeypatch):
    """Keeps the prompts of each batch, which waits at the `gate`. Each reply is cut to a few tokens."""
    seen, generate = SimpleNamespace(batches=[], gate=threading.Event()), LlamaCpp.generate

    def watched(model, prefix, prompts, settings, receive):
        seen.batches.append(" ".join(prompts))
        assert seen.gate.wait(30)
        generate(model, prefix, prompts, settings | {"max_tokens": 4}, receive)

    monkeypatch.setattr(LlamaCpp, "generate", watched)
    return seen


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_callers_share_no_batch_and_get_what_they_would_alone(client, models, llama):
    names = ["Ada", "Bea", "Cleo"]

    def translate(name):
        return client.post("/api/translate", json={"text": f"{name} came. {name} left.", **PAIR}).json()

    with ThreadPoolExecutor(len(names)) as pool:
        replies = pool.map(translate, names)
        until(lambda: models[0]._batcher and len(models[0]._batcher._waiting) == len(names) - 1)
        llama.gate.set()
        together = list(replies)
    assert {sum(name in batch for name in names) for batch in llama.batches} == {1}
    assert together[-1] == translate(names[-1]) and together[-1]["model"] == "tiny"


def test_a_document_takes_a_style_and_counts_its_sentences(client, llama):
    offered = client.get("/api/models").json()["models"]
    assert [(one["family"], one["takes_style"]) for one in offered] == [("llm", True), ("rules", False)]
    llama.gate.set()
    fields, file = {"from": "en", "to": "zh", "style": "like a pirate"}, {"file": ("a.txt", "Good morning.")}
    assert client.post("/api/documents", data=fields | {"model": "rules"}, files=file).status_code == 400
    path = f"/api/documents/{client.post('/api/documents', data=fields, files=file).json()['id']}"
    until(lambda: client.get(path).json()["status"] in ("done", "error"))
    status = client.get(path).json()
    assert (status["status"], status["model"]) == ("done", "tiny") and status["sentences"] >= 1
    assert "like a pirate" in llama.batches[0]


def test_a_cancelled_document_asks_no_more_of_the_model(client, llama):
    file = {"file": ("a.txt", "\n".join(f"Ada has {number} cats." for number in range(2, 400)))}
    job = client.post("/api/documents", data=PAIR, files=file).json()
    until(lambda: llama.batches)
    client.delete(f"/api/documents/{job['id']}")
    llama.gate.set()
    assert client.post("/api/translate", json={"text": "Hello.", **PAIR}).status_code == 200
    assert sum("cats" in batch for batch in llama.batches) == 1
