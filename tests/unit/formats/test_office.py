"""DOCX, PPTX and XLSX."""

import io
import zipfile
from collections import Counter

import openpyxl
import pytest
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.support.documents import backwards, hostile, opened, texts, translated
from tests.support.office import (
    docx,
    field_head,
    field_mark,
    members,
    package,
    paragraph,
    pptx,
    run,
    select,
    shape,
    slide,
)
from tests.support.office_samples import STYLES, saved, word, workbook
from tests.support.paths import TESTS
from tests.support.scripted import saying
from xindaya import InputError
from xindaya.formats.documents import archive


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data), rich_text=True).active


def places(data, format):
    return [(one.place, one.segment.text) for one in opened(data, format, "de").fragments]


SAMPLES = {"docx": word, "pptx": pptx, "xlsx": workbook}


@pytest.mark.parametrize("strict", [False, True])
def test_word_gives_all_that_a_reader_sees(strict):
    assert places(word(strict), "docx") == [
        ("paragraph 1", "Our garden\t3"),
        ("paragraph 2", "Last entry and more words here"),
        ("paragraph 3", "We sell these red chairs today in figure 1"),
        ("paragraph 4", "Run make twice"),
        ("paragraph 6", "So {0} holds"),
        ("paragraph 7", "Look here"),
        ("paragraph 7, alt text", "A cat"),
        ("paragraph 7, text box", "In a box"),
        ("paragraph 8", "Bound"),
        ("table 1, row 1, cell 1", "A cell"),
        ("footnote 1", "A note"),
        ("comment 1", "Is it so?"),
        ("footer 1", "Page 7"),
    ]
    result = translated(word(strict), "docx")
    assert texts(result, "docx") == [one.upper().replace("MAKE", "make") for one in texts(word(), "docx")]


def test_word_keeps_code_and_changes_both_forms_of_a_text_box():
    result = translated(word(), "docx")
    assert [one for one in select(result, "//w:t/text()") if one != one.upper()] == [
        *("ma", "ke", "print(words)", "hidden")
    ]
    assert select(result, "//w:txbxContent//w:t/text()") == ["IN A BOX"] * 2
    assert select(result, "//@descr | //@alt") == ["A CAT"] * 2
    assert not select(result, "//w:dataBinding")


def test_runs_that_look_alike_are_one():
    split = paragraph(
        run("The ch", '<w:i/><w:lang w:val="en-GB"/>'),
        '<w:proofErr w:type="spellStart"/>',
        run("airs are ", '<w:rFonts w:hint="eastAsia"/><w:i/><w:noProof/>'),
        run("very", "<w:b/>"),
        " ",
        run("red", "<w:b/><w:bCs/>"),
    )
    (fragment,) = opened(docx(split), "docx").fragments
    assert [mark.span.of(fragment.segment.text) for mark in fragment.segment.marks] == ["very red"]
    result = translated(docx(split), "docx", backwards)
    assert select(result, "//w:t/text()") == ["RED VERY", " ARE CHAIRS THE"]
    assert select(result, "//w:r[w:rPr/w:b]/w:t/text()") == ["RED VERY"]


CITING = ["Tea is good.", "1,2 ", "We had 10", "6", " cups on the 1", "st", " day", "3"]


def citing(format):
    """Every second run is raised."""
    runs = [(text, index % 2) for index, text in enumerate(CITING)]
    if format == "docx":
        return docx(paragraph(*(run(text, '<w:vertAlign w:val="superscript"/>' * up) for text, up in runs)))
    if format == "pptx":
        drawn = "".join(f'<a:r><a:rPr baseline="{30000 * up}"/><a:t>{text}</a:t></a:r>' for text, up in runs)
        order = '<p:sldIdLst><p:sldId id="1" r:id="s.xml"/></p:sldIdLst>'
        main = ("main.xml", "", "officeDocument", f"<p:presentation>{order}</p:presentation>")
        return package([main, ("s.xml", "main.xml", "slide", slide(shape(drawn)))], False)
    book, font = openpyxl.Workbook(), InlineFont(vertAlign="superscript")
    book.active["A1"] = CellRichText(*(TextBlock(font, text) if up else text for text, up in runs))
    return saved(book)


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("bilingual", [False, True])
def test_raised_numbers_are_no_part_of_their_words(format, bilingual):
    assert texts(citing(format), format) == ["Tea is good. We had 10 cups on the 1st day"]
    parts = members(translated(citing(format), format, bilingual=bilingual)).values()
    runs = [
        "".join(one.itertext()).lstrip("\n") for part in parts for one in etree.fromstring(part).iter("{*}r")
    ]
    assert runs[-6:] == ["TEA IS GOOD.", "1,2", " WE HAD 10", "6", " CUPS ON THE 1ST DAY", "3"]


