"""Read a file or a list into sentences, with the ends of their paragraphs and any catalogue's keys."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import closest, describe, find_language, is_unspaced
from xindaya.core.progress import log, track
from xindaya.core.types import Segment
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.json.filter import Json
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.registry import (
    MULTILINGUAL,
    TEXT,
    format_of,
    open_document,
    parse_entries,
    read_document,
    refuse_unread_keys,
)
from xindaya.formats.plain import File, name_of, parted_at_cr, read_lines, standard_input
from xindaya.text.detection import detect_language
from xindaya.text.edits import blanked
from xindaya.text.icu import find_choices
from xindaya.text.protected import find_protected
from xindaya.text.sentences import split_sentences
from xindaya.text.wrapping import unwrap

TextSource = File | Iterable[str]
Name = tuple[str, ...]

MOST_SENTENCES = 1_000_000
_ID_FIELDS = ("id", "key")


class MessageKey(NamedTuple):
    """The place of a text in a catalogue, which is the same in every language."""

    name: Name
    """The message's path. It is empty for one that must not be paired, such as a fuzzy one."""
    form: str | None
    """The plural category, where the format has a message for each."""
    message: int
    """The message's number in the file."""
    part: int
    """The index of this text among the parts that `|` separates."""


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


def read_text(
    given: TextSource, language: str | None, presplit: bool, encoding: str | None, *, in_folder: bool = False
) -> SplitText:
    """Read one side and split it into sentences. A language that is not given is detected.

    A table that is no catalogue is read by its cells `in_folder`, and otherwise by its lines.
    """
    if isinstance(given, str | os.PathLike | io.IOBase):
        file = standard_input() if str(given) == "-" else cast(File, given)
        name, paragraphs = name_of(file), _read(file, presplit, encoding, language, in_folder)
        language = language or paragraphs.language
    else:
        name, presplit, lines = "The list", True, list(cast(Iterable[str], given))
        if not all(isinstance(line, str) for line in lines):
            raise UsageError("Give each side as a file, or as a list of strings.")
        paragraphs = _Paragraphs(list(map(Segment, lines)))
    lines = [paragraph.text for paragraph in paragraphs.segments]
    if not language:
        if language := detect_language("\n".join(lines)):
            log.info("%s is read as %s.", name, describe(language))
    # Only the script is sure enough to contradict the user.
    elif is_unspaced(language) and (found := detect_language("\n".join(lines))) and not is_unspaced(found):
        message = "%s looks like %s, not %s. Check `source=` and `target=`."
        log.warning(message, name, describe(found), describe(language))
    if presplit:
        # A blank line ends the paragraph before it.
        ends = [not following.strip() for _, following in pairwise([*lines, "end"])]
        text = SplitText([line.strip() for line in lines], ends, language, paragraphs.format, paragraphs.keys)
    else:
        text = _split(paragraphs, language)
    if len(text.sentences) > MOST_SENTENCES:
        raise InputError(f"{name} has over {MOST_SENTENCES:,} sentences. Align it in parts.")
    if not text.filled():
        log.warning("%s has no text, so nothing can be paired.", name)
    return text


def _read(
    file: File, presplit: bool, encoding: str | None, language: str | None, in_folder: bool
) -> _Paragraphs:
    refuse_unread_keys(file)
    format = format_of(file)
    is_path = isinstance(file, str | os.PathLike)
    if (
        format in MULTILINGUAL
        and is_path
        and not presplit
        and (column := _column(file, format, encoding, language))
    ):
        return column
    if format != TEXT and (in_folder or format not in ("csv", "tsv")):
        document = open_document(file, format, encoding, source=language)
        if not isinstance(document, Catalogue):
            return _Paragraphs([fragment.segment for fragment in document.fragments], document.source, format)
        keyed = list(_keyed_paragraphs(document))
        return _Paragraphs([one for _, one in keyed], document.source, format, [key for key, _ in keyed])
    lines = list(read_lines(file, encoding, languages=[language] if language else ()))
    # A stray CR must not shift the numbers of the lines, but an old Mac file has no other line end.
    if not presplit or len(lines) == 1:
        lines = list(parted_at_cr(lines))
    return _Paragraphs(list(map(Segment, lines if presplit else unwrap("\n".join(lines)).text.split("\n"))))


def _column(file: File, format: str, encoding: str | None, language: str | None) -> _Paragraphs | None:
    """Return one language of a file that holds several, or None for a table that names none."""
    request = DocumentInput(name_of(file), read_document(file, format), encoding, target=language)
    if (catalogue := parse_entries(request, format)) is None:
        return None
    is_translation = language and any(not entry.is_empty for entry in catalogue.entries.values())
    original = find_language(catalogue.source_language or "")
    is_source = not is_translation and (not language or (original and closest(language, [original])))
    forms = [
        (MessageKey((key,), form or None, number, 0), Segment(text))
        for number, (key, entry) in enumerate(catalogue.entries.items())
        if is_source or entry.state != State.NEEDS_REVIEW
        for form, text in (entry.original if is_source else entry.texts).items()
    ]
    return _Paragraphs([text for _, text in forms], language or original, format, [key for key, _ in forms])


def _keyed_paragraphs(catalogue: Catalogue) -> Iterator[tuple[MessageKey, Segment]]:
    """Yield each text of a catalogue after its key."""
    ids = _record_ids(catalogue.messages)
    for number, message in enumerate(catalogue.messages):
        if message.key[:-1] in ids and message.key[-1] in _ID_FIELDS:
            continue
        name = tuple(ids.get(message.key[:end], piece) for end, piece in enumerate(message.key, 1))
        form = message.form
        if form is None and isinstance(catalogue, Json):
            name, form = _without_lone_form(name)
        for part, fragment in enumerate(message.fragments):
            yield MessageKey(name, form, number, part), fragment.segment


def _without_lone_form(name: Name) -> tuple[Name, str | None]:
    """Split `item_other` into its name and its form. Without an `item_one`, it is read as no plural."""
    *parents, last = name or ("",)
    if last.endswith("_other"):
        return (*parents, last.removesuffix("_other")), "other"
    return (tuple(parents), "other") if parents and last == "other" else (name, None)


def _record_ids(messages: Sequence[Message]) -> dict[Name, str]:
    """Return the id of each record in a list, as `{"id": "save", "label": "Save"}`, if they all differ."""
    ids = {
        message.key[:-1]: message.source
        for message in messages
        if len(message.key) > 1 and message.key[-1] in _ID_FIELDS and message.key[-2].isdecimal()
    }
    return ids if len({(record[:-1], id) for record, id in ids.items()}) == len(ids) else {}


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
