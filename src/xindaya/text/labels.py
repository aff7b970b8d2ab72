"""Find the typed labels of list items and headings, such as `(a)`, `2.1` and `一、`."""

import unicodedata
from collections.abc import Iterator

import regex

from xindaya.core.languages import is_unspaced
from xindaya.core.types import Constraint, Span
from xindaya.text.numbers.chinese import value_of
from xindaya.text.protected import compiled
from xindaya.text.syntax import HAN_NUMERAL, LABEL

_LABEL = rf"[^\S\n]*+(?P<label>{LABEL})"


def find_labels(text: str, target: str) -> Iterator[Constraint]:
    """Yield each line's label, if it has one. It stays as it is, unless the target lacks its characters."""
    start = 0
    for line in text.split("\n"):
        if found := compiled(_LABEL).match(line):
            label = found["label"]
            written = label if is_unspaced(target) else _in_latin(label)
            yield Constraint(Span(*found.span("label")).shifted(start), None if written == label else written)
        start += len(line) + 1


def _in_latin(label: str) -> str:
    """Write `一、` as `1.`, and `（十二）` as `(12)`."""
    if not regex.match("[①-⑳]", label):
        label = unicodedata.normalize("NFKC", label).replace("、", ".")
    return regex.sub(f"{HAN_NUMERAL}+", lambda numeral: str(value_of(numeral[0])), label)
