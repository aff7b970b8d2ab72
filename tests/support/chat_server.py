"""A server of the OpenAI chat protocol on loopback, which says what a test tells it to."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

import xindaya
from xindaya.engines.llm.remote import transport

HANG, HANG_UP = object(), object()


class Answer(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


class Asked(dict):
    """A request."""

    @property
    def system(self):
        return self["messages"][0]["content"]

    @property
    def user(self):
        return self["messages"][-1]["content"]

    @property
    def source(self):
        return self.section("source")

    def section(self, tag):
        found = re.match(f".*<{tag}>(.*)</{tag}>", self.user, re.DOTALL)
        return found[1].strip() if found else ""


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return Answer(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def in_turn(*answers):
    """The last is given again and again."""
    left = list(answers)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class ChatServer(ThreadingHTTPServer):
    """`script(asked)` gives a text, an Answer, HANG or HANG_UP."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda asked: asked.source.upper()
        self.listing = Answer(200, {"data": [{"id": "m"}]})
        self.asked, self.keys = [], []
        self.is_hanging, self.was_left = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def load(self, script=None, source="en", target="de", model="llm:m", **options):
        self.script = script or self.script
        return xindaya.load(model, source=source, target=target, endpoint=self.url, **options)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.listing if self.path == "/v1/models" else Answer(404))

    def do_POST(self):
        asked = Asked(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.asked.append(asked)
        answer = self.server.script(asked) if self.path == "/v1/chat/completions" else Answer(404)
        if answer is HANG:
            self.server.is_hanging.set()
            with suppress(OSError):
                self.rfile.read()
            self.server.was_left.set()
        elif answer is not HANG_UP:
            self._send(completion(answer) if isinstance(answer, str) else answer)

    def _send(self, answer):
        self.server.keys.append(self.headers["Authorization"])
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **dict(answer.headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(transport, "PAUSES", (0,) * len(transport.PAUSES))
    for name in ("XINDAYA_LLM_API_KEY", "XINDAYA_LLM_EXTRA_BODY"):
        monkeypatch.delenv(name, raising=False)
    with ChatServer() as running:
        yield running
