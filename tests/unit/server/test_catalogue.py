"""The routes that install and remove models, against mock hubs."""

import gc
import threading
import time
import weakref
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

import xindaya
from tests.support.managed_server import STALLED_AT, stall
from tests.support.managed_server import published as published
from tests.support.managed_server import service as service
from tests.support.managed_server import world as world
from tests.support.mock_hub import status
from tests.support.small_catalogue import HY, INDEX, KnowsTheProbes
from xindaya.engines.neural.settings import Hardware
from xindaya.models import store
from xindaya.server import running
from xindaya.server.app import create_app
from xindaya.server.offers import open_registry

QUICK = "quickmt-zh-en"


@pytest.fixture
def start(service):
    with ExitStack() as stack:
        yield lambda **how: stack.enter_context(TestClient(create_app(service, **how), "http://127.0.0.1"))


@pytest.fixture
def client(start):
    return start()


def listed(client):
    return {model["name"]: model for model in client.get("/api/catalogue").json()["models"]}


def roles(client):
    return {name: model["role"] for name, model in listed(client).items() if model["role"]}


def when(client, name, condition):
    """Return a model's row once its install, or None for none, meets a condition."""
    for _ in range(3000):
        if condition((model := listed(client)[name])["install"]):
            return model
        time.sleep(0.02)
    raise AssertionError(model)


def has_ended(install):
    return not install or install["stage"] == "error"


def has_stalled(install):
    return install["done"] == STALLED_AT


def install(client, name, until=has_ended):
    assert client.post(f"/api/catalogue/{name}/install").status_code == 202
    return when(client, name, until)


def chosen(client, **fields):
    reply = client.post("/api/translate", json={"text": "茶", "from": "zh", "to": "en", **fields})
    return reply.json().get("model")


def test_nothing_is_fetched_unasked_and_the_two_names_stand_first(client, world):
    assert roles(client) == {HY: "best", QUICK: "fast", "quickmt-en-zh": "fast"}
    assert chosen(client) == "rules" and chosen(client, model=HY) is None
    assert world.hugging_face.requests == world.modelscope.requests == []


def test_an_installed_model_is_at_once_the_default_that_load_chooses(client, world, service):
    model = install(client, HY)
    assert (model["installed"], model["self_check"], model["downloaded_bytes"]) == (True, "passed", 0)
    assert world.opened == [HY]
    assert chosen(client) == HY
    assert client.post("/translate", json={"q": "茶", "source": "zh", "target": "de"}).status_code == 200

    # The smaller model does not take its place, and it is not loaded again.
    install(client, QUICK)
    assert (chosen(client), chosen(client, model=QUICK), world.opened) == (HY, QUICK, [HY, HY])
    assert xindaya.load(source="zh", target="en").translate("茶").text.lower() == HY
    assert {one["model"] for one in client.get("/api/models").json()["defaults"]} == {HY}


def test_the_other_protocols_get_a_model_though_no_page_asks(client, service):
    client.post(f"/api/catalogue/{HY}/install")
    while service.installs.statuses():
        time.sleep(0.02)
    assert chosen(client) == HY


def test_a_cancelled_download_resumes_and_installs_take_turns(client, world):
    stall(world)
    first = install(client, HY, until=has_stalled)["install"]
    assert (first["stage"], first["total"]) == ("downloading", world.files[HY].stat().st_size)
    assert install(client, HY, until=bool)["install"] == first
    assert install(client, INDEX, until=bool)["install"]["stage"] == "queued"
    assert client.delete(f"/api/catalogue/{HY}").status_code == 409
    for name in (INDEX, HY):
        client.delete(f"/api/catalogue/{name}/install")
    model = when(client, HY, has_ended)
    assert (model["install"], model["installed"]) == (None, False) and model["downloaded_bytes"] >= STALLED_AT
    assert install(client, HY)["installed"]
    assert world.hugging_face.starts() == [0, STALLED_AT]


def test_stopping_the_server_keeps_the_download_and_removal_deletes_it(client, world, service):
    stall(world)
    install(client, HY, until=has_stalled)
    service.installs.close()
    assert not service.installs.statuses() and store.downloaded_bytes(HY) >= STALLED_AT
    assert client.delete(f"/api/catalogue/{HY}").status_code == 200
    assert store.downloaded_bytes(HY) == 0


def test_a_cancelled_self_check_leaves_no_model_and_needs_no_second_download(client, world, monkeypatch):
    gate, translate = threading.Event(), KnowsTheProbes.translate
    monkeypatch.setattr(KnowsTheProbes, "translate", lambda *given: gate.wait(30) and translate(*given))
    install(client, HY, until=lambda install: install["stage"] == "checking")
    client.delete(f"/api/catalogue/{HY}/install")
    assert listed(client)[HY]["install"]["stage"] == "cancelling"
    gate.set()
    assert not when(client, HY, has_ended)["installed"] and chosen(client) == "rules"
    assert install(client, HY)["installed"] and len(world.hugging_face.served) == 1


def test_a_failure_names_its_cause_and_only_a_lasting_one_brings_up_the_next_model(client, world):
    world.hugging_face.fault = world.modelscope.fault = status(503)
    failure = install(client, HY)["install"]
    assert failure["cause"] == "failing" and "503" in failure["error"] and INDEX not in roles(client)
    world.hugging_face.fault = world.modelscope.fault = None
    world.withdraw(HY)
    assert install(client, HY)["install"]["cause"] == "missing"
    assert roles(client)[HY] == roles(client)[INDEX] == "best"


