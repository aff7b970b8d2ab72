"""The tokens around a source, on three tiny models that were trained on the built-in sentences.

`end` always saw the end token, `both` the start token too, and `neither` no such token. Their other files
are alike, and say nothing of it.
"""

import json
import shutil
from dataclasses import replace

import ctranslate2
import pytest

import xindaya
from tests.support.paths import FIXTURES
from xindaya.core.manifest import Manifest
from xindaya.engines.neural.fine_tuning.encoding import PairEncoder
from xindaya.engines.neural.settings import Settings
from xindaya.engines.neural.tokenizer import ModelTokenizer, read_vocabulary
from xindaya.models import catalogue
from xindaya.models.convert.source_tokens import settle_source_tokens
from xindaya.models.probes import all_sentences, probe_pairs, probes

TRAINED_WITH = {"end": (False, True), "both": (True, True), "neither": (False, False)}
SOURCES, REFERENCES = all_sentences("en")[6:], all_sentences("de")[6:]
LIKE_EOLE = {"decoder_start_token": "<s>"}


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(FIXTURES / "source-tokens-v1.tar.xz", tmp_path, filter="data")
    return tmp_path


def installed(folder, source="en", target="de", **config):
    """Import a model as another toolkit would have exported it: with no manifest."""
    (folder / "xindaya.json").unlink()
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | config))
    return xindaya.import_model(folder, source=source, target=target).path


def tokens_of(manifest):
    prompt = Settings.of(manifest).prompt
    return prompt.has_start_token, prompt.has_end_token


def translations(model):
    return [one.text for one in xindaya.load(model, threads=1).translate_many(SOURCES, raw=True)]


@pytest.mark.parametrize("name", TRAINED_WITH)
def test_a_model_gets_the_tokens_that_it_was_trained_with(name, stored):
    model = installed(stored / name)
    assert tokens_of(Manifest.read(model)) == TRAINED_WITH[name]
    assert translations(model) == REFERENCES


@pytest.mark.parametrize(
    "config", [{}, {"add_source_bos": True}, {"add_source_bos": True, "add_source_eos": True}]
)
def test_each_token_is_read_once_in_translating_and_in_fine_tuning(config, stored):
    model = installed(stored / "both", **config)
    settings = Settings.of(Manifest.read(model))
    tokenizer = ModelTokenizer(model, settings, is_annotated=False)
    pieces, output = tokenizer.source.encode("teacher").tokens, tokenizer.target.encode("Lehrer").tokens
    own = json.loads((model / "config.json").read_bytes())
    vocabularies = [read_vocabulary(model, side) for side in ("source", "target")]
    encoder = PairEncoder(tokenizer, settings.prompt, vocabularies, own)
    ids, _ = encoder.example(("teacher", "Lehrer"), ("en", "de"))
    assert [vocabularies[0][one] for one in ids] == ["<s>", *pieces, "</s>"]
    ours = xindaya.load(model, threads=1).score("teacher", "Lehrer").score
    (model / "config.json").write_text(json.dumps(own | {"add_source_bos": True, "add_source_eos": True}))
    (theirs,) = ctranslate2.Translator(str(model), intra_threads=1).score_batch([pieces], [output])
    assert ours == pytest.approx(sum(theirs.log_probs) / len(theirs.log_probs), abs=1e-4)


def test_a_model_that_an_earlier_release_installed_keeps_the_token_until_it_is_settled(stored):
    folder = stored / "neither"
    text = json.loads((folder / "xindaya.json").read_bytes())
    del text["settings"]["prompt"]["has_start_token"], text["settings"]["prompt"]["has_end_token"]
    (folder / "xindaya.json").write_text(json.dumps(text))
    before = Manifest.read(folder)
    assert tokens_of(before) == (False, True)
    assert translations(folder) != REFERENCES
    after = settle_source_tokens(folder, before)
    assert Manifest.read(folder) == before
    after.write(folder)
    assert translations(folder) == REFERENCES
    assert settle_source_tokens(folder, after) == after


@pytest.mark.parametrize(
    ("config", "has_end"), [({}, True), (LIKE_EOLE, False), (LIKE_EOLE | {"add_source_bos": True}, True)]
)
def test_with_no_sentences_in_its_languages_the_toolkit_decides(config, has_end, stored):
    assert tokens_of(Manifest.read(installed(stored / "end", "fi", "sw", **config))) == (False, has_end)


@pytest.mark.parametrize("has_end", [False, True])
def test_a_model_that_cannot_translate_the_sentences_keeps_what_it_has(has_end):
    manifest = Manifest.read(FIXTURES / "model-v1")
    prompt = {**manifest.settings["prompt"], "has_end_token": has_end}
    manifest = replace(manifest, settings={**manifest.settings, "prompt": prompt})
    assert settle_source_tokens(FIXTURES / "model-v1", manifest) == manifest


def test_another_kind_of_model_has_nothing_to_settle():
    manifest = Manifest.read(FIXTURES / "rules-v1")
    assert settle_source_tokens(FIXTURES / "rules-v1", manifest) == manifest


@pytest.mark.parametrize("text", ["\u200b", "\u200d\ufeff", "\x7f"])
def test_a_source_of_no_tokens_at_all_is_left_alone(text, stored):
    assert xindaya.load(stored / "neither", threads=1).translate(text).text == text


def test_every_language_has_the_same_sentences_and_words():
    numbers = {tuple(frozenset(one.words) for one in sentences) for sentences in probes().values()}
    assert len(numbers) == len({len(all_sentences(language)) for language in probes()}) == 1


def test_every_model_of_the_catalogue_that_names_its_languages_has_sentences():
    assert [entry.name for entry in catalogue.entries() if entry.sources and not probe_pairs(entry)] == []
