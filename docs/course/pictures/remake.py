"""Run the course, and remake its pictures. Those that this does not write are drawn by hand.

It needs the `dev` extra: python docs/course/pictures/remake.py
"""

import shutil
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

import numpy as np

import xindaya
from xindaya.engines.neural.networks.base import sinusoids
from xindaya.explain.blocks import Attention
from xindaya.explain.drawing import attention_figure
from xindaya.formats.chart import Panel, line_chart
from xindaya.formats.figures import Figure, label, moved, stacked, svg_file, text_width

PICTURES = Path(__file__).resolve().parent
COURSE = PICTURES.parent
SOURCE = "我昨天在北京买了三本书。"


def shades(title, rows, columns, weights):
    rows, columns = list(map(str, rows)), list(map(str, columns))
    figure = attention_figure(Attention(title, rows, columns, [("", [("", np.array(weights, np.float32))])]))
    return stacked([Figure(1.1 * text_width(title), 18, label(0, 14, title, font_weight=700)), figure], 4)


def beside(figures):
    lefts = list(accumulate((figure.width + 24 for figure in figures), initial=0))
    parts = [moved(figure.content, left, 0) for figure, left in zip(figures, lefts, strict=False)]
    return Figure(lefts[-1] - 24, max(figure.height for figure in figures), parts)


def language_model(pairs):
    model = xindaya.train_language_model([en for _, en in pairs], order=3, tokenized=True)
    lines = {}
    for name, text in {
        "right": "I bought three books yesterday .",
        "I yesterday ...": "I yesterday bought three book .",
        "I sold ...": "I sold two cars yesterday .",
    }.items():
        words = ["<s>", *text.split(), "</s>"]
        costs = (-model.log10_probability(words[at], words[:at]) for at in range(1, len(words)))
        lines[name] = list(enumerate(accumulate(costs, initial=0)))
    return line_chart([Panel("Cost so far: minus log10 P", "Words read", lines)])


def reverse_model(pairs, method, **options):
    aligner = xindaya.train_aligner(pairs, method=method, direction="reverse", tokenized=True, **options)
    return aligner.model("reverse")


def em(pairs):
    english, chinese = (
        "I bought three books in Beijing yesterday".split(),
        "我 买 三 本 书 在 北京 昨天 了 。".split(),
    )
    panels = []
    for count in (1, 2, 5):
        table = reverse_model(pairs, "ibm1", iterations=count).table("t")
        weights = [[table[en].get(zh, 0) for zh in chinese] for en in english]
        panels.append(shades(f"Iteration {count}", english, chinese, weights))
    return svg_file(beside(panels), "Model 1's table as it learns")


def positions(pairs):
    table = reverse_model(pairs, "ibm2").table("a")
    weights = [list(table[j, 10, 8].values()) for j in range(1, 11)]
    rows, columns = [f"j = {j}" for j in range(1, 11)], ["NULL", *(f"i = {i}" for i in range(1, 9))]
    return svg_file(shades("a(i | j, 10, 8)", rows, columns, weights), "Model 2's table")


def position_codes():
    # A shade is the square root of its weight, so this makes it rise evenly from -1 to 1.
    weights = ((sinusoids(48)[:12, :32].numpy() + 1) / 2) ** 2
    title = "Positions down, dimensions across; white is -1, and blue is 1"
    return svg_file(shades(title, range(12), range(32), weights), title)


def attention(folder, *rows):
    """Each row of panels is {title: the label of a map}."""
    translation = xindaya.load(folder, runtime="pytorch").translate(SOURCE, evidence=True)
    maps = {each.label: (each.rows, each.columns, each.weights) for each in translation.attention}
    drawn = [beside([shades(title, *maps[name]) for title, name in row.items()]) for row in rows]
    return svg_file(stacked(drawn, 20), "Attention")


def drawings(work):
    pairs = list(xindaya.read_corpus(work / "words.tsv", source="zh", target="en"))
    cross = "cross-attention, decoder layer"
    kinds = {
        "Encoder": "self-attention, encoder layer",
        "Decoder, masked": "self-attention, decoder layer",
        "Cross": cross,
    }
    heads = [
        {f"{title}, head {head}": f"{kind} 1, head {head}" for title, kind in kinds.items()}
        for head in (1, 2)
    ]
    return {
        "language-model": language_model(pairs),
        "em": em(pairs),
        "positions": positions(pairs),
        "sinusoids": position_codes(),
        "attention": attention(work / "attentive", {"Target down, source across": f"{cross} 1"}),
        "conv": attention(work / "conv", {f"Layer {layer}": f"{cross} {layer}" for layer in (1, 2)}),
        "transformer": attention(work / "transformer", *heads),
    }


def main():
    sys.path.insert(0, str(COURSE.parents[1]))
    from tests.support.manual_examples import run_pages

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work = shutil.copytree(COURSE, Path(scratch) / "course")
        run_pages(sorted(COURSE.glob("[0-9]*.md")), work)
        for picture in [*work.glob("*.svg"), work / "fixed" / "training.svg"]:
            shutil.copy(picture, PICTURES)
        for name, drawing in drawings(work).items():
            (PICTURES / f"{name}.svg").write_text(drawing, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
