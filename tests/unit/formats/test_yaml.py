"""Translating YAML catalogues."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import hostile, identity, opened, texts, translated
from tests.support.yaml_resx_qt import entries_of, texts_of
from xindaya import InputError
from xindaya.formats.documents.catalogues.entries import Entry

EVERYTHING = """\
%YAML 1.1
--- # A comment
plain: Warm tea   # after
single: 'It''s hot'
double: "Two\\nlines"
"quoted key" : !!str Tagged tea
wrapped: Green
  tea
literal: |+ # kept
    First line
      indented

folded: >2-
   Odd
  long line

  next
flow: {a: Tea, b: [Cup, "Pot"], c}
list:
- Tea
- - Cup
- &pot Pot
- *pot
? long key
: Milk
base: &base {sugar: Sugar}
more:
  <<: *base
others: [1, 1.0, true, yes, ~, 2024-01-02, !!binary dGVh]
symbol: :other.key
...
---
second: Water
"""


def test_every_style_is_kept():
    expected = EVERYTHING.replace("Green\n  tea", "Green tea")
    words = (
        "Warm tea|It''s hot|Two|lines|Tagged tea|Green tea|First line|indented|Odd|long line|next|Tea|Cup|Pot"
    )
    for word in f"{words}|Milk|Sugar|Water".split("|"):
        expected = expected.replace(word, word.upper())
    assert translated(EVERYTHING, "yaml").decode() == expected


@pytest.mark.parametrize(
    "data",
    [
        EVERYTHING.encode(),
        b"\xef\xbb\xbf" + EVERYTHING.replace("\n", "\r\n").encode(),
        EVERYTHING.strip().encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert texts_of(entries_of(data, "yaml")) == texts_of(entries_of(EVERYTHING, "yaml"))
    assert translated(data, "yaml", identity) == data


def test_a_hostile_engine_changes_only_strings():
    for seed in range(4):
        result = translated(EVERYTHING, "yaml", hostile(seed))
        first, second = yaml.safe_load_all(result)
        assert list(entries_of(result, "yaml").entries) == list(entries_of(EVERYTHING, "yaml").entries)
        assert first["others"] == next(yaml.safe_load_all(EVERYTHING))["others"]
        assert first["more"] == first["base"] and isinstance(second["second"], str)


@pytest.mark.parametrize(
    "text",
    ["a: b", "a #b", "yes", "No", "null", "1.0", "1e3", "1,000", "1:20", "0o7", ":name", "- a", "n", "~"],
)
def test_what_would_be_misread_gets_quotes(text):
    file = entries_of("a: Tea\n", "yaml")
    assert file.updated(file, {"a": Entry({"": text})}).decode() == f'a: "{text}"\n'


@given(st.text(), st.sampled_from(["Tea", "'Tea'", '"Tea"', "[Tea]", "|\n   Tea", ">-\n Tea", "|+\n  Tea\n"]))
def test_any_text_reads_back_from_any_style(text, old):
    file = entries_of(f"a: {old}\nb: 1\n", "yaml")
    result = yaml.safe_load(file.updated(file, {next(iter(file.entries)): Entry({"": text})}))
    assert result == {"a": [text] if old == "[Tea]" else text, "b": 1}


@pytest.mark.parametrize(
    ("text", "target", "top"),
    [
        ("en:\n  a: Tea\n", "zh-CN", ["zh-CN"]),
        ("en_US:\n  a: Tea\n", "pt-BR", ["pt_BR"]),
        ("en:\n  a: Tea\n", "no", ["no"]),
        ("shared: &x\n  a: Tea\nen:\n  <<: *x\n", "de", ["shared", "de"]),
        ("nav:\n  a: Tea\n", "de", ["nav"]),
        ("my:\n  a: Tea\n", "de", ["my"]),
        ("en:\n  a: Tea\napp:\n  a: Tea\n", "de", ["en", "app"]),
    ],
)
def test_only_a_language_at_the_top_is_renamed(text, target, top):
    assert yaml.safe_load(translated(text, "yaml", target=target)) == {key: {"a": "TEA"} for key in top}


def test_other_languages_in_the_file_stay():
    text = "fr:\n  a: Thé\nen:\n  a: Tea\n"
    assert translated(text, "yaml").decode() == "fr:\n  a: Thé\nde:\n  a: TEA\n"
    with pytest.raises(InputError, match="line 1: it has `fr` already"):
        translated(text, "yaml", target="fr")


@pytest.mark.parametrize(
    ("target", "forms"), [("zh", "zero other"), ("de", "zero one other"), ("ru", "zero one few many other")]
)
def test_plurals_follow_the_target(target, forms):
    text = """en:
      cups: {zero: No cups, one: "%{count} cup", other: "%{count} cups"}
      why: {spam: Spam, other: Other}
      steps: {one: First, two: Second}
    """
    result = yaml.safe_load(translated(text, "yaml", target=target))[target]
    assert list(result["cups"]) == forms.split()
    assert result["cups"]["other"] == "%{count} CUPS"
    assert (list(result["why"]), list(result["steps"])) == (["spam", "other"], ["one", "two"])


def test_hugo_and_go_i18n_keep_their_ids_and_descriptions():
    listed = """
    - id: read time
      translation: {one: One minute, other: "{{ .Count }} minutes"}
    - id: home
      translation: Home
    """
    assert yaml.safe_load(translated(listed, "yaml", target="zh")) == [
        {"id": "read time", "translation": {"other": "{{ .Count }} MINUTES"}},
        {"id": "home", "translation": "HOME"},
    ]
    mapped = "home:\n  description: The first page\n  other: Home\n"
    assert translated(mapped, "yaml", target="ru").decode() == mapped.replace("Home", "HOME")
    entries = entries_of(mapped, "yaml")
    assert (entries.note("home"), entries.plural_forms("home")) == ("The first page", ("other",))


def test_settings_stay():
    rails = """en:
      date: {formats: {long: "%B %d at %H"}, order: [year, month], day_names: [Sunday]}
      number: {currency: {format: {unit: USD, round_mode: default}}}
      js: {long: "MMM D, YYYY LT", today: "[Today at] LT", short: "%b %d"}
      csv_encoding: ISO-8859-1
      form: {type: kind, 2fa: 2FA, answer: Yes}
    """
    assert texts(rails, "yaml") == ["Sunday", "kind", "2FA"]
    assert texts("layout: post\ntitle: post\nanswer: Yes\nflag: yes\n", "yaml") == ["post", "Yes"]


def test_units_have_keys_and_comments():
    text = """en:
      a:
        # A verb.
        # Short.
        b: 'Open # it' # A button.

        # Far.

        c: [Tea]
    """
    units = [(unit.key, unit.note, unit.place) for unit in opened(text, "yaml", "de").units()]
    assert units == [("a.b", "A verb. Short. A button.", "line 5"), ("a.c.0", "", "line 9")]


def test_aliases_are_never_expanded():
    levels = (f"k{level + 1}: &k{level + 1} [{f'*k{level}, ' * 9}]\n" for level in range(30))
    text = "k0: &k0 Tea\n" + "".join(levels)
    assert translated(text, "yaml").decode() == text.replace("Tea", "TEA")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: Tea\nb: 'open\nc: Cup\n", "line 2: this is not valid YAML"),
        ("a: Tea\nb: c: d\n", "line 2: this is not valid YAML"),
        ("a:\n\tb: Tea\n", "line 2: .*a tab indents it"),
        ("a: 茶茶茶茶\nb: \x07\nc: Cup\n", "line 2: .* U\\+0007"),
        ("a: Tea\nb: *c\n", "line 2: .*no anchor &c"),
        ("a: " + "[" * 101 + "]" * 101, "nested over 100 deep"),
        (f"? {'k' * 6000}\n: a: Tea\n", "line 2: the keys above"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        entries_of(text, "yaml")
