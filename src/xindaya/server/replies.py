"""Replies, and errors in the shape that each protocol's clients expect."""

import errno
import traceback
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response

from xindaya.core.errors import UnreachableError, XindayaError
from xindaya.core.progress import log
from xindaya.server.messages import Spellings, spellings_at, with_fields


class HTTPError(HTTPException):
    """An error with an HTTP status and a message for the caller."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message, {"Retry-After": "1"} if status in (429, 503) else None)


def reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Return a reply in JSON."""
    # A score can be infinite, for which JSON has no word.
    return Response(to_json(content, inf_nan_mode="null"), status, headers, media_type="application/json")


def attachment(data: bytes, name: str) -> Response:
    """Return a file that a browser saves and does not show, whatever it holds."""
    plain = name if quote(name) == name else f"translation{quote(PurePosixPath(name).suffix)}"
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def is_deepl(path: str) -> bool:
    """Tell whether a route belongs to DeepL's protocol."""
    return path.startswith(("/v2/", "/v3/"))


def error_reply(path: str, error: Exception) -> Response:
    """Return the reply for an error, in the shape of the protocol that `path` belongs to."""
    failure = as_http_error(error, spellings_at(path))
    message = failure.detail.encode(errors="replace").decode()
    return reply({"message" if is_deepl(path) else "error": message}, failure.status_code, failure.headers)


def as_http_error(error: Exception, spellings: Spellings) -> HTTPException:
    """Return the status and the message that a caller gets for any exception. A bug is logged too."""
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, XindayaError):
        status = 502 if isinstance(error, UnreachableError) else 400
        return HTTPError(status, with_fields(str(error), spellings))
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return HTTPError(507, "The server's disk is full. Free some space there, and try again.")
    if isinstance(error, MemoryError):
        return HTTPError(503, "The server is out of memory. Try again later, or with less text.")
    # An exception's message may quote the user's text, so only its place is logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("Failed with %s at\n%s", type(error).__name__, place)
    return HTTPError(500, "The server failed, and its log says where. Please report it.")
