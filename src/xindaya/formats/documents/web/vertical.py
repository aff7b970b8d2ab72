"""Turn text that is set in columns, as Chinese and Japanese may be, into lines for other languages."""

import re

from xindaya.core.languages import is_unspaced
from xindaya.formats.documents.web.html_tokens import Kind, tokenize

# It also finds the properties with a prefix, such as -epub-writing-mode, and SVG's attribute.
_VERTICAL = re.compile(
    r"""(writing-mode\s*[:=]\s*["']?)(?:(vertical-(?:rl|lr))|tb(?:-rl|-lr)?)\b""", re.IGNORECASE
)


def becomes_horizontal(source: str | None, target: str) -> bool:
    """Tell whether columns must go. In other sources they are a design, such as a turned table heading."""
    return bool(source and is_unspaced(source)) and not is_unspaced(target)


def _horizontal(css: str) -> str:
    """Replace each vertical `writing-mode`, in the standard or the older spelling."""
    return _VERTICAL.sub(lambda mode: mode[1] + ("horizontal-tb" if mode[2] else "lr-tb"), css)


def horizontal_page(html: str) -> str:
    """Change the styles of a page, and not its text or scripts, which may speak of `writing-mode` too."""
    if not _VERTICAL.search(html):
        return html
    pieces, is_style = [], False
    for token in tokenize(html, is_xml=True):
        pieces.append(_horizontal(token.source) if is_style or token.kind is Kind.START else token.source)
        is_style = token.kind is Kind.START and token.name == "style" and not token.is_empty
    return "".join(pieces)


def style_sheet(data: bytes, source: str | None, target: str) -> bytes:
    """Return a CSS file as the translated pages need it."""
    if not becomes_horizontal(source, target):
        return data
    # Only ASCII changes, and Latin-1 carries every other byte through.
    return _horizontal(data.decode("latin-1")).encode("latin-1")
