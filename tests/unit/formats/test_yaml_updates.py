"""Updating a YAML translation by key: its layout, and random files against what PyYAML reads."""

import random
import re
from textwrap import dedent

import pytest
import yaml

from tests.support.projects import Folder
from tests.support.yaml_resx_qt import entries_of, texts_of
from xindaya import InputError
from xindaya.formats.documents.catalogues.entries import Entry


def read(text, **options):
    return entries_of(dedent(text).lstrip("\n"), "yaml", **options)


def updated(target, source, changes):
    entries = {
        key: None if one is None else Entry(one if isinstance(one, dict) else {"": one})
        for key, one in changes.items()
    }
    return read(target, source="de").updated(read(source, source="en"), entries).decode()


def test_new_parents_take_the_translations_indentation_and_the_sources_comments():
    source = """
        en:
          a: A
          b:
            # A note.
            c: "C"
            precision: 2
            d: [One, Two]
            e:
              - One
          f: F
        """
    target = "de:\n    a: Ä  # mine\n    g:\n    - G\n    f: Ef\n"
    changes = {"b.c": "Ze", "b.d.0": "Eins, ja", "b.d.1": "Zwei", "b.e.0": "no"}
    assert updated(target, source, changes) == (
        'de:\n    a: Ä  # mine\n    b:\n        # A note.\n        c: "Ze"\n        precision: 2\n'
        '        d: ["Eins, ja", Zwei]\n        e:\n        - "no"\n    g:\n    - G\n    f: Ef\n'
    )


def test_an_emptied_parent_goes_but_the_language_stays():
    target = "# Licence\nde:\n  a:\n    b:\n      # About c.\n      c: C\n  d: D\n"
    assert updated(target, "en: {}", {"a.b.c": None}) == "# Licence\nde:\n  # About c.\n  d: D\n"
    assert updated(target, "en: {}", {"a.b.c": None, "d": None}) == "# Licence\nde: {}\n"


@pytest.mark.parametrize(
    "target", ["de:\n", "de: {}\n", "---\nde: ~\n", "", "# Nothing yet.\n", "---\n", "{}\n"]
)
def test_an_empty_translation_gains_the_language_and_the_entry(target):
    assert yaml.safe_load(updated(target, "en:\n  a:\n    b: B\n", {"a.b": "Be"})) == {
        "de": {"a": {"b": "Be"}}
    }


def test_no_item_of_an_array_changes_its_index():
    source = "months:\n- ~\n- Jan\n- Feb\n- Mar\n"
    assert updated("a: A\n", source, {"months.2": "Februar"}) == "months:\n- ~\n-\n- Februar\na: A\n"
    assert updated(source, source, {"months.1": None, "months.3": None}) == "months:\n- ~\n-\n- Feb\n"
    assert updated("months: [~]\n", source, {"months.3": "März"}) == "months: [~, ~, ~, März]\n"


def test_plural_forms_are_added_and_removed_in_place():
    source = "en:\n  n:\n    one: One\n    other: '%{count} more'\n"
    forms = {"one": "a", "few": "b", "other": "c"}
    assert updated("de:\n  n:\n    zero: z\n    other: 'x' # mine\n", source, {"n": forms}) == (
        "de:\n  n:\n    one: 'a'\n    few: 'b'\n    other: 'c' # mine\n"
    )
    assert yaml.safe_load(updated("de:\n  n: x\n", source, {"n": forms})) == {"de": {"n": forms}}
    assert updated(source, "en:\n  n: N\n", {"n": "Neu"}) == "en:\n  n: 'Neu'\n"


def test_a_list_of_messages_is_matched_by_id():
    def item(name, text):
        return f'- id: {name}\n  translation: "{text}"\n'

    source = "\n".join(item(name, name.upper()) for name in "abc")
    target = "\n".join([item("c", "Ze"), item("old", "Alt")])
    result = updated(target, source, {"a": "Ah", "b": "Be", "old": None})
    assert result == "\n".join([item("a", "Ah"), item("b", "Be"), item("c", "Ze")])


