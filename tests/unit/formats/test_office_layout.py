"""Numbering, symbols, other languages, places, vertical text and boxes in Office files."""

import io
import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font

import xindaya
from tests.support.documents import backwards, opened, texts, translated
from tests.support.office import docx, field, members, package, paragraph, run, select, shape, slide
from tests.support.scripted import saying

LONG = "This translation takes much more room than its short original did, line after line."


def into_english(data, format, text="Text", **options):
    return translated(data, format, saying(text), source="zh", target="en", **options)


def presentation(*shapes, layout="", master=""):
    order = '<p:sldIdLst><p:sldId id="1" r:id="s.xml"/></p:sldIdLst>'
    return package(
        [
            ("main.xml", "", "officeDocument", f"<p:presentation>{order}</p:presentation>"),
            ("s.xml", "main.xml", "slide", slide(*shapes)),
            ("layout.xml", "s.xml", "slideLayout", slide(layout)),
            ("master.xml", "layout.xml", "slideMaster", f"<p:m><p:txStyles>{master}</p:txStyles></p:m>"),
        ]
    )


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def numbered(*levels, text="总则"):
    definitions = "".join(
        f'<w:lvl w:ilvl="{index}"><w:numFmt w:val="{format}"/><w:suff w:val="nothing"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for index, (format, label) in enumerate(levels)
    )
    lists = (
        f'<w:abstractNum w:abstractNumId="0">{definitions}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    return docx(paragraph('<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>', text), numbering=lists)


def levels_of(data):
    formats, labels = (select(data, f"//w:{name}/@w:val", "numbering.xml") for name in ("numFmt", "lvlText"))
    return list(zip(formats, labels, strict=True))


def test_chinese_numbering_becomes_english():
    levels = {
        ("chineseCounting", "第%1章"): ("decimal", "Chapter %1"),
        ("chineseCountingThousand", "（%2）"): ("decimal", "(%2)"),
        ("taiwaneseCountingThousand", "第 %3 條　"): ("decimal", "Article %3 "),
        ("japaneseCounting", "%4、"): ("upperRoman", "%4."),
        ("decimal", "%5."): ("decimal", "%5."),
        ("ideographTraditional", "附录%6："): ("upperLetter", "Appendix %6:"),
        ("decimal", "图%1-%7"): ("decimal", "Figure %1-%7"),
        ("bullet", "口"): ("bullet", "口"),
    }
    result = into_english(numbered(*levels), "docx")
    assert levels_of(result) == list(levels.values())
    assert select(result, "//w:suff/@w:val", "numbering.xml")[:2] == ["space", "space"]
    assert levels_of(into_english(numbered(*levels), "docx", bilingual=True)) == list(levels)


@pytest.mark.parametrize(("target", "article", "section"), [("zh", "条", "节"), ("zh-TW", "條", "節")])
def test_english_numbering_becomes_chinese(target, article, section):
    levels = [
        ("upperRoman", "ARTICLE %1."),
        ("decimal", "Section %2"),
        ("ordinal", "%3"),
        ("lowerLetter", "(%4)"),
    ]
    assert levels_of(translated(numbered(*levels, text="Terms"), "docx", saying("条款"), target=target)) == [
        ("chineseCountingThousand", f"第%1{article}"),
        ("decimal", f"第%2{section}"),
        ("decimal", "第%3"),
        ("lowerLetter", "(%4)"),
    ]


def test_the_model_translates_other_labels():
    result = translated(numbered(("decimal", "Safety rule %1.%2"), text="Terms"), "docx")
    assert levels_of(result) == [("decimal", "SAFETY RULE %1.%2")]


def test_numbers_of_pages_notes_and_slides_follow_the_target():
    notes = '<w:footnotePr><w:numFmt w:val="ideographDigital"/></w:footnotePr>'
    body = paragraph("正文", field(r"PAGE \* CHINESENUM3", "十二"))
    body += f'<w:sectPr>{notes}<w:pgNumType w:fmt="chineseCounting"/></w:sectPr>'
    result = into_english(docx(body, settings=notes), "docx")
    assert select(result, "//w:numFmt/@w:val | //@w:fmt") == ["decimal"] * 2
    assert select(result, "//w:numFmt/@w:val", "settings.xml") == ["decimal"]
    assert select(result, "//w:instrText/text()") == [r" PAGE \* ARABIC "]
    assert "12" in select(result, "//w:t/text()")
    item = '<a:pPr><a:buAutoNum type="ea1JpnChsDbPeriod"/></a:pPr><a:r><a:t>正文</a:t></a:r>'
    result = into_english(presentation(shape(item)), "pptx")
    assert select(result, "//a:buAutoNum/@type", "s.xml") == ["arabicPeriod"]


@pytest.mark.parametrize("font", ["Wingdings", "Wingdings 2", "Webdings", "Zapf Dingbats"])
@pytest.mark.parametrize("by_style", [False, True])
def test_symbols_stay_in_word(font, by_style):
    fonts = f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}"/>'
    styles = f'<w:style w:styleId="S"><w:rPr>{fonts}</w:rPr></w:style>'
    properties = '<w:rStyle w:val="S"/>' if by_style else fonts
    body = paragraph(run("þ", properties), " I like tea.") + paragraph(run("ok", properties))
    assert texts(docx(body, styles=styles), "docx") == ["I like tea."]
    result = translated(docx(body, styles=styles), "docx", saying("我喜欢茶。"), target="zh")
    assert select(result, "//w:t/text()") == ["þ", " 我喜欢茶。", "ok"]
    # The hint would give it the East Asian font.
    assert select(result, "//w:r[w:t='þ']/w:rPr/*/@*") == (["S"] if by_style else [font, font])


