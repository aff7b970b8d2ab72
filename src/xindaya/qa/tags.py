"""Find the tags of a text, tell whether they nest, and compare them with those of its source."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from xindaya.core.types import NOWHERE, Fault, Span
from xindaya.text.protected import compiled
from xindaya.text.syntax import KINDS, TAG_START

_VALUE = r""""[^"<]{0,2000}+"|'[^'<]{0,2000}+'"""
_ATTRIBUTES = rf"(?P<attributes>(?:\s(?>=\s*+(?:{_VALUE})|[^<>]){{0,2000}}+)?)"
_TAG = regex.compile(rf"{TAG_START}(?<![:.]){_ATTRIBUTES}/?>")
_SHORTCODE = regex.compile(
    r"\[(?P<slash>/?)(?P<name>[A-Za-z][\w-]{0,40}+)(?P<attributes>(?:=[^\[\]]{0,500})?)\]"
)
_ATTRIBUTE = regex.compile(rf"(?<![\w:-])([\w:-]{{1,60}}+)\s*+=\s*+({_VALUE}|[^\s\"']*+)")
# What XLIFF keeps of the original's markup differs between tools, so only the id counts.
_XLIFF_CODE = regex.compile(
    r"""<(?P<name>x|ph|[be]x|[se]c|[be]pt|it|g|pc)(?P<attributes>(?:\s++[\w:.-]++=(?:"[^"]*+"|'[^']*+'))++)\s*+"""
    r"(?:/>|(?<!<(?:g|pc)\s[^<]*)>(?:(?!<(?P=name)\s).)*?</(?P=name)>|>)",
    regex.DOTALL,
)
# These annotate the text for translators, and no program sees them.
_ANNOTATION = regex.compile(r"</?(?:xliff:g|mrk|sm|em(?= startRef))(?:\s[^<>]{0,2000})?>")
_PAIRED_CODE = regex.compile(
    r'<x id="(?:(?P<start>START)|CLOSE)_(?P<name>\w+?)(?:_\d+)?"/>'
    r'|<(?:(?P<start>bpt|bx|sc)|ept|ex|ec) id="(?P<name>[^"]*)"/>'
)
_VOID = frozenset("br hr img input wbr".split())
# A translator may add these to a text that is HTML.
_FORMATTING = frozenset(
    "a abbr b bdi bdo big br code em i kbd li ol p q ruby rt small span strong sub sup tt u ul wbr".split()
)
# Unless they are closed, other names are words, as in "--file <path>".
_ALWAYS_TAGS = frozenset("b br em hr i li ol p span strong u ul".split())
_ITALICS = frozenset({"i", "em", "cite"})
_NEEDED_ATTRIBUTES = ("href", "src", "id", "to")


class Tag(NamedTuple):
    """A start tag, an end tag or an empty element, of HTML, XML or BBCode."""

    span: Span
    name: str
    """Its name after its opening bracket, such as `<b`."""
    is_end: bool
    is_empty: bool = False
    attributes: str = ""

    @property
    def shown(self) -> str:
        """The tag without its attributes."""
        bracket, name = self.name[0], self.name[1:]
        return f"{bracket}{'/' * self.is_end}{name}{'>' if bracket == '<' else ']'}"


def with_plain_codes(text: str) -> str:
    """Reduce each of XLIFF's inline elements to its id, and drop the elements that only annotate text."""

    def reduced(code: "regex.Match[str]") -> str:
        values = {name: value.strip("\"'") for name, value in _ATTRIBUTE.findall(code["attributes"])}
        if not (id := values.get("id") or values.get("startRef")):
            return code[0]
        return f'<{code["name"]} id="{id}"{"/" * (code["name"] not in ("g", "pc"))}>'

    return _XLIFF_CODE.sub(reduced, _ANNOTATION.sub("", text)) if "<" in text else text


def find_tags(*texts: str) -> list[list[Tag]]:
    """Return the tags of each text. `<none>` is no tag, unless one of the texts closes it."""
    found = [list(_candidates(text)) for text in texts]
    names = {
        tag.name
        for tags in found
        for tag in tags
        if tag.is_end
        or (tag.name[0] == "<" and (tag.is_empty or tag.name[1:] in _ALWAYS_TAGS or '="' in tag.attributes))
    }
    return [[tag for tag in tags if tag.name in names] for tags in found]


def _candidates(text: str) -> Iterator[Tag]:
    matches = [*_TAG.finditer(text), *(_SHORTCODE.finditer(text) if "[" in text else ())]
    for match in sorted(matches, key=lambda match: match.start()):
        name, attributes = match["name"], match["attributes"]
        if name.lower() in _FORMATTING | _ALWAYS_TAGS and not attributes.strip("/ ").isalpha():
            name = name.lower()
        # "<a name>" is a phrase, and XLIFF's empty elements are compared as placeholders.
        is_phrase = "=" not in attributes and attributes.strip("/ \n")
        if not is_phrase and not regex.fullmatch(r' id="[^"]*"/', attributes):
            is_empty = match[0].endswith("/>") or name in _VOID
            is_end = bool(match["slash"]) and name not in _VOID
            yield Tag(Span(*match.span()), match[0][0] + name, is_end, is_empty, attributes)


def misnested(tags: Sequence[Tag]) -> Tag | None:
    """Return the first end tag that closes no open element, or else a start tag that is never closed."""
    open_tags: list[Tag] = []
    for tag in tags:
        if tag.is_end and (not open_tags or open_tags.pop().name != tag.name):
            return tag
        if not tag.is_end and not tag.is_empty:
            open_tags.append(tag)
    return open_tags[0] if open_tags else None


