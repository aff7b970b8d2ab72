"""The contract of every format's `Entries`. A new format needs only its file in tests/samples."""

import difflib
import random
from functools import cache

import pytest

from tests.support.documents import NASTY
from tests.support.entries import filtered, open_filter, read_source, read_target, texts_of
from tests.support.entry_samples import SOURCES
from tests.support.paths import TESTS
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.registry import format_of

FILES = {path.name: (format_of(path), path.read_bytes()) for path in TESTS.glob("samples/tea.*")}
FILES |= {name: (format, text.encode()) for name, (format, text) in SOURCES.items()}
SAMPLES = {name: sample for name, sample in FILES.items() if read_source(*sample)}
each_sample = pytest.mark.parametrize(
    ("format", "data"), [pytest.param(*SAMPLES[name], id=name) for name in sorted(SAMPLES)]
)


@cache
def translation_of(format, data, language="de"):
    """A source, and all of it as the filter translates it."""
    source = read_source(format, data, language)
    return source, read_target(format, filtered(format, data, language), source, language)


def some(keys, seed):
    chance = random.Random(seed)
    return [key for key in keys if chance.random() < 0.4] or [chance.choice(list(keys))]


def changed(format, source, target, changes, language="de"):
    return read_target(format, target.updated(source, changes), source, language)


def removable(target):
    """The keys that can go. An item of an Android array cannot, while its source has it."""
    return [key for key in texts_of(target) if not key.startswith("steps[")]


@each_sample
def test_a_translation_has_the_keys_of_its_source(format, data):
    for language in ("de", "ru", "zh"):
        source, target = translation_of(format, data, language)
        wanted = [
            key for key, one in source.entries.items() if not one.is_locked and any(one.original.values())
        ]
        assert wanted and list(texts_of(target)) == wanted
        assert all(target.place(key) and isinstance(source.note(key), str) for key in wanted)


@each_sample
def test_the_filter_names_the_entry_of_each_message(format, data):
    document, (source, target) = open_filter(format, data, "ru"), translation_of(format, data, "ru")
    if isinstance(document, Catalogue):
        written = {key for key, texts in texts_of(target).items() if texts != source.entries[key].texts}
        assert written <= set(map(document.entry_key, document.messages)) <= source.entries.keys()


@each_sample
def test_no_change_gives_the_same_bytes(format, data):
    source, target = translation_of(format, data)
    assert target.updated(source, {}) == target.request.data
    assert texts_of(changed(format, source, target, target.entries)) == texts_of(target)


@each_sample
def test_an_extract_is_translated_as_the_whole_file_is(format, data):
    for seed, language in enumerate(["de", "ru", "zh"] * 2):
        source, whole = translation_of(format, data, language)
        if source.is_bilingual or source.is_multilingual:
            # The filter leaves the translations that a file has, and an extract has none.
            whole = read_target(
                format, filtered(format, source.extracted(texts_of(whole)), language), source, language
            )
        keys = some(texts_of(whole), seed)
        part = read_target(format, filtered(format, source.extracted(keys), language), source, language)
        assert texts_of(part) == {key: whole.entries[key].texts for key in keys}


@each_sample
def test_changes_read_back_and_leave_the_other_entries(format, data):
    for seed, language in enumerate(["de", "ru", "zh"]):
        source, whole = translation_of(format, data, language)
        target, expected, chance = whole, texts_of(whole), random.Random(seed)
        for step in range(6):
            changes = {}
            for key in some(texts_of(whole), f"{seed} {step}"):
                entry, action = whole.entries[key], chance.choice(["remove", "restore", "edit"])
                if action == "remove" and key in removable(whole):
                    changes[key] = None
                    expected.pop(key, None)
                    continue
                if action == "edit":
                    words = [word for word in chance.sample(NASTY, 3) if word.isprintable()]
                    texts = {form: f"茶 {' '.join(words)} {step}" for form in entry.texts}
                    entry = entry._replace(texts=texts, xml=None)
                changes[key], expected[key] = entry, entry.texts
            target = changed(format, source, target, changes, language)
            assert texts_of(target) == expected


@each_sample
def test_entries_return_to_their_places(format, data):
    source, whole = translation_of(format, data)
    for seed in range(4):
        keys = some(removable(whole), seed)
        without = changed(format, source, whole, dict.fromkeys(keys))
        again = changed(format, source, without, {key: whole.entries[key] for key in keys})
        assert list(texts_of(again).items()) == list(texts_of(whole).items())
        assert all(bool(again.entries[key].xml) == bool(whole.entries[key].xml) for key in keys)


@each_sample
def test_a_new_text_changes_no_other_byte(format, data):
    source, target = translation_of(format, data)
    for key, entry in target.entries.items():
        if key in texts_of(target) and entry.xml is None and len(entry.texts) == 1:
            first, second = (
                changed(format, source, target, {key: entry._replace(texts=dict.fromkeys(entry.texts, word))})
                for word in ("Qq", "Zz")
            )
            assert second.updated(source, {key: first.entries[key]}) == first.request.data
            lines = (one.request.data.splitlines() for one in (target, first))
            blocks = [
                one for one in difflib.SequenceMatcher(None, *lines, False).get_opcodes() if one[0] != "equal"
            ]
            # The other may hold its state.
            assert len(blocks) in (1, 2)


@each_sample
def test_a_file_from_windows_has_the_same_entries_and_keeps_its_line_ends(format, data):
    source, target = translation_of(format, data)
    windows = read_target(format, target.request.data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"), source)
    assert texts_of(windows) == texts_of(target)
    keys = some(removable(target), 0)
    without = changed(format, source, windows, dict.fromkeys(keys))
    again = without.updated(source, {key: target.entries[key] for key in keys})
    assert again.count(b"\n") == again.count(b"\r\n")


@each_sample
def test_a_state_reads_back_where_the_format_has_them(format, data):
    source, target = translation_of(format, data)
    for state in (State.TRANSLATED, State.MACHINE, State.APPROVED, State.NEEDS_REVIEW):
        keys = [key for key in texts_of(target) if target.entries[key].state]
        target = changed(
            format, source, target, {key: target.entries[key]._replace(state=state) for key in keys}
        )
        assert all((target.entries[key].state in CONFIRMED) == (state in CONFIRMED) for key in keys)
