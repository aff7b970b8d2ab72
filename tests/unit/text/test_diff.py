from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from xindaya.text.diff import common_pairs, diff_runs


@cache
def longest(old, new):
    if not old or not new:
        return 0
    if old[0] == new[0]:
        return 1 + longest(old[1:], new[1:])
    return max(longest(old[1:], new), longest(old, new[1:]))


@given(*[st.lists(st.sampled_from(["a", "bb", "猫"]), max_size=8)] * 2)
def test_the_runs_cover_both_sides_and_share_a_longest_subsequence(old, new):
    runs = list(diff_runs(old, new))
    for side, words in enumerate((old, new)):
        assert [at for run in runs for at in run[side]] == list(range(len(words)))
    pairs = common_pairs(old, new)
    assert all(old[one] == new[other] for one, other in pairs)
    assert len(pairs) == longest(tuple(old), tuple(new))