def test_a_number_is_a_word_where_all_is_raised():
    raised = [run(text, '<w:position w:val="8"/>') for text in ("2019", " had ", "12", " months")]
    body = paragraph(*raised) + paragraph("Books", raised[2], run("7", '<w:position w:val="-4"/>'))
    assert texts(docx(body), "docx") == ["2019 had 12 months", "Books7"]


def test_chinese_gets_its_language_and_a_font_in_the_order_of_the_schema():
    body = paragraph(run("One", '<w:rFonts w:eastAsia="Arial"/><w:lang w:val="en-GB"/>'))
    body += paragraph(run("Two", '<w:rFonts w:eastAsia="楷体"/>'))
    fonts = '<w:font w:name="楷体"><w:charset w:val="86"/></w:font>'
    result = translated(docx(body, styles=STYLES, fontTable=fonts), "docx", saying("好"), target="zh")
    assert select(result, "//w:rFonts/@w:eastAsia") == ["SimSun", "楷体"]
    assert select(result, "//w:lang/@w:eastAsia") == ["zh-CN"]
    defaults = select(result, "//w:rPrDefault/w:rPr/*", "styles.xml")
    assert [(etree.QName(one).localname, *one.values()) for one in defaults] == [
        *(("rFonts", "SimSun"), ("sz", "20"), ("lang", "zh-CN"))
    ]


def test_arabic_runs_from_right_to_left_and_english_back():
    arabic = translated(docx(paragraph(run("One", "<w:b/>"))), "docx", saying("واحد"), target="ar")
    assert select(arabic, "//w:p[w:pPr/w:bidi]/w:r[w:rPr[w:rtl and w:bCs]]/w:t/text()") == ["واحد"]
    english = translated(arabic, "docx", saying("One"), source="ar", target="en")
    assert select(english, "//w:bidi/@w:val | //w:rtl") == ["0"]


def test_bilingual_word_doubles_only_the_text():
    result = translated(word(), "docx", bilingual=True)
    assert texts(result, "docx")[4:6] == [
        "We sell these red chairs today in figure 1",
        "WE SELL THESE RED CHAIRS TODAY IN FIGURE 1",
    ]
    once = "//@w:id | //wp:docPr/@id | //w:instrText[contains(., 'SEQ') or contains(., 'TOC')]/text()"
    assert select(result, once) == select(word(), once)
    (properties,) = select(result, "//w:pPr[w:sectPr]")
    assert [etree.QName(one).localname for one in properties] == ["pStyle", "numPr", "ind", "jc", "sectPr"]
    assert select(result, "//w:numId/@w:val") == ["0"]
    assert select(result, "//w:sdt//w:t/text()") == ["Bound"]
    assert select(result, "//w:instrText/text()", "footer.xml") == [" PAGE "] * 2


@pytest.mark.parametrize("ending", [field_mark("end"), '<w:r><w:br w:type="page"/></w:r>'])
def test_what_ended_with_the_original_ends_after_its_translation(ending):
    result = translated(docx(paragraph("Last", ending)), "docx", bilingual=True)
    assert select(result, "//w:p[.//w:fldChar or .//w:br]//w:t/text()") == ["LAST"]


def field_spans(data):
    """Each field's code, with the codes of those that it lies in."""
    unfinished, spans = [], []
    for mark in select(data, "//w:fldChar/@w:fldCharType | //w:instrText/text()"):
        if mark == "end":
            spans.append(tuple(unfinished))
            unfinished.pop()
        elif mark not in ("begin", "separate"):
            unfinished.append(mark)
    return sorted(spans), unfinished


@pytest.mark.parametrize("seed", range(25))
def test_fields_and_ranges_stay_nested_whatever_an_engine_writes(seed):
    result = translated(word(), "docx", hostile(seed))

    def markup(data):
        return Counter(one.tag for one in select(data, "//w:p//*[not(ancestor-or-self::w:rPr)]"))

    changed = (markup(result) - markup(word())) + (markup(word()) - markup(result))
    assert {etree.QName(tag).localname for tag in changed} <= {"r", "t"}
    assert field_spans(result) == field_spans(word())
    ranges = "//w:bookmarkStart | //w:bookmarkEnd | //w:commentRangeStart | //w:commentRangeEnd"
    assert [one.tag for one in select(result, ranges)] == [one.tag for one in select(word(), ranges)]


