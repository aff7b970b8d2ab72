"""The base class of the catalogue filters, which turns messages into text units."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from xindaya.core.languages import base, describe, find_language, script
from xindaya.core.types import Translation
from xindaya.core.units import TextUnit, TranslatedUnit
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.plurals import PluralExample, numbered_forms
from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.po import singular_and_plural_forms


class Catalogue(Document):
    """A document that is a list of messages.

    Each plural form of the target is a unit of its own, such as `%d files`, so that it can be corrected
    apart. An engine cannot tell the form from that text, so a form may have a second unit with an example
    count, `2 files`. The example gives the machine's wording, and a review never shows it.
    """

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self.messages: list[Message] = []
        self.entry_keys: dict[Message, str] = {}
        """The key of each message's entry, where it is not the first part of the message's name."""
        self._examples: dict[TextFragment[Code], PluralExample] = {}
        """The example of each plural form that has one, by the form's fragment."""
        self._held: dict[str, TranslatedUnit] = {}
        """The results of forms that wait for those of their examples, by key."""

    def add(self, message: Message, name: tuple[str, ...], form: str | None, key: str, note: str) -> Message:
        """Add a message and its fragments. `key` and `note` are for its text units.

        `name` and `form` identify it in the catalogue of any language, which is how two are aligned.
        """
        message.key, message.form = name, form
        self.messages.append(message)
        sides = [one for one in message.alternatives if one.general.has_words]
        for number, (general, example) in enumerate(sides, 1):
            general.key, general.kind = f"{key}|{number}" if sides[1:] else key, "message"
            general.note = "\n".join(filter(None, [note, general.note]))
            if example:
                own = example.fragment
                own.key, own.kind, own.note = f"{general.key}~example", general.kind, general.note
                self._examples[general] = example
        self.fragments += message.fragments
        return message

    def entry_key(self, message: Message) -> str:
        """Return the key that the format's `Entries` gives the entry which a message belongs to."""
        return self.entry_keys.get(message) or next(iter(message.key), "")

    def units(self) -> Iterator[TextUnit]:
        forms: dict[TextFragment[Code], TextUnit] = {}
        for unit, fragment in zip(super().units(), self.fragments, strict=True):
            if example := self._examples.get(fragment):
                forms[example.fragment] = unit
            yield replace(unit, example_of=forms.pop(fragment)) if fragment in forms else unit

    @cached_property
    def _examples_by_key(self) -> dict[str, PluralExample]:
        units = zip(self.units(), self.fragments, strict=True) if self._examples else ()
        return {unit.key: self._examples[fragment] for unit, fragment in units if fragment in self._examples}

    def for_review(self, results: Iterable[TranslatedUnit]) -> Iterator[TranslatedUnit]:
        """Yield one result for each plural form, as the file will have it, and none for an example."""
        for result in results:
            if form := result.unit.example_of:
                example = self._examples_by_key[form.key]
                yield example.as_general(_without_skipped_example(result), self._held.pop(form.key))
            elif result.unit.key in self._examples_by_key:
                self._held[result.unit.key] = result
            else:
                yield result

    def merge(self, results: Iterable[Sequence[TranslatedUnit]]) -> Iterator[bytes]:
        return super().merge(list(map(_without_skipped_example, window)) for window in results)

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        done = dict(zip(self.fragments, translations, strict=True))
        for message in self.messages:
            message.apply(done)
            if message.is_broken:
                self.notices.append((message.place, "Its ICU syntax was broken, so the source is kept."))
        return self.translated_bytes()

    @abstractmethod
    def translated_bytes(self) -> bytes:
        """Return the file with its translations. Every message has been given its own before this call."""

    def target_tag(self, named: str | None, separator: str = "-") -> str:
        """Return the tag that the user gave. The file's own, `named`, stays if it says the same or more."""
        tag = self.request.tag or self.request.target or ""
        is_spelt_in = f"{named}-".replace("_", "-").lower().startswith(f"{tag}-".lower())
        is_kept = self.is_target(named) and (is_spelt_in or "-" not in tag)
        return named if named and is_kept else tag.replace("-", separator)

    def is_target(self, named: str | None) -> bool:
        """Tell whether a tag names the target, or one of its regions, as de-AT does for German."""
        target, found = self.request.target or "", find_language(named or "")
        return bool(found and target in (found, base(found)) and script(found) == script(target))

    def warn_if_mixed(self, named: str | None) -> None:
        """Add a notice if the translations that stay are in a language, `named`, other than the target."""
        target, found = self.request.target, find_language(named or "")
        if target and found and (base(found), script(found)) != (base(target), script(target)):
            message = (
                f"It already has translations into {describe(found)}. They stay, although it is now marked "
                f"as {describe(target)}. For a catalogue in one language, translate a copy that has none."
            )
            self.notices.append(("the catalogue", message))


def _without_skipped_example(result: TranslatedUnit) -> TranslatedUnit:
    """Blank an example that the pipeline left untranslated, as it does when a memory has the form's key."""
    is_skipped = result.unit.example_of and not result.targets
    return result._replace(translation=Translation("")) if is_skipped else result


def gettext_forms(singular: Message, plural: Message, plural_forms: str) -> list[tuple[bool, Message]]:
    """Make a message for each form of a Plural-Forms field, and pair it with `NumberedForm.is_plural`."""
    are_alike, lacks_count = singular.source == plural.source, singular.codes != plural.codes
    return [
        (is_plural, (plural if is_plural else singular).for_count(example, note))
        for is_plural, example, note in numbered_forms(plural_forms, are_alike, lacks_count)
    ]


def gettext_categories(plural_forms: str, count: int) -> list[str]:
    """Name each of a message's numbered forms: `other` for the general plural, and `one` for a count of 1."""
    singular, plural = singular_and_plural_forms({"Plural-Forms": plural_forms})
    names = {singular: "one", min(plural, count - 1): "other"}
    return [names.get(index, str(index)) for index in range(count)]
