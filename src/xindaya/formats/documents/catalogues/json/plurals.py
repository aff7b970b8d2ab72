"""Find the keys of a JSON catalogue that are the plural forms of one message, and plan the target's keys.

i18next has `key_one` and `key_ordinal_one`, and had `key` with `key_plural`. Rails has an object of `one` and
`other`, which may be flattened to `key.one`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from xindaya.formats.documents.catalogues.json.editor import JsonEditor
from xindaya.formats.documents.catalogues.json.tree import Value
from xindaya.formats.documents.catalogues.plurals import COUNT_PLACEHOLDER, category_note, numbered_forms
from xindaya.text.plural_forms import target_forms
from xindaya.text.plural_rules import CATEGORIES, ordinal_rule, plural_rule

_KEY = re.compile(rf"(?P<prefix>.+[_.]|)(?P<category>{'|'.join(CATEGORIES)})", re.DOTALL)
_VERSION_3_FORMS = ("one", "other", *"012345")
_ENDINGS = (*CATEGORIES, "_plural", *(f"_{form}" for form in range(6)))
_I18NEXT_COUNT = re.compile(r"\{\{-?\s*count\b")
# go-i18n keeps these beside the forms.
_METADATA = frozenset({"id", "description", "hash"})


class TargetKey(NamedTuple):
    """One key of a plural message in the translated file."""

    name: str
    source: str
    """The key whose text it translates."""
    example: int | None = None
    note: str = ""


class PluralKeys(NamedTuple):
    """The forms of one message, within one object."""

    stem: str
    """The key without its suffix. Empty if the object is the message."""
    keys: dict[str, str]
    """The key of each category."""
    prefix: str | None
    """What stands before the category in a key. Version 3 of i18next has no such prefix."""

    @property
    def is_ordinal(self) -> bool:
        return (self.prefix or "").endswith("_ordinal_")

    def key_of(self, form: str) -> str:
        """Return the key of a form. Version 3 of i18next numbers the forms, unless there are two."""
        if self.prefix is not None:
            return self.prefix + form
        return self.stem + {"one": "", "other": "_plural"}.get(form, f"_{form}")

    def among(self, names: Collection[str]) -> "PluralKeys":
        """Return this message with the keys that it has in another language's object."""
        forms = _VERSION_3_FORMS if self.prefix is None else CATEGORIES
        return self._replace(keys={form: key for form in forms if (key := self.key_of(form)) in names})

    def for_target(self, texts: Mapping[str, str], target: str) -> list[TargetKey]:
        """List the target's keys, in order."""
        plural = self.keys["other"]
        singular = self.keys.get("one", plural)
        has_count = bool(COUNT_PLACEHOLDER.search(texts[plural]))
        lacks_count = has_count and not COUNT_PLACEHOLDER.search(texts[singular])
        rule = ordinal_rule(target) if self.is_ordinal else plural_rule(target)
        if self.prefix is not None:
            forms = target_forms(self.keys, target, is_ordinal=self.is_ordinal, one_lacks_count=lacks_count)
            return [
                TargetKey(self.prefix + category, self.keys[source], example, category_note(category, rule))
                for category, source, example in forms
            ]
        numbered = numbered_forms(rule.field, texts[singular] == texts[plural], lacks_count)
        suffixes = ["", "_plural"] if rule.forms == 2 else [f"_{index}" for index in range(rule.forms)]
        keys = [
            TargetKey(self.stem + suffix, plural if form.is_plural else singular, form.example, form.note)
            for suffix, form in zip(suffixes, numbered, strict=True)
        ]
        # A program may ask for the bare key too, with no count.
        return [TargetKey(singular, singular), *keys] if singular == self.stem and rule.forms != 2 else keys


def plural_like(keys: Iterable[str]) -> set[str]:
    """Return the keys that end as that of a plural form does, and each of them without its ending."""
    found = [key for key in keys if key.endswith(_ENDINGS)]
    return {*found, *(key.rpartition(sign)[0] for key in found for sign in "_.")}


def find_plural_keys(texts: Mapping[str, str], names: frozenset[str]) -> Iterator[PluralKeys]:
    """Yield the plural messages of an object. `texts` has its strings, and `names` all its keys."""
    groups: dict[str, dict[str, str]] = {}
    for key, text in texts.items():
        if not key.endswith(_ENDINGS):
            continue
        stem, _, suffix = key.rpartition("_")
        if found := _KEY.fullmatch(key):
            groups.setdefault(found["prefix"], {})[found["category"]] = key
        elif not stem or not _I18NEXT_COUNT.search(text):
            continue
        elif suffix == "plural" and stem in texts and f"{stem}_0" not in names and not _KEY.fullmatch(stem):
            yield PluralKeys(stem, {"one": stem, "other": key}, None)
        elif suffix == "0" and names.isdisjoint({stem, f"{stem}_1", f"{stem}_plural"}):
            yield PluralKeys(stem, {"other": key}, None)
    for prefix, keys in groups.items():
        others = {prefix + category for category in CATEGORIES if category not in keys}
        if "other" in keys and names.isdisjoint(others) and _is_plural(prefix, keys, texts, names):
            yield PluralKeys(prefix[:-1], keys, prefix)


def set_forms(editor: JsonEditor, plurals: Iterable[tuple[Collection[Value], Mapping[str, str]]]) -> None:
    """Replace the strings of some plurals, each with the JSON of its new forms by key.

    A key that stays keeps its place, and a new one goes before the next that stays.
    """
    slots: dict[Value, dict[Value, list[Value]]] = {}
    for strings, forms in plurals:
        old, last = {one.name: one for one in strings}, max(strings, key=lambda one: one.start)
        assert last.parent
        own = slots.setdefault(last.parent, {})
        own |= {one: [] for one in strings}
        waiting: list[Value] = []
        for name, raw in forms.items():
            if name in old:
                editor.set_raw(old[name], raw)
                own[old[name]], waiting = [*waiting, old[name]], []
            else:
                waiting.append(editor.new(name, last.parent, raw))
        own[last] += waiting
    for holder, own in slots.items():
        editor.set_members(holder, [one for old in editor.members(holder) for one in own.get(old, [old])])


def _is_plural(prefix: str, keys: Mapping[str, str], texts: Mapping[str, str], names: frozenset[str]) -> bool:
    """Tell plural forms from such keys as `gender_other`, and `step_one` beside `step_two`."""
    if not prefix and not names <= {*keys, *_METADATA}:
        return False
    has_count = any(COUNT_PLACEHOLDER.search(texts[key]) for key in keys.values())
    return has_count or keys.keys() - {"zero"} in ({"one", "other"}, {"one", "few", "many", "other"})
