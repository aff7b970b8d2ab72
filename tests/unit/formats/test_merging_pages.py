"""A person's markup and layout in Markdown, HTML and EPUB outlive changes of the source."""

from itertools import cycle

import pytest

from tests.support.documents import opened
from tests.support.merging import replaced, updated
from tests.support.office import members
from tests.support.paths import TESTS
from tests.support.projects import Folder
from tests.support.rezipping import rezipped
from xindaya import Translation
from xindaya.formats.documents.merging.merge import Paragraph, merge

PAGE = """---
weight: 1
---

# Green tea

Warm the pot first. Then read [our guide](https://example.com/en). Pour the water slowly.

1. Add the leaves.
2. Wait a minute.

```sh
# boil it
kettle --on
```

| Kind | Heat |
|---|---|
| Green leaves | 80 |

Serve it in small cups. ![A small cup](cup.png) Enjoy the taste.
"""
HTML = """<!doctype html>
<html lang="en">
<head><title>Green tea</title></head>
<body>
<p>Warm the pot first. Then read <a href="en.html">our guide</a>. Pour the water slowly.</p>
<ul>
  <li>Add the leaves.</li>
  <li>Wait a minute.</li>
</ul>
<img src="cup.png" alt="A small cup">
<table><tr><td>Green leaves</td><td>80</td></tr></table>
</body>
</html>
"""


def combined(edits, changes):
    """Each edit with the first change, of a sentence beside it, and each other change with an edit."""
    return [
        *((one, *changes[0]) for one in edits),
        *((one, *other) for one, other in zip(cycle(edits), changes[1:])),
    ]


BOLD = ("WARM THE POT FIRST.", "Die **Kanne** zuerst wärmen.")
SENTENCE = ("Pour the water slowly.", "Pour the milk quickly."), ("WATER SLOWLY", "MILK QUICKLY")
NOTE = ("\n1. ADD", "\n> Anmerkung: Das ist von mir.\n\n1. ADD")


MARKDOWN_EDITS = [
    [BOLD],
    [("/en)", "/de)")],
    [("[OUR GUIDE](https://example.com/en)", "unsere Anleitung")],
    [NOTE],
    [("FIRST. THEN", "FIRST.\n\nTHEN")],
    [("# boil it", "# Wasser kochen"), ("weight: 1", "weight: 1\ntranslator: Li")],
    [("# GREEN", "## GREEN"), ("cup.png", "tasse.png")],
]
MARKDOWN_CHANGES = [
    SENTENCE,
    (("kettle --on", "kettle --on --fast"),) * 2,
    (("| 80 |\n", "| 80 |\n| Black leaves | 95 |\n"), ("| 80 |\n", "| 80 |\n| BLACK LEAVES | 95 |\n")),
    (
        ("Add the leaves.\n2.", "Add the leaves.\n2. Close the lid.\n3."),
        ("\n2.", "\n2. CLOSE THE LID.\n3."),
    ),
    (("Enjoy the taste.", "Enjoy the smell."), ("TASTE", "SMELL")),
]


@pytest.mark.parametrize(("edits", "change", "effect"), combined(MARKDOWN_EDITS, MARKDOWN_CHANGES))
def test_an_edit_and_a_change_of_markdown_are_both_made(tmp_path, edits, change, effect):
    first, last, report = updated(tmp_path, "md", PAGE, edits, [change])
    assert not report.failures
    assert last == replaced(first, [*edits, effect])


@pytest.mark.parametrize(
    ("edits", "change", "effect"),
    [
        ([BOLD], ("/en)", "/v2)"), ("/en)", "/v2)")),
        ([("THEN READ", "Lies *dann*")], ("/en)", "/v2)"), ("/en)", "/v2)")),
        ([BOLD], ("cup.png", "mug.png"), ("cup.png", "mug.png")),
        ([BOLD], ("A small cup", "A large mug"), ("A SMALL CUP", "A LARGE MUG")),
        ([("GREEN TEA", "Grüner *Tee*")], ("# Green", "## Green"), ("# Grüner", "## Grüner")),
        ([NOTE], ("\n1. Add", "\nDo this next.\n\n1. Add"), ("\n1. ADD", "\nDO THIS NEXT.\n\n1. ADD")),
        ([("2. WAIT A MINUTE.\n", "")], *SENTENCE),
        (
            [BOLD],
            ("```sh\n# boil it\nkettle --on\n```\n\n", ""),
            ("```sh\n# boil it\nkettle --on\n```\n\n", ""),
        ),
    ],
)
def test_changes_of_markup_reach_an_edited_page(tmp_path, edits, change, effect):
    line_end = "\r\n"
    edits, change, effect = (
        [[text.replace("\n", line_end) for text in pair] for pair in pairs]
        for pairs in (edits, [change], [effect])
    )
    first, last, _ = updated(tmp_path, "md", PAGE.replace("\n", line_end), edits, change)
    assert last == replaced(first, edits + effect)


