"""A gettext template with most of the syntax, and parts of other catalogues."""

from tests.support.documents import backwards, hostile, identity, shouting

ENGINES = [identity, shouting, backwards, *map(hostile, range(12))]
POT = r"""# A template.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: demo\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. For the menu.
#: a.c:1
#| msgid "Opn"
msgctxt "menu"
msgid "Open"
msgstr ""

#, c-format
msgid "Copy %d files to %s, 100%% sure\n"
msgstr ""

#, python-format
msgid "Move %d "
"files to <b>%s</b>"
msgstr ""
#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, python-brace-format
msgid "\nHello {name}, use {{braces}} and\nmore \"words\""
msgstr ""

#, java-format
msgid "It''s {0} o''clock"
msgstr ""

#, c-format
msgid "%s: %s"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "Alt"

msgid "Last"
msgstr ""
"""
KEPT_PLURAL = '\nmsgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "猫"\n'


def po_header(language, plural_forms):
    return f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Plural-Forms: {plural_forms}\\n"\n'
