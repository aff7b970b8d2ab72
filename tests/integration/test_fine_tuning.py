"""Fine-tuning, as a user does it."""

import csv
import hashlib
import json
import shutil
import tarfile
import time
from dataclasses import replace

import pytest

from tests.support import toy_corpus
from tests.support.command import run
from tests.support.paths import FIXTURES, TINY_MODEL

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import xindaya
from tests.support.neural_runs import WITHOUT_PYTORCH, failing, saved
from xindaya.core.manifest import Manifest
from xindaya.engines.neural.fine_tuning.learner import FineTuningLearner
from xindaya.engines.neural.fine_tuning.trainer import _FineTuner
from xindaya.engines.neural.training.optimisation.learner import Learner
from xindaya.training.base_model import base_languages
from xindaya.training.fine_tuning_dataset import FineTuningDataset

QUICK = {"clean": False, "batch_tokens": 200, "shard_tokens": 100, "arithmetic": "float32", "rank": 4}
INTO_GERMAN = [(english, german) for german, english in toy_corpus.pairs(40, seed=1)]
# The base has none of these characters, and one word of the source is too rare to learn to read.
NEW_LETTERS = [("The cat", "DieŁ猫"), ("The dog", "Der{"), ("The Ω", "Der猫")] * 10 + [("The Ж", "Der猫")]


def tuned(folder, rows=INTO_GERMAN, base=TINY_MODEL, name="model", config=None, **options):
    corpus = toy_corpus.written(folder / "corpus.tsv", rows)
    usual = {"source": "en", "target": "de", "steps": 6, "threads": 1}
    if "dev" not in options:
        usual["dev"] = toy_corpus.written(folder / "dev.tsv", rows[:3])
    return xindaya.train(corpus, folder / name, base=base, config=QUICK | (config or {}), **usual | options)


def hashes(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}


def weights(report):
    return (report.path / "model.bin").read_bytes()


