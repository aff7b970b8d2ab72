"""Two catalogues are paired by their keys."""

import json
import random

import pytest

import xindaya


@pytest.fixture
def align(tmp_path):
    def align(suffix, one, other, target="de", other_suffix=None, **options):
        paths = tmp_path / f"en.{suffix}", tmp_path / f"other.{other_suffix or suffix}"
        for path, content in zip(paths, (one, other), strict=True):
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        alignment = xindaya.align_sentences(*paths, source="en", target=target, **options)
        for side in ("source_indices", "target_indices"):
            indices = sorted(at for bead in alignment.beads for at in getattr(bead, side))
            assert indices == list(range(len(indices)))
        return alignment

    return align


def texts(alignment):
    return [(bead.source, bead.target) for bead in alignment.beads]


def pairs(alignment):
    return [pair for pair in texts(alignment) if all(pair)]


def android(messages):
    return (
        "<resources>"
        + "".join(f'<string name="{k}">{v}</string>' for k, v in messages.items())
        + "</resources>"
    )


def po(messages):
    return "".join(f'msgid "{key}"\nmsgstr "{text}"\n\n' for key, text in messages.items())


def xliff(messages):
    units = "".join(f'<trans-unit id="{k}"><source>{v}</source></trans-unit>' for k, v in messages.items())
    return f'<xliff version="1.2"><file original="{len(units)}.txt"><body>{units}</body></file></xliff>'


ENGLISH = {"yes": "Yes", "no": "No", "cancel": "Cancel", "help": "Help"}
GERMAN = {"cancel": "Abbrechen", "open": "Öffnen", "yes": "Ja", "no": "Nein"}
FORMATS = [
    ("json", dict),
    ("json", lambda messages: {"dialog": messages, "title": "{name}"}),
    ("json", lambda messages: {messages["yes"]: messages}),
    ("json", lambda messages: {key: {"message": text} for key, text in messages.items()}),
    ("json", lambda messages: [{"id": key, "defaultMessage": text} for key, text in messages.items()]),
    ("json", lambda messages: [{"key": f"{key}_button", "label": text} for key, text in messages.items()]),
    ("arb", lambda messages: messages | {"@yes": {"description": "A button"}}),
    ("xml", android),
    ("po", po),
    ("xlf", xliff),
]


@pytest.mark.parametrize("presplit", [False, True])
@pytest.mark.parametrize(("suffix", "written"), FORMATS)
def test_keys_pair_in_any_order_and_missing_ones_stay_unpaired(align, suffix, written, presplit):
    alignment = align(suffix, written(ENGLISH), written(GERMAN), presplit=presplit)
    found = [pair for pair in texts(alignment) if "{name}" not in pair]
    assert found == [("Yes", "Ja"), ("No", "Nein"), ("Cancel", "Abbrechen"), ("Help", ""), ("", "Öffnen")]
    assert {bead.confidence for bead in alignment.beads} == {1}


@pytest.mark.parametrize("seed", range(5))
def test_the_pairs_are_those_of_the_shared_keys(align, seed):
    chance = random.Random(seed)
    one, other = (chance.sample(range(30), 20) for _ in range(2))
    alignment = align("json", {key: f"Door {key}" for key in one}, {key: f"Tür {key}" for key in other})
    assert pairs(alignment) == [(f"Door {key}", f"Tür {key}") for key in one if key in other]


def test_nested_keys_pair_with_dotted_ones_and_with_another_format(align):
    assert pairs(align("json", {"a": {"b": "Yes", "c": "No"}}, {"a.c": "Nein"})) == [("No", "Nein")]
    assert len(pairs(align("json", ENGLISH, android(GERMAN), other_suffix="xml"))) == 3


def test_a_message_of_several_sentences(align):
    one = {"a": "It failed. Try again.", "b": "It is late. Go home."}
    other = {"b": "Es ist spät, geh heim.", "a": "Es ging schief. Versuche es wieder."}
    assert texts(align("json", one, other)) == [
        ("It failed.", "Es ging schief."),
        ("Try again.", "Versuche es wieder."),
        ("It is late. Go home.", "Es ist spät, geh heim."),
    ]


