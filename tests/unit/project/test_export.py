"""A project's confirmed sentences, as TMX."""

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.projects import Folder
from xindaya.formats.tmx import read_tmx


@pytest.fixture
def project(tmp_path):
    project = Folder(tmp_path, [("en/*.json", "{lang}/{path}")], ("de", "zh-CN"))
    project.write("en/a.json", {"save": "Save & close", "open": "Open", "quit": "Quit"})
    project.write("de/a.json", {"save": "Speichern & schließen", "quit": "Beenden"})
    project.sync()
    project.replace("zh-CN/a.json", "SAVE & CLOSE", "保存并关闭")
    return project


def units(path):
    return [
        (unit.metadata.file, unit.metadata.key, dict(unit.variants))
        for unit in read_tmx(path, with_metadata=True)
    ]


def test_only_what_people_wrote_for_the_present_source_is_exported(project, tmp_path):
    project.replace("en/a.json", '"Quit"', '"Quit for good"')
    before, output = project.files(with_store=True), tmp_path / "out.tmx"
    assert xindaya.export_memory(tmp_path / "en", output) == {"de": 1, "zh-CN": 1}
    texts = {"en": "Save & close", "de": "Speichern & schließen", "zh-CN": "保存并关闭"}
    assert units(output) == [("en/a.json", "save", texts)]
    assert before.items() <= project.files(with_store=True).items()
    assert (
        xindaya.load_memory(output, source="en", target="zh").exact("Save & close").past_target
        == "保存并关闭"
    )


def test_a_text_that_xml_cannot_hold_stops_no_other(project, tmp_path, caplog):
    project.replace("de/a.json", "Beenden", "Beenden\\u0007")
    assert xindaya.export_memory(tmp_path, tmp_path / "out.tmx", targets="de") == {"de": 1}
    assert "'quit': TMX cannot hold the control character U+0007" in caplog.text


def test_the_command_takes_one_language_and_replaces_nothing_unasked(project, tmp_path):
    def export(*arguments):
        return invoke("memory", "export", *arguments, cwd=tmp_path)

    project.write("mine.tmx", "mine")
    assert "--overwrite" in export("-o", "mine.tmx").stderr
    assert "should end in .tmx" in export("-o", "en/a.json", "--overwrite").stderr
    assert "not among the project's targets" in export("-o", "new.tmx", "--to", "fr").stderr
    assert "Confirmed sentences: 2 in de." in export("-o", "mine.tmx", "--to", "German", "--overwrite").stderr
    assert [list(texts) for _, _, texts in units(tmp_path / "mine.tmx")] == [["en", "de"]] * 2
