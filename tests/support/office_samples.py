"""A Word document and a workbook with most of the things that hold text."""

import io

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from tests.support.office import (
    docx,
    field,
    field_head,
    field_mark,
    paragraph,
    run,
)

BOX = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
STYLES = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:sz w:val="20"/></w:rPr></w:rPrDefault></w:docDefaults>'
    '<w:style w:styleId="K"><w:name w:val="HTML Code"/></w:style>'
    '<w:style w:styleId="K2"><w:name w:val="Mine"/><w:basedOn w:val="K"/></w:style>'
    '<w:style w:styleId="L"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)
BODY = "".join(
    [
        paragraph(
            field_head("TOC"),
            f'<w:hyperlink w:anchor="a">{run("Our garden")}<w:r><w:tab/></w:r>'
            f"{field('PAGEREF a', '3')}</w:hyperlink>",
        ),
        paragraph("Last entry", field_mark("end"), " and more ", field_head("INDEX"), "words here"),
        paragraph(
            '<w:pPr><w:pStyle w:val="L"/><w:jc w:val="both"/><w:sectPr/></w:pPr>',
            field_mark("end"),
            "We ",
            '<w:bookmarkStart w:id="1" w:name="a"/>',
            run("sell", "<w:b/>"),
            '<w:commentRangeStart w:id="2"/>',
            " these ",
            field('HYPERLINK "https://example.org"', "red chairs"),
            '<w:bookmarkEnd w:id="1"/><w:r><w:footnoteReference w:id="3"/></w:r>',
            f'<w:ins w:id="4">{run(" today")}</w:ins>',
            '<w:del w:id="5"><w:r><w:delText>now</w:delText></w:r></w:del>',
            '<w:commentRangeEnd w:id="2"/><w:r><w:commentReference w:id="2"/></w:r>',
            " in figure ",
            field("SEQ Figure", "1"),
        ),
        paragraph("Run ", run("ma", '<w:rStyle w:val="K2"/>'), run("ke", '<w:rStyle w:val="K"/>'), " twice"),
        paragraph('<w:pPr><w:pStyle w:val="K"/></w:pPr>', "print(words)"),
        paragraph(
            "So ", "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>", run("hidden", "<w:vanish/>"), " holds"
        ),
        paragraph(
            '<w:r><w:t xml:space="preserve">Look </w:t><mc:AlternateContent><mc:Choice><w:drawing>'
            f'<wp:docPr id="6" descr="A cat"/>{BOX}</w:drawing></mc:Choice>'
            f'<mc:Fallback><v:shape alt="A cat">{BOX}</v:shape></mc:Fallback></mc:AlternateContent>'
            "<w:t>here</w:t></w:r>"
        ),
        '<w:sdt><w:sdtPr><w:dataBinding w:xpath="/a"/><w:text/></w:sdtPr>'
        f"<w:sdtContent>{paragraph('Bound')}</w:sdtContent></w:sdt>",
        f"<w:tbl><w:tr><w:tc>{paragraph('A cell')}</w:tc></w:tr></w:tbl>",
    ]
)


def word(strict=False):
    return docx(
        BODY,
        strict,
        styles=STYLES,
        footer=paragraph("Page ", field("PAGE", "7")),
        footnotes=f'<w:footnote w:type="separator"/><w:footnote w:id="3">{paragraph("A note")}</w:footnote>',
        comments=f'<w:comment w:id="2">{paragraph("Is it so?")}</w:comment>',
    )


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["Name", "Unit price"], ["Red apple", 2], ["Green pear", 3]):
        sheet.append(row)
    sheet.add_table(Table(displayName="Fruit", ref="A1:B3"))
    sheet["D1"] = CellRichText("We sell ", TextBlock(InlineFont(b=True), "chairs"), " here")
    sheet["D1"].comment = Comment("Check this", "")
    sheet["D2"], sheet["D3"] = "done", "Too late now"
    sheet["E1"], sheet["E2"] = "=SUM(Fruit[Unit price])", '=COUNTIF(D1:D4,"<>Done")+SEARCH("LATE",D3)'
    sheet["D4"] = "Yes"
    sheet.row_dimensions[2].height = 40
    sheet.add_data_validation(
        DataValidation(type="list", formula1='"Yes,No"', promptTitle="Choose", sqref="D4")
    )
    sheet.oddFooter.left.text, sheet.oddFooter.center.text = "Bread && water", "Page &P of &N"
    sheet.oddFooter.left.size = 14
    return saved(book)
