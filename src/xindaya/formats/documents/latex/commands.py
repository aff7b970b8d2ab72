"""The commands and environments of LaTeX and its usual packages: their arguments, and which are prose.

A signature has a letter for each argument. A star or a beamer overlay such as `<2->` may stand before any.

    m  o  p    kept as it is: in braces, in optional brackets, or in optional parentheses
    M  O  T    prose: in braces, in optional brackets, or in optional braces
    G  g       prose only if it plainly is: in braces, or in optional brackets
    K  k       `key=value` options, of which a title or a caption is prose: in braces, or in optional brackets
    N          kept, but for the notes inside it, as an author's `\\thanks`
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from xindaya.core.units import Kind


class Role(Enum):
    """What a command is to the sentence around it."""

    BLOCK = auto()
    """It ends the paragraph, and each of its arguments that is prose is read apart."""
    PAIRED = auto()
    """It goes around words of the sentence."""
    WORD = auto()
    """It is a word of the sentence."""
    MARK = auto()
    """It stays beside its word. An argument that is prose, as a footnote's is, is read apart."""
    LINE_BREAK = auto()


class Command(NamedTuple):
    """How to read one command."""

    role: Role
    signature: str = ""
    kind: Kind = "paragraph"


class Body(Enum):
    """What an environment holds."""

    PROSE = auto()
    TABLE = auto()
    CAPTIONED = auto()
    """Something to keep, but for its caption."""
    KEPT = auto()
    MATH = auto()
    VERBATIM = auto()
    """Text in which no character is syntax."""


class Environment(NamedTuple):
    """How to read one environment. With no signature, its arguments are guessed."""

    body: Body
    signature: str | None = None


def _commands(role: Role, names: dict[str, str], kind: Kind = "paragraph") -> dict[str, Command]:
    return {name: Command(role, signature, kind) for signature in names for name in names[signature].split()}


