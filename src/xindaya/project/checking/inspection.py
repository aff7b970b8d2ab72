"""Run the checks on pairs of texts, and gather the issues of one run."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.types import NOWHERE, Fault
from xindaya.project.checking.report import CheckReport, Issue
from xindaya.qa.consistency import Variants
from xindaya.qa.messages import Checked, MessageChecker
from xindaya.qa.proofreading import Proofreader
from xindaya.qa.registry import check_for
from xindaya.resources.opening import Terms, open_glossary
from xindaya.text.excerpts import excerpt, printable
from xindaya.text.words import LETTER

_LINE = re.compile(r"\bline (\d[\d,]*)")
_LONGEST_KEY, _LONGEST_QUOTED = 140, 50


class Unit(NamedTuple):
    """A message, a paragraph or a line, with its translation. Each is by plural form."""

    file: str
    position: Callable[[], str]
    """Returns such as `line 12`. Few units need it, and it takes time to find."""
    key: str = ""
    source: Mapping[str, str] = {}
    target: Mapping[str, str] = {}
    unused: str = ""
    """Why no program will see it as it is, if none will. None of its faults is then an error."""

    @property
    def place(self) -> str:
        """The file, the position and the key."""
        shown = f'key "{printable(excerpt(self.key, _LONGEST_KEY))}"' if self.key else ""
        return ", ".join(filter(None, [self.file, self.position(), shown]))


class Inspection:
    """One run of `check`, with the glossary that it was given."""

    def __init__(self, glossary: Terms | None) -> None:
        self._glossary = glossary
        self._issues: dict[str, list[Issue]] = {}
        self._proofreaders: dict[tuple[str, str], Proofreader] = {}
        self._variants: dict[str | None, Variants[Unit]] = {}
        self._units = 0
        self.files = 0

    def check(
        self,
        unit: Unit,
        checker: MessageChecker,
        syntax: str = "",
        needed: Collection[str] | None = None,
        context: str = "",
    ) -> Checked:
        """Check a translated unit. `context` sets it apart from others with the same source."""
        self._units += 1
        checked = checker.check(unit.source, unit.target, syntax, needed)
        source, target = checker.source_language, checker.target_language
        self.add(unit, checked.faults)
        # A broken placeholder would be reported again as a word or a number.
        if source and target and all(check_for(one.kind).severity != "error" for one in checked.faults):
            self.add(unit, self._proofreader(source, target).faults(checked))
        if unit.source.keys() == unit.target.keys() == {""}:
            self._variants.setdefault(target, Variants()).add(unit.source[""], unit.target[""], unit, context)
        return checked

    def _proofreader(self, source: str, target: str) -> Proofreader:
        if (source, target) not in self._proofreaders:
            glossary = open_glossary(self._glossary, source, target)
            self._proofreaders[source, target] = Proofreader(source, target, glossary)
        return self._proofreaders[source, target]

    def add(self, unit: Unit, faults: Iterable[Fault]) -> None:
        """Record the faults of a unit."""
        for fault in faults:
            line, severity = _LINE.search(unit.position()), check_for(fault.kind).severity
            issue = Issue(
                fault.kind,
                "warning" if unit.unused else severity,
                unit.place,
                f"{fault.message} {unit.unused}" if unit.unused and severity == "error" else fault.message,
                unit.file,
                int(line[1].replace(",", "")) if line else None,
                unit.key,
                *(" | ".join(forms.values()) for forms in (unit.source, unit.target)),
            )
            self._issues.setdefault(unit.file, []).append(issue)

    def add_missing(self, unit: Unit, origin: str = "") -> None:
        """Record that a unit with words has no translation. `origin` is its place in another file."""
        if any(map(LETTER.search, unit.source.values())):
            text = " ".join(next(iter(unit.source.values())).split())
            shown = repr(excerpt(text, _LONGEST_QUOTED))
            message = f"{shown}{f' ({origin})' * bool(origin)} has no translation. Add one."
            self.add(unit, [Fault("missing", message, NOWHERE)])

    def add_unreadable(self, file: str, error: InputError) -> None:
        """Record that a file does not parse. The error's message may begin with the file and the line."""
        found = re.match(rf"{re.escape(file)}(?:, ([^:]{{1,40}}))?: (.)", str(error))
        position, message = (
            (found[1] or "", found[2].upper() + str(error)[found.end() :]) if found else ("", str(error))
        )
        self.add(Unit(file, lambda: position), [Fault("syntax", message, NOWHERE)])

    def report(self) -> CheckReport:
        """Compare the translations of each source with each other, and return all that was found."""
        for variants in self._variants.values():
            for unit, fault in variants.faults(lambda unit: unit.place):
                self.add(unit, [fault])
        self._variants = {}
        by_file = (dict.fromkeys(sorted(own, key=lambda one: one.line or 0)) for own in self._issues.values())
        return CheckReport(tuple(issue for own in by_file for issue in own), self.files, self._units)
