"""Finding a language model's server, and living with its faults."""

import signal
import subprocess
import sys
import threading

import pytest

import xindaya
from tests.support.chat_server import HANG, HANG_UP, Answer, ChatServer, completion, in_turn
from tests.support.chat_server import server as server
from tests.support.command import COMMAND, run
from xindaya import ModelError, UsageError
from xindaya.engines.llm.remote.names import listed_name, parse_endpoint

KEY = "sk-very-secret"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("127.0.0.1:8080", "http://127.0.0.1:8080/v1"),
        (" localhost:11434/v1/ ", "http://localhost:11434/v1"),
        ("HTTP://Box:8000/v1/chat/completions", "http://box:8000/v1"),
        ("http://box/chat/completions", "http://box:80/v1"),
        ("http://box/v1/models", "http://box:80/v1"),
        ("[::1]:8080/llm", "http://[::1]:8080/llm/v1"),
        ("llm.example.org", "https://llm.example.org:443/v1"),
        ("https://example.org/api/chat/completions", "https://example.org:443/api"),
        ("https://example.org/v1beta/openai/", "https://example.org:443/v1beta/openai"),
    ],
)
def test_an_endpoint_may_be_typed_in_many_ways(typed, meant):
    assert str(parse_endpoint(typed)) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "8080",
        "ftp://box",
        "http://",
        "box:port",
        "a b",
        "[::1",
        "a..b",
        "box/模",
        f"me:{KEY}@box",
        f"box?k={KEY}",
    ],
)
def test_a_bad_endpoint_is_refused_and_not_repeated(typed):
    with pytest.raises(UsageError, match="endpoint") as error:
        parse_endpoint(typed)
    assert KEY not in str(error.value)


def test_a_name_is_found_as_each_server_lists_it():
    listed = ["qwen3:8b", "gemma3:latest", "Qwen/Qwen3-8B", "C:\\models\\tiny.gguf", "a/x.gguf", "b/x.gguf"]
    wanted = ["qwen3:8b", "gemma3", "qwen/qwen3-8b", "tiny", "x", "qwen3"]
    assert [listed_name(name, listed) for name in wanted] == [*listed[:4], None, None]


def test_a_missing_model_is_found_at_load_with_the_names_that_there_are(server):
    server.listing = Answer(200, {"data": [{"id": "org/big:8b"}, {"id": "small:latest"}]})
    with pytest.raises(ModelError, match=r"no model 'big'\. It has llm:org/big:8b, llm:small:latest\."):
        server.load(model="llm:big")
    assert server.asked == []
    server.load(model="llm:small").translate("Hello.")
    assert server.asked[0]["model"] == "small:latest"
    server.listing = Answer(200, {"data": None})
    with pytest.raises(ModelError, match="It has none"):
        server.load()


def test_a_server_with_no_list_is_tried_with_a_request(server):
    server.listing = Answer(404)
    assert server.load().name == "llm:m"
    with pytest.raises(ModelError, match=r"404 \(model 'm' not found\)"):
        server.load(in_turn(Answer(404, {"error": {"message": "model 'm' not found"}})))
    server.listing = Answer(200, b"<html>")
    with pytest.raises(ModelError, match="gave no chat completion"):
        server.load(in_turn(server.listing))


def test_a_server_that_is_gone_is_found_at_load():
    with ChatServer() as gone:
        pass
    with pytest.raises(ModelError, match=r"Cannot reach http://127.0.0.1:\d+/v1: .*Start the server"):
        gone.load()


def test_options_that_need_each_other_say_so():
    with pytest.raises(UsageError, match="llm:m needs `endpoint=`"):
        xindaya.load("llm:m", target="de")
    with pytest.raises(UsageError, match="`endpoint=` is for"):
        xindaya.load("rules", target="en", endpoint="127.0.0.1:1")
    with pytest.raises(UsageError, match="takes a style"):
        xindaya.load("rules", target="en").translate("你好。", style="literary")
    result = run("translate", "Hello.", "--from", "en", "--to", "de", "--style", "literary")
    assert result.returncode == 2 and "takes a style" in result.stderr


