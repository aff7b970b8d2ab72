"""Reviews: their rows, and what each means when the file comes back as a memory."""

import csv
import json
import random
import re

import openpyxl
import pytest
from lxml import etree

import xindaya
from tests.support.paths import FIXTURES
from tests.support.scripted import ScriptedEngine, translator
from xindaya import Fault, InputError, Span, Translation, Translator, load_memory

FORMATS = ["xlf", "xlsx", "csv", "tsv", "jsonl"]
TEMPLATE = """
#. On the button
msgctxt "verb"
msgid "Open"
msgstr ""

#. On the door
msgctxt "status"
msgid "Open"
msgstr ""
"""
PLURAL = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def backwards(text, options):
    return " ".join(reversed(text.rstrip(".").upper().split())) + "." * text.endswith(".")


def read_rows(path):
    """Return a table's rows as dictionaries, with `source` and `target` for the first two headings."""
    if path.suffix == ".xlf":
        return [
            {
                **{note.get("from"): note.text for note in unit.iter("{*}note")},
                **{name: "".join(unit.find(f"{{*}}{name}").itertext()) for name in ("source", "target")},
                "key": unit.get("resname"),
                "state": unit.find("{*}target").get("state").replace("needs-review-translation", "machine"),
            }
            for unit in etree.parse(path).iter("{*}trans-unit")
        ]
    if path.suffix == ".xlsx":
        header, *rows = ([cell or "" for cell in row] for row in openpyxl.load_workbook(path).active.values)
    elif path.suffix == ".jsonl":
        records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        header, rows = list(records[0]), [record.values() for record in records]
    else:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            header, *rows = csv.reader(stream, delimiter="," if path.suffix == ".csv" else "\t")
    return [dict(zip((name.split()[0] for name in header), row, strict=True)) for row in rows]


def write_rows(path, rows, delimiter=None, encoding="utf-8"):
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    else:
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter or ",\t"[path.suffix == ".tsv"]).writerows(table)


def change(path, index, **cells):
    """Change the target or the state of one row, as a reviewer would."""
    if path.suffix != ".xlf":
        rows = read_rows(path)
        rows[index].update(cells)
        write_rows(path, rows)
        return
    tree = etree.parse(path)
    target = list(tree.iter("{*}target"))[index]
    if "target" in cells:
        target[:], target.text = [], cells["target"]
    target.set("state", cells.get("state", target.get("state")))
    tree.write(path, encoding="utf-8")


class Project:
    """One file that is translated again and again, each time with a new review."""

    def __init__(self, folder, name, text, format="csv", target="de", script=None):
        self.input, self._format, self._target, self._rounds = folder / name, format, target, 0
        self._script = script or (lambda text, options: text.upper())
        self.input.parent.mkdir(exist_ok=True)
        self.input.write_text(text, "utf-8")
        self.review = None
        self.run()

    def run(self, *earlier, later=(), **options):
        memories = [*earlier, *([self.review] if self.review else []), *later]
        self._rounds += 1
        output = self.input.with_name(f"out{self._rounds}{self.input.suffix.replace('.pot', '.po')}")
        self.review = self.input.with_name(f"review{self._rounds}.{self._format}")
        translate, engine = translator(self._script, target=self._target)
        self.summary = translate.translate_file(
            self.input, output, review=self.review, memory=memories or None, **options
        )
        self.seen, self.text = engine.seen, output.read_text("utf-8")
        return self.text

    def column(self, name):
        return [row.get(name, "") for row in read_rows(self.review)]


def msgstrs(text):
    return re.findall(r'^msgstr(?:\[\d\])? "(.+)"$', text, re.MULTILINE)


@pytest.mark.parametrize("format", FORMATS)
def test_two_meanings_are_corrected_apart(tmp_path, format):
    project = Project(tmp_path, "app.pot", TEMPLATE, format)
    assert len(set(project.column("key"))) == 2 and project.column("state") == ["machine"] * 2
    assert all(word in project.column("context")[1] for word in ("status", "On the door"))
    change(project.review, 1, target="Geöffnet")
    for _ in range(2):
        assert msgstrs(project.run()) == ["OPEN", "Geöffnet"]
        assert project.column("state") == ["machine", "translated"]
        assert "100%" not in project.column("matches")[0] and not project.seen


