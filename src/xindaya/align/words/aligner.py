"""The public API of word alignment: an `Aligner` to train, save and load, and the `Alignments` it finds."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import overload

from xindaya.align.words import methods, storage
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.links import Decoded
from xindaya.align.words.data.text import InputCorpus, TextBlock, TextPairs, WordSplitter
from xindaya.align.words.inspection import AlignmentModel
from xindaya.align.words.joint.model import JointAligner
from xindaya.align.words.results import gold as scoring
from xindaya.align.words.results.alignment import Alignment, as_html, as_svg, giza_lines, words_line
from xindaya.align.words.results.lexicon import LexiconEntry, check_table_name, entries
from xindaya.align.words.shared import options
from xindaya.align.words.shared.history import History, Iteration
from xindaya.align.words.shared.options import Direction, Format, LinkRequest, Method, Symmetrization
from xindaya.align.words.storage import Description
from xindaya.compute.blocks import tracked
from xindaya.compute.chunks import Runner
from xindaya.compute.cluster import runner_for
from xindaya.compute.scratch import Handle
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import base, parse_language
from xindaya.core.progress import log
from xindaya.corpus.corpus import Corpus, check_direction
from xindaya.formats.jsonl import json_line
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import File, write_lines
from xindaya.formats.tables import write_table

_NOTHING_TO_LEARN = (
    "No pair has words on both sides, within the limit, so nothing was learnt. Check the corpus."
)


class Aligner:
    """A trained word aligner, which can link new pairs. It is safe across threads.

    Get one from `train_aligner`, `load_aligner` or `Alignments.aligner`.
    """

    def __init__(self, description: Description, trained: methods.Trained) -> None:
        self._description, self._trained = description, trained

    def __repr__(self) -> str:
        return f"<Aligner {self.method}, {self.direction}>"

    @property
    def method(self) -> str:
        return self._description.method

    @property
    def direction(self) -> str:
        """The direction that it was trained for. The method `best` can link in any direction."""
        return self._description.direction

    @property
    def source(self) -> str | None:
        return self._description.source

    @property
    def target(self) -> str | None:
        return self._description.target

    @property
    def tokenized(self) -> bool:
        return self._description.tokenized

    @property
    def lowercase(self) -> bool:
        return self._description.lowercase

    @property
    def history(self) -> tuple[Iteration, ...]:
        """The likelihood at each iteration of training."""
        return self._description.history

    def align(
        self,
        pairs: TextPairs,
        *,
        direction: Direction | None = None,
        symmetrize: Symmetrization | None = None,
        tokenized: bool | None = None,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> Alignments:
        """Link the words of any pairs, without training. By default they are tokenised as in training."""
        request = options.request_of(self.method, direction or self.direction, symmetrize)
        self._require(request.direction)
        if isinstance(pairs, Corpus):
            self._check_languages(pairs)
        description = replace(self._description, tokenized=self.tokenized if tokenized is None else tokenized)
        with runner_for(threads, cluster) as runner:
            text = InputCorpus(pairs, *_splitters(description), options.most_words(self.method), runner)
            self._warn_if_unknown(text)
            return _alignments(text, CorpusIndex(text.bitext, runner), request, self)

    def model(self, direction: str | None = None) -> AlignmentModel:
        """Return the "forward" or the "reverse" model, to read its tables. The default is the first."""
        if isinstance(self._trained, JointAligner):
            raise UsageError(
                "The method best has scores, not tables of probabilities. Train hmm or an IBM model."
            )
        direction = direction or options.directions_of(self.direction)[0]
        if direction not in options.directions_of("both"):
            raise UsageError(f"A model is forward or reverse, not {direction!r}.")
        self._require(direction)
        return AlignmentModel(self._trained.models[direction], *_splitters(self._description))

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the aligner to a folder, which `load_aligner` opens."""
        storage.save(Path(folder), self._description, self._trained, overwrite)

    def _require(self, direction: str) -> None:
        if self.method != "best" and self.direction not in ("both", direction):
            raise UsageError(
                f"This aligner has only the {self.direction} direction. Ask for that, or train both."
            )

    def _warn_if_unknown(self, text: InputCorpus) -> None:
        known = self._trained.vocabularies
        for side, numbers, own in zip(known._fields, known.find(text.bitext), known, strict=True):
            counts = getattr(text.bitext.vocabularies, side).counts
            if counts[numbers == len(own)].sum() > counts[1:].sum() / 2:
                message = "Most %s words are new to this aligner. Check the text's direction%s."
                hint = ", and give `tokenized=False` if it is not tokenised" if text.source.tokenized else ""
                log.warning(message, side, hint)

    def _check_languages(self, corpus: Corpus) -> None:
        for side in ("source", "target"):
            own, given = getattr(self, side), getattr(corpus, side)
            if own and given and base(own) != base(given):
                mismatch = f"This aligner's {side} is {own}, and the corpus's is {given}."
                raise UsageError(f"{mismatch} Check `source=` and `target=`.")


