"""The parts of training, each against its definition."""

import math
import random
from collections import Counter

import numpy as np
import pytest
import sacrebleu

from tests.support import naive_statistical as naive
from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.links import Links
from xindaya.compute import blocks
from xindaya.compute.arrays import starts_of
from xindaya.compute.blocks import TextMerger, batched, map_lazily
from xindaya.compute.chunks import Runner
from xindaya.compute.scratch import Scratch, in_memory
from xindaya.compute.sentences import Vocabulary
from xindaya.engines.statistical.model.settings import LEFT, MONOTONE, RIGHT, SWAP
from xindaya.engines.statistical.model.table import key_of
from xindaya.engines.statistical.text import brackets
from xindaya.engines.statistical.text.compounds import CompoundSplitter
from xindaya.engines.statistical.text.oov import OovBackoff
from xindaya.engines.statistical.text.tokens import NAME, NUMBER
from xindaya.engines.statistical.training import bleu, minimum_risk, partitioning, scoring
from xindaya.engines.statistical.training.copying import CopyFinder, with_symbols
from xindaya.engines.statistical.training.extraction import LinkedPlaces, extract, orientations
from xindaya.lm.classes import induce_classes
from xindaya.lm.kneser_ney import estimate_by_blocks, estimate_for
from xindaya.lm.model import numbered

pytestmark = pytest.mark.slow


def stored(texts, size=1000):
    numberer = TextMerger(Scratch())
    for block in batched(texts, size):
        numberer.add(numbered([block]))
    return numberer.text()


def linked(rows, size=1000):
    sources, targets, links = zip(*rows, strict=True)
    bitext, places = Bitext(stored(sources, size), stored(targets, size)), []
    for source, target, own in zip(*bitext.columns, batched(links, size), strict=True):
        positions = np.array([link for pair in own for link in pair], np.int16).reshape(-1, 2)
        copies = CopyFinder(bitext.vocabularies, 0)(source(), target())
        places.append(
            in_memory(
                LinkedPlaces.of(source(), target(), Links(starts_of(list(map(len, own))), positions), copies)
            )
        )
    return bitext, places, tuple(np.zeros(len(side), bool) for side in bitext.vocabularies)


def sides_of(*row):
    bitext, (places,), barred = linked([row])
    return places().sides(*(side.blocks[0]() for side in bitext), barred)


def extracted(sides, longest=7):
    found = extract(*sides, np.arange(len(sides[0].words)), longest)
    return found[found["target_end"] > 0]


def spans_of(found):
    return [tuple(place - 1 for place in one.tolist()[2:]) for one in found]


def random_rows(seed, count):
    generator, rows = random.Random(seed), []
    for _ in range(count):
        source, target = (generator.choices(words, k=generator.randint(1, 7)) for words in ("abcd", "wxyz"))
        cells = [(i, j) for i in range(len(source)) for j in range(len(target))]
        rows.append(
            (" ".join(source), " ".join(target), [cell for cell in cells if generator.random() < 0.15])
        )
    return rows


def test_an_unlinked_word_may_join_either_neighbour():
    source, target = ["好", "的"], ["well", ",", "fine"]
    found = extracted(sides_of("好 的", "well , fine", [(0, 0), (1, 2)]))
    assert sorted((" ".join(source[a:b]), " ".join(target[c:d])) for a, b, c, d in spans_of(found)) == [
        ("好", "well"),
        ("好", "well ,"),
        ("好 的", "well , fine"),
        ("的", ", fine"),
        ("的", "fine"),
    ]


@pytest.mark.parametrize("longest", [1, 3, 7])
def test_extraction_follows_the_definition(longest):
    for source, target, links in random_rows(longest, 100):
        expected = naive.phrase_pairs(len(source.split()), len(target.split()), links, longest)
        sides = sides_of(source, target, links)
        assert sorted(spans_of(extracted(sides, longest))) == sorted(expected)


def test_orientations_see_whole_neighbouring_phrases():
    sides = sides_of("a b c d e", "A D B C E", [(0, 0), (3, 1), (1, 2), (2, 3), (4, 4)])
    found = extracted(sides, 1)
    seen = dict(zip(found["source_start"].tolist(), orientations(*sides, found, 7).tolist(), strict=True))
    assert [seen[place] for place in range(1, 6)] == [
        [MONOTONE, MONOTONE],
        [LEFT, MONOTONE],
        [MONOTONE, RIGHT],
        [RIGHT, SWAP],
        [MONOTONE, MONOTONE],
    ]


