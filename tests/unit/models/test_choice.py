"""What `fast`, `best` and no name stand for, and what is fetched and said on the way."""

import io
import shutil
from dataclasses import replace

import pytest

import xindaya
from tests.support.command import invoke
from tests.support.mock_hub import hang_up, status
from tests.support.paths import TINY_MODEL
from tests.support.small_catalogue import HY, INDEX
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.cli.questions import ask_at_terminal
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.engines.llm.families import family
from xindaya.models import catalogue, embedder, store
from xindaya.models.loading import check_style, locate_all
from xindaya.models.selection import candidates

ZH_EN = {"source": "zh", "target": "en"}
TRANSLATE = ("translate", "我喜欢猫。", "--from", "zh", "--to", "en", "--raw")


def chosen(model=None, **languages):
    return xindaya.load(model, **(languages or ZH_EN)).name


def answering(monkeypatch, answer):
    questions = []
    monkeypatch.setattr("xindaya.cli.commands.ask_at_terminal", lambda one: questions.append(one) or answer)
    return questions


def test_the_catalogue():
    entries = catalogue.entries()
    assert len({entry.name for entry in entries}) == len(entries)
    for entry in entries:
        assert all(xindaya.parse_language(tag) == tag for tag in (*entry.sources, *entry.targets))
        assert entry.by_name_only or "NC" not in entry.licence
        assert entry.revision or entry.name not in ("quickmt-zh-en", "quickmt-en-zh")
        if entry.gguf:
            assert entry.revision and entry.megabytes == round(entry.gguf.size / 1e6)
            assert set(family(entry.gguf.family).languages) >= set(entry.sources) - {"zh-Hant"}
    for pair in (("zh", "en"), ("en", "zh")):
        name = "-".join(pair)
        fast = [model.name for model in candidates("fast", *pair)]
        assert fast == [f"quickmt-{name}", f"opus-mt-{name}", "m2m100-418m"]
        assert [model.name for model in candidates("best", *pair)] == [HY, INDEX]
    assert candidates("fast", "zh-TW", "en-GB") == candidates("fast", "zh", "en")


def test_fast_is_fetched_and_best_is_mentioned_once(world):
    assert "best" not in invoke(*TRANSLATE, "-q").stderr
    first, second = invoke(*TRANSLATE), invoke("translate", "Hello", "--from", "en", "--to", "zh", "--raw")
    assert (first.stdout, second.stdout) == ("quickmt-zh-en\n", "quickmt-en-zh\n")
    assert "`xindaya models get best`" in first.stderr and "1.3 GB" in first.stderr
    assert "413 MB" in second.stderr and "best" not in second.stderr
    assert store.installed_names() == ["quickmt-en-zh", "quickmt-zh-en"]


def test_imports_come_first_then_best_then_fast(world, tmp_path):
    xindaya.get_model("fast", **ZH_EN)
    assert invoke("models", "get", "best").stdout == f"{HY}\n"
    world.hugging_face.requests.clear()
    assert (chosen(), chosen("fast"), chosen("best"), chosen(target="de", source="ja")) == (
        HY, "quickmt-zh-en", HY, HY,
    )  # fmt: skip
    xindaya.import_model(write_tiny_gguf(tmp_path / "a-chat.gguf", "qwen35", name="Chat"))
    assert chosen() == "a-chat"
    xindaya.import_model(write_tiny_gguf(tmp_path / "b-hy-mt3.gguf"))
    assert chosen() == "b-hy-mt3"
    own = shutil.copytree(TINY_MODEL, tmp_path / "own")
    replace(Manifest.read(own), sources=("zh",), targets=("en",), provenance={"pairs": "48"}).write(own)
    xindaya.import_model(own)
    assert (chosen(), chosen("best"), chosen(source="en", target="zh")) == ("own", HY, "b-hy-mt3")
    assert world.hugging_face.requests == []


def test_neither_a_chat_model_that_was_only_tried_nor_one_by_name_displaces_the_catalogue(world, tmp_path):
    write_tiny_gguf(tmp_path / "chat-Q4_K_M.gguf", "qwen35", name="Chat")
    world.hugging_face.repositories["someone/chat"] = tmp_path
    assert (chosen("someone/chat"), chosen("hy-mt3-7b")) == ("someone--chat", "hy-mt3-7b")
    assert chosen() == "someone--chat"
    xindaya.get_model("fast", **ZH_EN)
    assert chosen() == "quickmt-zh-en"


