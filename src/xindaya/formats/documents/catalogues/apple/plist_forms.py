"""Find the forms in an entry of a `.stringsdict`, and write the XML for some forms."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xindaya.formats.documents.catalogues.apple.variables import joined
from xindaya.formats.documents.catalogues.entries import Forms
from xindaya.formats.documents.catalogues.xml_codes import text_of
from xindaya.formats.xml import Element, escape
from xindaya.text.plural_rules import CATEGORIES

_FORMAT, _RULE, _TYPE = (
    "NSStringLocalizedFormatKey",
    "NSStringFormatSpecTypeKey",
    "NSStringFormatValueTypeKey",
)
_KINDS = {"NSStringDeviceSpecificRuleType": "device", "NSStringVariableWidthRuleType": "width"}
_VARIANT_RULES = {kind: rule for rule, kind in _KINDS.items()}
_PLURAL, _GENDER = "NSStringPluralRuleType", "NSStringGenderRuleType"

Plist = dict[str, "Plist | str"]


class Item(NamedTuple):
    """A `<key>` of a dictionary, and the element after it."""

    key: Element
    value: Element


class Parts(NamedTuple):
    """The elements of one entry that a translation may change."""

    forms: dict[str, Item]
    types: dict[str, Element]
    """The `<string>` that gives the type of each variable's argument, by the variable's path."""


class UnpairedError(Exception):
    """A dictionary's keys and values do not alternate. Its argument is the first element out of place."""


def items(dictionary: Element) -> Iterator[tuple[str, Item]]:
    """Yield each item of a `<dict>` after its name."""
    children = dictionary.iterchildren("*")
    for key in children:
        value = next(children, None)
        if key.tag != "key" or value is None or value.tag == "key":
            raise UnpairedError(key)
        yield string_of(key), Item(key, value)


def string_of(element: Element) -> str:
    """Return the text of a `<key>` or a `<string>`."""
    return text_of(element) if len(element) else element.text or ""


def parts_of(entry: Item) -> Parts:
    """Find an entry's format strings, the forms of its variables, and its variants for devices and widths."""
    parts = Parts({}, {})
    _read(entry, "", parts)
    return parts


def _read(item: Item, path: str, parts: Parts) -> None:
    if item.value.tag == "string":
        parts.forms[path] = item
    for name, inner in items(item.value) if item.value.tag == "dict" else ():
        if name == _FORMAT:
            _read(inner, path, parts)
        elif inner.value.tag != "dict":
            continue
        elif name in _KINDS:
            for variant, one in items(inner.value):
                _read(one, joined(path, f"{_KINDS[name]}:{variant}"), parts)
        else:
            _read_variable(dict(items(inner.value)), joined(path, name), parts)


def _read_variable(own: dict[str, Item], path: str, parts: Parts) -> None:
    rule, type = own.pop(_RULE, None), own.pop(_TYPE, None)
    if type:
        parts.types[path] = type.value
    kind = "gender:" if rule and rule.value.text == _GENDER else ""
    for name, item in own.items():
        if item.value.tag == "string" and (kind or name in CATEGORIES):
            parts.forms[f"{path}/{kind}{name}"] = item


def as_plist(texts: Forms, types: Mapping[str, str]) -> Plist:
    """Return the dictionary of an entry that has some forms. `types` has that of each variable, by path."""
    entry: Plist = {}
    for form, text in texts.items():
        node, steps, path = entry, form.split("/") if form else [], ""
        while steps and (kind := steps[0].partition(":")[0]) in _VARIANT_RULES and ":" in steps[0]:
            node = _child(_child(node, _VARIANT_RULES[kind]), steps[0].partition(":")[2])
            path = joined(path, steps.pop(0))
        if not steps:
            node[_FORMAT] = text
            continue
        if len(steps) == 1:
            # A plural from another format has no variable. Xcode calls the one that it makes up `value`.
            node.setdefault(_FORMAT, "%#@value@")
            steps.insert(0, "value")
        kind, _, category = steps[1].rpartition(":")
        type = types.get(joined(path, steps[0]), "lld")
        _child(node, steps[0]).update({_RULE: _GENDER if kind else _PLURAL, _TYPE: type, category: text})
    return entry


def _child(node: Plist, name: str) -> Plist:
    child = node.setdefault(name, {})
    assert isinstance(child, dict)
    return child


def item_xml(name: str, value: Plist | str, line: str, indent: str, *, is_variant: bool = False) -> str:
    """Return a key and its value as XML. `line` is the line end and the indent that stand before the key."""
    if is_variant and isinstance(value, dict) and value.keys() == {_FORMAT}:
        value = value[_FORMAT]
    key = f"<key>{escape(name)}</key>{line}"
    if isinstance(value, str):
        return f"{key}<string>{escape(value)}</string>"
    inner = line + indent
    content = "".join(
        inner + item_xml(*one, inner, indent, is_variant=name in _KINDS) for one in value.items()
    )
    return f"{key}<dict>{content}{line}</dict>"
