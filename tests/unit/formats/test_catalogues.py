"""PO, XLIFF, JSON and Android strings as documents."""

import gettext
import json
import re
from collections import Counter

import polib
import pytest
from lxml import etree

from tests.support.documents import backwards, identity, opened, shouting, texts, translated
from tests.support.po_samples import ENGINES, POT, po_header
from tests.support.scripted import saying
from xindaya import InputError, Mark, Translation
from xindaya.formats.po import forms_by_count
from xindaya.text.plural_rules import _RULES, plural_rule


def message(text, script=shouting):
    return json.loads(translated(json.dumps({"key": text}), "json", script))["key"]


def shown(text):
    return texts(json.dumps({"key": text}), "json")


def is_well_nested(text):
    open_tags = []
    for slash, name in re.findall(r"<(/?)(\w+)[^<>]*(?<!/)>", text):
        if not slash:
            open_tags.append(name)
        elif not open_tags or open_tags.pop() != name:
            return False
    return not open_tags


@pytest.mark.parametrize(
    ("text", "segments", "expected"),
    [
        (
            "Read <link>these <0>steps</0></link>.",
            ["Read these steps."],
            "READ <link>THESE <0>STEPS</0></link>.",
        ),
        ("\nTwo\n\nLines\n", ["Two\n\nLines"], "\nTWO\n\nLINES\n"),
        ("A line that is\nwrapped here", ["A line that is wrapped here"], "A LINE THAT IS\nWRAPPED HERE"),
        ("one car | {n} cars", ["one car", "{n} cars"], "ONE CAR | {n} CARS"),
        (
            "{0} No pears|]1,Inf[ %count% pears",
            ["No pears", "%count% pears"],
            "{0} NO PEARS|]1,Inf[ %count% PEARS",
        ),
        (
            'See $t(a.b, {"n": 2}) or @:c.d',
            ['See $t(a.b, {"n": 2}) or @:c.d'],
            'SEE $t(a.b, {"n": 2}) OR @:c.d',
        ),
        ("Run <code>ls -l</code> in <dir>", ["Run ls -l in <dir>"], "RUN <code>ls -l</code> IN <dir>"),
        ("<p>Tea</p><p>cake</p>", ["Tea\t\tcake"], "<p>TEA</p><p>CAKE</p>"),
        ("%d%% done", ["%d% done"], "%d%% DONE"),
        ("50% sure of %1%2", ["50% sure of %1%2"], "50% SURE OF %1%2"),
        (
            "<b>See</b> {n, plural, one {# <i>cat</i>} other {# cats}}",
            ["<b>See</b> {n, plural, one {# <i>cat</i>} other {# cats}}"],
            "<b>SEE</b> {n, plural, one {# <i>CAT</i>} other {# CATS}}",
        ),
    ],
)
def test_the_syntax_of_a_message_survives(text, segments, expected):
    assert shown(text) == segments
    assert message(text) == expected


def test_what_an_engine_writes_in_a_message_stays_text():
    assert (
        message("Hello", saying("<b>a</b> {x} | %s $t(k) @:k &lt;"))
        == "＜b>a＜/b> ｛x｝ ｜ ％s ＄t(k) ＠:k ＆lt;"
    )
    assert message("Of {name}", lambda text, _: text.replace("Of ", "De l'")) == "De l’{name}"


@pytest.mark.parametrize("script", ENGINES)
def test_no_code_of_a_message_is_lost_doubled_or_crossed(script):
    codes = re.compile(r"</?\w+[^<>]*>|\{\{\w+\}\}|[{}|\n]|%[sd]")
    for text in (
        'Hi {{name}}, <a href="/x">read <b>all of %s</b></a> and <i>more</i>.<br/>Go|Or <0>stay</0> here',
        'Open <a href="%s">this</a> or <a href="%d">that</a> now',
        "You have {n, plural, one {# <b>cat</b>} other {# cats of {owner}}} at <i>home</i>.\n",
    ):
        result = message(text, script).replace("%%", "")
        kept = set if "plural" in text else Counter
        assert kept(codes.findall(result)) == kept(codes.findall(text))
        assert re.findall("%[sd]", result) == re.findall("%[sd]", text)
        assert "plural" in text or is_well_nested(result)


