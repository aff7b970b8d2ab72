"""Sentence alignment: the kernels against slow references, then the API and the command."""

import itertools
import json
import math
import random
import textwrap

import numpy as np
import pytest
from sentences import aligned, made_up

import xindaya
from tests.support.command import invoke
from xindaya.align.sentences import band as bands
from xindaya.align.sentences.documents import SplitText, read_text
from xindaya.align.sentences.embeddings import SentenceEmbeddings
from xindaya.align.sentences.gold import score
from xindaya.align.sentences.lattice import Band, BeadLattice, Omissions, best_path
from xindaya.align.sentences.lexical import lexical
from xindaya.align.sentences.lexical_score import RatioTable, ordered, unordered
from xindaya.align.sentences.stems import Runs
from xindaya.compute.arrays import starts_of
from xindaya.compute.chunks import Runner
from xindaya.core.progress import log
from xindaya.models import embedder
from xindaya.models.convert.networks import convert_bert

CHINESE = [
    "王小明住在北京。",
    "他每天早上喝茶，然后骑自行车去学校。",
    "昨天下雨了。",
    "天气很冷。",
    "老师问他：“你的书在哪里？”",
    "他在2019年买了三只猫。",
]
ENGLISH = [
    "Wang Xiaoming lives in Beijing.",
    "He drinks tea every morning.",
    "Then he rides his bicycle to school.",
    "Yesterday it rained and the weather was cold.",
    "The teacher asked him, “Where is your book?”",
    "He bought three cats in 2019.",
]
BEADS = ["[0]:[0]", "[1]:[1, 2]", "[2, 3]:[3]", "[4]:[4]", "[5]:[5]"]
PAIRS = [
    (CHINESE[0], ENGLISH[0]),
    (CHINESE[1], f"{ENGLISH[1]} {ENGLISH[2]}"),
    (CHINESE[2] + CHINESE[3], ENGLISH[3]),
    *zip(CHINESE[4:], ENGLISH[4:], strict=True),
]
ZH_EN = {"source": "zh", "target": "en"}
METHODS = ["lexical", "gale-church"]


def beads_of(alignment):
    return list(map(str, alignment.beads))


def numbers_of(alignment):
    return {(bead.source_indices, bead.target_indices) for bead in alignment.beads}


@pytest.fixture
def files(tmp_path):
    for name, lines in (("a.zh", CHINESE), ("a.en", ENGLISH)):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tmp_path / "a.zh", tmp_path / "a.en"


def random_lattice(chance):
    height, width = chance.randint(1, 3), chance.randint(1, 4)
    corners = [0, *sorted(chance.randint(0, width) for _ in range(height)), width]
    slack = chance.randint(0, 3)
    firsts, lasts = np.array(corners[:-1]) - slack, np.array(corners[1:]) + slack
    band = Band.of(firsts.clip(0), lasts.clip(0, width) + 1)
    cells = [(i, j) for i in range(height + 1) for j in range(band.firsts[i], band.ends[i])]
    spans = [(i, k, j, m) for i, j in cells for k, m in cells if k > i and m > j and chance.random() < 0.7]

    def noise(*shape):
        return np.array([chance.gauss(-0.5, 1) for _ in range(math.prod(shape))]).reshape(shape)

    omissions = Omissions(noise(2, height), noise(2, width), noise(2))
    spans = np.array(spans, np.int32).reshape(-1, 4)
    return BeadLattice(band, spans, noise(len(spans)).astype(np.float32), omissions), set(cells)


def every_path(lattice, cells, i=0, j=0):
    """Each as its score and its beads: a gap or none, then a bead or the end."""
    source, target, openings = lattice.omissions
    for k, m in cells:
        walked = {(row, j) for row in range(i, k + 1)} | {(k, column) for column in range(j, m + 1)}
        if k < i or m < j or not walked <= cells:
            continue
        for gap in [0] if (k, m) == (i, j) else openings + source[:, i:k].sum(1) + target[:, j:m].sum(1):
            if (k, m) == max(cells):
                yield gap, []
            for span, value in zip(lattice.spans.tolist(), lattice.scores.tolist(), strict=True):
                if (span[0], span[2]) == (k, m):
                    for rest, beads in every_path(lattice, cells, span[1], span[3]):
                        yield gap + value + rest, [span, *beads]


