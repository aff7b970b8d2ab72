"""The result of an evaluation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from xindaya.core.errors import UsageError
from xindaya.evaluation.material import Material, reserved_page
from xindaya.formats.outputs import open_output


@dataclass(frozen=True, kw_only=True)
class Score:
    value: float
    interval: tuple[float, float]
    """The 95% bootstrap interval."""
    p_value: float | None
    """Of the difference from the first system, which itself has None."""
    signature: str


@dataclass(frozen=True, kw_only=True)
class LengthBand:
    shortest: int
    longest: int | None
    """In words; a Chinese or Japanese character counts as one. None for the last band."""
    sentences: int
    scores: Mapping[str, float]

    @property
    def label(self) -> str:
        return f"{self.shortest}+" if self.longest is None else f"{self.shortest}-{self.longest}"


@dataclass(frozen=True, kw_only=True)
class SystemReport:
    name: str
    scores: Mapping[str, Score]
    """Under `BLEU`, `chrF` and `TER`."""
    by_length: Sequence[LengthBand]
    warnings: Mapping[str, int] | None
    """How many of each kind. None for translations that were made elsewhere."""
    translations: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class EvaluationReport:
    target: str
    sentences: int
    lengths_of: str
    """Which side the length bands measure: `source`, or `reference` where there is no source."""
    systems: Sequence[SystemReport]
    _material: Material | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The form that `--json` prints. It leaves out the translations."""
        result = asdict(replace(self, _material=None))
        del result["_material"]
        for system in result["systems"]:
            del system["translations"]
        return result

    def to_html(self) -> str:
        """One page that needs nothing but itself: the scores, checks with examples, and a blind vote."""
        from xindaya.evaluation.page.whole import report_page

        if self._material is None:
            raise UsageError("Only a report from evaluate, evaluate_files or evaluate_texts has a page.")
        return report_page(self, self._material)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page to a file whose name ends in `.html`."""
        inputs = self._material.files if self._material else ()
        with reserved_page(path, inputs, overwrite), open_output(path, overwrite=overwrite) as stream:
            stream.write(self.to_html().encode())