def test_a_correction_that_breaks_an_icu_message_is_not_written():
    source = json.dumps({"key": "{n, plural, one {cat} other {cats}}"})
    document = opened(source, "json", "de")
    assert document.write([Translation("{n, plural, one {Katze")], "en") == source.encode()
    assert [place for place, _ in document.notices] == ["key key"]


def test_plural_rules_use_each_of_their_forms():
    for language in _RULES:
        rule = plural_rule(language)
        taken = set(map(gettext.c2py(rule.formula), [*range(200), 10**6]))
        assert taken == set(range(rule.forms)), language
        assert "other" in rule.categories
    russian = plural_rule("ru-RU")
    names = [russian.categories[forms_by_count(russian.field)[n]] for n in (1, 2, 5, 11, 21, 112)]
    assert names == ["one", "few", "many", "many", "one", "many"]


KEPT = '\n# Checked.\nmsgid   "Kept"\nmsgstr ""\n"Be"  \n"halten"\n'


def test_a_template_becomes_a_fuzzy_catalogue():
    result = translated(POT, "po").decode()
    catalogue = polib.pofile(result)
    assert catalogue.metadata["Language"] == "de"
    assert catalogue.metadata["Content-Type"] == "text/plain; charset=UTF-8"
    assert catalogue.metadata["Plural-Forms"] == "nplurals=2; plural=(n != 1);"
    assert result.startswith('# A template.\nmsgid ""')
    assert '#: a.c:1\n#, fuzzy\n#| msgid "Opn"\nmsgctxt "menu"\nmsgid "Open"\nmsgstr "OPEN"\n' in result
    assert '#, c-format\nmsgid "%s: %s"\nmsgstr ""\n\n#, fuzzy\n#~ msgid "Old"\n#~ msgstr "Alt"\n' in result
    assert result.endswith('#, fuzzy\nmsgid "Last"\nmsgstr "LAST"\n')
    assert catalogue[1].msgstr == "COPY %d FILES TO %s, 100%% SURE\n"
    assert catalogue[1].flags == ["fuzzy", "c-format"]
    assert catalogue.find("It''s {0} o''clock").msgstr == "IT''S {0} O''CLOCK"
    assert opened(POT, "po", "de").fragments[0].place == "line 13"


def test_arguments_that_change_places_are_numbered_where_printf_allows():
    catalogue = polib.pofile(translated(POT, "po", backwards).decode())
    assert re.findall(r"%\S*[sd]", catalogue[1].msgstr) == ["%2$s", "%1$d"]
    assert re.findall(r"%[sd]", catalogue[2].msgstr) == ["%d", "%s"]


def test_access_keys_are_hidden_from_the_engine_and_put_back():
    labels = {
        "_Open": "Öffnen",
        "Sa_ve...": "保存...",
        "_Help %s": "%s Hilfe",
        "Bad user_id": "Falsche user_id",
        "_Quit": "退出(_X)",
        "_Close": "Fenster _schließen",
    }
    source = "".join(f'msgid "{label}"\nmsgstr ""\n' for label in labels)
    document = opened(source, "po", "de")
    assert [one.segment.text for one in document.fragments] == [
        "Open",
        "Save...",
        "Help %s",
        "Bad user_id",
        "Quit",
        "Close",
    ]
    marks = [(), (), (Mark((0, 2), "0"),), (), (), ()]
    translations = [Translation(text, marks=own) for text, own in zip(labels.values(), marks, strict=True)]
    result = polib.pofile(document.write(translations, "en").decode())
    assert [entry.msgstr for entry in result] == [
        "_Öffnen",
        "保存(_V)...",
        "%s _Hilfe",
        *list(labels.values())[3:],
    ]