def plurals(**forms):
    items = "".join(f'<item quantity="{form}">{text}</item>' for form, text in forms.items())
    return f'<resources><plurals name="files">{items}</plurals></resources>'


TEMPLATE = 'msgid "One file"\nmsgid_plural "Many files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
ONE_FORM = 'msgid ""\nmsgstr "Plural-Forms: nplurals=1; plural=0;\\n"\n\n'


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("json", {"n_one": "One file", "n_other": "Many files"}, {"n_other": "多个文件"}),
        ("json", {"n_one": "One file", "n_other": "Many files"}, {"n": "多个文件"}),
        ("json", {"n": {"one": "One file", "other": "Many files"}}, {"n": {"other": "多个文件"}}),
        ("json", {"n": "One file | Many files"}, {"n": "多个文件"}),
        ("xml", plurals(one="One file", other="Many files"), plurals(other="多个文件")),
        ("po", TEMPLATE, ONE_FORM + 'msgid "One file"\nmsgid_plural "Many files"\nmsgstr[0] "多个文件"\n'),
    ],
)
def test_a_languages_only_form_translates_the_plural(align, suffix, one, other):
    assert texts(align(suffix, one, other, "zh")) == [("One file", ""), ("Many files", "多个文件")]


def test_a_key_that_only_ends_like_a_plural_is_its_own(align):
    one = {"tab": "Tab", "tab_other": "Other", "kind": {"tea": "Tea", "other": "Else"}}
    other = {"tab": "Reiter", "kind": {"other": "Sonst", "tea": "Tee"}}
    assert pairs(align("json", one, other)) == [("Tab", "Reiter"), ("Tea", "Tee"), ("Else", "Sonst")]


def test_plural_forms_pair_by_category(align):
    russian = plurals(other="Прочие файлы", few="Несколько файлов", one="Один файл")
    assert texts(align("xml", plurals(one="One file", other="Many files"), russian, "ru")) == [
        ("One file", "Один файл"),
        ("Many files", "Прочие файлы"),
        ("", "Несколько файлов"),
    ]


def test_an_icu_message_is_paired_whole_and_serves_as_a_memory(align, tmp_path):
    one = "{n, plural, one {It is done. One file is left.} other {It is done. # files are left.}}"
    other = "{n, plural, other {完成了。还剩 # 个文件。}}"
    alignment = align("arb", {"left": one}, {"left": other}, "zh")
    assert texts(alignment) == [(one, other)]
    alignment.write(memory := tmp_path / "memory.tmx")
    xindaya.load("rules", source="en", target="zh").translate_file(
        tmp_path / "en.arb", tmp_path / "zh.arb", memory=memory
    )
    assert json.loads((tmp_path / "zh.arb").read_bytes())["left"] == other


def test_a_fuzzy_entry_is_not_paired_and_a_context_is_part_of_the_key(align):
    def entries(*rows):
        return "".join(
            f'{flag}msgctxt "{where}"\nmsgid "Open"\nmsgstr "{text}"\n\n' for flag, where, text in rows
        )

    template = entries(("", "verb", ""), ("", "state", ""), ("", "door", ""))
    german = entries(("#, fuzzy\n", "door", "Zu"), ("", "state", "Offen"), ("", "verb", "Öffnen"))
    assert pairs(align("pot", template, german, other_suffix="po")) == [("Open", "Öffnen"), ("Open", "Offen")]


def test_an_index_is_no_key_in_lists_of_different_lengths(align):
    steps = ["Boil 500 ml of water.", "Wait for 3 minutes.", "Add 20 g of tea.", "Pour it into 4 cups."]
    chinese = ["烧开 500 ml 水。", "加 20 g 茶。", "倒进 4 个杯子。"]
    found = pairs(align("json", {"yes": "Yes", "steps": steps}, {"steps": chinese, "yes": "是"}, "zh"))
    assert found[0] == ("Yes", "是") and found[-1] == (steps[3], chinese[2])


def test_catalogues_with_no_key_in_common_are_not_paired(align, caplog):
    assert pairs(align("json", {"yes": "Yes"}, {"cancel": "Abbrechen"})) == []
    assert "no key in common" in caplog.text
