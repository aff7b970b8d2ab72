"""Each alignment model against a sum over all alignments, or a slow reference."""

from functools import cache
from itertools import pairwise, product
from math import log, prod

import numba
import numpy as np
import pytest

import xindaya
from tests.support.naive_alignment import (
    Reference,
    alignments,
    cepts,
    links_of,
    neighbourhood,
    nested,
    normalised,
)
from tests.support.toy_language import toy_corpus
from xindaya.align.words.classic.ibm345 import FertilityModel
from xindaya.align.words.data.shards import ShardView
from xindaya.align.words.shared import forward_backward
from xindaya.align.words.shared.options import SCHEDULES
from xindaya.compute.arrays import starts_of
from xindaya.compute.sentences import Sentences

pytestmark = pytest.mark.slow

PAIRS, _ = toy_corpus(40, longest=3, words=6)
WORDS = [(source.split(), target.split()) for source, target in PAIRS]
EXACT = ("ibm1", "ibm2", "hmm")
FERTILE = ("ibm3", "ibm4", "ibm5")


def train(method, iterations, pairs=PAIRS):
    """One round of each earlier stage leaves many alignments likely."""
    stages = dict.fromkeys(SCHEDULES[method], 1) | {method: iterations}
    return xindaya.train_aligner(pairs, method=method, direction="forward", iterations=stages, tokenized=True)


trained = cache(train)


