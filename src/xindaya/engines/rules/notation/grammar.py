"""A grammar, as it is once read."""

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
    """It gets the features of the whole phrase, as the head does."""
    agrees_with: int = -1


class Template(NamedTuple):
    guard: Test
    items: tuple[TemplateItem, ...]
    removed: tuple[int, ...]


class Example(NamedTuple):
    source: str
    target: str
    line: Line


@dataclass(eq=False, kw_only=True)
class Rule:
    name: str
    line: Line
    before: tuple[Test, ...]
    pattern: tuple[Test, ...]
    after: tuple[Test, ...]
    optional: tuple[int, ...]
    head: int
    result: Condition
    templates: tuple[Template, ...]
    """With none, the rule changes its one element in place."""
    examples: list[Example] = field(default_factory=list)


@dataclass(eq=False)
class Pass:
    name: str
    from_right: bool
    rules: list[Rule] = field(default_factory=list)


@dataclass
class Grammar:
    tags: TagSet
    analysis: list[Pass] = field(default_factory=list)
    generation: list[Pass] = field(default_factory=list)

    @property
    def passes(self) -> list[Pass]:
        """Each once, though it may run again."""
        return list(dict.fromkeys(self.analysis + self.generation))
