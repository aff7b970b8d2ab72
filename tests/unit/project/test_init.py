"""`init` recognises layouts, and writes settings that list them."""

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.folders import write_files
from xindaya.project.settings import load_project

CLUTTER = (
    "package.json README.md LICENSE.txt config/app.yml src/index.html tests/en.json "
    "node_modules/x/locales/en.json build/locales/en.json .github/en.md"
)
DOCUSAURUS = "i18n/zh-CN/docusaurus-plugin-content-docs/current"
LAYOUTS = {
    "android": (
        "res/values/strings.xml res/values/colors.xml res/values-fr/strings.xml",
        "res/values/strings.xml>res/values-zh-rCN/strings.xml",
    ),
    "apple": (
        "A/Base.lproj/M.strings A/en.lproj/L.strings A/fr.lproj/L.strings",
        "A/Base.lproj/M.strings>A/zh-Hans.lproj/M.strings A/en.lproj/L.strings>A/zh-Hans.lproj/L.strings",
    ),
    "string catalogue": ("A/L.xcstrings", "A/L.xcstrings>A/L.xcstrings"),
    "a file each": (
        "locales/en.json locales/en-GB.json locales/fr.json",
        "locales/en.json>locales/zh-CN.json",
    ),
    "underscores": ("locales/en.json locales/pt_BR.json", "locales/en.json>locales/zh_CN.json"),
    "a folder each": (
        "public/locales/en/a.json public/locales/zh/b.json",
        "public/locales/en/a.json>public/locales/zh/a.json",
    ),
    "chrome": (
        "_locales/en/messages.json manifest.json",
        "_locales/en/messages.json>_locales/zh_CN/messages.json",
    ),
    "rails": (
        "locales/en.yml locales/d.en.yml",
        "locales/d.en.yml>locales/d.zh-CN.yml locales/en.yml>locales/zh-CN.yml",
    ),
    "symfony": (
        "translations/messages.en.yaml",
        "translations/messages.en.yaml>translations/messages.zh_CN.yaml",
    ),
    "django": (
        "l/en/LC_MESSAGES/d.po l/zh_Hans/LC_MESSAGES/d.po",
        "l/en/LC_MESSAGES/d.po>l/zh_Hans/LC_MESSAGES/d.po",
    ),
    "template": ("l/d.pot l/en/LC_MESSAGES/d.po", "l/d.pot>l/zh_CN/LC_MESSAGES/d.po"),
    "gnu": ("po/app.pot po/fr.po", "po/app.pot>po/zh_CN.po"),
    "java": (
        "r/messages.properties r/application.properties",
        "r/messages.properties>r/messages_zh_CN.properties",
    ),
    "resx": (
        "P/Resources.resx Form.resx Form.fr.resx",
        "Form.resx>Form.zh-CN.resx P/Resources.resx>P/Resources.zh-CN.resx",
    ),
    "qt": ("i18n/app_en.ts i18n/app_grc.ts", "i18n/app_en.ts>i18n/app_zh_CN.ts"),
    "flutter": ("lib/l10n/app_en.arb", "lib/l10n/app_en.arb>lib/l10n/app_zh_CN.arb"),
    "docs": (
        "docs/a.md docs/build/b.md docs/p.png",
        "docs/a.md>docs/zh-CN/a.md docs/build/b.md>docs/zh-CN/build/b.md docs/p.png>docs/zh-CN/p.png",
    ),
    "docs/en": ("docs/en/a.md docs/fr/a.md docs/README.md", "docs/en/a.md>docs/zh-CN/a.md"),
    "docs beside": (
        "docs/a.md docs/a.fr.md docs/b.md",
        "docs/a.md>docs/a.zh-CN.md docs/b.md>docs/b.zh-CN.md",
    ),
    "docusaurus": ("docusaurus.config.js docs/a.mdx", f"docs/a.mdx>{DOCUSAURUS}/a.mdx"),
    "hugo": (
        "hugo.toml content/p/a.md content/p/p.png public/en/a.html",
        "content/p/a.md>content/p/a.zh-cn.md",
    ),
    "readme": ("README_CN.md", "README.md>README_CN.md"),
    "word": ("manual.docx en.json", "en.json>zh-CN.json manual.docx>manual.zh-CN.docx"),
}


def listed(project):
    return " ".join(f"{pair.source}>{pair.target}" for pair in project.pairs)


def started(folder, files=".", **options):
    return xindaya.init_project(files, **{"source": "en", "targets": ["zh-CN"], **options}, folder=folder)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_recognised_before_and_after_it_is_translated(tmp_path, layout):
    files, expected = LAYOUTS[layout]
    project = started(write_files(tmp_path, f"{CLUTTER} {files}"))
    assert listed(project) == expected
    write_files(tmp_path, " ".join(pair.target for pair in project.pairs))
    assert load_project(tmp_path) == project
    again = started(tmp_path).pairs
    assert [pair for pair in again if pair.format] == [pair for pair in project.pairs if pair.format]


