"""Hubs of the shapes of Hugging Face and ModelScope, and their faults, on loopback.

`with MockHub() as hub` serves. `hub.repositories` maps an id to a folder, and `hub.url` is the endpoint.
"""

import hashlib
import json
import re
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Request(NamedTuple):
    method: str
    path: str
    headers: object


class OnLoopback:
    """Makes a socket server run on a thread for the length of a `with` block."""

    daemon_threads = True

    def __enter__(self):
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def address(self):
        return f"127.0.0.1:{self.server_address[1]}"

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class MockHub(OnLoopback, ThreadingHTTPServer):
    """Hugging Face: a listing, and files with ranges and Xet's headers."""

    FILE = r"/([^/]+/[^/]+)/resolve/[^/]+/(.+)"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://{self.address}"
        self.repositories = {}
        self.commit = COMMIT
        self.requests = []
        self.served = []
        """The name of each file that was sent, whole or in part."""
        self.spoil = lambda name, content: content
        """Changes a file on its way out. The headers still describe the true one."""
        self.faults = []
        """Functions such as `status(503)`. Each answers one GET, in place of the hub."""
        self.fault = None
        """Answers every request after those."""
        self.storage = None
        """Another hub, to which files are redirected."""
        self.has_listing = self.has_hashes = self.has_ranges = True
        self.range_status = 206

    def starts(self):
        """Return the first byte that each request for a file asked for."""
        for_files = (one for one in self.requests if one.method == "GET" and "/api/" not in one.path)
        asked = (one.headers.get("Range", "bytes=0-") for one in for_files)
        return [int(re.match(r"bytes=(\d+)-", span)[1]) for span in asked]

    def refuse(self, handler):
        handler.reply(404, b"", {"X-Error-Code": "RepoNotFound"})


class MockModelScope(MockHub):
    """ModelScope: only the branch master, a range under the status 200, and errors in JSON."""

    FILE = r"/models/([^/]+/[^/]+)/resolve/master/(.+)"

    def __init__(self):
        super().__init__()
        self.has_listing, self.range_status = False, 200

    def refuse(self, handler):
        body = {"Code": 10010205001, "Message": "record not found", "Success": False}
        handler.reply(404, json.dumps(body).encode(), {"Content-Type": "application/json"})


@contextmanager
def both_hubs(monkeypatch):
    """Give a mock of each hub, which this process takes for the real ones."""
    with MockHub() as hugging_face, MockModelScope() as modelscope:
        for name in ("HF_ENDPOINT", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("no_proxy", "*")
        # So that a busy machine is not taken for a blocked hub.
        monkeypatch.setenv("XINDAYA_HUB_TIMEOUT", "60")
        monkeypatch.setattr("xindaya.models.download.hubs.HUGGING_FACE", hugging_face.url)
        monkeypatch.setenv("MODELSCOPE_ENDPOINT", modelscope.url)
        monkeypatch.setattr("xindaya.models.download.retries.PAUSES", (0.0,) * 7)
        yield hugging_face, modelscope


@contextmanager
def shut_port():
    """Give an address that refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def status(code, headers=None, body=b""):
    return lambda handler: handler.reply(code, body, headers)


def hang(handler):
    handler.server.closing.wait()


def hang_up(handler):
    """Close the connection with no reply."""


def portal(handler):
    handler.reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html; charset=utf-8"})


def cut(size, then=hang_up):
    """Send only so many bytes of a file's reply."""

    def fault(handler):
        handler.serve(limit=size)
        then(handler)

    return fault


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(Request(self.command, self.path, self.headers))
        fault = hub.faults.pop(0) if hub.faults and self.command == "GET" else hub.fault
        (fault or _Handler.serve)(self)

    do_HEAD = do_GET

    def serve(self, limit=None):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        listing = hub.has_listing and re.match(r"/api/models/([^/]+/[^/]+)", path)
        file = re.match(hub.FILE, path) or re.match(r"/signed/([^/]+/[^/]+)/(.+)", path)
        folder = hub.repositories.get((listing or file or [None, None])[1])
        if folder is None or not (listing or (folder / file[2]).is_file()):
            hub.refuse(self)
        elif listing:
            files = sorted(filter(lambda path: path.is_file(), folder.rglob("*")))
            siblings = [_sibling(path, folder, hub.has_hashes) for path in files]
            self.reply(200, json.dumps({"id": listing[1], "sha": hub.commit, "siblings": siblings}).encode())
        elif hub.storage:
            self.reply(
                302, b"", {"Location": f"{hub.storage.url}/signed/{file[1]}/{file[2]}?auth_key=secret"}
            )
        else:
            self._send_file(file[2], (folder / file[2]).read_bytes(), limit)

    def _send_file(self, name, content, limit):
        hub, digest = self.server, hashlib.sha256(content).hexdigest()
        asked = hub.has_ranges and re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        if asked and start >= len(content):
            self.reply(416, b"", {"Content-Range": f"bytes */{len(content)}"})
            return
        headers = {"ETag": digest, "X-Repo-Commit": hub.commit, "Content-Length": len(content) - start}
        # A client that used Xet would ask this route for a token, and fail.
        headers |= {"X-Xet-Hash": digest, "X-Xet-Refresh-Route": f"{hub.url}/xet-read-token"}
        headers |= {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if asked else {}
        self.reply(hub.range_status if asked else 200, b"", headers)
        if self.command == "GET":
            hub.served.append(name)
            self.wfile.write(hub.spoil(name, content)[start:][:limit])

    def reply(self, code, content, headers=None):
        """Send a reply. A header whose value is None is left out."""
        self.send_response(code)
        for key, value in {"Content-Length": len(content), **(headers or {})}.items():
            if value is not None:
                self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def _sibling(path, folder, has_hashes):
    size, digest = path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest()
    details = {"size": size, "lfs": {"size": size, "sha256": digest, "pointerSize": 130}}
    return {"rfilename": path.relative_to(folder).as_posix(), **(details if has_hashes else {})}
