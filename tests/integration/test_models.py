import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import ctranslate2
import pytest

import xindaya
from tests.support.command import invoke, run
from tests.support.mock_hub import COMMIT, MockHub
from tests.support.paths import TINY_MODEL
from xindaya.core.manifest import Manifest

CAT, KATZE = "The cat sleeps.", "Die Katze schläft."
REPOSITORY = "Helsinki-NLP/opus-mt-en-de"


def installed():
    return [model.name for model in xindaya.list_models() if model.path and model.name != "rules"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Offers the tiny model as a ready CTranslate2 folder."""
    folder = shutil.copytree(
        TINY_MODEL, tmp_path / "published", ignore=shutil.ignore_patterns("xindaya.json")
    )
    (folder / "tf_model.h5").write_text("not needed")
    with MockHub() as server:
        server.repositories[REPOSITORY] = folder
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-cache"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server


def test_a_model_folder_of_format_version_1_opens_whole():
    assert xindaya.import_model(TINY_MODEL).licence == "Apache-2.0"
    assert xindaya.load(TINY_MODEL).translate(CAT).text == KATZE


@pytest.fixture
def trained(tmp_path):
    """The tiny model, described as what it is: one that learnt from a corpus of 48 pairs."""
    folder = shutil.copytree(TINY_MODEL, tmp_path / "trained")
    replace(Manifest.read(folder), provenance={"pairs": "48"}).write(folder)
    return folder


def test_import_list_use_and_remove(trained):
    assert run("models", "import", trained, "--name", "mine").stdout == "mine\n"
    rows = run("models", "list", "--from", "English", "--to", "de").stdout.splitlines()
    assert rows[1].split() == ["mine", "en", "->", "de", "0", "Apache-2.0", "installed"]
    assert "untested" in rows[2]
    assert json.loads(run("models", "list", "--json").stdout)[0]["name"] == "mine"
    used = run("translate", CAT, "--to", "de")
    assert used.stdout == f"{KATZE}\n"
    assert "Using mine: it is installed" in used.stderr
    assert "--overwrite" in run("models", "import", TINY_MODEL, "--name", "mine").stderr
    assert run("models", "remove", "mine").returncode == 0
    assert installed() == []


def test_an_installed_model_touches_no_network(monkeypatch, trained):
    xindaya.import_model(trained, name="t5-small")
    monkeypatch.delattr(socket, "socket")
    monkeypatch.delattr(socket, "getaddrinfo")
    for model in (None, "fast", "t5-small", "google-t5/t5-small"):
        assert xindaya.load(model, target="de").translate(CAT).text == KATZE


def test_any_hugging_face_id(hub, home):
    hub.repositories["someone/quickmt-en-de"] = hub.repositories[REPOSITORY]
    assert run("translate", CAT, "--model", "someone/quickmt-en-de").stdout == f"{KATZE}\n"
    assert "tf_model.h5" not in hub.served and not list(home.glob("downloads/*"))
    assert Manifest.read(home / "models/someone--quickmt-en-de").provenance["revision"] == COMMIT
    assert "no such public model" in invoke("models", "get", "someone/nothing").stderr
    assert run("models", "remove", "someone/quickmt-en-de").returncode == 0


def test_two_processes_fetch_one_model_once(hub):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: run("translate", CAT, "--model", "opus-mt-en-de"), range(2)))
    assert [result.stdout for result in results] == [f"{KATZE}\n"] * 2
    assert hub.served.count("model.bin") == 1


@pytest.mark.parametrize("name", sorted(path.name for path in TINY_MODEL.iterdir()))
def test_a_file_that_was_cut_short_is_named(name, tmp_path):
    folder = shutil.copytree(TINY_MODEL, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(xindaya.ModelError, match=name):
        xindaya.load(folder)


def test_import_checks_hashes(tmp_path):
    folder = shutil.copytree(TINY_MODEL, tmp_path / "model")
    (folder / "model.bin").write_bytes((folder / "model.bin").read_bytes()[::-1])
    with pytest.raises(xindaya.ModelError, match=r"model\.bin.*changed"):
        xindaya.import_model(folder)
    assert installed() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "Upgrade"),
        ({"kind": "quantum"}, "unknown kind"),
        ({"files": {"../x": {"size": 1, "sha256": ""}}}, "outside"),
        ({"settings": {"prompt": {}, "surprise": 1}}, "surprise"),
        ({"licence": 7}, "damaged"),
        ({"sources": []}, "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_honoured(change, message, tmp_path):
    path = shutil.copytree(TINY_MODEL, tmp_path / "model") / "xindaya.json"
    path.write_text(json.dumps({**json.loads(path.read_text("utf-8")), **change}))
    with pytest.raises(xindaya.ModelError, match=message):
        xindaya.load(path.parent)


def test_a_damaged_model_hides_no_other_and_can_be_removed():
    (xindaya.import_model(TINY_MODEL, name="bad").path / "xindaya.json").write_text("{")
    xindaya.import_model(TINY_MODEL, name="good")
    assert installed() == ["good"]
    xindaya.remove_model("bad")


def test_a_gpu_that_does_not_work_gives_way_to_the_cpu(monkeypatch, caplog):
    real = ctranslate2.Translator

    def without_cublas(path, device, **options):
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found")
        return real(path, device=device, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", without_cublas)
    assert xindaya.load(TINY_MODEL).translate(CAT).text == KATZE
    assert "libcublas" in caplog.text
    with pytest.raises(xindaya.ModelError, match='`device="cpu"`'):
        xindaya.load(TINY_MODEL, device="cuda")


def test_scoring_a_models_own_output_gives_its_score_and_links():
    translator = xindaya.load(TINY_MODEL)
    found, forced = translator.translate(CAT), translator.score(CAT, KATZE)
    assert (forced.score, forced.links) == (pytest.approx(found.score, abs=1e-2), found.links)
    assert translator.score(CAT, "Der Hund spielt.").score < forced.score


def test_evidence_changes_nothing_and_covers_each_token():
    translator = xindaya.load(TINY_MODEL)
    plain, explained = (translator.translate(f"{CAT} {CAT}", evidence=wanted) for wanted in (False, True))
    assert (plain.text, plain.links, plain.steps) == (explained.text, explained.links, ())
    assert "".join(step.target.of(explained.text) for step in explained.steps) == explained.text.replace(
        " ", ""
    )
    assert [len(attention.weights) for attention in explained.attention] == [len(explained.steps) // 2] * 2
    json.dumps(explained.to_dict())
