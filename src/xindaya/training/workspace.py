"""The work folder, `DIR.training`, in which a model is trained before it takes the place of `DIR`."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from xindaya.core.atomic import PARTIAL_FILES, atomic_file, remove_folder
from xindaya.core.errors import InputError, ModelError, UsageError, XindayaError
from xindaya.core.manifest import MANIFEST_FILE, FileRecord, Manifest
from xindaya.core.progress import log
from xindaya.core.stages import has_finished_a_stage
from xindaya.formats.outputs import check_output_folder

_JOB_FILE, _LOCK_FILE = "job.json", "lock"
_CONFIG_FILE = "config.toml"
TOKENIZED_KEY = "choice of --tokenized"
"""The one key of job.json that a message rewords, since it holds a flag."""
_WORK = (_JOB_FILE, _LOCK_FILE, "stages", "stages-*", "training.csv", "training.svg", ".*")
"""What training leaves in the folder. Its temporary files are all hidden."""


class Workspace:
    """A job's work folder and its output, with the rules for resuming and replacing them."""

    def __init__(self, output: Path, *, resume: bool, overwrite: bool) -> None:
        """Refuse, before any work, a job that would lose unfinished work or a user's files."""
        if resume and overwrite:
            raise UsageError("Give `resume=True` or `overwrite=True`, not both.")
        self.output, self._shown, self._resume = output.resolve(), output, resume
        if not self.output.name or self.output in (Path.cwd(), *Path.cwd().parents):
            raise UsageError(f"The model would replace {output}, which you are in. Name a new folder.")
        self.folder = self.output.with_name(f"{self.output.name}.training")
        is_begun = (self.folder / _JOB_FILE).exists()
        # A kill can come before the job is recorded.
        own = {_LOCK_FILE, *(path.name for path in self.folder.glob(PARTIAL_FILES))}
        if self.folder.exists() and not is_begun and not _holds_only(self.folder, own):
            raise InputError(
                f"{self.folder} is needed for the work, and holds something else. "
                "Remove it, or choose another `output=`."
            )
        if is_begun and not resume and not overwrite:
            raise InputError(
                f"{self.folder} holds unfinished work. "
                "Give `resume=True` to go on, or `overwrite=True` to start again."
            )
        # What is resumed may have begun with `overwrite`.
        self._may_replace = overwrite or (
            resume and is_begun and self._stored_job().get("overwrite") == "True"
        )
        self._check_output()

    def _check_output(self) -> None:
        try:
            files = Manifest.read(self.output).files
            own = {MANIFEST_FILE, *files}
        except ModelError:
            files, own = {}, set()
        check_output_folder(self._shown, "a model", own, overwrite=self._may_replace)
        # The record of a run's settings is the natural start for the next run's.
        config = self._shown / _CONFIG_FILE
        if config.is_file() and FileRecord.of(config) != files.get(_CONFIG_FILE):
            raise InputError(f"{config} has been edited, and would be lost. Move it out of that folder.")

    def _stored_job(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.folder / _JOB_FILE).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.folder} is damaged. Give `overwrite=True` to start again.") from error

    @contextmanager
    def opened(self, job: Mapping[str, str]) -> Iterator[Path]:
        """Lock the work folder, and give the trainer's folder in it, which is kept unless all ends well.

        `job` describes everything that decides the result, and a resumed run must have the same.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {self._shown}: {error.strerror}. Choose another place.") from error
        lock = filelock.FileLock(self.folder / _LOCK_FILE)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(
                f"Another process is training {self._shown}. Wait, or choose another `output=`."
            ) from error
        try:
            self._begin(job)
            (self.folder / "stages").mkdir(exist_ok=True)
            try:
                yield self.folder / "stages"
            except KeyboardInterrupt:
                log.warning("Stopped. To go on, run it again with `resume=True`, and no `overwrite=True`.")
                raise
            except XindayaError:
                if not has_finished_a_stage(self.folder):
                    shutil.rmtree(self.folder, ignore_errors=True)
                raise
        finally:
            lock.release()
        self._clear_up()

    def _clear_up(self) -> None:
        """Remove the work, but not a file that a person has put beside it, such as a log."""
        own = {path for pattern in _WORK for path in self.folder.glob(pattern)}
        if _holds_only(self.folder, {path.name for path in own}):
            remove_folder(self.folder)
            return
        for path in own:
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _begin(self, job: Mapping[str, str]) -> None:
        if self._resume and (self.folder / _JOB_FILE).exists():
            stored = self._stored_job()
            if changed := [key for key in job if stored.get(key) != job[key]]:
                what = "choice of `tokenized=`" if changed[0] == TOKENIZED_KEY else changed[0]
                raise InputError(
                    f"{self.folder} was begun with another {what}. Give the same one, or `overwrite=True`."
                )
            return
        for earlier in (self.folder / "stages", *self.folder.glob("stages-*")):
            shutil.rmtree(earlier, ignore_errors=True)
        with atomic_file(self.folder / _JOB_FILE) as stream:
            stream.write(json.dumps({**job, "overwrite": str(self._may_replace)}, indent=1).encode())

    def deliver(self, model: Path) -> None:
        """Move the finished model to the output. Any old model there stays whole until this moment."""
        try:
            self._check_output()
        except InputError as error:
            raise InputError(
                f"{self._shown} changed during the training, so it stays as it is. Move it away, and run the "
                f"command again with `resume=True`: the work is kept in {self.folder}."
            ) from error
        remove_folder(self.output, replacement=model)


def _holds_only(folder: Path, names: set[str]) -> bool:
    return folder.is_dir() and {path.name for path in folder.iterdir()} <= names
