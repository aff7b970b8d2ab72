"""The routes in this process, on an engine that shouts."""

import io
import json
import logging
import re
import shutil
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from tests.support.paths import FIXTURES
from tests.support.scripted import ScriptedEngine
from xindaya import Translator
from xindaya.server.app import create_app
from xindaya.server.filters import XmlFilter, XmlRules
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.limits import LIMITS
from xindaya.server.registry import ModelRegistry, ServedModel
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import Service
from xindaya.server.translating import TranslationRequest

PAIR = {"from": "en", "to": "de"}
STORED = "6f1c2d3e-4a5b-4c6d-8e7f-0a1b2c3d4e5f"


def offering(engine):
    return ModelRegistry([ServedModel(engine.info, "rules", lambda: engine)])


@pytest.fixture
def engine():
    """It holds a text with `hold` in it until its `gate` is set."""
    gate = threading.Event()
    engine = ScriptedEngine(lambda text, options: ("hold" not in text or gate.wait(30)) and text.upper())
    engine.gate = gate
    return engine


@pytest.fixture
def start(engine, home):
    with ExitStack() as stack:

        def start(**settings):
            app = create_app(Service(offering(engine), GlossaryStore(home / "glossaries")), **settings)
            return stack.enter_context(TestClient(app, "http://127.0.0.1:5000"))

        yield start
        engine.gate.set()


@pytest.fixture
def client(start):
    return start()


@pytest.fixture
def limit(monkeypatch):
    return lambda name, value: monkeypatch.setitem(vars(LIMITS), name, value)


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def upload(client, text="Green tea.", name="a.txt", **fields):
    return client.post("/api/documents", data=PAIR | fields, files={"file": (name, text)})


def ended(client, sent):
    path = f"/api/documents/{sent.json()['id']}"
    until(lambda: client.get(path).json()["status"] in ("done", "error"))
    return client.get(path).json(), client.get(f"{path}/result")


def test_the_native_route_gives_all_of_a_translation(client, engine):
    text, terms = "I drink green tea. It is hot.", {"green tea": "Grüntee", "hot": None}
    expected = Translator(engine).translate(text, glossary=terms).to_dict()
    reply = client.post("/api/translate", json={"text": text, "to": "German", "glossary": terms}).json()
    assert reply == {**expected, **PAIR, "model": "scripted"} and "Grüntee" in reply["text"]
    explained = client.post("/api/explain", json={"text": text, **PAIR, "glossary": terms, "format": "json"})
    assert explained.json()["text"] == reply["text"]


@pytest.mark.parametrize("model", ["t5-small", "rules", str(FIXTURES / "rules-v1"), "../scripted"])
def test_only_offered_models_can_be_named(client, model):
    for reply in (
        client.post("/api/translate", json={"text": "a", **PAIR, "model": model}),
        upload(client, model=model),
    ):
        assert reply.status_code == 400 and "offers no model" in reply.json()["error"]


def test_glossaries_outlive_the_server(start):
    table = "German,English\r\nTee,tea\r\nChai,tea\r\n".encode("utf-16")
    made = start().post("/api/glossaries", data=PAIR, files={"file": ("Mine.CSV", table)}).json()
    assert made["terms"] == {"tea": "Tee"} and made["notices"][0].startswith("Mine.CSV, line 3")
    client, path = start(), f"/api/glossaries/{made['id']}"

    def translated():
        return client.post("/api/translate", json={"text": "hot tea", **PAIR, "glossary": made["id"]}).json()

    assert translated()["text"] == "HOT Tee"
    assert client.put(path, json={**PAIR, "terms": {"tea": "Cha"}}).json()["name"] == "Mine.CSV"
    assert translated()["text"] == "HOT Cha"
    assert client.put(path, json={**PAIR, "terms": {" ": "a"}}).status_code == 400
    assert client.get(f"/v2/glossaries/{made['id']}/entries").text == "tea\tCha"
    assert client.delete(path).status_code == 204
    assert "not found" in translated()["error"]


