"""Open any bilingual corpus as a stream of pairs."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import Tags, is_unspaced, parse_language, tags_as_given
from xindaya.corpus.direction import Annotated, Located, MissingLanguageError, PairStream, ReadOptions
from xindaya.corpus.folders import Member, members
from xindaya.corpus.formats import FOREIGN_SUFFIXES, FORMATS_BY_SUFFIX, NotACorpusError, read_file
from xindaya.corpus.parallel import FilePath, files_of_prefix, read_two_files, sides_of_prefix
from xindaya.formats.plain import File, name_of, standard_input, suffix_of

CorpusSource = FilePath | tuple[FilePath, FilePath] | list[FilePath | tuple[FilePath, FilePath]]
"""A file, a folder, a prefix or `-`; the source file and the target file; or a list of any of those."""

_Files = tuple[File] | tuple[File, File]
_PAIRS_CHECKED = 20


class Pair(NamedTuple):
    """A source text and its translation."""

    source: str
    target: str


class Corpus:
    """A stream of pairs, read from their files anew on each iteration. A pipe gives them only once."""

    def __init__(self, corpus: CorpusSource, options: ReadOptions, tags: Tags = (None, None)) -> None:
        self.tags = tags
        """The languages as the user spelt them, which label the files that are written from it."""
        self._given = self._options = options
        self._parts: list[_Files] = []
        self._opened: dict[int, PairStream] = {}
        items = corpus if isinstance(corpus, list) else [corpus]
        names = [name for item in items for name in (item if isinstance(item, tuple) else [item])]
        if not items or not all(isinstance(name, str | os.PathLike) for name in names):
            raise UsageError("A corpus is a path, a tuple of two paths, or a list of those.")
        if [str(name) for name in names].count("-") > 1:
            raise UsageError("Standard input can be read only once. Give - for one file at most.")
        for item in items:
            self._add(item)

    @property
    def source(self) -> str | None:
        """The source language as it was given, or else as the files name it."""
        return self._options.source

    @property
    def target(self) -> str | None:
        """The target language as it was given, or else as the files name it."""
        return self._options.target

    @property
    def files(self) -> list[File]:
        """Every file that the corpus reads."""
        return [file for part in self._parts for file in part]

    @property
    def is_line_for_line(self) -> bool:
        """Whether every part of the corpus is a source file and a target file."""
        return all(len(part) == 2 for part in self._parts)

    def __iter__(self) -> Iterator[Pair]:
        # Pair's own constructor takes twice as long.
        return (tuple.__new__(Pair, located[:2]) for located in self.annotated())

    def located(self) -> Iterator[Located]:
        """Yield each pair's source, its target, its file's name, and its line or row from 1."""
        return map(itemgetter(0, 1, 2, 3), self.annotated())

    def annotated(self) -> Iterator[Annotated]:
        """Yield what `located` does, and after it any metadata that a memory needs."""
        return chain.from_iterable(map(self._pairs, range(len(self._parts))))

    def _pairs(self, index: int) -> Iterator[Annotated]:
        files = self._parts[index]
        if index not in self._opened and (pipes := [file for file in files if _is_pipe(file)]):
            raise InputError(f"{name_of(pipes[0])} can be read only once. Save the corpus to a file.")
        stream = self._opened.pop(index, None) or _open(files, self._options)
        if len(files) == 2 or stream.source or stream.target:
            return stream.pairs
        head = list(islice(stream.pairs, _PAIRS_CHECKED))
        warn_if_reversed(head, self._options)
        return chain(head, stream.pairs)

    def _add(self, item: FilePath | tuple[FilePath, FilePath]) -> None:
        if isinstance(item, tuple):
            if len(item) != 2:
                raise UsageError(f"A tuple is a source file and a target file, not {len(item)} files.")
            self._add_files((_file(item[0]), _file(item[1])))
        elif (path := Path(item)).is_dir() and len(sides_of_prefix(path, self._options)) < 2:
            self._add_folder(path)
        else:
            self._add_files(_files_of(item, self._options))

    def _add_files(self, files: _Files) -> None:
        stream = _open(files, self._options)
        self._options = self._options.completed(stream.source, stream.target)
        # Only the first stays open, apart from pipes: a folder may hold more files than a process can.
        if not self._parts or any(map(_is_pipe, files)):
            self._opened[len(self._parts)] = stream
        self._parts.append(files)

    def _add_folder(self, folder: Path) -> None:
        before, faults = len(self._parts), list[InputError]()
        for member in members(folder, self._options):
            try:
                self._add_files(member.files(self._options))
            except (NotACorpusError, MissingLanguageError) as fault:
                if self._options.languages != self._given.languages and _can_read(member, self._given):
                    raise UsageError(
                        f"{folder} holds several pairs of languages: {member.path} is not {self.source} and "
                        f"{self.target}, as the files before it are. Choose with `source=` and `target=`."
                    ) from fault
                faults.append(fault)
        faults.sort(key=lambda fault: isinstance(fault, NotACorpusError))
        if len(self._parts) == before:
            cause = f" {faults[0]}" if faults else " Check the name, and the suffixes of its files."
            raise InputError(f"{folder} holds no corpus that can be read.{cause}")
        if faults:
            self._options.tell(
                f"Files left out of {folder}: {len(faults)}. The first: {faults[0]}", warning=True
            )


def check_direction(corpus: Corpus, source: str | None, target: str | None) -> None:
    """Refuse languages that contradict the direction in which a corpus was opened."""
    sides = (corpus.source, source), (corpus.target, target)
    if any(own and given and own != given for own, given in sides):
        raise UsageError(
            f"The corpus is {corpus.source} to {corpus.target}. Choose its direction in read_corpus."
        )


def read_corpus(
    corpus: CorpusSource, *, source: str | None = None, target: str | None = None, encoding: str | None = None
) -> Corpus:
    """Open a corpus in the direction from `source` to `target`. Give them if it leaves a choice."""
    tags = tags_as_given(source, target)
    source, target = (parse_language(language) if language else None for language in (source, target))
    return Corpus(corpus, ReadOptions(source, target, encoding), tags)


def _file(path: FilePath) -> File:
    return standard_input() if os.fspath(path) == "-" else path


def _files_of(name: FilePath, options: ReadOptions) -> _Files:
    path = Path(name)
    if os.fspath(name) == "-" or (path.exists() and not path.is_dir()):
        return (_file(name),)
    sides = sides_of_prefix(path, options)
    if not sides and suffix_of(path) in {*FORMATS_BY_SUFFIX, *FOREIGN_SUFFIXES}:
        raise InputError(f"{path} does not exist. Check the name.")
    return files_of_prefix(path, sides, options)


def _open(files: _Files, options: ReadOptions) -> PairStream:
    return read_file(files[0], options) if len(files) == 1 else read_two_files(*files, options)


def _can_read(member: Member, options: ReadOptions) -> bool:
    try:
        _open(member.files(options), options)
    except InputError:
        return False
    return True


def _is_pipe(file: File) -> bool:
    return not isinstance(file, str | os.PathLike) or (Path(file).exists() and not Path(file).is_file())


def warn_if_reversed(head: Sequence[Annotated | Located], options: ReadOptions) -> None:
    """Warn if the scripts show that a file which names no languages has its target first."""
    source, target = options.source, options.target
    if not (head and source and target) or is_unspaced(source) == is_unspaced(target):
        return
    from xindaya.text.words import CJK_CHARACTER

    in_source, in_target = (
        sum(bool(CJK_CHARACTER.search(str(pair[side]))) for pair in head) for side in (0, 1)
    )
    expected, other = (in_source, in_target) if is_unspaced(source) else (in_target, in_source)
    if other > len(head) / 2 > expected:
        options.tell(
            f"{head[0][2]} names no languages, so its first column is read as {source}, but it looks "
            f"like {target}. Swap `source=` and `target=`, or add a header.",
            warning=True,
        )


def as_corpus(corpus: Corpus | CorpusSource) -> Corpus:
    """Return a corpus that is open already, or open one with the languages that its files name."""
    return corpus if isinstance(corpus, Corpus) else read_corpus(corpus)