_HEADINGS = {
    "OM": """part chapter section subsection subsubsection paragraph subparagraph addchap addsec addpart
        minisec title subtitle frametitle framesubtitle""",
    "M": "shorttitle titlerunning runningtitle icmltitle icmltitlerunning markright bmhead",
    "MM": "markboth",
    "mmM": "addcontentsline",
    "oMm": "pdfbookmark",
}
_BLOCKS = {
    "": """par maketitle titlepage listoffigures listoftables appendix frontmatter mainmatter backmatter and
        And AND newpage clearpage cleardoublepage bigskip medskip smallskip vfill hfill hfil vfil hline hrule
        vrule hrulefill dotfill endhead endfirsthead endfoot endlastfoot tabularnewline cr else fi or
        begingroup endgroup bgroup egroup printindex makeindex sectionpage partpage FloatBarrier onecolumn
        columnbreak IEEEpeerreviewmaketitle""",
    "o": """tableofcontents pause onslide toprule midrule bottomrule addlinespace pagebreak nopagebreak
        printbibliography printglossary printglossaries printnomenclature hdashline lipsum blindtext""",
    "O": "item twocolumn",
    "m": """bibliography bibliographystyle pagestyle thispagestyle pagenumbering cline hhline noalign
        includeonly graphicspath usetikzlibrary usepgfplotslibrary tikzset pgfplotsset lstset geometry
        newgeometry sisetup theoremstyle newlength newif hyphenation ctexset CTEXsetup linespread setstretch
        stepcounter refstepcounter pdfinfo subfile urlstyle email homepage orcid tcbset includestandalone""",
    "om": """documentclass usepackage RequirePackage addbibresource usetheme usecolortheme usefonttheme
        useinnertheme useoutertheme captionsetup setlist includepdf verbatiminput VerbatimInput bibitem
        column rowcolor cellcolor arrayrulecolor selectlanguage ccsdesc setminted babelprovide""",
    "oom": "includegraphics includesvg",
    "mo": "newcounter tikz",
    "mm": """setlength addtolength setcounter addtocounter numberwithin PassOptionsToPackage import subimport
        setbeamercolor setbeamerfont lstdefinestyle newglossaryentry DeclareMathOperator addtocontents
        fancypagestyle colorlet DeclareUnicodeCharacter""",
    "omm": "rule inputminted",
    "mom": "newcolumntype",
    "opm": "cmidrule",
    "moom": "newcommand renewcommand providecommand DeclareRobustCommand",
    "moomm": "newenvironment renewenvironment lstnewenvironment",
    "mmm": """NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand
        specialrule definecolor DeclarePairedDelimiter crefname Crefname""",
    "ommm": "newacronym",
    "mmmm": "NewDocumentEnvironment RenewDocumentEnvironment",
    "moMo": "newtheorem",
    "OM": "caption subcaption date institute subfloat subfigure",
    "mOM": "captionof",
    "oM": "note affil fancyhead fancyfoot lhead chead rhead lfoot cfoot rfoot footnotetext",
    "M": """abstract keywords keyword dedication dedicatory institution department centerline tablecaption
        IEEEauthorblockA""",
    "MM": "epigraph bicaption",
    "oN": "author affiliation address IEEEauthorblockN AtBeginSection AtBeginSubsection AtBeginDocument",
    "omM": "nomenclature",
    "ooomM": "parbox",
    "mmM": "resizebox",
    "K": "hypersetup",
    "km": "lstinputlisting",
}
_CELLS = {"mmM": "multicolumn", "omomoM": "multirow", "oMM": "diagbox"}
_PAIRED = {
    "M": """emph textbf textit textsl textsc textsf textrm textup textmd textnormal text underline uline uwave
        sout hl ul alert structure mbox hbox fbox enquote MakeUppercase MakeLowercase only uncover visible
        invisible CJKunderline CJKunderdot CJKunderwave""",
    "mM": "href hyperlink hypertarget foreignlanguage adjustbox",
    "omM": "textcolor colorbox rotatebox",
    "ommM": "fcolorbox",
    "oM": "hyperref makecell thead shortstack",
    "ooM": "makebox framebox",
    "moM": "scalebox",
    "mooM": "raisebox",
    "Mm": "texorpdfstring",
}
_WORDS = {
    "": "LaTeX LaTeXe TeX XeTeX XeLaTeX BibTeX today checkmark",
    "m": """ref eqref pageref autoref nameref vref cref Cref url path nolinkurl texttt ensuremath ce
        textsubscript gls Gls glspl Glspl ac acs acl acf acp acrshort acrlong acrfull""",
    "om": "num si unit ang",
    "omm": "SI qty",
    "oom": "cite citet Citet citealt citealp citeauthor citeyear textcite Textcite newcite",
}
_MARKS = {
    "": """noindent indent centering raggedright raggedleft protect xspace ignorespaces unskip leavevmode
        tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont selectfont em bf
        it rm sf sc sl tt bfseries mdseries itshape slshape scshape upshape rmfamily sffamily ttfamily
        strut boldmath quad qquad enspace nobreak allowbreak sloppy qed qedhere phantomsection songti heiti
        kaishu fangsong lishu youyuan arraybackslash""",
    "o": "footnotemark",
    "m": """label hspace vspace phantom hphantom vphantom nocite textsuperscript inst zihao CJKfamily
        fontfamily usebeamerfont tnote""",
    "om": "index color usebeamercolor",
    "mm": "fontsize",
    "oom": "citep Citep parencite autocite footcite supercite upcite citeyearpar",
    "oM": "footnote thanks endnote tablefootnote sidenote marginnote todo",
    "OM": "marginpar",
}
COMMANDS = {
    **_commands(Role.BLOCK, _HEADINGS, "heading"),
    **_commands(Role.BLOCK, _BLOCKS),
    **_commands(Role.BLOCK, _CELLS, "cell"),
    **_commands(Role.PAIRED, _PAIRED),
    **_commands(Role.WORD, _WORDS),
    **_commands(Role.MARK, _MARKS),
    **_commands(Role.LINE_BREAK, {"o": "\\ linebreak", "": "newline"}),
}
"""The commands that are known, by name. Most whose arguments all stay need no entry."""

