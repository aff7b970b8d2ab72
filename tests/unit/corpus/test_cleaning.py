"""Counting, cleaning and splitting."""

import csv
import io
import json
import random
import re
from itertools import combinations

import pytest

from tests.support.command import invoke
from xindaya import (
    InputError,
    UsageError,
    clean_corpus,
    corpus_stats,
    read_corpus,
    split_corpus,
    write_corpus,
)

SOUND = [
    ("The meeting was moved to next Wednesday.", "会议改到下周三举行。"),
    ("Practice makes perfect, as they say.", "熟能生巧。"),
    ("OK", "确定"),
    ("Open Microsoft Visual Studio Code.", "打开 Microsoft Visual Studio Code。"),
    ("He wrote 信达雅 on the wall.", "他在墙上写了信达雅。"),
    ("The meeting was moved to next Wednesday.", "会议改在下星期三。"),
]
NOISE = [
    ("empty", "Nothing here.", " \u200b"),
    ("duplicate", "OK ", "确定"),
    ("copy", "Read the manual.", "read the  manual"),
    ("ratio", "Yes.", "会议改到下周三举行，请大家准时参加，不要迟到。"),
    ("language", "Die Sitzung wurde auf den nächsten Mittwoch verschoben.", "会议改到下周三举行了。"),
    ("language", "The door is not locked.", "Nobody has shut it yet."),
    ("language", "The door is not locked yet.", "ドアには鍵がかかっていません。"),
    ("language", "门没有锁，请进来吧。", "The door is open, so please come in."),
]


@pytest.fixture
def corpus_of(tmp_path):
    def corpus_of(pairs, source="en", target="zh"):
        write_corpus(pairs, tmp_path / "in.jsonl", source=source, target=target)
        return read_corpus(tmp_path / "in.jsonl")

    return corpus_of


def test_stats(corpus_of):
    stats = corpus_stats(
        corpus_of([("Tea, green tea", "绿茶 OK"), ("Tea, green tea ", "绿茶 OK"), ("", "茶")])
    )
    assert (stats.pairs, stats.duplicates, stats.target.words, stats.target.distinct_words) == (3, 1, 7, 3)
    assert stats.to_dict()["source"] == {
        "language": "en",
        "characters": 29,
        "words": 6,
        "distinct_words": 2,
        "mean_words": 2,
        "most_words": 3,
        "empty": 1,
    }


