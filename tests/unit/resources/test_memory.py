"""Translation memories: exact and fuzzy matches, and the index that is kept."""

import json
import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support.command import invoke
from tests.support.documents import backwards
from tests.support.paths import FIXTURES
from tests.support.scripted import kinds, translator
from xindaya import Constraint, InputError, Mark, Memory, Segment, Span, load, load_memory
from xindaya.resources import memory_files
from xindaya.resources.memory_index import build_index

PAIRS = [
    ("The door is shut.", "Die Tür ist alt."),
    ("The door is shut.", "Die Tür ist zu."),
    ("It rains. We stay in.", "Bei Regen bleiben wir hier."),
    ("Press the red button to stop.", "Zum Anhalten den roten Knopf drücken."),
    ("Hello, {name}!", "Hallo!"),
    ("Two lines", "Zwei\nZeilen"),
    ("Unfinished", " "),
]
MEMORY = Memory(PAIRS)


def recalled(text, **options):
    translate, engine = translator()
    return translate.translate(text, memory=MEMORY, **options), engine.seen


def test_exact_matches_are_reused_and_never_reach_the_engine():
    result, seen = recalled("- The  door is shut. Come on. It rains. We stay in.")
    assert (result.text, seen) == ("- Die Tür ist zu. COME ON. Bei Regen bleiben wir hier.", ["Come on."])
    assert [(match.percent, match.source) for match in result.matches] == [(100, (2, 20)), (100, (30, 51))]


def test_another_past_translation_is_an_alternative():
    (other,) = recalled("The door is shut.")[0].alternatives
    assert (other.text, other.matches[0].percent) == ("Die Tür ist alt.", 100)


def test_a_close_match_is_an_alternative_with_its_percentage():
    result, _ = recalled("Go. Press the green button to stop.")
    (other,) = result.alternatives
    assert (result.text, result.matches) == ("GO. PRESS THE GREEN BUTTON TO STOP.", ())
    assert other.text == "GO. Zum Anhalten den roten Knopf drücken."
    assert other.to_dict()["matches"][0]["percent"] == 83


def test_another_case_or_stop_is_close_but_not_exact():
    assert recalled("the door is shut!")[0].alternatives[0].matches[0].percent == 99


def test_a_match_keeps_lines_and_is_checked():
    assert recalled("Two lines")[0].text == "Zwei Zeilen"
    assert recalled("Unfinished")[0].text == "UNFINISHED"
    assert kinds(recalled("Hello, {name}!")[0]) == ["constraint"]


def test_a_memory_outranks_a_glossary_and_shows_as_a_step():
    result, _ = recalled("The door is shut.", glossary={"door": "Pforte"}, evidence=True)
    assert (result.text, [step.kind for step in result.steps]) == ("Die Tür ist zu.", ["memory"])


def test_markup_finds_its_words_in_a_past_translation():
    memory = Memory([("one two three four five", "Five, four and three, two, one")])
    segment = Segment("one two three four five", marks=(Mark(Span(4, 7), "b"),))
    result = translator(backwards)[0].translate(segment, memory=memory)
    assert [mark.span.of(result.text) for mark in result.marks] == ["two"]


def distance(first, second):
    row = range(len(second) + 1)
    for index, word in enumerate(first, 1):
        previous, row = row, [index]
        for at, other in enumerate(second):
            row.append(min(previous[at] + (word != other), previous[at + 1] + 1, row[at] + 1))
    return row[-1]


@given(st.integers())
def test_the_index_finds_what_comparing_every_pair_does(seed):
    chance = random.Random(seed)
    wanted, *sources = (chance.choices("abc茶水", k=chance.randint(1, 7)) for _ in range(40))
    percents = (
        100 * (max(len(wanted), len(one)) - distance(wanted, one)) // max(len(wanted), len(one))
        for one in sources
    )
    memory = Memory((" ".join(source), str(number)) for number, source in enumerate(sources))
    expected = sorted((percent for percent in percents if percent >= 60), reverse=True)[:3]
    assert [match.percent for match in memory.search(" ".join(wanted))] == expected


@pytest.fixture
def large(tmp_path):
    path = tmp_path / "memory.tsv"
    path.write_text("en\tde\n" + "".join(f"Open door {n}.\tÖffne Tür {n}.\n" for n in range(3000)), "utf-8")
    return path


def test_an_index_is_kept_until_its_file_changes(large, home, monkeypatch):
    load_memory(large, source="en", target="de")
    with monkeypatch.context() as patched:
        patched.setattr(memory_files, "build_index", None)
        assert (
            load_memory(large, source="en", target="de").exact("Open door 7.").past_target == "Öffne Tür 7."
        )
    large.write_text(large.read_text("utf-8").replace("Tür", "Tor"), "utf-8")
    assert load_memory(large, source="en", target="de").exact("Open door 7.").past_target == "Öffne Tor 7."
    assert len(list(home.glob("memories/*"))) == 1
    assert load_memory(large, source="de", target="en").exact("Öffne Tor 7.").past_target == "Open door 7."


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: data[:-99], lambda data: data[:-99] + bytes(99)]
)
def test_a_spoilt_index_is_made_again(large, home, spoil):
    load_memory(large)
    (index,) = home.glob("memories/*")
    index.write_bytes(spoil(index.read_bytes()))
    assert load_memory(large).exact("Open door 7.").past_target == "Öffne Tür 7."


