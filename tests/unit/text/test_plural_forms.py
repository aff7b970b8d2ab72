"""The ICU parser, the plural rules, and plural forms that follow the target in every format."""

import io
import json
import random
import re

import polib
import pytest
from lxml import etree

from tests.support.documents import hostile, identity, opened, shouting, translated
from tests.support.scripted import translator
from xindaya import Memory, load
from xindaya.text.icu import find_choices, placeholders_of, syntax_of, with_nested
from xindaya.text.plural_rules import ordinal_rule, plural_rule

RUSSIAN = {"1 file": "1 файл", "2 files": "2 файла", "5 files": "5 файлов", "X1 file": "X1 файл"}
FILES = "{n, plural, one {# file} other {# files}}"


def russian(text, options):
    return RUSSIAN.get(text, "X1 файла?")


def english(text, options):
    return {"1本书": "A book", "5本书": "5 books"}.get(text, "X1 book?")


def in_text(text, target, script=shouting, source="en", **options):
    return translator(script, source, target)[0].translate(text, **options).text


def in_json(data, target, script=shouting, source="en"):
    return json.loads(translated(json.dumps(data), "json", script, source, target))


def test_the_parser_gives_the_span_of_each_part():
    text = "Hi { n , Plural , offset: 1 =0{none} one {it''s '{#}' {d, date, y '}'}} "
    text += "other {# {g, select, other {x}}}}!"
    [choice] = find_choices(text)
    assert (choice.name, choice.kind, choice.offset, choice.span.of(text)) == ("n", "plural", 1, text[3:-1])
    assert [(one.selector, one.body.of(text)) for one in choice.branches] == [
        ("=0", "none"),
        ("one", "it''s '{#}' {d, date, y '}'}"),
        ("other", "# {g, select, other {x}}"),
    ]
    assert [span.of(text) for span in placeholders_of([choice])] == ["'{#}'", "{d, date, y '}'}", "#"]
    assert [span.of(text) for span in syntax_of([choice])][-3:] == ["{g, select, other {", "}}", "}}"]


def test_the_parser_reads_back_generated_messages():
    chance = random.Random(0)

    def body(depth, outlines):
        words = ["a b", "it's", "x''y", "'{'", "'} {'", "{x}", "{x, number, ::percent}", "#", "茶"]
        return " ".join(
            choice(depth + 1, outlines) if depth < 3 and chance.random() < 0.2 else chance.choice(words)
            for _ in range(chance.randrange(3))
        )

    def choice(depth, outlines):
        selectors = [*chance.sample(["=0", "=12", "one", "few"], chance.randrange(3)), "other"]
        outlines.append(outline := [])
        outline += [(selector, body(depth, outlines)) for selector in selectors]
        space = chance.choice(["", " ", "\n  "])
        branches = space.join(f"{selector}{space}{{{text}}}" for selector, text in outline)
        return f"{{{space}n{space},{space}plural{space},{space}{branches}{space}}}"

    for _ in range(300):
        outlines = []
        text = choice(0, outlines)
        found = with_nested(find_choices(text))
        assert [[(one.selector, one.body.of(text)) for one in each.branches] for each in found] == outlines


@pytest.mark.parametrize("text", ["{n, plural, one {a}", "{n, plural, }", "{n, plural, other {" * 5000])
def test_a_malformed_message_is_no_choice(text):
    assert find_choices(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{n , plural, one {# file} other {# files}}", "{n , plural, one {# FILE} other {# FILES}}"),
        ("{n,plural,one{a '{' sign}other{it''s #}}", "{n,plural,one{A '{' SIGN}other{IT'S #}}"),
        ("{n, select, he {to l'{name}} other {none}}", "{n, select, he {TO L’{name}} other {NONE}}"),
        ("See {0,choice,0#no files|1<{0} files}.", "SEE {0,choice,0#NO FILES|1<{0} FILES}."),
    ],
)
def test_only_the_text_of_branches_is_translated(text, expected):
    assert in_text(text, "de") == expected
    assert in_json([text], "de") == [expected]


@pytest.mark.parametrize(
    ("rule", "categories"),
    [
        (plural_rule("br"), {1: "one", 2: "two", 9: "few", 71: "other", 1_000_000: "many"}),
        (plural_rule("gv"), {11: "one", 12: "two", 40: "few", 30: "other"}),
        (plural_rule("kw"), {0: "zero", 22: "two", 2000: "two", 23: "few", 21: "many", 4: "other"}),
        (plural_rule("smn"), {1: "one", 2: "two", 3: "other"}),
        (plural_rule("sah"), {1: "other"}),
        (ordinal_rule("en-GB"), {1: "one", 11: "other", 22: "two", 103: "few", 113: "other"}),
        (ordinal_rule("fr"), {1: "one", 21: "other"}),
        (ordinal_rule("de"), {1: "other"}),
    ],
)
def test_the_rules_give_cldrs_categories(rule, categories):
    assert {count: rule.category(count) for count in categories} == categories


def test_new_icu_branches_are_inflected_from_example_counts():
    expected = "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла?}}"
    assert in_text(FILES, "ru", russian) == expected
    assert in_json({"@@locale": "en", "a": FILES}, "ru", russian)["a"] == expected
    assert (
        polib.pofile(translated(f'msgid "{FILES}"\nmsgstr ""', "po", russian, target="ru").decode())[0].msgstr
        == expected
    )
    assert (
        expected
        in translated(
            f"<resources><string>{FILES}</string></resources>", "android", russian, target="ru"
        ).decode()
    )
    assert (
        in_text("{n, plural, other {{n}本书}}", "en", english, "zh")
        == "{n, plural, one {{n} book} other {{n} books}}"
    )


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (FILES, "zh", "{n, plural, other {# FILES}}"),
        (f"See {FILES} now", "ja", "SEE {n, plural, other {# FILES}} NOW"),
        ("{n,plural,=1{a cat}other{cats}}", "fr", "{n,plural,=1{A CAT}one{CATS}many{CATS}other{CATS}}"),
        (
            "{n, plural, =0 {no} one {a cat} other {# cats}}",
            "ru",
            "{n, plural, =0 {NO} one {# CATS} few {# CATS} many {# CATS} other {# CATS}}",
        ),
        (
            "{g, select, he {{n, plural, one {cat} other {cats}}} other {no}}",
            "ro",
            "{g, select, he {{n, plural, one {CAT} few {CATS} other {CATS}}} other {NO}}",
        ),
    ],
)
def test_icu_branches_follow_the_target(text, target, expected):
    assert in_text(text, target) == expected


