"""Recognise the structured files that no format reads, so that they are not translated as lines of text.

That would translate their keys and their syntax too. A file is known by its name, or failing that by how it
starts. The tests of content are strict, since prose that they took for structure would be refused.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from xindaya.formats.plain import File, is_compressed, name_of, suffix_of


class FileKind(NamedTuple):
    """A kind of structured file, such as YAML or source code."""

    name: str
    """What a message calls it, such as `a table`."""
    format: str | None = None
    """The format that can read it, if the user asks for it."""
    has_prose: bool = True
    """Whether such a file often holds text for readers, who will miss its translation."""
    has_keys: bool = False
    """Whether its texts are named, so that a translation may have them in another order."""


XML = FileKind("XML other than Android's strings", has_keys=True)
TYPESCRIPT = FileKind("TypeScript", has_prose=False)
_YAML, _JSON = FileKind("YAML", "yaml", has_keys=True), FileKind("JSON", has_keys=True)
_KEYS = FileKind("a list of keys and values", has_keys=True)
_TEX, _RTF, _TIMED = FileKind("TeX"), FileKind("RTF"), FileKind("timed text")
_HTML, _XLIFF = FileKind("HTML", "html"), FileKind("XLIFF", "xliff", has_keys=True)
_CODE, _SETTINGS = FileKind("source code", has_prose=False), FileKind("a file of settings", has_prose=False)

# Suffixes that are also common on one side of a corpus are left to the content: cs, el, ml, org, pl and ps.
_SUFFIXES = {
    _JSON: "jsonl ndjson json5 jsonc ipynb webmanifest geojson resjson",
    _TEX: "sty cls bib texi texinfo",
    _RTF: "rtf",
    _KEYS: "ftl toml ini lang rc isl desktop",
    _TIMED: "lrc sub sbv smi sami ttml dfxp itt scc stl",
    _HTML: "shtml xht",
    _XLIFF: "mxliff",
    _SETTINGS: "cfg conf cnf env lock reg service",
    _CODE: "c h cc cpp cxx hpp m mm java kt kts scala groovy gradle go rs swift dart py pyi pyw rb php pm "
    "lua r jl hs ex exs erl clj vb vbs js mjs cjs jsx tsx css scss sass less sql graphql proto sh bash "
    "zsh fish ps1 bat cmd cmake mk tf diff patch map",
    XML: "xaml axaml plist storyboard xib ui glade wxl svg xsl xslt xsd rss atom opf "
    "ncx dita ditamap dbk docbook fb2 tei sgm sgml kml gpx fodt fods fodp",
    FileKind("a translation memory or a term base"): "tmx tbx",
    FileKind("Markdown", "markdown"): "mdown mkd mkdn",
    FileKind("a document in a markup language"): "rmd qmd rst rest adoc asciidoc textile typ wiki "
    "mediawiki pod",
    FileKind("a template"): "vue svelte astro jsp asp aspx cshtml razor erb ejs hbs mustache liquid njk "
    "twig j2 jinja jinja2 pug haml tmpl tpl",
    FileKind("a message, a calendar or a card"): "eml mbox mht mhtml ics vcf",
}
_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_NAME = dict.fromkeys(["makefile", "dockerfile", "cmakelists.txt", "robots.txt", ".env"], _SETTINGS)

# The first that matches wins. Comments may come before some of them.
_STARTS = {
    _HTML: r"(?i:<!doctype html|<html[\s>])",
    _XLIFF: r"(?:<\?xml[^>]*+>\s*+)?<xliff\s",
    FileKind("a Qt catalogue", "qt", has_keys=True): r"(?:<\?xml[^>]*+>\s*+)?(?:<!DOCTYPE TS>|<TS[\s>])",
    XML: r"<\?xml\s|<(?:resources|plist)[\s>]|<!DOCTYPE\s|<[\w:]++\s[^<>]*?xmlns[:=]",
    _CODE: r"#! ?/|<\?php\s|diff --git ",
    _RTF: r"\{\\rtf",
    _JSON: r'(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:|\[\s*+"[^"\n]*+"\s*+,\s*+"(?!.*\] \w)',
    FileKind(
        "LaTeX", "latex"
    ): r"(?:%.*+\s++)*+\\(?:documentclass|usepackage|input|title|chapter|section|begin\{document)\b",
    FileKind("ASS or SSA subtitles", "ass"): r"(?:;.*+\s++)*+\[Script Info\]",
    _TIMED: r"\d++:\d\d:\d\d\.\d++,\d++:\d\d:\d\d\.\d",
    _YAML: r"%YAML ",
    FileKind("WebVTT", "vtt"): r"WEBVTT\b",
    FileKind("SubRip", "srt"): r"\d++\s*?\n\d++:\d\d:\d\d[,.]\d++ *--> ",
    FileKind("a PO catalogue", "po"): r'(?:#.*+\s++)*+msg(?:id|ctxt) "',
    FileKind("a calendar or a card"): r"BEGIN:V(?:CALENDAR|CARD)",
}
_COMMENT = re.compile(r"\s*(?:[#;!]|//|/?\*|---\s*$)")
# A line such as [Music] is as likely a caption as a section of settings, so it counts for neither.
_SECTION = re.compile(r"\[[A-Z][\w .-]*+\]$")
_ASSIGNMENT = re.compile(
    r'\s*(?:\[[a-z_][\w.-]*+\]\s*$|"[^"]*+" *= *"'
    r"|(?:export )?[A-Za-z_](?:[A-Za-z0-9_.\[\]-]++ *=|=[A-Z]))"
)
_YAML_KEY = re.compile(r"(\s*+)(?:- )?([a-z_][A-Za-z0-9_.-]*+):(?: +(.*)|$)")
_TAGGED = re.compile(r"\s*<[/\w]")
_LONE_TAG = re.compile(r"\s*<[A-Za-z][\w:-]*+(?:\s[^<>=]*+=[^<>]*+)?>\s*$")
# [00:01:20] is a transcript's, where the time is a label before prose.
_TIME_TAG = re.compile(r"\[\d\d:\d\d\.\d\d+\]|Dialogue: *\w")
_STATEMENT = re.compile(
    r"\s*(?:.*\{|\}[,;)]*|.*\w\((?!e?s\)).*\);|(?:using|use|import|package) [\w.:*]+;|import \w+\.[\w.]+"
    r"|from [\w.]+ import .*|def \w+\(.*:)\s*$"
)
_COLUMN_NAME = re.compile(r'"?[A-Za-z_][A-Za-z0-9_-]*"?')
_LINES_READ, _CHARACTERS_READ = 200, 500
_FEWEST_LINES = 2


def kind_by_name(file: File) -> FileKind | None:
    """Return the kind of structured file that has this file's name, or its suffix."""
    path = Path(name_of(file))
    name = path.stem if is_compressed(file) else path.name
    return _BY_NAME.get(name.lower()) or _BY_SUFFIX.get(suffix_of(file))


