"""No command loses a person's work: outputs are checked before the work, and again at its end."""

import gzip
import io
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import xindaya
from tests.support.command import COMMAND
from tests.support.paths import FIXTURES
from tests.support.scripted import translator
from xindaya.cli.commands import app
from xindaya.core import written
from xindaya.formats.outputs import open_output, open_output_folder, reserved
from xindaya.training.workspace import Workspace

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs links, named pipes or signals")
MINE = b"A person's work\n"
PAIR = "--from en --to de"
# Each command, with the files that it writes.
COMMANDS = {
    "translate -i en.txt -o out.txt": "out.txt",
    "translate -i en.txt -o out.txt.gz": "out.txt.gz",
    "translate -i app.pot -o de.po --review r.csv": "de.po r.csv",
    "translate Tea. --review r.xlf": "r.xlf",
    "explain Tea. -o why.json": "why.json",
    f"align sentences en.txt de.txt {PAIR} --method gale-church -o memory.tmx": "memory.tmx",
    f"align sentences en.txt de.txt {PAIR} --method gale-church -o both": "both.en both.de",
    f"align words in.tsv {PAIR} --tokenized --method ibm1 -o links --lexicon words.csv": "links words.csv",
    f"corpus convert in.tsv {PAIR} -o both": "both.en both.de",
    f"corpus clean in.tsv {PAIR} --keep language -o kept.tsv --rejected bad.csv": "kept.tsv bad.csv",
    f"corpus split in.tsv {PAIR} --dev 1 --test 0 -o a.tsv": "a.train.tsv a.dev.tsv",
    "corpus stats in.tsv -o stats.json": "stats.json",
    "lm train en.txt --order 2 --tokenized -o a.arpa": "a.arpa",
    "lm convert in.arpa -o a.lm": "a.lm",
    "evaluate --hyp de.txt --ref de.txt --to de --report page.html": "page.html",
    f"evaluate in.tsv {PAIR} --model any --report page.html": "page.html",
}
INPUTS = {
    "en.txt": "I like tea.\nThe water is hot.\n",
    "de.txt": "Ich mag Tee.\nDas Wasser ist heiß.\n",
    "in.tsv": "a dog\tein Hund\nthe tree\tder Baum\nmy house\tmein Haus\n",
    "app.pot": 'msgid "Tea"\nmsgstr ""\n',
    "in.arpa": "\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<unk>\n-99\t<s>\n-1\t</s>\n\n\\end\\\n",
}


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The current folder, with the inputs in it."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    for name, text in INPUTS.items():
        Path(name).write_text(text, "utf-8")
    return folder


@pytest.fixture
def loads(monkeypatch):
    """Every model is a scripted one. This lists each time that one was loaded."""
    calls = []

    def load(*arguments, **options):
        calls.append(arguments)
        return translator()[0]

    monkeypatch.setattr(xindaya, "load", load)
    monkeypatch.setattr("xindaya.evaluation.running.load", load)
    return calls


def command(line):
    app(line.split(), standalone_mode=False)


