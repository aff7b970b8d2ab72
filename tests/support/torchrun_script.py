"""The script that test_neural_torchrun.py has torchrun run. Each process records how each trial ends."""

import os
import pickle
import signal
import sys
import time
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from itertools import islice, product
from pathlib import Path
from unittest.mock import patch

import torch

import xindaya
from xindaya.cli.main import main
from xindaya.core.settings import parse_settings
from xindaya.engines.neural import settings
from xindaya.engines.neural.hyperparameters import TRAINING_CONFIGS
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.neural.training.data import batches
from xindaya.engines.neural.training.data.augmentation import DiceLexicon
from xindaya.engines.neural.training.data.corpus import EncodedCorpus
from xindaya.engines.neural.training.distributed import launch, torchrun
from xindaya.engines.neural.training.distributed.launch import run_on_rank_0
from xindaya.engines.neural.training.distributed.process_group import LaunchEnv
from xindaya.engines.neural.training.distributed.workers import Replicas, Workers
from xindaya.engines.neural.training.learner import TrainingLearner
from xindaya.engines.neural.training.optimisation.learner import Learner

SMALL = {"width": 8, "encoder_layers": 1, "decoder_layers": 1, "dropout": 0.1, "output_sample": 20}
SHAPES = {"rnn": {"hidden": 8}, "conv": {}, "transformer": {"heads": 2, "feed_forward": 8}}
SHARD_COUNTS = (1, 3, 4)
CONFIG = SMALL | {"batch_tokens": 120, "shard_tokens": 40, "rounds": 2, "clean": False, "beam": 1}


def gradients(folder):
    """For each network and number of shards, the loss, and the gradients as two replicas have them."""
    corpus, workers, found = EncodedCorpus(folder / "encoded"), Workers(1, torch.device("cpu")), {}
    lexicon = DiceLexicon(corpus)

    def find():
        for engine, count in product(SHAPES, SHARD_COUNTS):
            recipe = parse_settings(TRAINING_CONFIGS[engine], SMALL | SHAPES[engine] | {"batch_tokens": 60})
            stream = batches.training_batches(corpus, lexicon, recipe, 0, batches.DataPosition())
            learners = Replicas(partial(TrainingLearner, recipe, corpus, seed=0), workers)
            # The second must owe nothing to the first, after which DistributedDataParallel regroups.
            for step in (1, 2):
                batch = [shard for shard, _ in islice(stream, count)]
                loss = learners.call(TrainingLearner.compute_gradients, batch, step)
            found[engine, count] = loss, learners.map(_gradients_of, range(2), 1)
        return found

    return workers.run(find)


def _gradients_of(learner, _):
    return {name: weights.grad.numpy() for name, weights in learner.network.named_parameters()}


def train(folder, name, **options):
    usual = {"engine": "conv", "steps": 12, "config": CONFIG, "source": "de", "target": "en", "device": "cpu"}
    return xindaya.train(
        folder / "toy.tsv", folder / name, dev=folder / "dev.tsv", threads=1, **usual | options
    )


def tune(folder, name, base):
    config = {"batch_tokens": 120, "shard_tokens": 40, "clean": False, "rehearsal": 0.4}
    return train(folder, name, engine="auto", base=base, steps=4, config=config)


@contextmanager
def at_step(number, action):
    real = Learner.step

    @wraps(real)
    def step(learner, shards, step, rate):
        if step == number:
            action(learner)
        return real(learner, shards, step, rate)

    with patch.object(Learner, "step", step):
        yield


def _command(folder, *arguments):
    usual = ["train", folder / "dev.tsv", "--from", "de", "--to", "en", "-o", folder / "command"]
    with patch.object(sys, "argv", ["xindaya", *map(str, [*usual, *arguments])]):
        try:
            main()
        except SystemExit as ending:
            return ending.code


def _try_everything(folder, rank):
    endings, trained = {}, partial(train, folder)

    def record(name, work, first=None, second=None):
        try:
            with (second if rank else first) or nullcontext():
                endings[name] = work()
        except (Exception, KeyboardInterrupt) as error:
            endings[name] = error
        (folder / f"{rank}.pickle").write_bytes(pickle.dumps(endings))

    def trial(name, first=None, second=None, **options):
        record(name, lambda: trained(name, **options), first, second)

    record(
        "gradients", lambda: run_on_rank_0(lambda _: gradients(folder), Hardware(device="cpu", threads=1), {})
    )
    with (
        patch.object(launch, "core_count", return_value=6),
        patch.object(settings, "core_count", return_value=6),
    ):
        record("threads", lambda: run_on_rank_0(lambda threads: threads, Hardware(device="cpu"), {}))
    trial("whole")
    trial("begun alone", resume=True)
    record("tuned", lambda: tune(folder, "tuned", folder / "whole"))
    trial("timed", steps=None, minutes=0.001, config={"clean": False, "beam": 1})
    trial(
        "stopped",
        # So short a run could be over before the signal is acted on. A main thread looks twice a second.
        first=at_step(8, lambda learner: learner.workers._stop.wait(10)),
        second=at_step(7, lambda _: (signal.raise_signal(signal.SIGTERM), time.sleep(1))),
    )
    trial("out of memory", second=patch.object(TrainingLearner, "_forward_backward", side_effect=MemoryError))
    trial("another version", second=patch.object(torchrun, "VERSION", "0.0"))
    trial("other arguments", seed=rank)
    trial("no shared folder", second=patch.object(Path, "exists", return_value=False))
    for engine in ("phrase", "word", "auto"):
        trial(engine, engine=engine, steps=None, config=None)
    record(
        "command",
        lambda: _command(
            folder, "--engine", "rnn", "--steps", 1, "--device", "cpu", "--threads", 1, "--json"
        ),
    )
    record("failed command", lambda: _command(folder, "--engine", "phrase"))
    # On any other status, torchrun would end the first process itself.
    trial("killed", second=at_step(5, lambda _: os._exit(0)))


if __name__ == "__main__":
    _try_everything(Path(sys.argv[1]), LaunchEnv.read().rank)
