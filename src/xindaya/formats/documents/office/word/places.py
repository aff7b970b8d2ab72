"""Name the places of a Word document as a reader finds them: by heading, and by table, row and cell."""

from collections import Counter

from xindaya.core.units import Kind
from xindaya.formats.documents.inline import quoted_heading
from xindaya.formats.documents.office.word.styles import WordStyles
from xindaya.formats.xml import Element, ancestor, local_name

_NAMES = {"tbl": "table", "tr": "row", "tc": "cell"}


class PlaceTracker:
    """A cursor that follows one story in order, and names where it is.

    Tables, and paragraphs that have text, count from the last heading. That is only for the body, which has
    no `name`: a note, a comment or a header is short enough to be found by its name alone.
    """

    def __init__(self, name: str, styles: WordStyles) -> None:
        self._name, self._styles = name, styles
        self._headings: Counter[str] = Counter()
        self._heading = ""
        self._counts: Counter[tuple[Element | None, str]] = Counter()
        self._labels: dict[Element, str] = {}
        self._within = name or "the start"
        self.kind: Kind = "paragraph"
        """The kind of the paragraph that was entered last."""

    def current(self, detail: str = "") -> str:
        """Return the current place, with any `detail` in it: `paragraph 2, text box, under “Payment”`."""
        is_under = self._heading and not self._within.startswith("heading")
        return ", ".join(filter(None, (self._within, detail, f"under {self._heading}" if is_under else "")))

    def enter(self, element: Element) -> None:
        """Move on to a paragraph, a table, a row or a cell."""
        name = local_name(element)
        around = list(element.iterancestors("{*}tbl", "{*}tr", "{*}tc"))
        self.kind = "cell" if around else "paragraph"
        if self._name or ancestor(element, "txbxContent") is not None:
            return
        if name in _NAMES:
            self._labels[element] = self._counted(around[0] if around else None, _NAMES[name])
            around.insert(0, element)
        if around:
            self._within = ", ".join(self._labels[one] for one in reversed(around))
        elif not (text := own_text(element)):
            last = self._counts[None, "paragraph"]
            self._within = f"after paragraph {last}" if last else "the start"
        elif self._styles.is_heading(element):
            cut = quoted_heading(text)
            self._headings[cut] += 1
            self._heading = cut + (f" (no. {self._headings[cut]})" if self._headings[cut] > 1 else "")
            self._within, self.kind = f"heading {self._heading}", "heading"
            self._counts.clear()
        else:
            self._within = self._counted(None, "paragraph")

    def _counted(self, parent: Element | None, name: str) -> str:
        self._counts[parent, name] += 1
        return f"{name} {self._counts[parent, name]}"


def own_text(paragraph: Element) -> str:
    """Return a paragraph's text without that of its text boxes."""
    own = (one for one in paragraph.iter("{*}t") if next(one.iterancestors("{*}p")) is paragraph)
    return " ".join("".join(one.text or "" for one in own).split())
