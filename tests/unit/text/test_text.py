import pytest
from hypothesis import given
from hypothesis import strategies as st

from xindaya import Span, UsageError, detect_language, parse_language
from xindaya.core.languages import closest
from xindaya.text.chinese import punctuation_edits, script_edits
from xindaya.text.edits import Edit, Rewrite, differences
from xindaya.text.protected import find_protected, find_unreadable
from xindaya.text.sentences import split_sentences, split_to_fit
from xindaya.text.words import punctuation_set_apart, width

MIXED = st.text(
    st.sampled_from([*"ab A.,!?\"'()%s{}1 \t\n", *"你好。，“”！", "🎉", "\u200d", "é"]), max_size=60
)


@pytest.mark.parametrize(
    ("tag", "spellings"),
    [
        ("zh", "zh|ZH|zh-Hans|zh_CN|zh-cn|zh_CN.UTF-8|zho|chi|cmn|zho_Hans|cn|zh-CHS|zh-SG|Chinese|Mandarin"),
        ("zh", "中文|汉语|简体中文|中文（简体）|Simplified Chinese|Chinese (Simplified)|chinese_simplified"),
        (
            "zh-Hant",
            "zt|ZH-HANT|zho_Hant|cmn_Hant|zh-CHT|繁體中文|繁体|Traditional Chinese|Chinese traditional",
        ),
        ("zh-TW", "zh-TW|zh_tw|zh-Hant-TW|Chinese (Taiwan)"),
        ("zh-HK", "zh-HK|zh_MO|Chinese, Hong Kong"),
        ("en", " en |EN|eng|eng_Latn|English|英语|英文|anglais|ｅｎ"),
        ("en-US", "en_US.UTF-8|EN-US|English (US)|American English"),
        ("de", "de|deu|ger|German|Deutsch|德语"),
        ("pt-BR", "pb|pt_BR|Brazilian Portuguese|Portuguese (Brazil)"),
        ("ja", "ja|jp|jpn|Japanese|日本語"),
        ("he", "he|iw|Hebrew"),
        ("th", "Thai"),
        ("lo", "Lao"),
    ],
)
def test_language_spellings(tag, spellings):
    assert {spelling: parse_language(spelling) for spelling in spellings.split("|")} == dict.fromkeys(
        spellings.split("|"), tag
    )


@pytest.mark.parametrize(
    ("typed", "meant"), [("Englsh", "English"), ("germn", "German"), ("chineze", "Chinese")]
)
def test_an_unknown_language_gets_the_nearest_names(typed, meant):
    with pytest.raises(UsageError, match=f"Did you mean {meant}"):
        parse_language(typed)


@pytest.mark.slow
@given(st.text(max_size=12))
def test_any_spelling_is_a_stable_tag_or_a_usage_error(spelling):
    try:
        tag = parse_language(spelling)
    except UsageError as error:
        assert "Unknown language" in str(error)
    else:
        assert parse_language(tag) == tag


def test_closest_language():
    assert closest("en-GB", ["de", "en"]) == "en"
    assert closest("zh-TW", ["zh", "zh-Hant"]) == "zh-Hant"
    assert closest("zh-TW", ["zh"]) == "zh"
    assert closest("no", ["nb"]) == "nb"
    assert closest("sr-Latn", ["sr"]) is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hello world", "en"),
        ("Where is the station?", "en"),
        ("Our office in 北京 opens at nine.", "en"),
        ("Guten Morgen, wie geht es dir?", "de"),
        ("Je voudrais un café.", "fr"),
        ("Это моя книга.", "ru"),
        ("你好", "zh"),
        ("请打开 https://example.com/some/long/path 查看 README", "zh"),
        ("我們明天見", "zh-Hant"),
        ("これは日本語です", "ja"),
        ("안녕하세요", "ko"),
        ("42 --- 🎉", None),
    ],
)
def test_detection(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", "Dr. Smith paid $3.50 on Jan. 5. |He left early."),
        ("en", "She wrote to Ms. Maurice at 7 p.m. ET on Monday. |Nobody answered."),
        ("en", '"Stop it. |Go home now," she said.'),
        ("en", '"Ask Mr. Smith," she said.'),
        ("en", "See https://a.example/b.C?d=1. |Then stop."),
        ("en", "Name\t|Size"),
        ("en", "Install .NET first. |Then start."),
        ("zh", "|".join(["门没锁，我们进去了。"] * 900)),
        ("en", "It is here.\xa0|Come in."),
        ("fr", "Il a vu M. Martin. |Puis il est parti."),
        ("de", "Er kam an seinem 21. Geburtstag. |Dann ging er."),
        ("zh", "“门没锁。”|她小声说。|我们进去了。"),
        ("zh", "他说：“你好。|我很好。”|价格是3.5元！|真的吗？"),
        ("zh", "“你想看吗？”，他问。"),
    ],
)
def test_sentences(language, sentences):
    text = sentences.replace("|", "")
    found = [span.of(text) for span in split_sentences(text, language, find_protected(text))]
    assert found == [sentence.strip() for sentence in sentences.split("|")]


@given(MIXED, st.sampled_from(["en", "zh", "de"]), st.integers(4, 30))
def test_splitting_loses_nothing_and_divides_nothing_protected(text, language, limit):
    whole = find_protected(text)
    for spans in (split_sentences(text, language, whole), split_to_fit(text, limit, whole)):
        assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())
        assert all(any(kept.within(span) == kept for span in spans) for kept in whole)


