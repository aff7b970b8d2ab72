"""Tell how a reader sees a run of inline elements: where its words part, and what is no word at all.

A style sheet can set elements apart that touch in the source, as flex items, badges and verse numbers do.
Others touch because they are one word: a drop capital, a highlight, or an editor's change of font.
"""

from collections.abc import Iterable, Sequence

import regex

from xindaya.formats.documents.inline import is_raised_mark
from xindaya.formats.documents.web.html_tokens import Kind, Token
from xindaya.formats.documents.web.html_tree import HEADINGS, Element, Item, names
from xindaya.text.english_words import categories_of, lemmas_by_form
from xindaya.text.matrix_language import COMMON_ENGLISH
from xindaya.text.words import CJK, CJK_CHARACTER, LETTER

_GAP = Token(Kind.TEXT, "", 0, " ")
"""A space that the engine sees, and that the original lacks."""

_WITHIN_WORDS = names("del ins mark ruby sub sup tspan u")
_EMPHASES = _WITHIN_WORDS | names("b big em font i s strike strong")
_STYLES = _EMPHASES | names("abbr cite dfn q small span")
_PARAGRAPHS = HEADINGS | names("blockquote figcaption p")
_CLAUSE_STARTS = COMMON_ENGLISH | names("as in nor on so")
_EDGE = 30
"""How many characters on each side of a seam are looked at."""

_FLEX_CLASS = regex.compile(r"(?<!\S)(?:[\w-]+[-:])?(?:flex|grid)(?!\S)")
_FLEX_STYLE = regex.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")
_BOX_CLASS = regex.compile(
    r"(?<![a-z])(?:badge|chip|pill|tag|label|count|sr-only|visually-hidden|block)(?![a-z])"
)
_BOX_STYLE = regex.compile(r"display\s*:\s*(?:block|flex)|float\s*:\s*right")
_NOTE_NAME = regex.compile(
    r"note-?(?:ref|anchor|link|mark|num)|(?<![a-z])(?:fn|fnref|footnote|verse)", regex.I
)
_SIGN = regex.compile(r"\[\d+\]|[¶#§*†‡↩\ufe0e]+")
_NUMBER = regex.compile(
    r"\s*[\[(（〔【]?(?:(?:note|注|註) ?)?\d{1,3}[a-z]?(?:[,:–-] ?\d{1,3})*[\])）〕】]?\s*|[①-⑳]"
)
_NOTE_LETTER = regex.compile(r"[\[(（]?(?:[a-z]|[ivx]{2,4}|注|註)[\])）]?")
# The lookbehinds keep out 3.5, No.5 and Fig.3.
_STOP = regex.compile(r"""(?:(?<=\p{L}{4}|\b\p{Ll}{2,3}|[)\]"”’%]|\d{4})\.|[!?。！？])["”’」』)）]*\Z""")
_WORD_END = regex.compile(r"\p{Ll}[,;:]?\Z|[，；]\Z")
_PAUSE = regex.compile(r"""(?:\A|[.!?,;:。！？，；：]["”’」』)）]*)\s*\Z""")
_SENTENCE_START = regex.compile(r"""["“‘(]?(?:\p{Lu}\p{Ll}|[AIO]\s)""")
_SENTENCE_MARK = regex.compile(r"[.!?,;。！？，；、]")
_LAST_WORD = regex.compile(rf"(?V1r)([\p{{L}}--[{CJK}]]*)([.!?:]?)")
_FIRST_WORD = regex.compile(rf"(?V1)[\p{{L}}--[{CJK}]]*")


def is_silent(element: Element) -> bool:
    """Tell whether an element adds no word, as an image, an anchor or a footnote's mark does not."""
    if not element.text or element.is_mark:
        return True
    if element.start.name == "a":
        inner = element.children[0]
        return bool(_SIGN.fullmatch(element.text)) or (isinstance(inner, Element) and is_raised(inner))
    return is_raised(element)


def is_raised(element: Element) -> bool:
    """Tell whether an element is a superscript that marks a note or gives an exponent."""
    return element.start.name == "sup" and is_raised_mark(element.text)


def shown_text(items: Iterable[Item]) -> str:
    """Return the start of the text that the items show, without the marks of notes."""
    return "".join(item.text for item in items if isinstance(item, Token) or not is_silent(item))


def is_sentence(run: Sequence[Item], parent: Element) -> bool:
    """Tell whether a run is one fragment. It is not if one element holds all its text, or if it is a row."""
    shown = [one for one in run if one.text.strip() and not (isinstance(one, Element) and is_silent(one))]
    if len(shown) < 2:
        return bool(shown) and isinstance(shown[0], Token)
    worded = [one for one in shown if LETTER.search(one.text)]
    elements = [one for one in worded if isinstance(one, Element)]
    return len(worded) < 2 or len(elements) < len(worded) or not _is_row(elements, run, parent)


def _is_row(elements: Sequence[Element], run: Sequence[Item], parent: Element) -> bool:
    """Tell whether each of the elements is an item of its own, as links, buttons and flex items are."""
    if not any(one.start.name in _STYLES for one in elements):
        return True
    if _has(parent, _FLEX_CLASS, _FLEX_STYLE) or sum(one is _GAP for one in run) >= len(elements) - 1:
        return True
    # Chinese has no capitals to show where an item starts. Three words that touch are items in any script.
    are_items = all(_is_plain(one) and len(one.text) > 2 * one.text.isascii() for one in elements)
    text = "".join(one.text for one in run).strip()
    is_list = not _SENTENCE_MARK.search(text) and len(text.split()) == 1
    is_enough = len(elements) > 2 or bool(CJK_CHARACTER.search(text))
    return are_items and is_list and is_enough and parent.start.name not in _PARAGRAPHS


