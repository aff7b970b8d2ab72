"""The types that go into an engine and come out of it. Character spans are the only coordinates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, repeat
from typing import Any, NamedTuple

from xindaya.core.errors import UsageError


class Span(NamedTuple):
    """The place of the characters `text[start:end]`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        """Return the characters of a text that the span covers."""
        return text[self.start : self.end]

    def overlaps(self, other: Span) -> bool:
        """Return whether two spans cross. An empty span overlaps one that it lies strictly inside."""
        return self.start < other.end and other.start < self.end

    def within(self, other: Span) -> Span:
        """Return the part that two overlapping spans share."""
        return Span(max(self.start, other.start), min(self.end, other.end))

    def shifted(self, by: int) -> Span:
        """Return the span moved by a number of characters."""
        return Span(self.start + by, self.end + by)


NOWHERE = Span(0, 0)
"""The span of something that has no place in its text."""

SpanMap = Callable[[Span], Span]


class Link(NamedTuple):
    """An alignment link: a piece of the source, and a piece of the target that translates it."""

    source: Span
    target: Span


def links_as_offsets(links: Iterable[Link]) -> list[int]:
    """Return four numbers for each link. These are several times as quick to store or send as links are."""
    return list(chain.from_iterable(chain.from_iterable(links)))


def links_from_offsets(offsets: Sequence[int]) -> tuple[Link, ...]:
    """Return the links that `links_as_offsets` was given."""
    # A NamedTuple's own constructor is written in Python, and takes three times as long.
    numbers = iter(offsets)
    spans = map(tuple.__new__, repeat(Span), zip(numbers, numbers, strict=True))
    return tuple(map(tuple.__new__, repeat(Link), zip(spans, spans, strict=True)))


@dataclass(frozen=True, slots=True)
class Constraint:
    """A source span that must come out as `target`, or unchanged if that is None."""

    span: Span
    target: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "span", Span(*self.span))

    def required(self, source_text: str) -> str:
        """Return the text that the translation must hold."""
        return self.span.of(source_text) if self.target is None else self.target


@dataclass(frozen=True, slots=True)
class Mark:
    """An inline tag, such as bold, as the span that it covers. `label` is the caller's, and is not read."""

    span: Span
    label: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "span", Span(*self.span))


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """The surroundings of a sentence, which may help an engine to translate it."""

    before: tuple[str, ...] = ()
    """The last few sentences of the source, in order."""
    translations: tuple[str, ...] = ()
    """A translation for each sentence of `before`, or "" where it has none yet. If none has, it is empty."""
    heading: str = ""
    """The heading that the sentence stands under."""
    note: str = ""
    """What the file tells a translator about the sentence's unit, such as a developer's comment."""
    terms: tuple[Constraint, ...] = ()
    """Glossary terms, each of which is forced later if the translation lacks it."""
    matches: tuple[Match, ...] = ()
    """The memory's fuzzy matches, best first."""
    marked: tuple[Span, ...] = ()
    """Words under inline markup, in order and apart. The markup follows their links."""