def test_the_search_agrees_with_trying_every_path():
    for seed in range(50):
        lattice, cells = random_lattice(random.Random(seed))
        paths = list(every_path(lattice, cells))
        whole = sum(math.exp(value) for value, _ in paths)
        chances = [(math.exp(value) / whole, beads) for value, beads in paths]
        found = best_path(lattice)
        assert found.spans.tolist() == max(paths)[1]
        expected = [sum(p for p, beads in chances if span in beads) for span in found.spans.tolist()]
        assert found.paired == pytest.approx(expected)
        for omitted, side in ((found.source_omitted, 0), (found.target_omitted, 2)):
            assert omitted == pytest.approx(
                [
                    sum(
                        p for p, beads in chances if not any(one[side] <= at < one[side + 1] for one in beads)
                    )
                    for at in range(len(omitted))
                ]
            )


def test_the_evidence_of_words_follows_its_formula():
    chance = np.random.default_rng(1)
    ratios = chance.random((6, 7)) * (chance.random((6, 7)) < 0.4) * 9
    rows, terms = np.nonzero(ratios)
    misses = chance.random(7)
    table = RatioTable(
        starts_of(np.bincount(rows, minlength=6)), terms.astype(np.int32), ratios[rows, terms], misses
    )
    given, explained = (
        Runs(chance.integers(size, size=12).astype(np.int32), np.array([0, 1, 5, 8, 12])) for size in (6, 7)
    )
    sides = list(itertools.combinations(range(5), 2))
    spans = np.array([(*one, *other) for one in sides for other in sides], np.int32)

    def expected(span, reach):
        one = given.items[given.starts[span[0]] : given.starts[span[1]]]
        other = explained.items[explained.starts[span[2]] : explained.starts[span[3]]]
        width, fine = reach / (len(one) * len(other)) ** 0.25, (np.arange(4000) + 0.5) / 4000
        total = 0
        for place, term in enumerate(other):
            x, places = (place + 0.5) / len(other), (np.arange(len(one)) + 0.5) / len(one)
            weights = (width + abs(x - places)) ** -2 / np.mean((width + abs(x - fine)) ** -2)
            total += math.log(misses[term] + np.mean(weights * ratios[one, term]))
        return total

    found = unordered(table, given, explained, spans, np.arange(len(spans)))
    assert found == pytest.approx([expected(span, 1e9) for span in spans], abs=1e-5)
    found = ordered(table, given, explained, spans, 1.4, np.empty((0, 2)))
    assert found == pytest.approx([expected(span, 1.4) for span in spans], abs=1e-5)


def test_the_chain_of_anchors_is_the_heaviest():
    chance = np.random.default_rng(1)
    for _ in range(30):
        columns, weights = chance.integers(6, size=8), chance.random(8)
        subsets = (list(some) for size in range(1, 7) for some in itertools.combinations(range(8), size))
        chains = (some for some in subsets if all(np.diff(columns[some]) > 0))
        assert bands._heaviest_chain(columns, weights, 6).tolist() == max(
            chains, key=lambda c: sum(weights[c])
        )


@pytest.mark.parametrize("sizes", [(100_000, 100_000), (100_000, 3), (3, 100_000), (50_000, 90_000)])
@pytest.mark.parametrize("count", [0, 3, 2000])
def test_the_band_joins_its_corners_and_grows_linearly(sizes, count):
    chance = np.random.default_rng(1)
    anchors = np.stack([np.sort(chance.choice(size, min(count, *sizes), False)) for size in sizes], axis=1)
    firsts, ends, starts = bands.band_around(anchors, *sizes)
    assert (firsts[0], ends[-1]) == (0, sizes[1] + 1)
    assert (firsts[1:] < ends[:-1]).all() and (np.diff(firsts) >= 0).all() and (np.diff(ends) >= 0).all()
    assert starts[-1] <= 1_000_000 + 20 * sum(sizes)


def test_gale_church_has_the_papers_probabilities():
    alignment = xindaya.align_sentences(["a" * 9], ["b" * 9], source="de", target="fr", method="gale-church")
    omitted = 0.0099 * math.erfc(9 / math.sqrt(6.8 * 4.5) / math.sqrt(2))
    assert alignment.beads[0].confidence == round(0.89 / (0.89 + omitted**2), 3)
    sides = (["x" * length for length in lengths] for lengths in ([100, 50, 50, 200], [100, 100, 90, 110]))
    alignment = xindaya.align_sentences(*sides, source="de", target="fr", method="gale-church")
    assert beads_of(alignment) == ["[0]:[0]", "[1, 2]:[1]", "[3]:[2, 3]"]


