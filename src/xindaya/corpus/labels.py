"""Read a column's heading, a JSON key or a file's suffix as a language, a side, or neither."""

import re
import unicodedata
from collections.abc import Collection
from typing import Literal, NamedTuple

from xindaya.core.languages import base, closest, find_code, find_language

ColumnRole = Literal["source", "target"]

_SIDE_WORDS: dict[ColumnRole, str] = {
    "source": "source src original input msgid 原文 源文 源语言 源語言 源文本",
    "target": "target tgt trg translation translated reference output msgstr "
    "译文 譯文 翻译 翻譯 目标语言 目標語言",
}
_SIDES = {word: side for side, words in _SIDE_WORDS.items() for word in words.split()}
FILLERS = "text sentence sentences segment string term phrase 文本 句子 术语".split()
_NOT_THE_LANGUAGE = re.compile(
    rf"(?<![a-z])(?:{'|'.join(sorted([*_SIDES, *FILLERS], key=len, reverse=True))})(?![a-z])"
)
_EDGES = " _-:.\"'*"
# Most other codes are everyday words somewhere, or abbreviations: it, no, to, id, cat, key.
_PLAIN_CODES = frozenset(
    "en zh ja ko de fr es ru pt ar nl pl cs cn jp eng zho chi jpn kor deu fra spa rus ita".split()
)
_LONGEST_LABEL = 40
_FEWEST_SPEAKERS = 1_000_000


class Label(NamedTuple):
    """The language and the side that a heading names."""

    language: str | None = None
    side: ColumnRole | None = None
    is_certain: bool = False
    """Whether the label is unlikely to be ordinary text."""


def read_label(text: str, wanted: Collection[str] = ()) -> Label:
    """Read a label such as `zh_CN`, `text_de` or `Source (en)`. A rare language must be `wanted`."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if len(text) > _LONGEST_LABEL:
        return Label()
    side = next((_SIDES[word] for word in _NOT_THE_LANGUAGE.findall(text) if word in _SIDES), None)
    rest = _NOT_THE_LANGUAGE.sub("", text).strip(_EDGES)
    if rest.startswith(("(", "[")):
        rest = rest[1:-1]
        if side and (code := find_code(rest.replace("_", "-"))):
            return Label(code, side, True)
    if not rest:
        return Label(None, side, side is not None)
    language = find_language(rest)
    if language is None and (bracketed := re.fullmatch(r"(.+?) ?[(\[](.+)[)\]]", rest)):
        # "English (en)", and "en (English)".
        name, code = map(find_language, bracketed.groups())
        language = code if name and code and base(name) == base(code) else None
    if language is None or not (_is_well_known(language) or closest(language, wanted)):
        return Label()
    # A name is matched by its start, so that "French fries" is French.
    start = rest.rpartition(" ")[0]
    if start and "(" not in rest and find_language(start) == language:
        return Label(language, side) if rest.count(" ") == 1 else Label()
    is_word = rest.isascii() and len(rest) <= 3 and rest not in _PLAIN_CODES
    return Label(language, side, side is not None or not is_word)


def _is_well_known(language: str) -> bool:
    if len(base(language)) == 2:
        return True
    from language_data.population_data import LANGUAGE_SPEAKING_POPULATION as SPEAKERS

    return bool(SPEAKERS.get(base(language), 0) >= _FEWEST_SPEAKERS)


def languages_of_suffix(suffix: str) -> tuple[str, str] | None:
    """Return both languages of a suffix such as `.zh-en`, or None for any other suffix."""
    if codes := re.fullmatch(r"\.([a-z]{2})-([a-z]{2})", suffix):
        first, second = map(find_code, codes.groups())
        if first and second and first != second:
            return first, second
    return None
