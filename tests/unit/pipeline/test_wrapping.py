"""Hard-wrapped paragraphs are joined, and all other lines stay apart."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.scripted import linked, word_for_word
from xindaya.server.filters import WrappedTextFilter
from xindaya.text.wrapping import unwrap

ENGLISH = [
    "The committee met on Tuesday to discuss the repair of the old bridge, which has been closed since the "
    "flood in March. Dr. Moss said that the work would take two years. A well-known firm from Leeds has "
    "offered to do it for less than the council had feared.",
    "Residents may send their comments by post until the end of the month, or bring them to the library.",
]
CHINESE = [
    "委员会于星期二开会，讨论旧桥的维修问题，这座桥自三月的洪水以来一直封闭。专家表示，工程需要两年时间。"
    "一家知名公司愿意承接这项工程，报价为2500万元，比市政府原先担心的要低得多。",
    "居民可以在月底之前把意见邮寄给市政府，也可以直接送到图书馆的服务台，工作人员会逐一答复。",
]


@pytest.mark.parametrize("width", [30, 40, 55, 70, 72, 80, 96])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_wrapped_paragraphs_come_back_whole(width, line_end):
    for paragraphs, characters in ((ENGLISH, width), (CHINESE, width // 2)):
        wrapped = (line_end * 2).join(line_end.join(textwrap.wrap(one, characters)) for one in paragraphs)
        assert unwrap(wrapped).text == (line_end * 2).join(paragraphs)


def test_a_page_with_no_blank_lines_keeps_its_headings_and_paragraphs():
    parts = ["2.1 The Old Bridge", ENGLISH[0], "Comments", ENGLISH[1], "17"]
    assert unwrap("\n".join(textwrap.fill(part, 60) for part in parts)).text == "\n".join(parts)


def test_lines_that_pdftotext_has_doubled_do_not_hide_the_margin():
    lines = textwrap.wrap(" ".join(ENGLISH), 45)
    lines[3:5] = [" ".join(lines[3:5])]
    assert unwrap("\n".join(lines)).text == " ".join(ENGLISH)


def test_a_reply_keeps_its_quoting_and_a_list_its_items():
    quoted = textwrap.fill(ENGLISH[0], 70, initial_indent="> ", subsequent_indent="> ")
    items = [textwrap.fill(one, 70, initial_indent="- ", subsequent_indent="  ") for one in ENGLISH]
    text = "\n".join(["Dear Ann,", "", quoted, *items, "", "Best wishes,", "Tom"])
    expected = [
        "Dear Ann,",
        "",
        f"> {ENGLISH[0]}",
        *(f"- {one}" for one in ENGLISH),
        "",
        "Best wishes,",
        "Tom",
    ]
    assert unwrap(text).text == "\n".join(expected)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("trans-\nlation", "translation"),
        ("be-\ncause", "because"),
        ("Kuber-\nnetes", "Kubernetes"),
        ("trans\xad\nlation", "translation"),
        ("long-\nterm", "long-term"),
        ("self-\naware", "self-aware"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("anti-\nAmerican", "anti-American"),
        ("COVID-\n19", "COVID-19"),
        ("e-\nmail, or e-mail,", "e-mail, or e-mail,"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("end—\nperhaps", "end—perhaps"),
        ("https://a.org/\nb", "https://a.org/b"),
        ("https://a.org/my-\nself", "https://a.org/my-self"),
        ("北京\noffice", "北京 office"),
    ],
)
def test_a_hyphen_goes_only_if_the_typesetter_put_it_there(broken, whole):
    around = "The members of the committee talked for some hours about the {} plan, and then they left."
    assert unwrap(around.format(broken)).text == around.format(whole)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [("使用\nPython", "使用Python"), ("Visual\nStudio", "Visual Studio"), ("20\n19", "2019")],
)
def test_chinese_gets_a_space_only_between_latin_words(broken, whole):
    around = "委员会的成员讨论了几个小时，最后一致决定从明年开始{}来完成这项工作。"
    assert unwrap(around.format(broken)).text == around.format(whole)


@pytest.mark.parametrize(
    "text",
    [
        "The committee met on Tuesday to discuss the repair of the bridge.\n"
        "The work will take about two years, according to the engineers.\n"
        "Residents may send their comments by post until the end of May.",
        "委员会开会，讨论旧桥的维修问题。\n专家表示，工程需要两年的时间。\n居民可以把意见寄给市政府。",
        "we met on tuesday to talk about it\nthe work will take about two years\nyou can send us comments",
        "- repair the old bridge over the river before the winter comes\n"
        "- send the plans to everyone who lives along the northern bank\n- open the road again.",
        "(a) the repair of the old bridge over the river; and\n(b) the opening of the northern road.",
        "Council Approves Repair of the Old Bridge After Two Years\nThe work begins in May.",
        "市政府批准旧桥维修工程并公布施工时间表\n工程将于五月开始。",
        "Department of Roads and Bridges\n221 North River Street, Suite 400\nLeeds LS1 4AP, United Kingdom",
        "From: Ann Moss <ann@example.org>, on behalf of the committee\nSubject: the old bridge.",
        "The river runs below the hill and\nCarries all the leaves away,\nThe wheel is turning at the mill\n"
        "Until the closing of the day.",
        "朝辞白帝彩云间，千里江陵一日还。\n两岸猿声啼不住，轻舟已过万重山。",
        "the river runs below the hill,\nand carries all the leaves away,\nuntil the closing of the day.",
        "name        town        what they said about the bridge\nann         leeds       it is too narrow.",
        "name\twhat they said about the repair of the bridge\nann\tit is too narrow.",
        "| name | what they said about the repair of the bridge |\n| ann | it is too narrow. |",
        "```\nfor bridge in the_bridges_of_the_town if it is closed\nprint the name of it.\n```",
        "",
    ],
    ids=range(17),
)
def test_other_lines_stay_apart(text):
    assert unwrap(text).text == text
    beside = f"\n\n{ENGLISH[0]}"
    assert unwrap(f"{text}\n\n{textwrap.fill(ENGLISH[0], 70)}").text == text + beside


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*ENGLISH[1].split(" to "), CHINESE[1][:20], *"\n\n\n\r -.>\xad"]), max_size=25)
)
def test_only_line_ends_and_their_hyphens_change(parts):
    text = "".join(parts)
    assert re.sub(r"[\s>\xad-]", "", unwrap(text).text) == re.sub(r"[\s>\xad-]", "", text)


def test_the_servers_spans_refer_to_the_text_as_it_was_typed():
    typed = "The members of the committee talked for hours about the trans-\n   lation of the plan."
    filter = WrappedTextFilter(typed)
    links = linked(typed, filter.with_original_spans(word_for_word(filter.text, filter.text.upper())))
    assert links[-4:] == [
        ("trans-\n   lation", "TRANSLATION"),
        ("of", "OF"),
        ("the", "THE"),
        ("plan", "PLAN"),
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_real_news_at_70_columns(data, language):
    lines = [
        " ".join(line.split()) for line in (data / f"ntrex/test.{language}").read_text("utf-8").splitlines()
    ]
    paragraphs = [(" " * (language == "en")).join(lines[at : at + 3]) for at in range(0, 300, 3)]
    wrapped = "\n\n".join(
        "\n".join(textwrap.wrap(one, 70) if language == "en" else re.findall(".{1,35}", one))
        for one in paragraphs
    )
    before, after = (len(re.findall(r"(?<!\n)\n(?!\n)", text)) for text in (wrapped, unwrap(wrapped).text))
    assert after < 0.02 * before
    assert unwrap("\n".join(lines[:300])).text == "\n".join(lines[:300])
