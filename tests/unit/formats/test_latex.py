"""The LaTeX filter: what it takes for prose, how it writes a translation, and what a preamble gains."""

import random
import re

import pytest

from tests.support.documents import backwards, hostile, identity, opened, shouting, texts, translated
from tests.support.latex_tables_ass import latex_syntax
from tests.support.one_document import OneDocument
from xindaya.core.errors import InputError
from xindaya.core.types import Mark, Span, Translation
from xindaya.formats.documents.latex.characters import escaped
from xindaya.formats.documents.latex.preamble import prepared


def written(tex, script=shouting, source="en", target="de", **options):
    return translated(tex, "latex", script, source, target, **options).decode()


def with_text(tex, new, target="zh"):
    """Translate a file's one paragraph as `new`, in which each code's own text marks its place."""
    document = opened(tex, "latex", target)
    (segment,) = (one.segment for one in document.fragments)
    codes = {mark.label: mark.span.of(segment.text) for mark in segment.marks}
    marks = [Mark(Span(at := new.index(text), at + len(text)), label) for label, text in codes.items()]
    return document.write([Translation(new, marks=tuple(marks))], "en").decode()


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("One line\n  and the next.\n\nAnother.", ["One line and the next.", "Another."]),
        ("第一行\n第二行。", ["第一行第二行。"]),
        (r"A \emph{very {\bf hot}} \href{http://a.b/%20#c}{pot}.", ["A very hot pot."]),
        (r"See $x$, \(y\), \ref{a} and \verb|}%|.", [r"See $x$, \(y\), \ref{a} and \verb|}%|."]),
        (r"It works~\citep[p.~3]{a}.\label{b} Good.", ["It works. Good."]),
        ("Tea % no\n  % nor this\n  time.%\n\nNext", ["Tea time.", "Next"]),
        (r"Tea\footnote{Or \emph{chai}.} is hot.", ["Tea is hot.", "Or chai."]),
        (r"\section*[Short]{Long}\label{a}Text", ["Short", "Long", "Text"]),
        (r"\begin{description}\item[Tea] Hot \item<2-> Cold\end{description}", ["Tea", "Hot", "Cold"]),
        (
            r"\begin{tabular}[t]{l|p{2cm}}\toprule Tea & \multicolumn{1}{c}{Hot} \\[2pt] \cmidrule(lr){1-2}"
            r"Ice & 4 \end{tabular}",
            ["Tea", "Hot", "Ice"],
        ),
        (r"\resizebox{\textwidth}{!}{\begin{tabular}{l}Tea\end{tabular}}", ["Tea"]),
        (
            r"\begin{frame}<1>[fragile]{Tea}{Hot}\begin{block}{Note}Sip\end{block}\end{frame}",
            "Tea Hot Note Sip",
        ),
        (r"\newtheorem{axiom}[thm]{Axiom}\begin{axiom}[Choice]Pick\end{axiom}", ["Axiom", "Choice", "Pick"]),
        (r"We have \[ a \text{ if so} \] and $$b$$ then", ["We have", "and", "then"]),
        (
            r"Caf\'e \c{c}a na\"\i ve {\ss} ``a'' `b' c--d---e 5\% \$~x",
            ["Café ça naïve ß “a” ‘b’ c–d—e 5% $\xa0x"],
        ),
        (r"So \begin{CJK}{UTF8}{gbsn}茶\end{CJK} is", [r"So \begin{CJK}{UTF8}{gbsn}茶\end{CJK} is"]),
        (r"Use \texttt{a pot} or {\tt a cup}.", [r"Use \texttt{a pot} or {\tt a cup}."]),
        (r"A \mine{key} and \mine{three plain words} here", [r"A \mine{key} and three plain words here"]),
        (
            r"\figref{图一} 和 \mine{图片/茶.png} 和 \mine{绿茶}",
            [r"\figref{图一}和\mine{图片/茶.png}和 绿茶"],
        ),
        (r"\newcommand{\key}[1]{\textbf{#1}}A \key{pot}", ["A pot"]),
        (r"\newcommand{\key}[1]{\texttt{#1}}A \key{tea in a pot}", [r"A \key{tea in a pot}"]),
        (r"\renewcommand{\abstractname}{Summary}\renewcommand{\pot}{Not this}", ["Summary"]),
        (r"\begin{tcolorbox}[colback=red,title=Hot tea]Sip\end{tcolorbox}", ["Hot tea", "Sip"]),
        ("\\begin{lstlisting}[caption={Brew it}]\nbrew { tea %\n\\end{lstlisting}", ["Brew it"]),
        (r"\begin{algorithm}\caption{Brew}\While{it is not hot}{wait}\end{algorithm}", ["Brew"]),
        (r"\vskip 2em plus 1fil Tea \parindent=0pt time\kern 2pt{} now", ["Tea", "time now"]),
        ("\\input chapter\n\\MakeShortVerb{\\|}\nRun |a_b|.", ["Run |a_b|."]),
        (
            "\\documentclass{book}\\mine{not this one}\\title{Tea}\\author{Ann Lee\\thanks{Paid}}\n"
            "\\begin{document}Text\\end{document}Nor this",
            ["Tea", "Paid", "Text"],
        ),
    ],
)
def test_prose_is_found(tex, expected):
    assert texts(tex, "latex") == (expected.split() if isinstance(expected, str) else expected)
    assert written(tex, identity) == tex