def held(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write(path, data=b"ours", overwrite=False):
    with open_output(path, overwrite=overwrite) as stream:
        stream.write(data)


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_replaces_its_own_outputs_but_not_an_edited_one(line, loads):
    command(line)
    command(line)
    for output in map(Path, COMMANDS[line].split()):
        output.write_bytes(edited := output.read_bytes() + MINE)
        before = held()
        loads.clear()
        with pytest.raises(xindaya.InputError, match=rf"{output} exists.*`overwrite=True`"):
            command(line)
        assert (held(), loads) == (before, [])
        command(f"{line} --overwrite")
        assert output.read_bytes() != edited
    command(line)


@pytest.mark.parametrize(
    "line",
    [
        "translate -i app.pot -o mine.po",
        f"align sentences en.txt de.txt {PAIR} -o mine.tmx",
        "translate -i en.txt --review mine.csv",
    ],
)
def test_a_file_that_xindaya_never_wrote_is_refused(line, loads):
    (output := Path(line.split()[-1])).write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        command(line)
    assert (output.read_bytes(), loads) == (MINE, [])


@pytest.mark.parametrize(
    "call",
    [
        lambda **how: translator()[0].translate_file("en.txt", "mine.txt", **how),
        lambda **how: xindaya.write_corpus([("a", "b")], "mine.txt", **how),
        lambda **how: xindaya.explain_translation(translator()[0], "Tea.").save("mine.txt", **how),
        lambda **how: xindaya.load_language_model("in.arpa").save("mine.txt", **how),
        lambda **how: xindaya.SentenceAlignment([], "en", "de").write("mine.txt", **how),
        lambda **how: xindaya.evaluate_texts({"a": ["b"]}, [["b"]], target="de").save("mine.html", **how),
    ],
)
def test_the_functions_take_overwrite(call):
    for name in ("mine.txt", "mine.html"):
        Path(name).write_bytes(MINE)
    before = held()
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        call()
    assert held() == before
    call(overwrite=True)
    assert list(held().values()).count(MINE) == 1


@pytest.mark.parametrize(
    "line",
    [
        "translate -i en.txt -o ../work/en.txt",
        "translate -i en.txt --memory in.tsv --review in.tsv",
        "translate -i en.txt --glossary in.tsv -o in.tsv",
        "translate -i en.txt --memory . --review in.tsv",
        "translate -i en.txt --memory past -o past.de",
        "explain Tea. --memory de.txt -o de.txt",
        "align sentences en.txt de.txt -o de.txt",
        "corpus convert in.tsv -o in.tsv",
        "lm convert in.arpa -o in.arpa",
    ],
)
def test_an_input_is_refused_even_with_overwrite(line, loads):
    shutil.copy("en.txt", "past.en")
    shutil.copy("de.txt", "past.de")
    before = held()
    with pytest.raises(xindaya.InputError, match="is the input too"):
        command(f"{line} --overwrite")
    assert (held(), loads) == (before, [])


@pytest.mark.parametrize(
    "line",
    [
        "translate -i en.txt --review {}.csv",
        "translate -i en.txt -o {}.txt",
        "align sentences en.txt de.txt -o {}.tmx",
        "lm train en.txt -o {}.lm",
        "corpus stats in.tsv -o {}.json",
    ],
)
@pytest.mark.parametrize("place", ["none/a", "en.txt/a", "a" * 300, "read-only/a"], ids=lambda one: one[:12])
def test_an_unwritable_output_is_found_before_the_work(line, place, monkeypatch):
    def refuse(dir):
        raise OSError(30, "Read-only file system")

    Path("read-only").mkdir()
    if place.startswith("read-only"):
        monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    for name in ("load", "align_sentences", "train_language_model", "corpus_stats"):
        monkeypatch.setattr(xindaya, name, lambda *arguments, **options: pytest.fail("The work began."))
    with pytest.raises(xindaya.InputError, match="Cannot write"):
        command(line.format(place))


def test_an_empty_file_is_replaced_but_not_an_earlier_version_that_was_put_back():
    Path("a").touch()
    write("a", b"first")
    write(Path("a").absolute(), b"second")
    Path("a").write_bytes(b"first")
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        write("a")


@pytest.mark.parametrize("edited", ["out.txt", "r.csv"])
def test_an_edit_during_the_work_loses_neither_side(edited):
    def edit_and_translate(text, options):
        Path(edited).write_bytes(MINE)
        return text.upper()

    aside = edited.replace(".", ".new.")
    with pytest.raises(xindaya.InputError, match=f"{edited} changed during the work.* in {aside}"):
        translator(edit_and_translate)[0].translate_file("en.txt", "out.txt", review="r.csv")
    results = held()
    assert results.pop(edited) == MINE
    assert sum(b"I LIKE TEA." in data for data in results.values()) == 2


def test_both_sides_of_a_corpus_go_aside_under_names_that_are_free():
    def pairs():
        Path("a.de.gz").write_bytes(MINE)
        yield "dog", "Hund"

    Path("a.new.en.gz").write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match=r"a\.new2\.en\.gz and a\.new2\.de\.gz"):
        xindaya.write_corpus(pairs(), "a.gz", source="en", target="de")
    assert gzip.decompress(Path("a.new2.de.gz").read_bytes()) == b"Hund\n"
    assert Path("a.de.gz").read_bytes() == Path("a.new.en.gz").read_bytes() == MINE
    assert not Path("a.en.gz").exists()


def test_a_file_that_appears_before_the_writing_begins_does_not_cost_the_work(monkeypatch):
    def train(*arguments, **options):
        Path("a.arpa").write_bytes(MINE)
        return xindaya.load_language_model("in.arpa")

    monkeypatch.setattr(xindaya, "train_language_model", train)
    with pytest.raises(xindaya.InputError, match="changed during the work"):
        command("lm train en.txt -o a.arpa")
    assert Path("a.arpa").read_bytes() == MINE
    assert list(xindaya.load_language_model("a.new.arpa").sizes) == [3]


