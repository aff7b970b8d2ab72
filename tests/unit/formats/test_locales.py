"""Each platform's spelling of a language."""

import pytest

from xindaya.core.languages import parse_language
from xindaya.formats.locales import is_spelling_of, language_marks, spelling, spellings, tag_of

PLATFORMS = ("android", "apple", "chrome", "gettext", "java", "icu", "bcp47")
SPELLINGS = {
    "de": "de de de de de de de",
    "zh": "zh zh-Hans zh_CN zh_CN zh zh zh",
    "zh-CN": "zh-rCN zh-Hans zh_CN zh_CN zh_CN zh_CN zh-CN",
    "zh-TW": "zh-rTW zh-Hant zh_TW zh_TW zh_TW zh_TW zh-TW",
    "zh-HK": "zh-rHK zh-HK zh_HK zh_HK zh_HK zh_HK zh-HK",
    "zh-Hant": "b+zh+Hant zh-Hant zh_TW zh_TW zh_TW zh_Hant zh-Hant",
    "pt-BR": "pt-rBR pt-BR pt_BR pt_BR pt_BR pt_BR pt-BR",
    "es-419": "b+es+419 es-419 es_419 es_419 es_419 es_419 es-419",
    "sr-Latn": "b+sr+Latn sr-Latn sr_Latn sr@latin sr_Latn sr_Latn sr-Latn",
    "he": "iw he he he he he he",
}


@pytest.mark.parametrize("tag", SPELLINGS)
def test_each_platform_has_its_spelling_and_all_are_read_back(tag):
    own = [spelling(tag, platform) for platform in PLATFORMS]
    assert own == SPELLINGS[tag].split()
    assert set(own) <= set(spellings(tag))
    for name in spellings(tag):
        assert parse_language(tag_of(name))[:2] == tag[:2]
        assert is_spelling_of(name, tag_of(name))


@pytest.mark.parametrize(
    ("tag", "same", "different"),
    [
        ("zh-CN", "zh zh_Hans zh-cn ZH_cn b+zh+Hans cn zh-CHS", "zh-TW zh-Hant zh_HK"),
        ("zh-TW", "zh-Hant zh_Hant_TW tw", "zh zh-HK"),
        ("de", "de_DE de-rDE", "de_AT"),
        ("pt-BR", "pt_BR", "pt pt_PT"),
        ("sr-Latn", "sr@latin", "sr"),
        ("nb", "no nb_NO", "nn"),
    ],
)
def test_only_what_goes_without_saying_may_differ(tag, same, different):
    assert [name for name in f"{same} {different}".split() if is_spelling_of(name, tag)] == same.split()


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("res/values-zh-rCN/strings.xml", ["zh-rCN"]),
        ("res/values-b+sr+Latn/a.xml", ["b+sr+Latn"]),
        ("src/app/api/app_de_DE.ts", ["de_DE"]),
        ("en-US/Resources.en-US.resw", ["en-US", "en-US"]),
        ("res/values-night/it-works.md", []),
        ("docs/os/io.md", []),
    ],
)
def test_languages_are_found_in_paths(path, names):
    assert [path[start:end] for start, end in language_marks(path)] == names
