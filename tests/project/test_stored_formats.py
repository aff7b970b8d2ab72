"""Whatever we write and later read has a version, and a fixture that must go on opening.

Left out are the cache of kernels and tables, which is stamped with its sources and made again; the notes
of which files were verified; the sentence embedder, which is in CTranslate2's format; and votes, which only
the page that saved them reads.
"""

import hashlib
import importlib
import io
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import xindaya
from tests.support.paths import FIXTURES, ROOT
from tests.support.projects import Folder
from tests.support.scripted import translator
from tests.support.toy_language import toy_corpus
from xindaya.core import written
from xindaya.resources import memory_files
from xindaya.server.glossaries import GlossaryStore

# Each format's version, and the fixtures that hold it. `{}` is that version.
FORMATS = {
    "core.manifest.FORMAT_VERSION": ["model-v{}", "statistical-v{}", "neural-v{}", "hinted-v{}", "gguf-v{}"],
    "engines.rules.folders._NOTATION": ["rules-v{}"],
    "engines.neural.training.checkpoint.FORMAT_VERSION": ["neural-v{}", "tuning-v{}"],
    "align.words.storage.FORMAT_VERSION": ["aligners-v{}"],
    "lm.storage.FORMAT_VERSION": ["statistical-v{}"],
    "text.truecasing._FORMAT": ["statistical-v{}"],
    "server.glossaries.FORMAT_VERSION": ["glossaries-v{}"],
    "formats.review.FORMAT_VERSION": ["reviews-v{}"],
    "pipeline.store.FORMAT_VERSION": ["resume-v{}"],
    "project.lock.FORMAT_VERSION": ["project-v{}"],
    "project.store.FORMAT_VERSION": ["project-v{}"],
    "resources.memory_files._INDEX_VERSION": ["memory-v{}"],
}
# Each fixture's digest.
STORED = {
    "aligners-v1": "769544d6d573ac78",
    "gguf-v1": "8c7082bd729ba64f",
    "glossaries-v1": "7e695892bf75ec19",
    "hinted-v1": "9d469a08a22ce335",
    "memory-v2": "71c625e942343223",
    "memory-v3": "0ff30b5d12e477f2",
    "memory-v4": "6026af0033efc45b",
    "model-v1": "67d71d3124988003",
    "neural-v1": "39a0dcb3e41b3067",
    "project-v1": "eec37ae6b934d6a6",
    "resume-v1": "0d8586ff96eb287a",
    "reviews-v1": "27bf5e38c1dc9dd1",
    "reviews-v2": "8b4f7b7c97a4ba85",
    "rules-v1": "b8ad615525454a1d",
    "source-tokens-v1": "60063abb435c684b",
    "statistical-v1": "66077d38c0ff7dd0",
    "tuning-v1": "cd11bf7bcc89cfbf",
    "written-v1": "6ce4f3b6c366f86b",
}


OPENED = set()


def opens(*names):
    """Run a test on each of these fixtures. It gets `stored`, a copy that is unpacked if it is an archive."""
    OPENED.update(names)
    return pytest.mark.parametrize("stored", names, indirect=True)


@pytest.fixture
def stored(request, tmp_path):
    (fixture,) = (path for path in FIXTURES.iterdir() if path.name.partition(".")[0] == request.param)
    if fixture.suffix == ".xz":
        shutil.unpack_archive(fixture, tmp_path, filter="data")
        return tmp_path
    return Path((shutil.copytree if fixture.is_dir() else shutil.copy)(fixture, tmp_path / fixture.name))


