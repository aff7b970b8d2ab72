"""Read pairs from the interchange formats of translators' tools: TMX, XLIFF and PO."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from xindaya.core.errors import InputError
from xindaya.core.languages import base, closest, find_language, script
from xindaya.corpus.direction import Annotated, PairStream, ReadOptions, choose, match, oriented
from xindaya.formats.plain import File, name_of
from xindaya.formats.review import Metadata
from xindaya.formats.rows import HEAD_ROWS

if TYPE_CHECKING:
    from xindaya.formats.po_syntax import PoEntry
    from xindaya.formats.xml import TranslationUnit

_HEAD_UNITS = 1000
_SHORTEST_DETECTED = 200
_Texts = tuple[int, dict[str, str], Metadata | None]
"""A unit's line, its texts by language, and its metadata."""


def read_tmx_pairs(file: File, options: ReadOptions) -> PairStream:
    """Open a TMX memory, which may hold any number of languages."""
    from xindaya.formats.tmx import read_tmx

    return _pick(read_tmx(file, options.encoding, with_metadata=options.is_memory), name_of(file), options)


def read_xliff_pairs(file: File, options: ReadOptions) -> PairStream:
    """Open the translated segments of an XLIFF file."""
    from xindaya.formats.xliff import read_xliff

    name = name_of(file)

    def units() -> Iterator["TranslationUnit"]:
        skipped = 0
        for unit in read_xliff(file, options.encoding, with_metadata=options.is_memory):
            has_source, has_target = (bool(variant.text.strip()) for variant in unit.variants)
            # A memory must know of a row that a reviewer emptied, so that no other row takes its place.
            if has_source and (
                has_target or (options.is_memory and unit.metadata and unit.metadata.checksum)
            ):
                yield unit
            else:
                skipped += has_source
        options.tell_skipped(skipped, "untranslated segments", name)

    first = next(rest := units(), None)
    if first is None:
        return PairStream(None, None, iter(()))
    source, target = (find_language(variant.language or "") for variant in first.variants)
    if source and target and source != target:
        # Each <file> of version 1.2 has languages of its own.
        stream = _pick(chain([first], rest), name, options)
    else:
        pairs = ((one[0].text, one[1].text, name, line, found) for line, one, found in chain([first], rest))
        stream = oriented(PairStream(source, target, pairs), options, f"{name}, line {first.line}: the file")
    return stream._replace(pairs=options.wanted(stream.pairs, name))


def read_po_pairs(file: File, options: ReadOptions) -> PairStream:
    """Open the entries of a PO catalogue that are translated and not fuzzy."""
    from xindaya.formats.po import read_po, singular_and_plural_forms

    name, (header, entries) = name_of(file), read_po(file, options.encoding)
    singular, plural = singular_and_plural_forms(header)

    def pairs() -> Iterator[Annotated]:
        skipped = 0
        for line, entry in entries:
            texts = [(entry.msgid, entry.msgstr)]
            if forms := entry.msgstr_plural:
                texts = [(entry.msgid, forms.get(singular, "")), (entry.msgid_plural, forms.get(plural, ""))]
            texts = [pair for pair in dict.fromkeys(texts) if all(pair) and not entry.fuzzy]
            skipped += not texts
            if options.is_memory and texts:
                yield from ((one, other, name, line, found) for one, other, found in _forms(entry, header))
            else:
                yield from ((source, target, name, line, None) for source, target in texts)
        options.tell_skipped(skipped, "fuzzy or untranslated entries", name)

    head = list(islice(rest := pairs(), HEAD_ROWS))
    source, target = (find_language(header.get(key, "")) for key in ("X-Source-Language", "Language"))
    # PO has no standard field for the source. By custom it is English, unless the user or the text disagrees.
    is_plain = 2 * sum(pair[0].isascii() for pair in head) > len(head)
    is_english = is_plain and base(target or "en") != "en"
    claimed = [language for language in options.languages if not (target and closest(language, [target]))]
    if not source and is_plain and target and claimed and _confirms_english(claimed, head):
        source = "en"
    stream = PairStream(source, target, chain(head, rest))
    turned = oriented(stream, options, f"{name}, line 1: the catalogue")
    if source or not is_english:
        return turned
    return turned._replace(source="en") if turned is stream else turned._replace(target="en")


