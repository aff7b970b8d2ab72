"""Convert between the Chinese scripts, and give Chinese text its own punctuation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

import regex

from xindaya.core.languages import base, script
from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite, blanked, differences
from xindaya.text.words import HAN, WIDE_PUNCTUATION

# OpenCC's configurations. Only a tag with a region changes words (软件, 軟體) as well as characters.
_TO_SIMPLIFIED = {"zh": "t2s", "zh-Hant": "tw2s", "zh-TW": "tw2sp", "zh-HK": "hk2s"}
_FROM_SIMPLIFIED = {"zh-Hant": "s2tw", "zh-TW": "s2twp", "zh-HK": "s2hk"}
_CONVERTED_AT_ONCE = regex.compile(r"\p{Han}{1,200}")

_TEXTS_AT_ONCE = 1000

_FULL_WIDTH = dict(zip(",.;:?!()", "，。；：？！（）", strict=True))
_CHINESE = rf"\p{{Han}}{WIDE_PUNCTUATION}“”‘’…"
_STOPS = regex.compile(r"\.{3,}|…+|[,.?!]|(?<!:)[;:](?!:|-?[()](?:\s|$))")
_BRACKETS = regex.compile(r"\([^()]*\)")
_NEEDLESS_SPACE = regex.compile(
    rf"(?<=[{_CHINESE}]) +(?=[{_CHINESE}])|(?<=[{WIDE_PUNCTUATION}“]) +| +(?=[{WIDE_PUNCTUATION}”])"
)
_CORNER_QUOTES = str.maketrans("“”‘’", "「」『』")


@cache
def converter(configuration: str) -> Callable[[str], str]:
    """Return OpenCC's conversion for one of its configurations, such as `t2s`."""
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC(configuration).convert
    return convert


def is_traditional(text: str) -> bool:
    """Tell whether more of a text is peculiar to Traditional than to Simplified Chinese."""

    def changed(configuration: str) -> int:
        convert = converter(configuration)
        return sum(convert(character) != character for character in set(HAN.findall(text)))

    traditional = changed("t2s")
    return traditional > 0 and traditional >= changed("s2t")


def script_edits(text: str, written_in: str, wanted: str, skip: Sequence[Span] = ()) -> list[Edit]:
    """List the edits from one variety of Chinese to another. Other languages get none.

    Text that is said to be Simplified often holds Traditional characters, so `zh` to `zh` converts too.
    """
    if written_in not in _TO_SIMPLIFIED or wanted not in _TO_SIMPLIFIED or written_in == wanted != "zh":
        return []
    steps = [_TO_SIMPLIFIED[written_in], *([_FROM_SIMPLIFIED[wanted]] if wanted != "zh" else [])]
    edits: list[Edit] = []
    for run in _CONVERTED_AT_ONCE.finditer(blanked(text, skip)):
        converted = run.group()
        for configuration in steps:
            converted = converter(configuration)(converted)
        edits += differences(run.group(), converted, run.start())
    return edits


def in_script_of(text: str, language: str) -> str:
    """Convert a user's own words to a language's script, but only if they are plainly in the other.

    平台, for one, is written so in both.
    """
    if language not in _TO_SIMPLIFIED:
        return text
    han = "".join(HAN.findall(text))
    simplified, traditional = (len(han.encode(codec, "ignore")) for codec in ("gb2312", "big5"))
    is_other = traditional > simplified if language == "zh" else simplified > traditional
    other = "zh-Hant" if language == "zh" else "zh"
    return Rewrite(text, script_edits(text, other, language)).text if is_other else text


def in_named_script(texts: Iterable[str], language: str) -> Iterator[str]:
    """Yield a corpus in the script that its language names, as a text is when it is translated."""
    texts = iter(texts)
    while block := list(islice(texts, _TEXTS_AT_ONCE)):
        if script_edits("".join(sorted(set("".join(block)))), language, language):
            block = [Rewrite(text, script_edits(text, language, language)).text for text in block]
        yield from block


def punctuation_edits(text: str, language: str, skip: Sequence[Span] = ()) -> list[Edit]:
    """List the edits to full-width punctuation with no spaces around it.

    Numbers and Latin phrases keep their own.
    """
    visible = blanked(text, skip, "\0")
    if base(language) not in ("zh", "yue", "lzh") or not HAN.search(visible):
        return []
    edits = [*_stop_edits(visible), *_bracket_edits(visible), *_quote_edits(visible, language)]
    characters = list(visible)
    for span, replacement in edits:
        characters[span.start : span.end] = replacement[0] * (span.end - span.start)
    spaces = _NEEDLESS_SPACE.finditer("".join(characters))
    return edits + [Edit(Span(*space.span()), "") for space in spaces]


def _stop_edits(text: str) -> Iterator[Edit]:
    for stop in _STOPS.finditer(text):
        before = text[: stop.start()].rstrip(" \"')”’）》」』?!")[-1:]
        after = text[stop.end() :].lstrip(" \"'()“”‘’（《「『?!")[:1]
        if stop.group() == ".":
            # After a Latin letter or a digit it may belong to "Inc." or "1.", unless the sentence ends there.
            is_chinese = not after or (HAN.match(before) and not text[stop.end()].isalnum())
            is_chinese = is_chinese or (HAN.match(before) and HAN.match(after))
        else:
            inside_latin = before.isascii() and before.isalnum() and after.isascii() and after.isalnum()
            in_number = text[stop.start() - 1 : stop.start()].isdigit() and text[stop.end() :][:1].isdigit()
            is_chinese = not inside_latin or (not in_number and _is_between_han(text, stop.start()))
        if is_chinese:
            yield Edit(Span(*stop.span()), _FULL_WIDTH.get(stop.group(), "……"))


def _is_between_han(text: str, position: int) -> bool:
    """Tell whether a mark joins Chinese clauses that end and start with a Latin word or a number."""
    return bool(
        regex.search(r"\p{Han} ?[A-Za-z0-9]+$", text[:position])
        and regex.match(r" ?[A-Za-z0-9]+ ?\p{Han}", text[position + 1 :])
    )


def _bracket_edits(text: str) -> Iterator[Edit]:
    for pair in _BRACKETS.finditer(text):
        if HAN.search(pair.group()) or HAN.match(text[: pair.start()].rstrip()[-1:]):
            yield Edit(Span(pair.start(), pair.start() + 1), "（")
            yield Edit(Span(pair.end() - 1, pair.end()), "）")


def _quote_edits(text: str, language: str) -> Iterator[Edit]:
    is_open = False
    for quote in regex.finditer(r'["“”‘]|(?<![A-Za-z])’|’(?![A-Za-z])', text):
        mark = quote.group()
        if mark == '"' and not is_open and regex.match(r'(?<=\d)"[^"]+$', text, pos=quote.start()):
            continue  # Inches.
        if mark == '"':
            # A quotation of several sentences closes in one that never saw it open.
            ends_text = not text[quote.end() :].strip(" .!?。！？")
            mark = "”" if is_open or ends_text else "“"
        if mark in "“”":
            is_open = mark == "“"
        if script(language) == "Hant":
            mark = mark.translate(_CORNER_QUOTES)
        if mark != quote.group():
            yield Edit(Span(*quote.span()), mark)
