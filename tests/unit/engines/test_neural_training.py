"""The parts of neural training, each against its definition, and a toy task for every network."""

import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import toy_corpus

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

from torch.nn import functional

from tests.support.neural_training import encoded
from xindaya.core.settings import parse_settings
from xindaya.engines.neural import hyperparameters
from xindaya.engines.neural.networks.base import pad_batch
from xindaya.engines.neural.networks.building import build_network
from xindaya.engines.neural.networks.config import END, PADDING, UNKNOWN, TransformerConfig
from xindaya.engines.neural.search import SearchOptions, beam_search
from xindaya.engines.neural.training.data import batches
from xindaya.engines.neural.training.data.augmentation import DiceLexicon, PlaceholderAugmenter
from xindaya.engines.neural.training.data.corpus import SUBWORDS_FILE
from xindaya.engines.neural.training.data.subwords import preprocess_pairs
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.engines.neural.training.learner import TrainingLearner, sampling_probabilities, smoothed_loss
from xindaya.engines.neural.training.optimisation import optimisers
from xindaya.text.subwords import Subwords

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")


def stream(corpus, config, start=()):
    return batches.training_batches(corpus, DiceLexicon(corpus), config, 0, batches.DataPosition(*start))


def text_of(corpus, ids):
    return (
        corpus.subwords[0].decode([corpus.tokens[token] for token in ids if token not in (END, PADDING)]).text
    )


def reversals(count, seed):
    chooser = random.Random(seed)
    words = (chooser.choices("abcdef", k=chooser.randint(2, 5)) for _ in range(count))
    return [(" ".join(one), " ".join(reversed(one))) for one in words]


@pytest.fixture(scope="module")
def reversal(tmp_path_factory):
    unseen = {pair for pair in reversals(100, seed=1) if len(pair[0]) > 5}
    learnt = [pair for pair in reversals(2500, seed=0) if pair not in unseen]
    return encoded(tmp_path_factory.mktemp("reversal"), learnt), sorted(unseen)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("toy"), toy_corpus.pairs(700))


RNN = {"hidden": 48, "encoder_layers": 1}


@pytest.mark.parametrize(
    ("engine", "settings"),
    [
        ("rnn", {**RNN, "attention": "none"}),
        ("rnn", {**RNN, "attention": "dot", "cell": "gru"}),
        ("rnn", {**RNN, "attention": "bilinear"}),
        ("rnn", {**RNN, "attention": "additive", "decoder_layers": 1}),
        ("conv", {}),
        ("conv", {"positions": "sinusoidal", "norm": "none"}),
        ("transformer", {"heads": 2, "feed_forward": 32, "decoder_layers": 1}),
        ("transformer", {"heads": 2, "feed_forward": 32, "decoder_layers": 1, "norm": "post"}),
    ],
    ids=str,
)
def test_every_network_learns_to_reverse(reversal, engine, settings):
    (corpus, unseen), steps, workers = reversal, 400 if engine == "transformer" else 200, Workers(1, CPU)
    usual = {"width": 32, "batch_tokens": 200, "dropout": 0.0, "stand_ins": 0.0}
    config = parse_settings(hyperparameters.TRAINING_CONFIGS[engine], usual | settings)
    learner = TrainingLearner(config, corpus, workers, 0)

    def translations():
        for step, (batch, _) in enumerate(islice(stream(corpus, config), steps), 1):
            learner.step([batch], step, 0.015 * min(step / 10, 1 - step / steps))
        source = pad_batch([corpus.encode(pair)[0].tolist() for pair in unseen], CPU)
        return beam_search(learner.average, source, [10] * len(unseen), SearchOptions())

    right = [
        text_of(corpus, best[0].tokens) == pair[1]
        for best, pair in zip(workers.run(translations), unseen, strict=True)
    ]
    assert np.mean(right) >= 0.9


def test_no_character_is_lost(tmp_path):
    rare = "𠮷野家 ﬁ ½ ｆｕｌｌ １２ ², a\xa0b é ™ <unk> </s> X10"
    corpus = encoded(tmp_path, [*toy_corpus.pairs(300), (rare, rare)])
    for ids in corpus.encode((rare, rare)):
        assert UNKNOWN not in ids
        assert text_of(corpus, ids) == rare
    assert all(map(corpus.subwords[0].can_handle, rare))
    assert not corpus.subwords[0].can_handle("Ж")
    anything = Subwords(tmp_path / SUBWORDS_FILE, ())
    assert anything.decode(anything.encode("Жук 🙂").tokens).text == "Жук 🙂"


def test_a_piece_of_the_other_language_is_spelt_with_known_ones(toy):
    text = "Der  garden hat the"
    pieces = toy.subwords[0].encode(text)
    assert "▁garden" in toy.writable
    assert set(pieces.tokens) <= set(toy.readable) - {"▁garden"}
    assert [span.of(text) for span in pieces.spans] == [token.lstrip("▁") for token in pieces.tokens]


def test_what_both_sides_keep_is_shown_as_a_placeholder():
    pair = "把{a}發给%s, {b}", "Send\t%sth {a}\n{c}"
    assert next(preprocess_pairs([pair], "zh", "en", tokenized=False)) == (
        "把X1发给X2, {b}",
        "Send X2 th X1 {c}",
    )


