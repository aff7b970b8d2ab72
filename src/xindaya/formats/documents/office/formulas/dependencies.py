"""Work out what formulas need of the text in each cell, from the comparisons that they make."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.flows import CellText, Flow, Graph, upstream

OPERATOR = re.compile(r"<>|[<>]=?|=")
"""The comparison operator with which a criterion may start."""
_MOST_PATTERNS = 200
"""Each pattern is tried on every cell that any is compared with. Cells that meet further ones just stay."""


class Need(Flag):
    """The properties that a cell's translation must preserve, for every formula to keep its result."""

    NOTHING = 0
    TYPE = auto()
    """The text must not start or stop reading as a number, a date or a truth value."""
    DISTINCT = auto()
    """The text must stay equal to the texts that it equals, and unequal to the others."""
    CRITERION = auto()
    """The text must not gain a wildcard or an operator."""
    PATTERNS = auto()
    """The text must match the same patterns."""
    EXACT = auto()
    """The text must stay as it is."""


class _Comparison(NamedTuple):
    left: Flow
    right: Flow
    is_ordered: bool = False
    is_criterion: bool = False
    """Whether wildcards and operators count in the right side."""


def folded(text: str) -> str:
    """Return a form that is the same for any two texts that a spreadsheet might take as equal."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_pattern(text: str) -> bool:
    """Tell whether a text, as a criterion, starts with an operator or has a wildcard."""
    return bool(OPERATOR.match(text)) or any(sign in text for sign in "*?~")


class Dependencies:
    """A record of the uses that formulas make of texts. Record them all, and then ask for `needs`."""

    def __init__(self) -> None:
        self._required: dict[Need, list[Flow]] = defaultdict(list)
        self._comparisons: list[_Comparison] = []
        self._patterns: dict[str, re.Pattern[str]] = {}
        self.literals: set[str] = set()
        """Folded texts that cells are compared with, and that are not themselves translated."""
        self.kept_everywhere: set[str] = set()
        """Folded texts that stay in whichever cell they are."""
        self.has_indirect = False
        self.has_bracket_in_literal = False
        """Whether any literal has a `[`, which with INDIRECT may start a reference to a table's column."""

    def require(self, need: Need, *flows: Flow) -> None:
        """Record that every cell whose text reaches the flows has a need."""
        self._required[need] += flows

    def keep_everywhere(self, texts: Iterable[str]) -> None:
        """Record texts that must stay in whichever cell they are."""
        self.kept_everywhere.update(map(folded, texts))

    def equal(self, left: Flow, right: Flow) -> None:
        """Record a test for equality."""
        self._comparisons.append(_Comparison(left, right))

    def ordered(self, left: Flow, right: Flow) -> None:
        """Record a comparison whose result depends on the order in which texts sort."""
        self._comparisons.append(_Comparison(left, right, is_ordered=True))

    def matched(self, cells: Flow, criterion: Flow) -> None:
        """Record a comparison in which the criterion may have wildcards."""
        if criterion.text and not isinstance(criterion, CellText) and not OPERATOR.match(criterion.text):
            self._matched_literal(cells, criterion)
        else:
            self._comparisons.append(_Comparison(cells, criterion, is_criterion=True))

    def _matched_literal(self, cells: Flow, literal: Flow) -> None:
        pattern = folded(literal.text)
        if not is_pattern(pattern):
            self.equal(cells, literal)
        elif "~" not in pattern and (pattern in self._patterns or len(self._patterns) < _MOST_PATTERNS):
            # Every text matches *, ?* and *?.
            if pattern == "?" or pattern.replace("*", "") not in ("", "?"):
                self._patterns[pattern] = _compiled(pattern)
                self.require(Need.PATTERNS, cells)
        else:
            self.require(Need.EXACT, cells)

    def matches_a_pattern(self, text: str) -> bool:
        """Tell whether a text matches any of the wildcard patterns that were recorded."""
        # Folding can change the length, which ? counts.
        forms = {folded(text), text.lower()}
        return any(pattern.fullmatch(form) for pattern in self._patterns.values() for form in forms)

    def needs(self) -> dict[Flow, Need]:
        """Map each cell that formulas depend on to what they need of its text."""
        self._resolve_comparisons()
        needs: dict[Flow, Need] = defaultdict(lambda: Need.NOTHING)
        read = self._required.pop(Need.EXACT, [])
        for need, flows in self._required.items():
            for flow in upstream(flows):
                if flow.is_computed:
                    # What becomes of a joined text cannot be told from its pieces.
                    read.append(flow)
                elif isinstance(flow, CellText):
                    needs[flow] |= need
                elif Need.DISTINCT in need:
                    self.literals.add(folded(flow.text))
        for flow in upstream(read):
            if isinstance(flow, CellText):
                needs[flow] |= Need.EXACT
        return needs

    def _resolve_comparisons(self) -> None:
        graph = Graph(side for one in self._comparisons for side in (one.left, one.right))
        textual = graph.downstream(lambda flow: flow.text or flow.is_computed)
        computed = graph.downstream(lambda flow: flow.is_computed)
        patterned = graph.downstream(lambda flow: is_pattern(flow.text))
        for left, right, is_ordered, is_criterion in self._comparisons:
            self.require(Need.TYPE, left, right)
            if is_criterion:
                self.require(Need.CRITERION, right)
            if is_criterion and right in patterned:
                self.require(Need.EXACT, left, right)
            elif left in textual and right in textual:
                self.require(Need.EXACT if is_ordered else Need.DISTINCT, left, right)
                # A computed text may equal any text on the other side.
                opposites = ((left, right), (right, left))
                self.require(Need.EXACT, *(other for one, other in opposites if one in computed))


def _compiled(pattern: str) -> re.Pattern[str]:
    first, *later = (".".join(map(re.escape, part.split("?"))) for part in pattern.split("*"))
    # An atomic group never goes back, so many stars take no longer than one.
    middle = "".join(f"(?>.*?{part})" for part in later[:-1])
    return re.compile(f"(?s){first}{middle}" + (f".*{later[-1]}" if later else ""))
