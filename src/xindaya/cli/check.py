"""`xindaya check`."""

import json as json_module
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import xindaya
from xindaya.cli import options
from xindaya.core.progress import log

_WARNINGS_SHOWN = 20
"""How many warnings of one kind are printed for one file. A file that is half translated has thousands."""


def check(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[SOURCE TARGET | BILINGUAL_FILE... | DIR]", help="Default: the current folder."),
    ] = None,
    source: options.Source = None,
    target: options.Target = None,
    glossary: options.Glossaries = None,
    strict: options.Strict = False,
    json: Annotated[bool, Option("--json", help="Print one JSON object for each finding.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Check anyone's translation, with no model.

    Give a source and its translation, or two folders of them; or bilingual files, such as PO, XLIFF and TMX;
    or a folder, which is a project or holds bilingual files.

    It exits with 1 on an error, which is what breaks a program or a page: placeholders, tags, plural forms
    and syntax. Numbers, terms, missing and untranslated text, two translations of one source, length limits
    and Chinese punctuation are warnings.
    """
    report = xindaya.check_translations(
        *paths or (), source=source, target=target, glossary=[*glossary] if glossary else None
    )
    if json:
        for issue in report.issues:
            print(json_module.dumps(issue.to_dict(), ensure_ascii=False))
    else:
        _print_issues(report.issues)
    counts = {
        "Files": report.files,
        "Units": report.units,
        "Errors": len(report.errors),
        "Warnings": len(report.warnings),
    }
    log.info("%s", " ".join(f"{name}: {count:,}." for name, count in counts.items()))
    if report.errors or (strict and report.issues):
        raise Exit(1)


def _print_issues(issues: Iterable["xindaya.Issue"]) -> None:
    """Print the warnings, and then the errors, which a terminal or a CI log thus ends with."""
    issues, warnings = list(issues), Counter[tuple[str, str]]()
    for issue in (one for one in issues if one.severity == "warning"):
        warnings[issue.file, issue.kind] += 1
        if warnings[issue.file, issue.kind] <= _WARNINGS_SHOWN:
            print(f"Warning, {issue.place} ({issue.kind}): {issue.message}")
    for (file, kind), count in warnings.items():
        if count > _WARNINGS_SHOWN:
            print(f"Warning, {file} ({kind}): And {count - _WARNINGS_SHOWN:,} more. --json lists them all.")
    for issue in (one for one in issues if one.severity == "error"):
        print(f"Error, {issue.place} ({issue.kind}): {issue.message}")