def is_nested(text: str) -> bool:
    """Tell whether the tags of a text nest. Those of a name that it never closes do not count."""
    (tags,) = find_tags(text)
    closed = {tag.name for tag in tags if tag.is_end}
    return not misnested([tag for tag in tags if tag.name in closed])


def tag_faults(source: str, target: str, *, has_italics: bool = True) -> Iterator[Fault]:
    """Report the tags that a translation has lost, added or broken. `has_italics` is true of its script."""
    if "](" in source:
        yield from _link_faults(source, target)
    if not any(sign in text for text in (source, target) for sign in ("<", "[/")):
        return
    wanted, found = find_tags(source, target)
    own, codes = _paired_codes(source), _paired_codes(target)
    # One that is lost is reported with the placeholders.
    if len(own) == len(codes) and misnested(codes) and not misnested(own):
        yield Fault("tag", "The inline elements are out of order. Put each start before its end.", NOWHERE)
    starts = [Counter(tag.name for tag in tags if not tag.is_end) for tags in (wanted, found)]
    by_name = {tag.name: tag for tag in reversed([*wanted, *found]) if not tag.is_end}
    lost = [by_name[name] for name in starts[0] - starts[1] if has_italics or name[1:] not in _ITALICS]
    added = [by_name[name] for name in starts[1] - starts[0]]
    # Where a line breaks is the translator's to say.
    reflowed = [tag for tag in lost if tag.name == "<br" and starts[1]["<br"]]
    harmless = [tag for tag in added if tag.name[1:] in _FORMATTING or tag.name in starts[0]]
    # HTML lets a paragraph and an item go unclosed.
    unclosable = {"<p", "<li"} - {tag.name for tag in wanted if tag.is_end}
    if broken := _broken(*([tag for tag in tags if tag.name not in unclosable] for tags in (wanted, found))):
        yield Fault("tag", broken, NOWHERE)
    elif lost := [tag for tag in lost if tag not in reflowed]:
        what = f"has {_listed(added)} in place of" if added else "lacks"
        message = f"The translation {what} {_listed(lost)}. Copy tags exactly as the source has them."
        yield Fault("tag", message, lost[0].span)
    elif unknown := [tag for tag in added if tag not in harmless]:
        yield Fault("tag", f"The source has no {_listed(unknown)}. Take it out.", NOWHERE)
    elif changed := _changed_attribute(wanted, found):
        yield Fault("tag", changed, NOWHERE)
    elif reflowed or harmless:
        message = f"The translation has {'more' if harmless else 'fewer'} of {_listed(harmless or reflowed)}"
        yield Fault("markup", f"{message} than the source. Check that this is meant.", NOWHERE)


def _broken(wanted: Sequence[Tag], found: Sequence[Tag]) -> str | None:
    """Return a message if a translation's tags nest worse than its source's. Some sources are fragments."""
    tag = misnested(found)
    if not misnested(wanted):
        return nesting_message(found, tag) if tag else None
    own, ends = (Counter(one.shown for one in tags if one.is_end) for tags in (wanted, found))
    # A translator may have mended a source's slip.
    if (lost := own - ends) and (tag or not ends):
        return f"The translation lacks {next(iter(lost))}. Put it back."
    if tag and tag.is_end and tag.shown in ends - own:
        return f"The source has no such {tag.shown}. Take it out."
    return None


def nesting_message(found: Sequence[Tag], tag: Tag) -> str:
    """Say why some tags do not nest. `tag` is the one that `misnested` returns."""
    starts = Counter(one.name for one in found if not one.is_end and not one.is_empty)
    ends = Counter(one.name for one in found if one.is_end)
    left_open, left_over = starts - ends, ends - starts
    if unclosed := [one for one in found if not one.is_end and one.name in left_open]:
        start, end = unclosed[0].shown, unclosed[0]._replace(is_end=True).shown
        return f"{start} is never closed. Put {end} after its text."
    if unopened := [one for one in found if one.is_end and one.name in left_over]:
        start, end = unopened[0]._replace(is_end=False).shown, unopened[0].shown
        return f"{end} closes nothing. Put {start} before its text."
    return f"{tag.shown} is out of order. Open each tag before it is closed, and close the inner one first."


def _changed_attribute(wanted: Iterable[Tag], found: Iterable[Tag]) -> str | None:
    """Return a message if a link has lost its address, or a tag its id or a quotation mark."""

    def attributes(tags: Iterable[Tag]) -> Counter[tuple[str, str]]:
        counts = Counter[tuple[str, str]]()
        for tag in tags:
            for name, value in _ATTRIBUTE.findall(tag.attributes):
                # An address may lead to a translated page, but its quotation marks must be straight.
                if name.lower() in _NEEDED_ATTRIBUTES and value and value[0] not in "“”„«‘’＂":
                    is_id = name == "id"
                    counts[tag.shown, f"{name}={value}".replace("'", '"') if is_id else name.lower()] += 1
        return counts

    for shown, attribute in attributes(wanted) - attributes(found):
        return f"{shown} lacks {attribute}, or it is misspelt. Copy the tag exactly, with straight quotes."
    return None


def _paired_codes(text: str) -> list[Tag]:
    """Return the tags that XLIFF has as pairs of empty elements. Angular names its pairs in their ids."""
    return [Tag(Span(*one.span()), one["name"], not one["start"]) for one in _PAIRED_CODE.finditer(text)]


def _link_faults(source: str, target: str) -> Iterator[Fault]:
    links = list(compiled(KINDS["link"].pattern).finditer(source))
    if len(compiled(KINDS["link"].pattern).findall(target)) < len(links):
        message = (
            "A link is lost or broken. Write it as [text](address), with no space or full-width bracket."
        )
        yield Fault("tag", message, Span(*links[0].span()))


def _listed(tags: Iterable[Tag]) -> str:
    return ", ".join([tag.shown for tag in tags][:5])
