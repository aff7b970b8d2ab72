"""The result of an evaluation, as data and as a page."""

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from xindaya.core.errors import UsageError
from xindaya.evaluation.data import EvaluationData, SystemReport
from xindaya.formats.outputs import open_output, reserved
from xindaya.formats.plain import File


@dataclass(frozen=True, kw_only=True)
class EvaluationReport:
    """The scores of one or more systems on a test set."""

    target: str
    sentences: int
    lengths_of: str
    """Which side the length bands measure: `source`, or `reference` where there is no source."""
    systems: Sequence[SystemReport]
    _data: EvaluationData | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the form that `--json` prints, which leaves out the translations."""
        result = asdict(replace(self, _data=None))
        del result["_data"]
        for system in result["systems"]:
            del system["translations"]
        return result

    def to_html(self) -> str:
        """Return a self-contained page with the scores, checks with examples, and a blind vote."""
        # The page's checks load the sentence aligner, which scores alone do not need.
        from xindaya.evaluation.page.assembly import report_page

        if self._data is None:
            raise UsageError("Only a report from evaluate, evaluate_files or evaluate_texts has a page.")
        return report_page(replace(self._data, systems=self.systems))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page to a file whose name ends in `.html`."""
        inputs = self._data.files if self._data else ()
        with reserved_page(path, inputs, overwrite), open_output(path, overwrite=overwrite) as stream:
            stream.write(self.to_html().encode())


def reserved_page(
    path: str | os.PathLike[str] | None, inputs: Iterable[File], overwrite: bool
) -> AbstractContextManager[None]:
    """Check the page's name and place, if one is asked for, and hold it for a block that then writes it."""
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm") and not Path(path).is_dir():
        raise UsageError(f"The report is a web page, so its name must end in .html, and {path} does not.")
    return reserved([path], inputs, overwrite=overwrite)
