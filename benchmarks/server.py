"""The server against the Python calls that it wraps: a lone caller's wait, throughput, overload and memory.

The callers are threads of this process on the same machine, so their own work counts against the server.
They speak HTTP on bare sockets to keep that small.
"""

import argparse
import io
import json
import logging
import re
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

import psutil
from processes import XINDAYA

import xindaya

CALLERS = 16
CROWD = 400
ROUNDS = 3
_WARMING_LINES = 30


class Server:
    def __init__(self, port, pid, source, target):
        self.port, self.pid, self.pair = port, pid, {"source": source, "target": target}
        self._own = threading.local()

    def send(self, method, path, body=b"", media="application/json"):
        """Send a request on this thread's own connection, and return its status and its JSON."""
        if time.monotonic() - getattr(self._own, "used", -60) > 3:
            self._own.stream = socket.create_connection(("127.0.0.1", self.port)).makefile("rwb")
        stream, length = self._own.stream, 0
        fields = f"Host: 127.0.0.1\r\nContent-Type: {media}\r\nContent-Length: {len(body)}"
        stream.write(f"{method} {path} HTTP/1.1\r\n{fields}\r\n\r\n".encode() + body)
        stream.flush()
        status = int(stream.readline().split()[1])
        while field := stream.readline().strip().lower():
            if field.startswith(b"content-length:"):
                length = int(field.partition(b":")[2])
        self._own.used = time.monotonic()
        return status, json.loads(stream.read(length) or "null")

    def ask(self, text):
        return self.send("POST", "/translate", json.dumps({"q": text, **self.pair}).encode())

    def translate(self, text):
        status, reply = self.ask(text)
        assert status == 200, reply
        return reply["translatedText"]

    def megabytes(self):
        """Return the resident size of the server, and the memory that only its workers hold."""
        server = psutil.Process(self.pid)
        workers = sum(worker.memory_full_info().uss for worker in server.children())
        return f"{server.memory_info().rss / 2**20:.0f}+{workers / 2**20:.0f}"


@contextmanager
def serving(model, source, target, threads):
    command = [
        *XINDAYA,
        "serve",
        "--model",
        model,
        "--port",
        "0",
        *(["--threads", threads] if threads else []),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"http://.*:(\d+)", line)))
            yield Server(int(port), process.pid, source, target)
        finally:
            process.terminate()


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def together(call, texts, callers=CALLERS):
    with ThreadPoolExecutor(callers) as pool:
        return list(pool.map(call, texts))


def speed(server, translator, lines):
    """Print the speeds of direct calls, a lone caller, a file and a crowd.

    The four take turns, so that a change in the machine's load hits each of them.
    Engines remember words, so neither process is given a line twice: half go alone, and half together.
    """
    direct = lone = file = crowd = differing = 0
    size = len(lines) // ROUNDS // 2 * 2
    for start in range(0, size * ROUNDS, size):
        # Each half has one of every two lines of like length.
        block = sorted(lines[start : start + size], key=len)
        alone, shared = (Random(1).sample(block[half::2], size // 2) for half in (0, 1))
        for line in alone:
            direct += timed(translator.translate, line)[0]
            lone += timed(server.translate, line)[0]
        output = io.BytesIO()
        file += timed(translator.translate_file, io.BytesIO("\n".join(shared).encode()), output)[0]
        seconds, texts = timed(together, server.translate, shared)
        crowd += seconds
        differing += sum(map(str.__ne__, texts, output.getvalue().decode().split("\n")))
    count = size // 2 * ROUNDS
    print(
        f"  lone caller: {1000 * lone / count:.1f} ms, direct call: {1000 * direct / count:.1f} ms, "
        f"ratio {lone / direct:.2f}"
    )
    print(
        f"  lines a second: one caller {count / lone:.1f}, {CALLERS} callers {count / crowd:.1f} "
        f"({lone / crowd:.2f} times), a file {count / file:.1f} (the callers get {file / crowd:.0%})"
    )
    print(f"  translations that differ from the file's: {differing} of {count}")


def beside_a_document(server, lines, document):
    fields = {"from": server.pair["source"], "to": server.pair["target"], 'file"; filename="a.txt': document}
    parts = (
        f'--=\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, value in fields.items()
    )
    body = f"{''.join(parts)}--=--\r\n".encode()
    before = [timed(server.translate, line)[0] for line in lines]
    path = (
        "/api/documents/"
        + server.send("POST", "/api/documents", body, 'multipart/form-data; boundary="="')[1]["id"]
    )
    while not server.send("GET", path)[1]["sentences"]:
        time.sleep(0.1)
    during = [timed(server.translate, line)[0] for line in lines]
    status = server.send("GET", path)[1]
    server.send("DELETE", path)
    print(
        f"  beside a document (still {status['status']}, {status['sentences']} sentences on): median "
        f"{1000 * median(during):.0f} ms against {1000 * median(before):.0f}, worst {1000 * max(during):.0f}"
    )


def overload(server, lines):
    answers = together(lambda line: timed(server.ask, line), islice(cycle(lines), CROWD), CROWD)
    refused = [seconds for seconds, (status, _) in answers if status != 200] or [0]
    print(
        f"  {CROWD} callers at once: {dict(Counter(status for _, (status, _) in answers))}; a refusal takes "
        f"{1000 * median(refused):.0f} ms (median), {1000 * max(refused):.0f} at worst"
    )


def memory(server, lines, requests):
    """Print the memory over many requests of two words. Most differ, so that a cache would show."""
    words = re.findall(r"[a-z]{3,} [a-z]{3,}|[一-鿿]{4}", " ".join(lines))
    texts, sizes = cycle(words), [server.megabytes()]
    for _ in range(5):
        together(server.translate, islice(texts, requests // 5))
        sizes.append(server.megabytes())
    print(f"  MB of the server + its workers, at first and after each {requests // 5:,} requests:", *sizes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prefix, such as ntrex/test")
    parser.add_argument("systems", nargs="+", metavar="MODEL,FROM,TO,LINES")
    parser.add_argument("--requests", type=int, default=10_000, help="for the memory; 0 leaves it out")
    parser.add_argument("--speed-only", action="store_true", help="no document, overload or memory")
    parser.add_argument("--threads", help="of the server")
    arguments = parser.parse_args()
    logging.getLogger("xindaya").setLevel(logging.ERROR)
    for system in arguments.systems:
        model, source, target, count = system.rsplit(",", 3)
        lines = Path(f"{arguments.corpus}.{source}").read_text("utf-8").splitlines()
        print(f"{model}, {source} to {target}, {count} lines", flush=True)
        with serving(model, source, target, arguments.threads) as server:
            translator = xindaya.load(model, source=source, target=target)
            for line in lines[-_WARMING_LINES:]:
                server.translate(line)
                translator.translate(line)
            speed(server, translator, lines[: 2 * int(count)])
            if arguments.speed_only:
                continue
            beside_a_document(
                server, lines[:12], "\n".join(f"{n} {line}" for n in range(10) for line in lines)
            )
            overload(server, [line[:30] for line in lines])
            if arguments.requests:
                memory(server, lines, arguments.requests)


if __name__ == "__main__":
    main()