def test_a_greek_letter_is_a_word_and_chinese_is_no_symbol():
    symbol = '<w:rFonts w:ascii="Symbol"/>'
    result = translated(docx(paragraph("The angle ", run("a", symbol), " grows")), "docx", backwards)
    assert select(result, "//w:t/text()") == ["GROWS ", "a", " ANGLE THE"]
    assert texts(docx(paragraph(run("þ同意", '<w:rFonts w:ascii="Wingdings"/>'))), "docx") == ["同意"]
    assert texts(docx(paragraph(run("Tea", '<w:rFonts w:ascii="Segoe UI Symbol"/>'))), "docx") == ["Tea"]


def test_symbols_stay_on_slides_and_in_cells():
    tick = '<a:r><a:rPr><a:latin typeface="Wingdings"/></a:rPr><a:t>ü</a:t></a:r><a:r><a:t> done </a:t></a:r>'
    arrow = '<a:r><a:rPr><a:sym typeface="Wingdings"/></a:rPr><a:t>\uf0e0</a:t></a:r>'
    font = '<a:defRPr><a:latin typeface="Webdings"/></a:defRPr>'
    title = f"<p:titleStyle><a:lvl1pPr>{font}</a:lvl1pPr></p:titleStyle>"
    deck = presentation(shape(tick + arrow), shape("abc", '<p:ph type="title"/>'), master=title)
    result = translated(deck, "pptx")
    assert "".join(select(result, "//a:t/text()", "s.xml")) == "ü DONE \uf0e0abc"
    assert select(result, "//a:r[a:rPr/*]/a:t/text()", "s.xml") == ["ü", "\uf0e0"]

    book = openpyxl.Workbook()
    book.active.append(["üü", CellRichText(TextBlock(InlineFont(rFont="Wingdings"), "þ"), " done"), "x"])
    book.active["A1"].font = Font(name="Wingdings")
    result = openpyxl.load_workbook(io.BytesIO(translated(saved(book), "xlsx")))
    assert next(result.active.values) == ("üü", "þ DONE", "x")


def test_a_third_language_stays_where_its_tag_and_its_text_agree():
    french, japanese = '<w:lang w:val="fr-FR"/>', '<w:lang w:eastAsia="ja-JP"/>'
    body = paragraph("He wrote ", run("je pense ", french), run("donc je suis", french), " on the wall.")
    body += paragraph(run("This was typed with the French keyboard.", french))
    body += paragraph(run("東京駅", japanese))
    result = translated(docx(body), "docx", target="zh-CN")
    assert ["".join(one.itertext()) for one in select(result, "//w:p")] == [
        "HE WROTE je pense donc je suis ON THE WALL.",
        "THIS WAS TYPED WITH THE FRENCH KEYBOARD.",
        "東京駅",
    ]
    assert select(result, "//w:r[w:t='東京駅']//@w:eastAsia") == ["ja-JP"]
    chinese = paragraph(run("我喜欢喝茶", japanese)) + paragraph(run("東京駅へ行きます", japanese))
    assert texts(into_english(docx(chinese), "docx"), "docx") == ["Text", "東京駅へ行きます"]
    quoted = '<a:r><a:rPr lang="fr-FR"/><a:t>Je pense donc je suis</a:t></a:r>'
    result = translated(presentation(shape(quoted), shape("Tea")), "pptx")
    assert select(result, "//a:t/text()", "s.xml") == ["Je pense donc je suis", "TEA"]