def test_deep_nesting_is_kept_whole():
    body = paragraph("Deep ", field_head("REF a") * 2000, "down", field_mark("end") * 2000)
    result = translated(docx(body), "docx")
    assert select(result, "//w:t/text()") == ["DEEP ", "down"]


@pytest.mark.parametrize("strict", [False, True])
def test_slides_come_in_their_shown_order(strict):
    assert places(pptx(strict), "pptx") == [
        ("slide 1", "First"),
        ("slide 1, alt text", "A cat"),
        ("slide 1, chart 1", "Price"),
        ("slide 1, SmartArt 1", "Plan"),
        ("slide 1, notes", "Speak up"),
        ("slide 2", "We sell comfortable chairs on 2"),
        ("master 1", "Secret"),
        ("title property", "Spring"),
    ]
    assert texts(translated(pptx(strict), "pptx"), "pptx") == [one.upper() for one in texts(pptx(), "pptx")]


def test_slides_keep_their_links_and_fields():
    result = translated(pptx(), "pptx", backwards, target="zh")
    assert select(result, "//a:r[a:rPr/a:hlinkClick]/a:t/text()", "s1.xml") == ["CHAIRS COMFORTABLE"]
    assert select(result, "//a:p/*[1][self::a:fld] and //a:p/*[last()][self::a:endParaRPr]", "s1.xml")
    assert set(select(result, "//@lang", "s1.xml") + select(result, "//dc:language/text()", "core.xml")) == {
        "zh-CN"
    }


def test_bilingual_slides_have_the_translation_on_a_new_line():
    found = texts(translated(pptx(), "pptx", bilingual=True), "pptx")
    assert found[:3] == ["First\nFIRST", "A cat / A CAT", "Price / PRICE"]


def test_cells_that_formulas_look_for_stay(caplog):
    assert places(workbook(), "xlsx") == [
        ("Sheet!A1", "Name"),
        ("Sheet!B1", "Unit price"),
        ("Sheet!D1", "We sell chairs here"),
        ("Sheet!A2", "Red apple"),
        ("Sheet!A3", "Green pear"),
        ("Sheet!D1, comment", "Check this"),
        ("Sheet, footer", "Bread & water"),
        ("Sheet, footer", "Page {P} of {N}"),
        ("Sheet!D4, prompt", "Choose"),
    ]
    sheet = sheet_of(translated(workbook(), "xlsx"))
    assert [cell.value for cell in sheet["D"][1:]] == ["done", "Too late now", "Yes"]
    assert "Sheet!D2, Sheet!D3, Sheet!D4" in caplog.text
    assert [block.text for block in sheet["D1"].value if getattr(block, "font", None) and block.font.b] == [
        "CHAIRS"
    ]
    assert sheet["D1"].comment.text == "CHECK THIS"
    assert (sheet.oddFooter.left.text, sheet.oddFooter.center.text) == ("BREAD && WATER", "PAGE &P OF &N")


def test_columns_stay_unique_and_their_references_follow():
    sheet = sheet_of(translated(workbook(), "xlsx", saying("Nr. #1")))
    assert (
        [sheet["A1"].value, sheet["B1"].value] == sheet.tables["Fruit"].column_names == ["Nr. #1", "Nr. #1 2"]
    )
    assert sheet["E1"].value == "=SUM(Fruit[[Nr. '#1 2]])"


def test_a_translation_never_becomes_a_formula_or_a_code():
    cell = sheet_of(translated(workbook(), "xlsx", saying("=1+1")))["A2"]
    assert (cell.value, cell.data_type, cell.quotePrefix) == ("=1+1", "s", True)
    result = translated(workbook(), "xlsx", saying("2 &D _x000D_"))
    (footer,) = select(result, "//x:oddFooter/text()", "xl/worksheets/sheet1.xml")
    assert footer.startswith("&L&14 2 &&D _x005F_x000D_")
    assert "2 &D _x000D_" in texts(result, "xlsx")


def test_the_lengths_that_excel_allows(caplog):
    sheet = sheet_of(translated(workbook(), "xlsx", saying("".join(f"w{n} " for n in range(80)))))
    assert len(sheet.data_validations.dataValidation[0].promptTitle) == 32
    assert len(sheet["A1"].value) <= 255
    assert sheet.oddFooter.center.text == "Page &P of &N"
    assert "footer (document): Left untranslated" in caplog.text


