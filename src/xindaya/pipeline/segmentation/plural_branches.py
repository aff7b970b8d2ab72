"""Give the ICU plural messages of a translation the branches that the target language needs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from xindaya.core.types import Fault, Segment, Span, Translation
from xindaya.text.edits import Edit, Rewrite, overlapping
from xindaya.text.icu import Branch, Choice, find_choices, with_nested
from xindaya.text.plural_forms import Form, branch_edits, choice_forms, find_example
from xindaya.text.plural_rules import CATEGORIES

# An example is translated as the branch that it will be, so that it is escaped like one.
_WRAPPER = "{n, plural, other {", "}}"
_Key = tuple[int, Form]
"""The index of a choice, and one of its forms."""
_Body = tuple[str, Translation]
"""A branch's new text, and the example that it was made from."""


class PluralBranches:
    """The plural branches that one text's translation is to have.

    A new branch is a copy of `other`, unless its example can be used. An example is a branch with a count
    in place of `#`, as "2 files" is for Russian's `few`.
    """

    def __init__(self, segment: Segment, source: str, target: str) -> None:
        self._target = target
        self._choices = list(with_nested(find_choices(segment.text)))
        self._forms = [
            choice_forms(one, source, target) if _is_free(one, segment) else [] for one in self._choices
        ]
        self._counts: dict[_Key, str] = {}
        self.examples: list[Segment] = []
        for index, (choice, forms) in enumerate(zip(self._choices, self._forms, strict=True)):
            branches = {branch.selector: branch for branch in choice.branches}
            for form in forms:
                if example := _example(segment.text, choice, branches[form.source], form):
                    text, self._counts[index, form] = example
                    self.examples.append(Segment(text.join(_WRAPPER)))

    def applied(self, translation: Translation, examples: Sequence[Translation]) -> Translation:
        """Edit the text's translation, given the translations of `self.examples`."""
        if not any(self._forms):
            return translation
        alternatives = tuple(self.applied(one, examples) for one in translation.alternatives)
        outermost = find_choices(translation.text)
        choices = list(with_nested(outermost))
        # A memory's translation has branches of its own.
        if list(map(_outline, choices)) != list(map(_outline, self._choices)):
            return replace(translation, alternatives=alternatives)
        used = dict(self._usable(translation, examples))
        bodies = {key: body for key, (body, _) in used.items()}
        plans = {
            choice.span: {form: bodies.get((index, form)) for form in forms}
            for index, (choice, forms) in enumerate(zip(choices, self._forms, strict=True))
        }
        rewrite = Rewrite(translation.text, branch_edits(translation.text, outermost, plans))
        moved = translation.moved(rewrite.text, lambda span: span, rewrite.forward)
        return replace(moved, alternatives=alternatives, warnings=self._warnings(moved.warnings, used))

    def _warnings(self, faults: Sequence[Fault], used: Mapping[_Key, _Body]) -> tuple[Fault, ...]:
        """Drop the warnings about branches that are gone, and add those of the examples that were used."""
        gone: list[Span] = []
        for index, (choice, forms) in enumerate(zip(self._choices, self._forms, strict=True)):
            shown = {form.source for form in forms if (index, form) not in used}
            unused = set(CATEGORIES) - shown if forms else set()
            gone += (branch.body for branch in choice.branches if branch.selector in unused)
        kept = (
            fault for fault in faults if not any(fault.source.within(one) == fault.source for one in gone)
        )
        added = (
            replace(fault, source=self._choices[index].span)
            for (index, _), (_, example) in used.items()
            for fault in example.warnings
        )
        return tuple(dict.fromkeys([*kept, *added]))

    def _usable(self, whole: Translation, examples: Sequence[Translation]) -> Iterator[tuple[_Key, _Body]]:
        for ((index, form), placeholder), example in zip(self._counts.items(), examples, strict=True):
            choice = self._choices[index]
            is_remembered = any(match.source.overlaps(choice.span) for match in whole.matches)
            if (is_remembered and not example.matches) or len(example.warnings) > len(whole.warnings):
                continue
            assert form.example is not None
            body = example.text.removeprefix(_WRAPPER[0]).removesuffix(_WRAPPER[1])
            if span := find_example(body, form.example, self._target, is_ordinal=choice.kind != "plural"):
                yield (index, form), (Rewrite(body, [Edit(span, placeholder)]).text, example)


def _is_free(choice: Choice, segment: Segment) -> bool:
    """Tell whether a choice holds none of the caller's markup, which can be neither copied nor dropped."""
    edges = (at for mark in segment.marks for at in mark.span)
    is_marked = any(choice.span.start < at < choice.span.end for at in edges)
    return not is_marked and not overlapping([one.span for one in segment.constraints], choice.span)


def _example(text: str, choice: Choice, branch: Branch, form: Form) -> tuple[str, str] | None:
    """Return the branch's text with the form's example count, and the placeholder that this replaces."""
    own_name = re.compile(rf"\{{\s*{re.escape(choice.name)}\s*[,}}]")
    counts: list[Span] = branch.counts or [one for one in branch.arguments if own_name.match(text, one.start)]
    body = branch.body.of(text)
    if form.example is None or branch.choices or len(counts) != 1 or str(form.example) in body:
        return None
    edit = Edit(counts[0].shifted(-branch.body.start), str(form.example))
    return Rewrite(body, [edit]).text, counts[0].of(text)


def _outline(choice: Choice) -> list[str]:
    return [choice.name, choice.kind, *(branch.selector for branch in choice.branches)]
