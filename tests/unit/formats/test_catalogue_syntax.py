"""What is not language in a catalogue's messages, and what its formats say about a message."""

import io
import json
import re

import polib
import pytest
from lxml import etree

from tests.support.documents import backwards, hostile, opened, shouting, translated
from tests.support.scripted import saying, translator
from xindaya import Memory, Translation
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.json.filter import Json
from xindaya.formats.documents.catalogues.po.filter import Po
from xindaya.formats.documents.catalogues.xliff.filter import Xliff

SDL = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff"'


def message(text, script=shouting, target="de"):
    return json.loads(translated(json.dumps({"key": text}), "json", script, target=target))["key"]


def xliff12(body):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" {SDL} version="1.2">'
        f'<file original="a" source-language="en"><body>{body}</body></file></xliff>'
    )


def targets(data):
    return ["".join(target.itertext()) for target in etree.fromstring(data).iter("{*}target")]


def notices(source):
    document = opened(source, "xliff", "de")
    document.write([Translation("größer als das")] * len(document.fragments), "en")
    return [text for _, text in document.notices]


@pytest.mark.parametrize("script", [shouting, backwards, hostile(1), hostile(2)])
def test_placeholders_come_through_byte_for_byte(script):
    items = (
        ":attribute :Name :userName @:(a.b) @:a.b %#@files@ %1$#@files@ %user.name% %id% %site %PRODUCTNAME "
        "%{name} %<n>d %L1 %n {0,-5:N2} {$user} {{-name}} $t(a) __name__ !name "
        "&brand.name; v{version} ${a:{b}}"
    )
    for item in items.split():
        assert message(f"Say hello to {item} today", script).count(item) == 1, item


def test_a_placeholder_may_touch_chinese():
    result = translated(
        '{"a": "欢迎:name回来", "b": "%d个文件%s"}', "json", lambda text, _: text + "!", "zh", "en"
    )
    assert json.loads(result) == {"a": "欢迎:name回来!", "b": "%d个文件%s!"}
    assert [one.segment.text for one in opened('["%d个文件%s"]', "json").fragments] == ["%d个文件%s"]


def test_values_that_are_no_language_stay():
    values = (
        "MM/dd/yyyy|dddd, MMMM D, YYYY h:mm A|h:mm a|M/d/y|F j, Y, g:i a|yMMMd|true|false|null|n/a|rtl|#fff"
        "|en-US|zh_Hans_CN|de|image/png|firstName|errors.required|btn-primary|Asia/Shanghai|12px|x|^[a-z]{2}$"
    ).split("|")
    assert json.loads(translated(json.dumps(values), "json", saying("wrong"))) == values
    source = "".join(f'msgid "{value}"\nmsgstr ""\n' for value in values)
    assert [
        entry.msgstr for entry in polib.pofile(translated(source, "po", saying("wrong")).decode())
    ] == values


def test_a_memory_can_translate_a_date_pattern():
    output = io.BytesIO()
    memory = Memory([("MM/dd/yyyy", "dd.MM.yyyy")])
    translator()[0].translate_file(io.BytesIO(b'["MM/dd/yyyy"]'), output, format="json", memory=memory)
    assert output.getvalue() == b'["dd.MM.yyyy"]'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "See :ref:`the guide <install>` and :func:`open` in |name|, like this::",
            "SEE :ref:`THE GUIDE <install>` AND :func:`open` IN |name|, LIKE THIS::",
        ),
        ("Use ``a | b`` or `the site <https://a.b/c>`_.", "USE ``a | b`` OR `THE SITE <https://a.b/c>`_."),
        (
            "Read the [**big** guide]({{ site.url }}/a.html) now",
            "READ THE [**BIG** GUIDE]({{ site.url }}/a.html) NOW",
        ),
        ('See [this](%(url)s "a title") too', 'SEE [THIS](%(url)s "a title") TOO'),
        ("Cannot move `%s' to `%s' now", "CANNOT MOVE `%s' TO `%s' NOW"),
        ("It''s {name}", "IT''S {name}"),
        (r"The area is \(\pi r^2\) here", r"THE AREA IS \(\pi r^2\) HERE"),
    ],
)
def test_light_markup_stays_and_its_words_are_translated(text, expected):
    assert message(text) == expected


def test_markup_that_needs_spaces_gets_them_in_chinese():
    def tight(text, options):
        return text.replace("See ", "见").replace(" and ", "和").replace(" now.", "吧。")

    text = "See :func:`open` and |name| and **this** and @:a.b now."
    assert message(text, tight, "zh") == "见 :func:`open` 和 |name| 和 **this** 和@:a.b 吧。"


