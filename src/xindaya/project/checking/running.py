"""Check the translations that some paths name: a pair of files, bilingual files, folders or a project."""

import os
from pathlib import Path

from xindaya.core.errors import UsageError
from xindaya.core.languages import parse_language
from xindaya.core.progress import log, track
from xindaya.project.checking.files import FileChecker
from xindaya.project.checking.inputs import find_translations
from xindaya.project.checking.inspection import Inspection
from xindaya.project.checking.report import CheckReport
from xindaya.resources.opening import Terms


def check_translations(
    *paths: str | os.PathLike[str],
    source: str | None = None,
    target: str | None = None,
    glossary: Terms | None = None,
) -> CheckReport:
    """Check anyone's translations, with no model. Nothing is written.

    `paths` are a source and its translation, two folders of those, bilingual files, or a folder: a project,
    or one of bilingual files. With none, it is the current folder. Languages that are not given come from the
    files, their paths or their text. A project's glossaries are used, unless `glossary` is given.
    """
    source, target = (parse_language(language) if language else None for language in (source, target))
    inputs = find_translations([Path(path) for path in paths], source, target)
    inspection = Inspection(([*inputs.glossaries] or None) if glossary is None else glossary)
    checker = FileChecker(inspection)
    with track("Checking", len(inputs.translations), "file") as advance:
        for one in inputs.translations:
            try:
                checker.check(one)
            except UsageError as error:
                # One memory of several languages is no reason to leave the rest of a folder unchecked.
                if len(inputs.translations) == 1:
                    raise
                log.warning("Not checked: %s", error)
            advance(1)
    return inspection.report()
