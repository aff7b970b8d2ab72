"""The table of scores, and the charts of scores by length."""

from collections.abc import Sequence

from xindaya.evaluation.data import EvaluationData, Score
from xindaya.evaluation.page.components import section, series, system_name, table
from xindaya.formats.chart import Axis, numeric_axis, plot
from xindaya.formats.markup import Content, Markup, element
from xindaya.metrics.bootstrap import RESAMPLES

_SIGNIFICANT = 0.05
_COSTS = ("TER",)
"""The metrics by which lower is better."""
# A chart's plot area, and the whole of it with the labels to the left and beneath.
_WIDTH, _HEIGHT, _VIEW_BOX = 286, 170, "-34 -10 320 220"


def scores_section(data: EvaluationData) -> Markup:
    """Return the table of each system's scores, with intervals, p-values and signatures."""
    first = data.systems[0]
    columns = [_cells(metric, [system.scores[metric] for system in data.systems]) for metric in first.scores]
    head: list[Content] = ["System", *map(_metric_name, first.scores)]
    if first.warnings is not None:
        head.append("Warnings while translating")
        counts = (sorted((system.warnings or {}).items()) for system in data.systems)
        columns.append([", ".join(f"{count:,} {kind}" for kind, count in one) or "None" for one in counts])
    names = (system_name(system.name, index) for index, system in enumerate(data.systems))
    lead: list[Content] = [f"Each bar is a 95% interval, from {RESAMPLES:,} resamples with seed {data.seed}."]
    if len(data.systems) > 1:
        lead += [" p is the paired bootstrap against ", element("bdi", first.name)]
        lead.append(f"; a system is called better or worse where p < {_SIGNIFICANT}.")
    if len(data.systems) > 2:
        lead.append(" Among many comparisons, one in twenty passes that by chance.")
    signatures = (
        element("div", element("dt", metric), element("dd", element("code", score.signature)))
        for metric, score in first.scores.items()
    )
    figures = table("Scores", head, zip(names, *columns, strict=True))
    footnotes = element("dl", signatures, class_="signatures", aria_label="Signatures")
    return section("scores", "Scores", lead, figures, footnotes)


def _metric_name(metric: str) -> Content:
    return [metric, " ", element("small", f"{'lower' if metric in _COSTS else 'higher'} is better")]


def _cells(metric: str, scores: Sequence[Score]) -> list[Content]:
    """Return a metric's column. The bars of its intervals share one scale."""
    low = min(min(score.interval[0], score.value) for score in scores)
    high = max(max(score.interval[1], score.value) for score in scores)

    def place(value: float) -> str:
        return f"{(value - low) / (high - low) if high > low else 0.5:.1%}"

    cells: list[Content] = []
    for index, score in enumerate(scores):
        start, end = score.interval
        places = f"--from:{place(start)};--to:{place(end)};--at:{place(score.value)}"
        bar = element("span", class_=f"interval {series(index)}", style=places) if len(scores) > 1 else None
        figures = [element("b", f"{score.value:.2f}"), " ", element("small", f"{start:.1f} to {end:.1f}")]
        cells.append([figures, bar, _verdict(score, (score.value < scores[0].value) == (metric in _COSTS))])
    return cells


def _verdict(score: Score, is_better: bool) -> Content:
    if score.p_value is None:
        return None
    word = "unclear" if score.p_value >= _SIGNIFICANT else "better" if is_better else "worse"
    return element("small", f"{word}, p = {score.p_value:.3f}", class_=f"verdict {word}")


def lengths_section(data: EvaluationData) -> Markup:
    """Return a chart of each metric by sentence length, with the figures folded beneath."""
    first, side = data.systems[0], "source" if data.sources else "reference"
    names = [system_name(system.name, index) for index, system in enumerate(data.systems)]
    rows = (
        [name, *(" / ".join(f"{value:.1f}" for value in band.scores.values()) for band in system.by_length)]
        for name, system in zip(names, data.systems, strict=True)
    )
    figures = table("Scores by length", [" / ".join(first.scores), *(b.label for b in first.by_length)], rows)
    charts = (
        element("figure", element("figcaption", _metric_name(metric)), _chart(data, metric))
        for metric in first.scores
    )
    return section(
        "lengths",
        "By length",
        f"Words in the {side}, where a Chinese or Japanese character counts as one. "
        "Beneath each band is its number of sentences: a small band says little.",
        element("div", charts, class_="charts"),
        element("ul", (element("li", name) for name in names), class_="legend"),
        element("details", element("summary", "The figures"), figures),
    )


def _chart(data: EvaluationData, metric: str) -> Markup:
    bands = data.systems[0].by_length
    values = [[band.scores[metric] for band in system.by_length] for system in data.systems]
    x = Axis(-0.5, len(bands) - 0.5, {at: (one.label, f"{one.sentences:,}") for at, one in enumerate(bands)})
    y = numeric_axis(min(map(min, values)), max(map(max, values)), steps=4, finest_step=1)
    lines = [
        (system.name, list(enumerate(values[index])), {"class_": series(index)})
        for index, system in enumerate(data.systems)
    ]
    drawn = plot(lines, x, y, _WIDTH, _HEIGHT)
    return element("svg", drawn, viewBox=_VIEW_BOX, role="img", aria_label=f"{metric} by length")