def unpacked(name, folder):
    with tarfile.open(FIXTURES / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return unpacked("hinted-v1", unpacked("neural-v1", folder))


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learnt")
    base = shutil.copytree(TINY_MODEL, folder / "base")
    dev = toy_corpus.written(folder / "dev.tsv", NEW_LETTERS[:30])
    config = {"learning_rate": 0.03, "rehearsal": 0, "batch_tokens": 100, "patience": 0}
    return tuned(folder, NEW_LETTERS, base, config=config, steps=80, dev=dev)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return tuned(tmp_path_factory.mktemp("short"), config={"dropout": 0.1, "rounds": 2})


def test_it_gains_and_says_so(learnt):
    assert learnt.scores["chrF"] > learnt.base_scores["chrF"] + 50
    assert learnt.p_values["chrF"] < 0.01
    assert (learnt.engine, learnt.pairs, learnt.dev_pairs) == ("base", len(NEW_LETTERS), 30)


def test_the_scores_are_those_of_evaluate(short):
    report = xindaya.evaluate(
        short.path.with_name("dev.tsv"), [TINY_MODEL, short.path], source="en", target="de"
    )
    before, after = (system.scores["chrF"].value for system in report.systems)
    assert (short.base_scores["chrF"], short.scores["chrF"]) == pytest.approx((before, after))


def test_new_characters_are_read_and_written_without_pytorch(learnt):
    sources, targets = zip(*NEW_LETTERS[:3], strict=True)
    result = run(
        "translate", "-m", learnt.path, "--raw", stdin="\n".join(sources).encode(), command=WITHOUT_PYTORCH
    )
    assert result.stdout.splitlines() == list(targets)
    readable = json.loads((learnt.path / "source_vocabulary.json").read_bytes())
    assert "Ω" in readable
    assert not {"Ж", "猫"} & set(readable)


def test_the_base_stays_and_its_credits_come_along(learnt):
    assert hashes(learnt.path.with_name("base")) == hashes(TINY_MODEL)
    manifest = Manifest.read(learnt.path)
    manifest.check(learnt.path, hashes=True)
    assert manifest.licence == "Apache-2.0"
    assert manifest.provenance.items() >= {"base": "tiny-en-de", "base.folder": "tiny-en-de"}.items()
    assert hashes(learnt.path)["README.md"] == hashes(TINY_MODEL)["README.md"]


def test_the_result_can_be_tuned_again(learnt, tmp_path):
    rows = [("The cat", "Die狗"), *NEW_LETTERS[1:3]] * 5
    again = tuned(tmp_path, rows, learnt.path, config={"learning_rate": 0.02, "rehearsal": 0}, steps=30)
    assert [one.text for one in xindaya.load(again.path).translate_many(dict(rows), raw=True)] == [
        *dict(rows).values()
    ]
    assert Manifest.read(again.path).provenance["base.base"] == "tiny-en-de"


def test_a_run_that_only_harms_keeps_the_weights_of_the_base(tmp_path, monkeypatch, caplog):
    losses = iter([1.0, 2.0, 1.5, 1.2, 0.1])
    monkeypatch.setattr(_FineTuner, "_evaluate", lambda self: (None, next(losses)))
    report = tuned(tmp_path, config={"rounds": 6, "new_characters": False})
    assert weights(report) == (TINY_MODEL / "model.bin").read_bytes()
    assert saved(report.path)["steps"] == 3
    assert "No round did better" in caplog.text
    assert "Nothing was gained" in report.to_text()
    assert report.p_values == {"BLEU": 1, "chrF": 1}


def test_threads_do_not_change_the_weights_but_the_seed_does(short, tmp_path):
    config = short.path / "config.toml"
    corpus, dev = short.path.with_name("corpus.tsv"), short.path.with_name("dev.tsv")
    usual = {"base": TINY_MODEL, "dev": dev, "config": config, "source": "en", "target": "de"}
    assert weights(xindaya.train(corpus, tmp_path / "same", threads=2, **usual)) == weights(short)
    assert weights(xindaya.train(corpus, tmp_path / "other", threads=1, seed=2, **usual)) != weights(short)


def test_a_stopped_run_goes_on_to_the_same_weights(short, tmp_path, monkeypatch):
    config = {"dropout": 0.1, "rounds": 2, "checkpoint_seconds": 0}
    failing(monkeypatch, Learner, "step", 5, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        tuned(tmp_path, config=config)
    assert not (tmp_path / "model").exists()
    with pytest.raises(xindaya.InputError, match="begun with rank = 4"):
        tuned(tmp_path, config=config | {"rank": 8}, resume=True)
    with pytest.raises(xindaya.InputError, match="begun with another base"):
        tuned(tmp_path, base=short.path, config=config, resume=True)
    failing(monkeypatch, Learner, "step", 3, AssertionError("it began again"))
    assert weights(tuned(tmp_path, config=config, steps=None, resume=True)) == weights(short)


def test_version_1_of_a_stopped_run_goes_on(tmp_path, monkeypatch):
    unpacked("tuning-v1", tmp_path)
    failing(monkeypatch, Learner, "step", 3, AssertionError("it began again"))
    files = {"dev": tmp_path / "dev.tsv", "base": TINY_MODEL, "source": "en", "target": "de"}
    report = xindaya.train(tmp_path / "corpus.tsv", tmp_path / "model", resume=True, threads=1, **files)
    assert saved(report.path)["steps"] == 6


def test_minutes_hold_the_whole_command(tmp_path, monkeypatch):
    clock, find = [time.monotonic()], FineTuningLearner.compute_gradients

    def slow(*arguments):
        clock[0] += 5
        return find(*arguments)

    began = clock[0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(FineTuningLearner, "compute_gradients", slow)
    tuned(tmp_path, steps=None, minutes=1)
    assert 45 <= clock[0] - began <= 60


def test_with_no_length_and_no_dev_set_it_chooses_both(tmp_path):
    rows = [(f"the cat {number}", f"die Katze {number}") for number in range(210)]
    report = tuned(tmp_path, rows, steps=None, dev=None, config={"batch_tokens": 400, "shard_tokens": 400})
    assert (report.pairs, report.dev_pairs) == (189, 21)
    history = list(csv.DictReader((report.path / "training.csv").read_text().splitlines()))
    assert history[0]["step"] == "0"
    assert float(history[-1]["dev_loss"]) < float(history[0]["dev_loss"])


def test_a_large_corpus_is_sampled_and_long_pairs_are_skipped(tmp_path, caplog):
    assert tuned(tmp_path, config={"most_pairs": 7}, steps=1).pairs == 7
    assert tuned(tmp_path, [*INTO_GERMAN, ("a " * 200, "b")], name="long", steps=1).pairs == len(INTO_GERMAN)
    assert "Skipped 1 overlong" in caplog.text
    with pytest.raises(xindaya.InputError, match="Every pair has a side of more than 2"):
        tuned(tmp_path, name="none", config={"longest_sentence": 2})


def test_other_pairs_are_kept_and_rehearsed(checkpoint, tmp_path, monkeypatch):
    base, rehearsed, step = xindaya.import_model(checkpoint("m2m100")), set(), Learner.step
    tokens = json.loads((base.path / "shared_vocabulary.json").read_bytes())

    def watched(learner, batches, *others):
        for batch in (one for one in batches if one.is_replay):
            rehearsed.update(
                (tokens[source[0]], tokens[target[0]]) for source, target in zip(*batch[:2], strict=True)
            )
        return step(learner, batches, *others)

    monkeypatch.setattr(Learner, "step", watched)
    config = {"rehearsal": 0.9, "rehearsal_texts": 8, "batch_tokens": 1200}
    report = tuned(tmp_path, base=base.path, config=config, steps=1)
    assert Manifest.read(report.path).targets == tuple(base.targets)
    assert len(rehearsed) == 5
    assert rehearsed > {("__en__", "__de__"), ("__de__", "__en__")}


@pytest.mark.parametrize("engine", ["transformer", "rnn", "conv"])
def test_our_own_networks_learn_a_new_word(own, engine, tmp_path):
    rows = [("den Hund gesehen", "seen the狗"), ("den Baum gemalt", "painted the狗")] * 10
    config = {"learning_rate": 0.08, "dropout": 0.01, "batch_tokens": 100, "rehearsal": 0, "rounds": 1}
    report = tuned(tmp_path, rows, own / engine, config=config, source="de", target="en", steps=60)
    for runtime in ("auto", "pytorch"):
        translator = xindaya.load(report.path, runtime=runtime, threads=1)
        assert [one.text for one in translator.translate_many(dict(rows))] == [*dict(rows).values()]


def test_hints_and_tokenised_text_carry_over(own, tmp_path):
    rows = [("我 看见 了 熊猫 。", "i saw the panda ."), ("他 喜欢 狗 。", "he likes dogs .")] * 4
    report = tuned(tmp_path, rows, own / "hinted", source="zh", target="en", tokenized=True, steps=2)
    assert hashes(report.path)["hints.json"] == hashes(own / "hinted")["hints.json"]
    assert Manifest.read(report.path).settings["tokenized"]
    with pytest.raises(xindaya.UsageError, match="with `tokenized=True`"):
        tuned(tmp_path, rows, report.path, "again", source="zh", target="en")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "fr"}, "does not translate English.*French.*Choose a base"),
        ({"rows": toy_corpus.pairs(40), "source": "de", "target": "en"}, '`source="en"` `target="de"`'),
        ({"rows": toy_corpus.pairs(40)}, "corpus is in the wrong direction"),
        ({"base": "t5-small", "target": "zh"}, "t5-small does not translate"),
        ({"base": "rules"}, "only a neural one can be fine-tuned"),
        ({"base": "llm:any"}, "its own server"),
        ({"config": {"width": 8}}, "no setting 'width'.*fine-tuning.md"),
        ({"config": {"rehearsal": 1}}, "rehearsal must be from 0 to 0.9"),
    ],
)
def test_bad_input_is_refused_before_any_work(options, message, tmp_path):
    with pytest.raises(xindaya.XindayaError, match=message):
        tuned(tmp_path, **options)
    assert not list(tmp_path.glob("model*"))


