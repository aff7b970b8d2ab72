"""Align text that is numbered already, for the engines that learn from links."""

from xindaya.align.words.best.joint import Joint
from xindaya.align.words.bitext import Bitext
from xindaya.align.words.classic.directions import Directions, OneWay
from xindaya.align.words.links import Links
from xindaya.align.words.options import SCHEDULES, Request, directions_of, request_of
from xindaya.align.words.shards import Index
from xindaya.align.words.training import History
from xindaya.compute.chunks import Runner


class _Unrecorded(History):
    def add(self, index: Index, direction: str, stage: str, number: int, log_likelihood: float) -> None:
        pass


def link_both_ways(bitext: Bitext, method: str, symmetrization: str, runner: Runner) -> Links:
    index, schedule = Index(bitext, runner), SCHEDULES[method]
    trained = (
        Joint.train(index, schedule, True, _Unrecorded())
        if method == "best"
        else Directions.train(index, schedule, directions_of("both"), _Unrecorded())
    )
    return _links(trained, index, request_of(method, "both", symmetrization))


def train_channel(bitext: Bitext, runner: Runner) -> tuple[OneWay, Links]:
    """Model 4 of the source given the target, and its likeliest links."""
    index = Index(bitext, runner)
    trained = Directions.train(index, SCHEDULES["ibm4"], ["reverse"], _Unrecorded())
    return trained.models["reverse"], _links(trained, index, request_of("ibm4", "reverse", None))


def _links(trained: Joint | Directions, index: Index, request: Request) -> Links:
    parts = index.map("Linking", trained.decoder(index, request))
    size = len(index.bitext.source.sentences.starts) - 1
    return Links.gathered(size, [(shard.numbers, decoded.links) for shard, decoded in parts])
