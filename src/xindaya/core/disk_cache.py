"""A disk cache for tables that are slow to build from a dependency's data."""

import marshal
import mmap
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.core.home import cache_folder

Value = TypeVar("Value")
_SUM_BYTES = 4
_SHARDS = 8192


def cached_bytes(make: Callable[[], bytes], *modules: str) -> memoryview:
    """Return the bytes that `make` gives, from the cache if they are there.

    They must depend only on the module of `make` and on `modules`. A copy that is stale or damaged is made
    again, and one that cannot be written is done without.
    """
    path = cache_folder() / "tables" / f"{make.__module__}.{make.__name__}"
    stamp = _stamp(__name__, make.__module__, *modules)
    if stored := _stored(path, stamp):
        return stored
    data = make()
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as stream:
            stream.writelines([data, _checksum(data, stamp)])
    return memoryview(data)


def cached_table(
    *modules: str,
) -> Callable[[Callable[[], Mapping[str, Value]]], Callable[[], Mapping[str, Value]]]:
    """Make a decorator that caches a function's table of built-in types on disk. Keys lose their order."""

    def decorate(make: Callable[[], Mapping[str, Value]]) -> Callable[[], Mapping[str, Value]]:
        @wraps(make)
        def packed() -> bytes:
            shards: list[dict[str, Any]] = [{} for _ in range(_SHARDS)]
            for key, value in make().items():
                shards[_shard_of(key)][key] = value
            return marshal.dumps(list(map(marshal.dumps, shards)))

        return cache(lambda: _ShardedTable(marshal.loads(cached_bytes(packed, *modules))))

    return decorate


class _ShardedTable(Mapping[str, Any]):
    """A cached table in shards, each unpacked at its first use, since a sentence needs only a few keys."""

    def __init__(self, packed: list[bytes]) -> None:
        self._shard = cache(lambda number: marshal.loads(packed[number]))

    def __getitem__(self, key: str) -> Any:
        return self._shard(_shard_of(key))[key]

    # Most words that are looked up are missing, and Mapping's own two would raise an error for each.
    def get(self, key: str, default: Any = None) -> Any:
        return self._shard(_shard_of(key)).get(key, default)

    def __contains__(self, key: Any) -> bool:
        return key in self._shard(_shard_of(key))

    def __iter__(self) -> Iterator[str]:
        return (key for number in range(_SHARDS) for key in self._shard(number))

    def __len__(self) -> int:
        return sum(len(self._shard(number)) for number in range(_SHARDS))


def _shard_of(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace")) % _SHARDS


def _stamp(*modules: str) -> int:
    """Return a number that changes when Python is upgraded, or a module is edited or installed again."""
    files = (Path(cast(Any, find_spec(module)).origin).stat() for module in modules)
    return zlib.crc32(repr([sys.version, *((file.st_size, file.st_mtime_ns) for file in files)]).encode())


def _stored(path: Path, stamp: int) -> memoryview | None:
    with suppress(OSError, ValueError), path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if data[-_SUM_BYTES:] == _checksum(data[:-_SUM_BYTES], stamp):
            return data[:-_SUM_BYTES]
    return None


def _checksum(data: bytes | memoryview, stamp: int) -> bytes:
    return zlib.crc32(data, stamp).to_bytes(_SUM_BYTES)