def test_each_rejected_pair_has_its_reason_and_line(corpus_of, tmp_path):
    corpus = corpus_of([*SOUND, *(row[1:] for row in NOISE)])
    report = clean_corpus(corpus, tmp_path / "out.tsv", rejected=tmp_path / "bad.csv")
    assert list(read_corpus(tmp_path / "out.tsv")) == SOUND
    assert (report.pairs, report.kept, list(report.rejected.values())) == (14, 6, [1, 1, 1, 1, 4])
    rows = list(csv.DictReader((tmp_path / "bad.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["reason"], row["en"], row["zh"]) for row in rows] == NOISE
    assert [int(row["line"]) for row in rows] == list(range(7, 15))


@pytest.mark.parametrize("reason", ["empty", "duplicate", "copy", "ratio", "language"])
def test_a_reason_can_be_turned_off(reason, corpus_of):
    corpus = corpus_of([*SOUND, *(row[1:] for row in NOISE)])
    report = clean_corpus(corpus, io.BytesIO(), keep=[reason])
    assert report.kept == len(SOUND) + [row[0] for row in NOISE].count(reason)


def test_languages_that_are_not_named_are_taken_from_the_text(corpus_of):
    pairs = [(f"{SOUND[0][0]} {n}", f"{SOUND[0][1]}{n}") for n in range(9)]
    assert clean_corpus(corpus_of([*pairs, NOISE[4][1:]], None, None), io.BytesIO()).rejected["language"] == 1


def test_serbian_may_be_in_either_script(corpus_of):
    targets = ["Sastanak je pomeren za sledeću sredu.", "Састанак је померен за следећу среду."]
    assert (
        clean_corpus(corpus_of([(SOUND[0][0], one) for one in targets], "en", "sr"), io.BytesIO()).kept == 2
    )


@pytest.mark.parametrize(("source", "target", "intruder"), [("en", "zh", "de"), ("fr", "de", "en")])
def test_real_text_stays_and_planted_noise_goes(source, target, intruder, corpus_of, data):
    sound = list(read_corpus(data / "flores/test", source=source, target=target))[:300]
    assert clean_corpus(corpus_of(sound, source, target), io.BytesIO()).kept == 300
    noise = list(read_corpus(data / "flores/test", source=source, target=intruder))[:300]
    assert clean_corpus(corpus_of(noise, source, target), io.BytesIO()).kept < 15


def tangled(seed):
    """Sentences recur on either side, in other cases and with other punctuation."""
    chance = random.Random(seed)
    forms = ["word {}", "Word {}!", " WORD  {} .", "ｗｏｒｄ{}。"]
    pairs = [tuple(chance.choice(forms).format(chance.randrange(900)) for _ in "st") for _ in range(300)]
    return [*pairs, ("", "lone 1000"), ("lone 1001", "")]


def parts_of(folder):
    return [list(read_corpus(folder / f"{part}.tsv")) for part in ("train", "dev", "test")]


@pytest.mark.parametrize("seed", range(8))
def test_a_split_loses_no_pair_and_leaks_no_sentence(seed, corpus_of, tmp_path):
    sizes = split_corpus(corpus_of(tangled(seed)), tmp_path / "out", dev=20, test=0.1, seed=seed)
    parts = parts_of(tmp_path / "out")
    assert list(sizes.values()) == list(map(len, parts)) == [252, 20, 30]
    assert sorted(pair for part in parts for pair in part) == sorted(tangled(seed))
    assert all(all(pair) for pair in parts[1] + parts[2])
    sentences = [set(re.findall(r"\d+", " ".join(" ".join(pair) for pair in part))) for part in parts]
    assert not any(one & other for one, other in combinations(sentences, 2))


def test_the_seed_alone_decides_a_split(corpus_of, tmp_path):
    def test_part(pairs, seed):
        split_corpus(corpus_of(pairs), tmp_path / "out", seed=seed)
        return sorted(parts_of(tmp_path / "out")[2])

    assert test_part(tangled(0), 1) == test_part(tangled(0)[::-1], 1) != test_part(tangled(0), 2)


@pytest.mark.parametrize(
    ("pairs", "options", "error", "message"),
    [
        (SOUND, {"dev": 3, "test": 3}, InputError, "too few"),
        ([(f"w{n}", f"w{n + 1}") for n in range(50)], {}, InputError, "share a sentence"),
        (SOUND, {"dev": 1.5}, UsageError, "size of dev"),
        (SOUND, {"test": -1}, UsageError, "size of test"),
    ],
)
def test_a_split_that_cannot_be_made_leaves_nothing(pairs, options, error, message, corpus_of, tmp_path):
    with pytest.raises(error, match=message):
        split_corpus(corpus_of(pairs), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_no_output_may_be_an_input_or_another_output(tmp_path):
    write_corpus(SOUND, tmp_path / "train", source="en", target="zh")
    corpus = read_corpus(tmp_path / "train", source="en")
    with pytest.raises(InputError, match="is the input too"):
        split_corpus(corpus, tmp_path)
    with pytest.raises(InputError, match="is the input too"):
        clean_corpus(corpus, tmp_path / "a.tsv", rejected=tmp_path / "train.en")
    with pytest.raises(UsageError, match="two outputs"):
        clean_corpus(corpus, tmp_path / "a.tsv", rejected=tmp_path / "a.tsv")
    assert list(corpus) == SOUND


def test_the_commands(tmp_path):
    text = "".join(f"tea {n} ||| 茶 {n}\n" for n in [0, *range(40)]).encode()
    languages = ["--from", "en", "--to", "zh"]
    cleaned = invoke("corpus", "clean", "-", *languages, "-o", tmp_path / "a", "--json", stdin=text)
    assert json.loads(cleaned.stdout)["rejected"]["duplicate"] == 1
    result = invoke("corpus", "split", tmp_path / "a", *languages, "-o", tmp_path / "b.csv.gz", "--dev", "0")
    assert result.stdout == "Pairs: train 38, dev 0, test 2.\n"
    table = invoke(
        "corpus", "stats", tmp_path / "b.test.csv.gz", "--pair", tmp_path / "a.en", tmp_path / "a.zh"
    )
    assert table.stdout.startswith("Pairs: 42. Duplicates: 2.")


def test_a_paragraph_goes_where_its_sentences_go(corpus_of, tmp_path):
    pairs = []
    for n in range(60):
        english, chinese = f"The meeting was moved to room {n}.", f"会议改在第{n}号房间举行。"
        pairs += [
            (english, f"甲{n}"),
            (f"Yes. {english} Do come.", f"乙{n}"),
            (f"Note {n}", f"好。{chinese}"),
        ]
        pairs += [(f"Memo {n}", chinese)]
    split_corpus(corpus_of(pairs), tmp_path / "out", dev=40, test=40)
    for part in parts_of(tmp_path / "out"):
        assert len(part) >= 40
        assert {pairs.index(pair) ^ 1 for pair in part} == set(map(pairs.index, part))


def test_a_part_left_from_another_split_is_pointed_out(corpus_of, tmp_path, caplog):
    split_corpus(corpus_of(tangled(0)), tmp_path / "out")
    assert "not of this split" not in caplog.text
    split_corpus(corpus_of(tangled(0)), tmp_path / "out", dev=0)
    assert "dev.tsv is not of this split" in caplog.text


@pytest.mark.parametrize(
    ("japanese", "english", "kept"),
    [
        ("他们已经到了。", "They have already arrived.", 0),
        ("京都府立医科大学附属病院", "Kyoto Prefectural University Hospital", 1),
        ("戒名は法性院機山信玄。", "His Kaimyo is 法性院機山信玄.", 1),
    ],
)
def test_han_text_is_judged_by_its_characters(japanese, english, kept, corpus_of):
    assert clean_corpus(corpus_of([(japanese, english)], "ja", "en"), io.BytesIO()).kept == kept


def test_a_rejected_formula_stays_text(corpus_of, tmp_path):
    clean_corpus(corpus_of([("=1+1", "=1+1")]), io.BytesIO(), rejected=tmp_path / "bad.csv")
    assert (tmp_path / "bad.csv").read_text("utf-8").splitlines()[1].startswith("'=1+1,'=1+1,copy,")
