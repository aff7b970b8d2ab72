"""`--engine auto`: which candidates it trains, and which it keeps."""

import importlib.util
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support import toy_corpus
from tests.support.paths import TINY_MODEL
from xindaya.core.manifest import Manifest
from xindaya.training import auto, planning
from xindaya.training.interface import Outcome
from xindaya.training.planning import Candidate, Situation, choices

pytestmark = pytest.mark.slow

LAPTOP = Situation(
    pairs=30_000,
    letters=2_000_000,
    minutes=None,
    steps=None,
    threads=2,
    has_gpu=False,
    memory_bytes=16 * 10**9,
    has_cluster=False,
    base=None,
)
HUGE = {"pairs": 50_000_000, "letters": 10**10}
QUICK = {"tuning_rounds": 0, "class_order": 0}


def trained(situation):
    return [choice.engine for choice in choices(situation) if choice.is_trained]


@pytest.mark.parametrize(
    ("changes", "engines"),
    [
        ({}, ["phrase"]),
        ({"minutes": 1}, ["phrase"]),
        ({"minutes": 10}, ["phrase", "transformer"]),
        ({"minutes": 600, "pairs": 2000, "letters": 400_000}, ["phrase"]),
        ({"has_gpu": True}, ["phrase", "transformer"]),
        ({"steps": 50}, ["phrase", "transformer"]),
        ({"base": "opus"}, ["phrase", "base"]),
        ({"base": "opus", "minutes": 600}, ["phrase", "base"]),
        ({"base": "opus", "pairs": 50}, ["base"]),
        (HUGE, ["transformer"]),
        ({"pairs": 10**6, "letters": 2 * 10**8, "minutes": 1, "has_cluster": True}, ["phrase"]),
        ({**HUGE, "base": "opus", "minutes": 30}, ["base"]),
        ({**HUGE, "base": "opus", "minutes": 600, "has_gpu": True}, ["base", "transformer"]),
        ({"pairs": 10**6, "letters": 2 * 10**8, "minutes": 1}, ["transformer"]),
    ],
)
def test_the_candidates_suit_the_situation(changes, engines):
    assert trained(LAPTOP._replace(**changes)) == engines


@given(
    st.builds(
        Situation,
        pairs=st.integers(1, 10**8),
        letters=st.integers(2, 10**11),
        minutes=st.none() | st.floats(0.01, 10**4),
        steps=st.none() | st.integers(1, 10**5),
        threads=st.integers(1, 64),
        memory_bytes=st.integers(10**9, 10**12),
        base=st.sampled_from([None, "opus"]),
    )
)
def test_something_is_always_trained_and_every_choice_has_a_reason(situation):
    assert trained(situation)
    for choice in choices(situation):
        assert choice.reason.startswith("Not trained") != choice.is_trained


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_the_minutes_that_it_asks_for_are_enough(threads):
    asked = int(choices(LAPTOP._replace(threads=threads))[-1].reason.split()[-2])
    assert "transformer" in trained(LAPTOP._replace(threads=threads, minutes=asked))


@pytest.fixture
def corpus(tmp_path):
    return toy_corpus.written(tmp_path / "toy.tsv", toy_corpus.pairs(500))


def train(corpus, name="model", **options):
    return xindaya.train(
        corpus, corpus.with_name(name), **{"source": "de", "target": "en", "config": QUICK, **options}
    )


def test_without_pytorch_it_gives_the_phrase_model_and_says_why(corpus, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "torch" else find(name))
    report, named = train(corpus, minutes=60), train(corpus, "named", engine="phrase")
    assert Manifest.read(report.path).files == Manifest.read(named.path).files
    assert (report.engine, report.scores) == ("phrase", named.scores)
    assert "transformer: Not trained: it needs the neural extra" in report.to_text()
    assert "Chose phrase, the only one trained." in report.to_text()
    assert json.loads(json.dumps(report.to_dict()))["candidates"][0]["scores"] == report.scores


def test_a_real_transformer_of_a_few_steps_loses_to_the_phrase_model(corpus):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    report = train(corpus, steps=2)
    phrase, _, transformer = report.candidates
    assert report.engine == "phrase" and phrase.scores["BLEU"] > transformer.scores["BLEU"] + 30
    assert "Chose phrase, which has the best dev BLEU." in report.to_text()
    assert xindaya.load(report.path).translate("den Hund gesehen").text == "seen the dog"


