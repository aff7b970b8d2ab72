"""Tell which cells of a table are prose, and which are data that programs read."""

import re
from collections.abc import Sequence

import regex

from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected, is_code
from xindaya.text.syntax import Level
from xindaya.text.words import LETTER

_LONGEST_NAME = 60
_LEAST_PROSE = 1 / 3
"""The share of a column's cells that must be prose for any to be translated."""


def _ending_in(words: str, chinese: str) -> re.Pattern[str]:
    """Match a column's name, as `_words` gives it, by its last word."""
    return re.compile(rf"(?:.* )?(?:{'|'.join(words.split())})s?(?: \d)?|.*(?:{'|'.join(chinese.split())})")


_IDENTIFIER = _ending_in(
    "id key sku slug handle uuid guid isbn ean upc code", "编号 編號 编码 編碼 代码 代碼 货号"
)
_DATA = _ending_in(
    "url uri link href path file filename image photo icon email mail phone mobile tel fax address "
    "street city province state country zip postcode date time timestamp currency locale lang language "
    "status version user username login password author surname firstname lastname brand model class "
    "(?:first|last|given|family|full|user|file|customer|contact|employee|student).name",
    "地址 住址 城市 省份 国家 國家 邮编 邮箱 郵箱 电话 電話 手机 网址 網址 链接 路径 文件名 "
    "日期 时间 時間 状态 狀態 版本 用户名 密码 作者 姓名 联系人 负责人 品牌 型号 型號",
)
_CONTACT = _ending_in("email phone mobile age birthday gender", "邮箱 郵箱 电话 電話 手机 年龄 性别")
_TEXT = _ending_in(
    "text title description desc message label word term phrase sentence comment note question answer "
    "summary content body caption review definition meaning example prompt subject",
    "文本 标题 標題 描述 说明 說明 内容 內容 备注 備註 问题 答案 单词 术语 句子 评论",
)
_COMMON = _ending_in("name type category price value source target front back", "名称 名稱 类型 类别 价格")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
_UNIT = r"[kmcµn]?[gmlswv]|[kmgt]i?b|lbs?|oz|ft|in|mi|h|hrs?|min|pcs?|°[cf]|usd|eur|gbp|cny|rmb|jpy|[kx×]"
_STREET = (
    "St Street Rd Road Ave Avenue Blvd Boulevard Ln Lane Dr Drive Way Ct Court Pl Place Sq Square Parkway"
)
_VALUE = regex.compile(
    rf"(?i:(?=.*\d)(?:(?:{_MONTH}|{_DAY}|{_UNIT}|st|nd|rd|th|[ap]\.?m|utc|gmt|[tz])(?!\p{{L}})"
    r"|[年月日号號时時点分秒元万萬亿]|[上下]午|星期.|周.|\P{L})++)"
    r"|(?i:true|false|yes|no|null|none|nil|nan|n/?a)|[是否]"
    r"|=.*|\[\s*[\"'\d{\[].*\]|\{\s*[\"'].*\}"
    rf"|\d{{1,6}}[A-Za-z]? (?:[\p{{Lu}}\d][\w.'-]* ){{1,4}}(?:{'|'.join(_STREET.split())})\b\.?"
    rf"(?:,? [\p{{Lu}}\d#][\w.-]*)*"
    r"|\p{Han}{2,30}[路街道巷]\d+[号號][\p{Han}\w-]{0,12}",
    regex.DOTALL,
)
# One word of ASCII is language only if it has no digit, underscore or inner capital.
_WORD = re.compile(r"""["'(]?(?:[A-Z]?[a-z]+(?:['-][A-Za-z][a-z]*)*|[A-Z]{4,})[.!?:…"')]*""")
_LIST_OF_NAMES = re.compile(r"[a-z0-9_.-]+(?:[,;|] ?[a-z0-9_.-]+)*")


def _words(name: str) -> str:
    """Spell `ProductID` and `product_id` alike, as `product id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|[\W_]+", " ", re.sub(r"(?i)^e-", "e", name))
    return spaced.strip().lower()


def is_prose(text: str) -> bool:
    """Tell whether a cell may be language, as opposed to a code, a number, a date or an address."""
    if not LETTER.search(text) or _VALUE.fullmatch(text) or is_code(text, Level.MESSAGE):
        return False
    if text.isascii() and not re.search(r"[\s<]", text) and not _WORD.fullmatch(text):
        return False
    return bool(LETTER.search(blanked(text, find_protected(text))))


def could_be_value(text: str) -> bool:
    """Tell whether a cell is spelt as programs spell the values of a choice, as `active` or `PAID` is."""
    return bool(_LIST_OF_NAMES.fullmatch(text)) or (text.isascii() and text.isalpha() and text.isupper())


def names_data(name: str, names: Sequence[str]) -> bool:
    """Tell whether a column's name says that it holds data. `names` are those of all the columns."""
    words = _words(name)
    if words in ("name", "名字"):
        # Beside an email address, it is a person's.
        return any(_CONTACT.fullmatch(_words(other)) for other in names)
    return bool(_IDENTIFIER.fullmatch(words) or _DATA.fullmatch(words))


def names_identifier(name: str) -> bool:
    """Tell whether a column's name says that it identifies its rows."""
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def holds_prose(name: str, cells: Sequence[str]) -> bool:
    """Tell whether a column is one of prose, from its name and a sample of its filled cells."""
    prose = [cell for cell in cells if is_prose(cell)]
    if _TEXT.fullmatch(_words(name)):
        return bool(prose)
    return sum(not could_be_value(cell) for cell in prose) >= max(1, _LEAST_PROSE * len(cells))


def is_header(names: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """Tell whether the first row of a table names its columns, given a sample of each one's other cells."""
    filled = list(filter(None, names))
    if any(len(name) > _LONGEST_NAME and not name.endswith(("?", "？")) for name in filled):
        return False
    known = (_IDENTIFIER, _DATA, _TEXT, _COMMON)
    if 2 * sum(any(one.fullmatch(_words(name)) for one in known) for name in filled) >= len(filled):
        return not any(name.endswith((".", "。", "!", "！")) for name in filled)
    if not all(map(LETTER.search, filled)):
        return False
    # A word over a column of numbers or codes is its name, and so is `snake_case` over one of prose.
    return any(
        bool(cells) and any(map(is_prose, cells)) != is_prose(name)
        for name, cells in zip(names, columns, strict=False)
        if name
    ) or all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in filled)


def is_read_by_programs(names: Sequence[str]) -> bool:
    """Tell whether a header names fields, as `sku` and `Title` do, and was not written just for people."""
    filled = list(filter(None, names))
    spelt = [name for name in filled if name.isascii()]
    if len(spelt) == len(filled) and not any(" " in name for name in filled):
        return True
    return any(names_identifier(name) or re.fullmatch(r"[a-z]\S*|\S*_\S*", name) for name in spelt)
