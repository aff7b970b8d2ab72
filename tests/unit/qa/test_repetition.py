"""The loops that language models write are found, and rightful repetition is not."""

import pytest

from xindaya.qa.repetition import find_loop

CHINESE, ENGLISH = "村里的人都喜欢在河边喝茶。", "The villagers all like to drink tea by the river."
LONG_ZH = "村里的人每天早上都喜欢坐在那条小河的旁边一起喝茶聊天，"
LONG_EN = "All of the people who live up in it like to go and sit by a river so as to sip a cup of hot tea. "


@pytest.mark.parametrize(
    ("source", "target", "left"),
    [
        (ENGLISH, LONG_ZH * 2, LONG_ZH),
        (CHINESE, LONG_EN * 2 + LONG_EN[:26], LONG_EN[:-2]),
        (CHINESE, "They drink tea by the river, " * 3 + "They dri", "They drink tea by the river"),
        (
            CHINESE,
            "They drink " + " ".join(f"cup {n} of tea," for n in range(1, 9)),
            "They drink cup 1 of tea,",
        ),
        (
            CHINESE,
            "They drink tea in " + ", ".join(map(str, range(2001, 2020))) + ".",
            "They drink tea in 2001.",
        ),
        (ENGLISH, "".join(f"第{n}天喝茶，" for n in "七 八 九 十 十一 十二 十三".split()), "第七天喝茶，"),
        (CHINESE, "They drink tea" + "!" * 60, "They drink tea!"),
        (CHINESE, "They drink tea, " + "ha" * 40, "They drink tea, ha"),
        (
            ENGLISH,
            "".join(f"他们喜欢在河边{verb}，" for verb in ("喝茶", "聊天", "钓鱼", "唱歌")),
            "他们喜欢在河边喝茶，河边唱歌，",
        ),
    ],
)
def test_a_loop_is_found_with_its_repeats(source, target, left):
    rest = find_loop(source, target).rest
    assert target[: rest.start] + target[rest.end :] == left


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (
            "一月、二月、三月、四月、五月",
            "Month number 1, month number 2, month number 3, month number 4, month number 5",
        ),
        ("January, February, March, April and May", "1月、2月、3月、4月和5月"),
        ("目录" + "…" * 12 + "1", "Table of contents " + "." * 36 + " 1"),
        (
            "我们要和平，我们要面包，我们要土地。",
            "What we demand is peace, what we demand is bread, what we demand is land.",
        ),
        ("一万亿亿", "That is 100,000,000,000,000,000,000"),
    ],
)
def test_what_the_source_repeats_is_no_loop(source, target):
    assert find_loop(source, target) is None


def test_a_long_phrase_twice_or_a_short_one_three_times_is_a_loop_unless_the_source_has_it():
    twice = "The capital of the northern mountain province is the capital of the northern mountain province."
    assert find_loop("这座历史悠久的小城是北部山区那个省份的首府，人口不多。", twice).times == 2
    assert not find_loop("北部山区省份的首府，说到底就是北部山区省份的首府而已。", twice)
    thrice = "He saw the old stone bridge, then the old stone bridge, and at last the old stone bridge."
    assert find_loop("他先看见了那座古老的石桥，然后是高塔，最后才望见远处的城门。", thrice).times == 3
