"""A ready CTranslate2 folder gets the precision that was asked for, whatever it had."""

import shutil

import numpy as np
import pytest

import xindaya
from tests.support.paths import FIXTURES
from xindaya.core.manifest import Manifest
from xindaya.models.convert.binary import ModelBinary

pytestmark = pytest.mark.slow
PAIR = {"source": "en", "target": "de"}


@pytest.fixture(scope="module")
def ready(checkpoint, tmp_path_factory):
    """Return a function that gives a tiny model as CTranslate2's own converter stores it."""
    from ctranslate2.converters import TransformersConverter

    root = tmp_path_factory.mktemp("ready")

    def ready(family, stored):
        folder = root / f"{family}-{stored}"
        if not folder.exists():
            TransformersConverter(str(checkpoint(family))).convert(str(folder), quantization=stored)
            for path in (*checkpoint(family).glob("*.spm"), *checkpoint(family).glob("*.model")):
                shutil.copy(path, folder)
        return folder

    return ready


def variables(folder):
    return ModelBinary(folder / "model.bin").variables()


def matrices(folder):
    stored = variables(folder)
    return {
        name: array.astype(np.float32) / np.reshape(stored.get(f"{name}_scale", 1), (-1, 1))
        for name, array in stored.items()
        if name.endswith("/weight")
    }


@pytest.mark.parametrize("family", ["marian", "t5", "t5-gated"])
def test_a_float32_folder_gets_the_very_weights_that_its_checkpoint_gets(family, ready, checkpoint):
    ours, expected = (
        variables(xindaya.import_model(folder, **PAIR).path)
        for folder in (ready(family, "float32"), checkpoint(family))
    )
    names = [name for name in expected if name.endswith(("/weight", "/weight_scale", "/gamma"))]
    assert len(names) > 20
    assert [name for name in names if not np.array_equal(ours[name], expected[name])] == []


@pytest.mark.parametrize("precision", ["int8", "float32"])
@pytest.mark.parametrize("stored", ["float16", "bfloat16", "int16", "int8", "int8_float16"])
def test_the_file_has_the_precision_that_the_manifest_says(stored, precision, ready, caplog):
    origin = ready("marian", stored)
    model = xindaya.import_model(origin, precision=precision, **PAIR).path
    assert Manifest.read(model).settings["precision"] == precision
    assert ("quantised already" in caplog.text) == (precision == "float32" and "int" in stored)
    arrays, before = variables(model), matrices(origin)
    for name, matrix in matrices(model).items():
        assert arrays[name].dtype == precision
        assert precision == "float32" or np.abs(arrays[name]).max() == 90
        step = np.abs(before[name]).max(axis=1, keepdims=True) / 90 if precision == "int8" else 0
        assert np.all(np.abs(matrix - before[name]) <= step / 2 + 1e-6)
    assert {str(array.dtype) for array in arrays.values() if array.ndim} == {precision, "float32"}
    assert arrays["decoder/embeddings/weight"] is arrays["decoder/projection/weight"]


def test_our_own_int8_is_not_rounded_again(checkpoint, tmp_path):
    first = xindaya.import_model(checkpoint("t5")).path
    bare = shutil.copytree(first, tmp_path / "bare", ignore=shutil.ignore_patterns("xindaya.json"))
    before, after = variables(first), variables(xindaya.import_model(bare, **PAIR).path)
    assert before.keys() == after.keys()
    assert all(np.array_equal(before[name], after[name]) for name in before if "alignment" not in name)


def test_a_float16_model_that_an_earlier_release_copied_opens_and_importing_it_again_mends_it(tmp_path):
    folder = shutil.copytree(FIXTURES / "model-v1", tmp_path / "copied")
    stored = {name: one for name, one in variables(folder).items() if not name.endswith("/weight_scale")}
    halves = {name: matrix.astype(np.float16) for name, matrix in matrices(folder).items()}
    ModelBinary(folder / "model.bin").write_like(tmp_path / "model.bin", stored | halves)
    del stored
    (tmp_path / "model.bin").replace(folder / "model.bin")
    Manifest.read(folder).write(folder)
    # Without VNNI, CTranslate2's own rounding spoils the rest of the sentence.
    assert xindaya.load(folder).translate("The cat sleeps.").text.startswith("Die Katze")
    (folder / "xindaya.json").unlink()
    assert xindaya.load(folder, **PAIR).translate("The cat sleeps.").text == "Die Katze schläft."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content[:5000], "model.bin is cut short"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
    ],
)
def test_a_folder_without_its_weights_installs_nothing(change, message, tmp_path, home):
    folder = shutil.copytree(
        FIXTURES / "model-v1", tmp_path / "a", ignore=shutil.ignore_patterns("xindaya.*")
    )
    (folder / "model.bin").write_bytes(change((folder / "model.bin").read_bytes()))
    with pytest.raises(xindaya.ModelError, match=message):
        xindaya.import_model(folder, **PAIR)
    assert not list(home.glob("models/*"))


def test_a_text_is_kept_within_the_positions_that_the_weights_have(tmp_path):
    bare = shutil.copytree(FIXTURES / "model-v1", tmp_path / "a", ignore=shutil.ignore_patterns("xindaya.*"))
    model = xindaya.import_model(bare, **PAIR).path
    assert Manifest.read(model).settings["max_tokens"] == 128
    assert xindaya.load(model, threads=1).translate("The cat sleeps " * 60).text
