"""Read a file or a list into sentences, with the ends of their paragraphs and any catalogue's keys."""

import io
import os
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

from xindaya.align.sentences.keys import MessageKey, keyed_paragraphs
from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import describe, is_unspaced
from xindaya.core.progress import log, track
from xindaya.core.types import Segment
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.registry import TEXT, format_of, open_document, refuse_unread_keys
from xindaya.formats.plain import File, name_of, parted_at_cr, read_lines, standard_input
from xindaya.text.detection import detect_language
from xindaya.text.edits import blanked
from xindaya.text.icu import find_choices
from xindaya.text.protected import find_protected
from xindaya.text.sentences import split_sentences
from xindaya.text.wrapping import unwrap

TextSource = File | Iterable[str]

MOST_SENTENCES = 1_000_000


class SplitText(NamedTuple):
    """One side of an alignment: its sentences, and which of them end a paragraph."""

    sentences: list[str]
    ends_paragraph: list[bool]
    language: str | None
    format: str = TEXT
    keys: Sequence[MessageKey] = ()
    """The key of each sentence, if the text is a catalogue."""

    def filled(self) -> list[int]:
        """Return the indices of the sentences that are not blank."""
        return [index for index, sentence in enumerate(self.sentences) if sentence.strip()]

    def without_blanks(self) -> "SplitText":
        """Return the text without its blank sentences."""
        return self.selected(self.filled())

    def selected(self, indices: Sequence[int]) -> "SplitText":
        """Return a text of only the sentences at these indices."""
        sentences, ends = [self.sentences[at] for at in indices], [self.ends_paragraph[at] for at in indices]
        return SplitText(sentences, ends, self.language)

    def joined(self, indices: Sequence[int]) -> str:
        """Join some sentences. Chinese and Japanese need no space after their own punctuation."""
        is_tight = is_unspaced(self.language or "")
        return "".join(
            one if is_tight and not one[-1].isalnum() and not one[-1].isascii() else f"{one} "
            for one in (self.sentences[at] for at in indices)
        ).rstrip()


class _Paragraphs(NamedTuple):
    """The paragraphs of a file, before they are split into sentences."""

    segments: Sequence[Segment]
    language: str | None = None
    """The language, if the file names it."""
    format: str = TEXT
    keys: Sequence[MessageKey] = ()


def read_text(given: TextSource, language: str | None, presplit: bool, encoding: str | None) -> SplitText:
    """Read one side and split it into sentences. A language that is not given is detected."""
    if isinstance(given, str | os.PathLike | io.IOBase):
        file = standard_input() if str(given) == "-" else cast(File, given)
        name, paragraphs = name_of(file), _read(file, presplit, encoding, language)
        language = language or paragraphs.language
    else:
        name, presplit = "The list", True
        paragraphs = _Paragraphs([Segment(_checked(line)) for line in given])
    lines = [paragraph.text for paragraph in paragraphs.segments]
    if not language:
        if language := _detected(lines):
            log.info("%s is read as %s.", name, describe(language))
    # Only the script is sure enough to contradict the user.
    elif is_unspaced(language) and (found := _detected(lines)) and not is_unspaced(found):
        message = "%s looks like %s, not %s. Check `source=` and `target=`."
        log.warning(message, name, describe(found), describe(language))
    if presplit:
        text = _by_line(lines, language)._replace(format=paragraphs.format, keys=paragraphs.keys)
    else:
        text = _split(paragraphs, language)
    if len(text.sentences) > MOST_SENTENCES:
        raise InputError(f"{name} has over {MOST_SENTENCES:,} sentences. Align it in parts.")
    if not text.filled():
        log.warning("%s has no text, so nothing can be paired.", name)
    return text


def _read(file: File, presplit: bool, encoding: str | None, language: str | None) -> _Paragraphs:
    refuse_unread_keys(file)
    if (format := format_of(file)) != TEXT:
        document = open_document(file, format, encoding, source=language)
        if not isinstance(document, Catalogue):
            return _Paragraphs([fragment.segment for fragment in document.fragments], document.source, format)
        keyed = list(keyed_paragraphs(document))
        return _Paragraphs([one for _, one in keyed], document.source, format, [key for key, _ in keyed])
    lines = list(read_lines(file, encoding, languages=[language] if language else ()))
    # A stray CR must not shift the numbers of the lines, but an old Mac file has no other line end.
    if not presplit or len(lines) == 1:
        lines = list(parted_at_cr(lines))
    return _Paragraphs(list(map(Segment, lines if presplit else unwrap("\n".join(lines)).text.split("\n"))))


def _checked(line: object) -> str:
    if not isinstance(line, str):
        raise UsageError("Give each side as a file, or as a list of strings.")
    return line


def _detected(lines: Sequence[str]) -> str | None:
    return detect_language("\n".join(lines))


def _by_line(lines: list[str], language: str | None) -> SplitText:
    is_before_blank = [not following.strip() for _, following in pairwise([*lines, "end"])]
    return SplitText([line.strip() for line in lines], is_before_blank, language)


def _split(paragraphs: _Paragraphs, language: str | None) -> SplitText:
    """Split as for translation, so that the pairs will match in a memory."""
    keys: list[MessageKey] = []
    text = SplitText([], [], language, paragraphs.format, keys)
    with track("Finding sentences", len(paragraphs.segments), "paragraphs") as advance:
        for number, paragraph in enumerate(paragraphs.segments):
            sentences = _sentences(paragraph, language or "en", is_message=bool(paragraphs.keys))
            text.sentences.extend(sentences)
            text.ends_paragraph.extend(at == len(sentences) for at in range(1, len(sentences) + 1))
            keys += list(paragraphs.keys[number : number + 1]) * len(sentences)
            advance(1)
            if len(text.sentences) > MOST_SENTENCES:
                break
    return text


def _sentences(paragraph: Segment, language: str, *, is_message: bool) -> list[str]:
    # Each language has its own plural branches, so only the whole of an ICU message translates another.
    if is_message and find_choices(paragraph.text):
        return [" ".join(paragraph.text.split())]
    whole = [constraint.span for constraint in paragraph.constraints]
    whole += find_protected(blanked(paragraph.text, whole, "\n"))
    return [span.of(paragraph.text) for span in split_sentences(paragraph.text, language, sorted(whole))]
