"""What is checked and mended on a finished translation, whichever engine or memory it came from."""

import pytest

import xindaya
from tests.support.scripted import ScriptedEngine, kinds, saying, translator
from xindaya import Memory, Translator
from xindaya.engines.neural.capitals import MissingCapitals


@pytest.fixture(scope="module")
def rules():
    return {
        target: xindaya.load("rules", source=source, target=target)
        for source, target in ("zh en".split(), "en zh".split())
    }


def quoted(source, translation, kind):
    return [fault.source.of(source) for fault in translation.warnings if fault.kind == kind]


def careless(text, options):
    """Takes 亿 for million and 万 for thousand, as a small model does."""
    for old, new in {
        "投资了": "It invested ",
        "亿": " million",
        "万": " thousand",
        "美元": " dollars",
        "。": ".",
    }.items():
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("source", "amount"),
    [
        ("投资了3.5亿美元。", "350 million dollars"),
        ("投资了100万。", "1 million"),
        ("投资了三百五十万元。", "3.5 million yuan"),
        ("投资了3-5万。", "30,000-50,000"),
    ],
)
def test_an_amount_that_the_engine_changes_is_converted_whole(source, amount):
    result = translator(careless, "zh", "en")[0].translate(source)
    assert (result.text, result.warnings) == (f"It invested {amount}.", ())


def test_a_hidden_amount_is_still_checked():
    def script(text, options):
        return "It invested 3.5 million." if "亿" in text else f"It invested {text[3:-1]} thousand."

    result = translator(script, "zh", "en")[0].translate("投资了3.5亿。")
    assert kinds(result) == ["number"]


def test_an_amount_comes_back_in_the_targets_script():
    translate, _ = translator(lambda text, options: "花了" + text[8:].replace("bn", "万"), "en", "zh-Hant")
    assert translate.translate("It cost $1.2bn").text == "花了12億美元"


def test_the_scale_after_a_placeholder_is_checked():
    result = translator(careless, "zh", "en")[0].translate("投资了{n}万。")
    assert quoted("投资了{n}万。", result, "number") == ["{n}万"]
    assert (
        translator(saying("投资了X1百万。"), "en", "zh")[0].translate("It invested {n} million.").warnings
        == ()
    )


def test_a_number_that_was_cut_off_with_a_loop_is_missed():
    result = translator(saying("der 7 " + "der 7 " * 9 + "Tag"))[0].translate("Day 7 and 25 more")
    assert kinds(result) == ["loop", "number"]


def test_a_term_that_is_written_over_a_number_does_not_hide_it():
    def script(text, options):
        return "Stück 25" if "boxes" in text else "25 Stück"

    result = translator(script)[0].translate("25 boxes", glossary={"boxes": "Kisten"})
    assert "25" in result.text and "Kisten" in result.text


def test_clauses_that_were_copied_one_by_one_are_no_translation():
    source = "Wait here, come back, sit down, eat well, go home, sleep long, wake up"
    result = translator(lambda text, options: "Warte" if text == source else text)[0].translate(source)
    assert result.warnings


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("合同金额为人民币壹佰贰拾万元整。", "1.2 million yuan"),
        ("这件衣服打八折。", "is 20% off"),
        ("销售额增长了三成。", "30%"),
        ("温度是零下5度。", "-5"),
        ("The budget is $1.2bn.", "12亿美元"),
        ("It costs $5m.", "500万美元"),
        ("We have 20k users.", "2万"),
        ("It was half a million dollars.", "50万美元"),
        ("She bought one hundred and five books.", "一百零五"),
        ("He has two dozen eggs.", "二十四"),
        ("The price is 20% off.", "八折"),
    ],
)
def test_the_rules_keep_an_amount(rules, source, written):
    result = rules["zh" if source.isascii() else "en"].translate(source)
    assert written in result.text and not result.warnings


def test_a_memory_match_takes_the_same_checks():
    translate, engine = translator(source="en", target="zh")
    pairs = [("Drill 10 mm deep.", "钻100毫米深。"), ("Drill 20 mm deep.", "钻20毫米深。")]
    wrong, right = translate.translate_many([source for source, _ in pairs], memory=Memory(pairs))
    assert (wrong.text, kinds(wrong), right.warnings, engine.seen) == ("钻100毫米深。", ["number"], (), [])


def test_a_memory_match_that_breaks_the_glossary_is_reported():
    translate, _ = translator(source="zh", target="en")
    memory = Memory([("安装软件包。", "Install the bundles."), ("删除软件包。", "Remove the packages.")])
    options = {"memory": memory, "glossary": {"软件包": "package"}}
    assert quoted("安装软件包。", translate.translate("安装软件包。", **options), "constraint") == ["软件包"]
    assert translate.translate("删除软件包。", **options).warnings == ()


def test_a_term_keeps_the_inflection_that_the_model_gave_it():
    translate, _ = translator(saying("three packages"), "fr", "en")
    assert translate.translate("trois paquets", glossary={"paquets": "package"}).text == "three packages"


