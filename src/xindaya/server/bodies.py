"""Parse a request's query string and its body, which is JSON or a form. The limits hold while it is read."""

import asyncio
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.types import Message

from xindaya.core.errors import UsageError
from xindaya.server.limits import LIMITS
from xindaya.server.replies import HTTPError

MULTIPART = "multipart/form-data"
_MOST_FIELDS = 2 * LIMITS.texts
_LONGEST_NAME = 150
_SMALL_BYTES = 100_000


class Upload(NamedTuple):
    """A file that came in a multipart form."""

    name: str
    """Printable, and with no folder."""
    data: bytes

    def check_unpacked_size(self) -> None:
        """Refuse an archive that unpacks to more than a server should hold.

        The formats' own limits are higher, for a user's own files. A damaged archive is left to them.
        """
        size = 0
        with suppress(Exception):
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(self.data)).infolist())
        if size > LIMITS.unpacked_bytes:
            raise HTTPError(
                413, f"{self.name} unpacks to over {LIMITS.unpacked_bytes // 10**6} MB. Split it."
            )


async def read_values(request: Request, most_bytes: int) -> dict[str, Any]:
    """Return the values of the query string and the body. `request.state.size` gets the body's size."""
    with _limited(request, most_bytes) as limited:
        return _form(request.scope["query_string"]) | await _body(limited, most_bytes)


async def _body(request: Request, most_bytes: int) -> dict[str, Any]:
    media = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media == MULTIPART:
        async with request.form(max_files=1, max_fields=_MOST_FIELDS, max_part_size=most_bytes) as form:
            return _gathered([(name, await _part(value)) for name, value in form.multi_items()])
    body = await request.body()
    if not body or not (media.endswith("json") or body.lstrip().startswith(b"{")):
        return _form(body)
    try:
        fields = from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False, cache_strings=False)
    except ValueError as error:
        raise UsageError(f"Invalid JSON format: {error}.") from error
    if not isinstance(fields, dict):
        raise UsageError("Invalid JSON format: send an object.")
    return {name: value for name, value in fields.items() if value is not None}


@contextmanager
def _limited(request: Request, most_bytes: int) -> Iterator[Request]:
    """Wrap a request, so that its body fails if it stalls, or is too large alone or with the others."""
    own, shared = request.state, request.app.state
    own.size = 0

    def check(size: int) -> None:
        if size > most_bytes:
            raise HTTPError(413, f"This request may hold {most_bytes // 10**6} MB. Send it in parts.")

    async def receive() -> Message:
        try:
            async with asyncio.timeout(LIMITS.stall_seconds):
                message = await request.receive()
        except TimeoutError:
            raise HTTPError(408, "The rest of the request did not come. Send it again.") from None
        if message["type"] == "http.disconnect":
            raise HTTPError(400, "The request was cut short.")
        own.size += len(message.get("body", b""))
        shared.arriving_bytes += len(message.get("body", b""))
        check(own.size)
        if own.size > _SMALL_BYTES and shared.arriving_bytes > LIMITS.arriving_bytes:
            raise HTTPError(429, "Slowdown: too many uploads are arriving at once. Try again in a moment.")
        return message

    check(int(request.headers.get("content-length", 0)))
    try:
        yield Request(request.scope, receive)
    finally:
        shared.arriving_bytes -= own.size


def _form(data: bytes) -> dict[str, Any]:
    if data.count(b"&") >= _MOST_FIELDS:
        raise UsageError(f"A form may hold {_MOST_FIELDS:,} fields. Send several requests.")
    try:
        # Starlette would read the bare UTF-8 that `curl -d` sends as Latin-1.
        return _gathered(parse_qsl(data.decode(), keep_blank_values=True, errors="strict"))
    except UnicodeError as error:
        raise UsageError("Invalid request: the form is not in UTF-8.") from error


async def _part(value: str | UploadFile) -> str | Upload:
    if isinstance(value, str):
        return value
    name = re.split(r"[/\\]", value.filename or "")[-1][-_LONGEST_NAME:]
    return Upload("".join(filter(str.isprintable, name)).strip() or "document", await value.read())


def _gathered(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return the values by name. A field that is repeated becomes a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
