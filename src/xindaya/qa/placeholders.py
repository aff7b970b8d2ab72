"""Compare the placeholders of a translation with those of its source."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

import regex

from xindaya.core.types import NOWHERE, Fault, Span
from xindaya.formats.documents.catalogues.message_format import has_lone_apostrophe
from xindaya.qa.placeholder_syntax import Placeholder, Style, is_surely_placeholder
from xindaya.text.edits import blanked
from xindaya.text.syntax import COUNT

Quoting = Literal["", "icu", "java"]
"""What an apostrophe quotes. In ICU it is only a brace, and in Java's MessageFormat all up to the next."""

_COUNT = regex.compile(COUNT)
_ICU_TYPES = frozenset("number date time spellout ordinal duration list".split())
_ALLOW_NO_SPACE = frozenset({"python-brace", "csharp", "java", "perl-brace", "rust", "c++"})
_JAVA_QUOTE = regex.compile(r"''|('(?:[^']|'')*+'?)")
_ICU_QUOTE = regex.compile(r"''|('[{}](?:[^']|'')*+'?)")
_BRACE = regex.compile(r"[{}]")


def counts_among(found: Sequence[Placeholder], choosers: Collection[str], style: Style) -> list[Placeholder]:
    """Return the placeholders that may be a plural's count, if their program lets a form leave that out."""
    if "python" in style.flags and any(one.is_unnumbered for one in found):
        return []
    return (
        [one for one in found if one.name in choosers or one.name == "n" or "count" in one.name.lower()]
        or [one for one in found if _COUNT.fullmatch(one.text)]
        or (list(found) if len({one.argument for one in found}) == 1 else [])
    )


def lost_placeholders(
    wanted: Sequence[Placeholder],
    found: Sequence[Placeholder],
    offered: Sequence[Placeholder],
    counts: Sequence[Placeholder] = (),
) -> list[Placeholder]:
    """Return a placeholder for each argument that a translation must show and does not.

    One of the `counts` may be left out. `offered` has the placeholders of all the source's plural forms.
    """
    own, present, passed = (_by_argument(some) for some in (wanted, found, offered))
    lost = [one for argument, one in own.items() if argument not in present]
    spared = next((one.argument for one in counts if one.argument not in present), None)
    lost = [one for one in lost if one.argument != spared]
    # Chinese may word every count as the source does one, with {singular} in place of {plural}.
    if len(present.keys() - own.keys()) >= len(lost) and present.keys() <= passed.keys():
        return [one for one in lost if one.family == "printf"]
    return lost


def _by_argument(found: Sequence[Placeholder]) -> dict[tuple[str, str], Placeholder]:
    return {one.argument: one for one in found if one.family not in ("stray", "escape")}


def placeholder_faults(
    target: str,
    found: Sequence[Placeholder],
    lost: Sequence[Placeholder],
    offered: Sequence[Placeholder],
    style: Style,
) -> Iterator[Fault]:
    """Report the placeholders that are lost, and those of a translation that its program will not fill in.

    `offered` has the placeholders of all the source's plural forms, since the program passes them to each.
    """
    by_argument: dict[tuple[str, str], list[Placeholder]] = {}
    for one in offered:
        by_argument.setdefault(one.argument, []).append(one)
    added = {
        one.text: one
        for one in found
        if one.argument not in by_argument and one.family not in ("stray", "escape", "reference")
        if is_surely_placeholder(target, one, style) and not _is_percentage(one, offered)
    }
    # A translation may spell out the message that its source refers to.
    for one in (one for one in lost if one.family == "reference"):
        yield Fault("markup", f"The reference {one.text} is missing. Check that this is meant.", one.span)
    lost = [one for one in lost if one.family != "reference"]
    if lost and added:
        message = f"The translation has {_listed(added.values())} in place of {_listed(lost)}."
        yield Fault(
            "placeholder", f"{message} Copy placeholders exactly as the source has them.", lost[0].span
        )
    elif lost:
        message = f"The translation lacks {_listed(lost)}. Copy placeholders exactly as the source has them."
        yield Fault("placeholder", message, lost[0].span)
    elif added:
        is_percent = style.is_formatted and any(one.type.startswith(" ") for one in added.values())
        remedy = "Write a percent sign as %%." if is_percent else "Take it out: nothing will fill it in."
        yield Fault("placeholder", f"The source has no {_listed(added.values())}. {remedy}", NOWHERE)
    elif fault := _misspelt(found, by_argument, style):
        yield fault


def _is_percentage(one: Placeholder, offered: Sequence[Placeholder]) -> bool:
    """Tell whether this can be Turkish for 5%, in a message whose source has no numbered placeholder."""
    return (
        one.family == "numbered" and one.name > "2" and not any(own.family == "numbered" for own in offered)
    )


