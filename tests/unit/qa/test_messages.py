import pytest
from hypothesis import given
from hypothesis import strategies as st

from xindaya.qa.messages import MessageChecker
from xindaya.qa.registry import CHECKS

RUSSIAN = (
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2;"
)
FILES = {"one": "%d file", "other": "%d files"}
ICU = "{n, plural, one {# file in {dir}} other {# files in {dir}}}"


def faults(source, target, syntax="", language="de", needed=None, numbering=""):
    source, target = ({"": one} if isinstance(one, str) else one for one in (source, target))
    checker = MessageChecker("en", language, numbering=numbering).for_sources(source.values(), may_quote=True)
    return checker.check(source, target, syntax, needed).faults


def kinds(*arguments, **options):
    return [fault.kind for fault in faults(*arguments, **options)]


@pytest.mark.parametrize(
    ("source", "target", "syntax"),
    [
        ("%s has %d", "%2$d hat %1$s", "c-format"),
        ("%s has %d", "%2$d hat %1$s", ""),
        ("%1$s and %2$s", "%s und %s", ""),
        ("%-10s %5.2f %d %lu", "%-14s %7.1f %i %lu", "c-format"),
        ("%.*s ends", "%2$.*1$s endet", "c-format"),
        ("Cannot open %s: %m", "%s geht nicht: %m", ""),
        ("%d%% done", "%%%d fertig", "c-format"),
        ("%(a)s of %(b)d", "%(b)d von %(a)s", "python-format"),
        ("100% sure", "100 % sicher", ""),
        ("50% off", "%50 indirim", ""),
        ("5% off", "5%-os kedvezmény, %5", ""),
        ("%b %e, %Y", "%Y年%-m月%-d日", ""),
        ("%m/%d/%Y", "%d.%m.%y", "python-format"),
        ("%x", "%Y-%m-%d", ""),
        ("See https://example.com/a%20file", "Siehe https://example.de/eine%20datei%2Fx", ""),
        ("{} of {}", "{1} mit {0}", "python-brace-format"),
        ("{0:N2} {{x}}", "{0:N0} {{y}}", "csharp-format"),
        ("{0}%", "%{0}", ""),
        ("{{count, number}} of {{- name}}", "{{name}}: {{count}}", ""),
        ("%1 of %L2", "%2: %1s", "qt-format"),
        ("%1%", "%%1", "qt-format"),
        ("%1: an extra { or }", "%1: ein { oder }", "qt-format"),
        ("Hi %{name}, 50% off", "Hallo %{name}, 50 % d", "ruby-i18n-format"),
        ("Hello :name", "Hallo :Name", ""),
        ("Hello $USER$", "Hallo $user$", ""),
        ("It costs $5", "Es kostet 5 $", ""),
        ("%@ has %lld", "%2$ld: %1$@", "objc-format"),
        ("Don''t stop {0}", "N''arrêtez pas {0}", "java-format"),
        ("Bad %-encoding", "Falsche %-Kodierung", ""),
        ("<b>A</b> and B</b>", "<b>A</b> und B", ""),
        (
            "{n, plural, =0 {No} other {#}} {n, plural, one {cup} other {cups}}",
            "{n, plural, =0 {Keine} other {#}} {n, plural, one {Tasse} other {Tassen}}",
            "",
        ),
        ("Usage: %s {script}", "Aufruf: %s {Skript}", "c-format"),
        ("<none>", "<keine>", ""),
        ("Use --file <path> <option>", "Nutze --file <Pfad> <a>", ""),
        ("a < b and c > d", "a<b und c>d", ""),
        ("<b>A</b> and <u>B</u>", "<u>B</u> und <B>A</B>", ""),
        ("<b>Start", "<b>Anfang", ""),
        ("A<br>B", "A<br />B", ""),
        ('<a href="/en">Help</a>', "<a href='/de'>Hilfe</a>", ""),
        ('<xliff:g id="n">%d</xliff:g> left', "%d übrig", ""),
        ('Hi <x id="PH" equiv-text="{{a > b}}"/>', 'Hallo <x id="PH"/>', ""),
        ("See [help](a.html) [sic]", "Siehe [Hilfe](b.html) [so]", ""),
        (ICU, "{n, plural, one {Eine Datei in {dir}} other {{dir}: {n} Dateien}}", ""),
        (ICU, "{n, plural, =0 {Nichts in {dir}} =1 {Eine in {dir}} other {# in {dir}}}", ""),
        ("{n} files", "{n, plural, one {Eine Datei} other {# Dateien}}", ""),
        ("no apples | one apple | {count} apples", "ein Apfel | {count} Äpfel", ""),
        ("{0} None|[1,*] :count apples", "{0} Keine|{1} Ein Apfel|[2,*] :count Äpfel", ""),
        ("%s | %d files", "%2$d Dateien | %1$s", ""),
        ("{0} of {1} | Tea", "{1} mit {0} | Tee", ""),
        ("{name} | {count} files", "{count} Dateien | {name}", ""),
        ("$1 {{PLURAL:$1|file|files}}", "$1 Dateien", ""),
    ],
)
def test_what_is_legitimate_has_no_fault(source, target, syntax):
    assert faults(source, target, syntax) == []


