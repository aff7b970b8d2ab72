"""The aligner of single sentence pairs."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xindaya import Span
from xindaya.align.pairs import model
from xindaya.align.pairs.aligner import PairAligner
from xindaya.align.pairs.hmm import forward_backward
from xindaya.align.pairs.words import split_words
from xindaya.models import embedder
from xindaya.text.words import words


def pairs_of(source, target, links):
    return {(link.source.of(source), link.target.of(target)) for link in links}


def sure(source, target, languages="zh en", vectors=None):
    return pairs_of(source, target, PairAligner(*languages.split(), vectors).align(source, target).sure)


def test_posteriors_equal_a_sum_over_all_alignments():
    generator, rows, columns = np.random.default_rng(1), 4, 3
    scores, null = generator.normal(size=(rows, columns)), generator.normal(size=rows)
    transitions = generator.dirichlet(np.ones(columns), columns + 1)
    expected, total = np.zeros((rows, columns)), 0.0
    for alignment in product([None, *range(columns)], repeat=rows):
        weight, state = 1.0, 0
        for row, column in enumerate(alignment):
            if column is None:
                weight *= np.exp(null[row])
            else:
                weight, state = weight * transitions[state, column] * np.exp(scores[row, column]), column + 1
        total += weight
        for row, column in enumerate(alignment):
            if column is not None:
                expected[row, column] += weight
    assert forward_backward(scores, null, transitions) == pytest.approx(expected / total)


@pytest.mark.parametrize(
    ("chinese", "english", "wanted"),
    [
        (
            "孩子们昨天在花园里买了老鼠。",
            "The children bought mice in the garden yesterday.",
            "买 bought, 老鼠 mice",
        ),
        (
            "他昨天在圖書館買了一本書。",
            "He bought a book at the library yesterday.",
            "圖書館 library, 買 bought",
        ),
        ("王玉顺把信交给了李小兰。", "Li Xiaolan got the letter from Wang Yushun.", "玉顺 Yushun, 李 Li"),
        (
            "去年他们售出十五辆车和3.5亿本书。",
            "They sold 350 million books and 15 cars last year.",
            "五 15, 3.5 350",
        ),
        ("请先用Docker安装Redis。", "Install Redis with Docker first.", "Redis Redis, Docker Docker"),
        ("这项政策的目标很明确。", "The aim of this policy is clear.", "政策 policy, 目标 aim, 的 of"),
        ("我们要保护自然资源。", "We must protect natural resources.", "自然 natural, 资源 resources"),
    ],
)
def test_chinese_and_english_are_linked_alike_in_both_directions(chinese, english, wanted):
    expected = {tuple(pair.split()) for pair in wanted.split(", ")}
    assert expected <= sure(chinese, english)
    assert expected <= {pair[::-1] for pair in sure(english, chinese, "en zh-Hant")}


def test_position_tells_equal_words_apart():
    source, target = (
        "红茶比绿茶贵，但绿茶更香。",
        "Black tea costs more than green tea, but green tea smells better.",
    )
    links = PairAligner("zh", "en").align(source, target).sure
    greens = [(link.source.start, link.target.start) for link in links if link.target.of(target) == "green"]
    assert greens == [(3, 26), (8, 41)]


def test_an_article_follows_its_noun_but_is_not_sure():
    source, target = "The government closed the school.", "政府关闭了学校。"
    found = PairAligner("en", "zh").align(source, target)
    assert ("The", "政府") in pairs_of(source, target, set(found.links) - set(found.sure))


@pytest.mark.parametrize(
    ("source", "target", "languages", "wanted"),
    [
        ("The economic crisis began.", "La crise économique a commencé.", "en fr", ("crisis", "crise")),
        (
            "Вчера президент открыл музей.",
            "The president opened a museum yesterday.",
            "ru en",
            ("музей", "museum"),
        ),
        ("Das Museum öffnet um 8.", "A las 8 abre el museo.", "de es", ("Museum", "museo")),
    ],
)
def test_other_pairs_are_linked_by_cognates(source, target, languages, wanted):
    assert wanted in sure(source, target, languages)


def test_position_alone_makes_no_link_sure():
    found = PairAligner("en", "zh").align("red big house", "a b cccccccccccc")
    assert len(found.links) == 3 and not found.sure


def test_token_vectors_link_words_that_look_unlike():
    meanings = {
        "dog": 0,
        "hund": 0,
        "bites": 1,
        "beißt": 1,
        "boy": 2,
        "jungen": 2,
        "the": 3,
        "den": 3,
        "der": 3,
    }

    def vectors(text):
        spans = words(text)
        return spans, np.eye(4, dtype=np.float32)[[meanings[span.of(text).lower()] for span in spans]]

    source, target = "The dog bites the boy", "Den Jungen beißt der Hund"
    assert ("dog", "Hund") in sure(source, target, "en de", vectors) - sure(source, target, "en de")


def test_a_text_with_no_tokens_has_vectors_of_zeros():
    def vectors(text):
        return [], np.zeros((0, 4), np.float32)

    assert ("7", "7") in sure("Page 7", "Seite 7", "en de", vectors)


def test_a_long_text_is_aligned_in_blocks_of_bounded_size(monkeypatch):
    shapes, posteriors = [], model.posteriors
    monkeypatch.setattr(
        model, "posteriors", lambda *given: shapes.append(given[0].shape) or posteriors(*given)
    )
    source = "".join(f"第{number}只猫喝牛奶。" for number in range(100, 200))
    target = " ".join(f"Cat {number} drinks milk." for number in range(100, 200))
    assert {(str(number),) * 2 for number in range(100, 200)} <= sure(source, target)
    assert len(shapes) > 1 and max(map(max, shapes)) <= 320


TEXTS = st.text("猫的王一万 cat's-1.5,。é\u0301\u200b\0😀ー\ud800٣²", max_size=30)


@given(TEXTS, TEXTS, st.sampled_from(["zh en", "en zh", "ja de"]))
def test_any_texts_give_links_between_their_words(source, target, languages):
    found = PairAligner(*languages.split()).align(source, target)
    sides = [
        [word.span for word in split_words(*side)]
        for side in zip((source, target), languages.split(), strict=True)
    ]
    assert all(one.end <= other.start for side in sides for one, other in pairwise(side))
    assert set(found.sure) <= set(found.links) <= set(product(*sides))
    assert all(0 <= probability <= 1 + 1e-9 for _, probability in found.translated)


def test_the_embedder_is_used_only_if_it_is_installed(tmp_path, monkeypatch):
    class Loaded:
        def token_vectors(self, text):
            return [Span(0, len(text))], None

    opened = []
    monkeypatch.setenv("XINDAYA_HOME", str(tmp_path))
    monkeypatch.setattr(embedder, "_opened", lambda folder: opened.append(folder) or Loaded())
    assert embedder.installed_token_vectors() is None
    embedder.folder().mkdir(parents=True)
    vectors = embedder.installed_token_vectors()
    assert not opened
    assert vectors("tea")[0] == [(0, 3)] and opened == [embedder.folder()]


def test_half_of_a_name_does_not_stand_in_for_a_word_that_was_left_out():
    source, target = "张伟昨天在北京买了茶壶。", "Zhang Wei bought a teapot yesterday."
    found = PairAligner("zh", "en").align(source, target)
    assert {link.target.of(target) for link in found.links if link.source.of(source) == "张伟"} == {
        "Zhang",
        "Wei",
    }
    assert "北京" not in {link.source.of(source) for link in found.sure}