def load_aligner(folder: str | os.PathLike[str]) -> Aligner:
    """Open an aligner that was saved in a folder."""
    return Aligner(*storage.load(Path(folder)))


def train_aligner(
    pairs: TextPairs,
    *,
    method: Method = "best",
    direction: Direction = "both",
    iterations: int | Mapping[str, int] | None = None,
    source: str | None = None,
    target: str | None = None,
    tokenized: bool = False,
    lowercase: bool | None = None,
    dictionary: bool = True,
    threads: int | None = None,
    cluster: str | None = None,
) -> Aligner:
    """Train a word aligner on pairs of texts. By default, case is kept only in tokenised text."""
    description = _describe(pairs, method, direction, source, target, tokenized, lowercase)
    schedule = options.schedule_of(method, iterations)
    with runner_for(threads, cluster) as runner:
        aligner = _train(pairs, description, schedule, dictionary, runner)[2]
    if aligner is None:
        raise InputError(_NOTHING_TO_LEARN)
    if isinstance(aligner._trained, JointAligner):
        aligner._trained.forget_corpus()
    return aligner


def align_words(
    pairs: TextPairs,
    *,
    method: Method = "best",
    direction: Direction = "both",
    symmetrize: Symmetrization | None = None,
    iterations: int | Mapping[str, int] | None = None,
    source: str | None = None,
    target: str | None = None,
    tokenized: bool = False,
    lowercase: bool | None = None,
    dictionary: bool = True,
    threads: int | None = None,
    cluster: str | None = None,
) -> Alignments:
    """Train a word aligner on the pairs and link their words, reading them only once."""
    description = _describe(pairs, method, direction, source, target, tokenized, lowercase)
    request = options.request_of(method, direction, symmetrize)
    schedule = options.schedule_of(method, iterations)
    with runner_for(threads, cluster) as runner:
        text, index, aligner = _train(pairs, description, schedule, dictionary, runner)
        return _alignments(text, index, request, aligner)


def _describe(
    pairs: TextPairs,
    method: str,
    direction: str,
    source: str | None,
    target: str | None,
    tokenized: bool,
    lowercase: bool | None,
) -> Description:
    options.check_choice("direction", direction, Direction)
    source, target = (parse_language(language) if language else None for language in (source, target))
    if isinstance(pairs, Corpus):
        check_direction(pairs, source, target)
        source, target = source or pairs.source, target or pairs.target
    lowercase = not tokenized if lowercase is None else lowercase
    return Description(method, direction, source, target, bool(tokenized), bool(lowercase))


def _splitters(description: Description) -> tuple[WordSplitter, WordSplitter]:
    source = WordSplitter(description.source, description.tokenized, description.lowercase)
    return source, replace(source, language=description.target)


def _train(
    pairs: TextPairs, description: Description, schedule: Mapping[str, int], dictionary: bool, runner: Runner
) -> tuple[InputCorpus, CorpusIndex, Aligner | None]:
    """Read and index the pairs, and train on them. The aligner is None if no pair can be aligned."""
    text = InputCorpus(pairs, *_splitters(description), options.most_words(description.method), runner)
    index, history = CorpusIndex(text.bitext, runner), History(is_shown=True)
    if not index.size:
        return text, index, None
    trained = methods.train(index, description.method, description.direction, schedule, dictionary, history)
    return text, index, Aligner(replace(description, history=tuple(history.iterations)), trained)


def _alignments(
    text: InputCorpus, index: CorpusIndex, request: LinkRequest, aligner: Aligner | None
) -> Alignments:
    decoder = aligner._trained.decoder(index, request) if aligner and index.size else None
    return Alignments(text, index.links(decoder), request.direction, aligner)