NAMES_DATA = re.compile(
    r"(?i)ref$|cite|label|url|link|file|path|input|include|graphic|font|famil|colou?r|code|cmd|verb|tt$"
    r"|style|author|^(?:set|use|new|renew|declare|define|if)"
)
"""The name of an unknown command whose arguments are never prose."""
NAMES_PROSE = re.compile(r"(?i)(?:title|caption|section|chapter|heading|abstract|keywords?)(?:cn|zh)?$")
"""The name of an unknown command whose last argument is prose, however short it is."""
NAMES_MARK = re.compile(r"(?i)^index|index$")
"""The name of an unknown command that prints nothing where it stands."""
MATH_COMMANDS = frozenset(
    """frac sum int prod sqrt left right leq geq neq times cdot partial infty mathbf mathrm mathcal mathbb
    alpha beta gamma delta lambda mu sigma theta pi nonumber""".split()
)
"""Commands that only a formula may have."""
PROSE_KEYS = frozenset("title subtitle frametitle caption keywords abstract pdftitle pdfsubject".split())
CAPTION_NAMES = frozenset(
    """abstractname appendixname bibname chaptername contentsname figurename indexname listfigurename
    listtablename proofname refname tablename lstlistingname""".split()
)
"""The commands that hold a word that LaTeX prints, which a document may define again."""


def _environments(body: Body, names: dict[str, str]) -> dict[str, Environment]:
    return {name: Environment(body, signature) for signature in names for name in names[signature].split()}


_PROSE = {
    "": "document center flushleft flushright quote quotation verse titlepage IEEEkeywords appendices",
    "o": """abstract itemize enumerate description compactitem compactenum figure table sidewaystable
        sidewaysfigure columns threeparttable tablenotes""",
    "O": """theorem lemma corollary proposition definition remark example proof claim conjecture exercise
        problem solution assumption thm lem cor prop defn IEEEproof""",
    "m": "spacing otherlanguage adjustbox",
    "mo": "multicols",
    "om": "column beamercolorbox",
    "mm": "list adjustwidth",
    "omm": "CJK",
    "ooom": "minipage subfigure subtable",
    "omom": "wrapfigure wraptable",
    "M": "block alertblock exampleblock",
    "ooTT": "frame",
    "k": "tcolorbox mdframed",
}
_TABLES = {"om": "tabular longtable supertabular NiceTabular", "mom": "tabular* tabularx tabulary xltabular"}
_TABLES["km"] = "tblr longtblr talltblr"
_MATH = """equation align alignat flalign gather multline eqnarray displaymath math dmath IEEEeqnarray empheq
    array split aligned cases matrix pmatrix bmatrix"""
_KEPT = """tikzpicture tikzcd pgfpicture picture pspicture circuitikz forest axis thebibliography algorithmic
    tabbing prooftree quantikz"""
_VERBATIM = """verbatim Verbatim BVerbatim LVerbatim spverbatim semiverbatim alltt lstlisting minted comment
    filecontents tcblisting asy CCSXML luacode pycode sageblock code Shaded Highlighting"""
ENVIRONMENTS = {
    **_environments(Body.PROSE, _PROSE),
    **_environments(Body.TABLE, _TABLES),
    **_environments(Body.CAPTIONED, {"o": "algorithm algorithm2e"}),
    **_environments(Body.MATH, {"": _MATH}),
    **_environments(Body.KEPT, {"": _KEPT}),
    **_environments(Body.VERBATIM, {"k": _VERBATIM}),
}
"""The environments that are known, by name. One with a star is read as the one without."""

BODIES_BY_NAME = {
    Body.VERBATIM: re.compile(r"(?i)verbatim|code$|listing$|^lst|minted|^(?:python|matlab|shell|bash)$"),
    Body.MATH: re.compile(r"(?i)(?<!^sub)(?:equation|multline|align|eqn|math|mathpar)s?\*?$"),
    Body.KEPT: re.compile(r"(?i)tikz|picture$|diagram$|bibliography"),
}
"""What an unknown environment holds, by its name."""
