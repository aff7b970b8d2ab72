"""Checkpoints are converted in a process that has no PyTorch."""

import json
import sys

import pytest

import xindaya
from tests.support.command import run
from tests.support.resaving import resaved, save_pickle
from tests.support.tiny_models import SENTENCES

WITHOUT_TORCH = [
    sys.executable,
    "-c",
    "import sys; sys.modules.update(torch=None, transformers=None); import xindaya.__main__",
]


@pytest.mark.parametrize("number_type", ["float32", "float16", "bfloat16"])
def test_safetensors_convert_without_pytorch(number_type, checkpoint, tmp_path):
    import torch
    from safetensors.torch import save_file

    def save(tensors, folder):
        narrowed = {name: tensor.to(getattr(torch, number_type)) for name, tensor in tensors.items()}
        save_file(narrowed, folder / "model.safetensors")

    folder = resaved(checkpoint("marian"), tmp_path / "narrow", save)
    result = run("translate", SENTENCES[0], "--model", folder, "--json", command=WITHOUT_TORCH)
    assert json.loads(result.stdout)["score"] < 0


def test_pickled_weights_convert_without_pytorch(checkpoint, tmp_path):
    folder = resaved(checkpoint("marian"), tmp_path / "pickled", save_pickle)
    assert run("models", "import", folder, command=WITHOUT_TORCH).returncode == 0
    made = xindaya.get_model("pickled").path, xindaya.import_model(checkpoint("marian")).path
    assert len({(path / "model.bin").read_bytes() for path in made}) == 1
