"""Numbers are read, compared and written as values."""

import random
import re
from decimal import Decimal

import pytest
from amounts import kept_values, warned_lines
from hypothesis import given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from xindaya import load, load_memory
from xindaya.text.edits import Rewrite
from xindaya.text.numbers.comparing import localization_edits, lost_numbers
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.numbers.writing import format_number


def language_of(text):
    return "zh" if re.search("[一-鿿１]", text) else "en"


def certain(text, language=None):
    return [number for number in find_numbers(text, language or language_of(text)) if number.is_certain]


def rows(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


def lost(source, target, language=None):
    language = language or ("en" if language_of(source) == "zh" else "zh")
    return [number.span.of(source) for number in lost_numbers(source, target, language_of(source), language)]


WHOLE = """
投资了3.5亿美元。 | 3.5亿美元 | 350 million dollars
有100万人 | 100万 | 1 million
收入是三百五十万元 | 三百五十万元 | 3.5 million yuan
他有3亿5000万 | 3亿5000万 | 350 million
共 1 亿 2000 万人 | 1 亿 2000 万 | 120 million
总额为1.2万亿 | 1.2万亿 | 1.2 trillion
人口為兩千三百萬 | 兩千三百萬 | 23 million
房价是一万五。 | 一万五 | 15,000
三万一年 | 三万 | 30,000
他花了2千5百 | 2千5百 | 2,500
三点五亿人 | 三点五亿 | 350 million
有30多万用户 | 30多万 | more than 300,000
花了300多元 | 300多元 | more than 300 yuan
人民币壹佰贰拾万元整 | 壹佰贰拾万元 | 1.2 million yuan
金额叁仟零伍拾圆 | 叁仟零伍拾圆 | 3,050 yuan
三块五毛 | 三块五毛 | 3.5 yuan
请在十五天内付款 | 十五 | fifteen
一百零五本书 | 一百零五 | 105
有两三万人 | 两三万 | 20,000–30,000
在二〇二四年 | 二〇二四 | 2024
上涨了百分之十五 | 百分之十五 | 15%
百分之零点五 | 百分之零点五 | 0.5%
千分之三 | 千分之三 | 0.3%
增长了三成 | 三成 | 30%
占七成五。 | 七成五 | 75%
三分之二的人 | 三分之二 | two thirds
这件衣服打八折 | 打八折 | 20% off
全场85折 | 85折 | 15% off
打七五折 | 打七五折 | 25% off
8.8折 | 8.8折 | 12% off
温度是零下5度 | 零下5 | -5
他排第九 | 第九 | ninth
第 21 名 | 第 21 | 21st
在十一月 | 十一月 | November
有36万多人 | 36万多 | more than 360,000
上万人 | 上万 | tens of thousands of
投资超过百亿元 | 百亿元 | 10 billion yuan
零点二五个百分点 | 零点二五 | 0.25
价格是9块9。 | 9块9 | 9.9 yuan
in nineteen eighty-four | nineteen eighty-four | 1984
数百万人 | 数百万 | millions of
几十亿美元 | 几十亿美元 | billions of dollars
The budget is $1.2bn. | $1.2bn | 12亿美元
It costs £5m. | £5m | 500万英镑
a HK$3 trillion fund | HK$3 trillion | 3万亿港元
We have 20k users. | 20k | 2万
It drew 2.5m viewers. | 2.5m | 250万
twenty-five thousand dollars | twenty-five thousand dollars | 2.5万美元
Three million people | Three million | 300万
one hundred and five books | one hundred and five | 105
two million three hundred thousand | two million three hundred thousand | 230万
fifteen hundred men | fifteen hundred | 1500
half a million | half a million | 50万
a quarter of a billion | a quarter of a billion | 2.5亿
one and a half million | one and a half million | 150万
two point five billion | two point five billion | 25亿
two dozen eggs | two dozen | 二十四
within fifteen days | fifteen | 十五
Thirty-four per cent | Thirty-four per cent | 34%
It is 20% off. | 20% off | 八折
Get 15 percent off today | 15 percent off | 八五折
two-thirds of them | two-thirds | 三分之二
the twenty-first time | twenty-first | 第二十一
minus five | minus five | -5
tens of thousands of people | tens of thousands of | 数万
"""


@pytest.mark.parametrize(("text", "whole", "translation"), rows(WHOLE))
def test_an_amount_is_read_whole_and_written_in_the_other_language(text, whole, translation):
    (number,) = certain(text)
    assert number.span.of(text) == whole
    assert format_number(number, text, "en" if language_of(text) == "zh" else "zh") == translation
    assert lost(text, translation) == []


NO_NUMBERS = """
我们一起去|十分感谢|千万不要去|万一下雨|老百姓|星期三见|他三心二意|四川的三明治|这两天|一点也不
三天两头生病|中国大陆万科|收拾一下|十字路口|二手车|四周很安静|万圣节|乱七八糟|独一无二|一成不变
三国演义|五颜六色|十万火急|二元论|张三和李四|一波三折|万里长城
晚上千万别去|No one came.|One of them|Wait a second.
the Big Four|You two go.|ten to nine
"""


@pytest.mark.parametrize("text", re.split("[|\n]", NO_NUMBERS.strip()))
def test_words_and_idioms_hold_no_number_to_keep(text):
    assert certain(text) == []


KEPT = """
他获得第 9 名 | He came ninth
34% 的人 | Thirty-four per cent of people
3至6月 | March to June
三到五月 | from March through May
5月3日 | May 3
2024年3月5日 | 5 March 2024
5千米 | 5 km
1万5千人 | 15,000 people
19 世纪 50 年代 | the 1850s
20世纪六十年代 | the sixties
１２个 | 12 of them
50%的人 | half of the people
占25% | a quarter
30分钟 | half an hour
二十年 | two decades
两周 | a fortnight
两人都走了 | Both left
增长了两倍 | It tripled
下午三点半 | 3:30 pm
十二点 | at noon
3到5万人 | 30,000 to 50,000 people
打八折 | at 80% of the price
打五折 | at half price
打八折 | a 20 percent discount
10至20% | 10% to 20%
5个百分点 | five percentage points
100元 | RMB 100
100港元 | $100
加拿大的5元纸币 | the Canadian $5 note
第 3 季度 | the third quarter
3.5 million people | 350万人
3 to 5 million | 300万到500万
between 3 and 5 million | 300到500万
123,456,789 | 1亿2345万6789
the 21st time | 第二十一次
-5 degrees | 零下5度
5 degrees below zero | 零下5度
one in five | 五分之一
six months | 半年
two and a half hours | 两个半小时
two dozen eggs | 两打鸡蛋
20% off | 打8折
20% off | 优惠20%
It is 20% off its peak | 较峰值低20%
thousands of people | 成千上万的人
at 10:30 | 十点半
the 100m race | 100米赛跑
a 4K screen | 4K屏幕
2024-05-03 | 2024年5月3日
the 2018-19 season | 2018-2019赛季
1.7 million four years ago | 170万四年前
3.1 million, 2.94 million | 310万 294万
on 4 October | 4十月
4.2-3.9 million years | 420万至390万年
since the 1800s | 自19世纪以来
29¾ inches | 29.75英寸
a time of 4:41.30 | 4分41.30秒
两三百人 | two or three hundred people
Sales doubled to 40 thousand | 销量翻番，达到4万
3M makes tape | 3M生产胶带
two 2m cables | 两根2米的电缆
5 km | 5000米
一个半小时 | 90 minutes
two and a half hours | 2小时30分钟
第三章 | Chapter III
八十年代 | the 1980s
十四五规划 | the 14th Five-Year Plan
百分之二十到三十 | 20 to 30 percent
有20w粉丝 | 200,000 followers
时区是"-5:00" | The zone is "-5:00"
我是7月7日来的 | I came on July 7
每一百万15起 | 15 per million
输入[1,1] | the input [1, 1]
二次检测 | secondary testing
5 pounds of rice | 5磅米
"""


@pytest.mark.parametrize(("source", "target"), rows(KEPT))
def test_a_number_may_change_its_form(source, target):
    assert (
        lost(source, target, language_of(target) if language_of(target) != language_of(source) else "zh")
        == []
    )


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("It costs 1,234.50.", "Es kostet 1.234,50.", "de"),
        ("12,000 people", "12 000 personnes", "fr"),
        ("5 million", "5 milionów", "pl"),
        ("5 billion", "5 mil millones", "es"),
        ("$1.2bn", "1,2 Mrd. USD", "de"),
        ("15,000", "1万5000", "ja"),
        ("a 3-year plan", "ein dreijähriger Plan", "de"),
        ("Use .5 mg", "0,5 mg", "de"),
        ("3 cats", "drei Katzen", "de"),
        ("half a million", "eine halbe Million", "de"),
        ("34%", "34 Prozent", "de"),
        ("34%", "34 процента", "ru"),
        ("at 3 pm", "um 15 Uhr", "de"),
        ("at 10:30", "à 10 h 30", "fr"),
        ("2024-01-05", "5.1.2024", "de"),
        ("won 3-1", "gewann 3:1", "de"),
        ("pages 5-7", "Seiten 5 bis 7", "de"),
    ],
)
def test_a_number_may_change_its_form_in_other_languages(source, target, language):
    assert lost(source, target, language) == []


