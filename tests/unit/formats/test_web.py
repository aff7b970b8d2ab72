"""HTML, Markdown and EPUB."""

import io
import random
import re
import zipfile
from collections import Counter

import pytest
from lxml import etree
from markdown_it import MarkdownIt

from tests.support.documents import backwards, hostile, identity, opened, shouting, texts, translated
from tests.support.epub import book
from xindaya import InputError, Link, Span, Translation
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.web.html import Html

MARKDOWN = MarkdownIt("commonmark", {"xhtmlOut": True}).enable(["table", "strikethrough"])


def html(text, script=shouting, **options):
    return translated(text, "html", script, **options).decode()


def markdown(text, script=shouting, **options):
    return translated(text, "markdown", script, **options).decode()


def glossing(*pairs):
    """It says the second of each pair in turn, linked to the first if there is one."""

    def script(text, options):
        links, output = [], ""
        for source, target in pairs:
            if source:
                start = text.index(source)
                spans = Span(start, start + len(source)), Span(len(output), len(output + target))
                links.append(Link(*spans))
            output += target
        return Translation(output, links=tuple(links))

    return script


def skeleton(xml):
    """Each element with its block and the attributes that are not text, in any order."""
    root = etree.fromstring(f"<root>{xml}</root>")
    return Counter(
        (index, one.tag, one.get("href"), one.get("src"), one.get("id"))
        for index, block in enumerate(root)
        for one in block.iter("*")
    )


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        (
            "<p>The parcel that you\n\tordered has\n\tarrived.</p>",
            ["The parcel that you ordered has arrived."],
        ),
        ('<a href="/x"><em>Browse our new</em> <em>garden chairs</em></a>', ["Browse our new garden chairs"]),
        ("<nav><a href=/>Home</a> | <a href=/a>About us</a></nav>", ["Home", "About us"]),
        ("<UL><LI translate=NO>one<LI>two<P>three</UL></div>four", ["two", "three", "four"]),
        ('<div translate="no" title="a">b <p>c <i translate="yes">d</i></p></div>', ["d"]),
        ('<p class="x notranslate">a<p>b', ["b"]),
        ("<table><tr><td translate=no>a<td>b<tr><td>c</table>", ["b", "c"]),
        ("<script>if (a<b) x='<p>no'</script><style>p{}</style><pre>a\n b</pre><math><mi>x</mi></math>", []),
        (
            "<textarea placeholder=Name>a <b>b</textarea><input value=no><input type=submit value=Go>",
            ["Name", "Go"],
        ),
        (
            '<meta name="description" content="a"><meta property="og:title" content="b"><meta content="c">',
            ["a", "b"],
        ),
        (
            "Press <svg><title>an icon</title></svg> to <abbr title='a b'>go</abbr>",
            ["Press to go", "an icon", "a b"],
        ),
        ('<svg><text><tspan x="0">one</tspan><tspan x="0">two</tspan></text></svg>', ["one", "two"]),
        (
            "<p>It rained<sup><a href=#n>1</a></sup> all day.<i class=material-icons>home</i>",
            ["It rained all day."],
        ),
        ("<title>a <b> c</title><!-- <p>no --><p>1 < 2 &amp; so&nbsp;on", ["a <b> c", "1 < 2 & so\xa0on"]),
        ("{% if a > b %}Yes{% else %}No {{ c<d }}{% endif %}", ["Yes", "No {{ c<d }}"]),
        ('<a href="{% url "x" %}" <?php if ($a->b) echo "c" ?> title="d">e</a>', ["d", "e"]),
        ("<p>Hello <b", ["Hello"]),
    ],
)
def test_what_html_shows(page, seen):
    assert texts(page, "html") == seen
    assert html(page, identity) == page


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>Type &lt;b&gt; here</p>", "<p>TYPE &lt;b&gt; HERE</p>"),
        ("<P>\r\n Run <code>a  &lt; b</code> now\r\n", "<P>\r\n RUN <code>a  &lt; b</code> NOW\r\n"),
        ("<img alt=cat src=c.png>", '<img alt="CAT" src=c.png>'),
        ("<i title='it&#39;s \"so\"'></i>", "<i title='IT&#39;S \"SO\"'></i>"),
        ("<select><option>Red<option value=2>Blue", '<select><option value="Red">RED<option value=2>BLUE'),
        ("Hi {{ a && b > c }} and <%= d %>", "HI {{ a && b > c }} AND <%= d %>"),
        ('<p lang="en-GB">a <i lang="fr">b</i></p>', '<p lang="de">A <i lang="fr">b</i></p>'),
        ("<html><head><title>é</title>", '<html lang="de"><head><meta charset="UTF-8"/><title>É</title>'),
        ('<html lang="{{ code }}">a', '<html lang="{{ code }}">A'),
        ("<html dir=rtl xml:lang='ar'>a", "<html dir=ltr xml:lang='de'>A"),
        ('<?xml version="1.0"?><p>a &b; <![CDATA[c < d]]></p>', '<?xml version="1.0"?><p>A &b; C &lt; D</p>'),
    ],
)
def test_html_keeps_all_but_its_text(page, expected):
    assert html(page) == expected