def test_chinese_and_english_align_either_way_and_in_either_script():
    alignment = xindaya.align_sentences(CHINESE, ENGLISH)
    assert (alignment.source, alignment.target, beads_of(alignment)) == ("zh", "en", BEADS)
    assert [(bead.source, bead.target) for bead in alignment.beads] == PAIRS
    assert [bead.source for bead in xindaya.align_sentences(ENGLISH, CHINESE).beads] == [
        en for _, en in PAIRS
    ]
    traditional = [
        line.translate(str.maketrans("后骑车学气师问书里买只猫", "後騎車學氣師問書裡買隻貓"))
        for line in CHINESE
    ]
    assert beads_of(xindaya.align_sentences(traditional, ENGLISH)) == BEADS


def ciphered(count, seed=1):
    """Two made-up languages with no word in common."""
    chance = random.Random(seed)
    words = [
        [
            "".join(chance.choices(letters, k=chance.randint(3, 7)))
            for letters in ("abcdefghijklm", "nopqrstuvwxyz")
        ]
        for _ in range(600)
    ]
    weights = [1 / (rank + 3) for rank in range(len(words))]
    sentences = (chance.choices(words, weights, k=chance.randint(3, 20)) for _ in range(count))
    return [tuple(" ".join(side) + "." for side in zip(*one, strict=True)) for one in sentences]


@pytest.mark.slow
def test_a_lexicon_is_learnt_from_the_text_and_finds_a_missing_chapter():
    *sides, gold = made_up(ciphered(450))
    found = {
        method: xindaya.align_sentences(*sides, source="de", target="fr", method=method, threads=1)
        for method in METHODS
    }
    assert score([(gold, numbers_of(found["lexical"]))]).f1 > 0.97
    assert 0.5 < score([(gold, numbers_of(found["gale-church"]))]).f1 < 0.9
    assert xindaya.align_sentences(*sides, source="de", target="fr", threads=3) == found["lexical"]


def test_unrelated_texts_are_left_unpaired_with_a_warning(caplog, monkeypatch):
    monkeypatch.setattr(log, "propagate", True)
    lines = [one for one, _ in ciphered(120)]
    beads = xindaya.align_sentences(lines[:60], lines[60:], source="de", target="fr").beads
    assert sum(bool(bead.source and bead.target) for bead in beads) < 10
    assert "Few sentences are paired" in caplog.text


def test_untranslated_sentences_and_swapped_languages_get_a_warning(caplog, monkeypatch):
    monkeypatch.setattr(log, "propagate", True)
    english = ["It rained all day.", "Debian 12", "I like to drink green tea."]
    chinese = ["下了一整天的雨。", "Debian 12", "我喜欢喝绿茶。"]
    xindaya.align_sentences(english, chinese, source="en", target="zh")
    assert "both sides" not in caplog.text and "looks like" not in caplog.text
    left = "Nobody has translated this."
    xindaya.align_sentences([*english, left], [*chinese, left], source="zh", target="en")
    assert "both sides: 1." in caplog.text and "looks like English (en), not Chinese" in caplog.text


def test_a_preface_on_one_side_is_left_out():
    preface = [
        f"This edition of {year} is printed by permission of the publisher." for year in range(1950, 1990)
    ]
    beads = xindaya.align_sentences(CHINESE, preface + ENGLISH, **ZH_EN).beads
    assert [(bead.source, bead.target) for bead in beads] == [("", line) for line in preface] + PAIRS


@pytest.mark.parametrize("method", METHODS)
def test_every_sentence_is_in_exactly_one_bead(method):
    chance = random.Random(1)
    odd = [
        "",
        " ",
        "1",
        "...",
        "猫。",
        "Cat.",
        "\u200b",
        "\u0301",
        "🎉",
        '"',
        "very " * 900,
        *CHINESE,
        *ENGLISH,
    ]
    cases = [(["他来了。"] * 18, ["He came, " * 9] * 2), ([], []), ([], ENGLISH), (CHINESE, [""])]
    cases += [([one], [one]) for one in odd[:11]]
    cases += [[chance.choices(odd, k=chance.randint(1, 8)) for _ in "st"] for _ in range(25)]
    for sources, targets in cases:
        beads = xindaya.align_sentences(sources, targets, method=method, **ZH_EN).beads
        assert sorted(at for bead in beads for at in bead.source_indices) == list(range(len(sources)))
        assert sorted(at for bead in beads for at in bead.target_indices) == list(range(len(targets)))
        assert all(0 <= bead.confidence <= 1 for bead in beads)


