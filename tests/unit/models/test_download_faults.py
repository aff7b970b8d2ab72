"""Each way in which a hub or a network fails is named, and waited out, passed by or remembered."""

import socket
import time
from email.utils import formatdate
from threading import Event
from unittest import mock

import pytest

from tests.support.downloading import CONTENT, NAME, ON_MODELSCOPE, REPOSITORY
from tests.support.mock_hub import MockHub, cut, hang, hang_up, portal, shut_port, status
from tests.support.mock_proxies import HttpProxy, SocksProxy
from xindaya import ModelError, UsageError
from xindaya.models.download import (
    DownloadError,
    cause_of,
    hubs,
    is_blocked,
    is_on_modelscope,
    outages,
    raise_recent_failure,
)


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for, none of which is taken."""
    monkeypatch.setattr("xindaya.models.download.retries.pause", (taken := []).append)
    return taken


@pytest.fixture
def loopback_only(monkeypatch):
    """No name has an address, so that a made-up host is reached through a proxy or not at all."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    monkeypatch.delenv("no_proxy")


def loop(handler):
    handler.reply(302, b"", {"Location": handler.path})


@pytest.mark.parametrize("pinned", [True, False], ids=["file", "listing"])
@pytest.mark.parametrize(
    ("fault", "cause", "said"),
    [
        (hang, "unreachable", "timed out"),
        (hang_up, "unreachable", "broke off"),
        (portal, "intercepted", "sign-in"),
        (status(511), "intercepted", "sign-in"),
        (loop, "intercepted", "redirects"),
        (status(503), "failing", "503 Service Unavailable"),
        (status(429), "busy", "429"),
        (status(429, {"Retry-After": 3600}), "busy", "again in 60 min"),
    ],
)
def test_an_outage_is_named_with_its_ways_out_and_remembered(site, fault, cause, said, pinned, monkeypatch):
    if fault is hang:
        monkeypatch.setenv("XINDAYA_HUB_TIMEOUT", "0.05")
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1500000000")
    site.hub.fault = fault
    error = site.fail(pinned=pinned)
    assert cause_of(error) == cause and is_blocked(error) == (cause in ("unreachable", "intercepted"))
    assert all(part in str(error) for part in (said, site.hub.address, "HF_ENDPOINT", "HTTPS_PROXY"))
    with pytest.raises(DownloadError, match="`xindaya models get` tries at once") as again:
        raise_recent_failure()
    assert cause_of(again.value) == cause and str(again.value).startswith(str(error).split(". ")[0])


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (status(404), "no such public model"),
        (status(401), "no such public model"),
        (status(404, {"X-Error-Code": "RevisionNotFound"}), "no such revision"),
        (status(403), "403 Forbidden"),
        (status(401, {"X-Error-Code": "GatedRepo"}), "HF_TOKEN"),
    ],
)
def test_a_lasting_fault_is_another_error_and_says_nothing_of_the_next_model(site, fault, said):
    site.hub.fault = fault
    assert said in str(site.fail(ModelError)) and len(site.hub.starts()) == 1
    raise_recent_failure()


def test_a_refusal_in_the_middle_of_a_file_is_not_lasting(site):
    site.hub.faults, site.hub.fault = [cut(1000)], status(403)
    assert "kept" in str(site.fail())


def test_a_refused_token_is_not_a_missing_model(site):
    site.hub.fault = status(401, {"X-Error-Message": "Invalid credentials in Authorization header"})
    assert "Correct HF_TOKEN" in str(site.fail())


def test_a_name_with_no_address(site, loopback_only):
    error = site.fail()
    assert "DNS look-up of hub.invalid" in str(error) and is_blocked(error)


def test_a_refused_connection_with_a_password_in_its_address(site, monkeypatch, home):
    with shut_port() as address:
        monkeypatch.setenv("HF_ENDPOINT", f"http://me:secret@{address}")
        message = str(site.fail())
    assert "refused the connection" in message and f"copy {NAME} here" in message
    assert "secret" not in message + "".join(path.read_text() for path in home.rglob("*.json"))


