"""The package as a user installs it: outside the checkout, with no compiler and no PyTorch."""

import subprocess
import sys
import tarfile
import venv

import pytest

from tests.support.command import run
from tests.support.paths import FIXTURES, ROOT, TINY_MODEL


@pytest.fixture(scope="module")
def environment(downloads, tmp_path_factory):
    """Both routes install into this one, so that only the first spends time on the dependencies."""
    venv.create(folder := tmp_path_factory.mktemp("venv"), symlinks=True)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_fresh_install_translates(route, environment, tmp_path, monkeypatch):
    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", "-q", "--python", environment, *arguments], check=True)

    def translated(text, model, *options):
        command = [environment / "bin" / "xindaya"]
        return run("translate", text, "-m", model, *options, command=command, cwd=tmp_path).stdout

    monkeypatch.delenv("PYTHONPATH", raising=False)
    package = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        pip("wheel", "--no-deps", "-w", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    if list(environment.glob("lib/*/site-packages/xindaya")):
        pip("uninstall", "--yes", "xindaya")
    pip("install", "--no-compile", "--only-binary", ":all:", package)
    assert not list(environment.glob("lib/*/site-packages/torch"))

    model = "t5-small" if route == "wheel" else TINY_MODEL
    assert translated("The cat sleeps.", model, "--to", "de").startswith("Die Katze")
    with tarfile.open(FIXTURES / "neural-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert translated("den Hund gesehen", tmp_path / "transformer") == "seen the dog\n"
    assert translated("我喜欢猫。", "rules", "--to", "en") == "I like cats.\n"