def test_the_key_is_sent_and_never_shown(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    server.load()
    monkeypatch.setenv("XINDAYA_LLM_API_KEY", KEY)
    translator = server.load()
    assert server.keys == [None, f"Bearer {KEY}"]
    for status in (400, 401, 500):
        server.script = in_turn(Answer(status, {"error": f"bad key {KEY}\x1b[2J"}))
        with pytest.raises(ModelError) as error:
            translator.translate("Hello.")
        assert KEY not in str(error.value) and str(error.value).isprintable()
    monkeypatch.setenv("XINDAYA_LLM_API_KEY", f"{KEY}\nHost: x")
    with pytest.raises(UsageError, match="must be ASCII"):
        server.load()


def test_no_proxy_or_redirect_gets_the_text(server, monkeypatch):
    with ChatServer() as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        translator = server.load(in_turn("Hallo.", Answer(307, headers=[("Location", other.url)])))
        assert translator.translate("Hello.").text == "Hallo."
        with pytest.raises(ModelError, match=f"redirects to {other.url}"):
            translator.translate("Hello.")
        assert other.keys == other.asked == []


def test_passing_faults_are_retried(server):
    broken = Answer(200, b'{"cho', [("Content-Length", 99)])
    translator = server.load(in_turn(Answer(429), Answer(503, b"<html>"), HANG_UP, broken, "Hallo."))
    result = translator.translate("Hello.")
    assert (result.text, result.warnings, len(server.asked)) == ("Hallo.", (), 5)


def test_the_pause_that_a_server_asks_for_is_kept(server, monkeypatch):
    pauses = []

    class Patient(threading.Event):
        def wait(self, seconds):
            pauses.append(seconds)

    monkeypatch.setattr("xindaya.engines.llm.remote.transport.Event", Patient)
    waits = ("7", "Wed, 21 Oct 2015 07:28:00 GMT", "soon", "3600")
    translator = server.load(in_turn(*(Answer(429, headers=[("Retry-After", one)]) for one in waits)))
    with pytest.raises(ModelError, match="again in 3,600 seconds"):
        translator.translate("Hello.")
    assert pauses == [7, 0, 0]


def test_a_lasting_fault_gives_one_message_and_leaves_the_old_output(server, tmp_path):
    (tmp_path / "in").mkdir(), (tmp_path / "out").mkdir()
    for name in ("in/a.txt", "in/b.txt", "out/a.txt"):
        (tmp_path / name).write_text("Hello.\n")
    translator = server.load(in_turn(Answer(500, {"object": "error", "message": "out of memory"})))
    with pytest.raises(ModelError, match=r"answered 500 \(out of memory\)"):
        translator.translate_folder(tmp_path / "in", tmp_path / "out")
    assert len(server.asked) == 5
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["Hello.\n"]


def test_time_outs_are_retried_with_a_bound(server, monkeypatch):
    translator = server.load(in_turn(HANG))
    monkeypatch.setattr(translator._engine._backend._transport, "_timeout", 0.2)
    with pytest.raises(ModelError, match=r"timed out.*XINDAYA_LLM_TIMEOUT"):
        translator.translate("Hello.")
    assert 1 < len(server.asked) <= 3
    monkeypatch.setenv("XINDAYA_LLM_TIMEOUT", "nan")
    with pytest.raises(UsageError, match="number of seconds"):
        server.load()


def test_a_small_window_gets_the_sentence_alone(server):
    full = Answer(400, {"error": {"message": "request (600 tokens) exceeds the available context size"}})
    translator = server.load(lambda asked: full if asked.section("context") else completion("Gut."))
    assert translator.translate("Fine. Good.").text == "Gut. Gut."


def test_one_failure_ends_the_other_requests(server):
    def script(asked):
        return server.is_hanging.wait(60) and Answer(402) if asked.source.startswith("Good") else HANG

    # The sentences of one passage wait for each other, so two open requests need two passages.
    with pytest.raises(ModelError, match="402"):
        server.load(script).translate("Good morning, all of you. " + " ".join(f"Hi {n}." for n in range(20)))
    assert server.was_left.wait(60)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_replies(server, tmp_path):
    server.script = in_turn(HANG)
    arguments = ["One. Two. Three.", "--from", "en", "--to", "de", "-m", "llm:m", "--endpoint", server.url]
    with subprocess.Popen(
        [*COMMAND, "translate", *arguments, "-o", tmp_path / "out.txt"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert server.is_hanging.wait(100)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130 and not list(tmp_path.glob("*out*"))
