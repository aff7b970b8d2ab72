"""Find the header of a table of languages, and tell its columns apart: languages, keys and comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import langcodes

from xindaya.core.languages import base, chinese_name, english_name, find_language, script
from xindaya.formats.documents.tables.table import Table
from xindaya.formats.rows import HEAD_ROWS
from xindaya.text.words import LETTER

_MOST_TITLE_ROWS = 20
_MOST_COLUMNS = 500

# The better name for a key comes first. `id` and `no` may be languages.
_KEYS = (
    re.compile(r"(?:\w+[ _-]?)?keys?|键|键名|键值|鍵|主键"),
    re.compile(r"(?:string|text|term|msg|message|resource|loc)[ _-]?(?:id|name)?|identifier|标识符?|標識符?"),
    re.compile(r"ids?|name|code|label|token|编号|編號|名称|名稱|字段"),
    re.compile(r"no\.?|#|index|序号|序號|"),
)
_COMMENT = re.compile(
    r"_?(?:\w+[ _])?(?:comments?|notes?|context|desc|descriptions?|remarks?)(?: [-–(f].*)?"
    r"|备注|備註|注释|註釋|说明|說明|描述|上下文"
)
_LIMIT = re.compile(
    r"max(?:imum)?[ _.-]*(?:len|length|chars|characters)|(?:char(?:acter)?|length)[ _-]?limit|最大长度"
)
_CODE = re.compile(r"([A-Za-z]{2,3})((?:[-_](?:[A-Za-z]{4}|[A-Za-z]{2}|\d{3})){0,2})")
_NAME_AND_CODE = re.compile(r"(.{2,60}?)( ?[(\[（])([A-Za-z0-9_-]{2,12})([)\]）])")
_STEM_AND_CODE = re.compile(r"([A-Za-z]{3,30}[ _.:-])([A-Za-z]{2}(?:[-_][A-Za-z]{2,4})?)")
# Headers that are a language's code only by chance.
_WORDS = frozenset(
    "id no to is it as be am an or so my hi he hr ms mr os pa lo lt la li na nr pi ps rm sa se sn ss st ts "
    "ty ve wa cv cr co ch ba av ab ak bi br dv ee ff io ks kw ln lb mg mi ml mt nd oc rw sc sm tn".split()
)
_LONG_CODES = frozenset("eng chi zho chs cht deu ger fra fre spa ita jpn kor rus por ara fil yue".split())
_CUSTOMARY = frozenset("cn jp 中文 英文 汉语 漢語 简体 简中 繁体 繁體 繁中 正體中文".split())
_REGIONS = {"tw": "zh-TW", "hk": "zh-HK", "kr": "ko"}


@dataclass(frozen=True)
class Header:
    """The row that names a table's languages, and what each of its columns is for."""

    row: int
    """Its index among the table's rows."""
    names: Sequence[str]
    languages: dict[int, str]
    """The language of each column that has one."""
    key: int | None
    comments: Sequence[int]
    limit: int | None
    """The column with the most characters that a translation may have."""

    def column_of(self, language: str) -> int | None:
        """Return the column of a language: its own, or else one that differs only in naming a region."""
        ranks = {column: _fit(own, language) for column, own in self.languages.items()}
        best = max(ranks, key=ranks.__getitem__)
        return best if ranks[best] else None

    def name_for(self, tag: str, model: int) -> str:
        """Return the header of a new column, spelt as that of the column `model` is."""
        like = self.names[model]
        separator = "_" if any("_" in self.names[column] for column in self.languages) else "-"
        # Alone, `id` or `no` would be taken for a key.
        full = f"{tag}-{langcodes.get(tag).maximize().territory}" if tag in ("id", "no") else tag
        code, name = full.replace("-", separator), english_name(tag) if like.isascii() else chinese_name(tag)
        if _coded(like):
            return code.upper() if like.isupper() else code
        if (found := _NAME_AND_CODE.fullmatch(like)) and _is_named_and_coded(found):
            return f"{name}{found[2]}{code}{found[4]}"
        if _named(like):
            return name if _named(name) == find_language(tag) else code
        found = _STEM_AND_CODE.fullmatch(like)
        return f"{found[1]}{code}" if found else code


def find_header(table: Table, wanted: Sequence[str]) -> Header | None:
    """Return a table's header if it names languages. `wanted` are those that the user named."""
    for index, row in enumerate(table.rows[:_MOST_TITLE_ROWS]):
        names = table.texts(row)
        body = list(map(table.texts, islice(table.rows, index + 1, index + 1 + HEAD_ROWS)))
        if 1 < len(names) <= _MOST_COLUMNS and (header := _header(index, names, body, wanted)):
            return header
        # A title may stand above the header, but not a row as full as those below.
        filled = sum(map(bool, names))
        if filled > 1 and filled >= max((sum(map(bool, cells)) for cells in body), default=0):
            break
    return None


