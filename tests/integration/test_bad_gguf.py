"""A GGUF file that cannot be used gets one message, and llama.cpp never crashes in the caller's process."""

import os
import subprocess
import sys
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import pytest

from tests.support.command import invoke, run
from tests.support.tiny_gguf import WIDTH, write_tiny_gguf
from xindaya.core.errors import ModelError
from xindaya.core.threads import STOP, Stopped
from xindaya.engines.llm.completion import CompletionRequest
from xindaya.engines.llm.gguf import memory, trial
from xindaya.engines.llm.gguf.backend import LocalBackend
from xindaya.engines.llm.gguf.header import read_header

TRANSLATE = ("translate", "--from", "zh", "--to", "en", "--threads", "1", "--model")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")


@pytest.fixture(autouse=True)
def no_earlier_trials(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "模型 1.gguf"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Return a function that gives a child process some code in place of xllamacpp."""

    def install(code):
        (tmp_path / "xllamacpp.py").write_text(f"import os, signal, sys, time\n{code}", "utf-8")
        monkeypatch.syspath_prepend(tmp_path)

    return install


def refusal(path, command=invoke):
    """Return the one line that the command prints for a model, having written nothing."""
    source, output = path.with_name("in.txt"), path.with_name("out.txt")
    source.write_text("你好。\n", "utf-8")
    result = command(*TRANSLATE, path, "-i", source, "-o", output)
    assert (result.returncode, result.stdout, output.exists()) == (1, "", False)
    [message] = result.stderr.splitlines()
    assert str(path) in message
    return message


def test_what_the_header_shows_is_refused_without_a_trial(path, monkeypatch):
    monkeypatch.delattr(trial, "_run_child")
    assert "There is no file" in refusal(path)
    path.write_bytes(b"<html>403</html>")
    assert "is not a GGUF file" in refusal(path)
    whole = write_tiny_gguf(path).read_bytes()
    path.write_bytes(whole[:-1])
    assert "is cut short" in refusal(path)
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    assert "unfinished download" in refusal(path)
    write_tiny_gguf(path, tensors={"output_norm.weight": np.full(WIDTH, np.nan, np.float32)})
    assert "not numbers" in refusal(path)
    write_tiny_gguf(path, metadata={"general.architecture": "hy_v9"})
    assert "unknown architecture 'hy_v9'" in refusal(path)
    write_tiny_gguf(path)
    monkeypatch.setattr(memory, "total_memory", lambda: 10**8)
    assert "too large for the memory" in refusal(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf8_is_refused(tmp_path):
    path = write_tiny_gguf(tmp_path / os.fsdecode("翻译.gguf".encode("gbk")))
    with pytest.raises(ModelError, match="Rename or move it"):
        trial.try_model(read_header(path), "cpu")


def test_an_assertion_in_llama_cpp_becomes_the_commands_only_output(path):
    write_tiny_gguf(path, metadata={"hunyuan-dense.rope.scaling.type": "dynamic"})
    assert "(GGML_ASSERT(hparams.rope_scaling_type" in refusal(path, run)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tensors": {"blk.0.attn_qkv.weight": None}}, r"\(it crashes\)"),
        ({"tensors": {"blk.0.ffn_up.weight": np.full((WIDTH, WIDTH), np.nan, np.float32)}}, "give NaN"),
        ({"metadata": {"tokenizer.ggml.pre": "new"}}, r"\(unknown pre-tokenizer type: 'new'\)"),
        ({"template": "{{ .Prompt }}"}, "cannot run the chat template of"),
    ],
)
def test_a_fault_that_only_running_shows_is_named(path, changes, cause):
    with pytest.raises(ModelError, match=cause):
        trial.try_model(read_header(write_tiny_gguf(path, "qwen35", **changes)), "cpu")


def test_a_split_model_is_tried_once_and_generates_as_the_whole_one_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = write_tiny_gguf(Path("whole.gguf"))
    first = write_tiny_gguf(Path("split.gguf"), split_max_tensors=13)
    second = Path("split-00002-of-00002.gguf")
    trial.try_model(read_header(second), "cpu")
    monkeypatch.delattr(trial, "_run_child")
    trial.try_model(read_header(first), "cpu")
    requests = [CompletionRequest(prompt="你好", max_tokens=8)]
    [expected], [reply] = (
        LocalBackend(read_header(one), 1, "cpu").complete(requests) for one in (whole, second)
    )
    assert reply.content == expected.content != ""


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        pytest.param("signal.raise_signal(signal.SIGILL)", "such as AVX2", marks=posix_only),
        pytest.param("signal.raise_signal(signal.SIGKILL)", "lack of memory", marks=posix_only),
        ("raise ImportError('libcudart.so.12: no such file')", "(libcudart.so.12: no such file)"),
        ("os._exit('cpu' not in sys.argv)", "on the GPU (it crashes). Pass --device cpu"),
    ],
)
def test_a_fault_of_the_machine_is_not_blamed_on_the_file(path, stand_in, code, cause):
    stand_in(code)
    assert cause in refusal(write_tiny_gguf(path))


def test_a_trial_that_is_stopped_leaves_no_process_and_no_record(path, stand_in, tmp_path):
    stand_in("time.sleep(600)")
    before, stop = psutil.Process().children(), Event()
    stop.set()
    token = STOP.set(stop)
    try:
        with pytest.raises(Stopped):
            trial.try_model(read_header(write_tiny_gguf(path)), "cpu")
    finally:
        STOP.reset(token)
    assert set(psutil.Process().children()) <= set(before)
    assert not (tmp_path / "cache").exists()


def test_a_model_that_was_never_asked_can_be_freed(tmp_path):
    """xllamacpp waits for ever if it is freed just after it starts, so this runs in a process of its own."""
    path = write_tiny_gguf(tmp_path / "tiny.gguf", "llama")
    script = "import sys, pathlib; from xindaya.engines.llm.gguf.llama_cpp import LlamaCpp\n"
    script += "for _ in range(20): LlamaCpp(pathlib.Path(sys.argv[1]), 256, 1, 'cpu')"
    assert subprocess.run([sys.executable, "-c", script, path], timeout=120).returncode == 0
