"""Set records aside on disk, to be read again without filling the memory."""

import marshal
from collections.abc import Iterator
from typing import IO, Any

_RECORDS_AT_ONCE = 500


class Spool:
    """A list of tuples that is kept in a temporary file, in batches."""

    def __init__(self, temporary: IO[bytes]) -> None:
        self._file = temporary
        self._batch: list[Any] = []
        self._sizes: list[int] = []

    def append(self, record: tuple[str | int, ...]) -> None:
        """Add a record. All must be added before any is read."""
        self._batch.append(record)
        if len(self._batch) == _RECORDS_AT_ONCE:
            self._sizes.append(self._file.write(marshal.dumps(self._batch)))
            self._batch = []

    def __len__(self) -> int:
        return _RECORDS_AT_ONCE * len(self._sizes) + len(self._batch)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        for size in self._sizes:
            yield from marshal.loads(self._file.read(size))
        yield from self._batch
