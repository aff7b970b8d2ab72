import json
import random
from collections import Counter

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xindaya
from tests.support.command import invoke
from tests.support.noisy_systems import noisy_systems
from tests.support.scripted import translator
from xindaya.evaluation.page.components import LONGEST_TEXT, quotation
from xindaya.evaluation.page.differences import differing_spans
from xindaya.evaluation.page.vote import MOST_ROUNDS

SOURCES = [
    "这两个黑洞有 25 个星系。",
    "科学家发现了新的行星，政府决定明年建造一座巨大的天文望远镜。",
    "我喜欢猫。",
]
GOOD = [
    "These two black holes have 25 galaxies.",
    "Scientists found a new planet, and the government decided to build a huge telescope next year.",
    "I like cats.",
]
BAD = ["These two dark pits have 52 galaxies.", "Scientists found a new planet.", "I like 猫 so so so so so."]


def parsed(systems, references, **options):
    return lxml.html.fromstring(xindaya.evaluate_texts(systems, [references], **options).to_html())


def figures(page, section):
    head, *rows = ([cell.text_content() for cell in row] for row in page.xpath(f"//*[@id='{section}']//tr"))
    return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


def marked(page, check):
    return page.xpath(f"//details[summary/b='{check}']//mark/text()")


def rounds(page):
    return json.loads(page.get_element_by_id("vote").get("data-ballot"))["rounds"]


def test_the_panels_count_and_show_each_fault():
    glossary = {"黑洞": "black hole", "星系": "Galaxy"}
    page = parsed({"good": GOOD, "bad": BAD}, GOOD, target="en", originals=SOURCES, glossary=glossary)
    faithful, fluent = figures(page, "faithfulness"), figures(page, "fluency")
    checks = ("Lost numbers", "Lost terms", "Lost clauses")
    assert [faithful["bad"][check] for check in checks] == ["1", "1 of 2", "1"]
    assert [faithful["good"][check] for check in checks] == ["0", "0 of 2", "0"]
    assert faithful["Reference"] == faithful["good"]
    assert (marked(page, "Lost numbers"), marked(page, "Lost terms")) == (["25"], ["黑洞"])
    assert marked(page, "Lost clauses")[0].startswith("政府决定")
    assert (fluent["bad"]["Loops"], fluent["good"]["Loops"]) == ("1", "0")
    assert (fluent["bad"]["Repeated phrases"], fluent["good"]["Repeated phrases"]) == ("14.29%", "0.00%")
    assert marked(page, "Untranslated words") == ["猫"]


def test_without_a_source_the_page_says_what_it_needs():
    page = parsed({"bad": BAD}, GOOD, target="en")
    assert "only beside the source" in page.get_element_by_id("faithfulness").text_content()
    assert list(figures(page, "fluency")["bad"]) == ["Loops", "Repeated phrases"]
    assert sorted(one["texts"][one["sides"].index(1)] for one in rounds(page)) == sorted(GOOD)


def test_a_sentences_own_reference_does_not_make_its_pairs_familiar():
    references = [f"the cat sat on x{number}" for number in range(100)]
    backwards = [" ".join(reversed(line.split())) for line in references]
    found = figures(parsed({"same": references, "backwards": backwards}, references, target="en"), "fluency")
    assert [row["Unfamiliar word pairs"] for row in found.values()] == ["25.0%", "100.0%", "25.0%"]


def test_consensus_distance_shows_the_odd_one_out():
    page = parsed({"a": GOOD, "b": GOOD, "odd": [BAD[0], *GOOD[1:]]}, GOOD, target="en")
    assert marked(page, "Consensus distance") == ["dark pits", "52"]
    assert "Most others have: black, holes, 25" in page.text_content()


@given(*[st.text("ab 猫.", max_size=20)] * 2)
def test_what_is_left_unmarked_is_the_same_in_both_texts(one, other):
    left = [
        "".join(letter for at, letter in enumerate(text) if not any(a <= at < b for a, b in spans))
        for text, spans in zip((one, other), differing_spans(one, other), strict=True)
    ]
    assert left[0].replace(" ", "") == left[1].replace(" ", "")


def test_the_sentence_that_differs_most_comes_first():
    section = parsed({"good": GOOD, "bad": BAD}, GOOD, target="en").get_element_by_id("differences")
    assert section.xpath(".//article[1]//mark/text()") == [GOOD[1][GOOD[1].index(",") : -1]]


def test_a_long_text_is_cut_around_its_mark():
    text = f"{'a ' * 2000}here{' b' * 2000}"
    shown = lxml.html.fromstring(str(quotation("", text, "en", [xindaya.Span(4000, 4004)])))
    assert shown.xpath("//mark/text()") == ["here"]
    assert len(shown.text_content()) == LONGEST_TEXT + 2