class Alignments(Sequence[Alignment]):
    """The word links of a corpus: one `Alignment` for each pair that was given, in order."""

    def __init__(
        self, text: InputCorpus, links: list[Handle[Decoded]], direction: str, aligner: Aligner | None
    ) -> None:
        self._text, self._links, self._direction, self._aligner = text, links, direction, aligner
        self._loaded: tuple[int, TextBlock, Decoded] | None = None

    @property
    def aligner(self) -> Aligner:
        """The aligner that found these links."""
        if self._aligner is None:
            raise InputError(_NOTHING_TO_LEARN)
        return self._aligner

    @property
    def direction(self) -> str:
        """The direction of the links: "forward", "reverse", or "both" if they were symmetrised."""
        return self._direction

    def __len__(self) -> int:
        return len(self._text)

    def __repr__(self) -> str:
        return f"<Alignments of {len(self):,} pairs>"

    @overload
    def __getitem__(self, index: int) -> Alignment: ...

    @overload
    def __getitem__(self, index: slice) -> list[Alignment]: ...

    def __getitem__(self, index: int | slice) -> Alignment | list[Alignment]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        wanted, number = divmod(range(len(self))[index], self._text.block_size)
        loaded = self._loaded
        if not loaded or loaded[0] != wanted:
            loaded = self._loaded = wanted, self._text.blocks[wanted](), self._links[wanted]()
        _, block, (links, scores) = loaded
        source, target = block.sources[number], block.targets[number]
        score = math.nan if scores is None else float(scores[number])
        return Alignment(
            source=source,
            target=target,
            source_spans=tuple(self._text.source.spans(source)),
            target_spans=tuple(self._text.target.spans(target)),
            links=tuple(links.of_pair(number)),
            log_probability=None if math.isnan(score) else score,
        )

    def write(
        self, output: File, *, format: Format | None = None, first: int | None = None, overwrite: bool = False
    ) -> None:
        """Write the links to a path, atomically, or to a binary stream.

        With no format, the path's suffix chooses one, and the default is Pharaoh's. A drawing shows only the
        `first` pairs.
        """
        format = format or options.format_of(output)
        options.check_format(format, self._direction)
        options.check_first(first, format)
        _require_file(output)
        with open_output(output, overwrite=overwrite) as stream:
            if format == "pharaoh":
                stream.writelines(block().links.pharaoh() for block in self._links)
            elif format in ("svg", "html"):
                draw = as_svg if format == "svg" else as_html
                stream.write(draw(self[: first or options.DRAWN_PAIRS], len(self)).encode())
            else:
                write_lines(stream, self._lines(format))

    def _lines(self, format: Format) -> Iterator[str]:
        for number, alignment in enumerate(tracked("Writing", len(self), "pairs", self), 1):
            if format == "giza":
                yield giza_lines(alignment, number, self._direction == "forward")
            else:
                yield words_line(alignment) if format == "words" else json_line(alignment.to_dict())

    def score(self, gold: File, *, encoding: str | None = None) -> scoring.AlignmentScore:
        """Compare the links of the first pairs with a file of reference links."""
        _require_file(gold)
        return score_against(self, scoring.read_gold(gold, encoding))

    def lexicon(self, *, min_links: int = 1) -> list[LexiconEntry]:
        """Return the pairs of words with at least `min_links` links, commonest source word first."""
        return list(entries(self._text.bitext, self._links, min_links))

    def write_lexicon(self, output: File, *, min_links: int = 1, overwrite: bool = False) -> None:
        """Write the lexicon as CSV, XLSX or JSON Lines, by the file's suffix, and otherwise as TSV."""
        _require_file(output)
        check_table_name(output)
        rows = (
            (source, target, links, float(f"{forward:.4g}"), float(f"{reverse:.4g}"))
            for source, target, links, forward, reverse in entries(self._text.bitext, self._links, min_links)
        )
        write_table(output, rows, LexiconEntry._fields, overwrite=overwrite)


def _require_file(file: object) -> None:
    is_file = isinstance(file, str | os.PathLike) or hasattr(file, "closed")
    if not is_file or isinstance(file, io.TextIOBase):
        raise UsageError("Give a path, or a binary stream such as sys.stdout.buffer.")


def score_against(alignments: Alignments, gold: scoring.Gold) -> scoring.AlignmentScore:
    """Score the first pairs against reference links that have been read, after checking that they fit."""
    first = alignments[: len(gold.pairs)]
    lengths = [(len(pair.source_spans), len(pair.target_spans)) for pair in first]
    scoring.check_fit(gold, len(alignments), lengths)
    by_spaces = WordSplitter(None, tokenized=True, lowercase=False).spans
    if lengths != [(len(by_spaces(pair.source)), len(by_spaces(pair.target))) for pair in first]:
        message = "The text was tokenised anew. If %s counts words between spaces, give `tokenized=True`."
        log.warning(message, gold.name)
    return scoring.score(gold, (pair.links for pair in first))
