"""The sentences on which the systems differ most, with the differences marked."""

import heapq
import math
from collections.abc import Iterable

import regex

from xindaya.core.types import Span
from xindaya.evaluation.data import EvaluationData, Row
from xindaya.evaluation.page.components import REFERENCE, example, quotation, section, system_name
from xindaya.formats.markup import Markup, element
from xindaya.text.diff import diff_runs
from xindaya.text.words import WORD, width

_SHOWN, _SHOWN_AT_FIRST = 20, 5
_LONGEST_COMPARED = 20_000
_TOKEN = regex.compile(rf"{WORD.pattern}|\S")


def most_different(rows: Iterable[Row]) -> list[Row]:
    """Return the rows with the widest range of chrF, or for a lone system those with the lowest."""

    def difference(row: Row) -> float:
        best = max(row.chrf) if len(row.chrf) > 1 else 100 * (row.translations[0] != row.reference)
        # One word changes a short sentence's score most, so short ones would otherwise fill the list.
        return (best - min(row.chrf)) * math.sqrt(width(row.reference))

    distinct = {(row.reference, *row.translations): row for row in reversed(list(rows))}
    ordered = heapq.nlargest(_SHOWN, distinct.values(), key=lambda row: (difference(row), -row.line))
    return [row for row in ordered if difference(row) > 0]


def differing_spans(one: str, other: str) -> tuple[list[Span], list[Span]]:
    """Return the words and marks of each text that are outside a longest common subsequence."""
    first, second = (list(_TOKEN.finditer(text[:_LONGEST_COMPARED])) for text in (one, other))
    runs = diff_runs([token[0] for token in first], [token[0] for token in second])
    changed = [(old, new) for old, new, is_equal in runs if not is_equal]
    deleted = [Span(*first[at].span()) for old, _ in changed for at in old]
    return deleted, [Span(*second[at].span()) for _, new in changed for at in new]


def differences_section(data: EvaluationData, rows: list[Row]) -> Markup:
    """Return the section that sets the best translation of each row beside the worst."""
    if len(data.systems) > 1:
        title = "Where the systems differ most"
        lead = "The best and the worst translation by chrF, with the words that they do not share marked."
    else:
        title = "Furthest from the reference"
        lead = "The lowest chrF, with the words that the translation and the reference do not share marked."
    lead = f"{lead} Longer sentences count for more." if rows else "No sentence differs in chrF."
    examples = [_comparison(data, row) for row in rows]
    first, rest = examples[:_SHOWN_AT_FIRST], examples[_SHOWN_AT_FIRST:]
    more = element("details", element("summary", f"{len(rest)} more"), rest) if rest else None
    return section("differences", title, lead, first, more)


def _comparison(data: EvaluationData, row: Row) -> Markup:
    def translation(index: int, marked: list[Span]) -> Markup:
        name = system_name(data.systems[index].name, index)
        label = [name, " · ", element("small", f"chrF {row.chrf[index]:.0f}")]
        return quotation(label, row.translations[index], data.target_language, marked)

    best, worst = row.chrf.index(max(row.chrf)), row.chrf.index(min(row.chrf))
    is_alone = len(row.translations) == 1
    better = row.reference if is_alone else row.translations[best]
    in_better, in_worse = differing_spans(better, row.translations[worst])
    return example(
        f"Sentence {row.line:,}",
        None if row.source is None else quotation("Source", row.source, data.source_language),
        quotation(REFERENCE, row.reference, data.target_language, in_better if is_alone else ()),
        None if is_alone else translation(best, in_better),
        translation(worst, in_worse),
    )