class Rival:
    """Stands for a neural engine, and remembers what it was given."""

    def __init__(self, is_right, stops=None):
        self.is_right, self.stops, self.requests = is_right, stops, []

    def identity(self, inputs):
        return {}

    def run(self, inputs, folder, name):
        self.pairs, self.dev = list(inputs.pairs), inputs.dev
        if self.stops:
            error, self.stops = self.stops, None
            raise error
        model = shutil.copytree(TINY_MODEL, folder / "model")
        manifest = replace(Manifest.read(model), name="rival")
        sample = self.dev[::-1]
        texts = [target if self.is_right else "wrong" for _, target in sample[:20]]
        return Outcome(model, manifest, len(inputs.pairs), sample, texts, {})


@pytest.fixture
def against(monkeypatch):
    def install(rival):
        real = auto.training_for

        def training_for(request):
            if request.engine == "phrase":
                return real(request)
            rival.requests.append(request)
            return rival

        both = [Candidate("phrase", True, "Quick."), Candidate("transformer", True, "Strong.")]
        monkeypatch.setattr(auto, "training_for", training_for)
        monkeypatch.setattr(auto, "plan", lambda request, inputs: list(both))
        return rival

    return install


def test_the_best_is_kept_and_it_never_saw_the_dev_pairs(corpus, against):
    rival = against(Rival(is_right=True))
    report = train(corpus, minutes=100, config={**QUICK, "distortion_limit": 0, "longest_phrase": 1})
    assert report.engine == "transformer" and Manifest.read(report.path).name == "rival"
    assert Manifest.read(report.path).provenance["engine"] == "transformer"
    assert len(rival.dev) >= 20 and len(rival.pairs) > 400 and not set(rival.dev) & set(rival.pairs)
    assert 90 < rival.requests[-1].minutes < 100


def test_a_stopped_run_keeps_its_finished_candidates_and_its_time(corpus, against, caplog):
    rival = against(Rival(is_right=False, stops=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        train(corpus, minutes=100)
    caplog.set_level("INFO", "xindaya")
    caplog.clear()
    assert train(corpus, resume=True).engine == "phrase"
    assert "Training the phrase engine" not in caplog.text
    assert rival.requests[1].minutes == rival.requests[-1].minutes


def test_a_rival_that_fails_does_not_cost_the_finished_model(corpus, against):
    against(Rival(is_right=True, stops=xindaya.ModelError("Out of memory.")))
    report = train(corpus)
    assert report.engine == "phrase" and report.candidates[1].reason == "Not trained: Out of memory."


def test_a_twin_of_a_dev_pair_is_withheld_from_a_rival_too(tmp_path, against):
    rows = toy_corpus.pairs(500)
    twins = [(source.replace(" ", "\u00a0"), target) for source, target in rows]
    rival = against(Rival(is_right=False))
    train(toy_corpus.written(tmp_path / "toy.tsv", rows + twins))
    assert rival.dev and not {pair[1] for pair in rival.dev} & {pair[1] for pair in rival.pairs}


def test_a_damaged_record_gets_one_message(corpus, against):
    against(Rival(is_right=False, stops=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        train(corpus)
    next(corpus.parent.rglob("candidates.json")).write_bytes(b"{}")
    with pytest.raises(xindaya.InputError, match=r"damaged.*`overwrite=True`"):
        train(corpus, resume=True)


@pytest.mark.parametrize(
    ("pairs", "options", "reason"), [(5, {}, "no dev pairs"), (500, {"minutes": 1e-4}, "too little time")]
)
def test_a_rival_is_left_out_when_it_cannot_be_judged_or_trained(tmp_path, against, pairs, options, reason):
    rival = against(Rival(is_right=True))
    report = train(toy_corpus.written(tmp_path / "toy.tsv", toy_corpus.pairs(pairs)), **options)
    assert report.engine == "phrase" and reason in report.candidates[1].reason and not hasattr(rival, "pairs")


def test_an_installed_model_is_a_base_only_for_its_own_pair(home):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    shutil.copytree(TINY_MODEL, home / "models/tiny")
    assert planning.installed_base("en", "de") == "tiny"
    assert planning.installed_base("de", "en") is None
    assert xindaya.check_model("tiny").passed is False and planning.installed_base("en", "de") is None


@pytest.mark.parametrize(
    ("after", "p", "verdict"),
    [(19, 0.01, "Nothing was gained"), (20.2, 0.3, "No gain is shown"), (25, 0.001, "gain is significant")],
)
def test_the_report_of_a_fine_tuned_model_says_plainly_what_was_gained(tmp_path, after, p, verdict):
    sizes = {"path": tmp_path, "engine": "base", "source": "en", "target": "de", "pairs": 9, "dev_pairs": 90}
    report = xindaya.TrainingReport(
        **sizes, scores={"BLEU": after}, base_scores={"BLEU": 20}, p_values={"BLEU": p}
    )
    assert verdict in report.to_text() and f"BLEU {after - 20:+.2f} (p = {p:.3f})" in report.to_text()
