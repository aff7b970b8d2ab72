"""The components that several sections of the page use."""

from collections.abc import Iterable, Sequence

from xindaya.core.types import Span
from xindaya.formats.markup import Content, Markup, element

LONGEST_TEXT = 600
REFERENCE = "Reference"
_LEAD_IN = 100
_COLOURS = 8


def section(name: str, title: Content, lead: Content, *contents: Content) -> Markup:
    """Return a section with a heading and an introduction. `name` is its anchor."""
    heading = element("h2", title, id=f"{name}-title")
    introduction = element("p", lead, class_="lead")
    return element("section", heading, introduction, contents, id=name, aria_labelledby=f"{name}-title")


def table(label: str, head: Iterable[Content], rows: Iterable[Sequence[Content]]) -> Markup:
    """Return a table whose rows are named by their first cells. A wide one scrolls, from the keyboard too."""
    heads = element("tr", (element("th", cell, scope="col") for cell in head))
    body = (
        element("tr", element("th", name, scope="row"), (element("td", cell) for cell in cells))
        for name, *cells in rows
    )
    whole = element("table", element("thead", heads), element("tbody", body))
    return element("div", whole, class_="table", tabindex=0, role="region", aria_label=label)


def series(index: int) -> str:
    """Return the CSS classes that give a system its colour, and its dashes once the colours are used up."""
    return f"colour-{index % _COLOURS} dashes-{index // _COLOURS % 3}"


def system_name(name: str, index: int) -> Markup:
    """Return a system's name after a sample of its line in the charts."""
    return element("span", element("i", class_=f"key {series(index)}"), element("bdi", name), class_="system")


def quotation(label: Content, text: str, language: str | None, marked: Iterable[Span] = ()) -> Markup:
    """Return a labelled text with highlights. A long text is cut down to the part around the first."""
    spans = _merged(text, marked)
    start = max(0, min(spans[0].start - _LEAD_IN, len(text) - LONGEST_TEXT)) if spans else 0
    shown = Span(start, min(start + LONGEST_TEXT, len(text)))
    pieces: list[Content] = ["…" * (start > 0)]
    for span in (span.within(shown) for span in spans if span.overlaps(shown)):
        pieces += [text[start : span.start], element("mark", span.of(text))]
        start = span.end
    pieces += [text[start : shown.end], "…" * (shown.end < len(text))]
    words = element("dd", pieces, lang=language, dir="auto")
    return element("div", element("dt", label), words if text.strip() else element("dd", class_="empty"))


def _merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join the spans that overlap, or have only spaces between them, since they read better as one."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and not text[merged[-1].end : span.start].strip():
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def example(caption: Content, *quotations: Content) -> Markup:
    """Return a card with a caption and some quotations."""
    return element("article", element("p", caption, class_="caption"), element("dl", quotations))
