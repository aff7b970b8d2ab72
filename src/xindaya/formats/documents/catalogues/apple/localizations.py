"""Turn one language's part of a string catalogue's entry into forms, and forms into such a part.

The forms are what Xcode compiles: a substitution's `%arg` is its argument, such as `%2$lld`, and the
reference to it has that number too. They then say all that is needed to write the part again, under any key.
"""

import re
from collections.abc import Iterator
from typing import Any

from xindaya.core.units import State
from xindaya.formats.documents.catalogues.apple.variables import SPECIFIER, joined, variable_of, variables_of
from xindaya.formats.documents.catalogues.entries import SINGLE, Forms

Localization = dict[str, Any]

_ITEM = "item:"
_STATE_NAMES = {
    None: "translated",
    State.TRANSLATED: "translated",
    State.APPROVED: "translated",
    State.NEW: "new",
}


def read_localization(localization: Localization) -> tuple[Forms, set[str]]:
    """Return the forms of a localization, and the states that they have in the file."""
    if len(localization) == 1 and (unit := localization.get("stringUnit")):
        return {SINGLE: "" + unit["value"]}, {unit.get("state")}
    substitutions, texts, states = localization.get("substitutions", {}), {}, set()

    def numbered(found: re.Match[str]) -> str:
        number = substitutions.get(found["variable"], {}).get("argNum")
        return f"%{number}$#@{found['variable']}@" if number else found[0]

    for form, text, state in _units(localization, ""):
        if name := variable_of(form):
            text = text.replace("%arg", _argument(substitutions.get(name, {})))
        texts[form] = SPECIFIER.sub(numbered, text)
        states.add(state)
    return texts, states


def state_of(names: set[str]) -> State:
    """Return the state of a localization, which is that of its least trusted form."""
    if "machine_translated" in names and names <= {"machine_translated", "translated"}:
        return State.MACHINE
    # Any other state, such as `needs_review`, `stale` or `new`, says that nobody has confirmed the text.
    return State.TRANSLATED if names == {"translated"} else State.NEEDS_REVIEW


def _units(node: Localization, path: str) -> Iterator[tuple[str, str, str]]:
    """Yield the name, the text and the state of each form."""
    if unit := node.get("stringUnit"):
        yield path, unit["value"], unit.get("state")
    if phrases := node.get("stringSet"):
        for index, text in enumerate(phrases["values"]):
            yield joined(path, f"{_ITEM}{index}"), text, phrases.get("state")
    for kind, variants in node.get("variations", {}).items():
        for name, variant in variants.items():
            yield from _units(variant, joined(path, name if kind == "plural" else f"{kind}:{name}"))
    for name, substitution in node.get("substitutions", {}).items():
        yield from _units(substitution, joined(path, name))


def _argument(substitution: Localization) -> str:
    number = f"{substitution['argNum']}$" if substitution.get("argNum") else ""
    return f"%{number}{substitution.get('formatSpecifier', 'lld')}"


def make_localization(
    texts: Forms, state: State | None, own: Localization, source: Localization
) -> Localization:
    """Return the localization for some forms, with its names in Xcode's order.

    A form that the old one, `own`, has already is spelt as it was there. `source` tells the type of an
    argument that the forms do not show.
    """
    name = _STATE_NAMES.get(state, "needs_review")
    old = read_localization(own)[0]
    spellings = {form: text for form, text, _ in _units(own, "") if old[form] == texts.get(form)}
    substitutions = {
        path: _substitution(path, texts, forms, own, source) for path, forms in variables_of(texts).items()
    }
    arguments = {path: _argument(substitution) for path, substitution in substitutions.items()}
    if any(
        argument != _argument(own.get("substitutions", {}).get(path, {}))
        for path, argument in arguments.items()
    ):
        spellings = {}
    localization: Localization = {"substitutions": substitutions} if substitutions else {}

    def unnumbered(found: re.Match[str]) -> str:
        return f"%#@{found['variable']}@" if found["variable"] in substitutions else found[0]

    for form, text in texts.items():
        node, steps = localization, form.split("/") if form else []
        if path := variable_of(form):
            node, steps = substitutions[path], form.removeprefix(f"{path}/").split("/")
            text = SPECIFIER.sub(lambda found: "%arg" if found[0] == arguments[path] else found[0], text)
        text = spellings.get(form, SPECIFIER.sub(unnumbered, text))
        for step in steps:
            if step.startswith(_ITEM):
                node.setdefault("stringSet", {"state": name, "values": []})["values"].append(text)
                break
            kind, _, variant = step.rpartition(":")
            node = node.setdefault("variations", {}).setdefault(kind or "plural", {}).setdefault(variant, {})
        else:
            node["stringUnit"] = {"state": name, "value": text}
    return _sorted(localization)


def _substitution(
    name: str, texts: Forms, forms: Forms, own: Localization, source: Localization
) -> Localization:
    """Work out a substitution's argument from the reference to it and from the placeholders of its forms."""
    references = (found for text in texts.values() for found in SPECIFIER.finditer(text))
    number = next((found["number"] for found in references if found["variable"] == name), None)
    known = [one.get("substitutions", {}).get(name, {}).get("formatSpecifier") for one in (source, own)]
    placeholders = (found for text in forms.values() for found in SPECIFIER.finditer(text))
    shown = [
        one["format"] for one in placeholders if one["number"] == number and one["type"] not in (None, "@")
    ]
    specifier = next(filter(None, [*(one for one in known if one in shown), *shown, *known]), "lld")
    return ({"argNum": int(number)} if number else {}) | {"formatSpecifier": specifier}


def _sorted(node: Localization) -> Localization:
    return {
        name: _sorted(value) if isinstance(value, dict) else value for name, value in sorted(node.items())
    }