def test_the_stored_format_and_damage_to_it(client, home):
    folder = shutil.copytree(FIXTURES / "glossaries-v1", home / "glossaries")
    stored = (folder / f"{STORED}.jsonl").read_bytes()
    newer = stored.replace(b'"format_version": 1', b'"format_version": 2')
    for digit, content in enumerate([b"", b"[1]\n", newer]):
        (folder / f"{digit}{STORED[1:]}.jsonl").write_bytes(content)
        assert client.get(f"/api/glossaries/{digit}{STORED[1:]}").status_code == 409
    assert [one["name"] for one in client.get("/api/glossaries").json()["glossaries"]] == ["茶"]
    assert client.get(f"/api/glossaries/{STORED}").json()["terms"] == {"tea": "Tee", "Xindaya": None}
    client.put(f"/api/glossaries/{STORED}", json={**PAIR, "terms": {"tea": "Tee", "Xindaya": None}})
    assert (folder / f"{STORED}.jsonl").read_bytes() == stored
    assert client.delete(f"/api/glossaries/0{STORED[1:]}").status_code == 204


def test_glossaries_are_bounded(client, limit):
    limit("glossaries", 1)
    limit("glossary_terms", 1)
    statuses = [
        client.post("/api/glossaries", json={"name": "a", **PAIR, "terms": dict.fromkeys(terms)}).status_code
        for terms in ("ab", "a", "a")
    ]
    assert statuses == [400, 201, 400]


def test_a_documents_warnings_go_to_its_caller_and_not_to_the_log(client, engine, caplog):
    engine.script = lambda text, options: "Es kostet nichts."
    with caplog.at_level(logging.INFO, "xindaya"):
        status, result = ended(
            client, upload(client, "It costs 4321 euros.", bilingual="true", **{"from": "auto"})
        )
    assert result.text == "It costs 4321 euros.\nEs kostet nichts.\n"
    assert (status["from"], status["model"], status["summary"]["segments"]) == ("en", "scripted", 1)
    assert "4321" in str(status["summary"]["findings"]) and "4321" not in caplog.text


def test_a_failure_is_logged_without_its_text(client, engine, caplog):
    engine.script = lambda text, options: int(text)
    text = "Zanzibar"
    assert client.post("/api/translate", json={"text": text, **PAIR}).status_code == 500
    assert "ValueError" in caplog.text and text not in caplog.text


@pytest.mark.parametrize(
    "name", ["../../a.html", 'a"; b=.html', "C:\\茶\u202e.html", "<script>.html", "a" * 999 + ".html"]
)
def test_a_result_is_only_ever_saved(client, name):
    _, result = ended(client, upload(client, "<script>alert(1)</script>tea", name))
    assert re.fullmatch(
        r"""attachment; filename="[\w.]+"; filename\*=UTF-8''[\w.%]+\.de\.html""",
        result.headers["content-disposition"],
    )
    assert "%2F" not in result.headers["content-disposition"]
    assert result.headers["content-type"] == "application/octet-stream"
    assert "sandbox" in result.headers["content-security-policy"]


def test_an_upload_of_a_structured_file_is_refused(client):
    for suffix in ["toml", "jsonl", "mxliff", "tmx", "rst", "rtf"]:
        assert upload(client, "greeting: Hello", f"a.{suffix}").status_code == 400
    for name, text in {"a.xml": "<book>Tea</book>", "a.ts": "let cups: number = 2;"}.items():
        status, result = ended(client, upload(client, text, name))
        assert (status["status"], result.status_code) == ("error", 400)


def test_an_upload_counts_as_named_so_yaml_is_translated(client):
    assert ended(client, upload(client, "greeting: Hello there", "a.yml"))[1].text == "greeting: HELLO THERE"


def test_documents_can_be_cancelled_are_bounded_and_expire(client, engine, limit):
    limit("documents", 2)
    held = f"/api/documents/{upload(client, 'hold on').json()['id']}"
    waiting = upload(client)
    assert client.get(f"{held}/result").status_code == 409
    assert upload(client).status_code == 429
    assert client.delete(held).status_code == 204 and client.get(held).status_code == 404
    engine.gate.set()
    assert ended(client, waiting)[1].text == "GREEN TEA.\n"
    limit("document_seconds", 0)
    path = f"/api/documents/{upload(client).json()['id']}"
    until(lambda: client.get(path).status_code == 404)


