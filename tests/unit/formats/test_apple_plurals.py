"""Apple's .stringsdict and .xcstrings, whose entries have variables, plural forms and variants."""

import io
import json
import plistlib
import random

import pytest

from tests.support.apple_java import FORMAT, localized, plural, stringsdict, unit, variable, xcstrings
from tests.support.documents import backwards, identity, opened, shouting, texts, translated
from tests.support.paths import TESTS
from xindaya import InputError
from xindaya.core.languages import parse_language
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.apple.json_splicing import JsonText
from xindaya.formats.documents.catalogues.apple.variables import resolved
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.formats.documents.registry import open_document, parse_entries

CUPS = {FORMAT: "%#@cups@", "cups": variable(zero="No cups", one="One cup", other="%lld cups")}
REVIEW = "needs_review"


def entries(data, format, tag=None):
    return parse_entries(DocumentInput("a", data, target=tag and parse_language(tag), tag=tag), format)


def sample(format):
    return (TESTS / f"samples/tea.{format}").read_bytes()


def localizations(data, language):
    strings = json.loads(data)["strings"]
    return {
        key: one["localizations"][language]
        for key, one in strings.items()
        if language in one.get("localizations", ())
    }


@pytest.mark.parametrize(
    ("target", "forms"),
    [
        ("de", {"zero": "NO CUPS", "one": "ONE CUP", "other": "%lld CUPS"}),
        ("zh", {"zero": "NO CUPS", "other": "%lld CUPS"}),
        # Russian's `one` is for 21 too, and Latvian's `zero` for 10.
        ("ru", {"zero": "NO CUPS", **dict.fromkeys(["one", "few", "many", "other"], "%lld CUPS")}),
        ("lv", dict.fromkeys(["zero", "one", "other"], "%lld CUPS")),
    ],
)
def test_a_variable_gets_the_targets_forms(target, forms):
    result = translated(stringsdict(a=CUPS), "stringsdict", target=target)
    assert result == stringsdict(a={FORMAT: "%#@cups@", "cups": variable(**forms)})


def test_a_form_that_the_source_lacks_is_translated_with_an_example():
    source = stringsdict(a={FORMAT: "%#@n@", "n": variable(other="%lld杯茶")})
    english = {"1杯茶": "1 cup", "5杯茶": "5 cups"}
    result = translated(source, "stringsdict", lambda text, _: english.get(text, text), "zh", "en")
    assert plistlib.loads(result)["a"]["n"] == variable(one="%lld cup", other="%lld cups")


def test_nested_variables_and_variants_are_translated():
    def entry(change, **more):
        pots = variable(**{name: change("in %lld pots") for name in more}, other=change("in %lld pots"))
        nested = {FORMAT: "%#@cups@", "cups": variable(other=change("%lld cups %#@pots@")), "pots": pots}
        devices = {"mac": nested, "iphone": {"NSStringVariableWidthRuleType": {"20": change("tea")}}}
        return {"NSStringDeviceSpecificRuleType": devices}

    source = stringsdict(a=entry(str, one=True))
    result = translated(source, "stringsdict", target="ja")
    assert plistlib.loads(result)["a"] == entry(
        lambda text: text.upper().replace("LLD", "lld").replace("@POTS", "@pots")
    )
    assert [one.key for one in opened(source, "stringsdict", "ja").units()] == [
        "a[device:mac/cups/other]",
        "a[device:mac/pots/other]",
        "a[device:iphone/width:20]",
    ]


def test_a_variable_that_changes_places_is_numbered():
    source = stringsdict(a={FORMAT: "%@ pours %#@cups@ now", "cups": variable(other="%lld of %@")})
    entry = plistlib.loads(translated(source, "stringsdict", backwards, target="zh"))["a"]
    assert entry == {FORMAT: "NOW %2$#@cups@ POURS %1$@", "cups": variable(other="%lld OF %@")}


def test_a_translation_may_rename_its_variables():
    source = entries(stringsdict(a=CUPS, b=CUPS), "stringsdict")
    german = {FORMAT: "%#@tassen@", "tassen": variable("ld", one="Eine Tasse", other="%ld Tassen")}
    target = entries(stringsdict(a=german), "stringsdict")
    assert list(target.entries) == ["a"]
    assert target.updated(source, {"a": None, "b": target.entries["a"]}) == stringsdict(b=german)
    assert target.updated(source, {"a": source.entries["a"]}) == stringsdict(a=CUPS)
    names = [
        {(one.key, one.form) for one in opened(file.request.data, "stringsdict").messages}
        for file in (target, source)
    ]
    assert names[0] < names[1]


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_a_stringsdict_is_rebuilt_from_its_entries(end):
    source = entries(sample("stringsdict").replace(b"\n", end), "stringsdict")
    assert source.note("cups") == "On the tray"
    for keys in ([], ["cups"], ["warm", "welcome"]):
        part = entries(source.extracted(keys), "stringsdict")
        assert list(part.entries) == keys
        assert part.updated(source, source.entries) == source.request.data