@pytest.mark.parametrize(
    ("source", "target", "syntax", "kind", "words"),
    [
        ("%s has %d", "%d hat %s", "", "placeholder", "number the placeholders"),
        ("%s and %s", "%s", "", "placeholder", "lacks %s"),
        ("%d files", "%ld Dateien", "c-format", "placeholder", "%ld stands where the program passes %d"),
        ("%s of %s", "%2$s von %s", "c-format", "placeholder", "numbered and some not"),
        ("%s of %s", "%2$s von %1$s", "python-format", "placeholder", "Python cannot number"),
        ("%s: all", "%s: 100%", "c-format", "placeholder", "%%"),
        ("%s: all", "%s: 100% der", "", "placeholder", "%%"),
        ("%(count)d days", "%(count) days", "python-format", "placeholder", "space"),
        ("%(name)s", "%(名字)s", "", "placeholder", "%(名字)s in place of %(name)s"),
        ("Hi %s", "Hallo ％s", "", "placeholder", "lacks %s"),
        ("Hi", "Hallo %s", "", "placeholder", "The source has no %s"),
        ("Hi", "Hallo {{name}}", "", "placeholder", "The source has no {{name}}"),
        ("Hi {{name}}", "Hallo {name}", "", "placeholder", "in place of {{name}}"),
        ("Hi {name}", "Hallo { name }", "python-brace-format", "placeholder", "spaced"),
        ("Hi {0}", "Hallo {}", "csharp-format", "placeholder", "lost its number"),
        ("{n, number} left", "{n, Zahl} übrig", "", "placeholder", "{n, Zahl}"),
        ("Hi %{name}", "Hallo % {name}", "", "placeholder", "%{name}"),
        ("%1 of %2", "%1 von %3", "qt-format", "placeholder", "%3 in place of %2"),
        ("Hi %name%", "Hallo %nom%", "", "placeholder", "%name%"),
        ("Hi :name", "Hallo :nom", "", "placeholder", ":name"),
        ("Hi $1", "Hallo $ 1", "", "placeholder", "$1"),
        ("Hi $HOME", "Hallo $HEIM", "sh-format", "placeholder", "$HOME"),
        ('Hi <x id="PH"/>', 'Hallo <x id="PH_1"/>', "", "placeholder", "in place of"),
        ("Hi {0}", "Hallo {0}}", "", "syntax", "brace"),
        ("Open {0}", "Ouvrir l'élément {0}", "java-format", "syntax", "apostrophe turns {0}"),
        (ICU, "{n, plural, one {# de {dir}} other {# de l'{dir}}}", "", "syntax", "apostrophe turns {dir}"),
        (ICU, "{n, plural, one {# in {dir}} other {# in {dir}}", "", "syntax", "ICU"),
        (ICU, "{n, plural, one {# in {dir}} one {{dir}} other {# in {dir}}}", "", "syntax", "twice"),
        (
            ICU,
            "{n, plural, one {# in {dir}} andere {# in {dir}}}",
            "",
            "plural",
            "'andere' is no plural form",
        ),
        (ICU, "{n, plural, other {# in {dir}}}", "", "plural", "form one (for 1)"),
        (
            ICU,
            "{n, plural, one {Eine} other {# in {dir}}}",
            "",
            "placeholder",
            "form one: The translation lacks {dir}",
        ),
        (ICU, "{n, plural, one {# in {dir}} other {Viele in {dir}}}", "", "placeholder", "lacks {n}"),
        ("{g, select, male {He} other {They}}", "{g, select, Mann {Er} other {Sie}}", "", "syntax", "'Mann'"),
        ("one apple | {count} apples", "ein Apfel | Äpfel", "", "placeholder", "{count}"),
        ("<b>Hi</b>", "<b>Hallo", "", "tag", "<b> is never closed"),
        ("<b>Hi</b>", "Hallo</b>", "", "tag", "</b> closes nothing"),
        ("<b>Hi</b>", "Hallo", "", "tag", "lacks <b>"),
        ("<b><i>Hi</i></b>", "<b><i>Hallo</b></i>", "", "tag", "out of order"),
        ("<link>Hi</link>", "<Verweis>Hallo</Verweis>", "", "tag", "<Verweis> in place of <link>"),
        ("<0>Hi</0>", "<0>Hallo</0> <1>du</1>", "", "tag", "no <1>"),
        ("Hi</b>", "Hallo", "", "tag", "lacks </b>"),
        ("A<br/>B", "A B", "", "tag", "lacks <br>"),
        ('<a href="/">Hi</a>', "<a href=“/”>Hallo</a>", "", "tag", "straight quotes"),
        ('<g id="1">Hi</g>', '<g id="2">Hallo</g>', "", "tag", 'id="1"'),
        (
            '<x id="START_B"/>Hi<x id="CLOSE_B"/>',
            '<x id="CLOSE_B"/>Hallo<x id="START_B"/>',
            "",
            "tag",
            "out of order",
        ),
        (
            '<bpt id="1">[</bpt>Hi<ept id="1">]</ept>',
            '<ept id="1"/>Du<bpt id="1"/>',
            "",
            "tag",
            "out of order",
        ),
        ("{{ max }} cup|{{ max }} cups", "{{ max }} Tasse|Tassen", "", "placeholder", "{{ max }}"),
        ("None|{0} cup|{0} cups", "Keine|{0} Tasse|Tassen", "", "placeholder", "{0}"),
        ("[b]Hi[/b]", "[b]Hallo[b]", "", "tag", "[b] is never closed"),
        ("[Help](a.html)", "[帮助]（a.html）", "", "tag", "link"),
    ],
)
def test_what_breaks_a_program_is_an_error_that_says_why(source, target, syntax, kind, words):
    (fault,) = faults(source, target, syntax)
    assert (fault.kind, CHECKS[fault.kind].severity) == (kind, "error")
    assert words in fault.message


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("Hi {{ name }}", "Hallo {{name}}", "markup"),
        ("{a} or {a}", "{a}", "markup"),
        ("1st", "1<sup>er</sup>", "markup"),
        ("A<br>B<br>C", "A<br>B C", "markup"),
        ("See $t(help)", "Siehe Hilfe", "markup"),
        (ICU, "{n} Dateien in {dir}", "agreement"),
        (ICU, "{n, plural, one {# {dir}} few {# {dir}} other {# {dir}}}", "agreement"),
    ],
)
def test_what_breaks_nothing_is_at_most_a_warning(source, target, kind):
    assert kinds(source, target) == [kind]
    assert CHECKS[kind].severity == "warning"


