"""A fine-tuned model takes the pair that it was tuned on, and keeps its base's others."""

import shutil
from dataclasses import replace

import pytest

import xindaya
from tests.support.paths import TINY_MODEL
from xindaya.core.manifest import Manifest


def model(folder, provenance, sources=("en",), targets=("de", "fr", "ro")):
    shutil.copytree(TINY_MODEL, folder)
    manifest = Manifest.read(folder)
    replace(manifest, name=folder.name, sources=sources, targets=targets, provenance=provenance).write(folder)
    return folder


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ("en", "de")),
        ({"source": "English"}, ("en", "de")),
        ({"source": "fr"}, ("fr", "de")),
        ({"target": "fr"}, (None, "fr")),
        ({"source": "de", "target": "en"}, ("de", "en")),
    ],
)
def test_a_tuned_model_defaults_to_its_own_pair(tmp_path, given, expected):
    languages = ("en", "de", "fr")
    translator = xindaya.load(
        model(tmp_path / "tuned", {"languages": "en de"}, languages, languages), **given
    )
    assert (translator.source, translator.target) == expected


def test_the_target_is_asked_for_where_the_pair_does_not_tell(tmp_path):
    languages = ("en", "de", "fr")
    with pytest.raises(xindaya.UsageError, match="`target=`"):
        xindaya.load(model(tmp_path / "tuned", {"languages": "en de"}, languages, languages), source="de")
    with pytest.raises(xindaya.UsageError, match="`target=`"):
        xindaya.load(model(tmp_path / "base", {}))


def test_a_tuned_model_is_the_default_only_for_its_own_pair(home):
    model(home / "models" / "a-tuned", {"languages": "en de"})
    assert xindaya.load(source="en", target="fr").name == "a-tuned"
    model(home / "models" / "base", {})
    assert [xindaya.load(source="en", target=target).name for target in ("de", "fr")] == ["a-tuned", "base"]