def test_an_entry_takes_the_type_that_its_source_now_has():
    target = entries(stringsdict(a={FORMAT: "%#@n@", "n": variable("d", other="%d Tassen")}), "stringsdict")
    source = entries(stringsdict(a={FORMAT: "%#@n@", "n": variable("f", other="%f cups")}), "stringsdict")
    assert target.updated(source, source.entries) == source.request.data


def test_forms_resolve_to_whole_format_strings():
    forms = {"": "%@ has %#@cups@, 5%%", "cups/one": "a cup %#@pots@", "cups/other": "%d cups %3$#@pots@"}
    forms |= {"pots/other": "in %lu pots %#@pots@"}
    assert resolved(forms)["cups/other"] == "%1$@ has %2$d cups in %3$lu pots %4$#@pots@, 5%%"
    assert list(resolved(forms)) == ["cups/one", "cups/other", "pots/other"]
    assert resolved({"device:mac/one": "%(name)@ %lld"}) == {"device:mac/one": "%1$@ %2$lld"}


@pytest.mark.parametrize(
    ("format", "data", "message"),
    [
        ("stringsdict", b"<plist><array/></plist>", "is no .stringsdict"),
        ("stringsdict", b"<plist><dict>\n<key>a</key></dict></plist>", "line 2: each <key>"),
        ("stringsdict", plistlib.dumps({}, fmt=plistlib.FMT_BINARY), "compiled"),
        ("xcstrings", b'{\n<<<<<<< HEAD\n"strings": {}}', "line 2: this is not valid JSON"),
        ("xcstrings", b'{"a": "b"}', "is no string catalogue"),
        ("xcstrings", b'{"sourceLanguage": "en", "strings": []}', "is no string catalogue"),
        ("xcstrings", xcstrings({"a": localized(en=unit(1))}), "line 4: Xcode would not read"),
        ("xcstrings", xcstrings({"a": localized(de=plural(other=None))}), "line 4: Xcode would not read"),
    ],
)
def test_a_fault_is_named(format, data, message):
    with pytest.raises(InputError, match=message):
        entries(data, format, "de")


def test_a_string_catalogue_gains_one_language_and_nothing_else():
    def catalogue(**german):
        def own(key):
            return {"de": unit(german[key], REVIEW)} if key in german else {}

        return xcstrings(
            {
                "": {},
                "Brand": {"shouldTranslate": False},
                "done": localized(de=unit("Fertig", REVIEW), en=unit("Done")),
                "fresh": localized(**{"de": unit("Fresh", "new")} | own("fresh"), en=unit("Fresh")),
                "Gone": {"extractionState": "stale"},
                "Green tea": localized(**own("key")) if german else {},
                "lid": {"comment": "A verb", **localized(**own("lid"), en=unit("Open"), fr=unit("Ouvrir"))},
            }
        )

    expected = catalogue(fresh="FRESH", key="GREEN TEA", lid="OPEN")
    assert translated(catalogue(), "xcstrings") == expected
    assert translated(expected, "xcstrings", backwards) == expected
    windows = translated(catalogue().replace(b"\n", b"\r\n"), "xcstrings")
    assert windows == expected.replace(b"\n", b"\r\n")
    filter = opened(catalogue(), "xcstrings", "de")
    assert (filter.already_translated, filter.source, filter.notices) == (1, "en", [])
    assert [(one.key, one.note) for one in filter.units()] == [
        ("fresh", ""),
        ("Green tea", ""),
        ("lid", "A verb"),
    ]


def test_variations_substitutions_and_string_sets_follow_the_source():
    phrases = {"stringSet": {"state": "new", "values": ["Brew in ${applicationName}", "Make tea"]}}
    root = json.loads(sample("xcstrings"))
    root["strings"]["Brew"] = localized(en=phrases)
    polish = localizations(translated(json.dumps(root), "xcstrings", target="pl"), "pl")
    many = dict.fromkeys(["few", "many", "other"], "%arg CUPS")
    cups = {"argNum": 2, "formatSpecifier": "lld", **plural(REVIEW, one="%arg CUP", **many)}
    assert polish["served"] == {
        **unit("%1$@ POURED %#@cups@ TODAY.", REVIEW),
        "substitutions": {"cups": cups},
    }
    assert list(polish["%lld cups"]["variations"]["plural"]) == ["few", "many", "one", "other"]
    devices = {"mac": unit("CLICK THE LID", REVIEW), "other": unit("TAP THE LID", REVIEW)}
    assert polish["lid.touch"] == {"variations": {"device": devices}}
    assert polish["Brew"] == {
        "stringSet": {"state": REVIEW, "values": ["BREW IN ${applicationName}", "MAKE TEA"]}
    }


