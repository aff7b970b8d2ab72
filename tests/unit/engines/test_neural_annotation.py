"""The dictionary's hints to a Chinese-English network, and the variations that teach it to use them."""

import json
import random
import tarfile

import pytest

from tests.support import toy_corpus
from tests.support.paths import FIXTURES

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import xindaya
from xindaya import Span
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE, DictionaryAnnotator, learn_annotations
from xindaya.engines.neural.hyperparameters import TrainingConfig
from xindaya.engines.neural.training.data.augmentation import Augmenter
from xindaya.engines.neural.training.data.corpus import SUBWORDS_FILE, EncodedCorpus, encode_corpus
from xindaya.engines.neural.training.data.subwords import learn_subwords
from xindaya.engines.neural.training.optimisation.embedding_sharing import EmbeddingSharing

pytestmark = pytest.mark.slow

PAIRS = [
    *[("我喜欢老师。", "I like the teacher.")] * 30,
    *[("我喜欢汽车。", "I like the automobile.")] * 5,
    *[("我喜欢电脑。", "I like the machine.")] * 5,
    ("我喜欢企鹅。", "I like the penguin."),
    ("我喜欢骆驼。", "I like the camel."),
]


@pytest.fixture
def hints(tmp_path):
    learn_annotations(lambda: PAIRS, tmp_path)
    return DictionaryAnnotator(tmp_path)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("我喜欢老师。", "我喜欢老师。"),
        ("汽车", "汽车 automobile"),
        ("电脑", "电脑"),
        ("我喜欢企鹅A", "我喜欢企鹅 penguin A"),
        ("长颈鹿", "长颈鹿 giraffe"),
    ],
    ids=["common", "the sense that the corpus uses", "no sense used", "rare", "new"],
)
def test_a_hint_follows_a_word_that_the_corpus_cannot_teach(hints, text, shown):
    assert hints.annotate(text).text == shown


def test_a_word_that_the_network_cannot_read_gives_way_to_its_hint(hints, tmp_path):
    hinted = DictionaryAnnotator(tmp_path, lambda character: character not in "鹅").annotate("我喜欢企鹅。")
    assert hinted.text == "我喜欢 penguin。"
    assert hinted.backward(Span(4, 11)).of("我喜欢企鹅。") == "企鹅"


def encoded(hints, folder):
    (folder / SUBWORDS_FILE).write_bytes(learn_subwords(PAIRS, 100, False, 0)[0])
    encode_corpus([(hints.annotate(zh).text, en) for zh, en in PAIRS], len(PAIRS), folder, 99)
    return EncodedCorpus(folder)


def varied(hints, folder, **settings):
    corpus = encoded(hints, folder)
    changed = Augmenter(corpus, TrainingConfig(**settings)).augment(corpus.read([0]), random.Random(0))
    return [[[corpus.tokens[token] for token in side[:-1]] for side in example] for example in changed]


def test_a_swapped_hint_changes_on_both_sides(hints, tmp_path):
    texts = [["".join(side) for side in example] for example in varied(hints, tmp_path, swapping=1)]
    assert texts[0] == ["▁我喜欢老师。", "▁I▁like▁the▁teacher."]
    hinted = [(zh[:-1].split("▁")[2:], en[:-1].split("▁")[-1:]) for zh, en in texts[30:35]]
    assert all(shown == written for shown, written in hinted)
    assert {shown[0] for shown, _ in hinted} > {"automobile"}


def test_splitting_spells_the_same_text_in_characters(hints, tmp_path):
    whole, split = (varied(hints, tmp_path, splitting=share)[0] for share in (0, 1))
    assert split == [list("▁我喜欢老师。"), whole[1]]
    assert len(whole[0]) < len(split[0])


def test_joining_keeps_every_token_once(hints, tmp_path):
    apart, joined = (varied(hints, tmp_path, joining=share) for share in (0, 1))
    assert len(joined) == len(apart) // 2
    sums = [[one[side] + other[side] for side in (0, 1)] for one in apart for other in apart]
    assert all(example in sums for example in joined)
    assert sum(len(source) for source, _ in joined) == sum(len(source) for source, _ in apart)


def test_a_word_is_kin_to_its_translation_and_the_gradient_is_the_transpose(hints, tmp_path):
    corpus = encoded(hints, tmp_path)
    kinship = EmbeddingSharing(corpus, torch.device("cpu"))
    forward, backward = torch.eye(len(corpus.tokens)), torch.eye(len(corpus.tokens))
    kinship.mix(forward)
    kinship.backpropagate(backward)
    assert torch.allclose(forward.T, backward)
    (word,) = {token for token in corpus.read([0])[30][0].tolist() if "汽车" in corpus.tokens[token]}
    assert corpus.writable[forward[word, : len(corpus.writable)].argmax()] == "▁automobile"
    assert forward[word, corpus.ids["车"]] > 0


@pytest.mark.parametrize("dictionary", [True, False])
def test_a_model_keeps_its_hints_and_its_links_point_at_the_text_as_given(tmp_path, dictionary):
    corpus = toy_corpus.written(tmp_path / "pairs.tsv", PAIRS)
    config = {"width": 16, "heads": 2, "feed_forward": 16, "clean": False, "dictionary": dictionary}
    options = {"engine": "transformer", "steps": 40, "threads": 1, "config": config | {"rounds": 1}}
    model = xindaya.train(corpus, tmp_path / "model", source="zh", target="en", dev=corpus, **options).path
    assert (ANNOTATIONS_FILE in json.loads((model / "xindaya.json").read_text())["files"]) == dictionary
    text = "我喜欢骆驼。"
    links = xindaya.load(model).translate(text).links
    assert links and all(link.source.end <= len(text) for link in links)


def test_a_model_with_hints_in_version_1_still_opens(tmp_path):
    with tarfile.open(FIXTURES / "hinted-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert DictionaryAnnotator(tmp_path / "hinted").annotate("汽车").text == "汽车 automobile"
    assert xindaya.load(tmp_path / "hinted").translate("我喜欢汽车。").text == "I like the automobile."
