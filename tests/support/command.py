"""Runs the `xindaya` command as a user would."""

import gc
import logging
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager, nullcontext, redirect_stderr
from unittest import mock

from xindaya.cli.main import main

COMMAND = [sys.executable, "-m", "xindaya"]


def run(*arguments, stdin=b"", command=COMMAND, **options):
    """Run the command in a process of its own. No run may end in a traceback."""
    result = subprocess.run(
        [*command, *map(str, arguments)], input=stdin, capture_output=True, timeout=300, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result


def invoke(*arguments, stdin=b"", cwd=None):
    """Run the command in this process, which is far quicker, and return what `run` would."""
    arguments = list(map(str, arguments))
    with chdir(cwd) if cwd else nullcontext(), scratch_stream() as stderr, redirect_stderr(stderr):
        status, output = run_here(arguments, stdin)
        return subprocess.CompletedProcess(
            arguments, status or 0, output.decode(), contents_of(stderr).decode()
        )


def run_here(arguments, data=b""):
    """Run the command in this process, and return its exit status and its standard output."""
    with _input(data) as stdin, scratch_stream() as stdout, process_kept():
        with mock.patch.multiple(sys, argv=["xindaya", *arguments], stdin=stdin, stdout=stdout):
            try:
                main()
            except SystemExit as end:
                return end.code, contents_of(stdout)
        return 0, contents_of(stdout)


@contextmanager
def process_kept():
    """Undo what a program may set for its whole process."""
    loggers = [
        (log, log.handlers[:], log.level, log.propagate) for log in map(logging.getLogger, ("", "xindaya"))
    ]
    threshold = gc.get_threshold()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    on_signal = {number: signal.getsignal(number) for number in numbers}
    try:
        with mock.patch("gc.freeze"), mock.patch("sys.unraisablehook", sys.unraisablehook):
            yield
    finally:
        gc.set_threshold(*threshold)
        for number, handler in on_signal.items():
            signal.signal(number, handler)
        for log, handlers, level, propagate in loggers:
            log.handlers, log.propagate = handlers, propagate
            log.setLevel(level)


@contextmanager
def _input(data):
    """Open `data` for reading only, as standard input is: gzip goes by a file's mode."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        with open(file.fileno(), encoding="utf-8", newline="", closefd=False) as stream:
            yield stream


def scratch_stream():
    return tempfile.TemporaryFile("a+", encoding="utf-8", newline="")


def contents_of(file):
    file.flush()
    file.buffer.seek(0)
    return file.buffer.read()
