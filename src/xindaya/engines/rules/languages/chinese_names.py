"""Recognise Chinese names that no dictionary has, and spell them in pinyin."""

import re
from functools import cache

from anyascii import anyascii

from xindaya.text.cedict import readings_of

# The characters in which foreign names are usually spelt.
_SOUNDS = frozenset(
    "阿埃艾爱安昂奥澳巴芭拜班邦保鲍贝本比彼毕宾波伯博勃布查茨达戴黛丹道德登迪蒂丁杜敦顿多厄恩尔法凡范菲费芬"
    "佛夫弗福伏盖甘冈戈哥格根古圭哈海汉豪赫黑亨胡华怀惠霍基吉加贾佳杰捷金卡凯坎康考柯科克肯库夸奎昆拉莱赖兰"
    "朗劳勒雷蕾里利莉丽历连列林琳隆卢鲁路露伦罗洛吕马玛迈麦曼芒梅门蒙米密姆摩莫墨默穆那纳娜奈南内尼妮涅宁纽"
    "努诺欧帕潘庞培佩彭皮珀普奇齐恰钱乔切琼丘冉热芮瑞若萨塞赛桑瑟森沙莎珊尚舍什施史士舒斯丝松苏索塔泰坦汤唐"
    "陶特滕提廷通图托瓦万旺威韦维薇温文翁沃乌伍西希锡夏肖歇谢辛欣逊雅亚娅扬耶叶伊因英尤约泽扎詹兹佐祖朱卓"
)
_COMMON_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜"
    "崔钟谭陆汪范金石廖贾夏韦傅方邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤温康施洪翟萧高"
    "习赖乔庞樊兰殷颜倪俞章鲁葛伍申聂焦柳邢岳齐梅庄辛祝涂谷祁舒耿牟詹苗凌纪靳盛童甄曲裴席卫屈鲍霍翁隋甘柯阮"
)
_TITLES = frozenset("先生 女士 小姐 夫人 太太 老师 医生 教授 博士 总统 总理 主席 部长 经理 同志 将军".split())
_DOUBLE_SURNAMES = ("欧阳", "司马", "诸葛", "上官", "司徒", "东方", "皇甫", "慕容", "令狐", "夏侯", "公孙")


def is_foreign_name(word: str) -> bool:
    """Return whether a word has only the characters in which foreign names are usually spelt."""
    return len(word) > 1 and _SOUNDS.issuperset(word)


def surname_of(word: str) -> str:
    """Return the surname that a word starts with, or "" unless the rest can be a given name."""
    surname = word[:2] if word.startswith(_DOUBLE_SURNAMES) else word[0] * (word[0] in _COMMON_SURNAMES)
    return surname if 1 <= len(word) - len(surname) <= 2 and word[len(surname) :] not in _TITLES else ""


def is_surname(word: str) -> bool:
    """Return whether a word is a common Chinese surname."""
    return word in _COMMON_SURNAMES or word in _DOUBLE_SURNAMES


def romanised(word: str) -> str:
    """Spell a name in pinyin, with the surname apart from the given name: Li Xiaoming."""
    is_foreign = is_foreign_name(word) and len(word) > 2
    surname = word if is_surname(word) else "" if is_foreign else surname_of(word)
    return " ".join(filter(None, [_pinyin(surname, True), _pinyin(word[len(surname) :], False)]))


def _pinyin(name: str, is_of_surname: bool) -> str:
    syllables = enumerate(_syllable(character, is_of_surname) for character in name)
    return "".join("'" * bool(place and one[0] in "aeo") + one for place, one in syllables).capitalize()


@cache
def _syllable(character: str, is_of_surname: bool) -> str:
    """Return a character's pinyin. Some sound different as a surname: 曾 is Zeng, and 单 is Shan."""
    for pinyin, senses in readings_of(character) if is_of_surname else ():
        if any(sense.startswith("surname ") for sense in senses):
            return re.sub(r"\d", "", pinyin).replace("u:", "ü").lower()
    return anyascii(character).lower() or character