def test_many_short_sentences_pair_with_a_few_long_ones():
    beads = xindaya.align_sentences(["他来了。"] * 18, ["He came, " * 9] * 2, **ZH_EN).beads
    assert [(len(bead.source_indices), bead.target_indices) for bead in beads] == [(9, (0,)), (9, (1,))]


def test_blank_lines_keep_their_numbers():
    alignment = xindaya.align_sentences(["", *CHINESE[:2]], [*ENGLISH[:2], "", ENGLISH[2]], **ZH_EN)
    assert beads_of(alignment) == ["[0]:[]", "[1]:[0]", "[2]:[1, 3]", "[]:[2]"]


def test_the_end_of_a_paragraph_settles_a_doubt():
    def first_target(ends):
        source = SplitText(["aaa " * 15 + "a."] * 2, [True, True], "de")
        target = SplitText(["xxx " * 13 + "x.", "yyy " * 3 + "y.", "zzz " * 13 + "z."], ends, "fr")
        return lexical(source, target, Runner(1)).spans[0, 2:].tolist()

    assert (first_target([True, False, True]), first_target([False, True, True])) == ([0, 1], [0, 2])


@pytest.mark.parametrize(("lines", "space", "columns"), [(ENGLISH, " ", 50), (CHINESE[:5], "", 18)])
def test_wrapped_text_is_joined_and_other_lines_are_not(tmp_path, lines, space, columns):
    def sentences(text):
        (tmp_path / "a.txt").write_bytes(text.encode())
        return read_text(tmp_path / "a.txt", "zh" if not space else "en", False, None).sentences

    wrapped = "\r\n".join(textwrap.wrap(space.join(lines * 2), columns))
    assert sentences(f"Title\r\n{wrapped}\r\n\r\n{wrapped}") == ["Title", *lines * 4]
    assert sentences("\n".join(["Title", *lines, *lines])) == ["Title", *lines * 2]


def test_documents_of_different_formats_align(tmp_path):
    (tmp_path / "a.html").write_text(f"<p><b>{CHINESE[0]}</b>{''.join(CHINESE[1:])}</p>", encoding="utf-8")
    (tmp_path / "a.txt").write_text(" ".join(ENGLISH), encoding="utf-16")
    beads = xindaya.align_sentences(tmp_path / "a.html", tmp_path / "a.txt").beads
    assert [(bead.source, bead.target) for bead in beads] == PAIRS


@pytest.mark.parametrize("suffix", ["tmx", "tsv", "csv", "xlsx", "jsonl", "xlf", "tsv.gz"])
@pytest.mark.parametrize("languages", [("zh", "en"), ("it", "id"), ("zh-TW", "fil")])
def test_each_output_is_a_corpus(tmp_path, suffix, languages):
    texts = [("1", "2"), ('"a" & <b>', "=1+1\tx"), *PAIRS]
    beads = [xindaya.Bead((at,), (at,), *pair, 0.9 if at % 2 else 1.0) for at, pair in enumerate(texts)]
    for count in (0, 1, 2, len(texts)):
        alignment = xindaya.SentenceAlignment(
            [*beads[:count], xindaya.Bead((9,), (), "x", "", 1.0)], *languages
        )
        assert alignment.write(path := tmp_path / f"out.{suffix}") == count
        for asked in ({}, dict(zip(("source", "target"), languages, strict=True))):
            assert list(map(tuple, xindaya.read_corpus(path, **asked))) == texts[:count]


def test_confidence_is_written_and_filters(tmp_path):
    beads = [xindaya.Bead((0,), (0,), "茶", "tea", 0.4), xindaya.Bead((1,), (), "猫", "", 0.75)]
    alignment = xindaya.SentenceAlignment(beads, "zh", "en")
    alignment.write(tmp_path / "a.tmx")
    assert '<tu>\n  <prop type="x-confidence">0.4</prop>\n  <tuv' in (tmp_path / "a.tmx").read_text("utf-8")
    alignment.write(tmp_path / "a.jsonl", min_confidence=0.5, omissions=True)
    assert json.loads((tmp_path / "a.jsonl").read_bytes()) == {"zh": "猫", "en": "", "confidence": 0.75}


