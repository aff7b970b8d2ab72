"""Pairing the items of two sequences in order, against trying every way."""

import random
from functools import cache
from itertools import combinations, pairwise

import pytest

from xindaya.text.sequences import best_in_order, common_items, equal_in_order, longest_rising


def is_rising(pairs):
    return all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(pairs))


@pytest.mark.parametrize("seed", range(20))
def test_the_longest_rising_pairs_are_those_that_trying_all_finds(seed):
    chance = random.Random(seed)
    pairs = sorted({(chance.randrange(6), chance.randrange(6)) for _ in range(8)})
    found = longest_rising(pairs)
    assert is_rising(found) and set(found) <= set(pairs)
    assert not any(map(is_rising, combinations(pairs, len(found) + 1)))


@pytest.mark.parametrize("seed", range(20))
def test_the_band_finds_the_best_sum_of_short_sequences(seed):
    chance = random.Random(seed)
    scores = [[chance.uniform(-1, 1) for _ in range(8)] for _ in range(chance.randint(1, 8))]

    @cache
    def best(rows, columns):
        if not rows or not columns:
            return 0
        paired = best(rows - 1, columns - 1) + scores[rows - 1][columns - 1]
        return max(paired, best(rows - 1, columns), best(rows, columns - 1))

    found = best_in_order(range(len(scores)), range(8), lambda row, column: scores[row][column])
    assert is_rising(found)
    assert sum(scores[row][column] for row, column in found) == pytest.approx(best(len(scores), 8))


def test_the_work_of_pairing_grows_with_the_length_and_not_its_square():
    asked = []

    def score(one, other):
        asked.append(one)
        return 1 if one == other + 5 else -1

    assert len(best_in_order(range(2000), range(1995), score)) == 1995
    assert len(asked) < 40 * 2000


def test_the_first_of_equal_cells_may_be_the_one_that_changed():
    assert equal_in_order("yyy", "nyy", {"y"}) == [(1, 1), (2, 2)]


def test_subsequences_are_as_long_as_by_trying_all():
    chance = random.Random(1)
    for _ in range(100):
        one, other = ([chance.randrange(4) for _ in range(chance.randrange(7))] for _ in "ab")
        ours, theirs = ({c for n in range(7) for c in combinations(side, n)} for side in (one, other))
        pairs = common_items(one, other)
        assert tuple(one[a] for a, _ in pairs) == tuple(other[b] for _, b in pairs)
        assert len(pairs) == max(map(len, ours & theirs))