@on_posix
def test_a_link_stays_and_its_file_is_guarded():
    Path("link").symlink_to("real")
    write("link")
    write("real", b"again")
    assert (Path("link").is_symlink(), Path("link").read_bytes()) == (True, b"again")
    Path("real").write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        write("link")
    Path("loop").symlink_to("loop")
    with pytest.raises(xindaya.InputError, match="Cannot write loop"):
        write("loop")


@on_posix
def test_pipes_and_devices_are_written_to(home):
    write(os.devnull)
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(Path("pipe").read_bytes)
        write("pipe")
    assert (read.result(), Path("pipe").is_fifo()) == (b"ours", True)
    with Path("log").open("ab", buffering=0) as log:
        log.write(MINE)
        write(f"/dev/fd/{log.fileno()}")
    assert (Path("log").read_bytes(), home.exists()) == (MINE + b"ours", False)


@pytest.mark.parametrize(
    "damage", [lambda data: b"nonsense" * 99, lambda data: data[:5000], lambda data: b""]
)
def test_a_damaged_record_protects_every_file_and_is_begun_again(damage, home):
    write("a")
    record = home / written.RECORD_FILE
    record.write_bytes(damage(record.read_bytes()))
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        write("a")
    write("a", overwrite=True)
    write("a", b"again")
    assert Path("a").read_bytes() == b"again"


def test_an_unwritable_home_costs_one_warning(home, caplog):
    home.write_bytes(b"not a folder")
    write("a")
    write("b")
    assert Path("b").read_bytes() == b"ours"
    assert ["XINDAYA_HOME" in message for message in caplog.messages] == [True]


def test_the_record_keeps_only_the_latest_writes(home, monkeypatch):
    monkeypatch.setattr(written, "MOST_WRITES", 3)
    for name in "abcde":
        write(name)
    assert [written.is_as_written(Path(name)) for name in "abcde"] == [False, False, True, True, True]
    with closing(sqlite3.connect(home / written.RECORD_FILE)) as database:
        assert database.execute("SELECT count(*) FROM outputs").fetchone() == (3,)


def test_the_first_version_of_the_record_is_read(home):
    home.mkdir()
    Path("a").write_bytes(b"ours")
    with closing(sqlite3.connect(home / "written-1.sqlite")) as database, database:
        database.executescript((FIXTURES / "written-v1.sql").read_text("utf-8"))
        database.execute("UPDATE outputs SET path = ?", [os.fsencode(os.path.normcase(Path("a").resolve()))])
    assert written.is_as_written(Path("a"))


def test_writers_at_once_share_the_record():
    names = [f"{number}.txt" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, names))
    assert all(written.is_as_written(Path(name)) for name in names)


@pytest.fixture
def site():
    Path("site").mkdir()
    files = {"m.json": b'{"a": "Tea"}', "logo.png": b"\x89PNG\0", "a.txt": b"Tea.\n", "b.js.gz": b"\x1f\x8b"}
    for name, data in files.items():
        Path("site", name).write_bytes(data)
    return files


def test_a_folder_keeps_and_lists_edited_and_foreign_files(site, loads, caplog):
    Path("out").mkdir()
    Path("out/logo.png").write_bytes(MINE)
    command("translate -i site -o out")
    Path("out/m.json").write_bytes(MINE)
    Path("site/a.txt").write_bytes(b"Milk.\n")
    translate, engine = translator()
    caplog.clear()
    summary = translate.translate_folder("site", "out")
    assert held("out") == {"m.json": MINE, "logo.png": MINE, "a.txt": b"MILK.\n", "b.js.gz": site["b.js.gz"]}
    assert (summary.kept, summary.failures, engine.seen) == (("logo.png", "m.json"), {}, ["Milk."])
    assert "Kept, logo.png" in caplog.text and "Kept, m.json" in caplog.text
    assert translate.translate_folder("site", "out", overwrite=True).kept == ()
    assert held("out")["logo.png"] == site["logo.png"] and b"TEA" in held("out")["m.json"]


def test_a_folder_goes_on_after_an_edit_during_the_work(site):
    def edit_and_translate(text, options):
        Path("out/a.txt").write_bytes(MINE)
        return text.upper()

    assert translator(edit_and_translate)[0].translate_folder("site", "out").kept == ("a.txt",)
    assert [held("out")[name] for name in ("a.txt", "a.new.txt", "m.json")] == [
        MINE,
        b"TEA.\n",
        b'{"a": "TEA"}',
    ]


@on_posix
def test_a_folder_never_writes_through_a_link_to_an_original(site):
    Path("out").mkdir()
    Path("out/a.txt").symlink_to("../site/a.txt")
    assert translator()[0].translate_folder("site", "out", overwrite=True).kept == ("a.txt",)
    assert held("site") == site