def with_gaps(run: Sequence[Item]) -> Sequence[Item]:
    """Put a space between words that only touch in the source, and set `is_mark` on numbers of notes."""
    if len(run) < 2:
        return run
    shown = list(filter(_is_shown, run))
    for before, item, after in zip([None, *shown], shown, [*shown[1:], None], strict=False):
        if isinstance(item, Element) and not item.context.is_code and len(item.text) < _EDGE:
            item.is_mark = _is_mark(item, _edge(before, -1), _edge(after, 0))
    spaced: list[Item] = []
    left, is_after_mark = None, False
    for item in run:
        if isinstance(item, Element) and item.text and is_silent(item):
            is_after_mark = True
        elif _is_shown(item):
            if left and (_are_apart(left, item) or (is_after_mark and _are_parted_by_mark(left, item))):
                spaced.append(_GAP)
            left, is_after_mark = item, False
        spaced.append(item)
    return spaced


def _is_shown(item: Item) -> bool:
    return bool(item.text) or (isinstance(item, Element) and item.start.name == "br")


def _is_mark(element: Element, before: str, after: str) -> bool:
    """Tell whether an element numbers a note or a verse, by its name or by the text on each side of it."""
    start, text = element.start, element.text
    is_number, is_letter = _NUMBER.fullmatch(text), _NOTE_LETTER.fullmatch(text)
    if not (is_number or is_letter or (text and not LETTER.search(text) and len(text) < 4)):
        return False
    if any(_NOTE_NAME.search(start.get(name) or "") for name in ("role", "epub:type", "class", "rel")):
        # "See note 2" names the note, and needs its number as a word.
        return bool(_PAUSE.search(before)) or not (before[-1].isspace() and after[:1].isspace())
    is_link = start.name == "a"
    stands_out = is_link or start.name == "sup"
    if _STOP.search(before) and (is_number or (is_letter and stands_out)):
        return stands_out or not after.strip() or bool(_SENTENCE_START.match(after.lstrip()))
    if not is_number or start.name in ("sub", "sup"):
        return False
    if is_link and "#" in (start.get("href") or "") and _WORD_END.search(before):
        return True
    # A verse's number touches its first word. A quantity touches its unit.
    starts_verse = _SENTENCE_START.match(after) or after.partition(" ")[0] in _CLAUSE_STARTS
    return bool(starts_verse and _PAUSE.search(before) and not text[-1].isspace())


def _are_parted_by_mark(left: Item, right: Item) -> bool:
    """Tell whether a mark between two neighbours stands in for a space, as in `market.²She`."""
    before, after = _edge(left, -1)[-1:], _edge(right, 0)[:1]
    if not before.strip() or not after.isalpha() or CJK_CHARACTER.match(after):
        return False
    return before in '.!?,;:"”’)' or after.isupper()


def _are_apart(left: Item, right: Item) -> bool:
    """Tell whether two neighbours with no space between them are separate words."""
    elements = [one for one in (left, right) if isinstance(one, Element)]
    if not elements or any(one.start.name in _WITHIN_WORDS or one.context.is_code for one in elements):
        return False
    before, after = _edge(left, -1), _edge(right, 0)
    if not before[-1:].strip() or not after[:1].isalnum():
        return False
    last, stop = _LAST_WORD.match(before).groups()  # type: ignore[union-attr]
    first = _FIRST_WORD.match(after)[0]  # type: ignore[index]
    # A drop capital may be a box too.
    if len(last) != 1 and any(_has(one, _BOX_CLASS, _BOX_STYLE) for one in elements):
        return before[-1].isalnum()
    # A capital starts a word, unless all is in capitals.
    if len(last) == 1 and last.isupper() and first.istitle() and len(first) > 2:
        return len(elements) == 2
    if len(last) > 1 and first[:1].isupper() and (stop or last[-1].islower() or first[1:].islower()):
        return len(first) > 1 or after[1:2] == " " or len(elements) == 2
    if not all(map(_is_plain, elements)):
        return False
    # Beside a number, a run of letters that is short or in capitals is a unit or a code: 5kg, MP3.
    if before[-1].isdigit() or after[0].isdigit():
        return not stop and len(last + first) > 2 and not (last + first).isupper()
    if len(elements) < 2 or stop:
        return False
    if min(len(last), len(first)) < 3:
        # A short piece may be a word or an affix, but no word runs out of a link.
        is_link = any(one.start.name == "a" for one in elements)
        return is_link and min(len(last), len(first)) > 1 and not _is_english(last + first)
    # Only a dictionary can tell "trans" and "lation" from "tea" and "black".
    are_whole = (last, first) == (left.text, right.text)
    return all(map(_is_english, (last, first))) and (are_whole or not _is_english(last + first))


def _is_english(word: str) -> bool:
    return bool(categories_of(word.lower()) or lemmas_by_form().get(word.lower()))


def _is_plain(element: Element) -> bool:
    """Tell whether an element is more than a change of font or language, which may come within a word."""
    start = element.start
    return start.name not in _EMPHASES and not (start.get("style") or start.get("lang"))


def _has(element: Element, classes: regex.Pattern[str], style: regex.Pattern[str]) -> bool:
    start = element.start
    return bool(classes.search(start.get("class") or "") or style.search(start.get("style") or ""))


def _edge(item: Item | None, side: int) -> str:
    """Return the first (0) or last (-1) characters of an item, within its innermost element there."""
    while isinstance(item, Element):
        if item.start.name == "br":
            return "\n"
        item = next(filter(_is_shown, reversed(item.children) if side else item.children), None)
    return "" if item is None else item.text[-_EDGE:] if side else item.text[:_EDGE]
