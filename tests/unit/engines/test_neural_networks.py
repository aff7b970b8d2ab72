"""The three networks and their search, each against its definition."""

import itertools
import math
import random

import pytest

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

from torch.nn import functional

from xindaya.engines.neural.networks import conv, transformer
from xindaya.engines.neural.networks.base import (
    AttentionSite,
    DecoderState,
    Hooks,
    attention_mask,
    pad_batch,
    sinusoids,
)
from xindaya.engines.neural.networks.building import build_network
from xindaya.engines.neural.networks.config import END, PADDING, ConvConfig, RnnConfig, TransformerConfig
from xindaya.engines.neural.search import SearchOptions, beam_search

pytestmark = pytest.mark.slow

CPU, TOKENS, WRITABLE = torch.device("cpu"), 12, 5
SHAPES = [
    *(
        RnnConfig(width=8, hidden=12, cell=cell, attention=attention, decoder_layers=layers)
        for cell in ("lstm", "gru")
        for attention in ("none", "dot", "bilinear", "additive")
        for layers in (1, 3)
    ),
    RnnConfig(width=8, hidden=12, bidirectional=False),
    ConvConfig(width=8),
    ConvConfig(width=8, kernel=5, positions="sinusoidal", norm="none"),
    ConvConfig(width=8, kernel=1),
    TransformerConfig(width=8, heads=2, feed_forward=16),
    TransformerConfig(width=8, heads=2, feed_forward=16, norm="post"),
]
FAMILIES = [SHAPES[4], SHAPES[-5], SHAPES[-2]]


@pytest.fixture(autouse=True)
def without_gradients():
    torch.set_num_threads(1)
    with torch.no_grad():
        yield


def sentences(lengths, tokens, seed=0):
    chooser = random.Random(seed)
    return [[*chooser.choices(range(2, tokens), k=length), END] for length in lengths]


def scores(network, sources, targets):
    return network.log_probabilities(network(pad_batch(sources, CPU), pad_batch(targets, CPU), Hooks()))


SOURCES, TARGETS = sentences([6, 1, 3], TOKENS), sentences([2, 7, 4], WRITABLE)


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
def test_caches_padding_and_order_change_nothing_and_the_future_is_unseen(shape):
    network = build_network(shape, TOKENS, WRITABLE)
    whole = scores(network, SOURCES, TARGETS)

    state, target = network.start(pad_batch(SOURCES, CPU), Hooks()), pad_batch(TARGETS, CPU)
    for position in range(target.shape[1]):
        latest = target[:, position - 1 : position] if position else torch.full((3, 1), END)
        vectors, state = network.advance(latest, state, Hooks())
        torch.testing.assert_close(network.log_probabilities(vectors[:, 0]), whole[:, position])

    torch.testing.assert_close(scores(network, SOURCES[::-1], TARGETS[::-1]).flip(0), whole)
    for row, (source, target) in enumerate(zip(SOURCES, TARGETS, strict=True)):
        torch.testing.assert_close(scores(network, [source], [target])[0], whole[row, : len(target)])

    for position in range(len(TARGETS[1]) - 1):
        changed = [*TARGETS[1][:position], 0, *TARGETS[1][position + 1 :]]
        other = scores(network, SOURCES, [TARGETS[0], changed, TARGETS[2]])[1]
        assert torch.equal(other[: position + 1], whole[1, : position + 1])
        assert not torch.equal(other[position + 1], whole[1, position + 1])


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
def test_attention_is_a_distribution_over_the_source(shape):
    noted, source = {}, pad_batch(SOURCES, CPU)
    build_network(shape, TOKENS, WRITABLE)(source, pad_batch(TARGETS, CPU), Hooks(attention=noted))
    crossing = [weights for place, weights in noted.items() if place.kind == "cross"]
    assert len(crossing) == (
        shape.attention != "none" if isinstance(shape, RnnConfig) else shape.decoder_layers
    )
    for weights in crossing:
        torch.testing.assert_close(weights.sum(-1), torch.ones(weights.shape[:-1]))
        assert not (weights * (source == PADDING)[:, None, None]).any()


