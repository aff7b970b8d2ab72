"""How the commands that take a corpus end: on good input, on bad input, and on Ctrl-C."""

import json
import signal
import subprocess
import sys

import pytest

from tests.support.command import COMMAND, invoke, run
from tests.support.paths import TINY_MODEL
from xindaya import evaluate, write_corpus

PAIRS = [("The cat sleeps.", "Die Katze schläft."), ("The dog runs.", "Der Hund läuft.")]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("stats a --from en", 1, "a.en has 2, a.de has 1. Line 2 has no partner"),
        ("stats a", 2, "Choose a language with --from"),
        ("convert cut.tmx -o out.tsv", 1, "cut.tmx, line 2: malformed XML"),
        ("clean a.csv --to ja -o out.tsv", 1, "a.csv, line 1: the header has no Japanese"),
        ("split wide.tsv -o out", 1, "wide.tsv, line 1: there are 3 columns"),
        ("clean a.csv --rejected -", 2, "--rejected FILE"),
        ("clean a.csv --rejected out.xls", 2, "Use .tsv"),
        ("clean a.csv --json", 2, "Give -o FILE"),
        ("convert", 2, "Give a CORPUS"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(arguments, status, message, tmp_path):
    files = {
        "a.en": "one\ntwo\n",
        "a.de": "eins\n",
        "a.csv": "en,de\none,eins\n",
        "cut.tmx": "<tmx><body>\n<tu>",
        "wide.tsv": "one\teins\tun\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = invoke("corpus", *arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == set(files)


def test_stats_saves_what_it_prints(tmp_path):
    result = run("corpus", "stats", "-", "--json", "-o", tmp_path / "a.json", stdin=b"one\teins\n")
    assert json.loads(result.stdout) == json.loads((tmp_path / "a.json").read_text())


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize(
    "arguments", ["convert -o a.xlsx", "clean -o a.tsv --rejected b.csv", "split -o parts/first"]
)
def test_ctrl_c_leaves_nothing(arguments, tmp_path):
    with subprocess.Popen(
        [*COMMAND, "corpus", *arguments.split(), "-", "--from", "en", "--to", "de"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # This is more than a pipe holds, so the command is well under way when it has been taken.
        process.stdin.write(f"{'one ' * 50}\t{'eins ' * 50}\n".encode() * 2000)
        process.stdin.flush()
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.tmx", "a.xlf", "a.po", "a.csv", "a.xlsx", "a.jsonl.gz", "a.de-en"])
def test_evaluate_reads_every_form_in_the_direction_of_the_model(name, tmp_path):
    write_corpus(PAIRS, tmp_path / "plain", source="en", target="de")
    write_corpus([pair[::-1] for pair in PAIRS], tmp_path / name, source="de", target="en")
    assert evaluate(tmp_path / name, TINY_MODEL) == evaluate(tmp_path / "plain", TINY_MODEL)
