"""What sync does with subtitles, whose sentences run across cues."""

import pytest

from tests.support.one_document import OneDocument

CUES = [
    (1, "Boil some fresh water"),
    (3, "in a clean kettle."),
    (6, "- Is it ready?\n- Not yet."),
    (9, "Pour it."),
]


def srt(cues):
    timed = (f"00:00:{at:02},000 --> 00:00:{at + 2:02},000\n{text}\n" for at, text in cues)
    return "\n".join(f"{number}\n{cue}" for number, cue in enumerate(timed, 1))


def vtt(cues):
    return "WEBVTT\n" + "".join(f"\n00:{at:02}.000 --> 00:{at + 2:02}.000\n{text}\n" for at, text in cues)


def ass(cues):
    head = "[Events]\nFormat: Layer, Start, End, Style, Text\n"
    texts = ((at, text.replace("\n", "\\N")) for at, text in cues)
    return head + "".join(
        f"Dialogue: 0,0:00:{at:02}.00,0:00:{at + 2:02}.00,Main,{text}\n" for at, text in texts
    )


def capitals(cues):
    return [(at, text.upper()) for at, text in cues]


def shifted(cues, by):
    return [(at + by, text) for at, text in cues]


@pytest.fixture(params=[srt, vtt, ass])
def film(request, tmp_path):
    project = OneDocument(tmp_path, request.param(CUES), request.param.__name__)
    project.file = request.param
    return project


def test_corrections_stay_as_cues_are_added_changed_and_removed(film):
    assert film.text(film.target) == film.file(capitals(CUES))
    theirs = [(1, "Koche frisches Wasser"), (3, "im Kessel."), (6, "- Fertig?\n- NOT YET."), (9, "POUR IT.")]
    film.write(film.target, film.file(theirs))
    film.synced()
    film.write(film.source, film.file([*CUES[:2], (5, "Look!"), (6, "- Is it ready?\n- Very soon.")]))
    assert film.synced() == film.file([*theirs[:2], (5, "LOOK!"), (6, "- Fertig?\n- VERY SOON.")])
    assert sorted(film.seen) == ["Look!", "Very soon."]


def test_a_persons_timing_and_own_cue_stay(film):
    theirs = [*shifted(capitals(CUES), 20), (40, "Untertitel von uns")]
    film.write(film.target, film.file(theirs))
    film.revise("Pour it.", "Pour it out.")
    assert film.synced() == film.file([*theirs[:3], (29, "POUR IT OUT."), theirs[4]])


def test_the_sources_timing_reaches_a_persons_text(film):
    film.edit("POUR IT.", "Gieß ein.")
    film.write(film.source, film.file(shifted(CUES, 20)))
    assert film.synced() == film.file(shifted([*capitals(CUES[:3]), (9, "Gieß ein.")], 20))
    assert film.seen is None


def test_a_cue_that_both_have_retimed_is_left_alone(film):
    theirs = film.file([*capitals(CUES[:3]), (10, "Gieß ein.")])
    film.write(film.target, theirs)
    film.write(film.source, film.file([*CUES[:3], (12, "Pour it.")]))
    assert "its timing was edited" in str(film.sync().failures[film.target])
    assert film.text(film.target) == theirs
    assert film.synced(overwrite=True) == film.file([*capitals(CUES[:3]), (12, "Gieß ein.")])


def test_existing_subtitles_are_paired_by_time(tmp_path):
    theirs = [(2, "Koche frisches Wasser im Kessel."), (9, "Gieß ein.")]
    film = OneDocument(tmp_path, srt(CUES), "srt", srt(theirs))
    assert film.synced() == srt([theirs[0], *capitals(CUES[2:3]), theirs[1]])
