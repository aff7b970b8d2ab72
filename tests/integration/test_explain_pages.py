"""Explanations and drawn word links, in a browser."""

import io
import tarfile

import pytest
from lxml import etree

import xindaya
from tests.support.paths import FIXTURES
from tests.support.toy_language import toy_corpus

MARKUP = '<img src=x onerror="document.title=1"> </svg><b>&amp;'


def opened(tab, path):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    return tab


@pytest.fixture
def stored(tmp_path):
    for name in ("statistical", "neural"):
        with tarfile.open(FIXTURES / f"{name}-v1.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("name", ["rules", "phrase", "transformer"])
def test_markup_stays_text_and_a_phone_need_not_scroll_sideways(tab, stored, name):
    is_rules = name == "rules"
    translator = xindaya.load(name, source="zh", target="en") if is_rules else xindaya.load(stored / name)
    text = ("我买了书。" if is_rules else "ich trinke Tee den Ball gesehen ") + MARKUP
    glossary = {"书": MARKUP, "Ball": MARKUP}
    explanation = xindaya.explain_translation(translator, text, compare=MARKUP, glossary=glossary)
    explanation.save(stored / "a.html", "zh")
    tab.set_viewport_size({"width": 360, "height": 700})
    opened(tab, stored / "a.html")
    assert tab.title() == "为什么这样翻译"
    assert tab.locator("header dd").all_text_contents() == [text, explanation.translation.text]
    assert tab.locator("header dd").first.get_attribute("lang") == translator.source
    assert tab.locator("[onerror]").count() == 0 and tab.locator("svg").count() > 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    explanation.save(stored / "a.svg")
    tab.goto((stored / "a.svg").as_uri())
    overflow = "[...document.querySelectorAll('text')].map(one => one.getBoundingClientRect().right)"
    assert max(tab.evaluate(overflow)) <= int(tab.locator("svg").get_attribute("width"))


def test_a_laptop_shows_every_column_of_the_rules(tab, tmp_path):
    translator = xindaya.load("rules", source="zh", target="en")
    text = "我的朋友昨天在北京的图书馆没有看那三本很有趣的书。"
    xindaya.explain_translation(translator, text).save(tmp_path / "a.html")
    tab.set_viewport_size({"width": 1000, "height": 700})
    tables = opened(tab, tmp_path / "a.html").locator(".scrolling:has(table)")
    assert set(tables.evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)")) == {0}


def test_a_head_is_chosen_by_keyboard_and_shows_the_networks_weights(tab, stored):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    explanation = xindaya.explain_translation(xindaya.load(stored / "transformer"), "den Hund gesehen")
    explanation.save(stored / "a.html")
    panel = opened(tab, stored / "a.html").locator("details", has_text="the source attending to itself")
    panel.locator("summary").press("Enter")
    panel.get_by_label("Layer 1 head 2").press("Enter")
    (wanted,) = (
        one for one in explanation.translation.attention if one.label.endswith("encoder layer 1, head 2")
    )
    weights = wanted.weights[1]
    column = weights.index(max(weights))
    panel.locator("image").hover(position={"x": 20 * column + 10, "y": 30})
    shown = panel.locator("output", has_text="%").text_content()
    assert int(shown.rpartition(" ")[2][:-1]) == pytest.approx(100 * weights[column], abs=1.5)


def test_word_links_are_drawn_for_the_first_pairs(tab, tmp_path):
    alignments = xindaya.align_words(
        [("x1 <b>&", "1y </svg>"), *toy_corpus(60)[0]], method="ibm1", tokenized=True
    )
    alignments.write(stream := io.BytesIO(), format="svg", first=3)
    curves = etree.fromstring(stream.getvalue()).findall(".//{*}path")
    assert len(curves) == sum(len(pair.links) for pair in alignments[:3]) > 0
    alignments.write(tmp_path / "a.html", format="html")
    opened(tab, tmp_path / "a.html")
    assert tab.locator("svg").count() == 50 and "50 of 61" in tab.locator("p").text_content()
    assert tab.locator("svg").first.locator("text").all_text_contents() == ["x1", "<b>&", "1y", "</svg>"]
    for format, first in (("pharaoh", 3), ("svg", 1001)):
        with pytest.raises(xindaya.UsageError):
            alignments.write(io.BytesIO(), format=format, first=first)