def test_po_translations_and_their_header_stay(caplog):
    rule = "nplurals=2; plural=n!=1;"
    source = po_header("de_AT", rule) + KEPT + '\nmsgid "New"\nmsgstr ""'
    result = translated(source, "po").decode()
    assert result.startswith(po_header("de_AT", rule))
    assert result.endswith(KEPT + '\n#, fuzzy\nmsgid "New"\nmsgstr "NEW"')
    assert opened(source, "po", "de").already_translated == 1
    assert (texts(source, "po"), opened(source, "po").source) == (["Behalten"], "de-AT")
    assert not caplog.text


def xliff12(body, languages=""):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file original="a" datatype="plaintext" source-language="en-US" {languages}>'
        f"<body>{body}</body></file></xliff>"
    )


def xliff20(body):
    namespace = "urn:oasis:names:tc:xliff:document:2.0"
    return f'<xliff xmlns="{namespace}" version="2.0" srcLang="en"><file id="f">{body}</file></xliff>'


def inner(element):
    return re.sub(r"^<[^>]*>|</[^>]*>$", "", etree.tostring(element, encoding=str, with_tail=False))


def targets(data):
    return [inner(target) for target in etree.fromstring(data).iter("{*}target")]


CODES_12 = (
    '<g id="1">Press <x id="2"/> now</g>, <bpt id="3">&lt;b&gt;</bpt>not later<ept id="3">&lt;/b&gt;</ept>'
    ' in <mrk mtype="protected">Acme</mrk><bx id="4"/> or <ph id="5">%s</ph> here<it id="6" pos="open">i</it>'
)
CODES_20 = (
    '<pc id="1">Press <ph id="2"/> now</pc>,<cp hex="0007"/> <sc id="3"/>not <sc id="4"/>much'
    '<ec startRef="3"/> later<ec startRef="4"/> in <mrk id="5" translate="no">Acme</mrk>'
    ' or <sm id="6" translate="no"/>Ajax<em startRef="6"/>'
)


def test_xliff_12_gets_targets_for_review(caplog):
    source = xliff12(
        f'<trans-unit id="1"><source xml:lang="en">{CODES_12}</source><note>n</note></trans-unit>'
        '<trans-unit id="2"><source>Yes</source><target state="final">Oui</target></trans-unit>'
        '<trans-unit id="3" approved="yes"><source>A\n   b</source>'
        '<target state="new">A b</target></trans-unit>'
        '<group translate="no"><trans-unit id="4"><source>Locked</source></trans-unit></group>',
        'target-language="fr"',
    )
    document = opened(source, "xliff", "de")
    assert [one.segment.text for one in document.fragments] == [
        "Press {1} now, not later in Acme or {2} here",
        "A b",
    ]
    assert (document.source, document.already_translated) == ("en-US", 1)
    result = translated(source, "xliff")
    assert "into French (fr)" in caplog.text
    shouted = re.sub("Press|now|not later| in | or |here", lambda word: word[0].upper(), CODES_12)
    assert targets(result) == [shouted, "Oui", "A B"]
    root = etree.fromstring(result)
    states = [target.get("state") for target in root.iter("{*}target")]
    assert states == ["needs-review-translation", "final", "needs-review-translation"]
    assert root[0].get("target-language") == "de"
    assert re.search(rb'</source><target xml:lang="de".*</target><note>', result)
    assert b'approved="no"' in result
    assert (texts(source, "xliff"), opened(source, "xliff").source) == (["Oui"], "fr")


def test_xliff_12_fills_only_the_sentences_that_are_empty():
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    unit = f'<trans-unit id="1"><source>Go. Stay.</source><seg-source>{marked("Go.", "Stay.")}</seg-source>'
    source = xliff12(f"{unit}</trans-unit>{unit}<target>{marked('Geh.', '')}</target></trans-unit>")
    assert targets(translated(source, "xliff")) == [marked("GO.", "STAY."), marked("Geh.", "STAY.")]


