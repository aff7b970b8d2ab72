"""Give a translated document what it needs to set its language, and take out what would clash with that."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xindaya.core.languages import base, script
from xindaya.core.types import Span
from xindaya.formats.documents.latex.arguments import find_arguments
from xindaya.formats.documents.latex.scripts import Loaded, babel_line, babel_name, setup_for
from xindaya.formats.documents.latex.source import BEGIN_DOCUMENT, Source
from xindaya.formats.documents.line_ends import LINE_END, line_end
from xindaya.text.edits import Edit, Rewrite

_LOADING = re.compile(
    r"\\(?P<command>documentclass|usepackage|RequirePackage)\s*+(?:\[(?P<options>[^\[\]]{0,2000}+)\]\s*+)?"
    r"\{(?P<names>[^{}]{1,2000}+)\}"
)
_PROGRAM = re.compile(r"(?im)^[ \t]*+%+[ \t]*+! ?TEX +(?:TS-)?program *= *([\w-]+)")
_STANDARD_CLASSES = frozenset("article report book letter beamer".split())
_UNICODE_PROGRAMS = ("xelatex", "lualatex")

_PDFTEX_ONLY = re.compile(
    r"(?<!\\ifnum)(?<!\\ifnum )\\pdf(?:output|minorversion|compresslevel|objcompresslevel|gentounicode"
    r"|suppresswarningpagegroup|optionpdfminorversion|adjustspacing|protrudechars) *=? *\d+(?:\\relax\b)?"
    r"|\\input *(?:\{glyphtounicode(?:\.tex)?\}|glyphtounicode\b)"
    r"|\\(?P<name>pdfinfo|pdfmapfile|pdfmapline|DeclareUnicodeCharacter|DisableLigatures)\b"
)
_PDFTEX_PACKAGES = frozenset("inputenc ucs CJK CJKutf8 CJKspace CJKpunct cmap".split())
_PDFTEX_OPTIONS = re.compile(r"pdftex|dvips|dvipdfmx?|(?:expansion|kerning|spacing|tracking)(?: *= *true)?")
_WRAPPED_IN_CJK = re.compile(r"\s*+\\begin\{CJK\*?\}\{\w+\}\{(?:gbsn|gkai|song)\}")
_NO_CJK_ENVIRONMENTS = r"\newenvironment{CJK}[3][]{}{}\newenvironment{CJK*}[3][]{}{}"

_POLYGLOSSIA = re.compile(r"\\set(?:main|default)language\s*+(?:\[[^\[\]]*+\])?\{(\w+)\}")
_PROVIDED = re.compile(r"\\babelprovide\s*+\[([^\[\]]{0,200}\bmain\b[^\[\]]{0,200}+)\]\s*+\{([\w-]+)\}")
_OTHER_NAMES = {"en": "american|british", "pt": "brazil|portuges", "fr": "francais", "hu": "magyar"}


class Prepared(NamedTuple):
    """A document that is ready to be compiled, and the engine that it has come to need, if any."""

    text: str
    program: str | None = None


def prepared(text: str, target: str) -> Prepared:
    """Return a document with what it needs to set a language. A file with no preamble stays as it is."""
    source = Source(text)
    code = source.code()
    begin = BEGIN_DOCUMENT.search(code)
    return _Preamble(source, code, begin, target).prepared() if begin else Prepared(text)


class _Preamble:
    """The part of a document before its `\\begin{document}`."""

    def __init__(self, source: Source, code: str, begin: re.Match[str], target: str) -> None:
        self._source, self._text, self._target = source, source.text, target
        self._code, self._line_end = code[: begin.start()], line_end(source.text)
        self._is_wrapped = bool(_WRAPPED_IN_CJK.match(code, begin.end()))
        self._loadings = list(_LOADING.finditer(self._code))
        self._magic = _PROGRAM.search(self._text, 0, begin.start())
        packages = {name: one["options"] or "" for one in self._loadings for name in _listed(one["names"])}
        own = next((one["names"].strip() for one in self._loadings if one["command"] == "documentclass"), "")
        program = self._magic[1].lower() if self._magic else None
        is_complete = own in _STANDARD_CLASSES and "\\input" not in self._code
        self._loaded = Loaded(
            own, packages, self._code, program if program in _UNICODE_PROGRAMS else None, is_complete
        )

    def prepared(self) -> Prepared:
        loaded, is_chinese = self._loaded, script(self._target) == "Hans"
        # A subfile has the preamble of its main file.
        if loaded.document_class == "subfiles" or (is_chinese and self._is_wrapped):
            return Prepared(self._text)
        names_target = self._names_target()
        setup = setup_for(self._target, loaded, names_target)
        lines, edits = list(setup.lines), [] if is_chinese else list(self._plain_scheme())
        polyglossia = _POLYGLOSSIA.search(self._code)
        if polyglossia and not names_target:
            main = rf"\setmainlanguage{{{babel_name(self._target)}}}\setotherlanguage{{{polyglossia[1]}}}"
            edits.append(Edit(Span(*polyglossia.span()), main))
        elif not names_target and (loaded.has("babel") or not (is_chinese or base(self._target) == "en")):
            babel = r"\usepackage{babel}"
            lines += [babel] * (not loaded.has("babel") and babel not in lines) + [babel_line(self._target)]
        if setup.program:
            edits += (*self._without_pdftex(), self._program_line(setup.program))
            lines += [_NO_CJK_ENVIRONMENTS] * loaded.has("CJK|CJKutf8")
        if lines:
            end = len(self._code)
            is_at_start = not end or self._text[end - 1] in "\r\n"
            edits.append(Edit(Span(end, end), self._line_end.join([""] * (not is_at_start) + lines + [""])))
        return Prepared(
            Rewrite(self._text, edits).text, None if setup.program == loaded.program else setup.program
        )

    def _names_target(self) -> bool:
        """Tell whether babel or polyglossia has the target as the main language."""
        packages, target = self._loaded.packages, self._target
        if provided := _PROVIDED.findall(self._code):
            imported, main = provided[-1]
            if bool(re.search("Hant|traditional", imported + main)) != (script(target) == "Hant"):
                return False
        elif polyglossia := _POLYGLOSSIA.search(self._code):
            main = polyglossia[1]
        elif "babel" in packages:
            options = _listed(packages["babel"])
            languages = [one for one in options if one.startswith("main")] or [
                one for one in options if "=" not in one
            ]
            main = languages[-1] if languages else packages.get(self._loaded.document_class, "")
        else:
            return False
        return bool(
            re.search("|".join(filter(None, [babel_name(target), _OTHER_NAMES.get(base(target))])), main)
        )

    def _plain_scheme(self) -> Iterator[Edit]:
        """Have ctex leave its Chinese headings and dates out. It stays, since a formula may hold Chinese."""
        for one in self._loadings:
            if re.fullmatch(r"ctex(?:art|rep|book|beamer)?", one["names"].strip()):
                others = [option for option in _listed(one["options"]) if not option.startswith("scheme")]
                if "scheme=plain" not in (one["options"] or "").replace(" ", ""):
                    yield self._reloaded(one, [*others, "scheme=plain"], _listed(one["names"]))

    def _without_pdftex(self) -> Iterator[Edit]:
        """Take out the commands, packages and options that only pdfTeX has."""
        end = 0
        for found in _PDFTEX_ONLY.finditer(self._code):
            if found.start() < end:
                continue
            end = found.end()
            if name := found["name"]:
                signature = "mm" if name == "DeclareUnicodeCharacter" else "om"
                end = find_arguments(self._source, signature, end, len(self._code))[1]
            yield self._commented(Span(found.start(), end))
        for one in self._loadings:
            names, options = _listed(one["names"]), _listed(one["options"])
            kept_names = [name for name in names if name not in _PDFTEX_PACKAGES]
            kept_options = [option for option in options if not _PDFTEX_OPTIONS.fullmatch(option)]
            if not kept_names:
                yield self._commented(Span(*one.span()))
            elif (kept_names, kept_options) != (names, options) and not one["names"].startswith("ctex"):
                yield self._reloaded(one, kept_options, kept_names)

    def _reloaded(self, loading: re.Match[str], options: list[str], names: list[str]) -> Edit:
        brackets = f"[{','.join(options)}]" if options else ""
        return Edit(Span(*loading.span()), f"\\{loading['command']}{brackets}{{{','.join(names)}}}")

    def _commented(self, span: Span) -> Edit:
        text = "% " + LINE_END.sub(r"\g<0>% ", span.of(self._text))
        is_last_on_its_line = re.compile(r"[ \t]*+[%\r\n]").match(self._text, span.end)
        return Edit(span, text if is_last_on_its_line else text + self._line_end)

    def _program_line(self, program: str) -> Edit:
        if self._magic:
            is_same = self._magic[1].lower() == program
            return Edit(Span(*self._magic.span(1)), self._magic[1] if is_same else program)
        return Edit(Span(0, 0), f"% !TEX program = {program}{self._line_end}")


def _listed(text: str | None) -> list[str]:
    return [one for piece in (text or "").split(",") if (one := piece.strip())]