@dataclass(frozen=True, slots=True)
class Segment:
    """Source text, with constraints that do not overlap, and marks that may.

    A caller's segment may be a whole paragraph. An engine's is one sentence, and has no marks.
    """

    text: str
    constraints: tuple[Constraint, ...] = ()
    marks: tuple[Mark, ...] = ()
    context: Context | None = field(default=None, kw_only=True)
    """Set by the pipeline, for an engine that reads context."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise UsageError(f"A text must be a string, not {type(self.text).__name__}.")
        object.__setattr__(self, "constraints", tuple(sorted(self.constraints, key=lambda c: c.span)))
        object.__setattr__(self, "marks", tuple(self.marks))
        free_from = 0
        for constraint in self.constraints:
            if not free_from <= constraint.span.start < constraint.span.end <= len(self.text):
                raise UsageError(f"{constraint} is empty, outside the text, or overlaps another constraint.")
            free_from = constraint.span.end
        for mark in self.marks:
            if not 0 <= mark.span.start <= mark.span.end <= len(self.text):
                raise UsageError(f"{mark} is outside the text.")


@dataclass(frozen=True, slots=True)
class Fault:
    """A QA issue: something that may be wrong with a translation, and where in the source."""

    kind: str
    message: str
    source: Span


@dataclass(frozen=True, slots=True)
class Match:
    """A translation memory match for a `source` span. It is exact at 100 percent, and fuzzy below."""

    percent: int
    source: Span
    past_source: str
    past_target: str


@dataclass(frozen=True, slots=True)
class Step:
    """One decision of the model: a rule, phrase, token, term or memory match."""

    kind: str
    source: Span
    target: Span
    label: str
    scores: Mapping[str, float] = field(default_factory=dict)
    runners_up: tuple[Step, ...] = ()
    children: tuple[Step, ...] = ()

    def moved(self, source: SpanMap, target: SpanMap) -> Step:
        """Return the step with the spans of both sides mapped to edited texts."""
        return replace(
            self,
            source=source(self.source),
            target=target(self.target),
            runners_up=tuple(step.moved(source, target) for step in self.runners_up),
            children=tuple(step.moved(source, target) for step in self.children),
        )


@dataclass(frozen=True, slots=True)
class AttentionMap:
    """A matrix of attention: `weights[i][j]` is how much the token `rows[i]` attends to `columns[j]`."""

    label: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class Translation:
    """Target text and what is known about it. A higher `score` is better, within one model."""

    text: str
    score: float = field(default=0.0, kw_only=True)
    links: tuple[Link, ...] = field(default=(), kw_only=True)
    marks: tuple[Mark, ...] = field(default=(), kw_only=True)
    alternatives: tuple[Translation, ...] = field(default=(), kw_only=True)
    warnings: tuple[Fault, ...] = field(default=(), kw_only=True)
    steps: tuple[Step, ...] = field(default=(), kw_only=True)
    attention: tuple[AttentionMap, ...] = field(default=(), kw_only=True)
    matches: tuple[Match, ...] = field(default=(), kw_only=True)

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers send many, and the usual pickle of one costs a tenth of what translating it does.
        fields = {name: value for name in self.__dataclass_fields__ if (value := getattr(self, name))}
        return _unpickled, (
            fields | {"text": self.text, "score": self.score, "links": links_as_offsets(self.links)},
        )

    def moved(self, text: str, source: SpanMap, target: SpanMap) -> Translation:
        """Return the translation after either side's text was edited, without its alternatives."""
        links = (Link(source(link.source), target(link.target)) for link in self.links)
        return replace(
            self,
            text=text,
            links=tuple(dict.fromkeys(link for link in links if link.target.start < link.target.end)),
            marks=tuple(replace(mark, span=target(mark.span)) for mark in self.marks),
            alternatives=(),
            warnings=tuple(replace(fault, source=source(fault.source)) for fault in self.warnings),
            steps=tuple(step.moved(source, target) for step in self.steps),
            matches=tuple(replace(match, source=source(match.source)) for match in self.matches),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the translation as JSON data. Marks, matches and evidence appear only if there are some."""
        result: dict[str, Any] = {
            "text": self.text,
            "score": self.score,
            "links": [{"source": list(link.source), "target": list(link.target)} for link in self.links],
            "alternatives": [alternative.to_dict() for alternative in self.alternatives],
            "warnings": [asdict(fault) for fault in self.warnings],
        }
        for name in ("marks", "matches", "steps", "attention"):
            if items := getattr(self, name):
                result[name] = [asdict(item) for item in items]
        return result


def _unpickled(fields: dict[str, Any]) -> Translation:
    fields["links"] = links_from_offsets(fields["links"])
    return Translation(**fields)
