"""An evaluation of several models, which are named apart and loaded one at a time."""

import weakref
from dataclasses import replace
from pathlib import Path

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya import ModelError, Translation, Translator
from xindaya.core.engine import EngineInfo

PAIRS = [("Good morning.", "Guten Morgen."), ("Thank you.", "Danke.")]


class Engine:
    info = EngineInfo(name="", sources=("en",), targets=("de",))

    def __init__(self, path, styles):
        self.info = replace(self.info, name=Path(path).stem, reads_context=path.endswith(".gguf"))
        self.path, self.styles, self.cycle = path, styles, self

    def translate(self, segments, options):
        self.styles[self.path] = options.style
        return [Translation(dict(PAIRS)[segment.text]) for segment in segments]


@pytest.fixture
def styles(monkeypatch):
    """The style that each model was given. Loading a model while another is alive fails the test."""
    given, alive = {}, weakref.WeakSet()

    def load(model, **options):
        assert not alive
        if model == "missing":
            raise ModelError("There is no such model.")
        alive.add(engine := Engine(model, given))
        return Translator(engine)

    monkeypatch.setattr("xindaya.evaluation.running.load", load)
    return given


@pytest.fixture
def test_set(tmp_path):
    (tmp_path / "test.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS))
    return tmp_path / "test.tsv"


def test_models_take_turns_and_keep_their_own_names_and_styles(styles, test_set):
    report = xindaya.evaluate(test_set, ["small", "a/m.gguf", "b/m.gguf"], style="terse")
    assert [system.name for system in report.systems] == ["small", "a/m.gguf", "b/m.gguf"]
    assert styles == {"small": None, "a/m.gguf": "terse", "b/m.gguf": "terse"}


def test_a_fault_in_the_last_model_is_found_before_any_translates(styles, test_set):
    with pytest.raises(ModelError, match="no such model"):
        xindaya.evaluate(test_set, ["m.gguf", "missing"], source="en", target="de")
    assert not styles


@pytest.mark.slow
def test_each_command_gives_a_style_to_a_gguf_file(tmp_path, test_set):
    model = write_tiny_gguf(tmp_path / "tiny.gguf", "hunyuan-dense")
    given = ["--from", "en", "--to", "de", "-m", model, "--style", "terse", "--raw", "--threads", "1"]
    assert "terse" in invoke("translate", "Hi.", *given, "--evidence").stdout
    assert "terse" in invoke("explain", "Hi.", *given, "--compare", "Hallo.").stdout
    assert "\ntiny " in invoke("evaluate", test_set, *given).stdout
