"""The two routes of the Hugging Face Hub that a download uses, on loopback."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories = {}
        self.served = []
        self.spoil = lambda name, content: content
        """Changes a file on its way out. The headers still describe the true one."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        listing = re.match(r"/api/models/([^/]+/[^/?]+)", self.path)
        file = re.match(r"/([^/]+/[^/]+)/resolve/\w+/([^?]+)", self.path)
        folder = self.server.repositories.get((listing or file or [None, None])[1])
        if folder is None:
            self._reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif listing:
            siblings = [_sibling(path) for path in folder.iterdir()]
            self._reply(200, json.dumps({"id": listing[1], "sha": COMMIT, "siblings": siblings}).encode())
        else:
            content = (folder / file[2]).read_bytes()
            headers = {"ETag": hashlib.sha256(content).hexdigest(), "X-Repo-Commit": COMMIT}
            self._reply(200, content, headers, file[2])

    do_HEAD = do_GET

    def _reply(self, status, content, headers=None, name=None):
        self.send_response(status)
        for key, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            self.server.served += [name] if name else []
            self.wfile.write(self.server.spoil(name, content))

    def log_message(self, *arguments):
        pass


def _sibling(path):
    size, digest = path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest()
    return {"rfilename": path.name, "size": size, "lfs": {"size": size, "sha256": digest, "pointerSize": 130}}
