"""The ids that the usual Markdown renderers make from the words of headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

import regex

_EMOJI_NAME = re.compile(r"(?<![A-Za-z0-9]):[a-z][a-z0-9_+-]*:")


def github(text: str) -> str:
    """Return the slug of GitHub, which GitLab, Hugo, Jekyll, Docusaurus and mdBook share."""
    return regex.sub(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]", "", text.lower()).replace(" ", "-")


def mkdocs(text: str) -> str:
    """Return the slug of Python-Markdown, which drops all that it cannot reduce to ASCII."""
    return mkdocs_unicode(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())


def mkdocs_unicode(text: str) -> str:
    """Return the slug of Python-Markdown's `slugify_unicode`."""
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _EMOJI_NAME.sub("", text)).strip().lower())


def vitepress(text: str) -> str:
    """Return the slug of VitePress and VuePress, in which ASCII punctuation parts words."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", _EMOJI_NAME.sub("", text)))
    slug = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", text).strip("-").lower()
    return re.sub(r"\A(?=[0-9])", "_", slug)


def pandoc(text: str) -> str:
    """Return the slug of Pandoc and Quarto, which keeps full stops and starts at the first letter."""
    slug = "-".join(re.sub(r"[^\w\s.-]", "", text.lower()).split())
    return regex.sub(r"\A\P{L}+", "", slug) or "section"


def kramdown(text: str) -> str:
    """Return the slug of kramdown's own syntax, which is ASCII and starts at the first letter."""
    return re.sub(r"\A[^A-Za-z]+|[^A-Za-z0-9 -]", "", text).replace(" ", "-").lower() or "section"


RENDERERS = (github, mkdocs, mkdocs_unicode, vitepress, pandoc, kramdown)
"""The slug of each known renderer, the most common first."""


def heading_ids(headings: Iterable[str], renderer: Callable[[str], str]) -> list[str]:
    """Return the id of each heading of one page, which is its slug with a number if that is a repeat."""
    # Python-Markdown has its own separator, and numbers an empty slug as if it were a repeat.
    is_mkdocs = renderer in (mkdocs, mkdocs_unicode)
    ids: dict[str, None] = {}
    repeats = Counter[str]()
    for slug in map(renderer, headings):
        name = slug
        while name in ids or (is_mkdocs and not name):
            repeats[slug] += 1
            name = f"{slug}{'_' if is_mkdocs else '-'}{repeats[slug]}"
        ids[name] = None
    return list(ids)
