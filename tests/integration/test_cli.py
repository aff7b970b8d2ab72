import json
import os
import signal
import subprocess
import sys
import time

import pytest

import xindaya
from tests.support.command import COMMAND, invoke, run
from tests.support.paths import TINY_MODEL

TRANSLATE = ["translate", "--model", TINY_MODEL]
CAT, KATZE = "The cat sleeps.", "Die Katze schläft."


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *map(str, TRANSLATE), *map(str, arguments)], **pipes)


def test_import_and_help_load_nothing_heavy():
    script = (
        "import sys, xindaya.cli.main\ntry: xindaya.cli.main.main()\n"
        "finally: print('loaded', {'torch', 'numba', 'ctranslate2', 'numpy', 'langcodes'} & set(sys.modules))"
    )
    assert "loaded set()" in run("--help", command=[sys.executable, "-c", script]).stdout


def test_every_public_name_exists():
    assert all(getattr(xindaya, name).__name__ == name for name in xindaya.__all__)
    assert sorted(name for names in xindaya._MODULES.values() for name in names) == sorted(xindaya.__all__)


def test_text_file_and_standard_input_agree(tmp_path):
    content, right = f"{CAT}\n\n42\n{CAT} {CAT}\n", f"{KATZE}\n\n42\n{KATZE} {KATZE}\n"
    (tmp_path / "in.txt").write_text(content)
    assert run(*TRANSLATE, content).stdout == right
    assert run(*TRANSLATE, stdin=content.encode(), env={**os.environ, "LC_ALL": "C"}).stdout == right
    assert run(*TRANSLATE, "-i", tmp_path / "in.txt", "-o", tmp_path / "out.txt").stdout == ""
    assert (tmp_path / "out.txt").read_text("utf-8") == right


def test_json_and_n_best():
    record = json.loads(invoke(*TRANSLATE, CAT, "--json", "--n-best", "3").stdout)
    assert (record["text"], record["warnings"], len(record["alternatives"])) == (KATZE, [], 2)
    assert [KATZE[slice(*link["target"])] for link in record["links"]] == ["Die", "Katze", "schläft", "."]
    rows = [line.split(" ||| ") for line in invoke(*TRANSLATE, CAT, "--n-best", "3").stdout.splitlines()]
    assert [row[1] for row in rows] == [KATZE, *(one["text"] for one in record["alternatives"])]


def test_tokenized():
    assert invoke(*TRANSLATE, CAT, "--tokenized").stdout == "Die Katze schläft .\n"


def test_a_live_pipe_is_answered_line_by_line():
    with start() as process:
        for line, answer in ((CAT, KATZE), ("", ""), ("The dog sleeps.", "Der Hund schläft.")):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{answer}\n"
    assert process.returncode == 0


def test_a_closed_pipe_ends_quietly():
    with start() as process:
        process.stdout.close()
        process.stdin.write(f"{CAT}\n".encode())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_half_output(sent, tmp_path):
    with start("-o", tmp_path / "out.txt") as process:
        process.stdin.write(f"{CAT}\n".encode())
        process.stdin.flush()
        while not any(path.stat().st_size for path in tmp_path.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(sent)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130 and all(".resume" in path.name for path in tmp_path.iterdir())


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_output_may_not_be_the_input(link, tmp_path):
    source = output = tmp_path / "in.txt"
    source.write_text(CAT)
    if link:
        link(source, output := tmp_path / "alias.txt")
    result = invoke(*TRANSLATE, "-i", source, "-o", output)
    assert (result.returncode, source.read_text()) == (1, CAT)
    assert "is the input" in result.stderr


def test_threads_do_not_change_the_bytes():
    lines = "".join(f"The {'cat ' * (number % 3)}dog sleeps {number}.\n" for number in range(300)).encode()
    one, four = (invoke(*TRANSLATE, "--json", "--threads", threads, stdin=lines).stdout for threads in (1, 4))
    assert one == four != ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")  # noqa: PTH110
def test_a_full_disk():
    result = run(*TRANSLATE, CAT, "-o", "/dev/full")
    assert result.returncode == 1
    assert "No space" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([*TRANSLATE, "Hi", "--to", "Germn"], 2, "Did you mean German (de)"),
        ([*TRANSLATE, "Hi", "--to", "zh"], 1, "It translates en -> de"),
        ([*TRANSLATE, "Hi", "--beam", "0"], 2, "from 1 to 100"),
        ([*TRANSLATE, "--encoding", "klingon"], 2, "Unknown encoding"),
        ([*TRANSLATE, "Hi", "-i", "x"], 2, "not both"),
        ([*TRANSLATE, "-i", "missing.txt"], 1, "missing.txt"),
        ([*TRANSLATE, "-i", TINY_MODEL], 2, "Give -o FOLDER"),
        ([*TRANSLATE, "-i", TINY_MODEL / "model.bin"], 1, "binary"),
        ([*TRANSLATE, "Hi", "-o", "no/such/folder.txt"], 1, "Cannot write"),
        (["translate", "Hi"], 2, "--to"),
        (["translate", "Hi", "--to", "de", "--model", "t5-smal"], 1, "Did you mean t5-small"),
        (["translate", "Hi", "--from", "en", "--to", "tlh"], 1, "train a model"),
        (["models", "remove", "../.."], 1, "No model named"),
    ],
)
def test_bad_input_gets_one_message(arguments, status, message):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
