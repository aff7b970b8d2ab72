"""Training and translating on a CUDA GPU, against the CPU."""

import os
import sys

import numpy as np
import pytest

from tests.support import toy_corpus
from tests.support.command import run

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import xindaya
from tests.support.neural_runs import PAIR, QUICK, SENTENCE, SHAPES, TRANSLATION, failing
from xindaya.core.threads import Stopped
from xindaya.engines.neural.training.optimisation.learner import Learner

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no CUDA GPU")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy_corpus.written(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_corpus.pairs(1000))


@pytest.fixture(scope="module", params=SHAPES)
def model(request, corpus):
    engine = request.param
    options = {
        "engine": engine,
        "steps": 250,
        "config": QUICK | SHAPES[engine],
        "threads": 1,
        **PAIR,
    }
    return xindaya.train(corpus, corpus.with_name(engine), device="cuda", **options).path


def test_a_model_from_a_gpu_translates_where_there_is_none(model):
    result = run("translate", SENTENCE, "-m", model, env=os.environ | {"CUDA_VISIBLE_DEVICES": "-1"})
    assert result.stdout == TRANSLATION + "\n"


def test_translations_scores_and_evidence_are_the_cpus(model):
    gpu, cpu = (xindaya.load(model, device=device, runtime="pytorch") for device in ("cuda", "cpu"))
    sources = [source for source, _ in toy_corpus.pairs(20, seed=9)]
    results = (
        [*each.translate_many(sources, evidence=True), each.score(SENTENCE, "The red tree.", evidence=True)]
        for each in (gpu, cpu)
    )
    for one, other in zip(*results, strict=True):
        assert (one.text, one.links) == (other.text, other.links)
        assert one.score == pytest.approx(other.score, abs=1e-3)
        for step, expected in zip(one.steps, other.steps, strict=True):
            assert step.scores == pytest.approx(expected.scores, abs=1e-2)
        for shown, expected in zip(one.attention, other.attention, strict=True):
            np.testing.assert_allclose(shown.weights, expected.weights, atol=1e-2)


@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")], ids=" to ".join)
def test_a_run_goes_on_with_the_other_device(corpus, tmp_path, monkeypatch, devices):
    config = QUICK | SHAPES["conv"] | {"arithmetic": "float32"}
    options = {"engine": "conv", "steps": 250, "threads": 1, **PAIR}
    failing(monkeypatch, Learner, "step", 200, Stopped())
    with pytest.raises(Stopped):
        xindaya.train(corpus, tmp_path / "model", config=config, device=devices[0], **options)
    failing(monkeypatch, Learner, "step", 60, AssertionError("it began again"))
    report = xindaya.train(corpus, tmp_path / "model", resume=True, device=devices[1], **options)
    assert report.scores["BLEU"] > 90


def test_a_full_gpu_gives_way_to_the_cpu(corpus, tmp_path):
    full = "import torch, xindaya.cli.main as m; torch.cuda.set_per_process_memory_fraction(0.0); m.main()"
    arguments = ["train", corpus, "--from", "de", "--to", "en", "--engine", "conv", "--steps", 1]
    asked, left = (
        run(*arguments, "-o", tmp_path / device, "--device", device, command=[sys.executable, "-c", full])
        for device in ("cuda", "auto")
    )
    assert (asked.returncode, left.returncode) == (1, 0)
    assert "out of memory. Try --device cpu." in asked.stderr
    assert "so the CPU is" in left.stderr
