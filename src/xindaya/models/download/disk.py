"""Find a lack of disk space before a model is written, and explain one that comes later."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xindaya.core.home import home
from xindaya.models.download.faults import Cause, DownloadError, Fault


def require_space(folder: Path, needed: int) -> None:
    """Raise a DownloadError if the disk of a folder, which need not exist yet, has fewer bytes free."""
    folder = folder.absolute()
    free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
    if free < needed:
        raise _too_little(f"{needed / 1e6:,.0f} MB are needed, and {free / 1e6:,.0f} MB are free")


@contextmanager
def full_disk_explained() -> Iterator[None]:
    """Turn the OSError of a disk that fills up into a DownloadError."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise _too_little(f"{error.strerror}. What has come is kept")  # noqa: B904 (its cause is the Fault)


def _too_little(details: str) -> DownloadError:
    remedy = "Free some and run the command again, or set XINDAYA_HOME to a folder on another disk."
    return Fault(Cause.DISK, f"There is too little disk space in {home()}: {details}", remedy).error()
