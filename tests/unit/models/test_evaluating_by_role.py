"""`fast`, `best` and no name in an evaluation."""

import xindaya
from tests.support.small_catalogue import HY


def test_fast_best_and_the_default_are_shown_as_the_models_that_they_are(world, tmp_path):
    (tmp_path / "cats.tsv").write_text("我喜欢猫。\tI like cats.\n", "utf-8")

    def names(*models):
        report = xindaya.evaluate(tmp_path / "cats.tsv", models, target="en", raw=True)
        return [system.name for system in report.systems]

    assert names("fast", "best") == ["quickmt-zh-en", HY]
    assert names() == [HY]
