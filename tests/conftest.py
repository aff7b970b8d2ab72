"""The fixtures that any test may use, the markers that follow from them, and the order of the files."""

import logging
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import tiny_models
from tests.support.paths import TESTS

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=25)

# OpenMP's idle threads would otherwise spin on the cores that the other workers need.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test, nor any process that one starts, reaches ModelScope: its address is a port that is held and shut.
_SHUT_PORT = socket.socket()
_SHUT_PORT.bind(("127.0.0.1", 0))
os.environ["MODELSCOPE_ENDPOINT"] = f"http://127.0.0.1:{_SHUT_PORT.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own models."""
    monkeypatch.setenv("XINDAYA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """Return a function that gives the Transformers folder of a tiny model of a family."""
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    root = tmp_path_factory.mktemp("checkpoints")
    return lambda family: (
        root / family if (root / family).exists() else tiny_models.build(family, root / family)
    )


@pytest.fixture(scope="session")
def downloads():
    if not os.environ.get("XINDAYA_TEST_DOWNLOADS"):
        pytest.skip("it downloads; set XINDAYA_TEST_DOWNLOADS=1")


@pytest.fixture
def quick_install(monkeypatch):
    """Install models with no search for the layer that aligns best, and no self-check. Both take seconds."""
    monkeypatch.setattr("xindaya.models.convert.calibration._MAX_PAIRS_TRIED", 0)
    monkeypatch.setattr("xindaya.models.installing.judged_on_install", lambda folder, manifest: manifest)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Mocks of Hugging Face and ModelScope that publish one file."""
    from tests.support.downloading import published_site

    with published_site(tmp_path, monkeypatch) as published:
        yield published


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("XINDAYA_TEST_DATA"):
        pytest.skip("it needs the public test sets; set XINDAYA_TEST_DATA to their folder")
    return Path(os.environ["XINDAYA_TEST_DATA"])


@pytest.fixture(scope="module")
def browser():
    """For one file at a time, since Playwright keeps an event loop running while it is open."""
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("it needs Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A page that fails the test if it logs an error. A test that expects one removes it from `errors`."""
    with browser.new_context() as context:
        page = context.new_page()
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page
        assert page.errors == []


# A test that uses one of these fixtures gets its markers.
MARKERS = {
    "browser": ["browser", "slow"],
    "checkpoint": ["slow"],
    "data": ["data", "slow"],
    "downloads": ["download", "slow"],
}
# The longest files start first, so that no worker of a parallel run is left with one at the end. The manual
# compiles most of the kernels. The files after it need few, so that other workers do not compile them too.
FIRST_FILES = [
    f"test_{name}"
    for name in (
        "manual real_models gemma kernel_bounds install workbench families fine_tuning neural_engines "
        "neural_torchrun llm_real course alignment_command statistical_engines auto"
    ).split()
]


def is_quick_run(config):
    return config.getoption("markexpr") == "not slow"


def pytest_configure(config):
    settings.load_profile("quick" if is_quick_run(config) else "seeded")


def pytest_ignore_collect(collection_path, config):
    """Spare the quick run the imports of files that are slow throughout, above all PyTorch's."""
    if not is_quick_run(config):
        return None
    is_test_file = collection_path.match("test_*.py")
    is_marked = is_test_file and b"\npytestmark = pytest.mark.slow" in collection_path.read_bytes()
    # False would stop pytest's own reasons to ignore a path from being tried.
    return is_marked or collection_path == TESTS / "integration" or None


def markers_of(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    for fixture in MARKERS.keys() & set(item.fixturenames) - parameters.keys():
        yield from MARKERS[fixture]
    if item.path.is_relative_to(TESTS / "integration"):
        yield "slow"


# Before pytest's own hook, which selects by `-m`.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for marker in markers_of(item):
            item.add_marker(marker)
    # The files with only quick tests come last, and fill the gaps.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    ranks = {name: rank for rank, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: (ranks.get(item.path.stem, len(ranks)), item.path not in slow_files))


@pytest.fixture(autouse=True)
def log_level_kept():
    """A command that runs in this process sets the level, which would change what later tests capture."""
    log = logging.getLogger("xindaya")
    level = log.level
    yield
    log.setLevel(level)
