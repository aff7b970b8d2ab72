"""Word alignment from Python: links, their forms, and saved aligners."""

import io
import json
import logging
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import xindaya
from tests.support.naive_alignment import symmetrized
from tests.support.paths import FIXTURES
from tests.support.toy_language import toy_corpus
from xindaya.align.words.data import index, text
from xindaya.align.words.shared.options import SCHEDULES
from xindaya.compute import blocks, scratch
from xindaya.compute.sentences import Lines
from xindaya.core.manifest import FileRecord

pytestmark = pytest.mark.slow

PAIRS, TRUE_LINKS = toy_corpus(60)
TEA = [("绿 茶", "green tea"), ("茶", "tea"), ("绿 草", "the green grass"), ("草", "grass")]


def written(alignments, format="pharaoh"):
    alignments.write(stream := io.BytesIO(), format=format)
    return stream.getvalue().decode()


def links(pairs, **options):
    return [set(pair.links) for pair in xindaya.align_words(pairs, tokenized=True, **options)]


@pytest.mark.parametrize("method", SCHEDULES)
def test_each_method_finds_the_true_links(method):
    found = links(PAIRS, method=method)
    shared = sum(len(a & b) for a, b in zip(found, TRUE_LINKS, strict=True))
    assert 2 * shared / sum(map(len, found + TRUE_LINKS)) > 0.9


@pytest.mark.parametrize("method", ["ibm1", "best"])
@pytest.mark.parametrize(
    "name", ["intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
)
def test_symmetrising_agrees_with_a_slow_reference(method, name):
    pairs, _ = toy_corpus(25, longest=12, words=40)
    aligner = xindaya.train_aligner(pairs, method=method, iterations=1, tokenized=True)
    forward, reverse = (aligner.align(pairs, direction=direction) for direction in ("forward", "reverse"))
    assert [a.links for a in forward] != [a.links for a in reverse]
    for ahead, back, both in zip(forward, reverse, aligner.align(pairs, symmetrize=name), strict=True):
        assert len({j for _, j in ahead.links}) == len(ahead.links)
        assert len({i for i, _ in back.links}) == len(back.links)
        assert list(both.links) == sorted(symmetrized(set(ahead.links), set(back.links), name))


@pytest.mark.parametrize("method", ["diagonal", "ibm5", "best"])
def test_threads_blocks_and_the_disk_change_no_byte(method, monkeypatch, tmp_path):
    monkeypatch.setattr(index, "SMALLEST_SHARD", 200)
    monkeypatch.setattr(blocks, "FEWEST_MERGED", 1)
    results = set()
    for threads, room, block in ((1, scratch.MOST_BYTES_IN_MEMORY, 100), (4, 0, 7)):
        monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", room)
        monkeypatch.setattr(text, "BLOCK_PAIRS", block)
        found = xindaya.align_words(PAIRS, method=method, threads=threads, tokenized=True)
        found.aligner.save(tmp_path / "aligner", overwrite=True)
        description = (tmp_path / "aligner/aligner.json").read_text()
        results.add((written(found), written(found, "json"), tuple(found.lexicon()), description))
    assert len(results) == 1


def test_links_come_back_in_order_from_many_sections(monkeypatch):
    pairs = [*PAIRS[:20], *[("", "2y")] * 30, *PAIRS[20:]]
    aligner = xindaya.train_aligner(pairs, direction="forward", tokenized=True)
    expected = list(aligner.align(pairs))
    monkeypatch.setattr(text, "BLOCK_PAIRS", 4)
    monkeypatch.setattr(index, "SECTION_PAIRS", 10)
    found = aligner.align(pairs)
    assert [pair.links for pair in found] == [pair.links for pair in expected]
    assert found[-1].log_probability == pytest.approx(expected[-1].log_probability)
    assert found[25].log_probability is None


@given(st.lists(st.text(" \tab\u00a0茶\n\r\x85", max_size=12), max_size=12))
def test_words_are_numbered_as_a_dictionary_would(texts):
    lines = Lines()
    lines.extend(texts[:3])
    lines.extend(texts[3:])
    vocabulary, sentences = lines.numbered(lines.lengths())
    blanks = str.maketrans("\t\n\r", "   ")
    expected = [word for text in texts for word in ["", *filter(None, text.translate(blanks).split(" "))]]
    assert [vocabulary.words[number] for number in sentences.words] == expected
    assert vocabulary.words == list(dict.fromkeys(["", *expected]))
    assert [lines[number] for number in range(len(lines))] == texts


@pytest.mark.parametrize("method", SCHEDULES)
def test_a_saved_aligner_gives_the_same_links_and_takes_unseen_words(method, tmp_path):
    found = xindaya.align_words(PAIRS, method=method, tokenized=True)
    found.aligner.save(tmp_path / "aligner")
    aligner = xindaya.load_aligner(tmp_path / "aligner")
    assert aligner.history == found.aligner.history
    assert list(aligner.align(PAIRS)) == list(found)
    assert list(aligner.align(PAIRS[5:8])) == found[5:8]
    new = aligner.align([("x2 never x4", "2y jamais 4y"), ("", "2y"), ("new", "neuf")])
    assert len(new) == 3 and {(0, 0), (2, 2)} <= set(new[0].links) and not new[1].links


@pytest.mark.parametrize("method", SCHEDULES)
def test_format_1_still_opens(method, tmp_path):
    shutil.unpack_archive(FIXTURES / "aligners-v1.tar.xz", tmp_path, filter="data")
    found = xindaya.load_aligner(tmp_path / method).align(toy_corpus(12, longest=4, words=6)[0])
    assert written(found) == (tmp_path / f"{method}.links").read_text()


def rewrite(folder, **changes):
    path = folder / "aligner.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def point_outside(folder):
    arrays = load_file(path := folder / "aligner.safetensors")
    save_file(arrays | {"model.counts.columns": arrays["model.counts.columns"] + np.int32(99)}, path)
    rewrite(folder, arrays=vars(FileRecord.of(path)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "aligner.json").unlink(), "not an aligner"),
        (lambda folder: (folder / "aligner.json").write_text("[1"), "damaged"),
        (lambda folder: (folder / "aligner.safetensors").write_bytes(b"x"), "cut short"),
        (lambda folder: rewrite(folder, format_version=2), "Upgrade"),
        (lambda folder: rewrite(folder, method="hmm"), "damaged"),
        (lambda folder: rewrite(folder, colour="red"), "colour"),
        (point_outside, "columns"),
    ],
)
def test_a_damaged_aligner_is_refused(damage, message, tmp_path):
    xindaya.train_aligner(TEA, tokenized=True, dictionary=False).save(tmp_path / "aligner")
    damage(tmp_path / "aligner")
    with pytest.raises(xindaya.ModelError, match=message):
        xindaya.load_aligner(tmp_path / "aligner")


