"""A long job in stages that each leave files, so that it can go on after being stopped."""

from collections.abc import Callable, Sequence
from pathlib import Path

from xindaya.core.atomic import PARTIAL_FILES
from xindaya.core.progress import log

Stage = tuple[str, Callable[[], object]]
"""What it does, in words, and the function that does it."""


def has_finished_a_stage(folder: Path) -> bool:
    return any(folder.rglob("*.done"))


def run_stages(folder: Path, stages: Sequence[Stage]) -> None:
    """Skips those that `folder` records as done."""
    for leftover in folder.rglob(PARTIAL_FILES):
        leftover.unlink()
    for number, (title, work) in enumerate(stages, 1):
        record, heading = folder / f"{number}.done", f"[{number}/{len(stages)}] {title}"
        if record.exists():
            log.info("%s: done already.", heading)
            continue
        log.info("%s", heading)
        work()
        record.touch()
