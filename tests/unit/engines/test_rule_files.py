"""Rules that users write: the notation, the check, the messages, and the matcher against its definition."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support.command import invoke
from tests.support.paths import FIXTURES, ROOT
from xindaya.engines.rules.notation.files import Line
from xindaya.engines.rules.notation.grammar_parser import parse_grammar
from xindaya.engines.rules.notation.tags import passes
from xindaya.engines.rules.stages.matching import Matcher, variants_of

MANUAL = ROOT / "docs" / "rules.md"


@pytest.fixture
def toy(tmp_path):
    return Path(shutil.copytree(FIXTURES / "rules-v1", tmp_path / "toy"))


@pytest.fixture
def exported(tmp_path):
    return xindaya.export_model("rules", tmp_path / "my-rules")


def append(path, *lines):
    """Gives the number of the first new line."""
    before = path.read_text("utf-8") if path.exists() else ""
    path.write_text(before + "".join(f"{line}\n" for line in lines), "utf-8")
    return before.count("\n") + 1


def translated(folder, text, source="en", target="es"):
    return xindaya.load(folder, source=source, target=target).translate(text).text


def test_a_folder_in_notation_1_still_opens():
    assert xindaya.check_rules(FIXTURES / "rules-v1") == []
    assert translated(FIXTURES / "rules-v1", "The cats do not see the white face.") == (
        "Los gatos no ven la cara pálida."
    )


def test_a_later_notation_is_refused(toy):
    manifest = toy / "xindaya.json"
    manifest.write_text(manifest.read_text().replace('"notation": 1', '"notation": 2'))
    with pytest.raises(xindaya.ModelError, match="Upgrade"):
        xindaya.load(toy)


@pytest.mark.slow
def test_export_edit_check_and_translate(tmp_path):
    folder = tmp_path / "mine"
    assert invoke("models", "export", "rules", folder).returncode == 0
    append(folder / "zh-en.words.1-own.txt", "猫 n = moggy")
    assert invoke("translate", "我有两只猫。", "-m", folder, "--to", "en").stdout == "I have two moggies.\n"
    checked = invoke("models", "check", folder)
    assert checked.returncode == 1
    assert re.search(r"grammar\S+, line \d+: The example of \S+ gives .*moggies", checked.stdout)
    again = invoke("models", "export", "rules", folder)
    assert again.returncode == 1 and "moggy" in (folder / "zh-en.words.1-own.txt").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pair", "entry", "text", "expected"),
    [
        ("zh-en", "T恤 n = tee", "我买了T恤。", "tee"),
        ("zh-en", "電腦 n = PC  # mine", "我有电脑。", "PC."),
        ("zh-en", "拨 v = ring (号码，电话); allocate", "他拨电话。", "ring"),
        ("en-zh", "first aid n = 紧急救护", "I know first aid.", "紧急救护"),
        ("en-zh", "user's guide n = 用户手册", "I read the user's guide.", "用户手册"),
    ],
)
def test_entries_as_people_write_them(exported, pair, entry, text, expected):
    append(exported / f"{pair}.words-mine.txt", entry)
    assert expected in translated(exported, text, *pair.split("-"))


def test_a_new_pair_keeps_its_own_word_for_a_number(toy):
    append(toy / "en-es.words.txt", "first adj = primero")
    assert translated(toy, "The first house.") == "La casa primera."


def test_the_check_finds_a_misspelt_class(toy):
    number = append(toy / "es.classes.txt", "n.femenine: mesa")
    (found,) = xindaya.check_rules(toy)
    assert f"es.classes.txt, line {number}: No grammar declares n.femenine" in found


@pytest.mark.slow
def test_the_manuals_examples_work(exported):
    blocks = re.findall(r"`([\w.-]+\.txt)`:\n\n```text\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert len(blocks) >= 5
    for name, text in blocks:
        append(exported / name, text)
    assert xindaya.check_rules(exported) == []
    assert translated(exported, "我喜欢信达雅。", "zh", "en") == "I like Xindaya."
    assert translated(exported, "The white houses.") == "Las casas blancas."


@pytest.mark.slow
def test_an_edited_folder_can_be_installed(toy):
    xindaya.import_model(toy, name="mine")
    assert xindaya.load(source="en", target="es").translate("Ana sleeps.").text == "Ana duerme."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(toy, encoding):
    for path in toy.glob("*.txt"):
        path.write_bytes(path.read_text("utf-8").replace("\n", "  \r\n\r\n").encode(encoding))
    assert xindaya.check_rules(toy) == []


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("en-es.grammar.txt", "broken: n v", "needs one ->"),
        ("en-es.grammar.txt", "broken: n.femenine -> 1", "Did you mean feminine"),
        ("en-es.grammar.txt", "broken: n v -> 1 3", "no element 3"),
        ("en-es.grammar.txt", "broken: n v -> 1", "loses element 2"),
        ("en-es.grammar.txt", 'broken: "el -> 1', "not closed"),
        ("en-es.grammar.txt", "personal-a: n -> 1", "already"),
        ("en-es.grammar.txt", "again nothing", "No earlier pass"),
        ("en-es.grammar.txt", "__import__('os').system('true')", "no rule"),
        ("en-es.words.txt", "dog = perro", "its category"),
        ("en-es.words.txt", "dog noun = perro", "no category"),
        ("en-es.words.txt", "dog n = perro (big)", "One sense"),
        ("es.forms.txt", "perros", "mouse n.plural"),
        ("es.classes.txt", "casa mesa", "a colon"),
    ],
)
def test_a_mistake_gets_its_file_and_line(toy, file, line, message):
    number = append(toy / file, line)
    with pytest.raises(xindaya.ModelError, match=rf"{re.escape(file)}, line {number}: .*{message}"):
        translated(toy, "Ana sleeps.")


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("twin: v > name -> 1 para", "conflicts with personal-a"),
        ("narrower: v.plural > name -> 1 para", "can never fire: personal-a"),
        ("unheard-of: n.animate -> 1", "no word or rule gives animate"),
        ("two-things: n.v -> 1", "nothing can be"),
        ("unproven: adj -> 1", "has no example"),
        ("idle: adj -> 1\ne.g. Ana sleeps. = Ana duerme.", "does not fire"),
        ("wrong: name > v -> 1\ne.g. Ana sleeps. = Ana ronca.", "gives 'Ana duerme.'"),
    ],
)
def test_the_check(toy, rule, problem):
    append(toy / "en-es.grammar.txt", rule)
    (found,) = xindaya.check_rules(toy)
    assert problem in found and "en-es.grammar.txt, line" in found


def test_rules_that_feed_each_other_end(toy):
    rules = ["pass loop", "up: NP -> N : 1", "down: N -> NP : 1", "again " + "loop " * 400]
    grammar = toy / "en-es.grammar.txt"
    grammar.write_text(grammar.read_text("utf-8").replace("again phrases", "\n".join(rules)), "utf-8")
    assert translated(toy, "The cat.") == "El gato."
    append(grammar, "pass growth", "double: any -> 1 ^1", "again " + "growth " * 100)
    with pytest.raises(xindaya.ModelError, match=r"line \d+: .*without end"):
        translated(toy, "The cat.")


def grammar_of(*texts):
    return parse_grammar(Line(Path("grammar"), number, text) for number, text in enumerate(texts, 1))


@given(
    st.lists(
        st.sampled_from(
            'n v ^n adj? "a" < > -> : ; => 1 2 -1 ^1 1=b 1.@2 <plural .plural !n ~n | . "'.split()
        )
    )
)
def test_any_rule_is_read_or_refused_with_its_line(tokens):
    try:
        assert grammar_of("pass p", "r: " + " ".join(tokens)).analysis[0].rules
    except xindaya.ModelError as error:
        assert "line 2" in str(error)


ELEMENTS = st.sampled_from(["n", "v", "n|adj", "!v", "n.plural", "any", "n.!plural"])
PATTERNS = st.tuples(*(st.lists(ELEMENTS, max_size=1),) * 2, ELEMENTS, st.lists(ELEMENTS, max_size=2))


@given(st.lists(PATTERNS, max_size=6), st.lists(st.sampled_from(["n", "v", "adj", "n.plural"]), max_size=6))
def test_the_automaton_finds_what_trying_every_rule_finds(patterns, words):
    rules = [
        " ".join([f"r{number}:", *before, "<", *(one + "?" for one in maybe), head, ">", *after, "-> n"])
        for number, (before, maybe, head, after) in enumerate(patterns)
    ]
    grammar = grammar_of("pass p", *rules)
    nodes = [SimpleNamespace(tags=grammar.tags.of(names)) for names in ("START", *words, "END")]

    def fits(variant, at):
        tests, start = (*variant.rule.before, *variant.tests), at - len(variant.rule.before)
        return 0 <= start <= len(nodes) - len(tests) and all(
            passes(test, node.tags) for test, node in zip(tests, nodes[start:], strict=False)
        )

    matcher = Matcher(grammar.analysis[0])
    for at in range(1, len(nodes) - 1):
        assert matcher.matches(nodes, at) == [
            one for one in variants_of(grammar.analysis[0]) if fits(one, at)
        ]
