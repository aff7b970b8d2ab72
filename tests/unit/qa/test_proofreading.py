import pytest

from xindaya import Glossary
from xindaya.qa.consistency import Variants
from xindaya.qa.limits import limit_in
from xindaya.qa.messages import MessageChecker
from xindaya.qa.proofreading import Proofreader


def kinds(source, target, languages=("en", "zh"), terms=None):
    checked = MessageChecker(*languages).check({"": source}, {"": target})
    return [fault.kind for fault in Proofreader(*languages, terms and Glossary(terms)).faults(checked)]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("It holds 30,000 cups.", "能装3万杯。", []),
        ("It holds 30 cups.", "能装40杯。", ["number"]),
        ("%1$s of %2$s", "%2$s 中的 %1$s", []),
        ("See https://example.com/v2", "见 https://example.com/zh", []),
        ("Cancel", "Cancel", ["untranslated"]),
        ("GitHub", "GitHub", []),
        ("MM/dd/yyyy", "MM/dd/yyyy", []),
        ("Open the socket.", "打开 socket。", []),
        ("Wait. Then pour the water in.", "请稍候。Then pour the water in.", ["untranslated"]),
        ("Run 'git remote add origin main'.", "运行 'git remote add origin main'。", []),
        (
            "Rinse the infuser with cold water after each use. " * 2 + "Never put it in a dishwasher.",
            "用冷水冲洗。",
            ["omission"],
        ),
        ("Hello, world", "你好,世界", ["punctuation"]),
        ("Saved.", "已保存.", ["punctuation"]),
        ("Tea (green)", "茶(绿色)", ["punctuation"]),
        ('Open "{name}"', "打开“{name}", ["punctuation"]),
        ("Open", "打开“文件“", ["punctuation"]),
        ("_Open...", "打开(_O)...", []),
        ("Open notes.txt at 10:30", "在10:30打开笔记.txt", []),
        ("a) Don't", "a）不要 don’t", []),
        ("(the start", "（开头", []),
    ],
)
def test_warnings_into_chinese(source, target, expected):
    assert kinds(source, target) == expected


def test_languages_of_one_script_may_share_a_word_but_not_a_sentence():
    assert kinds("Status", "Status", ("en", "de")) == []
    assert kinds("Delete this account", "Delete this account", ("en", "de")) == ["untranslated"]
    assert kinds("Delete this account", "Delete this account", ("en", "en-GB")) == []
    assert kinds("请用茶漏。", "Please use the 茶漏.", ("zh", "en")) == ["untranslated"]


def test_a_term_may_be_inflected_and_is_not_sought_in_a_placeholder():
    terms = {"cup": "Tasse"}
    assert kinds("The cups", "Die Tassen", ("en", "de"), terms) == []
    assert kinds("The cups", "Die Becher", ("en", "de"), terms) == ["term"]
    assert kinds("A {cup}", "Ein {cup}", ("en", "de"), terms) == []
    assert kinds("The software", "軟件", ("en", "zh-Hant"), {"software": "软件"}) == []


@pytest.mark.parametrize(
    ("note", "limit"),
    [
        ("A button. Max 20 characters", 20),
        ("Title [CHAR LIMIT=25]", 25),
        ("{MaxLength=12} A tab", 12),
        ("max-length:40", 40),
        ("Must not be longer than 8 chars.", 8),
        ("30 characters or fewer", 30),
        ("Keep it under 10 characters", 9),
        ("不超过6个字", 6),
        ("Shown for 20 seconds", None),
        ("max length 200px", None),
        ("[CHAR LIMIT=NONE]", None),
    ],
)
def test_a_note_may_set_a_limit(note, limit):
    assert limit_in(note) == limit


def test_the_rarer_translation_of_a_source_is_the_one_reported():
    variants = Variants()
    for place, target in enumerate(["Sichern", "Speichern", "&speichern…", "Save"]):
        variants.add("Save", target, place)
    variants.add("Save", "Retten", 9, "of a life")
    ((place, fault),) = variants.faults(lambda place: f"line {place}")
    assert place == 0
    assert "'Sichern' here, and 'Speichern' in line 1" in fault.message
