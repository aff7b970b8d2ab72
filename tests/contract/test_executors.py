"""Every executor gives the results of this process, in order, and an error stays with its file."""

import os
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from xindaya import EngineInfo, ModelError, Translation, Translator
from xindaya.core import units
from xindaya.pipeline import executors

pytestmark = pytest.mark.slow


@dataclass
class Shouting:
    """A picklable engine that notes which processes ran it. `fatal` ends a worker that meets that word."""

    notes: Path
    parent: int
    fatal: str = "\0"
    info = EngineInfo(name="shouting", sources=("en",), targets=("de",), holds_gil=True)

    def translate(self, segments, options):
        (self.notes / str(os.getpid())).touch()
        if any("broken" in one.text for one in segments):
            raise ModelError("It broke.")
        if os.getpid() != self.parent and any(self.fatal in one.text for one in segments):
            os._exit(1)
        if os.getpid() == self.parent and not self.workers() and len(list(self.notes.iterdir())) == 1:
            # Otherwise this process would finish everything before a worker had started.
            time.sleep(0.1)
        return [Translation(one.text.upper()) for one in segments]

    def score(self, segments, targets, options):
        return [Translation(target) for target in targets]

    def workers(self):
        return {int(path.name) for path in self.notes.iterdir()} - {self.parent}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pytest.importorskip("distributed", reason="the cluster extra is not installed")
    from local_cluster import LocalCluster

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        with closing(LocalCluster(tmp_path_factory.mktemp("cluster"))) as cluster:
            cluster.grow_to(1)
            yield cluster


@pytest.fixture(params=["thread", "processes", "cluster"])
def where(request):
    if request.param == "cluster":
        return {"cluster": request.getfixturevalue("cluster").address}
    return {"processes": 3} if request.param == "processes" else {}


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(units, "WINDOW_CHARACTERS", 200)
    monkeypatch.setattr(executors, "WIDTH_BEFORE_WORKERS", 50)
    monkeypatch.setattr(executors, "TASK_WIDTH", 50)
    (tmp_path / "notes").mkdir()
    return Shouting(tmp_path / "notes", os.getpid())


TEXTS = [f"Line {number % 700}. Same again." for number in range(1000)]


def test_results_are_those_of_this_process_in_order(engine, where):
    if not where:
        (engine.notes / str(engine.parent + 1)).touch()
    results = Translator(engine, **where).translate_many(TEXTS)
    assert [one.text for one in results] == [text.upper() for text in TEXTS]
    assert engine.workers()


def test_a_failing_file_stops_no_other(engine, where, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(12):
        last = "It is broken." if number == 5 else "It is whole."
        (tmp_path / f"in/{number:02}.txt").write_text(f"File {number} has a first line.\n{last}\n", "utf-8")
    summary = Translator(engine, **where).translate_folder("in", "out")
    assert summary.failures == {"05.txt": "It broke."} and summary.files == 11
    for path in (tmp_path / "out").iterdir():
        assert path.read_text("utf-8") == (tmp_path / "in" / path.name).read_text("utf-8").upper()


def test_what_came_before_a_failure_is_still_given(engine, where):
    given = []
    with pytest.raises(ModelError, match="It broke"):
        given += Translator(engine, **where).translate_many([*TEXTS[:60], "It is broken.", *TEXTS[60:120]])
    assert len(given) >= 50 and [one.text for one in given] == [text.upper() for text in TEXTS[: len(given)]]


def test_workers_that_die_cost_nothing(engine):
    engine.fatal = "Line"
    results = Translator(engine, processes=2).translate_many(TEXTS)
    assert [one.text for one in results] == [text.upper() for text in TEXTS]
    assert 1 <= len(engine.workers()) <= 3


@pytest.mark.skipif(os.name == "nt", reason="signal 0 does not test for a process on Windows")
def test_workers_end_when_the_caller_stops_reading(engine):
    with closing(Translator(engine, processes=2).translate_many(TEXTS)) as results:
        while not engine.workers():
            next(results)
    with pytest.raises(ProcessLookupError):
        os.kill(engine.workers().pop(), 0)


def test_a_short_text_starts_no_worker(engine, monkeypatch):
    monkeypatch.setattr("xindaya.compute.processes.WorkerPool", None)
    assert [one.text for one in Translator(engine, processes=4).translate_many(["Tea."])] == ["TEA."]
