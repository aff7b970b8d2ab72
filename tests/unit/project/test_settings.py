"""What `xindaya.toml` lists, and what it refuses."""

import json
import re
from itertools import product

import pytest

import xindaya
from tests.support.folders import write_files
from tests.support.projects import Folder
from xindaya.project.files.patterns import Glob
from xindaya.project.files.tree import Tree
from xindaya.project.settings import find_project, load_project

GOOD = """source = "en"
targets = [
    "zh-CN",
    "de",
]
# model = "no matter"
model = "rules"

[[files]]
source = "a.md"
target = "a.{lang}.md"

[[files]]
source = "locales/en/*.json"
target = "locales/{lang}/{path}"
"""


def loaded(folder, files, source, target, more="", targets=("zh-CN",), top=""):
    group = f'source = "{source}"\n' + (f'target = "{target}"\n' if target else "") + more
    settings = f'source = "en"\ntargets = {json.dumps(targets)}\n{top}\n[[files]]\n{group}'
    return load_project(write_files(write_files(folder, files), {"xindaya.toml": settings}))


def targets_of(*arguments, **options):
    return " ".join(pair.target for pair in loaded(*arguments, **options).pairs)


def link(path, to):
    try:
        path.symlink_to(to, target_is_directory=to.is_dir())
    except OSError:
        pytest.skip("this system lets no test make links")


@pytest.mark.parametrize(
    ("files", "source", "target", "expected"),
    [
        ("d/a.md d/b/c.md", "d/**/*.md", "t/{lang}/{path}", "t/zh-CN/a.md t/zh-CN/b/c.md"),
        ("d/a.md d/b/c.md", "./d/", "t/{lang}/{path}", "t/zh-CN/a.md t/zh-CN/b/c.md"),
        ("d/a.md d/b/c.md", "d\\\\*.md", "{stem}.{lang}{suffix}", "a.zh-CN.md"),
        ("d/a.en.md d/b/c.en.md", "d/**/*.en.md", "d/**/*.{lang}.md", "d/a.zh-CN.md d/b/c.zh-CN.md"),
        ("[id].MD", "*.md", "{stem}.{lang}.{suffix}", "[id].zh-CN.MD"),
        ("values/s.xml", "values/s.xml", "values-{lang}/{path}", "values-zh-rCN/s.xml"),
        ("en.lproj/a.strings", "en.lproj/*", "{lang}.lproj/{path}", "zh-Hans.lproj/a.strings"),
        ("a.pot", "a.pot", "{lang}/LC_MESSAGES/a.po", "zh_CN/LC_MESSAGES/a.po"),
        ("_locales/en/m.json", "_locales/en/m.json", "_locales/{lang}/m.json", "_locales/zh_CN/m.json"),
        ("a_en.arb", "a_en.arb", "a_{lang}.arb", "a_zh_CN.arb"),
        ("en_US.json", "en_US.json", "{lang}.json", "zh_CN.json"),
        ("a.resx", "a.resx", "a.{lang}.resx", "a.zh-CN.resx"),
        ("a.xcstrings", "*.xcstrings", None, "a.xcstrings"),
        # What exists is followed.
        ("values/s.xml values-zh/t.xml", "values/s.xml", "values-{lang}/{path}", "values-zh/s.xml"),
        ("values/s.xml values-zh/.keep", "values/s.xml", "values-{lang}/{path}", "values-zh-rCN/s.xml"),
        ("values/s.xml values-zh-rTW/s.xml", "values/s.xml", "values-{lang}/{path}", "values-zh-rCN/s.xml"),
        ("a.pot zh_Hans/a.po zh_CN/b.po", "a.pot", "{lang}/a.po", "zh_Hans/a.po"),
        ("a.md b.md a.zh-cn.md", "*.md", "{stem}.{lang}.md", "a.zh-cn.md b.zh-cn.md"),
        # Translations are no sources, even of a deleted file or into another language.
        ("d/a.md d/zh-CN/old.md d/fr/a.md", "d/**/*.md", "d/{lang}/{path}", "d/zh-CN/a.md"),
        (
            "d/a.md d/it/a.md d/it/b.md",
            "d/**/*.md",
            "d/{lang}/{path}",
            "d/zh-CN/a.md d/zh-CN/it/a.md d/zh-CN/it/b.md",
        ),
        ("d/a.md d/api/a.md", "d/**/*.md", "d/{lang}/{path}", "d/zh-CN/a.md d/zh-CN/api/a.md"),
        ("a.md a.zh.md", "*.md", "{stem}.zh.md", "a.zh.md"),
        ("m.properties m_pt_BR.properties", "*.properties", "{stem}_{lang}.properties", "m_zh_CN.properties"),
        ("a.docx ~$a.docx .b.docx .c/d.docx node_modules/e.docx", "**/*", "{lang}/{path}", "zh-CN/a.docx"),
    ],
)
def test_each_source_gets_its_target(tmp_path, files, source, target, expected):
    assert targets_of(tmp_path, files, source, target) == expected


