import json
import os
import sqlite3
import threading
from contextlib import closing

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.projects import Folder, counts
from xindaya.project.store import exclusive_run

SOURCE = {"open": "Open the file", "save": "Save the file now", "quit": "Quit the program"}


@pytest.fixture
def project(tmp_path):
    """A project that has been translated once, and in which a person has corrected one string."""
    folder = Folder(tmp_path / "project")
    folder.write("en.json", SOURCE)
    assert counts(folder.sync()) == (3, 0, 0, 0, 0)
    folder.replace("de.json", "SAVE THE FILE NOW", "Datei jetzt speichern")
    assert counts(folder.sync()) == (0, 0, 3, 0, 0)
    return folder


def test_only_a_new_string_goes_to_the_model(project):
    project.write("en.json", {"new": "Make a file", **SOURCE})
    report = project.sync()
    assert (counts(report), project.seen) == ((1, 0, 3, 0, 0), ["Make a file"])
    assert list(project.json("de.json").values())[:3] == [
        "MAKE A FILE",
        "OPEN THE FILE",
        "Datei jetzt speichern",
    ]
    assert report.written == ["de.json", "xindaya.lock"]


def test_a_changed_source_pushes_a_persons_translation_out_and_back(project, tmp_path):
    clone = project.clone(tmp_path / "clone")
    clone.replace("en.json", "Save the file now", "Save the file later")
    report = clone.sync()
    assert counts(report) == (0, 1, 2, 0, 1)
    assert report.review[0] == (
        ("de.json", "key save", "save", "Save the file later", "SAVE THE FILE LATER", "Datei jetzt speichern")
    )
    assert "Datei jetzt speichern" in clone.text("xindaya.lock")
    assert clone.clone(tmp_path / "later").sync().review == report.review

    clone.write("en.json", SOURCE)
    assert (counts(clone.sync()), clone.seen) == ((0, 1, 2, 0, 0), None)
    assert clone.files() == project.files()


@pytest.mark.parametrize(
    "edit", [("de.json", "SAVE THE FILE LATER", "Später"), ("xindaya.lock", "needs-review", "translated")]
)
def test_an_edit_or_a_state_in_the_lock_file_ends_a_review(project, edit):
    project.replace("en.json", "now", "later")
    project.sync()
    project.replace(*edit)
    assert counts(project.sync()) == (0, 0, 3, 0, 0)
    confirmed = project.json("de.json")["save"]
    project.replace("en.json", "later", "soon")
    assert project.sync().review[0].close_match == confirmed


def test_an_edit_of_both_files_wins_and_needs_review(project):
    project.replace("en.json", "Open the file", "Open the folder")
    project.replace("de.json", "OPEN THE FILE", "Ordner öffnen")
    assert (counts(project.sync()), project.seen) == ((0, 1, 2, 0, 1), None)
    assert project.json("de.json")["open"] == "Ordner öffnen"
    project.write("en.json", SOURCE)
    assert (counts(project.sync()), project.json("de.json")["open"]) == ((0, 1, 2, 0, 0), "Ordner öffnen")


def test_translations_from_before_the_first_run_are_peoples_and_their_file_keeps_its_layout(tmp_path):
    project = Folder(tmp_path)
    project.write("en.json", SOURCE)
    project.write(
        "de.json", '{\n\t// geprüft\n\t"quit": "Beenden",\n\t"own": "Nur hier",\n\t"open": "Öffnen"\n}'
    )
    assert counts(project.sync()) == (1, 0, 2, 0, 0)
    assert project.text("de.json") == (
        '{\n\t// geprüft\n\t"quit": "Beenden",\n\t"own": "Nur hier",\n\t"open": "Öffnen",\n'
        '\t"save": "SAVE THE FILE NOW"\n}'
    )
    project.write("en.json", {"open": "Open the file"})
    assert counts(project.sync()) == (0, 0, 1, 2, 0)
    assert "Beenden" in project.text("xindaya.lock")
    assert "SAVE" not in project.text("xindaya.lock") + project.text("de.json")