def test_the_names_need_no_source(world):
    for model, expected in (("fast", "quickmt-zh-en"), ("BEST", HY), (None, HY)):
        assert xindaya.load(model, target="en").translate("我喜欢猫。", raw=True).text == expected


def test_one_model_is_opened_once_for_all_sources(world):
    xindaya.get_model("best")
    world.opened.clear()
    translator = xindaya.load(target="en")
    assert {translator.translate(text, raw=True).text for text in ("我喜欢猫。", "ねこがすきです。")} == {HY}
    assert world.opened == [HY]


def test_with_no_pair_fast_is_chinese_and_english(world):
    assert invoke("models", "get", "fast").stdout.split() == ["quickmt-zh-en", "quickmt-en-zh"]
    assert [path.name for path in locate_all("fast")] == ["quickmt-zh-en", "quickmt-en-zh"]
    assert xindaya.get_model("fast", target="zh").name == "quickmt-en-zh"
    assert "quickmt-en-zh, quickmt-zh-en" in invoke("models", "remove", "fast").stderr


def test_best_goes_by_the_memory(world):
    world.gigabytes = 1
    with pytest.raises(xindaya.ModelError, match=r"too large for the memory.*`fast` is smaller"):
        xindaya.get_model("best")
    with pytest.raises(xindaya.ModelError, match="too large for the memory"):
        xindaya.get_model("hy-mt3-7b")
    assert world.hugging_face.requests == []
    assert "best" not in invoke(*TRANSLATE).stderr
    world.gigabytes = 2
    assert xindaya.get_model("best").name == INDEX
    assert f"best is {INDEX}" in invoke("models", "list").stderr


def test_best_goes_by_the_pair(world):
    xindaya.get_model(INDEX)
    assert (chosen("best"), chosen("best", source="bo", target="zh")) == (INDEX, HY)
    with pytest.raises(xindaya.ModelError, match='`model="fast"`'):
        chosen("best", source="en", target="zu")


@pytest.mark.parametrize(
    ("role", "first", "second"), [("best", HY, INDEX), (None, "quickmt-zh-en", "opus-mt-zh-en")]
)
@pytest.mark.parametrize("fault", ["gone", "broken"])
def test_a_lasting_fault_gives_way_to_the_next_candidate(world, role, first, second, fault):
    world.withdraw(first) if fault == "gone" else world.broken.add(first)
    assert chosen(role) == second
    world.hugging_face.requests.clear()
    assert (chosen(role), chosen(), world.hugging_face.requests) == (second, second, [])


@pytest.mark.parametrize("code", [429, 503])
def test_a_passing_fault_changes_no_default(world, code, monkeypatch):
    questions = answering(monkeypatch, True)
    world.hugging_face.fault = status(code, {"Retry-After": "0"})
    result = invoke(*TRANSLATE[:-1])
    assert (result.returncode, result.stdout, questions) == (0, "I like cats.\n", [])
    assert all(part in result.stderr for part in ("rough", str(code), "models get --from zh --to en"))
    world.modelscope.fault = status(code, {"Retry-After": "0"})
    with pytest.raises(xindaya.ModelError, match=str(code)):
        xindaya.get_model("best")
    asked = {one.path for hub in (world.hugging_face, world.modelscope) for one in hub.requests}
    assert store.installed_names() == [] and all("quickmt" in path or "Hy-MT3" in path for path in asked)
    world.hugging_face.fault = None
    assert xindaya.get_model(**ZH_EN).name == "quickmt-zh-en"


@pytest.mark.parametrize("fault", [hang_up, status(403)])
def test_where_only_modelscope_answers_best_is_offered(world, fault, monkeypatch):
    world.hugging_face.fault = fault
    piped = invoke(*TRANSLATE[:-1], stdin=b"y\n")
    assert piped.stdout == "I like cats.\n"
    assert "`xindaya models get best`" in piped.stderr and "1.3 GB" in piped.stderr
    assert "models get best" in invoke(*TRANSLATE, "--model", "fast").stderr
    assert chosen() == "rules" and store.installed_names() == []
    questions = answering(monkeypatch, True)
    assert invoke(*TRANSLATE).stdout == invoke(*TRANSLATE).stdout == f"{HY}\n"
    assert len(questions) == 1 and "1.3 GB" in questions[0]