def test_misnested_tags_keep_their_order():
    result = html("<p>one <b>two <i>three</b> four</i> five", backwards)
    assert re.findall("<.*?>", result) == ["<p>", "<b>", "<i>", "</b>", "</i>"]


def test_a_page_takes_the_direction_of_its_language():
    assert html('<html lang="en">a', target="ar") == '<html dir="rtl" lang="ar">A'


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("gb2312", "gb18030", "朱镕基"),
        ("ISO-8859-1", "cp1252", "“é”"),
        ("iso-8859-2", "iso-8859-2", "Łódź"),
        ("gbk", "utf-8", "中文"),
        ("utf-16", "utf-16", "中文"),
    ],
)
def test_a_declared_charset_is_read_and_replaced(label, encoding, text):
    page = '<meta http-equiv="Content-Type" content="text/html; charset={}">\n<p>{}'
    result = html(page.format(label, text).encode(encoding), identity)
    assert result.removeprefix("\ufeff") == page.format("UTF-8", text)


def test_bilingual_html_doubles_no_id_or_image():
    page = (
        '<li id="a">See <a id="b" href="x">it</a><img src="c" alt="cat"/></li><option value="1">Red</option>'
    )
    assert html(page, bilingual=True) == (
        '<li id="a"><span lang="en">See <a id="b" href="x">it</a><img src="c" alt="cat / CAT"/></span><br/>'
        '<span lang="de">SEE <a href="x">IT</a></span></li><option value="1">Red / RED</option>'
    )


def test_raised_and_lowered_text():
    page = "<p>10<sup>6</sup> drops of H<sub>2</sub>O on the 1<sup>st</sup> day"
    assert texts(page, "html") == ["10 drops of H2O on the 1st day"]
    assert "10<sup>6</sup> DROPS OF H<sub>2</sub>O ON THE 1ST<sup></sup> DAY" in html(page)
    assert "10<sup>6</sup> DROPS OF H<sub>2</sub>O ON THE 1ST DAY" in html(page, bilingual=True)


def test_tags_that_are_never_closed_have_no_limit():
    page = "<font>a<br>" * 1000 + "<p>b <b>c</b> <code>d</code>"
    assert html(page) == page.replace("a<", "A<").replace("b <b>c", "B <b>C")


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("markdown", "> " * 200 + "a"),
        ("markdown", "*a _a " * 200 + "a_ a* " * 200),
    ],
    ids=["quotes", "emphasis"],
)
def test_markup_that_is_too_deep_is_refused(format, text):
    with pytest.raises(InputError, match="line 1: markup is nested over 100 deep"):
        opened(text, format)


