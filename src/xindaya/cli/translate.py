"""`xindaya translate`."""

import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from typer import Argument, Option

import xindaya
from xindaya.cli import options
from xindaya.core.engine import DEFAULT_SEED
from xindaya.core.progress import log


def translate(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="Default: standard input. Put -- before a leading dash.")
    ] = None,
    input: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="A text, a document or a folder.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where to write.")] = None,
    overwrite: options.Overwrite = False,
    source: options.Source = None,
    target: options.Target = None,
    model: options.Model = None,
    endpoint: options.Endpoint = None,
    style: options.Style = None,
    glossary: options.Glossaries = None,
    memory: options.Memories = None,
    review: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Also write the sentences to correct: .xlf, .xlsx, .csv, .tsv or .jsonl."
        ),
    ] = None,
    bilingual: Annotated[
        bool, Option("--bilingual", help="Put each translation beside its original.")
    ] = False,
    format: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="Such as html, docx or text. Default: the input's suffix."),
    ] = None,
    beam: options.Beam = None,
    n_best: Annotated[int, Option(metavar="N", help="List up to N translations of each line.")] = 1,
    strict: options.Strict = False,
    json: options.Json = False,
    evidence: Annotated[
        bool, Option("--evidence", help="Print JSON with each step: a phrase and its features, or a token.")
    ] = False,
    tokenized: options.Tokenized = False,
    raw: options.Raw = False,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    runtime: options.Runtime = "auto",
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    seed: options.Seed = DEFAULT_SEED,
    quiet: options.Quiet = False,
) -> None:
    """Translate a text, a document, a folder or standard input.

    Documents keep their layout: HTML, Markdown, MDX, LaTeX, DOCX, PPTX, XLSX, EPUB, CSV, TSV, SRT, WebVTT and
    ASS. So do catalogues: PO, XLIFF, JSON, YAML, Android, Apple, Java properties, resx and Qt. Plain text is
    translated line for line. Other structured files are refused.

    Without --from, the language is detected. --model fast is a small model, and --model best the best that
    fits the memory. Without --model, an installed model is used, or the fast one is fetched, or else, for
    Chinese and English, the built-in rules.
    """
    from xindaya.engines.neural.settings import Hardware
    from xindaya.models.loading import check_style
    from xindaya.pipeline.files.paths import reserved_outputs

    origin: Path | BinaryIO
    if text is not None and input is not None:
        raise xindaya.UsageError("Give TEXT or -i FILE, not both.")
    if text is not None:
        format = format or "text"
        origin = _as_file(text, is_prose=format in ("text", "txt") and not (tokenized or raw))
        # The system has decoded the argument already, so --encoding has no say in it.
        encoding = sys.getfilesystemencoding()
        if os.path.isfile(text):  # noqa: PTH113  (it takes any text, where Path raises)
            log.warning("Translating the name %s. For the file, use -i.", text)
    elif input is None or str(input) == "-":
        origin = sys.stdin.buffer
        if origin.isatty():
            log.info("Type a line to translate it. End with Ctrl-%s.", "Z" if os.name == "nt" else "D")
    elif input.exists():
        origin = input
    else:
        raise xindaya.InputError(f"{input} does not exist. Check the name.")
    destination = None if str(output) == "-" else output
    check_style([model], style)
    _check_paths(origin, destination, format, encoding, json or evidence)
    is_folder = isinstance(origin, Path) and origin.is_dir()
    resources = [*(glossary or ()), *(memory or ())]
    # A folder run checks its files one by one, and its review once the output folder is there.
    early_review = None if review and is_folder and destination and _awaits(review, destination) else review
    with reserved_outputs(origin, None if is_folder else destination, early_review, resources, overwrite):
        translator = xindaya.load(
            model,
            source=source,
            target=target,
            device=device,
            threads=threads,
            runtime=runtime,
            endpoint=endpoint,
            cluster=cluster,
            processes=Hardware(threads=threads).workers,
        )
        shared: dict[str, Any] = {
            "encoding": encoding,
            "bilingual": bilingual,
            "review": review,
            "overwrite": overwrite,
            "glossary": glossary,
            "memory": memory,
            "beam": beam,
            "n_best": n_best,
            "tokenized": tokenized,
            "raw": raw,
            "seed": seed,
            "style": style,
        }
        if isinstance(origin, Path) and is_folder and destination:
            summary = translator.translate_folder(origin, destination, **shared)
        else:
            summary = translator.translate_file(
                origin,
                destination or sys.stdout.buffer,
                format=format,
                json=json or evidence,
                evidence=evidence,
                **shared,
            )
    if destination:
        log.info("Wrote %s. %s", destination, _counts(summary))
        log.info("%s", _analysis(summary))
    if review:
        log.info("Correct the translations in %s, and give it as the last --memory.", review)
    if summary.failures:
        raise xindaya.InputError(
            f"Files not translated: {len(summary.failures)}. The first is {next(iter(summary.failures))}."
        )
    options.fail_if_strict(strict, sum(summary.warnings.values()))