def test_files_that_are_refused(client, limit):
    assert "pdftotext" in upload(client, name="a.pdf").json()["error"]
    assert "not supported" in upload(client, name="a.txt.gz").json()["error"]
    assert upload(client, b" " * LIMITS.upload_bytes).status_code == 413
    limit("arriving_bytes", 0)
    assert upload(client, b" " * 200_000).status_code == 429 and client.app.state.arriving_bytes == 0
    limit("unpacked_bytes", 1000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", " " * 1001)
    assert "unpacks" in ended(client, upload(client, packed.getvalue(), "a.docx"))[0]["error"]


def test_a_full_queue_answers_429_while_its_requests_still_wait(client, engine, limit):
    limit("queued_requests", 4)

    def ask(text):
        return client.post("/v2/translate", json={"text": [text], "source_lang": "EN", "target_lang": "DE"})

    with ThreadPoolExecutor(4) as pool:
        waiting, queue = [], client.app.state.service.queue._sizes
        for text in ("hold " * 1000, "hold " * 1000, "a", "b"):
            if len(waiting) == 2:
                assert ask("long " * 1000).status_code == 429
            waiting.append(pool.submit(ask, text))
            until(lambda: len(queue) == len(waiting) and engine.batches)
        refused = ask("c")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert client.get("/health").status_code == 200
        engine.gate.set()
    assert [one.result().status_code for one in waiting] == [200] * 4 and not queue


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:5000"}, 200),
        ({"host": "[::1]:5000", "sec-fetch-site": "none"}, 200),
        ({"host": "Mine:80"}, 200),
        ({"origin": "https://friend.example", "sec-fetch-site": "cross-site"}, 200),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://127.0.0.1:8000", "sec-fetch-site": "same-site"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
        ({"host": "other.example:5000", "origin": "http://other.example:5000"}, 403),
        ({"host": "127.0.0.1.other.example"}, 403),
    ],
)
def test_other_sites_are_kept_out(start, engine, headers, status):
    client = start(origins=["https://friend.example"], hosts=["mine"])
    for method, path in (("POST", "translate?text=tea&source_lang=en&target_lang=de"), ("GET", "usage")):
        reply = client.request(method, f"/v2/{path}", headers=headers)
        assert reply.status_code == status and bool(engine.seen) == (status == 200)
        assert ("access-control-allow-origin" in reply.headers) == ("friend" in str(headers))


def test_every_route_that_works_or_keeps_anything_needs_the_key(start):
    client, free = start(keys=["key"]), set()
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            if "API key" not in client.request(method, path).text:
                free.add(path)
    assert free == {
        "/api/models",
        "/languages",
        "/frontend/settings",
        "/health",
        "/suggest",
        "/download_file/{name}",
    }


def test_pages_and_static_files(client):
    assert "script-src 'self' 'sha256-" in client.get("/").headers["content-security-policy"]
    assert client.get("/static/theme.css").headers["content-type"].startswith("text/css")
    for path in ("/docs", "/redoc", "/static/..%2Fapp.py", "/static/..%5Capp.py", "/static/%00"):
        assert client.get(path).status_code == 404


BAD_TEXTS = [r'"\ud800"', r'"a\u0000"', "1", "NaN", "{}", "[[]]", "[]", "1" * 10_000, "[" * 100_000]
TOO_MUCH = [json.dumps("a" * 100_001), json.dumps(["a"] * 1001)]
LANGUAGES = '"from": "en", "source": "en", "to": "de", "target": "de", "target_lang": "de"'
BAD_BODIES = [
    *(b"", b"{", b"[]", b"\xff", b"q=%ff", b"&" * 5000),
    *(f'{{"text": {text}, "q": {text}, {LANGUAGES}}}' for text in BAD_TEXTS + TOO_MUCH),
]


@pytest.mark.parametrize(
    ("path", "key"), [("/translate", "error"), ("/api/translate", "error"), ("/v2/translate", "message")]
)
def test_bad_input_gets_400_in_the_protocols_shape(client, path, key):
    for media in ("application/json", "", "multipart/form-data", "multipart/form-data; boundary=a"):
        for body in BAD_BODIES:
            reply = client.post(path, content=body, headers={"content-type": media})
            assert (reply.status_code, list(reply.json())) == (400, [key]), body[:60]
            assert isinstance(reply.json()[key], str)