def test_a_server_that_does_not_speak_tls(site, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", site.hub.address)
    monkeypatch.setattr(site.hub, "RequestHandlerClass", lambda request, *_: request.recv(1 << 16))
    error = site.fail()
    assert "TLS handshake" in str(error) and is_blocked(error)


@pytest.mark.parametrize("pinned", [True, False], ids=["file", "listing"])
@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": 7}, 7),
        ({"Retry-After": formatdate(1_000_090, usegmt=True)}, 90),
        ({"RateLimit": '"api";r=0;t=55'}, 55),
        ({"RateLimit": '"pages";r=9;t=200, "resolvers";r=0;t=280'}, 280),
        ({"Retry-After": "soon"}, 0),
    ],
)
def test_a_rate_limit_is_waited_out(site, headers, seconds, pinned, pauses, caplog, monkeypatch):
    monkeypatch.setattr("xindaya.models.download.faults.time", mock.Mock(time=lambda: 1_000_000))
    site.hub.faults = [status(429, headers)]
    assert site.fetch(pinned=pinned, modelscope=ON_MODELSCOPE) == CONTENT
    assert pauses == [seconds] and f"Waiting {seconds} s" in caplog.text and site.modelscope.requests == []


def test_a_rate_limit_is_not_waited_for_without_end(site, pauses):
    site.hub.fault = status(429, {"Retry-After": 120})
    site.fail()
    assert pauses == [120, 120]


def test_a_server_that_fails_for_a_moment(site):
    site.hub.faults = [status(502), hang_up, status(500), cut(None), status(504), status(408)]
    assert site.fetch(pinned=False) == CONTENT


def test_a_mirror_that_is_slow_to_begin_a_file_is_not_taken_for_blocked(site, monkeypatch):
    probed = Event()
    monkeypatch.setenv("XINDAYA_HUB_TIMEOUT", "0.9")
    site.hub.fault = lambda handler: (handler.reply(404, b""), probed.set())
    site.hub.faults = [lambda handler: (probed.wait(), time.sleep(0.7), handler.serve())]
    assert site.fetch() == CONTENT


def test_a_hub_that_is_there_but_never_begins(site, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.2")
    site.hub.faults, site.hub.fault = [status(500)], hang
    error = site.fail()
    assert cause_of(error) == "stalled" and "timed out" in str(error)


def test_a_network_whose_ipv6_leads_nowhere(site, monkeypatch):
    connect = socket.create_connection

    def only_ipv4(address, *arguments, source_address=None, **options):
        if not source_address:
            site.hub.closing.wait()
        return connect(address, *arguments, **options)

    monkeypatch.setenv("XINDAYA_HUB_TIMEOUT", "1.5")
    monkeypatch.setattr(socket, "create_connection", only_ipv4)
    assert site.fetch(pinned=False) == CONTENT


@pytest.mark.parametrize("fault", [hang_up, portal, status(503), status(403), status(404)])
def test_modelscope_is_tried_second(site, fault):
    site.hub.fault = fault
    assert site.fetch(modelscope=ON_MODELSCOPE) == CONTENT and site.hub.requests
    assert [one.path for one in site.modelscope.requests] == [
        f"/models/{ON_MODELSCOPE}/resolve/master/{NAME}"
    ]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [(404, 404, ModelError), (503, 404, DownloadError), (404, 503, DownloadError)],
)
def test_a_failure_lasts_only_if_it_does_on_both_hubs(site, first, second, kind):
    site.hub.fault, site.modelscope.fault = status(first), status(second)
    message = str(site.fail(kind, modelscope=ON_MODELSCOPE))
    assert "Hugging Face failed" in message and "ModelScope failed" in message


def test_a_chosen_mirror_is_the_only_hub(site, monkeypatch):
    with MockHub() as mirror:
        monkeypatch.setenv("HF_ENDPOINT", f' "{mirror.url}/" ')
        mirror.fault = status(503)
        assert "unset it" in str(site.fail(modelscope=ON_MODELSCOPE))
    assert not is_on_modelscope(ON_MODELSCOPE, NAME)
    assert mirror.requests and site.hub.requests == site.modelscope.requests == []


def test_offline_asks_nobody(site, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "True")
    for pinned in (True, False):
        assert "HF_HUB_OFFLINE" in str(site.fail(pinned=pinned, modelscope=ON_MODELSCOPE))
    assert not is_on_modelscope(ON_MODELSCOPE, NAME) and site.hub.requests == site.modelscope.requests == []
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    assert site.fetch() == CONTENT


def test_whether_modelscope_has_a_file(site):
    assert is_on_modelscope(ON_MODELSCOPE, NAME) and not is_on_modelscope(REPOSITORY, NAME)
    site.modelscope.faults = [portal, hang_up]
    assert [is_on_modelscope(ON_MODELSCOPE, NAME) for _ in range(3)] == [False] * 3
    assert len(site.modelscope.requests) == 4


def test_a_hub_that_has_just_failed_is_tried_last(site):
    site.hub.fault = hang_up
    site.fail()
    site.hub.requests.clear()
    assert site.fetch(modelscope=ON_MODELSCOPE) == CONTENT and site.hub.requests == []


