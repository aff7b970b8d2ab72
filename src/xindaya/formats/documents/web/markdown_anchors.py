"""Keep links to a heading working after its words, and so its slug, have changed."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.web.html_tokens import Kind, Token, tokenize
from xindaya.formats.documents.web.jsx import MDX
from xindaya.formats.documents.web.links import links_in
from xindaya.formats.documents.web.markdown_blocks import BlockFinder
from xindaya.formats.documents.web.markdown_parser import Environment, inline_tokens
from xindaya.formats.documents.web.slugs import RENDERERS, heading_ids
from xindaya.text.edits import Edit, Rewrite

_HTML_HEADING = re.compile(r"(<h[1-6]\b[^<>]*>)((?:(?!<h[1-6]\b).)*?)</h[1-6]>", re.IGNORECASE | re.DOTALL)
_ID = re.compile(
    r"""(?:<(?:a|h[1-6]|span|div)\s(?:[^<>]*\s)?(?:id|name)=["']?|\{(?::|/\*)? ?#)([^\s"'<>{}]+)"""
)
# Hugo drops HTML unless it is told not to, but reads {#id}. Its front matter or a shortcode gives it away.
_HUGO = re.compile(
    r"\+\+\+\s|---\s(?:(?!---).*\n)*?(?:weight:|linkTitle:|params:|lastmod:|publishDate:|aliases:[\s\[\"'-]*/)"
    r"|---\s[\s\S]*?\{\{[<%] ?[a-z]"
)
_ATTRIBUTE_ID = re.compile(r"\w[\w-]*")
# Bitbucket and GitHub put these before a slug.
_PREFIX = re.compile("\\A(?:markdown-header|user-content)-")


class _Heading(NamedTuple):
    text: str
    span: Span
    takes_attributes: bool


def with_anchors(original: str, translated: str, request: DocumentInput, *, is_mdx: bool = False) -> str:
    """Add an anchor to each heading of the translation that a link would no longer reach."""
    own_paths = ("", PurePath(request.name).name)
    own = (link.fragment for link in links_in(original) if link.path.removeprefix("./") in own_paths)
    anchors = {*request.anchors, *own}
    if not anchors:
        return translated
    before, ids = _headings(original, is_mdx)
    after, _ = _headings(translated, is_mdx)
    is_hugo = not is_mdx and bool(_HUGO.match(original))
    edits = []
    old, new = ([one.text for one in side] for side in (before, after))
    for index, lost in _lost(anchors - ids, old, new).items():
        start, end = after[index].span
        if is_hugo and after[index].takes_attributes and _ATTRIBUTE_ID.fullmatch(lost[0]):
            edits.append(Edit(Span(end, end), f" {{#{lost.pop(0)}}}"))
        edits.append(Edit(Span(start, start), "".join(f'<a id="{html.escape(one)}"></a>' for one in lost)))
    return Rewrite(translated, edits).text


def _lost(anchors: Collection[str], before: Sequence[str], after: Sequence[str]) -> dict[int, list[str]]:
    """Map the index of each heading to the anchors that reached it, and no longer do.

    Nothing tells which program renders the page, so an anchor is lost if it is so under any of them.
    """
    owners: dict[str, int] = {}
    changed = set()
    for renderer in RENDERERS:
        ids = zip(heading_ids(before, renderer), heading_ids(after, renderer), strict=False)
        for index, (old, new) in enumerate(ids):
            if old in anchors and owners.setdefault(old, index) == index and new != old:
                changed.add(old)
    # Other renderers differ in case and punctuation.
    by_letters = {_letters(text): index for index, text in reversed(list(enumerate(before[: len(after)])))}
    for anchor in sorted(one for one in anchors if one not in owners):
        if (letters := _letters(_PREFIX.sub("", anchor))) and letters in by_letters:
            owners[anchor] = index = by_letters[letters]
            if before[index] != after[index]:
                changed.add(anchor)
    lost = defaultdict(list)
    for anchor in (one for one in owners if one in changed):
        lost[owners[anchor]].append(anchor)
    return lost


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _headings(text: str, is_mdx: bool) -> tuple[list[_Heading], set[str]]:
    """Return the headings whose ids come from their words, and the ids that the author wrote."""
    environment: Environment = {MDX: True} if is_mdx else {}
    headings, ids = [], set()
    for block in BlockFinder(text).blocks("", environment):
        ids.update(_ID.findall(block.content + block.tail))
        if block.kind in ("heading", "underlined") and "#" not in block.tail:
            words = _shown(inline_tokens(block.content, 1, environment))
            headings.append(_Heading(words, block.span, takes_attributes=not block.tail))
        elif block.kind == "html":
            for found in _HTML_HEADING.finditer(text, *block.span):
                if not _ID.match(found[1]):
                    headings.append(_Heading(_shown(tokenize(found[2])), Span(*found.span(2)), False))
    return headings, ids


def _shown(tokens: Iterator[Token]) -> str:
    """Return the text of a heading as its slug sees it, without the descriptions of images."""
    pieces = []
    for token in tokens:
        if token.kind is Kind.START and token.is_sealed and token.name == "img":
            next((one for one in tokens if one.kind is Kind.END and not one.name), None)
        else:
            pieces.append(token.text.replace("\n", " "))
    return "".join(pieces)
