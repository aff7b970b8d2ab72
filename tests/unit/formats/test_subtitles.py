"""SRT and WebVTT as documents."""

import random
import re
from collections import Counter

import pytest

from tests.support.documents import backwards, hostile, identity, opened, shouting, texts, translated
from tests.support.scripted import saying
from xindaya import InputError
from xindaya.formats.documents.subtitles.resegmentation import split_in_proportion


def srt(*cues, step=2):
    def clock(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02},000"

    timings = (f"{clock(step * n)} --> {clock(step * n + 2)}" for n in range(len(cues)))
    return "".join(
        f"{n}\n{timing}\n{text}\n\n" for n, (timing, text) in enumerate(zip(timings, cues, strict=True), 1)
    )


def vtt(*cues):
    return "WEBVTT\n\n" + srt(*cues).replace(",000", ".000")


def cue_texts(data):
    return [block.split("\n", 2)[2] for block in data.decode().strip().split("\n\n") if "-->" in block]


def through(cues, script=shouting, **options):
    return cue_texts(translated(srt(*cues), "srt", script, **options))


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (
            ["I went to\nsee Mr.", "Smith in", "Paris.", "It rained."],
            ["I went to see Mr. Smith in Paris.", "It rained."],
        ),
        (["Hello there. I want", "to go. Do you?"], ["Hello there.", "I want to go.", "Do you?"]),
        (["- Is it\ntrue\n- No, I", "think not", "- yes"], ["Is it true", "No, I think not", "yes"]),
        (["(door slams)", "who is there", "ANN: only me"], ["(door slams)", "who is there", "ANN: only me"]),
        (["If you go...", "...I stay...", "Really?"], ["If you go I stay...", "Really?"]),
        (["♪ la la ♪", "♪ the end", "The song"], ["la la", "the end", "The song"]),
        (["<i>It was</i>", r"{\an8}<i>a <b>dark</b> night.</i>"], ["It was a dark night."]),
        (["我昨天去了", "北京。", "你好\nHello"], ["我昨天去了北京。", "你好", "Hello"]),
        (["123", "", "Fine."], ["Fine."]),
    ],
)
def test_sentences_are_found_across_cues(cues, sentences):
    assert texts(srt(*cues), "srt") == sentences
    assert translated(srt(*cues), "srt", identity).decode() == srt(*cues)


def test_a_long_pause_or_another_voice_ends_a_sentence():
    assert texts(srt("we wait", "and wait", step=9), "srt") == ["we wait", "and wait"]
    source = vtt("<v Ann>we wait", "<v Ann>and wait</v>", "<v Bo>for you")
    assert texts(source, "vtt") == ["we wait and wait", "for you"]
    assert cue_texts(translated(source, "vtt")) == ["<v Ann>WE WAIT", "<v Ann>AND WAIT</v>", "<v Bo>FOR YOU"]


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["我喜欢喝茶", "他昨天买了一本书", "你叫什么名字？", "我不知道", "今天天气很好"], None),
        (["好。", "我喜欢喝茶", "他买了书", "我不知道", "天气很好"], None),
        (["お茶が好きです", "本を買いました"], None),
        (["나는 차를 좋아해요", "책을 샀어요"], None),
        (["I like tea", "He bought a book", "What is your name?", "Nobody knows"] + ["Fine"] * 6, None),
        (["我买了茶和", "咖啡", "如果下雨，", "我们就不去"], ["我买了茶和 咖啡", "如果下雨， 我们就不去"]),
        (
            ["We went to the", "British Museum", "Nobody came"],
            ["We went to the British Museum", "Nobody came"],
        ),
    ],
)
def test_cues_with_no_full_stops_are_sentences_unless_they_break_off(cues, sentences):
    assert texts(srt(*cues), "srt") == (sentences or cues)


def timed(line, second):
    first, *later = line.split()
    return first + "".join(f"<00:00:{second:02}.{n}00><c> {word}</c>" for n, word in enumerate(later, 1))