@pytest.mark.parametrize("change", ["endpoint", "proxy", "later", "clock set back", "success", "damage"])
def test_a_failure_is_forgotten(site, change, monkeypatch, home):
    site.hub.faults = [portal]
    site.fail()
    with pytest.raises(DownloadError):
        raise_recent_failure()
    if change in ("endpoint", "proxy"):
        monkeypatch.setenv("HF_ENDPOINT" if change == "endpoint" else "ALL_PROXY", site.modelscope.url)
    elif change == "success":
        site.fetch()
    elif change == "damage":
        next(home.glob("outages/*")).write_text("[")
    else:
        now = time.time() + (outages.SECONDS_REMEMBERED if change == "later" else -3600)
        monkeypatch.setattr(outages, "time", mock.Mock(time=lambda: now))
    raise_recent_failure()


def test_the_token_goes_only_to_the_hub(site, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret\n")
    with MockHub() as storage:
        site.hub.storage, storage.fault = storage, status(403)
        message = str(site.fail())
        assert site.fetch(modelscope=ON_MODELSCOPE) == CONTENT
    assert {one.headers["Authorization"] for one in site.hub.requests} == {"Bearer hf_secret"}
    for other in (storage, site.modelscope):
        assert other.requests and not any("hf_secret" in str(one.headers) for one in other.requests)
    assert "secret" not in message


def test_a_stored_login_is_not_sent_to_a_mirror(site, monkeypatch, tmp_path):
    (tmp_path / "token").write_text("hf_stored\n")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.delenv("HF_TOKEN_PATH", raising=False)
    monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")
    assert hubs.hugging_face().token == "hf_stored"
    monkeypatch.setenv("HF_ENDPOINT", site.modelscope.url)
    assert hubs.hugging_face().token == ""


def test_a_link_that_has_expired_is_asked_for_again(site):
    with MockHub() as storage:
        site.hub.storage, storage.repositories = storage, site.hub.repositories
        storage.faults = [cut(1000), status(403)]
        assert site.fetch() == CONTENT
    assert site.hub.starts() == storage.starts() == [0, 1000, 1000]


@pytest.mark.parametrize(
    ("kind", "variable", "prefix"),
    [
        (SocksProxy, "ALL_PROXY", "socks5://"),
        (SocksProxy, "all_proxy", "socks://"),
        (SocksProxy, "http_proxy", "socks5h://me:p%40ss@"),
        (HttpProxy, "HTTP_PROXY", "http://me:p%40ss@"),
        (HttpProxy, "ALL_PROXY", ""),
    ],
)
def test_a_proxy_carries_the_download_and_looks_the_name_up(
    site, loopback_only, kind, variable, prefix, monkeypatch
):
    site.hub.faults = [cut(None), cut(1000)]
    with kind({"hub.invalid": site.hub}, login="me:p@ss" if "@" in prefix else None) as proxy:
        monkeypatch.setenv(variable, f"{prefix}{proxy.address}/")
        assert site.fetch(pinned=False) == CONTENT
    assert proxy.asked == ["hub.invalid"] * 3


@pytest.mark.parametrize(
    ("kind", "prefix", "login", "said"),
    [
        (SocksProxy, "socks5://", None, "Host unreachable"),
        (SocksProxy, "socks5://me:secret@", "me:other", "password"),
        (HttpProxy, "http://me:secret@", "me:other", "407"),
        (HttpProxy, "http://", None, "502"),
    ],
)
def test_a_proxy_that_fails_is_named(site, loopback_only, kind, prefix, login, said, monkeypatch):
    with kind({}, login) as proxy:
        monkeypatch.setenv("ALL_PROXY", prefix + proxy.address)
        message = str(site.fail())
    assert f"proxy {proxy.address}" in message and said in message and "secret" not in message


def test_a_proxy_that_is_not_running_unless_it_is_bypassed(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost")
    with shut_port() as address:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
        error = site.fail()
        assert f"the proxy {address} cannot be reached" in str(error) and cause_of(error) == "proxy"
        monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
        assert site.fetch() == CONTENT


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HF_ENDPOINT", "ftp://hub.invalid"),
        ("HF_ENDPOINT", "https://"),
        ("HF_ENDPOINT", "http://hub.invalid:port"),
        ("ALL_PROXY", "gopher://proxy.invalid"),
        ("ALL_PROXY", "127.0.0.1:99999"),
        ("HF_TOKEN", "密钥"),
        ("XINDAYA_HUB_TIMEOUT", "nan"),
    ],
)
def test_a_setting_that_is_not_understood_is_named(site, loopback_only, variable, value, monkeypatch):
    monkeypatch.setenv(variable, value)
    assert variable in str(site.fail(UsageError))