def random_words(chance, wrappers, codes, depth=0):
    words = []
    for _ in range(chance.randint(1, 4)):
        if depth < 2 and chance.random() < 0.4:
            wrapper = chance.choice(wrappers)
            others = [one for one in wrappers if one != wrapper]
            words.append(wrapper.format(f"so {random_words(chance, others, codes, depth + 1)} on"))
        else:
            words.append(chance.choice(["tea", "is hot.", "(two)", "cups,", "and\nmore", *codes]))
    return " ".join(words)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_no_engine_can_break_html(seed):
    chance = random.Random(seed)
    wrappers = ["<b>{}</b>", '<a id="i" href="x" title="a title">{}</a>', "<em>{}</em>"]
    codes = [
        "<code>a b</code>",
        "<br/>",
        '<img src="s" alt="a cat"/>',
        "&lt;i&gt;",
        "{{ name }}",
        "<!-- c -->",
    ]
    page = "".join(f"<p>{random_words(chance, wrappers, codes)}</p>" for _ in range(4))
    for script in (backwards, hostile(seed)):
        result = html(page, script)
        assert skeleton(result) == skeleton(page)
        assert result.count("{{ name }}") == page.count("{{ name }}")
        both = html(page, script, bilingual=True)
        assert skeleton(both)
        assert [both.count(one) for one in ("<img", 'id="i"')] == [
            page.count(one) for one in ("<img", 'id="i"')
        ]


UNTOUCHED = """\
---
layout: front matter
---

```python
print("code")
```

    indented code

$$
a
- b
$$

[label]: /target "a definition"

:::note
[TOC]
:::
"""


def test_markdown_that_is_not_prose_is_untouched():
    assert texts(UNTOUCHED, "markdown") == []
    assert markdown(UNTOUCHED) == UNTOUCHED


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("### **Safety notes**", "### **SAFETY NOTES**"),
        ("## Set up {#set-up} ##\nTitle\n===\n", "## SET UP {#set-up} ##\nTITLE\n===\n"),
        ("> 1) a line that\n>    wraps  \n>    Then more\n", "> 1) A LINE THAT WRAPS  \n>    THEN MORE\n"),
        ("+ [x] done `a  b` and $c_d$ :tada:", "+ [x] DONE `a  b` AND $c_d$ :tada:"),
        ("> [!NOTE]\n> be __very__ ~~calm~~", "> [!NOTE]\n> BE __VERY__ ~~CALM~~"),
        ("a[^n] b\n\n[^n]: note\n\n    more\n", "A[^n] B\n\n[^n]: NOTE\n\n    MORE\n"),
        ('!!! tip "x"\n\n    text\n', '!!! tip "X"\n\n    TEXT\n'),
        ("see [it](<a b> 'a \\'c') ![a *cat*](c.png)", "SEE [IT](<a b> 'A \\'C') ![A *CAT*](c.png)"),
        ("[tea], [tea][] or ![tea]\n\n[tea]: /t", "[TEA][tea], [TEA][tea] OR ![TEA][tea]\n\n[tea]: /t"),
        ("go <https://a.b/c> or https://a.b/_c_d", "GO <https://a.b/c> OR https://a.b/_c_d"),
        ("a | a\n--|--\n`x\\|y` b \\| c |  a  ", "A | A\n--|--\n`x\\|y` B \\| C |  A  "),
        ('press <kbd>esc</kbd> <b title="t">now</b>', 'PRESS <kbd>esc</kbd> <b title="T">NOW</b>'),
        ("- <details>\n  <summary>more</summary>\n", "- <details>\n  <summary>MORE</summary>\n"),
        ('<div translate="no">\n\nkept\n\n</div>\n\nnot', '<div translate="no">\n\nkept\n\n</div>\n\nNOT'),
        ("![a](b)&nbsp;\n![c](d)\n\n\u3000e", "![A](b)&nbsp;\n![C](d)\n\n\u3000E"),
        ("2 * 3 [sic] & a_b < $5 or $6!", "2 * 3 [SIC] & a_b < $5 OR $6!"),
        ("\\*not\\* &lt;b&gt; so", "\\*NOT\\* \\<b> SO"),
    ],
)
def test_markdown_keeps_its_syntax(text, expected, line_end):
    text, expected = (one.replace("\n", line_end) for one in (text, expected))
    assert markdown(text) == expected
    assert markdown(text, identity) == text