def rolling(*lines, write=timed):
    """As YouTube writes them: each line is typed out under the one before, and then shown alone."""
    cues, upper = [], " "
    for index, line in enumerate(lines):
        cues += [f"{upper}\n{write(line, 4 * index)}", f"{line}\n "]
        upper = line
    return cues


@pytest.mark.parametrize(
    ("format", "written", "write"), [("vtt", vtt, timed), ("srt", srt, lambda line, _: line)]
)
def test_a_rolling_line_stays_a_line_and_is_translated_once(format, written, write):
    source = written(*rolling("today we make bread", "you need water", write=write))
    assert texts(source, format) == ["today we make bread", "you need water"]
    assert translated(source, format, backwards).decode() == written(
        *rolling("BREAD MAKE WE TODAY", "WATER NEED YOU", write=write)
    )


def test_a_sentence_runs_across_cues_with_times_inside():
    source = vtt(*rolling("Today we will make", "some fresh bread."))
    assert texts(source, "vtt") == ["Today we will make some fresh bread."]
    result = translated(source, "vtt", saying("Heute backen wir mal, was frisches Brot."))
    assert result.decode() == vtt(*rolling("Heute backen wir mal,", "was frisches Brot."))


@pytest.mark.parametrize("seed", range(10))
def test_inner_times_stay_in_their_cues_and_in_order(seed):
    source = vtt(*rolling("Today we will make", "some fresh bread.", "Go."))
    result = translated(source, "vtt", hostile(seed)).decode()
    assert re.findall(r"<\d[^>]*>|-->", result) == re.findall(r"<\d[^>]*>|-->", source)
    assert all(cue.count("<c>") == cue.count("</c>") for cue in cue_texts(result.encode()))


def test_automatic_captions_go_in_bounded_pieces():
    pieces = texts(srt(*["and so we keep on talking here"] * 300), "srt")
    assert all(60 <= len(piece) <= 170 for piece in pieces)
    assert len(" ".join(pieces).split()) == 7 * 300


def test_a_translation_is_spread_at_punctuation_and_between_words():
    cues = ["When the rain had stopped", "we all went home together."]
    german = saying("Als der Regen aufhörte, gingen wir alle zusammen nach Hause.")
    assert through(cues, german) == ["Als der Regen aufhörte,", "gingen wir alle zusammen nach Hause."]
    assert through(cues, saying("我们喜欢图书馆里面安静环境。"), target="zh") == [
        "我们喜欢图书馆",
        "里面安静环境。",
    ]
    assert through(cues, saying("Heimweg.")) == ["Heimweg.", "Heimweg."]


def test_spreading_gives_every_piece_a_word():
    chance = random.Random(1)
    for _ in range(300):
        words = chance.choices(
            ["a", "word,", "(long)", "« oui »", "quoi ?", "extraordinarily"], k=chance.randint(1, 12)
        )
        text, weights = " ".join(words), [chance.randint(1, 50) for _ in range(chance.randint(1, 8))]
        pieces = [span.of(text) for span in split_in_proportion(text, weights)]
        assert "".join(pieces) == text
        assert len(pieces) == min(len(words), len(weights))
        assert all(piece.split()[0] in {word.split()[0] for word in words} for piece in pieces)


def test_tags_and_dashes_stay_with_their_cues():
    cues = [
        '<font color="red">It was</font>',
        "{\\an8}<i>a <b>dark</b> night...</i>",
        "...for us.\n- <i>Was it?</i>",
    ]
    assert through(cues) == [
        re.sub(r"It was|a |dark|night|for us|Was it", lambda x: x[0].upper(), one) for one in cues
    ]


def test_a_tag_that_comes_to_span_cues_is_closed_in_each():
    assert through(["<i>aaa bbb ccc</i> d", "eee fff"], backwards) == [
        "FFF EEE D <i>CCC</i>",
        "<i>BBB AAA</i>",
    ]


def test_lines_are_wrapped_anew():
    assert through(["Short\nlines."]) == ["SHORT LINES."]
    long = saying("Das ist ein recht langer Satz, der nicht in eine Zeile passt.")
    assert through(["Long."], long) == ["Das ist ein recht langer Satz,\nder nicht in eine Zeile passt."]


