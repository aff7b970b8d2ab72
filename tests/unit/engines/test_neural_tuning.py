"""The network that is tuned against those that run, and what is written back."""

import json
import random
import shutil

import numpy as np
import pytest

from tests.support.paths import TINY_MODEL
from tests.support.tiny_models import FAMILIES, SENTENCES

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import ctranslate2
from ctranslate2.specs.model_spec import visit_spec

import xindaya
from xindaya.core.manifest import Manifest
from xindaya.engines.neural.learning.batches import Position, Shard
from xindaya.engines.neural.learning.workers import Workers
from xindaya.engines.neural.networks.base import Run
from xindaya.engines.neural.settings import Settings
from xindaya.engines.neural.tuning import loss
from xindaya.engines.neural.tuning.characters import add_characters
from xindaya.engines.neural.tuning.learner import TuningLearner
from xindaya.engines.neural.tuning.lessons import Lesson, StoredExamples, save_examples, steps_of
from xindaya.engines.neural.tuning.rehearsal import made_up
from xindaya.engines.neural.tuning.settings import Tuning
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.quantisation import quantised
from xindaya.training.bases import Base
from xindaya.training.forms import form_of

# The long pair reaches T5's wide buckets, and the short one is padded.
PAIRS = [(" ".join(SENTENCES[:3]), f"{SENTENCES[5]} {SENTENCES[6]}"), (SENTENCES[2], SENTENCES[5][:10])]
NEW = [("Łukasz Ω", "猫 {Ł}")] * 10


def opened(model, spelling, target="de", pairs=()):
    manifest = Manifest.read(model)
    base = Base(model, manifest, Settings.of(manifest), ("en", target))
    spelling.mkdir()
    add_characters(model, base.settings, pairs, spelling)
    form = form_of(base, spelling, 0)
    form.require_tunable()
    return form, form.student(Tuning(rank=2), torch.device("cpu"))


def batch(form, pairs, target="de"):
    encoder = form.encoder()
    examples = [encoder.example(pair, ("en", target)) for pair in pairs]
    return examples, [torch.from_numpy(ids).long() for ids in Shard.of(examples)]


@torch.no_grad()
def predictions(form, student, pairs, target="de"):
    """For each pair: its ids, and the log-probabilities of every token at each place."""
    examples, tensors = batch(form, pairs, target)
    every = torch.arange(len(form.rows()[1]))
    for (source, wanted), vectors in zip(examples, student(*tensors, Run()), strict=True):
        logits = student.logits(vectors[: len(wanted)], every)
        torch.testing.assert_close(
            student.rough_logits(vectors[: len(wanted)]).T, logits, atol=1e-3, rtol=1e-4
        )
        yield source, wanted, logits.log_softmax(-1).numpy()


def assert_same_as_ctranslate2(form, student, model, pairs, target="de", tolerance=0.01):
    runtime, rows = ctranslate2.Translator(str(model), compute_type="float32", intra_threads=1), form.rows()
    for source, wanted, found in predictions(form, student, pairs, target):
        (result,) = runtime.score_batch(
            [[rows[0][at] for at in source]], [[rows[1][at] for at in wanted[:-1]]]
        )
        np.testing.assert_allclose(
            found[range(len(wanted)), wanted], result.log_probs, atol=tolerance, rtol=1e-3
        )


def disturb(student):
    random = torch.Generator().manual_seed(0)
    for weights in student.parameters():
        weights.data += 0.03 * torch.randn(weights.shape, generator=random)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_equals_transformers_and_is_written_back(family, checkpoint, tmp_path):
    import transformers

    target, model = FAMILIES[family][1], xindaya.import_model(checkpoint(family), precision="float32").path
    form, student = opened(model, tmp_path / "same", target)
    peer = transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint(family))
    for source, wanted, found in predictions(form, student, PAIRS, target):
        given = {"input_ids": torch.tensor(source)[None].long(), "labels": torch.tensor(wanted)[None].long()}
        expected = peer(**given).logits[0, :, : found.shape[1]].log_softmax(-1).detach()
        np.testing.assert_allclose(found, expected, atol=0.01, rtol=1e-3)

    form, student = opened(model, tmp_path / "more", target, NEW)
    assert {"猫", "{"} <= set(form.rows()[1])
    disturb(student)
    form.export(student, tmp_path / "tuned")
    assert_same_as_ctranslate2(form, student, tmp_path / "tuned", [*PAIRS, NEW[0]], target)


def ready_model(folder, quantization=None, **layout):
    """As other converters write them, with no stored positions."""
    random, tokens = (
        np.random.default_rng(0),
        json.loads((TINY_MODEL / "shared_vocabulary.json").read_bytes()),
    )
    spec = ctranslate2.specs.TransformerSpec.from_config(1, 2, **layout)

    def fill(layer, name, value):
        part, kind = name.split("/")[-2:]
        is_self = "self_attention" in name
        height = 16 * (3 if is_self and part == "linear_0" else 2 if "/attention/linear_1" in name else 1)
        shape = (16,) if kind in ("gamma", "beta") else (height if "linear" in part else len(tokens), 16)
        if value is None:
            setattr(layer, kind, 0.3 * random.standard_normal(shape, np.float32))

    visit_spec(spec, fill)
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize(quantization)
    shutil.copytree(TINY_MODEL, folder)
    spec.save(str(folder))
    return folder