def test_an_alias_comes_with_its_anchor_and_goes_with_it():
    source = "a: &x Tea\nbase: &base\n  b: B\nc:\n  <<: *base\n  d: *x\n"
    result = updated("", source, {"a": "Tee", "base.b": "Be"})
    assert result == source.replace("Tea", "Tee").replace(": B", ": Be")
    assert updated(result, "e: E", {"a": None}) == "base: &base\n  b: Be\nc:\n  <<: *base\n"
    assert updated("e: E\n", source, {"base.b": "Be"}) == "base: &base\n  b: Be\nc:\n  <<: *base\ne: E\n"


def test_a_translation_is_read_as_its_source_is():
    source = read(
        "en:\n  why: {spam: Spam, other: Other}\n  'no': 'No'\n  a: A\n  b: B\n  n: {one: a, other: b}\n"
    )
    target = read("es:\n  why: {other: Otro}\n  'no': No\n  a: &a Ah\n  b: *a\n  n: {one: uno}\n")
    target.align_with(source)
    assert texts_of(target) == {"why.other": "Otro", "no": "No", "a": "Ah", "n": {"one": "uno"}, "b": "*a"}
    assert [key for key, entry in target.entries.items() if entry.is_locked] == ["b"]
    assert target.updated(source, {"a": None, "b": Entry({"": "Be"})}) == target.request.data


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("why:\n  spam: Spam\n  other: Other\n", "why.other"),
        ("de:\n  title: German\napp:\n  title: App\n", "de.title"),
        ("a.b: Flat\na:\n  b: Nested\n", "a.b#2"),
        ("a: First\n---\na: Second\n", "2/a"),
        ("a: &x First\nb: *x\nc: [One, Two]\n", "c.1"),
    ],
)
def test_an_extract_keeps_its_keys(text, key):
    whole = read(text)
    assert texts_of(read(whole.extracted([key]).decode())) == {key: texts_of(whole)[key]}


def test_a_text_is_never_overwritten_by_a_mapping_unless_it_is_removed():
    with pytest.raises(InputError, match=r"file, line 2: this is a scalar, where file has a mapping"):
        updated("z: Z\na: Mine\n", "a:\n  b: B\n", {"a.b": "Be"})
    assert updated("a: Mine\n", "a:\n  b: B\n", {"a": None, "a.b": "Be"}) == "a:\n  b: Be\n"


def test_a_removed_key_does_not_uncover_its_duplicate():
    assert updated("a: Old\nb: B\na: New\n", "b: B\n", {"a": None}) == "b: B\n"


def test_a_project_keeps_a_persons_texts_and_formats(tmp_path):
    folder = Folder(tmp_path, [("en.yml", "{lang}.yml")])
    source = 'en:\n  why:\n    other: Other\n    spam: Spam\n  number:\n    format:\n      delimiter: ","\n'
    folder.write("en.yml", source)
    folder.write("de.yml", "de:\n  why:\n    other: Anderes\n")
    folder.sync()
    folder.replace("de.yml", '","', '""')
    folder.write("en.yml", source + "  cups:\n    one: One cup\n    other: Some cups\n")
    folder.sync()
    assert yaml.safe_load(folder.text("de.yml"))["de"] == {
        "why": {"other": "Anderes", "spam": "SPAM"},
        "number": {"format": {"delimiter": ""}},
        "cups": {"one": "ONE CUP", "other": "SOME CUPS"},
    }
    before = folder.files()
    folder.sync()
    assert (folder.files(), folder.seen) == (before, None)


PIECES = [*"yes null 1.0 0x1F 1:20 2024-01-02 ~ : # - ? , [ ] { } & * ! | > ' \" % @ ` \\ --- ... <<".split()]
PIECES += ["=", "茶", "😀"]
PIECES += [
    " ",
    "  ",
    ": ",
    " #",
    "\n",
    "\n",
    "\n\n",
    "\t",
    "\r",
    "\x85",
    "\u2028",
    "\x07",
    *["tea", "hot water "] * 8,
]