def _misspelt(
    found: Sequence[Placeholder], by_argument: dict[tuple[str, str], list[Placeholder]], style: Style
) -> Fault | None:
    """Return the first fault of placeholders that take the right arguments."""
    for one in found:
        own = by_argument.get(one.argument)
        if one.family == "stray" and not own:
            return Fault("placeholder", "A percent sign begins no placeholder. Write it as %%.", NOWHERE)
        if own and not any(_has_type(one, other) for other in own):
            remedy = "Copy it as the source has it."
            if one.type.startswith(" "):
                remedy = "Take out the space, or write a percent sign as %%."
            elif one.is_unnumbered and len(found) > 1 and "python" not in style.flags:
                remedy = "Keep the source's order, or number the placeholders, as in %2$s."
            return Fault(
                "placeholder",
                f"{one.text} stands where the program passes {own[0].text}. {remedy}",
                own[0].span,
            )
    for family in ("printf", "braces"):
        kinds, own_kinds = (
            {one.is_unnumbered for one in some if one.family == family and one.name.isdecimal()}
            for some in (found, [one for own in by_argument.values() for one in own])
        )
        if family == "printf" and "python" in style.flags and False in kinds - own_kinds:
            return Fault(
                "placeholder", "Python cannot number placeholders. Keep the source's order.", NOWHERE
            )
        # Java counts the unnumbered ones apart.
        if len(kinds) > 1 and len(own_kinds) == 1 and "java-printf" not in style.flags:
            return Fault(
                "placeholder", "Some placeholders are numbered and some not. Number them all.", NOWHERE
            )
        if family == "braces" and True in kinds - own_kinds and not style.flags & {"python-brace", "rust"}:
            return Fault("placeholder", "A placeholder has lost its number. Put it back.", NOWHERE)
    for one in found:
        own = by_argument.get(one.argument, [])
        if one.family in ("braces", "mustache") and own and _is_spaced(one) not in map(_is_spaced, own):
            message = f"{one.text} is spaced differently from {own[0].text}."
            if style.flags & _ALLOW_NO_SPACE or (one.family == "braces" and one.name.isdecimal()):
                return Fault("placeholder", f"{message} Copy it exactly.", own[0].span)
            return Fault(
                "markup", f"{message} Some programs will not fill it in, so copy it exactly.", own[0].span
            )
    return None


def _has_type(one: Placeholder, own: Placeholder) -> bool:
    """Tell whether a placeholder fits the source's. In braces, a format may be added or left out."""
    is_optional = one.family == "braces" and (not one.type or (not own.type and one.type in _ICU_TYPES))
    return one.type == own.type or is_optional


def _is_spaced(placeholder: Placeholder) -> bool:
    inside = placeholder.text.strip("{}")
    return inside != inside.strip()


def repeat_faults(wanted: Sequence[Placeholder], found: Sequence[Placeholder]) -> Iterator[Fault]:
    """Warn of a placeholder that a translation has more often or less often than its source."""
    own, counts = (Counter(one.argument for one in some) for some in (wanted, found))
    for one in _by_argument(wanted).values():
        if 0 < counts[one.argument] != own[one.argument]:
            times = f"{counts[one.argument]} of {one.text}, and the source {own[one.argument]}"
            yield Fault("markup", f"The translation has {times}. Check that this is meant.", one.span)


def brace_faults(
    source: str, target: str, wanted: Sequence[Placeholder], found: Sequence[Placeholder], quoting: Quoting
) -> Iterator[Fault]:
    """Report a brace that is left over and an apostrophe that quotes, unless the source has the like."""
    quoted = _quoted(target, found, quoting)
    if _has_stray_brace(target, found) and not _has_stray_brace(source, wanted):
        yield Fault("syntax", "A brace is no part of a placeholder. Close it, or take it out.", NOWHERE)
    elif quoted and not _quoted(source, wanted, quoting):
        message = f"An apostrophe turns {quoted[0].text} into plain text. Double it, or write ’."
        yield Fault("syntax", message, NOWHERE)
    elif quoting == "java" and has_lone_apostrophe(target) and not has_lone_apostrophe(source):
        yield Fault("markup", "Java will not print a lone apostrophe here. Double it, or write ’.", NOWHERE)


def _has_stray_brace(text: str, placeholders: Sequence[Placeholder]) -> bool:
    """Tell whether a text has a brace that is no part of a placeholder, and is not quoted."""
    rest = blanked(text, (one.span for one in placeholders))
    return bool(_BRACE.search(rest) and _BRACE.search(regex.sub(r"'[{}]+'|\{'.'\}", "", rest)))


def _quoted(text: str, placeholders: Sequence[Placeholder], quoting: Quoting) -> list[Placeholder]:
    """Return the placeholders that an apostrophe turns into plain text."""
    if not quoting or "'" not in text:
        return []
    quotes = (_JAVA_QUOTE if quoting == "java" else _ICU_QUOTE).finditer(text)
    unquoted = blanked(text, (Span(*found.span()) for found in quotes if found[1]))
    return [one for one in placeholders if one.family == "braces" and unquoted[one.span.start] == " "]


def _listed(placeholders: Collection[Placeholder]) -> str:
    texts = [one.text[:60] for one in placeholders]
    return ", ".join(texts[:5]) + ", …" * (len(texts) > 5)
