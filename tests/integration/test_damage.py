"""Each stored file is cut, emptied, deleted and changed, and then used."""

import errno
import json
import random
import shutil
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import product
from unittest import mock

import numba
import numpy as np
import pytest

import xindaya
from tests.support import toy_corpus
from tests.support.mutations import ROUNDS, damages
from tests.support.paths import FIXTURES
from xindaya.compute import jit
from xindaya.core.manifest import FileRecord
from xindaya.core.stages import run_stages
from xindaya.formats.mapped import Mapped, save_arrays
from xindaya.resources import memory_files
from xindaya.server.glossaries import GlossaryStore, LanguagePair
from xindaya.server.replies import HTTPError
from xindaya.training.data import cleaned

TEXT = "Der rote Hund hat den Ball gesehen. 我 喝 茶 a b c"
NEURAL = ["model-v1", "transformer", "hinted", "rnn", "conv"]
STATISTICAL = ["phrase", "word", "moses"]
ALIGNERS = ["best", "hmm", "diagonal", "ibm1", "ibm2", "ibm3", "ibm4", "ibm5"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = shutil.copytree(FIXTURES, tmp_path_factory.mktemp("stored") / "all")
    for name in ("aligners", "hinted", "neural", "statistical"):
        shutil.unpack_archive(folder / f"{name}-v1.tar.xz", folder, filter="data")
    return folder


def damaged(path):
    """Gives a turn to each kind of damage, and puts the file back."""
    whole = path.read_bytes()
    try:
        for data in damages(whole, random.Random(path.name)):
            # A new file, since the old one may still be mapped.
            path.unlink(missing_ok=True)
            if data is not None:
                path.write_bytes(data)
            if data != whole:
                yield data
    finally:
        path.unlink(missing_ok=True)
        path.write_bytes(whole)


def translated(folder):
    result = xindaya.load(folder, threads=1).translate(TEXT, n_best=2, evidence=True)
    assert len(result.alternatives) <= 1
    for one in (result, *result.alternatives):
        assert all(0 <= span.start <= span.end <= len(TEXT) for span, _ in one.links)
        assert all(0 <= span.start <= span.end <= len(one.text) for _, span in one.links)
    return result.text


def aligned(folder):
    pairs = [("e1 e2 e3 e0", "f3 f1 f2"), ("e4", "f4 f5 unknown")]
    found = [one.links for one in xindaya.load_aligner(folder).align(pairs, threads=1)]
    for (source, target), links in zip(pairs, found, strict=True):
        assert set(links) <= set(product(range(len(source.split())), range(len(target.split()))))
    return found


def scored(path):
    model = xindaya.load_language_model(path)
    model.save(path.with_suffix(".arpa"), threads=1)
    return [model.score(" ".join(model.vocabulary[::step]), tokenized=True) for step in (1, -1)]


@pytest.mark.parametrize("name", NEURAL + STATISTICAL)
def test_a_model_names_its_damaged_file(name, stored):
    for file in json.loads((stored / name / "xindaya.json").read_bytes())["files"]:
        for _ in damaged(stored / name / file):
            with pytest.raises(xindaya.ModelError, match=file):
                xindaya.load(stored / name)


@pytest.mark.parametrize("name", ["model-v1", "rules-v1", *STATISTICAL, "best", "ibm3"])
def test_a_damaged_description_is_refused_or_gives_well_formed_output(name, stored):
    use, file = (aligned, "aligner.json") if name in ALIGNERS else (translated, "xindaya.json")
    use(stored / name)
    for _ in damaged(stored / name / file):
        with suppress(xindaya.XindayaError):
            use(stored / name)


@pytest.mark.parametrize("name", STATISTICAL)
def test_damaged_arrays_without_hashes_crash_no_kernel(name, stored, tmp_path):
    """It is like a model that was changed while it was open. The output may be wrong, but is well formed."""
    folder = shutil.copytree(stored / name, tmp_path / name)
    fields = json.loads((folder / "xindaya.json").read_bytes())
    (folder / "xindaya.json").write_text(json.dumps(fields | {"files": {}}), "utf-8")
    assert translated(folder)
    for file in fields["files"]:
        for _ in damaged(folder / file):
            with suppress(xindaya.ModelError):
                translated(folder)


@pytest.mark.parametrize("name", ALIGNERS if ROUNDS > 1 else ALIGNERS[:2])
def test_an_aligner_is_refused_and_survives_any_values(name, stored, tmp_path):
    folder = shutil.copytree(stored / name, tmp_path / name)
    fields = json.loads((folder / "aligner.json").read_bytes())
    for data in damaged(arrays := folder / "aligner.safetensors"):
        with pytest.raises(xindaya.ModelError, match="damaged"):
            aligned(folder)
        if data:
            resealed = fields | {"arrays": asdict(FileRecord.of(arrays))}
            (folder / "aligner.json").write_text(json.dumps(resealed), "utf-8")
            with suppress(xindaya.ModelError):
                aligned(folder)


def test_a_language_model_is_refused_or_unchanged(stored, tmp_path):
    xindaya.load_language_model(stored / "tea.lm").save(path := tmp_path / "new.lm")
    expected = scored(path)
    for _ in damaged(path):
        with suppress(xindaya.XindayaError):
            assert scored(path) == expected
    # This one has no checksum.
    for _ in damaged(stored / "tea.lm"):
        with suppress(xindaya.XindayaError):
            scored(stored / "tea.lm")


def test_a_checksum_covers_the_header_and_every_byte(tmp_path):
    save_arrays(path := tmp_path / "arrays", {"a": np.arange(3, dtype=np.int32)})
    whole = path.read_bytes()
    for number, data in enumerate([whole.replace(b"I32", b"F32"), whole[:-1] + b"\1"]):
        (path := tmp_path / str(number)).write_bytes(data)
        with pytest.raises(ValueError, match="changed"):
            Mapped(path)


def test_a_memorys_index_is_made_again(tmp_path, home, monkeypatch):
    monkeypatch.setattr(memory_files, "_FEWEST_KEPT", 1)
    load = partial(xindaya.load_memory, toy_corpus.written(tmp_path / "a.tsv", toy_corpus.pairs(20)))
    expected = load().search(source := toy_corpus.pairs(1)[0][0])
    (index,) = (home / "memories").iterdir()
    for _ in damaged(index):
        assert load().search(source) == expected != []


def test_a_servers_glossary_hides_no_other(stored, tmp_path):
    glossaries = GlossaryStore(folder := shutil.copytree(stored / "glossaries-v1", tmp_path / "glossaries"))
    (path,) = folder.iterdir()
    other = glossaries.create("other", {LanguagePair("en", "de"): {"cat": "Katze"}}).header

    def use():
        assert other in glossaries.headers()
        with suppress(HTTPError, xindaya.XindayaError):
            glossaries.terms(path.stem, "en", "de")

    for _ in damaged(path):
        use()
    for data in (path.read_bytes().replace(b'"created": "', b'"created": 1, "": "'), b"[" * 100_000):
        path.write_bytes(data)
        use()


def test_a_stage_whose_file_is_damaged_is_done_again(tmp_path):
    done = []

    def write(name):
        done.append(name)
        if not (tmp_path / name).exists():
            (tmp_path / name).write_bytes(b"whole")

    run_stages(tmp_path, stages := [(name, partial(write, name)) for name in "ab"])
    for _ in damaged(tmp_path / "a"):
        done.clear()
        run_stages(tmp_path, stages)
        assert (done, (tmp_path / "a").read_bytes()) == (["a"], b"whole")
    for _ in damaged(tmp_path / "2.done"):
        run_stages(tmp_path, stages)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_a_damaged_kernel_is_compiled_again(tmp_path, monkeypatch):
    def twice(number):
        return 2 * number

    def hits():
        compiled = jit.kernel(twice)
        assert compiled(21) == 42
        return compiled.stats.cache_hits.total()

    monkeypatch.setattr(jit, "_cache_folder", lambda: str(tmp_path))
    assert [hits(), hits()] == [0, 1]
    (path,) = tmp_path.glob("*/*")
    for _ in damaged(path):
        assert [hits(), hits()] == [0, 1]
    path.unlink()
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space")):
        assert [hits(), hits()] == [0, 0]


def test_damaged_verdicts_of_cleaning_are_made_again(tmp_path):
    clean = partial(cleaned, toy_corpus.pairs(20) * 2, "de", "en", tmp_path / "kept")
    expected, whole = list(clean()), (tmp_path / "kept").read_bytes()
    for verdicts in (b"", whole[:9], bytes(len(whole)), b"\7" + whole[1:]):
        (tmp_path / "kept").write_bytes(verdicts)
        assert (len(clean()), list(clean())) == (len(expected), expected)
