import json
import pickle
import shutil

import pytest

import xindaya
from tests.support.parity import assert_same_as_converter, assert_same_as_transformers
from tests.support.resaving import resaved, save_legacy_shards, save_pickle
from tests.support.tiny_models import FAMILIES, SENTENCES

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_install")]

ENGLISH = SENTENCES[:4]


def install(folder, **options):
    return xindaya.import_model(folder, precision="float32", **options).path


def outputs(model, **pair):
    translator = xindaya.load(model, source="en", **(pair or {"target": "de"}))
    return [one.text for one in translator.translate_many(ENGLISH, raw=True)]


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_search_equals_transformers(family, checkpoint):
    _, target, prefix, forced = FAMILIES[family]
    folder = checkpoint(family)
    assert_same_as_transformers(folder, install(folder), ENGLISH, target, prefix, forced)


# CTranslate2's converter gives a Marian model with two vocabularies the source's on both sides.
@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "marian-separate"])
def test_conversion_equals_ctranslate2s(family, checkpoint, tmp_path):
    _, _, prefix, forced = FAMILIES[family]
    folder = checkpoint(family)
    assert_same_as_converter(folder, install(folder), ENGLISH, prefix, tmp_path / "theirs", forced)


@pytest.mark.parametrize("family", FAMILIES)
def test_int8_translates_with_links_and_no_control_tokens(family, checkpoint):
    translator = xindaya.load(checkpoint(family), source="en", target=FAMILIES[family][1])
    result = translator.translate(ENGLISH[0], n_best=3)
    for one in (result, *result.alternatives):
        assert not any(token in one.text for token in ("<pad>", "<unk>", "</s>", "__", "_Latn", "▁", "⁇"))
        assert all(
            link.source.end <= len(ENGLISH[0]) and link.target.end <= len(one.text) for link in one.links
        )


def test_smoothing_leaves_the_output_layer_the_same_function(checkpoint):
    folder = checkpoint("t5-gated")
    scores = [
        xindaya.load(xindaya.import_model(folder, name=name, precision=name).path).score(*SENTENCES[:2]).score
        for name in ("int8", "float32")
    ]
    assert scores[0] == pytest.approx(scores[1], rel=0.1)


@pytest.mark.parametrize(
    ("family", "sources", "targets"),
    [
        ("marian", {"en"}, {"de"}),
        ("marian-tagged", {"en"}, {"zh", "zh-Hant"}),
        ("madlad", *[{"en", "de", "zh"}] * 2),
    ],
)
def test_languages_are_read_from_the_files(family, sources, targets, checkpoint):
    model = xindaya.import_model(checkpoint(family))
    assert (set(model.sources), set(model.targets)) == (sources, targets)


@pytest.mark.parametrize("family", ["m2m100", "nllb"])
def test_multilingual_models_take_ordinary_codes(family, checkpoint):
    model = xindaya.import_model(checkpoint(family))
    for language in [
        "ar",
        "de",
        "en",
        "es",
        "fa",
        "ja",
        "ko",
        "lv",
        "mn",
        "ms",
        "ne",
        "no",
        "ru",
        "sq",
        "sr",
        "sw",
        "tl",
        "uz",
        "zh",
        "zh-TW",
        "pt-BR",
    ]:
        assert model in xindaya.list_models(source=language, target=language), language


def test_nllb_needs_no_tokenizer_json(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint("nllb"), tmp_path / "older")
    added = json.loads((folder / "tokenizer.json").read_text())["added_tokens"]
    tags = [token["content"] for token in added if token["id"] > 3]
    (folder / "tokenizer.json").unlink()
    (folder / "special_tokens_map.json").write_text(json.dumps({"additional_special_tokens": tags}))
    assert outputs(install(folder)) == outputs(install(checkpoint("nllb")))


def test_a_fine_tuned_t5_takes_a_prompt(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint("t5"), tmp_path / "tuned")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({**config, "task_specific_params": None}))
    with pytest.raises(xindaya.UsageError, match="`source=` and `target=`"):
        install(folder)
    model = install(folder, source="en", target="nl", prompt="translate English to German: ")
    assert outputs(model, target="nl") == outputs(install(checkpoint("t5")))


@pytest.mark.parametrize("subword_files", [("src.spm.model", "tgt.spm.model"), ("joint.spm.model",)])
@pytest.mark.parametrize("adds_end_token", [False, True])
def test_a_ready_folder_like_quickmts(checkpoint, tmp_path, subword_files, adds_end_token):
    import ctranslate2

    origin, folder = checkpoint("marian"), tmp_path / "quickmt-en-de"
    ctranslate2.converters.TransformersConverter(str(origin)).convert(str(folder))
    for name in subword_files:
        shutil.copy(origin / ("target.spm" if name.startswith("tgt") else "source.spm"), folder / name)
    for side in ("source", "target"):
        shutil.copy(folder / "shared_vocabulary.json", folder / f"{side}_vocabulary.json")
    (folder / "shared_vocabulary.json").unlink()
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({**config, "add_source_eos": adds_end_token}))
    before = (folder / "model.bin").read_bytes()
    assert outputs(install(folder)) == outputs(install(origin))
    assert (folder / "model.bin").read_bytes() == before


def save_shards(tensors, folder):
    from safetensors.torch import save_file

    for part in (0, 1):
        save_file(dict(list(tensors.items())[part::2]), folder / f"model-0000{part + 1}-of-00002.safetensors")
    (folder / "model.safetensors.index.json").write_text("{}")


@pytest.mark.parametrize("save", [save_pickle, save_legacy_shards, save_shards])
@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_other_ways_to_store_weights_give_the_same_model(save, precision, checkpoint, tmp_path):
    folders = checkpoint("marian"), resaved(checkpoint("marian"), tmp_path / "other", save)
    first, second = (
        xindaya.import_model(folder, precision=precision).path / "model.bin" for folder in folders
    )
    assert first.read_bytes() == second.read_bytes()


def test_a_pickle_runs_no_code(checkpoint, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    def save(tensors, folder):
        (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Payload(), protocol=2))

    with pytest.raises(xindaya.ModelError, match="holds more than weights"):
        xindaya.import_model(resaved(checkpoint("marian"), tmp_path / "hostile", save))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "name", ["model.safetensors", "config.json", "vocab.json", "source.spm", "target.spm"]
)
def test_a_damaged_checkpoint_installs_nothing(name, checkpoint, tmp_path, home):
    folder = shutil.copytree(checkpoint("marian"), tmp_path / "damaged")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(xindaya.ModelError, match="damaged"):
        xindaya.import_model(folder)
    assert not list(home.glob("models/*"))


def test_a_folder_is_converted_once_and_again_when_it_changes(checkpoint, tmp_path, caplog):
    caplog.set_level("INFO", "xindaya")
    folder = shutil.copytree(checkpoint("marian"), tmp_path / "mine")
    for installs in (1, 1, 2):
        if installs == 2:
            (folder / "README.md").write_text("---\nlicense: mit\n---\n")
        xindaya.load(folder)
        assert caplog.text.count("Installing") == installs
    model, _rules = (model for model in xindaya.list_models() if model.path)
    assert (model.licence, model.by_name_only) == ("mit", True)
