"""The workbench's files, and what a page may load."""

from importlib import resources
from pathlib import PurePosixPath

from fastapi import APIRouter, Response

from xindaya.formats.markup import script_source, theme
from xindaya.server.replies import HTTPError

router = APIRouter(include_in_schema=False)

_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".json": "application/json",
    ".png": "image/png",
}


def _policy() -> str:
    """Return the workbench's policy. It allows an explanation's script, since `srcdoc` inherits it."""
    script = resources.files("xindaya.explain").joinpath("page.js").read_text("utf-8")
    return (
        f"default-src 'none'; script-src 'self' {script_source(script)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )


@router.api_route("/", methods=["GET", "HEAD"])
def workbench() -> Response:
    """Return the workbench's page, with its content security policy."""
    response = static_file("index.html")
    response.headers["Content-Security-Policy"] = _policy()
    return response


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    """Return one of the workbench's scripts, styles or icons."""
    if name == "theme.css":
        return Response(theme(), media_type=_MEDIA[".css"])
    # The name is only compared, so no spelling of it can reach another folder.
    for file in resources.files("xindaya.server").joinpath("workbench").iterdir():
        if file.name == name and (media := _MEDIA.get(PurePosixPath(name).suffix)):
            return Response(file.read_bytes(), media_type=media)
    raise HTTPError(404, "Not Found")


def explanation_page(html: str) -> Response:
    """Return an explanation as a page that is sandboxed, so that it has no share in the server's origin."""
    return Response(
        html, media_type="text/html", headers={"Content-Security-Policy": "sandbox allow-scripts"}
    )
