"""Check a document, paragraph by paragraph."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from xindaya.core.types import NOWHERE, Fault
from xindaya.core.units import TextUnit
from xindaya.project.checking.inspection import Inspection, Unit
from xindaya.project.documents.pairing import Pairing
from xindaya.project.documents.parsed import ParsedFile
from xindaya.qa.messages import MessageChecker
from xindaya.qa.tags import find_tags, misnested, nesting_message
from xindaya.text.edits import blanked
from xindaya.text.syntax import TEMPLATE

_WITH_HTML = ("html", "markdown", "mdx")
_WEB = (*_WITH_HTML, "epub")
# A browser closes other elements by itself, but the style of these runs on down the page.
_INLINE = frozenset(f"<{name}" for name in "a b code em i span strong sub sup u".split())
_NOT_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|```.*?(?:```|\Z)|`[^`\n]{1,500}`", re.DOTALL
)
_TEMPLATE = re.compile(TEMPLATE)
_LONGEST_QUOTED = 50


def check_document(inspection: Inspection, source: ParsedFile, target: ParsedFile, format: str) -> None:
    """Check a translation against its source. Each has its own language."""
    name, pairing = target.request.name, Pairing(source, target)
    inspection.files += 1
    if format in _WITH_HTML:
        _check_nesting(inspection, source, target)
    if not pairing.is_confident:
        message = f"Little of it matches {source.request.name}. Check that it translates that file."
        inspection.add(Unit(name, str), [Fault("missing", message, NOWHERE)])
        return
    checker = MessageChecker(source.language, target.language)
    # A link that has only moved to another paragraph is not lost.
    lost = _code_kinds(source, range(len(source.units))) - _code_kinds(target, range(len(target.units)))
    for one, other in pairing.paragraphs:
        original, translation = source.units[one], target.units[other]
        unit = Unit(
            name, partial(str, translation.place), "", {"": _prose(original)}, {"": _prose(translation)}
        )
        inspection.check(unit, checker)
        if source.reads_codes_back:
            inspection.add(unit, _code_faults(source, one, target.code_names(other), lost, format))
    paired = {one for one, _ in pairing.paragraphs}.union(source.covered_by(target))
    for original in (unit for index, unit in enumerate(source.units) if index not in paired):
        origin = f"{source.request.name}, {original.place}"
        inspection.add_missing(Unit(name, str, "", {"": original.source.text}), origin)
    paired = {other for _, other in pairing.paragraphs}
    for own in (unit for index, unit in enumerate(target.units) if index not in paired):
        fault = Fault("extra", "The source has no such paragraph. Check that this is meant.", NOWHERE)
        inspection.add(Unit(name, partial(str, own.place), "", {}, {"": own.source.text}), [fault])


def _prose(unit: TextUnit) -> str:
    """Return a paragraph with its inline code blank. A template's tags stay, since they are placeholders."""
    text, spans = unit.source.text, (one.span for one in unit.source.constraints)
    return blanked(text, (span for span in spans if not _TEMPLATE.fullmatch(span.of(text))))


def _code_kinds(file: ParsedFile, indexes: Sequence[int]) -> Counter[str]:
    return Counter(name.partition(" ")[0] for index in indexes for name in file.code_names(index))


def _code_faults(
    source: ParsedFile, index: int, found: Sequence[str], lost: Counter[str], format: str
) -> Iterator[Fault]:
    """Report the links, pictures and formatting that a paragraph has lost. `lost` is those of the whole."""
    segment, names = source.units[index].source, source.code_names(index)
    lacking = Counter(names) - Counter(found)
    # A link may lead to a translated page, so another of its kind stands in for it.
    fewer = (_code_kinds(source, [index]) - Counter(name.partition(" ")[0] for name in found)) & lost
    for mark, name in zip(segment.marks, names, strict=True):
        kind, words = name.partition(" ")[0], mark.span.of(segment.text).strip()[:_LONGEST_QUOTED]
        if not lacking[name] or not fewer[kind]:
            continue
        fewer[kind] -= 1
        if kind in ("link", "picture"):
            message = f"The {kind}{f' on {words!r}' * bool(words)} is lost or broken. Put it back."
            yield Fault("tag" if format in _WEB else "markup", message, mark.span)
        elif words and format in _WEB and not _TEMPLATE.fullmatch(mark.span.of(segment.text)):
            yield Fault("markup", f"The markup of {words!r} is lost. Check that this is meant.", mark.span)


def _check_nesting(inspection: Inspection, source: ParsedFile, target: ParsedFile) -> None:
    """Report the first inline element of HTML that is not closed in order, if all the source's are."""
    texts = [
        _NOT_MARKUP.sub(lambda found: "\n" * found[0].count("\n"), one.request.text())
        for one in (source, target)
    ]
    wanted, found = ([tag for tag in tags if tag.name in _INLINE] for tags in find_tags(*texts))
    if (tag := misnested(found)) and not misnested(wanted):
        line = texts[1].count("\n", 0, tag.span.start) + 1
        inspection.add(
            Unit(target.request.name, lambda: f"line {line}"),
            [Fault("tag", nesting_message(found, tag), NOWHERE)],
        )