@pytest.mark.parametrize(
    ("source", "output", "words"),
    [
        (
            "The flow leverages microservices.",
            "流程leverages microservices。",
            ["leverages", "microservices"],
        ),
        ("Onboarding is slow.", "Onboarding很慢。", ["Onboarding"]),
        ("Billing Settings", "Billing设置", ["Billing"]),
        ("We met Macron at Google with an iPhone.", "我们在Google用iPhone见了Macron。", []),
        ("It is 5 km from the NATO base.", "它离NATO基地5 km。", []),
        ("We study dark matter here.", "我们在这里研究暗物质（dark matter）。", []),
        ("Run `make clean` again.", "再次运行X1。", []),
        ("他喜欢饕餮。", "He likes 饕餮.", ["饕餮"]),
    ],
)
def test_each_word_that_was_left_untranslated_is_named(source, output, words):
    pair = ("en", "zh") if source.isascii() else ("zh", "en")
    translate, engine = translator(saying(output), *pair)
    assert quoted(source, translate.translate(source), "untranslated") == words
    assert len(engine.seen) == 1


def test_a_candidate_does_not_win_by_dropping_an_unknown_word():
    translate, _ = translator(saying(["这个很idempotent。", "这个很好。"]), "en", "zh")
    assert translate.translate("It is idempotent.", n_best=2).text == "这个很idempotent。"


def test_a_name_may_stand_beside_its_own_translation(rules):
    result = rules["en"].translate("他在巴吞鲁日(Baton Rouge)长大。")
    assert "(Baton Rouge)" in result.text and not result.warnings


def test_the_rules_name_the_words_that_they_lack(rules):
    source = "The committee postponed the ratification."
    assert quoted(source, rules["zh"].translate(source), "untranslated") == ["ratification"]


@pytest.mark.parametrize(
    ("source", "target", "text", "names"),
    [
        ("en", "zh", "Meet 张伟 in 北京大学 at noon.", ["张伟", "北京大学"]),
        ("en", "zh-TW", "Meet 张伟 at noon.", ["張偉"]),
        ("zh", "en", "我在 Stanford Law School 学习。", ["Stanford Law School"]),
    ],
)
def test_text_in_the_targets_script_stays_whole(source, target, text, names):
    def backwards(text, options):
        return " ".join(word if word.startswith("X") else word[::-1] for word in reversed(text.split()))

    result = translator(backwards, source, target)[0].translate(text)
    assert all(name in result.text for name in names)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("目  录", "目录"),
        ("地　　址：", "地址："),
        ("第 一 章 总 则", "第一章总则"),
        ("北京 上海", "北京 上海"),
        ("是  否", "是  否"),
    ],
)
def test_spaced_out_characters_are_read_as_words(text, seen):
    translate, engine = translator(saying("First"), "zh", "en")
    translate.translate(text)
    assert engine.seen[0] == seen


@pytest.mark.parametrize(
    "text", ["%1$s %2$s was added.", "Version v{version}", "I know {first} Jackson.", "I know Tom {last}."]
)
def test_the_rules_put_no_dot_beside_a_placeholder(rules, text):
    assert "·" not in rules["zh"].translate(text).text


def test_another_of_the_models_languages_is_retried_and_named():
    french, german = "Vous pouvez ouvrir la porte.", "Die Tür öffnen."
    engine = ScriptedEngine(saying([french, german]), targets=("de", "fr"))
    assert Translator(engine, "en", "de").translate("Open the door.").text == german
    assert Translator(engine, "en", "fr").translate("Open the door.").text == french
    engine = ScriptedEngine(saying(french), targets=("de", "fr"))
    assert kinds(Translator(engine, "en", "de").translate("Open the door.")) == ["language"]
    reworded = "It is really important for them to stay on board with us in respect to our work."
    engine = ScriptedEngine(saying(reworded), targets=("de", "fr"))
    (fault,) = Translator(engine, "en", "de").translate(reworded.replace(" in ", " with ")).warnings
    assert (fault.kind, fault.message) == ("language", "The model wrote English.")


@pytest.mark.parametrize(
    ("source", "output", "right"),
    [
        ("Open the window.", "öffnen Sie das Fenster.", "Öffnen Sie das Fenster."),
        ('"Open it."', "„öffne es.“", "„Öffne es.“"),
        ("Bold", "<b>fett</b>", "<b>fett</b>"),
        ("open the window", "öffne das Fenster", "öffne das Fenster"),
        ("Use git now.", "git jetzt nutzen.", "git jetzt nutzen."),
        ("The iPhone rings.", "iPhone klingelt.", "iPhone klingelt."),
        ("Call {name} now.", "X1 jetzt anrufen.", "{name} jetzt anrufen."),
    ],
)
def test_a_sentence_that_began_with_a_capital_begins_with_one(source, output, right):
    assert translator(saying(output))[0].translate(source).text == right


def test_a_missing_capital_is_told_by_the_rest_of_its_word():
    capitals = MissingCapitals(["▁öffnen", "▁ändern", "öl", "▁über", "▁offen"], lambda letter: letter in "ÜO")
    assert capitals.restored(["▁", "<unk>", "ff", "nen", "▁", "<unk>", "l"], "<unk>") == [
        "▁",
        "Ö",
        "ff",
        "nen",
        "▁",
        "Ö",
        "l",
    ]
    for tokens in (["▁", "<unk>", "▁b"], ["▁", "<unk>", "ber"], ["▁ge", "<unk>", "ndern"], ["<unk>", "xo"]):
        assert capitals.restored(tokens, "<unk>") == tokens


@pytest.mark.parametrize("word", ["Österreich", "Äpfel", "Ärzte", "Ölpreis", "Ägypten", "Ältere"])
def test_a_missing_german_capital_is_not_told_by_a_short_piece_of_another_word(word):
    capitals = MissingCapitals(["äst", "öpf", "ält", "èle"], str.isascii)
    assert capitals.restored(["▁", "<unk>", word[1:]], "<unk>")[1] == word[0]