def test_overlong_pairs_are_skipped_and_counted(tmp_path, caplog):
    corpus = encoded(tmp_path, [("a b", "c"), ("a " * 9, "c"), ("a", "c " * 9), ("b", "d")], longest=8)
    assert [text_of(corpus, source) for source, _ in corpus.read([0])] == ["a b", "b"]
    assert "Skipped 2 overlong pairs" in caplog.text


def test_an_epoch_has_each_pair_once_and_goes_on_from_any_position(toy, monkeypatch):
    monkeypatch.setattr(batches, "_BLOCKS_IN_WINDOW", 2)
    config = hyperparameters.TrainingConfig(batch_tokens=150, stand_ins=0)
    streamed, seen = list(islice(stream(toy, config), 100)), Counter()
    for batch, position in streamed:
        assert batch.source.size + batch.target.size <= 300
        if position.window < 2:
            seen.update(
                (text_of(toy, one), text_of(toy, other)) for one, other in zip(*batch[:2], strict=True)
            )
    assert seen == Counter(toy_corpus.pairs(700))
    for index in range(0, 99, 7):
        batch, position = next(stream(toy, config, streamed[index][1]))
        assert position == streamed[index + 1][1]
        assert np.array_equal(batch.target, streamed[index + 1][0].target)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), max_size=40), st.integers(1, 100))
def test_groups_hold_every_example_within_the_limit(lengths, tokens):
    groups = list(batches.bucket_by_length([([0] * one, [0] * other) for one, other in lengths], tokens))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    for group in groups:
        widths = (max(lengths[index][side] for index in group) for side in (0, 1))
        assert len(group) == 1 or len(group) * sum(widths) <= 2 * tokens


def test_micro_batches_come_in_few_sizes():
    generator = np.random.default_rng(0)
    examples = [(np.ones(length, np.int32),) * 2 for length in generator.integers(3, 200, 5000)]
    groups = list(batches.bucket_by_length(examples, 1024))[:-1]
    sizes = {batches.MicroBatch.of([examples[index] for index in group]).source.size for group in groups}
    assert len(sizes) < 16
    assert 700 < min(sizes) <= max(sizes) <= 1024


def test_augmentation_puts_one_placeholder_at_a_word_and_at_its_translation(toy):
    augmenter, chooser = PlaceholderAugmenter(toy, DiceLexicon(toy)), random.Random(0)
    example = toy.encode(("den Apfel gemalt", "painted the apple"))
    taught = {tuple(text_of(toy, ids) for ids in augmenter.augment(example, chooser)) for _ in range(200)}
    assert ("den X1 gemalt", "painted the X1") in taught
    for pair in taught:
        source, target = ([word for word in text.split() if word[-1].isdigit()] for text in pair)
        assert sorted(source) == sorted(target) != []


def test_the_loss_is_smoothed_cross_entropy_and_a_sample_estimates_it():
    network = build_network(TransformerConfig(width=8), 300, 200)
    generator, targets = np.random.default_rng(0), np.array([3, 3, 70, 199], np.int32)
    vectors = torch.tensor(generator.normal(size=(4, 8)), dtype=torch.float32, requires_grad=True)
    logits = vectors @ network.embedding[:200].T + network.output_bias
    exact = functional.cross_entropy(
        logits, torch.tensor(targets).long(), label_smoothing=0.1, reduction="sum"
    )

    def gradient(value):
        return torch.autograd.grad(value, [network.embedding, vectors])

    def estimate(size):
        chances = sampling_probabilities(np.arange(200), size)
        return smoothed_loss(network, vectors, targets, 0.1, chances, generator)[0]

    torch.testing.assert_close(estimate(0), exact)
    expected = gradient(exact)
    torch.testing.assert_close([part.to_dense() for part in gradient(estimate(0))], list(expected))
    mean = torch.stack([gradient(estimate(60))[1] for _ in range(200)]).mean(0)
    torch.testing.assert_close(mean, expected[1], atol=0.03, rtol=0)


def test_adam_follows_its_equations():
    group, mean, square = optimisers.Adam({"weights": torch.zeros(5)}), 0, 0
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(4, 5)), 1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.98 * square + 0.02 * gradient**2
        group.gradient.copy_(torch.tensor(gradient))
        group.compute_update(step)
        expected = mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.98**step))
        assert group.gradient.tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("shape", [(2, 8, 24), (2, 24, 8)])
def test_muon_keeps_the_singular_vectors_and_evens_their_values(shape):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), full_matrices=False)
    middle = left.mT @ optimisers.orthogonalised(left * torch.logspace(-3, -4, 8) @ right) @ right.mT
    torch.testing.assert_close(middle, torch.eye(8).expand(2, 8, 8), atol=0.4, rtol=0)


def test_the_base_preset_has_the_papers_size():
    config = parse_settings(
        hyperparameters.TransformerTrainingConfig,
        hyperparameters.check_settings("transformer", {"preset": "base"}),
    )
    with torch.device("meta"):
        weights = sum(map(torch.numel, build_network(config, 37_000, 37_000).parameters()))
    assert weights == pytest.approx(65e6, rel=0.04)
    assert config.learning_rate == pytest.approx((512 * 4000) ** -0.5, rel=0.01)