@pytest.mark.parametrize(
    ("tag", "present", "expected"),
    [
        ("zh-CN", "de", "zh-Hans"),
        ("zh", "zh-Hant", "zh-Hans"),
        ("zh-TW", "zh-Hans", "zh-Hant"),
        ("zh-HK", "zh-Hant", "zh-HK"),
        ("zh-Hans", "zh_CN", "zh_CN"),
        ("zh-CN", "zh", "zh"),
        ("de-DE", "de", "de"),
        ("de-AT", "de", "de-AT"),
        ("pt-BR", "pt-PT", "pt-BR"),
        ("en-US", "de", "en-US"),
    ],
)
def test_the_language_is_spelt_as_the_file_or_else_apple_does(tag, present, expected):
    data = xcstrings({"a": {"localizations": {"en": unit("Tea"), present: unit("Tee")}}})
    assert entries(data, "xcstrings", tag).language == expected


def test_the_source_language_is_never_overwritten():
    assert translated(sample("xcstrings"), "xcstrings", shouting, "zh", "en") == sample("xcstrings")


def test_states_are_read_and_written():
    states = ["translated", REVIEW, "stale", "new"]
    strings = {name: localized(de=unit("Tee", name)) for name in states}
    strings["mixed"] = localized(
        de={"variations": {"plural": {"one": unit("a", REVIEW), "other": unit("b")}}}
    )
    file = entries(xcstrings(strings), "xcstrings", "de")
    assert [entry.state for entry in file.entries.values()] == [State.TRANSLATED, *[State.NEEDS_REVIEW] * 4]
    changes = {
        "translated": Entry({"": "Tee"}, state=State.MACHINE),
        REVIEW: Entry({"": "Tee"}, state=State.APPROVED),
    }
    written = localizations(file.updated(file, changes), "de")
    assert (written["translated"], written[REVIEW]) == (unit("Tee", REVIEW), unit("Tee"))


def test_an_empty_translation_of_an_empty_key_stays():
    file = entries(xcstrings({"": localized(de=unit(""))}), "xcstrings", "de")
    assert file.updated(file, {"": Entry({}, state=State.NEW)}) == file.request.data


def test_a_localization_is_rebuilt_from_its_forms_under_any_key():
    def substitution(number, specifier, other):
        return {"argNum": number, "formatSpecifier": specifier, **plural(one="eine", other=other)}

    substitutions = {"other": substitution(2, ".1f", "%arg l"), "x": substitution(1, "lld", "%arg für %3$@")}
    german = {**unit("%#@other@ in %#@x@"), "substitutions": substitutions}
    file = entries(xcstrings({"a": localized(de=german), "b": {}}), "xcstrings", "de")
    assert file.entries["a"].texts[""] == "%2$#@other@ in %1$#@x@"
    moved = file.updated(file, {"a": None, "b": Entry(file.entries["a"].texts)})
    assert moved == xcstrings({"a": {}, "b": localized(de=german)})


def test_a_copy_of_a_string_catalogue_follows_its_source():
    old = {"a": localized(de=unit("Alt"), en=unit("Old")), "gone": localized(de=unit("Weg"))}
    source = entries(xcstrings({"a": localized(en=unit("New")), "b": {"comment": "B"}}), "xcstrings", "de")
    changes = {"a": Entry({"": "Neu"}), "b": Entry({"": "Be"}), "gone": None}
    assert entries(xcstrings(old), "xcstrings", "de").updated(source, changes) == xcstrings(
        {"a": localized(de=unit("Neu"), en=unit("New")), "b": {"comment": "B", **localized(de=unit("Be"))}}
    )


def test_a_reader_gets_the_language_that_it_names():
    data = xcstrings({"a": localized(de=unit("Tee"), en=unit("Tea"), zh_Hans=unit("茶")), "Pot": {}})
    for language, expected in {"de": ["Tee"], "zh": ["茶"], "en": ["Tea", "Pot"]}.items():
        document = open_document(io.BytesIO(data), "xcstrings", source=language)
        assert ([one.segment.text for one in document.fragments], document.source) == (expected, language)
    assert texts(data, "xcstrings") == ["Tea", "Pot"]
    assert texts(translated(xcstrings({"Pot": {}}), "xcstrings", identity), "xcstrings") == ["Pot"]


def test_spliced_json_is_what_writing_it_afresh_gives():
    chance = random.Random(2)

    def tree(depth):
        names = sorted(chance.sample('ab"茶', chance.randint(1, 4)))
        return {
            name: tree(depth - 1) if depth and chance.random() < 0.6 else chance.choice([1, "}", ["x"]])
            for name in names
        }

    for style in ({"indent": "\t"}, {"indent": 2, "separators": (",", " : ")}, {"separators": (",", ":")}):
        for _ in range(100):
            old, new = tree(2), tree(2)
            before, after = (json.dumps(one, ensure_ascii=False, **style) for one in (old, new))
            assert JsonText(before).rewritten(old, new) == after
