"""The filter for ASS and SSA subtitles."""

import pytest

from tests.support.documents import backwards, opened, shouting, texts, translated
from tests.support.latex_tables_ass import ASS_START
from xindaya.core.errors import InputError


def event(start, text, style="Default", name="", layer=0, effect=""):
    return (
        f"Dialogue: {layer},0:00:{start:02}.00,0:00:{start + 2:02}.00,{style},{name},0,0,0,{effect},{text}\n"
    )


def script(*events):
    return ASS_START + "".join(events)


def shown(data, engine=shouting, **options):
    lines = translated(data, "ass", engine, **options).decode().splitlines()
    return [line.split(",", 9)[9] for line in lines if line.startswith("Dialogue")]


def test_a_sentence_runs_over_events_in_the_order_of_time_and_past_signs():
    data = script(
        event(3, "and add the leaves.", name="Anna"),
        event(2, r"{\pos(1,2)}The shop\NOpen daily"),
        event(2, "la la la.", style="Song"),
        "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,Not this.\n",
        event(1, r"Warm the\Npot,", name="Anna"),
    )
    units = [(one.segment.text, one.note) for one in opened(data, "ass").fragments]
    assert units == [
        ("Warm the pot, and add the leaves.", "Anna"),
        ("la la la.", ""),
        ("The shop\nOpen daily", ""),
    ]
    assert shown(data) == [
        "AND ADD THE LEAVES.",
        r"{\pos(1,2)}THE SHOP\NOPEN DAILY",
        "LA LA LA.",
        "WARM THE POT,",
    ]
    assert texts(translated(data, "ass"), "ass") == [text.upper() for text, _ in units]


@pytest.mark.parametrize("other", [{"name": "Ben"}, {"layer": 1}, {"style": "Top"}])
def test_a_sentence_keeps_to_one_speaker_layer_and_style(other):
    assert len(texts(script(event(1, "Tea. Warm the pot,"), event(3, "and wait.", **other)), "ass")) == 2


def test_the_format_line_decides_the_fields():
    data = "[events]\r\nFormat: Marked, End, Start, Actor, Text\r\n"
    data += "Dialogue: Marked=0,0:00:02.00,0:00:01.00,Al,Yes, tea.\r\n"
    assert translated(data, "ass").decode() == data.replace("Yes, tea", "YES, TEA")
    assert opened(data, "ass").fragments[0].note == "Al"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{\an8}Some {\i1}hot water{\i0} now", r"{\an8}NOW {\i1}WATER HOT{\i0} SOME"),
        (r"Some {\c&HFF&}hot water{\r} now", r"NOW {\c&HFF&}WATER HOT{\r} SOME"),
        (r"\h\hHot\ntea{a note}", r"\h\hTEA HOT{a note}"),
        (r"{\k10}We {\k20}like {\kf30}tea", r"{\k10}TEA {\k20}LIKE {\kf30}WE"),
        (r"{\p1}m 0 0 l 9 9{\p0}Hot tea", r"{\p1}m 0 0 l 9 9{\p0}TEA HOT"),
        (r"{\p1}m 0 0 l 9 9 b 1 1", r"{\p1}m 0 0 l 9 9 b 1 1"),
    ],
)
def test_codes_stay(text, expected):
    assert shown(script(event(1, text)), backwards) == [expected]


def test_generated_karaoke_stays():
    assert texts(script(event(1, "ki", effect="fx")), "ass") == []


@pytest.mark.parametrize("style", ["Default", "Sign"])
def test_an_engine_writes_no_code(style):
    (text,) = shown(script(event(1, "Tea", style)), lambda text, options: "{\\b1}A\\N\nB\xa0C\\")
    assert text == "｛\\b1｝A＼N B\\hC＼"


def test_a_bilingual_event_has_its_syllables_timed_once():
    assert shown(script(event(1, r"{\k10}Hot {\k20}tea")), bilingual=True) == [
        r"{\k10}Hot {\k20}tea\N{\r}HOT TEA"
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("Just some text.", r"no \[Events\] section"),
        ("[Events]\nFormat: Start, Text, End\n", "line 2: the Format line"),
        (script("Dialogue: 0,0:00:01.00\n"), "line 3: this event has 2 fields"),
        (script(event(1, "Tea").replace("0:00:01.00", "soon")), "line 3: 'soon' is not a time"),
    ],
)
def test_a_broken_script_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        opened(data, "ass")