def random_text(chance):
    text = "".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3, 6, 40])))
    # PyYAML would write these with no quotes, and Ruby would take them for a symbol and a number.
    return (
        f"{text} tea" if re.fullmatch(r":\S+|[-.\d][\d.,:xF-]*[,.:\d]", text) and text not in PIECES else text
    )


def random_tree(chance, depth=0):
    kind = chance.random()
    if depth and (depth > 3 or kind < 0.55):
        return random_text(chance) if kind > 0.05 else chance.choice([None, 7])
    if depth and kind < 0.65:
        return {"one": random_text(chance), "other": random_text(chance)}
    members = [random_tree(chance, depth + 1) for _ in range(chance.randint(1, 4))]
    names = chance.sample(["k1", "k2", "k, 3", "k: 4", "k" * 140, "k" * 1100, "键"], len(members))
    return members if depth and kind < 0.8 else dict(zip(names, members, strict=True))


def thinned(tree, chance):
    if isinstance(tree, list):
        return [thinned(one, chance) for one in tree[: chance.randint(0, len(tree))]]
    if isinstance(tree, dict) and "other" not in tree:
        return {key: thinned(one, chance) for key, one in tree.items() if chance.random() < 0.7}
    return tree if chance.random() < 0.9 else None


def dumped(tree, chance):
    """The tree in random styles, with comments and blank lines wherever they change nothing."""

    def styled(node):
        if isinstance(node, yaml.ScalarNode):
            # libyaml would end a line with these, and no editor does.
            styles = ['"'] if re.search("[\x85\u2028]", node.value) else [None, None, "'", '"', "|", ">"]
            node.style = chance.choice(styles) if node.tag.endswith("str") else None
            return
        node.flow_style = chance.random() < 0.15
        for one in node.value:
            styled(one[1] if isinstance(one, tuple) else one)

    styled(node := yaml.representer.SafeRepresenter(sort_keys=False).represent_data(tree))
    options = {"indent": chance.choice([2, 4]), "width": chance.choice([30, 200])}
    lines = yaml.serialize(node, Dumper=yaml.CSafeDumper, allow_unicode=True, **options).split("\n")
    for _ in range(4):
        at, indent = chance.randrange(len(lines)), " " * chance.randrange(12)
        new = chance.choice([[indent + "# note", lines[at]], [indent, lines[at]], [lines[at] + " # note"]])
        try:
            if loaded("\n".join(trial := [*lines[:at], *new, *lines[at + 1 :]])) == tree:
                lines = trial
        except yaml.YAMLError:
            continue
    return chance.choice(["\n", "\r\n"]).join([*lines, *[""] * bool(lines[-1])])


def loaded(text):
    return yaml.load(text, yaml.CSafeLoader)


def flat(tree, path=()):
    if isinstance(tree, str) or (isinstance(tree, dict) and "other" in tree):
        return {".".join(path): tree}
    members = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    return {key: text for name, one in members for key, text in flat(one, (*path, str(name))).items()}


def check_random_update(seed):
    chance = random.Random(seed)
    tree = random_tree(chance)
    own = thinned(tree, chance)
    source, target = (entries_of(dumped(one, chance), "yaml") for one in (tree, own))
    assert (texts_of(source), texts_of(target)) == (flat(tree), flat(own))
    expected, changes = flat(own), {}
    for key, text in flat(tree).items():
        if (choice := chance.random()) < 0.3:
            changes[key] = None
            expected.pop(key, None)
        elif choice < 0.8:
            forms = [""] if isinstance(text, str) else chance.choice([["other"], ["one", "few", "other"]])
            changes[key] = Entry({form: random_text(chance) for form in forms})
            expected[key] = changes[key].texts.get("", changes[key].texts)
    result = target.updated(source, changes)
    assert flat(loaded(result)) == texts_of(entries_of(result, "yaml")) == expected
    assert b"\r\n" not in target.request.data or not re.search(rb"(?<!\r)\n", result)
    keys = [key for key in source.entries if chance.random() < 0.5]
    assert flat(loaded(source.extracted(keys))) == {key: flat(tree)[key] for key in keys}


def test_random_updates_read_back_as_pyyaml_reads_them():
    for seed in range(80):
        check_random_update(seed)