CHANGED = """
3.5亿美元 | 3.5 million dollars | 3.5亿美元
100万人 | 100 thousand people | 100万
5万人 | 5 people | 5万
5万元 | 50,000 dollars | 5万元
十五天 | five days | 十五
等5天 | Wait twenty-five days | 5
有10个 | It is often so | 10
每次两片 | three tablets each time | 两
壹佰贰拾万元 | 120 yuan | 壹佰贰拾万元
打八折 | 80% off | 打八折
打8折 | 8 fold | 打8折
增长了三成 | grew by three | 三成
上涨了5% | rose by 5 | 5%
三分之一 | three halves | 三分之一
3只猫 | March cats | 3
在3月 | in May | 3月
数百万人 | hundreds of people | 数百万
3到5万人 | 3 to 50,000 people | 3
零下5度 | 5 degrees | 零下5
5 million | 5万 | 5 million
twenty-five thousand | twenty-five千 | twenty-five thousand
$1.2bn | 1.2美元 | $1.2bn
£5m | 500万美元 | £5m
within fifteen days | 百分之十五内 | fifteen
10 minutes | 二十分钟 | 10
20 days | 二十五天 | 20
3 cats | 三十只猫 | 3
10 people often | 人们经常 | 10
20% off | 打二折 | 20% off
20% off | 20%关闭 | 20% off
two dozen | 两个 | two dozen
10 mm | 100毫米 | 10
二三十人 | Two thirty people | 二三十
9块9 | 9 9 | 9块9
two thirds | 二分之三 | two thirds
一个半小时 | half an hour | 一个半
two and a half hours | 两小时 | two and a half
5 mm | 5厘米 | 5
5千克 | 5,000 kg | 5
长1万2千米 | 12,000 kilometers | 1万2千
第二章 | Chapter 3 | 第二
八十年代的音乐 | eight years music | 八十
有百万用户 | a thousand users | 百万
得了九十九点五分 | five past ninety-nine | 九十九点五
四万万人 | four people | 四万万
"""


