"""Translating and updating .NET's resources."""

import pytest

from tests.support.documents import opened, texts, translated
from tests.support.projects import Folder
from tests.support.yaml_resx_qt import entries_of, resource, resx, texts_of
from xindaya import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.catalogues.resx import ResxEntries


def values(data, script=lambda text, options: text.upper(), target="de"):
    return list(texts_of(entries_of(translated(data, "resx", script, target=target), "resx")).values())


def test_only_texts_are_translated():
    data = resx(
        resource("ok.Text", "Open it"),
        resource("list.Items1", "Green tea"),
        resource("ok.Size", "Big one", attributes=' type="System.Drawing.Size, System.Drawing"'),
        resource(
            "icon", "Some bytes", attributes=' mimetype="application/x-microsoft.net.object.binary.base64"'
        ),
        resource("box.Mask", "Long date"),
        resource(">>ok.Name", "Some button"),
    )
    expected = data.replace("Open it", "OPEN IT").replace("Green tea", "GREEN TEA")
    for change in (str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")):
        assert translated(change(data), "resx") == change(expected)


def test_a_dotted_name_outside_a_form_is_text_unless_it_is_a_known_property():
    names = ["User.Name", "a.[using:Windows.UI.Xaml.Automation]AutomationProperties.Name", "a.FontFamily"]
    assert values(resx(*(resource(name, "Some tea") for name in names))) == [
        "SOME TEA",
        "SOME TEA",
        "Some tea",
    ]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("{Locked} A name.", 'Run "split pane" in Windows'),
        ('{Locked="Windows"}', 'RUN "SPLIT PANE" IN Windows'),
        ('{Locked="\\"split pane\\"", "Run","Win"}', 'Run "split pane" IN WINDOWS'),
        ("{Locked=fr,de-DE}", 'Run "split pane" in Windows'),
        ("{Locked=!fr}", 'Run "split pane" in Windows'),
        ("{Locked=qps-ploc,qps-plocm}", 'RUN "SPLIT PANE" IN WINDOWS'),
    ],
)
def test_a_comment_locks_a_text_or_its_words(comment, expected):
    assert values(resx(resource("a", 'Run "split pane" in Windows', comment))) == [expected]


def test_a_translation_over_its_limit_gets_a_warning(caplog):
    data = resx(resource("a", "Tea", "A drink. {MaxLength=5}"))
    assert entries_of(data, "resx").entries["a"].max_length == 5
    assert [unit.note for unit in opened(data, "resx", "de").units()] == ["A drink. {MaxLength=5}"]
    values(data, lambda text, options: "Schwarztee")
    assert "10 characters, but its comment allows 5" in caplog.text


def test_format_items_stay_and_an_engines_braces_are_text():
    data = resx(resource("a", "Pay {0,-8:N2} on {1:yyyy-MM-dd} with {{code}} now"))
    assert entries_of(data, "resx").entries["a"].syntax == "csharp-format"
    assert values(data, lambda text, options: text.replace("now", "{now")) == [
        "Pay {0,-8:N2} on {1:yyyy-MM-dd} with {{code}} ｛now"
    ]


@pytest.mark.parametrize(
    ("source", "seen", "translation", "expected"),
    [
        ("&Open...", "Open...", "打开...", "打开(&O)..."),
        ("E&xit", "Exit", "Exitus", "E&xitus"),
        ("&Save && close", "Save & close", "Sichern & zu", "&Sichern && zu"),
        ("打开(&O)", "打开", "Open", "&Open"),
        ("_Open", "Open", "Offen", "_Offen"),
        ("Q&A page", "Q&A page", "Fragen", "Fragen"),
        ("Tea & milk", "Tea & milk", "Tee & Milch", "Tee & Milch"),
    ],
)
def test_access_keys_are_hidden_and_put_back(source, seen, translation, expected):
    data = resx(resource("a", source))
    assert texts(data, "resx") == [seen]
    (result,) = values(data, lambda text, options: translation, "zh" if "打" in translation else "de")
    assert result.replace("……", "...") == expected


def test_missing_entries_go_in_the_sources_order_with_their_comments():
    source = entries_of(resx(*(resource(name, name.upper(), f"About {name}.") for name in "abcd")), "resx")
    target = entries_of(resx(resource("b", "Be"), resource("old", "Alt")).replace("\n", "\r\n"), "resx")
    changes = {"old": None, "c": Entry({"": "<Ze>\n2"}), "a": Entry({"": "Ah"})}
    expected = resx(
        resource("a", "Ah", "About a."), resource("b", "Be"), resource("c", "<Ze>\n2", "About c.")
    )
    assert target.updated(source, changes).decode() == expected.replace("\n", "\r\n")
    for empty in ("<root/>", resx(), '<root><resheader name="version"/></root>'):
        assert texts_of(entries_of(entries_of(empty, "resx").updated(source, changes), "resx")) == {
            "a": "Ah",
            "c": "<Ze>\n2",
        }


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        (
            '<data name="a"><value/></data>',
            " T ",
            '<data name="a" xml:space="preserve"><value> T </value></data>',
        ),
        ('<data name="a"><value><![CDATA[x]]></value></data>', "<", "<value><![CDATA[<]]></value>"),
        ('<data name="a"><value><![CDATA[x]]></value></data>', "]]>", "<value>]]&gt;</value>"),
        ('<data name="a">Tea</data>', "Tee", '<data name="a">Tee</data>'),
    ],
)
def test_a_value_is_written_as_it_was(old, text, new):
    file = entries_of(resx(old), "resx")
    result = file.updated(file, {"a": Entry({"": text})})
    assert new in result.decode() and texts_of(entries_of(result, "resx")) == {"a": text}


def test_a_projects_new_target_leaves_the_rest_to_the_neutral_file(tmp_path):
    size = resource("a.Size", "1, 2", attributes=' type="System.Drawing.Size"')
    others = size + resource(">>a.Name", "a") + resource("b.Text", "Little Leaf", "{Locked}")
    folder = Folder(tmp_path, [("Form.resx", "Form.{lang}.resx")])
    folder.write("Form.resx", resx(others, resource("a.Text", "Tea")))
    folder.sync()
    assert folder.text("Form.de.resx") == resx(resource("a.Text", "TEA"))


def test_other_xml_is_refused():
    with pytest.raises(InputError, match="this is <resources>, not the <root> of a resx"):
        entries_of("<resources/>", "resx")


def test_a_file_whose_encoding_is_named_as_utf_16_keeps_one_byte_order_mark():
    data = resx(resource("drink", "Green tea")).encode("utf-16")
    entries = ResxEntries(DocumentInput("a.resx", data, "utf-16"))
    assert entries.updated(entries, {}) == data
