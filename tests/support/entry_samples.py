"""Source catalogues with all that is awkward for reading and changing entries by key."""

import json

NESTED_JSON = """\
{
\t// The menu
\t"menu": {"open": "Open the file", "size": 12, "deep": {"close": "Close it"}},
\t"error": {"message": "It went wrong"},
\t"files": "Your files", // bare
\t"files_one": "{{count}} file",
\t"files_other": "{{count}} files",
\t"cups_one": "A cup",
\t"cups_other": "Some cups",
\t"place_ordinal_one": "{{count}}st place",
\t"place_ordinal_two": "{{count}}nd place",
\t"place_ordinal_few": "{{count}}rd place",
\t"place_ordinal_other": "{{count}}th place",
\t"pot": "{{count}} pot",
\t"pot_plural": "{{count}} pots",
\t"leaves": {
\t\t"one": "One leaf",
\t\t"other": "%{count} leaves"
\t},
\t"kind": {"one": "First kind", "other": "Another kind", "green": "Green tea"},
\t"steps": ["Boil the water", {"title": "Pour it", "minutes": 3}, "Wait a while"],
\t"flat.key": "A flat key",
\t"ready": true,
}
"""
# Long enough to be read in bulk.
LONG_JSON = json.dumps(
    {
        "en": {f"line {number}": f"Line number {number}" for number in range(12)}
        | {"cups": "Cups", "count": 3, "cups_one": "{{count}} cup", "cups_other": "{{count}} cups"}
        | {"inner": {f"é{number}": f"Inner text {number}" for number in range(20)}}
    },
    indent=4,
)
CHROME = """{
  "name": {"message": "Tea timer", "description": "The name"},
  "greeting": {
    "message": "Hello, $USER$",
    "placeholders": {"user": {"content": "$1"}}
  },
  "price": {"message": "It costs $$5"}
}"""
FORMATJS = """[
  {"id": "app.open", "defaultMessage": "Open it", "description": "A verb"},
  {"id": "app.close", "defaultMessage": "Close it"},
  {"id": "app.save", "defaultMessage": "Save it"}
]
"""
ARB = """{
  "@@locale": "en",
  "open": "Open it",
  "@open": {
    "description": "A verb"
  },
  "step_one": "First step",
  "step_other": "Another step",
  "cups": "{count, plural, one {# cup} other {# cups}}"
}
"""
ANDROID = """\
<?xml version='1.0' encoding='utf-8'?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2" xmlns:tools="http://schemas.android.com/tools">
  <string name="app" translatable="false">Acme</string>
  <!-- A verb -->
  <string name="open" tools:ignore="Typos">Don\\'t open it</string>
  <string name="alias">@string/open</string>

  <string name="hello">Hello, <b>dear</b> <xliff:g id="name">%1$s</xliff:g></string> <!-- A greeting -->
  <string name="page"><![CDATA[Read <i>this</i> page]]></string>
  <string name="sale" formatted="false">10% off, and 5% more</string>
  <string name="cups">Your cups</string>
  <string name="device" product="tablet">Your tablet</string>
  <string name="device">Your phone</string>
  <plurals name="cups">
    <item quantity="one">%d cup</item>
    <item quantity="other">%d cups</item>
  </plurals>
  <plurals name="pots"><item quantity="other">%d pots</item></plurals>
  <string-array name="steps">
    <item>Boil the water</item>
    <item>@string/open</item>
    <item>Pour it</item>
  </string-array>
  <color name="green">#00ff00</color>
</resources>
"""
POT = """\
# A template
#, fuzzy
msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

#: menu.c:1
msgid "_Open"
msgstr ""

#. A menu item
#: menu.c:2
msgid "Save _As"
msgstr ""

#: list.c:3
#, c-format
msgctxt "list"
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

msgid ""
"A text of two lines,\\n"
"with a \\"quotation\\"."
msgstr ""

msgid "translator-credits"
msgstr ""
"""
XLIFF_12 = """\
<?xml version="1.0"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file original="a" source-language="en" datatype="plaintext">
    <body>
      <trans-unit id="1" maxwidth="30" size-unit="char">
        <source>Open <g id="1">the lid</g></source>
        <note>A verb</note>
      </trans-unit>
      <trans-unit id="name" translate="no"><source>Acme</source></trans-unit>
      <group id="steps">
        <trans-unit id="2">
          <source>Boil it. Pour it.</source>
          <seg-source><mrk mtype="seg" mid="1">Boil it.</mrk> \
<mrk mtype="seg" mid="2">Pour it.</mrk></seg-source>
        </trans-unit>
        <trans-unit id="3"><source>Wait a while</source></trans-unit>
      </group>
      <group restype="x-gettext-plurals">
        <trans-unit id="4[0]"><source>%d cup</source></trans-unit>
        <trans-unit id="4[1]"><source>%d cups</source></trans-unit>
      </group>
    </body>
  </file>
  <file original="b" source-language="en" datatype="plaintext">
    <body>
      <trans-unit id="1"><source>Close it</source></trans-unit>
    </body>
  </file>
</xliff>
"""
XLIFF_2 = """\
<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en">
 <file id="f">
  <unit id="open">
   <notes><note>A verb</note></notes>
   <segment><source>Open <pc id="1">the lid</pc></source></segment>
  </unit>
  <group id="steps">
   <unit id="boil">
    <segment><source>Boil it.</source></segment>
    <ignorable><source> </source></ignorable>
    <segment><source>Pour it.</source></segment>
    <segment id="last"><source>Wait.</source></segment>
   </unit>
  </group>
  <unit id="close"><segment><source>Close it</source></segment></unit>
 </file>
</xliff>
"""
TRADOS = (
    '\ufeff<?xml version="1.0" encoding="utf-8"?><xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" '
    'xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2" sdl:version="1.0">'
    '<file original="tea.docx" source-language="en-GB" target-language="de-DE">'
    '<header><reference><internal-file form="base64">VGVh\r\nVGVh\r\n</internal-file></reference>'
    "</header><body>"
    '<trans-unit translate="no" id="s"><source><x id="0" /></source></trans-unit>'
    '<trans-unit id="lockTU_1" translate="no" sdl:locktype="Manual"><source>Acme</source></trans-unit>'
    '<trans-unit id="lockTU_2" translate="no" sdl:locktype="Manual"><source>Acme</source></trans-unit>'
    '<trans-unit id="a"><source>Buy <x id="locked1" xid="lockTU_1" /> tea. Say &quot;thanks&quot;.</source>'
    '<seg-source><mrk mtype="seg" mid="1">Buy <x id="locked2" xid="lockTU_2" /> tea.</mrk> '
    '<mrk mtype="seg" mid="2">Say &quot;thanks&quot;.</mrk></seg-source>'
    '<target><mrk mtype="seg" mid="1" /> <mrk mtype="seg" mid="2" /></target>'
    '<sdl:seg-defs><sdl:seg id="1" /><sdl:seg id="2" /></sdl:seg-defs></trans-unit>'
    '<trans-unit id="b"><source><g id="5">Boil it. Keep this.</g></source><seg-source><g id="5">'
    '<mrk mtype="seg" mid="3_x0020_a">Boil it.</mrk> <mrk mtype="seg" mid="3_x0020_b">Keep this.</mrk></g>'
    '</seg-source><sdl:seg-defs><sdl:seg id="3 a" /><sdl:seg id="3 b" locked="true" /></sdl:seg-defs>'
    "</trans-unit></body></file></xliff>"
)
MEMOQ = """\
<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff">
<file original="tea.docx" source-language="en" target-language="de" datatype="x-docx">
<body>
<trans-unit id="1" mq:status="NotStarted" mq:maxlengthchars="-1">
<source xml:space="preserve">Open <bpt id="1">{}</bpt>the lid<ept id="1">{}</ept></source>
<target xml:space="preserve"></target>
<mq:minorversions><mq:historical-unit mq:status="NotStarted"><source>Old</source><target></target>
</mq:historical-unit></mq:minorversions>
</trans-unit>
<trans-unit id="2" mq:status="NotStarted" mq:locked="locked">
<source xml:space="preserve">Keep this</source>
<target xml:space="preserve"></target>
</trans-unit>
<trans-unit id="3" mq:status="NotStarted" mq:maxlengthchars="4">
<source xml:space="preserve">Close it</source>
<target xml:space="preserve">Close it</target>
</trans-unit>
</body>
</file>
</xliff>
"""
SOURCES = {
    "nested": ("json", NESTED_JSON),
    "long": ("json", LONG_JSON),
    "chrome": ("json", CHROME),
    "formatjs": ("json", FORMATJS),
    "arb": ("json", ARB),
    "android": ("android", ANDROID),
    "pot": ("po", POT),
    "xliff-1.2": ("xliff", XLIFF_12),
    "xliff-2": ("xliff", XLIFF_2),
    "trados": ("xliff", TRADOS),
    "memoq": ("xliff", MEMOQ),
}
