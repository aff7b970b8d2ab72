"""Replies, and errors in the shape that each protocol's clients expect."""

import errno
import traceback
from pathlib import PurePosixPath
from urllib.parse import quote

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response

from xindaya.core.errors import UnreachableError, XindayaError
from xindaya.core.progress import log
from xindaya.engines.llm.transport import Rejected
from xindaya.server.messages import Spellings, fields_of, with_fields


class Refusal(HTTPException):
    """A message for the caller, with its status. A XindayaError is one with the status 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message, {"Retry-After": "1"} if status in (429, 503) else None)


def reply(content: object, status: int = 200) -> Response:
    # A score can be infinite, for which JSON has no word.
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")


def attachment(data: bytes, name: str) -> Response:
    """Whatever it holds, a browser saves it and does not show it."""
    plain = name if quote(name) == name else f"translation{quote(PurePosixPath(name).suffix)}"
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def is_deepl(path: str) -> bool:
    return path.startswith(("/v2/", "/v3/"))


def error_reply(path: str, error: Exception) -> Response:
    refusal = as_refusal(error, fields_of(path))
    message = refusal.detail.encode(errors="replace").decode()
    response = reply({"message" if is_deepl(path) else "error": message}, refusal.status_code)
    response.headers.update(refusal.headers or {})
    return response


def as_refusal(error: Exception, fields: Spellings) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, UnreachableError | Rejected):
        return Refusal(502, with_fields(str(error), fields))
    if isinstance(error, XindayaError):
        return Refusal(400, with_fields(str(error), fields))
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return Refusal(507, "The server's disk is full. Free some space there, and try again.")
    if isinstance(error, MemoryError):
        return Refusal(503, "The server is out of memory. Try again later, or with less text.")
    # An exception's message may quote the user's text, so only its place is logged.
    log.error(
        "Failed with %s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    return Refusal(500, "The server failed, and its log says where. Please report it.")
