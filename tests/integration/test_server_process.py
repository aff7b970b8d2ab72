"""How the command starts and stops, and what a browser may do with it."""

import http.client
import socket
import time
from urllib.parse import urlsplit

import pytest
import requests

import xindaya
from tests.support.command import run
from tests.support.paths import FIXTURES
from tests.support.serving import serving

MODEL = ("--model", FIXTURES / "rules-v1")


def test_a_port_in_use_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", "--port", port)
    assert (result.returncode, result.stderr) == (
        1,
        f"Error: Port {port} is in use. Stop what uses it, or choose another --port.\n",
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"api_keys": [""]},
        {"api_keys": "a b"},
        {"cors_origins": ["example.org"]},
        {"port": 70_000},
        {"host": ""},
    ],
)
def test_bad_settings(settings):
    with pytest.raises(xindaya.UsageError):
        xindaya.serve(**{"port": 0, **settings})


def test_a_file_of_no_keys_does_not_open_the_server(tmp_path):
    (tmp_path / "keys").write_text("# None yet\n")
    assert "holds no key" in run("serve", "--port", 0, "--api-key-file", tmp_path / "keys").stderr


def test_a_memory_serves_both_directions_and_every_protocol(tmp_path):
    (tmp_path / "past.zh").write_text("我很喜欢喝绿茶。\n", "utf-8")
    (tmp_path / "past.en").write_text("Green tea is my cup of tea.\n")
    (tmp_path / "more.csv").write_text("de,en,zh\nHallo.,Howdy.,你好。\n", "utf-8")
    memories = ("--memory", tmp_path / "past", "--memory", tmp_path / "more.csv")
    with serving("--model", "rules", *memories) as server:

        def post(path, **fields):
            return requests.post(server.url + path, json=fields).json()

        (close,) = post("/api/translate", text="我很喜欢喝红茶。", to="en")["alternatives"]
        assert close["text"] == "Green tea is my cup of tea." and close["matches"][0]["percent"] < 100
        assert post("/api/explain", text="你好。", to="en", format="json")["text"] == "Howdy."
        assert post("/translate", q="Howdy.", source="en", target="zh") == {"translatedText": "你好。"}
        assert (
            post("/v2/translate", text="你好。", target_lang="EN-US")["translations"][0]["text"] == "Howdy."
        )
        sent = requests.post(f"{server.url}/translate_file?target=en", files={"file": ("a.txt", "你好。")})
        assert requests.get(sent.json()["translatedFileUrl"]).text.strip() == "Howdy."


@pytest.mark.parametrize(
    ("table", "cause"), [("green tea,绿茶", "does not name both"), ("fr,it\nthé,tè", "No offered model")]
)
def test_a_memory_that_could_not_serve_is_refused(tmp_path, table, cause):
    (tmp_path / "past.csv").write_text(table, "utf-8")
    with pytest.raises(xindaya.InputError, match=cause):
        xindaya.serve(MODEL[1], port=0, memory=tmp_path / "past.csv")


def test_another_installed_parser_of_http_is_not_used(tmp_path):
    (tmp_path / "httptools.py").write_text("")
    with serving(*MODEL, PYTHONPATH=str(tmp_path)) as server:
        assert requests.get(f"{server.url}/health", timeout=30).ok


def test_ctrl_c_during_a_document_and_an_endless_body():
    text = "".join(f"The cat sees {number} dogs.\n" for number in range(200_000))
    with serving(*MODEL) as server:
        sent = requests.post(f"{server.url}/api/documents", {"to": "es"}, files={"file": ("a.txt", text)})
        while not (status := requests.get(f"{server.url}/api/documents/{sent.json()['id']}").json())[
            "sentences"
        ]:
            assert not status["error"]
            time.sleep(0.05)
        # A body with no stated length is refused as it passes the limit, before it has ended.
        endless = http.client.HTTPConnection(urlsplit(server.url).netloc)
        endless.putrequest("POST", "/translate")
        endless.putheader("Transfer-Encoding", "chunked")
        endless.endheaders(b"1e8481\r\n" + b" " * 0x1E8481 + b"\r\n")
        assert endless.getresponse().status == 413
        endless.close()
        assert server.stop() == 130
    assert len(server.log.strip().splitlines()) == 2


def test_in_a_browser(tab):
    """The other name of this machine stands for another site."""
    with serving(*MODEL) as server:
        tab.goto(server.url)
        tab.evaluate("""async () => {
            const body = JSON.stringify({text: 'The cat <img src=x onerror=alert(1)>.', to: 'es'});
            const frame = document.createElement('iframe');
            frame.sandbox = 'allow-scripts';
            frame.name = 'tested';
            frame.srcdoc = await (await fetch('/api/explain', {method: 'POST', body})).text();
            await new Promise(loaded => document.body.append(Object.assign(frame, {onload: loaded})));
        }""")
        assert "onerror" in tab.frame("tested").inner_text("body")
        assert tab.errors == [], "The explanation's script and styles pass both policies."
        elsewhere = server.url.replace("127.0.0.1", "localhost")
        form = f"""<form method=post action={server.url}/api/glossaries enctype=text/plain>
            <input name='{{"name":"a","from":"en","to":"es","terms":{{}},"":"' value='"}}'><button>"""
        tab.route(f"{elsewhere}/other", lambda route: route.fulfill(content_type="text/html", body=form))
        tab.goto(f"{elsewhere}/other")
        with tab.expect_response("**/api/glossaries") as posted:
            tab.click("button")
        assert posted.value.status == 403
        assert requests.get(f"{server.url}/api/glossaries").json() == {"glossaries": []}
        tab.close()
        tab.errors.clear()
