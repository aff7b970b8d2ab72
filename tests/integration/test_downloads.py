"""Downloads by the command itself: killed, interrupted, blocked, and over TLS."""

import shutil
import signal
import ssl
import subprocess
import sys
import time

import pytest

from tests.support.command import COMMAND, invoke
from tests.support.downloading import CONTENT
from tests.support.mock_hub import MockHub, cut, hang, status
from tests.support.mock_proxies import HttpProxy, SocksProxy
from tests.support.paths import TINY_MODEL

MODEL = "someone/quickmt-en-de"


@pytest.fixture
def hub(site, tmp_path, monkeypatch):
    """Offers the tiny model as a ready CTranslate2 folder, to new processes too."""
    ignored = shutil.ignore_patterns("xindaya.json")
    site.hub.repositories[MODEL] = shutil.copytree(TINY_MODEL, tmp_path / "model", ignore=ignored)
    monkeypatch.setenv("HF_ENDPOINT", site.hub.url)
    # The self-check would take longer than all the rest.
    monkeypatch.setattr("xindaya.models.installing.judged_on_install", lambda folder, manifest: manifest)
    return site.hub


def for_the_weights(fault):
    return lambda handler: fault(handler) if handler.path.endswith("model.bin") else handler.serve()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_download_that_was_stopped_is_resumed(name, hub, home):
    hub.fault = for_the_weights(cut(5000, then=hang))
    with subprocess.Popen([*COMMAND, "models", "get", MODEL, "-q"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (
            "model.bin" in hub.served and [path.stat().st_size for path in home.rglob("*.part")] == [5000]
        ):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert process.communicate()[1] == b"" and process.returncode in (130, -9)
    hub.fault, hub.requests = None, []
    result = invoke("models", "get", MODEL)
    assert result.returncode == 0 and "Resuming" in result.stderr and 5000 in hub.starts()
    assert hub.served.count("config.json") == 1 and not list(home.glob("downloads/*"))


def test_a_damaged_download_installs_nothing_and_can_be_repeated(hub, home):
    hub.spoil = lambda name, content: content[::-1] if name == "model.bin" else content
    failed = invoke("models", "get", MODEL, "-q")
    assert (failed.returncode, list(home.glob("models/*"))) == (1, []) and "SHA-256" in failed.stderr
    hub.spoil = lambda name, content: content
    assert invoke("models", "get", MODEL).returncode == 0


@pytest.mark.parametrize(
    ("fault", "cause"), [(hang, "timed out"), (status(429, {"Retry-After": 999}), "429")]
)
def test_the_next_command_starts_at_once_and_still_names_the_cause(fault, cause, hub, monkeypatch):
    monkeypatch.setenv("XINDAYA_HUB_TIMEOUT", "0.5" if fault is hang else "60")
    hub.fault = fault
    for _ in range(2):
        result = invoke("translate", "我喜欢猫。", "--from", "zh", "--to", "en")
        assert result.stdout == "I like cats.\n" and cause in result.stderr and "HF_ENDPOINT" in result.stderr
        (asked,) = [request.path for request in hub.requests if request.method == "GET"]
        assert "quickmt" in asked
    hub.fault = None
    assert invoke("models", "get", MODEL).returncode == 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl on the PATH")
def test_tls_is_verified_through_either_proxy(site, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=hub -addext subjectAltName=DNS:hub.invalid"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure = MockHub()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    secure.repositories = site.hub.repositories
    monkeypatch.setenv("HF_ENDPOINT", "hub.invalid")
    monkeypatch.delenv("no_proxy")
    with secure, SocksProxy({"hub.invalid": secure}) as socks, HttpProxy({"hub.invalid": secure}) as http:
        for proxy in (f"socks://{socks.address}", http.address):
            monkeypatch.setenv("HTTPS_PROXY", proxy)
            monkeypatch.delenv("SSL_CERT_FILE", raising=False)
            message = str(site.fail())
            assert "TLS certificate of hub.invalid" in message and "SSL_CERT_FILE" in message
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            secure.faults = [cut(50_000)]
            assert site.fetch() == CONTENT
            shutil.rmtree(site.folder)
