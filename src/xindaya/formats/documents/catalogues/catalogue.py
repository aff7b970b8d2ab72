"""What every file of messages shares."""

from abc import abstractmethod
from collections.abc import Sequence

from xindaya.core.languages import base, describe, find_language, script
from xindaya.core.types import Translation
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.catalogues.counts import numbered_forms
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.inline import TextFragment
from xindaya.formats.po import singular_and_plural_forms


class Catalogue(Document):
    """A document that is a list of messages."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.messages: list[Message] = []
        self._known: set[TextFragment[Code]] = set()

    def add(self, message: Message, key: tuple[str, ...], form: str | None = None) -> Message:
        """Add a message, with those of its fragments that another form of it has not added."""
        message.key, message.form = key, form
        self.messages.append(message)
        self.fragments += (one for one in dict.fromkeys(message.fragments) if one not in self._known)
        self._known.update(message.fragments)
        return message

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        done = dict(zip(self.fragments, translations, strict=True))
        for message in self.messages:
            message.take(done)
            if message.is_broken:
                self.notices.append((message.place, "Its ICU syntax was broken, so the source is kept."))
        return self.translated_bytes()

    @abstractmethod
    def translated_bytes(self) -> bytes:
        """Each message has its translation by now."""

    def target_tag(self, named: str | None, separator: str = "-") -> str:
        """Return the tag that the user gave. The file's own, `named`, stays if it says the same or more."""
        tag = self.request.tag or self.request.target or ""
        is_spelt_in = f"{named}-".replace("_", "-").lower().startswith(f"{tag}-".lower())
        is_kept = self.is_target(named) and (is_spelt_in or "-" not in tag)
        return named if named and is_kept else tag.replace("-", separator)

    def is_target(self, named: str | None) -> bool:
        """Tell whether a tag names the target, or one of its regions, as de-AT does for German."""
        target, found = self.request.target or "", find_language(named or "")
        return bool(
            found and (found == target or (base(found) == target and script(found) == script(target)))
        )

    def warn_if_mixed(self, named: str | None) -> None:
        """`named` is the language of the translations that stay."""
        target, found = self.request.target, find_language(named or "")
        if target and found and (base(found), script(found)) != (base(target), script(target)):
            message = (
                f"It already has translations into {describe(found)}. They stay, although it is now marked "
                f"as {describe(target)}. For a catalogue in one language, translate a copy that has none."
            )
            self.notices.append(("the catalogue", message))


def gettext_forms(singular: Message, plural: Message, plural_forms: str) -> list[tuple[bool, Message]]:
    """Make a message for each form of a Plural-Forms field, each after whether it translates the plural."""
    forms = numbered_forms(
        plural_forms,
        are_alike=singular.source == plural.source,
        one_lacks_count=singular.codes != plural.codes,
    )
    return [
        (form.is_plural, (plural if form.is_plural else singular).for_count(form.example)) for form in forms
    ]


def gettext_categories(plural_forms: str, count: int) -> list[str]:
    """Name each of a message's numbered forms: `other` for the general plural, and `one` for a count of 1."""
    singular, plural = singular_and_plural_forms({"Plural-Forms": plural_forms})
    names = {singular: "one", min(plural, count - 1): "other"}
    return [names.get(index, str(index)) for index in range(count)]