def test_the_score_is_strict_and_recall_ignores_omissions(tmp_path):
    alignment = xindaya.align_sentences(CHINESE, ENGLISH, **ZH_EN)
    (gold := tmp_path / "gold").write_text("[0]:[0]\r\n\r\n[1]:[1]:0.25\n[]:[2]\n[2,3]:[3]\n[4, 5]:[4, 5]")
    assert str(alignment.score(gold)) == "Precision 0.400, recall 0.500, F1 0.444"
    for text, message in (("0-0", "line 1: '0-0' is not a bead"), ("", "no beads"), ("[0]:[6]", "only 6")):
        gold.write_text(text)
        with pytest.raises(xindaya.InputError, match=message):
            alignment.score(gold)


def test_the_command(files, tmp_path):
    (tmp_path / "gold").write_text("\n".join(BEADS))
    result = invoke("align", "sentences", *files, "--presplit", "--beads", "--gold", tmp_path / "gold")
    assert result.stdout.splitlines() == BEADS and "F1 1.000" in result.stderr
    result = invoke("align", "sentences", *files, "--from", "zh", "--to", "en", "-q")
    rows = [tuple(line.split("\t")[:2]) for line in result.stdout.splitlines()]
    assert (rows, result.stderr) == ([("zh", "en"), *PAIRS], "")


def test_mistakes_are_named(files, tmp_path):
    result = invoke("align", "sentences", *files, "-o", files[0])
    assert result.returncode == 1 and "would be lost" in result.stderr
    assert invoke("align", "sentences", *files, "--beads", "-o", tmp_path / "a.tmx").returncode == 2
    for other, options, message in (
        (tmp_path / "none.txt", {}, "none.txt"),
        (tmp_path / "a.pdf", {}, "pdftotext"),
        ([1], {}, "list of strings"),
        (files[1], {"method": "x"}, "gale-church"),
    ):
        with pytest.raises(xindaya.XindayaError, match=message):
            xindaya.align_sentences(files[0], other, **ZH_EN, **options)


def test_embeddings_settle_what_nothing_else_can():
    chance = np.random.default_rng(1)
    sources, targets = (
        [f"{letter * 4} " * 12 + "." for letter in letters] for letters in ("abcdef", "uvwxy")
    )
    meanings = chance.normal(size=(6, 50)).astype(np.float32)
    for lost in (1, 4):
        vectors = dict(zip(sources + targets, [*meanings, *np.delete(meanings, lost, axis=0)], strict=True))
        texts = [SplitText(side, [False] * len(side), "de") for side in (sources, targets)]

        def embed(some, vectors=vectors):
            return np.array([vectors[text] for text in some])

        assert lexical(*texts, Runner(1), embed).source_omitted.argmax() == lost
    meaning = SentenceEmbeddings(*texts, embed)
    one, other = meaning._source[1:4].sum(axis=0), meaning._target[2:4].sum(axis=0)
    cosine = one @ other / np.linalg.norm(one) / np.linalg.norm(other)
    assert meaning.similarities(np.array([[0, 1, 0, 1], [1, 4, 2, 4]], np.int32))[1] == pytest.approx(
        cosine, 1e-4
    )


@pytest.mark.slow
def test_a_converted_encoder_agrees_with_transformers(tmp_path):
    transformers = pytest.importorskip("transformers", reason="the neural extra is not installed")
    import ctranslate2
    import torch

    torch.manual_seed(1)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=20, initializer_range=0.5, **sizes)
    ).eval()
    model.save_pretrained(tmp_path / "original")
    convert_bert(tmp_path / "original", tmp_path, "float32")
    found = ctranslate2.Encoder(str(tmp_path)).forward_batch([[0, 5, 9, 2]]).last_hidden_state
    expected = model(torch.tensor([[0, 5, 9, 2]])).last_hidden_state.detach().numpy()
    assert np.asarray(found) == pytest.approx(expected, abs=1e-4)


def test_the_real_embedder_is_fetched_once(downloads, monkeypatch):
    vectors = embedder.load_embedder()(["猫在睡觉。", "The cat is asleep.", "Prices rose in May."])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[0] @ vectors[1] > 0.8 > 0.3 > vectors[0] @ vectors[2]
    monkeypatch.delattr("xindaya.models.download.download")
    assert beads_of(xindaya.align_sentences(CHINESE, ENGLISH, method="embeddings")) == BEADS


@pytest.mark.parametrize(("name", "least"), [("MAC dev", 0.92), ("Text+Berg dev", 0.9)])
def test_quality_and_calibration_on_real_text(data, name, least):
    documents = aligned(data, name, "lexical")
    assert score((gold, set(found)) for gold, found in documents).f1 > least
    errors = [
        chance - (bead in gold) for gold, found in documents for bead, chance in found.items() if all(bead)
    ]
    assert abs(np.mean(errors)) < 0.03
