"""Run a long job in stages that each leave files, so that it can resume after being stopped."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from xindaya.core.atomic import PARTIAL_FILES, atomic_file
from xindaya.core.manifest import FileRecord
from xindaya.core.progress import log

Stage = tuple[str, Callable[[], object]]
"""A stage's title and its function, which leaves the files of earlier stages alone."""


def has_finished_a_stage(folder: Path) -> bool:
    """Return whether a folder holds the record of any finished stage."""
    return any(folder.rglob("*.done"))


def run_stages(folder: Path, stages: Sequence[Stage]) -> None:
    """Run stages in order, and skip those that `folder` records as done, if their files are unchanged."""
    for leftover in folder.rglob(PARTIAL_FILES):
        leftover.unlink()
    for number, (title, work) in enumerate(stages, 1):
        record, heading = folder / f"{number}.done", f"[{number}/{len(stages)}] {title}"
        if record.exists():
            if not (damaged := _damaged(record)):
                log.info("%s: done already.", heading)
                continue
            log.warning("%s is damaged, so its stage is done again.", damaged[0])
            for path in {record, *damaged} & {path for path, _ in _files(folder)}:
                path.unlink()
        log.info("%s", heading)
        before = _files(folder)
        work()
        written = sorted(path for path, _ in _files(folder) - before)
        records = {path.relative_to(folder).as_posix(): asdict(FileRecord.of(path)) for path in written}
        with atomic_file(record) as stream:
            stream.write(json.dumps(records).encode())


def _files(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def _damaged(record: Path) -> list[Path]:
    """Return a stage's changed files, or the record itself if it is unreadable or names a missing file."""
    try:
        stored = dict(json.loads(record.read_bytes() or b"{}"))
        files = {record.parent / name: FileRecord(**fields) for name, fields in stored.items()}
        return [path for path in files if FileRecord.of(path) != files[path]]
    except (OSError, ValueError, TypeError):
        return [record]
