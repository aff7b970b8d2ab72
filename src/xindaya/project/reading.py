"""Read a project's pairs of files, and open each as its kind of update."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import parse_language, tag_as_given
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.registry import TEXT, format_of, parse_entries, read_document
from xindaya.project.copies import CopyUpdate
from xindaya.project.files.tree import PathError, Tree, folded, is_hidden, relative_path
from xindaya.project.lock import LockFile
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.sections import Section
from xindaya.project.settings import FilePair, Project
from xindaya.project.update import Files, Sentence, Update

if TYPE_CHECKING:
    from xindaya.formats.documents.web.links import FolderLinks
    from xindaya.project.catalogues.source import SourceCatalogue


class Contents(NamedTuple):
    """The bytes of a source and of its target."""

    source: bytes
    target: bytes | None


class ProjectReader:
    """Reads the files of one project. It parses each source catalogue once, for all languages."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._catalogues: dict[str, SourceCatalogue] = {}

    def read(self, path: str, format: str | None) -> bytes | None:
        """Return the bytes of one of the project's files, or None if it does not exist."""
        file = self.project.folder / path
        if not file.exists():
            return None
        return read_document(file, format) if format else file.read_bytes()

    def contents(self, pair: FilePair) -> Contents:
        """Return the bytes of a pair of files."""
        if (source := self.read(pair.source, pair.format)) is None:
            raise InputError(f"{pair.source} was deleted during the run. Run the command again.")
        return Contents(source, source if pair.target == pair.source else self.read(pair.target, pair.format))

    def open(
        self, pair: FilePair, contents: Contents, versions: Sequence[Section], *, is_unedited: bool = False
    ) -> Update:
        """Parse a pair of files, and read people's edits back against the lock file's record.

        `is_unedited` says that the target and its one section are as the last run left them.
        """
        # A run with nothing to do parses nothing, and starts sooner without these imports.
        from xindaya.project.catalogues.source import SourceCatalogue
        from xindaya.project.catalogues.update import CatalogueUpdate

        source, target = parse_language(self.project.source), parse_language(pair.language)
        tag = pair.tag or tag_as_given(pair.language)
        request = DocumentInput(pair.source, contents.source, target=target, tag=tag, source=source)
        translation = (
            None if contents.target is None else DocumentInput(pair.target, contents.target, source=target)
        )
        files = Files(pair.format or "", request, translation)
        if pair.format is None:
            return CopyUpdate(files, [one.record() for one in versions])
        catalogue = self._catalogues.get(pair.source)
        if not catalogue or catalogue.file.request.data != contents.source:
            entries = parse_entries(request, pair.format)
            catalogue = SourceCatalogue(entries, source) if entries else None
        if catalogue:
            if not catalogue.file.is_multilingual:
                self._catalogues[pair.source] = catalogue
            records = [
                one.record_of_changes(catalogue.hashes) if is_unedited else one.record() for one in versions
            ]
            return CatalogueUpdate(files, records, catalogue)
        from xindaya.project.documents.update import DocumentUpdate

        if pair.format in ("markdown", "mdx"):
            files = files._replace(source=replace(request, anchors=self._links.anchors(Path(pair.source))))
        return DocumentUpdate(files, [one.record() for one in versions])

    @cached_property
    def _links(self) -> "FolderLinks":
        from xindaya.formats.documents.web.links import FolderLinks

        sources = sorted({Path(pair.source) for pair in self.project.pairs})
        return FolderLinks(self.project.folder, sources, None)

    def former_pair(self, source: str, target: str, language: str) -> FilePair | None:
        """Return a pair that only the lock file names, if its target is still there and is the project's.

        Anyone may have written the lock file, so its paths are checked as those of the settings are.
        """
        tree = Tree(self.project.folder)
        try:
            is_inside = relative_path(target) == target == tree.real(target) and tree.is_file(target)
            if not is_inside or any(map(is_hidden, target.split("/"))) or folded(target) in self._paths:
                return None
            format: str | None = format_of(Path(target))
        except (PathError, InputError):
            return None
        is_copy = format == TEXT and not target.lower().endswith(".txt")
        return FilePair(source, target, language, None if is_copy else format)

    @cached_property
    def _paths(self) -> set[str]:
        return {folded(path) for pair in self.project.pairs for path in (pair.source, pair.target)}


def project_sentences(project: Project, language: str) -> Iterator[tuple[FilePair, Sentence]]:
    """Yield each translated unit of a language, with people's edits read back. Nothing is written."""
    reader, lock = ProjectReader(project), LockFile(project.folder / LOCK_FILE, project.targets)
    for pair in project.pairs:
        if pair.language == language and pair.format:
            contents = reader.contents(pair)
            update = reader.open(pair, contents, lock.versions(language, pair.source, contents.target))
            yield from ((pair, sentence) for sentence in update.sentences())