@pytest.mark.parametrize(
    ("target", "expected"),
    [("zh", ["%d CATS"]), ("de", ["A CAT", "%d CATS"]), ("pl", ["A CAT", "%d CATS", "%d CATS"])],
)
def test_gettext_plurals_in_xliff_follow_the_target(target, expected):
    source = xliff12(
        '<group restype="x-gettext-plurals"><trans-unit id="7[0]"><source>A cat</source></trans-unit>'
        '<trans-unit id="7[1]"><source>%d cats</source></trans-unit></group>'
    )
    result = translated(source, "xliff", target=target)
    assert targets(result) == expected
    assert re.findall(rb'id="7\[(\d)\]"', result) == [b"0", b"1", b"2"][: max(2, len(expected))]


def test_an_icu_message_with_elements_in_it_keeps_its_structure():
    text = '{VAR_PLURAL, plural, =0 {%s} other {<x id="INTERPOLATION"/> %s}}'
    source = xliff12(f'<trans-unit id="1"><source>{text % ("just now", "days ago")}</source></trans-unit>')
    assert targets(translated(source, "xliff")) == [text % ("JUST NOW", "DAYS AGO")]


def test_xliff_20_gets_targets_for_review():
    source = xliff20(
        f'<unit id="1"><segment><source>{CODES_20}</source></segment>'
        "<ignorable><source> </source></ignorable>"
        '<segment state="final"><source>Yes</source><target>Ja</target></segment></unit>'
        '<unit id="2" translate="no"><segment><source>Locked</source></segment></unit>'
    )
    result = translated(source, "xliff")
    shouted = re.sub("Press|now|not |much| later| in | or ", lambda word: word[0].upper(), CODES_20)
    assert targets(result) == [shouted, " ", "Ja"]
    assert b'trgLang="de"' in result
    assert b'<segment state="translated" subState="xindaya:needs-review">' in result


@pytest.mark.parametrize("script", ENGINES)
def test_each_xliff_code_returns_once_and_in_order(script):
    for source in (
        xliff12(f'<trans-unit id="1"><source>{CODES_12}</source></trans-unit>'),
        xliff20(f'<unit id="1"><segment><source>{CODES_20}</source></segment></unit>'),
    ):
        root = etree.fromstring(translated(source, "xliff", script))
        before, after = (
            [
                (etree.QName(code).localname, code.get("id") or code.get("startRef"))
                for code in side.findall(".//*")
            ]
            for side in root.iter("{*}source", "{*}target")
        )
        assert Counter(before) == Counter(after)
        for index, (name, key) in enumerate(after):
            if start := {"ept": "bpt", "ec": "sc", "em": "sm"}.get(name):
                assert (start, key) in after[:index]
        assert "".join(root.find(".//{*}target").itertext()).count("Acme") == 1


def test_json_changes_only_its_messages():
    source = (
        '\ufeff{ "a" :{"b":["%s", 1.50,\r\n\t{"c\\u0041":"%s"}], // note "x"\n"d_one":"\\u0031", "e":null,},}'
    )
    assert translated(source % ("tea", 'say \\"hi\\"'), "json").decode() == source % ("TEA", 'SAY \\"HI\\"')
    assert [one.place for one in opened(source % ("x", "y"), "json").fragments] == [
        "key a.b.0",
        "key a.b.2.cA",
    ]
    assert translated(source % ("caf\\u00e9", "y"), "json", identity).decode() == source % ("caf\\u00e9", "y")


def test_chrome_and_arb_metadata_stay():
    entry = {"description": "A greeting", "placeholders": {"user": {"content": "$1", "example": "Ann"}}}
    source = json.dumps({"hi": {"message": "Hi $user$, pay $$5 to $2", **entry}})
    assert json.loads(translated(source, "json")) == {"hi": {"message": "HI $user$, PAY $$5 TO $2", **entry}}
    arb = json.dumps({"@@locale": "en", "hi": "Hi {user}", "@hi": entry})
    assert json.loads(translated(arb, "json", target="pt-BR")) == {
        "@@locale": "pt_BR",
        "hi": "HI {user}",
        "@hi": entry,
    }
    assert opened(arb, "json").source == "en"