def test_an_exact_branch_needs_no_category_beside_it():
    text = "{n, plural, =1 {一本} other {几本}}"
    assert in_text(text, "en", identity, "zh") == text


def test_ordinals_follow_the_target():
    ranks = "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}"
    assert (
        in_text(ranks, "de", lambda text, _: re.sub("[a-z]+", ".", text)) == "{n, selectordinal, other {#.}}"
    )

    def rank(text, options):
        number = re.search(r"X?\d+", text)[0]
        return number + {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th")

    assert in_text("{n, selectordinal, other {第#名}}", "en", rank, "zh") == ranks
    assert in_json({"a_ordinal_other": "第{{count}}名"}, "en", rank, "zh") == {
        f"a_ordinal_{category}": f"{{{{count}}}}{suffix}"
        for category, suffix in {"one": "st", "two": "nd", "few": "rd", "other": "th"}.items()
    }


@pytest.mark.parametrize("seed", range(6))
def test_new_branches_are_well_formed_whatever_an_engine_writes(seed):
    [result] = in_json([f"You have {FILES} here"], "ar", hostile(seed))
    [choice] = find_choices(result)
    assert [one.selector for one in choice.branches] == ["zero", "one", "two", "few", "many", "other"]
    assert [len(one.counts) for one in choice.branches] == [1] * 6


def test_a_memorys_own_branches_stay():
    past = "{n, plural, one {# файл} few {# файла} other {# файлов}}"
    assert in_text(FILES, "ru", memory=Memory([(FILES, past)])) == past


def test_a_branch_with_elements_is_copied_with_new_ids():
    source = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"><file id="f">'
        '<unit id="1"><segment><source>{n, plural, one {a cat} other {<ph id="0"/> cats}}</source></segment>'
        "</unit></file></xliff>"
    )
    assert (
        '{n, plural, one {A CAT} few {<ph id="0"/> CATS} other {<ph id="0-2" copyOf="0"/> CATS}}'
        in translated(source, "xliff", target="ro").decode()
    )


def test_a_chinese_plural_gets_an_english_singular():
    source = {"item_other": "{{count}}本书", "rails": {"other": "%{count}本书"}, "old_0": "{{count}}本书"}
    assert in_json(source, "en", english, "zh") == {
        "item_one": "{{count}} book",
        "item_other": "{{count}} books",
        "rails": {"one": "%{count} book", "other": "%{count} books"},
        "old": "{{count}} book",
        "old_plural": "{{count}} books",
    }


def test_the_rules_write_a_singular_and_a_plural():
    output = io.BytesIO()
    source = io.BytesIO('{"item_other": "{{count}}本书", "b_other": "删除<b>{{count}}</b>个文件"}'.encode())
    load("rules", source="zh", target="en").translate_file(source, output, format="json")
    assert json.loads(output.getvalue()) == {
        "item_one": "{{count}} book",
        "item_other": "{{count}} books",
        "b_one": "Delete <b>{{count}}</b> file",
        "b_other": "Delete <b>{{count}}</b> files",
    }


