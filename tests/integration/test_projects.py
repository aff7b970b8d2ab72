"""A project in real processes, and in a real git repository."""

import shutil
import subprocess
import sys

import pytest

from tests.support.command import run
from tests.support.projects import Folder, counts


@pytest.fixture
def repository(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    project = Folder(tmp_path, [("en.json", "{lang}.json"), ("guide.md", "guide.{lang}.md")])

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    project.write("en.json", {name: f"Press the {name} button" for name in ("red", "tan", "blue", "grey")})
    project.write("guide.md", "Boil the water.\n\nWarm the pot.\n\nAdd the leaves.\n")
    project.sync()
    git("init", "--initial-branch", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    return project, git


def test_git_ignores_the_store_and_merges_two_branches_lock_files(repository):
    project, git = repository
    assert b".xindaya" not in git("ls-files").stdout
    git("checkout", "-b", "other")
    project.replace("de.json", "PRESS THE RED BUTTON", "Rot drücken")
    project.replace("guide.md", "Boil the", "Heat the")
    project.sync()
    git("commit", "-am", "One")
    git("checkout", "main")
    project.replace("en.json", "grey button", "grey key")
    project.replace("guide.de.md", "WARM THE POT.", "Kanne wärmen.")
    project.sync()
    git("commit", "-am", "Two")
    git("merge", "other")
    report = project.sync()
    assert (counts(report), report.written) == ((0, 0, 7, 0, 0), [])
    assert project.text("guide.de.md") == "HEAT THE WATER.\n\nKanne wärmen.\n\nADD THE LEAVES.\n"


def test_a_run_with_nothing_to_do_imports_no_engine_even_in_a_fresh_clone(repository, tmp_path_factory):
    clone = repository[0].clone(tmp_path_factory.mktemp("clone"))
    result = run("sync", clone.path, command=[sys.executable, "-X", "importtime", "-m", "xindaya"])
    assert result.stdout == "de: 0 new, 0 changed, 7 kept, 0 removed, 0 to review\n"
    assert not [name for name in ("xindaya.models.loading", "numba", "ctranslate2") if name in result.stderr]