@pytest.mark.parametrize("format", ["xlf", "csv"])
def test_plural_forms_are_corrected_apart(tmp_path, format):
    project = Project(tmp_path, "app.pot", PLURAL, format, target="pl")
    assert project.column("source") == ["%d file", "%d files", "%d files"]
    change(project.review, 2, target="%d plików")
    for _ in range(2):
        assert msgstrs(project.run()) == ["%d FILE", "%d FILES", "%d plików"]
        assert project.column("state") == ["machine", "machine", "translated"] and not project.seen


def test_two_keys_of_a_json_file_are_two_meanings(tmp_path):
    project = Project(tmp_path, "app.json", '{"menu": "Open", "a::b": "Open", "door": "Open"}')
    change(project.review, 1, target="Auf")
    change(project.review, 2, target="")
    assert json.loads(project.run()) == {"menu": "OPEN", "a::b": "Auf", "door": "OPEN"}


@pytest.mark.parametrize("format", FORMATS)
def test_one_correction_serves_for_plain_repeats_in_every_round(tmp_path, format):
    project = Project(tmp_path, "a.md", "Stop.\n\nGo on. Stop.\n\nStop.\n", format)
    change(project.review, 2, target="Halt.")
    assert project.run().split() == ["Halt.", "GO", "ON.", "Halt.", "Halt."]
    change(project.review, 0, target="Stopp.")
    assert project.run().split() == ["Stopp.", "GO", "ON.", "Stopp.", "Stopp."]
    change(project.review, 0, target="Eins.")
    change(project.review, 2, target="Zwei.")
    change(project.review, 3, state="final")
    assert project.run().split() == ["Eins.", "GO", "ON.", "Zwei.", "Stopp."]
    change(project.review, 0, target="Drei.")
    assert project.run().split() == ["Drei.", "GO", "ON.", "Zwei.", "Stopp."]


def test_many_repeats_keep_their_own_corrections(tmp_path):
    project = Project(tmp_path, "a.txt", "Yes\n" * 30)
    write_rows(
        project.review, [{**row, "target": f"Ja {n}"} for n, row in enumerate(read_rows(project.review))]
    )
    assert project.run().splitlines() == [f"Ja {n}" for n in range(30)]


@pytest.mark.parametrize("format", FORMATS)
def test_editing_a_sentence_keeps_the_corrections_of_its_neighbours(tmp_path, format):
    project = Project(tmp_path, "a.md", "It rains. We stay in. Shut the door.\n", format)
    change(project.review, 0, target="Es regnet.")
    project.input.write_text("Oh. It rains. We go out. Shut the door.\n", "utf-8")
    assert project.run() == "OH. Es regnet. WE GO OUT. SHUT THE DOOR.\n"
    assert sorted(project.seen) == ["Oh.", "We go out."]
    assert project.summary.sentences == {"memory": 1, "reused": 1, "fuzzy": 0, "new": 2}


def test_an_edited_paragraph_keeps_its_own_correction_of_a_repeat(tmp_path):
    project = Project(tmp_path, "a.txt", "Look. It is light.\nLift it. It is light.\n")
    change(project.review, 1, target="Es ist hell.")
    change(project.review, 3, target="Es ist leicht.")
    project.input.write_text("Look out. It is light.\nLift it. It is light.\n", "utf-8")
    assert project.run() == "LOOK OUT. Es ist hell.\nLIFT IT. Es ist leicht.\n"


def doubting(text, options):
    found = xindaya.Translation(backwards(text, options))
    words = [[Span(*word.span()) for word in re.finditer(r"\w+", one)] for one in (text, found.text)]
    faults = (Fault("unknown", "The model could not write 'x'.", Span(0, 1)),) * ("Pour" in text)
    return Translation(found.text, links=tuple(map(xindaya.Link, words[0], words[1][::-1])), warnings=faults)


@pytest.mark.parametrize("format", FORMATS)
def test_an_untouched_row_stays_machine_output(tmp_path, format):
    page = "<p>Pour <b>hot</b> water on <a href='t'>the <code>tea</code> now</a>. Wait<img src='a'> here.</p>"
    project = Project(tmp_path, "a.html", f"{page}<p>=A plus B</p>", format, script=doubting)
    first, rows = project.text, read_rows(project.review)
    for _ in range(2):
        assert (project.run(), project.seen, read_rows(project.review)) == (first, [], rows)
        assert project.summary.warnings == {"unknown": 1} and project.summary.from_memory == 0
        assert project.summary.sentences["reused"] == 3


