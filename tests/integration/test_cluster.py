"""A real Dask scheduler and two workers, beside one machine."""

import gc
import io
import itertools
import logging
import operator
import shutil
import socket
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial

import pytest
from local_cluster import LocalCluster, wait_until

import xindaya
from tests.support import toy_corpus
from tests.support.command import run
from tests.support.toy_language import toy_corpus as toy_language
from xindaya.align.words.data import index, text
from xindaya.compute import cluster as runners
from xindaya.compute import connection
from xindaya.compute.scratch import ScratchFolder
from xindaya.core import units
from xindaya.engines.statistical.training import partitioning, preparing

pytest.importorskip("distributed", reason="the cluster extra is not installed")

PAIRS = toy_language(60)[0]
TRAINING = {"source": "de", "target": "en", "engine": "phrase", "config": {"tuning_rounds": 0, "classes": 8}}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with closing(LocalCluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(started, tmp_path, monkeypatch):
    """The current folder is the shared one, and no job may leave anything of its own there."""
    started.grow_to(2)
    monkeypatch.chdir(tmp_path)
    yield started
    # An Alignments keeps its folder while it lives, and compiling a kernel leaves cycles that hold one.
    gc.collect()
    assert not list(tmp_path.rglob(".xindaya-*"))


@pytest.fixture(scope="module", autouse=True)
def small_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_PAIRS", 25)
        patch.setattr(index, "SMALLEST_SHARD", 1000)
        patch.setattr(preparing, "BLOCK_LINES", 50)
        patch.setattr(partitioning, "SMALLEST_PART", 300)
        patch.setattr(units, "WINDOW_CHARACTERS", 60)
        yield


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy_corpus.written(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_corpus.pairs(130))


@pytest.fixture(scope="module")
def model(corpus):
    """Trained on one machine, which also compiles all that the workers run."""
    return xindaya.train(corpus, corpus.parent / "model", **TRAINING).path


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def after_a_task(monkeypatch, action, function=""):
    """Act once, just as the second task of some function has been sent."""
    submit, numbers, acted = runners.ClusterRunner._submit, itertools.count(1), []

    def submit_and_act(runner, stored, chunk):
        future = submit(runner, stored, chunk)
        if function.encode() in stored.path.read_bytes() and next(numbers) == 2:
            acted.append(action())
        return future

    monkeypatch.setattr(runners.ClusterRunner, "_submit", submit_and_act)
    return acted


@pytest.mark.parametrize(("method", "kills"), [("ibm4", False), ("best", True)])
def test_alignment_gives_the_same_bytes(cluster, tmp_path, monkeypatch, method, kills):
    def aligned(**options):
        found = xindaya.align_words(
            [*PAIRS, ("", "2y")], method=method, iterations=1, tokenized=True, **options
        )
        found.write(stream := io.BytesIO(), format="json")
        found.aligner.save(tmp_path / "aligner", overwrite=True)
        return stream.getvalue(), found.lexicon(), contents(tmp_path / "aligner")

    expected = aligned()
    killed = after_a_task(monkeypatch, cluster.kill_worker, "_Snapshot")
    assert aligned(cluster=cluster.address) == expected
    assert bool(killed) == kills


def test_a_phrase_model_is_the_same_though_a_worker_is_killed(cluster, tmp_path, monkeypatch, corpus, model):
    killed = after_a_task(monkeypatch, cluster.kill_worker, "BlockExtractor")
    report = xindaya.train(corpus, tmp_path / "model", cluster=cluster.address, **TRAINING)
    assert killed and contents(report.path) == contents(model)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_folder_is_translated_the_same(cluster, tmp_path, model):
    sources = [source for source, _ in toy_corpus.pairs(30, seed=1)]
    (tmp_path / "in").mkdir()
    for name, content in {
        "a.txt": "\n".join(sources[:10]),
        "b.html": "".join(f"<p>{one.replace('Hund', '<b>Hund</b>')}</p>" for one in sources),
        "c.docx": "not a document",
        "d.png": "copied",
        "e.md": "\n\n".join(sources[::-2]),
    }.items():
        (tmp_path / "in" / name).write_text(content, "utf-8")
    memory = toy_corpus.written(tmp_path / "memory.tsv", [(sources[0], "As it was before.")])
    results = []
    for name, address in (("here", None), ("there", cluster.address)):
        translator = xindaya.load(model, cluster=address)
        summary = translator.translate_folder("in", name, glossary={"Vogel": "finch"}, memory=memory)
        results.append((summary, contents(tmp_path / name), list(translator.translate_many(sources[:5]))))
    assert results[0] == results[1]
    assert list(summary.failures) == ["c.docx"] and summary.from_memory
    assert "finch" in (tmp_path / "there/b.html").read_text("utf-8")


def test_the_command_translates_with_the_built_in_rules(cluster):
    options = ["--model", "rules", "--from", "zh", "--to", "en", "--cluster", cluster.address]
    result = run("translate", "--quiet", *options, stdin="我喜欢茶。\n".encode())
    assert (result.stdout, result.stderr) == ("I like tea.\n", "")


class Parameters:
    """Makes a folder wherever it arrives."""

    def __init__(self, parent):
        self.parent = parent

    def __reduce__(self):
        return tempfile.mkdtemp, ("", "arrived", self.parent)


def test_parameters_reach_each_worker_once(cluster, tmp_path):
    with runners.cluster_runner(1, cluster.address) as runner, closing(runner.scratch):
        assert not any(runner.spread(partial(operator.eq, Parameters(tmp_path)), range(20)))
    assert 1 <= len(list(tmp_path.glob("arrived*"))) <= 2


def test_ctrl_c_cancels_the_tasks(cluster, tmp_path):
    def chunks():
        yield from [0.2] * 5
        raise KeyboardInterrupt

    with runners.cluster_runner(1, cluster.address) as runner, closing(runner.scratch):
        with pytest.raises(KeyboardInterrupt) as kept:
            list(runner.spread(time.sleep, chunks()))
        # Though the client is still there, and the traceback still holds the futures.
        wait_until(
            lambda: (
                kept and not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
            )
        )


@pytest.mark.parametrize(
    "address", ["", "8786", "http://127.0.0.1:8787", "tcp://127.0.0.1", "127.0.0.1:99999"]
)
def test_a_malformed_address_is_refused(address):
    with pytest.raises(xindaya.UsageError, match="tcp://HOST:8786"):
        xindaya.align_words(PAIRS, cluster=address)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(xindaya.UsageError, match="cluster extra"):
        xindaya.align_words(PAIRS, cluster="127.0.0.1:8786")


def test_an_unreachable_scheduler_is_found_before_the_corpus_is_read(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(connection, "CONNECTING_SECONDS", 0.2)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(xindaya.XindayaError, match="No Dask"),
    ):
        xindaya.train(
            "missing", tmp_path / "model", cluster=f"127.0.0.1:{silent.getsockname()[1]}", **TRAINING
        )
    assert not list(tmp_path.iterdir()) and not caplog.records


@contextmanager
def older(cluster):
    def set_version(version):
        from xindaya.compute import tasks

        tasks.VERSION = version

    worker = max(cluster.client.nthreads())
    cluster.client.run(set_version, "0.0.1", workers=[worker])
    try:
        yield worker
    finally:
        cluster.client.run(set_version, xindaya.__version__, workers=[worker])


def test_a_worker_with_another_version_is_named(cluster):
    with older(cluster) as worker, pytest.raises(xindaya.XindayaError, match=f"{worker} has Xindaya 0.0.1"):
        xindaya.load("rules", source="zh", target="en", cluster=cluster.address)


def test_a_worker_must_see_the_folder_and_the_model(cluster, tmp_path, model):
    (scratch := ScratchFolder(tmp_path)).close()
    with (
        pytest.raises(xindaya.XindayaError, match="cannot see"),
        runners.cluster_runner(1, cluster.address, scratch),
    ):
        pass
    translator = xindaya.load(shutil.copytree(model, tmp_path / "own"), cluster=cluster.address)
    (tmp_path / "own/xindaya.json").unlink()
    with pytest.raises(xindaya.XindayaError, match="cannot see this model"):
        translator.translate_file(io.BytesIO(b"den Hund\n"), tmp_path / "out.txt")
    assert not (tmp_path / "out.txt").exists()


def test_a_language_model_on_a_server_takes_no_cluster():
    with pytest.raises(xindaya.UsageError, match="Leave out `cluster=`"):
        xindaya.load("llm:any", endpoint="http://127.0.0.1:1/v1", target="en", cluster="127.0.0.1:8786")


def test_losing_the_workers_and_then_the_scheduler_ends_a_job(cluster, tmp_path, monkeypatch, caplog):
    """It comes last, since it leaves no cluster."""
    monkeypatch.setattr(runners, "NO_WORKER_SECONDS", 0.5)
    monkeypatch.setattr(runners, "FIRST_WORKER_SECONDS", 0)
    with runners.cluster_runner(1, cluster.address) as runner, closing(runner.scratch):
        after_a_task(monkeypatch, lambda: [cluster.kill_worker() for _ in range(2)])
        with pytest.raises(xindaya.XindayaError, match="has had no workers"):
            list(runner.spread(time.sleep, [0.2] * 9))
        with pytest.raises(xindaya.XindayaError, match="has no workers"):
            runners.check_cluster(cluster.address, tmp_path)

        cluster.grow_to(1, "--preload", "import sys; sys.modules['xindaya'] = None")
        with pytest.raises(xindaya.XindayaError, match=r"The worker tcp.* lacks Xindaya"):
            list(runner.spread(abs, range(3)))

        cluster.scheduler.kill()
        cluster.scheduler.wait()
        with pytest.raises(xindaya.XindayaError, match="no longer answers"):
            list(runner.spread(abs, range(3)))
    assert {record.name for record in caplog.records if record.levelno >= logging.WARNING} <= {"xindaya"}