@pytest.mark.parametrize(
    ("text", "pairs", "expected"),
    [
        ("**Note:** go", [("Note:", "注意："), ("go", "请走")], "**注意**：请走"),
        ("a _big_ cat", [("a ", "一只"), ("big", "大"), ("cat", "猫")], "一只*大*猫"),
        ("see **[it](x)** now", [("see", "现在看"), ("it", "它"), ("now", "吧")], "现在看 **[它](x)** 吧"),
    ],
)
def test_emphasis_still_parses_in_chinese(text, pairs, expected):
    assert markdown(text, glossing(*pairs), target="zh") == expected


@pytest.mark.parametrize(
    "said", ["# a", "1. a", "- a", "> a", "---", "a #", "*a* b", "a | b\\", "[a]: b", "~~~"]
)
@pytest.mark.parametrize("text", ["word", "# word", "- word", "word\n---", "|word|\n|-|"])
def test_what_an_engine_says_is_no_markdown(text, said):
    result = MARKDOWN.render(markdown(text, lambda text, options: said))
    assert result == MARKDOWN.render(text).replace("word", said.replace(">", "&gt;"))


def in_chinese(text, options):
    chance = random.Random(text)
    return re.sub(r"\b[a-z]+\b ?", lambda word: chance.choice(["中文", "“好”", "是，", "的"]), text)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_no_engine_can_break_markdown(seed):
    chance = random.Random(seed)
    wrappers = ["**{}**", "_{}_", "~~{}~~", '[{}](x "a title")', "<u>{}</u>"]
    codes = ["`a*b`", "![a cat](s)", "\\*", "<https://a.b>", "one\\\ntwo"]
    blocks = [random_words(chance, wrappers, codes) for _ in range(4)]
    heading, cell = (re.sub(r"\\?\n", " ", one) for one in blocks[2:])
    quote = blocks[1].replace("\n", "\n>   ")
    text = f"{blocks[0]}\n\n> - {quote}\n\n## {heading}\n\n| a |\n|---|\n| {cell} |\n"

    def structure(text):
        return skeleton(re.sub(r"<(/?)s>", r"<\1del>", MARKDOWN.render(text)))

    for script, target in [(backwards, "de"), (hostile(seed), "de"), (in_chinese, "zh")]:
        assert structure(markdown(text, script, target=target)) == structure(text)


def test_bold_is_read_as_chinese_authors_write_it():
    text = "**注意：**请走"
    script = glossing(("注意：", "Note:"), ("", " "), ("请走", "go"))
    assert markdown(text, script, source="zh", target="en") == "**Note:** go"
    assert markdown(text, identity, source="zh", target="en") == text
    assert texts("这是**“重点”**吗\n\n算3*（4+5）*6", "markdown") == ["这是“重点”吗", "算3*（4+5）*6"]


def test_a_bare_address_ends_before_chinese():
    def script(text, options):
        return text.replace("see ", "看").replace(" now", "吧")

    assert markdown("see https://a.b/é now", script, target="zh") == "看https://a.b/é 吧"


def test_bilingual_markdown():
    text = "# A b {#c}\n\n> d *e*\n> f ![g](h)\n\n- [ ] i\n- j\n\n|k|\n|-|\n\n![l](m)\n"
    assert markdown(text, bilingual=True) == (
        "# A b / A B {#c}\n\n> d *e*\n> f ![g](h)\n>\n> D *E* F\n\n- [ ] i\\\n  I\n- j\\\n  J\n\n"
        "|k<br>K|\n|-|\n\n![l / L](m)\n"
    )


@pytest.mark.parametrize(("format", "text"), [("html", "<p>a\n<p>\n b"), ("markdown", "a\n\n- b")])
def test_places_are_lines(format, text):
    assert [fragment.place for fragment in opened(text, format).fragments] == ["line 1", "line 3"]


