"""Assemble the report's page. Its size grows with the number of systems, and not with the test set."""

from dataclasses import replace

from xindaya.core.languages import english_name
from xindaya.evaluation.adequacy import adequacy_measures
from xindaya.evaluation.data import EvaluationData
from xindaya.evaluation.fluency import fluency_measures
from xindaya.evaluation.measures import run_measures
from xindaya.evaluation.page.components import section
from xindaya.evaluation.page.differences import differences_section, most_different
from xindaya.evaluation.page.panels import panel
from xindaya.evaluation.page.scores import lengths_section, scores_section
from xindaya.evaluation.page.vote import ballot, rounds_of
from xindaya.formats.markup import Content, Markup, asset, element, page

_VIRTUES = {"faithfulness": "信", "fluency": "达", "elegance": "雅"}
"""Yan Fu's three aims of translation, each of which has a section."""


def report_page(data: EvaluationData) -> str:
    """Return the whole page, as HTML that needs no other file."""
    data, rows = _without_shared_folder(data), list(data.rows())
    adequacy = list(adequacy_measures(data))
    results = run_measures([*adequacy, *fluency_measures(data)], rows)
    different = most_different(rows)
    quoted = {row.line for row in different}
    quoted.update(row.line for result in results for _, row, _ in result.examples(len(data.systems)))
    first, other = ("system", "the reference") if len(data.systems) == 1 else ("first system", "another")
    fluency_lead = "Signs of text that does not read well. None of them judges grammar."
    elegance_lead = (
        "Elegance gets no automatic score: you are the judge. Choose the translation that reads better. "
        f"One is the {first}'s and one is {other}'s, and the names stay hidden until you end the vote."
    )
    sections = [
        scores_section(data),
        lengths_section(data),
        differences_section(data, different),
        _virtue("faithfulness", _faithfulness_lead(data), panel(data, results[: len(adequacy)])),
        _virtue("fluency", fluency_lead, panel(data, results[len(adequacy) :])),
        _virtue("elegance", elegance_lead, ballot(data, rounds_of(rows, data.seed, quoted))),
    ]
    source, target = data.source_language, english_name(data.target_language)
    title = f"{english_name(source) if source else 'Translations'} into {target}"
    style, script = (asset(__package__, name) for name in ("report.css", "vote.js"))
    body = [_header(title, data), _navigation(), element("main", sections)]
    return page(f"{title} · Xindaya evaluation", body, style=style, script=script)


def _without_shared_folder(data: EvaluationData) -> EvaluationData:
    """Drop a folder that starts every system's name: a shared page should not show its writer's."""
    names = [system.name[:-1] for system in data.systems]
    ends = (at for at, character in enumerate(names[0], 1) if character in "/\\")
    start = max((end for end in ends if all(name.startswith(names[0][:end]) for name in names)), default=0)
    return replace(data, systems=[replace(system, name=system.name[start:]) for system in data.systems])


def _faithfulness_lead(data: EvaluationData) -> str:
    if not data.source_language:
        return "Lost numbers, terms and clauses show only beside the source. Evaluate with it to see them."
    lead = (
        "What may have been lost, found without the reference. These are places to look: most faults of "
        "meaning pass unseen, and the reference's row shows how often a good translation is flagged."
    )
    return lead + " Evaluate with a glossary to check terms too." * (data.glossary is None)


def _virtue_name(name: str) -> Content:
    return [element("span", _VIRTUES[name], lang="zh", class_="virtue"), " ", name.capitalize()]


def _virtue(name: str, lead: str, contents: Content) -> Markup:
    return section(name, _virtue_name(name), lead, contents)


def _header(title: str, data: EvaluationData) -> Markup:
    references = data.references
    counts = {"sentence": len(references[0]), "system": len(data.systems), "reference": len(references)}
    facts = " · ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    brand = element("p", element("span", "信达雅", lang="zh"), " Xindaya evaluation", class_="brand")
    return element("header", brand, element("h1", title), element("p", facts, class_="lead"))


def _navigation() -> Markup:
    names: dict[str, Content] = {"scores": "Scores", "lengths": "By length", "differences": "Differences"}
    names |= {name: _virtue_name(name) for name in _VIRTUES}
    return element("nav", (element("a", label, href=f"#{name}") for name, label in names.items()))