def test_json_keys_follow_the_target_and_keep_the_layout():
    source = '{\r\n\t"a_one": "{{count}} file",\r\n\t"a_other": "{{count}} files", // note\r\n\t"b": 1\r\n}'
    assert translated(source, "json", russian, target="ru").decode() == (
        '{\r\n\t"a_one": "{{count}} файл",\r\n\t"a_few": "{{count}} файла",\r\n'
        '\t"a_many": "{{count}} файлов",\r\n'
        '\t"a_other": "{{count}} файла?", // note\r\n\t"b": 1\r\n}'
    )
    assert translated(source, "json", target="zh").decode() == (
        '{\r\n\t"a_other": "{{count}} FILES", // note\r\n\t"b": 1\r\n}'
    )


def test_keys_in_any_order_give_valid_json():
    chance = random.Random(0)
    members = [(f"{stem}_{form}", "{{count}} cats") for stem in "ab" for form in ("one", "few", "other")]
    members += [("c", [1, {"d": 2}])]
    for _ in range(20):
        chance.shuffle(members)
        assert in_json(dict(members), "zh").keys() == {"a_other", "b_other", "c"}


def test_other_spellings_of_plural_keys():
    forms = {
        "a": "{{count}} cat",
        "a_plural": "{{count}} cats",
        "b_zero": "no",
        "b_one": "cat",
        "b_other": "cats",
    }
    assert list(in_json(forms, "ro")) == ["a", "a_0", "a_1", "a_2", "b_zero", "b_one", "b_few", "b_other"]
    assert list(in_json(forms, "de")) == list(forms)
    assert list(in_json({"a.one": "cat", "a.other": "%d cats"}, "zh")) == ["a.other"]


def test_keys_that_only_look_like_plurals_stay():
    source = {"gender_other": "a cat", "step_one": "go", "step_two": "on", "step_other": "or"}
    source["kind"] = {"one": "cat", "other": "dog", "third": "cow"}
    assert in_json(source, "ru", identity) == source


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (":count file | :count files", "ru", ":count файл | :count файла | :count файлов"),
        ("%count% file|%count% files", "ru", "%count% файл|%count% файла|%count% файлов"),
        ("One file | :count files", "zh", ":count FILES"),
        ("One file|:count files", "de", "ONE FILE|:count FILES"),
        ("{1} One file|[2,*] :count files", "zh", "{1} ONE FILE|[2,*] :count FILES"),
        ("one file | {count} files", "zh", "ONE FILE | {count} FILES"),
    ],
)
def test_forms_between_bars_follow_the_target_where_the_framework_does(text, target, expected):
    assert in_json([text], target, russian if target == "ru" else shouting) == [expected]


def test_each_form_of_po_xliff_and_android_is_inflected():
    forms = ["%d файл", "%d файла", "%d файлов"]
    entry = '#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    [result] = polib.pofile(translated(entry, "po", russian, target="ru").decode())
    assert list(result.msgstr_plural.values()) == forms
    units = "".join(
        f'<trans-unit id="1[{n}]"><source>%d {word}</source></trans-unit>'
        for n, word in enumerate(["file", "files"])
    )
    group = f'<group restype="x-gettext-plurals">{units}</group>'
    group = f'<xliff version="1.2"><file><body>{group}</body></file></xliff>'
    assert [
        one.text for one in etree.fromstring(translated(group, "xliff", russian, target="ru")).iter("target")
    ] == forms
    items = '<item quantity="one">%d file</item><item quantity="other">%d files</item>'
    result = translated(f"<resources><plurals>{items}</plurals></resources>", "android", russian, target="ru")
    assert [one.text for one in etree.fromstring(result).iter("item")] == [*forms, "%d файла?"]


def test_messages_have_the_same_key_in_every_language():
    def keys(source, format):
        return [(one.key, one.form) for one in opened(source, format).messages]

    assert keys('{"a": {"b_one": "cat", "b_other": "cats"}, "c": ["dog"]}', "json") == [
        (("a", "b"), "one"),
        (("a", "b"), "other"),
        (("c", "0"), None),
    ]
    entry = 'msgctxt "x"\nmsgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "猫"\n'
    assert keys(entry, "po") == [(("x", "cat"), "other")]


def test_a_branch_that_is_gone_has_no_warning():
    subject, _ = translator(lambda text, _: "" if "lost" in text else "猫", "en", "zh")
    assert subject.translate("{n, plural, one {a lost cat} other {cats}}").warnings == ()
    assert subject.translate("{n, plural, one {a cat} other {lost cats}}").warnings != ()


def test_a_message_gets_its_forms_whatever_else_its_file_holds():
    data = {"a": "有{n, plural, other {#本书}}。", "b": "{n, plural, other {#本书}}"}
    assert in_json(data, "en", english, "zh")["b"] == "{n, plural, one {# book} other {# books}}"


def test_a_choice_inside_a_branch_is_set_apart_from_english_words():
    text = "{g, select, other {他有{n, plural, other {#本书}}和茶}}"
    result = load("rules", source="zh", target="en").translate(text).text
    assert re.search(r"has \{n, plural, one .*books\}\} \w", result)
