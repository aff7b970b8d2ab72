"""What a reader sees in HTML and EPUB: words, marks of notes, other languages, formulas and columns."""

import io
import tracemalloc
import zipfile

import pytest

import xindaya
from tests.support.documents import backwards, opened, shouting, texts, translated
from tests.support.epub import book
from xindaya import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.web import html as html_module
from xindaya.formats.documents.web import markdown as markdown_module
from xindaya.formats.documents.web.html import Html

GERMAN = "Der Tee ist heute sehr heiß, und wir trinken ihn deshalb erst am späten Nachmittag. "
ENGLISH = "The tea is very hot today, and so we will not drink it until late in the afternoon. "
XHTML = '<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="{}"><body>{}</body></html>'.format


def html(text, script=shouting, **options):
    return translated(text, "html", script, **options).decode()


def by_rules(page, source="en", target="zh"):
    output = io.BytesIO()
    xindaya.load("rules", source=source, target=target).translate_file(
        io.BytesIO(page.encode()), output, format="html"
    )
    return output.getvalue().decode()


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("source", ["en", None])
def test_text_in_a_third_language_stays(source):
    page = '<html lang="en"><p>I like to drink tea.</p>'
    page += '<p lang="ja">東京駅</p><p>I like <i lang="ja">東京</i>.</p>'
    assert by_rules(page, source) == (
        '<html lang="zh"><meta charset="UTF-8"/><p>我喜欢喝茶。</p><p lang="ja">東京駅</p>'
        '<p>我喜欢<i lang="ja">東京</i>。</p>'
    )


@pytest.mark.parametrize(
    ("page", "source", "target", "seen"),
    [
        ('<p lang="ja">東京駅</p>', "en", "zh", []),
        ('<p lang="ja">東京駅</p>', None, "zh", []),
        ('<p lang="ja">東京駅</p>', "ja", "zh", ["東京駅"]),
        (
            '<p>我喜欢茶。</p><p xml:lang="ja">東京駅</p><p lang="zh-TW">臺北</p>',
            None,
            "en",
            ["我喜欢茶。", "臺北"],
        ),
        (
            '<p>Tea is hot.</p><p lang="zh">茶很热。</p><img lang="fr" alt="du thé">',
            None,
            "zh",
            ["Tea is hot."],
        ),
        ('<div lang="fr" title="thé"><p>Oui <b lang="en-GB">yes</b></p></div>', "en", "zh", ["yes"]),
        (
            '<p lang="">one</p><p lang="und">two</p><p lang="{{ x }}">three</p>',
            "en",
            "zh",
            ["one", "two", "three"],
        ),
        # The page's own label is stale.
        ('<html lang="en"><p>我喜欢茶。</p><p lang="en">Tea</p>', None, "de", ["我喜欢茶。"]),
        (
            '<html lang="en"><body lang="en"><p>我喜欢茶。</p><p lang="zh">茶</p>',
            "zh",
            "en",
            ["我喜欢茶。", "茶"],
        ),
        ('<html lang="zh"><p>I like tea.</p><p lang="fr">Oui</p>', None, "zh", ["I like tea."]),
        # It is true, and only a part is in the source language.
        ('<html lang="zh"><p>我喜欢茶。</p><p lang="en">Tea</p>', "en", "zh", ["Tea"]),
        # The label of a part is wrong.
        (
            '<p><span lang="EN-US">2020</span>年<span lang="EN-US">我喜欢茶</span>',
            "zh",
            "en",
            ["2020年我喜欢茶"],
        ),
        ('<p lang="zh-CN">I like tea.</p>', "en", "zh", ["I like tea."]),
        (f'<div lang="de">{ENGLISH}</div>', "en", "zh", [ENGLISH.strip()]),
        # With no source given, the main text decides.
        (f'<title>Tee</title><main lang="de">{GERMAN * 3}</main>', None, "zh", ["Tee", (GERMAN * 3).strip()]),
        (f'<p>{ENGLISH}</p><q lang="de">{GERMAN * 3}</q>', None, "zh", [ENGLISH.strip()]),
    ],
)
def test_which_languages_are_translated(page, source, target, seen):
    document = Html(DocumentInput("page.html", page.encode(), target=target, source=source))
    assert [fragment.segment.text for fragment in document.fragments] == seen


def test_a_stale_label_changes_with_its_text():
    assert html('<html lang="fr"><body lang="fr">tea') == '<html lang="de"><body lang="de">TEA'