def test_a_bilingual_cell_wraps():
    cell = sheet_of(translated(workbook(), "xlsx", bilingual=True))["A2"]
    assert (cell.value, cell.alignment.wrap_text) == ("Red apple\nRED APPLE", True)
    # The one is twice as tall as it was; the other has room for four wrapped lines.
    assert [cell.parent.row_dimensions[row].height for row in (2, 3)] == [80, 60]


def test_pivot_tables_authors_and_phonetic_guides():
    cells = "".join(f'<x:c t="s"><x:v>{index}</x:v></x:c>' for index in range(2))
    strings = "<x:si><x:t>North</x:t></x:si><x:si><x:t>East</x:t><x:rPh><x:t>ist</x:t></x:rPh></x:si>"
    author = "<x:r><x:rPr><x:b/></x:rPr><x:t>Author:</x:t></x:r>"
    note = f"<x:text>{author}<x:r><x:t>\nToo low</x:t></x:r></x:text>"
    parts = [
        (
            "main.xml",
            "",
            "officeDocument",
            '<x:workbook><x:sheets><x:sheet r:id="a.xml"/></x:sheets></x:workbook>',
        ),
        ("a.xml", "main.xml", "worksheet", f"<x:w><x:sheetData><x:row>{cells}</x:row></x:sheetData></x:w>"),
        ("strings.xml", "main.xml", "sharedStrings", f"<x:sst>{strings}</x:sst>"),
        ("pivot.xml", "main.xml", "pivotCacheDefinition", '<x:cache><x:s v="North"/></x:cache>'),
        ("notes.xml", "a.xml", "comments", f"<x:comments><x:comment>{note}</x:comment></x:comments>"),
    ]
    result = translated(package(parts), "xlsx")
    assert select(result, "//text()", "strings.xml") == ["North", "EAST"]
    assert select(result, "string()", "notes.xml") == "Author:\nTOO LOW"
    assert texts(translated(package(parts, strict=True), "xlsx"), "xlsx") == ["North", "EAST", "TOO LOW"]


@pytest.mark.parametrize("seed", range(10))
def test_a_table_agrees_with_its_header_whatever_an_engine_writes(seed):
    result = translated(workbook(), "xlsx", hostile(seed), bilingual=bool(seed % 2))
    names = [openpyxl.utils.escape.unescape(name) for name in sheet_of(result).tables["Fruit"].column_names]
    assert names == texts(result, "xlsx")[:2] and len(set(names)) == 2


def test_word_units_have_their_story_kind_and_comment():
    found = {unit.source.text: unit for unit in sample_units("docx")}
    assert [
        (found[text].key.partition("/")[0], found[text].kind, found[text].note)
        for text in ("The teapot", "Open the lid.", "Green tea", "A cold pot spoils the taste.", "Page 1")
    ] == [
        ("body", "heading", ""),
        ("body", "paragraph", "This is a verb."),
        ("body", "cell", ""),
        ("footnote", "paragraph", ""),
        ("footer", "paragraph", ""),
    ]


def test_the_same_text_on_two_slides_has_a_key_for_each():
    first, second = (unit.key for unit in sample_units("pptx") if unit.source.text == "Wait a minute.")
    assert (first[:10], second[:10]) == ("slide-256/", "slide-257/") and first[10:] == second[10:]


def test_a_cell_has_its_address_and_its_comment():
    assert [(unit.key, unit.note) for unit in sample_units("xlsx") if unit.kind == "cell"] == [
        ("Stock!A1", ""),
        ("Stock!B1", ""),
        ("Stock!A2", ""),
        ("Stock!A5", "This is a verb."),
        ("Notes!A1", ""),
    ]


def sample_units(format):
    return list(opened((TESTS / f"samples/tea.{format}").read_bytes(), format, "de").units())


def replaced(data, name, content):
    with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        for member, part in (members(data) | {name: content}).items():
            if part is not None:
                copy.writestr(member, part)
    return result.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (word()[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        (pptx(), "PowerPoint presentation. Change its suffix to .pptx"),
        (replaced(word(), "_rels/.rels", None), "not a Word document"),
        (replaced(word(), "footer.xml", None), "has no footer.xml"),
        (replaced(word(), "footer.xml", b"<w:ftr>"), r"footer.xml\), line 1: malformed"),
        (replaced(word(), "main.xml", b" " * 200_000), "MB of text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_message(content, message, monkeypatch):
    monkeypatch.setattr(archive, "MAX_PARSED_BYTES", 100_000)
    with pytest.raises(InputError, match=message):
        opened(content, "docx", "de")
