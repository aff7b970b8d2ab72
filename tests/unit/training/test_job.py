"""What `train` settles before the work begins, whatever the engine."""

import shutil

import pytest

import xindaya
from tests.support import toy_corpus
from tests.support.paths import TINY_MODEL
from xindaya.core.manifest import Manifest
from xindaya.training import job
from xindaya.training.workspace import Workspace


@pytest.mark.parametrize("inside", ["", "tuned"])
@pytest.mark.parametrize("by_name", [False, True])
def test_the_base_is_never_the_output(home, inside, by_name):
    base = shutil.copytree(TINY_MODEL, home / "models/tiny")
    with pytest.raises(xindaya.UsageError, match="would change the base"):
        xindaya.train("unread.tsv", base / inside, base="tiny" if by_name else base, overwrite=True)


@pytest.mark.slow
def test_a_base_of_one_pair_gives_the_languages(tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    monkeypatch.setattr(job, "_delivered", lambda training, name, inputs, *_: (inputs.source, inputs.target))
    corpus, base = toy_corpus.written(tmp_path / "toy.tsv", toy_corpus.pairs(3)), Manifest.read(TINY_MODEL)
    assert xindaya.train(corpus, tmp_path / "model", base=TINY_MODEL) == (*base.sources, *base.targets)


def test_the_cluster_is_checked_before_the_corpus_is_opened(tmp_path):
    with pytest.raises(xindaya.UsageError, match="not the address of a Dask scheduler"):
        xindaya.train("unread.tsv", tmp_path / "model", engine="phrase", cluster="no address")


@pytest.mark.parametrize("resume", [False, True])
def test_only_a_resumed_run_finds_the_stages_of_candidates(tmp_path, resume):
    stopped = Workspace(tmp_path / "model", resume=False, overwrite=False)
    with pytest.raises(KeyboardInterrupt), stopped.opened({}) as folder:
        folder.with_name("stages-phrase").mkdir()
        raise KeyboardInterrupt
    with Workspace(tmp_path / "model", resume=resume, overwrite=not resume).opened({}) as folder:
        assert folder.with_name("stages-phrase").exists() == resume
