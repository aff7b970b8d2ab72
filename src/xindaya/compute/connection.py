"""Reach a Dask scheduler, or say in a sentence why not."""

import asyncio
import logging
import re
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from xindaya.core.errors import UnreachableError, UsageError

CONNECTING_SECONDS = 10.0
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})")
_LOGGERS = ("distributed", "distributed.client", "distributed.gc", "tornado.application")


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Give a Dask client for the scheduler at an address, and close it at the end."""
    found = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not found or not 0 < int(found[1]) < 1 << 16:
        raise UsageError(
            f"{address!r} is not the address of a Dask scheduler. Give one such as tcp://HOST:8786."
        )
    try:
        import distributed
    except ImportError as error:
        raise UsageError(
            "`cluster=` needs Dask. Install Xindaya with the cluster extra: "
            "pip install '.[cluster]' in its folder."
        ) from error
    dask: Any = distributed
    with _hushed():
        try:
            with ThreadPoolExecutor(1) as pool, warnings.catch_warnings(action="ignore"):
                # In a thread, since a notebook has an event loop already.
                pool.submit(asyncio.run, _greet(dask, address)).result()
                client = dask.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except Exception as error:
            # What is not a scheduler can answer with anything, and Dask passes on whatever that raises.
            hint = ", that Dask has your certificates" * address.startswith("tls:")
            raise UnreachableError(
                f"No Dask scheduler answers at {address}. Check the address{hint}, and that it is running."
            ) from error
        try:
            yield client
        finally:
            with suppress(OSError, CancelledError):
                client.close()


async def _greet(dask: Any, address: str) -> None:
    """Check that a scheduler answers. A Client would wait for ever on a server that says nothing."""
    connecting = dask.comm.connect(address, **dask.Security().get_connection_args("client"))
    await (await asyncio.wait_for(connecting, CONNECTING_SECONDS)).close()


@contextmanager
def _hushed() -> Iterator[None]:
    """Silence Dask's logs, which repeat with tracebacks what is reported here in a sentence."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