def test_phrase_scores_follow_the_counts():
    rows = random_rows(0, 200)
    bitext, places, barred = linked(rows, size=30)
    scorer = scoring.PhraseScorer(bitext, places, barred, 3, Runner(1))
    table = scorer.table([1] * len(scoring.FEATURES), 1000)
    counts, links = Counter(), Counter()
    for source, target, own in rows:
        f, e = source.split(), target.split()
        counts.update(
            (tuple(f[a:b]), tuple(e[c:d])) for a, b, c, d in naive.phrase_pairs(len(f), len(e), own, 3)
        )
        links.update((f[i], e[j]) for i, j in own)
        links.update((f[i], None) for i in set(range(len(f))) - {i for i, _ in own})
    n = Counter(counts.values())
    discounts = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
    assert len(table.entries.scores) == len(counts)
    for (source, target), count in list(counts.items())[::10]:
        key = key_of(bitext.source.vocabulary.find(source).tolist())
        entries = table.entries_of(table.find(np.array([key])))[1]
        targets = [words.tolist() for words in np.split(entries.words, entries.starts[1:-1])]
        row = targets.index(bitext.target.vocabulary.find(target).tolist())
        scores = dict(zip(scoring.FEATURES, entries.scores[row].tolist(), strict=True))
        for side, name in enumerate(["target_given_source", "source_given_target"]):
            rivals = [other for pair, other in counts.items() if pair[side] == (source, target)[side]]
            freed = discounts[0] * len(rivals) * math.exp(scores[f"lexical_{name}"])
            expected = (count - discounts[min(count, 3) - 1] + freed) / sum(rivals)
            assert scores[name] == pytest.approx(math.log(expected), abs=0.02)
        if len(source) == len(target) == 1:
            total = sum(other for (word, _), other in links.items() if word == source[0])
            assert scores["lexical_target_given_source"] == pytest.approx(
                math.log(links[source + target] / total), abs=0.01
            )
        assert np.exp(entries.reordering[row].astype(float)).reshape(2, 4).sum(1) == pytest.approx(
            1, abs=0.01
        )


def test_blocks_and_parts_change_no_phrase(monkeypatch):
    tables = []
    for block, part in ((1000, partitioning.LARGEST_PART), (17, 50), (3, 3000)):
        monkeypatch.setattr(partitioning, "SMALLEST_PART", 1)
        monkeypatch.setattr(partitioning, "LARGEST_PART", part)
        table = scoring.PhraseScorer(*linked(random_rows(1, 200), block), 4, Runner(1)).table([1] * 8, 5)
        sizes, entries = table.entries_of(np.arange(len(table.keys)))
        tables.append([array.tobytes() for array in (table.keys, sizes, *entries)])
    assert tables[0] == tables[1] == tables[2]


@pytest.mark.parametrize(("order", "prune"), [(1, ()), (3, ()), (5, (0, 0, 1))])
def test_a_language_model_counted_in_blocks_is_the_same(monkeypatch, order, prune):
    monkeypatch.setattr(blocks, "FEWEST_MERGED", 300)
    texts = [source for source, _, _ in random_rows(order, 300)]
    whole = estimate_for(numbered([texts]), order, prune).ngrams
    in_blocks = estimate_by_blocks(stored(texts, 7), order, prune, Runner(1)).ngrams
    assert [part.tobytes() for part in whole.trie] == [part.tobytes() for part in in_blocks.trie]


def test_only_rare_words_on_both_sides_are_copies():
    bitext = Bitext(stored(["in Ulm 1905", "in Bonn", "in Köln"]), stored(["1905 in Ulm", "in Ulm", "in"]))
    copies = map_lazily(CopyFinder(bitext.vocabularies, 3), *bitext.columns)
    source, target = (
        [side.vocabulary.words[n] for n in side.blocks[0]().words if n][:5]
        for side in with_symbols(bitext, copies, Scratch())
    )
    assert source == ["in", NAME, NUMBER, "in", "Bonn"]
    assert target == [NUMBER, "in", NAME, "in", "Ulm"]


