"""Listen on a port until Ctrl-C."""

import errno
import ipaddress
import logging
import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from xindaya.core.errors import InputError, UsageError
from xindaya.core.home import home
from xindaya.core.pairs import show_pairs
from xindaya.core.progress import log
from xindaya.corpus.parallel import FilePath
from xindaya.engines.neural.settings import Device, Hardware
from xindaya.server.app import create_app
from xindaya.server.glossaries import Glossaries
from xindaya.server.memories import open_memories
from xindaya.server.offers import open_offers
from xindaya.server.service import Service

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+")
_KEY = re.compile(r"[!-~]+")
_MOST_CONNECTIONS = 1000
_SECONDS_TO_STOP = 5


def serve(
    *models: str | os.PathLike[str],
    host: str = "127.0.0.1",
    port: int = 5000,
    api_keys: Iterable[str] = (),
    cors_origins: Iterable[str] = (),
    allowed_hosts: Iterable[str] = (),
    memory: FilePath | Iterable[FilePath] = (),
    device: Device = "auto",
    threads: int | None = None,
    endpoint: str | None = None,
) -> None:
    """Answer requests until Ctrl-C. With no models, it offers those that are installed, and the rules."""
    hardware, keys = Hardware(device=device, threads=threads), _listed(api_keys)
    origins = [origin.lower().removesuffix("/") for origin in _listed(cors_origins)]
    if not all(map(_KEY.fullmatch, keys)):
        raise UsageError("An API key is made of ASCII letters, digits and punctuation, with no spaces.")
    if wrong := [origin for origin in origins if not _ORIGIN.fullmatch(origin)]:
        raise UsageError(f"{wrong[0]!r} is no origin. Give one such as https://example.org, with no path.")
    with _listen(host, port) as listener:
        offers = open_offers(models, hardware, endpoint)
        service = Service(offers, Glossaries(home() / "glossaries"), open_memories(_listed(memory), offers))
        hosts = [host, socket.gethostname(), *_listed(allowed_hosts)]
        config = uvicorn.Config(
            create_app(service, keys=keys, origins=origins, hosts=hosts),
            # An access log would hold the texts and keys that come in query strings.
            access_log=False,
            log_config=None,
            log_level=logging.CRITICAL,
            server_header=False,
            lifespan="off",
            # uvicorn would prefer httptools where that is installed, which reads headers of any size.
            http="h11",
            ws="none",
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
        _announce(service, listener, has_keys=bool(keys))
        with _quiet():
            _Server(config, service).run([listener])


def _listed(values: Any) -> list[Any]:
    """One key must not be taken for a key for each of its letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _listen(host: str, port: int) -> socket.socket:
    if port not in range(1 << 16):
        raise UsageError(f"The port must be from 0 to 65535, not {port}.")
    if not host:
        raise UsageError("The host is empty. Give 127.0.0.1 for this computer, or 0.0.0.0 for every network.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what uses it, or choose another `port=`."
            ) from error
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check `host=` and `port=`."
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each reply waits some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(service: Service, listener: socket.socket, *, has_keys: bool) -> None:
    address, port = listener.getsockname()[:2]
    for offer in service.offers:
        log.info("Offering %s: %s", offer.name, show_pairs(offer))
    if not has_keys and not ipaddress.ip_address(address).is_loopback:
        log.warning("Anyone who can reach this computer can use the server. To limit that, set an API key.")
    log.info("Serving on http://%s:%d. Ctrl-C stops it.", f"[{address}]" if ":" in address else address, port)


@contextmanager
def _quiet() -> Iterator[None]:
    """No progress bar for each request, and no complaint that quotes a caller's form."""
    forms, level = logging.getLogger("python_multipart"), log.level
    forms.setLevel(logging.CRITICAL)
    log.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Work ends with the batch that it is in, so that there is little to wait for."""
        self._service.stop()
        await super().shutdown(sockets)
