"""What a LaTeX document needs to set each script: an engine, packages and fonts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xindaya.core.languages import RIGHT_TO_LEFT, base, english_name, script

# The first font that the reader's computer has is used. These come with TeX Live or Linux, Windows and macOS.
_CJK_FONTS = {
    "Hant": ["Noto Serif CJK TC", "PMingLiU", "Songti TC"],
    "Jpan": ["Noto Serif CJK JP", "Yu Mincho", "HaranoAjiMincho-Regular.otf"],
    "Kore": ["Noto Serif CJK KR", "Malgun Gothic", "AppleMyungjo"],
}
_SERIF, _SANS = ["Noto Serif", "Times New Roman", "DejaVu Serif"], ["Noto Sans", "Arial", "DejaVu Sans"]
_OWN_PACKAGES = {
    "Hans": r"ctex\w*|xeCJK|luatexja[\w-]*",
    "Jpan": r"luatexja[\w-]*|zxjatype|(?:lt|bx|u)?js?(?:article|book|report)|jlreq",
    "Kore": r"kotex|xetexko|luatexko|oblivoir",
}
_OWN_ENCODINGS = {"Cyrl": "T2A", "Grek": "LGR"}


class Setup(NamedTuple):
    """The lines that a preamble gains, and the engine that they need if pdfTeX will not do."""

    lines: Sequence[str] = ()
    program: str | None = None


class Loaded(NamedTuple):
    """What a preamble has already."""

    document_class: str
    packages: dict[str, str]
    """The options of each package, and of the class."""
    code: str
    """Its text, without comments."""
    program: str | None
    """The engine that its `% !TEX program` line names."""
    is_complete: bool
    """Whether it has a standard class and reads no other file, so that nothing more is loaded."""

    def has(self, pattern: str) -> bool:
        """Tell whether the class or a package has a name that matches."""
        return any(re.fullmatch(pattern, name) for name in self.packages)


def babel_name(target: str) -> str:
    """Return the name by which babel and polyglossia know a language."""
    return re.sub("[^a-z]", "", english_name(base(target)).lower()) or base(target)


def babel_line(target: str) -> str:
    """Return the line that makes a language the main one, with its words for "Chapter" and the like.

    It reads the description that comes with babel, so it needs no language pack and activates no shorthand.
    """
    own = script(target)
    tag = f"{base(target)}-{own}" if base(target) == "zh" or own != script(base(target)) else base(target)
    return (
        rf"\IfFileExists{{babel-{tag}.ini}}{{\babelprovide[import={tag},main]{{{babel_name(target)}}}}}{{}}"
    )


def setup_for(target: str, loaded: Loaded, names_target: bool) -> Setup:
    """Return what a preamble lacks for a language's script. `names_target` is whether its babel does."""
    own = script(target) or "Latn"
    if loaded.has(_OWN_PACKAGES.get(own, "")) or (names_target and own != "Hans"):
        return Setup()
    if own == "Hans":
        return _chinese(loaded)
    if own in _CJK_FONTS:
        return _cjk(own, loaded)
    if own in _OWN_ENCODINGS:
        if _OWN_ENCODINGS[own] in loaded.packages.get("fontenc", "") or "\\setmainfont" in loaded.code:
            return Setup()
        fonts = [_first_font("setmainfont", _SERIF), _first_font("setsansfont", _SANS)]
        return Setup([r"\usepackage{fontspec}", *fonts], loaded.program or "xelatex")
    if own != "Latn":
        # FreeSerif comes with TeX Live, and has Latin letters beside those of most scripts.
        bidi = [r"\PassOptionsToPackage{bidi=basic}{babel}"] * (
            own in RIGHT_TO_LEFT and not loaded.has("babel")
        )
        fonts = [rf"\babelfont{{{family}}}[Renderer=HarfBuzz]{{FreeSerif}}" for family in ("rm", "sf")]
        return Setup([*bidi, r"\usepackage{babel}", *fonts], "lualatex")
    if base(target) == "en" or loaded.program or loaded.has(r"fontspec|ctex\w*|xeCJK|polyglossia"):
        return Setup()
    if base(target) == "vi":
        return Setup([r"\usepackage{fontspec}"], "xelatex")
    # TeX's first encoding has no ą or «. The other engines have Unicode's already.
    return Setup([r"\usepackage{iftex}\ifPDFTeX\usepackage[T1]{fontenc}\fi"] * (not loaded.has("fontenc")))


def _chinese(loaded: Loaded) -> Setup:
    # `heading` numbers chapters in Chinese, and works with the standard classes alone.
    options = "zihao=false" + ",heading" * (loaded.document_class in ("book", "report"))
    line = rf"\usepackage[{options}]{{ctex}}"
    # A class or a file that is not in sight may have loaded it, with other options.
    return Setup(
        [line if loaded.is_complete else rf"\ifdefined\CJKfamily\else{line}\fi"], loaded.program or "xelatex"
    )


def _cjk(own: str, loaded: Loaded) -> Setup:
    if own == "Hant" and "\\setCJKmainfont" in loaded.code:
        return Setup()
    fonts = [_first_font(command, _CJK_FONTS[own]) for command in ("setCJKmainfont", "setCJKsansfont")]
    spaces = [r"\xeCJKsetup{CJKspace=true}"] * (own == "Kore")
    return Setup([r"\usepackage{xeCJK}", *spaces, *fonts], "xelatex")


def _first_font(command: str, fonts: Sequence[str]) -> str:
    """Return LaTeX that gives a command the first of some fonts that is installed."""
    chosen = rf"\{command}{{{fonts[0]}}}"
    return (
        rf"\IfFontExistsTF{{{fonts[0]}}}{{{chosen}}}{{{_first_font(command, fonts[1:])}}}"
        if fonts[1:]
        else chosen
    )
