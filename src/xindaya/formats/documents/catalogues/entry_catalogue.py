"""A catalogue filter that is built on a format's `Entries`, so that the format is parsed in one place.

The filter makes a message of each entry, gives plurals the target's forms, and writes with `updated`:

    class Pairs(EntryCatalogue[PairsEntries]):
        def read(self, request: DocumentInput) -> PairsEntries:
            return PairsEntries(request)

An entry may hold more than one plural. The name of each of its forms is then a path that ends in the CLDR
category, such as `files/one`. A form with any other name, such as `device:mac`, is translated as it stands.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from xindaya.core.languages import find_language
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue, gettext_categories, gettext_forms
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entries, Entry, Forms
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.plurals import category_note
from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.unit_keys import readable
from xindaya.text.plural_forms import Form, example_among, target_forms
from xindaya.text.plural_rules import CATEGORIES, plural_rule

FormatEntries = TypeVar("FormatEntries", bound=Entries)


class _Planned(NamedTuple):
    """One form that an entry's translation is to have."""

    form: str
    source: str
    """The text that it translates."""
    message: Message
    name: tuple[str, ...] = ()
    """What tells it from the entry's other messages in any language, apart from its category."""
    category: str | None = None


class EntryCatalogue(Catalogue, Generic[FormatEntries]):
    """The base of such filters. A format implements `read`, and overrides whichever other step differs.

    A monolingual file has every text replaced. In a file of two or more languages, only the entries with no
    translation get one, which needs review. A locked entry is left alone in both.
    """

    can_be_bilingual = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self.catalogue = catalogue = self.read(request)
        """The file's entries."""
        self._holds_source = catalogue.is_bilingual or catalogue.is_multilingual
        self._planned: dict[str, list[_Planned]] = {}
        if request.target is None and catalogue.is_multilingual and request.source:
            # The reader has named the one language that it wants.
            self.catalogue = self.read(replace(request, source=None, target=request.source))
        entries = self.catalogue.entries
        done = {key for key, entry in entries.items() if self._holds_source and not entry.is_empty}
        if request.target is None and done:
            self.source = find_language(self.catalogue.language or "")
            for key in filter(done.__contains__, entries):
                self._add(key, list(self._own_forms(key, entries[key].texts, self.source)))
            return
        named = self.catalogue.source_language if self._holds_source else self.catalogue.language
        self.source, self.already_translated = find_language(named or ""), len(done)
        if done and not catalogue.is_multilingual:
            self.warn_if_mixed(catalogue.language)
        for key, entry in entries.items():
            if key in done or entry.is_locked or not any(entry.original.values()):
                continue
            if entry.syntax != SETTING:
                self._planned[key] = list(self._target_forms(key, entry.original))
                self._add(key, self._planned[key])
            else:
                # Every entry has a message. A setting's has no words, and so stays as it is.
                code = StandaloneCode(Code(text := " ".join(entry.original.values())), text)
                self._add(key, [_Planned(SINGLE, text, Message([code], self.catalogue.place(key), None))])

    @abstractmethod
    def read(self, request: DocumentInput) -> FormatEntries:
        """Parse the file."""

    def note(self, key: str) -> str:
        """Return what the file tells a translator about an entry."""
        return self.catalogue.note(key)

    def unit_key(self, key: str) -> str:
        """Return the key of an entry's text unit, to which a plural form adds its name in brackets."""
        return readable(key)

    def message(self, key: str, form: str, text: str) -> Message:
        """Make the message for the text of one of an entry's forms."""
        return Message([text], self.catalogue.place(key), self.request.target, language=self.source)

    def translation(self, key: str, source: str, message: Message) -> str:
        """Return the text to write for a message that was made from `source`, and has been translated."""
        return message.text if message.is_changed else source

    def numbering(self, language: str) -> str | None:
        """Return a language's rule as gettext's Plural-Forms, if the format numbers its forms from 0."""
        return None

    def categories(self, sources: Mapping[str, Message], target: str) -> list[Form]:
        """Plan the target's forms of one plural, from the source's message for each CLDR category."""
        other = sources["other"]
        forms = target_forms(sources, target, one_lacks_count=sources.get("one", other).codes != other.codes)
        # Latvian's `zero` is for 10 and 20 too, which "No files" does not fit.
        counts = plural_rule(target).counts("zero")
        if counts[1:] and sources.get("zero", other).codes != other.codes:
            forms[0] = Form("zero", "other", example_among(counts))
        return forms

    def written(self, changes: Mapping[str, Entry]) -> bytes:
        """Return the file with these entries set. A file that names its language is relabelled here."""
        return self.catalogue.updated(self.catalogue, changes)

    def translated_bytes(self) -> bytes:
        changes = {}
        for key, planned in self._planned.items():
            entry = self.catalogue.entries[key]
            texts = {one.form: self.translation(key, one.source, one.message) for one in planned}
            if self._holds_source:
                changes[key] = entry._replace(texts=texts, state=State.NEEDS_REVIEW)
            elif texts != entry.texts:
                changes[key] = entry._replace(texts=texts)
        return self.written(changes)

    def _add(self, key: str, planned: list[_Planned]) -> None:
        own, note = self.unit_key(key), self.note(key)
        for one in planned:
            unit_key = f"{own}[{one.form}]" if one.form else own
            self.add(one.message, (key, *one.name), one.category, unit_key, note)

    def _own_forms(self, key: str, texts: Forms, language: str | None) -> Iterator[_Planned]:
        """Yield the forms that an entry has, for a reader of the file."""
        rule = self.numbering(language or "en") if SINGLE not in texts else None
        numbered = dict(zip(texts, gettext_categories(rule, len(texts)), strict=True)) if rule else {}
        names = _plural_names(_plurals(texts))
        for form, text in texts.items():
            message, (path, category) = self.message(key, form, text), _split(form)
            if category and path in names:
                yield _Planned(form, text, message, names[path], category)
            elif form in numbered:
                yield _Planned(form, text, message, (), numbered[form])
            else:
                yield _Planned(form, text, message, (form,) if form else ())

    def _target_forms(self, key: str, texts: Forms) -> Iterator[_Planned]:
        """Yield the forms that an entry's translation needs. A plural stands where its first form did."""
        target = self.request.target
        plurals = _plurals(texts)
        if not (target and plurals):
            yield from self._own_forms(key, texts, self.source)
        elif rule := self.numbering(target):
            yield from self._numbered_forms(key, texts, rule)
        else:
            names = _plural_names(plurals)
            for form, text in texts.items():
                path, category = _split(form)
                if not category or path not in plurals:
                    yield _Planned(form, text, self.message(key, form, text), (form,) if form else ())
                elif category == next(iter(plurals[path])):
                    yield from self._plural_forms(key, path, plurals[path], names[path], target)

    def _plural_forms(
        self, key: str, path: str, texts: Forms, name: tuple[str, ...], target: str
    ) -> Iterator[_Planned]:
        sources = {category: self.message(key, path + category, text) for category, text in texts.items()}
        for category, source, example in self.categories(sources, target):
            message = sources[source].for_count(example, category_note(category, plural_rule(target)))
            yield _Planned(path + category, texts[source], message, name, category)

    def _numbered_forms(self, key: str, texts: Forms, rule: str) -> Iterator[_Planned]:
        singular, plural = texts.get("one", texts["other"]), texts["other"]
        forms = gettext_forms(self.message(key, "one", singular), self.message(key, "other", plural), rule)
        categories = gettext_categories(rule, len(forms))
        for number, (is_plural, message) in enumerate(forms):
            yield _Planned(str(number), plural if is_plural else singular, message, (), categories[number])


def _split(form: str) -> tuple[str, str]:
    """Split `files/one` into `files/` and `one`. The second is empty unless it is a CLDR category."""
    category = form.rpartition("/")[2]
    return (form.removesuffix(category), category) if category in CATEGORIES else (form, "")


def _plurals(texts: Forms) -> dict[str, dict[str, str]]:
    """Return the texts of each plural of an entry by category, under the path that its forms share."""
    plurals: dict[str, dict[str, str]] = {}
    for form, text in texts.items():
        path, category = _split(form)
        if category and f"{path}other" in texts:
            plurals.setdefault(path, {})[category] = text
    return plurals


def _plural_names(paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Name each plural by its place among those of its entry, since a translation may rename a variable."""
    return {path: (str(index),) if path else () for index, path in enumerate(paths)}
