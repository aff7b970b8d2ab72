import gzip
import json
import random
import tarfile

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.naive_statistical import backed_off, kneser_ney, read_arpa
from tests.support.paths import FIXTURES

TEA = ["tea is hot", "ice is cold"]
ARPA = """
\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-1.0\t<unk>\t0
-99\t<s>\t-0.3
-0.5\t</s>\t0
-0.4\ttea\t-0.3

\\2-grams:
-0.2\t<s> tea
-0.2\ttea </s>

\\end\\
"""


def random_text(seed, size=60):
    generator = random.Random(seed)
    words = [f"w{number}" for number in range(generator.choice([3, 40]))]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [generator.choices(words, weights, k=generator.randint(1, 8)) for _ in range(size)]


def trained(sentences, **options):
    return xindaya.train_language_model(map(" ".join, sentences), tokenized=True, **options)


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.arpa").write_bytes(text.encode(encoding))
    return xindaya.load_language_model(tmp_path / "a.arpa")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("order", "prune"), [(1, ()), (2, ()), (3, (0, 1)), (4, (0, 0, 1)), (3, (2, 2, 3)), (12, ())]
)
def test_estimates_follow_the_definition_and_sum_to_one(seed, order, prune):
    sentences = random_text(seed)
    model, expected = trained(sentences, order=order, prune=prune), kneser_ney(sentences, order, prune)
    words = [word for word in model.vocabulary if word != "<s>"]
    for sentence in [*sentences[:3], *random_text(seed + 9, 3)]:
        known = ["<s>", *(word if word in words else "<unk>" for word in sentence)]
        for context in (known[:end] for end in range(1, len(known) + 1)):
            found = [10 ** model.log10_probability(word, context) for word in words]
            assert found == pytest.approx([expected(word, context) for word in words], rel=1e-4)
            assert sum(found) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", ["a.arpa", "a.arpa.gz", "a.lm"])
