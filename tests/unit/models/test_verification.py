"""A stored model is verified before its first use and after it changes, and not at every start."""

import os
import shutil
import time
from pathlib import Path

import pytest

import xindaya
from tests.support.paths import FIXTURES, TINY_MODEL
from xindaya.core import verification
from xindaya.core.manifest import FileRecord, Manifest
from xindaya.models import embedder


@pytest.fixture(autouse=True)
def reads(tmp_path, monkeypatch):
    """Treats every file as a large one, and lists the names of those that are read through."""
    names, blocks = [], verification._blocks

    def listed(stream, advance):
        names.append(Path(stream.name).name)
        return blocks(stream, advance)

    monkeypatch.setattr(verification, "ALWAYS_CHECKED_BYTES", 0)
    monkeypatch.setattr(verification, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(verification, "_blocks", listed)
    return names


def settle(path):
    with path.open("rb") as stream:
        while not verification._State.of(stream).is_settled():
            time.sleep(0.01)


def zero_part_of(path):
    """In place, and with the file's date kept."""
    before = path.stat()
    with path.open("r+b") as stream:
        stream.seek(before.st_size * 3 // 4)
        stream.write(bytes(before.st_size // 8))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(params=["neural", "statistical", "language model"])
def stored(request, tmp_path):
    """Gives what opens a model, its path, and its largest file."""
    folder = tmp_path / "stored"
    if request.param == "neural":
        return xindaya.load, shutil.copytree(TINY_MODEL, folder), folder / "model.bin"
    shutil.unpack_archive(FIXTURES / "statistical-v1.tar.xz", folder, filter="data")
    if request.param == "statistical":
        return xindaya.load, folder / "word", folder / "word" / "words.lm"
    xindaya.load_language_model(folder / "tea.lm").save(path := tmp_path / "tea.lm")
    return xindaya.load_language_model, path, path


def test_a_model_is_read_through_once_and_again_after_a_change(stored, reads):
    load, path, file = stored
    settle(file)
    reads.clear()
    load(path)
    load(path)
    assert reads.count(file.name) == 1
    zero_part_of(file)
    for _ in range(2):
        with pytest.raises(xindaya.ModelError, match=f"{file.name}.*changed"):
            load(path)


@pytest.mark.parametrize("copy", [shutil.copyfile, shutil.copy2])
def test_each_copy_is_verified(tmp_path, copy):
    original = shutil.copytree(TINY_MODEL, tmp_path / "original")
    settle(original / "model.bin")
    xindaya.load(original)
    second = shutil.copytree(original, tmp_path / "second", copy_function=copy)
    zero_part_of(second / "model.bin")
    (second / "xindaya.json").touch()
    with pytest.raises(xindaya.ModelError, match=r"model\.bin"):
        xindaya.load(second)
    assert len(list(original.iterdir())) == len(list(TINY_MODEL.iterdir()))


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "weights").write_bytes(b"weights" * 100)
    settle(path)
    return path


def test_a_note_serves_only_the_hash_that_was_verified(file):
    record = FileRecord.of(file)
    assert record.describes(file)
    assert not FileRecord(record.size, "0" * 64).describes(file)


def test_a_note_expires(file, reads, tmp_path):
    FileRecord.of(file).describes(file)
    (note,) = tmp_path.glob("cache/verified/*")
    os.utime(note, (0, 0))
    assert FileRecord.of(file).describes(file) and len(reads) == 2


def test_a_file_that_is_still_being_written_is_not_noted(file, monkeypatch):
    monkeypatch.setattr(verification, "_FINE_TICK_NS", 10**12)
    monkeypatch.setattr(verification, "_COARSE_TICK_NS", 10**12)
    assert FileRecord.of(file).describes(file) and verification.verified_checksum(file) is None


def test_without_a_cache_a_file_is_verified_each_time(file, reads, tmp_path):
    (tmp_path / "cache").write_text("")
    assert [FileRecord.of(file).describes(file) for _ in range(2)] == [True, True] and len(reads) == 2


@pytest.mark.parametrize("has_manifest", [True, False])
def test_the_embedder_is_verified(home, monkeypatch, has_manifest):
    (folder := home / "embedders" / embedder.NAME).mkdir(parents=True)
    (weights := folder / "model.bin").write_bytes(b"weights" * 100)
    if has_manifest:
        Manifest.read(TINY_MODEL).write(folder)
    else:
        monkeypatch.setattr(embedder, "_FIRST_FILES", {"model.bin": FileRecord.of(weights)})
    monkeypatch.setattr(embedder, "Embedder", lambda folder, threads: "opened")
    assert embedder.load_embedder() == "opened"
    zero_part_of(weights)
    with pytest.raises(xindaya.ModelError, match=r"model\.bin was cut short or changed.*fetched again"):
        embedder.load_embedder()
