"""Find the title and the description in a page's front matter, and quote their translations as it needs."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from xindaya.core.types import Span
from xindaya.formats.documents.catalogues.yaml.scalars import has_other_type, needs_quotes
from xindaya.formats.documents.web.html_tokens import Kind, Token
from xindaya.text.syntax import TEMPLATE

_KEYS = ("title", "description")
_LONGEST = 100_000
_DEEPEST = 50
_STRING = "tag:yaml.org,2002:str"
_ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_BLOCK_HEADER = re.compile(r"[|>].*\n(?: *\n)*( +)")
_TOML_STRING = re.compile(
    rf"""^[ \t]*(["']?)(?P<key>(?i:{"|".join(_KEYS)}))\1[ \t]*=[ \t]*(?P<value>"""
    r'''"{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}|"(?:[^"\\\n]|\\.)*+"'''
    r"""|'{3}(?:[^']|'(?!''))*+'{3,5}|'[^'\n]*+')""",
    re.MULTILINE,
)
# Themes often render these values as Markdown or HTML.
_KEPT = re.compile(rf"{TEMPLATE}|`[^`\n]+`|</?[A-Za-z][^<>\n]*>|&#?\w+;|\n", re.DOTALL)
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Value(NamedTuple):
    """A string in front matter."""

    text: str
    span: Span
    """That of its source, with its quotation marks. A block scalar's has only its lines."""
    style: str
    """YAML's sign for its style, which is "" for a plain one, or `toml` and its quotation mark."""
    margin: str = ""


def values_in(front_matter: str) -> list[Value]:
    """Return the title and the description of front matter with its fences. One that is invalid has none."""
    start, end = front_matter.index("\n") + 1, front_matter.rindex("\n") + 1
    read = _toml_values if front_matter.startswith("+") else _yaml_values
    try:
        found = [*read(front_matter[start:end])] if end - start <= _LONGEST else []
    except (yaml.YAMLError, ValueError, RecursionError):
        return []
    return [one._replace(span=one.span.shifted(start)) for one in found if one.text.strip()]


def _yaml_values(source: str) -> Iterator[Value]:
    depth, items = 0, []
    for event in yaml.parse(source, yaml.SafeLoader):
        if depth == 0 and (isinstance(event, yaml.SequenceStartEvent) or getattr(event, "flow_style", False)):
            return
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            items.append(event)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            return
    for key, value in zip(items[::2], items[1::2], strict=False):
        if getattr(key, "value", "").lower() not in _KEYS or not isinstance(value, yaml.ScalarEvent):
            continue
        if value.tag not in (None, _STRING) or not (
            value.style or value.tag or not has_other_type(value.value)
        ):
            continue
        assert value.start_mark and value.end_mark
        start = next(_ANCHOR_OR_TAG.finditer(source, value.start_mark.index)).end()
        end, style = len(source[: value.end_mark.index].rstrip()), value.style or ""
        if style not in ("|", ">"):
            yield Value(value.value, Span(start, end), style)
        elif header := _BLOCK_HEADER.match(source, start):
            yield Value(value.value.strip(), Span(header.end(), end), style, header[1])


def _toml_values(source: str) -> Iterator[Value]:
    table = tomllib.loads(source)
    for found in _TOML_STRING.finditer(source):
        # A table may have the same key, but only after those of the page itself.
        if (text := table.pop(found["key"], None)) == tomllib.loads(found[0])[found["key"]]:
            yield Value(text, Span(*found.span("value")), f"toml{found['value'][0]}")


def value_tokens(text: str, line: int) -> Iterator[Token]:
    """Split a value into its text, and the tags and code that stay as they are."""
    at = 0
    for kept in _KEPT.finditer(text):
        yield Token(Kind.TEXT, text[at : kept.start()], line, text[at : kept.start()], str)
        yield Token(Kind.WORD, kept[0], line, kept[0])
        at = kept.end()
    yield Token(Kind.TEXT, text[at:], line, text[at:], str)


def quoted(text: str, style: str) -> str:
    """Write a value in the style of the original if that can hold it, or else in double quotation marks."""
    text = _UNPRINTABLE.sub(" ", text)
    if style in ("|", ">"):
        # A folded scalar needs an empty line for each line break.
        return re.sub(
            r"\n[ \n]*(?<=\n) *", lambda ends: "\n" * (ends[0].count("\n") + (style == ">")), text.strip()
        )
    if "\n" not in text:
        if style == "'" or (style == "toml'" and "'" not in text):
            return "'{}'".format(text.replace("'", "''"))
        if not style and not needs_quotes(text):
            return text
    # YAML and TOML both read JSON's escapes.
    return json.dumps(text, ensure_ascii=False)