@pytest.mark.parametrize("script", [shouting, backwards, hostile(3)])
def test_html_in_a_message_is_read_as_html_in_every_format(script):
    kept = [
        '<script>var a = "red" | 1;</script>',
        "<style>p { color: red }</style>",
        "<pre>make\n  clean</pre>",
    ]
    text = f'<p>I like <b title="a > b">tea</b>.</p>{"".join(kept)}[button size="large"]Buy now[/button]'
    unit = f'<trans-unit id="1"><source xml:space="preserve"><![CDATA[{text}]]></source></trans-unit>'
    entry = f'msgid "{polib.escape(text)}"\nmsgstr ""\n'
    for result in (
        message(text, script),
        targets(translated(xliff12(unit), "xliff", script))[0],
        polib.pofile(translated(entry, "po", script).decode())[0].msgstr,
    ):
        before, found, after = result.partition("".join(kept))
        assert found
        assert re.fullmatch(r'<p>.*<b title="a > b">.*</b>.*</p>', before)
        assert re.fullmatch(r'.*\[button size="large"\].*\[/button\].*', after)
        assert script is not shouting or ("I LIKE" in before and "BUY NOW" in after)


def test_locked_segments_are_left():
    marks = '<mrk mtype="seg" mid="1">Go.</mrk> <mrk mtype="seg" mid="2_x0020_a">Stay.</mrk>'
    source = xliff12(
        f'<trans-unit id="1"><source>Go. Stay.</source><seg-source>{marks}</seg-source><sdl:seg-defs>'
        '<sdl:seg id="1" locked="false"/><sdl:seg id="2 a" locked="true"/></sdl:seg-defs></trans-unit>'
        '<trans-unit id="2" mq:locked="locked"><source>No</source><target/></trans-unit>'
        '<trans-unit id="3" mq:locked="false"><source>Yes</source></trans-unit>'
    )
    result = translated(source, "xliff")
    assert targets(result) == ["GO. ", "", "YES"]
    assert b"<source>No</source><target/>" in result


@pytest.mark.parametrize(
    ("limit", "warning"),
    [
        ('maxwidth="14" size-unit="char"', None),
        ('maxwidth="13" size-unit="char"', "14 characters"),
        ('maxwidth="5"', "14 characters"),
        ('maxwidth="15" size-unit="byte"', "16 bytes"),
        ('maxbytes="15"', "16 bytes"),
        ('maxwidth="5" size-unit="cm"', None),
    ],
)
def test_a_translation_over_its_limit_is_warned_of(limit, warning):
    for body in (
        f'<trans-unit id="1" {limit}>{{}}</trans-unit>',
        f"<group {limit}><trans-unit>{{}}</trans-unit></group>",
    ):
        found = notices(xliff12(body.format("<source>Big</source>")))
        assert [warning in text for text in found] == [True] * bool(warning)


def test_xliff_2_limits_a_unit_as_a_whole():
    source = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" '
        'xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file id="f" slr:sizeRestriction="*">'
        '<slr:profiles generalProfile="xliff:codepoints" storageProfile="xliff:utf16"/>'
        '<unit id="1" slr:sizeRestriction="1,20" slr:storageRestriction="50">'
        "<segment><source>Big</source></segment><segment><source>Small</source></segment>"
        "</unit></file></xliff>"
    )
    assert notices(source) == [
        "The translation has 28 characters, over its limit of 20. Shorten it.",
        "The translation has 56 bytes, over its limit of 50. Shorten it.",
    ]


def test_android_leaves_out_what_is_not_translatable():
    source = (
        '<resources>\n  <string name="a" translatable="false">Acme</string>\n'
        '  <string name="b">Tea</string>\n'
        '  <string-array name="c" translatable="false"><item>x</item></string-array>\n</resources>'
    )
    assert translated(source, "android").endswith(
        b'<resources>\n  <string name="b">TEA</string>\n</resources>'
    )


@pytest.mark.parametrize(
    ("kind", "source", "tag", "label"),
    [
        (Po, "", "zh-CN", "Language: zh_CN"),
        (Po, 'msgid ""\nmsgstr "Language: zh\\n"\n', "zh-CN", "Language: zh_CN"),
        (Po, 'msgid ""\nmsgstr "Language: zh_Hans\\n"\n', "zh", "Language: zh_Hans"),
        (Xliff, xliff12(""), "zh-CN", 'target-language="zh-CN"'),
        (Json, '{"@@locale": "en"}', "zh-CN", '"zh_CN"'),
    ],
)
def test_the_output_has_the_users_tag(kind, source, tag, label):
    assert label in kind(DocumentInput("a", source.encode(), target="zh", tag=tag)).write([], "en").decode()


def test_po_is_read_in_the_charset_that_it_declares():
    source = (
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-2\\n"\n\n'
        'msgid "Silesian"\nmsgstr "śląską"\n\nmsgid "New"\nmsgstr ""\n'
    )
    result = translated(source.encode("iso-8859-2"), "po", target="pl").decode()
    assert 'msgstr "śląską"' in result
    assert "charset=UTF-8" in result


def test_paired_codes_that_cannot_be_reordered_keep_their_order():
    fixed = 'canCopy="no" canDelete="no" canReorder'
    source = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0"><file><unit><segment><source>'
        f'Put <pc id="1" {fixed}="firstNo">tea</pc> before <pc id="2" {fixed}="no">milk</pc> now'
        "</source></segment></unit></file></xliff>"
    )
    target = etree.fromstring(translated(source, "xliff", backwards)).find(".//{*}target")
    assert [code.get("id") for code in target] == ["1", "2"]
