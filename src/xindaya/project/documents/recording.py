"""Write a bitext as the lines of the lock file, and read it back from them.

The lines are in the order of the target, one for each source sentence and each that a person added.
No line has a number that another paragraph's edit would change, so git merges edits to different paragraphs.
A line's details are words that each start with a sign:

    ¶      It opens a paragraph of the target.
    §X     Its source paragraph comes next in the source, and has the layout X.
    <X >X  The sketches of the source and of the target. The target's length follows its sketch.
    (X )X  The hashes of the inline codes of the source and of the target.
    /X     The line breaks and tabs before the source sentence.
    &X     It is translated together with the line before. X is the hash of all those sources.
    "X     The text, if it has no letters and so is not read back from the target.

Where a person has moved a paragraph, a line with no sentence keeps its place in the source.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from urllib.parse import quote, unquote

from xindaya.core.units import State
from xindaya.project.documents.bitext import OWN_KEY, Bitext, SentencePair, SourceParagraph, SourceSentence
from xindaya.project.documents.sketches import sketch_as_text, sketch_from_text
from xindaya.project.hashing import word_hashes
from xindaya.project.records import Author, FileRecord, UnitRecord
from xindaya.text.sequences import longest_rising

_SKETCH_LENGTH = len(sketch_as_text(0))
_STATES = list(State)


def as_record(bitext: Bitext) -> FileRecord:
    """Return the record of a bitext."""
    return FileRecord(list(_lines(bitext)), bitext.layout)


def _lines(bitext: Bitext) -> Iterator[UnitRecord]:
    pairs = _with_deleted_in_place(bitext.pairs)
    firsts = {pair.sources[0].paragraph: at for at, pair in reversed(list(enumerate(pairs))) if pair.sources}
    opened = {at: number for number, at in longest_rising(firsts.items())}
    waiting, paragraph = deque(enumerate(bitext.paragraphs)), None
    for at, pair in enumerate(pairs):
        signs = []
        if pair.paragraph not in (None, paragraph):
            signs, paragraph = ["¶"], pair.paragraph
        if at in opened:
            while waiting[0][0] < opened[at]:
                yield _place_holder(waiting.popleft()[1])
            signs.append(f"§{waiting.popleft()[1].layout}")
        yield from _pair_lines(pair, signs)
    yield from (_place_holder(one) for _, one in waiting)


def _with_deleted_in_place(pairs: list[SentencePair]) -> list[SentencePair]:
    """Put each pair that the target lacks after the last of its source paragraph, or of an earlier one."""
    last = {pair.sources[0].paragraph: pair for pair in pairs if pair.sources and pair.paragraph is not None}
    absent = defaultdict(list)
    for pair in (one for one in pairs if one.paragraph is None):
        absent[pair.sources[0].paragraph].append(pair)
    after: dict[SentencePair | None, list[SentencePair]] = defaultdict(list)
    before = None
    for number in sorted({*last, *absent}):
        before = last.get(number, before)
        after[before] += sorted(absent.get(number, ()), key=lambda pair: pair.sources[0].number)
    present = (one for pair in pairs if pair.paragraph is not None for one in (pair, *after.get(pair, ())))
    return [*after[None], *present]


def _place_holder(paragraph: SourceParagraph) -> UnitRecord:
    key = paragraph.sentences[0].key.rpartition("@")[0]
    return UnitRecord(f"{key}@0", State.NEW, Author.MODEL, "", "", details=f"§{paragraph.layout}")


def _pair_lines(pair: SentencePair, signs: list[str]) -> Iterator[UnitRecord]:
    own = [*signs, f">{sketch_as_text(pair.sketch)}{pair.length}", *_given(")", pair.codes)]
    own += _given('"', quote(pair.text) if pair.paragraph is None else "")
    if not pair.sources:
        yield UnitRecord(OWN_KEY, pair.state, pair.author, "", pair.hash, details=" ".join(own))
    for at, source in enumerate(pair.sources):
        details = [f"&{pair.source_hash}"] if at else own
        details += [
            f"<{sketch_as_text(source.sketch)}",
            *_given("(", source.codes),
            *_given("/", source.breaks),
        ]
        words = (source.words or word_hashes(source.text)) if pair.is_human else ""
        hashes = source.hash, pair.hash, words, pair.close_match
        yield UnitRecord(source.key, pair.state, pair.author, *hashes, " ".join(details))


def _given(sign: str, value: str) -> list[str]:
    return [sign + value] if value else []


def from_record(record: FileRecord) -> Bitext:
    """Return the bitext that a record describes. Its pairs have no texts or spans.

    After a merge of two branches, several pairs may have the same source sentence.
    """
    bitext, paragraph = Bitext(layout=record.details), 0
    lines = [(unit, {word[0]: word[1:] for word in unit.details.split()}) for unit in record.units]
    sentences = _source_sentences(lines, bitext.paragraphs)
    for unit, details in lines:
        paragraph += "¶" in details
        sources = (sentences[unit.key],) if unit.key in sentences else ()
        before = bitext.pairs[-1] if bitext.pairs else None
        if "&" in details and sources and before and before.key.startswith(unit.key.rpartition("@")[0]):
            before.sources += sources
            before.state = max(before.state, unit.state, key=_STATES.index)
        elif sources or unit.target:
            sketch, length = details.get(">", "")[:_SKETCH_LENGTH], details.get(">", "")[_SKETCH_LENGTH:]
            pair = SentencePair(sources, unit.state, unit.author, unit.close_match, unit.target)
            pair.length, pair.sketch = int(length) if length.isdecimal() else 0, sketch_from_text(sketch)
            pair.codes, pair.text = details.get(")", ""), unquote(details.get('"', ""))
            pair.paragraph = paragraph if pair.hash and not (pair.text and sources) else None
            bitext.pairs.append(pair)
    for pair in bitext.pairs:
        pair.close_match = pair.close_match if pair.state == State.NEEDS_REVIEW else ""
    return bitext


def _source_sentences(
    lines: list[tuple[UnitRecord, dict[str, str]]], paragraphs: list[SourceParagraph]
) -> dict[str, SourceSentence]:
    """Add the source's paragraphs to a list, and return their sentences by key."""
    layouts = {unit.key.rpartition("@")[0]: details["§"] for unit, details in lines if "§" in details}
    held: dict[str, dict[int, tuple[UnitRecord, dict[str, str]]]] = {key: {} for key in layouts}
    for unit, details in lines:
        key, _, number = unit.key.rpartition("@")
        if unit.source and number.isdecimal():
            held.setdefault(key, {})[int(number)] = unit, details
    sentences: dict[str, SourceSentence] = {}
    for key, own in ((key, own) for key, own in held.items() if own):
        paragraph = SourceParagraph([], layouts.get(key, ""))
        for place, (unit, details) in sorted(own.items()):
            sketch, codes, breaks = (
                sketch_from_text(details.get("<", "")),
                details.get("(", ""),
                details.get("/", ""),
            )
            sentence = SourceSentence(
                unit.key, len(paragraphs), place, unit.source, sketch, codes, breaks, unit.words
            )
            paragraph.sentences.append(sentences.setdefault(unit.key, sentence))
        paragraphs.append(paragraph)
    return sentences
