"""Choose each cell's text, so that every comparison in the workbook comes out as it did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_

import regex

from xindaya.formats.documents.office.formulas.dependencies import Need, folded, is_pattern
from xindaya.formats.documents.office.formulas.flows import Flow
from xindaya.formats.documents.office.formulas.workbook import Workbook
from xindaya.formats.xlsx import excel_length, truncated

MAX_KEY_LENGTH = 255
"""The longest text that Excel looks up, and the longest name of a table's column."""

_MONTHS = "january february march april may june july august september october november december".split()
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_IN_VALUES = {
    *(name[:length] for name in (*_MONTHS, *_DAYS) for length in (3, 4, None)),
    *"am pm e t usd eur gbp cny rmb".split(),
}
_DATE_UNITS = regex.compile("(?:[年月日时時分秒]|[上下]午|星期.)+")
_LETTERS, _DIGITS = regex.compile(r"\p{L}+"), regex.compile(r"\d+")


def reads_as_value(text: str) -> bool:
    """Tell whether a spreadsheet might convert a text to a number, a date, a truth value or an error."""
    text = folded(text).strip()
    numbers = len(_DIGITS.findall(text))
    if not numbers:
        return text in ("true", "false") or text.startswith("#")
    words = _LETTERS.findall(text)
    return all(word in _IN_VALUES or (numbers > 1 and _DATE_UNITS.fullmatch(word)) for word in words)


class LookupKeys:
    """The texts that formulas compare. Equal keys get one translation, and unequal ones different ones.

    `fixed` are the cells that are not translated, for other reasons than formulas.
    """

    def __init__(self, workbook: Workbook, fixed: Iterable[Flow]) -> None:
        self._uses, self._needs, self._headers = workbook.dependencies, workbook.needs(), workbook.headers()
        self._equals: dict[str, list[Flow]] = defaultdict(list)
        self.kept: set[Flow] = set(fixed)
        """The cells whose text stays, whatever its translation."""
        for cell in workbook.cells:
            need = self._needs.get(cell, Need.NOTHING)
            if Need.DISTINCT in need:
                self._equals[folded(cell.text)].append(cell)
            is_named = self._uses.kept_everywhere and folded(cell.text) in self._uses.kept_everywhere
            if is_named or (need and not self._allows(cell.text, need)):
                self.kept.add(cell)
        for key, cells in self._equals.items():
            # Programs disagree on whether ß is ss, or a wide letter a narrow one.
            is_doubtful = len({cell.text.encode().lower() for cell in cells}) > 1
            is_long = excel_length(cells[0].text) > MAX_KEY_LENGTH
            if key in self._uses.literals or is_doubtful or is_long or not self.kept.isdisjoint(cells):
                self.kept.update(cells)

    def _allows(self, text: str, need: Need) -> bool:
        return not (
            Need.EXACT in need
            or (Need.TYPE in need and reads_as_value(text))
            or (Need.CRITERION in need and is_pattern(text))
            or (Need.PATTERNS in need and self._uses.matches_a_pattern(text))
        )

    def choose(self, translations: Mapping[Flow, str]) -> dict[Flow, str]:
        """Return the new text of each cell that changes, given the translations of those that may."""
        chosen = {}
        for cell, text in translations.items():
            need = self._needs.get(cell, Need.NOTHING)
            candidates = [] if Need.DISTINCT in need else [text, _with_original(text, cell)]
            if allowed := self._first_allowed(candidates, need):
                chosen[cell] = allowed
        taken = {*self._equals, *self._uses.literals, *self._uses.kept_everywhere}
        counts: Counter[str] = Counter()
        for key, cells in self._equals.items():
            if cells[0] not in translations:
                continue
            text = translations[cells[0]]
            if folded(text) == key:
                taken.discard(key)
            need = reduce(or_, (self._needs[cell] for cell in cells))
            if self._headers.isdisjoint(cells):
                candidates = [text, _with_original(text, cells[0])]
            else:
                # A column's name leaves room for a number after it.
                text = name = truncated(text.strip(), MAX_KEY_LENGTH - len(" 99999"))
                while folded(name) in taken:
                    counts[text] += 1
                    name = f"{text} {counts[text] + 1}"
                candidates = [name, _with_original(text, cells[0])]
            short = (one for one in candidates if excel_length(one) <= MAX_KEY_LENGTH)
            if allowed := self._first_allowed((one for one in short if folded(one) not in taken), need):
                taken.add(folded(allowed))
                chosen |= dict.fromkeys(cells, allowed)
            taken.add(key)
        return chosen

    def _first_allowed(self, texts: Iterable[str], need: Need) -> str | None:
        return next((text for text in texts if not need or self._allows(text, need)), None)


def _with_original(translation: str, cell: Flow) -> str:
    return f"{translation.strip()} ({cell.text})"