@pytest.mark.parametrize(
    "tex",
    [
        r"\begin{align*} a &= \text{some words here} \end{align*}",
        "\\begin{verbatim}\nSome { words % \\end{x}\n\\end{verbatim}",
        r"\begin{tikzpicture}\node{Some words here};\end{tikzpicture}",
        r"\begin{thebibliography}{9}\bibitem{a} Some words here.\end{thebibliography}",
        r"\def\a#1{Some words here}\let\b=\a\newenvironment{c}{Some words}{here}",
        r"\iffalse Some \ifx\a\b words \fi here \fi",
        r"\makeatletter Some words here \makeatother",
        r"\newcommand{\go}{\begin{equation}}\newcommand{\stop}{\end{equation}}\go a = bc \stop",
        r"\be a = bc \ee",
        r"\lstnewenvironment{brew}{}{}\begin{brew} some words \end{brew}",
        r"\includegraphics[width=2cm]{a cup of tea}\setmainfont{Times New Roman}\mine{a=b, c d e f}",
    ],
)
def test_what_is_not_prose_stays(tex):
    assert texts(tex, "latex") == []


def test_mathematics_outside_a_formula_is_left_and_named():
    document = opened("Tea.\n\n\\begin{mine}\nab^2 + \\frac{c}{d}\n\\end{mine}", "latex")
    assert len(document.fragments) == 1
    assert [place for place, _ in document.notices] == ["line 4"]


def test_an_unclosed_listing_is_refused():
    with pytest.raises(InputError, match=r"line 2: this verbatim environment is never closed"):
        opened("Tea.\n\\begin{verbatim}\ncode", "latex")


def test_codes_follow_their_words():
    result = written(r"Warm\footnote{Not cold} the \textbf{hot water} now", backwards)
    assert result == r"NOW \textbf{WATER HOT} THE WARM\footnote{COLD NOT}"


