"""MDX, and the title and the description in front matter."""

import tomllib

import pytest
import yaml

from tests.support.documents import NASTY, opened, texts, translated
from xindaya import Translation


def written(page, format, text):
    """The page with one text in each fragment."""
    document = opened(page, format, "de")
    return document.write([Translation(text)] * document.size, "en").decode()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("import A from 'a'\nimport {\n  b,\n\n  c} from 'b'\n\nDrink tea.", ["Drink tea."]),
        ("export function f() {\n  const a = `x}`\n\n  return <p>Don't</p>\n}\n\nDrink tea.", ["Drink tea."]),
        ("We always\nimport tea from China.", ["We always import tea from China."]),
        ("        Drink tea.", ["Drink tea."]),
        (
            "<A>\n      Drink tea.\n      - One cup\n      - Two cups\n      </A>",
            ["Drink tea.", "One cup", "Two cups"],
        ),
        ('<Card\n  title="Green tea"\n  icon="hot leaf"\n  go={() => a > b}\n  {...rest}\n/>', ["Green tea"]),
        (
            "<Tab label='Hot tea' value=\"hot tea\" title={'no text'}>Drink it.</Tab>",
            ["Hot tea", "Drink it."],
        ),
        ("Add {props.count} cups{/* not this */} of {a ? 'x}' : 'y'}.", ["Add {props.count} cups of {0}."]),
        ("{list.map(one => (\n\n  <li>It's {one}</li>\n))}\n\nDrink tea.", ["Drink tea."]),
        ("Drink{' '}\n<b>hot</b> tea.", ["Drink hot tea."]),
        ('<CodeBlock language="sh">\n\nboil the water\n\n</CodeBlock>\n\nDrink tea.', ["Drink tea."]),
        ('<>\n<div className="notranslate">\n\nKeep this.\n\n</div>\nDrink tea.\n</>', ["Drink tea."]),
        (
            ":::tip[Hot water]\nDrink tea.\n:::\n\n## Green tea {#green}",
            ["Hot water", "Drink tea.", "Green tea"],
        ),
        ("<A>\n    ```js\n    let tea = {\n    ```\n</A>\n<!-- a\n\nnote -->", []),
    ],
)
def test_only_prose_is_translated(page, expected):
    assert texts(page, "mdx") == expected
    result = translated(page, "mdx").decode()
    assert [one.upper() for one in texts(result, "mdx")] == [one.upper() for one in expected]
    if "{' '}" not in page:
        assert result.lower().split() == page.lower().split()


@pytest.mark.parametrize("text", ["{a}", "a {", "<A/>", "a <2", "import a from 'a'", "export a", "a \\{b}"])
def test_nothing_that_an_engine_writes_becomes_javascript(text):
    page = "Drink tea.\n\n# Green tea\n\n<A title='Hot tea'>Drink it.</A>"
    result = written(page, "mdx", text)
    assert texts(result, "mdx") == [text] * 4
    assert not result.startswith(("import", "export"))
    assert "{" not in result.partition("<A title")[0].replace("\\{", "")


def test_a_bilingual_table_has_a_closed_line_break():
    assert b"Tea<br/>TEA" in translated("| Tea |\n|---|\n", "mdx", bilingual=True)


YAML = [
    "Green tea",
    "Green\n  tea # a comment",
    "'Green tea'",
    '"Green\\x20tea"',
    "&name Green tea",
    ">-\n  Green\n  tea",
    "|- # a comment\n    Green tea\n",
]
TOML = ['"Green tea"', "'Green tea' # a comment", '"""\nGreen tea"""', "'''Green tea'''"]
HARD = [
    *(f"{one} a{one}".strip() for one in NASTY if one.strip() and one.isprintable()),
    "a: b",
    "a #b",
    "no",
    "- a",
    "茶",
]


@pytest.mark.parametrize("format", ["markdown", "mdx"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_front_matter_stays_valid_whatever_the_translation(format, line_end):
    pages = [
        (f"---\ntitle: {one}\nslug: green tea\nmenu:\n  title: Tea\n---\n", yaml.safe_load) for one in YAML
    ]
    pages += ((f"+++\ntitle = {one}\n[menu]\ntitle = 'Green tea'\n+++\n", tomllib.loads) for one in TOML)
    for at, (page, load) in enumerate(pages):
        page = page.replace("\n", line_end)
        assert texts(page, format) == ["Green tea"]
        for text in HARD[at % 4 :: 4]:
            result = written(page, format, text)
            assert load(result.strip("-+\r\n") + "\n") == load(page.strip("-+\r\n") + "\n") | {"title": text}
            assert ("a comment" in result) == ("a comment" in page)


@pytest.mark.parametrize(
    "front",
    ["title: true", "title: [a list]", "title: 'unclosed", "- title", "title: '{{ page.name }}'", "title:"],
)
def test_front_matter_with_no_text_stays(front):
    assert translated(page := f"---\n{front}\n---\n", "markdown") == page.encode()


def test_a_description_keeps_its_code_and_its_paragraphs():
    page = "---\ndescription: >\n  Run `tea go` now.\n\n  Drink it.\ntitle: Tea\n---\n"
    expected = "---\ndescription: >\n  RUN `tea go` NOW.\n\n  DRINK IT.\ntitle: TEA\n---\n"
    assert translated(page, "markdown").decode() == expected
    assert b"title: Tea / TEA\n" in translated(page, "markdown", bilingual=True)