@pytest.mark.parametrize("is_large", [False, True])
def test_a_new_key_does_not_take_the_place_of_one_that_only_the_target_has(project, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr("xindaya.project.catalogues.target._MOST_ALWAYS_READ_AGAIN", 0)
    project.write("de.json", project.json("de.json") | {"menu": "Nur hier"})
    project.write("en.json", SOURCE | {"menu": {"edit": "Edit the text"}})
    assert "without changing menu" in project.sync().failures["de.json"]
    assert project.json("de.json")["menu"] == "Nur hier"


def test_a_copy_of_the_source_is_no_translation(tmp_path):
    project = Folder(tmp_path)
    project.write("en.json", SOURCE)
    project.write("de.json", SOURCE)
    assert counts(project.sync()) == (3, 0, 0, 0, 0)


def test_an_item_inserted_in_a_list_shifts_its_corrections(tmp_path):
    project = Folder(tmp_path)
    project.write("en.json", {"steps": ["Boil the water", "Pour the tea"]})
    project.sync()
    project.replace("de.json", "BOIL THE WATER", "Wasser kochen")
    project.write("en.json", {"steps": ["Fill the kettle", "Boil the water", "Pour the tea"]})
    assert counts(project.sync()) == (1, 0, 2, 0, 0)
    assert project.json("de.json") == {"steps": ["FILL THE KETTLE", "Wasser kochen", "POUR THE TEA"]}


def test_a_correction_serves_a_new_string_with_the_same_source(project):
    project.write("en.json", SOURCE | {"again": "Save the file now"})
    project.sync()
    assert (project.json("de.json")["again"], project.seen) == ("Datei jetzt speichern", None)


def test_what_has_no_words_is_translated_only_under_its_own_key(tmp_path):
    project = Folder(tmp_path)
    project.write("en.json", {"list": ",", "thousands": ",", "decimals": ".", "yes": "Yes, please"})
    project.write("de.json", {"list": "、", "decimals": ""})
    project.sync()
    assert project.json("de.json") == {"list": "、", "thousands": ",", "decimals": "", "yes": "YES, PLEASE"}


def test_the_other_sentences_of_a_changed_message_stay(tmp_path):
    project = Folder(tmp_path)
    project.write("en.json", {"help": "Welcome back, {name}. Pick a file."})
    project.write("de.json", {"help": "Hallo, {name}. Wähle eine Datei."})
    project.sync()
    project.replace("en.json", "a file", "a folder")
    assert project.sync().review[0].close_match == "Hallo, {name}. Wähle eine Datei."
    assert (project.seen, project.json("de.json")["help"]) == (
        ["Pick a folder."],
        "Hallo, {name}. PICK A FOLDER.",
    )


def test_an_emptied_translation_is_made_again(project):
    project.replace("de.json", "OPEN THE FILE", "")
    project.sync()
    assert project.json("de.json")["open"] == "OPEN THE FILE"


def test_a_deleted_target_is_made_again_with_its_corrections(project, tmp_path):
    (project.path / "de.json").unlink()
    clone = project.clone(tmp_path / "clone")
    project.script = str.title
    project.sync()
    assert list(project.json("de.json").values()) == [
        "Open The File",
        "Datei jetzt speichern",
        "Quit The Program",
    ]
    assert "held people's translations" in clone.sync().warnings[0]["message"]


def test_a_renamed_file_takes_its_target_along_and_a_deleted_one_leaves_it(tmp_path):
    project = Folder(tmp_path, [("en/*", "{lang}/{path}")])
    project.write("en/a.json", SOURCE)
    project.write("en/other.json", {"yes": "Yes, please"})
    project.sync()
    project.replace("de/a.json", "OPEN THE FILE", "Öffnen")
    translated = project.text("de/a.json")
    (tmp_path / "en/a.json").rename(tmp_path / "en/b.json")
    assert (counts(project.sync()), project.seen) == ((0, 0, 4, 0, 0), None)
    assert (project.text("de/b.json"), (tmp_path / "de/a.json").exists()) == (translated, False)

    (tmp_path / "en/b.json").unlink()
    assert [counts(project.sync()) for _ in "12"] == [(0, 0, 1, 3, 0), (0, 0, 1, 0, 0)]
    (tmp_path / "de/b.json").unlink()
    project.sync()
    assert "Öffnen" in project.text("xindaya.lock")
    assert "de/b.json" not in project.text("xindaya.lock")


def test_a_language_that_is_respelt_keeps_its_record(tmp_path):
    project = Folder(tmp_path, targets=["zh"])
    project.script = lambda text: "文件"
    project.write("en.json", SOURCE)
    project.sync()
    project.replace("xindaya.toml", '"zh"', '"zh-CN"')
    assert counts(project.sync()) == (0, 0, 3, 0, 0)
    assert "\tperson\t" not in project.text("xindaya.lock")


def test_two_regions_that_are_translated_alike_each_keep_their_corrections(tmp_path):
    project = Folder(tmp_path, targets=["zh-CN", "zh-SG"])
    project.script = lambda text: "文件"
    project.write("en.json", {"taxi": "Call a taxi"})
    project.write("zh-SG.json", {"taxi": "叫德士"})
    project.sync()
    assert (project.json("zh-CN.json"), project.json("zh-SG.json")) == ({"taxi": "文件"}, {"taxi": "叫德士"})
    assert (project.sync(targets=["zh_sg"]).language, project.reports[0].written) == ("zh-SG", [])


def test_a_picture_is_copied_until_a_person_replaces_it(tmp_path):
    project = Folder(tmp_path, [("en/*", "{lang}/{path}")])
    for version in ("one", "two"):
        project.write("en/shot.png", version)
        project.sync()
        assert project.text("de/shot.png") == version
    project.write("de/shot.png", "German")
    assert project.sync().to_review == 0
    project.write("en/shot.png", "three")
    assert (project.sync().to_review, project.text("de/shot.png")) == (1, "German")


def test_gettext_states_and_changed_ids_are_followed(tmp_path):
    project = Folder(tmp_path, [("app.pot", "{lang}.po")])
    project.write("app.pot", 'msgid "Open the red file"\nmsgstr ""\n\nmsgid "Quit now"\nmsgstr ""\n')
    project.sync()
    project.replace("de.po", '#, fuzzy\nmsgid "Open', 'msgid "Open')
    project.replace("app.pot", "red", "blue")
    report = project.sync()
    assert (counts(report), report.review[0].close_match) == ((0, 1, 1, 0, 1), "OPEN THE RED FILE")
    project.replace("de.po", '#, fuzzy\nmsgid "Open', 'msgid "Open')
    assert project.sync().to_review == 0


def test_a_corrected_draft_loses_its_fuzzy_flag_until_a_person_sets_it_again(tmp_path):
    project = Folder(tmp_path, [("app.pot", "{lang}.po")])
    project.write("app.pot", 'msgid "Quit now"\nmsgstr ""\n')
    project.sync()
    project.replace("de.po", "QUIT NOW", "Beenden")
    assert (project.sync().to_review, '#, fuzzy\nmsgid "Quit' in project.text("de.po")) == (0, False)
    project.replace("de.po", 'msgid "Quit', '#, fuzzy\nmsgid "Quit')
    assert (project.sync().to_review, '#, fuzzy\nmsgid "Quit' in project.text("de.po")) == (1, True)


def test_sentences_that_only_repeat_their_source_are_not_taken_for_translations(tmp_path):
    source = {"ok": "OK", "open": "Open"} | {
        f"s{n}": f"This is the sentence with number {n}" for n in range(3)
    }
    project = Folder(tmp_path, targets=["de", "fr", "en-GB"])
    project.write("en.json", source)
    project.write("de.json", source | {"open": "Öffnen"})
    project.write("fr.json", source | {"open": "Ouvrir", "s1": "Un", "s2": "Deux"})
    project.write("en-GB.json", source)
    project.sync()
    assert list(map(counts, project.reports)) == [(3, 0, 2, 0, 0), (0, 0, 5, 0, 1), (0, 0, 5, 0, 0)]


def test_a_string_that_xcode_marks_as_stale_is_offered_for_its_successor(tmp_path):
    project = Folder(tmp_path, [("A.xcstrings", "A.xcstrings")])
    german = {"localizations": {"de": {"stringUnit": {"state": "translated", "value": "Tür öffnen"}}}}
    project.write("A.xcstrings", {"sourceLanguage": "en", "strings": {"Open the door": german}})
    project.sync()
    strings = {"Open the big door": {}, "Open the door": german | {"extractionState": "stale"}}
    project.write("A.xcstrings", {"sourceLanguage": "en", "strings": strings})
    report = project.sync()
    assert (counts(report), report.review[0].close_match) == ((0, 1, 0, 0, 1), "Tür öffnen")
    assert project.sync().written == []


def test_a_memory_and_a_glossary_serve_new_strings(tmp_path):
    project = Folder(tmp_path, more='glossaries = ["terms.csv"]\nmemories = ["past.tsv"]')
    project.write("terms.csv", "en,de\nprogram,Programm\n")
    project.write("past.tsv", "en\tde\nOpen the file\tDatei öffnen\n")
    project.write("en.json", SOURCE)
    project.sync()
    assert project.json("de.json")["open"] == "Datei öffnen"
    assert "Programm" in project.json("de.json")["quit"]
    assert "open\ttranslated\tmemory" in project.text("xindaya.lock")


def test_a_dry_run_counts_as_a_real_one_and_writes_nothing(project, tmp_path):
    project.write("en.json", {"save": "Save it all", "quit": "Quit the program", "new": "Make a list"})
    for folder in (project.clone(tmp_path / "clone"), project):
        before = folder.files(with_store=True)
        dry = folder.sync(dry_run=True)
        assert (folder.files(with_store=True), folder.seen) == (before, None)
        real = folder.sync()
        assert (counts(dry), dry.written) == (counts(real), real.written) == ((1, 1, 1, 1, 1), dry.written)
        assert folder.sync(dry_run=True).written == []


def test_one_language_can_be_chosen_and_a_broken_target_stops_no_other(tmp_path):
    project = Folder(tmp_path, targets=["de", "fr"])
    project.write("en.json", SOURCE)
    project.write("de.json", '{"open": "Öffnen"')
    assert project.sync(targets=["French"]).language == "fr"
    project.write("en.json", SOURCE | {"new": "Make a list"})
    assert "de.json, line 1" in project.sync().failures["de.json"]
    assert (project.text("de.json"), len(project.json("fr.json"))) == ('{"open": "Öffnen"', 4)
    with pytest.raises(xindaya.UsageError, match="ja is not among the project's targets: de, fr"):
        project.sync(targets=["ja"])


def test_an_edit_during_the_run_is_not_written_over(project):
    def edit_meanwhile(text):
        project.replace("de.json", "OPEN THE FILE", "Öffnen")
        return text.upper()

    project.script = edit_meanwhile
    project.write("en.json", SOURCE | {"new": "Make a list"})
    assert "edited during the run" in project.sync().failures["de.json"]
    project.script = str.upper
    assert counts(project.sync()) == (1, 0, 3, 0, 0)
    assert project.json("de.json")["open"] == "Öffnen"


@pytest.mark.parametrize("renames", range(3))
def test_a_kill_at_any_point_ends_as_a_whole_run_does(project, tmp_path, renames):
    project.write("en.json", {"save": "Save it all", "quit": "Quit the program", "new": "Make a list"})
    whole = project.clone(tmp_path / "whole")
    whole.sync()
    assert project.sync_until_killed(renames)
    for folder in (project.clone(tmp_path / "clone"), project):
        folder.sync()
        assert folder.files() == whole.files()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("quit\t", "<<<<<<< HEAD\nquit\t", "line 8: a merge conflict"),
        ("version 1", "version 2", "format version 2.*Upgrade"),
        ("\tmachine\t", "\tdone\t", "line 6: this is not a key, a state"),
        ('"de.json"]', '"de.json"', "line 5: this section is damaged"),
    ],
)
def test_a_damaged_lock_file_is_named_and_nothing_is_written(project, tmp_path, old, new, message):
    clone = project.clone(tmp_path / "clone")
    clone.replace("xindaya.lock", old, new)
    clone.write("en.json", {"new": "Make a list"})
    before = clone.files(with_store=True)
    with pytest.raises(xindaya.InputError, match=message):
        clone.sync()
    assert clone.files(with_store=True) == before


