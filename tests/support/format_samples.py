"""A small file of each text format, with as much of its syntax as fits."""

_PO = r"""msgid ""
msgstr "Language: de\nPlural-Forms: nplurals=2; plural=(n != 1);\n"

#. A note
#: a.c:1
#, c-format, fuzzy
#| msgid "Old"
msgctxt "menu"
msgid "&Open %s\t\101\x41"
msgstr "Öffne %s"

msgid "%d cat"
msgid_plural "%d cats"
msgstr[0] ""
msgstr[1] ""

msgid ""
"Two "
"<b>lines</b> {name}\n"
msgstr ""

#~ msgid "Gone"
#~ msgstr "Weg"
"""
_XLIFF = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en" target-language="de"><body><group translate="yes">
<trans-unit id="1"><source>A <g id="1">red</g> cat<x id="2" ctype="lb"/> sleeps.</source></trans-unit>
<trans-unit id="2"><source>One. Two.</source>
<seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></seg-source>
<target state="new"><mrk mtype="seg" mid="1">Eins.</mrk></target></trans-unit>
<trans-unit id="3"><source><bpt id="1">[</bpt>Tea<ept id="1">]</ept></source><target>Tee</target></trans-unit>
</group></body></file></xliff>"""
_XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="1"><segment state="initial"><source>A <pc id="1">red</pc> <cp hex="7"/>cat <ph id="2"/>
<sc id="3"/>sleeps<ec startRef="3"/> <mrk id="4" translate="no">here</mrk>.</source></segment>
<ignorable><source> </source></ignorable><segment><source>Tea</source><target>Tee</target></segment>
</unit></file></xliff>"""

DOCUMENTS = {
    "a.txt": "See https://a.example/b?c=1, a@b.example or `code` at 3:15. $1,200.50 (5%) to {name} %1$s.\n"
    "{n, plural, offset:1 =0 {No cat} one {# cat} other {{g, select, a {Her} other {'{'#}} cats}} <b>x</b>\n"
    "他说：“二〇二四年三月，一千二百元。” Mr. Li's C:\\a\\b.txt &amp; 1.2.3\n",
    "a.html": """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>A cat</title>
<meta name="description" content="Of cats"><style>p{}</style><script>a<b</script></head>
<body><!-- note --><h1 id=a>Cats &amp; dogs&#33;</h1>
<p>A <b>red <i>old</i></b> cat<br>sleeps <img alt="a cat" src='a'> <code>x</code><sup>1</sup>
<ul><li>One<li><a href="#" title="Two">Two</a></ul>
<table><tr><td>Cell<td translate="no">Kept</table><pre>a
b</pre><svg><text>Hi</text><![CDATA[x]]></svg><select><option>One</select><textarea>Text</textarea>
<ruby>茶<rt>cha</rt></ruby></body></html>""",
    "a.xhtml": '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body><p>A <b>cat</b><br/>'
    '<a id="1"/> sleeps.</p><div><![CDATA[Text]]></div></body></html>',
    "a.md": """---
title: "A cat"
---
# Cats *and* dogs {#id}

A **red _old_** cat `x` [sleeps](a "Title") ![a cat](b) <b>here</b>[^1] [ref][r] <http://a.example>\\
next &amp; ~~not~~ $x$ \\*.

Heading
=======

> 1. One
>    - [x] Two
> lazy

| A | B \\| C |
|:--|--:|
| One | Two |

```py
code
```

<div>Raw <i>text</i></div>

[r]: a "Title"
[^1]: A note.
""",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000 X1:1\n{\\an8}<i>A cat\nsleeps</i>\n\n"
    '2\n00:00:02,100 --> 00:00:03,000\n<font color="red">here.</font>\n\n'
    "3\n00:00:04,000 --> 00:00:05,000\n- Who?\n- ♪ Me ♪ [laughs]\n",
    "a.vtt": "WEBVTT\nLanguage: en\n\nNOTE a note\n\nSTYLE\n::cue {}\n\none\n00:01.000 --> 00:02.000 line:0\n"
    "<v Ann>A <c.red>cat</c> &amp; <00:01.500>dog\n\n00:00:02.100 --> 00:00:03.000\nsleep.\n",
    "a.po": _PO,
    "a.xlf": _XLIFF,
    "b.xlf": _XLIFF_2,
    "a.json": '{"@@locale": "en", "a": {"b": "A {{name}} \\"cat\\" \\u00e9 $t(c)", "c": ["A | B", 1, null]},'
    '\n"d": "{n, plural, =0 {None} one {# <b>cat</b>} other {# cats}} {x, number}", "@d": {"e": "Note"}}',
    "a.xml": """<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"><!-- note -->
<string name="a">A <b>cat\\'s</b> <xliff:g id="1">%1$s</xliff:g>\\n\\u00e9 &lt;i>tea&lt;/i></string>
<string name="b" translatable="false">Kept</string><string name="c"><![CDATA["A <i>dog</i>"]]></string>
<plurals name="d"><item quantity="one">%d cat</item><item quantity="other">%d cats</item></plurals>
<string-array name="e"><item>One</item><item>@string/a</item></string-array></resources>""",
}

