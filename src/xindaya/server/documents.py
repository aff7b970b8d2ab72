"""Documents in translation, and their results. They are kept in memory alone, and only for a while."""

import asyncio
import hmac
import io
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from typing import Literal

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from xindaya.core.engine import Engine
from xindaya.core.errors import UsageError
from xindaya.formats.documents import registry
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.run import SameLanguageError
from xindaya.pipeline.translator import Translator
from xindaya.server.bodies import Upload
from xindaya.server.limits import LIMITS
from xindaya.server.messages import Spellings
from xindaya.server.orders import Order
from xindaya.server.replies import Refusal, as_refusal, attachment
from xindaya.server.work import Ticket

SUFFIXES = (".txt", *registry.FORMATS_BY_SUFFIX)
_AT_ONCE = 2


class Document:
    """It is its own EngineFinder, so that it learns which language and model were chosen."""

    def __init__(self, upload: Upload, order: Order, owner: str, tag: str, bilingual: bool) -> None:
        self.id, self.key = secrets.token_hex(16).upper(), secrets.token_hex(32).upper()
        self.order, self.owner, self.ticket = order, owner, Ticket(is_long=True)
        path = PurePosixPath(upload.name)
        self.name = f"{path.stem}.{order.target}{path.suffix}"
        self.link = f"{self.id}-{self.key}{path.suffix}"
        self.is_fetched = False
        self.data = upload.data
        """The original, until it is the translation."""
        self.status: Literal["queued", "translating", "done", "error"] = "queued"
        self.source = order.source
        self.model: str | None = None
        self.summary: Summary | None = None
        self.error: HTTPException | None = None
        self.ended = asyncio.Event()
        self._original_name, self._tag, self._bilingual = upload.name, tag, bilingual

    def likely_sources(self) -> Sequence[str]:
        return self.order.offers.sources(self.order.target)

    def engine_for(self, source: str) -> Engine:
        self.source = source
        offer = self.order.offers.for_pair(source, self.order.target)
        self.model = offer.name
        return offer.engine(self.ticket)

    def translate(self, fields: Spellings) -> None:
        self.status = "translating"
        try:
            self.data, self.status = self.ticket.run(self._translated), "done"
        except Exception as error:
            # A new one has no traceback to keep the whole document alive.
            refusal = as_refusal(error, fields)
            self.data, self.error, self.status = b"", Refusal(refusal.status_code, refusal.detail), "error"

    def _translated(self, ticket: Ticket) -> bytes:
        Upload(self._original_name, self.data).check_unpacked_size()
        input, output = io.BytesIO(self.data), io.BytesIO()
        input.name = self._original_name
        source, target = self.order.source, self.order.target
        try:
            self.summary = Translator(self, source, self._tag).translate_file(
                input, output, bilingual=self._bilingual, **self.order.options(source)
            )
        except SameLanguageError:
            # Its status then shows the language that it is really in.
            self.source = target
            raise
        return output.getvalue()

    def result(self, not_ready_status: int) -> Response:
        if self.error:
            raise Refusal(self.error.status_code, self.error.detail)
        if self.status != "done":
            raise Refusal(not_ready_status, "The document is not ready. Ask for its status until it is done.")
        self.is_fetched = True
        return attachment(self.data, self.name)


class Documents:
    """Its methods are for the event loop's thread alone."""

    def __init__(self) -> None:
        self._documents: dict[str, Document] = {}
        self._expiries: dict[str, asyncio.TimerHandle] = {}
        self._pool = ThreadPoolExecutor(_AT_ONCE, "document")

    def add(
        self,
        upload: Upload,
        order: Order,
        owner: str,
        tag: str,
        fields: Spellings,
        *,
        bilingual: bool = False,
    ) -> Document:
        _check_name(upload.name)
        self._make_room(len(upload.data))
        document = Document(upload, order, owner, tag, bilingual)
        self._documents[document.id] = document
        job = asyncio.get_running_loop().run_in_executor(self._pool, document.translate, fields)
        job.add_done_callback(lambda _: self._end(document))
        return document

    def find(self, id: str, owner: str | None, key: str | None = None) -> Document:
        """What a protocol has no place for is None. The id alone is past guessing."""
        document = self._documents.get(id)
        if (
            not document
            or document.ticket.is_cancelled
            or owner not in (None, document.owner)
            or (key is not None and not hmac.compare_digest(key.encode(), document.key.encode()))
        ):
            raise Refusal(404, "Document not found. It may have expired: send it again.")
        return document

    def remove(self, document: Document) -> None:
        """It counts against the limits until its thread has let go of it."""
        document.ticket.cancel()
        document.data = b""
        if document.ended.is_set() and document.id in self._documents:
            del self._documents[document.id]
            self._expiries.pop(document.id).cancel()

    async def wait(self, document: Document, request: Request, seconds: float | None = None) -> None:
        """Until it has ended. If its caller leaves first, nobody can ever fetch it, so it is dropped."""
        ending, leaving = (
            asyncio.ensure_future(document.ended.wait()),
            asyncio.ensure_future(request.receive()),
        )
        done, pending = await asyncio.wait([ending, leaving], timeout=seconds, return_when="FIRST_COMPLETED")
        for task in pending:
            task.cancel()
        if leaving in done:
            self.remove(document)

    def stop(self) -> None:
        for document in self._documents.values():
            document.ticket.cancel()

    def _end(self, document: Document) -> None:
        document.ended.set()
        seconds = 0 if document.ticket.is_cancelled else LIMITS.document_seconds
        self._expiries[document.id] = asyncio.get_running_loop().call_later(seconds, self.remove, document)

    def _make_room(self, size: int) -> None:
        """The oldest of those that nobody waits for any longer go first."""
        while (
            len(self._documents) >= LIMITS.documents
            or sum(len(one.data) for one in self._documents.values()) + size > LIMITS.stored_document_bytes
        ):
            spent = (
                one
                for one in self._documents.values()
                if one.ended.is_set() and (one.is_fetched or one.error)
            )
            if not (oldest := next(spent, None)):
                raise Refusal(
                    429, "Slowdown: too many documents are waiting. Fetch yours, or try again later."
                )
            self.remove(oldest)


def _check_name(name: str) -> None:
    if PurePosixPath(name).suffix.lower() not in SUFFIXES:
        # It has advice for the formats that can be converted.
        registry.format_of(name)
        raise UsageError(f"Invalid request: file format not supported. Send one of {' '.join(SUFFIXES)}.")
