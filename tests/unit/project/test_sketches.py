"""The sketches by which sentences are compared after their text has gone."""

import random

from xindaya.project.documents.sketches import similarity, sketch_as_text, sketch_from_text, sketch_of


def test_sketches_estimate_the_share_of_common_words():
    chance, errors = random.Random(0), []
    for _ in range(200):
        one, other = ({f"w{number}" for number in chance.sample(range(40), 15)} for _ in range(2))
        errors.append(
            abs(similarity(*(sketch_of(" ".join(own)) for own in (one, other))) - len(one & other) / 15)
        )
    assert sum(errors) / len(errors) < 0.08


def test_a_sketch_is_stored_as_it_always_was():
    assert sketch_as_text(sketch_of("Boiling water, 开水")) == "BAAgAAAEIAAAAAAA"
    assert sketch_from_text("BAAgAAAEIAAAAAAA") == sketch_of("水开 WATER boilings")
