"""GGUF models where they lie, in the store and on a hub."""

import os
import shutil
from itertools import permutations

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.mock_hub import status
from tests.support.small_catalogue import HY
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.core.manifest import Manifest
from xindaya.core.threads import Stopped
from xindaya.engines.neural.settings import Hardware
from xindaya.models import store
from xindaya.models.engine_spec import PortableEngine
from xindaya.models.opening import open_engine
from xindaya.models.quantisations import choose_files

GB = 10**9


@pytest.mark.parametrize(
    ("file", "name"), [("a.gguf", "a"), ("模型 1.GGUF", "模型 1"), ("sha256-0a", "sha256-0a")]
)
def test_a_file_is_used_where_it_lies(world, home, tmp_path, file, name):
    assert xindaya.load(write_tiny_gguf(tmp_path / file), source="zh", target="en").name == name
    assert not list(home.glob("models/*"))


def test_a_changed_file_is_another_version_even_with_its_size_and_date(world, tmp_path):
    def version():
        return PortableEngine(open_engine, path, Hardware()).info.version

    path = write_tiny_gguf(tmp_path / "a.gguf")
    before, status = version(), path.stat()
    assert version() == before
    os.utime(write_tiny_gguf(path, seed=1), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size and version() != before


def test_import_list_export_and_remove(world, tmp_path):
    file = write_tiny_gguf(tmp_path / "My model.gguf", metadata={"general.license": "mit"})
    assert invoke("models", "import", file, "--from", "zh", "--to", "en").stdout == "My-model\n"
    model = xindaya.list_models()[0]
    assert (model.kind, model.licence, model.sources, model.self_check) == ("gguf", "mit", ("zh",), "passed")
    assert Manifest.read(model.path).settings == {"file": file.name, "family": "hy-mt"}
    assert "--overwrite" in invoke("models", "import", file).stderr
    copy = xindaya.export_model("My-model", tmp_path / "copy")
    xindaya.remove_model("My-model")
    assert (copy / file.name).read_bytes() == file.read_bytes() and store.installed_names() == []
    assert xindaya.load(xindaya.import_model(copy).name).target == "en"


def test_a_file_of_the_catalogue_is_known_by_its_hash(world, tmp_path):
    assert xindaya.import_model(shutil.copy(world.files[HY], tmp_path / "download (1).gguf")).name == HY
    assert xindaya.load("best", target="en").name == HY and world.hugging_face.requests == []
    xindaya.export_model("best", tmp_path / "copy")
    xindaya.remove_model("best")
    assert store.installed_names() == []


def test_all_parts_of_a_split_model_are_imported_from_its_folder(world, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    write_tiny_gguf(folder / "a.gguf", split_max_tensors=10)
    model, parts = xindaya.import_model(folder), sorted(path.name for path in folder.iterdir())
    assert len(parts) > 1 and (model.name, sorted(Manifest.read(model.path).files)) == ("a", parts)


@pytest.mark.parametrize("content", [b"", b"<html>", b"GGUF\x03\0\0\0"])
def test_a_bad_file_installs_nothing(world, home, tmp_path, content):
    (file := tmp_path / "a.gguf").write_bytes(content)
    result = invoke("models", "import", file)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1) and "a.gguf" in result.stderr
    assert not list(home.glob("models/*"))


def test_a_file_is_never_taken_for_a_hub_id(world, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/a.bin").write_text("no model")
    write_tiny_gguf(tmp_path / "models/a.gguf")
    for command, message in {
        "translate a --to zh --model models/a.bin": "not a GGUF file",
        "translate a --to zh --model models/b.gguf": "no file",
        "models get models/a.gguf": "models import",
    }.items():
        assert message in invoke(*command.split(), cwd=tmp_path).stderr
    assert world.hugging_face.requests == []


@pytest.mark.parametrize("place", ["self_check.run_self_check", "installing.remove_folder"])
@pytest.mark.parametrize("stop", [KeyboardInterrupt, Stopped])
def test_a_stopped_install_keeps_the_download_which_is_then_moved(world, home, monkeypatch, place, stop):
    def stopped(*arguments, **options):
        raise stop

    with monkeypatch.context() as patch, pytest.raises(stop):
        patch.setattr(f"xindaya.models.{place}", stopped)
        xindaya.get_model("best")
    (download,) = home.glob("**/*.gguf")
    assert store.installed_names() == [] and store.downloaded_bytes(HY) >= download.stat().st_size
    inode = download.stat().st_ino
    folder = xindaya.get_model("best").path
    assert [(path.parent, path.stat().st_ino) for path in home.glob("**/*.gguf")] == [(folder, inode)]
    assert len(world.hugging_face.served) == 1 and not list(home.glob("downloads/*"))


def test_a_refusal_keeps_a_part_of_a_download_until_it_is_removed(world):
    world.hugging_face.spoil = lambda name, content: content[:1000]
    world.hugging_face.has_ranges, world.modelscope.fault = False, status(403)
    with pytest.raises(xindaya.ModelError):
        xindaya.get_model(HY)
    world.hugging_face.fault = status(403)
    with pytest.raises(xindaya.ModelError, match="403"):
        xindaya.get_model(HY)
    assert store.downloaded_bytes(HY) >= 1000
    xindaya.remove_model("best")
    assert store.downloaded_bytes(HY) == 0


def test_a_hub_id_and_its_quantisations(world, tmp_path):
    (folder := tmp_path / "repository").mkdir()
    for name in ("a-Q4_K_M", "a-Q8_0", "mmproj-Q4_K_M"):
        write_tiny_gguf(folder / f"{name}.gguf", "qwen35", name="A")
    (folder / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\n")
    world.hugging_face.repositories["someone/a"] = folder
    assert xindaya.load("someone/a", source="zh", target="en").name == "someone--a"
    # The languages of its first use do not bind it.
    assert xindaya.load("someone/a", source="en", target="de").target == "de"
    model = xindaya.get_model("someone/a:q8_0")
    assert (model.name, model.licence, model.by_name_only) == ("someone--a-Q8_0", "cc-by-nc-4.0", True)
    assert [name for name in world.hugging_face.served if "gguf" in name] == ["a-Q4_K_M.gguf", "a-Q8_0.gguf"]
    assert "Q4_K_M, Q8_0" in invoke("models", "get", "someone/a:Q5_0").stderr
    xindaya.remove_model("someone/a:Q8_0")
    assert xindaya.get_model("tencent/Hy-MT3-1.8B-GGUF:Q4_K_M").name == HY
    assert store.installed_names() == [HY, "someone--a"]


@pytest.mark.parametrize(
    ("files", "wanted", "expected"),
    [
        ("a.Q8_0 a.Q4_K_S a.Q4_K_M a.f16", None, "a.Q4_K_M"),
        ("a-q2_k a-q8_0 a-fp16", None, "a-q8_0"),
        ("mmproj-a-Q4_K_M a-BF16 imatrix", None, "a-BF16"),
        ("model", None, "model"),
        ("huge-Q4_K_M a-IQ3_XS a-Q2_K", None, "a-IQ3_XS"),
        (
            "Q8_0/a-00001-of-00002 Q8_0/a-00002-of-00002 a-F32",
            None,
            "Q8_0/a-00001-of-00002 Q8_0/a-00002-of-00002",
        ),
        ("a-Q4_K_M a-Q4_K a-IQ4_K", "q4_k", "a-Q4_K"),
        ("a-Q4_K_M a-UD-Q4_K_XL", "UD-Q4_K_XL", "a-UD-Q4_K_XL"),
        ("a-F16 a-BF16", "F16", "a-F16"),
        ("a-Q4_0 bb-Q4_0", "bb-Q4_0.gguf", "bb-Q4_0"),
    ],
)
def test_which_file_is_chosen(files, wanted, expected, monkeypatch):
    monkeypatch.setattr("xindaya.engines.llm.gguf.memory.total_memory", lambda: 8 * GB)
    sizes = {f"{name}.gguf": 9 * GB if "huge" in name else GB for name in files.split()} | {"README.md": 1}
    assert choose_files(sizes, wanted) == [f"{name}.gguf" for name in expected.split()]


def test_the_order_of_a_listing_does_not_matter():
    for names in permutations(["a-Q8_0.gguf", "b-Q4_0.gguf", "a-Q4_0.gguf", "a-IQ1_S.gguf"]):
        assert choose_files(dict.fromkeys(names, 1)) == ["a-Q4_0.gguf"]


def test_a_repository_with_nothing_that_fits_is_refused():
    with pytest.raises(xindaya.ModelError, match=r"a-Q2_K\.gguf is too large"):
        choose_files({"a-Q4_K_M.gguf": 10**16, "a-Q2_K.gguf": 10**15})
