"""A language model's retry replaces its first reply only if it is no invention, and its clauses join well."""

import pytest

from tests.support.scripted import kinds, translator
from xindaya import Translation

SOURCE = "这座城市有38所学校和很多医院。"
FIRST = "The city has 83 schools and many hospitals."


def retried(retry):
    def script(text, options):
        return Translation(FIRST if text == SOURCE else retry.replace("38", "X1" if "X1" in text else "731"))

    loaded, _ = translator(script, "zh", "en", reads_context=True, aligns=False)
    return loaded.translate(SOURCE)


def test_a_retry_that_mends_the_fault_wins():
    result = retried("The city has 38 schools and many hospitals.")
    assert (result.text, kinds(result)) == ("The city has 38 schools and many hospitals.", [])


def test_an_invention_with_no_warning_loses_to_a_translation_with_one():
    result = retried("He was born 38 years ago in a quiet village.")
    assert (result.text, kinds(result)) == (FIRST, ["number"])


@pytest.mark.parametrize(
    ("second", "joined"),
    [
        ("But the shop was closed today.", "but"),
        ("Luckily the shop was closed.", "luckily"),
        ("Bush had closed the shop.", "Bush"),
    ],
)
def test_a_clause_after_a_comma_keeps_its_capital_only_in_a_name(second, joined):
    clauses = {
        "我们昨天晚上走了很远的路去买面包，": "We walked a long way last night to buy bread,",
        "可是那家商店今天已经关门了。": second,
    }
    loaded, _ = translator(
        lambda text, options: Translation(clauses.get(text, "We.")),
        "zh",
        "en",
        reads_context=True,
        aligns=False,
    )
    assert f"bread, {joined} " in loaded.translate("".join(clauses)).text


@pytest.mark.parametrize(
    ("term", "plural"), [("teapot", "teapots"), ("tea caddy", "tea caddies"), ("scales", "scales")]
)
def test_a_placeholder_in_the_plural_gives_its_term_the_plural(term, plural):
    def script(text, options):
        return Translation("He bought 3 X1s." if "X1" in text else "He bought 3.")

    loaded, _ = translator(script, "zh", "en", reads_context=True, aligns=False)
    assert loaded.translate("他买了3个茶壶。", glossary={"茶壶": term}).text == f"He bought 3 {plural}."