def test_a_review_may_be_in_the_new_output_folder(site, loads):
    command("translate -i site -o new/out --review new/out/r.csv")
    assert b"TEA." in held("new/out")["r.csv"]


def test_exported_rules_are_replaced_only_when_asked_and_never_with_a_file_of_the_users():
    command("models export rules mine")
    (edited := next(Path("mine").glob("*own.txt"))).write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match="`overwrite=True`"):
        command("models export rules mine")
    (added := Path("mine/zh-en.words.0-mine.txt")).write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match=added.name):
        command("models export rules mine --overwrite")
    assert edited.read_bytes() == added.read_bytes() == MINE
    added.unlink()
    command("models export rules mine --overwrite")
    assert edited.read_bytes() != MINE


def test_a_folder_that_is_taken_during_the_work_stays():
    with (
        pytest.raises(xindaya.InputError, match=r"in a\.new\."),
        reserved([], overwrite=True, folder=Path("a")),
    ):
        Path("a").mkdir()
        Path("a/notes").write_bytes(MINE)
        with open_output_folder(Path("a"), "a model", ["model"], overwrite=True) as folder:
            (folder / "model").write_bytes(b"ours")
    assert (held("a"), held("a.new")) == ({"notes": MINE}, {"model": b"ours"})


@pytest.mark.parametrize("name", ["config.toml", "notes.txt"])
def test_training_never_replaces_a_persons_file_in_the_model(name):
    from xindaya.core.manifest import Manifest

    model = Path(shutil.copytree(FIXTURES / "model-v1", "model"))
    (model / "config.toml").write_bytes(b"steps = 1\n")
    Manifest.read(model).write(model)
    Workspace(model, resume=False, overwrite=True)
    (model / name).write_bytes(MINE)
    with pytest.raises(xindaya.InputError, match=name):
        Workspace(model, resume=False, overwrite=True)


def test_training_leaves_a_persons_file_in_its_work_folder():
    workspace = Workspace(Path("model"), resume=False, overwrite=False)
    with workspace.opened({}) as stages:
        (stages / "table").touch()
        (workspace.folder / "my.log").write_bytes(MINE)
    assert held(workspace.folder) == {"my.log": MINE}


@on_posix
def test_a_closed_terminal_leaves_no_partial_file():
    arguments = [*COMMAND, "corpus", "convert", "-", "-o", "out.tsv"]
    # The tests may themselves run under nohup, which their processes would inherit.
    earlier = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        signal.signal(signal.SIGHUP, earlier)
        while not list(Path().glob(".*.part")):
            process.stdin.write(b"Hund\tdog\n" * 10_000)
            time.sleep(0.02)
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 130
    assert held().keys() == INPUTS.keys()


@pytest.mark.parametrize(
    "line",
    [
        "translate Tea. --to de --to fr",
        "translate Tea. --from en --from=fr --to de",
        "translate -i en.txt --input de.txt",
        "translate Tea. -o a -o b",
        "translate Tea. -m a -m b",
        "explain Tea. --to de --to fr",
        "evaluate in.tsv --to de --to fr",
        "train in.tsv -o m --dev a --dev b",
        "align words --pair a b --pair c d",
        "align sentences en.txt de.txt --to de --to fr",
        "corpus convert in.tsv --to de --to fr",
        "lm train en.txt -o a -o b",
        "models list --to de --to fr",
    ],
)
def test_an_option_that_names_one_thing_is_given_once(line):
    with pytest.raises(xindaya.UsageError, match="is given 2 times"):
        command(line)


def test_flags_numbers_and_lists_may_be_repeated(loads):
    command("translate Tea. -o a --overwrite --overwrite --beam 1 --beam 2 --memory in.tsv --memory in.tsv")
    assert Path("a").read_bytes() == b"TEA.\n"


def test_wrapped_text_is_joined_as_an_argument_but_not_from_a_file_or_a_pipe(loads, monkeypatch):
    text = (
        "The committee met on Tuesday to discuss the budget for the coming\n"
        "year, and agreed that the library should stay open in the evenings\n"
        "until the end of March.\n"
    )
    app(["translate", text, "-o", "argument"], standalone_mode=False)
    Path("wrapped.txt").write_text(text, "utf-8")
    command("translate -i wrapped.txt -o file")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    command("translate -o pipe")
    assert Path("argument").read_text("utf-8") == " ".join(text.upper().split()) + "\n"
    assert Path("file").read_text("utf-8") == Path("pipe").read_text("utf-8") == text.upper()
