"""Write HTML and SVG in which a string is always text, and pages that need nothing but themselves."""

import base64
import hashlib
import html
from collections.abc import Iterable
from importlib import resources

from xindaya.formats.xml import ILLEGAL_CHARACTER

_VOID = frozenset({"br", "hr", "input", "meta", "col"})


class Markup(str):
    """A string of HTML or SVG that is written as it is. Any other string is escaped."""


Content = str | int | float | None | Iterable["Content"]


def _escaped(content: Content) -> str:
    """Concatenate any content, escaping every string that is not markup already."""
    if isinstance(content, Markup):
        return content
    if isinstance(content, str | int | float):
        return html.escape(ILLEGAL_CHARACTER.sub("\ufffd", str(content)).encode(errors="replace").decode())
    return "" if content is None else "".join(map(_escaped, content))


def element(tag: str, /, *contents: Content, **attributes: str | float | bool | None) -> Markup:
    """Return an HTML or SVG element with its contents and attributes escaped.

    `class_` gives the attribute class, and `data_id` data-id. An attribute that is None or False is left out.
    """
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{"" if value is True else _escaped(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{tag}{written}/>" if tag in _VOID else f"<{tag}{written}>{_escaped(contents)}</{tag}>")


def asset(package: str, name: str) -> str:
    """Return the text of a style sheet, a script or another file that ships inside a package."""
    return resources.files(package).joinpath(name).read_text("utf-8")


def theme() -> str:
    """Return the CSS for the colours and type of every page, light and dark."""
    return asset(__package__, "theme.css")


def script_source(script: str) -> str:
    """Return the Content-Security-Policy source that allows just this script to run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def page(title: str, body: Content, *, style: str = "", script: str = "", language: str = "en") -> str:
    """Return a whole HTML document, which may fetch nothing and run no script but `script`.

    `style` and `script` are not escaped, so they must be the project's own.
    """
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src {script_source(script)}"
    )
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=policy),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        Markup('<link rel="icon" href="data:,"/>'),
        element("style", Markup(theme() + style)),
    )
    own_script = element("script", Markup(script)) if script else None
    return f"<!DOCTYPE html>\n{element('html', head, element('body', body, own_script), lang=language)}\n"