def test_an_index_holds_no_plain_text(large, home):
    memory = load_memory(large)
    (index,) = home.glob("memories/*")
    assert not [word for word in ("Open", "door", "Öffne", "Tür") if word.encode() in index.read_bytes()]
    assert memory.search("Open the door 7.")[0].past_target == "Öffne Tür 7."


def test_the_same_text_is_hashed_otherwise_in_another_memory():
    one, other = (
        build_index([("Open the door.", "Öffne die Tür.", None)], secret) for secret in (b"a", b"b")
    )
    assert set(one.keys).isdisjoint(other.keys) and set(one.hashes).isdisjoint(other.hashes)
    assert one.texts.tobytes() != other.texts.tobytes() and one.pair(0) == other.pair(0)


def test_an_index_goes_when_its_file_is_deleted_or_cut_down(large, home, tmp_path):
    load_memory(copy := shutil.copy(large, tmp_path / "copy.tsv"))
    load_memory(large)
    assert len(list(home.glob("memories/*"))) == 2
    copy.unlink()
    large.write_text("en\tde\nYes\tJa\n", "utf-8")
    assert len(load_memory(large)) == 1
    assert not list(home.glob("memories/*"))


def test_an_index_of_an_earlier_version_is_replaced(home, large):
    load_memory(large)
    (index,) = home.glob("memories/*")
    shutil.copy(FIXTURES / "memory-v3.index", index.with_name(f"{index.name.partition('-')[0]}-3-0.index"))
    index.unlink()
    assert len(load_memory(large)) == 3000 and list(home.glob("memories/*")) == [index]


def test_an_index_in_plain_text_is_deleted(home):
    (home / "memories").mkdir(parents=True)
    shutil.copy(FIXTURES / "memory-v2.index", home / "memories" / "0123456789abcdef-2-0123456789abcdef.index")
    xindaya.load("rules", source="en", target="zh")
    assert not list(home.glob("memories/*"))


def test_a_store_that_cannot_be_written_costs_only_time(large, home):
    home.write_text("")
    assert len(load_memory(large)) == 3000


def test_the_command(tmp_path):
    (tmp_path / "past.zh").write_text("我喜欢喝茶。\n", "utf-8")
    (tmp_path / "past.en").write_text("Tea is my drink.\n", "utf-8")
    arguments = ["--from", "zh", "--to", "en", "-m", "rules", "--memory", tmp_path / "past", "--json"]
    result = invoke("translate", *arguments, stdin="我喜欢喝茶。\n我喜欢喝水。\n".encode())
    same, close = map(json.loads, result.stdout.splitlines())
    assert same["text"] == close["alternatives"][0]["text"] == "Tea is my drink."
    assert close["alternatives"][0]["matches"][0]["percent"] == 80


def test_code_is_told_from_the_same_word_in_a_past_translation():
    segment = Segment("use GIT or git", (Constraint(Span(4, 7)),), (Mark(Span(4, 7), "code"),))
    result = translator(backwards)[0].translate(segment, memory=Memory([(segment.text, "GIT OR GIT USE")]))
    assert result.marks[0].span == (7, 10)


def test_markup_that_shares_no_word_with_its_draft_goes_by_forced_links():
    segment = Segment("red big house", marks=(Mark(Span(4, 7), "b"),))
    memory = Memory([(segment.text, "a b cccccccccccc")])
    result = translator()[0].translate(segment, memory=memory)
    assert (result.marks[0].span.of(result.text), kinds(result)) == ("b", [])


def test_a_catalogue_reuses_its_old_translations_with_their_markup(tmp_path):
    pairs = {
        "_Save file": "Datei _speichern",
        "Disk %s is 90%% full": "Platte %s ist zu 90%% voll",
        "Read <b>the guide</b> now.": "Jetzt <b>the guide</b> lesen.",
    }
    for name, keeps in (("old.po", True), ("new.po", False)):
        entries = (f'msgid "{source}"\nmsgstr "{target * keeps}"\n' for source, target in pairs.items())
        (tmp_path / name).write_text("\n".join(entries))
    translator()[0].translate_file(tmp_path / "new.po", tmp_path / "out.po", memory=tmp_path / "old.po")
    assert all(f'msgstr "{target}"' in (tmp_path / "out.po").read_text() for target in pairs.values())


def test_a_review_says_100_percent_only_of_a_matched_sentence(tmp_path):
    (tmp_path / "past.tsv").write_text("The door is open.\t门开着。\n", encoding="utf-8")
    (tmp_path / "new.txt").write_text("The door is open.\nThe door is open. I like cats.\n", encoding="utf-8")
    translator = load("rules", source="en", target="zh")
    options = {"memory": tmp_path / "past.tsv", "review": tmp_path / "review.tsv"}
    translator.translate_file(tmp_path / "new.txt", tmp_path / "out.txt", **options)
    rows = (tmp_path / "review.tsv").read_text(encoding="utf-8-sig").splitlines()[1:]
    assert [row.split("\t")[4] for row in rows] == ["100%: from the memory."] * 2 + [""]


def test_a_document_given_as_a_memory_names_the_command_that_makes_one(tmp_path):
    (tmp_path / "manual.docx").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="xindaya align sentences"):
        load_memory(tmp_path / "manual.docx", source="en", target="zh")