def test_a_notice_tells_when_most_of_a_page_stays():
    page = f'<p>Tea</p><p lang="de">{GERMAN * 3}</p>'
    [(_, message)] = Html(DocumentInput("page.html", page.encode(), target="zh", source="en")).notices
    assert "German (de)" in message


def test_a_third_language_in_markdown():
    text = 'say <i lang="fr">oui</i>\n\n<div lang="fr">\n\ndu thé\n\n</div>\n\ntea'
    assert translated(text, "markdown").decode() == text.replace("say", "SAY").replace("tea", "TEA")


def test_a_third_language_in_a_book():
    pages = {
        "OPS/a.xhtml": XHTML("en", '<p>First</p><p xml:lang="fr">Oui</p>'),
        "b b.xhtml": XHTML("ja", "東京駅です"),
    }
    result = members(translated(book(**pages), "epub"))
    assert result["OPS/a.xhtml"] == XHTML("de", '<p>FIRST</p><p xml:lang="fr">Oui</p>')
    assert result["b b.xhtml"] == pages["b b.xhtml"]


def test_the_label_is_the_tag_that_the_user_gave():
    assert (
        html('<html lang="en"><p lang="en">tea', target="zh-CN") == '<html lang="zh-CN"><p lang="zh-CN">TEA'
    )
    assert "<dc:language>zh-CN<" in members(translated(book(), "epub", target="zh-CN"))["OPS/book.opf"]


def test_elements_that_touch_are_translated_apart():
    row = '<div class="row"><span>{}</span><span>{}</span><span>{}</span></div>'.format
    assert by_rules(row("Water", "Color", "Size")) == row("水", "颜色", "尺寸")


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ("<p><span>green tea</span><span>black tea</span>", ["green tea", "black tea"]),
        ("<p><span>WATER</span><i class=icon></i><span>COLOR</span>", ["WATER", "COLOR"]),
        ("<div><span>水</span><span>颜色</span></div>", ["水", "颜色"]),
        ('<div class="d-flex"><b>Name</b>\n<span>Green tea</span></div>', ["Name", "Green tea"]),
        ("<p><strong>Warning</strong>Do not touch", ["Warning Do not touch"]),
        ('<a>Inbox<span class="badge">new</span></a>', ["Inbox new"]),
        ("<li>Inbox<span>3</span>", ["Inbox 3"]),
        ("<p>See <a><span>Water</span><span>Color</span></a> here", ["See Water Color here"]),
        ("<p><b>1</b>In the beginning.<b>2</b>And then", ["In the beginning. And then"]),
        ('<p>the earth, <span class="verse">2</span>and the sea', ["the earth, and the sea"]),
        ("<p>the earth, <span>2</span>in the sea", ["the earth, in the sea"]),
        ("<p><span>M</span><span>Large</span>", ["M", "Large"]),
        # These are one word.
        ('<p><span class="drop">W</span>ater is <b>un</b>safe', ["Water is unsafe"]),
        ("<p><span>T</span><span>HE END</span>", ["THE END"]),
        (
            "<p><span>The trans</span><span>lation of some</span><span>thing</span>",
            ["The translation of something"],
        ),
        ("<p>Use <mark>Java</mark>Script on <a>cat</a>s", ["Use JavaScript on cats"]),
        ("<p>It is 3.<b>5</b> or <span>5</span>kg of MP<span>3</span>", ["It is 3.5 or 5kg of MP3"]),
        (
            "<p><span>我喜欢</span><span>喝茶</span></p><div><span>茶</span><span>很热。</span></div>",
            ["我喜欢喝茶", "茶很热。"],
        ),
    ],
)
def test_where_words_part(page, seen):
    assert texts(page, "html") == seen


@pytest.mark.parametrize(
    "mark",
    [
        '<a role="doc-noteref" href="#n1">2</a> ',
        '<a epub:type="noteref" href="notes.xhtml#n1">a</a>',
        '<a href="#n1">(2)</a> ',
        '<span class="small">2</span> ',
        "<sup>b</sup> ",
        "<sup>2</sup>",
    ],
)
def test_a_mark_after_a_full_stop_stays_there(mark):
    result = by_rules(f"<p>He went to the market.{mark}She stayed at home.</p>")
    assert result == f"<p>他去市场了。{mark.strip()}她在家待了。</p>"


def test_a_number_that_is_a_word_is_no_mark():
    page = '<p>See note <a class="footnote" href="#n">2</a> and Fig.<a href="#f">3</a> here.'
    assert texts(page, "html") == ["See note 2 and Fig.3 here."]


