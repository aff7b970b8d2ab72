"""Glossaries: how they are read, which terms they find, and what the engines make of them."""

import logging
import random
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support.command import invoke
from tests.support.documents import hostile
from tests.support.scripted import linked, translator
from xindaya import Glossary, load_glossary


def found(terms, text, language="en"):
    glossary = Glossary(terms if isinstance(terms, dict) else dict.fromkeys(terms))
    return [term.span.of(text) for term in glossary.find(text, language)]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["cloud", "cloud storage"], "Cloud  STORAGE is a cloud.", ["Cloud  STORAGE", "cloud"]),
        (["red tea", "tea house party"], "a red tea house party", ["tea house party"]),
        (["cat"], "The category of a bobcat, cats, and a cat's cat.", ["cats", "cat", "cat"]),
        (["C++", ".NET"], "Use C++ or .net. Net C.", ["C++", ".net"]),
        (
            ["Straße", "user's guide", "café"],
            "STRASSE, User’s Guide, cafe\u0301",
            ["STRASSE", "User’s Guide", "cafe\u0301"],
        ),
        (["cloud storage"], "cloud\nstorage", []),
        (["和服", "云", "中国"], "产品和服务在云南和发展中国家。她穿和服看云。", ["和服", "云"]),
        (["书", "信"], "三本书和一封信，本书的信息", ["书", "信"]),
        (["机器", "翻译"], "机器翻译", ["机器", "翻译"]),
        (["机器", "机器学习"], "我们研究机器学习。", ["机器学习"]),
        (["软件", "API", "U盘"], "軟件的ＡＰＩ和 u 盘", ["軟件", "ＡＰＩ", "u 盘"]),
        (["信达雅"], "他相信达雅", ["信达雅"]),
        (["학교"], "학교에 대학교", ["학교"]),
    ],
)
def test_which_terms_are_found(terms, text, expected):
    assert found(terms, text) == expected


@given(st.integers())
def test_the_search_agrees_with_a_slow_one(seed):
    chance = random.Random(seed)
    text, *terms = (
        " ".join(chance.choices(["a", "B", "ab", "c"], k=chance.randint(1, n))) for n in (20, 3, 3, 3, 2)
    )
    every = [match.span(1) for term in terms for match in re.finditer(rf"(?i)(?=\b({term})\b)", text)]
    expected = []
    for start, end in sorted(every, key=lambda span: (span[0] - span[1], span)):
        if all(end <= other[0] or other[1] <= start for other in expected):
            expected.append((start, end))
    assert [term.span for term in Glossary(dict.fromkeys(terms)).find(text, "en")] == sorted(expected)


def shouted(text, glossary, target="de", script=lambda text, options: text.upper()):
    return translator(script, "en", target)[0].translate(text, glossary=glossary)


def test_terms_are_used_and_linked():
    text = "Cloud storage from Acme keeps us in the US."
    result = shouted(text, {"cloud storage": "wolkiger Speicher", "acme": None, "US": "USA", "us": "uns"})
    assert result.text == "Wolkiger Speicher FROM Acme KEEPS uns IN THE USA."
    assert ("Cloud storage", "Wolkiger Speicher") in linked(text, result)


def test_a_term_is_never_part_of_an_address_but_may_hold_one():
    result = shouted(
        "See {cloud} at https://cloud.example.org with Node.js now.", {"cloud": "W", "node.js": "Knoten"}
    )
    assert result.text == "SEE {cloud} AT https://cloud.example.org WITH Knoten NOW."


def test_only_the_terms_that_the_model_gets_wrong_are_hidden_from_it():
    translate, engine = translator()
    result = translate.translate("The cat saw a dog.", glossary={"cat": "Cat", "dog": "Hund"})
    assert (result.text, engine.seen) == ("THE Cat SAW A Hund.", ["The cat saw a dog.", "The cat saw a X1."])


def test_a_term_that_stands_for_another_word_does_not_count():
    assert shouted("The cat saw a dog.", {"cat": "dog"}).text == "THE dog SAW A DOG."


@pytest.mark.parametrize(
    ("target", "output", "term", "expected"),
    [
        ("en", "It is a X1.", "hour glass", "It is an hour glass."),
        ("en", "An X1 is here.", "user", "A user is here."),
        ("en", "Plan A X1 is here.", "agent", "Plan A agent is here."),
        ("fr", "Voici la X1.", "école", "Voici l'école."),
        ("zh", "打开 X1 吧。", "云存储", "打开云存储吧。"),
        ("fr", "Voici le X1.", "lycée", "Voici le lycée."),
    ],
)
def test_the_word_before_a_term_suits_it(target, output, term, expected):
    translate, _ = translator(lambda text, options: output if "X1" in text else "Nein.", "de", target)
    assert translate.translate("Das ist ein Ding.", glossary={"Ding": term}).text == expected


@given(st.integers())
def test_no_engine_loses_a_term(seed):
    result = shouted(
        "The red cloud meets a cloud and Acme.", {"cloud": "Wölkchen", "Acme": None}, script=hostile(seed)
    )
    assert result.text.count("Wölkchen") == 2
    assert "Acme" in result.text


def test_the_rules_put_a_term_where_its_word_goes():
    result = xindaya.load("rules", source="zh", target="en").translate(
        "我昨天买的书很有趣。", glossary={"书": "tome"}
    )
    assert re.match("The tome .*I bought", result.text)


