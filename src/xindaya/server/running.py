"""Start the server, and run it until Ctrl-C."""

import errno
import ipaddress
import logging
import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import permutations
from typing import Any

import uvicorn

from xindaya.core.errors import InputError, UsageError
from xindaya.core.home import home
from xindaya.core.languages import base
from xindaya.core.pairs import show_pairs
from xindaya.core.progress import log
from xindaya.corpus.corpus import read_corpus
from xindaya.corpus.direction import MissingLanguageError
from xindaya.corpus.parallel import FilePath
from xindaya.engines.neural.settings import Device, Hardware
from xindaya.engines.rules import folders as rules
from xindaya.resources.memory import Memory
from xindaya.resources.memory_files import load_memory
from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore, LanguagePair
from xindaya.server.installs import Installs
from xindaya.server.offers import open_registry
from xindaya.server.registry import ModelRegistry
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
    manage_models: bool | None = None,
) -> None:
    """Serve the workbench and the translation protocols over HTTP, until Ctrl-C.

    With no `models`, it offers those that are installed, and the rules. The workbench can then install and
    remove the catalogue's models, by default only on a server that listens on loopback, and not through a
    proxy. `manage_models` lets every caller do that, or none.
    """
    hardware, keys = Hardware(device=device, threads=threads), _listed(api_keys)
    origins = [origin.lower().removesuffix("/") for origin in _listed(cors_origins)]
    if not all(map(_KEY.fullmatch, keys)):
        raise UsageError("An API key is made of ASCII letters, digits and punctuation, with no spaces.")
    if wrong := [origin for origin in origins if not _ORIGIN.fullmatch(origin)]:
        raise UsageError(f"{wrong[0]!r} is no origin. Give one such as https://example.org, with no path.")
    if manage_models and models:
        raise UsageError("A server with `models=` offers only those. Leave out that, or `manage_models=`.")
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        is_managed = _is_on_loopback(listener) and not models if manage_models is None else manage_models
        served = stack.enter_context(closing(open_registry(models, hardware, endpoint, is_managed)))
        memories = _open_memories(_listed(memory), served)
        service = Service(served, GlossaryStore(home() / "glossaries"), memories)
        if is_managed:
            service.installs = stack.enter_context(closing(Installs(is_local_only=not manage_models)))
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
    """Return a list of the values. A lone string is one value, not one for each of its letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _listen(host: str, port: int) -> socket.socket:
    if port not in range(1 << 16):
        raise UsageError(f"The port must be from 0 to 65535, not {port}.")
    if not host:
        raise UsageError("The host is empty. Give 127.0.0.1 for this computer, or 0.0.0.0 for every network.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is in use. Stop what uses it, or choose another `port=`."
        else:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
            message = f"Cannot listen on {host}, port {port}: {cause}. Check `host=` and `port=`."
        raise InputError(message) from error
    # asyncio sets this only on sockets of its own making. Without it, each reply waits some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_on_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def _open_memories(corpora: Iterable[FilePath], models: ModelRegistry) -> dict[LanguagePair, Memory]:
    """Return one memory for each language pair, made of all the corpora that have the pair."""
    offered = dict.fromkeys(map(base, models.languages()))
    having: dict[LanguagePair, list[FilePath]] = {}
    for corpus in corpora:
        name = os.fspath(corpus)
        # A UsageError means that it has more than two languages, and so it does name them.
        with suppress(UsageError):
            if not ((found := read_corpus(corpus)).source and found.target):
                raise InputError(
                    f"{name} does not name both its languages. "
                    "Give it a header such as zh,en, or make it TMX with `xindaya corpus convert`."
                )
        both_ways = permutations([language for language in offered if _has_language(corpus, language)], 2)
        pairs = [
            LanguagePair(one, other) for one, other in both_ways if other in map(base, models.targets(one))
        ]
        if not pairs:
            raise InputError(f"No offered model has a pair of languages of {name}. Add `models=`.")
        for pair in pairs:
            having.setdefault(pair, []).append(corpus)
    return {pair: load_memory([*own], source=pair.source, target=pair.target) for pair, own in having.items()}


def _has_language(corpus: FilePath, language: str) -> bool:
    try:
        with suppress(UsageError):
            read_corpus(corpus, source=language)
    except MissingLanguageError:
        return False
    return True


def _announce(service: Service, listener: socket.socket, *, has_keys: bool) -> None:
    address, port = listener.getsockname()[:2]
    for model in service.models.eligible():
        log.info("Offering %s: %s", model.name, show_pairs(model))
    if service.installs and [model.name for model in service.models.eligible()] == [rules.NAME]:
        log.info("The rules translate roughly. The workbench's Models view installs a better model.")
    if not has_keys and not _is_on_loopback(listener):
        rights = "use the server" + (", and install and remove models" if service.installs else "")
        log.warning("Anyone who can reach this computer can %s. To limit that, set an API key.", rights)
    log.info("Serving on http://%s:%d. Ctrl-C stops it.", f"[{address}]" if ":" in address else address, port)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence progress bars, and the form parser, whose complaints quote what a caller sent."""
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
        """Cancel all work first. It ends with its current batch, so there is little to wait for."""
        self._service.stop()
        await super().shutdown(sockets)