@pytest.mark.parametrize(("source", "target", "number"), rows(CHANGED))
def test_a_number_may_not_change_its_value(source, target, number):
    assert lost(source, target) == [number]


@pytest.mark.parametrize(
    ("source", "target", "number"),
    [
        ("in -250", "in 250", "-250"),
        ("in -250", "in - 250", "-250"),
        ("in 250", "in -250", "250"),
        ("100 and 7", "1000 und 7", "100"),
        ("$3.50", "350 Dollar", "$3.50"),
        ("3.5 kg", "5,3 kg", "3.5"),
        ("0.05 mg", "0,5 mg", "0.05"),
        ("1,500 dollars", "1,50 Dollar", "1,500 dollars"),
        ("Use .5 mg", "5 mg", ".5"),
        ("Take 1 tablet", "Nehmen Sie 4 Tabletten ein", "1"),
        ("3 cats", "Katzen", "3"),
        ("3 cats", "dreizehn Katzen", "3"),
        ("fifteen cats", "fünf Katzen", "fifteen"),
        ("5 billion", "5 Billionen", "5 billion"),
        ("1 billion", "1 Billion", "1 billion"),
        ("5 cats and 5 dogs", "5 Katzen und 6 Hunde", "5"),
    ],
)
def test_a_number_may_not_change_its_value_in_german(source, target, number):
    assert lost(source, target, "de") == [number]


