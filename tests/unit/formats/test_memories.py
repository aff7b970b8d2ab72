"""TMX, XLIFF and PO."""

import pytest

from xindaya import InputError, UsageError, read_corpus


@pytest.fixture
def read(tmp_path):
    def read(name, content, source=None, target=None, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return list(read_corpus(tmp_path / name, source=source, target=target))

    return read


def tmx(*units, source="EN", prolog=""):
    body = "\n".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'{prolog}<tmx version="1.4"><header srclang="{source}"/><body>\n{body}\n</body></tmx>'


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030", "utf-8"])
def test_tmx_matches_languages_loosely(encoding, read):
    prolog = f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    content = tmx({"zh-CN": "茶", "en-US": "tea"}, {"EN": "pear", "zh": "梨"}, {"en": "lone"}, prolog=prolog)
    assert read("a.tmx", content, encoding=encoding) == [("tea", "茶"), ("pear", "梨")]
    assert read("a.xml", content, None, "en", encoding) == [("茶", "tea"), ("梨", "pear")]
    with pytest.raises(InputError, match=r"a.tmx, line 2: .* no French \(fr\) text, only zh, en\."):
        read("a.tmx", content, "en", "fr", encoding)


def test_tmx_of_many_languages(read):
    content = tmx(
        {"en-US": "color", "en-GB": "colour", "zh-CN": "颜色", "zh-TW": "顏色"}, {"en-US": "x", "zh": "甲"}
    )
    assert read("a.tmx", content, "en-GB", "en-US") == [("colour", "color")]
    assert read("a.tmx", content, "en", "zh-TW") == [("color", "顏色")]
    with pytest.raises(UsageError, match="`target=`"):
        read("a.tmx", content)


def test_a_language_that_comes_late_is_found(read):
    content = tmx(*[{"en": "a", "de": "b"}] * 1500, {"en": "tea", "fr": "thé"})
    assert read("a.tmx", content, "en", "fr") == [("tea", "thé")]


def test_tmx_inline_codes_are_not_text(read):
    text = (
        '<bpt i="1">&lt;b></bpt>A<ept i="1">&lt;/b></ept> <hi>b<!-- no -->ig</hi><ph type="lb">&lt;br></ph>'
        '<ph>&lt;img alt="<sub>Dog</sub>"></ph><![CDATA[<cat>]]><ut>{\\b}</ut>&#33;'
    )
    assert read("a.tmx", tmx({"en": text, "de": "x"}).replace("xml:lang", "lang")) == [("A big <cat>!", "x")]


def test_entities_never_read_a_file(read, tmp_path):
    (tmp_path / "text.txt").write_text("private")
    (tmp_path / "names.dtd").write_text('<!ENTITY e "private">')
    text, names = (tmp_path / "text.txt").as_uri(), (tmp_path / "names.dtd").as_uri()
    for doctype in (
        f'[<!ENTITY e SYSTEM "{text}">]',
        f'SYSTEM "{names}"',
        f'[<!ENTITY % p SYSTEM "{names}"> %p;]',
    ):
        with pytest.raises(InputError, match=r"line \d: malformed XML") as error:
            read("a.tmx", tmx({"en": "&e;", "de": "x"}, prolog=f"<!DOCTYPE tmx {doctype}>"))
        assert "private" not in str(error.value)


def test_entities_expand_only_so_far(read):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    prolog = f"<!DOCTYPE tmx [{entities}]>"
    assert read("a.tmx", tmx({"en": "&e1;", "de": "x"}, prolog=prolog)) == [("ha" * 10, "x")]
    with pytest.raises(InputError, match="expand too far"):
        read("a.tmx", tmx({"en": "&e9;", "de": "x"}, prolog=prolog))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tmx({"en": "a", "de": "b"}, {"en": "R&D", "de": "b"}), "line 3: malformed XML"),
        (tmx({"en": "a", "de": "b"}, {"en": "a&nbsp;b", "de": "b"}), "line 3: malformed XML .*nbsp"),
        (tmx({"en": "a", "de": "b"})[:-10], "line 3: malformed XML"),
        ("", "line 1: malformed XML"),
        ("<html/>", "line 1: this is <html>"),
        (tmx({"": "a", "de": "b"}), "line 2: a text has no language"),
        (tmx({"en": "a"}), "line 2: the file has only en"),
    ],
)
def test_bad_tmx(content, message, read):
    with pytest.raises(InputError, match=f"a.tmx, {message}"):
        read("a.tmx", content)