def _header(index: int, names: list[str], body: list[list[str]], wanted: Sequence[str]) -> Header | None:
    found = {column: tag for column, name in enumerate(names) if (tag := _language(name))}
    # A column of marks in English, or of serial numbers, holds no language.
    found = {column: tag for column, tag in found.items() if _holds_text(body, column)}
    sure = {column for column in found if names[column].lower() not in _WORDS}
    sure |= {column for column, tag in found.items() if tag in wanted and tag not in ("id", "no")}
    if not sure:
        return None
    languages = {
        column: tag
        for column, tag in found.items()
        if column in sure or (column > min(sure) and not _holds_identifiers(body, column))
    }
    others = {column: name.lower() for column, name in enumerate(names) if column not in languages}
    filled = [
        column for column in others if names[column] or any(cells[column:][:1] != [""] for cells in body)
    ]
    keys = (column for pattern in _KEYS for column in filled if pattern.fullmatch(others[column]))
    key = next((column for column in keys if names[column] or column == 0), None)
    comments = [column for column, name in others.items() if _COMMENT.fullmatch(name)]
    limit = next((column for column, name in others.items() if _LIMIT.fullmatch(name)), None)
    unknown = [column for column, name in others.items() if name and column not in (key, limit, *comments)]
    stems = {stem[1] for column in languages if (stem := _stem(names[column]))}
    # With `title_en` and `body_en`, or one language among other data, no one column is the source.
    is_plain = len(languages) > 1 or not unknown or (key is not None and _KEYS[0].fullmatch(others[key]))
    if len(stems) > 1 or not is_plain:
        return None
    if key is None and 0 in unknown and _holds_identifiers(body, 0):
        key = 0
    return Header(index, names, languages, key, comments, limit)


def _cells(body: list[list[str]], column: int) -> list[str]:
    return [cells[column] for cells in body if column < len(cells) and cells[column]]


def _holds_text(body: list[list[str]], column: int) -> bool:
    cells = _cells(body, column)
    return 2 * sum(bool(LETTER.search(cell)) for cell in cells) >= len(cells)


def _holds_identifiers(body: list[list[str]], column: int) -> bool:
    cells = _cells(body, column)
    return bool(cells) and all(
        re.fullmatch(r"[A-Za-z]*[\d_./-][\w./-]*(?<!\.)", one, re.ASCII) for one in cells
    )


def _language(name: str) -> str | None:
    """Return the language that a header names: as `zh_CN`, `English`, `英语`, `English (en)` or `text_en`."""
    if (found := _NAME_AND_CODE.fullmatch(name)) and _is_named_and_coded(found):
        return find_language(found[3])
    return _coded(name) or _named(name) or (stem and _coded(stem[2]) if (stem := _stem(name)) else None)


def _is_named_and_coded(found: re.Match[str]) -> bool:
    """Tell `English (en)` from `English (UK)`, and from `Price (en)`."""
    named, coded = _named(re.split(r"[(,（]", found[1])[0].strip()), find_language(found[3])
    return bool(named and coded and base(named) == base(coded))


def _stem(name: str) -> re.Match[str] | None:
    found = _STEM_AND_CODE.fullmatch(name)
    return found if found and found[2].lower() not in _WORDS and not _coded(name) else None


def _coded(name: str) -> str | None:
    """Return the language of a code. Nearly any three letters are one, so few of those count."""
    if (lower := name.lower()) in _REGIONS:
        return _REGIONS[lower]
    if not (code := _CODE.fullmatch(lower)) or (len(code[1]) > 2 and code[1] not in _LONG_CODES):
        return None
    # `no_id` is no Norwegian of Indonesia.
    return None if code[2][1:] in ("id", "no") and code[1] != code[2][1:] else find_language(name)


def _named(name: str) -> str | None:
    """Return the language that has this name in English, in Chinese or in itself."""
    if name in _CUSTOMARY:
        return find_language(name)
    if not 1 < len(name) <= 40 or _CODE.fullmatch(name) or not (tag := find_language(name)):
        return None
    # The library also knows every language's name in every other, and takes a name with any words after it.
    own = base(tag)
    spellings = english_name(own), chinese_name(own), langcodes.get(own).autonym()
    known = {one.lower() for one in spellings} | {spellings[1].replace("语", ending) for ending in "文語"}
    words = set(re.split(r"[\s(),（）_-]+|(?<=[简簡繁][体體])", name.lower()))
    is_whole = name.lower() in known or (not known.isdisjoint(words) and _is_qualified(name, tag))
    return tag if is_whole and (len(own) == 2 or own in _LONG_CODES) else None


def _is_qualified(name: str, tag: str) -> bool:
    """Tell whether the rest of a name is a region or a script, as in `Simplified Chinese`."""
    return "-" in tag or bool(re.search(r"(?i)simplified|china|prc|[简簡][体體]|中国", name))


def _fit(own: str, wanted: str) -> int:
    """Rank a column's language as the `wanted` one, with 0 for another language."""
    if own == wanted:
        return 3
    if (base(own), script(own)) != (base(wanted), script(wanted)):
        return 0
    regions = [langcodes.get(tag).territory for tag in (own, wanted)]
    # Those who write `pt` beside `pt-BR` mean Portugal's, although Brazil's is the more spoken.
    usual = "PT" if base(own) == "pt" else langcodes.get(f"{base(own)}-{script(own)}").maximize().territory
    return 2 if set(regions) <= {None, usual} else int(regions[1] is None)