@pytest.mark.parametrize(
    ("source", "target", "language", "usual"),
    [
        ("350 million people", "350百万人", "zh", "3.5亿人"),
        ("It is $1.2bn.", "是$1.2bn。", "zh", "是12亿美元。"),
        ("25 thousand men", "25千人", "zh", "2.5万人"),
        ("50万人", "500 thousand people", "en", "500,000 people"),
        ("the 24th day", "24th天", "zh", "第24天"),
        ("the 24th day", "第24th天", "zh", "第24天"),
        ("3%", "three%", "en", "3%"),
        ("1,500 cars", "1,500 Autos", "de", "1.500 Autos"),
        ("version 1.500", "Version 1.500", "de", "Version 1.500"),
        ("30 million", "3千万", "zh", "3千万"),
        ("5 km", "5千米", "zh", "5千米"),
    ],
)
def test_a_value_gets_the_form_that_its_language_uses(source, target, language, usual):
    source_language = "zh" if language == "en" else "en"
    assert Rewrite(target, localization_edits(source, target, source_language, language)).text == usual


@pytest.mark.parametrize(
    ("language", "ruleset", "text"),
    [
        ("zh", "spellout-cardinal", "共{}个"),
        ("zh", "spellout-cardinal-financial", "共{}元"),
        ("en", "spellout-cardinal", "some {} books"),
        ("en", "spellout-cardinal-verbose", "some {} books"),
    ],
)
def test_what_cldr_spells_is_read_back(language, ruleset, text):
    speller, chance = RbnfEngine.for_language(language), random.Random(0)
    for _ in range(200):
        value = chance.randrange(3, 10 ** chance.randint(1, 5)) * 10 ** chance.choice([0, 0, 1, 3, 4, 6])
        words = speller.format_number(value, ruleset_names=[ruleset]).text.replace(",", "")
        assert [number.value for number in certain(text.format(words), language)] == [value], words


@given(
    st.decimals(1, 9999, places=2),
    st.sampled_from("万 亿 万亿 千万".split()),
    st.sampled_from("en de fr es ru ja sv".split()),
)
def test_a_written_amount_has_its_value_and_no_other(count, scale, language):
    source = f"有{count}{scale}人"
    (number,) = certain(source)
    text = format_number(number, source, language)
    assert number.value in find_numbers(text, language)[0].readings
    assert lost(source, text, language) == []
    assert lost(f"有{count * Decimal(10)}{scale}人", text, language)


def test_the_digits_of_a_long_number_in_words_are_no_omission():
    result = load("rules", source="en", target="zh").translate("He has one hundred and twenty-three books.")
    assert (result.text, result.warnings) == ("他有123本书。", ())


@pytest.mark.parametrize("frame", ["{}年代", "三分之{}", "{}分之一", "1:{}", "{}万亿"])
def test_a_number_of_very_many_digits_is_no_error(frame):
    text = frame.format("9" * 29)
    assert all(format_number(number, text, "en") for number in find_numbers(text, "zh"))
    assert lost(f"有{text}", "the 1990s")


@pytest.mark.parametrize(
    ("past", "kinds"), [("每天服用三片。", ["number"]), ("每天服用一片。", []), ("每天服药。", [])]
)
def test_a_past_translation_may_leave_out_one_but_not_change_it(past, kinds, tmp_path):
    path = tmp_path / "memory.tsv"
    path.write_text(f"en\tzh\nTake one a day.\t{past}\n", "utf-8")
    memory = load_memory(path, source="en", target="zh")
    result = load("rules", source="en", target="zh").translate("Take one a day.", memory=memory)
    assert (result.text, [fault.kind for fault in result.warnings]) == (past, kinds)


PIECES = [
    *"10.,:-/%$¥万亿千十两三零点折成多第月元壹拾几半km٣５²  ",
    *"25 分之 to and a half off twenty one hundred million thirds point dozen".split(),
    "9" * 40,
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from(["zh", "en", "de"]))
def test_any_text_gives_numbers_in_order_that_can_be_written(text, language):
    end = 0
    for number in find_numbers(text, language):
        assert end <= number.span.start < number.span.end <= len(text)
        assert all(format_number(number, text, target) for target in ("zh", "en", "de"))
        end = number.span.end
    assert lost_numbers(text, text, language, language) == []


@pytest.mark.parametrize(("source", "target"), [("zh", "en"), ("en", "zh")])
def test_the_large_amounts_of_real_news_are_kept_and_good_translations_pass(data, source, target):
    total, kept, silent = kept_values(data, "rules", source, target)
    assert total > 30 and kept >= 0.98 * total and not silent
    total, warned = warned_lines(
        data, data / f"system-outputs/{source}-{target}/google.{target}", source, target
    )
    assert warned <= 0.003 * total