def test_both_sides_of_a_merge_may_stay_in_the_lock_file(project, tmp_path):
    other = project.clone(tmp_path / "other")
    other.replace("en.json", "Open the file", "Open the door")
    other.sync()
    (line,) = [one for one in project.text("xindaya.lock").splitlines() if one.startswith("open")]
    merged = other.files()
    other.replace("xindaya.lock", "\nquit\t", f"\n{line}\nquit\t")
    assert counts(other.sync()) == (0, 0, 3, 0, 0)
    assert other.files() == merged


def test_a_checkout_with_windows_line_ends_has_nothing_to_do(project, tmp_path):
    clone = project.clone(tmp_path / "clone")
    for name, data in clone.files().items():
        clone.write(name, data.replace(b"\n", b"\r\n"))
    assert clone.sync().written == []


@pytest.mark.parametrize(
    "key", ["a\tb", "[x]", "#1", "<<<<<<< x", "", '"', "version 2", "a\u2028b\n", "\ud800"]
)
def test_any_key_survives_the_lock_file(tmp_path, key):
    project = Folder(tmp_path / "project")
    project.write("en.json", json.dumps({key: "Open the file"}))
    project.sync()
    assert project.clone(tmp_path / "clone").sync().written == []


def test_a_lock_file_cannot_name_a_file_outside_the_project(project, tmp_path):
    (tmp_path / "outside.json").write_text(project.text("de.json"), "utf-8")
    project.replace("xindaya.lock", '"de.json"', '"../outside.json"')
    (project.path / "de.json").unlink()
    project.sync()
    assert (tmp_path / "outside.json").exists()


