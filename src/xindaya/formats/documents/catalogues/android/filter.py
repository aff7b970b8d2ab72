"""Android's string resources, read and written by the rules of its compiler, aapt2."""

from copy import deepcopy

from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.android.resources import (
    LOCALE,
    describing_comments,
    is_untranslatable,
    note_of,
    open_resources,
    resource_key,
    shared_names,
    text_resources,
)
from xindaya.formats.documents.catalogues.android.strings import (
    is_cdata,
    is_reference,
    mark_unformatted,
    string_tokens,
    write_string,
)
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.message_syntax import is_printf
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.plurals import category_note
from xindaya.formats.documents.catalogues.xml_codes import remove, text_of
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor
from xindaya.formats.xml import Element, line_of
from xindaya.text.plural_forms import Form, target_forms
from xindaya.text.plural_rules import plural_rule


class Android(Catalogue):
    """The filter for a `strings.xml`: its strings, string arrays and plurals."""

    can_be_bilingual = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._editor = XmlEditor(open_resources(request))
        self._root = self._editor.root
        self.source = find_language(self._root.get(LOCALE, ""))
        self._shared = shared_names(self._root)
        self._quantities = {item.get("quantity") for item in self._root.findall("plurals/item")}
        if request.source:
            self._quantities = set(plural_rule(request.source).categories)
        self._strings: list[tuple[Element, Message]] = []
        # A resource that is removed would leave its comment above the next.
        self._comments = describing_comments(self._root)
        for element in list(text_resources(self._root)):
            name = element.get("name", "")
            if is_untranslatable(element):
                # Android falls back on the default file, and its lint refuses a copy in a translation.
                remove(element)
            elif element.tag == "plurals":
                self._read_plurals(element)
            elif element.tag != "string-array":
                self._add(self._message(element), element, element, (name,))
            else:
                for index, item in enumerate(element.iterchildren("item")):
                    self._add(self._message(item), item, element, (name, str(index)))

    def _add(self, message: Message, element: Element, resource: Element, name: tuple[str, ...]) -> None:
        """Add the message of a resource or of one of its items, unless that is locked or a reference."""
        if is_untranslatable(element) or is_reference(element):
            return
        form = element.get("quantity", "") if resource.tag == "plurals" else None
        key = name[0] + "".join(f"[{index}]" for index in (*name[1:], form) if index)
        self.add(message, name, form, key, note_of(self._comments, resource, element))
        self.entry_keys[message] = resource_key(resource, self._shared) + "".join(
            f"[{at}]" for at in name[1:]
        )
        self._strings.append((element, message))

    def _read_plurals(self, plurals: Element) -> None:
        """Add a message for each quantity that the target needs.

        Every item is formatted with the same arguments, so one with no placeholder doubles its % too.
        """
        items = {item.get("quantity", ""): item for item in plurals.iterchildren("item")}
        text = " ".join(map(text_of, items.values()))
        sources = {quantity: self._message(item, text) for quantity, item in items.items()}
        forms, target = [Form(quantity, quantity) for quantity in items], self.request.target
        # Where both languages count alike, a message that leaves a quantity out does so on purpose.
        if target and items and not set(items) <= set(plural_rule(target).categories) == self._quantities:
            forms = _target_forms(sources, target)
            items = _set_quantities(plurals, items, forms)
        for category, source, example in forms:
            message = sources[source].for_count(example, category_note(category, plural_rule(target or "en")))
            self._add(message, items[category], plurals, (plurals.get("name", ""),))

    def _message(self, element: Element, formatted_like: str = "") -> Message:
        doubled = "%" if is_printf(formatted_like or text_of(element)) else ""
        return Message(string_tokens(element), f"line {line_of(element)}", self.request.target, doubled)

    def translated_bytes(self) -> bytes:
        if locale := self._root.get(LOCALE):
            self._root.set(LOCALE, self.target_tag(locale))
        for element, message in self._strings:
            if message.is_changed:
                write_string(element, message.content, as_cdata=is_cdata(element))
                if "%" not in "".join(message.codes):
                    mark_unformatted(element)
        return self._editor.file.encoded(self._editor.text(), as_utf8=True)


def _target_forms(sources: dict[str, Message], target: str) -> list[Form]:
    """Plan the target's quantities. Android has no `zero` in a language whose grammar has none."""
    other = "other" if "other" in sources else list(sources)[-1]
    lacks_count = sources.get("one", sources[other]).codes != sources[other].codes
    return [
        form._replace(source=other) if form.source == "other" else form
        for form in target_forms({*sources, "other"}, target, one_lacks_count=lacks_count)
        if form.category in plural_rule(target).categories
    ]


def _set_quantities(plurals: Element, items: dict[str, Element], forms: list[Form]) -> dict[str, Element]:
    """Make an item for each form, as a copy of its source's where it is new, and remove the others."""
    last, kept = plurals.findall("item")[-1], {}
    for form in forms:
        kept[form.category] = items[form.source]
        if form.source != form.category:
            kept[form.category] = deepcopy(items[form.source])
            kept[form.category].set("quantity", form.category)
            kept[form.category].tail = plurals.text
            items.get("other", last).addprevious(kept[form.category])
    for item in plurals.findall("item"):
        if item not in kept.values():
            remove(item)
    return kept