def test_bilingual_cues_have_the_translation_under_the_original():
    assert through(["<i>It was</i>", "so\nlate.", "♪"], bilingual=True) == [
        "<i>It was</i>\n<i>IT WAS</i>",
        "so\nlate.\nSO LATE.",
        "♪",
    ]


VTT = """WEBVTT - A film
Language: {}

STYLE
::cue(.loud) {{ color: red }}

REGION
id:top

NOTE Not for
translation

intro
00:01.000 --> 00:02.000 region:top align:left
<v.loud Ann Lee><c.loud>{}</c> &amp; {} &lt;3

NOTE between

01:00:02.000 --> 01:00:04.000
{} <01:00:03.000><c>{}</c>
"""


def test_webvtt_keeps_all_but_its_text_and_language():
    source = VTT.format("en", "Salt", "pepper", "one", "two")
    assert translated(source, "vtt").decode() == VTT.format("de", "SALT", "PEPPER", "ONE", "TWO")
    document = opened(source, "vtt")
    assert document.source == "en"
    assert [one.place for one in document.fragments] == ["cue 1, 00:00:01", "cue 2, 01:00:02"]


def test_srt_as_people_save_it():
    source = "\ufeff7\r\n0:00:01.5 --> 0:00:02,0 X1:4\r\n{}\r\n8\r\n00:00:03,000-->00:00:04,000\r\n{}"
    result = translated(source.format("Café.\r\n\r\n- Tea.", "Go.").encode("utf-16-le"), "srt")
    assert result.decode() == source.format("CAFÉ.\r\n- TEA.", "GO.")
    assert opened(source.format("Tea.", "Go."), "srt").fragments[1].place == "cue 8, 00:00:03"


def test_an_engine_writes_no_timing_and_no_tag():
    timing = saying("00:00:05,000 --> 00:00:06,000\n\n<i>{\\b1}")
    assert through(["10:30 -> noon"], timing) == ["00：00:05,000 → 00:00:06,000  ＜i>｛\\b1}"]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(("format", "written"), [("srt", srt), ("vtt", vtt)])
def test_what_an_engine_writes_stays_inside_its_cue(format, written, seed):
    source = written(
        "<i>When the <b>long</b> day</i>",
        "{\\an8}was over we <u>went\nhome</u> again,",
        "all of us. And then\n- <font>Why?</font>",
        "Because of {\\i1}them{\\i0} too.",
    )
    result = translated(source, format, hostile(seed))
    assert re.findall(".*-->.*", result.decode()) == re.findall(".*-->.*", source)
    cues = cue_texts(result)
    assert len(cues) == 4 == result.decode().strip().count("\n\n") + (format == "srt")
    assert cues[1].startswith("{\\an8}")
    assert re.findall(r"\{\\i\d\}", cues[3]) == ["{\\i1}", "{\\i0}"]
    assert set(re.findall(r"<(\w+)>", result.decode())) == {"i", "b", "u", "font"}
    for cue in cues:
        assert re.sub(r"<[^>]*>|\{[^}]*\}", "", cue).strip()
        assert Counter(re.findall(r"<(\w+)>", cue)) == Counter(re.findall(r"</(\w+)>", cue))


@pytest.mark.parametrize(
    ("format", "source", "complaint"),
    [
        ("srt", "Just some prose.", "has no timing"),
        ("srt", srt("One.", "Two.").replace("02,000 -->", "02,000 ->"), "line 6: this timing is not valid"),
        ("vtt", srt("One."), "begins with the line WEBVTT"),
    ],
)
def test_bad_subtitles_are_refused(format, source, complaint):
    with pytest.raises(InputError, match=complaint):
        opened(source, format, "de")


@pytest.mark.parametrize("name", ["course-en.srt", "course-zh-en.srt", "elephants-dream-en.vtt"])
def test_real_subtitles_keep_their_timings(data, name):
    source = (data / "formats" / name).read_bytes()
    before, after = (
        re.findall(rb".*-->.*", one) for one in (source, translated(source, name[-3:], hostile(1)))
    )
    assert before == after