def assert_tables_agree(found, expected):
    for condition, row in expected.items():
        for outcome, probability in row.items():
            assert found[condition].get(outcome, 0) == pytest.approx(probability, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("method", [*EXACT, "diagonal", *FERTILE])
def test_the_probability_of_every_alignment_is_the_papers(method):
    model, reference = trained(method, 1).model(), Reference(trained(method, 1))
    for e, f in [pair for pair in WORDS if len(pair[1]) <= 4][:8]:
        for a in alignments(len(f), len(e)):
            found = model.probability(" ".join(e), " ".join(f), links_of(a))
            assert found == pytest.approx(reference.probability(e, f, a), rel=1e-4, abs=1e-300)


@pytest.mark.parametrize("method", [*EXACT, "diagonal"])
def test_an_iteration_is_a_sum_over_all_alignments(method):
    reference, after = Reference(trained(method, 1)), trained(method, 2)
    likelihood, words, places = 0, nested(), nested()
    for e, f in WORDS:
        joint = {a: reference.probability(e, f, a) for a in alignments(len(f), len(e))}
        total = sum(joint.values())
        likelihood += log(total)
        for a, probability in joint.items():
            for j, i in enumerate(a, 1):
                words[[None, *e][i]][f[j - 1]] += probability / total
                places[j, len(f), len(e)][i] += probability / total
    assert after.history[-1].log_likelihood == pytest.approx(likelihood, rel=1e-5)
    if method in EXACT:
        assert_tables_agree(after.model().table("t"), normalised(words))
    if method == "ibm2":
        for key, row in places.items():
            for i in row:
                row[i] += 2 * reference.tables["a"][key][i]
        assert_tables_agree(after.model().table("a"), normalised(places))


def test_the_hmm_sums_its_far_jumps_too():
    pairs = [(" ".join(f"x{n % 12}" for n in range(k, k + 20)), f"{k}y {(k + 7) % 12}y 3y") for k in range(3)]
    reference, total = Reference(train("hmm", 1, pairs)), 0
    for e, f in ((source.split(), target.split()) for source, target in pairs):
        total += log(sum(reference.probability(e, f, a) for a in alignments(len(f), len(e))))
    assert train("hmm", 2, pairs).history[-1].log_likelihood == pytest.approx(total, rel=1e-5)


@numba.njit
def infer(room, view, t, jumps, counts):
    batch = forward_backward.start_batch(room, view, 0)
    forward_backward.gather(room, batch, view, t)
    forward_backward.set_jumps(room, batch, jumps)
    forward_backward.forward(room, batch, jumps)
    forward_backward.backward(room, batch, jumps, counts, True)
    return forward_backward.log_likelihood(room, batch, jumps.has_end)


def test_jumps_by_class_with_an_end_give_the_posteriors_and_counts_of_a_sum_over_all_alignments():
    """The trellis as `best` uses it, on a batch of unlike lengths."""
    generator, lengths = np.random.default_rng(0), np.array([(3, 12), (1, 1), (2, 19), (4, 3)])
    sides = (Sentences(np.zeros(0, np.int32), starts_of(side + 1)) for side in lengths.T)
    starts = starts_of((lengths + 1).prod(axis=1))
    view = ShardView(*sides, np.arange(starts[-1], dtype=np.int32), starts, False, 19)
    t = generator.random(starts[-1], np.float32)
    leaving, arriving = (generator.random((3, width), np.float32) + 0.1 for width in (18, 16))
    jumps, room = forward_backward.Jumps(leaving, arriving, 0.2, True), forward_backward.Trellis.of(view)
    for classes in (room.given_classes, room.generated_classes):
        classes[:] = generator.integers(0, 3, classes.shape)
    given, generated, counts = (
        room.given_classes.T.copy(),
        room.generated_classes.T.copy(),
        forward_backward.JumpCounts.of(jumps),
    )
    found = infer(room, view, t, jumps, counts)

    def kind_of(origin, i):
        kind = i - origin + forward_backward.BACK
        return (
            kind if 0 <= kind < 16 else forward_backward.FAR_BACK if kind < 0 else forward_backward.FAR_AHEAD
        )

    likelihood, expected_counts = 0, np.zeros_like(counts.leaving)
    for lane, (m, l) in enumerate(lengths):
        emission, generated[lane, m + 1] = t[starts[lane] : starts[lane + 1]].reshape(m + 1, l + 1), 0
        steps = np.zeros((m + 2, l + 1, l + 2))
        for j, origin, i in product(range(1, m + 2), range(l + 1), range(1, l + 2)):
            kind = kind_of(origin, i)
            near = arriving[generated[lane, j], kind] if kind < 16 else 1
            steps[j, origin, i] = leaving[given[lane, origin], kind] * near
        steps[1:] /= steps[1:].sum(axis=2, keepdims=True)
        joint, taken = np.zeros((m + 1, l + 1)), np.zeros_like(steps)
        for a in alignments(m, l):
            path = [(j, i) for j, i in enumerate([*a, l + 1], 1) if i]
            moves = [(j, origin, i) for (_, origin), (j, i) in pairwise([(0, 0), *path])]
            probability = prod(steps[move] for move in moves)
            probability *= prod(emission[j, i] * (0.8 if i else 0.2) for j, i in enumerate(a, 1))
            joint[range(1, m + 1), a] += probability
            taken[tuple(zip(*moves, strict=True))] += probability
        total = joint[1].sum()
        likelihood += log(total)
        assert room.posterior[1 : m + 1, : l + 1, lane] == pytest.approx(joint[1:] / total, rel=1e-4)
        for j, origin, i in np.argwhere(steps):
            both = taken[j, origin, i], taken[j, origin].sum() * steps[j, origin, i]
            expected_counts[given[lane, origin], kind_of(origin, i)] += np.array(both) / total
    assert found == pytest.approx(likelihood, rel=1e-5)
    assert counts.leaving == pytest.approx(expected_counts, rel=1e-4)
    assert counts.arriving.sum(axis=0) == pytest.approx(expected_counts.sum(axis=0)[:16], rel=1e-4)


@pytest.mark.parametrize("method", ["hmm", "best"])
def test_a_pair_gets_the_same_links_alone_as_in_a_batch(method):
    pairs, _ = toy_corpus(24, longest=14, words=30)
    aligner = xindaya.train_aligner(pairs, method=method, direction="forward", tokenized=True)
    assert list(aligner.align(pairs)) == [aligner.align([pair])[0] for pair in pairs]


@pytest.mark.parametrize("method", [*EXACT, "diagonal", *FERTILE])
def test_the_links_are_the_likeliest_of_all_or_of_their_neighbourhood(method):
    aligner = trained(method, 1)
    reference = Reference(aligner)
    for (e, f), found in zip(WORDS, aligner.align(PAIRS), strict=True):
        a = alignment_of(found)
        rivals = neighbourhood(a, len(e)) if method in FERTILE else alignments(len(f), len(e))
        best = max(reference.probability(e, f, rival) for rival in rivals)
        assert found.log_probability == pytest.approx(log(best), abs=1e-4)


def alignment_of(found):
    origins = {j: i + 1 for i, j in found.links}
    return tuple(origins.get(j, 0) for j in range(len(found.target_words)))


@pytest.mark.parametrize("method", FERTILE)
def test_the_counts_are_those_of_the_neighbourhood(method, monkeypatch):
    monkeypatch.setattr(FertilityModel, "least_promise", 0.0)
    monkeypatch.setattr(FertilityModel, "least_counted", 0.0)
    before, counted, maximise = train(method, 1), [], FertilityModel.maximise
    monkeypatch.setattr(
        FertilityModel, "maximise", lambda model, counts: (counted.append(counts), maximise(model, counts))
    )
    after, reference = train(method, 2), Reference(before)
    likelihood, words, fertilities, null, places = 0, nested(), nested(), np.zeros(2), nested()
    for (e, f), found in zip(WORDS, before.align(PAIRS), strict=True):
        joint = {a: reference.probability(e, f, a) for a in neighbourhood(alignment_of(found), len(e))}
        likelihood += log(total := sum(joint.values()))
        for a, weight in ((a, probability / total) for a, probability in joint.items()):
            null += weight * np.array([len(f) - 2 * a.count(0), a.count(0)])
            for j, i in enumerate(a, 1):
                words[[None, *e][i]][f[j - 1]] += weight
            for i, word in enumerate(e, 1):
                fertilities[word][a.count(i)] += weight
            for place in placements(reference, e, f, a):
                places[place[:-1]][place[-1]] += weight
    counts = counted[-1]
    assert after.history[-1].log_likelihood == pytest.approx(likelihood, rel=1e-5)
    assert_tables_agree(after.model().table("t"), normalised(words))
    assert counts["null"] == pytest.approx(null, rel=1e-4)
    rows = zip(reference.tables["n"], counts["n"][1:], strict=False)
    assert_tables_agree({word: dict(enumerate(row)) for word, row in rows}, fertilities)
    table = (lambda key: counts[key[:2]][key[2]]) if method == "ibm3" else counts["d"].__getitem__
    assert_tables_agree({key: dict(enumerate(table(key))) for key in places}, places)


def placements(reference, e, f, a):
    """The index of each distortion count that an alignment adds to."""
    if reference.method == "ibm3":
        yield from ((len(f), len(e), j, i) for j, i in enumerate(a) if i)
        return
    centre, before, vacant = 0, 0, list(range(1, len(f) + 1))
    for word, cept in zip(e, cepts(a, len(e))[1:], strict=True):
        for k, j in enumerate(cept):
            origin, kind = cept[k - 1] if k else centre, reference.generated_class[f[j - 1]]
            if reference.method == "ibm4":
                yield -1 if k else before, kind, 48 + j - origin
            else:
                yield (
                    2 if k else 0,
                    kind,
                    256 + vacant.index(j) + 1 - sum(place <= origin for place in vacant),
                )
            vacant.remove(j)
        if cept:
            centre, before = -(-sum(cept) // len(cept)), reference.given_class[word]


@pytest.mark.parametrize(("method", "seed"), list(product(EXACT, range(3))))
def test_exact_em_never_lowers_the_likelihood(method, seed):
    pairs, _ = toy_corpus(60, longest=12, words=20, seed=seed)
    history = xindaya.train_aligner(pairs, method=method, iterations=8, tokenized=True).history
    for direction in ("forward", "reverse"):
        figures = [
            step.log_likelihood for step in history if (step.stage, step.direction) == (method, direction)
        ]
        assert len(figures) == 8 and figures[-1] > figures[0]
        assert all(later >= earlier - 1e-3 for earlier, later in pairwise(figures))


@pytest.mark.parametrize("method", FERTILE)
@pytest.mark.parametrize("phi", [(0, 1, 1, 1), (0, 2, 0, 1), (1, 1, 2, 0)])
def test_only_model_5_gives_all_its_probability_to_possible_placements(method, phi):
    """Given the fertilities and one word for every place, what is left of P(f, a | e) is the placement."""
    model, reference = trained(method, 1).model(), Reference(trained(method, 1))
    e, f, total = ["x0", "x1", "x2"], ["0y"] * sum(phi), 0
    for a in alignments(len(f), len(e)):
        if tuple(map(a.count, range(4))) == phi:
            words = prod(reference.tables["t"][[None, *e][i]].get("0y", 1e-7) for i in a)
            total += (
                model.probability(" ".join(e), " ".join(f), links_of(a))
                / words
                / reference.fertilities(e, phi)
            )
    assert total == pytest.approx(1, abs=1e-5) if method == "ibm5" else 0 < total < 0.99


def test_the_reverse_model_is_the_forward_model_of_the_swapped_corpus():
    reverse = xindaya.train_aligner(PAIRS, method="hmm", direction="reverse", tokenized=True).model()
    forward = xindaya.train_aligner([pair[::-1] for pair in PAIRS], method="hmm", tokenized=True).model()
    assert_tables_agree(reverse.table("t"), forward.table("t"))
    assert reverse.probability("x0 x2", "2y 0y", [(0, 1)]) == pytest.approx(
        forward.probability("2y 0y", "x0 x2", [(1, 0)]), rel=1e-3
    )


@pytest.mark.parametrize("method", [*EXACT, *FERTILE])
def test_every_row_of_every_table_sums_to_one(method):
    model = trained(method, 1).model()
    for name in model.table_names:
        assert [sum(row.values()) for row in model.table(name).values()] == pytest.approx(
            [1] * len(model.table(name)), abs=1e-3
        )