def test_saving_replaces_only_an_aligner_and_only_when_asked(tmp_path):
    aligner = xindaya.train_aligner(TEA, method="ibm1", tokenized=True)
    aligner.save(tmp_path / "aligner")
    with pytest.raises(xindaya.InputError, match="overwrite"):
        aligner.save(tmp_path / "aligner")
    (tmp_path / "aligner/notes.txt").write_text("mine")
    with pytest.raises(xindaya.InputError, match="other than an aligner"):
        aligner.save(tmp_path / "aligner", overwrite=True)
    assert (tmp_path / "aligner/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("method", SCHEDULES)
@pytest.mark.parametrize(
    "pairs",
    [
        [],
        [("", "")],
        [("a", "b")],
        [("a", "b " * 30), (" ", "c"), ("a " * 1500, "b " * 1500), ("\ud800", "\0")],
    ],
)
def test_every_pair_gets_a_line(method, pairs):
    assert written(xindaya.align_words(pairs, method=method, tokenized=True)).count("\n") == len(pairs)


def test_warnings_about_pairs_are_few(caplog):
    with caplog.at_level(logging.WARNING, "xindaya"):
        links([*TEA, *[("", "x")] * 50], method="ibm1")
    assert len(caplog.messages) == 11 and "Pair 5: the source is empty" in caplog.messages[0]
    assert "50 pairs" in caplog.messages[-1]


def test_the_dictionary_and_spelling_link_a_single_pair():
    [found] = xindaya.align_words(
        [("Tom在北京喝咖啡。", "Tom drinks coffee in Beijing.")], source="zh", target="en"
    )
    assert {("Tom", "Tom"), ("北京", "Beijing"), ("喝咖啡", "coffee")} <= set(found.word_pairs)
    assert found.target_spans[2] == xindaya.Span(11, 17)


def test_case_counts_only_in_tokenised_text():
    def words(**options):
        return set(xindaya.train_aligner([("Tea tea", "茶")], method="ibm1", **options).model().table("t"))

    assert words() == words(tokenized=True, lowercase=True) == {None, "tea"}
    assert words(tokenized=True) == words(lowercase=False) == {None, "tea", "Tea"}


def test_turkish_has_its_own_small_letters():
    aligner = xindaya.train_aligner([("İyi IRMAK", "I İzmir")], method="ibm1", source="tr", target="en")
    assert {word: set(row) for word, row in aligner.model().table("t").items()} == dict.fromkeys(
        [None, "iyi", "ırmak"], frozenset(["i", "izmir"])
    )


def test_a_long_pair_neither_overflows_nor_underflows():
    words = [str(number) for number in range(400)]
    found = xindaya.align_words([(words, words)], tokenized=True, direction="forward")
    assert all(np.isfinite(step.log_likelihood) for step in found.aligner.history)
    assert found.aligner.align(TEA).direction == "forward"
    found = xindaya.align_words([(words, words)], method="ibm1", tokenized=True, direction="forward")
    assert written(found, "giza").splitlines()[0].endswith("e-2083")


def test_text_that_the_aligner_does_not_know_gets_a_warning(caplog):
    aligner = xindaya.train_aligner(TEA, method="ibm1", tokenized=True)
    caplog.clear()
    with caplog.at_level(logging.WARNING, "xindaya"):
        aligner.align([("绿 茶", "green tea"), ("绿草", "grass")])
        aligner.align([("绿茶。", "green tea")])
    assert len(caplog.messages) == 1 and "Most source words" in caplog.text


def test_the_written_forms():
    aligner = xindaya.train_aligner(TEA, tokenized=True)
    pairs = [("绿 茶", "green tea !"), ("", "orphan")]
    both, forward, reverse = (aligner.align(pairs, direction=name) for name in ("both", "forward", "reverse"))
    assert written(both) == "0-0 1-1\n\n"
    assert written(both, "words") == "绿 → green\t茶 → tea\n\n"
    assert json.loads(written(both, "json").splitlines()[0])["links"] == [[0, 0], [1, 1]]
    head, *rest = written(forward, "giza").splitlines()
    assert head.startswith("# Sentence pair (1) source length 2 target length 3 alignment score : 0.")
    assert rest[:2] == ["green tea !", "NULL ({ 3 }) 绿 ({ 1 }) 茶 ({ 2 })"] and rest[3:] == [
        "orphan",
        "NULL ({ 1 })",
    ]
    assert written(reverse, "giza").splitlines()[1:3] == [
        "绿 茶",
        "NULL ({ }) green ({ 1 }) tea ({ 2 }) ! ({ })",
    ]


def test_the_lexicon_counts_the_links():
    found = xindaya.align_words(PAIRS, tokenized=True)
    pairs = [pair for alignment in found for pair in alignment.word_pairs]
    assert {entry[:2] for entry in found.lexicon()} == set(pairs)
    for source, target, count, forward, reverse in found.lexicon():
        assert count == pairs.count((source, target))
        assert forward == count / sum(pair[0] == source for pair in pairs)
        assert reverse == count / sum(pair[1] == target for pair in pairs)
    assert found.lexicon(min_links=18) == [entry for entry in found.lexicon() if entry.links >= 18]


def test_the_error_rate_counts_sure_and_possible_links():
    found = xindaya.align_words(TEA[:2] * 2, tokenized=True)
    score = found.score(io.BytesIO(b"0-0 1?1 0-1 1-0\r\n\r\n0p0, 1-1\n\n"))
    assert (score.precision, score.recall, score.pairs) == (80, 50, 3)
    assert score.aer == pytest.approx(100 * (1 - (2 + 4) / (5 + 4)))


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (b"0-0\n1-1", "line 2.*from 0"),
        (b"0-0 x", "line 1: 'x'"),
        (b"0-0\n" * 5, "5 lines"),
        (b"\n", "no links"),
    ],
)
def test_gold_that_does_not_fit_is_refused(gold, message):
    with pytest.raises(xindaya.InputError, match=message):
        xindaya.align_words(TEA, method="ibm1", tokenized=True).score(io.BytesIO(gold))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: xindaya.align_words("corpus.tsv"),
        lambda: xindaya.align_words(["ab"]),
        lambda: xindaya.align_words([(["a b"], ["c"])], tokenized=True),
        lambda: xindaya.align_words(PAIRS[:2]).write(io.StringIO()),
        lambda: xindaya.align_words(PAIRS[:2]).write_lexicon("words.xls"),
        lambda: xindaya.align_words(TEA, method="ibm6"),
        lambda: xindaya.align_words(TEA, iterations={"ibm3": 1}),
        lambda: xindaya.align_words(TEA, method="hmm", symmetrize="posterior"),
        lambda: xindaya.align_words(TEA, direction="forward", symmetrize="union"),
        lambda: xindaya.align_words(TEA, threads=0),
        lambda: written(xindaya.align_words(PAIRS[:2]), "giza"),
        lambda: xindaya.train_aligner(PAIRS[:2]).model(),
        lambda: xindaya.train_aligner(TEA, method="ibm1", direction="forward").align(TEA, direction="both"),
        lambda: xindaya.train_aligner(TEA, method="ibm1").model().table("n"),
        lambda: xindaya.train_aligner(TEA, method="ibm1").model().probability("a b", "c", [(0, 0), (1, 0)]),
        lambda: xindaya.train_aligner(TEA, method="ibm1").model().probability("a", "c", [(0, 1)]),
    ],
)
def test_a_mistaken_call_is_a_usage_error(mistake):
    with pytest.raises(xindaya.UsageError):
        mistake()