def table(*rows):
    cells = ("".join(f"<w:tc>{one}</w:tc>" for one in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_places_go_by_headings_and_leave_out_blank_paragraphs():
    blank, heading = "<w:p/>", '<w:pPr><w:pStyle w:val="1"/></w:pPr>'
    styles = '<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style>'
    inner = table([paragraph("Inner")])
    body = [
        blank,
        paragraph("Opening"),
        paragraph(heading, "Payment"),
        blank,
        paragraph(" "),
        paragraph("One"),
    ]
    body += [table([blank, blank], [inner, paragraph("Cell")]), blank, paragraph("Two")]
    body += [paragraph(heading, "Payment"), paragraph("Three")]
    assert [one.place for one in opened(docx("".join(body), styles=styles), "docx").fragments] == [
        "paragraph 1",
        "heading “Payment”",
        "paragraph 1, under “Payment”",
        "table 1, row 2, cell 1, table 1, row 1, cell 1, under “Payment”",
        "table 1, row 2, cell 2, under “Payment”",
        "paragraph 2, under “Payment”",
        "heading “Payment” (no. 2)",
        "paragraph 1, under “Payment” (no. 2)",
    ]
    cells = "<a:tc/><a:tc><a:txBody><a:p><a:r><a:t>Tea</a:t></a:r></a:p></a:txBody></a:tc>"
    (fragment,) = opened(presentation(f"<a:tbl><a:tr/><a:tr>{cells}</a:tr></a:tbl>"), "pptx").fragments
    assert fragment.place == "slide 1, table 1, row 2, cell 2"


def test_a_drop_capital_is_translated_with_its_word():
    body = paragraph('<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>', run("O", '<w:sz w:val="120"/>'))
    body += paragraph("nce there was a king.")
    assert texts(docx(body), "docx") == ["Once there was a king."]
    result = translated(docx(body), "docx", saying("Es war ein König."))
    assert select(result, "//w:t/text()") == ["E", "s war ein König."]
    assert select(result, "//w:r[w:rPr/w:sz]/w:t/text()") == ["E"]
    result = translated(docx(body), "docx", saying("Es war ein König."), bilingual=True)
    assert select(result, "//w:t/text()") == ["O", "nce there was a king.", "Es war ein König."]


def box(width, height):
    return f'<a:xfrm><a:off x="2540000" y="0"/><a:ext cx="{width * 12700}" cy="{height * 12700}"/></a:xfrm>'


def slide_shape(text, size="", body="<a:bodyPr/>", placeholder=""):
    return shape(text, placeholder).replace("<p:txBody>", f"<p:spPr>{size}</p:spPr><p:txBody>{body}")


def text_box(text, width, height, vertical=False):
    sized = run(text, '<w:sz w:val="24"/>')
    content = f"<w:txbxContent>{paragraph(sized)}</w:txbxContent>"
    body, flow = ('vert="eaVert"', "layout-flow:vertical-ideographic") if vertical else ("", "")
    return paragraph(
        f'<w:r><wp:anchor><wp:extent cx="{width * 12700}" cy="{height * 12700}"/><a:graphicData><a:wsp>'
        f"<a:spPr>{box(width, height)}</a:spPr><a:txbx>{content}</a:txbx><a:bodyPr {body}/>"
        f'</a:wsp></a:graphicData></wp:anchor><v:shape style="width:{width}pt;height:{height}pt">'
        f'<v:textbox style="{flow}">{content}</v:textbox></v:shape></w:r>'
    )


def test_vertical_text_becomes_horizontal_in_english():
    def cell(direction):
        return f'<w:tcPr><w:textDirection w:val="{direction}"/></w:tcPr>{paragraph("备注")}'

    body = table([cell("tbRlV"), cell("btLr")]) + text_box("备注", 30, 200, vertical=True)
    word = docx(body + '<w:sectPr><w:textDirection w:val="tbRl"/></w:sectPr>')
    directions = "//w:textDirection/@w:val | //@vert | //v:textbox/@style"
    result = into_english(word, "docx", "Remarks")
    assert select(result, directions) == ["btLr", "horz", ""]
    assert int(*select(result, "//wp:extent/@cx")) > 55 * 12700
    for same in (
        translated(word, "docx", source="zh", target="ja"),
        into_english(word, "docx", bilingual=True),
    ):
        assert select(same, directions) == select(word, directions)

    title, upright = '<p:ph type="title"/>', '<a:bodyPr vert="eaVert"/>'
    shapes = slide_shape("备注", box(40, 300), upright), slide_shape("标题", placeholder=title)
    result = into_english(
        presentation(*shapes, layout=slide_shape("", "", upright, title)), "pptx", "Remarks"
    )
    assert select(result, "//@vert", "s.xml") == select(result, "//@vert", "layout.xml") == ["horz"]
    assert int(*select(result, "//a:ext/@cx", "s.xml")) > 80 * 12700

    book = openpyxl.Workbook()
    book.active.append(["备注", "备注"])
    book.active["A1"].alignment, book.active["B1"].alignment = (Alignment(textRotation=n) for n in (255, 90))
    sheet = openpyxl.load_workbook(io.BytesIO(into_english(saved(book), "xlsx"))).active
    assert [cell.alignment.textRotation for cell in sheet[1]] == [0, 90]


def test_text_shrinks_on_a_slide_only_where_it_would_overflow():
    title = '<p:ph type="title"/>'
    shapes = slide_shape("标题", placeholder=title), slide_shape("正文", box(400, 200))
    master = '<p:titleStyle><a:lvl1pPr><a:defRPr sz="4000"/></a:lvl1pPr></p:titleStyle>'
    deck = presentation(*shapes, layout=slide_shape("", box(600, 90), placeholder=title), master=master)
    (scale,) = select(into_english(deck, "pptx", LONG), "//p:sp//a:normAutofit/@fontScale", "s.xml")
    assert 50_000 <= int(scale) <= 75_000
    assert not select(into_english(deck, "pptx", "Title"), "//a:normAutofit", "s.xml")


def test_word_clips_no_translation():
    assert select(into_english(docx(text_box("备注", 300, 80)), "docx", LONG), "//w:sz/@w:val") == ["24"] * 2
    result = into_english(docx(text_box("备注", 100, 25)), "docx", LONG)
    assert select(result, "//w:sz/@w:val") == ["16"] * 2
    (height,) = {int(one) / 12700 for one in select(result, "//wp:extent/@cy | //a:ext/@cy")}
    assert 45 < height < 70
    assert select(result, "//v:shape/@style") == [f"width:100pt;height:{height:.1f}pt"]
    row = table([paragraph("备注")]).replace("<w:tr>", '<w:tr><w:trPr><w:trHeight w:hRule="exact"/></w:trPr>')
    assert select(into_english(docx(row), "docx", LONG), "//@w:hRule") == ["atLeast"]


def test_a_cell_wraps_only_where_its_neighbour_would_cut_it_off():
    book = openpyxl.Workbook()
    book.active.append(["单价", 1])
    book.active.append(["单价"])
    sheet = openpyxl.load_workbook(io.BytesIO(into_english(saved(book), "xlsx", "The unit price"))).active
    assert [bool(cell.alignment.wrap_text) for cell in sheet["A"]] == [True, False]
    assert [sheet.row_dimensions[row].height for row in (1, 2)] == [30, None]


def test_a_column_is_widened_for_a_word_that_would_be_broken():
    book = openpyxl.Workbook()
    book.active.append([1, "部门", 2, 3, "部门", 4])
    book.active.column_dimensions.group("A", "C", outline_level=0)
    book.active.column_dimensions["A"].width = 5
    result = into_english(saved(book), "xlsx", "Administration")
    columns = select(result, "//x:col", "xl/worksheets/sheet1.xml")
    assert [tuple(int(one.get(name)) for name in ("min", "max", "width")) for one in columns] == [
        *((1, 1, 5), (2, 2, 15), (3, 3, 5), (5, 5, 15))
    ]


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_charts_own_workbook_gets_the_charts_labels(is_damaged, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Price", 3, "Unused"])
    chart = "<c:chartSpace><c:strCache><c:pt><c:v>Price</c:v></c:pt></c:strCache></c:chartSpace>"
    parts = [
        ("main.xml", "", "officeDocument", "<w:document><w:body/></w:document>"),
        ("chart.xml", "main.xml", "chart", chart),
        ("data.xlsx", "chart.xml", "package", ""),
    ]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, part in (
            members(package(parts)) | {"data.xlsx": saved(book)[: -40 if is_damaged else None]}
        ).items():
            archive.writestr(name, part)
    result = translated(data.getvalue(), "docx")
    assert select(result, "//c:v/text()", "chart.xml") == ["PRICE"]
    if is_damaged:
        assert "chart 1, data (document): Left untranslated" in caplog.text
    else:
        sheet = openpyxl.load_workbook(io.BytesIO(members(result)["data.xlsx"])).active
        assert next(sheet.values) == ("PRICE", 3, "UNUSED")


def test_spaced_han_is_one_word_in_whichever_runs_its_spaces_are():
    body = paragraph("目", run("  ", '<w:u w:val="single"/>'), "录") + paragraph(
        "地", "　　", run("址：", "<w:b/>")
    )
    translator, output = xindaya.load("rules", source="zh", target="en"), io.BytesIO()
    translator.translate_file(io.BytesIO(docx(body)), output, format="docx")
    assert texts(output.getvalue(), "docx") == [translator.translate(one).text for one in ("目录", "地址：")]


def test_the_region_that_the_user_gave_labels_the_text():
    result = translated(docx(paragraph("正文"), styles=""), "docx", source="zh", target="en-GB")
    assert select(result, "//w:lang/@w:val", "styles.xml") == ["en-GB"]