def kind_by_content(lines: Sequence[str]) -> FileKind | None:
    """Return the kind of structured file that plainly starts with these lines."""
    filled = [line[:_CHARACTERS_READ].rstrip() for line in lines[:_LINES_READ] if line.strip()]
    start = "\n".join(filled).lstrip()
    if kind := next((kind for kind, pattern in _STARTS.items() if re.match(pattern, start)), None):
        return kind
    body = [line for line in filled if not _COMMENT.match(line) and not _SECTION.match(line)]
    if len(body) < _FEWEST_LINES:
        return None

    def is_common(pattern: re.Pattern[str], share: float) -> bool:
        return sum(bool(pattern.match(line)) for line in body) >= max(_FEWEST_LINES, share * len(body))

    if _LONE_TAG.match(body[0]) and is_common(_TAGGED, 0.6):
        return FileKind("XML or HTML")
    if is_common(_STATEMENT, 0.25):
        return _CODE
    if is_common(_ASSIGNMENT, 0.8):
        return _KEYS
    if is_common(_TIME_TAG, 0.6):
        return _TIMED
    if is_common(_YAML_KEY, 0.6) and _has_keys(body):
        return _YAML
    separator = _column_separator(body)
    return FileKind("a table", "tsv" if separator == "\t" else "csv") if separator else None


def _has_keys(lines: Sequence[str]) -> bool:
    """Tell YAML's keys from the speakers of a transcript: they nest, or else never recur."""
    keys = [key for key in map(_YAML_KEY.match, lines) if key]
    if any(not outer[3] and len(inner[1]) > len(outer[1]) for outer, inner in pairwise(keys)):
        return True
    names = [key[2] for key in keys]
    are_identifiers = any("_" in one or "." in one for one in names)
    return len(set(names)) == len(names) and (len(names) > 3 or are_identifiers)


def _column_separator(lines: Sequence[str]) -> str | None:
    """Return what parts the columns, if the first line names some and the others have at least as many."""
    for separator in "\t,;":
        names = lines[0].split(separator)
        if len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names)):
            # Prose has a space after each comma.
            counts = (line.count(separator) - line.count(f"{separator} ") for line in lines)
            return separator if sum(count >= len(names) - 1 for count in counts) >= 0.9 * len(lines) else None
    return None
