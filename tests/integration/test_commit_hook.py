"""The manual's hook, in a real repository."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manual_examples import blocks_of
from tests.support.paths import ROOT
from tests.support.projects import Folder


@pytest.mark.skipif(not (shutil.which("git") and shutil.which("sh")), reason="it needs git and sh")
def test_a_correction_is_committed_only_with_the_lock_file(tmp_path):
    def git(*arguments):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=project.path, env=env, capture_output=True, timeout=300)

    project = Folder(tmp_path / "app")
    project.write("en.json", {"pour": "Pour the tea."})
    project.sync()
    for command in ("init", "add --all", "commit -m First"):
        git(*command.split()).check_returncode()
    (hook,) = (block.code for block in blocks_of(ROOT / "docs/ci.md") if block.code.startswith("#!"))
    project.write(".git/hooks/pre-commit", hook)
    (project.path / ".git/hooks/pre-commit").chmod(0o755)
    project.write("de.json", {"pour": "Gieße den Tee ein."})
    stopped = git("commit", "--all", "-m", "Second")
    assert stopped.returncode and b"The translations have changed" in stopped.stderr
    git("commit", "--all", "-m", "Second").check_returncode()
    assert git("status", "--porcelain").stdout == b""
