"""Break one placeholder, tag or plural form of a translation, as a translator or a machine might.

It has patterns of its own, and shares none with the checks that it tries. It makes only changes that break a
program or a page: no placeholder is dropped that stands twice, nor a count from a singular, nor italics.
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping

Forms = Mapping[str, str]

_PRINTF = r"(?<!%)%(?:\d\$|\(\w+\))?(?:\.\d)?(?:ll?|z)?[sdufi@]"
_PLACEHOLDER = re.compile(
    rf'<x id="\w+"[^>]*/>|%[a-zA-Z_]{{4,}}%|{_PRINTF}|%\{{\w+\}}|\{{\{{ ?[\w.]+ ?\}}\}}'
    r"|(?<![$\w{])\{\w+\}|(?<![\d\w%])%[1-9n](?![\w$])|(?<= ):[a-z]{3,}\b"
)
_DATE = re.compile(r"%-?[YyHIMbBaAej]\b|%m\W%d|%d\W%m")
_PAIR = re.compile(r"<(?P<name>\w+)(?: [^<>]*)?(?<!/)>(?P<text>[^<>]+)</(?P=name)>")
_CHOICE = re.compile(r"\{\s*(?P<name>\w+)\s*,\s*(?P<kind>plural|select)\s*,")
_BRANCH = re.compile(r"(?<![\w=])(?P<selector>=\d|zero|one|two|few|many|other)\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_NAME = re.compile(r"[A-Za-z_]{2,}")
_FULL_WIDTH = {ord(sign): ord(sign) + 0xFEE0 for sign in "%{}<>:"}
_Seeds = Iterator[tuple[str, str]]


def seeded(
    source: Forms, target: Forms, general: str, rng: random.Random
) -> tuple[str, dict[str, str]] | None:
    """Return the name of an error and the forms with it, or None if there is nothing to break.

    `general` is the form that most counts take.
    """
    original, text = source.get("other") or [*source.values()][-1], target[general]
    makers: list[Callable[[str, str, random.Random], _Seeds]] = [_placeholders, _tags, _choices]
    seeds = [
        (name, {**target, general: new})
        for maker in makers
        for name, new in maker(original, text, rng)
        if new.strip() and new != text
    ]
    if general:
        seeds += _forms(target, general)
    return rng.choice(seeds) if seeds else None


def _placeholders(source: str, text: str, rng: random.Random) -> _Seeds:
    # A branch such as `other {files}` looks like a placeholder, and a date's fields are the translator's.
    if _DATE.search(source) or _CHOICE.search(source) or _CHOICE.search(text):
        return
    last_side = text.rfind("|")
    found = [
        one
        for one in _PLACEHOLDER.finditer(text)
        if one[0].partition('" ')[0] in source and one.start() > last_side
        if text.count(one[0], last_side + 1) == 1 or re.fullmatch(r"%[a-z@]+", one[0])
    ]
    if not found:
        return
    old = (chosen := rng.choice(found))[0]

    def changed(new: str) -> str:
        return text[: chosen.start()] + new + text[chosen.end() :]

    is_printf = re.fullmatch(_PRINTF, old)
    is_named = not is_printf or "(" in old
    yield "placeholder: dropped", changed("")
    yield "placeholder: full-width", changed(old.translate(_FULL_WIDTH))
    yield (
        "placeholder: spaced",
        changed(
            f"{old[0]} {old[1:]}"
            if old[:2] == "{{" or old[0] != "{"
            else f"{old[:2]} {old[2:]}"
            if len(old) > 3
            else old
        ),
    )
    if is_printf:
        yield (
            "placeholder: retyped",
            changed(re.sub(r"(?:\.\d)?(?:ll?|z)?.$", "d" if old[-1] in "s@" else "s", old, count=1)),
        )
    if old[-1] in "}>" or "(" in old:
        yield "placeholder: cut short", changed(old[:-1])
    if is_named and (name := _NAME.search(old, old.find('"') + 1)):
        renamed = old[: name.start()] + rng.choice([name[0][:-1], name[0] + "s", "wert"]) + old[name.end() :]
        yield (
            "placeholder: translated",
            changed(old[: name.start()] + rng.choice(["名称", "имя", "número"]) + old[name.end() :]),
        )
    else:
        renamed = re.sub(r"\d(?=[$}]|$)", "8", old)
    yield "placeholder: renamed", changed(renamed)
    yield (
        "placeholder: added",
        f"{text.rstrip()} {renamed}{text[len(text.rstrip()) :]}"
        if renamed not in source or (is_printf and not is_named and "$" not in old)
        else text,
    )


def _tags(source: str, text: str, rng: random.Random) -> _Seeds:
    found = [one for one in _PAIR.finditer(text) if f"</{one['name']}>" in source and one["name"] != "mrk"]
    if not found:
        return
    chosen = rng.choice(found)
    name, words = chosen["name"], chosen["text"]
    start, end = text[chosen.start() : chosen.start("text")], f"</{name}>"
    other = "b" if name != "b" else "fett"
    changes = {
        "unclosed": start + words,
        "unopened": words + end,
        "closed by a start tag": start + words + f"<{name}>",
        "reversed": end + words + start,
        "crossed": f"{start}<small>{words}{end}</small>",
        "end renamed": f"{start}{words}</{other}>",
        "spaced": f"{start}{words}< /{name}>",
        "full-width": (start + words + end).translate({ord("<"): "＜", ord(">"): "＞"}),
        "renamed": f"<{other}{start[len(name) + 1 :]}{words}</{other}>",
        "dropped": words,
    }
    for change, new in changes.items():
        if name not in ("i", "em") or change not in ("dropped", "renamed", "full-width"):
            yield f"tag: {change}", text[: chosen.start()] + new + text[chosen.end() :]


def _choices(source: str, text: str, rng: random.Random) -> _Seeds:
    if not (head := _CHOICE.search(text)) or not _CHOICE.search(source):
        return

    def changed(start: int, end: int, new: str) -> str:
        return text[:start] + new + text[end:]

    yield "plural: ICU keyword translated", changed(*head.span("kind"), "复数")
    yield "plural: ICU argument renamed", changed(*head.span("name"), "anzahl")
    yield "plural: ICU comma lost", changed(head.end() - 1, head.end(), " ")
    yield "plural: ICU brace lost", changed(text.rfind("}"), text.rfind("}") + 1, "")
    for branch in _BRANCH.finditer(text, head.end()):
        if branch["selector"] == "other":
            yield "plural: ICU branch lost", changed(*branch.span(), "")
            yield "plural: ICU selector translated", changed(*branch.span("selector"), "andere")
            return


def _forms(target: Forms, general: str) -> Iterator[tuple[str, dict[str, str]]]:
    if len(target) > 1:
        yield "plural: form emptied", {**target, general: ""}
        last = [*target][-1] if general.isdecimal() else general
        yield "plural: form missing", {form: text for form, text in target.items() if form != last}
    if general.isdecimal():
        yield "plural: form added", {**target, str(len(target)): target[general]}