def test_a_spelling_can_be_overruled_and_labels_follow_the_path(tmp_path):
    def pair(files, more=""):
        return loaded(tmp_path, files, "en.arb", "{lang}.arb", more).pairs[0][1:]

    assert pair("en.arb zh.arb") == ("zh.arb", "zh-CN", "json", "zh")
    assert pair("en.arb", 'lang = { zh = "chinese" }') == ("chinese.arb", "zh-CN", "json", "zh-CN")


def test_a_language_does_not_take_the_file_of_another(tmp_path):
    assert targets_of(
        tmp_path, "en.json de.json", "en.json", "{lang}.json", targets=["de-DE", "en-US", "de"]
    ) == ("de-DE.json en-US.json de.json")


def test_a_format_needs_its_suffix_named_where_most_files_are_settings(tmp_path):
    write_files(tmp_path, {"d/code.ts": "let a = 1;", "d/page.xml": "<book/>", "d/NOTES": "Tea is hot."})
    files = "d/a.md d/a.png d/a.yml d/a.csv d/qt.ts d/package.json"

    def formats(source, more=""):
        pairs = loaded(tmp_path, files, source, "{lang}/{path}", more).pairs
        return {pair.source[2:]: pair.format for pair in pairs if pair.format}, len(pairs)

    assert formats("d/**/*") == ({"a.md": "markdown", "qt.ts": "qt"}, 9)
    assert formats("d/*", 'exclude = ["*.ts", "d/a.*"]') == ({}, 3)
    assert formats("d/*.yml") == ({"a.yml": "yaml"}, 1)
    assert formats("d/NOTES") == ({"NOTES": "text"}, 1)
    assert formats("d/NOTES", 'format = "md"') == ({"NOTES": "markdown"}, 1)
    assert formats("d/a.png") == ({}, 1)


def test_only_a_table_of_languages_is_its_own_target(tmp_path):
    files = {"a.csv": "key,English,German\nsave,Save,\n", "b.csv": "name,price\nGreen tea,3\n"}
    assert targets_of(tmp_path, files, "a.csv", None, targets=["de", "fr"]) == "a.csv a.csv"
    with pytest.raises(xindaya.InputError, match=r"line 5: b\.csv holds one language"):
        loaded(tmp_path, files, "b.csv", None)


def test_resources_are_no_sources_and_models_are_found_from_the_project(tmp_path):
    top = 'glossaries = ["terms.xlsx"]\nmemories = ["past"]\nmodel = { zh = "mine", de = "owner/name" }'
    files = "a.xlsx terms.xlsx past/b.xlsx mine/xindaya.json"
    project = loaded(tmp_path, files, "**/*.xlsx", "{lang}/{path}", targets=["zh-CN", "de"], top=top)
    assert {pair.source for pair in project.pairs} == {"a.xlsx"}
    assert project.models == {"zh-CN": str(project.folder / "mine"), "de": "owner/name"}
    assert find_project(tmp_path / "past") == project.folder
    with pytest.raises(xindaya.InputError, match="xindaya init"):
        find_project(tmp_path.parent)


