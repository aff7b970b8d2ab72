"""A real model behind `transformers serve`. It is far too small to translate well."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

import xindaya
from tests.support.scripted import kinds

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def endpoint(downloads):
    for package in ("transformers", "accelerate", "openai"):
        if not find_spec(package):
            pytest.skip(f"`transformers serve` needs {package}")
    place = ["--host", "127.0.0.1", "--port", "0", "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen(
        [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, *place],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    ) as process:
        try:
            said = ""
            while not (found := re.search(r"running on (http://127\.0\.0\.1:\d+)", said)):
                said += (line := process.stdout.readline())
                assert line, said
            yield found[1]
        finally:
            process.terminate()


def test_a_real_server_translates(endpoint):
    translator = xindaya.load(f"llm:{MODEL}", source="en", target="fr", endpoint=endpoint)
    result = translator.translate("The cake is on the table.", style="formal", evidence=True)
    assert "table" in result.text and xindaya.detect_language(result.text) == "fr"
    assert result.text in result.steps[-1].label and "<" not in result.text and not kinds(result)


def test_a_real_server_names_its_model(endpoint):
    with pytest.raises(xindaya.ModelError, match=f"It has llm:{MODEL}"):
        xindaya.load("llm:another", target="fr", endpoint=endpoint)
