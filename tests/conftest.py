import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import tiny_models

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own models."""
    monkeypatch.setenv("XINDAYA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """Gives the Transformers folder of a tiny model of a family."""
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    root = tmp_path_factory.mktemp("checkpoints")
    return lambda family: (
        root / family if (root / family).exists() else tiny_models.build(family, root / family)
    )


@pytest.fixture(scope="session")
def downloads():
    if not os.environ.get("XINDAYA_TEST_DOWNLOADS"):
        pytest.skip("it downloads; set XINDAYA_TEST_DOWNLOADS=1")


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


# These take longest. If they start first, neither worker of a parallel run is left with one at the end.
SLOW_FILES = ["test_manual", "test_real_models", "test_install", "test_families", "test_neural_engines"]
SLOW_FILES += ["test_word_alignment", "test_alignment_command", "test_fine_tuning", "test_workbench"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in SLOW_FILES)
