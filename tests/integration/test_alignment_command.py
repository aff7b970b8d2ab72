"""`xindaya align words`, as a user runs it."""

import re
from itertools import chain, islice

import pytest

import xindaya
from tests.support.command import invoke, run
from tests.support.toy_language import toy_corpus


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("".join(f"{source} ||| {target}\n" for source, target in toy_corpus(30)[0]))
    return path


def words(*arguments, **options):
    return invoke("align", "words", *arguments, **options)


def test_an_empty_or_long_pair_gets_an_empty_line_and_a_warning():
    text = f"绿 茶 ||| green tea\n ||| orphan\n茶 ||| tea\n{'a ' * 1500}||| {'b ' * 1500}\n"
    result = words("-", "--tokenized", stdin=text.encode())
    assert (result.returncode, result.stdout) == (0, "0-0 1-1\n\n0-0\n\n")
    assert (
        "line 2: the source is empty" in result.stderr and "line 4: a side has 1,500 words" in result.stderr
    )


def test_train_score_save_and_load(corpus, tmp_path):
    gold = tmp_path / "gold"
    gold.write_text("".join(" ".join(f"{i}-{j}" for i, j in links) + "\n" for links in toy_corpus(10)[1]))
    first = words(
        corpus,
        "--tokenized",
        "--method=ibm2",
        "--iterations=ibm1=2",
        "--gold",
        gold,
        "--save",
        tmp_path / "a",
    )
    assert first.stdout.count("\n") == 30 and re.search(r"Precision \d.*recall \d.*AER \d", first.stderr)
    assert first.stderr.count("log likelihood") == 2 * (2 + 5)
    again = words(corpus, "--load", tmp_path / "a", "--gold", gold, "-o", tmp_path / "links")
    assert (
        (tmp_path / "links").read_text() == first.stdout and again.stdout in first.stderr and not again.stderr
    )
    assert words(corpus, "--load", tmp_path / "a", "--format", "giza").stdout.count("\n") == 90


def test_a_saved_aligner_reads_a_corpus_in_its_own_direction(tmp_path):
    (tmp_path / "a.tsv").write_text("zh\ten\n绿茶。\tGreen tea.\n", encoding="utf-8")
    (tmp_path / "b.tsv").write_text("en\tzh\nTea\t茶\n", encoding="utf-8")
    words(tmp_path / "a.tsv", "--save", tmp_path / "a")
    assert words(tmp_path / "b.tsv", "--load", tmp_path / "a", "--format=words").stdout == "茶 → Tea\n"
    assert (
        "source is zh" in words(tmp_path / "b.tsv", "--load", tmp_path / "a", "--from=en", "--to=zh").stderr
    )


def test_a_formula_stays_text_in_the_lexicon(tmp_path):
    for name in ("words.csv", "words.xlsx"):
        words("-", "--tokenized", "--lexicon", tmp_path / name, stdin=b"=1+1 ||| =1+1\n")
    assert (tmp_path / "words.csv").read_text("utf-8-sig").splitlines()[1].startswith("'=1+1,'=1+1,1,")
    assert list(xindaya.read_corpus(tmp_path / "words.xlsx")) == [("=1+1", "=1+1")]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--save", "a", "--load", "b"], 2, "--save"),
        (["--iterations", "many"], 2, "--iterations"),
        (["--format", "giza", "--direction", "both"], 2, "one direction"),
        (["--save", "a", "-o", "a/links"], 2, "aligner alone"),
        (["--load", "nowhere"], 1, "not an aligner"),
        (["--gold", "nowhere"], 1, "nowhere"),
        (["--save", "."], 1, "other than an aligner"),
        (["-o", "corpus.txt"], 1, "would be lost"),
        (["--lexicon", "no/words.csv"], 1, "Cannot write"),
    ],
)
def test_a_mistake_is_reported_before_training(corpus, arguments, status, message):
    result = words(corpus, *arguments, cwd=corpus.parent)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_a_second_process_compiles_nothing(corpus):
    run("align", "words", corpus, "--tokenized")
    assert "Compiling" not in run("align", "words", corpus, "--tokenized").stderr


@pytest.mark.parametrize(("method", "bar"), [("best", 6), ("diagonal", 15.8)])
def test_the_error_rate_on_hansards(data, method, bar):
    folder = data / "hansards-fr-en"
    parts = (
        xindaya.read_corpus(folder / part, source="fr", target="en") for part in ("test", "dev", "train")
    )
    pairs = chain.from_iterable(islice(part, 100_000) for part in parts)
    found = xindaya.align_words(pairs, method=method, tokenized=True, lowercase=True)
    assert found.score(folder / "test.gold").aer < bar
