"""A person's markup and layout in Word, PowerPoint and Excel outlive changes of the source."""

import io
import re

import openpyxl
import pytest
from openpyxl.styles import Font

from tests.support.documents import texts
from tests.support.office import NAMESPACES, docx, members, paragraph, run, select
from tests.support.paths import TESTS
from tests.support.projects import Folder
from tests.support.rezipping import rezipped

BOLD, ITALIC = "<w:b/>", "<w:i/>"
LISTING = "_rels/main.xml.rels"


def link(text, key):
    return f'<w:hyperlink r:id="{key}">{run(text)}</w:hyperlink>'


def mark(kind, key):
    return f'<w:r><w:{kind}Reference w:id="{key}"/></w:r>'


def note(kind, key, text):
    return f'<w:{kind} w:id="{key}">{paragraph(text)}</w:{kind}>'


def row(text):
    return f"<w:tr><w:tc><w:tcPr/>{paragraph(text)}</w:tc></w:tr>"


def styled(properties, *content):
    return paragraph(*content).replace("<w:p>", f"<w:p><w:pPr>{properties}</w:pPr>")


def word(*body, addresses=(), **parts):
    """A document with a relationship for each id and address."""
    data = docx("".join(body), **{"styles": "", **parts})
    kind = f'Type="{NAMESPACES["r"]}/hyperlink" TargetMode="External"'
    listed = "".join(f'<Relationship Id="{key}" Target="{one}" {kind}/>' for key, one in addresses)
    return rezipped(data, {LISTING: [("</Relationships>", f"{listed}</Relationships>")]})


def updated(path, suffix, source, edited, changed):
    """Return the target after it is replaced, or edited by a function, and the source changes."""
    folder, name = Folder(path, [(f"en.{suffix}", f"{{lang}}.{suffix}")]), f"de.{suffix}"
    folder.write(f"en.{suffix}", source)
    folder.sync()
    folder.write(name, edited := edited(folder.files()[name]) if callable(edited) else edited)
    assert not folder.sync().failures
    assert folder.files()[name] == edited
    folder.write(f"en.{suffix}", changed)
    report = folder.sync()
    return folder.files()[name], report


def bold(data):
    return select(data, "//w:r[w:rPr/w:b]/w:t/text()")


def links(data):
    addresses = {one.get("Id"): one.get("Target") for one in select(data, "*", LISTING)}
    return {"".join(one.itertext()): addresses[one.values()[0]] for one in select(data, "//w:hyperlink")}


def test_kept_sentences_of_a_changed_paragraph_keep_their_bold_and_links(tmp_path):
    def source(last):
        first = ("Warm the pot first. Then read ", link("our guide", "a"), ". ")
        return word(paragraph(*first, *last), addresses=[("a", "https://tea/en"), ("b", "https://tea/milk")])

    edited = word(
        paragraph(
            "WARM THE ", run("Kanne", BOLD), " FIRST. THEN READ ", link("OUR GUIDE", "b"), ". POUR IT."
        ),
        paragraph(run("Eine Anmerkung des Übersetzers steht hier.", ITALIC)),
        addresses=[("b", "https://tea/de")],
    )
    changed = source(["Add ", link("some milk", "b"), " and ", run("stir", BOLD), " it."])
    data, _ = updated(tmp_path, "docx", source(["Pour it."]), edited, changed)
    assert texts(data, "docx")[0] == "WARM THE Kanne FIRST. THEN READ OUR GUIDE. ADD SOME MILK AND STIR IT."
    assert bold(data) == ["Kanne", "STIR"]
    assert links(data) == {"OUR GUIDE": "https://tea/de", "SOME MILK": "https://tea/milk"}
    assert select(data, "//w:r[w:rPr/w:i]/w:t/text()") == ["Eine Anmerkung des Übersetzers steht hier."]


