"""A project in a temporary folder, whose model is a script."""

import json
import shutil
from contextlib import contextmanager
from unittest.mock import patch

import xindaya
from tests.support.scripted import ScriptedEngine
from xindaya.core import atomic


def machine(text):
    """What the scripted model makes of a text."""
    return text.upper()


class Killed(BaseException):
    """The process has been killed, so nothing more reaches the disk."""


class Folder:
    """A project. `seen` has the sentences that the last run gave the model, or is None if none loaded."""

    def __init__(self, path, files=(("en.json", "{lang}.json"),), targets=("de",), more=""):
        self.path, self.seen, self.script = path, None, machine
        if not (path / "xindaya.toml").exists():
            groups = "".join(f'\n[[files]]\nsource = "{one}"\ntarget = "{other}"\n' for one, other in files)
            self.write(
                "xindaya.toml", f'source = "en"\ntargets = {json.dumps(list(targets))}\n{more}\n{groups}'
            )

    def write(self, name, content):
        if isinstance(content, dict):
            content = json.dumps(content, ensure_ascii=False, indent=2) + "\n"
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def text(self, name):
        return (self.path / name).read_text("utf-8")

    def json(self, name):
        return json.loads(self.text(name))

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new))

    def files(self, with_store=False):
        """The bytes of all that git would hold."""
        paths = (path for path in self.path.rglob("*") if path.is_file())
        named = {path.relative_to(self.path).as_posix(): path for path in paths}
        return {name: path.read_bytes() for name, path in named.items() if with_store or name[0] != "."}

    def clone(self, path):
        shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(self.path, path, ignore=shutil.ignore_patterns(".*"))
        return Folder(path)

    @contextmanager
    def scripted(self):
        self.seen = None

        def script(text, options):
            self.seen.append(text)
            return self.script(text)

        def find_engine(name, source, target, *_):
            self.seen = self.seen or []
            return ScriptedEngine(script, (source,), (target,)), None

        with patch("xindaya.project.translating.find_engine", find_engine):
            yield

    def sync(self, **options):
        """Run sync, and return the report of the first language."""
        with self.scripted(), patch("os.fsync"):
            self.reports = xindaya.sync_project(self.path, threads=1, **options)
        return self.reports[0]

    def sync_until_killed(self, renames):
        """Run sync, and kill it once it has put so many files in place. Return whether it got that far."""
        left, rename = iter(range(renames)), atomic.rename

        def limited(*paths):
            if next(left, None) is None:
                raise Killed
            rename(*paths)

        try:
            with patch.object(atomic, "rename", limited):
                self.sync()
        except Killed:
            return True
        return False


def counts(report):
    return report.new, report.changed, report.kept, report.removed, report.to_review