def test_xliff_1(read):
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
    <file source-language="en" target-language="de"><body>
      <trans-unit><source><g>Red</g><x ctype="lb"/>tea<ph>{0}<sub>no</sub></ph></source><target>Tee</target>
        <alt-trans><source>Other</source><target>Anders</target></alt-trans><note>n</note></trans-unit>
      <trans-unit><source>Suggested</source><alt-trans><target>Vorschlag</target></alt-trans></trans-unit>
      <trans-unit><source>New</source><target state="needs-translation">New</target></trans-unit>
      <group translate="no"><trans-unit><source>Fixed</source><target>Fest</target></trans-unit></group>
      <trans-unit><source>One. Two.</source>
        <seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></seg-source>
        <target><mrk mtype="seg" mid="2">Zwei.</mrk> <mrk mtype="seg" mid="1">Eins.</mrk></target>
      </trans-unit>
    </body></file><file source-language="en" target-language="fr"><body>
      <trans-unit><source>Yes</source><target>Oui</target></trans-unit>
    </body></file></xliff>"""
    assert read("a.xlf", content, None, "de") == [("Red tea", "Tee"), ("One.", "Eins."), ("Two.", "Zwei.")]
    assert read("a.xlf", content, "fr", "en") == [("Oui", "Yes")]


def test_xliff_2(read):
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="en"><file><unit>
      <m:matches xmlns:m="urn:oasis:names:tc:xliff:matches:2.0">
        <m:match><source>Near</source><target>Nah</target></m:match></m:matches>
      <originalData><data id="d">&lt;b></data></originalData>
      <segment><source><pc dataRefStart="d">A</pc><cp hex="0007"/><ph/></source><target>B</target></segment>
      <ignorable><source>-</source><target>-</target></ignorable>
      <segment><source>Open</source></segment>
    </unit></file></xliff>"""
    assert read("a.xliff", content) == read("a.xliff", content, "en", "de") == [("A\a", "B")]
    assert read("a.xliff", content, "de", "en") == [("B", "A\a")]


PO = r"""# A comment
msgid ""
msgstr "Language: ar\n"
"Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\n"

#, c-format, fuzzy
msgid "Unsure"
msgstr "?"

#, fuzzy
#~ msgid "Old"
#~ msgstr "old"

#:file.c:1
msgctxt "menu"
msgid "Say "
"\"hi\"\n"
msgstr "a\tb\\n\101"
msgid "Open"
msgstr ""

msgid "%d day"
msgid_plural "%d days"
msgstr[0] "zero"
msgstr[1] "one"
msgstr[2] "many"
# The end
"""


def test_po(read, tmp_path):
    pairs = [('Say "hi"\n', "a\tb\\nA"), ("%d day", "one"), ("%d days", "many")]
    assert read("a.po", PO) == read("a.txt", PO, "de", "ar", "utf-16") == pairs
    assert read("a.po", PO, "ar") == read("a.po", PO, None, "en") == [pair[::-1] for pair in pairs]
    corpus = read_corpus(tmp_path / "a.po")
    assert (corpus.source, corpus.target, [one[3] for one in corpus.located()]) == ("en", "ar", [15, 22, 22])
    with pytest.raises(InputError, match=r"no French \(fr\) text, only en, ar"):
        read("a.po", PO, "en", "fr")


def test_english_msgids_are_not_taken_for_another_language(read):
    content = 'msgid ""\nmsgstr "Language: de"\n' + 'msgid "The file could not be saved."\nmsgstr "x"\n' * 10
    with pytest.raises(InputError, match=r"no French \(fr\) text, only en, de"):
        read("a.po", content, "de", "fr")


@pytest.mark.parametrize("fault", ['msgid "open', 'msgstr "twice"', "words", 'msgid "no translation"'])
def test_bad_po(fault, read):
    with pytest.raises(InputError, match=r"a\.po, line 3001: this is not valid PO"):
        read("a.po", 'msgid "a"\nmsgstr "b"\n\n' * 1000 + fault)


@pytest.mark.parametrize(
    ("name", "target", "count", "pair"),
    [
        ("tmx11-omegat-en-zh.tmx.gz", "zh", 10915, (" attributes.", " 属性。")),
        ("tmx14-en-ca.tmx", "ca", 259, ("Grant Admin Access", "Atorga accés d'administrador")),
        ("tmx14-utf16be.tmx", "en-GB", 3, ("à=agrave, é=eacute, æ=aelig",) * 2),
        ("tmx14-utf16le-inline.tmx", "fr", 7, ("The big black cat sleeps.", "Le gros chat noir dors.")),
        ("tmx14-utf8bom-inline.tmx", "fr", 1, ("Click  to start.", "Cliquez  pour commencer.")),
        ("xliff12-inline.xlf", "en", 4, ("ENTWURF", "DRAFT")),
        ("xliff12-symfony-zh.xlf", "zh", 116, ("This value should be blank.", "该变量值应为空。")),
        ("xliff20-everything-core.xlf", "fr", 2, ("Segment's content.", "Contenu du segment.")),
        ("xliff20-omegat.xlf", "fr", 1, ("High Altitude Birds", "Oiseaux de haute altitude")),
        ("django-humanize-de.po", "de", 107, ("an hour ago", "vor einer Stunde")),
        ("django-zh_Hans.po", "zh", 354, ("Arabic", "阿拉伯语")),
    ],
)
def test_real_files(name, target, count, pair, data):
    corpus = read_corpus(data / "formats" / name, target=target)
    pairs = list(corpus)
    assert len(pairs) == count
    assert pair in pairs
    turned = read_corpus(data / "formats" / name, source=target, target=corpus.source)
    assert list(turned) == [one[::-1] for one in pairs]
