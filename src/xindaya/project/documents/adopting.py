"""Take a translation that has no record for people's work, and find what it has yet to translate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from xindaya.core.languages import base
from xindaya.core.units import State
from xindaya.project.documents.bitext import Bitext, SentencePair, SourceParagraph, SourceSentence
from xindaya.project.documents.pairing import Counterparts, Pairing
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.sketches import similarity, union, word_count
from xindaya.project.records import Author
from xindaya.qa.untranslated import untranslated_words
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import LETTER, WORD

_LONGEST_NAME = 3
"""The most words in a name, which is rightly the same in a translation."""
_FEWEST_WORDS_COMPARED, _ALIKE_IF_COPIED = 10, 0.85


def adopt(paragraphs: list[SourceParagraph], source: ParsedFile, target: ParsedFile) -> Bitext | None:
    """Pair a target with its source, or return None if that cannot be done with confidence.

    A source sentence that the target lacks, or has only a copy of, gets no translation that stays.
    """
    pairing = Pairing(source, target)
    if not pairing.is_confident:
        return None
    found: dict[int, list[Counterparts]] = defaultdict(list)
    for one in pairing.sentences():
        found[one.target].append(one)
    pairs = [pair for at in range(len(target.units)) for pair in _pairs(at, found[at], paragraphs, target)]
    copies = [pair for pair in pairs if _is_copy(pair)]
    is_a_copy = len(copies) > 0.9 * len(pairs)
    unfinished = _in_unfinished_stretches(pairs, source, target)
    for pair in copies:
        if not any(one.has_words for one in pair.sources):
            pair.state, pair.author = State.NEW, Author.MODEL
        elif is_a_copy or (pair in unfinished and _is_prose(pair, source, target)):
            pair.state, pair.author, pair.is_untranslated = State.NEW, Author.MODEL, True
    for pair in pairs:
        # It may have a few words of a person's, so it stays theirs, and the lock file will keep it.
        if _is_near_copy(pair) and _is_prose(pair, source, target):
            pair.is_untranslated = True
    for index in source.covered_by(target):
        pairs += (
            SentencePair((one,), State.TRANSLATED, Author.PERSON) for one in paragraphs[index].sentences
        )
    return Bitext(paragraphs, pairs)


def _pairs(
    paragraph: int, found: Sequence[Counterparts], sources: Sequence[SourceParagraph], target: ParsedFile
) -> Iterator[SentencePair]:
    """Yield the pairs of a target's paragraph, with one of its own for each sentence that has no source."""
    by_start, end = {one.span.start: one for one in found}, 0
    for span in target.sentence_spans(paragraph):
        if span.start < end:
            continue
        sentences: tuple[SourceSentence, ...] = ()
        if one := by_start.get(span.start):
            span = one.span
            sentences = tuple(own for own in sources[one.source].sentences if own.span in one.sentences)
        end = span.end
        yield SentencePair(sentences, State.TRANSLATED, Author.PERSON).found_at(target, paragraph, span)


def _is_copy(pair: SentencePair) -> bool:
    return "".join(pair.text.split()) == "".join("".join(one.text for one in pair.sources).split())


def _in_unfinished_stretches(
    pairs: Sequence[SentencePair], source: ParsedFile, target: ParsedFile
) -> set[SentencePair]:
    """Return the copies that stand with a copied sentence. Elsewhere, a translator chose to keep a name."""
    runs = (list(run) for is_copy, run in groupby(pairs, _is_copy) if is_copy)
    return {
        pair
        for run in runs
        if any(not _may_be_name(one.text) and _is_prose(one, source, target) for one in run)
        for pair in run
    }


def _may_be_name(text: str) -> bool:
    """Tell whether a text is in a script with capitals, and is no sentence, as `GitHub Pages` is."""
    words = [word for word in WORD.findall(text) if LETTER.search(word)]
    return text.lower() != text.upper() and not text.endswith(tuple(".!?。！？")) and not _is_sentence(words)


def _is_sentence(words: Sequence[str]) -> bool:
    return len(words) > _LONGEST_NAME and any(word.islower() for word in words)


def _is_near_copy(pair: SentencePair) -> bool:
    """Tell whether a long text has nearly all its source's words, as a copy of an older version has."""
    source = union(one.sketch for one in pair.sources)
    return (
        word_count(source) >= _FEWEST_WORDS_COMPARED and similarity(source, pair.sketch) >= _ALIKE_IF_COPIED
    )


def _is_prose(pair: SentencePair, source: ParsedFile, target: ParsedFile) -> bool:
    """Tell whether a copy of the source is more than a name or code, and so needs a translation."""
    assert pair.paragraph is not None
    if base(source.language) == base(target.language):
        return False
    segment = target.units[pair.paragraph].source
    text = pair.span.of(blanked(segment.text, (one.span for one in segment.constraints)))
    text = blanked(text, find_protected(text))
    words = [word for word in WORD.findall(text) if LETTER.search(word)]
    return _is_sentence(words) or any(untranslated_words(text, text, source.language, target.language))
