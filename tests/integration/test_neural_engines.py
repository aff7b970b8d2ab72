"""Training neural models and translating with them, as a user does."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import tarfile
import time
from xml.etree import ElementTree

import pytest

from tests.support import toy_corpus
from tests.support.command import COMMAND, run
from tests.support.paths import FIXTURES

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import xindaya
from tests.support.neural_runs import (
    PAIR,
    QUICK,
    SENTENCE,
    SHAPES,
    TRANSLATION,
    WITHOUT_PYTORCH,
    failing,
    saved,
)
from xindaya import Constraint, Segment, Span
from xindaya.engines.neural.networks.base import Network
from xindaya.engines.neural.training import checkpoint, trainer
from xindaya.engines.neural.training.learner import TrainingLearner
from xindaya.engines.neural.training.optimisation.learner import Learner
from xindaya.engines.neural.training.scheduler import Scheduler
from xindaya.engines.neural.training.validation import Validation

TINY = {"width": 8, "heads": 2, "feed_forward": 8, "encoder_layers": 1, "decoder_layers": 1, "clean": False}
TINY |= {"batch_tokens": 120, "shard_tokens": 40, "rounds": 4, "dropout": 0.1, "output_sample": 20}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy_corpus.written(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_corpus.pairs(1000))


@pytest.fixture(scope="module")
def reports(corpus):
    return {
        engine: xindaya.train(
            corpus,
            corpus.with_name(engine),
            engine=engine,
            steps=250,
            config=QUICK | shape,
            threads=1,
            **PAIR,
        )
        for engine, shape in SHAPES.items()
    }


@pytest.fixture(scope="module", params=[*SHAPES, "transformer on pytorch"])
def translator(request, reports):
    engine, *_, runtime = request.param.split() * 2
    return xindaya.load(reports[engine].path, runtime="pytorch" if runtime == "pytorch" else "auto")


@pytest.fixture
def train(tmp_path):
    """Trains for a moment."""
    files = [toy_corpus.written(tmp_path / f"{n}.tsv", toy_corpus.pairs(n, seed=n)) for n in (60, 5)]

    def train(name="model", config=None, corpus=files[0], **options):
        usual = {"engine": "transformer", "dev": files[1], "steps": 20, "threads": 1, **PAIR}
        return xindaya.train(corpus, tmp_path / name, config=TINY | (config or {}), **usual | options).path

    return train


def weights(model):
    return (model / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("engine", SHAPES)
def test_a_run_leaves_scores_settings_a_log_and_a_picture(reports, engine):
    report = reports[engine]
    assert report.scores["BLEU"] > 90
    assert (report.pairs, report.dev_pairs) == (950, 50)
    assert saved(report.path).items() >= (QUICK | SHAPES[engine] | {"steps": 250}).items()
    rows = list(csv.DictReader((report.path / "training.csv").read_text().splitlines()))
    assert float(rows[-1]["loss"]) < float(rows[0]["loss"]) / 2
    assert [row["step"] for row in rows if row["dev_bleu"]] == ["125", "250"]
    assert len(ElementTree.parse(report.path / "training.svg").findall(".//{*}polyline")) == 3


def test_it_reorders_and_links(translator):
    result = translator.translate(SENTENCE)
    assert result.text == TRANSLATION
    assert [link.target.of(result.text) for link in result.links] == [*TRANSLATION[:-1].split(), "."]


def test_lists_evidence_and_scoring_agree(translator):
    result = translator.translate(SENTENCE, n_best=4, evidence=True, raw=True)
    found = [result, *result.alternatives]
    assert len({one.text for one in found}) == 4
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    scored = translator.score(SENTENCE, result.text, evidence=True)
    assert scored.score == pytest.approx(result.score, abs=0.02)
    assert "".join(step.target.of(result.text) for step in result.steps) == result.text.replace(" ", "")
    each = [[step.scores["log_probability"] for step in one.steps] for one in (result, scored)]
    assert each[0] == pytest.approx(each[1], abs=0.02)
    assert result.attention
    for one in result.attention:
        assert (len(one.weights), len(one.weights[0])) == (len(one.rows), len(one.columns))


def test_placeholders_terms_and_unknown_letters_come_through(translator):
    assert translator.translate("{who} hat den Ball gesehen.").text == "{who} has seen the ball."
    assert translator.translate("Der Hund hat Жук gefunden.").text == "The dog has found Жук."
    term = Segment("Der Hund hat den Ball gesehen.", (Constraint(Span(17, 21), "globe"),))
    assert translator.translate(term).text == "The dog has seen the globe."


def test_on_pytorch_every_head_shows_and_each_token_has_runners_up(reports):
    result = xindaya.load(reports["transformer"].path, runtime="pytorch").translate(SENTENCE, evidence=True)
    assert len({one.label for one in result.attention}) == 2 * (1 + 2 + 2)
    for step in result.steps:
        assert step.runners_up[0].scores["log_probability"] <= step.scores["log_probability"]


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_the_export_writes_the_same_tokens_as_pytorch(train, norm):
    # A network that has learnt little has many near ties, which any difference would tip.
    model = train(config={"norm": norm, "precision": "float32", "encoder_layers": 2, "decoder_layers": 2})
    sources = [source for source, _ in toy_corpus.pairs(20, seed=9)]
    exported, original = (xindaya.load(model, runtime=runtime) for runtime in ("auto", "pytorch"))
    texts = [
        [one.text for one in each.translate_many(sources, beam=1, raw=True)] for each in (exported, original)
    ]
    assert texts[0] == texts[1]
    scores = [each.score(SENTENCE, TRANSLATION).score for each in (exported, original)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_int8_loses_little(reports, tmp_path):
    models = [xindaya.load(reports["transformer"].path, runtime=runtime) for runtime in ("auto", "pytorch")]
    test = toy_corpus.written(tmp_path / "test.tsv", toy_corpus.pairs(100, seed=1))
    rounded, exact = (xindaya.evaluate(test, model).systems[0].scores["BLEU"].value for model in models)
    assert rounded >= exact - 0.3 > 90


def test_without_pytorch_a_transformer_runs_and_the_rest_say_what_to_install(corpus, reports, tmp_path):
    result = run("translate", SENTENCE, "-m", reports["transformer"].path, command=WITHOUT_PYTORCH)
    assert result.stdout == TRANSLATION + "\n"
    for arguments in (
        ["translate", SENTENCE, "-m", reports["rnn"].path],
        ["train", corpus, "--engine", "conv", "-o", tmp_path / "new"],
    ):
        result = run(*arguments, command=WITHOUT_PYTORCH)
        assert result.returncode == 1
        assert "pip install '.[neural]'" in result.stderr


def test_a_resumed_run_gives_the_same_weights_on_any_number_of_threads(train, monkeypatch):
    whole = weights(train("whole"))
    failing(monkeypatch, Learner, "step", 11, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(config={"checkpoint_seconds": 0})
    with pytest.raises(xindaya.InputError, match="another corpus"):
        train(
            resume=True, corpus=toy_corpus.written(train("other").with_name("other.tsv"), toy_corpus.pairs(9))
        )
    with pytest.raises(xindaya.InputError, match="width = 8"):
        train(resume=True, config={"width": 16})
    failing(monkeypatch, Learner, "step", 11, AssertionError("it began again"))
    assert weights(train(resume=True, threads=3)) == whole
    monkeypatch.undo()
    assert weights(train("reseeded", seed=7)) != whole


@pytest.mark.parametrize(("stop", "steps"), [(18, 40), (3, 8)])
def test_a_resumed_run_takes_a_new_length_and_still_ends_gently(train, monkeypatch, stop, steps):
    failing(monkeypatch, Learner, "step", stop, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(config={"checkpoint_seconds": 0})
    model = train(resume=True, steps=steps)
    last = list(csv.DictReader((model / "training.csv").read_text().splitlines()))[-1]
    assert int(last["step"]) == steps
    assert float(last["learning_rate"]) < saved(model)["learning_rate"] / 5


def test_a_run_that_stopped_before_its_first_step_remembers_what_was_asked(train, tmp_path, monkeypatch):
    failing(monkeypatch, trainer, "DiceLexicon", 1, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(steps=7)
    options = {"engine": "transformer", "dev": tmp_path / "5.tsv", "resume": True, **PAIR}
    model = xindaya.train(tmp_path / "60.tsv", tmp_path / "model", **options).path
    assert saved(model).items() >= (TINY | {"steps": 7}).items()


def test_a_locked_log_and_sentencepieces_own_character_do_not_stop_a_run(train, tmp_path, monkeypatch):
    failing(monkeypatch, checkpoint, "write_history", 1, PermissionError())
    corpus = toy_corpus.written(tmp_path / "bars.tsv", [*toy_corpus.pairs(9), ("ein ▅ Balken", "a ▅ bar")])
    assert saved(train(corpus=corpus))["steps"] == 20


def test_it_stops_early_with_the_best_weights_and_patience_outlasts_a_resume(train, monkeypatch):
    def validating(*results):
        remaining = iter(results)
        monkeypatch.setattr(Validation, "measure", lambda *arguments: next(remaining))

    config = {"rounds": 10, "patience": 3, "checkpoint_seconds": 0, "warm_up": 1, "token_dropout": 0}
    validating((5, 2.0), (9, 1.5), (8, 1.4), (8, 1.6))
    failing(monkeypatch, Learner, "step", 10, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(config=config)
    validating((7, 1.7), (7, 1.8))
    model = train(config=config, resume=True)
    assert saved(model)["steps"] == 12
    monkeypatch.undo()
    best = train("best", config | {"steps": 4, "pace": [2, 2]}, steps=None, dev=None)
    assert weights(model) == weights(best)


def test_the_saved_settings_repeat_a_timed_run(corpus, tmp_path, monkeypatch):
    # Each step takes a second of this clock, and nothing else takes any.
    clock, step = [0.0], Learner.step

    def slow_step(*arguments):
        clock[0] += 1
        return step(*arguments)

    monkeypatch.setattr(Learner, "step", slow_step)
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    options = {"engine": "conv", "threads": 1, **PAIR}
    timed = xindaya.train(
        corpus,
        tmp_path / "timed",
        minutes=0.4,
        config={"validation_pairs": 5, "beam": 1, "clean": False},
        **options,
    ).path
    assert 18 <= clock[0] <= 24
    monkeypatch.undo()
    again = xindaya.train(corpus, tmp_path / "again", config=timed / "config.toml", **options).path
    assert weights(again) == weights(timed)


@pytest.mark.parametrize(
    ("owner", "name", "error", "advice"),
    [
        (
            TrainingLearner,
            "_forward_backward",
            RuntimeError("DefaultCPUAllocator: can't allocate memory"),
            "shard_tokens",
        ),
        (TrainingLearner, "_forward_backward", torch.OutOfMemoryError(), "shard_tokens"),
        (checkpoint, "write_arrays", OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
    ],
)
def test_running_out_keeps_the_checkpoint(train, monkeypatch, owner, name, error, advice):
    failing(monkeypatch, owner, name, 8, error)
    with pytest.raises(xindaya.XindayaError, match=advice):
        train(config={"checkpoint_seconds": 0})
    assert weights(train(resume=True)) == weights(train("whole"))


def test_a_loss_that_is_not_finite_keeps_the_checkpoint(train, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Scheduler, "rate", lambda self, step: 1e30)
        with pytest.raises(xindaya.ModelError, match="lower learning_rate"):
            train()
    assert saved(train(resume=True, config={"learning_rate": 0.001}))["learning_rate"] == 0.001


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_saves_the_steps_so_far(corpus, tmp_path):
    config, work = tmp_path / "tiny.toml", tmp_path / "model.training"
    settings = TINY | {"rounds": 10_000, "patience": 0}
    config.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    arguments = ["train", corpus, "--from", "de", "--to", "en", "--engine", "transformer", "--config", config]
    process = subprocess.Popen(
        [*COMMAND, *arguments, "--steps", "50000", "-o", tmp_path / "model"],
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any("dev BLEU" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    rest = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "--resume" in rest
    assert "Traceback" not in rest
    assert checkpoint.read_state(work / "stages").step >= 5


def test_validation_counts_chinese_by_character(train, tmp_path, monkeypatch):
    signatures, measure = [], Validation.measure

    def watched(self, *arguments):
        result = measure(self, *arguments)
        signatures.append(self._bleu.signature)
        return result

    monkeypatch.setattr(Validation, "measure", watched)
    chinese = toy_corpus.written(tmp_path / "zh.tsv", [("I like tea.", "我喜欢茶。")])
    train(corpus=chinese, dev=chinese, source="en", target="zh", steps=1)
    assert "tok:zh" in signatures[0]


@pytest.mark.parametrize("engine", SHAPES)
def test_mixed_precision_trains(corpus, tmp_path, engine):
    config = QUICK | SHAPES[engine] | {"arithmetic": "bfloat16", "validation_pairs": 2, "beam": 1}
    model = xindaya.train(
        corpus, tmp_path / "model", engine=engine, steps=10, config=config, threads=1, **PAIR
    ).path
    rows = list(csv.DictReader((model / "training.csv").read_text().splitlines()))
    assert float(rows[-1]["loss"]) < float(rows[0]["loss"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"dropuot": 0.1}}, "did you mean dropout"),
        ({"config": {"heads": 3}}, "multiple of heads"),
        ({"config": {"norm": "both"}}, "pre or post"),
        ({"config": {"steps": 900, "pace": [5, 5, 5, 5]}, "steps": None}, "pace does not fit"),
        ({"minutes": 1}, "not both"),
        ({"steps": None, "minutes": float("nan")}, "above 0"),
        ({"steps": 0}, "from 1"),
        ({"monolingual": "more.txt"}, "only from pairs"),
        ({"engine": "phrase"}, "no steps"),
        ({"config": {"longest_sentence": 1}}, "Every pair"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_nothing(train, tmp_path, options, message):
    with pytest.raises(xindaya.XindayaError, match=message):
        train(**options)
    assert not list(tmp_path.glob("model*"))


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(FIXTURES / "neural-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("engine", SHAPES)
def test_version_1_models_open(stored, engine):
    for runtime in ("auto", "pytorch"):
        assert (
            xindaya.load(stored / engine, runtime=runtime).translate("den Hund gesehen").text
            == "seen the dog"
        )


def test_a_gpu_that_is_found_but_full_gives_way_to_the_cpu(stored, monkeypatch, caplog):
    full = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 MiB.")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    failing(monkeypatch, torch, "ones", 1, full)
    assert xindaya.load(stored / "conv").translate("den Hund gesehen").text == "seen the dog"
    assert "(CUDA out of memory), so the CPU is" in caplog.text
    failing(monkeypatch, torch, "ones", 1, full)
    with pytest.raises(xindaya.ModelError, match=r'out of memory\. Try `device="cpu"`'):
        xindaya.load(stored / "conv", device="cuda")


def test_running_out_of_memory_while_scoring_gets_a_message(stored, monkeypatch):
    translator = xindaya.load(stored / "conv", device="cpu")
    failing(monkeypatch, Network, "log_probabilities", 1, torch.OutOfMemoryError("CUDA out of memory"))
    with pytest.raises(xindaya.ModelError, match="failed: CUDA out of memory"):
        translator.score("den Hund gesehen", "seen the dog")


def test_a_version_1_checkpoint_resumes(stored):
    options = {"engine": "conv", "config": stored / "stopped.toml", "resume": True, "threads": 1, **PAIR}
    shutil.copytree(stored / "stopped.training", stored / "damaged.training")
    model = xindaya.train(stored / "stopped.tsv", stored / "stopped", **options).path
    assert xindaya.load(model).translate("den Hund gesehen").text == "seen the dog"
    os.truncate(stored / "damaged.training/stages" / checkpoint.CHECKPOINT_FILE, 20_000)
    with pytest.raises(xindaya.InputError, match="damaged"):
        xindaya.train(stored / "stopped.tsv", stored / "damaged", **options)
