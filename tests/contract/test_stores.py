"""A store gives back exactly what was saved, only for the same work, and never fails a run."""

import os
import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from tests.support.scripted import ScriptedEngine
from xindaya import AttentionMap, Constraint, Context, Fault, Link, Options, Segment, Span, Step, Translation
from xindaya.pipeline.job import Job
from xindaya.pipeline.store import FileStore

JOB = Job(ScriptedEngine(), "en", "de", Options(source="en", target="de"))
SENTENCE = Segment("Open the door.")
SAVED = {SENTENCE: Translation("Öffne die Tür.", score=-1.5)}


@pytest.fixture
def path(tmp_path):
    return tmp_path / ".out.txt.resume"


def save(path, translations=SAVED):
    store = FileStore(path)
    store.put(JOB, translations)
    store.close(remove=False)


def found(path, sentences=(SENTENCE,), job=JOB, stage=""):
    store = FileStore(path)
    try:
        return store.get(job, list(sentences), stage)
    finally:
        store.close(remove=False)


def random_translation(rng, depth=0):
    def span():
        return Span(start := rng.randrange(9), start + rng.randrange(9))

    def text():
        return "".join(rng.choices('a中"\\\n\0\ud800😀 ', k=rng.randrange(8)))

    def some(make, most=3):
        return tuple(make() for _ in range(rng.randrange(most)))

    def step(level=0):
        inner = [some(lambda: step(level + 1), 3 - level) for _ in range(2)]
        return Step(text(), span(), span(), text(), {text(): rng.random()}, *inner)

    return Translation(
        text(),
        score=rng.choice([-rng.random(), float("-inf"), np.float32(-0.1).item()]),
        links=some(lambda: Link(span(), span())),
        alternatives=() if depth else some(lambda: random_translation(rng, 1)),
        warnings=some(lambda: Fault(text(), text(), span())),
        steps=some(step),
        attention=some(lambda: AttentionMap(text(), some(text), some(text), some(lambda: some(rng.random)))),
    )


def test_a_translation_comes_back_whole(path):
    rng = random.Random(0)
    saved = {Segment(f"{number}\ud800"): random_translation(rng) for number in range(200)}
    save(path, saved)
    assert repr(found(path, saved)) == repr(saved)


def test_numpy_numbers_are_saved_as_plain_ones(path):
    link = Link(Span(np.int32(0), np.int64(4)), Span(0, 5))
    save(path, {SENTENCE: Translation("Öffne", score=np.float32(-0.5), links=(link,))})
    assert found(path) == {SENTENCE: Translation("Öffne", score=-0.5, links=(link,))}


@pytest.mark.parametrize(
    "other",
    [
        {"job": replace(JOB, target="fr")},
        {"job": replace(JOB, options=replace(JOB.options, beam=2))},
        {"job": replace(JOB, options=replace(JOB.options, seed=1))},
        {"job": replace(JOB, options=replace(JOB.options, style="formal"))},
        {"job": replace(JOB, engine=ScriptedEngine(version="retrained"))},
        {"stage": "engine"},
        {"sentences": [Segment("Open the door!")]},
        {"sentences": [Segment(SENTENCE.text, (Constraint(Span(9, 13), "Tor"),))]},
        {"sentences": [Segment(SENTENCE.text, context=Context(before=("It is a car.",)))]},
    ],
)
def test_other_work_finds_nothing(path, other):
    save(path)
    assert found(path) == SAVED and not found(path, **other)


def test_a_damaged_file_gives_nothing_false(path):
    saved = {Segment(f"Line {number}."): Translation(f"Zeile {number}.") for number in range(300)}
    save(path, saved)
    whole, rng, lost = path.read_bytes(), random.Random(0), 0
    for trial in range(40):
        damaged = bytearray(whole[: rng.randrange(len(whole))] if trial % 4 == 0 else whole)
        for _ in range(10):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        path.write_bytes(damaged)
        result = found(path, saved)
        assert result.items() <= saved.items()
        lost += len(result) < len(saved)
    assert lost > 20


def test_a_file_that_is_no_database_is_started_afresh(path):
    path.write_bytes(b"not a database" * 100)
    save(path)
    assert found(path) == SAVED


def test_a_second_run_neither_uses_nor_removes_the_first_one_s_file(path, caplog):
    first = FileStore(path)
    first.put(JOB, SAVED)
    second = FileStore(path)
    assert not second.get(JOB, [SENTENCE])
    second.put(JOB, {SENTENCE: Translation("Anders.")})
    second.close(remove=True)
    first.close(remove=False)
    assert found(path) == SAVED and caplog.text.count("cannot be used") == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits, and links need a privilege")
def test_the_text_is_private(path, tmp_path):
    save(path)
    assert path.stat().st_mode & 0o077 == 0
    path.unlink()
    with closing(sqlite3.connect(tmp_path / "theirs")) as database:
        database.execute("CREATE TABLE other (a)")
    before = (tmp_path / "theirs").read_bytes()
    path.symlink_to(tmp_path / "theirs")
    save(path)
    assert (tmp_path / "theirs").read_bytes() == before
