"""A name that stands for another model in each pair, in an evaluation."""

import pytest

import xindaya


@pytest.mark.slow
def test_fast_is_shown_as_the_model_that_it_is_for_the_detected_language(world, tmp_path):
    (tmp_path / "cats.tsv").write_text("我喜欢猫。\tI like cats.\n", "utf-8")
    report = xindaya.evaluate(tmp_path / "cats.tsv", "fast", target="en", raw=True)
    assert [system.name for system in report.systems] == ["quickmt-zh-en"]