def test_a_comment_and_a_tracked_change_stay_when_their_paragraph_changes(tmp_path):
    tracked = f'<w:ins w:id="7" w:author="Li">{run("ganz ")}</w:ins>'
    start, end = (f'<w:commentRange{side} w:id="4"/>' for side in ("Start", "End"))
    edited = word(
        paragraph("WARM THE POT ", tracked, "FIRST. ", start, "POUR THE WATER.", end, mark("comment", 4)),
        comments=note("comment", 4, "Stimmt das so?"),
    )
    before, after = (word(paragraph(f"Warm the pot first. Pour the {one}.")) for one in ("water", "milk"))
    data, _ = updated(tmp_path, "docx", before, edited, after)
    assert texts(data, "docx") == ["WARM THE POT ganz FIRST. POUR THE MILK.", "Stimmt das so?"]
    assert select(data, "//w:ins//w:t/text()") == ["ganz "]
    between = "//w:t[preceding::w:commentRangeStart][following::w:commentRangeEnd]/text()"
    assert "".join(select(data, between)).strip() == "POUR THE MILK."


def test_footnotes_come_and_go_with_their_marks(tmp_path):
    def source(*notes):
        body = (
            paragraph(f"The pot {text.lower()} Drink it.", mark("footnote", at))
            for at, text in enumerate(notes, 1)
        )
        return word(*body, footnotes="".join(note("footnote", *one) for one in enumerate(notes, 1)))

    old, steady, new = (
        "Comes from a small shop.",
        "Holds two litres of water.",
        "Was never washed at all by us.",
    )
    changes = {"footnotes.xml": [("LITRES", f"</w:t></w:r>{run('Liter', BOLD)}<w:r><w:t>")]}
    data, _ = updated(
        tmp_path, "docx", source(old, steady), lambda own: rezipped(own, changes), source(steady, new)
    )
    notes = {one.values()[0]: "".join(one.itertext()) for one in select(data, "*", "footnotes.xml")}
    assert list(notes) == select(data, "//w:footnoteReference/@w:id")
    assert list(notes.values()) == ["HOLDS TWO Liter OF WATER.", new.upper()]
    assert select(data, "//w:r[w:rPr/w:b]/w:t/text()", "footnotes.xml") == ["Liter"]


def test_properties_merge_one_by_one_and_a_persons_wins(tmp_path):
    centred, right, indented = '<w:jc w:val="center"/>', '<w:jc w:val="right"/>', '<w:ind w:left="720"/>'
    before = word(paragraph("Warm the pot."), paragraph("Pour the water."))
    edited = word(styled(centred, "WARM THE POT."), styled(centred, "POUR THE WATER."))
    after = word(styled(indented, "Warm the pot."), styled(right, "Pour the water."))
    data, report = updated(tmp_path, "docx", before, edited, after)
    assert select(data, "//w:pPr/*/@*") == ["720", "center", "center"]
    assert "paragraph 2" in str(report.warnings)


def test_a_new_row_and_a_new_style_take_the_ids_of_a_saved_target(tmp_path):
    def style(key, name):
        return f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'

    def table(*rows):
        return f"<w:tbl><w:tblPr/>{''.join(map(row, rows))}</w:tbl>"

    def shaded(data):
        cell = '<w:tcPr><w:shd w:fill="FF0000"/></w:tcPr><w:p><w:r><w:rPr/><w:t>WHITE TEA'
        return word(
            table("GREEN TEA", "WHITE TEA").replace(
                '<w:tcPr/><w:p><w:r><w:rPr></w:rPr><w:t xml:space="preserve">WHITE TEA', cell
            ),
            styles=style("Titel", "Title"),
        )

    before = word(table("Green tea", "White tea"), styles=style("a", "Title"))
    added = (styled(f'<w:pStyle w:val="{key}"/>', f"Kinds of {key}{key}") for key in "ab")
    after = word(
        *added,
        table("Green tea", "Black leaves", "White tea"),
        styles=style("a", "Title") + style("b", "Note"),
    )
    data, _ = updated(tmp_path, "docx", before, shaded, after)
    assert select(data, "//w:tr//w:t/text()") == ["GREEN TEA", "BLACK LEAVES", "WHITE TEA"]
    assert select(data, "//w:tc[w:tcPr/w:shd]//w:t/text()") == ["WHITE TEA"]
    assert select(data, "//w:pStyle/@w:val") == select(data, "*/@w:styleId", "styles.xml") == ["Titel", "b"]


