"""`xindaya sync`."""

import gc
import json as json_module
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.core.progress import log
from xindaya.project.own_files import LOCK_FILE
from xindaya.text.excerpts import excerpt, printable

_MOST_LISTED = 20
_LONGEST_QUOTED = 200


def sync(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="The project, or a folder in it. Default: this one.")
    ] = Path(),
    targets: Annotated[
        list[str] | None, Option("--to", metavar="LANG", help="Only this target language. Repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count: write nothing, and load no model.")
    ] = False,
    strict: Annotated[
        bool,
        Option("--strict", help="Exit with 1 after a warning, or if a dry run finds a file out of date."),
    ] = False,
    json: options.Json = False,
    overwrite: Annotated[
        bool,
        Option(
            "--overwrite",
            help="Rewrite a document whose edits cannot be read back. The lock file keeps their text.",
        ),
    ] = False,
    endpoint: options.Endpoint = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Translate what is new or changed in a project, and keep every correction.

    People may edit the translated files at any time, and their edits win. If a source changes under a
    person's translation, xindaya.lock keeps that translation, and the new one needs review.
    """
    # A large catalogue makes millions of small tuples, which no collection would free.
    gc.set_threshold(500_000)
    reports = xindaya.sync_project(
        folder,
        targets=targets,
        dry_run=dry_run,
        overwrite=overwrite,
        endpoint=endpoint,
        device=device,
        threads=threads,
    )
    for report in reports:
        if json:
            fields = asdict(report) | {
                "to_review": report.to_review,
                "review": [one._asdict() for one in report.review],
            }
            print(json_module.dumps(fields, ensure_ascii=False))
        else:
            _print(report)
    written = sorted(
        {path for report in reports for path in report.written}, key=lambda path: (path == LOCK_FILE, path)
    )
    failures = [path for report in reports for path in report.failures]
    if written:
        log.info("%s %s.", "Would write" if dry_run else "Wrote", _listed(written))
    if failures:
        raise xindaya.InputError(f"Not updated: {_listed(failures)}.")
    if strict and dry_run and written:
        raise xindaya.InputError(f"Out of date: {_listed(written)}. Run: xindaya sync")
    options.fail_if_strict(strict, sum(len(report.warnings) for report in reports))


def _print(report: "xindaya.SyncReport") -> None:
    print(
        f"{report.language}: {report.new:,} new, {report.changed:,} changed, {report.kept:,} kept, "
        f"{report.removed:,} removed, {report.to_review:,} to review"
    )
    # Those that have a person's translation to compare with come first.
    for item in sorted(report.review, key=lambda item: item.close_match is None)[:_MOST_LISTED]:
        print(f"  Review {_quoted(', '.join(filter(None, [item.file, item.place])))}: {_quoted(item.source)}")
        if item.target:
            print(f"    now:         {_quoted(item.target)}")
        if item.close_match is not None:
            print(f"    close match: {_quoted(item.close_match)}")
    if report.to_review > _MOST_LISTED:
        print(f"  --json lists the other {report.to_review - _MOST_LISTED:,}.")


def _quoted(text: str) -> str:
    return printable(excerpt(text, _LONGEST_QUOTED))


def _listed(paths: list[str]) -> str:
    more = f", and {len(paths) - 5:,} more" if len(paths) > 6 else ""
    return ", ".join(paths[:5] if more else paths) + more