def android(text, script=shouting, target="de"):
    source = f'<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">{text}</resources>'
    return inner(
        etree.fromstring(
            translated(source, "android", script, target=target), etree.XMLParser(strip_cdata=False)
        )
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Don\'t say \"no\"\nagain \u00e9\\", r"DON\'T SAY \"NO\"\nAGAIN É\\"),
        ('\n  wrapped\n  text "it\'s  so"\n', r"WRAPPED TEXT IT\'S \u0020SO"),
        ('" padded "', r"\u0020PADDED\u0020"),
        (r"\@ home &amp; away \ud83d\ude00", r"\@ HOME &amp; AWAY 😀"),
        ("@string/other", "@string/other"),
        (
            'Hi <b>dear <xliff:g id="n">%1$s</xliff:g></b> 5%%',
            'HI <b>DEAR <xliff:g id="n">%1$s</xliff:g></b> 5%%',
        ),
        (r"<![CDATA[See <a href=\"x\">this</a>]]>", r"<![CDATA[SEE <a href=\"x\">THIS</a>]]>"),
        ("See &lt;b>this&lt;/b>", "SEE &lt;b&gt;THIS&lt;/b&gt;"),
    ],
)
def test_android_escapes_and_markup(text, expected):
    assert android(f'<string name="a">{text}</string>') == f'<string name="a">{expected}</string>'


def test_android_translates_only_text():
    fixed = '<string name="a" translatable="false">Acme</string>'
    others = '<color name="b">#fff</color><!-- note -->'
    array = '<string-array name="c"><item>{}</item><item>@string/a</item></string-array>'.format
    assert android(fixed + others + array("tea")) == others + array("TEA")


def test_a_percent_sign_is_no_android_placeholder():
    def adding(text, options):
        return f"?{text} 10 % von 20 %"

    assert android("<string>%d off</string>", adding).endswith("10 %% von 20 %%</string>")
    assert (
        android("<string>Off</string>", adding) == r'<string formatted="false">\?Off 10 % von 20 %</string>'
    )


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("zh", {"other": "%d CATS"}),
        ("de", {"one": "A CAT", "other": "%d CATS"}),
        ("ru", dict.fromkeys(["one", "few", "many", "other"], "%d CATS")),
        ("cs", {"one": "A CAT", **dict.fromkeys(["few", "many", "other"], "%d CATS")}),
    ],
)
def test_android_quantities_follow_the_target(target, expected):
    source = '<plurals><item quantity="one">A cat</item><item quantity="other">%d cats</item></plurals>'
    items = etree.fromstring(android(source, target=target))
    assert [(item.get("quantity"), item.text) for item in items] == list(expected.items())


@pytest.mark.parametrize("script", ENGINES)
def test_android_stays_valid_whatever_an_engine_writes(script):
    result = android(
        '<string>Tell <b>all <i>of</i> %1$s</b> and <xliff:g id="n">%2$d</xliff:g> more</string>', script
    )
    assert sorted(re.findall(r"<(?!/)([\w:]+)", result)) == ["b", "i", "string", "xliff:g"]
    text = re.sub(r"<[^>]*>|\\.|%%", "", result)
    assert sorted(re.findall(r"""%.{0,3}|['"\\\n]""", text)) == ["%1$s", "%2$d"]


@pytest.mark.parametrize(
    ("format", "source", "complaint"),
    [
        ("po", 'msgid "a"\nmsgstr "b', "line 2: this is not valid PO"),
        ("json", '{\n"a": tea}', "line 2: this is not valid JSON"),
        ("json", "[" * 100_000, "nested too deeply"),
        ("xliff", "<tmx/>", "not <xliff>"),
        ("android", "<xliff/>", 'format="xliff"'),
        ("android", "<tmx/>", "`memory=`"),
        ("android", "<project/>", "not Android's <resources>"),
    ],
    ids=range(7),
)
def test_bad_catalogues_are_refused(format, source, complaint):
    with pytest.raises(InputError, match=complaint):
        opened(source, format, "de")


def test_deep_tags_need_no_deep_recursion():
    text = "<b>" * 1200 + "deep" + "</b>" * 1200
    assert message(text) == text.replace("deep", "DEEP")
