"""A model proves itself on the built-in sentences before it is the default."""

import getpass
import random
import shutil
from dataclasses import replace
from itertools import permutations

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.paths import TINY_MODEL
from tests.support.small_catalogue import HY, INDEX, KnowsTheProbes
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.models import store
from xindaya.models.probes import probes
from xindaya.models.self_check import pass_mark, score_outputs
from xindaya.models.verdicts import report_of

TEXTS = {language: [probe.text for probe in sentences] for language, sentences in probes().items()}


def changed_copy(folder, **changes):
    replace(Manifest.read(shutil.copytree(TINY_MODEL, folder)), **changes).write(folder)
    return folder


@pytest.mark.parametrize("target", TEXTS)
def test_the_ways_in_which_models_break_score_under_the_pass_mark(target):
    references, shuffle = TEXTS[target], random.Random(0).sample
    broken = {
        "empty": [""] * len(references),
        "another sentence": references[1:] + references[:1],
        "noise": ["".join(shuffle(text, len(text))) for text in references],
        "a loop": [text * 3 for text in references],
        "the first word": [text[: len(text) // 8] for text in references],
    }
    assert score_outputs(references, references) == 100
    assert [
        way for way, texts in broken.items() if score_outputs(texts, references) >= pass_mark(target)
    ] == []


def test_a_copy_of_the_source_fails_for_every_pair():
    for source, target in permutations(TEXTS, 2):
        assert score_outputs(TEXTS[source], TEXTS[target], TEXTS[source]) == 0


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["hunyuan-dense", "qwen35"])
def test_a_random_gguf_model_fails_and_is_used_only_by_name(architecture, tmp_path, monkeypatch):
    # llama.cpp's threads spin where they share cores with other tests.
    monkeypatch.setattr("xindaya.engines.llm.gguf.llama_cpp.core_count", lambda: 1)
    result = invoke("models", "import", write_tiny_gguf(tmp_path / "random.gguf", architecture), "-q")
    assert (result.returncode, result.stdout) == (0, "random\n")
    assert "random failed its self-check" in result.stderr and "xllamacpp" in result.stderr
    model = xindaya.list_models()[0]
    assert (model.self_check, model.by_name_only) == ("failed", True)
    assert xindaya.load("random", source="zh", target="en").name == "random"


def test_the_report_has_what_a_maintainer_needs_and_nothing_private(tmp_path):
    check = xindaya.check_model(TINY_MODEL)
    weights = Manifest.read(TINY_MODEL).files["model.bin"].sha256
    assert check.passed is False and list(check.scores) == [("en", "de")]
    assert all(part in check.report for part in (xindaya.__version__, "ctranslate2", weights, *TEXTS["en"]))
    assert str(TINY_MODEL.parent) not in check.report and getpass.getuser() not in check.report.split()
    assert report_of(Manifest.read(TINY_MODEL)) is None
    assert report_of(store.read(xindaya.import_model(TINY_MODEL).name)).count(" -> ") == len(TEXTS["en"])


def test_a_model_stored_with_no_verdict_is_trusted_until_it_fails(home):
    shutil.copytree(TINY_MODEL, home / "models/old")
    assert xindaya.load(source="en", target="de").name == "old"
    result = invoke("models", "check", "old")
    assert (
        result.returncode == 1 and "failed its self-check" in result.stdout and "--model old" in result.stderr
    )
    assert "failed its self-check, only by name" in invoke("models", "list").stdout.splitlines()[1]


def test_a_check_overturns_a_verdict_and_otherwise_writes_nothing(world):
    world.broken |= {HY, INDEX}
    with pytest.raises(xindaya.ModelError, match=f"{HY}, {INDEX}: It failed its self-check"):
        xindaya.get_model("best")
    assert xindaya.load(source="zh", target="en").name == "quickmt-zh-en"
    world.broken.remove(INDEX)
    result = invoke("models", "check", "best")
    assert result.returncode == 1 and result.stderr.endswith(f"did not pass: {HY}.\n")
    assert xindaya.load(source="zh", target="en").name == INDEX and report_of(store.read(INDEX)) is None
    before = (store.folder_of(INDEX) / MANIFEST_FILE).stat()
    assert xindaya.check_model("best").scores == {("en", "zh"): 100, ("zh", "en"): 100}
    assert (store.folder_of(INDEX) / MANIFEST_FILE).stat().st_mtime_ns == before.st_mtime_ns


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"provenance": {"pairs": "48"}}, "no pass mark"), ({"targets": ("sw",)}, "has no self-check")],
    ids=["trained on a user's text", "no references"],
)
def test_a_model_that_cannot_be_judged_stays_the_default(changes, message, tmp_path):
    model = xindaya.import_model(changed_copy(tmp_path / "own", **changes))
    result = invoke("models", "check", "own")
    assert (result.returncode, model.self_check) == (0, None) and message in result.stdout
    assert xindaya.load(source="en", target=model.targets[0]).name == "own"


def test_with_no_name_the_pretrained_models_and_the_rules_are_checked(world, tmp_path, monkeypatch):
    checked = []
    monkeypatch.setattr(xindaya, "check_rules", lambda name: checked.append(name) or [], raising=False)
    xindaya.get_model("best")
    xindaya.import_model(changed_copy(tmp_path / "own", provenance={"pairs": "48"}))
    result = invoke("models", "check")
    assert (result.returncode, checked) == (0, ["rules"])
    assert result.stdout.startswith(f"{HY} passed") and result.stdout.count("self-check") == 1


def test_a_check_fetches_nothing(world):
    assert "`xindaya models get best` installs" in invoke("models", "check", "best").stderr
    assert "Did you mean best" in invoke("models", "check", "bets").stderr
    assert world.hugging_face.requests == []


def test_an_error_as_it_translates_is_a_failure_and_its_report_has_no_path(world, tmp_path, monkeypatch):
    def fail(*arguments):
        raise xindaya.ModelError(f"llama.cpp failed on {file} (no reason).")

    file = write_tiny_gguf(tmp_path / "a.gguf")
    monkeypatch.setattr(KnowsTheProbes, "translate", fail)
    assert xindaya.import_model(file).self_check == "failed"
    assert "zh to en: llama.cpp failed on a.gguf (no reason)." in report_of(store.read("a"))