@pytest.mark.parametrize(
    ("text", "fields", "seen", "expected"),
    [
        ("one\ntwo\n\nsix", {}, "one|two|six", "ONE\nTWO\n\nSIX"),
        ("one\r\ntwo\n\nsix", {"split_sentences": "nonewlines"}, "one two|six", "ONE TWO\n\nSIX"),
        ("one\ntwo", {"split_sentences": 0}, "one two", "ONE TWO"),
        ("<a k='>'>one</a> <b>two</b>", {}, "one|two", "<a k='>'>ONE</a> <b>TWO</b>"),
        ("<a>one</a> <b>two</b>", {"non_splitting_tags": "a,b"}, "one two", "<a>ONE</a> <b>TWO</b>"),
        ("<a>one</a> <b>two</b>", {"outline_detection": "0"}, "one two", "<a>ONE</a> <b>TWO</b>"),
        ("one <b><a>two</a></b>", {"splitting_tags": ["a"]}, "one|two", "ONE <b><a>TWO</a></b>"),
        ("one <x>a<x>b</x>c</x> two", {"ignore_tags": "x"}, None, "ONE <x>a<x>b</x>c</x> TWO"),
        ('one <x id="0"></x> &amp; <y/> two<!--c-->', {}, None, 'ONE <x id="0"></x> &amp; <y/> TWO<!--c-->'),
        ("one</a> &lt;two &own; <b>six", {}, None, "ONE</a> &lt;TWO &own; <b>SIX"),
    ],
)
def test_deepls_splitting_and_xml(client, engine, text, fields, seen, expected):
    fields = {"text": [text], "source_lang": "EN", "target_lang": "DE", **fields}
    reply = client.post("/v2/translate", json=fields | {"tag_handling": "xml" if "<" in text else None})
    assert reply.json()["translations"][0]["text"] == expected
    assert not seen or set(seen.split("|")) == set(engine.seen)


def test_ignored_html_elements_keep_their_bytes(client):
    text = '<p>one <Q translate="yes">two</Q></p><aside title="six">ten</aside>'
    fields = {"text": text, "source_lang": "EN", "target_lang": "DE", "tag_handling": "html"}
    reply = client.post("/v2/translate", json=fields | {"ignore_tags": "q,ASIDE"})
    assert reply.json()["translations"][0]["text"] == text.replace("one", "ONE")


@settings(max_examples=100)
@given(
    st.lists(
        st.sampled_from("<a>|</a>|<b>|</b>|<x>|</x>|<y/>|<br/>|<!--c-->|&e;|&amp;|tea|cup|.|\n| ".split("|"))
    )
)
def test_xml_keeps_each_tag_whatever_the_engine_writes(pieces):
    engine = ScriptedEngine(lambda text, options: " ".join(["<i>&", *reversed(text.split())]))
    filter = XmlFilter("".join(pieces), XmlRules(ignored={"x"}, splitting={"b"}))
    (answer,) = TranslationRequest(offering(engine), "en", "de").translate(
        [filter], RequestContext(is_long=False)
    )
    before, after = (sorted(re.findall(r"<[^>]*>|&e;", text)) for text in ("".join(pieces), answer.text))
    assert before == after


@pytest.mark.parametrize(
    ("path", "fields", "cause"),
    [
        ("/translate", {"q": "a", "source": "", "target": "de"}, "missing source parameter"),
        ("/translate", {"q": "a", "source": "en", "target": ""}, "missing target parameter"),
        ("/translate", {"q": ["a\0"], "source": "en", "target": "de"}, "q: text cannot hold U+0000"),
        ("/detect", {"q": ""}, "missing q parameter"),
        ("/v2/translate", {"text": [], "target_lang": "DE"}, "missing text parameter"),
        ("/v3/glossaries", {"dictionaries": [{"source_lang": "en"}]}, "missing target_lang parameter"),
    ],
)
def test_a_wrong_field_is_named_with_its_own_fault(client, path, fields, cause):
    reply = client.post(path, json=fields)
    assert (reply.status_code, *reply.json().values()) == (400, f"Invalid request: {cause}")


def test_a_document_in_the_target_language_is_not_told_of_flags(client):
    text = "Ich trinke jeden Morgen grünen Tee, und er schmeckt mir sehr gut."
    error = ended(client, upload(client, text, **{"from": "auto"}))[0]["error"]
    assert error.startswith("a.txt looks like German") and "--" not in error


def test_monitors_and_libretranslate_find_health_and_the_specification(client):
    assert client.head("/health").status_code == 200
    assert client.get("/spec").json() == client.get("/openapi.json").json()


def test_opentelemetry_sees_no_request(start, monkeypatch):
    asked = []
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: asked.append("for a tracer"))
    assert start().post("/translate?q=secret&source=en&target=de").is_success and not asked