def test_chinese_has_one_form_and_no_italics():
    assert faults(FILES, {"other": "%d 个文件"}, language="zh") == []
    assert faults(ICU, "{dir} 中有 {n} 个文件", language="zh") == []
    assert faults("Read <i>Emma</i>", "读《爱玛》", language="zh") == []
    assert kinds("Read <i>Emma</i>", "Lies Emma") == ["tag"]
    assert kinds(FILES, {"other": "文件"}, language="zh") == ["placeholder"]


def test_only_a_form_that_few_counts_take_may_leave_out_its_count():
    assert faults(FILES, {"one": "Eine Datei", "other": "%d Dateien"}) == []
    arabic = dict.fromkeys(["zero", "one", "two"], "ملف") | dict.fromkeys(["few", "many", "other"], "%d ملف")
    assert faults(FILES, arabic, language="ar") == []
    # Russian's first form is for 21 too.
    forms = {"0": "Один файл", "1": "%d файла", "2": "%d файлов"}
    russian = {"language": "ru", "needed": "012", "numbering": RUSSIAN}
    assert kinds(FILES, forms, **russian) == ["placeholder"]
    assert kinds({**FILES, "one": "One file"}, forms, **russian) == ["agreement"]
    two = {"other": "%(a)d of %(b)d"}
    assert faults(two, {**two, "one": "Eine von %(b)d"}) == []
    assert kinds(two, {**two, "one": "Eine"}) == ["placeholder"]
    # Python refuses an argument that is left over, and printf would give the count to %s.
    assert kinds(FILES, {"0": "Eine", "1": "%d"}, "python-format", needed="01") == ["placeholder"]
    assert kinds({"other": "%d in %s"}, {"one": "Eine in %s", "other": "%d in %s"}) == ["placeholder"]