def test_the_group_that_names_a_file_beats_a_pattern(tmp_path):
    more = '[[files]]\nsource = "b.md"\ntarget = "b.{lang}.md"'
    assert (
        targets_of(tmp_path, "a.md b.md b.zh-CN.md", "*.md", "{lang}/{path}", more) == "zh-CN/a.md b.zh-CN.md"
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("targets", "tragets", 2, "Did you mean targets?"),
        ('model = "rules"', 'glossary = ["t.csv"]', 7, "Did you mean glossaries?"),
        ('model = "rules"', 'endpoint = "http://127.0.0.1"', 7, "cannot say where text is sent"),
        ('model = "rules"', "model = 3", 7, "must be text"),
        ('model = "rules"', 'model = { fr = "rules" }', 7, "not among the targets"),
        ('model = "rules"', 'memories = ["b.md"]', 7, "Did you mean 'a.md'?"),
        ('model = "rules"', 'glossaries = ["../t.csv"]', 7, "leads out of the project"),
        ('model = "rules"', "model = “rules”", 7, "in ASCII"),
        ('model = "rules"', "<<<<<<< HEAD", 7, "merge marker"),
        ('"de"', '"Germn"', 4, "Did you mean German (de)"),
        ('"de"', '"zh_cn"', 4, "same language as zh-CN"),
        ('"de"', '"English"', 4, "same language as the source"),
        ('source = "en"', "", 1, "source is missing"),
        ('target = "locales', 'traget = "locales', 15, "Did you mean target?"),
        ('{path}"', '{path}"\nmodel = "fast"', 16, "Move it above"),
        ('{path}"', '{path}"\nformat = "jsno"', 16, "Unknown format"),
        ('{path}"', '{path}"\nexclude = "b"', 16, "must be a list"),
        ('{path}"', '{path}"\nlang = { de = "../x" }', 16, "cannot be part of a name"),
        ('{path}"', '{path}"\nlang = { de = "zh-CN" }', 15, "zh-CN and de would both write"),
        ("{lang}/", "{language}/", 15, "Did you mean {lang}?"),
        ("{lang}/", "{lang/", 15, "brace"),
        ("{lang}/", "de/", 15, "Put {lang} in it"),
        ("{path}", "", 15, "names a folder"),
        ("{path}", "all.json", 15, "locales/en/a.json and locales/en/b.json would both write"),
        ("{path}", "{stem}.po", 15, "keeps its format"),
        ("{path}", "**/{path}", 15, "stands for nothing"),
        ("locales/en/*.json", "locale/en/*.json", 14, "Did you mean 'locales/en/*.json'?"),
        ("locales/en/*.json", "locales/*.json", 14, "Did you mean 'locales/**/*.json'?"),
        ("locales/en/*.json", "locales/en/*.jsn", 14, "Did you mean 'locales/en/*.json'?"),
        ("locales/en/*.json", "locales/**.json", 14, "whole folders"),
        ("locales/en/*.json", "*a*a*a*a*b", 14, "too many wildcards"),
        ("locales/en/*.json", "a/" * 200, 14, "255 characters"),
        ("locales/en/*.json", "a.md", 14, "already a source, on line 10"),
        ("locales/en/*.json", "a.pdf", 14, "save it as .docx"),
        ("locales/en/*.json", "a.de.md", 11, "a.de.md is also a source, on line 14"),
        ("locales/en/*.json", "locales\\en", 14, "Write / between folders"),
        ("locales/en/*.json", "../*.json", 14, "leads out"),
        ("a.{lang}.md", "../{lang}.md", 11, "leads out"),
        ("a.{lang}.md", "/tmp/{lang}.md", 11, "leads out"),
        ("a.{lang}.md", "C:/{lang}.md", 11, "leads out"),
        ("a.{lang}.md", ".github/{lang}.md", 11, "hidden"),
        ("a.{lang}.md", "GIT~1/{lang}.md", 11, "hidden"),
        ("a.{lang}.md", "a.pdf/{lang}.md", 11, "which is a file"),
        ('target = "a.{lang}.md"', "", 10, "needs a target"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, line, message):
    write_files(tmp_path, "a.md a.de.md a.pdf locales/en/a.json locales/en/b.json")
    write_files(tmp_path, {"xindaya.toml": GOOD.replace(old, new)})
    with pytest.raises(xindaya.InputError, match=f"^xindaya.toml, line {line}: .*{re.escape(message)}"):
        load_project(tmp_path)


@pytest.mark.parametrize(
    ("files", "source", "target", "message"),
    [
        ("a/x.md b/X.md", "*/*.md", "{lang}/{stem}.md", "one file on Windows and macOS"),
        ("a.md", "*.md", "{path}", "also a source"),
        ("a.json", "a.json", "{lang}.xml", "keeps its format"),
        ("a.md", "a.md", "{lang}.txt", "keeps its format"),
        ("a.png", "a.png", "{lang}.py", "keeps its format"),
        ("a.toml", "*.toml", "xindaya.toml", "the project's own files"),
    ],
)
def test_targets_that_would_harm_a_file_are_refused(tmp_path, files, source, target, message):
    with pytest.raises(xindaya.InputError, match=message):
        loaded(tmp_path, files, source, target)


@pytest.mark.parametrize("name", ["zh-CN", "d/b.md", "t.csv", "xindaya.lock", ".xindaya", "past/b.tmx"])
def test_no_link_may_lead_out(tmp_path, name):
    write_files(tmp_path, "outside/file in/d/a.md in/past/a.tmx" + " in/t.csv" * (name != "t.csv"))
    link(tmp_path / "in" / name, tmp_path / ("outside/file" if "." in name[1:] else "outside"))
    top = 'glossaries = ["t.csv"]\nmemories = ["past"]'
    with pytest.raises(xindaya.InputError, match=f"{name} is a link"):
        loaded(tmp_path / "in", "", "d/*.md", "{lang}/{path}", top=top)


@pytest.mark.parametrize(("to", "message"), [("d", "also a source"), (".git", "which is hidden")])
def test_a_link_within_the_project_cannot_disguise_a_target(tmp_path, to, message):
    link(write_files(tmp_path, "d/a.md .git/config") / "zh-CN", tmp_path / to)
    with pytest.raises(xindaya.InputError, match=message):
        loaded(tmp_path, "", "d/*.md", "{lang}/{path}")


def test_the_last_file_may_be_deleted_but_a_slip_is_still_refused(tmp_path, caplog):
    project = Folder(tmp_path, [("en/*.json", "{lang}/{path}"), ("a.json", "a.{lang}.json")])
    write_files(tmp_path, dict.fromkeys(["en/b.json", "a.json"], '{"a": "Tea"}'))
    project.sync()
    (tmp_path / "en/b.json").unlink()
    (tmp_path / "en").rmdir()
    for _ in range(2):
        project.sync()
        (tmp_path / "de/b.json").unlink(missing_ok=True)
    assert caplog.text.count("line 6: source 'en/*.json' matches no file") == 2
    project.replace("xindaya.toml", '"a.json"', '"other/*.json"')
    with pytest.raises(xindaya.InputError, match="matches no file"):
        project.sync()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_that_windows_saved_are_the_same(tmp_path, encoding):
    project = load_project(write_files(tmp_path, {"xindaya.toml": GOOD, "a.md": "", "locales/en/a.json": ""}))
    (tmp_path / "xindaya.toml").write_text(GOOD, encoding, newline="\r\n")
    assert load_project(tmp_path) == project


def test_a_pattern_finds_what_pathlib_does(tmp_path):
    def paths(folders, names):
        return [
            "".join([*above, name])
            for depth in range(3)
            for above in product(folders, repeat=depth)
            for name in names
        ]

    tree = Tree(write_files(tmp_path, " ".join(paths(["a/", "ab/"], ["a.md", "b.md", "b.txt"]))))
    for pattern in paths(["a/", "a*/", "*/", "**/"], ["*", "*.md", "b.*", "a.md"]):
        expected = {
            path.relative_to(tmp_path).as_posix() for path in tmp_path.glob(pattern) if path.is_file()
        }
        assert Glob(pattern).files(tree) == sorted(expected), pattern
