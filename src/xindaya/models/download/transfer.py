"""Fetch one file into a partial file, which any later try goes on with, and check it."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import httpx2

from xindaya.core.atomic import rename
from xindaya.core.manifest import FileRecord
from xindaya.core.progress import log
from xindaya.models.download import faults
from xindaya.models.download.connection import Connection, Exchange
from xindaya.models.download.disk import require_space
from xindaya.models.download.faults import Cause, Fault
from xindaya.models.download.listing import RemoteFile
from xindaya.models.download.retries import with_retries

PARTIAL_FOLDER = ".partial"
_WRONG_FILE = "Run the command again, or try another mirror in HF_ENDPOINT."


class Transfer:
    """A file on its way to a folder."""

    def __init__(self, folder: Path, name: str, remote: RemoteFile, commit: str) -> None:
        self.name, self.path, (self.size, self.sha256) = name, folder / name, remote
        self.advance: Callable[[float], object] = lambda amount: None
        # It is named after its content and not its hub, so any hub can finish it and no other version can.
        identity = hashlib.sha256(ascii((name, remote.sha256 or commit)).encode()).hexdigest()[:16]
        self.partial = folder / PARTIAL_FOLDER / f"{identity}.part"
        self.has_grown = False
        """Whether the last `fetch` received anything."""
        self._is_resumed = False

    def received(self) -> int:
        """Return the number of bytes in the partial file."""
        return self.partial.stat().st_size if self.partial.exists() else 0

    def is_intact(self, path: Path) -> bool:
        """Return whether a file has the size and the hash, as far as those are known."""
        if not path.is_file() or self.size not in (None, size := path.stat().st_size):
            return False
        return not self.sha256 or FileRecord(size, self.sha256).describes(path)

    def fetch(self, connection: Connection, url: str) -> None:
        """Put the whole file at `path`, or raise a Fault."""
        self.has_grown, self._is_resumed = False, self.received() > 0
        with_retries(connection, lambda: self._receive(connection, url), self.received)
        is_intact = self.is_intact(self.partial)
        if not is_intact and self._is_resumed:
            log.info("The resumed %s has the wrong hash, so it is fetched from the start.", self.name)
            self._discard()
            with_retries(connection, lambda: self._receive(connection, url), self.received)
            is_intact = self.is_intact(self.partial)
        if not is_intact:
            self._discard()
            raise Fault(
                Cause.DAMAGED, f"{self.name} arrived damaged, with the wrong SHA-256 hash", _WRONG_FILE
            )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        rename(self.partial, self.path)

    def _receive(self, connection: Connection, url: str) -> None:
        """Ask once for the rest of the file, and append what comes."""
        had = self.received()
        if had and self.size is not None and had >= self.size:
            return
        self._is_resumed |= had > 0
        with connection.get(url, had) as reply:
            position = self._start_of(reply, had)
            if position < had:
                log.info("%s cannot resume, so %s is read from its start.", reply.place, self.name)
            with self.partial.open("ab") as stream:
                for block in reply.blocks():
                    new = block[max(0, had - position) :]
                    position += len(block)
                    if self.size is not None and position > self.size:
                        stream.truncate(had)
                        self.advance(had - max(had, position - len(block)))
                        raise self._other_file(reply, f"over {self.size:,}")
                    stream.write(new)
                    # Even a process that is killed then keeps what it has received.
                    stream.flush()
                    self.has_grown |= bool(new)
                    self.advance(len(new))
        if self.size is not None and self.received() < self.size:
            raise Fault(Cause.BROKEN, f"the connection to {reply.place} broke off")

    def _start_of(self, reply: Exchange, had: int) -> int:
        """Return where in the file a reply begins. One that is not this file is refused before it is read."""
        start, total = _extent(reply.response, had)
        if total is None or total != self.size:
            self._refuse_message(reply)
        if total is not None and self.size is None:
            self.size = total
            require_space(self.partial.parent, total - had)
        if total not in (None, self.size):
            raise self._other_file(reply, f"{total:,}")
        if start > had or reply.response.status_code == 416:
            self._discard()
            raise Fault(
                Cause.FAILING, f"{reply.place} did not send the part of {self.name} that was asked for"
            )
        return start

    def _refuse_message(self, reply: Exchange) -> None:
        """Raise a Fault if a reply is a page or an error in JSON, which would spoil the partial file."""
        kind = reply.response.headers.get("Content-Type", "")
        if reply.response.is_success and kind.startswith("text/html") and not self.name.endswith(".html"):
            raise faults.web_page(reply.place)
        if self.sha256 and kind.startswith("application/json") and not self.name.endswith(".json"):
            raise Fault(Cause.FAILING, f"{reply.place} sent a message in place of {self.name}", faults.LATER)

    def _other_file(self, reply: Exchange, size: str) -> Fault:
        text = f"{self.name} at {reply.place} has {size} bytes, not {self.size:,}, so its hash cannot match"
        return Fault(Cause.DAMAGED, text, _WRONG_FILE)

    def _discard(self) -> None:
        self.advance(-self.received())
        self.partial.unlink(missing_ok=True)


def _extent(response: httpx2.Response, asked: int) -> tuple[int, int | None]:
    """Return where in a file a reply begins, and the size of the whole file if the reply says."""
    headers = response.headers
    # ModelScope sends a range with the status 200, so only this header tells it from the whole file.
    if span := re.fullmatch(
        r"bytes (?:(\d{1,18})-\d+|\*)/(?:(\d{1,18})|\*)", headers.get("Content-Range", "")
    ):
        return int(span[1] or asked), int(span[2]) if span[2] else None
    if response.status_code in (206, 416):
        return asked, None
    length = headers.get("Content-Length", "")
    return 0, int(length) if length.isdecimal() and "Content-Encoding" not in headers else None