@pytest.mark.parametrize(
    ("tex", "new", "target", "expected"),
    [
        (r"Use \LaTeX, then", r"用\LaTeX排版", "zh", r"用 \LaTeX{} 排版"),
        (r"用\ours。", r"Use \ours now", "en", r"Use \ours{} now"),
        (r"\noindent``Tea''", "茶", "zh", r"\noindent 茶"),
        (r"See Figure~\ref{a}", r"Siehe Bild \ref{a}", "de", r"Siehe Bild~\ref{a}"),
        (r"See Figure~\ref{a}", r"如图\ref{a}所示", "zh", r"如图~\ref{a} 所示"),
        (r"\item Tea", "[茶]", "zh", r"\item \relax[茶]"),
        (r"\item[Tea]", "[茶]", "zh", r"\item[[茶{]}]"),
        ("茶", '“A” — it’s "b"…', "en", r"``A'' --- it's ``b''\ldots{}"),
        ("Tea", "“茶”——好", "zh", "“茶”——好"),
        ("Tea", r"X% & $_#{\~^", "de", r"X\% \& \$\_\#\{\textbackslash{}\textasciitilde{}\textasciicircum{}"),
        ("Tea is\n  hot", "茶很热。水很冷。", "zh", "茶很热。\n  水很冷。"),
        (r"\begin{mine}[title=Tea]", "Tee, heiß", "de", r"\begin{mine}[title={Tee, heiß}]"),
        ("一", "a", "en", "{a}"),
        (r"\mine{绿茶}", "Tea", "en", r"\mine{{}Tea}"),
    ],
)
def test_a_translation_stays_text(tex, new, target, expected):
    assert with_text(tex, new, target) == expected
    assert len(texts(expected, "latex")) == 1


def test_escaped_characters_are_read_back():
    chance = random.Random(1)
    for _ in range(300):
        text = (
            "ab" + "".join(chance.choices("a é茶%&$#_{}\\~^`<>|-–—“”[]!?…\xa0", k=8)).replace("  ", " ") + "z"
        )
        for is_wide in (False, True):
            assert texts(escaped(text, is_wide=is_wide), "latex") == [" ".join(re.split(" +", text))]


PIECES = [
    *r"\emph{green leaves}|{\bf a pot}|$x_1$|\cite{a}|~\citep{b}|\label{c}|\LaTeX{}|\ours|\\|\small|.".split(
        "|"
    ),
    *r"\footnote{See the note.}|\mine{three plain words}|\verb+a+|\item|\[ a \]|\section{The pot}".split("|"),
    "% why\n",
]


@pytest.mark.parametrize("seed", range(15))
def test_no_engine_changes_the_syntax_or_the_paragraphs(seed):
    chance = random.Random(seed)
    tex = "Start " + " ".join(f"{piece} word" for piece in chance.choices(PIECES, k=12))
    kinds = [one.kind for one in opened(tex, "latex").fragments]
    for script in (backwards, hostile(seed)):
        result = translated(tex, "latex", script)
        assert latex_syntax(result.replace(rb"\leavevmode", b"")) == latex_syntax(tex.encode())
    assert [one.kind for one in opened(translated(tex, "latex", backwards), "latex").fragments] == kinds


def test_windows_line_ends_stay():
    tex = "Warm the\r\npot. Add leaves. % why\r\nWait.\r\n\r\nPour.\r\n"
    assert texts(tex, "latex") == texts(tex.replace("\r", ""), "latex")
    assert not re.search(r"(?<!\r)\n", written(tex, lambda text, options: text.replace("a", "ä")))


def test_a_bilingual_file_has_each_label_and_note_once():
    result = written("\\section{Tea}\nHot\\label{a}\\footnote{Very} tea.", bilingual=True)
    assert result == "\\section{Tea / TEA}\nHot\\label{a}\\footnote{Very / VERY} tea.\n\nHOT TEA."


def test_a_declared_encoding_is_read_and_renamed():
    tex = "\\documentclass{article}\\usepackage[latin2]{inputenc}\n\\begin{document}Łódź tea\\end{document}"
    result = written(tex.encode("iso8859-2"), source="pl", target="en")
    assert result == tex.replace("latin2", "utf8").replace("Łódź tea", "ŁÓDŹ TEA")


def document(preamble="", kind="{article}"):
    return f"\\documentclass{kind}\n{preamble}\\begin{{document}}\nTea\n\\end{{document}}\n"


