"""A parsed grammar: passes of rules, each with a pattern and templates."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from xindaya.engines.rules.notation.files import Line
from xindaya.engines.rules.notation.tags import Condition, TagSet, Test


class TemplateItem(NamedTuple):
    """One thing that a template writes."""

    kind: Literal["element", "copy", "word", "gather"]
    element: int = -1
    text: str = ""
    """The word, or the sense that the element's head must take."""
    change: Condition = Condition()
    is_head: bool = False
    """Whether it gets the features of the whole phrase, as the head does."""
    agrees_with: int = -1


class Template(NamedTuple):
    """One way to write a phrase, which is used if the phrase passes `guard`.

    `removed` lists dropped elements.
    """

    guard: Test
    items: tuple[TemplateItem, ...]
    removed: tuple[int, ...]


class Example(NamedTuple):
    """A sentence on which a rule must fire, and the translation that the rules must give."""

    source: str
    target: str
    line: Line


@dataclass(eq=False, kw_only=True)
class Rule:
    """A pattern with its context, the tags that it gives, and the templates that write what it matched."""

    name: str
    line: Line
    before: tuple[Test, ...]
    pattern: tuple[Test, ...]
    after: tuple[Test, ...]
    optional: tuple[int, ...]
    head: int
    result: Condition
    templates: tuple[Template, ...]
    """If there are none, the rule changes its one element in place."""
    examples: list[Example] = field(default_factory=list)


@dataclass(eq=False)
class Pass:
    """Rules that are tried together at each place, in one sweep along the sentence."""

    name: str
    from_right: bool
    rules: list[Rule] = field(default_factory=list)


@dataclass
class Grammar:
    """The tags of one direction, and its passes of analysis and of generation, in order."""

    tags: TagSet
    analysis: list[Pass] = field(default_factory=list)
    generation: list[Pass] = field(default_factory=list)

    @property
    def passes(self) -> list[Pass]:
        """The distinct passes of both stages. A pass that runs again is listed once."""
        return list(dict.fromkeys(self.analysis + self.generation))