@pytest.mark.parametrize("quantization", [None, "float16", "bfloat16", "int16", "int8", "int8_float16"])
def test_ready_ctranslate2_models_are_read_and_written_back(quantization, tmp_path):
    model = ready_model(tmp_path / "ready", quantization, layernorm_embedding=True)
    assert_same_as_ctranslate2(*opened(model, tmp_path / "same"), model, PAIRS)
    form, student = opened(model, tmp_path / "more", pairs=NEW)
    disturb(student)
    form.export(student, tmp_path / "tuned")
    assert_same_as_ctranslate2(form, student, tmp_path / "tuned", [*PAIRS, NEW[0]], tolerance=0.05)
    Manifest.read(model).write(tmp_path / "tuned")
    assert xindaya.load(tmp_path / "tuned").score(*NEW[0]).score < 0


def test_a_layout_that_is_not_known_is_refused(tmp_path):
    with pytest.raises(xindaya.ModelError, match=r"can run but not tune: it has .*relative_position"):
        opened(ready_model(tmp_path / "ready", with_relative_position=True), tmp_path / "same")


def test_an_unchanged_file_is_written_as_it_was(tmp_path):
    binary = ModelBinary(TINY_MODEL / "model.bin")
    binary.write_like(tmp_path / "model.bin", binary.variables())
    assert (tmp_path / "model.bin").read_bytes() == (TINY_MODEL / "model.bin").read_bytes()


def test_a_change_far_below_a_step_of_int8_survives_rounding():
    random = np.random.default_rng(0)
    values, scale = quantised(random.standard_normal((300, 300), np.float32))
    for _ in range(2):
        old, change = values / scale[:, None], 0.003 * random.standard_normal(values.shape, np.float32)
        values, scale = quantised(old + change, values)
        kept = ((values / scale[:, None] - old) * change).sum() / (change * change).sum()
        assert kept == pytest.approx(1, abs=0.15)


def test_the_gradient_is_that_of_the_merged_matrix(tmp_path):
    _, student = opened(TINY_MODEL, tmp_path / "same")
    disturb(student)
    linear = student.encoder.blocks[0].linear[0]
    x = torch.randn(5, linear.frozen.width, requires_grad=True)
    bias = linear(torch.zeros_like(x)).detach()
    found, expected = (
        torch.autograd.grad(y.square().sum(), [x, linear.up, linear.down])
        for y in (linear(x), x @ linear.merged().T + bias)
    )
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-4)


def test_the_loss_over_contenders_is_near_the_whole(checkpoint, tmp_path, monkeypatch):
    form, student = opened(xindaya.import_model(checkpoint("m2m100")).path, tmp_path / "same")
    ((_, wanted, found),) = predictions(form, student, PAIRS[1:])
    exact, (_, tensors) = -found[range(len(wanted)), wanted][1:].sum(), batch(form, PAIRS[1:])
    assert loss.summed_loss(student, *tensors, 1, Run()).item() == pytest.approx(exact, rel=1e-4)
    assert loss.summed_loss(student, *tensors, 1, Run(), student).item() == pytest.approx(0, abs=1e-4)
    monkeypatch.setattr(loss, "_RIVALS", found.shape[1] // 3)
    assert 0.95 * exact < loss.summed_loss(student, *tensors, 1, Run()).item() < exact


def test_rehearsal_draws_a_student_back_to_its_base(tmp_path):
    (form, base), workers = opened(TINY_MODEL, tmp_path / "same"), Workers(1, torch.device("cpu"))
    learner = TuningLearner(Tuning(rank=2), form.student, 0, 0, workers)
    disturb(learner.student)
    vocabulary, encoder = form.rows()[0], form.encoder()
    sources = made_up(SENTENCES[:4], encoder.tokeniser.source, vocabulary, 30, random.Random(0))
    assert len(set(sources)) == 30
    assert any("X1" in source for source in sources)
    assert not any("<" in source for source in sources)
    examples, _ = batch(form, [(source, "Die Katze schläft.") for source in sources[:8]])
    _, unseen = batch(form, [("The child waits.", "Das Kind wartet.")])
    before = loss.summed_loss(learner.student, *unseen, 0, Run(), base).item()
    workers.run(
        lambda: [learner.step([Lesson(Shard.of(examples), True)], step, 0.005) for step in range(1, 21)]
    )
    assert loss.summed_loss(learner.student, *unseen, 0, Run(), base).item() < before / 2


def test_the_stream_has_each_pair_once_a_pass_and_goes_on_from_any_position(tmp_path):
    def stored(name, numbers):
        save_examples(tmp_path / name, [(np.full(n % 7 + 1, n, np.int32),) * 2 for n in numbers])
        return StoredExamples(tmp_path / name)

    tuning = Tuning(batch_tokens=20, shard_tokens=20, rehearsal=0.25)
    given = stored("corpus", range(200)), stored("rehearsed", range(1000, 1010)), tuning, 0
    stream = steps_of(*given, Position())
    steps = [next(stream) for _ in range(100)]
    first_pass = [lesson for (lesson,), position in steps if position.window == 0]
    learnt = [int(n) for lesson in first_pass if not lesson.is_rehearsed for n in lesson.shard.source[:, 0]]
    assert sorted(learnt) == list(range(200))
    assert np.mean([lesson.is_rehearsed for lesson in first_pass]) == pytest.approx(0.25, abs=0.03)
    for (_, position), (expected, _) in zip(steps[::9], steps[1::9], strict=False):
        np.testing.assert_equal(next(steps_of(*given, position))[0], expected)