def test_a_dev_set_in_the_wrong_direction_is_refused(tmp_path):
    with pytest.raises(xindaya.InputError, match="dev set is in the wrong direction"):
        tuned(tmp_path, dev=toy_corpus.written(tmp_path / "swapped.tsv", toy_corpus.pairs(30)))


@pytest.mark.parametrize("output", ["base", "base/inside"])
def test_the_base_is_never_replaced(output, tmp_path):
    base = shutil.copytree(TINY_MODEL, tmp_path / "base")
    with pytest.raises(xindaya.UsageError, match="would change the base"):
        tuned(tmp_path, base=base, name=output, overwrite=True)
    assert hashes(base) == hashes(TINY_MODEL)


def test_languages_that_the_base_decides_may_be_left_out(checkpoint):
    assert base_languages(str(TINY_MODEL), None, None) == ("en", "de")
    assert base_languages(str(checkpoint("marian-tagged")), None, None) == ("en", None)


def test_a_corpus_says_which_chinese_it_is_and_is_learnt_in_the_script_of_the_base(tmp_path, monkeypatch):
    base = shutil.copytree(TINY_MODEL, tmp_path / "base")
    replace(Manifest.read(base), targets=("zh",)).write(base)
    learnt, spell = [], FineTuningDataset._extend_tokenizer
    monkeypatch.setattr(
        FineTuningDataset, "_extend_tokenizer", lambda self, pairs: learnt.extend(pairs) or spell(self, pairs)
    )
    rows = [("en", "zh-TW"), ("The mouse", "滑鼠"), ("The file", "這個檔案")]
    report = tuned(tmp_path, rows, base, source=None, target=None, steps=1)
    assert report.target == "zh-TW"
    assert [target for _, target in learnt] == ["鼠标", "这个文件"]


def test_t5_small_learns_to_write_new_characters(downloads, quick_install, tmp_path):
    rows = [("The cat is in Lodz.", "Die 猫 ist in Łódź."), ("Open the brace.", "Öffne die Klammer {.")] * 8
    config = {"batch_tokens": 100, "rank": 16, "rehearsal": 0}
    report = tuned(tmp_path, rows, "t5-small", config=config, steps=40)
    translator = xindaya.load(report.path, target="de")
    assert [one.text for one in translator.translate_many(dict(rows))] == [*dict(rows).values()]