def test_a_plural_needs_the_forms_of_its_file_or_else_of_its_language():
    def message(forms, **options):
        return " ".join(fault.message for fault in faults(FILES, forms, **options))

    assert "lacks the form few (for 2, 3, 4, …)" in message(
        dict.fromkeys(["one", "many", "other"], "%d"), language="ru"
    )
    assert "lacks the form one" in message({"one": "", "other": "%d"})
    assert "lacks the form 1 " in message({"0": "%d", "1": "", "2": "%d"}, needed="012", numbering=RUSSIAN)
    assert "has 3 forms" in message(dict.fromkeys("012", "%d"), needed="01")
    assert kinds(FILES, FILES, needed="012", language="cs") == ["agreement"]
    # Only millions take `many` in French.
    assert message(FILES, language="fr") == ""


def test_a_form_that_a_whole_file_does_without_is_a_warning():
    checker = MessageChecker("en", "ru")
    assert [fault.kind for fault in checker.for_targets([FILES] * 3).check(FILES, FILES).faults] == ["plural"]
    assert [fault.kind for fault in checker.for_targets([FILES] * 9).check(FILES, FILES).faults] == [
        "agreement"
    ]


def test_what_looks_like_prose_is_a_placeholder_only_in_a_file_that_has_many():
    checker = MessageChecker("en", "de").for_sources([*(f"%s {number}" for number in range(9)), "Type :quit"])
    assert checker.check({"": "Type :quit"}, {"": "Tippe :ende"}).faults == []


PIECES = [
    *"%{}<>/'|#$:,[]() =\"\n1sdné茶",
    "%s",
    "%1$",
    "{n, plural,",
    "other {",
    "<b>",
    "</b>",
    "{{",
    "}}",
    "%(",
    "*",
    "%<",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
SYNTAXES = st.sampled_from(["", "c-format", "python-brace-format", "java-format", "qt-format", "sh-format"])


@given(TEXTS, TEXTS, SYNTAXES)
def test_any_text_is_read_and_a_copy_has_the_placeholders_and_tags_of_its_source(source, other, syntax):
    assert set(kinds(source, other, syntax)) <= CHECKS.keys()
    assert {"placeholder", "tag"}.isdisjoint(kinds(source, source, syntax, language="en"))
