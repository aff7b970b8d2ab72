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
from xindaya.engines.neural.fine_tuning.batches import StoredExamples, fine_tuning_batches, save_examples
from xindaya.engines.neural.fine_tuning.encoding import add_characters
from xindaya.engines.neural.fine_tuning.learner import FineTuningLearner, summed_loss
from xindaya.engines.neural.fine_tuning.replay import synthesise_sources
from xindaya.engines.neural.hyperparameters import FineTuningConfig
from xindaya.engines.neural.networks.base import Hooks
from xindaya.engines.neural.settings import Settings
from xindaya.engines.neural.training.data.batches import DataPosition, MicroBatch
from xindaya.engines.neural.training.distributed.workers import Workers
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.quantisation import quantised
from xindaya.training.base_model import BaseModel
from xindaya.training.checkpoint_adapters import adapter_for

pytestmark = pytest.mark.slow

# The long pair reaches T5's wide buckets, and the short one is padded.
PAIRS = [(" ".join(SENTENCES[:3]), f"{SENTENCES[5]} {SENTENCES[6]}"), (SENTENCES[2], SENTENCES[5][:10])]
NEW = [("Łukasz Ω", "猫 {Ł}")] * 10


def opened(model, spelling, target="de", pairs=()):
    manifest = Manifest.read(model)
    base = BaseModel(model, manifest, Settings.of(manifest), ("en", target))
    spelling.mkdir()
    add_characters(model, base.settings, pairs, spelling)
    adapter = adapter_for(base, spelling, 0)
    adapter.require_tunable()
    return adapter, adapter.student(FineTuningConfig(rank=2), torch.device("cpu"))


def batch(adapter, pairs, target="de"):
    encoder = adapter.encoder()
    examples = [encoder.example(pair, ("en", target)) for pair in pairs]
    return examples, MicroBatch.of(examples).tensors(torch.device("cpu"))


@torch.no_grad()
def predictions(adapter, student, pairs, target="de"):
    """For each pair: its ids, and the log-probabilities of every token at each place."""
    examples, tensors = batch(adapter, pairs, target)
    every = torch.arange(len(adapter.tokens()[1]))
    for (source, wanted), vectors in zip(examples, student(*tensors, Hooks()), strict=True):
        logits = student.logits(vectors[: len(wanted)], every)
        torch.testing.assert_close(
            student.rough_logits(vectors[: len(wanted)]).T, logits, atol=1e-3, rtol=1e-4
        )
        yield source, wanted, logits.log_softmax(-1).numpy()


def assert_same_as_ctranslate2(adapter, student, model, pairs, target="de", tolerance=0.01):
    runtime, rows = (
        ctranslate2.Translator(str(model), compute_type="float32", intra_threads=1),
        adapter.tokens(),
    )
    for source, wanted, found in predictions(adapter, student, pairs, target):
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
    adapter, student = opened(model, tmp_path / "same", target)
    peer = transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint(family))
    for source, wanted, found in predictions(adapter, student, PAIRS, target):
        given = {"input_ids": torch.tensor(source)[None].long(), "labels": torch.tensor(wanted)[None].long()}
        expected = peer(**given).logits[0, :, : found.shape[1]].log_softmax(-1).detach()
        np.testing.assert_allclose(found, expected, atol=0.01, rtol=1e-3)

    adapter, student = opened(model, tmp_path / "more", target, NEW)
    assert {"猫", "{"} <= set(adapter.tokens()[1])
    disturb(student)
    adapter.export(student, tmp_path / "tuned")
    assert_same_as_ctranslate2(adapter, student, tmp_path / "tuned", [*PAIRS, NEW[0]], target)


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
    adapter, student = opened(model, tmp_path / "more", pairs=NEW)
    disturb(student)
    adapter.export(student, tmp_path / "tuned")
    assert_same_as_ctranslate2(adapter, student, tmp_path / "tuned", [*PAIRS, NEW[0]], tolerance=0.05)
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


def test_the_loss_over_candidate_tokens_is_near_the_whole(checkpoint, tmp_path, monkeypatch):
    adapter, student = opened(xindaya.import_model(checkpoint("m2m100")).path, tmp_path / "same")
    ((_, wanted, found),) = predictions(adapter, student, PAIRS[1:])
    exact, (_, tensors) = -found[range(len(wanted)), wanted][1:].sum(), batch(adapter, PAIRS[1:])
    assert summed_loss(student, *tensors, 1, Hooks()).item() == pytest.approx(exact, rel=1e-4)
    assert summed_loss(student, *tensors, 1, Hooks(), student).item() == pytest.approx(0, abs=1e-4)
    monkeypatch.setattr("xindaya.engines.neural.fine_tuning.learner._MIN_CANDIDATES", found.shape[1] // 3)
    assert 0.95 * exact < summed_loss(student, *tensors, 1, Hooks()).item() < exact


def test_replay_draws_a_student_back_to_its_base(tmp_path):
    (adapter, base), workers = opened(TINY_MODEL, tmp_path / "same"), Workers(1, torch.device("cpu"))
    learner = FineTuningLearner(FineTuningConfig(rank=2), adapter.student, 0, 0, workers)
    disturb(learner.student)
    vocabulary, encoder = adapter.tokens()[0], adapter.encoder()
    sources = synthesise_sources(SENTENCES[:4], encoder.tokenizer.source, vocabulary, 30, random.Random(0))
    assert len(set(sources)) == 30
    assert any("X1" in source for source in sources)
    assert not any("<" in source for source in sources)
    examples, _ = batch(adapter, [(source, "Die Katze schläft.") for source in sources[:8]])
    _, unseen = batch(adapter, [("The child waits.", "Das Kind wartet.")])
    before = summed_loss(learner.student, *unseen, 0, Hooks(), base).item()
    workers.run(lambda: [learner.step([MicroBatch.of(examples, True)], step, 0.005) for step in range(1, 21)])
    assert summed_loss(learner.student, *unseen, 0, Hooks(), base).item() < before / 2


def test_the_stream_has_each_pair_once_an_epoch_and_goes_on_from_any_position(tmp_path):
    def stored(name, numbers):
        save_examples(tmp_path / name, [(np.full(n % 7 + 1, n, np.int32),) * 2 for n in numbers])
        return StoredExamples(tmp_path / name)

    config = FineTuningConfig(batch_tokens=20, shard_tokens=20, rehearsal=0.25)
    given = stored("corpus", range(200)), stored("rehearsed", range(1000, 1010)), config, 0
    stream = fine_tuning_batches(*given, DataPosition())
    steps = [next(stream) for _ in range(100)]
    first_epoch = [one for one, position in steps if position.window == 0]
    learnt = [int(n) for one in first_epoch if not one.is_replay for n in one.source[:, 0]]
    assert sorted(learnt) == list(range(200))
    assert np.mean([one.is_replay for one in first_epoch]) == pytest.approx(0.25, abs=0.03)
    for (_, position), (expected, _) in zip(steps[::9], steps[1::9], strict=False):
        np.testing.assert_equal(next(fine_tuning_batches(*given, position))[0], expected)