@pytest.mark.parametrize("seed", range(12))
def test_any_markup_comes_back_the_same_without_the_engine(tmp_path, seed):
    chance = random.Random(seed)

    def content(depth):
        words = ["tea", "hot cup", "pot. Then", "<img src='a'>", "<code>tea</code>", "{0}", "7"]
        tags = (f"<{tag}>{content(depth + 1)}</{tag}>" for tag in "biu"[depth:])
        return " ".join(chance.choices([*words, *tags], k=chance.randint(1, 4)))

    format = chance.choice(["xlf", "csv"])
    project = Project(tmp_path, "a.html", f"<p>Go {content(0)}<br>{content(0)}.</p>", format, script=doubting)
    first, warnings = project.text, project.summary.warnings
    assert (project.run(), project.seen, project.summary.warnings) == (first, [], warnings)


def test_an_icu_message_is_one_row_and_needs_no_engine_again(tmp_path):
    messages = {
        "a": "You have {n, plural, one {# file} other {# files}} here.",
        "b": "{n, plural, other {# cats}}",
    }
    project = Project(tmp_path, "app.json", json.dumps(messages), target="ru")
    assert project.column("source") == list(messages.values())
    assert (project.text, []) == (project.run(), project.seen)


def test_machine_output_is_never_a_match_or_an_example(tmp_path):
    review = Project(tmp_path, "a.txt", "Press the red button to stop.\n").review
    engine = ScriptedEngine(reads_context=True)
    texts = ["Press the red button to stop.", "Press the green button to stop."]
    same, like = Translator(engine, "en", "de").translate_many(texts, memory=review, n_best=2, evidence=True)
    assert not (same.matches or same.alternatives or like.alternatives)
    assert "memory" not in [step.kind for step in same.steps]
    assert [segment.context.matches for (segment,) in engine.batches] == [()]
    assert load_memory(review).exact(texts[0]).percent == 99


@pytest.mark.parametrize("format", FORMATS)
def test_a_row_that_is_confirmed_is_a_persons(tmp_path, format):
    project = Project(tmp_path, "a.txt", "One cat.\nTwo dogs.\nThree cows.\n", format)
    change(project.review, 0, state="translated")
    change(project.review, 1, state="final" if format == "xlf" else " Approved")
    project.run()
    assert project.column("state") == [
        "translated",
        "signed-off" if format == "xlf" else "approved",
        "machine",
    ]
    assert project.summary.from_memory == 2


def test_an_n_best_line_with_machine_output_is_not_100_percent(tmp_path):
    project = Project(tmp_path, "a.txt", "One cat. Two dogs.\nOne cat.\n")
    change(project.review, 0, target="Eine Katze.")
    assert ["100%" in line for line in project.run(n_best=2).splitlines()] == [False, True]


def test_a_new_term_beats_machine_output_but_not_a_correction(tmp_path):
    project = Project(tmp_path, "a.txt", "Shut the door.\nOpen the door.\nSit down.\n")
    change(project.review, 1, target="Tür auf.")
    assert project.run(glossary={"door": "Pforte"}) == "SHUT THE Pforte.\nTür auf.\nSIT DOWN.\n"
    assert project.summary.warnings == {"constraint": 1}


def test_a_persons_pair_in_an_earlier_memory_beats_machine_output(tmp_path):
    (past := tmp_path / "past.tsv").write_text("Open\tÖffnen\nA cat. A dog.\tKatz und Hund.\n", "utf-8")
    assert msgstrs(Project(tmp_path, "app.pot", TEMPLATE).run(past)) == ["Öffnen", "Öffnen"]
    project = Project(tmp_path / "text", "a.txt", "A cat. A dog.\n")
    assert (project.run(past), project.summary.sentences["memory"]) == ("Katz und Hund.\n", 2)


