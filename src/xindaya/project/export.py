"""Export a project's confirmed sentences as a translation memory."""

import os
from collections import Counter
from collections.abc import Sequence

from xindaya.core.errors import UsageError
from xindaya.core.languages import tag_as_given
from xindaya.core.progress import log
from xindaya.core.units import CONFIRMED
from xindaya.formats import xml
from xindaya.formats.outputs import open_output, reserved
from xindaya.formats.plain import File, UnwritableError, name_of, suffix_of
from xindaya.formats.tmx import MemoryUnit, write_units
from xindaya.project.reading import project_sentences
from xindaya.project.settings import Project, chosen_targets, find_project, load_project


def export_memory(
    folder: str | os.PathLike[str],
    output: File,
    *,
    targets: str | Sequence[str] | None = None,
    overwrite: bool = False,
) -> dict[str, int]:
    """Write the sentences that people translated or confirmed as TMX, and return each language's number.

    Edits are read from the targets as they are, so no run need come first. Each unit has all its languages,
    its file and its key. A model's text that nobody confirmed is left out, as is whatever needs review.
    """
    if isinstance(output, str | os.PathLike) and suffix_of(output) != ".tmx":
        raise UsageError(
            f"The memory is written as TMX, so {name_of(output)} should end in .tmx. "
            "For another format, then run: xindaya corpus convert"
        )
    project = load_project(find_project(folder))
    languages = chosen_targets(project, targets)
    # A memory of the project's may hold what no target does.
    with reserved([output], project.memories, overwrite=overwrite):
        units = _units(project, languages)
        with open_output(output, overwrite=overwrite) as stream:
            write_units(stream, units, tag_as_given(project.source))
    if not units:
        log.warning("No sentence is confirmed yet. A sentence is once a person has written or corrected it.")
    return {one: sum(tag_as_given(one) in unit.texts for unit in units) for one in languages}


def _units(project: Project, languages: Sequence[str]) -> list[MemoryUnit]:
    """Return a unit for each source sentence that has a confirmed translation, by file."""
    units: dict[tuple[str, str, str, int], MemoryUnit] = {}
    source = tag_as_given(project.source)
    for language in languages:
        tag, seen = tag_as_given(language), Counter[tuple[str, str, str]]()
        for pair, sentence in project_sentences(project, language):
            # Several plural forms of a language may have one source.
            seen[place := (pair.source, sentence.key, sentence.source)] += 1
            if sentence.state not in CONFIRMED or not (sentence.source.strip() and sentence.target.strip()):
                continue
            try:
                xml.escape("".join([*place, sentence.target]))
            except UnwritableError as error:
                log.warning("Left out, %s, %r: TMX cannot hold %s.", pair.target, sentence.key, error.what)
                continue
            new = MemoryUnit({source: sentence.source}, {"file": pair.source, "key": sentence.key})
            units.setdefault((*place, seen[place]), new).texts[tag] = sentence.target
    return sorted(units.values(), key=lambda unit: str(unit.properties["file"]))
