"""Numba, set up once: serial kernels that release the GIL, and are compiled once for each installation.

Compiled code is cached on disk. A damaged file is compiled again, and a kernel that cannot be cached still
runs.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, config, event, runtime, serialize

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError
from xindaya.core.home import cache_folder
from xindaya.core.progress import log
from xindaya.core.version import VERSION

# Numba's internals have no type hints.
_caching: Any = caching
_runtime: Any = runtime
_serialize: Any = serialize
_HASH_BYTES = hashlib.sha256().digest_size


class KernelCache(_caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, with checksummed files and a quicker first load."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = numba.__version__, self._impl.locator.get_source_stamp()
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load compiled code with Numba's runtime alone. Its whole compiler takes half a second to load."""
        _runtime.rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, InputError):
            self._save_overload(signature, compiled)


class _Files:
    """The cache files of one kernel. Each starts with its hash, since damaged machine code must not run."""

    def __init__(self, folder: Path, name: str, stamp: object) -> None:
        self._folder, self._name, self._stamp = folder, name, stamp

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}"

    def load(self, key: object) -> Any:
        stored = self._path(key).read_bytes()
        data = stored[_HASH_BYTES:]
        if stored[:_HASH_BYTES] != self._hash(data):
            return None
        own_key, compiled = pickle.loads(data)
        return compiled if own_key == key else None

    def save(self, key: object, compiled: object) -> None:
        data = _serialize.dumps((key, compiled))
        with atomic_file(self._path(key)) as stream:
            stream.write(self._hash(data) + data)

    def _hash(self, data: bytes) -> bytes:
        """Hash the data with the stamp, so that a file from another Numba or an older source fails too."""
        return hashlib.sha256(repr(self._stamp).encode() + data).digest()


Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE 754 in place of testing for zero. Sums are not reordered, so results repeat.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_njit: Any = numba.njit
_unliteral: Any = numba.types.unliteral
_config: Any = config


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk. The compiled code checks no bounds."""
    compiled = _njit(**_OPTIONS)(function)
    if not _config.DISABLE_JIT:
        usual, _config.CACHE_DIR = _config.CACHE_DIR, _cache_folder()
        # With nowhere to write, each process compiles for itself.
        with suppress(RuntimeError):
            compiled._cache = KernelCache(function)
        _config.CACHE_DIR = usual
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, so it may not make an array.

    For the same reason it may not return one.
    """
    return _callee(function, forceinline=False)


def inlined(function: Function) -> Function:
    """Compile a helper that is too small to be worth a call, and inline it into its callers."""
    return _callee(function, forceinline=True)


def _callee(function: Function, *, forceinline: bool) -> Function:
    compiled = _njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True, forceinline=forceinline)(function)
    if not _config.DISABLE_JIT:
        # Numba would compile it again for each constant that it is passed, such as a counter's first value.
        template = compiled.get_call_template
        compiled.get_call_template = lambda types, named: template(tuple(map(_unliteral, types)), named)
    return cast(Function, compiled)


@cache
def _cache_folder() -> str:
    """Name the cache by all kernel sources, since Numba does not notice a changed callee in another file."""
    digest = hashlib.sha256(VERSION.encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"xindaya.compute.jit" in (source := path.read_bytes()) or b"from numba" in source:
            digest.update(source)
    root = Path(_config.CACHE_DIR or cache_folder())
    return str(root / f"kernels-{digest.hexdigest()[:16]}")


class _Notice(event.Listener):
    """A listener that tells the user, once, why the first run is slow."""

    is_given = False

    def on_start(self, event: Any) -> None:
        if not self.is_given and event.data["dispatcher"].py_func.__module__.startswith("xindaya."):
            self.is_given = True
            log.info("Compiling this step for this machine. That happens once, and can take a minute.")

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:compile", _Notice())
