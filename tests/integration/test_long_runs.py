"""The command on a file long enough for worker processes: the same bytes, also after a kill or Ctrl-C."""

import itertools
import os
import signal
import subprocess
import time

import pytest

from tests.support.command import COMMAND, run

pytestmark = pytest.mark.slow
RULES = ["translate", "--model", "rules", "--from", "zh", "--to", "en", "--json"]


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    """A file of 1,440 different sentences, and its translation by one thread."""
    words = "我 你 他 她 老师 学生".split(), "喜欢 买了 需要 看见".split(), "茶 书 水 苹果".split(), range(15)
    path = tmp_path_factory.mktemp("long") / "in.txt"
    lines = (
        f"{who}{does}{what}，这是第{number}次。\n" for who, does, what, number in itertools.product(*words)
    )
    path.write_text("".join(lines), "utf-8")
    return path, run(*RULES, "-i", path, "--threads", 1).stdout


def test_worker_processes_give_the_bytes_of_one_thread(long_file):
    path, expected = long_file
    assert run(*RULES, "--threads", 3, stdin=path.read_bytes()).stdout == expected


@pytest.mark.skipif(os.name == "nt", reason="Windows has no process groups to signal")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes(long_file, tmp_path, name):
    path, expected = long_file
    arguments = [*RULES, "-i", str(path), "-o", str(tmp_path / "out.jsonl"), "--threads", "2"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, process_group=0) as process:
        while sum(one.stat().st_size for one in tmp_path.glob(".out.jsonl.resume*")) < 100_000:
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, getattr(signal, name))
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert not (tmp_path / "out.jsonl").exists()
    assert "Resuming" in run(*arguments).stderr
    assert (tmp_path / "out.jsonl").read_text("utf-8") == expected
    assert not list(tmp_path.glob(".*"))
