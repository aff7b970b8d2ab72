"""A GGUF model in Xindaya against the bare model in llama.cpp's own server: scores, loops and throughput.

Both have the same file, prompts, sampling, threads and slots. Times leave out the loading of the model.
"""

import argparse
import json
import re
import socket
import subprocess
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import sacrebleu
import xllamacpp

import xindaya
from xindaya.engines.llm.gguf.backend import CONTEXT_TOKENS, LocalBackend, open_gguf, request_fields
from xindaya.engines.llm.gguf.llama_cpp import SLOTS

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def has_loop(text, source):
    """The slow and obvious test: some three words, or six Han characters, stand there three times."""

    def most_repeats(text):
        words = re.findall(r"[\u4e00-\u9fff]|\w+", text.lower())
        size = 6 if re.search(r"[\u4e00-\u9fff]", text) else 3
        return max(Counter(zip(*(words[at:] for at in range(size)), strict=False)).values(), default=0)

    return most_repeats(text) >= 3 > most_repeats(source)


@contextmanager
def program_server(program, model, threads):
    """Start a llama-server program, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"-m": model, "-t": threads, "-np": SLOTS, "-c": CONTEXT_TOKENS, "--port": port}
    command = [program, "--jinja", "--swa-full", *(str(part) for pair in options.items() for part in pair)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), _DIRECT.open(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def library_server(model, threads):
    """Start the llama-server inside xllamacpp, which has Xindaya's kernels, and give its address."""
    parameters = xllamacpp.CommonParams()
    parameters.model.path, parameters.verbosity, parameters.swa_full = str(model), -1, True
    parameters.n_parallel, parameters.n_ctx = SLOTS, CONTEXT_TOKENS
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = threads
    server = xllamacpp.Server(parameters)
    yield server.listening_address


def ask_all(address, requests):
    """Return a server's reply to each request, keeping all of its slots busy."""

    def ask(request):
        body = request_fields(request) | {"max_tokens": request.max_tokens}
        if isinstance(request.prompt, str):
            path, body["prompt"] = "completions", request.prompt
        else:
            path, body["messages"] = "chat/completions", [message._asdict() for message in request.prompt]
            body["chat_template_kwargs"] = {"enable_thinking": False}
        with _DIRECT.open(f"{address}/v1/{path}", json.dumps(body).encode()) as response:
            choice = json.load(response)["choices"][0]
        return " ".join((choice["text"] if "text" in choice else choice["message"]["content"]).split())

    with ThreadPoolExecutor(SLOTS) as pool:
        return list(pool.map(ask, requests))


@contextmanager
def recorded_requests():
    """Give a list that gets every request which reaches a model in this process, with its reply."""
    recorded, complete = [], LocalBackend.complete

    def recording(backend, requests):
        replies = complete(backend, requests)
        recorded.extend(zip(requests, replies, strict=True))
        return replies

    LocalBackend.complete = recording
    try:
        yield recorded
    finally:
        LocalBackend.complete = complete


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("prefix", help="the test set: PREFIX.SOURCE and PREFIX.TARGET")
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--peer", help="a llama-server program to measure too")
    parser.add_argument("--every", type=int, default=10, help="use every Nth line")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    source, target = arguments.source, arguments.target
    lines, references = (
        Path(f"{arguments.prefix}.{language}").read_text("utf-8").rstrip("\n").split("\n")[:: arguments.every]
        for language in (source, target)
    )
    engine = open_gguf(arguments.model, name=arguments.model.name, threads=arguments.threads)
    translator = xindaya.Translator(engine, source, target)
    # The dictionary and the checks are loaded by the first sentence.
    translator.translate(lines[0])
    options = xindaya.Options(source=source, target=target)
    plain = [engine.family.request(xindaya.Segment(line), options) for line in lines]
    seconds = {}

    def row(name, work, *, is_scored=True, is_timed=True):
        start = time.perf_counter()
        results = work()
        seconds[name] = time.perf_counter() - start
        report = f"{name:40} " + (f"{len(lines) / seconds[name]:5.2f} lines/s" if is_timed else " " * 13)
        if is_scored:
            texts = list(map(str, results))
            bleu = sacrebleu.corpus_bleu(texts, [references], tokenize="zh" if target == "zh" else "13a")
            loops = [one for one, line in zip(results, lines, strict=True) if has_loop(str(one), line)]
            unflagged = [one for one in loops if not getattr(one, "warnings", ())]
            report += (
                f"  BLEU {bleu.score:5.2f}  chrF {sacrebleu.corpus_chrf(texts, [references]).score:5.2f}"
            )
            report += f"  loops {len(loops)}, with no warning {len(unflagged)}"
            report += "".join(f"\n    {one}" for one in unflagged if name == "Xindaya")
        print(report, flush=True)
        return results

    print(f"{len(lines)} lines, {source} to {target}, {arguments.threads} threads, {SLOTS} slots")
    with library_server(arguments.model, arguments.threads) as address:
        bare = row("xllamacpp's server", lambda: ask_all(address, plain))
    row("Xindaya raw", lambda: list(translator.translate_many(lines, raw=True)))
    with recorded_requests() as recorded:
        row("Xindaya", lambda: list(translator.translate_many(lines)))
    requests = [request for request, _ in recorded]
    # Rounding differs between batches, and moves BLEU by about a point. This row is free of that, but for the
    # lines that Xindaya split or masked, which have the server's reply.
    first = {request: reply.content.strip() for request, reply in reversed(recorded)}
    row("Xindaya's first replies", lambda: list(map(first.get, plain, bare)), is_timed=False)
    print(f"Xindaya made {len(requests)} requests: one for each sentence, and its retries.")
    with library_server(arguments.model, arguments.threads) as address:
        row("xllamacpp's server, with those requests", lambda: ask_all(address, requests), is_scored=False)
    row("Xindaya raw, one at a time", lambda: [translator.translate(line, raw=True) for line in lines])
    ratios = [
        ("Xindaya raw", "xllamacpp's server"),
        ("Xindaya", "xllamacpp's server"),
        ("Xindaya", "xllamacpp's server, with those requests"),
        ("Xindaya raw", "Xindaya raw, one at a time"),
    ]
    if arguments.peer:
        with program_server(arguments.peer, arguments.model, arguments.threads) as address:
            row("llama-server", lambda: ask_all(address, plain))
        ratios += [("Xindaya raw", "llama-server"), ("Xindaya", "llama-server")]
    for ours, other in ratios:
        print(f"{ours} against {other}: {seconds[other] / seconds[ours]:.2f} times the throughput")


if __name__ == "__main__":
    main()