_TABLE = 'Terms\n\nid,en,de,note\n1,"A ""cat"", asleep",Katze,\n2,"Two\nlines",Zwei,x\n3,=tea,Tee,DNT\n'
TABLES = {"a.csv": _TABLE, "a.tsv": _TABLE.replace(",", "\t"), "b.tsv": "A cat\tKatze\nTea\tTee\n"}
CORPORA = TABLES | {
    "a.po": _PO,
    "a.xlf": _XLIFF,
    "b.xlf": _XLIFF_2,
    "a.txt": "A cat ||| Katze\nTea ||| Tee\n",
    "a.jsonl": '{"translation": {"en": "A cat", "de": "Katze"}}\n{"en": "Tea", "de": null, "n": [1]}\n',
    "a.tmx": """<!DOCTYPE tmx [<!ENTITY e "cat">]><tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en-US"><seg>A <bpt i="1">[</bpt>&e;<ph type="lb"/><hi>x</hi></seg></tuv>
<tuv xml:lang="de"><seg>Katze</seg></tuv></tu></body></tmx>""",
}
GLOSSARIES = TABLES | {
    "a.tbx": """<martif><text><body><termEntry><langSet xml:lang="en"><tig><term>cat</term></tig></langSet>
<langSet xml:lang="de"><tig><term>Katze</term><termNote type="administrativeStatus">preferred</termNote></tig>
</langSet></termEntry></body></text></martif>"""
}

MOSES = {
    "moses.ini": """[distortion-limit]
3
[feature]
PhraseDictionaryMemory name=TM num-features=2 path=/gone/table table-limit=20
LexicalReordering num-features=3 type=wbe-msd-backward-fe-allff path=reordering
Distortion
KENLM name=LM0 factor=0 path=lm.arpa
WordPenalty
[weight]
TM= 0.2 0.1
LexicalReordering0= 0.1 0.1 0.1
Distortion0= 0.3
LM0= 0.5
WordPenalty0= -1
""",
    "table": "a ||| x ||| 0.5 1 ||| 0-0 ||| 1 1 1\na b ||| y x ||| 0.1 0.2 ||| 0-1 1-0\nb ||| y ||| 1 1e-3\n",
    "reordering": "a ||| x ||| 0.2 0.3 0.5\na b ||| y x ||| 0.6 0.2 0.2\n",
    "lm.arpa": "\\data\\\nngram 1=5\nngram 2=3\nngram 3=2\n\n\\1-grams:\n-1\t<unk>\n-9\t<s>\t-0.3\n-1\t</s>\n"
    "-0.5\tx\t-0.2\n-0.6\ty\t-0.1\n\n\\2-grams:\n-0.2\t<s> y\t-0.1\n-0.3\ty x\t-0.2\n-0.4\tx </s>\n\n"
    "\\3-grams:\n-0.1\t<s> y x\n-0.2\tx y x\n\n\\end\\\n",
}