@pytest.mark.parametrize(
    ("text", "outermost", "strays"),
    [('a ( b " c " ) [ ]', [(7, 8), (1, 6)], set()), ("a 」 b 「 c", [], {1, 3}), ('( " a )', [], {1})],
)
def test_marks_are_paired(text, outermost, strays):
    assert (brackets.zones(text.split()), brackets.unpaired(text.split())) == (outermost, strays)


def test_words_that_behave_alike_share_a_class():
    side = stored(
        [f"{a} {b} {c}" for a in ("a", "the") for b in ("cat", "dog", "owl") for c in ("ran", "sat")], 5
    )
    classes = dict(zip(side.vocabulary.words, induce_classes(side, 3, Runner(1)).tolist(), strict=False))
    assert (
        classes["a"] == classes["the"] != classes["cat"] == classes["owl"] != classes["ran"] == classes["sat"]
    )


@pytest.mark.parametrize(
    ("language", "word", "parts"),
    [
        ("de", "Gartentisch", ["Garten", "Tisch"]),
        ("de", "Arbeitstisch", ["Arbeit", "Tisch"]),
        ("de", "Schulgarten", ["Schule", "Garten"]),
        ("de", "Gartenzwerg", []),
        ("en", "Gartentisch", []),
        ("en", "Garten-Tisch", ["Garten", "Tisch"]),
        ("en", "X-42", []),
        ("zh", "绿茶杯", ["绿茶", "杯"]),
    ],
)
def test_words_are_split_into_known_parts(language, word, parts):
    words = ["", "Garten", "Tisch", "Arbeit", "Schule", "绿茶", "绿", "茶"]
    splitter = CompoundSplitter(Vocabulary(words, np.full(len(words), 5)), language, 1)
    assert [part.word for part in splitter.parts(word)] == parts


@pytest.mark.parametrize(
    ("pair", "word", "gloss"),
    [
        (("zh", "en"), "同情", "sympathy"),
        (("zh", "en"), "汤姆", "Tom"),
        (("zh", "en"), "上海", "Shanghai"),
        (("zh", "en"), "一点儿", "a bit"),
        (("zh-Hant", "en"), "演講", "lecture"),
        (("en", "zh"), "volcanoes", "火山"),
    ],
)
def test_the_dictionary_gives_usable_senses(pair, word, gloss):
    assert gloss in [" ".join(offer.words) for offer in OovBackoff(*pair).senses(word)]


@pytest.mark.parametrize(
    ("language", "tokenizer", "hypothesis", "reference"),
    [
        ("en", "13a", "I do n't know , I do n't .", "I do not know , and I do n't care ."),
        ("zh", "zh", "会议 改到 下周三 举行", "会议 改 到 下周 五 举行 了"),
    ],
)
def test_tuning_counts_what_sacrebleu_counts(language, tokenizer, hypothesis, reference):
    units = bleu.BleuTokenizer(language, tokenized=False)
    one, other = (
        units.texts(text.split(), np.arange(len(text.split())), starts_of([len(text.split())]))
        for text in (hypothesis, reference)
    )
    texts = [text.replace(" n't", "n't") for text in (hypothesis, reference)]
    expected = sacrebleu.corpus_bleu(texts[:1], [texts[1:]], tokenize=tokenizer)
    assert bleu.statistics(one, np.arange(2), other).tolist() == [[*expected.counts, *expected.totals]]


def test_tuning_finds_the_feature_that_tells_good_from_bad():
    generator = np.random.default_rng(0)
    quality = generator.uniform(size=2000)
    values = np.column_stack([5 * quality, generator.normal(size=2000), -5 * quality]).astype(np.float32)
    statistics = np.column_stack([*[10 * quality] * 4, *[np.full(2000, 10)] * 4]).astype(np.float32)
    pool, start = minimum_risk.Pool(np.arange(0, 2001, 20), values, statistics), np.array([0.0, 1.0, 0.5])
    good, noise, bad = minimum_risk.optimise(pool, 1000.0, start, start, 5.0, np.zeros(3))
    assert good > 1 > noise
    assert bad == 0