def test_a_corrected_sentence_beats_an_older_pair_of_its_whole_paragraph(tmp_path):
    (past := tmp_path / "past.tsv").write_text("A cat. A dog.\tKatz und Hund.\n", "utf-8")
    project = Project(tmp_path, "a.txt", "A cat. A dog.\n")
    change(project.review, 0, target="Eine Katze.")
    assert project.run(past) == "Eine Katze. A DOG.\n"


def test_a_correction_in_xliff_keeps_the_tags_where_the_reviewer_put_them(tmp_path):
    project = Project(tmp_path, "a.html", "<p>Pour <b>hot</b> water. <i>Wait. Then</i> drink.</p>", "xlf")
    text = project.review.read_text("utf-8")
    assert '<source>Pour <g id="1">hot</g> water.</source>' in text
    corrected = text.replace('POUR <g id="1">HOT</g> WATER.', ' Wasser, <g id="1">sehr heiß</g>, gießen.')
    project.review.write_text(corrected, "utf-8")
    assert project.run() == "<p>Wasser, <b>sehr heiß</b>, gießen. <i>WAIT. THEN</i> DRINK.</p>"
    assert not project.seen


def test_xliff_survives_a_tool_that_drops_notes_and_marks_sentences(tmp_path):
    project = Project(tmp_path, "app.pot", TEMPLATE, "xlf")
    change(project.review, 0, target="Öffnen", state="new")
    text = re.sub(r"<note.*?</note>", "", project.review.read_text("utf-8"), flags=re.DOTALL)
    marked = '<mrk mtype="seg" mid="1">{}</mrk>'
    text = text.replace("</source>", f"</source><seg-source>{marked.format('Open')}</seg-source>")
    project.review.write_text(text.replace(">OPEN<", f">{marked.format('OPEN')} <"), "utf-8")
    assert (msgstrs(project.run()), project.column("state")) == (
        ["Öffnen", "OPEN"],
        ["translated", "machine"],
    )


@pytest.mark.parametrize(
    ("dropped", "states"),
    [
        ("", ["translated", "machine"]),
        ("where warnings matches state context", ["translated", "machine"]),
        ("key", ["translated", "machine"]),
        ("checksum", ["needs-review", "needs-review"]),
        ("checksum state", ["translated", "translated"]),
    ],
)
def test_a_table_survives_a_spreadsheet(tmp_path, dropped, states):
    project = Project(tmp_path, "app.pot", TEMPLATE)
    change(project.review, 0, target="Öffnen")
    rows = [
        {name.title(): f"{cell} " for name, cell in reversed(row.items()) if name not in dropped.split()}
        for row in reversed(read_rows(project.review))
    ]
    write_rows(project.review, rows, ";", "utf-16")
    assert (msgstrs(project.run()), project.column("state")) == (["Öffnen", "OPEN"], states)


def test_the_keys_of_a_folder_name_their_files(tmp_path):
    (tmp_path / "site/sub").mkdir(parents=True)
    for name in ("a.md", "sub/b.md"):
        (tmp_path / "site" / name).write_text("Home\n")
    translate, review = translator()[0], tmp_path / "review.csv"
    translate.translate_folder(tmp_path / "site", tmp_path / "out", review=review)
    assert [row["key"].partition("::")[0] for row in read_rows(review)] == ["a.md", "sub/b.md"]
    change(review, 0, target="Start")
    change(review, 1, target="Heim")
    translate.translate_folder(tmp_path / "site", tmp_path / "out", memory=review)
    assert [(tmp_path / "out" / name).read_text() for name in ("a.md", "sub/b.md")] == ["Start\n", "Heim\n"]


def xliff(*units):
    body = "".join(
        f'<trans-unit id="{id}" resname="{name}"><source>Open</source><target>{text}</target></trans-unit>'
        for id, name, text in units
    )
    file = f'<file source-language="en" target-language="de"><body>{body}</body></file>'
    return f'<xliff version="1.2">{file}</xliff>'


def tmx(*units):
    tuv = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    body = "".join(
        f"<tu>{head}{tuv.format('en', 'Open')}{tuv.format('de', text)}</tu>" for head, text in units
    )
    return f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>'


