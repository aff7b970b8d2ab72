"""Find the links that point into a page, such as `guide.md#open-the-door`, in a text or in a folder."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import regex

from xindaya.core.errors import XindayaError
from xindaya.formats.documents.registry import MAX_TEXT_BYTES
from xindaya.formats.encoding import choose_encoding, declared_in_markup

_MARKDOWN = (".md", ".markdown", ".mdx")
_PAGES = (*_MARKDOWN, ".html", ".htm", ".xhtml")
_INDEXES = ("index", "_index", "readme")
# The page is read as text, because front matter, components and template tags hold links too.
# Each search starts at a "#" and looks back, so ordinary text costs nothing.
_LINK = regex.compile(
    r"""\#(?:
        (?<=(?:\]\(\s?|\]:\s{0,9}|\b(?:href|link|url)[=:][ ]?)
            (?P<path>(?:\{[{%][^{}\#\n]{0,300}[%}]\})?[^\s"'<>\[\]{}\#]{0,300})\#)
        (?P<fragment>(?:[^\s"<>()\#]|\([^\s()]{0,99}\)){1,300})
      | (?<=(?:(?:[=:,(\[{]|ref)[ ]?["']|\]\(\s?<|\]:[ \t]{0,9}<)
            (?P<path>(?:\{[{%][^{}\#\n]{0,300}[%}]\})?[^"'<>\[\]{}\#\n]{0,300})\#)
        (?P<fragment>[^"'<>\#\n]{1,300})
    )""",
    regex.VERBOSE,
)
# Jekyll's and Hugo's tags name a file. Any other tag at the start of a path stands for the site's root.
_TAG = regex.compile(
    r"""\{[{%][<%-]?\s*(?:(?:(?:link|post_url|ref|relref)\s+["']?|["'])(?P<file>[^\s"']+))?[^{}]*\}\}?"""
)
_ELSEWHERE = regex.compile(r"[A-Za-z][\w+.-]*:|//")


class PageLink(NamedTuple):
    """A link to a place in a page, split at its `#`."""

    path: str
    """The page's address, which is empty for a link within its own page."""
    fragment: str


def links_in(text: str) -> Iterator[PageLink]:
    """List the links that have a fragment and stay on their own site, with percent-escapes decoded."""
    for link in _LINK.finditer(text):
        path = _TAG.sub(lambda tag: tag["file"] or "/", link["path"]).partition("?")[0]
        if not _ELSEWHERE.match(link["path"]):
            yield PageLink(unquote(path), unquote(link["fragment"]))


class FolderLinks:
    """The fragment identifiers by which the pages of a folder link into each of its Markdown files.

    `names` are relative to `folder`. A site's generator may serve a file under any address, so a link that
    names no file counts for every file that it could mean. At worst, a heading gets an anchor in vain.
    """

    def __init__(self, folder: Path, names: Iterable[Path], encoding: str | None = None) -> None:
        pages = [name for name in names if name.suffix.lower() in _PAGES]
        self._routes = {_route(name.as_posix()) for name in pages}
        self._last_parts = set(map(posixpath.basename, self._routes))
        self._by_route: defaultdict[str, set[str]] = defaultdict(set)
        self._by_last_part: defaultdict[str, set[str]] = defaultdict(set)
        self._for_any_page: set[str] = set()
        if any(name.suffix.lower() in _MARKDOWN for name in pages):
            for name in pages:
                for link in links_in(_text(folder / name, encoding)):
                    if link.path:
                        self._bucket(name.as_posix(), link.path).add(link.fragment)

    def anchors(self, name: Path) -> frozenset[str]:
        """Return the value of `DocumentInput.anchors` for one file of the folder."""
        if name.suffix.lower() not in _MARKDOWN:
            return frozenset()
        route = _route(name.as_posix())
        return frozenset().union(
            self._by_route[route], self._by_last_part[posixpath.basename(route)], self._for_any_page
        )

    def _bucket(self, page: str, path: str) -> set[str]:
        """Return the set for the anchors of the files that a link from `page` to `path` may mean."""
        names_a_source = path.lower().endswith(_MARKDOWN)
        # Most generators serve guide/setup.md as guide/setup/, so an address may be relative to either.
        starts = [posixpath.dirname(page)] if names_a_source else [posixpath.dirname(page), _route(page)]
        routes = [_route(posixpath.join(start, path)) for start in starts]
        for route in routes:
            if route in self._routes:
                return self._by_route[route]
        last_part = posixpath.basename(routes[0])
        if last_part in self._last_parts or names_a_source:
            return self._by_last_part[last_part]
        return self._for_any_page


def _route(path: str) -> str:
    """Reduce a path to what its spellings share: `/Guide/index.html` and `guide.md` are both `guide`."""
    path = posixpath.normpath(path.lower()).strip("/")
    stem, suffix = posixpath.splitext(path)
    path = stem if suffix in _PAGES else path
    return posixpath.dirname(path) if posixpath.basename(path) in (*_INDEXES, ".") else path


def _text(path: Path, encoding: str | None) -> str:
    """Read a page for its links. If it cannot be read, its own translation reports why."""
    try:
        data = path.read_bytes() if path.stat().st_size <= MAX_TEXT_BYTES else b""
        if b"#" not in data:
            return ""
        return data.decode(choose_encoding(data, path.name, encoding, declared_in_markup(data)).encoding)
    except (OSError, UnicodeError, XindayaError):
        return ""