def test_a_picture_within_a_sentence_takes_a_new_description(tmp_path):
    page = "Look at ![A small cup](c.png) and drink it.\n"
    first, last, _ = updated(tmp_path, "md", page, [("DRINK", "*trink*")], [("A small cup", "Heavy snow")])
    assert last == replaced(first, [("DRINK", "*trink*"), ("A SMALL CUP", "HEAVY SNOW")])


def test_a_list_stays_tight_when_both_sides_add_to_its_end(tmp_path):
    edits, changes = [("CUP\n", "CUP\n  - Meine Notiz dazu\n")], [("cup\n", "cup\n- Two pots\n")]
    _, last, _ = updated(tmp_path, "md", "Take these.\n- One cup\n\nThe end.\n", edits, changes)
    assert last == "TAKE THESE.\n- ONE CUP\n  - Meine Notiz dazu\n- TWO POTS\n\nTHE END.\n"


def test_a_moved_paragraph_takes_its_markup_along(tmp_path):
    paragraph = PAGE.split("\n\n")[2]
    changes = [(f"{paragraph}\n\n", ""), ("taste.\n", f"taste.\n\n{paragraph}\n")]
    _, last, _ = updated(tmp_path, "md", PAGE, [BOLD], changes)
    assert "# GREEN TEA\n\n1. ADD" in last
    assert last.index("TASTE.\n\nDie **Kanne** zuerst") > 0


@pytest.mark.parametrize(
    "change", [("# boil it", "# heat it"), ("```sh\n# boil it\nkettle --on\n```\n\n", "")]
)
def test_a_line_that_both_sides_change_is_left_alone_until_it_may_be_overwritten(tmp_path, change):
    edits = [BOLD, ("# boil it", "# Wasser kochen")]
    first, last, report = updated(tmp_path, "md", PAGE, edits, [change])
    assert last == replaced(first, edits)
    assert "line 13" in str(report.failures)
    Folder(tmp_path).sync(overwrite=True)
    assert Folder(tmp_path).text("de.md") == replaced(first, [BOLD, change])


HTML_EDITS = [
    [("WARM THE POT", "Heize die <b>Kanne</b>"), ("en.html", "de.html")],
    [
        ("<ul>\n", '<ul class="x">\n  <li>Zuerst etwas von mir.</li>\n'),
        ("</head>", "<style>p {}</style></head>"),
    ],
    [("<td>GREEN", '<td width="9">GREEN'), ("cup.png", "tasse.png")],
]
HTML_CHANGES = [
    SENTENCE,
    (("</ul>", "  <li>Close the lid.</li>\n</ul>"), ("</ul>", "  <li>CLOSE THE LID.</li>\n</ul>")),
    (("  <li>Wait a minute.</li>\n", ""), ("  <li>WAIT A MINUTE.</li>\n", "")),
    (
        ("<table>", "<table><tr><td>Black</td><td>95</td></tr>"),
        ("<table>", "<table><tr><td>BLACK</td><td>95</td></tr>"),
    ),
    (("A small cup", "A small mug"), ("SMALL CUP", "SMALL MUG")),
]


@pytest.mark.parametrize(("edits", "change", "effect"), combined(HTML_EDITS, HTML_CHANGES))
def test_an_edit_and_a_change_of_html_are_both_made(tmp_path, edits, change, effect):
    first, last, _ = updated(tmp_path, "html", HTML, edits, [change])
    assert last == replaced(first, [*edits, effect])


def test_a_book_keeps_a_persons_note_and_style_sheet(tmp_path):
    folder = Folder(tmp_path, [("en.epub", "{lang}.epub")])
    folder.write("en.epub", source := (TESTS / "samples" / "tea.epub").read_bytes())
    folder.sync()
    name = next(name for name, data in members(source).items() if b"Open the lid" in data)
    note = "<p>Eine <b>Anmerkung</b> von mir.</p></body>"
    edited = rezipped(folder.files()["de.epub"], {name: [("</body>", note)], "mine.css": b"p {}"})
    folder.write("de.epub", edited)
    folder.write("en.epub", rezipped(source, {name: [("Open the lid", "Close the box")], "new.png": b"PNG"}))
    assert not folder.sync().failures
    expected = rezipped(edited, {name: [("OPEN THE LID", "CLOSE THE BOX")], "new.png": b"PNG"})
    assert members(folder.files()["de.epub"]) == members(expected)


def test_the_stored_hashes_do_not_change():
    source = opened("# Tea\n\nWarm **it** up.\n\n```\nx\n```\n", "markdown", "de")
    same = [
        Paragraph(Translation(one.segment.text, marks=one.segment.marks), None, ())
        for one in source.fragments
    ]
    merged = merge("markdown", source, None, same, (), "")
    assert [*merged.layouts, merged.layout] == [
        "0.j8Q,1.qUbrhiLB7*~Z8ri",
        "1.qUbW0ZPZkrhTZdt*/6dXk~2AYM",
        "1.88hW0ZPZkrhnsIL,2.qUbrh1ahR,2.t9IrhnsIL~2Jqo",
    ]