TERMS = {"cloud storage": "云存储", "Acme": None}


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", "cloud storage,云存储\nAcme,Acme\n", "utf-8"),
        (
            "a.CSV",
            "Our terms\n\nChinese;English;Note\r\n云存储;cloud storage;noun\r\n;;\r\n;Acme;\r\n",
            "gb18030",
        ),
        ("a.csv", "cloud storage,云存储,a noun\nAcme,阿克米,Do not translate\n", "utf-8-sig"),
        (
            "a.tsv",
            "en\tde\tzh\tDNT\ncloud storage\tWolke\t云存储\tno\nAcme\t\t\tx\nsky\tHimmel\t\t\n",
            "utf-16",
        ),
        ("a.txt", "术语\t译文\n cloud  storage \t云存储\nAcme\t不翻译\n", "utf-8"),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert dict(load_glossary(tmp_path / name, source="en", target="zh")) == TERMS


def test_a_workbook_and_a_later_file(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "These are our terms"])
    sheet = book.create_sheet()
    for row in (["zh-CN", "en-US"], ["云盘", "cloud storage"], [None, "Acme"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "b.csv").write_text("cloud storage,云存储\n", "utf-8")
    assert dict(load_glossary([tmp_path / "a.xlsx", tmp_path / "b.csv"], source="en", target="zh")) == TERMS


def test_tbx_writes_the_preferred_term_for_every_synonym(tmp_path):
    def term(text, status=""):
        return f'<tig><term>{text}</term><termNote type="administrativeStatus">{status}</termNote></tig>'

    english = term("cloud storage") + term("cloud drive", "deprecatedTerm-admn-sts")
    chinese = (
        term("网盘", "supersededTerm-admn-sts") + term("云盘") + term("云存储", "preferredTerm-admn-sts")
    )
    sets = f'<langSet xml:lang="ZH-CN">{chinese}</langSet><langSet xml:lang="en">{english}</langSet>'
    (tmp_path / "a.tbx").write_text(
        f"<martif><text><body><termEntry>{sets}</termEntry></body></text></martif>", "utf-8"
    )
    assert dict(load_glossary(tmp_path / "a.tbx", source="en", target="zh")) == {
        "cloud storage": "云存储",
        "cloud drive": "云存储",
    }


def test_a_real_term_base(data):
    glossary = load_glossary(data / "formats" / "astronomy.tbx", source="en", target="es")
    assert glossary["open cluster"] == glossary["galactic cluster"] == "cúmulo abierto"


def test_a_second_translation_of_a_term_is_reported(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("cloud,Wolke\nsky,Himmel\ncloud,Cloudchen\n")
    with caplog.at_level(logging.WARNING):
        assert load_glossary(tmp_path / "a.csv")["cloud"] == "Wolke"
    assert "line 3" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "en,de\ncloud,Wolke\n", "no Chinese"),
        ("a.csv", f"{'word ' * 200},词\n", "line 1.*`memory=`"),
        ("a.docx", "", "Save it as CSV"),
        ("a.csv", "cat，猫\ndog，狗\n", "only one column"),
        ("a.tbx", "<tbx><text>", "malformed XML"),
    ],
)
def test_a_bad_glossary_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(xindaya.InputError, match=message):
        load_glossary(tmp_path / name, source="en", target="zh")


def test_the_command(tmp_path):
    (tmp_path / "a.csv").write_text("en,zh\ntome,书\n", "utf-8")
    result = invoke(
        "translate", "他把书放在桌子上。", "--to", "en", "-m", "rules", "--glossary", tmp_path / "a.csv"
    )
    assert "the tome" in result.stdout


def test_chinese_terms_that_touch_come_out_apart():
    translate, _ = translator(lambda text, options: "Use X1 X2." if "X1" in text else "No.", "zh", "en")
    glossary = {"广告": "advertising", "策略": "policy"}
    assert translate.translate("用广告策略。", glossary=glossary).text == "Use advertising policy."


def test_a_term_whose_stand_in_is_dropped_replaces_its_linked_word():
    translate, _ = translator(lambda text, options: "Der Hund schläft.")
    result = translate.translate("The dog sleeps.", glossary={"dog": "Dackel"})
    assert (result.text, result.warnings) == ("Der Dackel schläft.", ())


def test_an_acronym_is_not_the_everyday_word_that_it_spells():
    assert found(["IT", "API", ".NET"], "It is IT, an api, ASP.NET") == ["IT", "api"]


def test_terms_take_the_script_of_the_target():
    glossary = {"cloud": "云存储", "platform": "平台"}
    assert shouted("cloud\nplatform", glossary, "zh-Hant").text == "雲存儲\n平台"


def test_cells_that_are_no_translations(tmp_path):
    rows = "zh,en\nAcme,Do not translate\n猫；猫咪,c\u200bat\nTBD,dog\n"
    (tmp_path / "a.csv").write_text(rows, "utf-8")
    assert dict(load_glossary(tmp_path / "a.csv", source="en", target="zh")) == {"Acme": None, "cat": "猫"}


def test_a_sentence_full_of_terms_still_fits_the_engine():
    translate, engine = translator(max_length=60)
    translate.translate("a magnificent thing " * 20, glossary={"magnificent thing": "Ding"})
    assert max(map(len, engine.seen)) <= 60


def test_a_model_that_drops_a_word_and_its_stand_in_is_shown_the_term():
    translate, _ = translator(lambda text, options: "Der Dackel schläft." if "Dackel" in text else "Der")
    result = translate.translate("The dog sleeps.", glossary={"dog": "Dackel"})
    assert (result.text, result.warnings) == ("Der Dackel schläft.", ())


def test_a_term_that_the_segmenter_does_not_know_is_found_across_its_mistake():
    glossary = Glossary({"茶漏": "infuser", "和服": "kimono", "室内": "indoor"})
    assert [one.target for one in glossary.find("请用茶漏泡茶。", "zh")] == ["infuser"]
    assert glossary.find("产品和服务都在办公室内。", "zh") == []
