"""Kills, full disks, closed streams and a lack of memory."""

import errno
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from unittest import mock

import pytest

import xindaya
from tests.support import toy_corpus
from tests.support.command import COMMAND, run
from tests.support.mutations import ROUNDS
from tests.support.storage_jobs import JOBS, contents, replace_tree
from xindaya.cli.failures import exit_for
from xindaya.core import atomic
from xindaya.server.replies import as_http_error

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs a shell's limits and /dev/full")
CONVERT = ["corpus", "convert", "--from", "de", "--to", "en"]
SEVERAL_FILES = ("convert", "split")


@contextmanager
def before_each(name, action):
    """`action` gets the number of the call."""
    original, calls = getattr(os, name), count()
    with mock.patch(f"os.{name}", lambda *arguments: (action(next(calls)), original(*arguments))[1]):
        yield


@pytest.fixture(params=JOBS)
def job(request, home, tmp_path):
    """Its name, a call that replaces what an older one stored, and what the folder holds before and after."""
    home.mkdir()
    JOBS[request.param](home, 0)
    older = shutil.copytree(home, tmp_path / "older")
    JOBS[request.param](home, 1)
    new = contents(home)
    replace_tree(home, older)
    assert contents(home) != new
    return request.param, lambda: JOBS[request.param](home, 1), contents(home), new


def some(steps):
    """The first few and the last few, unless the tests are lengthened."""
    return steps if ROUNDS > 1 or len(steps) < 6 else [*steps[:2], *steps[-3:]]


def test_a_kill_at_any_step_loses_nothing_and_the_next_run_clears_up(job, home, tmp_path):
    name, work, old, new = job
    states = []
    with before_each("replace", lambda step: states.append(shutil.copytree(home, tmp_path / str(step)))):
        work()
    for state in some(states):
        replace_tree(home, state)
        found = contents(home, hidden=False)
        if name in SEVERAL_FILES:
            assert all(found[file] in (old[file], new[file]) for file in old)
        elif found not in (old, new):
            (aside,) = home.rglob(".*.old")
            assert not found and sorted(contents(aside).values()) == sorted(old.values())
        atomic._leftovers.cache_clear()
        work()
        assert contents(home) == new


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_full_disk_or_ctrl_c_at_any_step_keeps_the_older_output(job, call, home, tmp_path):
    name, work, old, new = job
    error = OSError(errno.ENOSPC, "No space") if call == "fsync" else KeyboardInterrupt()
    steps = []
    with before_each(call, steps.append):
        work()
    for chosen in steps[:1] if name in SEVERAL_FILES and call == "replace" else some(steps):

        def fail(step, chosen=chosen):
            if step == chosen:
                raise error

        replace_tree(home, tmp_path / "older")
        with before_each(call, fail), pytest.raises((type(error), xindaya.XindayaError)):
            work()
        if name == "translate":
            # The saved work stays on purpose.
            next(home.rglob(".a.resume")).unlink()
        is_cleared_up = name != "train"
        assert contents(home, hidden=is_cleared_up) in ([old] if is_cleared_up else [old, new])
        work()
        assert contents(home) == new


def test_the_next_run_removes_what_a_killed_process_left(tmp_path):
    (output := tmp_path / "out.tsv").write_bytes(b"older")
    with subprocess.Popen(
        [*COMMAND, *CONVERT, "-", "-o", output, "--overwrite"], stdin=subprocess.PIPE
    ) as process:
        while len(list(tmp_path.iterdir())) == 1:
            process.stdin.write(b"Hund\tdog\n" * 10_000)
            time.sleep(0.02)
        process.kill()
    assert output.read_bytes() == b"older"
    run(*CONVERT, "-", "-o", output, "--overwrite", stdin=b"Baum\ttree\n")
    assert contents(tmp_path) == {"out.tsv": b"Baum\ttree\n"}


def test_of_two_writers_one_wins_whole_and_the_other_is_told(tmp_path):
    with pytest.raises(xindaya.InputError, match="Another process"), atomic.atomic_file(tmp_path / "a"):
        atomic._leftovers.cache_clear()
        with atomic.atomic_file(tmp_path / "a") as second:
            second.write(b"second")
    assert contents(tmp_path) == {"a": b"second"}


@on_linux
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ('"$@" >/dev/full', 1, "Error: No space left on device. Free some space"),
        # Under the limit, Python would leave bytecode that is cut short, and break later imports.
        (
            'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 "$@" -o out.xlsx',
            1,
            "Error: File too large. Free some space",
        ),
        ('"$@" -o out.tsv 2>/dev/full', 0, ""),
        ('"$@" -o out.tsv <&- >&- 2>&-', 0, ""),
    ],
)
def test_streams_that_are_full_or_closed(line, status, message, tmp_path):
    corpus = toy_corpus.written(tmp_path / "in.tsv", toy_corpus.pairs(500))
    result = run(*CONVERT, corpus, command=["sh", "-c", line, "sh", *COMMAND], cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (status, status)
    assert result.stderr.startswith(message)
    assert len(contents(tmp_path)) == 2 - status


def test_ctrl_c_waits_for_llvm_and_is_not_lost_in_a_destructor():
    script = """if True:
        import signal, time, xindaya.cli.commands, xindaya.cli.main
        class Garbage:
            def __del__(self): raise KeyboardInterrupt
        def app(**_):
            code = "raise_signal(SIGTERM); print('whole')"
            try:
                exec(code, vars(signal) | {"__name__": "llvmlite.binding.ffi"})
                for _ in range(2000): time.sleep(0.01)
            except KeyboardInterrupt:
                Garbage()
            for _ in range(2000): time.sleep(0.01)
        xindaya.cli.commands.app = app
        xindaya.cli.main.main()"""
    result = run(command=[sys.executable, "-c", script])
    assert (result.returncode, result.stdout, result.stderr) == (130, "whole\n", "")


@pytest.mark.parametrize(
    ("cause", "status", "message"),
    [
        (KeyboardInterrupt(), 130, None),
        (MemoryError(), 1, "out of memory"),
        (RuntimeError("can't start new thread"), 1, "out of memory"),
        (OSError(errno.ENOMEM, "Cannot allocate"), 1, "out of memory"),
        (OSError(errno.ENOSPC, "No space"), 1, "No space"),
    ],
)
def test_a_cause_is_found_inside_a_librarys_own_error(cause, status, message):
    wrapped = ImportError("it failed")
    assert exit_for(wrapped) is None
    wrapped.__cause__ = cause
    found_status, found = exit_for(wrapped)
    assert (found_status, found and found.partition(".")[0]) == (status, message)


def test_the_server_names_a_lack_of_space_or_memory():
    errors = OSError(errno.ENOSPC, "No space"), MemoryError()
    assert [as_http_error(error, {}).status_code for error in errors] == [507, 503]