def test_a_servers_model_needs_the_users_own_address(tmp_path):
    project = Folder(tmp_path, more='model = "llm:any"')
    project.write("en.json", SOURCE)
    assert "needs `endpoint=`" in project.sync().failures["de.json"]


def test_a_second_run_waits_for_the_first(project, caplog):
    project.write("en.json", SOURCE | {"new": "Make a list"})
    second = threading.Thread(target=project.sync)
    with exclusive_run(project.path):
        second.start()
        while "Another run" not in caplog.text:
            second.join(0.01)
        assert "new" not in project.json("de.json")
    second.join()
    assert "new" in project.json("de.json")


def test_the_store_keeps_each_translation_that_a_unit_has_had(project):
    with closing(sqlite3.connect(project.path / ".xindaya" / "project.sqlite")) as store:
        history = store.execute(
            "SELECT target, author FROM sentences WHERE key = 'save' ORDER BY rowid"
        ).fetchall()
    assert history == [("SAVE THE FILE NOW", "model"), ("Datei jetzt speichern", "person")]


def test_a_damaged_or_later_store_is_named(project):
    path = project.path / ".xindaya" / "project.sqlite"
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(xindaya.InputError, match="format version 2"):
        project.sync()
    path.write_bytes(os.urandom(200))
    with pytest.raises(xindaya.InputError, match="delete it: only the history is lost"):
        project.sync()


def test_the_command_prints_counts_and_fails_when_strict(project):
    project.replace("en.json", "Save the file now", "Save 12 files now")
    project.script = lambda text: "Dateien speichern"
    with project.scripted():
        assert invoke("sync", project.path, "--dry-run", "--strict").returncode == 1
        done = invoke("sync", project.path, "--strict", "--threads", "1")
        again = invoke("sync", project.path, "--strict", "--dry-run", "--json")
    assert (done.returncode, again.returncode) == (1, 0)
    assert done.stdout.startswith("de: 0 new, 1 changed, 2 kept, 0 removed, 1 to review\n")
    assert "close match: Datei jetzt speichern" in done.stdout
    assert "de.json, key save (number)" in done.stderr
    assert '"to_review": 1' in again.stdout