def _as_file(text: str, *, is_prose: bool) -> BinaryIO:
    """Return TEXT as a stream. Prose that was pasted from an e-mail or a PDF has its paragraphs joined."""
    if is_prose and "\n" in text:
        from xindaya.text.wrapping import unwrap

        text = unwrap(text).text
    stream = io.BytesIO(os.fsencode(text.removesuffix("\n") + "\n"))
    stream.name = "The text"
    return stream


def _awaits(review: Path, folder: Path) -> bool:
    return not review.parent.exists() and folder.resolve().is_relative_to(review.resolve().parent)


def _check_paths(
    origin: Path | BinaryIO, destination: Path | None, format: str | None, encoding: str | None, json: bool
) -> None:
    """Refuse an input and an output that cannot work, before a model is loaded or even fetched."""
    from xindaya.formats.documents.registry import check_output, format_to_translate, is_binary
    from xindaya.pipeline.files.paths import check_folders

    if isinstance(origin, Path) and origin.is_dir():
        if not destination or json or format:
            raise xindaya.UsageError(f"{origin} is a folder. Give -o FOLDER, and no --json or --format.")
        check_folders(origin, destination)
        return
    format = format_to_translate(origin, format, encoding)
    if destination and not json:
        check_output(format, destination)
    elif is_binary(format) and not json and sys.stdout.isatty():
        raise xindaya.UsageError(f"A terminal cannot show {format.upper()}. Name a file with -o.")


def _analysis(summary: "xindaya.Summary") -> str:
    """Count the sentences and their words by origin, as a CAT tool's analysis does."""
    names = {"memory": "exact", "reused": "reused machine output", "fuzzy": "fuzzy", "new": "new"}

    def counts(numbers: Mapping[str, int]) -> str:
        parts = [f"{numbers[origin]:,} {name}" for origin, name in names.items() if numbers[origin]]
        total = sum(numbers.values())
        return f"{total:,} ({', '.join(parts)})" if total != numbers["new"] else f"{total:,}"

    return f"Sentences: {counts(summary.sentences)}. Words: {counts(summary.words)}."


def _counts(summary: "xindaya.Summary") -> str:
    where_any = {
        "Files translated": summary.files
        if summary.files != 1 or summary.copied or summary.kept or summary.failures
        else 0,
        "Files copied": summary.copied,
        "Files kept as they were": len(summary.kept),
        "From the memory": summary.from_memory,
        "Fuzzy matches": summary.close_matches,
        "Already translated": summary.already_translated,
    }
    counts = {"Segments": summary.segments, **{name: count for name, count in where_any.items() if count}}
    counts["Warnings"] = sum(summary.warnings.values())
    return " ".join(f"{name}: {count:,}." for name, count in counts.items())
