"""New files have the tags that the user gave, and a macrolanguage finds the member that a model lists."""

import re
from pathlib import Path

import pytest

import xindaya
from tests.support.scripted import translator
from xindaya.cli.commands import app
from xindaya.core.languages import closest, find_code, parse_language, tag_as_given


@pytest.mark.parametrize(
    ("spelling", "tag"),
    [
        ("zh-CN", "zh-CN"),
        ("zh_cn.UTF-8", "zh-CN"),
        ("zh-Hans", "zh-Hans"),
        ("ZH-hant-tw", "zh-Hant-TW"),
        ("zho_Hans", "zh-Hans"),
        ("tl", "tl"),
        ("deu", "de"),
        ("Chinese", "zh"),
        ("繁体", "zh-Hant"),
        ("zh-CHS", "zh"),
        ("jp", "ja"),
    ],
)
def test_a_code_keeps_its_subtags_and_a_name_gets_the_usual_tag(spelling, tag):
    assert tag_as_given(spelling) == tag
    assert parse_language(tag) == parse_language(spelling)


@pytest.mark.parametrize(
    ("line", "tags"),
    [
        ("corpus convert in.tsv -o out.tmx", {"zh-CN", "en-Latn-US"}),
        ("corpus convert in.tsv -o out.po", {"zh_CN", "en_Latn_US"}),
        ("corpus clean in.tsv --keep language -o out.xlf", {"zh-CN", "en-Latn-US"}),
        ("corpus split in.tsv --dev 0 --test 0 -o out.tmx", {"zh-CN", "en-Latn-US"}),
        ("align sentences en.txt zh.txt --method gale-church -o out.tmx", {"zh-CN", "en-Latn-US"}),
        ("translate -m rules -i en.txt --review out.xlf", {"zh-CN", "en-Latn-US"}),
        ("translate -m rules -i in.pot -o out.po", {"zh_CN"}),
    ],
)
def test_a_new_file_has_the_tags_that_were_given(line, tags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = {
        "in.tsv": "tea\t茶\n",
        "en.txt": "Tea.\n",
        "zh.txt": "茶。\n",
        "in.pot": 'msgid "Tea"\nmsgstr ""\n',
    }
    for name, text in inputs.items():
        Path(name).write_text(text, "utf-8")
    app([*line.split(), "--from", "en-latn-us", "--to", "zh-CN"], standalone_mode=False)
    (output,) = Path().glob("out.*")
    assert (
        set(re.findall(r'(?:(?<!admin)lang="|language="|Language: )([\w-]+)', output.read_text("utf-8")))
        == tags
    )


def test_a_translated_xliff_file_has_the_tag(tmp_path):
    (tmp_path / "a.xlf").write_text(
        '<xliff version="1.2"><file source-language="en"><body>'
        '<trans-unit id="1"><source>Tea</source></trans-unit></body></file></xliff>'
    )
    translate, _ = translator(lambda text, options: "茶", target="zh_cn")
    translate.translate_file(tmp_path / "a.xlf", tmp_path / "b.xlf")
    assert 'target-language="zh-CN"' in (tmp_path / "b.xlf").read_text("utf-8")
    assert translate.target == "zh"


NLLB = "pbt_Arab quy_Latn fuv_Latn taq_Latn taq_Tfng azb_Arab azj_Latn ckb_Arab kmr_Latn acm_Arab"
NLLB += " arb_Arab nob_Latn"


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        ("ps", "pbt_Arab"),
        ("Pashto", "pbt_Arab"),
        ("pbt", "pbt_Arab"),
        ("qu", "quy_Latn"),
        ("ff", "fuv_Latn"),
        ("tmh", "taq_Latn"),
        ("az", "azj_Latn"),
        ("az-Arab", "azb_Arab"),
        ("azb", "azb_Arab"),
        ("ku", "kmr_Latn"),
        ("ku-Arab", "ckb_Arab"),
        ("acm", "acm_Arab"),
        ("ar", "arb_Arab"),
        ("no", "nob_Latn"),
    ],
)
def test_a_macrolanguage_finds_its_member(wanted, code):
    codes = {find_code(one): one for one in NLLB.split()}
    assert codes[closest(parse_language(wanted), codes)] == code


@pytest.mark.parametrize(("wanted", "offered"), [("zh", "yue"), ("ms", "id"), ("azb", "az"), ("ku", "ckb")])
def test_another_language_of_the_same_group_does_not_serve(wanted, offered):
    assert closest(xindaya.parse_language(wanted), [offered]) is None
