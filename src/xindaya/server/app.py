"""The ASGI application: the routes, behind the guard."""

from collections.abc import Collection

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from xindaya.core.version import VERSION
from xindaya.server.guard import Guard
from xindaya.server.replies import error_reply
from xindaya.server.routes import (
    catalogue,
    deepl,
    deepl_glossaries,
    libretranslate,
    native,
    native_glossaries,
    pages,
)
from xindaya.server.service import Service

_KEYS = "If the server needs a key, send `Authorization: Bearer KEY`, or the field `api_key` or `auth_key`."
_ERRORS = 'The cause and the remedy, as `{"message": ...}` under /v2 and /v3, and else as `{"error": ...}`.'


def create_app(
    service: Service,
    *,
    keys: Collection[str] = (),
    origins: Collection[str] = (),
    hosts: Collection[str] = (),
) -> FastAPI:
    """Return the application for a service, given the API keys, origins and host names to accept."""
    # FastAPI's own pages of documentation load from a CDN, and its redirects would repeat the Host header.
    app = FastAPI(
        title="Xindaya",
        description=_KEYS,
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Where OpenTelemetry is set up, its spans would carry the texts and keys of query strings.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service, app.state.keys = service, tuple(keys)
    app.state.arriving_bytes = 0
    # Routes are tried in turn, so those for texts come first.
    for module in (libretranslate, deepl, native, native_glossaries, deepl_glossaries, catalogue, pages):
        app.include_router(module.router, responses={"4XX": {"description": _ERRORS}})
    app.add_exception_handler(HTTPException, _on_error)
    # A site that borrows the server's address has no key, so with keys any name will do.
    app.add_middleware(Guard, hosts=["*"] if keys else hosts, origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["*"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Content-Disposition", "Retry-After"],
        )
    return app


async def _on_error(request: Request, error: Exception) -> Response:
    return error_reply(request.scope["path"], error)