@pytest.mark.parametrize(
    "formula",
    [
        r"\(a &lt; \frac{{b}}{c}\)",
        "\\[ x % a comment\n = y \\]",
        "$$ cost<br>\n= price $$",
        "\\begin{align}\na &amp;= b\n\\end{align}",
        '<span class="math inline">x and y</span>',
        "{% highlight sh %}make tea{% endhighlight %}",
    ],
)
def test_a_formula_in_html_keeps_its_bytes(formula):
    assert html(f"<p>take {formula} now</p>", backwards) == f"<p>NOW {formula} TAKE</p>"


def test_no_formula_crosses_a_tag():
    assert texts("<td>cheap $$</td><td>dear $$</td>", "html") == ["cheap $$", "dear $$"]


def test_a_template_s_code_in_html_keeps_its_bytes():
    code = "{% highlight html %}\n<p>tea\n  cup</p>\n{% endhighlight %}"
    assert html(f"run {code} now") == f"RUN {code} NOW"


def vertical_book():
    package = """<package version="3.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>
        <dc:language>zh</dc:language><meta name="primary-writing-mode" content="vertical-rl"/></metadata>
        <manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>
        <spine page-progression-direction="rtl"><itemref idref="a" properties="page-spread-left"/></spine>
        </package>"""
    page = XHTML("zh", '<p style="writing-mode: vertical-rl">我喜欢茶。</p>')
    css = "/* 竖排 */ html{-epub-writing-mode:vertical-rl;writing-mode:tb-rl}"
    return book(**{"OPS/book.opf": package, "OPS/a.xhtml": page, "OPS/s.css": css})


@pytest.mark.parametrize("bilingual", [False, True])
def test_a_vertical_book_becomes_horizontal_in_english(bilingual):
    result = members(translated(vertical_book(), "epub", source="zh", target="en", bilingual=bilingual))
    assert result["OPS/s.css"] == "/* 竖排 */ html{-epub-writing-mode:horizontal-tb;writing-mode:lr-tb}"
    assert 'style="writing-mode: horizontal-tb"' in result["OPS/a.xhtml"]
    for setting in ('content="horizontal-lr"', 'direction="ltr"', '"page-spread-right"'):
        assert setting in result["OPS/book.opf"]


def test_a_vertical_book_stays_so_in_japanese():
    result = "".join(members(translated(vertical_book(), "epub", source="zh", target="ja")).values())
    assert (result.count("vertical-rl"), result.count('direction="rtl"')) == (3, 1)


def test_only_the_styles_of_a_vertical_page_change():
    page = "<style>p{{writing-mode:{}}}</style><code>writing-mode:vertical-rl</code><p>茶".format
    assert html(page("vertical-rl"), source="zh", target="en") == page("horizontal-tb")
    assert html(page("vertical-rl"), source="en", target="de") == page("vertical-rl")


@pytest.mark.parametrize("tag", ["div", "span", "object"])
def test_html_is_translated_at_any_depth(tag):
    def nested(text):
        return f"<{tag}>" * 1500 + text + f"</{tag}>" * 1500

    kept = f'<{tag} translate="no">{nested("kept")} also kept</{tag}>'
    assert html(nested("hot <b>tea</b>") + kept, backwards) == nested("<b>TEA</b> HOT") + kept


@pytest.mark.slow
def test_a_paragraph_takes_little_memory():
    page = "".join(f"<p>The tea number {index} is hot.</p>\n" for index in range(2000)).encode()
    opened(page[:100], "html", "de")
    tracemalloc.start()
    try:
        document = Html(DocumentInput("page.html", page, encoding="utf-8", target="de"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak / len(document.fragments) < 900


def test_too_much_markup_is_refused(monkeypatch):
    monkeypatch.setattr(html_module, "MAX_TAGS", 10)
    monkeypatch.setattr(markdown_module, "MAX_MARKS", 10)
    for format, data in [("html", "<p>tea" * 11), ("epub", book()), ("markdown", "- tea\n" * 11)]:
        with pytest.raises(InputError, match=r"has over 10 .* Split it"):
            opened(data, format)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("html", "<p>one</p>\n<h2>Green <code>tea</code><a href=#t>¶</a></h2>\n<p>two"),
        ("markdown", "one\n## Green `tea`\ntwo"),
    ],
)
def test_a_place_names_its_heading(format, text):
    places = [fragment.place for fragment in opened(text, format).fragments]
    assert places == ["line 1", "line 2", "line 3, under “Green tea”"]
