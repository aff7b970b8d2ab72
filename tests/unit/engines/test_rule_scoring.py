"""The rules find a sense in a translation whatever its form."""

import pytest

import xindaya


@pytest.fixture(scope="module")
def rules():
    return xindaya.load("rules", source="zh", target="en")


@pytest.mark.parametrize(
    ("text", "yours", "verdict", "said"),
    [
        (
            "他吃了一个苹果。",
            "He has eaten an apple.",
            "level",
            "吃 ate eaten the same sense, in another form",
        ),
        (
            "孩子们去了学校。",
            "The child goes to school.",
            "level",
            "去 went goes the same sense, in another form",
        ),
        ("他是学生。", "They were students.", "unreachable", "学生 student students the same sense"),
        ("我喜欢他。", "He is liked by me.", "level", "他 him He the same sense, in another form"),
        ("他买了一本书。", "He is purchasing a book.", "behind", "买 bought purchasing choice number 2"),
        ("他买了一本书。", "He bought a bookcase.", "unreachable", "书 book yours has none of its senses"),
    ],
)
def test_another_form_is_the_same_sense(rules, text, yours, verdict, said):
    explanation = xindaya.explain_translation(rules, text, compare=yours)
    assert explanation.to_dict()["comparisons"][0]["verdict"] == verdict
    assert said in " ".join(explanation.to_text(width=300).split())
