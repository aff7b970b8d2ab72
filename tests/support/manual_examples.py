"""Runs the examples in the manual's pages.

- Every `sh` and `python` block runs, in order, in one folder. The Python blocks share a namespace.
- A `text` block straight after one must appear in what it printed, on either stream. `...` stands for
  anything, and all white space is alike. A command may fail only if that text has `Error:` or `Error,`.
- A block after the line `<!-- not run: REASON -->` is skipped.

`xindaya` commands run in this process, with no network. They may have `|`, `&&`, `<`, `>` and `>>` around
them, but no variables or wildcards. `xindaya serve` runs in the background on a free port, which then stands
for its address. Other lines go to `sh`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock
from urllib.request import urlopen

import pytest
from markdown_it import MarkdownIt

from tests.support.command import contents_of, process_kept, run_here, scratch_stream
from tests.support.serving import serving

_NOT_RUN = re.compile(r"<!-- not run: \S.* -->\s*")
_COMMAND = re.compile(r".*<<-?\s*['\"]?(\w+)['\"]?.*\n(?:.*\n)*?\1\n|(?:.*\\\n)*.*\n")
_TOO_MUCH = re.compile(r"llm:|\.serve\(|pip install|scripts/test|dask |torchrun|minutes[ =][1-9]|tail -f")
_ADDRESS = re.compile(r"(?:\w+://[\w.-]+|localhost|\d+\.\d+\.\d+\.\d+):\d+")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str
    output: str | None
    is_run: bool

    def __str__(self):
        return f"{self.page.name}, line {self.line}"


def blocks_of(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.type == "fence" and token.info in ("sh", "python"):
            output = after.content if after and after.type == "fence" and after.info == "text" else None
            is_run = not (before and _NOT_RUN.fullmatch(before.content))
            yield Block(page, token.map[0] + 1, token.info, token.content, output, is_run)


def commands_of(code):
    """Each line, with the lines that continue it and its here-document."""
    return [found[0] for found in _COMMAND.finditer(code) if found[0].strip()[:1] not in ("", "#")]


def pipelines_of(command):
    """The words of each stage of each pipeline, in the command's first line."""
    lexer = shlex.shlex(command.replace("\\\n", " ").split("\n")[0], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    pipelines = [[[]]]
    for word in lexer:
        if word == "&&":
            pipelines.append([[]])
        elif word == "|":
            pipelines[-1].append([])
        elif word != "&":
            pipelines[-1][-1].append(word)
    return pipelines


def redirections_of(words):
    """The words of a stage without its redirections, and those, as {operator: file}."""
    plain, files, words = [], {}, iter(words)
    for word in words:
        if word in ("<", ">", ">>"):
            files[word] = Path(next(words))
        else:
            plain.append(word)
    return plain, files


def appears(expected, printed):
    printed, position = " ".join(printed.split()), 0
    for part in expected.split("..."):
        part = " ".join(part.split())
        position = printed.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return True


def run_pages(pages, folder):
    """Run the pages as one, in `folder`. The first example that goes wrong fails the test."""
    with ExitStack() as stack:
        stack.enter_context(chdir(folder))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        # The library reads the variable at its import, and would stay offline for later tests.
        stack.enter_context(mock.patch("huggingface_hub.constants.HF_HUB_OFFLINE", True))
        stack.enter_context(mock.patch.dict(os.environ, PATH=path, HF_HUB_OFFLINE="1", no_proxy="*"))
        reader = _Reader(stack)
        for page in pages:
            for block in blocks_of(page):
                if block.is_run:
                    reader.follow(block)


class _Reader:
    def __init__(self, stack):
        self._stack, self._namespace, self._servers = stack, {"__name__": "__main__"}, {}

    def follow(self, block):
        with _captured() as (output, errors):
            failure = self._python(block) if block.language == "python" else self._shell(block)
            printed = (contents_of(errors) + contents_of(output)).decode(errors="replace")
            other_order = (contents_of(output) + contents_of(errors)).decode(errors="replace")
        for written, real in self._servers.items():
            printed, other_order = printed.replace(real, written), other_order.replace(real, written)
        if failure and not re.search("Error[:,]", block.output or ""):
            pytest.fail(f"{block}: `{failure.strip()}` failed:\n{printed}", pytrace=False)
        if block.output and not (appears(block.output, printed) or appears(block.output, other_order)):
            pytest.fail(f"{block}: the page shows\n{block.output}but it printed\n{printed}", pytrace=False)

    def _redirected(self, code, block):
        """An example reaches only the servers that its page has started."""

        def real(found):
            host, _, port = found[0].rpartition(":")
            if f":{port}" not in self._servers or not host.endswith(("127.0.0.1", "localhost")):
                pytest.fail(f"{block}: the page started no server at {found[0]}. Mark the block as not run.")
            return host + self._servers[f":{port}"]

        if _TOO_MUCH.search(block.code):
            pytest.fail(
                f"{block}: this needs the network, another server or a long time. Mark the block as not run."
            )
        return _ADDRESS.sub(real, code)

    def _python(self, block):
        code = "\n" * block.line + self._redirected(block.code, block)
        with process_kept():
            exec(compile(code, block.page, "exec"), self._namespace)

    def _shell(self, block):
        """Gives the command that failed, if one did."""
        for command in commands_of(block.code):
            command = self._redirected(command, block)
            pipelines = pipelines_of(command)
            if not any(stage[0] in ("xindaya", "cd", "export") for each in pipelines for stage in each):
                pipelines = [[["sh", "-c", command]]]
            if not all(map(self._pipeline, pipelines)):
                return command
        return None

    def _pipeline(self, stages):
        data = b""
        for stage in stages:
            words, files = redirections_of(stage)
            status, data = self._stage(words, files["<"].read_bytes() if "<" in files else data)
            for operator in files.keys() - {"<"}:
                with files[operator].open("ab" if operator == ">>" else "wb") as file:
                    file.write(data)
                data = b""
            if status:
                break
        sys.stdout.buffer.write(data)
        return not status

    def _stage(self, words, data):
        """Gives the exit status and the standard output."""
        match words:
            case ["cd", folder]:
                os.chdir(folder)
            case ["export", setting]:
                os.environ.update([setting.split("=", 1)])
            case ["xindaya", "serve", *arguments] if "--help" not in arguments:
                return 0, self._serve(arguments).encode()
            case ["xindaya", *arguments]:
                return run_here(arguments, data)
            case _:
                for program in re.findall(r"\b(?:sh|curl)(?= )", " ".join(words)):
                    if not shutil.which(program):
                        pytest.skip(f"it needs {program} on the PATH")
                sys.stderr.flush()
                result = subprocess.run(words, input=data, stdout=subprocess.PIPE, stderr=sys.stderr)
                return result.returncode, result.stdout
        return 0, b""

    def _serve(self, arguments):
        port = arguments[arguments.index("--port") + 1] if "--port" in arguments else "5000"
        server = self._stack.enter_context(serving(*arguments, "--host", "127.0.0.1", "--port", "0"))
        urlopen(f"{server.url}/health").close()
        self._servers[f":{port}"] = ":" + server.url.rpartition(":")[2]
        return server.log


@contextmanager
def _captured():
    with (
        scratch_stream() as output,
        scratch_stream() as errors,
        redirect_stdout(output),
        redirect_stderr(errors),
    ):
        yield output, errors
