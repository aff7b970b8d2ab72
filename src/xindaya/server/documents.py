"""Uploaded documents and their translations, which are kept in memory alone, and only for a while."""

import asyncio
import hmac
import io
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.formats.documents import registry
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.source_language import SameLanguageError
from xindaya.pipeline.translator import Translator
from xindaya.server.bodies import Upload
from xindaya.server.limits import LIMITS
from xindaya.server.messages import Spellings
from xindaya.server.replies import HTTPError, as_http_error, attachment
from xindaya.server.scheduling import RequestContext
from xindaya.server.translating import TranslationRequest

SUFFIXES = (".txt", *registry.FORMATS_BY_SUFFIX)
_AT_ONCE = 2


class DocumentJob:
    """The translation of one uploaded document.

    The job implements `EngineFinder`, so that it can record the detected language and the chosen model.
    """

    def __init__(
        self,
        upload: Upload,
        request: TranslationRequest,
        owner: str,
        tag: str,
        bilingual: bool,
        style: str | None,
    ) -> None:
        self.id, self.key = secrets.token_hex(16).upper(), secrets.token_hex(32).upper()
        self.request, self.owner, self.context = request, owner, RequestContext(is_long=True)
        path = PurePosixPath(upload.name)
        if path.suffix.lower() not in SUFFIXES:
            # This raises a more helpful error for a format that can be converted.
            registry.format_of(upload.name)
            raise UsageError(f"Invalid request: file format not supported. Send one of {' '.join(SUFFIXES)}.")
        self.name = f"{path.stem}.{request.target}{path.suffix}"
        self.link = f"{self.id}-{self.key}{path.suffix}"
        self.is_fetched = False
        self.data = upload.data
        """The original, which the translation replaces."""
        self.status: Literal["queued", "translating", "done", "error"] = "queued"
        self.source = request.source
        self.model: str | None = None
        self.summary: Summary | None = None
        self.error: tuple[int, str] | None = None
        """The status and the message. An exception's traceback would keep the whole document alive."""
        self.ended = asyncio.Event()
        self._original_name, self._tag, self._bilingual = upload.name, tag, bilingual
        self._style = style

    def likely_sources(self) -> Sequence[str]:
        return self.request.models.sources(self.request.target)

    def engine_for(self, source: str) -> Engine:
        self.source = source
        model = self.request.models.for_pair(source, self.request.target)
        self.model = model.name
        return model.engine(self.context)

    def translate(self, spellings: Spellings) -> None:
        """Translate the document in this thread, and record the result or the error."""
        self.status = "translating"
        try:
            self.data, self.status = self.context.run(self._translated), "done"
        except Exception as error:
            failure = as_http_error(error, spellings)
            self.data, self.error, self.status = b"", (failure.status_code, failure.detail), "error"

    def _translated(self, context: RequestContext) -> bytes:
        Upload(self._original_name, self.data).check_unpacked_size()
        input, output = io.BytesIO(self.data), io.BytesIO()
        input.name = self._original_name
        source, target = self.request.source, self.request.target
        options = self.request.resources(source) | {"style": self._style}
        try:
            self.summary = Translator(self, source, self._tag).translate_file(
                input, output, bilingual=self._bilingual, **options
            )
        except SameLanguageError:
            # The status then shows the language that it is really in.
            self.source = target
            raise
        return output.getvalue()

    def result(self, not_ready: int) -> Response:
        """Return the translated file, or raise the job's error, or the status `not_ready` while it runs."""
        if self.error:
            raise HTTPError(*self.error)
        if self.status != "done":
            raise HTTPError(not_ready, "The document is not ready. Ask for its status until it is done.")
        self.is_fetched = True
        return attachment(self.data, self.name)


class DocumentJobs:
    """The document jobs that are queued, running or waiting to be fetched.

    Only the event loop's thread calls it, so it needs no lock.
    """

    def __init__(self) -> None:
        self._jobs: dict[str, DocumentJob] = {}
        self._expiries: dict[str, asyncio.TimerHandle] = {}
        self._pool = ThreadPoolExecutor(_AT_ONCE, "document")

    def add(self, job: DocumentJob, spellings: Spellings) -> None:
        """Queue a job, or refuse it if there is no room. `spellings` are those of its caller's protocol."""
        self._make_room(len(job.data))
        self._jobs[job.id] = job
        running = asyncio.get_running_loop().run_in_executor(self._pool, job.translate, spellings)
        running.add_done_callback(lambda _: self._end(job))

    def find(self, id: str, owner: str | None, key: str | None = None) -> DocumentJob:
        """Look up a job, or raise 404.

        Pass None for an owner or a key that the API does not send. The 128-bit id is then the credential.
        """
        job = self._jobs.get(id)
        if (
            not job
            or job.context.cancelled.is_set()
            or owner not in (None, job.owner)
            or (key is not None and not hmac.compare_digest(key.encode(), job.key.encode()))
        ):
            raise HTTPError(404, "Document not found. It may have expired: send it again.")
        return job

    def remove(self, job: DocumentJob) -> None:
        """Cancel a job and forget it. It counts against the limits until its thread has ended."""
        job.context.cancelled.set()
        job.data = b""
        if job.ended.is_set() and job.id in self._jobs:
            del self._jobs[job.id]
            self._expiries.pop(job.id).cancel()

    async def wait(self, job: DocumentJob, request: Request, seconds: float | None = None) -> None:
        """Wait until a job has ended, or for `seconds`. If its caller leaves first, the job is removed."""
        ending, leaving = asyncio.ensure_future(job.ended.wait()), asyncio.ensure_future(request.receive())
        done, pending = await asyncio.wait([ending, leaving], timeout=seconds, return_when="FIRST_COMPLETED")
        for task in pending:
            task.cancel()
        if leaving in done:
            self.remove(job)

    def may_need(self, model: str) -> bool:
        """Return whether an unfinished job uses a model, or has yet to choose its own."""
        return any(job.model in (None, model) for job in self._jobs.values() if not job.ended.is_set())

    def stop(self) -> None:
        """Cancel every job."""
        for job in self._jobs.values():
            job.context.cancelled.set()

    def _end(self, job: DocumentJob) -> None:
        job.ended.set()
        seconds = 0 if job.context.cancelled.is_set() else LIMITS.document_seconds
        self._expiries[job.id] = asyncio.get_running_loop().call_later(seconds, self.remove, job)

    def _make_room(self, size: int) -> None:
        """Remove the oldest jobs that have failed or been fetched, until one of `size` bytes fits."""
        jobs, most_bytes = self._jobs.values(), LIMITS.stored_document_bytes
        while len(jobs) >= LIMITS.documents or sum(len(one.data) for one in jobs) + size > most_bytes:
            spent = (one for one in jobs if one.ended.is_set() and (one.is_fetched or one.error))
            if not (oldest := next(spent, None)):
                raise HTTPError(
                    429, "Slowdown: too many documents are waiting. Fetch yours, or try again later."
                )
            self.remove(oldest)
