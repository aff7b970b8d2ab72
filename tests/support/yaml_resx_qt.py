"""Builders of YAML, resx and Qt catalogues, and their rows in the filters' contract."""

from xml.sax.saxutils import escape, quoteattr

import yaml
from lxml import etree

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.registry import parse_entries


def entries_of(data, format, name="file", **options):
    data = data.encode() if isinstance(data, str) else data
    return parse_entries(DocumentInput(name, data, **options), format)


def texts_of(entries):
    """Each entry's text, or its forms if it has several."""
    return {key: entry.texts.get("", dict(entry.texts)) for key, entry in entries.entries.items()}


def resource(name, text, comment=None, attributes=' xml:space="preserve"'):
    note = "" if comment is None else f"\n    <comment>{escape(comment)}</comment>"
    return (
        f"\n  <data name={quoteattr(name)}{attributes}>\n    <value>{escape(text)}</value>{note}\n  </data>"
    )


def resx(*resources):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<root>{"".join(resources)}\n</root>\n'


def message(source, translation=None, more="", attributes="", kind=None):
    """A Qt message. Its translation is XML, and with None it is unfinished."""
    kind = "unfinished" if translation is None else kind
    lines = [f"<source>{escape(source)}</source>", more]
    lines += ["<translation" + f' type="{kind}"' * bool(kind) + f">{translation or ''}</translation>"]
    return (
        f"\n    <message{attributes}>"
        + "".join(f"\n        {one}" for one in lines if one)
        + "\n    </message>"
    )


def ts(language=None, **contexts):
    body = "".join(f"\n<context>\n    <name>{name}</name>{xml}\n</context>" for name, xml in contexts.items())
    label = f' language="{language}"' if language else ""
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n<TS version="2.1"{label}>{body}\n</TS>\n'


def _shape(value):
    if isinstance(value, dict):
        return {key: _shape(one) for key, one in value.items()}
    return list(map(_shape, value)) if isinstance(value, list) else isinstance(value, str) or value


def _elements(data):
    return [(one.tag, one.get("name")) for one in etree.fromstring(data).iter("*") if one.tag != "byte"]


CONTRACT_ROWS = {
    "yaml": (
        lambda data: _shape(yaml.safe_load(data)),
        lambda texts: yaml.safe_dump(
            {f"s{key}": text for key, text in texts.items()}, sort_keys=False
        ).encode(),
        "message",
    ),
    "resx": (
        _elements,
        lambda texts: resx(*(resource(f"s{key}", text) for key, text in texts.items())).encode(),
        "message",
    ),
    "qt": (_elements, lambda texts: ts(Shop="".join(map(message, texts.values()))).encode(), "message"),
}
"""These formats' rows in the filters' contract: what must not change, a builder, and the kind of unit."""