@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("m.po", TEMPLATE.replace('""', '"Öffnen"', 1).replace('""', '"Offen"').replace("On the", "Any")),
        ("m.xlf", xliff((1, "verb", "Öffnen"), (2, "status", "Offen"), (3, "other", "Auf"))),
        (
            "m.tmx",
            tmx(
                ('<prop type="x-context">verb</prop>', "Öffnen"),
                ("<note>On the door</note>", "Offen"),
                ("", "Auf"),
            ),
        ),
        ("m.csv", "en,de,context\nOpen,Öffnen,verb\nOpen,Offen,status\nOpen,Auf,\n"),
    ],
)
def test_a_memory_matches_on_context_first(tmp_path, name, memory):
    project = Project(tmp_path, "app.pot", TEMPLATE)
    (tmp_path / name).write_text(memory, "utf-8")
    assert msgstrs(project.run(tmp_path / name)) == ["Öffnen", "Offen"]


def test_an_xliff_memory_matches_by_id_and_the_later_of_equals_wins(tmp_path):
    project = Project(tmp_path, "app.xlf", xliff((1, "", ""), (2, "", ""), (3, "", "")))
    (tmp_path / "old.xlf").write_text(xliff((1, "", "Eins"), (2, "", "Alt")), "utf-8")
    (tmp_path / "new.xlf").write_text(xliff((2, "", "Zwei"), (4, "", "Vier")), "utf-8")
    text = project.run(tmp_path / "old.xlf", tmp_path / "new.xlf")
    assert re.findall(r">(\w+)</target>", text) == ["Eins", "Zwei", "Vier"]


def test_a_po_memory_gives_each_plural_form(tmp_path):
    project = Project(tmp_path, "app.pot", PLURAL, target="pl")
    past = project.text.replace("#, fuzzy\n", "")
    for form in ("plik", "pliki", "plików"):
        past = re.sub("FILES?", form, past, count=1)
    (tmp_path / "past.po").write_text(past, "utf-8")
    assert msgstrs(project.run(tmp_path / "past.po")) == ["%d plik", "%d pliki", "%d plików"]


def test_the_summary_counts_sentences_and_words_by_origin(tmp_path):
    (tmp_path / "past.tsv").write_text("我喜欢喝茶。\tI like tea.\n", "utf-8")
    (tmp_path / "a.txt").write_text("我喜欢喝茶。我喜欢喝水。\n\n42\n用Linux吧。\n", "utf-8")
    translate, _ = translator(source="zh", target="en")
    summary = translate.translate_file(tmp_path / "a.txt", tmp_path / "b.txt", memory=tmp_path / "past.tsv")
    assert summary.sentences == {"memory": 1, "reused": 0, "fuzzy": 1, "new": 1}
    assert summary.words == {"memory": 5, "reused": 0, "fuzzy": 5, "new": 3}
    assert (summary.segments, summary.from_memory, summary.close_matches) == (4, 1, 1)


@pytest.mark.parametrize("format", FORMATS)
def test_a_corpus_has_only_the_rows_that_a_person_stands_behind(tmp_path, format, caplog):
    project = Project(tmp_path, "a.txt", "One cat.\nTwo dogs.\nThree cows.\n", format)
    change(project.review, 0, target="Eine Katze.")
    change(project.review, 1, state="translated")
    pairs = list(xindaya.read_corpus(project.review))
    assert pairs == [("One cat.", "Eine Katze."), ("Two dogs.", "TWO DOGS.")]
    assert "nobody corrected: 1." in caplog.text


def test_a_review_in_the_other_direction_still_knows_machine_output(tmp_path):
    review = Project(tmp_path, "a.txt", "One cat.\n").review
    assert load_memory(review, source="de", target="en").exact("ONE CAT.").percent == 99


def test_xliff_of_version_1_is_reused_and_is_no_match(tmp_path):
    (past := tmp_path / "past.tsv").write_text("I like green tea.\t旧译文。\n", "utf-8")
    translate, engine = translator(target="zh")
    result = translate.translate("I like green tea.", memory=[past, FIXTURES / "reviews-v1/review.xlf"])
    assert (result.text, result.matches, engine.seen) == ("我喜欢绿茶。", (), [])


def test_a_review_of_a_later_version_is_refused(tmp_path):
    review = Project(tmp_path, "a.txt", "One cat.\n").review
    review.write_text(review.read_text("utf-8").replace("v2-", "v3-"), "utf-8")
    with pytest.raises(InputError, match=r"line 2: .* version 3.* Upgrade"):
        load_memory(review)
