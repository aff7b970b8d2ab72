"""The outputs that list translations, in place of a file in its own format."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from xindaya.core.types import Translation
from xindaya.core.units import CONFIRMED, TranslatedUnit
from xindaya.formats.jsonl import json_line
from xindaya.resources.memory import EXACT

Results = Iterable[Sequence[TranslatedUnit]]


def json_lines(results: Results, target: str) -> Iterator[bytes]:
    """Yield a JSON object for each unit. A line of plain text has no `place`: its position tells that."""
    for window in results:
        lines = []
        for unit, translation, _, language in window:
            place = {"place": unit.place} if unit.place and unit.kind != "line" else {}
            record = {**place, "source": unit.source.text, "from": language, "to": target}
            lines.append(f"{json_line(record | translation.to_dict())}\n")
        yield "".join(lines).encode()


def n_best_lists(results: Results) -> Iterator[bytes]:
    """Yield `index ||| text ||| score` for each translation, as Moses does. Indexes count lines from 0."""
    indexes = count()
    for window in results:
        lines = (
            f"{index} ||| {one.text} ||| {one.score:.4f}{_percent(one, result)}\n"
            for result, index in zip(window, indexes, strict=False)
            for one in (result.translation, *result.translation.alternatives)
        )
        yield "".join(lines).encode()


def _percent(translation: Translation, result: TranslatedUnit) -> str:
    """Return the field for a match's percentage. A line with an unconfirmed row is never 100%."""
    percent = min((match.percent for match in translation.matches), default=0)
    is_unconfirmed = (one.origin.kind == "memory" and one.state not in CONFIRMED for one in result.targets)
    return "" if not percent or (percent == EXACT and any(is_unconfirmed)) else f" ||| {percent}%"
