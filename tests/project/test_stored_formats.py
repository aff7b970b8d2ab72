"""Whatever we write and later read has a version, and a fixture that must go on opening.

Left out are the cache of kernels and tables, which is stamped with its sources and made again; the notes
of which files were verified; the sentence embedder, which is in CTranslate2's format; and votes, which only
the page that saved them reads.
"""

import hashlib
import importlib
import json
import re
import shutil
from pathlib import Path

import pytest

import xindaya
from tests.support.paths import FIXTURES, ROOT
from xindaya.resources import memory_files

# Each format's version, and the fixtures that hold it. `{}` is that version.
FORMATS = {
    "core.manifest.FORMAT_VERSION": ["model-v{}", "statistical-v{}", "neural-v{}", "hinted-v{}"],
    "engines.rules.folders._NOTATION": ["rules-v{}"],
    "engines.neural.training.checkpoint.FORMAT_VERSION": ["neural-v{}", "tuning-v{}"],
    "align.words.storage.FORMAT_VERSION": ["aligners-v{}"],
    "lm.storage.FORMAT_VERSION": ["statistical-v{}"],
    "text.truecasing._FORMAT": ["statistical-v{}"],
    "server.glossaries.FORMAT_VERSION": ["glossaries-v{}"],
    "formats.review.FORMAT_VERSION": ["reviews-v{}"],
    "resources.memory_files._INDEX_VERSION": ["memory-v{}"],
}
# Each fixture's digest, and a test that opens it.
STORED = {
    "aligners-v1": ("769544d6d573ac78", "test_format_1_still_opens"),
    "glossaries-v1": ("7e695892bf75ec19", "test_the_stored_format_and_damage_to_it"),
    "hinted-v1": ("9d469a08a22ce335", "test_a_model_with_hints_in_version_1_still_opens"),
    "memory-v2": ("71c625e942343223", "test_an_index_in_plain_text_is_deleted"),
    "memory-v3": ("0ff30b5d12e477f2", "test_an_index_of_an_earlier_version_is_replaced"),
    "memory-v4": ("a3cb24604fcff952", "test_a_kept_index_gives_its_matches"),
    "model-v1": ("67d71d3124988003", "test_a_model_folder_of_format_version_1_opens_whole"),
    "neural-v1": ("39a0dcb3e41b3067", "test_version_1_models_open"),
    "reviews-v1": ("27bf5e38c1dc9dd1", "test_a_review_comes_back_as_a_memory"),
    "reviews-v2": ("8b4f7b7c97a4ba85", "test_a_review_of_version_2_keeps_its_states"),
    "rules-v1": ("b8ad615525454a1d", "test_a_folder_in_notation_1_still_opens"),
    "statistical-v1": ("66077d38c0ff7dd0", "test_stored_models_of_format_1_translate"),
    "tuning-v1": ("cd11bf7bcc89cfbf", "test_version_1_of_a_stopped_run_goes_on"),
    "written-v1": ("6ce4f3b6c366f86b", "test_the_first_version_of_the_record_is_read"),
}


def digest(fixture):
    files = [fixture] if fixture.is_file() else fixture.glob("[!.]*")
    listing = sorted(f"{file.name} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files)
    return hashlib.sha256(" ".join(listing).encode()).hexdigest()[:16]


def test_no_fixture_changes():
    found = {path.name.partition(".")[0]: digest(path) for path in FIXTURES.glob("[!.]*")}
    assert found == {name: recorded for name, (recorded, _) in STORED.items()}, (
        "A fixture is what users have on their disks. Restore one that changed, and list a new one in STORED."
    )


def test_git_leaves_their_line_ends_alone():
    assert "tests/fixtures/** -text" in (ROOT / ".gitattributes").read_text(encoding="utf-8").splitlines()


def test_a_test_opens_each_fixture():
    tests = "".join(file.read_text(encoding="utf-8") for file in FIXTURES.parent.rglob("test_*.py"))
    assert not [test for _, test in STORED.values() if f"def {test}(" not in tests]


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


def test_a_kept_index_gives_its_matches():
    """An index of another version is made again, so only the current one needs to open."""
    memory = xindaya.Memory(
        memory_files._kept_index(FIXTURES / f"memory-v{memory_files._INDEX_VERSION}.index", b"fixture")
    )
    assert memory.exact("I like green tea.").past_target == "我喜欢绿茶。"
    assert [(match.percent, match.past_source) for match in memory.search("门锁。")] == [(66, "门没锁。")]


@pytest.mark.parametrize("suffix", ["xlsx", "xlf", "csv", "tsv", "jsonl"])
def test_a_review_comes_back_as_a_memory(suffix):
    """These are standard formats, so the version is only that of our columns."""
    memory = xindaya.load_memory(FIXTURES / f"reviews-v1/review.{suffix}", source="en", target="zh")
    assert memory.exact("=SUM adds numbers.").past_target == "=SUM把数字相加。"


@pytest.mark.parametrize("suffix", ["xlsx", "xlf", "csv", "tsv", "jsonl"])
def test_a_review_of_version_2_keeps_its_states(suffix):
    """The first row came from a memory, the second is untouched, and the third was corrected."""
    memory = xindaya.load_memory(FIXTURES / f"reviews-v2/review.{suffix}", source="en", target="zh")
    texts = ("I like green tea.", "=SUM adds numbers.", "Open")
    kept, untouched, corrected = (memory.candidates(text)[0].metadata for text in texts)
    assert (kept.state, untouched.state, corrected.state) == ("translated", "machine", "translated")
    assert (untouched.tags, untouched.warnings[:9]) == ((((10, 17), (5, 7)),), "[unknown]")
    assert (corrected.file, corrected.key, corrected.context) == ("app.pot", "status|Open", "status")


def test_a_truecaser_opens(tmp_path):
    shutil.unpack_archive(FIXTURES / "statistical-v1.tar.xz", tmp_path, filter="data")
    truecaser = xindaya.Truecaser.from_dict(json.loads((tmp_path / "phrase/truecaser.json").read_bytes()))
    assert truecaser.apply(["ICH", "TRINKE", "TEE"]) == ["ich", "trinke", "Tee"]
