"""Steps that the workbench's tests share, and a server in this process that a test can tamper with."""

import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import uvicorn

from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.registry import ModelRegistry, ServedModel
from xindaya.server.service import Service

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
PHONE = {"width": 360, "height": 640}


def offer(engine, name):
    made = ServedModel(engine.info, "rules", lambda: engine)
    made.name = name
    return made


@contextmanager
def serving_here(folder, *offers, service=None):
    """Gives its `url`, its `offers`, its `glossaries` and its application's `state`, which has the keys."""
    expect.set_options(timeout=30_000)
    service = service or Service(ModelRegistry(offers), GlossaryStore(folder))
    app = create_app(service)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            yield SimpleNamespace(
                url=url, offers=service.models, glossaries=service.glossaries, state=app.state
            )
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def hold(page, pattern):
    """Keep the next such request from the server. The list gets its route, to be let go."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    return held


def opened(tab, server):
    tab.goto(server.url)
    expect(tab.locator("#input")).to_be_focused()
    return tab


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, view):
    page.get_by_role("tab", name=view).click()


def translate(page, text, translation):
    page.fill("#input", text)
    expect(page.locator(".output")).to_have_text(translation)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def upload(name, text):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.suggested_filename, download.value.path().read_text("utf-8-sig")


def forgive(page, words):
    """Chromium logs each request that fails."""
    assert page.errors and all(words in error for error in page.errors), page.errors
    page.errors.clear()
