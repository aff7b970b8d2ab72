"""Locate and remove the cached indexes of large memories. Every command imports this, so it stays light."""

import time
from contextlib import suppress
from pathlib import Path

from xindaya.core.atomic import PARTIAL_FILES
from xindaya.core.errors import UsageError
from xindaya.core.home import home

_PLAIN_INDEXES = "*-[12]-*.index"
_SECONDS_TO_WRITE = 3600


def indexes_folder() -> Path:
    """Return the folder of the model store that holds the indexes."""
    return home() / "memories"


def remove_plain_indexes() -> None:
    """Delete the indexes of versions 1 and 2, which were not encrypted, and any left half written."""
    with suppress(OSError, UsageError):
        folder, long_ago = indexes_folder(), time.time() - _SECONDS_TO_WRITE
        abandoned = [path for path in folder.glob(PARTIAL_FILES) if path.stat().st_mtime < long_ago]
        for path in [*folder.glob(_PLAIN_INDEXES), *abandoned]:
            remove_index(path)


def remove_index(path: Path) -> None:
    """Delete an index, unless the system refuses."""
    # Windows refuses while another process has it open.
    with suppress(OSError):
        path.unlink()