def test_a_translators_folder_follows_its_own_names(tmp_path):
    files = "a.docx a_zh.docx b.docx ~$b.docx terms.xlsx"
    project = started(write_files(tmp_path, files), glossaries="terms.xlsx")
    assert listed(project) == "a.docx>a_zh.docx b.docx>b_zh.docx"


def test_a_word_is_not_taken_for_a_language(tmp_path):
    project = started(write_files(tmp_path, "docs/a.md docs/hr/a.md docs/hr/b.md docs/a_id.md"))
    assert [pair.target for pair in project.pairs] == [
        f"docs/zh-CN/{name}.md" for name in ("a", "a_id", "hr/a", "hr/b")
    ]


@pytest.mark.parametrize(
    ("targets", "warnings"), [(["zh-CN"], 1), (["de"], 0), (["zh", "zh-TW", "en-GB"], 0)]
)
def test_flutter_needs_a_file_for_the_plain_language(tmp_path, caplog, targets, warnings):
    started(write_files(tmp_path, "app_en.arb"), targets=targets)
    assert caplog.text.count("Flutter") == caplog.text.count("only beside app_zh.arb") == warnings


def test_a_module_spells_a_language_as_the_others_do(tmp_path):
    project = started(write_files(tmp_path, "a/locales/en.yml a/locales/zh.yml b/locales/en.yml"))
    assert [pair.target for pair in project.pairs] == ["a/locales/zh.yml", "b/locales/zh.yml"]


def test_a_stub_is_not_taken_for_the_source(tmp_path):
    write_files(tmp_path, {"messages.properties": "a=Tea\nb=Milk\nc=Sugar\n", "messages_en.properties": "#"})
    assert listed(started(tmp_path)) == "messages.properties>messages_zh_CN.properties"


def test_a_folder_gets_a_pattern_and_a_named_file_does_not(tmp_path):
    write_files(tmp_path, "manuals/a.md en.json fr.json settings.yml")
    started(tmp_path, ["manuals", "*.json", tmp_path / "settings.yml"])
    assert listed(load_project(write_files(tmp_path, "manuals/new/b.md other.yml"))) == (
        "en.json>zh-CN.json manuals/a.md>manuals/zh-CN/a.md manuals/new/b.md>manuals/zh-CN/new/b.md "
        "settings.yml>settings.zh-CN.yml"
    )


def test_many_modules_share_one_group(tmp_path):
    files = " ".join(
        f"{module}/res/values/{name}.xml" for module in "abcde" for name in ("strings", "dimens")
    )
    assert len(started(write_files(tmp_path, files)).pairs) == 5
    assert (tmp_path / "xindaya.toml").read_text("utf-8").count("[[files]]") == 1


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ("manul.docx", {}, "Did you mean manual.docx"),
        ("..", {}, "is outside"),
        ("a.pdf", {}, "save it as .docx"),
        ("zh.json", {}, "Nothing in zh.json"),
        ("{a}.md", {}, "Rename it"),
        ("src", {}, "Nothing in src"),
        ("manual.docx", {"targets": ["English"]}, "cannot be a target too"),
        ("manual.docx", {"model": "ruls"}, "Did you mean rules"),
        ("manual.docx", {"memories": ["past.tmx"]}, "no file or folder past.tmx"),
        ("en.lproj", {"targets": ["zh-TW", "zh-Hant"]}, "was not written.*would both write"),
    ],
)
def test_bad_input_gets_a_message_and_no_settings(tmp_path, files, options, message):
    write_files(tmp_path, "zh.json {a}.md manual.docx a.pdf src/a.py en.lproj/a.strings")
    with pytest.raises(xindaya.XindayaError, match=message):
        started(tmp_path, files, **options)
    assert not (tmp_path / "xindaya.toml").exists()


def test_the_command_says_what_it_found_and_keeps_edited_settings(tmp_path):
    write_files(tmp_path, "en.json de.json")
    command = ["init", ".", "--from", "English", "--to", "zh_cn", "--to", "de", "--model", "rules"]
    result = invoke(*command, cwd=tmp_path)
    assert result.stdout == "en.json -> zh-CN.json, de.json (exists)\n"
    assert "xindaya sync" in result.stderr
    assert load_project(tmp_path).models == {"zh-CN": "rules", "de": "rules"}
    write_files(tmp_path, {"xindaya.toml": "# Mine"})
    assert "--overwrite" in invoke(*command, cwd=tmp_path).stderr
    assert (tmp_path / "xindaya.toml").read_text("utf-8") == "# Mine"
    assert invoke(*command, "--overwrite", cwd=tmp_path).returncode == 0
