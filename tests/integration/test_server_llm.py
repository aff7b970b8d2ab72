"""The server in front of a language model's own."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from starlette.testclient import TestClient

import xindaya
from tests.support.chat_server import HANG, Answer, in_turn
from tests.support.chat_server import server as server
from tests.support.serving import serving
from xindaya.engines.neural.settings import Hardware
from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.offers import open_registry
from xindaya.server.service import Service

PAIR = {"from": "en", "to": "de"}


@pytest.fixture
def client(server, home):
    offers = open_registry(["rules", "llm:m"], Hardware(threads=2), server.url)
    with TestClient(create_app(Service(offers, GlossaryStore(home))), "http://127.0.0.1") as client:
        yield client


def translate(client, text, **fields):
    return client.post("/api/translate", json={"text": text, **PAIR, **fields})


def test_a_style_picks_the_model_that_takes_one(client, server):
    models = client.get("/api/models").json()["models"]
    assert [(one["name"], one["family"]) for one in models] == [("rules", "rules"), ("llm:m", "llm")]
    server.script = in_turn("你好。")
    reply = translate(client, "Hello.", to="zh", style="like a pirate").json()
    assert (reply["text"], reply["model"]) == ("你好。", "llm:m")
    assert "like a pirate" in json.dumps(server.asked[0])
    assert translate(client, "Hello.", to="zh", style="formal", model="rules").status_code == 400
    assert translate(client, "Hello.", style="x" * 2001).status_code == 400
    explained = client.post("/api/explain", json={"text": "Hello.", **PAIR, "to": "zh", "style": "in verse"})
    assert "in verse" in explained.text


def test_no_callers_text_reaches_anothers_prompt(client, server):
    both = threading.Barrier(2, timeout=30)

    def script(asked):
        if len(server.asked) <= 2:
            both.wait()
        return asked.source.upper()

    server.script, names = script, ["Ada", "Bea", "Cleo", "Dora", "Edith", "Flora"]
    texts = [f"{name} came. Good morning. Then {name} left." for name in names]
    with ThreadPoolExecutor(len(texts)) as pool:
        replies = list(pool.map(lambda text: translate(client, text).json()["text"], texts))
    assert replies == list(map(str.upper, texts))
    assert [sum(name in json.dumps(asked) for name in names) for asked in server.asked] == [1] * 18


@pytest.mark.parametrize("status", [400, 401, 500, None])
def test_a_failing_endpoint_is_a_bad_gateway_in_each_protocol(client, server, status, caplog):
    server.script = in_turn(Answer(status))
    if status is None:
        server.__exit__()
    replies = {
        "error": client.post("/translate", json={"q": "Hello.", "source": "en", "target": "de"}),
        "message": client.post("/v2/translate", json={"text": ["Hello there, you."], "target_lang": "DE"}),
    }
    for key, reply in replies.items():
        assert reply.status_code == 502 and server.url in reply.json()[key]
    assert "Failed with" not in caplog.text


def test_a_model_and_an_endpoint_need_each_other():
    with pytest.raises(xindaya.UsageError, match="needs `endpoint=`"):
        xindaya.serve("llm:m", port=0)
    with pytest.raises(xindaya.UsageError, match="`endpoint=` is for"):
        xindaya.serve("rules", port=0, endpoint="127.0.0.1:1")


def test_ctrl_c_ends_requests_that_the_endpoint_never_answers(server, home):
    server.script = in_turn(HANG)
    body = json.dumps({"text": "Hello. Good morning.", **PAIR}).encode()
    with ThreadPoolExecutor() as pool, serving("-m", "llm:m", "--endpoint", server.url, home=home) as ours:
        reply = pool.submit(urlopen, f"{ours.url}/api/translate", body)
        assert server.is_hanging.wait(30)
        ours.stop()
        assert reply.exception().code == 503 and server.was_left.wait(30)