def test_multi_head_attention_is_pytorchs():
    ours = transformer.MultiHeadAttention(TransformerConfig(width=8, heads=2), AttentionSite("cross", 0))
    theirs = torch.nn.MultiheadAttention(8, 2, bias=False, batch_first=True)
    theirs.in_proj_weight.copy_(torch.cat([ours.query.weight, ours.key.weight, ours.value.weight]))
    theirs.out_proj.weight.copy_(ours.output.weight)
    queries, memory, is_padding = (
        torch.randn(3, 4, 8),
        torch.randn(3, 7, 8),
        pad_batch(SOURCES, CPU) == PADDING,
    )
    torch.testing.assert_close(
        ours(queries, *ours.keys_and_values(memory), attention_mask(is_padding)[:, None, None], Hooks()),
        theirs(queries, memory, memory, key_padding_mask=is_padding)[0],
    )


def test_the_gated_convolution_is_pytorchs():
    ours, x = conv.GatedConvolution(ConvConfig(width=8, kernel=3)), torch.randn(2, 9, 8)
    both = functional.conv1d(x.mT, ours.filters.weight.view(16, 3, 8).mT, ours.filters.bias).mT
    torch.testing.assert_close(ours(x), both[..., :8] * both[..., 8:].sigmoid())


def test_sinusoids():
    angle = 7 / 10000 ** (4 / 8)
    assert sinusoids(8)[7, 4:6].tolist() == pytest.approx([math.sin(angle), math.cos(angle)])


@pytest.mark.parametrize("shape", FAMILIES, ids=repr)
@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_a_wide_beam_finds_the_best_of_all_translations(shape, penalty):
    network = build_network(shape, TOKENS, WRITABLE)
    every = [
        [*ids, END] for length in (1, 2, 3) for ids in itertools.product(range(2, WRITABLE), repeat=length)
    ]
    found = beam_search(
        network, pad_batch(SOURCES, CPU), [4] * 3, SearchOptions(beam=200, n_best=5, length_penalty=penalty)
    )
    for source, best in zip(SOURCES, found, strict=True):
        table = scores(network, [source] * len(every), every)
        totals = [
            float(table[row, range(len(ids)), ids].sum()) / len(ids) ** penalty
            for row, ids in enumerate(every)
        ]
        expected = sorted(zip(totals, every, strict=True), reverse=True)[:5]
        assert [one.tokens for one in best] == [ids for _, ids in expected]
        assert [one.score for one in best] == pytest.approx([total for total, _ in expected], abs=1e-4)


@pytest.mark.parametrize("shape", FAMILIES, ids=repr)
@pytest.mark.parametrize("beam", [1, 3])
def test_a_sentence_is_searched_as_if_it_were_alone(shape, beam):
    network, limits, strategy = (
        build_network(shape, TOKENS, WRITABLE),
        [9, 3, 6],
        SearchOptions(beam, n_best=beam),
    )
    run_on_rank_0 = beam_search(network, pad_batch(SOURCES, CPU), limits, strategy)
    for source, limit, best in zip(SOURCES, limits, run_on_rank_0, strict=True):
        (alone,) = beam_search(network, pad_batch([source], CPU), [limit], strategy)
        assert [one.tokens for one in best] == [one.tokens for one in alone]


class Chain:
    """The next token depends only on the last."""

    def __init__(self, chances):
        self.table = torch.full((WRITABLE, WRITABLE), 1e-9)
        for (last, following), chance in chances.items():
            self.table[last, following] = chance

    def start(self, source, run):
        return DecoderState([], [])

    def advance(self, tokens, state, run):
        return tokens, state

    def log_probabilities(self, tokens):
        return self.table[tokens].log()


@pytest.mark.parametrize(("beam", "penalty", "tokens"), [(2, 1, [2, 3, 4]), (2, 0, [2]), (1, 1, [2])])
def test_a_longer_translation_wins_after_the_best_beam_has_ended(beam, penalty, tokens):
    chain = Chain({(END, 2): 1, (2, END): 0.6, (2, 3): 0.4, (3, 4): 1, (4, END): 1})
    ((best,),) = beam_search(
        chain, pad_batch([[END]], CPU), [10], SearchOptions(beam, length_penalty=penalty)
    )
    assert best.tokens == [*tokens, END]


def test_a_loop_is_cut_off_or_avoided():
    chain, source = Chain({(END, 2): 1, (2, 3): 1, (3, 2): 0.9, (3, END): 0.1}), pad_batch([[END]], CPU)
    assert beam_search(chain, source, [8], SearchOptions())[0][0].tokens == [2, 3] * 4
    assert beam_search(chain, source, [8], SearchOptions(repeats_trigrams=False))[0][0].tokens == [
        2,
        3,
        2,
        3,
        END,
    ]