def test_a_hub_that_has_just_failed_is_left_alone(world):
    world.hugging_face.fault = world.modelscope.fault = hang_up
    invoke(*TRANSLATE[:-1])
    for hub in (world.hugging_face, world.modelscope):
        hub.requests.clear()
    (notice,) = invoke(*TRANSLATE[:-1]).stderr.splitlines()
    assert "HF_ENDPOINT" in notice and "get best" not in notice
    assert world.hugging_face.requests == world.modelscope.requests == []


def test_nothing_large_is_fetched_unasked(world, monkeypatch):
    world.withdraw("quickmt-zh-en")
    world.broken.add("opus-mt-zh-en")
    assert chosen() == "rules"
    with pytest.raises(xindaya.ModelError, match=r"get best`.*1\.3 GB.*get fast --from it --to ja`.*1\.9 GB"):
        chosen(source="it", target="ja")
    assert store.installed_names() == ["opus-mt-zh-en"]
    assert xindaya.get_model(source="it", target="ja").name == "m2m100-418m"
    questions = answering(monkeypatch, True)
    assert invoke("translate", "ཀ", "--from", "bo", "--to", "zh", "--raw").stdout == f"{HY}\n"
    assert len(questions) == 1


@pytest.mark.parametrize(
    ("terminals", "typed", "expected"),
    [("in err", "y\n", True), ("in err", " Yes\r\n", True), ("in err", "\n", False), ("in err", "", False),
     ("in", "y\n", None), ("err", "y\n", None)],
)  # fmt: skip
def test_only_a_terminal_is_asked(terminals, typed, expected, monkeypatch):
    streams = {"in": io.TextIOWrapper(io.BytesIO(typed.encode()), "utf-8"), "err": io.StringIO()}
    for name, stream in streams.items():
        stream.isatty = lambda name=name: name in terminals
        monkeypatch.setattr(f"sys.std{name}", stream)
    log.setLevel("INFO")
    assert ask_at_terminal("Download it?") is bool(expected)
    assert ("Download it? [y/N]" in streams["err"].getvalue()) == (expected is not None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("translate a --model best", "--to"),
        (f"translate a --model {HY}", "--to"),
        ("translate a --model best --to zh --runtime pytorch", "Leave out --runtime"),
        ("translate a --model someone/a-GGUF --to zh --runtime pytorch", "Leave out --runtime"),
        ("models get best --precision float32", "takes no"),
        (f"models get {HY} --precision float32", "owner/name:Q8_0"),
        ("models get someone/a:Q8_0 --prompt translate", "Leave out --prompt"),
        ("train a.tsv --from zh --to en --base best -o out", "cannot fine-tune"),
    ],
)
def test_what_cannot_work_is_refused_before_a_download(world, arguments, message, tmp_path):
    (tmp_path / "a.tsv").write_text("".join(f"我有{n}只猫。\tI have {n} cats.\n" for n in range(30)), "utf-8")
    result = invoke(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, world.hugging_face.requests) == (2, []) and message in result.stderr


def test_a_style_is_refused_only_where_no_language_model_can_be_meant(world):
    for model in ("best", HY, "a.gguf", "someone/unknown", "llm:a"):
        check_style([model], "formal")
    for model in (None, "fast", "rules", "t5-small", TINY_MODEL):
        with pytest.raises(xindaya.UsageError, match="style"):
            check_style([model], "formal")
    xindaya.get_model("best")
    check_style([None], "formal")


def test_a_users_own_model_named_best_keeps_its_name(world, home, tmp_path, monkeypatch):
    (tmp_path / "fast").mkdir()
    monkeypatch.chdir(tmp_path)
    assert chosen("fast") == "quickmt-zh-en"
    shutil.copytree(TINY_MODEL, home / "models/best")
    assert xindaya.load("best").target == "de"


def test_the_embedder_is_got_and_removed_by_name(monkeypatch):
    monkeypatch.setattr(embedder, "load_embedder", lambda: shutil.copytree(TINY_MODEL, embedder.folder()))
    assert invoke("models", "get", "embedder").stdout == "embedder\n"
    assert embedder.folder().is_dir() and store.installed_names() == []
    assert invoke("models", "remove", "embedder").returncode == 0 and not embedder.folder().exists()
