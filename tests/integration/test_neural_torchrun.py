"""Two real processes under torchrun, against one. They start once, since that is most of the cost."""

import json
import pickle
import socket
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import toy_corpus
from tests.support.command import run
from tests.support.paths import ROOT

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

from safetensors.numpy import load_file

import xindaya
from tests.support import torchrun_script
from tests.support.neural_runs import saved
from tests.support.neural_training import encoded
from tests.support.torchrun_script import SHAPES, SHARD_COUNTS, at_step, train
from xindaya.core.threads import Stopped
from xindaya.engines.neural.hyperparameters import RunConfig, TrainingConfig
from xindaya.engines.neural.training import checkpoint
from xindaya.engines.neural.training.auto_config import AutoConfigurator
from xindaya.engines.neural.training.data.corpus import EncodedCorpus
from xindaya.engines.neural.training.scheduler import Scheduler

pytestmark = pytest.mark.skipif(not torch.distributed.is_available(), reason="this PyTorch has no torchrun")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torchrun")
    toy_corpus.written(folder / "toy.tsv", toy_corpus.pairs(60))
    toy_corpus.written(folder / "dev.tsv", toy_corpus.pairs(5, seed=5))
    (folder / "encoded").mkdir()
    encoded(folder / "encoded", toy_corpus.pairs(100))
    return folder


@pytest.fixture(scope="module")
def launch(folder):
    with at_step(4, lambda learner: learner.workers._stop.set()), pytest.raises(Stopped):
        train(folder, "begun alone")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = ["--master-addr", "127.0.0.1", "--master-port", free.getsockname()[1]]
    torchrun = [sys.executable, "-m", "torch.distributed.run"]
    result = run(
        "--nproc-per-node",
        2,
        *address,
        "--module",
        torchrun_script.__name__,
        folder,
        command=torchrun,
        cwd=ROOT,
    )
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def endings(folder, launch):
    return [pickle.loads((folder / f"{rank}.pickle").read_bytes()) for rank in (0, 1)]


@pytest.fixture(scope="module")
def alone(folder):
    return train(folder, "alone")


def assert_same_model(report, expected):
    assert saved(report.path) == saved(expected.path)
    found, wanted = (load_file(one.path / "weights.safetensors") for one in (report, expected))
    for name, weights in wanted.items():
        np.testing.assert_allclose(found[name], weights, atol=1e-4, err_msg=name)


def test_two_processes_give_the_same_gradients_as_one(folder, endings):
    expected = torchrun_script.gradients(folder)
    assert len(expected) == len(SHAPES) * len(SHARD_COUNTS)
    for case, (loss, (wanted, _)) in expected.items():
        shared_loss, (first, second) = endings[0]["gradients"][case]
        assert shared_loss == pytest.approx(loss, rel=1e-12)
        assert np.abs(wanted["embedding"]).max() > 1e-2
        for name, gradient in wanted.items():
            np.testing.assert_allclose(first[name], gradient, rtol=1e-5, atol=1e-7, err_msg=f"{case} {name}")
            np.testing.assert_array_equal(first[name], second[name])


@pytest.mark.parametrize("trial", ["whole", "begun alone"])
def test_both_return_the_report_of_the_model_that_one_would_train(endings, alone, trial):
    assert endings[0][trial] == endings[1][trial]
    assert_same_model(endings[0][trial], alone)


def test_fine_tuning_gives_the_model_of_one_process(folder, endings):
    assert_same_model(endings[0]["tuned"], torchrun_script.tune(folder, "tuned alone", folder / "whole"))


def test_a_signal_to_the_second_stops_both_and_one_alone_goes_on(folder, endings, alone):
    assert [type(ending["stopped"]) for ending in endings] == [KeyboardInterrupt] * 2
    assert checkpoint.read_state(folder / "stopped.training/stages").step >= 6
    assert_same_model(train(folder, "stopped", resume=True), alone)


def test_the_cores_are_divided_among_the_processes(endings):
    assert endings[0]["threads"] == 3


def test_a_timed_run_is_fitted_and_ends_in_both(endings):
    assert endings[0]["timed"] == endings[1]["timed"]
    assert saved(endings[0]["timed"].path)["steps"] == 1


@pytest.mark.parametrize(
    ("trial", "message"),
    [
        ("another version", "version of Xindaya: rank 0 has"),
        ("other arguments", "seed: rank 0 has 0, and process 1"),
        ("no shared folder", "does not see the same"),
        ("phrase", '`engine="phrase"` does not run under torchrun'),
        ("word", '`engine="word"` does not run under torchrun'),
        ("auto", '`engine="auto"` does not run under torchrun'),
    ],
)
def test_a_mistake_is_found_before_any_work(folder, endings, trial, message):
    for ending in endings:
        assert isinstance(ending[trial], xindaya.XindayaError)
        assert message in str(ending[trial])
    assert not [*folder.glob(f"{trial}*"), *folder.glob(".xindaya-*")]


def test_a_failure_of_the_second_is_explained_and_keeps_the_checkpoint(folder, endings):
    assert all("ran out of memory" in str(ending["out of memory"]) for ending in endings)
    assert "Contact with another process was lost" in str(endings[0]["killed"])
    for trial in ("out of memory", "killed"):
        assert checkpoint.read_state(folder / f"{trial}.training/stages").processes == 2


def test_only_one_process_prints(launch, endings):
    assert json.loads(launch.stdout)["engine"] == "rnn"
    assert (
        launch.stderr.count("Training the rnn engine") == launch.stderr.count("Error: --engine phrase") == 1
    )
    assert [ending["failed command"] for ending in endings] == [2, 0]


@pytest.mark.parametrize(
    ("processes", "given", "batch", "shards"),
    [
        (2, {}, 2560, 4),
        (3, {}, 3840, 6),
        (8, {}, 5120, 8),
        (8, {"batch_tokens": 2560}, 2560, 8),
        (4, {"shard_tokens": 1000}, 4000, 4),
        (8, {"batch_tokens": 300, "shard_tokens": 100}, 300, 3),
    ],
)
def test_every_process_gets_as_many_shards(folder, processes, given, batch, shards):
    workers = SimpleNamespace(device=torch.device("cpu"), group=SimpleNamespace(world_size=processes))
    run = RunConfig(engine="conv", given=given | {"width": 128}, minutes=None, began=0, seed=0)
    config, _ = AutoConfigurator(run, EncodedCorpus(folder / "encoded"), workers, None).configure()
    assert (config.batch_tokens, config.micro_batches) == (batch, shards)


def test_a_timed_round_is_planned_anew_for_fewer_processes(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0)
    progress = checkpoint.TrainingState(recipe={}, minutes=10, seconds_a_step=1, processes=4)
    pacer = Scheduler(TrainingConfig(steps=10_000, rounds=5), progress, deadline=603)
    pacer.plan_interval()
    assert progress.pace == [120]
    pacer.rescale(1)
    assert progress.pace == [30]
