"""What can be checked of Windows and macOS without them."""

import ast
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

import xindaya
from tests.support import toy_corpus
from tests.support.command import run
from tests.support.mutations import ROUNDS
from tests.support.paths import TINY_MODEL
from tests.support.storage_jobs import JOBS, PAIR, contents
from xindaya.core import atomic
from xindaya.resources import memory_files
from xindaya.training.workspace import Workspace

SOURCE = Path(xindaya.__file__).parent
POSIX_MODULES = {"fcntl", "grp", "multiprocessing", "pty", "pwd", "resource", "termios", "tty"}
POSIX_NAMES = set(
    "AF_UNIX SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1 add_signal_handler alarm chown fdatasync fork "
    "getuid killpg mkfifo nice pread pthread_kill setitimer setsid statvfs sysconf uname".split()
)


def unportable(node):
    match node:
        case ast.Import(names):
            return any(alias.name.partition(".")[0] in POSIX_MODULES for alias in names)
        case ast.ImportFrom(module, names):
            return module in POSIX_MODULES or any(alias.name in POSIX_NAMES for alias in names)
        case ast.Attribute(attr=name):
            return name in POSIX_NAMES
        case ast.Call(ast.Name("open") | ast.Attribute(attr="open" | "read_text" | "write_text") as called):
            given = [ast.unparse(argument) for argument in (*node.args, *node.keywords)]
            is_binary = any(argument.endswith("b'") for argument in given)
            is_other = getattr(called, "attr", "") == "open" and not all(
                isinstance(argument, ast.Constant) for argument in node.args
            )
            return not (is_binary or is_other or any("utf-8" in argument for argument in given))
    return False


@pytest.mark.parametrize("code", ["import fcntl", "os.fork()", "a.read_text()", "a.open('w')", "open(a)"])
def test_the_audit_finds(code):
    assert any(map(unportable, ast.walk(ast.parse(code))))


@pytest.mark.slow
def test_nothing_is_posix_only_or_in_the_systems_encoding():
    found = [
        f"{path}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if unportable(node)
    ]
    assert found == []


@pytest.mark.slow
def test_a_legacy_console_changes_no_output(tmp_path):
    legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env = os.environ | legacy | {"PYTHONWARNDEFAULTENCODING": "1"}
    result = run("corpus", "convert", "-", stdin="I drink tea.\t我喝茶。\n".encode(), env=env)
    assert (result.returncode, result.stdout) == (0, "I drink tea.\t我喝茶。\n")
    assert not [line for line in result.stderr.splitlines() if line.startswith(str(SOURCE))]
    assert "信达雅" in run("--help", env=env).stdout


def files_in_use():
    paths = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text("utf-8").splitlines()}
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            paths.add(str(descriptor.readlink()) if descriptor.is_file() else "")
    # filelock has code of its own for Windows.
    return {path for path in paths if not path.endswith("lock")}


@pytest.fixture
def windows(monkeypatch, home):
    """No file that is open or mapped, nor its folder, can be renamed, replaced or deleted."""
    if sys.platform != "linux":
        pytest.skip("it needs /proc")

    def refusing(original):
        def call(*paths, dir_fd=None):
            folder = Path(f"/proc/self/fd/{dir_fd}" if dir_fd else "")
            prefixes = tuple(f"{(folder / path).resolve()}/" for path in paths)
            if any(f"{used}/".startswith(prefixes) for used in files_in_use()):
                raise PermissionError(13, "It is being used by another process", os.fspath(paths[0]))
            return original(*paths, **({"dir_fd": dir_fd} if dir_fd else {}))

        return call

    for name in ("rename", "replace", "remove", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(atomic, "_SECONDS_BETWEEN_TRIES", (0, 0))
    home.mkdir()


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_nothing_is_replaced_while_it_is_in_use(name, windows, home):
    for seed in (0, 1):
        JOBS[name](home, seed)
        assert contents(home) == contents(home, hidden=False) != {}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["phrase", "rnn", *["transformer"] * (ROUNDS > 1)])
def test_training_is_stopped_resumed_and_overwritten(engine, windows, home, tmp_path, monkeypatch):
    options = {"config": {"clean": False, "tuning_rounds": 1}}
    if engine != "phrase":
        pytest.importorskip("torch", reason="the neural extra is not installed")
        options = {"config": {"clean": False, "rounds": 1, "batch_tokens": 50}, "steps": 2}
    corpus = toy_corpus.written(tmp_path / "a.tsv", toy_corpus.pairs(20))
    train = partial(
        xindaya.train, corpus, home / "a", engine=engine, dev=corpus, threads=1, **options, **PAIR
    )
    monkeypatch.setattr("xindaya.compute.scratch.MOST_BYTES_IN_MEMORY", 0)
    train()
    with mock.patch.object(Workspace, "deliver", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
        train(overwrite=True)
    train(resume=True)
    assert list(home.iterdir()) == [home / "a"]


@pytest.mark.slow
def test_a_model_in_use_stays_whole_until_it_is_let_go(windows, home):
    JOBS["train"](home, 0)
    translator, before = xindaya.load(xindaya.import_model(home / "model").name), contents(home)
    with pytest.raises(xindaya.InputError, match="in use"):
        xindaya.import_model(home / "model", overwrite=True)
    with pytest.raises(xindaya.InputError, match="in use"):
        xindaya.remove_model("model")
    assert contents(home) == before and translator.translate("den Hund gesehen").text
    del translator
    xindaya.remove_model("model")
    assert not any((home / "models").iterdir())


@pytest.mark.slow
def test_a_mapped_language_model_is_not_replaced(windows, home):
    JOBS["lm"](home, 0)
    model = xindaya.load_language_model(home / "a.lm")
    with pytest.raises(xindaya.InputError, match="in use"):
        model.save(home / "a.lm")
    assert list(contents(home)) == ["a.lm"]


def test_a_memory_changes_while_its_index_is_mapped(windows, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(memory_files, "_FEWEST_KEPT", 1)
    sizes = (3, 3, 4, 4)
    held = [xindaya.load_memory(toy_corpus.written(tmp_path / "a.tsv", toy_corpus.pairs(n))) for n in sizes]
    assert tuple(map(len, held)) == sizes and "cannot be kept" not in caplog.text


@pytest.mark.parametrize("name", ["con", "NUL.v2", "com1", "a.", "a:b", "a b"])
def test_no_model_has_a_name_that_windows_refuses(name):
    with pytest.raises(xindaya.UsageError, match="cannot name a model"):
        xindaya.import_model(TINY_MODEL, name=name)
