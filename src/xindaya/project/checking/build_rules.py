"""The faults that `msgfmt`, `lrelease` and Android's `aapt` find in a file that parses."""

import re
from collections.abc import Iterator

from xindaya.core.types import NOWHERE, Fault
from xindaya.core.units import State
from xindaya.formats.documents.catalogues.android.resources import (
    open_resources,
    resource_key,
    shared_names,
    text_resources,
)
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry, Forms
from xindaya.formats.po import form_count, forms_by_count

_FEWEST_TO_BLAME_THE_HEADER = 3
# An escape, or a run in double quotes, in which an apostrophe needs none.
_ESCAPED = re.compile(r'\\.|"(?:[^"\\]|\\.)*+"?', re.DOTALL)


def header_fault(catalogue: Entries) -> Fault | None:
    """Return the fault of a PO file's Plural-Forms: it is not valid, or it fits none of the plurals."""
    plurals = [
        one.texts for one in catalogue.entries.values() if SINGLE not in one.texts and not one.is_empty
    ]
    forms, count, sizes = (
        forms_by_count(catalogue.numbering),
        form_count(catalogue.numbering),
        set(map(len, plurals)),
    )
    if plurals and not (forms and max(forms) < count):
        message = "The header has no valid Plural-Forms, so no form can be chosen. Add the language's."
    elif len(plurals) >= _FEWEST_TO_BLAME_THE_HEADER and len(sizes) == 1 and count not in sizes:
        message = (
            f"The header has nplurals={count}, and all {len(plurals):,} plurals have {min(sizes)} forms. "
            "Correct Plural-Forms, or the plurals."
        )
    else:
        return None
    return Fault("plural", message, NOWHERE)


def surplus_fault(catalogue: Entries) -> Fault | None:
    """Warn if most plurals of a Qt file have more forms than Qt has, as they may by CLDR's rule.

    `lrelease` drops the last ones.
    """
    count = form_count(catalogue.numbering)
    sizes = [
        len(one.texts) for one in catalogue.entries.values() if SINGLE not in one.texts and not one.is_empty
    ]
    longer = sum(size > count for size in sizes)
    if not count or longer < max(_FEWEST_TO_BLAME_THE_HEADER, len(sizes) / 2):
        return None
    message = f"{longer:,} plurals have more forms than Qt's {count} here. Check that the first fit."
    return Fault("agreement", message, NOWHERE)


def uncompiled_keys(catalogue: Entries) -> set[str]:
    """Return the keys of the fuzzy entries of a PO file that is mostly finished. `msgfmt` leaves those out.

    A file that is mostly fuzzy is a machine's draft, which is of use only with `--use-fuzzy`.
    """
    fuzzy = {key for key, entry in catalogue.entries.items() if entry.state == State.NEEDS_REVIEW}
    return (
        fuzzy if 2 * len(fuzzy) < sum(not entry.is_empty for entry in catalogue.entries.values()) else set()
    )


def line_break_faults(original: Forms, entry: Entry) -> Iterator[Fault]:
    """Report a line break at an edge of only one side of a PO entry."""
    first = next(iter(original.values()))
    for edge, has in (("begin", str.startswith), ("end", str.endswith)):
        if any(text and has(text, "\n") != has(first, "\n") for text in entry.texts.values()):
            sides = ("source", "translation") if has(first, "\n") else ("translation", "source")
            message = f"The {sides[0]} {edge}s with \\n, and the {sides[1]} does not. Make them alike."
            yield Fault("syntax", message, NOWHERE)


def unescaped_apostrophes(catalogue: Entries) -> Iterator[tuple[str, Fault]]:
    """Yield the key of each Android string that has an apostrophe with no backslash, and its fault."""
    data = catalogue.request.data
    if not re.search(rb"(?<!\\)'|&apos;|&#39;", data):
        return
    root = open_resources(catalogue.request).root
    shared = shared_names(root)
    for resource in text_resources(root):
        name = resource_key(resource, shared)
        for index, string in enumerate(
            resource.iterchildren("item") if resource.tag != "string" else [resource]
        ):
            key = f"{name}[{index}]" if resource.tag == "string-array" else name
            if key in catalogue.entries and "'" in _ESCAPED.sub("", "".join(map(str, string.itertext()))):
                yield (
                    key,
                    Fault(
                        "syntax", "Android refuses an apostrophe with no backslash. Write \\' or ’.", NOWHERE
                    ),
                )
