"""Apple's format strings, whose variables (`%#@files@`) each stand for the plural forms of one argument."""

import re
from collections.abc import Iterator
from itertools import count

from xindaya.formats.documents.catalogues.entries import Forms
from xindaya.formats.documents.catalogues.message_syntax import is_printf
from xindaya.text.plural_rules import CATEGORIES

SYNTAX = "objc-format"
SPECIFIER = re.compile(
    r"%%|%(?:(?P<number>\d{1,2})\$)?(?:#@(?P<variable>\w{1,100})@|(?P<label>\(\w{1,60}\))?"
    r"(?P<format>[-+#0]{0,4}\d{0,3}(?:\.\d{1,3})?(?P<type>(?:hh?|ll?|[qLztj])?[@aAcCdDeEfFgGiosSuUxXp])))"
)
"""A placeholder, a reference to a variable, or `%%`. Xcode's `label` names an argument for translators."""

# Each form is resolved with every variable, which takes time for their number squared.
_MOST_VARIABLES = 32


def syntax_of(texts: Forms) -> str:
    """Return `SYNTAX` if an entry is formatted, and "" if a percent sign in it is only that."""
    text = " ".join(texts.values())
    if "%" not in text:
        return ""
    return (
        SYNTAX if "#@" in text or is_printf(SPECIFIER.sub(_simplified, text) if "(" in text else text) else ""
    )


def _simplified(specifier: re.Match[str]) -> str:
    return "%@" if specifier["label"] else specifier[0]


def joined(*steps: str) -> str:
    """Return the name of a form from the steps that lead to it, such as `device:mac` and `one`."""
    return "/".join(filter(None, steps))


def variable_of(form: str) -> str | None:
    """Return the path of a form's variable, if it has one: `device:mac/files` for `device:mac/files/one`."""
    steps = form.split("/")
    for index, step in enumerate(steps[:-1]):
        if ":" not in step and (step not in CATEGORIES or ":" not in steps[index + 1]):
            return "/".join(steps[: index + 1])
    return None


def variables_of(texts: Forms) -> dict[str, dict[str, str]]:
    """Return the forms of each variable of an entry, by the variable's path."""
    variables: dict[str, dict[str, str]] = {}
    for form, text in texts.items():
        if path := variable_of(form):
            variables.setdefault(path, {})[form] = text
    return variables


def resolved(texts: Forms) -> dict[str, str]:
    """Return an entry's forms as whole format strings, in which every argument has its number.

    The form of a variable is put into the text that refers to it, with `other` for any further variable. So a
    translation can be compared with its source, whatever it calls its variables, and if it has none.
    """
    variables = variables_of(texts)
    if len(variables) > _MOST_VARIABLES:
        return dict(texts)
    whole = {}
    for form, text in texts.items():
        if variable_of(form):
            continue
        # A .stringsdict has variables for each device, and a string catalogue one set for all of them.
        own = {path.rpartition("/")[2]: path for path in variables if path.rpartition("/")[0] in (form, "")}
        general = {name: texts.get(f"{path}/other", "") for name, path in own.items()}
        unused = dict(general)
        whole[form] = _expanded(text, count(1), unused)
        for name in (name for name in own if name not in unused):
            whole.pop(form, None)
            for variant, words in variables[own[name]].items():
                key = variant if variant.startswith(form) else joined(form, variant)
                whole[key] = _expanded(text, count(1), {**general, name: words})
    return whole


def _expanded(text: str, numbers: Iterator[int], variables: dict[str, str]) -> str:
    """Number a text's arguments and put its variables in. Each is taken from `variables` as it is used."""

    def replacement(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return found[0]
        number = int(found["number"] or next(numbers))
        if found["variable"] in variables:
            return _expanded(variables.pop(found["variable"]), count(number), variables)
        return f"%{number}${found['format']}" if found["format"] else f"%{number}$#@{found['variable']}@"

    return SPECIFIER.sub(replacement, text)
