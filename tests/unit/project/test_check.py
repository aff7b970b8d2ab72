import json
from pathlib import Path

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.paths import ROOT
from tests.support.scripted import translator
from xindaya import InputError, UsageError, check_translations
from xindaya.formats.documents.registry import FORMATS_BY_SUFFIX

PLURALS = "Plural-Forms: nplurals=2; plural=n != 1;\\n"
PROJECT = """source = "en"
targets = ["de", "zh-CN"]
glossaries = ["terms.csv"]
[[files]]
source = "en.json"
target = "{lang}.json"
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)
    path.write_text(text, encoding="utf-8")
    return path


def po(*entries, language="de", plurals=PLURALS):
    header = (
        f'msgid ""\nmsgstr "Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\n{plurals}"\n'
    )
    blocks = (one if isinstance(one, str) else 'msgid "{}"\nmsgstr "{}"\n'.format(*one) for one in entries)
    return "\n".join([header, *blocks])


def plural(noun, *forms):
    values = "".join(f'msgstr[{index}] "{text}"\n' for index, text in enumerate(forms))
    return f'msgid "%d {noun}"\nmsgid_plural "%d {noun}s"\n{values}'


def android(*strings):
    return "<resources>\n" + "\n".join(strings) + "\n</resources>\n"


def found(*paths, **options):
    return [(one.kind, one.key or one.line) for one in check_translations(*paths, **options).issues]


def test_the_command_names_the_file_the_line_and_the_key_and_fails_on_an_error():
    write("en.json", {"hi": "Hi {{name}}", "menu": {"open": "Open"}})
    write("de.json", {"hi": "Hallo {{Name}}", "old": "Alt"})
    result = invoke("check", "en.json", "de.json")
    assert result.returncode == 1
    assert result.stdout.splitlines()[-1].startswith('Error, de.json, line 2, key "hi" (placeholder): ')
    assert "Units: 1. Errors: 1. Warnings: 2." in result.stderr
    issues = [
        json.loads(line) for line in invoke("check", "en.json", "de.json", "--json").stdout.splitlines()
    ]
    assert [(one["kind"], one["severity"], one["key"], one["line"]) for one in issues] == [
        ("missing", "warning", "menu.open", None),
        ("placeholder", "error", "hi", 2),
        ("extra", "warning", "old", 3),
    ]
    assert "en.json, line 4" in issues[0]["message"]


def test_a_warning_fails_only_with_strict_and_many_of_one_kind_are_cut_short():
    write("de.po", po(*((f"Tea {number}", "") for number in range(30))))
    result = invoke("check", "de.po")
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 21)
    assert "And 10 more" in result.stdout
    assert invoke("check", "de.po", "--strict").returncode == 1
    assert len(invoke("check", "--json").stdout.splitlines()) == 30


def test_translate_with_strict_fails_on_a_warning_and_still_writes():
    write("past.tsv", "en\tzh\nIt holds 3 cups.\t能装4杯。\n")
    write("in.txt", "It holds 3 cups.\n")
    command = "translate -i in.txt -o out.txt --from en --to zh --model rules --memory past.tsv".split()
    assert invoke(*command, "--strict").returncode == 1
    assert Path("out.txt").read_text("utf-8") == "能装4杯。\n"
    assert invoke(*command).returncode == 0


def test_a_file_that_does_not_parse_is_an_error_and_the_others_are_still_checked():
    write("a.po", po('msgid "Tea\nmsgstr "Tee"\n'))
    write("b.po", po(("%s", "%d")))
    assert [(one.file, one.kind, one.line) for one in check_translations("a.po", "b.po").errors] == [
        ("a.po", "syntax", 4),
        ("b.po", "placeholder", 4),
    ]


def test_two_bilingual_files_are_a_pair_only_if_the_first_is_a_template():
    write("app.pot", po(("Tea", ""), ("Cup", ""), language=""))
    write("de.po", po(("Tea", "Tee")))
    write("fr.po", po(("Tea", "Thé"), ("Cup", "Tasse %s"), language="fr"))
    assert found("app.pot", "de.po") == [("missing", "Cup")]
    assert found("de.po", "fr.po") == found(".") == [("placeholder", "Cup")]
    assert found(".", target="de") == []


def test_a_catalogue_whose_sources_are_keys_is_compared_with_its_source_file():
    keys = ["app.hi", "app.tea", "app.cup"]
    write("en.po", po(*zip(keys, ["Hi %s", "Tea", "Cup %s"], strict=True), language="en"))
    write("de.po", po(*zip(keys, ["Hallo %s", "Tee", "Tasse"], strict=True)))
    assert found("en.po", "de.po") == [("placeholder", "app.cup")]
    assert found("de.po") == []


def test_what_msgfmt_refuses():
    write("de.po", po(("Tea\\n", "Tee"), plural("cup", "%d Tasse"), plural("pot", "%d Kanne", "%d Kannen")))
    assert found("de.po") == [("syntax", found("de.po")[0][1]), ("plural", "%d cup")]
    write("de.po", po(plural("cup", "%d Tasse", "%d Tassen"), plurals=""))
    assert found("de.po") == [("plural", 1)]
    # The header is at fault if no plural fits it.
    write("de.po", po(*(plural(noun, "%d", "%d", "%d") for noun in ("cup", "pot", "lid"))))
    assert found("de.po") == [("plural", 1)]


def test_a_fuzzy_entry_is_an_error_only_in_a_draft():
    guess = '#, fuzzy\nmsgid "Open %s"\nmsgstr "Öffnen"\n'
    write("draft.po", po(guess))
    write("merged.po", po(guess, ("Tea", "Tee"), ("Cup", "Tasse")))
    issues = check_translations("draft.po", "merged.po", "draft.po").issues
    assert [(one.file, one.severity) for one in issues] == [("draft.po", "error"), ("merged.po", "warning")]


def test_a_folder_of_android_resources_needs_no_project():
    source = [
        '<!-- [CHAR LIMIT=4] -->\n<string name="tea">Tea</string>',
        '<string name="water">Water</string>',
    ]
    write(
        "res/values/strings.xml", android(*source, '<string name="id" translatable="false">Kettle</string>')
    )
    write(
        "res/values-fr/strings.xml",
        android('<string name="tea">Du thé</string>', '<string name="water">L\'eau</string>'),
    )
    write(
        "res/values-it/strings.xml",
        android('<string name="tea">Tè</string>', '<string name="water">L\\\'acqua</string>'),
    )
    write("res/values-en-rGB/strings.xml", android())
    expected = [("limit", "tea"), ("syntax", "water")]
    assert (
        found("res") == found("res/values-fr/strings.xml") == found("res/values", "res/values-fr") == expected
    )


def test_a_project_is_checked_with_its_glossary_in_whole_or_in_part(monkeypatch):
    write("xindaya.toml", PROJECT)
    write("terms.csv", "en,de,zh\ninfuser,Teesieb,茶漏\n")
    write("en.json", {"a": "The infuser", "b": "Save", "c": "Save"})
    write("de.json", {"a": "Der Filter", "b": "Speichern", "c": "Sichern"})
    german = [("term", "a"), ("inconsistent", "c")]
    assert found() == found("en.json") == [*german, ("missing", None)]
    assert found(target="de") == found("de.json") == found("en.json", "de.json") == german
    write("zh-CN.json", {"a": "茶漏", "b": "保存", "c": "保存"})
    # A hook passes the changed files, which are not a source and its translation.
    assert found("zh-CN.json", "de.json") == german
    monkeypatch.chdir(write("src/app.py", "").parent)
    assert found() == german
    with pytest.raises(UsageError, match="has no French"):
        check_translations(target="fr")


def test_lines_and_memories_have_their_languages_detected():
    source = write("a.txt", "The pot holds 3 cups of tea.\nPlease ask {name}.\nThank you.\n")
    target = write("b.txt", "这把茶壶能装4杯茶。\n请询问。\n\n")
    assert found(source, target) == [("number", 1), ("placeholder", 2), ("missing", 3)]
    xindaya.write_corpus([("Hi %s", "你好")], "past.tmx", source="en", target="zh")
    assert [kind for kind, _ in found("past.tmx")] == ["placeholder"]


def test_a_document_is_paired_by_its_paragraphs():
    page = "<h1>{}</h1>\n<p>{}</p>\n<ul><li>{}</li></ul>\n"
    write(
        "en/a.html",
        page.format("Tea", "Wait <b>3</b> minutes for {{ name }}.", 'Read <a href="x">the guide</a>.'),
    )
    write(
        "de/a.html",
        page.format("Tee", "Warte <b>3</b> Minuten auf {{ name }}.", 'Lies <a href="y">den Text</a>.'),
    )
    assert found("en", "de") == []
    write("de/a.html", page.format("Tee", "Warte <b>5 Minuten auf {{ Name }}.", "Lies den Text."))
    assert [(one.kind, one.line) for one in check_translations("en", "de").errors] == [
        ("tag", 2),
        ("placeholder", 2),
        ("tag", 3),
    ]
    write("en/b.md", "# Tea\n\nWait for 3 minutes.\n\n## Cups\n")
    write("de/b.md", "# Tee\n\nWarte 5 Minuten lang.\n")
    assert [kind for kind, _ in found("en/b.md", "de/b.md")] == ["missing", "number"]


@pytest.mark.parametrize(
    ("paths", "error", "words"),
    [
        (["none.po"], InputError, "does not exist"),
        (["a.json"], UsageError, "holds one language"),
        (["a.json", "a.json"], UsageError, "given twice"),
        (["a.json", "b.md"], UsageError, "one format"),
        (["a.en", "a.de"], InputError, "line for line"),
        ([], InputError, "xindaya init"),
    ],
)
def test_bad_input_gets_a_message(paths, error, words):
    for name, text in {"a.json": "{}", "b.md": "Tea", "a.en": "Tea\nCup\n", "a.de": "Tee\n"}.items():
        write(name, text)
    with pytest.raises(error, match=words):
        check_translations(*paths)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sample",
    [path for path in sorted((ROOT / "tests/samples").glob("tea.*")) if path.suffix in FORMATS_BY_SUFFIX],
    ids=lambda path: path.suffix,
)
def test_what_xindaya_writes_has_no_error(sample):
    reversing, _ = translator(lambda text, options: " ".join(reversed(text.split())), target="ru")
    reversing.translate_file(sample, f"out{sample.suffix}", review="review.csv")
    for paths in ([sample, f"out{sample.suffix}"], ["review.csv"]):
        report = check_translations(*paths, source="en", target="ru")
        assert report.units
        assert report.errors == ()