def test_bold_stays_where_it_has_most_of_the_translation_but_not_of_the_source(tmp_path):
    folder = Folder(tmp_path, [("en.docx", "{lang}.docx")])
    folder.script = lambda text: text.upper().replace("WARM", "DURCHWAERMEN")
    for last in ("Pour it.", "Drink it."):
        folder.write("en.docx", word(paragraph(run("Warm", BOLD), " the pot."), paragraph(last)))
        folder.sync()
    assert bold(folder.files()["de.docx"]) == ["DURCHWAERMEN"]


def test_a_section_break_leaves_with_its_source(tmp_path):
    section = '<w:sectPr><w:pgSz w:w="100" w:h="200"/></w:sectPr>'
    before, after = word(styled(section, "Warm the pot.")), word(paragraph("Warm the pot."))
    data, _ = updated(tmp_path, "docx", before, word(styled(section, run("WARM THE POT.", BOLD))), after)
    assert (bold(data), select(data, "//w:sectPr")) == (["WARM THE POT."], [])


def test_a_slide_keeps_a_moved_shape_and_its_wording(tmp_path):
    source = (TESTS / "samples" / "tea.pptx").read_bytes()
    name, text = "ppt/slides/slide1.xml", texts(source, "pptx")[0]

    def edited(data):
        offset = re.findall(r'<a:off x="[1-9]\d*"', members(data)[name].decode())[0]
        return rezipped(data, {name: [(offset, '<a:off x="424242"'), (text.upper(), f"{text.upper()} neu")]})

    added = "<a:p><a:r><a:t>Something quite different</a:t></a:r></a:p></p:txBody>"
    data, _ = updated(tmp_path, "pptx", source, edited, rezipped(source, {name: [("</p:txBody>", added)]}))
    assert texts(data, "pptx")[:2] == [f"{text.upper()} neu", "SOMETHING QUITE DIFFERENT"]
    assert "424242" in select(data, "//a:off/@x", name)


def test_a_workbook_with_a_colour_that_openpyxl_refuses_is_updated(tmp_path):
    def odd(*rows):
        return rezipped(workbook(*rows), {"xl/styles.xml": [('theme="1"', 'rgb="red"')]})

    data, _ = updated(
        tmp_path, "xlsx", odd("Old pot", "Hot tea"), odd("Alte Kanne", "HOT TEA"), odd("Old pot", "Hot milk")
    )
    assert texts(data, "xlsx") == ["Alte Kanne", "HOT MILK"]


def workbook(*rows, is_bold=False):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.column_dimensions["A"].width = 40
    for one in rows:
        book.active.append([one, 1])
    if is_bold:
        book.active["B1"].font = Font(bold=True)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(("is_bold", "added"), [(True, ()), (False, ("Hot milk",)), (True, ("Hot milk",))])
def test_a_workbook_is_left_alone_only_if_both_sides_change_more_than_text(tmp_path, is_bold, added):
    edited = workbook("Grüner Tee", "OLD POT", is_bold=is_bold)
    before, after = workbook("Green tea", "Old pot"), workbook("Green tea", "Old cup", *added)
    data, report = updated(tmp_path, "xlsx", before, edited, after)
    if is_bold and added:
        assert data == edited
        assert "more than its text was edited" in report.failures["de.xlsx"]
    else:
        assert texts(data, "xlsx") == ["Grüner Tee", "OLD CUP", *map(str.upper, added)]
        assert openpyxl.load_workbook(io.BytesIO(data)).active["B1"].font.b == is_bold