def digest(fixture):
    files = [fixture] if fixture.is_file() else fixture.glob("[!.]*")
    listing = sorted(f"{file.name} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files)
    return hashlib.sha256(" ".join(listing).encode()).hexdigest()[:16]


def test_no_fixture_changes():
    found = {path.name.partition(".")[0]: digest(path) for path in FIXTURES.glob("[!.]*")}
    assert found == STORED, (
        "A fixture is what users have on their disks. Restore one that changed, and list a new one in STORED."
    )


def test_git_leaves_their_line_ends_alone():
    assert "tests/fixtures/** -text" in (ROOT / ".gitattributes").read_text(encoding="utf-8").splitlines()


def test_a_test_opens_each_fixture():
    assert set(STORED) == OPENED, "Write a test with `@opens` for a new fixture."


@pytest.mark.slow
def test_every_version_has_its_fixture():
    package = Path(xindaya.__file__).parent
    declared = re.compile(r"^(\w*FORMAT(?:_VERSION)?|\w*INDEX_VERSION|_NOTATION) = \d+$", re.MULTILINE)
    assert set(FORMATS) == {
        ".".join([*file.relative_to(package).with_suffix("").parts, name])
        for file in package.rglob("*.py")
        for name in declared.findall(file.read_text(encoding="utf-8"))
    }
    pytest.importorskip("torch", reason="a checkpoint's version needs the neural extra")
    for constant, fixtures in FORMATS.items():
        module, _, name = constant.rpartition(".")
        version = getattr(importlib.import_module(f"xindaya.{module}"), name)
        assert {fixture.format(version) for fixture in fixtures} <= set(STORED), f"Add one for {constant}."


@opens(f"memory-v{memory_files._INDEX_VERSION}")
def test_a_kept_index_gives_its_matches(stored):
    memory = xindaya.Memory(memory_files._kept_index(stored, b"fixture"))
    assert memory.exact("I like green tea.").past_target == "我喜欢绿茶。"
    assert [(match.percent, match.past_source) for match in memory.search("门锁。")] == [(66, "门没锁。")]


@pytest.mark.parametrize("suffix", ["xlsx", "xlf", "csv", "tsv", "jsonl"])
@opens("reviews-v1")
def test_a_review_comes_back_as_a_memory(stored, suffix):
    """These are standard formats, so the version is only that of our columns."""
    memory = xindaya.load_memory(stored / f"review.{suffix}", source="en", target="zh")
    assert memory.exact("=SUM adds numbers.").past_target == "=SUM把数字相加。"


@pytest.mark.parametrize("suffix", ["xlsx", "xlf", "csv", "tsv", "jsonl"])
@opens("reviews-v2")
def test_a_review_of_version_2_keeps_its_states(stored, suffix):
    """The first row came from a memory, the second is untouched, and the third was corrected."""
    memory = xindaya.load_memory(stored / f"review.{suffix}", source="en", target="zh")
    texts = ("I like green tea.", "=SUM adds numbers.", "Open")
    kept, untouched, corrected = (memory.pairs_with_source(text)[0].metadata for text in texts)
    assert (kept.state, untouched.state, corrected.state) == ("translated", "machine", "translated")
    assert (untouched.tags, untouched.warnings[:9]) == ((((10, 17), (5, 7)),), "[unknown]")
    assert (corrected.file, corrected.key, corrected.context) == ("app.pot", "status|Open", "status")


@opens("statistical-v1")
def test_a_truecaser_opens(stored):
    truecaser = xindaya.Truecaser.from_dict(json.loads((stored / "phrase/truecaser.json").read_bytes()))
    assert truecaser.apply(["ICH", "TRINKE", "TEE"]) == ["ich", "trinke", "Tee"]


@pytest.mark.slow
@opens("statistical-v1")
@pytest.mark.parametrize("family", ["phrase", "word", "moses"])
def test_a_statistical_model_translates(stored, family):
    assert xindaya.load(stored / family).translate("ich trinke Tee").text == "I do drink tea"


@opens("model-v1")
def test_a_converted_model_translates(stored):
    assert xindaya.load(stored).translate("The cat sleeps.").text == "Die Katze schläft."


@opens("source-tokens-v1")
@pytest.mark.parametrize("name", ["end", "both", "neither"])
def test_a_model_with_its_own_tokens_around_the_source_translates(stored, name):
    assert xindaya.load(stored / name).translate("Thank you.", raw=True).text == "Danke."


@pytest.mark.slow
@opens("gguf-v1")
def test_a_stored_gguf_model_keeps_its_verdict_and_generates(stored, home):
    """Its weights are random, so it failed its self-check."""
    shutil.copytree(stored / "tiny", home / "models/tiny")
    model = xindaya.list_models()[0]
    assert (model.kind, model.self_check, model.by_name_only) == ("gguf", "failed", True)
    translation = xindaya.load("tiny", threads=1).translate("猫", raw=True, evidence=True)
    steps = {step.kind: step.label for step in translation.steps}
    assert "翻译为英语" in steps["user"] and steps["reply"]


@opens("neural-v1")
def test_a_trained_network_translates(stored):
    assert xindaya.load(stored / "transformer").translate("den Hund gesehen").text == "seen the dog"


@opens("hinted-v1")
def test_a_network_with_hints_translates(stored):
    assert xindaya.load(stored / "hinted").translate("我喜欢汽车。").text == "I like the automobile."


@opens("rules-v1")
def test_a_folder_of_rules_translates(stored):
    result = xindaya.load(stored).translate("The cats do not see the white face.")
    assert result.text == "Los gatos no ven la cara pálida."


@pytest.mark.slow
@opens("aligners-v1")
def test_an_aligner_gives_the_links_that_it_gave(stored):
    found = xindaya.load_aligner(stored / "best").align(toy_corpus(12, longest=4, words=6)[0])
    found.write(links := io.BytesIO())
    assert links.getvalue() == (stored / "best.links").read_bytes()


@pytest.mark.slow
@opens("tuning-v1")
def test_a_stopped_fine_tuning_has_its_progress(stored):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    from xindaya.engines.neural.training.checkpoint import read_state

    assert 0 < read_state(stored / "model.training" / "stages").step < 6


@opens("glossaries-v1")
def test_a_servers_glossary_has_its_terms(stored):
    glossaries = GlossaryStore(stored)
    (file,) = stored.glob("*.jsonl")
    assert glossaries.terms(file.stem, "en", "de") == {"tea": "Tee", "Xindaya": None}
    assert glossaries.terms(file.stem, "zh", "en") == {"乌龙茶": "oolong"}


@opens("written-v1")
def test_the_record_of_outputs_knows_a_file(stored, home, tmp_path):
    home.mkdir()
    (output := tmp_path / "a").write_bytes(b"ours")
    with closing(sqlite3.connect(home / "written-1.sqlite")) as database, database:
        database.executescript(stored.read_text("utf-8"))
        database.execute("UPDATE outputs SET path = ?", [os.fsencode(os.path.normcase(output.resolve()))])
    assert written.is_as_written(output)


@opens("memory-v2", "memory-v3")
def test_an_index_of_an_earlier_version_gives_way_to_a_new_one(stored, home, tmp_path, monkeypatch):
    monkeypatch.setattr(memory_files, "_FEWEST_KEPT", 1)
    (memory := tmp_path / "memory.tsv").write_text("en\tde\nTea\tTee\n", "utf-8")
    xindaya.load_memory(memory)
    (index,) = home.glob("memories/*")
    index.unlink()
    shutil.copy(stored, index.with_name(f"{index.name.partition('-')[0]}-{stored.stem[-1]}-0.index"))
    assert xindaya.load_memory(memory).exact("Tea").past_target == "Tee"
    assert list(home.glob("memories/*")) == [index]


@opens("resume-v1")
def test_saved_work_is_resumed_by_the_release_that_saved_it(stored, monkeypatch):
    """The run that saved this was stopped at its second line."""
    monkeypatch.setattr("xindaya.pipeline.job.VERSION", "0.1.0")
    input, output = stored.with_name("in.txt"), stored.with_name("out.txt")
    stored.rename(stored.with_name(".out.txt.resume"))
    input.write_text("Open the door.\nStop.\n", "utf-8")
    translator()[0].translate_file(input, output)
    assert output.read_text("utf-8") == "Öffne die Tür.\nSTOP.\n"


@pytest.mark.parametrize("is_clone", [False, True])
@opens("project-v1")
def test_a_project_keeps_its_states_and_corrections(stored, is_clone):
    """People corrected two strings and two sentences, and the source of one of each then changed."""
    project = Folder(stored / "project")
    project = project.clone(stored / "clone") if is_clone else project
    report = project.sync()
    assert (report.written, project.seen) == ([], None)
    assert [one.close_match for one in report.review] == [
        "Datei jetzt speichern",
        "Zwei Löffel Blätter zugeben.",
    ]

    project.replace("en.json", "later", "now")
    project.replace("en.json", "Pick a file", "Pick a folder")
    project.replace("guide.md", "three spoons", "two spoons")
    project.replace("guide.md", "Warm the [pot](pot.html)", "Rinse the [pot](pots.html)")
    assert (project.sync().to_review, project.seen) == (0, ["Pick a folder.", "Rinse the pot."])
    assert list(project.json("de.json").values())[:2] == ["Datei öffnen", "Datei jetzt speichern"]
    assert "Koche **frisches** Wasser. RINSE THE [POT](pots.html).\n\n- Zwei Löffel" in project.text(
        "guide.de.md"
    )


@opens("project-v1")
def test_a_projects_store_keeps_its_history(stored):
    project = Folder(stored / "project")
    (project.path / "de.json").unlink()
    project.sync()
    assert project.json("de.json")["open"] == "Datei öffnen"
    with closing(sqlite3.connect(project.path / ".xindaya" / "project.sqlite")) as store:
        history = store.execute("SELECT target FROM sentences WHERE key = 'save' ORDER BY rowid").fetchall()
    assert history == [("SAVE THE FILE NOW",), ("Datei jetzt speichern",), ("SAVE THE FILE LATER",)]
