"""Calls that the tests of every format's `Entries` share."""

from xindaya import Translation
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.registry import parse_document, parse_entries


def _request(data, source, target):
    data = data.encode() if isinstance(data, str) else data
    return DocumentInput("tea", data, source=source, target=target.partition("-")[0], tag=target)


def read_source(format, data, target="de", source="en"):
    return parse_entries(_request(data, source, target), format)


def read_target(format, data, source, target="de"):
    """The entries of a translation, opened as a project opens them."""
    language = source.request.source if source.is_multilingual else target.partition("-")[0]
    entries = parse_entries(_request(data, language, target), format)
    entries.align_with(source)
    return entries


def open_filter(format, data, target="de"):
    return parse_document(_request(data, "en", target), format)


def filtered(format, data, target="de"):
    """The filter's output, where a translation is its source with each `e` as `é`. It needs no pipeline."""
    document, translations = open_filter(format, data, target), []
    for segment in (fragment.segment for fragment in document.fragments):
        kept = {at for one in (*segment.constraints,) for at in range(*one.span)}
        is_icu = "plural," in segment.text
        letters = (
            "é" if c == "e" and at not in kept and not is_icu else c for at, c in enumerate(segment.text)
        )
        translations.append(Translation("".join(letters), marks=segment.marks))
    return document.write(translations, "en")


def texts_of(entries):
    """The texts of each entry that has any, and may be translated."""
    return {
        key: dict(one.texts) for key, one in entries.entries.items() if not (one.is_empty or one.is_locked)
    }