@pytest.mark.parametrize("text", ["word " * 2000, "字" * 3000, "a clause of six words here, " * 200])
def test_long_text_is_cut_to_fit(text):
    pieces = [span.of(text) for span in split_to_fit(text, 300)]
    assert all(100 < width(piece) <= 300 for piece in pieces)
    assert "," not in text or all(piece.endswith(",") for piece in pieces)


@pytest.mark.parametrize(
    "item",
    r"""{{order.id}}|{{ user name }}|%1$s|{date}|{0:.2f}|{}|${HOME}|$PATH|%s|%(count)d|%.2f|%@|%1|%APPDATA%|
    {folder name}|{0:yyyy-MM-dd HH:mm}|[[name]]|$1|{n, plural, one {# file} other {# {x} files}}|
    <button disabled>|src\test.py|/home/张三/a.txt|<b>|</a>|<a href="/x y">|<br/>|&amp;|\n|`git push`|https://example.com/a_(b)?c=1&d=2|www.example.org|
    https://zh.wikipedia.org/wiki/北京|ann@example.com|@ann_b|C:\tools\run.exe|C:\Program Files\App\a.txt|
    \\server\share|/usr/local/bin|~/notes.txt|../a/b|src/main.py|report.pdf|max_length|👨‍👩‍👧|🇨🇳|👍🏽|1️⃣""".split(
        "|"
    ),
)
@pytest.mark.parametrize("frame", ["See {} now.", "See ({}).", "See {}.", "请看{}，谢谢。"])
def test_protected_items(item, frame):
    text = frame.format(item.strip())
    assert [span.of(text) for span in find_protected(text)] == [item.strip()]


@pytest.mark.parametrize(
    "text",
    [
        "I am 50% sure, 100%sure.",
        "yes and/or no, 1/2 km/h",
        "It costs $5 or US$7.",
        "a < b and c > d",
        "e.g. this",
    ],
)
def test_prose_is_not_protected(text):
    assert find_protected(text) == []


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (r"Line one\nLine two", [r"\n"]),
        ("请访问https://example.com/了解更多。", ["https://example.com/"]),
        ("Hi $1, you have $2 messages", ["$1", "$2"]),
        ("It costs $2, or $1.50, or $1 million", []),
        ("![The logo](images/logo)", ["![", "](images/logo)"]),
    ],
)
def test_where_protection_ends(text, items):
    assert [span.of(text) for span in find_protected(text)] == items


def test_an_unreadable_character_takes_its_word():
    text = "Łukasz is in北京 now"
    assert [span.of(text) for span in find_unreadable(text, str.isascii)] == ["Łukasz", "北京"]


@pytest.mark.parametrize(
    ("language", "written", "right"),
    [
        ("zh", "你好, 世界. 真的吗?! 是的: 对; 好...", "你好，世界。真的吗？！是的：对；好……"),
        ("zh", '他说"好" (小声地).', "他说“好”（小声地）。"),
        ("zh", "价格是 1,000.50 元, 时间是 10:30.", "价格是 1,000.50 元，时间是 10:30。"),
        ("zh", "我用Python,Java也行.", "我用Python，Java也行。"),
        ("zh", "Acme, Inc. 发布了 .NET 版本", "Acme, Inc. 发布了 .NET 版本"),
        ("zh", '用 std::vector 和27"的屏幕 :)', '用 std::vector 和27"的屏幕 :)'),
        ("zh", "Hello, world.", "Hello, world."),
        ("zh-Hant", '他說"好".', "他說「好」。"),
        ("en", "北京, it is.", "北京, it is."),
    ],
)
def test_chinese_punctuation(language, written, right):
    assert Rewrite(written, punctuation_edits(written, language)).text == right


@pytest.mark.parametrize(
    ("written_in", "text", "wanted", "right"),
    [
        ("zh", "软件里的头发", "zh-Hant", "軟件裡的頭髮"),
        ("zh", "软件里的头发", "zh-TW", "軟體裡的頭髮"),
        ("zh-TW", "網際網路的軟體", "zh", "互联网的软件"),
        ("zh", "我們", "zh", "我们"),
    ],
)
def test_chinese_scripts(written_in, text, wanted, right):
    assert Rewrite(text, script_edits(text, written_in, wanted)).text == right


def test_punctuation_set_apart():
    spaced = punctuation_set_apart('Er sagte: "Es kostet 3,50 (netto)", oder...?').text
    assert spaced == 'Er sagte : " Es kostet 3,50 ( netto ) " , oder ... ?'


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_differences_rebuild_the_new_text(old, new):
    assert Rewrite(old, differences(old, new)).text == new


@given(st.lists(st.tuples(st.booleans(), st.text("ab", max_size=3), st.text("XY", max_size=3)), max_size=8))
def test_a_rewrite_moves_untouched_characters_both_ways(parts):
    old, new, edits, untouched = "", "", [], []
    for is_edited, before, after in parts:
        if is_edited:
            edits.append(Edit(Span(len(old), len(old + before)), after))
        else:
            untouched += [(len(old) + at, len(new) + at) for at in range(len(before))]
        old, new = old + before, new + (after if is_edited else before)
    rewrite = Rewrite(old, edits)
    assert rewrite.text == new
    for before, after in untouched:
        assert rewrite.forward(Span(before, before + 1)) == (after, after + 1)
        assert rewrite.backward(Span(after, after + 1)) == (before, before + 1)
