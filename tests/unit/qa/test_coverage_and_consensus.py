from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xindaya import Constraint, Span
from xindaya.qa.consensus import consensus_distances
from xindaya.qa.coverage import coverage, lost_terms


@pytest.mark.parametrize(
    ("source", "target", "language", "missed"),
    [
        ("科学家发现了行星", "Scientists discovered it", "zh", ["行星"]),
        ("科學家發現了行星", "Scientists discovered planets", "zh-Hant", []),
        ("a black hole", "黑洞", "en", []),
        ("猫和猫", "a cat", "zh", ["猫"]),
        ("The scientists discovered a planet", "科学家发现了", "en", ["planet"]),
    ],
)
def test_coverage_names_the_words_with_no_counterpart(source, target, language, missed):
    assert [span.of(source) for span in coverage(source, target, language).missed] == missed


@given(st.lists(st.lists(st.sampled_from("bcdf"), max_size=6), min_size=3, max_size=6))
def test_consensus_distance_is_the_mean_distance_between_bags_of_words(systems):
    bags = list(map(Counter, systems))
    naive = [sum(((one - other) + (other - one)).total() for other in bags) / (len(bags) - 1) for one in bags]
    assert [one.distance for one in consensus_distances(list(map(" ".join, systems)), "en")] == pytest.approx(
        naive
    )


def test_a_term_that_occurs_twice_is_needed_twice():
    terms = [Constraint(Span(0, 1), "cat"), Constraint(Span(2, 3), "cat")]
    assert lost_terms(terms, "猫和猫", "A cat and a dog", "en") == terms[1:]
    assert lost_terms(terms, "猫和猫", "Cats and a cat", "en") == []
