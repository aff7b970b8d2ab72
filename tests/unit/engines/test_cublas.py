"""The library that a GPU needs is found where the gpu extra puts it. The GPU is a mock."""

import ctypes
from pathlib import Path

import ctranslate2
import pytest

import xindaya
from tests.support.paths import FIXTURES

# As NVIDIA's wheels lay them out.
WHEELS = {
    "linux": ["nvidia/cublas/lib/libcublas.so.12", "nvidia/cublas/lib/libcublasLt.so.12"],
    "windows": ["nvidia/cublas/bin/cublas64_12.dll", "nvidia/cublas/bin/cublasLt64_12.dll"],
}


@pytest.fixture(params=WHEELS)
def files(request):
    return WHEELS[request.param]


@pytest.fixture
def loaded(files, monkeypatch, tmp_path):
    """Return the libraries that get loaded, on a machine whose GPU works only once cuBLAS is among them."""
    loaded, real_translator, real_library = [], ctranslate2.Translator, ctypes.CDLL

    def library(path):
        if path is None or "cublas" not in path:
            return real_library(path)
        return loaded.append(Path(path)) if Path(path).is_relative_to(tmp_path) else None

    def translator(path, device, **options):
        if device == "cuda" and tmp_path / files[0] not in loaded:
            raise RuntimeError(f"Library {Path(files[0]).name} is not found or cannot be loaded")
        return real_translator(path, device="cpu", **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", translator)
    monkeypatch.setattr(ctypes, "CDLL", library)
    return loaded


def test_without_it_the_message_names_the_extra(loaded, caplog):
    xindaya.load(FIXTURES / "model-v1")
    assert "so the CPU is. Install Xindaya with the gpu extra: pip install '.[gpu]'" in caplog.text
    with pytest.raises(xindaya.ModelError, match=r"cublas.*\[gpu\].*`device=\"cpu\"`"):
        xindaya.load(FIXTURES / "model-v1", device="cuda")


def test_the_extras_libraries_are_loaded_in_order_and_only_for_a_gpu(files, loaded, monkeypatch, tmp_path):
    (package := tmp_path / "nvidia_cublas_cu12-12.9.dist-info").mkdir()
    (package / "METADATA").write_text("Name: nvidia-cublas-cu12\nVersion: 12.9\n")
    (package / "RECORD").write_text("".join(f"{file},,\n" for file in files))
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    monkeypatch.syspath_prepend(tmp_path)
    xindaya.load(FIXTURES / "model-v1", device="cpu")
    assert loaded == []
    xindaya.load(FIXTURES / "model-v1", device="cuda")
    assert loaded == [tmp_path / file for file in reversed(files)]
