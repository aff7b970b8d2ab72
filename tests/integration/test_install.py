"""The package as a user installs it: outside the checkout, with no compiler and no PyTorch."""

import subprocess
import sys
import tarfile

import pytest

from tests.support.command import run
from tests.support.paths import FIXTURES, ROOT, TINY_MODEL


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_fresh_install_translates(route, downloads, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / "bin"
    package = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        subprocess.run([programs / "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    install = [programs / "pip", "install", "-q", "--no-compile", "--only-binary", ":all:"]
    subprocess.run([*install, package], check=True)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    model = "t5-small" if route == "wheel" else TINY_MODEL
    result = run(
        "translate",
        "The cat sleeps.",
        "--to",
        "de",
        "-m",
        model,
        command=[programs / "xindaya"],
        cwd=tmp_path,
    )
    assert result.stdout.startswith("Die Katze")
    with tarfile.open(FIXTURES / "neural-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    result = run(
        "translate", "den Hund gesehen", "-m", tmp_path / "transformer", command=[programs / "xindaya"]
    )
    assert result.stdout == "seen the dog\n"
    result = run("translate", "我喜欢猫。", "--to", "en", "-m", "rules", command=[programs / "xindaya"])
    assert result.stdout == "I like cats.\n"