def test_a_model_that_fails_its_self_check_is_used_only_by_name(client, world):
    world.broken.add(HY)
    model = install(client, HY)
    assert model["self_check"] == "failed" and "failed its self-check" in model["report"]
    assert (chosen(client), chosen(client, model=HY)) == ("rules", HY)
    assert "de" not in [language["code"] for language in client.get("/languages").json()]
    assert roles(client)[INDEX] == "best"
    world.broken.clear()
    client.post(f"/api/catalogue/{HY}/check")
    assert when(client, HY, has_ended)["report"] is None and chosen(client) == HY


def test_best_is_what_fits_the_memory(client, world):
    world.gigabytes = 2
    assert HY not in roles(client) and roles(client)[INDEX] == "best"
    world.gigabytes = 1
    assert roles(client)[HY] == "best" and not listed(client)[HY]["fits"]
    assert "memory" in install(client, HY)["install"]["error"] and not world.hugging_face.requests


def test_removal_waits_for_a_document_and_frees_the_model(client, world, monkeypatch):
    install(client, HY)
    gate, engines, translate = threading.Event(), weakref.WeakSet(), KnowsTheProbes.translate

    def held(engine, *given):
        engines.add(engine)
        return gate.wait(30) and translate(engine, *given)

    monkeypatch.setattr(KnowsTheProbes, "translate", held)
    job = client.post(
        "/api/documents", data={"from": "zh", "to": "en"}, files={"file": ("a.txt", "茶")}
    ).json()
    assert client.delete(f"/api/catalogue/{HY}").status_code == 409
    gate.set()
    while client.delete(f"/api/catalogue/{HY}").status_code == 409:
        time.sleep(0.02)
    assert client.get(f"/api/documents/{job['id']}/result").text.lower().strip() == HY
    gc.collect()
    assert not engines and not store.is_installed(HY) and chosen(client) == "rules"


def test_only_the_catalogues_own_models_can_be_named(client, world, tmp_path):
    xindaya.export_model("rules", tmp_path / "mine")
    for name in ("mine", QUICK):
        xindaya.import_model(tmp_path / "mine", name=name)
    for name in ("mine", QUICK, "rules", "best", HY.upper(), "tencent%2FHy-MT3-1.8B-GGUF", world.files[HY]):
        assert client.post(f"/api/catalogue/{name}/install").status_code == 404
        assert client.delete(f"/api/catalogue/{name}").status_code == 404
    assert store.installed_names() == ["mine", QUICK] and not world.hugging_face.requests
    # What the command imported is taken up.
    assert not listed(client)["mine"]["in_catalogue"] and chosen(client) == "mine"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Sec-Fetch-Site": "same-site"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Host": "translate.example.org"},
        {"Host": "192.0.2.1:5000"},
    ],
)
def test_another_site_or_a_proxys_caller_cannot_change_the_models(start, service, headers):
    client = start(origins=["*"], hosts=["*"])
    for method, path in (("POST", "/install"), ("DELETE", "/install"), ("POST", "/check"), ("DELETE", "")):
        assert client.request(method, f"/api/catalogue/{HY}{path}", headers=headers).status_code == 403
    listing = client.get("/api/catalogue", headers=headers).json()
    assert [model["name"] for model in listing["models"]] == ["rules"] and not listing["memory_bytes"]
    service.installs.is_local_only = False
    is_a_site = bool(headers.keys() & {"Origin", "Sec-Fetch-Site"})
    assert client.get("/api/models", headers=headers).json()["can_manage"] != is_a_site


def test_the_key_is_needed(start):
    client = start(keys=["secret"])
    assert client.get("/api/catalogue").status_code == 401
    assert client.post(f"/api/catalogue/{HY}/install").status_code == 401
    assert client.get("/api/catalogue", headers={"Authorization": "Bearer secret"}).json()["can_manage"]


@pytest.mark.parametrize(
    ("models", "is_on_loopback", "manage_models", "who"),
    [
        ((), True, None, "local"),
        ((), True, False, "nobody"),
        ((), False, None, "nobody"),
        ((), False, True, "everyone"),
        (("rules",), True, None, "nobody"),
    ],
)
def test_who_may_install_by_default(monkeypatch, models, is_on_loopback, manage_models, who):
    services = []
    monkeypatch.setattr(running, "_is_on_loopback", lambda listener: is_on_loopback)
    monkeypatch.setattr(running._Server, "run", lambda server, sockets: services.append(server._service))
    xindaya.serve(*models, port=0, manage_models=manage_models)
    installs = services[0].installs
    assert who == ("nobody" if not installs else "local" if installs.is_local_only else "everyone")


def test_named_models_cannot_be_managed():
    with pytest.raises(xindaya.UsageError, match="offers only those"):
        xindaya.serve("rules", port=0, manage_models=True)


def test_the_two_names_can_be_served(world):
    models = open_registry(["fast", "best", HY], Hardware(threads=1))
    assert [(one.name, one.family) for one in models] == [
        (QUICK, "neural"),
        ("quickmt-en-zh", "neural"),
        (HY, "llm"),
    ]
