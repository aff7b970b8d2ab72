"""The built-in rules, as a user meets them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from xindaya import Constraint, Segment, Span
from xindaya.engines.rules.folders import BUILT_IN

CHINESE = "我 你 他 把 被 的 了 过 着 在 不 没 很 比 是 有 吗 三 万 本 书 猫 买 看 昨天 北京 如果 和 里 得"
CHINESE += " ， 。 ？ （ “ ” Tom 5 %"
ENGLISH = "I you he the a of to in by is was have do not 's that who what than cat books saw old three May"
ENGLISH += " if and , . ? 5 %"


@pytest.fixture(scope="module")
def into():
    return {
        "en": xindaya.load("rules", source="zh", target="en"),
        "zh": xindaya.load("rules", source="en", target="zh"),
    }


def flattened(steps):
    for step in steps:
        yield step
        yield from flattened(step.children)


def test_every_rule_can_fire_and_translates_its_example():
    assert xindaya.check_rules() == []


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("我昨天买的书很有趣。", "The book I bought yesterday is very interesting."),
        ("她把窗户打开了。", "She opened the window."),
        ("这封信被玛丽看见了。", "This letter was seen by Mary."),
        ("我们没去过上海。", "We haven't been to Shanghai."),
        ("她在写信。", "She is writing a letter."),
        ("你们为什么不喜欢狗？", "Why don't you like dogs?"),
        ("我的猫比你的狗小。", "My cat is smaller than your dog."),
        ("桌子上有两个苹果。", "There are two apples on the table."),
        ("他们明天在学校等你。", "They will wait for you in school tomorrow."),
        ("这个城市有三百五十万人。", "This city has 3.5 million people."),
        ("她在2008年8月8日去了伦敦。", "She went to London on August 8, 2008."),
        ("虽然她很忙，但是她来了。", "Although she is very busy, she came."),
        ("张伟明是医生。", "Zhang Weiming is a doctor."),
        ("人口是十二点五亿。", "The population is 1.25 billion."),
        ("他有两万五千零三本书。", "He has 25,003 books."),
        ("日期是2020-01-05。", "The date is 2020-01-05."),
        ("我想不去。", "I want not to go."),
        ("這是我們的學校。", "This is our school."),
    ],
)
def test_into_english(into, chinese, english):
    assert into["en"].translate(chinese).text == english


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("The book that I bought is very interesting.", "我买的书很有趣。"),
        ("She put the book on the table.", "她把书放在桌子上。"),
        ("The letter was written by Mary.", "信被玛丽写。"),
        ("Why don't you like dogs?", "你为什么不喜欢狗？"),
        ("My cat is smaller than your dog.", "我的猫比你的狗小。"),
        ("We bought two cars in Beijing yesterday.", "我们昨天在北京买了两辆车。"),
        ("The city has 3.5 million people.", "城市有350万个人。"),
        ("She came on August 8, 2008.", "她2008年8月8日来了。"),
    ],
)
def test_into_chinese(into, english, chinese):
    assert into["zh"].translate(english).text == chinese


def sentences(words, space):
    return st.lists(st.sampled_from(words.split()), min_size=1, max_size=14).map(space.join)


@given(st.tuples(st.just("en"), sentences(CHINESE, "")) | st.tuples(st.just("zh"), sentences(ENGLISH, " ")))
def test_no_word_disappears_unless_a_named_rule_removes_it(into, case):
    target, text = case
    result = into[target].translate(text, evidence=True, raw=True)
    assert result.text == into[target].translate(text, raw=True).text
    if result.steps:
        removals = [step for step in flattened(result.steps) if step.kind == "removal"]
        assert all(step.label for step in removals)
        written = [step for step in flattened(result.steps[2:]) if step.kind == "word"]
        spans = [step.source for step in removals + written]
        assert all(
            any(span.start <= at < span.end for span in spans) for at, one in enumerate(text) if one != " "
        )
        spans = [step.source for step in removals] + [link.source for link in result.links]
        assert all(
            any(span.start <= at < span.end for span in spans) for at, one in enumerate(text) if one != " "
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "学而时习之，不亦说乎？",
        "我用Python和ひらがな写了README",
        "我喜欢猫他喜欢狗" * 400,
        "很" * 900 + "好",
        "我的" * 450 + "书",
    ],
    ids=["classical", "mixed", "no punctuation", "deep", "deep too"],
)
def test_unusual_chinese_leaves_no_chinese(into, text):
    result = into["en"].translate(text, evidence=True)
    assert result.text and not any("一" <= character <= "鿿" for character in result.text)
    assert json.dumps(result.to_dict())


def test_the_evidence_has_both_trees_and_the_links(into):
    text = "他把书放在桌子上。"
    result = into["en"].translate(text, evidence=True)
    assert [step.label for step in result.steps] == [
        "analysis",
        "lexical transfer",
        "structural transfer",
        "generation",
    ]
    before, _, after, generation = ([*flattened(stage.children)] for stage in result.steps)
    assert [step.source.of(text) for step in before if step.kind == "word"] == [
        *"他把书放在",
        "桌子",
        *"上。",
    ]
    assert " ".join(step.target.of(result.text) for step in after if step.kind == "word") == (
        "He puts the book on the table ."
    )
    assert ("把", "ba-object") in [
        (step.source.of(text), step.label) for step in after if step.kind == "removal"
    ]
    assert [step.label for step in generation] == ["third-person"]
    assert ("桌子", "table") in [(link.source.of(text), link.target.of(result.text)) for link in result.links]


def test_placeholders_and_terms_take_their_place_in_the_grammar(into):
    assert into["en"].translate("{name}昨天买了%d本书。").text == "{name} bought %d books yesterday."
    term = Segment("I bought a cloud yesterday.", (Constraint(Span(11, 16), "云盘"),))
    assert into["zh"].translate(term).text == "我昨天买了一个云盘。"


def test_alternatives_change_one_sense_and_score_lower(into):
    result = into["en"].translate("书在桌子上。", n_best=3)
    texts = [one.text for one in result.alternatives]
    assert "The book is on the desk." in texts and result.text not in texts
    scores = [into["en"].score("书在桌子上。", text).score for text in (result.text, texts[0], "It rains.")]
    assert scores[0] > scores[1] > scores[2]


def test_the_data_is_small():
    assert sum(path.stat().st_size for path in BUILT_IN.iterdir()) < 10**7


@pytest.mark.parametrize(("source", "target", "least"), [("zh", "en", 22), ("en", "zh", 28)])
def test_the_score_on_tatoeba_dev(data, source, target, least):
    report = xindaya.evaluate(data / "tatoeba-zh-en" / "dev", ["rules"], source=source, target=target)
    assert report.systems[0].scores["BLEU"].value > least


def test_a_capital_letter_that_names_something_is_no_word(into):
    assert into["zh"].translate("Take size S.").text.endswith("S。")
    assert "A" in into["zh"].translate("Vitamin A is good.").text
    assert "A" not in into["zh"].translate("Open A New File").text
