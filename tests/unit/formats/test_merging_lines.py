"""A person's markup and layout in LaTeX and in tables outlive changes of the source."""

from tests.support.merging import replaced, updated

ARTICLE = r"""\documentclass{article}
\begin{document}
\section{Green tea}

Warm the pot first.\footnote{Use an old pot.} Pour the water slowly.

\includegraphics{cup.png}
\end{document}
"""
TABLE = "id,Description,price\n1,Warm the pot first.,3\n2,Pour the water slowly.,4\n"


def test_latex_keeps_a_persons_commands_and_gains_the_sources(tmp_path):
    edits = [
        ("WARM THE POT", r"Heize die \emph{Kanne}"),
        ("AN OLD POT", r"eine \textbf{alte} Kanne"),
        ("cup.png", "tasse.png"),
        (r"\begin", "\\usepackage{mine}\n\\begin"),
    ]
    changes = [("the water slowly.", r"$x$ cups of \textit{milk} slowly." + "\n\nDrink it all.")]
    first, last, report = updated(tmp_path, "tex", ARTICLE, edits, changes)
    assert not report.failures
    effect = ("THE WATER SLOWLY.", r"$x$ CUPS OF \textit{MILK} SLOWLY." + "\n\nDRINK IT ALL.")
    assert last == replaced(first, [*edits, effect])


def test_a_table_keeps_a_persons_cells_and_gains_the_sources_rows(tmp_path):
    edits = [("WARM THE POT FIRST.,3", '"Die Kanne, bitte, zuerst.",30')]
    changes = [(",4\n", ",5\n3,Add some milk to it.,6\n")]
    first, last, _ = updated(tmp_path, "csv", TABLE, edits, changes)
    assert last == replaced(first, [*edits, (",4\n", ",5\n3,ADD SOME MILK TO IT.,6\n")])
