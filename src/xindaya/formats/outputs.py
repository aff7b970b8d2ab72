"""Open the files that a user asked to have written."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xindaya.core.atomic import atomic_file
from xindaya.formats.plain import File, is_compressed


@contextmanager
def open_output(file: File, renames: ExitStack | None = None) -> Iterator[IO[bytes]]:
    """A path is written atomically, and compressed if its name says so."""
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    with atomic_file(Path(file), renames) as stream:
        if is_compressed(file):
            from xopen import xopen

            with xopen(stream, "wb", threads=0, format=Path(file).suffix.lower()[1:]) as compressed:
                yield compressed
        else:
            yield stream


class Outputs(ExitStack):
    """Files that appear when it closes, and only if all of them are whole."""

    def __init__(self) -> None:
        super().__init__()
        self._renames = self.enter_context(ExitStack())

    def open(self, file: File) -> IO[bytes]:
        return self.enter_context(open_output(file, self._renames))