@pytest.mark.parametrize("order", [1, 4, 12])
def test_a_saved_model_scores_alike(tmp_path, name, order):
    model, text = trained(random_text(1), order=order), list(map(" ".join, random_text(2)))
    model.save(tmp_path / name)
    again = xindaya.load_language_model(tmp_path / name)
    assert again.sizes == model.sizes
    assert list(again.score_many(text)) == pytest.approx(list(model.score_many(text)), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_an_arpa_file_with_missing_contexts_backs_off_as_defined(tmp_path, seed):
    generator = random.Random(seed)
    trained(random_text(seed), order=4).save(tmp_path / "whole.arpa")
    whole = read_arpa((tmp_path / "whole.arpa").read_text().splitlines())
    arpa = {gram: values for gram, values in whole.items() if len(gram) == 1 or generator.random() < 0.6}
    orders = [[gram for gram in arpa if len(gram) == n] for n in range(1, 5)]
    lines = ["\\data\\", *(f"ngram {n}={len(grams)}" for n, grams in enumerate(orders, 1))]
    for n, grams in enumerate(orders, 1):
        generator.shuffle(grams)
        lines += [f"\\{n}-grams:", *(f"{arpa[gram][0]} {' '.join(gram)} {arpa[gram][1]}" for gram in grams)]
    model = loaded(tmp_path, "\n".join([*lines, "\\end\\"]))
    for sentence in random_text(seed):
        words = ["<s>", *sentence, "</s>"]
        expected = sum(backed_off(arpa, words[n], words[:n]) for n in range(1, len(words)))
        assert model.score(" ".join(sentence)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("text", "order"), [(TEA, 3), (["茶 很 热", "冰 很 冷", "茶 很 冷"], 5)])
def test_a_tiny_text_gets_fixed_discounts_and_a_notice(caplog, text, order):
    caplog.set_level("INFO", "xindaya")
    model = xindaya.train_language_model(text, order=order, tokenized=True)
    assert "fixed" in caplog.text
    context, words = ["<s>", *text[0].split()[:2]], set(model.vocabulary) - {"<s>"}
    assert sum(10 ** model.log10_probability(word, context) for word in words) == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [
        ARPA.replace("ngram 1=4", "ngram  1=    4"),
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\n", "\r"),
        ARPA.replace("\t", "  "),
        "Written by another tool.\n" + ARPA.replace("\n\n", "\n").replace("<unk>", "<UNK>"),
        ARPA.replace("-99", "-inf"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arpa_is_read_leniently(tmp_path, text, encoding):
    assert list(loaded(tmp_path, text, encoding).score_many(["tea", "milk"])) == pytest.approx([-0.4, -1.8])


def test_arpa_may_have_only_unigrams_and_no_unknown_word(tmp_path):
    model = loaded(tmp_path, "\\data\\\nngram 1=3\n\\1-grams:\n-99 <s>\n-0.5 </s>\n-0.4 a\u3000b\n\\end\\\n")
    assert list(model.score_many(["a\u3000b", "c"], tokenized=True)) == pytest.approx([-0.9, -100.5])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ngram 2=2", "ngram 2=3", "promises 3"),
        ("ngram 2=2", "ngram 3=2", "line 4: the orders must count up"),
        ("tea </s>", "milk </s>", "line 14: 'milk' is not a 1-gram"),
        ("-0.4", "much", "line 10"),
        ("-0.4", "nan", "line 10"),
        ("\\end\\", "", "end.* is missing"),
        ("\\data\\", "", "not a language model"),
        ("-0.5\t</s>", "-0.5\tice", "no 1-gram for </s>"),
    ],
)
def test_a_faulty_arpa_file_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(xindaya.InputError, match=message):
        loaded(tmp_path, ARPA.replace(old, new))


def test_blank_lines_and_other_tools_markers_change_nothing():
    marked = ["<s> tea is hot </s>", "", "  ", "ice\tis  cold "]
    one, other = (xindaya.train_language_model(text, tokenized=True) for text in (TEA, marked))
    assert one.perplexity(TEA, tokenized=True) == other.perplexity(marked, tokenized=True)


@pytest.mark.parametrize("options", [{"order": 0}, {"order": 2.5}, {"prune": [1, 0]}, {"prune": "1"}])
def test_bad_options_are_refused(options):
    with pytest.raises(xindaya.UsageError):
        xindaya.train_language_model(TEA, **options)


def test_a_cut_or_altered_file_never_crashes(tmp_path, monkeypatch):
    # As for a file that has no checksum.
    monkeypatch.setattr("xindaya.formats.mapped.verify", lambda *arguments: True)
    trained(random_text(1), order=3).save(tmp_path / "a.lm")
    whole, generator = (tmp_path / "a.lm").read_bytes(), random.Random(1)
    for number, size in enumerate([9, 100, len(whole) // 2, len(whole) - 1]):
        (tmp_path / f"{number}.cut").write_bytes(whole[:size])
        with pytest.raises(xindaya.ModelError, match="cut short"):
            xindaya.load_language_model(tmp_path / f"{number}.cut")
    scored = 0
    for number in range(60):
        altered = bytearray(whole)
        for _ in range(number + 1):
            altered[generator.randrange(200 if number % 10 else 9, len(whole))] = generator.randrange(256)
        (tmp_path / f"{number}.lm").write_bytes(altered)
        try:
            model = xindaya.load_language_model(tmp_path / f"{number}.lm")
            scored += model.perplexity(map(" ".join, random_text(1))).words > 0
            model.save(tmp_path / "a.arpa")
        except xindaya.ModelError:
            pass
    assert scored


def test_a_stored_model_of_format_1_opens(tmp_path):
    with tarfile.open(FIXTURES / "statistical-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    model = xindaya.load_language_model(tmp_path / "tea.lm")
    assert (model.language, model.sizes) == ("en", (8, 8, 6))
    assert model.score("tea is cold") == pytest.approx(
        xindaya.train_language_model(TEA, order=3).score("tea is cold")
    )


def test_the_commands(tmp_path):
    (tmp_path / "text.gz").write_bytes(gzip.compress("茶很热。\n冰很冷。\n".encode("gb18030")))
    options = ["--encoding", "gb18030"]
    result = invoke(
        "lm", "train", "text.gz", "--order", 3, "--language", "zh", "-o", "a.lm", *options, cwd=tmp_path
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert invoke("lm", "convert", "a.lm", "-o", "a.arpa", cwd=tmp_path).returncode == 0
    summary = json.loads(invoke("lm", "score", "a.lm", "text.gz", "--json", *options, cwd=tmp_path).stdout)
    lines = invoke(
        "lm", "score", "a.arpa", "-", "--lines", stdin="茶很热。\n冰很冷。\n".encode(), cwd=tmp_path
    ).stdout
    assert sum(map(float, lines.split())) == pytest.approx(summary["log10_probability"], abs=1e-4)
    assert (summary["sentences"], summary["unknown_words"]) == (2, 0)
    assert "would be lost" in invoke("lm", "train", "text.gz", "-o", "text.gz", cwd=tmp_path).stderr


def test_the_estimates_are_those_of_lmplz(data, tmp_path):
    folder = data / "moses-reference"
    xindaya.train_language_model(folder / "lm-text.en.gz", tokenized=True).save(tmp_path / "a.arpa")
    with gzip.open(folder / "lm.arpa.gz", "rt", encoding="utf-8") as lines:
        theirs = read_arpa(lines)
    ours = read_arpa((tmp_path / "a.arpa").read_text("utf-8").split("\n"))
    assert ours.keys() == theirs.keys()
    assert max(abs(a - b) for gram in ours for a, b in zip(ours[gram], theirs[gram], strict=True)) < 1e-4
