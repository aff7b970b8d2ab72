"""The panels of 信 and 达: a table of what each measure counted, and its examples."""

from collections.abc import Sequence
from itertools import zip_longest

from xindaya.evaluation.data import EvaluationData, Row
from xindaya.evaluation.measures import Measurement, Result, Total
from xindaya.evaluation.page.components import LONGEST_TEXT, REFERENCE, example, quotation, system_name, table
from xindaya.formats.markup import Content, Markup, element


def panel(data: EvaluationData, results: Sequence[Result]) -> Content:
    """Return a table with a row for each system and a column for each measure, and then the examples."""
    if not results:
        return None
    names: list[Content] = [system_name(system.name, index) for index, system in enumerate(data.systems)]
    if any(len(totals) > len(names) for _, totals in results):
        names.append(element("em", REFERENCE))
    columns = ([_figure(measure.template, total) for total in totals] for measure, totals in results)
    head = ["System", *(measure.name for measure, _ in results)]
    figures = table(", ".join(head[1:]), head, zip_longest(names, *columns))
    return [figures, (_details(data, result) for result in results)]


def _figure(template: str, total: Total) -> str:
    return template.format(count=total.count, out_of=total.out_of, ratio=total.count / max(total.out_of, 1))


def _details(data: EvaluationData, result: Result) -> Markup:
    examples = [_example(data, *one) for one in result.examples(len(data.systems))]
    heading = [element("b", result.measure.name), " ", element("span", result.measure.meaning)]
    if not examples:
        return element("p", heading, class_="check")
    count = element("span", f"{len(examples)} example{'s' * (len(examples) > 1)}", class_="more")
    return element("details", element("summary", heading, " ", count), examples, class_="check")


def _example(data: EvaluationData, index: int, row: Row, found: Measurement) -> Markup:
    name = system_name(data.systems[index].name, index)
    source = row.source and quotation("Source", row.source, data.source_language, found.in_source)
    return example(
        [f"Sentence {row.line:,}", found.note and f" · {found.note[:LONGEST_TEXT]}"],
        source,
        quotation(name, row.translations[index], data.target_language, found.in_target),
        quotation(REFERENCE, row.reference, data.target_language),
    )