def _forms(entry: "PoEntry", header: Mapping[str, str]) -> Iterator[tuple[str, str, Metadata]]:
    """Yield each translation of an entry, with the key and the note that its text unit would have."""
    from xindaya.formats.po import forms_by_count, singular_and_plural_forms
    from xindaya.formats.unit_keys import po_key

    def metadata(form: int | None) -> Metadata:
        return Metadata(po_key(entry.msgctxt, entry.msgid, form), entry.note)

    if not entry.msgstr_plural:
        yield entry.msgid, entry.msgstr, metadata(None)
    singular, plural = singular_and_plural_forms(header)
    # The general plural comes last, so that it wins where no key picks a form.
    for form, text in sorted(entry.msgstr_plural.items(), key=lambda item: item[0] == plural):
        if form == singular:
            yield entry.msgid, text, metadata(form)
        # Russian's singular serves for 21 too, and Chinese has only the one form.
        if form != singular or form in forms_by_count(header.get("Plural-Forms", ""))[2:]:
            yield entry.msgid_plural, text, metadata(form)


def _confirms_english(claimed: list[str], head: list[Annotated]) -> bool:
    """Tell whether the msgids are English, either as the user says or, plainly, against what they say."""
    if "en" in map(base, claimed):
        return True
    from xindaya.text.detection import detect_language

    sample = " ".join(pair[0] for pair in head)
    return len(sample) > _SHORTEST_DETECTED and detect_language(sample, claimed) == "en"


def _pick(units: Iterable["TranslationUnit"], name: str, options: ReadOptions) -> PairStream:
    """Choose two languages of multilingual units, and give their pairs.

    The first units settle the languages. If one that is asked for is not among them, the file is read until
    it appears.
    """
    texts = (_by_language(unit, name) for unit in units)
    head = list(islice(texts, _HEAD_UNITS))
    if not head:
        return PairStream(None, None, iter(()))
    place, skipped = f"{name}, line {head[0][0]}: the file", 0
    found = dict.fromkeys(language for _, unit, _ in head for language in unit)
    while not _has_languages(list(found), options) and (later := next(texts, None)):
        # No earlier unit can hold a pair, so none is kept.
        skipped, head = skipped + len(head), [later]
        found.update(dict.fromkeys(later[1]))
    languages = _distinct(list(found), head, options)
    # Each unit has its own source first, and a memory that was merged holds both directions.
    sources = Counter(closest(next(iter(unit)), languages) for _, unit, _ in head if unit)
    usual = max(sources, key=sources.__getitem__, default=None)
    source, target = choose(languages, options, place, usual_source=usual)

    @lru_cache(maxsize=256)
    def sides(languages: tuple[str, ...]) -> tuple[str | None, str | None]:
        # Another region may stand in, but Simplified Chinese may not for Traditional.
        first, second = match(languages, source, target)
        is_whole = first and second and (script(first), script(second)) == (script(source), script(target))
        return (first, second) if is_whole else (None, None)

    def pairs(skipped: int) -> Iterator[Annotated]:
        for line, unit, metadata in chain(head, texts):
            first, second = sides(tuple(unit))
            if not first or not second:
                skipped += 1
            elif unit[first].strip() or unit[second].strip():
                yield unit[first], unit[second], name, line, metadata
        options.tell_skipped(skipped, f"units without both {source} and {target}", name)

    return PairStream(source, target, pairs(skipped))


def _by_language(unit: "TranslationUnit", name: str) -> _Texts:
    texts: dict[str, str] = {}
    for spelling, text in unit.variants:
        if not spelling:
            raise InputError(
                f'{name}, line {unit.line}: a text has no language. Add one, such as xml:lang="en".'
            )
        if language := find_language(spelling):
            texts.setdefault(language, text)
    return unit.line, texts, unit.metadata


def _has_languages(found: Sequence[str], options: ReadOptions) -> bool:
    served = [language for language in match(found, options.source, options.target) if language]
    return len(found) > 1 and len(served) == len(options.languages)


def _distinct(found: list[str], head: list[_Texts], options: ReadOptions) -> list[str]:
    """Return the languages without second spellings of one, which a merged memory has but no single unit."""
    kept = [language for language in found if language in options.languages]
    for language in found:
        twin = closest(language, kept)
        if (
            not twin
            or script(twin) != script(language)
            or (twin != language and any(twin in unit and language in unit for _, unit, _ in head))
        ):
            kept.append(language)
    return sorted(kept, key=found.index)
