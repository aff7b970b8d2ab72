"""Android's string resources, read and written by the rules of its compiler, aapt2."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy

from lxml import etree

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.message_syntax import is_printf, is_unnumbered
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.plurals import category_note
from xindaya.formats.documents.catalogues.xml_codes import fill, text_of, tokens_of
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.xml import Element, line_of, local_name, parse_xml, xml_bytes
from xindaya.text.plural_forms import Form, target_forms
from xindaya.text.plural_rules import plural_rule

_LOCALE = "{http://schemas.android.com/tools}locale"
_REMEDIES = {
    "xliff": 'It is XLIFF. Give `format="xliff"`.',
    "html": 'It is XHTML. Give `format="html"`.',
    "tmx": "It is a translation memory: give it the suffix .tmx, and use it as `memory=`.",
}
_REFERENCE = re.compile(r"\s*(?:@(?:null|empty|[+*]?[\w.:]+/[\w.]+)|\?[\w.:/]+)\s*", re.ASCII)
_PIECE = re.compile(
    r'\\u(?P<code>[0-9A-Fa-f]{4})|\\(?P<escape>.?)|(?P<space>\s+)|"|[^\\"\s]+', re.ASCII | re.DOTALL
)
_SPECIAL = re.compile(r"""[\\'"\x00-\x1f\ufffe\uffff]|[^\S \xa0]|(?<= ) """)
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", "'": "\\'", '"': '\\"'}


class Android(Catalogue):
    """The filter for a `strings.xml`: its strings, string arrays and plurals."""

    can_be_bilingual = False

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._root = parse_xml(request.data, request.name, request.encoding)
        if (name := local_name(self._root)) != "resources":
            remedy = _REMEDIES.get(name, "Other XML is not read: export its text as XLIFF.")
            raise InputError(f"{request.name}: this is <{name}>, not Android's <resources>. {remedy}")
        self.source = find_language(self._root.get(_LOCALE, ""))
        # If the file already has the target's quantities, a message that leaves one out does so on purpose.
        self._quantities = {item.get("quantity") for item in self._root.findall("plurals/item")}
        self._strings: list[tuple[Element, Message]] = []
        # A resource that is removed would leave its comment above the next.
        self._comments = _comments(self._root)
        for element in list(self._root.iterchildren("string", "string-array", "plurals", "item")):
            name = element.get("name", "")
            if element.get("translatable") == "false":
                # Android falls back on the default file, and its lint refuses a copy in a translation.
                _remove(element)
            elif element.tag == "plurals":
                self._read_plurals(element)
            elif element.tag == "string" or element.get("type") == "string":
                self._add(self._message(element), element, element, (name,))
            elif element.tag == "string-array":
                for index, item in enumerate(element.iterchildren("item")):
                    self._add(self._message(item), item, element, (name, str(index)))

    def _add(self, message: Message, element: Element, resource: Element, name: tuple[str, ...]) -> None:
        """Add the message of a resource or of one of its items, unless that is locked or a reference."""
        if element.get("translatable") == "false" or _REFERENCE.fullmatch(text_of(element)):
            return
        form = element.get("quantity", "") if resource.tag == "plurals" else None
        key = name[0] + "".join(f"[{index}]" for index in (*name[1:], form) if index)
        comments = dict.fromkeys(self._comments.get(one, "") for one in (resource, element))
        self._strings.append((element, self.add(message, name, form, key, "\n".join(filter(None, comments)))))

    def _read_plurals(self, plurals: Element) -> None:
        """Add a message for each quantity that the target needs.

        Every item is formatted with the same arguments, so one with no placeholder doubles its % too.
        """
        items = {item.get("quantity", ""): item for item in plurals.iterchildren("item")}
        text = " ".join(map(text_of, items.values()))
        sources = {quantity: self._message(item, text) for quantity, item in items.items()}
        forms, target = [Form(quantity, quantity) for quantity in items], self.request.target
        if target and items and set(plural_rule(target).categories) != self._quantities:
            forms = _target_forms(sources, target)
            items = _set_quantities(plurals, items, forms)
        for category, source, example in forms:
            message = sources[source].for_count(example, category_note(category, plural_rule(target or "en")))
            self._add(message, items[category], plurals, (plurals.get("name", ""),))

    def _message(self, element: Element, formatted_like: str = "") -> Message:
        tokens = _unescaped(tokens_of(element, _placeholder))
        doubled = "%" if is_printf(formatted_like or text_of(element)) else ""
        return Message(tokens, f"line {line_of(element)}", self.request.target, doubled)

    def translated_bytes(self) -> bytes:
        if locale := self._root.get(_LOCALE):
            self._root.set(_LOCALE, self.target_tag(locale))
        for element, message in self._strings:
            if message.is_changed:
                _write(element, message)
        return xml_bytes(self._root) + b"\n"


def _comments(root: Element) -> dict[Element, str]:
    """Return the comment that describes each element: at the end of its line, or else just above it."""
    comments = {}
    for comment in root.iter(etree.Comment):
        owner = comment.getprevious()
        if owner is None or "\n" in (owner.tail or ""):
            owner = comment.getnext() if (comment.tail or "").count("\n") < 2 else None
        if owner is not None:
            comments[owner] = " ".join((comment.text or "").split())
    return comments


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
            _remove(item)
    return kept


def _remove(element: Element) -> None:
    """Remove an element with the white space before it, so that what follows keeps its indent."""
    parent, before = element.getparent(), element.getprevious()
    assert parent is not None
    if before is None:
        parent.text = element.tail
    else:
        before.tail = element.tail
    parent.remove(element)


def _placeholder(element: Element) -> StandaloneCode[Code] | None:
    """Return the code for an <xliff:g>, whose content is not to be translated."""
    if local_name(element) != "g":
        return None
    text = " ".join(text_of(element).split())
    return StandaloneCode(Code(element), text, is_unnumbered(text))


def _unescaped(tokens: Iterable[Token]) -> Iterator[Token]:
    """Resolve backslash escapes and double quotes, as aapt2 does.

    Outside the quotes, a run of white space is one space, and there is none at either end.
    """
    tokens, is_quoted = list(tokens), False
    for index, token in enumerate(tokens):
        if isinstance(token, StandaloneCode):
            is_quoted &= not (token.markup.opens or token.markup.closes)
            yield token
            continue
        token = token.lstrip(" \t\r\n") if index == 0 else token
        pieces = []
        for piece in _PIECE.finditer(token.rstrip(" \t\r\n") if index == len(tokens) - 1 else token):
            if piece[0] == '"':
                is_quoted = not is_quoted
            elif piece["code"]:
                pieces.append(chr(int(piece["code"], 16)))
            elif piece["escape"] is not None:
                pieces.append({"n": "\n", "t": "\t"}.get(piece["escape"], piece["escape"]))
            else:
                pieces.append(" " if piece["space"] and not is_quoted else piece[0])
        # An emoji may be written as the two escapes of a surrogate pair.
        yield "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _write(element: Element, message: Message) -> None:
    is_cdata = len(element) == 0 and b"<![CDATA[" in etree.tostring(element, with_tail=False)
    content = [_SPECIAL.sub(_escape, item) if isinstance(item, str) else item for item in message.content]
    if content and isinstance(content[0], str):
        content[0] = re.sub(r"\A[@?]", r"\\\g<0>", re.sub(r"\A ", _escape, content[0]))
    if content and isinstance(content[-1], str):
        content[-1] = re.sub(r" \Z", _escape, content[-1])
    fill(element, content)
    if is_cdata and element.text and "]]>" not in element.text:
        element.text = etree.CDATA(element.text)
    # aapt2 takes "10% of 20% off" for two placeholders.
    if element.tag == "string" and text_of(element).count("%") > 1 and "%" not in "".join(message.codes):
        element.set("formatted", "false")


def _escape(character: re.Match[str]) -> str:
    return _ESCAPES.get(character[0], f"\\u{ord(character[0]):04x}")