@pytest.mark.parametrize(
    ("target", "program", "needed"),
    [
        ("zh", "xelatex", "{ctex}"),
        ("zh-TW", "xelatex", "import=zh-Hant"),
        ("ja", "xelatex", "{xeCJK}"),
        ("ko", "xelatex", "CJKspace"),
        ("ru", "xelatex", "\\setmainfont"),
        ("el", "xelatex", "{greek}"),
        ("ar", "lualatex", "bidi=basic"),
        ("hi", "lualatex", "\\babelfont"),
        ("pl", None, "[T1]{fontenc}"),
    ],
)
def test_a_preamble_gains_what_the_script_needs_once(target, program, needed):
    text, own = prepared(document(), target)
    assert own == program
    assert needed in text
    assert text.startswith(f"% !TEX program = {program}\n" if program else "\\documentclass")
    assert prepared(text, target) == (text, None)


@pytest.mark.parametrize(
    ("target", "tex"),
    [
        ("zh", document(kind="{ctexart}")),
        ("zh", document("\\usepackage{amsmath,xeCJK}\n")),
        ("zh", document(kind="[main]{subfiles}")),
        ("zh", "A chapter with no preamble."),
        ("de", document("\\usepackage[english,ngerman]{babel}\n")),
        ("ru", document("\\usepackage[T2A]{fontenc}\\usepackage[russian]{babel}\n")),
        ("en", document()),
    ],
)
def test_a_preamble_that_has_it_gains_nothing(target, tex):
    assert prepared(tex, target) == (tex, None)


def test_what_only_pdftex_has_is_taken_out():
    preamble = (
        "% !TeX program = pdflatex\n\\pdfoutput=1 \\usepackage[utf8]{inputenc}\n% \\usepackage{ctex}\n"
        "\\usepackage[pdftex,final]{graphicx}\n\\usepackage{CJKutf8,url}\n\\pdfinfo{\n/Title (A)}\n"
    )
    assert prepared(document(preamble), "zh").text == document(
        "% !TeX program = xelatex\n% \\pdfoutput=1\n % \\usepackage[utf8]{inputenc}\n% \\usepackage{ctex}\n"
        "\\usepackage[final]{graphicx}\n\\usepackage{url}\n% \\pdfinfo{\n% /Title (A)}\n"
        "\\usepackage[zihao=false]{ctex}\n\\newenvironment{CJK}[3][]{}{}\\newenvironment{CJK*}[3][]{}{}\n"
    )


def test_chinese_headings_go_when_the_text_is_no_longer_chinese():
    assert prepared(document(kind="[a4paper]{ctexart}"), "en").text == document(
        kind="[a4paper,scheme=plain]{ctexart}"
    )


def test_a_main_file_with_no_words_is_prepared_for_its_chapters():
    assert "{ctex}" in written(document().replace("Tea", "\\input{tea}"), target="zh")


def test_deep_nesting_is_kept_whole():
    tex = "Tea " + "\\emph{a pot " * 500 + "}" * 500
    assert written(tex).count("}") == 500


def test_a_project_keeps_a_persons_preamble_and_markup_as_the_source_changes(tmp_path):
    source = document().replace("Tea", "Warm the pot\\footnote{Not the cup.}. Add leaves.\n\\[ t = 3 \\]")
    project = OneDocument(tmp_path, source, "tex")
    project.edit("\\begin{document}", "\\usepackage{mine}\n\\begin{document}")
    project.edit("WARM THE", "\\emph{Heat} THE")
    project.revise("Add leaves.\n\\[ t = 3 \\]", "Add \\textbf{green} tea.\n\\[ t = 4 \\]\n\\section{Pour}")
    assert project.synced().endswith(
        "\\usepackage{mine}\n\\begin{document}\n\\emph{Heat} THE POT\\footnote{NOT THE CUP.}. "
        "ADD \\textbf{GREEN} TEA.\n\\[ t = 4 \\]\n\\section{POUR}\n\\end{document}\n"
    )