@pytest.mark.slow
@settings(max_examples=5)
@given(st.lists(st.tuples(*[st.text("a 猫1<&\0\u0301%{}\u2028", max_size=12)] * 5), min_size=1, max_size=12))
def test_any_texts_make_a_page(rows):
    sources, references, *outputs = zip(*rows, strict=True)
    page = parsed(
        dict(zip("abc", outputs, strict=True)), references, target="en", source="zh", originals=sources
    )
    assert len(page.xpath("//section")) == 6


@pytest.mark.slow
def test_rounds_are_seeded_balanced_and_bounded():
    chance = random.Random(0)
    references = [" ".join(f"w{chance.randrange(99)}" for _ in range(3)) for _ in range(400)]
    systems = {name: [f"{line} {name}" for line in references] for name in ("a", "bb", "ccc")}
    report = xindaya.evaluate_texts(systems, [references], target="de")
    assert report.to_html() == report.to_html()
    page = lxml.html.fromstring(report.to_html())
    sides = Counter(tuple(one["sides"]) for one in rounds(page))
    assert sides[0, 1] + sides[1, 0] == sides[0, 2] + sides[2, 0] == MOST_ROUNDS / 2
    assert min(sides.values()) > 35
    quoted = {int(caption.split()[1]) for caption in page.xpath("//article/p/text()")}
    assert len(quoted) >= 20 and quoted.isdisjoint(one["line"] for one in rounds(page))
    assert len(page.xpath("//article")) < 60


def test_the_seed_picks_the_rounds_and_equal_texts_get_none():
    systems, references = noisy_systems(0.3)
    systems = {name: lines[:10] for name, lines in systems.items()}
    first, second = (rounds(parsed(systems, references[:10], target="de", seed=seed)) for seed in (1, 2))
    assert first != second
    assert "nothing to vote on" in parsed({"a": GOOD, "b": GOOD}, BAD, target="en").text_content()


@pytest.fixture
def files(tmp_path):
    for name, lines in {"test.zh": SOURCES, "test.en": GOOD, "bad.html": BAD}.items():
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    (tmp_path / "terms.csv").write_text("zh,en\n黑洞,black hole\n", "utf-8")
    return tmp_path


def test_command_writes_the_page_and_the_same_json(files):
    arguments = "--hyp bad.html --ref test.en --to en --src test.zh --glossary terms.csv --report R.HTML"
    printed = json.loads(invoke("evaluate", *arguments.split(), "--json", cwd=files).stdout)
    assert list(printed) == ["target", "sentences", "lengths_of", "systems"]
    assert list(printed["systems"][0]) == ["name", "scores", "by_length", "warnings"]
    page = lxml.html.fromstring((files / "R.HTML").read_text("utf-8"))
    assert figures(page, "faithfulness")["bad.html"]["Lost terms"] == "1 of 1"


def test_models_get_a_page_with_their_warnings(tmp_path):
    (corpus := tmp_path / "test.tsv").write_text("there are 25 of them\tTHERE ARE 25 OF THEM\n")
    sloppy, _ = translator(lambda text, options: "THERE ARE 52 OF THEM")
    report = xindaya.evaluate(corpus, sloppy, report=tmp_path / "a.html")
    assert (tmp_path / "a.html").read_bytes() == report.to_html().encode()
    page = lxml.html.fromstring(report.to_html())
    assert figures(page, "scores")["scripted"]["Warnings while translating"] == "1 number"
    assert marked(page, "Lost numbers") == ["25"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing/a.html", "folder that exists"),
        (".", "Name a file"),
        ("a.pdf", "end in .html"),
        ("link.html", "input too"),
    ],
)
def test_a_bad_path_is_refused_before_any_model_is_loaded(name, message, files):
    (files / "link.html").hardlink_to(files / "test.en")
    with pytest.raises(xindaya.XindayaError, match=message):
        xindaya.evaluate(files / "test", "no-such-model", source="zh", target="en", report=files / name)


def test_a_report_is_never_saved_over_its_input(files):
    report = xindaya.evaluate_files([files / "bad.html"], [files / "test.en"], target="en")
    with pytest.raises(xindaya.InputError, match="input too"):
        report.save(files / "bad.html")
    assert (files / "bad.html").read_text("utf-8").splitlines() == BAD


def test_a_glossary_needs_the_source():
    with pytest.raises(xindaya.UsageError, match="`originals=`"):
        xindaya.evaluate_texts({"a": BAD}, [GOOD], target="en", glossary={"猫": "cat"})


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["/home/me/new.en", "/home/me/newer.en"], ["new.en", "newer.en"]),
        (["runs\\a\\out.en", "runs\\b\\out.en"], ["a\\out.en", "b\\out.en"]),
        (["runs/", "runs/a"], ["runs/", "runs/a"]),
    ],
)
def test_the_page_leaves_out_a_shared_folder(names, shown):
    page = parsed(dict(zip(names, (GOOD, BAD), strict=True)), GOOD, target="en")
    assert list(figures(page, "scores")) == shown
