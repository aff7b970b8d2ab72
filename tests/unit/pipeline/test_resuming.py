"""An interrupted run, made again, translates only what was not finished and writes the same bytes."""

import io
import random
from unittest import mock

import pytest

import xindaya
from tests.support.scripted import translator
from xindaya.core import units
from xindaya.core.errors import UnreachableError
from xindaya.pipeline import driver

LINES = [f"This is line {number}." for number in range(60)]


def failing_after(count, error=KeyboardInterrupt, **info):
    """A translator with small batches, whose engine raises once it has translated so many sentences."""
    done = []

    def script(text, options):
        if len(done) == count:
            raise error("Stopped.")
        done.append(text)
        return text.upper()

    return *translator(script, batch_length=60, **info), done


@pytest.fixture(params=["in.txt", "in.html"])
def files(request, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "WINDOW_CHARACTERS", 400)
    form = "{}\n" if request.param == "in.txt" else "<p><b>{}</b></p>\n"
    (input := tmp_path / request.param).write_text("".join(map(form.format, LINES)), "utf-8")
    return input, input.with_stem("out")


def saved_work(folder):
    return [path.name for path in folder.glob(".*")]


def whole_run(input, **options):
    translator(batch_length=60)[0].translate_file(input, stream := io.BytesIO(), **options)
    return stream.getvalue()


def interrupt(files, count=30, **options):
    with pytest.raises(KeyboardInterrupt):
        failing_after(count)[0].translate_file(*files, **options)


@pytest.mark.parametrize("error", [KeyboardInterrupt, UnreachableError, MemoryError])
@pytest.mark.parametrize("reads_context", [False, True])
def test_only_the_batch_in_flight_is_lost(files, error, reads_context):
    input, output = files
    first, _, done = failing_after(40, error, reads_context=reads_context)
    with pytest.raises(error):
        first.translate_file(input, output)
    assert not output.exists() and saved_work(input.parent) == [f".{output.name}.resume"]
    second, engine = translator(batch_length=60, reads_context=reads_context)
    second.translate_file(input, output)
    assert {*done, *engine.seen} == set(LINES) and len({*done} & {*engine.seen}) < 3
    assert output.read_bytes() == whole_run(input)
    assert not saved_work(input.parent)


def test_ctrl_c_says_how_to_go_on_if_anything_was_saved(files, caplog):
    caplog.set_level("INFO", "xindaya")
    interrupt(files, 0)
    assert "same command resumes" not in caplog.text
    interrupt(files)
    assert "same command resumes" in caplog.text


def test_any_number_of_interruptions_gives_the_same_json(files):
    rng, input, output = random.Random(0), files[0], files[1].with_suffix(".jsonl")
    runs = 0
    while not output.exists():
        runs += 1
        try:
            failing_after(rng.randrange(3, 15))[0].translate_file(input, output, json=True)
        except KeyboardInterrupt:
            assert runs < 30
    assert runs > 3 and output.read_bytes() == whole_run(input, json=True)


@pytest.mark.parametrize(("info", "options"), [({"version": "2"}, {}), ({}, {"beam": 2}), ({}, {"seed": 7})])
def test_another_model_or_setting_starts_afresh(files, info, options):
    interrupt(files)
    other, engine = translator(**info)
    other.translate_file(*files, **options)
    assert sorted(engine.seen) == sorted(LINES)
    assert not saved_work(files[0].parent)


def test_an_edit_or_a_new_term_is_never_answered_with_old_work(files):
    input, output = files
    interrupt(files, 57)
    input.write_text(input.read_text("utf-8").replace("is line 3.", "was line 3."), "utf-8")
    again, engine = translator(batch_length=60)
    again.translate_file(input, output, glossary={"line 12": "Zeile 12"})
    assert output.read_bytes() == whole_run(input, glossary={"line 12": "Zeile 12"})
    assert b"WAS" in output.read_bytes() and b"Zeile 12" in output.read_bytes() and len(engine.seen) < 10


def test_a_folder_resumes_and_its_review_is_whole(tmp_path):
    (tmp_path / "in").mkdir()
    for start in range(0, 60, 10):
        (tmp_path / f"in/{start:02}.txt").write_text("\n".join(LINES[start : start + 10]), "utf-8")
    folders, review = (tmp_path / "in", tmp_path / "out"), tmp_path / "review.tsv"
    with pytest.raises(UnreachableError):
        failing_after(45, UnreachableError)[0].translate_folder(*folders, review=review)
    again, engine = translator(batch_length=60)
    assert again.translate_folder(*folders, review=review).segments == 60
    assert len(engine.seen) < 18 and all(line.upper() in review.read_text("utf-8") for line in LINES)
    assert not saved_work(tmp_path)


def test_a_folder_with_a_failed_file_keeps_its_saved_work(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(LINES[0], "utf-8")
    (tmp_path / "in/b.docx").write_text("not a document", "utf-8")
    assert translator()[0].translate_folder(tmp_path / "in", tmp_path / "out").failures
    (tmp_path / "in/b.docx").unlink()
    again, engine = translator()
    assert not again.translate_folder(tmp_path / "in", tmp_path / "out").failures and not engine.seen
    assert not saved_work(tmp_path)


def test_edited_rules_are_another_model(tmp_path):
    xindaya.export_model("rules", tmp_path / "rules")
    before = xindaya.load(tmp_path / "rules", source="zh", target="en")._engine
    assert (
        xindaya.load(tmp_path / "rules", source="zh", target="en")._engine.info.version == before.info.version
    )
    with next((tmp_path / "rules").glob("zh-en.grammar*")).open("a", encoding="utf-8") as grammar:
        grammar.write("\n")
    after = xindaya.load(tmp_path / "rules", source="zh", target="en")._engine
    assert after.info.version != before.info.version and after.is_unchanged() and not before.is_unchanged()


@pytest.mark.parametrize("change", [None, "glossary", "memory"])
def test_a_fast_engine_s_windows_are_reused_whole_unless_a_resource_changed(tmp_path, monkeypatch, change):
    monkeypatch.setattr(units, "WINDOW_CHARACTERS", 400)
    (input := tmp_path / "in.html").write_text(
        "".join(f"<p><b>{line}</b> Yes.</p>" for line in LINES), "utf-8"
    )
    pairs = [(LINES[1], "Zeile eins."), ("This is line 2 again.", "Wieder Zeile 2.")]
    options = {"json": True, "glossary": {"line 3": "Zeile 3"}, "memory": xindaya.Memory(pairs)}
    with pytest.raises(KeyboardInterrupt):
        failing_after(50, holds_gil=True)[0].translate_file(input, tmp_path / "out.jsonl", **options)
    other = {
        "glossary": {"line 3": "Reihe 3"},
        "memory": xindaya.Memory([(LINES[1], "Die erste."), pairs[1]]),
    }
    options |= {change: other[change]} if change else {}
    expected = whole_run(input, review=tmp_path / "whole.tsv", **options)
    split = mock.Mock(wraps=driver.split)
    monkeypatch.setattr(driver, "split", split)
    again, engine = translator(batch_length=60, holds_gil=True)
    again.translate_file(input, tmp_path / "out.jsonl", review=tmp_path / "resumed.tsv", **options)
    assert (tmp_path / "out.jsonl").read_bytes() == expected and len(engine.seen) < 16
    assert (tmp_path / "resumed.tsv").read_bytes() == (tmp_path / "whole.tsv").read_bytes()
    assert split.call_count == 60 if change else split.call_count < 30
