"""Read Chinese numbers: numerals, 万 and 亿, financial numerals, fractions and discounts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from xindaya.core.types import Span
from xindaya.text.chinese_words import chinese_words
from xindaya.text.numbers.digits import DIGITS, read_digits
from xindaya.text.numbers.number import Number, fraction, with_half

DIGIT_VALUES = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_SCALES = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_SIMPLIFIED = str.maketrans("萬億兩○點餘幾數計個圓塊", "万亿两〇点余几数计个圆块")
_FINANCIAL = str.maketrans("壹贰貳叁參叄肆伍陆陸柒捌玖拾佰仟", "一二二三三三四五六六七八九十百千")
# Alone, most of these characters are parts of other words: 大陆, 队伍, 收拾.
_FINANCIAL_AMOUNT = re.compile(
    r"(?=[壹贰貳叁參叄肆伍陆陸柒捌玖拾])[零壹贰貳叁參叄肆伍陆陸柒捌玖拾佰仟万亿]{1,30}"
    r"(?:(?<=[壹贰貳叁叄柒捌玖佰仟])|(?<=.[拾万亿])(?![科达])|(?=[元圆角分份]|美元|个月))"
)

_DIGIT = f"[{''.join(DIGIT_VALUES)}]"
# 千克 is a unit, but for 一万二千克. 百分点 is a noun and 万科 a name.
_SCALE = (
    "(?:十|百(?!分[点比]|[度货貨姓科帕])"
    "|(?<=万.)千|千(?![克米瓦卡帕焦赫伏禧]|字[节節])|万(?![科圣聖维維能物])|亿)"
)
_NUMERAL = re.compile(
    rf"(?:(?:{DIGITS})(?: ?[多余]?{_SCALE})?|{_DIGIT}|{_SCALE})"
    rf"(?:(?<!\d)(?:{_DIGIT}|[多余]?{_SCALE}|点(?={_DIGIT}+(?!{_DIGIT}|[十分刻点])))"
    # There is no such hour as the 九十九点 of a score.
    rf"|(?<=[三四五六七八九]十{_DIGIT})点(?={_DIGIT})"
    rf"|(?<=[万亿]) ?(?:{DIGITS}) ?{_SCALE}|(?<=[千百万亿])\d{{1,4}}(?![\d.,%年月])(?:{_SCALE})?){{0,30}}"
)
_ARABIC = re.compile(DIGITS)
_MAGNITUDE = re.compile(
    r"(?:好几|数以|[数几上])([十百千万]?亿|[十百千]?万|[十百千])计?(?![一二三四五六七八九十零分])"
    r"|成(百|千)上[千万]|千千万万|(?:千百|亿)万"
)
_MEASURE_WORD = re.compile(
    r"[多余]?(?:[个只条张本件位名人次天年月日号岁元圆块片份辆架艘台部家所座间层楼页章节篇首场项种类届期倍度米吨升克斤磅"
    r"亩里秒周杯瓶碗盒箱包袋支枝把双对套颗粒滴棵朵头匹封句行轮局枚起例户笔门遍趟级点步]"
    r"|[條張輛臺間層樓頁節場項種類屆噸畝週隻雙對顆頭輪戶筆門級歲號]|小[时時]|分[钟鐘]|星期|[礼禮]拜|公[里斤尺顷]"
    r"|千[克米瓦卡]|[厘毫微][米升克秒]|[美欧歐日港][元金币幣]|英[镑鎊里尺寸]|平方|立方|世[纪紀])"
)
# These hold a numeral and a measure word, and count nothing.
_NO_COUNT = re.compile(
    "四周(?![时前后的])|十足|百年|千年|万岁|万种|万人空|二[手次]|两头|两难|三点一线|十字|五行|四起|.人制"
    "|十[一二三四五]五(?:[”」]|[规規计計][划劃]|期[间間]|[时時]期)|十一(?:[长長]?假|黄金周)"
)
_DIVISION = re.compile("[章页頁]|[条條](?![一-鿿])")
_COUNTED_IN_THOUSANDS = "[人名吨噸]|用[户戶]|[观觀听聽民群][众眾]|粉[丝絲]|[读讀]者|[游遊旅]客|[网網居]民"
_NOT_A_COUNT_AFTER = re.compile(r"(?:星期|[礼禮]拜|[周週初抢搶])\Z")
# 两 is also "a few", and "both" after a pronoun or a list.
_NOT_TWO_AFTER = re.compile(r"(?:[这這那头頭前近过過没沒你我他她们們]|[和与與、][^，。；]{1,12})\Z")
_TENTHS = re.compile(
    rf" ?成(?![员員为為功本立长長绩績果熟就人年分都交型像品群])(?:({_DIGIT}|半)(?![一-鿿]))?"
)
_DISCOUNT = re.compile(
    r"(?:打 ?)?(?<![\d.第波])([1-9]\d?(?:\.\d)?|[一二三四五六七八九](?:点?[一二三四五六七八九])?) ?折"
    "(?![叠疊扇页頁线線射磨腾騰算合断斷旧舊返])(?:的?[优優]惠)?"
)
_HALF = re.compile(
    r"(?<![\d一二两三四五六七八九十点])(?:一半|半(?=个?(小[时時]|[钟鐘]头))|半(?=年)|半|[对對]折)"
)
_OTHER_WORDS = re.compile("[俩倆双雙]|[仨]|翻[了]?一?[番倍]|加倍|一刻|季度|世纪")
_OTHER_VALUES = {"仨": (3,), "一刻": (15,), "季度": (3,), "世纪": (100,)}


def plain_numerals(text: str) -> str:
    """Write Traditional and financial numerals as the everyday ones, character for character."""
    text = text.translate(_SIMPLIFIED)
    return _FINANCIAL_AMOUNT.sub(lambda amount: amount[0].translate(_FINANCIAL), text)


def value_of(numeral: str) -> Decimal | None:
    """Return the value of a numeral such as 两万五 or 3亿5000万, or None if it is not one number."""
    numeral = re.sub("(?<=.)万万", "亿", re.sub("[ 多余]", "", numeral))
    if decimal := re.fullmatch(rf"([^点]+)点({_DIGIT}+)([万亿]*)", numeral):
        whole = value_of(decimal[1])
        return None if whole is None else value_of(f"{whole}.{_as_digits(decimal[2])}{decimal[3]}")
    for word, scale in _SCALES.items():
        if word in numeral:
            before, _, after = numeral.rpartition(word)
            return None if word in before else _scaled_value(before, after, scale)
    if _ARABIC.fullmatch(numeral):
        return read_digits(numeral, Span(0, 0), ".").value
    return Decimal(DIGIT_VALUES[numeral]) if numeral in DIGIT_VALUES else None


def _scaled_value(before: str, after: str, scale: int) -> Decimal | None:
    count = value_of(before) if before else Decimal(1)
    rest = value_of(after.lstrip("零〇")) if after else Decimal(0)
    if count is None or rest is None or rest >= scale or (count >= scale and not before[0].isdigit()):
        return None
    if scale < 10**4 and count > 9 and not before[0].isdigit():
        return None
    # 两万五 is 25,000: a last digit is one place below the scale before it.
    return count * scale + rest * (scale // 10 if len(after) == 1 and after not in _SCALES else 1)


def _as_digits(numerals: str) -> str:
    return "".join(str(DIGIT_VALUES[character]) for character in numerals)


def chinese_numbers(text: str, decimal_mark: str | None, *, is_source: bool) -> Iterator[Number]:
    """Find the numbers of a Chinese text, in digits or in characters. They may overlap.

    Only a source's are tested for being part of a word or an idiom, since that needs the segmenter.
    """
    text = plain_numerals(text)
    yield from map(_magnitude, _MAGNITUDE.finditer(text))
    yield from map(_discount, _DISCOUNT.finditer(text))
    numbers, at = [], 0
    while found := _NUMERAL.search(text, at):
        numbers.append(_longest_number(text, Span(*found.span()), decimal_mark))
        at = numbers[-1].span.end
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        if number.is_in_words and not number.is_certain:
            number = replace(number, is_certain=is_source and _is_count(number, text))
        yield _with_following(number, following, text) or _in_context(number, text)
    for half in _HALF.finditer(text):
        others = (30,) if half[1] else (6,) if text.startswith("年", half.end()) else ()
        yield Number.in_words(Span(*half.span()), Decimal("0.5"), *others, is_certain=False)
    for word in _OTHER_WORDS.finditer(text):
        yield Number.in_words(Span(*word.span()), *_OTHER_VALUES.get(word[0], (2,)), is_certain=False)


def _magnitude(found: re.Match[str]) -> Number:
    """Read a number that gives only its size, as 数百万 does."""
    value = value_of(found[1] or found[2] or "万")
    assert value
    # 上 also ends many words, as in 晚上千万别去.
    is_count = found[0][0] != "上" or _MEASURE_WORD.match(found.string, found.end())
    is_certain = bool(found[1] and value >= 100 and is_count)
    number = Number.in_words(Span(*found.span()), value, kind="magnitude", is_certain=is_certain)
    return number if found[1] else number.also(*(value.scaleb(power) for power in range(-1, 5)))


def _discount(found: re.Match[str]) -> Number:
    """Read the share of a price that is paid: 八折 is 0.8, and 八五折, 85折 and 8.5折 are 0.85."""
    digits = re.sub("[点.]", "", found[1])
    paid = Decimal(f"0.{digits if digits.isdecimal() else _as_digits(digits)}")
    number = Number.in_words(Span(*found.span()), 1 - paid, kind="discount", is_certain=True)
    return replace(number, parts=(paid,))


def _longest_number(text: str, run: Span, decimal_mark: str | None) -> Number:
    """Read as much of a run of numerals as makes one number."""
    digits = _ARABIC.match(text, run.start)
    for end in range(run.end, digits.end() if digits else run.start, -1):
        span = Span(run.start, end)
        numeral = span.of(text)
        if _can_end(numeral, text, end) and (number := _read(numeral, span)):
            return number
    assert digits
    number = read_digits(digits[0], Span(*digits.span()), decimal_mark)
    # 5千米 is 5 kilometres, and 5,000 metres. 5兆 is 5 megabytes, or 5 trillion. 5w is 5 watts, or 5万.
    factor = {"千": 1000, "兆": 10**12, "w": 10**4, "W": 10**4}.get(text[digits.end() :][:2].lstrip()[:1])
    return number.also(*number.times(factor).readings) if factor else number


def _can_end(numeral: str, text: str, end: int) -> bool:
    """Tell whether a numeral can end at a place, or has taken in a part of what follows it."""
    if re.search(r"[ 多余点]$|\d ?十$| [\d.,]+$", numeral) or re.match(r"\d\d", text[end - 1 : end + 1]):
        return False
    if not numeral[0].isdigit() and numeral[-1].isdigit():
        return False  # 每一百万15起 is 15 in a million.
    # In 三万一年, "30,000 a year", and in 170万四年前, the last numeral counts what follows it.
    is_last_apart = re.search(f"[百千万亿][一两]$|\\d[万亿]{_DIGIT}$", numeral)
    return not (is_last_apart and re.match("(?![元块的了左多])[一-鿿]", text[end : end + 1]))


def _read(numeral: str, span: Span) -> Number | None:
    is_in_words = not numeral[0].isdigit()
    if (value := value_of(numeral)) is not None:
        scaled = re.fullmatch(rf"(?:{DIGITS}|.*?)[ 多余]*([百千]?[万亿]*|十[万亿]+)", numeral)
        scale = value_of(f"1{scaled[1]}") if scaled else None
        return Number(
            span,
            value,
            frozenset([value]),
            scale=int(scale or 1),
            is_in_words=is_in_words,
            is_certain=not is_in_words,
            is_lower_bound="多" in numeral or "余" in numeral,
        )
    if re.fullmatch(rf"[零〇一二三四五六七八九]{{3,}}|[零〇]{_DIGIT}", numeral):
        return Number.in_words(span, int(_as_digits(numeral)), is_certain=False)
    # Two neighbouring digits give a range: 两三万 is 20,000 to 30,000.
    if pair := re.search(f"{_DIGIT}{{2}}", numeral):
        low, high = (value_of(numeral.replace(pair[0], digit, 1)) for digit in pair[0])
        if low and high and 0 < DIGIT_VALUES[pair[0][1]] - DIGIT_VALUES[pair[0][0]] <= 2:
            number = Number.in_words(span, low, high, kind="range", is_certain=False)
            return replace(number, parts=(low, high))
    return None


def _is_count(number: Number, text: str) -> bool:
    """Tell whether numerals in characters are a number, and not part of a word, a name or an idiom."""
    (start, end), numeral = number.span, number.span.of(text)
    assert number.value is not None
    is_ordinal = text[start - 1 : start] == "第"
    if is_ordinal and _DIVISION.match(text, end):
        return True
    smallest = 10 if number.kind == "range" else 2 if is_ordinal else 1
    if (max(number.readings) <= smallest and number.value % 1 == 0) or _NO_COUNT.match(text, start):
        return False
    if numeral[0] in "百千万亿":
        # 百亿元 and 千万人 are amounts, but 万里 and 千万别 are not.
        after = text[end : end + 3]
        is_money = re.match("[美欧歐日港]?元|英[镑鎊]|人民[币幣]", after)
        return bool(is_money or (len(numeral) > 1 and re.match(_COUNTED_IN_THOUSANDS, after)))
    if number.value < 10 and _NOT_A_COUNT_AFTER.search(text, max(0, start - 2), start):
        return False
    if numeral == "两" and _NOT_TWO_AFTER.search(text, max(0, start - 14), start):
        return False
    if "点" in numeral and number.value > 24:
        return True
    measure = _MEASURE_WORD.match(text, end)
    if not (measure or is_ordinal or (len(numeral) > 1 and any(map(_SCALES.__contains__, numeral)))):
        return False
    # The words that hold its first and last characters may hold nothing else but a measure word.
    at = max(0, start - 4)
    for word in chinese_words(text[at : end + 6]):
        before, after = text[at:start], text[end : at + len(word)]
        if at < start < at + len(word) and before not in ("第", "每", "近", "前", "共", "约"):
            return False
        if at < end < at + len(word) and not _is_free_ending(after):
            return False
        at += len(word)
    return True


def _is_free_ending(rest: str) -> bool:
    """Tell whether the rest of a word leaves its numerals a number, as in 三个月 but not in 三天两头."""
    measure = _MEASURE_WORD.match(rest)
    return (rest[measure.end() :] if measure else rest) in ("", *"多余半前后後内间级钟鐘人月份制来代")


def _with_following(number: Number, following: Number | None, text: str) -> Number | None:
    """Join the two numbers of a fraction, or of a sum in yuan and jiao."""
    if not following or not number.value or following.value is None:
        return None
    between, span = text[number.span.end : following.span.start], Span(number.span.start, following.span.end)
    if between.strip() in ("分之", "分") and (between != "分" or number.value == following.value):
        if number.value in (100, 1000) and len(number.span.of(text)) == 1:
            return replace(following.as_percent(int(number.value)), span=span)
        return fraction(span, following.value, number.value)
    ends_amount = re.match("[角毛]|$|[。，]", text[span.end : span.end + 1])
    if between in ("元", "圆", "块") and following.value < 10 and ends_amount:
        total = number.value + following.value / 10
        cents = re.match(rf"[角毛]({_DIGIT}|\d)分", text[span.end :][:3])
        total += (value_of(cents[1]) or 0) / Decimal(100) if cents else 0
        end = span.end + (cents.end() if cents else text.startswith(("角", "毛"), span.end))
        parts = (number.value, following.value)
        joined = Number.in_words(Span(span.start, end), total, is_certain=True)
        return replace(joined, parts=parts, currency="CNY")
    return None


def _in_context(number: Number, text: str) -> Number:
    """Take in the characters around a number that change what it means."""
    (start, end), value = number.span, number.value
    if value is None:
        return number
    before, after = text[max(0, start - 3) : start].rstrip(), text[end : end + 5].lstrip()
    tenths = _TENTHS.match(text, end)
    if tenths and 0 < value <= 10 and not before.endswith(("第", "之", "这", "唯")):
        extra = Decimal(5 if tenths[1] == "半" else DIGIT_VALUES.get(tenths[1], 0)) / 100
        ratio = number.as_percent(10).over(start, tenths.end())
        ratio = replace(ratio, value=value / 10 + extra, parts=(), is_certain=not after.startswith("成不"))
        return ratio.also(value / 10 + extra)
    if before.endswith("第"):
        return replace(number.over(text.rfind("第", 0, start), end), kind="ordinal")
    if after.startswith("月") and value in range(1, 13) and number.kind == "cardinal":
        month_end = text.index("月", end) + 1
        month = number.over(start, month_end + text.startswith("份", month_end))
        return replace(month, kind="month")
    if number.scale >= 100 and re.match("[多余](?![少数么亏])", text[end : end + 2]):
        return replace(number.over(start, end + 1), is_lower_bound=True)
    if re.match("打(?![折算开電电])", after):
        return number.also(12 * value)
    if after.startswith(("个百分点", "百分点")):
        return number.also(value / 100)
    if after.startswith("倍"):
        # To grow by 两倍 is to triple.
        return number.also(value + 1)
    if re.match("个半(?:小[时時]|[钟鐘][头頭]|月|星期|[礼禮]拜|百分点)", text[end : end + 5]):
        total = Number.in_words(Span(start, end + 2), value + Decimal("0.5"), is_certain=True)
        return with_half(total, value, text)
    if re.match("个?半|[年天倍岁]半", after):
        return number.also(value + Decimal("0.5"), *([12 * value + 6] if after[0] == "年" else []))
    if number.is_in_words and re.match(f"点(?:{_DIGIT}|[十差])|几|番", after):
        # 八点五十 is "ten to nine", and 十几 "a dozen".
        return replace(number, is_certain=False)
    return number
