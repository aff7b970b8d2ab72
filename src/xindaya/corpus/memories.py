"""The pairs of the files that translators' tools keep: TMX, XLIFF and PO."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from xindaya.core.errors import InputError
from xindaya.core.languages import base, closest, find_language, script
from xindaya.corpus.direction import Located, Reading, Request, choose, match, oriented
from xindaya.formats.plain import File, name_of
from xindaya.formats.rows import HEAD_ROWS

if TYPE_CHECKING:
    from xindaya.formats.xml import Unit

_HEAD_UNITS = 1000
_SHORTEST_DETECTED = 200
_Texts = tuple[int, dict[str, str]]


def read_tmx_pairs(file: File, request: Request) -> Reading:
    from xindaya.formats.tmx import read_tmx

    return _pick(read_tmx(file, request.encoding), name_of(file), request)


def read_xliff_pairs(file: File, request: Request) -> Reading:
    from xindaya.formats.xliff import read_xliff
    from xindaya.formats.xml import Unit

    name = name_of(file)

    def units() -> Iterator[Unit]:
        skipped = 0
        for entry in read_xliff(file, request.encoding):
            if entry.source.text.strip():
                skipped += not entry.is_translated
                if entry.is_translated:
                    yield Unit(entry.line, [entry.source, entry.target])
        _tell_skipped(skipped, "untranslated segments", name, request)

    first = next(rest := units(), None)
    if first is None:
        return Reading(None, None, iter(()))
    source, target = (find_language(variant.language or "") for variant in first.variants)
    if source and target and source != target:
        # Each <file> of version 1.2 has languages of its own.
        return _pick(chain([first], rest), name, request)
    pairs = ((unit.variants[0].text, unit.variants[1].text, name, unit.line) for unit in chain([first], rest))
    return oriented(Reading(source, target, pairs), request, f"{name}, line {first.line}: the file")


def read_po_pairs(file: File, request: Request) -> Reading:
    from xindaya.formats.po import read_po, singular_and_plural_forms

    name, (header, entries) = name_of(file), read_po(file, request.encoding)
    singular, plural = singular_and_plural_forms(header)

    def pairs() -> Iterator[Located]:
        skipped = 0
        for line, entry in entries:
            texts = [(entry.msgid, entry.msgstr)]
            if forms := entry.msgstr_plural:
                texts = [(entry.msgid, forms.get(singular, "")), (entry.msgid_plural, forms.get(plural, ""))]
            texts = [pair for pair in dict.fromkeys(texts) if all(pair) and not entry.fuzzy]
            skipped += not texts
            yield from ((source, target, name, line) for source, target in texts)
        _tell_skipped(skipped, "fuzzy or untranslated entries", name, request)

    head = list(islice(rest := pairs(), HEAD_ROWS))
    source, target = (find_language(header.get(key, "")) for key in ("X-Source-Language", "Language"))
    # PO has no standard field for the source. By custom it is English, unless the user or the text disagrees.
    is_plain = 2 * sum(pair[0].isascii() for pair in head) > len(head)
    is_english = is_plain and base(target or "en") != "en"
    claimed = [language for language in request.languages if not (target and closest(language, [target]))]
    if not source and is_plain and target and claimed and _confirms_english(claimed, head):
        source = "en"
    reading = Reading(source, target, chain(head, rest))
    turned = oriented(reading, request, f"{name}, line 1: the catalogue")
    if source or not is_english:
        return turned
    return turned._replace(source="en") if turned is reading else turned._replace(target="en")


def _confirms_english(claimed: list[str], head: list[Located]) -> bool:
    """The user says that the msgids are English, or says otherwise of a text that plainly is."""
    if "en" in map(base, claimed):
        return True
    from xindaya.text.detection import detect_language

    sample = " ".join(pair[0] for pair in head)
    return len(sample) > _SHORTEST_DETECTED and detect_language(sample, claimed) == "en"


def _tell_skipped(count: int, what: str, name: str, request: Request) -> None:
    if count:
        request.tell(f"{name}: left out {what}: {count:,}.")


def _pick(units: Iterable["Unit"], name: str, request: Request) -> Reading:
    """The first units settle the languages. One that is asked for and is not among them is waited for."""
    texts = (_by_language(unit, name) for unit in units)
    head = list(islice(texts, _HEAD_UNITS))
    if not head:
        return Reading(None, None, iter(()))
    place, skipped = f"{name}, line {head[0][0]}: the file", 0
    found = dict.fromkeys(language for _, unit in head for language in unit)
    while not _has_languages(list(found), request) and (later := next(texts, None)):
        # No earlier unit can hold a pair, so none is kept.
        skipped, head = skipped + len(head), [later]
        found.update(dict.fromkeys(later[1]))
    languages = _distinct(list(found), head, request)
    # Each unit has its own source first, and a memory that was merged holds both directions.
    sources = Counter(closest(next(iter(unit)), languages) for _, unit in head if unit)
    usual = max(sources, key=sources.__getitem__, default=None)
    source, target = choose(languages, request, place, usual_source=usual)

    @lru_cache(maxsize=256)
    def sides(languages: tuple[str, ...]) -> tuple[str | None, str | None]:
        # Another region may stand in, but Simplified Chinese may not for Traditional.
        first, second = match(languages, source, target)
        is_whole = first and second and (script(first), script(second)) == (script(source), script(target))
        return (first, second) if is_whole else (None, None)

    def pairs(skipped: int) -> Iterator[Located]:
        for line, unit in chain(head, texts):
            first, second = sides(tuple(unit))
            if not first or not second:
                skipped += 1
            elif unit[first].strip() or unit[second].strip():
                yield unit[first], unit[second], name, line
        _tell_skipped(skipped, f"units without both {source} and {target}", name, request)

    return Reading(source, target, pairs(skipped))


def _by_language(unit: "Unit", name: str) -> _Texts:
    texts: dict[str, str] = {}
    for spelling, text in unit.variants:
        if not spelling:
            raise InputError(
                f'{name}, line {unit.line}: a text has no language. Add one, such as xml:lang="en".'
            )
        if language := find_language(spelling):
            texts.setdefault(language, text)
    return unit.line, texts


def _has_languages(found: Sequence[str], request: Request) -> bool:
    served = [language for language in match(found, request.source, request.target) if language]
    return len(found) > 1 and len(served) == len(request.languages)


def _distinct(found: list[str], head: list[_Texts], request: Request) -> list[str]:
    """Memories that were merged spell one language in several ways, but never two ways in one unit."""
    kept = [language for language in found if language in request.languages]
    for language in found:
        twin = closest(language, kept)
        if (
            not twin
            or script(twin) != script(language)
            or (twin != language and any(twin in unit and language in unit for _, unit in head))
        ):
            kept.append(language)
    return sorted(kept, key=found.index)
