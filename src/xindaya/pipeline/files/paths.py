"""Check what a translation of files is to read and write. The command does so before it loads a model."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from xindaya.core.errors import InputError
from xindaya.corpus.folders import corpus_files
from xindaya.formats.outputs import check_folder_writable, reserved
from xindaya.formats.plain import File


def reserved_outputs(
    input: File, output: File | None, review: Path | None, resources: Iterable[Path], overwrite: bool
) -> AbstractContextManager[None]:
    """Reserve the output and the review. `resources` are the glossaries and memories, as they were named."""
    if review:
        # It brings lxml, which plain text has no need of.
        from xindaya.pipeline.files.review import review_format

        review_format(review)
    return reserved([output, review], [input, *corpus_files(resources)], overwrite=overwrite)


def check_folders(input: Path, output: Path) -> None:
    """Refuse a pair of folders of which the second cannot take the translation of the first."""
    if not input.is_dir():
        raise InputError(f"{input} is not a folder. Check the name.")
    if input.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output} holds the originals, which could be lost. Write to another folder.")
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file, but {input} is a folder. Name a folder to write.")
    check_folder_writable(output, output)