def test_a_book_is_read_in_the_order_of_its_spine():
    assert [(one.segment.text, one.place) for one in opened(book(), "epub").fragments] == [
        ("Tea", "OPS/book.opf, line 2"),
        ("Leaves & pots", "OPS/toc.ncx, line 1"),
        ("First", "OPS/a.xhtml, line 2"),
        ("Second", "b b.xhtml, line 2"),
        ("Leaves", "OPS/nav.xhtml, line 2"),
    ]


def test_a_translated_book():
    result = translated(book(), "epub")
    assert texts(result, "epub") == ["TEA", "LEAVES & POTS", "FIRST", "SECOND", "LEAVES"]
    assert result[30:58] == b"mimetypeapplication/epub+zip"
    archive = zipfile.ZipFile(io.BytesIO(result))
    assert b"<dc:creator>Anon</dc:creator><dc:language>de<" in archive.read("OPS/book.opf")
    assert b'lang="de" xml:lang="de"' in archive.read("OPS/a.xhtml")


def test_a_bilingual_book_keeps_one_link_for_each_entry():
    archive = zipfile.ZipFile(io.BytesIO(translated(book(), "epub", hostile(1), bilingual=True)))
    assert re.findall(rb"language>(\w+)<", archive.read("OPS/book.opf")) == [b"de", b"en"]
    assert [one.get("href") for one in etree.fromstring(archive.read("OPS/nav.xhtml")).find(".//{*}li")] == [
        "a.xhtml"
    ]


def test_drm_is_refused_but_obfuscated_fonts_are_not():
    def encrypted(algorithm):
        method = f'<EncryptedData><EncryptionMethod Algorithm="{algorithm}"/></EncryptedData>'
        return book(**{"META-INF/encryption.xml": f"<encryption>{method}</encryption>"})

    assert "First" in texts(encrypted("http://www.idpf.org/2008/embedding"), "epub")
    with pytest.raises(InputError, match="DRM"):
        opened(encrypted("http://www.w3.org/2001/04/xmlenc#aes128-cbc"), "epub")


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("html", "<h2>A</h2><p>B<table><tr><th>C<td><p>D<h3>E</h3>F</table>G"),
        ("markdown", "A\n---\nB\n\n|C|\n|-|\n\n+-----+\n| D   |\n| # E |\n| F   |\n+-----+\n\nG"),
    ],
)
def test_headings_and_cells_are_known(format, text):
    kinds = "heading paragraph cell cell heading cell paragraph".split()
    assert [unit.kind for unit in opened(text, format).units()] == kinds


def test_a_note_to_translators_covers_an_elements_text_but_not_its_attributes():
    page = '<div its-loc-note="A verb &amp; a button"><p title="Lid">Open</p></div><p>Open</p>'
    assert [(unit.source.text, unit.note) for unit in opened(page, "html").units()] == [
        ("Lid", ""),
        ("Open", "A verb & a button"),
        ("Open", ""),
    ]


def test_a_notes_number_is_known_where_the_line_wraps_after_one_letter():
    assert texts('<p><a href="#back">1</a>A\n\tcold pot spoils it.', "html") == ["A cold pot spoils it."]


def test_ignored_tags_overrule_the_page():
    page = b'<p>Say <x-name translate="yes" title="A name">little tea</x-name> twice</p><h1>Menu</h1>'
    document = Html(DocumentInput("page", page, target="de", ignored_tags=frozenset({"x-name", "h1"})))
    (unit,) = document.units()
    assert [one.span.of(unit.source.text) for one in unit.source.constraints] == ["little tea"]


def test_a_chapters_keys_do_not_depend_on_other_chapters():
    def keys(first):
        data = book(**{"OPS/a.xhtml": f"<html><body><p>{first}</p></body></html>"})
        return [unit.key for unit in opened(data, "epub").units()]

    assert keys("First")[3:] == keys("Second")[3:]
    assert keys("Second")[2].startswith("OPS/a.xhtml/")
